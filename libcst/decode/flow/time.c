// SPDX-License-Identifier: MIT
/*
 * Runs each stretch through the engine. Elements wait for the next timestamp, which gives
 * them their times, and then go to the flow. Markers of the same recording are put in
 * among them.
 */

#include "follow.h"
#include "insn.h"
#include "rewrite.h"
#include "runs.h"

/* Without timestamps, elements need wait for nothing, and only go in batches. */
#define BATCH 256
/* So many are passed on together, if they are all ranges. */
#define PASSED_RANGES 512
/* A byte can hold 24 branches, and a sync point, with its timestamp, comes every 4 KiB. */
#define MAX_UNTIMED 131072
/* How far the flow may look ahead of a longjmp or a switch of coroutines. */
#define AHEAD		   8192
#define PREFETCH_BYTES	   1024
#define PROGRESS_AFTER_NS  1000000000
#define PROGRESS_PERIOD_NS 200000000
#define PROGRESS_ELEMENTS  65536

struct pacer {
	struct flow *flow;
	struct engine *engine;
	struct runs runs;
	struct joiner joiner;
	/* Whether elements are only counted; see flow_count(). */
	bool counts;
	/* The engine runs ahead; this is the next stretch to give it. */
	size_t next_stretch;
	enum phase next_phase;
	/* For a split slice: the phase that is wanted, and how far its elements have come. */
	enum phase phase;
	enum phase reached;
	/*
	 * Waiters from @next on have their times, and those of the @interval have not yet.
	 * Those that are not ranges have their elements in @others, from @next_other on.
	 */
	struct waiter *waiters;
	struct waiter *next;
	struct waiter *limit;
	struct interval interval;
	ptrdiff_t max_untimed;
	DECLARE_VEC(struct element) others;
	size_t next_other;
	struct carried carried;
	DECLARE_VEC(struct element) markers;

	uint64_t elements;
	uint64_t bytes_done;
	uint64_t bytes;
	void (*progress)(int percent, bool lists);
	uint64_t progress_ns;
	bool progress_shown;
};

static void show_progress(struct pacer *pacer, size_t offset)
{
	if (!pacer->progress || now_ns() < pacer->progress_ns)
		return;
	pacer->progress((int)(100 * (pacer->bytes_done + offset) /
			      (pacer->bytes ?: 1)),
			pacer->flow->lists);
	pacer->progress_ns = now_ns() + PROGRESS_PERIOD_NS;
	pacer->progress_shown = true;
}

static inline void pass_markers(struct pacer *pacer, uint64_t until)
{
	while (pacer->carried.next_marker < pacer->markers.count &&
	       pacer->markers.items[pacer->carried.next_marker].time <= until)
		flow_take_marker(pacer->flow,
				 &pacer->markers
					  .items[pacer->carried.next_marker++]);
}

/*
 * For the ranges that the engine has not joined, as OpenCSD's. Returns the last of those that
 * can pass as one, and their instructions.
 */
static const struct waiter *merge(struct flow *flow, const struct waiter *first,
				  const struct waiter *end, uint64_t *number)
{
	const struct waiter *last = first;
	const struct shortcut shortcut = flow->cursor.shortcut;

	*number = first->number;
	if (!flow->observer->only_sums || shortcut.has_inlined ||
	    flow->part.to != UINT64_MAX ||
	    !shortcut_has(&shortcut, first->address))
		return first;
	while (last->branch <= BRANCH_INDIRECT_JUMP && last + 1 < end &&
	       last[1].last_bytes && shortcut_has(&shortcut, last[1].address) &&
	       last[1].time == last->time + last->duration &&
	       last[1].resolution == first->resolution)
		*number += (++last)->number;
	return last;
}

static struct waiter *pass_range(struct pacer *pacer, struct waiter *first)
{
	struct flow *flow = pacer->flow;
	struct element range = { ELEMENT_RANGE, first->offset, first->address };
	const struct waiter *last =
		merge(flow, first, pacer->interval.first, &range.number);

	range.end = last->end;
	range.last = range.end - last->last_bytes;
	range.branch = last->branch;
	range.isa = last->isa;
	range.time = first->time;
	range.duration = last->time + last->duration - first->time;
	pass_markers(pacer, range.time);
	flow_take_range(flow, &range);
	return first + (last - first) + 1;
}

