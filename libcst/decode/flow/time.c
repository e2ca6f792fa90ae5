// SPDX-License-Identifier: MIT
/*
 * Elements wait for the next timestamp, which gives them their times, and then go to the flow.
 * Markers of the same recording are put in among them.
 */
#include "insn.h"
#include "pacer.h"

/* So many are passed on together, if they are all ranges. */
#define PASSED_RANGES	   512
#define PROGRESS_PERIOD_NS 200000000
#define PROGRESS_ELEMENTS  65536

void pacer_show_progress(struct pacer *pacer, size_t offset)
{
	if (!pacer->progress || now_ns() < pacer->progress_ns)
		return;
	pacer->progress((int)(100 * (pacer->bytes_done + offset) /
			      (pacer->bytes ?: 1)),
			pacer->flow->lists);
	pacer->progress_ns = now_ns() + PROGRESS_PERIOD_NS;
	pacer->progress_shown = true;
}

void pacer_pass_markers(struct pacer *pacer, uint64_t until)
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
	pacer_pass_markers(pacer, range.time);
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

void pacer_settle(struct pacer *pacer, bool must_all)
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
		pacer_settle(pacer, false);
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
	pacer_show_progress(pacer, offset);
}

/* After waiters have been added, so that there is room for another. */
static void keep_room(struct pacer *pacer)
{
	struct interval *interval = &pacer->interval;

	if (unlikely(interval->end - interval->first == pacer->max_untimed))
		pacer_settle(pacer, false);
	if (unlikely(interval->end == pacer->limit))
		make_room(pacer);
}

void pacer_take_element(const struct element *element, void *context)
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
		__builtin_prefetch((const char *)run + RUNS_PREFETCH_BYTES);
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

const struct run *pacer_take_runs(const struct run *first, const struct run *end,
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

const struct run *pacer_count_runs(const struct run *first,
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
