// SPDX-License-Identifier: MIT
/* Runs each stretch of a flow through the engine. */
#include "pacer.h"
#include "rewrite.h"

/* Without timestamps, elements need wait for nothing, and only go in batches. */
#define BATCH 256
/* A byte can hold 24 branches, and a sync point, with its timestamp, comes every 4 KiB. */
#define MAX_UNTIMED	  131072
#define PROGRESS_AFTER_NS 1000000000

static void on_element_of_phase(const struct element *element, void *context)
{
	struct pacer *pacer = context;

	if (split_advance(pacer->flow->stretch->slice->split, &pacer->reached,
			  element) == pacer->phase)
		pacer_take_element(element, pacer);
}

static void on_packet(size_t offset, const char *text, void *context)
{
	struct flow *flow = context;

	flow->observer->packet(flow, offset, text);
}

static bool is_decoded(const struct stretch *stretch)
{
	return stretch->stream && stretch->stream->decoded;
}

static bool is_split(const struct stretch *stretch)
{
	return stretch->slice && stretch->slice->split;
}

static bool next_trace(struct trace *trace, void *context)
{
	struct pacer *pacer = context;
	const struct stretches *all = &pacer->flow->streams.stretches;
	const struct stretch *stretch;

	while (pacer->next_stretch < all->count &&
	       !is_decoded(&all->items[pacer->next_stretch]))
		pacer->next_stretch++;
	if (pacer->next_stretch == all->count)
		return false;
	stretch = &all->items[pacer->next_stretch];
	*trace = stretch_trace(stretch, pacer->flow->capture);
	trace->in_runs = !is_split(stretch);
	if (is_split(stretch)) {
		trace->scope = split_scope(stretch->slice->split, trace->scope,
					   pacer->next_phase);
		pacer->next_phase = (pacer->next_phase + 1) % NR_PHASES;
	}
	pacer->next_stretch += !pacer->next_phase;
	return true;
}

static void run_phases(struct pacer *pacer, const struct split *split)
{
	struct flow *flow = pacer->flow;
	struct scope scope = flow->view.scope;

	for (pacer->phase = 0; pacer->phase < NR_PHASES; pacer->phase++) {
		flow->view =
			(struct view){ split_scope(split, scope, pacer->phase) };
		flow_end_shortcut(flow);
		pacer->reached = PHASE_BEFORE;
		engine_decode(pacer->engine, on_element_of_phase, pacer);
		pacer_settle(pacer, true);
	}
}

static void run_engine(struct pacer *pacer, const struct stretch *stretch)
{
	struct trace trace = stretch_trace(stretch, NULL);
	size_t bytes = stretch_synced_bytes(stretch);
	struct stream *stream = stretch->stream;
	struct flow *flow = pacer->flow;

	stream->synced |= bytes > 0;
	stream->unsynced_bytes += stretch->bytes - bytes;
	if (flow->observer->packet) {
		if (selection_has_stretch(flow->selection, stretch))
			opencsd_list_packets(&trace, on_packet, flow);
	} else if (stretch->slice && stretch->slice->split) {
		run_phases(pacer, stretch->slice->split);
	} else {
		engine_decode(pacer->engine, pacer_take_element, pacer);
	}
}

static void collect_marker(const struct element *element, void *context)
{
	struct pacer *pacer = context;

	if (element->type == ELEMENT_TIMESTAMP)
		pacer->interval.from =
			clock_time(&pacer->flow->marker_clock, element->number);
	if (element->type != ELEMENT_STM_DATA)
		return;
	*vec_push(&pacer->markers) = *element;
	vec_last(&pacer->markers)->time = pacer->interval.from;
}

/* Only in a .cst is it known how an STM's clock relates to that of the CPUs. */
static bool is_interleaved(const struct flow *flow,
			   const struct stretch *stretch)
{
	return is_decoded(stretch) &&
	       stretch->stream->source->protocol == PROTOCOL_STM &&
	       flow->capture->session &&
	       flow->marker_clock.unit != UNIT_INSTRUCTIONS;
}

