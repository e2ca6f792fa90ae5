// SPDX-License-Identifier: MIT
/*
 * A patch of the kernel has a time, which does not say where in a slice it came. But the
 * slice that made it shows the call of the patching function, and can be split there.
 */
#include "cstfile.h"
#include "rewrite.h"

struct search {
	struct view view;
	struct split split;
	bool found;
	bool incomplete;
};

static void see_element(const struct element *element, void *context)
{
	struct search *search = context;
	const struct symbol *function;
	uint64_t offset;

	search->incomplete |= element->type == ELEMENT_OVERFLOW ||
			      element->type == ELEMENT_BAD_TRACE;
	if (element->type != ELEMENT_RANGE)
		return;
	function = view_symbol(&search->view, element->address, &offset);
	if (!function || strcmp(function->name, KERNEL_PATCHER) != 0)
		return;
	search->split.points[1] = turning_point_of(element);
	if (!search->found)
		search->split.points[0] = search->split.points[1];
	search->found = true;
}

/* Returns whether the stretch's own CPU made any during it. */
static bool find_times(const struct capture *capture,
		       const struct stretch *stretch, struct split *split)
{
	const struct slice *slice = stretch->slice;
	const struct task_event *event;
	size_t i = vec_search(item, &capture->task_events,
			      item->time_ns <= slice->begin_ns);

	for (; i < capture->task_events.count; i++) {
		event = &capture->task_events.items[i];
		if (event->time_ns > slice->end_ns)
			break;
		if (event->type != TASK_PATCH || event->image != INLINE_IMAGE ||
		    (int)event->cpu != stretch->stream->source->cpu)
			continue;
		split->first_ns = split->first_ns ?: event->time_ns;
		split->last_ns = event->time_ns;
	}
	return split->first_ns;
}

static void split_stretch(struct capture *capture, const struct stretch *stretch)
{
	struct slice *slice = (struct slice *)stretch->slice;
	struct split times = {};
	struct search search;
	struct trace trace;

	if (!find_times(capture, stretch, &times))
		return;
	trace = stretch_trace(stretch, capture);
	search = (struct search){ { trace.scope }, times };
	opencsd_decode(&trace, 0, see_element, &search);
	if (!search.found || search.incomplete)
		return;
	slice->split = allocate(struct split);
	*slice->split = search.split;
	*vec_push(&capture->splits) = slice->split;
}

/* Whether the trace may lack a call of the patching function. */
static bool is_filtered(const struct capture *capture)
{
	return get_element(capture->session, "filters", 0) ||
	       get_bool(capture->session, "ranged") || capture->function ||
	       capture->strobed;
}

void kernel_patches_resolve(struct capture *capture,
			    const struct streams *streams)
{
	if (!(get_number(capture->session, "flags") & CST_SESSION_KERNEL) ||
	    is_filtered(capture))
		return;
	vec_for_each(stretch, &streams->stretches)
		if (stretch->stream && stretch->slice &&
		    !stretch->slice->split && !stretch->cut_before &&
		    !stretch->cut_after)
			split_stretch(capture, stretch);
}
