// SPDX-License-Identifier: MIT
/*
 * Numbering calls in the order of their entries. The flow takes one slice after another, so
 * where CPUs ran at once, only a pass of its own can tell that order.
 */
#include "follow.h"

struct entry_time {
	uint64_t time;
	uint64_t serial;
};

struct entry_times {
	struct entry_time *items;
	size_t count;
	size_t room;
};

uint64_t flow_count_call(struct flow *flow)
{
	uint64_t serial = ++flow->part.nr_serials;

	if (flow->part.times)
		*vec_push(flow->part.times) =
			(struct entry_time){ flow->now, serial };
	return serial;
}

uint64_t flow_number_of(const struct flow *flow, uint64_t serial)
{
	uint64_t i = serial - flow->part.unordered - 1;

	return i < flow->part.numbers.count ? flow->part.numbers.items[i] :
					      serial;
}

bool flow_calls_overlap(const struct flow *flow)
{
	const struct source *source = NULL;
	uint64_t end_ns = 0;

	if (flow->clock.unit == UNIT_INSTRUCTIONS)
		return false;
	vec_for_each(stretch, &flow->streams.stretches) {
		if (!stretch->stream ||
		    stretch->stream->source->protocol >= PROTOCOL_STM)
			continue;
		if (source && source != stretch->stream->source &&
		    (!stretch->slice || stretch->begin_ns < end_ns))
			return true;
		source = stretch->stream->source;
		end_ns = stretch->slice ? stretch->slice->end_ns : UINT64_MAX;
	}
	return false;
}

static int compare_entries(const void *a, const void *b)
{
	const struct entry_time *left = a, *right = b;

	return COMPARE(left->time, right->time) ?:
		       COMPARE(left->serial, right->serial);
}

void flow_order_calls(struct flow *flow)
{
	const struct selection *selection = flow->selection;
	struct selection names = { .functions = selection->functions,
				   .call = selection->call,
				   .numbered = selection->numbered };
	struct flow_part *part = &flow->part;
	struct entry_times times = {};
	struct flow *scout;
	uint64_t i;

	part->wanted_serial = selection->call;
	if (!(selection->call || flow->observer->shows_numbers) ||
	    !flow_calls_overlap(flow))
		return;
	scout = flow_new_scout(flow, &names);
	scout->part.times = &times;
	scout->part.follows_inlined = part->follows_inlined;
	scout->part.nr_serials = part->unordered = part->nr_serials;
	flow_run_scout(scout);
	vec_sort(&times, compare_entries);
	vec_extend(&part->numbers, times.count);
	for (i = 0; i < times.count; i++)
		part->numbers.items[times.items[i].serial - part->unordered - 1] =
			part->unordered + i + 1;
	i = selection->call - part->unordered - 1;
	if (i < times.count)
		part->wanted_serial = times.items[i].serial;
	release(times.items);
}