static void run_stretch(struct pacer *pacer, const struct stretch *stretch)
{
	struct interval *interval = &pacer->interval;
	const struct slice *slice = stretch->slice;
	struct flow *flow = pacer->flow;
	bool bounded = flow->clock.monotonic && slice;
	uint32_t trimmed = slice && slice->excerpt ? slice->excerpt->flags : 0;

	/* Those that are left came after the last instruction. */
	if (is_interleaved(flow, stretch) && flow->stretch)
		pacer_pass_markers(pacer, UINT64_MAX);
	flow_begin_stretch(flow, stretch);
	flow->cursor.markers_interleaved = is_interleaved(flow, stretch);
	interval->from = pacer->carried.time;
	interval->has_from = bounded && !stretch->cut_before &&
			     !(trimmed & EXCERPT_LATE);
	interval->from_slice = interval->has_from;
	if (interval->has_from)
		interval->from = clock_time_of_ns(&flow->clock, slice->begin_ns);
	if (is_decoded(stretch))
		run_engine(pacer, stretch);
	interval->has_to = bounded && interval->has_from &&
			   !(trimmed & EXCERPT_EARLY) && !stretch->cut_after &&
			   slice->end_ns != UINT64_MAX;
	interval->to_slice = interval->has_to;
	if (interval->has_to)
		interval->to = clock_time_of_ns(&flow->clock, slice->end_ns);
	pacer_settle(pacer, true);
	if (flow->seek.indexer && !flow->cursor.markers_interleaved)
		index_note_times(flow, UINT64_MAX, flow->lane->time);
	flow_end_stretch(flow);
	pacer->carried.time = interval->from;
	pacer->bytes_done += stretch->bytes;
	pacer_show_progress(pacer, 0);
}

static void allow_runs(struct pacer *pacer)
{
	pacer->counts = flow_only_counts(pacer->flow);
	if (pacer->counts) {
		pacer->joiner.take = pacer_count_runs;
	} else if (runs_are_allowed(pacer->flow)) {
		runs_init(&pacer->runs, pacer->flow);
		pacer->joiner = (struct joiner){ runs_judge, &pacer->runs,
						 pacer_take_runs };
	}
}

/* The engine works ahead, so it starts afresh where stretches are left out. */
static size_t run_in_a_row(struct pacer *pacer, size_t first)
{
	struct flow *flow = pacer->flow;
	const struct stretches *all = &flow->streams.stretches;
	size_t i, next;

	pacer->next_stretch = first;
	pacer->next_phase = 0;
	pacer->engine =
		engine_open(&flow->capture->options->engine, next_trace, pacer);
	if (pacer->joiner.take)
		engine_set_joiner(pacer->engine, &pacer->joiner);
	for (i = next = first; i == next && i < all->count && !flow->abandoned;
	     next = seek_next(flow, ++i)) {
		if (flow->seek.indexer)
			index_reach(flow, i, &pacer->carried);
		run_stretch(pacer, &all->items[i]);
	}
	engine_close(pacer->engine);
	return next;
}

static void run_stretches(struct pacer *pacer)
{
	struct flow *flow = pacer->flow;
	size_t next = seek_begin(flow, &pacer->carried);

	while (next < flow->streams.stretches.count && !flow->abandoned)
		next = run_in_a_row(pacer, next);
	/* The next instruction would have brought those that are due. */
	if (flow->seek.index && !flow->part.by_function)
		pacer_pass_markers(pacer, UINT64_MAX);
	if (flow->seek.indexer)
		index_reach(flow, next, &pacer->carried);
}

void flow_decode_all(struct flow *flow)
{
	const struct listener *listener = guard_surroundings().listener;
	struct pacer pacer = { flow };
	struct trace trace;
	size_t room;

	pacer.progress = listener ? listener->progress : NULL;
	pacer.progress_ns = now_ns() + PROGRESS_AFTER_NS;
	vec_for_each(stretch, &flow->streams.stretches) {
		pacer.bytes += stretch->bytes;
		if (!is_interleaved(flow, stretch))
			continue;
		trace = stretch_trace(stretch, NULL);
		opencsd_decode(&trace, 0, collect_marker, &pacer);
	}
	pacer.max_untimed = BATCH;
	if (flow->clock.unit != UNIT_INSTRUCTIONS) {
		pacer.max_untimed = MAX_UNTIMED;
		pacer.carried.pace = pace_at_first(flow->capture,
						   &flow->streams, &flow->clock);
	}
	room = pacer.max_untimed + 2 * (size_t)AHEAD;
	pacer.waiters = owned(malloc(room * sizeof(*pacer.waiters)));
	pacer.limit = pacer.waiters + room;
	pacer.next = pacer.waiters;
	pacer.interval = (struct interval){ pacer.next, pacer.next };
	allow_runs(&pacer);
	run_stretches(&pacer);
	if (pacer.progress_shown)
		pacer.progress(-1, flow->lists);
	runs_release(&pacer.runs);
	release(pacer.waiters);
	release(pacer.others.items);
	release(pacer.markers.items);
}
