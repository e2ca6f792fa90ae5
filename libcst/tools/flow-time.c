// SPDX-License-Identifier: MIT
/*
 * Runs each stretch through the engine. Elements wait for the next timestamp, and
 * then share out the time since the one before by their instructions. Markers of
 * the same recording are put in among them.
 */
#include <stdio.h>
#include <unistd.h>

#include "flow.h"
#include "rewrite.h"

/* Without timestamps, elements need wait for nothing, and only go in batches. */
#define BATCH		   256
#define MAX_WAITING	   65536
#define PROGRESS_AFTER_NS  1000000000
#define PROGRESS_PERIOD_NS 200000000
#define PROGRESS_ELEMENTS  65536

/* A range that waits, in a third of an element's room. With no @bytes, another element. */
struct waiter {
	uint64_t address;
	uint64_t offset;
	uint64_t bytes;
	uint32_t number;
	uint8_t last_bytes;
	uint8_t branch;
	uint8_t isa;
};

struct pacer {
	struct flow *flow;
	struct engine *engine;
	/* The engine runs ahead; this is the next stretch to give it. */
	size_t next_stretch;
	enum phase next_phase;
	/* For a split slice: the phase that is wanted, and how far its elements have come. */
	enum phase phase;
	enum phase reached;
	struct waiter *waiting;
	size_t nr_waiting;
	size_t max_waiting;
	DECLARE_VEC(struct element) others;
	uint64_t waiting_instructions;
	/* The time before the first that waits, and whether the stretch has told it. */
	uint64_t time;
	bool anchored;
	/* The best pace seen, for where there is no timestamp on one side. */
	double per_instruction;
	DECLARE_VEC(struct element) markers;
	size_t next_marker;

	uint64_t elements;
	uint64_t bytes_done;
	uint64_t bytes;
	uint64_t progress_ns;
	bool progress_shown;
};

/* A listing on the same terminal is progress enough. */
static void show_progress(struct pacer *pacer, size_t offset)
{
	if (!pacer->progress_ns || now_ns() < pacer->progress_ns)
		return;
	fprintf(stderr, "\rcst: decoding, %" PRIu64 "%% ",
		100 * (pacer->bytes_done + offset) / (pacer->bytes ?: 1));
	pacer->progress_ns = now_ns() + PROGRESS_PERIOD_NS;
	pacer->progress_shown = true;
}

static inline void pass_markers(struct pacer *pacer, uint64_t until)
{
	while (pacer->next_marker < pacer->markers.count &&
	       pacer->markers.items[pacer->next_marker].time <= until)
		flow_take_marker(pacer->flow,
				 &pacer->markers.items[pacer->next_marker++]);
}

/* Returns the last of the ranges that can pass as one, and their instructions. */
static const struct waiter *merge(struct flow *flow, const struct waiter *first,
				  const struct waiter *end, uint64_t *number)
{
	const struct waiter *last = first;
	const struct calm calm = flow->calm;
	uint64_t branches = 0, sum = first->number;

	if (flow->observer->only_sums && flow->to == UINT64_MAX &&
	    calm_has(&calm, first->address)) {
		while (last->branch <= BRANCH_INDIRECT_JUMP && last + 1 < end &&
		       last[1].bytes && calm_has(&calm, last[1].address)) {
			branches += last->branch != BRANCH_NONE;
			sum += (++last)->number;
		}
		flow->stretch->stream->ranges += last - first;
		flow->stretch->stream->branches += branches;
	}
	*number = sum;
	return last;
}

static void release(struct pacer *pacer, double per_instruction)
{
	struct element range = { ELEMENT_RANGE }, *other = pacer->others.items;
	const struct waiter *waiter, *end = pacer->waiting + pacer->nr_waiting;
	uint64_t began = pacer->time;
	int64_t instructions = 0;

	for (waiter = pacer->waiting; waiter < end; waiter++) {
		if (unlikely(!waiter->bytes)) {
			other->time = pacer->time;
			flow_take(pacer->flow, other++);
			continue;
		}
		range.offset = waiter->offset;
		range.address = waiter->address;
		waiter = merge(pacer->flow, waiter, end, &range.number);
		range.end = waiter->address + waiter->bytes;
		range.last = range.end - waiter->last_bytes;
		range.branch = waiter->branch;
		range.isa = waiter->isa;
		range.time = pacer->time;
		instructions += (int64_t)range.number;
		pacer->time = began + to_integer(per_instruction *
						 (double)instructions);
		range.duration = pacer->time - range.time;
		pass_markers(pacer, range.time);
		flow_take_range(pacer->flow, &range);
	}
	pacer->nr_waiting = 0;
	pacer->others.count = 0;
	pacer->waiting_instructions = 0;
}

/* An exception or a filter can hide any amount of time between two timestamps. */
static bool is_unbroken(const struct pacer *pacer)
{
	vec_for_each(element, &pacer->others)
		if (element->type != ELEMENT_CYCLES)
			return false;
	return true;
}

