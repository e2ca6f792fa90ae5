// SPDX-License-Identifier: MIT
#include "cstfile.h"
#include "numbers.h"
#include "record.h"
#include "recover.h"
#include "rights.h"
#include "symbol-match.h"
#include "commands.h"
#include "board-apply.h"

#define MAX_STROBE	  65536
#define DEFAULT_MAX_BYTES (256 << 20)

enum {
	/* Plus the type of the mark. */
	OPTION_PLACE = 0x200,
	/* Plus the mode. */
	OPTION_KEEP = 0x280,
	OPTION_ABOVE = 0x300,
	OPTION_BUFFER,
	OPTION_DURATION,
	OPTION_FEW_TIMESTAMPS,
	OPTION_MAX_SIZE,
	OPTION_PID,
	OPTION_RECOVERABLE,
	OPTION_SLOWER_THAN,
	OPTION_SNAPSHOTS,
	OPTION_STRICT,
	OPTION_STROBE,
	OPTION_CPU,
	OPTION_NO_CHILDREN,
	OPTION_SINK,
	/* Plus the flag that it sets. */
	OPTION_FLAG = 0x10000,
};

static const struct option long_options[] = {
	{ "board", required_argument, NULL, OPTION_BOARD },
	{ "buffer", required_argument, NULL, OPTION_BUFFER },
	{ "lossless", no_argument, NULL, OPTION_KEEP + RECORD_LOSSLESS },
	{ "stream", no_argument, NULL, OPTION_KEEP + RECORD_STREAM },
	{ "stop-when-full", no_argument, NULL,
	  OPTION_KEEP + RECORD_STOP_WHEN_FULL },
	{ "circular", no_argument, NULL, OPTION_KEEP + RECORD_CIRCULAR },
	{ "above", required_argument, NULL, OPTION_ABOVE },
	{ "duration", required_argument, NULL, OPTION_DURATION },
	{ "pid", required_argument, NULL, OPTION_PID },
	{ "recoverable", no_argument, NULL, OPTION_RECOVERABLE },
	{ "slower-than", required_argument, NULL, OPTION_SLOWER_THAN },
	{ "max-size", required_argument, NULL, OPTION_MAX_SIZE },
	{ "snapshots", required_argument, NULL, OPTION_SNAPSHOTS },
	{ "strict", no_argument, NULL, OPTION_STRICT },
	{ "strobe", required_argument, NULL, OPTION_STROBE },
	{ "cpu", required_argument, NULL, OPTION_CPU },
	{ "exclude", required_argument, NULL, OPTION_PLACE + MARK_EXCLUDE },
	{ "function", required_argument, NULL, OPTION_PLACE + MARK_ENTRY },
	{ "kernel", no_argument, NULL, OPTION_FLAG | CST_SESSION_KERNEL },
	{ "no-children", no_argument, NULL, OPTION_NO_CHILDREN },
	{ "no-stall", no_argument, NULL, OPTION_FLAG | CST_SESSION_NO_STALL },
	{ "output", required_argument, NULL, 'o' },
	{ "range", required_argument, NULL, OPTION_PLACE + MARK_RANGE },
	{ "sink", required_argument, NULL, OPTION_SINK },
	{ "start", required_argument, NULL, OPTION_PLACE + MARK_START },
	{ "stop", required_argument, NULL, OPTION_PLACE + MARK_STOP },
	{ "take-over", no_argument, NULL, OPTION_TAKE_OVER },
	{ "user", no_argument, NULL, OPTION_FLAG | CST_SESSION_USER },
	{ "hypervisor", no_argument, NULL,
	  OPTION_FLAG | CST_SESSION_KERNEL | CST_SESSION_HYPERVISOR },
	{ "timestamps", no_argument, NULL, OPTION_FLAG | CST_SESSION_TIMESTAMPS },
	{ "few-timestamps", no_argument, NULL, OPTION_FEW_TIMESTAMPS },
	{ "cycles", no_argument, NULL, OPTION_FLAG | CST_SESSION_CYCLES },
	{ "return-stack", no_argument, NULL,
	  OPTION_FLAG | CST_SESSION_RETURN_STACK },
	{ "branch-broadcast", no_argument, NULL,
	  OPTION_FLAG | CST_SESSION_BRANCH_BROADCAST },
	{ "context-id", no_argument, NULL, OPTION_FLAG | CST_SESSION_CONTEXT_ID },
	{ "markers", no_argument, NULL,
	  OPTION_FLAG | CST_SESSION_MARKERS | CST_SESSION_TIMESTAMPS },
	{ "trigger", required_argument, NULL, OPTION_PLACE + MARK_TRIGGER },
	{ "probe", required_argument, NULL, OPTION_PROBE },
	{ "access", required_argument, NULL, OPTION_ACCESS },
	{ "window", required_argument, NULL, OPTION_WINDOW },
	{ "initiator", required_argument, NULL, OPTION_INITIATOR },
	{ "layout", required_argument, NULL, OPTION_LAYOUT },
	OPTION_HELP,
	{},
};

