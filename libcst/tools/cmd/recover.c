// SPDX-License-Identifier: MIT
#include "board.h"
#include "recover.h"
#include "commands.h"
#include "board-apply.h"

#define DEFAULT_LAST 20

static int recover(const char *path, const struct board_choice *board,
		   uint64_t last)
{
	struct cst_topology *topo = NULL;
	struct armed armed = {};
	unsigned int found = 0;
	bool applied = false;
	int ret;

	if (!recover_read_armed(path, &armed))
		topo = board_in_force(board, &applied);
	ret = topo ? recover_fetch(path, &armed, &found) : -1;
	ret = board_give_back(board, applied) ?: ret;
	if (!ret && (found & CST_RECOVERED_UNORDERED))
		note("the reset has cleared the registers of %s, so it is not known where in its RAM the trace ends; \"cst decode %s\" lists it all, and timestamps go back at that place",
		     armed.sink, path);
	else if (!ret)
		ret = recover_show(path, last);
	cst_topology_free(topo);
	free(armed.sink);
	return ret;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "board", required_argument, NULL, 'b' },
		{ "last", required_argument, NULL, 'l' },
		{ "take-over", no_argument, NULL, 't' },
		OPTION_HELP,
		{},
	};
	struct board_choice board = {};
	uint64_t last = DEFAULT_LAST;
	int option;

	while ((option = next_option(argc, argv, "h", options)) != -1) {
		if (option == 'b')
			board.name = optarg;
		else if (option == 'l')
			last = option_number("--last", optarg, 1, UINT32_MAX);
		else
			board.flags |= CST_TOPOLOGY_TAKE_OVER;
	}
	return !!recover(capture_operand(argc, argv), &board, last);
}

EMBED_HELP("recover");

const struct command recover_command = {
	.name = "recover",
	.help = help,
	.run = run,
};
