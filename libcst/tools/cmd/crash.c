// SPDX-License-Identifier: MIT
#include "commands.h"
#include "crash.h"
#include "open.h"
#include "print.h"
#include "reading.h"

/* Of a runaway recursion, the text shows this many frames at each end. */
#define SHOWN_FRAMES 32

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
	crash_prepare(crash);
	if (history_run(&crash->history, &crash->flow) ||
	    flow_conclude_code(&crash->flow) || crash_find(crash))
		return -1;
	if (json)
		print_json(crash_to_json(crash), false);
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
	struct crash crash;
	int option, ret = -1;
	bool json = false;

	crash_init(&crash, &reading.selection);
	while ((option = next_option_of(argc, argv, "h", options,
					input_option_table,
					selection_option_table)) != -1) {
		if (option == 'j')
			json = true;
		else if (option == 'l')
			crash.most_lines = option_number("--last", optarg, 1,
							 CRASH_STEPS / 4);
		else
			reading_option(&reading, option, optarg);
	}
	crash.flow.capture =
		capture_open(capture_operand(argc, argv), &reading.input);
	if (crash.flow.capture)
		ret = explain(&crash, json);
	crash_release(&crash);
	if (crash.flow.capture)
		capture_free(crash.flow.capture);
	reading_release(&reading);
	return !!ret;
}

EMBED_HELP("crash");

const struct command crash_command = {
	.name = "crash",
	.help = help,
	.run = run,
};
