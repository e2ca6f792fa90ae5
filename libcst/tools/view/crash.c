// SPDX-License-Identifier: MIT
#include "crash.h"
#include "death.h"
#include "partial.h"

/* One for each inlined function that the instruction is in, and one for their host. */
static void add_frames(struct crash *crash, const struct standing *standing)
{
	uint64_t address = standing->address - standing->by_call;
	const struct capture *capture = crash->flow.capture;
	struct source_place place =
		source_place_at(capture, &crash->view, address, NULL);
	const struct symbol *function =
		crash->history.sites.items[standing->site].function;
	const struct inlined *inlined = NULL;
	struct place code;

	/* Where a call was not seen, the address after it says nothing of this frame. */
	if (!standing->address || place.host != function)
		place = (struct source_place){ function, function };
	else if (function && place.function != function &&
		 view_locate(&crash->view, address, &code))
		inlined = debug_inlined(capture, code.image, code.address);
	*vec_push(&crash->frames) = (struct frame_row){ place, *standing };
	for (; inlined; inlined = inlined->parent)
		*vec_push(&crash->frames) = (struct frame_row){
			{ inlined->parent ? inlined->parent->function : function,
			  function, inlined->call },
			{ standing->address }
		};
}

static void find_frames(struct crash *crash)
{
	struct standing standing = crash->ending.standing;

	history_view(&crash->history, crash->ending.step, &crash->view);
	do
		add_frames(crash, &standing);
	while (history_go_out(&crash->history, &standing));
}

static void add_line(struct crash *crash, struct source_place place)
{
	if (crash->lines.count < crash->most_lines &&
	    (!crash->lines.count ||
	     !source_place_equals(vec_last(&crash->lines), &place)))
		*vec_push(&crash->lines) = place;
}

static void add_lines_of(struct crash *crash, const struct step *range)
{
	DECLARE_VEC(struct source_place) places = {};
	uint64_t into, bytes;

	history_view(&crash->history, range, &crash->view);
	for (into = 0; into < range->bytes; into += MIN(bytes, range->bytes))
		*vec_push(&places) =
			source_place_at(crash->flow.capture, &crash->view,
					range->address + into, &bytes);
	while (places.count--)
		add_line(crash, places.items[places.count]);
	free(places.items);
}

/* They go back to a gap at most. */
static void find_lines(struct crash *crash)
{
	const struct ending *ending = &crash->ending;
	size_t i = ending->range - crash->history.steps.items + 1;
	const struct step *step;

	add_line(crash, crash->frames.items->place);
	while (i-- && crash->lines.count < crash->most_lines) {
		step = &crash->history.steps.items[i];
		if (step->thread != ending->range->thread)
			continue;
		if (step->type == STEP_GAP)
			break;
		if (step->type == STEP_RANGE)
			add_lines_of(crash, step);
		else if (step->type == STEP_NO_CODE)
			add_line(crash, (struct source_place){});
	}
}

json_object *crash_to_json(struct crash *crash)
{
	const struct ending *ending = &crash->ending;
	json_object *array, *object, *root = new_object();
	size_t i = crash->lines.count;

	if (ending->death.signal)
		put_number(root, "signal", ending->death.signal);
	else
		put_text(root, "signal", NULL);
	if (ending->has_bad_address)
		put_address(root, "address", ending->bad_address);
	else
		put_text(root, "address", NULL);
	put_number(root, "pid", ending->thread->thread.pid);
	put_number(root, "tid", ending->thread->thread.tid);
	put_bool(root, "triggered", crash->history.is_triggered);
	put_bool(root, "reaches_death",
		 ending->death.signal && ending->is_reached);
	array = put_array(root, "backtrace");
	vec_for_each(frame, &crash->frames) {
		object = append_object(array);
		source_place_put(object, &frame->place);
		if (frame->standing.address)
			put_address(object, "address", frame->standing.address);
		put_bool(object, "interrupted", frame->standing.by_exception);
		put_bool(object, "by_jump", frame->standing.by_jump);
	}
	for (array = put_array(root, "lines"); i--;)
		source_place_show(append_object(array), &crash->texts,
				  crash->flow.capture, &crash->lines.items[i]);
	partial_to_json(root, crash->flow.capture);
	losses_to_json(root, &crash->flow.capture->losses);
	return root;
}

void crash_init(struct crash *crash, const struct selection *selection)
{
	*crash = (struct crash){ { NULL, selection, &history_observer,
				   &crash->history },
				 { CRASH_STEPS },
				 .most_lines = CRASH_LINES };
}

void crash_prepare(struct crash *crash)
{
	const struct cst_record_death *death = &crash->ending.death;
	struct history *history = &crash->history;

	ending_prepare(&crash->ending, &crash->flow);
	history_end_at_triggers(history, crash->flow.capture);
	/* A program may well be killed after the trigger that it was recorded for. */
	if (death->signal && !signal_is_crash(death->signal) &&
	    get_bool(crash->flow.capture->session, "circular"))
		crash->ending = (struct ending){};
	history->pid = death->pid;
	history->tid = death->tid;
	history->without_kernel = death->signal;
}

int crash_find(struct crash *crash)
{
	if (ending_find(&crash->ending, &crash->history, &crash->flow))
		return -1;
	find_frames(crash);
	find_lines(crash);
	return 0;
}

void crash_release(struct crash *crash)
{
	flow_release(&crash->flow);
	history_release(&crash->history);
	texts_release(&crash->texts);
	free(crash->frames.items);
	free(crash->lines.items);
}