static void parse_buffer(struct record_options *options, const char *text)
{
	uint64_t bytes;

	if (!parse_size(text, &bytes) || bytes < 2048 || bytes % 1024)
		usage_error("--buffer takes a multiple of 1K, from 2K on, like 64K or 16M; not \"%s\"",
			    text);
	options->buffer_bytes = bytes;
}

static void parse_strobe(struct record_options *options, const char *text)
{
	uint64_t cycles, period;

	if (!parse_range(text, "/", &cycles, &period) || cycles < 2 ||
	    cycles > MAX_STROBE)
		usage_error("--strobe takes N/M, like 5000/1000000, with N from 2 to %d; not \"%s\"",
			    MAX_STROBE, text);
	if (period % cycles || period / cycles < 2 ||
	    period / cycles > MAX_STROBE)
		usage_error("the M of --strobe N/M is a multiple of N, from 2 to %d times as large",
			    MAX_STROBE);
	options->strobe_cycles = cycles;
	options->strobe_windows = period / cycles;
}

static void set_mode(struct record_options *options, enum record_mode mode,
		     const char *option)
{
	if (options->mode && options->mode != mode)
		usage_error("--%s does not go with a %s recording", option,
			    record_mode_names[options->mode]);
	options->mode = mode;
}

/* Those that say when a recording ends, and what of it is kept. */
static bool parse_extent(struct record_options *options, int option)
{
	if (option > OPTION_KEEP && option <= OPTION_KEEP + RECORD_CIRCULAR) {
		set_mode(options, option - OPTION_KEEP,
			 record_mode_names[option - OPTION_KEEP]);
	} else if (option == OPTION_ABOVE) {
		set_mode(options, RECORD_CIRCULAR, "above");
		if (!parse_bandwidth(optarg, &options->above) || !options->above)
			usage_error("--above takes a rate like 250MB/s; not \"%s\"",
				    optarg);
	} else if (option == OPTION_RECOVERABLE) {
		set_mode(options, RECORD_CIRCULAR, "recoverable");
		options->recoverable = true;
	} else if (option == OPTION_SNAPSHOTS) {
		set_mode(options, RECORD_CIRCULAR, "snapshots");
		options->snapshots =
			option_number("--snapshots", optarg, 1, INT32_MAX);
	} else if (option == OPTION_DURATION) {
		options->duration_ns = option_duration("--duration", optarg);
	} else if (option == OPTION_SLOWER_THAN) {
		options->slower_than_ns =
			option_duration("--slower-than", optarg);
		options->flags |= CST_SESSION_TIMESTAMPS;
	} else if (option == OPTION_MAX_SIZE) {
		if (!parse_size(optarg, &options->max_bytes) ||
		    !options->max_bytes)
			usage_error("--max-size takes a size like 100M; not \"%s\"",
				    optarg);
	} else if (option == OPTION_STROBE) {
		parse_strobe(options, optarg);
	} else {
		return false;
	}
	return true;
}

