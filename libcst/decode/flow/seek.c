// SPDX-License-Identifier: MIT
/* Where in an indexed capture a flow begins and stops; see seek.h. */
#include "follow.h"

static bool wants_span(const struct flow *flow)
{
	return flow->part.from || flow->part.to != UINT64_MAX;
}

/* Under any other selection, what has been shown before the tail is not known. */
static bool wants_tail(const struct flow *flow)
{
	return flow->tail.sections && !selection_is_partial(flow->selection) &&
	       !flow->selection->numbered.count;
}

static size_t stretch_of(const struct index *index, size_t checkpoint)
{
	return index->checkpoints.items[checkpoint].stretch;
}

/* Takes all the sections that can have anything from @from to @to. */
static void take_span(struct flow_seek *seek, uint64_t from, uint64_t to)
{
	const struct checkpoint *all = seek->index->checkpoints.items;
	size_t last = seek->index->checkpoints.count - 1, end = last;

	for (seek->first = 0;
	     seek->first + 1 < last && all[seek->first].latest < from;)
		seek->first++;
	while (end > seek->first + 1 && all[end - 1].earliest > to)
		end--;
	seek->stop = all[end].stretch;
}

/*
 * By checkpoint: how many numbered calls come before it. Two inlined functions that are entered
 * together make one call, which the counts of each cannot tell; there are none then.
 */
static struct words count_calls(const struct flow *flow,
				const struct index *index)
{
	const struct words *words = &index->words;
	DECLARE_VEC(bool) numbered = {};
	struct words sums = {};
	size_t at, nr_shared = 0;
	uint64_t sum = 0;

	vec_for_each(function, &index->functions) {
		*vec_push(&numbered) =
			flow_naming_of(flow,
				       (const char *)index->text.items +
					       function->name,
				       function->is_root) &
			NAMING_NUMBERED;
		nr_shared += *vec_last(&numbered) && function->is_shared;
	}
	vec_for_each(checkpoint, &index->checkpoints) {
		if (nr_shared < 2)
			*vec_push(&sums) = sum;
		for (at = MIN(checkpoint->counts, words->count);
		     at + 1 < words->count && words->items[at]; at += 2)
			if (words->items[at + 1] < numbered.count &&
			    numbered.items[words->items[at + 1]])
				sum += words->items[at];
	}
	release(numbered.items);
	return sums;
}

/*
 * Calls are numbered in order of time, and where CPUs ran at once, sections overlap in time. The
 * call lies between the earliest time from its serial's section on, and the latest up to there.
 */
static void take_call(struct flow *flow, const struct words *sums)
{
	const struct checkpoint *all = flow->seek.index->checkpoints.items;
	size_t i, section = vec_search(sum, sums, *sum < flow->selection->call) -
			    1;
	uint64_t from = UINT64_MAX, to = 0;

	section = MIN(section, sums->count - 2);
	flow->seek.first = section;
	flow->seek.stop = all[section + 1].stretch;
	if (!flow_calls_overlap(flow))
		return;
	for (i = 0; i < sums->count; i++) {
		from = i >= section ? MIN(from, all[i].earliest) : from;
		to = i <= section ? MAX(to, all[i].latest) : to;
	}
	take_span(&flow->seek, from, to);
}

static bool may_be_of(const struct flow *flow, const struct stretch *stretch,
		      uint32_t pid)
{
	return !pid || !stretch->slice || flow->capture->threads.count ||
	       stretch->slice->is.pid == pid;
}

static void take_tail(struct flow *flow)
{
	const struct stretches *all = &flow->streams.stretches;
	struct flow_seek *seek = &flow->seek;
	size_t end;

	for (seek->stop = all->count; seek->stop > 1; seek->stop--)
		if (may_be_of(flow, &all->items[seek->stop - 1], flow->tail.pid))
			break;
	end = vec_search(checkpoint, &seek->index->checkpoints,
			 checkpoint->stretch < seek->stop);
	seek->first = end - MIN(end, flow->tail.sections);
}

void seek_plan(struct flow *flow)
{
	const struct selection *selection = flow->selection;
	bool counts = selection->call || flow->observer->shows_numbers;
	struct flow_seek *seek = &flow->seek;
	struct words sums = {};

	if (flow->observer->packet || selection->until ||
	    flow->capture->function_has_stops ||
	    !(selection->call || wants_span(flow) || wants_tail(flow)))
		return;
	seek->index = index_of(flow);
	if (seek->index && counts)
		sums = count_calls(flow, seek->index);
	if (!seek->index || (counts && !sums.count)) {
		seek->index = NULL;
		return;
	}
	if (selection->call)
		take_call(flow, &sums);
	else if (wants_span(flow))
		take_span(seek, flow->part.from, flow->part.to);
	else
		take_tail(flow);
	if (counts) {
		flow->part.nr_serials = sums.items[seek->first];
		flow->part.all_serials = *vec_last(&sums);
	}
	release(sums.items);
}

size_t seek_begin(struct flow *flow, struct carried *carried)
{
	const struct flow_seek *seek = &flow->seek;

	if (!seek->index || !seek->first)
		return 0;
	checkpoint_restore(flow, seek->index, seek->first, wants_tail(flow),
			   carried);
	return stretch_of(seek->index, seek->first);
}

static bool is_inside(const struct flow *flow, const struct stack *stack)
{
	return (stack->lane &&
		(stack->lane->calls.count || stack->lane->leading)) ||
	       (flow->selection->call && stack->selected_depth);
}

static bool thread_is_inside(const struct flow *flow,
			     const struct flow_thread *self)
{
	if (!self)
		return false;
	vec_for_each(stack, &self->parked)
		if (is_inside(flow, *stack))
			return true;
	return is_inside(flow, self->thread.stack) ||
	       (flow->selection->call && self->inherited);
}

static bool any_is_inside(const struct flow *flow)
{
	size_t bucket;

	flow_for_each_thread(item, bucket, flow)
		if (thread_is_inside(flow, *item))
			return true;
	return false;
}

/* Whether it can end a call that is open, or tell for how long that has waited. */
static bool may_finish(const struct flow *flow, const struct stretch *stretch)
{
	const struct slice *slice = stretch->slice;

	if (!slice || !slice->is.tid || flow->capture->threads.count)
		return any_is_inside(flow);
	return thread_is_inside(flow,
				flow_find_thread(flow, slice->is.tid, NULL)) ||
	       thread_is_inside(flow,
				flow_find_thread(flow, slice->is.pid, NULL));
}

/* The times in a call depend on the pace of all that ran before, so nothing is skipped there. */
size_t seek_next(struct flow *flow, size_t next)
{
	const struct stretches *all = &flow->streams.stretches;
	struct flow_seek *seek = &flow->seek;
	size_t needed = next;

	if (!seek->index || next < seek->stop)
		return next;
	if (wants_tail(flow) || flow->part.times)
		return all->count;
	while (needed < all->count && !may_finish(flow, &all->items[needed]))
		needed++;
	seek->stop = needed + 1;
	return flow->selection->call && needed < all->count ? next : needed;
}

void seek_end(struct flow *flow)
{
	if (!flow->seek.index)
		return;
	flow->stretch = vec_last(&flow->streams.stretches);
	flow->part.nr_serials = flow->part.all_serials;
	totals_restore(flow, flow->seek.index, wants_tail(flow));
}
