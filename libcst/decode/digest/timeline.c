// SPDX-License-Identifier: MIT
#include "timeline.h"

/* NULL if it is beyond the limit. */
static struct timeline_lane *lane_of(struct flow *flow)
{
	struct timeline *timeline = flow->context;
	struct timeline_lane *lane;

	if (flow->lane->number >= TIMELINE_LANES)
		return NULL;
	lane = vec_reach(&timeline->lanes, flow->lane->number);
	if (!lane->name)
		*lane = (struct timeline_lane){ lane_name(flow->lane),
						flow->lane->thread };
	return lane;
}

/*
 * The longer ranks higher. Among equals, those that stay are spread over the whole time. A callee
 * that is as long as its caller begins with it, so it never outranks it.
 */
static int compare_ranks(const void *a, const void *b)
{
	const uint64_t mixer = 0x9e3779b97f4a7c15;
	const struct timeline_span *left = a, *right = b;

	return COMPARE(right->length, left->length) ?:
		       COMPARE(right->begin * mixer, left->begin * mixer);
}

static void thin_out(struct timeline *timeline)
{
	__auto_type spans = &timeline->spans;

	if (spans->count <= TIMELINE_SPANS)
		return;
	vec_sort(spans, compare_ranks);
	timeline->least = spans->items[TIMELINE_SPANS];
	while (spans->count &&
	       compare_ranks(vec_last(spans), &timeline->least) >= 0)
		timeline->nr_short += !!spans->items[--spans->count].function;
}

static void add_span(struct flow *flow, struct timeline_span span,
		     const struct cost *cost)
{
	struct timeline *timeline = flow->context;

	span.length = cost_elapsed(cost);
	if (flow->lane->calls.count >= TIMELINE_DEPTH) {
		timeline->nr_deep += !!span.function;
		return;
	}
	if (timeline->least.serial &&
	    compare_ranks(&span, &timeline->least) >= 0) {
		timeline->nr_short += !!span.function;
		return;
	}
	span.instructions = cost->instructions;
	span.untraced = cost->untraced;
	span.off = cost->off;
	span.held = cost->held;
	span.lane = flow->lane->number;
	span.depth = flow->lane->calls.count;
	*vec_push(&timeline->spans) = span;
	if (timeline->spans.count == TIMELINE_SPANS + TIMELINE_SPANS / 4)
		thin_out(timeline);
}

static bool has_lost_beginning(const struct flow *flow)
{
	const struct stretch *stretch = flow->streams.stretches.items;

	for (; stretch <= flow->stretch && !flow->part.from; stretch++)
		if (stretch->cut_before)
			return true;
	return false;
}

static void on_enter(struct flow *flow, struct call *call)
{
	struct timeline *timeline = flow->context;

	profile_observer.enter(flow, call);
	if (!timeline->nr_serials)
		timeline->begins_late = has_lost_beginning(flow);
	call->serial = ++timeline->nr_serials;
}

static void count_callee(struct timeline *timeline, const struct call *call)
{
	struct paths *paths = &timeline->callees;
	struct node *node =
		paths_child(paths,
			    paths_child(paths, &paths->root, call[-1].function),
			    call->function);

	node->calls += call->called;
	cost_add(&node->own, &call->total);
}

static void on_leave(struct flow *flow, struct call *call)
{
	struct timeline_lane *lane = lane_of(flow);

	profile_observer.leave(flow, call);
	if (flow->lane->calls.count)
		count_callee(flow->context, call);
	if (!lane)
		return;
	lane->reached = flow->lane->time;
	add_span(flow,
		 (struct timeline_span){
			 call->function, call->serial, call->began,
			 .resolution = (float)call->resolution,
			 .called = call->called, .finished = call->finished },
		 &call->total);
}

/* One in a stub lies in a call that has not been entered yet, and is left as a part of that. */
static void on_wait(struct flow *flow, const struct cost *wait)
{
	struct timeline *timeline = flow->context;

	if (!flow->lane->leading && lane_of(flow))
		add_span(flow,
			 (struct timeline_span){
				 NULL, ++timeline->nr_serials, flow->lane->time,
				 .resolution = (float)flow->resolution },
			 wait);
}

static void on_element(struct flow *flow, const struct element *element,
		       const struct symbol *function)
{
	struct timeline *timeline = flow->context;

	if (element->type != ELEMENT_STM_DATA)
		return;
	if (timeline->markers.count < TIMELINE_MARKS && lane_of(flow))
		*vec_push(&timeline->markers) = (struct timeline_marker){
			element->time, element->number, flow->lane->number
		};
	else
		timeline->nr_marks_left_out++;
}

/* Decoding adds a loss as it finds one. Those that the recorder reported have no place in time. */
static const char *cause_of(struct timeline_lane *lane, const struct flow *flow)
{
	const struct losses *losses = &flow->capture->losses;
	size_t i = losses->count,
	       first = MAX(lane->nr_losses, flow->seek.nr_losses);

	lane->nr_losses = losses->count;
	while (i-- > first)
		if (losses->items[i].tid == lane->thread->thread.tid)
			return loss_name(losses->items[i].kind);
	return NULL;
}

static void add_gap(struct timeline *timeline, const struct flow *flow,
		    struct timeline_lane *lane, enum gap gap, uint64_t to)
{
	if (timeline->gaps.count == TIMELINE_MARKS)
		timeline->nr_marks_left_out++;
	else
		*vec_push(&timeline->gaps) = (struct timeline_gap){
			MIN(lane->reached, to), to, lane - timeline->lanes.items,
			gap == GAP_LOST ? cause_of(lane, flow) : gap_name(gap)
		};
}

static void on_gap(struct flow *flow, enum gap gap)
{
	if (gap != GAP_FILTERED && lane_of(flow))
		add_gap(flow->context, flow, lane_of(flow), gap,
			flow->lane->time);
}

const struct observer timeline_observer = {
	.only_sums = true,
	.shows_inlined = true,
	.element = on_element,
	.enter = on_enter,
	.leave = on_leave,
	.wait = on_wait,
	.gap = on_gap,
};

static int compare_places(const void *a, const void *b)
{
	const struct timeline_span *left = a, *right = b;

	return COMPARE(left->lane, right->lane) ?:
		       COMPARE(left->serial, right->serial);
}

void timeline_finish(struct timeline *timeline, const struct flow *flow)
{
	profile_finish(&timeline->profile);
	thin_out(timeline);
	vec_sort(&timeline->spans, compare_places);
	timeline->nr_lanes_left_out =
		flow->threads.nr_lanes -
		MIN(flow->threads.nr_lanes, TIMELINE_LANES);
	vec_for_each(lane, &timeline->lanes)
		if (lane->name && lane->thread->gap_pending &&
		    lane->thread->gap == GAP_LOST &&
		    !selection_needs_code(flow->selection))
			add_gap(timeline, flow, lane, GAP_LOST, UINT64_MAX);
}

void timeline_release(struct timeline *timeline)
{
	profile_release(&timeline->profile);
	paths_release(&timeline->callees);
	vec_for_each(lane, &timeline->lanes)
		release(lane->name);
	release(timeline->lanes.items);
	release(timeline->spans.items);
	release(timeline->markers.items);
	release(timeline->gaps.items);
}
