// SPDX-License-Identifier: MIT
/* What the formats have in common. */
#include "cuttings.h"
#include "export.h"
#include "open.h"
#include "rewrite.h"

/* Some formats have no place for these. */
static void note_limits(const struct capture *capture)
{
	if (capture->partial)
		note("%s", capture->partial);
	losses_note(&capture->losses);
}

static int decode(struct flow *flow)
{
	if (flow_run(flow))
		return -1;
	note_limits(flow->capture);
	return flow_conclude_code(flow);
}

int export_decode(struct export_job *export, const struct observer *observer,
		  void *context)
{
	export->flow.observer = observer;
	export->flow.context = context;
	return decode(&export->flow);
}

bool export_is_whole(const struct flow *flow)
{
	const struct capture *capture = flow->capture;
	const struct selection *selection = flow->selection;

	if (capture->partial && (capture->version < 2 || capture->strobed ||
				 capture->has_start_stop))
		return false;
	return !capture->losses.count && !flow->totals.absences.count &&
	       !selection->from && !selection->to && !selection->cpus.count &&
	       !selection->id && !selection->call &&
	       !get_member(capture->session, "slow", json_type_object) &&
	       !get_bool(capture->session, "incomplete");
}

static int decode_other(struct export_job *export, const char *path,
			export_fn *fn)
{
	const struct flow *first = &export->flow;
	struct flow flow = { capture_open(path, first->capture->options),
			     first->selection, first->observer, first->context };
	int ret;

	if (!flow.capture)
		return -1;
	ret = decode(&flow);
	if (!ret)
		ret = capture_check_strict(flow.capture);
	export->others_are_partial |= !export_is_whole(&flow) ||
				      flow.capture->partial ||
				      first->capture->partial;
	if (!ret)
		ret = fn(export, &flow, flow.context);
	flow_release(&flow);
	if (ret)
		*vec_push(&export->others) = flow.capture;
	else
		capture_free(flow.capture);
	return MIN(ret, 0);
}

int export_decode_all(struct export_job *export, const struct observer *observer,
		      void *context, export_fn *fn)
{
	char *const *path;

	if (export_decode(export, observer, context) ||
	    fn(export, &export->flow, context) < 0)
		return -1;
	for (path = export->more_inputs; *path; path++)
		if (decode_other(export, *path, fn))
			return -1;
	return 0;
}

static void begin_span(struct flow *flow, struct call *call)
{
	struct call_spans *spans = flow->context;

	call->serial = spans->count;
	if (flow->lane->calls.count == 1)
		*vec_push(spans) = call_span_begin(flow);
}

static void end_span(struct flow *flow, struct call *call)
{
	struct call_spans *spans = flow->context;

	if (!flow->lane->calls.count)
		call_span_end(flow, &spans->items[call->serial]);
}

/* Trace can be cut only at its sync points. */
static int keep_only_call(struct flow *flow)
{
	static const struct observer observer = { .only_sums = true,
						  .enter = begin_span,
						  .leave = end_span };
	struct stretches *all = &flow->streams.stretches, kept = {};
	struct call_spans spans = {};
	struct cuttings cuttings;
	int ret;

	flow->observer = &observer;
	flow->context = &spans;
	ret = flow_run(flow);
	if (!ret)
		ret = flow_conclude_code(flow);
	cuttings = cuttings_of(&flow->streams, &spans);
	vec_for_each(cutting, &cuttings) {
		*vec_push(&kept) = all->items[cutting->stretch];
		vec_last(&kept)->offset += cutting->from;
		vec_last(&kept)->bytes = cutting->to - cutting->from;
	}
	free(all->items);
	*all = kept;
	cuttings_release(&cuttings);
	free(spans.items);
	if (!ret)
		note("the export also has what ran around the call, from the sync point before it to the one after");
	return ret;
}

int export_split(struct export_job *export)
{
	struct flow *flow = &export->flow;

	if (selection_needs_code(flow->selection) && !flow->selection->call)
		return fail(
			"this format holds the trace itself, of which only --cpu, --pid and --call can take a part");
	if (flow->selection->call) {
		if (keep_only_call(flow))
			return -1;
	} else if (flow->capture->options->strict) {
		/* Only decoding finds an overflow, or code with no image. */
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

static int finish_tally(struct export_job *export, const struct flow *flow,
			void *context)
{
	return tally_finish(context, flow->capture);
}

int export_tally(struct export_job *export, struct tally *tally)
{
	return export_decode_all(export, &tally_observer, tally, finish_tally);
}