static void parse_option(struct record_options *options, int option)
{
	switch (option) {
	case 'o':
		options->output = optarg;
		break;
	case OPTION_BOARD:
		options->board.name = optarg;
		break;
	case OPTION_BUFFER:
		parse_buffer(options, optarg);
		break;
	case OPTION_PID:
		options->pid =
			(pid_t)option_number("--pid", optarg, 1, INT32_MAX);
		break;
	case OPTION_FEW_TIMESTAMPS:
		options->few_timestamps = true;
		break;
	case OPTION_STRICT:
		options->strict = true;
		break;
	case OPTION_CPU:
		options->flags &= ~(CST_SESSION_PROCESS | CST_SESSION_CHILDREN);
		option_cpus(optarg, &options->cpus);
		break;
	case OPTION_NO_CHILDREN:
		options->flags &= ~CST_SESSION_CHILDREN;
		break;
	case OPTION_ACCESS:
	case OPTION_INITIATOR:
	case OPTION_LAYOUT:
	case OPTION_PROBE:
	case OPTION_WINDOW:
		options->has_bus_options = true;
		options->flags |= CST_SESSION_TIMESTAMPS;
		bus_setup_option(&options->bus, option, optarg);
		break;
	case OPTION_SINK:
		options->sink = optarg;
		break;
	case OPTION_TAKE_OVER:
		options->board.flags |= CST_TOPOLOGY_TAKE_OVER;
		break;
	default:
		options->flags |= option & ~OPTION_FLAG;
	}
}

static bool parse_places(struct wishes *wishes, int option)
{
	struct names names = {};

	if (option < OPTION_PLACE || option >= OPTION_KEEP)
		return false;
	names_split(&names, optarg);
	vec_for_each(name, &names)
		wishes_add(wishes, option - OPTION_PLACE, *name);
	free(names.items);
	return true;
}

static void check_mode(struct record_options *options,
		       const struct wishes *wishes)
{
	bool followed = options->flags & CST_SESSION_PROCESS;

	if (wishes->has[MARK_TRIGGER])
		set_mode(options, RECORD_CIRCULAR, "trigger");
	if (options->mode == RECORD_LOSSLESS &&
	    (!followed || (options->flags & CST_SESSION_KERNEL)))
		usage_error(
			"--lossless makes a program's threads wait in the kernel, so it does not go with --cpu or --kernel");
	if (options->mode == RECORD_STOP_WHEN_FULL && options->strobe_cycles)
		usage_error("--strobe does not go with --stop-when-full");
	if (options->above && !options->bus.probe_lists.count)
		usage_error("--above goes with --probe");
	if (options->pid && (options->argv[0] || !followed))
		usage_error(
			"--pid stands in place of PROGRAM, and does not go with --cpu");
}

static void check_options(const struct record_options *options,
			  const struct wishes *wishes)
{
	if (!options->argv[0] && !options->pid &&
	    (options->flags & CST_SESSION_PROCESS))
		usage_error("PROGRAM is missing; or give --pid or --cpu");
	if (options->has_bus_options && !options->bus.probe_lists.count)
		usage_error(
			"--access, --window, --initiator and --layout go with --probe");
	if (wishes->has[MARK_ENTRY] &&
	    (wishes->has[MARK_START] || wishes->has[MARK_STOP]))
		usage_error("--function does not go with --start or --stop");
}

