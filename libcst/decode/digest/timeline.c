// SPDX-License-Identifier: MIT
#include "timeline.h"

#define MAX_SPANS 200000UL
#define MAX_MARKS 20000
/* The flame graph leaves out paths with less than one part in so many. */
#define FLAME_PARTS 20000

static uint32_t lane_of(struct flow *flow)
{
	struct timeline *timeline = flow->context;
	char **name = vec_reach(&timeline->lanes, flow->lane->number);

	*name = *name ?: lane_name(flow->lane);
	return flow->lane->number;
}

static void thin_out(struct timeline *timeline)
{
	size_t count;

	while (timeline->spans.count > MAX_SPANS / 4 * 3) {
		timeline->shortest = 2 * timeline->shortest + 1;
		count = 0;
		vec_for_each(span, &timeline->spans)
			if (span->length >= timeline->shortest)
				timeline->spans.items[count++] = *span;
		timeline->spans.count = count;
	}
}

static void on_enter(struct flow *flow, struct call *call)
{
	profile_observer.enter(flow, call);
}

static void on_leave(struct flow *flow, struct call *call)
{
	struct timeline *timeline = flow->context;
	uint64_t length = cost_elapsed(&call->total);

	profile_observer.leave(flow, call);
	if (length >= timeline->shortest)
		*vec_push(&timeline->spans) = (struct timeline_span){
			call->began,
			length,
			call->function,
			lane_of(flow),
			flow->lane->calls.count,
			call->total.untraced,
			call->total.off,
			call->total.held,
			call->resolution,
		};
	if (timeline->spans.count == MAX_SPANS)
		thin_out(timeline);
}

static void add_mark(struct flow *flow, uint64_t time, uint64_t value,
		     bool is_gap)
{
	struct timeline *timeline = flow->context;

	if (timeline->marks.count < MAX_MARKS)
		*vec_push(&timeline->marks) =
			(struct timeline_mark){ time, value, lane_of(flow),
						is_gap };
	else
		timeline->marks_left_out++;
}

static void on_element(struct flow *flow, const struct element *element,
		       const struct symbol *function)
{
	if (element->type == ELEMENT_STM_DATA)
		add_mark(flow, element->time, element->number, false);
}

static void on_gap(struct flow *flow, enum gap gap)
{
	if (gap != GAP_FILTERED)
		add_mark(flow, flow->lane->time, 0, true);
}

const struct observer timeline_observer = {
	.only_sums = true,
	.shows_inlined = true,
	.element = on_element,
	.enter = on_enter,
	.leave = on_leave,
	.gap = on_gap,
};

static void append_numbers(json_object *array, const uint64_t *numbers,
			   size_t count)
{
	while (count--)
		append_value(array, json_object_new_uint64(*numbers++));
}

/* For each path, in preorder: its depth, function, instructions and elapsed time. */
static void put_flame(json_object *array, const struct profile *profile,
		      const size_t *rows)
{
	const struct node *node = profile->paths.root.child;
	uint64_t depth = 0;
	bool shown;

	while (node) {
		shown = node->total.instructions >
			profile->paths.root.total.instructions / FLAME_PARTS;
		if (shown)
			append_numbers(array,
				       (uint64_t[]){
					       depth,
					       rows[node->function->index],
					       node->total.instructions,
					       cost_elapsed(&node->total) },
				       4);
		if (shown && node->child) {
			node = node->child;
			depth++;
			continue;
		}
		for (; !node->sibling && depth; depth--)
			node = node->parent;
		node = node->sibling;
	}
}

static void put_lanes(json_object *root, const struct timeline *timeline)
{
	json_object *object, *lanes = put_array(root, "lanes"),
			     *marks = put_array(root, "marks");

	vec_for_each(name, &timeline->lanes)
		put_text(append_object(lanes), "name", *name);
	vec_for_each(mark, &timeline->marks) {
		object = append_object(marks);
		put_number(object, "lane", mark->lane);
		put_number(object, "time", mark->time);
		if (!mark->is_gap)
			put_address(object, "value", mark->value);
	}
	put_number(root, "marks_left_out", timeline->marks_left_out);
}

json_object *timeline_to_json(struct timeline *timeline, const struct flow *flow)
{
	json_object *spans, *root = new_object();
	size_t *rows =
		owned(calloc(flow->capture->nr_symbols + 1, sizeof(*rows)));
	struct profile *profile = &timeline->profile;
	struct share share = flow_share(flow);
	char *text = share_describe(&share);

	profile_finish(profile);
	profile_to_json(root, profile, flow);
	put_text(root, "share", text);
	put_bool(root, "knows_off", flow->knows_off);
	vec_for_each(row, &profile->rows)
		rows[row->function->index] = row - profile->rows.items;
	/* The page lists them after the others. */
	vec_for_each(row, &profile->inlined)
		rows[row->function->index] =
			profile->rows.count + (row - profile->inlined.items);
	put_flame(put_array(root, "flame"), profile, rows);
	put_lanes(root, timeline);
	put_number(root, "shortest", timeline->shortest);
	spans = put_array(root, "spans");
	vec_for_each(span, &timeline->spans)
		append_numbers(spans,
			       (uint64_t[]){ span->lane, span->depth,
					     rows[span->function->index],
					     span->begin, span->length,
					     span->untraced, span->off,
					     span->held, span->resolution },
			       9);
	release(rows);
	release(text);
	return root;
}

void timeline_release(struct timeline *timeline)
{
	profile_release(&timeline->profile);
	vec_for_each(name, &timeline->lanes)
		release(*name);
	release(timeline->lanes.items);
	release(timeline->spans.items);
	release(timeline->marks.items);
}
