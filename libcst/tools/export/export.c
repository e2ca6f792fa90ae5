// SPDX-License-Identifier: MIT
/* What the formats have in common. */
#include "export.h"
#include "rewrite.h"

/* Some formats have no place for these. */
static void note_limits(const struct capture *capture)
{
	if (capture->partial)
		note("%s", capture->partial);
	losses_note(&capture->losses);
}

int export_decode(struct export_job *export, const struct observer *observer,
		  void *context)
{
	struct flow *flow = &export->flow;

	flow->observer = observer;
	flow->context = context;
	if (flow_run(flow))
		return -1;
	note_limits(flow->capture);
	return flow_conclude_code(flow);
}

int export_split(struct export_job *export)
{
	struct flow *flow = &export->flow;

	if (selection_needs_code(flow->selection))
		return fail(
			"this format holds the trace itself, of which only --cpu and --pid can take a part");
	/* Only decoding finds an overflow, or code with no image. */
	if (flow->capture->options->strict) {
		if (flow_run(flow))
			return -1;
	} else {
		streams_build(&flow->streams, flow->capture);
		rewrites_resolve(flow->capture, &flow->streams);
	}
	note_limits(flow->capture);
	vec_for_each(stretch, &flow->streams.stretches)
		if (selection_has_stretch(flow->selection, stretch) &&
		    stretch_synced_bytes(stretch))
			return 0;
	return fail("%s has no such trace with a sync point",
		    flow->capture->path);
}
