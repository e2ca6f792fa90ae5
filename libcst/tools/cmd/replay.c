// SPDX-License-Identifier: MIT
#include "commands.h"
#include "open.h"
#include "reading.h"
#include "replay.h"

/* 256 MiB, and some 40 million instructions. */
#define MOST_STEPS (8 << 20)

static int prepare(struct replay *replay, struct flow *flow)
{
	const struct cst_record_death *death = &replay->ending.death;

	ending_prepare(&replay->ending, flow);
	replay->history.pid = death->pid;
	replay->history.without_kernel = death->signal;
	if (history_run(&replay->history, flow) || flow_conclude_code(flow) ||
	    ending_find(&replay->ending, &replay->history, flow))
		return -1;
	if (flow->capture->partial)
		note("%s", flow->capture->partial);
	losses_note(&flow->capture->losses);
	if (death->signal)
		note("process %u was killed by signal %u (%s)", death->pid,
		     death->signal, strsignal((int)death->signal));
	replay_begin(replay);
	return capture_check_strict(flow->capture);
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { OPTION_HELP, {} };
	struct replay replay = { { MOST_STEPS } };
	struct reading reading = {};
	struct flow flow = { NULL, &reading.selection, &history_observer,
			     &replay.history };
	int option, own = 1, ret = -1;

	while (own < argc && strcmp(argv[own], "--") != 0)
		own++;
	while ((option = next_option_of(own, argv, "h", options,
					input_option_table,
					selection_option_table)) != -1)
		reading_option(&reading, option, optarg);
	flow.capture = capture_open(capture_operand(own, argv), &reading.input);
	replay.capture = flow.capture;
	if (flow.capture) {
		if (!prepare(&replay, &flow))
			ret = replay_in_gdb(&replay, argv + MIN(own + 1, argc));
		flow_release(&flow);
		capture_free(flow.capture);
	}
	replay_release(&replay);
	reading_release(&reading);
	return ret < 0 ? EXIT_FAILURE : ret;
}

EMBED_HELP("replay");

const struct command replay_command = {
	.name = "replay",
	.help = help,
	.run = run,
};
