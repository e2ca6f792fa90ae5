// SPDX-License-Identifier: MIT
/* Setting a flow up, running it and taking it apart. */
#include "follow.h"
#include "numbers.h"
#include "rewrite.h"

/* The streams of a source are next to each other. */
static int choose_streams(struct flow *flow)
{
	bool insist = flow->capture->options->engine.kind == ENGINE_OWN;
	const struct source *checked = NULL;
	bool supported = false;

	vec_for_each(stream, &flow->streams.all) {
		if ((*stream)->source && (*stream)->source != checked) {
			checked = (*stream)->source;
			supported = opencsd_supports(checked);
			if (insist && supported &&
			    checked->protocol < PROTOCOL_STM &&
			    engine_obstacle(checked))
				return fail("%s: --engine cst does not decode %s",
					    checked->name,
					    engine_obstacle(checked));
		}
		(*stream)->decoded = (*stream)->source && supported;
	}
	return 0;
}

static void report_undecoded(struct flow *flow, const struct stream *stream)
{
	struct loss loss = { .buffer = stream->buffer->name,
			     .trace_id = (int)stream->trace_id };

	if (stream->ends_in_stale_ram) {
		loss.kind = LOSS_STALE;
		loss.position = stream->stale_offset;
	} else if (stream->decoded && !stream->synced) {
		loss.kind = LOSS_NO_SYNC;
	} else {
		return;
	}
	loss.amount = stream->bytes - loss.position;
	*vec_push(&flow->capture->losses) = loss;
}

int flow_read_time(const struct flow *flow, const char *text, uint64_t *time)
{
	if (!text || (flow->clock.unit == UNIT_NS ? parse_duration(text, time) :
						    parse_number(text, time)))
		return 0;
	if (flow->clock.unit == UNIT_NS)
		return fail("expected a time since the beginning, like 1.5ms; not \"%s\"",
			    text);
	return fail("%s counts time in %s, so \"%s\" must be a whole number",
		    flow->capture->path, unit_name(flow->clock.unit), text);
}

/* Format 1 does not say when a slice ends. */
static bool knows_off(const struct flow *flow)
{
	return flow->clock.monotonic && flow->capture->version > 1 &&
	       capture_names_threads(flow->capture);
}

static const struct observer nobody = { .only_sums = true };

static int find_times(struct flow *flow)
{
	flow->clock = clock_find(flow->capture, &flow->streams);
	flow->marker_clock =
		clock_of_markers(flow->capture, &flow->streams, &flow->clock);
	flow->knows_off = knows_off(flow);
	return flow_read_time(flow, flow->selection->from, &flow->part.from) ?:
		       flow_read_time(flow, flow->selection->to, &flow->part.to);
}

static void decode(struct flow *flow)
{
	flow->capture->nr_absences = 0;
	helper_keep(flow->capture);
	flow_decode_all(flow);
	helper_dismiss(flow->capture);
	seek_end(flow);
	flow_end_threads(flow);
}

static int prepare(struct flow *flow)
{
	int ret;

	streams_build(&flow->streams, flow->capture);
	helper_keep(flow->capture);
	ret = choose_streams(flow) ?: find_times(flow);
	helper_dismiss(flow->capture);
	if (!ret)
		rewrites_resolve(flow->capture, &flow->streams);
	return ret;
}

int flow_run(struct flow *flow)
{
	static const struct selection everything;

	flow->selection = flow->selection ?: &everything;
	flow->observer = flow->observer ?: &nobody;
	flow->part.to = UINT64_MAX;
	if ((!flow->streams.stores.count && prepare(flow)) ||
	    flow_prepare_part(flow))
		return -1;
	flow->seek.nr_losses = flow->capture->losses.count;
	seek_plan(flow);
	flow_order_calls(flow);
	decode(flow);
	vec_for_each(stream, &flow->streams.all)
		report_undecoded(flow, *stream);
	return 0;
}

static void release_pass(struct flow *flow)
{
	size_t bucket;

	flow_for_each_thread(item, bucket, flow)
		release(*item);
	for (bucket = 0; bucket < FLOW_THREAD_BUCKETS; bucket++)
		release(flow->threads.buckets[bucket].items);
	release(flow->totals.absences.items);
	release(flow->part.named.items);
	release(flow->part.numbers.items);
}

static void undo_pass(struct flow *flow)
{
	release_pass(flow);
	flow->capture->losses.count = flow->seek.nr_losses;
	vec_for_each(stream, &flow->streams.all)
		stream_forget_counts(*stream);
}

struct flow *flow_new_scout(const struct flow *flow,
			    const struct selection *selection)
{
	struct flow *scout = allocate(struct flow);

	*scout = (struct flow){ flow->capture,
				selection,
				&nobody,
				.lists = flow->lists,
				.streams = flow->streams,
				.clock = flow->clock,
				.marker_clock = flow->marker_clock,
				.knows_off = flow->knows_off,
				.part.to = UINT64_MAX,
				.seek = flow->seek };
	flow_prepare_part(scout);
	return scout;
}

void flow_run_scout(struct flow *scout)
{
	decode(scout);
	undo_pass(scout);
	release(scout);
}

void flow_lengthen_tail(struct flow *flow)
{
	undo_pass(flow);
	flow->tail.sections *= 4;
	flow->is_over = false;
	flow->stretch = NULL;
	flow->cursor = (struct flow_cursor){};
	flow->part = (struct flow_part){};
	flow->seek = (struct flow_seek){};
	flow->threads = (struct flow_threads){};
	flow->totals = (struct flow_totals){};
}

void flow_release(struct flow *flow)
{
	release_pass(flow);
	clock_release(&flow->clock);
	clock_release(&flow->marker_clock);
	streams_release(&flow->streams);
}

const char *gap_name(enum gap gap)
{
	static const char *const names[] = { "filtered", "paused", "lost" };

	return names[gap];
}

const char *gap_text(enum gap gap)
{
	static const char *const texts[] = { "filtered", "gap: paused",
					     "gap: trace lost" };

	return texts[gap];
}
