// SPDX-License-Identifier: MIT
/*
 * Numbering calls in the order of their entries. The flow takes one slice after another, so
 * where CPUs ran at once, only a pass of its own can tell that order.
 */
#include "flow.h"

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
	return serial && serial <= flow->part.numbers.count ?
		       flow->part.numbers.items[serial - 1] :
		       serial;
}

static bool may_overlap(const struct streams *streams)
{
	const struct source *source = NULL;
	uint64_t end_ns = 0;

	vec_for_each(stretch, &streams->stretches) {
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

int flow_order_calls(struct flow *flow)
{
	const struct selection *selection = flow->selection;
	struct selection names = { .functions = selection->functions,
				   .call = selection->call,
				   .numbered = selection->numbered };
	struct entry_times times = {};
	struct flow *scout;
	size_t i, nr_losses = flow->capture->losses.count;
	int ret;

	flow->part.wanted_serial = selection->call;
	if (flow->part.times ||
	    !(selection->call || flow->observer->shows_numbers) ||
	    !may_overlap(&flow->streams))
		return 0;
	scout = allocate(struct flow);
	*scout = (struct flow){ flow->capture, &names, .part.times = &times };
	ret = flow_run(scout);
	flow->capture->losses.count = nr_losses;
	if (scout->clock.unit != UNIT_INSTRUCTIONS)
		vec_sort(&times, compare_entries);
	vec_extend(&flow->part.numbers, times.count);
	for (i = 0; i < times.count; i++)
		flow->part.numbers.items[times.items[i].serial - 1] = i + 1;
	if (selection->call && selection->call <= times.count)
		flow->part.wanted_serial =
			times.items[selection->call - 1].serial;
	flow_release(scout);
	release(scout);
	release(times.items);
	return ret;
}