/* Gives the flow the waiters that have their times. Unless it must, it lets a leap wait. */
static void pass_on(struct pacer *pacer, bool must_all)
{
	struct interval *interval = &pacer->interval;
	struct waiter *next = pacer->next;
	struct flow *flow = pacer->flow;
	struct element *other;

	while (next < interval->first) {
		if (flow->cursor.steady &&
		    pacer->carried.next_marker >= pacer->markers.count) {
			next += flow_take_plain(flow, next, interval->first);
			if (next == interval->first)
				break;
		}
		if (!shortcut_has(&flow->cursor.shortcut, next->address)) {
			if (unlikely(thread_is_leaping(&flow->self->thread)) &&
			    !must_all && interval->end - next < AHEAD)
				break;
			flow->cursor.ahead = (struct ahead){
				next, next + MIN(interval->end - next, AHEAD)
			};
		}
		flow->resolution = to_integer(next->resolution);
		if (likely(next->last_bytes)) {
			next = pass_range(pacer, next);
			continue;
		}
		other = &pacer->others.items[pacer->next_other++];
		other->time = next++->time;
		flow_take(flow, other);
	}
	pacer->next = next;
}

static void make_room(struct pacer *pacer)
{
	struct interval *interval = &pacer->interval;
	ptrdiff_t passed = pacer->next - pacer->waiters;

	memmove(pacer->waiters, pacer->next,
		(interval->end - pacer->next) * sizeof(*pacer->next));
	pacer->next -= passed;
	interval->first -= passed;
	interval->end -= passed;
	if (!pacer->next_other)
		return;
	pacer->others.count -= pacer->next_other;
	memmove(pacer->others.items, pacer->others.items + pacer->next_other,
		pacer->others.count * sizeof(*pacer->others.items));
	pacer->next_other = 0;
}

/* Ends the interval, with the end that the caller has given it, if any. */
static void settle(struct pacer *pacer, bool must_all)
{
	struct interval *interval = &pacer->interval;
	uint64_t time =
		pace_settle(&pacer->carried.pace, interval, &pacer->flow->view);
	bool can_wait = !must_all && !interval->has_other &&
			interval->end - pacer->next < PASSED_RANGES;

	if (pacer->flow->seek.indexer && interval->first < interval->end &&
	    !pacer->flow->cursor.markers_interleaved)
		index_note_times(pacer->flow, interval->first->time, time);
	*interval = (struct interval){ interval->end, interval->end,
				       .from = time,
				       .has_from = interval->has_from ||
						   interval->has_to };
	if (can_wait)
		return;
	pass_on(pacer, must_all);
	if (pacer->next == interval->end)
		make_room(pacer);
}

static void take_other(struct pacer *pacer, const struct element *element)
{
	const struct flow *flow = pacer->flow;
	const struct clock *clock = flow->stretch->stream->source->protocol ==
						    PROTOCOL_STM ?
					    &flow->marker_clock :
					    &flow->clock;

	if (element->type == ELEMENT_TIMESTAMP && element->number &&
	    clock->unit != UNIT_INSTRUCTIONS) {
		pacer->interval.to = clock_time(clock, element->number);
		pacer->interval.has_to = true;
		settle(pacer, false);
	}
	if (element->type == ELEMENT_TIMESTAMP && !flow->observer->element)
		return;
	pacer->interval.has_other = true;
	*pacer->interval.end++ = (struct waiter){ .address = element->address,
						  .number = element->type };
	pacer->interval.has_break |= element_is_break(element->type);
	*vec_push(&pacer->others) = *element;
}

static void count_element(struct stream *stream, const struct element *element)
{
	if (element->type == ELEMENT_RANGE) {
		stream->ranges++;
		stream->branches += element->branch != BRANCH_NONE;
		stream->instructions += element->number;
	}
	stream->exceptions += element->type == ELEMENT_EXCEPTION;
	stream->timestamps += element->type == ELEMENT_TIMESTAMP;
	stream->stm_data_packets += element->type == ELEMENT_STM_DATA;
}

static void note_progress(struct pacer *pacer, size_t count, size_t offset)
{
	pacer->elements += count;
	if (pacer->elements < PROGRESS_ELEMENTS)
		return;
	pacer->elements = 0;
	show_progress(pacer, offset);
}

