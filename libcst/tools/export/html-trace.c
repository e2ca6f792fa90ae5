// SPDX-License-Identifier: MIT
#include "crash.h"
#include "html-trace.h"

/* The flame graph leaves out paths with less than one part in so many. */
#define FLAME_PARTS 20000

/* These passes come first, and leave no losses behind, so that none is counted twice. */
static void find_crash(struct page_trace *trace, const struct flow *flow)
{
	struct crash *crash = allocate(struct crash);
	size_t nr_losses = flow->capture->losses.count;

	crash_init(crash, flow->selection);
	crash->flow.capture = flow->capture;
	crash_prepare(crash);
	if (!selection_needs_code(flow->selection) &&
	    (crash->ending.death.signal || crash->history.triggers.count) &&
	    !history_run(&crash->history, &crash->flow) &&
	    crash->history.steps.count &&
	    (crash->ending.death.signal || crash->history.is_triggered) &&
	    !crash_find(crash))
		trace->crash = crash_to_json(crash);
	if (trace->crash && crash->ending.death.signal)
		put_text(trace->crash, "signal_name",
			 strsignal((int)crash->ending.death.signal));
	crash_release(crash);
	free(crash);
	flow->capture->losses.count = nr_losses;
}

/* As in a report, which follows no inlined functions for this. */
static void share_traffic(struct page_trace *trace, struct profile *shares,
			  const struct flow *like)
{
	struct flow flow = { like->capture, like->selection, &traffic_observer,
			     shares };
	size_t nr_losses = flow.capture->losses.count;

	if (traffic_open(&trace->traffic, flow.capture->path, NULL))
		return;
	shares->traffic = &trace->traffic;
	if (!flow_run(&flow) && flow.clock.monotonic) {
		traffic_share_out(&trace->traffic, shares,
				  flow.capture->nr_symbols);
		profile_finish(shares);
	}
	flow_release(&flow);
	flow.capture->losses.count = nr_losses;
}

/* The page lists the inlined functions after the others. */
static void find_places(struct page_trace *trace, const struct capture *capture)
{
	const struct profile *profile = &trace->timeline.profile;
	size_t count = 0;

	trace->places =
		must(calloc(capture->nr_symbols + 1, sizeof(*trace->places)));
	vec_for_each(row, &profile->rows)
		trace->places[row->function->index] = count++;
	vec_for_each(row, &profile->inlined)
		trace->places[row->function->index] = count++;
}

static void take_shares(struct page_trace *trace, const struct profile *shares)
{
	struct profile *profile = &trace->timeline.profile;
	size_t place;

	vec_for_each(row, &shares->rows) {
		place = trace->places[row->function->index];
		if (place < profile->rows.count &&
		    profile->rows.items[place].function == row->function)
			profile->rows.items[place].bus = row->bus;
		profile->traffic = &trace->traffic;
	}
}

int page_trace_decode(struct page_trace *trace, struct export_job *export)
{
	struct profile shares = {};
	int ret;

	find_crash(trace, &export->flow);
	if (export->bus && export->bus->polled)
		share_traffic(trace, &shares, &export->flow);
	trace->timeline.profile.most_paths = PROFILE_MOST_PATHS;
	ret = export_decode(export, &timeline_observer, &trace->timeline);
	if (!ret) {
		timeline_finish(&trace->timeline, &export->flow);
		find_places(trace, export->flow.capture);
		take_shares(trace, &shares);
	}
	profile_release(&shares);
	return ret;
}

static void append_row(json_object *array, const struct page_trace *trace,
		       uint64_t first, const struct node *node,
		       const struct cost *cost)
{
	const uint64_t numbers[] = { first, trace->places[node->function->index],
				     node->calls, cost->instructions,
				     cost_elapsed(cost) };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(numbers); i++)
		append_value(array, json_object_new_uint64(numbers[i]));
}