static void take_timestamp(struct pacer *pacer, uint64_t time)
{
	double count = (double)pacer->waiting_instructions, pace = 0;

	if (!pacer->anchored)
		pacer->time = time -
			      MIN(time, (uint64_t)to_integer(
						pacer->per_instruction * count));
	if (count && time > pacer->time)
		pace = (double)(time - pacer->time) / count;
	if (pace && pacer->anchored && is_unbroken(pacer))
		pacer->per_instruction =
			pacer->per_instruction ?
				(7 * pacer->per_instruction + pace) / 8 :
				pace;
	else if (pacer->per_instruction)
		pace = MIN(pace, 2 * pacer->per_instruction);
	release(pacer, pace);
	pacer->time = MAX(pacer->time, time);
	pacer->anchored = true;
}

static void take_other(struct pacer *pacer, const struct element *element)
{
	const struct flow *flow = pacer->flow;
	const struct clock *clock = flow->stretch->stream->source->protocol ==
						    PROTOCOL_STM ?
					    &flow->marker_clock :
					    &flow->clock;
	bool stamps = clock->unit != UNIT_INSTRUCTIONS &&
		      element->type == ELEMENT_TIMESTAMP;

	if (stamps && element->number)
		take_timestamp(pacer, clock_time(clock, element->number));
	pacer->waiting[pacer->nr_waiting++].bytes = 0;
	*vec_push(&pacer->others) = *element;
	if (stamps)
		release(pacer, pacer->per_instruction);
}

static void on_element(const struct element *element, void *context)
{
	struct pacer *pacer = context;

	if (likely(element->type == ELEMENT_RANGE &&
		   element->end != element->address)) {
		pacer->waiting[pacer->nr_waiting++] = (struct waiter){
			element->address,
			element->offset,
			element->end - element->address,
			element->number,
			element->end - element->last,
			element->branch,
			element->isa,
		};
		pacer->waiting_instructions += element->number;
	} else if (element->type != ELEMENT_RANGE) {
		take_other(pacer, element);
	}
	if (unlikely(pacer->nr_waiting == pacer->max_waiting))
		release(pacer, pacer->per_instruction);
	if (unlikely(!(++pacer->elements % PROGRESS_ELEMENTS)))
		show_progress(pacer, element->offset);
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
		flow->calm.bytes = 0;
		pacer->reached = PHASE_BEFORE;
		engine_decode(pacer->engine, on_element_of_phase, pacer);
		release(pacer, pacer->per_instruction);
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
	if (!flow->observer->packet && is_split(stretch))
		run_phases(pacer, stretch->slice->split);
	else if (!flow->observer->packet)
		engine_decode(pacer->engine, on_element, pacer);
	else if (selection_has_stretch(flow->selection, stretch))
		opencsd_list_packets(&trace, on_packet, flow);
}

static void collect_marker(const struct element *element, void *context)
{
	struct pacer *pacer = context;

	if (element->type == ELEMENT_TIMESTAMP)
		pacer->time =
			clock_time(&pacer->flow->marker_clock, element->number);
	if (element->type != ELEMENT_STM_DATA)
		return;
	*vec_push(&pacer->markers) = *element;
	vec_last(&pacer->markers)->time = pacer->time;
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
	struct flow *flow = pacer->flow;

	/* Those that are left came after the last instruction. */
	if (is_interleaved(flow, stretch) && flow->stretch)
		pass_markers(pacer, UINT64_MAX);
	flow_begin_stretch(flow, stretch);
	flow->markers_told = is_interleaved(flow, stretch);
	pacer->anchored = false;
	if (flow->clock.unit == UNIT_NS && stretch->slice &&
	    !stretch->cut_before)
		pacer->time =
			stretch->slice->begin_ns -
			MIN(stretch->slice->begin_ns, flow->clock.origin_ns);
	if (is_decoded(stretch))
		run_engine(pacer, stretch);
	release(pacer, pacer->per_instruction);
	flow_end_stretch(flow);
	pacer->bytes_done += stretch->bytes;
	show_progress(pacer, 0);
}

void flow_decode_all(struct flow *flow)
{
	struct pacer pacer = { flow };
	struct trace trace;

	if (isatty(STDERR_FILENO) && !(flow->lists && isatty(STDOUT_FILENO)))
		pacer.progress_ns = now_ns() + PROGRESS_AFTER_NS;
	vec_for_each(stretch, &flow->streams.stretches) {
		pacer.bytes += stretch->bytes;
		if (!is_interleaved(flow, stretch))
			continue;
		trace = stretch_trace(stretch, NULL);
		opencsd_decode(&trace, 0, collect_marker, &pacer);
	}
	pacer.time = 0;
	pacer.per_instruction = flow->clock.unit == UNIT_INSTRUCTIONS;
	pacer.max_waiting = flow->clock.unit == UNIT_INSTRUCTIONS ? BATCH :
								    MAX_WAITING;
	pacer.waiting = must(malloc(pacer.max_waiting * sizeof(*pacer.waiting)));
	pacer.engine = engine_open(&flow->capture->options->engine, next_trace,
				   &pacer);
	vec_for_each(stretch, &flow->streams.stretches)
		run_stretch(&pacer, stretch);
	engine_close(pacer.engine);
	if (pacer.progress_shown)
		fputs("\r\033[K", stderr);
	free(pacer.waiting);
	free(pacer.others.items);
	free(pacer.markers.items);
}