/* After waiters have been added, so that there is room for another. */
static void keep_room(struct pacer *pacer)
{
	struct interval *interval = &pacer->interval;

	if (unlikely(interval->end - interval->first == pacer->max_untimed))
		settle(pacer, false);
	if (unlikely(interval->end == pacer->limit))
		make_room(pacer);
}

static void on_element(const struct element *element, void *context)
{
	struct pacer *pacer = context;
	struct interval *interval = &pacer->interval;

	if (element->type == ELEMENT_RANGE && element->end == element->address)
		return;
	count_element(pacer->flow->stretch->stream, element);
	if (pacer->counts) {
		flow_count(pacer->flow, element);
	} else if (element->type == ELEMENT_RANGE) {
		*interval->end++ = (struct waiter){
			element->address,
			element->offset,
			element->end,
			.last_bytes = element->end - element->last,
			.branch = element->branch,
			.isa = element->isa,
			.number = element->number,
		};
		interval->instructions += element->number;
	} else {
		take_other(pacer, element);
	}
	keep_room(pacer);
	note_progress(pacer, 1, element->offset);
}

/* Adds up the runs from @first on, and makes waiters of them if there is a @waiter. */
static inline const struct run *
read_runs(struct pacer *pacer, const struct run *first, const struct run *end,
	  size_t origin, struct waiter *waiter, uint64_t *instructions)
{
	struct stream *stream = pacer->flow->stretch->stream;
	uint64_t ranges = 0, branches = 0, number = 0;
	const struct run *run;

	for (run = first; run < end && is_run(run); run++) {
		/* They may be in another core's cache. */
		__builtin_prefetch((const char *)run + PREFETCH_BYTES);
		ranges += run->nr_ranges;
		branches += run->nr_branches;
		number += run->number;
		if (!waiter)
			continue;
		waiter->address = run->address;
		waiter->offset = origin + run->offset;
		waiter->end = run->end;
		waiter->function = run->function;
		waiter->at_entry = run->at_entry;
		waiter->last_bytes = A64_BYTES;
		waiter->branch = run->kind;
		waiter->isa = ISA_A64;
		waiter++->number = run->number;
	}
	stream->ranges += ranges;
	stream->branches += branches;
	stream->instructions += number;
	*instructions += number;
	note_progress(pacer, run - first, origin + first->offset);
	return run;
}

static const struct run *on_runs(const struct run *first, const struct run *end,
				 size_t origin, void *context)
{
	struct pacer *pacer = context;
	struct interval *interval = &pacer->interval;
	ptrdiff_t room =
		MIN(interval->first + pacer->max_untimed, pacer->limit) -
		interval->end;

	end = read_runs(pacer, first, first + MIN(end - first, room), origin,
			interval->end, &interval->instructions);
	interval->end += end - first;
	keep_room(pacer);
	return end;
}

static const struct run *count_runs(const struct run *first,
				    const struct run *end, size_t origin,
				    void *context)
{
	struct pacer *pacer = context;
	uint64_t instructions = 0;

	end = read_runs(pacer, first, end, origin, NULL, &instructions);
	flow_count_instructions(pacer->flow, instructions,
				origin + first->offset);
	return end;
}

static void on_element_of_phase(const struct element *element, void *context)
{
	struct pacer *pacer = context;

	if (split_advance(pacer->flow->stretch->slice->split, &pacer->reached,
			  element) == pacer->phase)
		on_element(element, pacer);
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
		settle(pacer, true);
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
	} else if (is_split(stretch)) {
		run_phases(pacer, stretch->slice->split);
	} else {
		engine_decode(pacer->engine, on_element, pacer);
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
		pass_markers(pacer, UINT64_MAX);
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
	settle(pacer, true);
	if (flow->seek.indexer && !flow->cursor.markers_interleaved)
		index_note_times(flow, UINT64_MAX, flow->lane->time);
	flow_end_stretch(flow);
	pacer->carried.time = interval->from;
	pacer->bytes_done += stretch->bytes;
	show_progress(pacer, 0);
}

static void allow_runs(struct pacer *pacer)
{
	pacer->counts = flow_only_counts(pacer->flow);
	if (pacer->counts) {
		pacer->joiner.take = count_runs;
	} else if (runs_are_allowed(pacer->flow)) {
		runs_init(&pacer->runs, pacer->flow);
		pacer->joiner =
			(struct joiner){ runs_judge, &pacer->runs, on_runs };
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
		pass_markers(pacer, UINT64_MAX);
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