static void check_sieve(struct record_options *options,
			const struct wishes *wishes)
{
	if (options->max_bytes && !options->slower_than_ns)
		usage_error("--max-size goes with --slower-than");
	if (!options->slower_than_ns)
		return;
	if (!wishes->has[MARK_ENTRY])
		usage_error("--slower-than needs a --function");
	if (options->mode > RECORD_STREAM || options->strobe_cycles ||
	    options->has_bus_options || (options->flags & CST_SESSION_MARKERS))
		usage_error(
			"--slower-than looks at every call, and keeps nothing else; so it goes only with --lossless or --stream, and not with --strobe, --probe or --markers");
	options->max_bytes = options->max_bytes ?: DEFAULT_MAX_BYTES;
}

static int check_rights(const struct record_options *options)
{
	struct obstacle obstacle;

	if (!rights_find_obstacle(options->flags, options->argv[0], &obstacle))
		return 0;
	note("%s", obstacle.message);
	return fail("%s", obstacle.advice);
}

static int find_program(const struct record_options *options,
			struct program *program)
{
	if (options->pid)
		return program_attach(program, options->pid);
	return options->argv[0] ? program_spawn(program, options->argv) : 0;
}

/* Once the session is closed. */
static int conclude(const struct record_options *options,
		    const struct record_places *places,
		    json_object *description, uint64_t trace_bytes)
{
	bool readable = !get_bool(description, "port");

	if (record_places_conclude(places, options->output) ||
	    (readable && !options->slower_than_ns &&
	     record_check_empty(options, trace_bytes)))
		return -1;
	if (options->strict && readable && is_regular_file(options->output))
		return record_check_whole(options->output);
	if (record_may_overflow(description))
		record_note_overflows(options);
	return 0;
}

/* Returns the program's status, or -1. */
static int record(const struct record_options *options,
		  struct record_places *places, const struct cst_topology *topo)
{
	json_object *description = session_describe(options->argv, topo);
	struct cst_session *session = NULL;
	struct program program = {};
	uint64_t trace_bytes = 0;
	int ret = -1;

	if (!find_program(options, &program) &&
	    !record_places_find(places, options->flags, program.pid))
		session = record_open_session(options, topo, places, &program,
					      description);
	if (session && !record_describe(session, description)) {
		if (!options->cpus.count && program.held)
			record_avoid_untraced_cpus(topo, description,
						   program.pid);
		ret = record_run(options, places, session, &program,
				 description, &trace_bytes);
	}
	program_abandon(&program);
	cst_session_close(session);
	if (!ret)
		ret = conclude(options, places, description, trace_bytes);
	json_object_put(description);
	return ret ? -1 : program.status;
}

static int run(int argc, char **argv)
{
	struct record_options options = {
		.output = DEFAULT_CAPTURE,
		.flags = CST_SESSION_PROCESS | CST_SESSION_CHILDREN |
			 CST_SESSION_PAUSED,
	};
	struct record_places places = {};
	struct cst_topology *topo;
	bool applied = false;
	int option, ret;

	while ((option = next_option(argc, argv, "+ho:", long_options)) != -1)
		if (!parse_extent(&options, option) &&
		    !parse_places(&places.wishes, option))
			parse_option(&options, option);
	options.argv = argv + optind;
	if (!(options.flags & CST_SESSION_KERNEL))
		options.flags |= CST_SESSION_USER;
	check_options(&options, &places.wishes);
	check_mode(&options, &places.wishes);
	check_sieve(&options, &places.wishes);

	options.bus.choice = options.board;
	topo = board_in_force(&options.board, &applied);
	ret = topo ? check_rights(&options) : -1;
	if (!ret && options.bus.probe_lists.count)
		ret = bus_setup_resolve(&options.bus);
	if (!ret && options.recoverable)
		ret = recover_earlier(options.output);
	ret = ret ?: record(&options, &places, topo);
	ret = board_give_back(&options.board, applied) ?: ret;
	cst_topology_free(topo);
	bus_setup_release(&options.bus);
	record_places_release(&places);
	free(options.cpus.items);
	return ret < 0 ? EXIT_FAILURE : ret;
}

EMBED_HELP("record");

const struct command record_command = {
	.name = "record",
	.help = help,
	.run = run,
};