static void put_flame(json_object *array, const struct page_trace *trace)
{
	const struct node *root = &trace->timeline.profile.paths.root,
			  *node = root->child;
	uint64_t depth = 0;
	bool shown;

	while (node) {
		shown = depth < TIMELINE_DEPTH &&
			(node->total.instructions >
				 root->total.instructions / FLAME_PARTS ||
			 cost_elapsed(&node->total) >
				 cost_elapsed(&root->total) / FLAME_PARTS);
		if (shown)
			append_row(array, trace, depth, node, &node->total);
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

static void put_callees(json_object *array, const struct page_trace *trace)
{
	vec_for_each(node, &trace->timeline.callees.nodes)
		if ((*node)->parent->function)
			append_row(array, trace,
				   trace->places[(*node)->parent->function->index],
				   *node, &(*node)->own);
}

static void put_lanes(json_object *array, const struct timeline *timeline)
{
	json_object *object;

	vec_for_each(lane, &timeline->lanes) {
		object = append_object(array);
		put_text(object, "name", lane->name);
		put_text(object, "program",
			 lane->name ? lane->thread->name : NULL);
		put_number(object, "tid",
			   lane->name ? lane->thread->thread.tid : 0);
	}
}

static void put_marks(json_object *root, const struct timeline *timeline)
{
	json_object *object, *markers = put_array(root, "markers"),
			     *gaps = put_array(root, "gaps");

	vec_for_each(marker, &timeline->markers) {
		object = append_object(markers);
		put_number(object, "lane", marker->lane);
		put_number(object, "time", marker->time);
		put_address(object, "value", marker->value);
	}
	vec_for_each(gap, &timeline->gaps) {
		object = append_object(gaps);
		put_number(object, "lane", gap->lane);
		put_number(object, "from", gap->from);
		if (gap->to != UINT64_MAX)
			put_number(object, "to", gap->to);
		put_text(object, "cause", gap->cause);
	}
}

static void put_left_out(json_object *object, const struct timeline *timeline)
{
	put_number(object, "short", timeline->nr_short);
	put_number(object, "shortest", timeline->least.length);
	put_number(object, "most_spans", TIMELINE_SPANS);
	put_number(object, "deep", timeline->nr_deep);
	put_number(object, "most_depth", TIMELINE_DEPTH);
	put_number(object, "lanes", timeline->nr_lanes_left_out);
	put_number(object, "marks", timeline->nr_marks_left_out);
	put_bool(object, "merges_paths",
		 timeline->profile.paths.merges_recursion);
}

json_object *page_trace_to_json(struct page_trace *trace,
				const struct flow *flow)
{
	const struct timeline *timeline = &trace->timeline;
	struct share share = flow_share(flow);
	char *text = share_describe(&share);
	json_object *root = new_object();

	profile_to_json(root, &timeline->profile, flow);
	put_text(root, "share", text);
	put_bool(root, "knows_off", flow->knows_off);
	put_bool(root, "is_part", selection_is_partial(flow->selection));
	put_bool(root, "begins_late", timeline->begins_late);
	put_bool(root, "has_end",
		 !flow->selection->to && !flow->selection->call);
	put_text(root, "bus_subject",
		 timeline->profile.traffic ? trace->traffic.subject : NULL);
	put_number(root, "nr_spans", timeline->spans.count);
	put_left_out(put_object(root, "left_out"), timeline);
	put_flame(put_array(root, "flame"), trace);
	put_callees(put_array(root, "callees"), trace);
	put_lanes(put_array(root, "lanes"), timeline);
	put_marks(root, timeline);
	put_root(root, "crash", trace->crash);
	trace->crash = NULL;
	free(text);
	return root;
}

void page_trace_add_span(const struct page_trace *trace,
			 const struct timeline_span *span, struct bytes *text)
{
	text_add(text,
		 "%u %u %zu %u %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64
		 " %" PRIu64 " %" PRIu64 " %" PRId64 "\n",
		 span->lane, span->depth,
		 span->function ? trace->places[span->function->index] + 1 : 0,
		 span->called | span->finished << 1, span->begin, span->length,
		 span->instructions, span->untraced, span->off, span->held,
		 to_integer(span->resolution));
}

void page_trace_release(struct page_trace *trace)
{
	timeline_release(&trace->timeline);
	traffic_release(&trace->traffic);
	json_object_put(trace->crash);
	free(trace->places);
}
