// SPDX-License-Identifier: MIT
#include "numbers.h"
#include "scan.h"
#include "topology-print.h"
#include "commands.h"
#include "board-apply.h"

static const char *const format_names[] = { "tree",  "json", "dot",
					    "board", "dts",  NULL };
static topology_printer *const printers[] = {
	print_as_tree,	print_as_json, print_as_dot,
	print_as_board, print_as_dts,
};

struct arguments {
	struct board_choice choice;
	topology_printer *printer;
	const char *journal;
};

static int show_board(const struct arguments *arguments)
{
	struct board *board = board_choose(&arguments->choice);

	if (!board)
		return -1;
	arguments->printer(board->topo, board);
	board_free(board);
	return 0;
}

static int show(const struct arguments *arguments)
{
	struct cst_topology *topo = NULL;
	struct cst_error err;
	bool in_force;

	if (arguments->choice.name || arguments->choice.dtb ||
	    arguments->choice.use_disabled)
		return show_board(arguments);
	if (cst_topology_read(&topo, &err))
		return fail_driver(&err);
	in_force = cst_topology_component(topo, 0);
	if (in_force)
		arguments->printer(topo, NULL);
	cst_topology_free(topo);
	if (in_force)
		return 0;
	note("no topology has been applied; \"cst record\" would apply this one");
	return show_board(arguments);
}

static int apply(const struct arguments *arguments)
{
	return board_apply(&arguments->choice);
}

static int clear(const struct arguments *arguments)
{
	struct cst_error err;

	return cst_topology_apply(NULL, 0, &err) ? fail_driver(&err) : 0;
}

static int scan(const struct arguments *arguments)
{
	const char *text = arguments->choice.name;
	uint64_t address;

	if (!text || !parse_number(text, &address) || !address || address % 4096)
		usage_error(
			"give the address of a ROM table, a multiple of 0x1000");
	return scan_rom_table(address, arguments->journal,
			      arguments->choice.flags);
}

static const struct action {
	const char *name;
	/* The letters of its options, and 'b' if it takes an operand. */
	const char *takes;
	int (*run)(const struct arguments *arguments);
} actions[] = {
	{ "show", "bdfju", show },
	{ "apply", "bdltu", apply },
	{ "scan", "bJt", scan },
	{ "clear", "", clear },
};

static void parse_option(struct arguments *arguments, int option)
{
	if (option == 'd')
		arguments->choice.dtb = optarg;
	else if (option == 'f')
		arguments->printer =
			printers[option_word("--format", optarg, format_names)];
	else if (option == 'j')
		arguments->printer = print_as_json;
	else if (option == 'J')
		arguments->journal = optarg;
	else if (option == 'u')
		arguments->choice.use_disabled = true;
	else if (option == 'l')
		arguments->choice.layout = optarg;
	else
		arguments->choice.flags |= CST_TOPOLOGY_TAKE_OVER;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "dtb", required_argument, NULL, 'd' },
		{ "format", required_argument, NULL, 'f' },
		{ "journal", required_argument, NULL, 'J' },
		{ "json", no_argument, NULL, 'j' },
		{ "layout", required_argument, NULL, 'l' },
		{ "take-over", no_argument, NULL, 't' },
		{ "use-disabled", no_argument, NULL, 'u' },
		OPTION_HELP,
		{},
	};
	struct arguments arguments = { .printer = print_as_tree,
				       .journal = DEFAULT_JOURNAL };
	const struct action *action = actions,
			    *end = actions + ARRAY_SIZE(actions);
	const struct option *known;
	bool given[128] = {};
	int option;

	while ((option = next_option(argc, argv, "h", options)) != -1) {
		parse_option(&arguments, option);
		given[option] = true;
	}
	while (optind < argc && action < end &&
	       strcmp(action->name, argv[optind]) != 0)
		action++;
	if (optind++ == argc || action == end)
		usage_error("expected show, apply, scan or clear");
	for (known = options; known->name; known++)
		if (given[known->val] && !strchr(action->takes, known->val))
			usage_error("%s takes no --%s", action->name,
				    known->name);
	if (!strchr(action->takes, 'b'))
		no_operands(argc, argv);
	if (optind < argc)
		arguments.choice.name = only_operand(argc, argv, "BOARD");
	return !!action->run(&arguments);
}

EMBED_HELP("topology");

const struct command topology_command = {
	.name = "topology",
	.help = help,
	.run = run,
};
