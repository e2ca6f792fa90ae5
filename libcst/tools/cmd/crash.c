// SPDX-License-Identifier: MIT
#include "commands.h"
#include "death.h"
#include "ending.h"
#include "open.h"
#include "partial.h"
#include "print.h"
#include "reading.h"
#include "source-lines.h"

#define DEFAULT_LINES 20
/* Enough for many lines, even after a loop in code that has none. */
#define MOST_STEPS (1 << 18)
/* Of a runaway recursion, the text shows this many frames at each end. */
#define SHOWN_FRAMES 32

struct frame_row {
	struct source_place place;
	struct standing standing;
};

struct crash {
	struct flow flow;
	struct history history;
	struct ending ending;
	struct view view;
	size_t most_lines;
	/* The innermost first, and the last first. */
	DECLARE_VEC(struct frame_row) frames;
	DECLARE_VEC(struct source_place) lines;
	struct texts texts;
};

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

static void put_crash(struct crash *crash)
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
	print_json(root, false);
}

static void print_cause(const struct crash *crash)
{
	const struct ending *ending = &crash->ending;
	const struct flow_thread *self = ending->thread;
	unsigned int signal = ending->death.signal;

	if (self->thread.tid)
		printf("Thread %u of %s (process %u) ", self->thread.tid,
		       self->name ?: "an unknown program", self->thread.pid);
	else
		printf("The CPU of %s ",
		       self->source ? self->source->name : "an unknown source");
	if (signal)
		printf("was killed by signal %u (%s).\n", signal,
		       strsignal((int)signal));
	else if (crash->history.is_triggered)
		puts("reached the place at which the recording was to stop.");
	else
		puts("ran last. The capture tells of no death by a signal.");
	/* A trace has no room for the low bits of an address that is not aligned. */
	if (ending->has_bad_address && ending->exception &&
	    ending->step == ending->range &&
	    (ending->bad_address ^ ending->exception->address) <
		    sizeof(uint32_t))
		printf("It went to %#" PRIx64 ", where there is no code.\n",
		       ending->bad_address);
	else if (ending->has_bad_address)
		printf("The bad address is 0x%" PRIx64 ".\n",
		       ending->bad_address);
	if (signal && !ending->is_reached)
		puts("Its trace ends before that, so what follows is only the last that was traced.");
	if (ending->nr_crashes > 1)
		printf("%zu processes crashed, and this is the last; --pid chooses another.\n",
		       ending->nr_crashes);
}

static void print_frame(const struct crash *crash, size_t number)
{
	const struct frame_row *frame = &crash->frames.items[number];
	const struct source_place *place = &frame->place;

	if (frame->standing.by_exception)
		puts("     -- a handler was called");
	printf("#%-3zu %s%s", number,
	       place->function ? symbol_label(place->function) : "[unknown]",
	       place->function && place->function->inlined ? " (inlined)" : "");
	if (place->at.file)
		printf("  %s:%u", place->at.file, place->at.line);
	else if (place->function)
		printf("  %s", place->function->image->unnamed.name);
	puts(frame->standing.by_jump ? "  (left by a jump)" : "");
}

static void print_crash(struct crash *crash)
{
	const struct capture *capture = crash->flow.capture;
	size_t i, count = crash->frames.count;

	print_cause(crash);
	if (capture->partial)
		puts(capture->partial);
	losses_print(&capture->losses);
	puts("\nThe calls that led there, as far as they were traced:");
	for (i = 0; i < count; i++)
		if (i < SHOWN_FRAMES || count - i <= SHOWN_FRAMES)
			print_frame(crash, i);
		else if (i == SHOWN_FRAMES)
			printf("     -- %zu more\n",
			       count - 2 * (size_t)SHOWN_FRAMES);
	puts("\nThe last source lines, in the order in which they ran:");
	for (i = crash->lines.count; i--;) {
		source_place_show(NULL, &crash->texts, capture,
				  &crash->lines.items[i]);
		putchar('\n');
	}
}

static int explain(struct crash *crash, bool json)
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
	if (history_run(history, &crash->flow) ||
	    flow_conclude_code(&crash->flow) ||
	    ending_find(&crash->ending, history, &crash->flow))
		return -1;
	find_frames(crash);
	find_lines(crash);
	if (json)
		put_crash(crash);
	else
		print_crash(crash);
	return capture_check_strict(crash->flow.capture);
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "last", required_argument, NULL, 'l' },
		OPTION_HELP,
		{},
	};
	struct reading reading = {};
	struct crash crash = { { NULL, &reading.selection, &history_observer,
				 &crash.history },
			       { MOST_STEPS },
			       .most_lines = DEFAULT_LINES };
	int option, ret = -1;
	bool json = false;

	while ((option = next_option_of(argc, argv, "h", options,
					input_option_table,
					selection_option_table)) != -1) {
		if (option == 'j')
			json = true;
		else if (option == 'l')
			crash.most_lines = option_number("--last", optarg, 1,
							 MOST_STEPS / 4);
		else
			reading_option(&reading, option, optarg);
	}
	crash.flow.capture =
		capture_open(capture_operand(argc, argv), &reading.input);
	if (crash.flow.capture) {
		ret = explain(&crash, json);
		flow_release(&crash.flow);
		capture_free(crash.flow.capture);
	}
	history_release(&crash.history);
	texts_release(&crash.texts);
	free(crash.frames.items);
	free(crash.lines.items);
	reading_release(&reading);
	return !!ret;
}

EMBED_HELP("crash");

const struct command crash_command = {
	.name = "crash",
	.help = help,
	.run = run,
};
