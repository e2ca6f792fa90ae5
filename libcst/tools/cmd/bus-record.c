// SPDX-License-Identifier: MIT
#include "bus-record.h"
#include "cstfile.h"
#include "commands.h"
#include "board-apply.h"

enum {
	OPTION_ADDRESS_SLICE = FIRST_OWN_OPTION,
	OPTION_AS_FOUND,
	OPTION_CIRCULAR,
	OPTION_DURATION,
	OPTION_EMU,
	OPTION_EVENTS,
	OPTION_MEASURE,
	OPTION_PACING,
	OPTION_PRIORITY,
	OPTION_SINK,
	OPTION_STRICT,
	OPTION_TRACED,
	OPTION_VERSUS,
};

static const struct option long_options[] = {
	{ "address-slice", required_argument, NULL, OPTION_ADDRESS_SLICE },
	{ "as-found", no_argument, NULL, OPTION_AS_FOUND },
	{ "circular", no_argument, NULL, OPTION_CIRCULAR },
	{ "duration", required_argument, NULL, OPTION_DURATION },
	{ "emu", required_argument, NULL, OPTION_EMU },
	{ "events", required_argument, NULL, OPTION_EVENTS },
	{ "measure", required_argument, NULL, OPTION_MEASURE },
	{ "output", required_argument, NULL, 'o' },
	{ "pacing", required_argument, NULL, OPTION_PACING },
	{ "priority", required_argument, NULL, OPTION_PRIORITY },
	{ "sink", required_argument, NULL, OPTION_SINK },
	{ "strict", no_argument, NULL, OPTION_STRICT },
	{ "traced", no_argument, NULL, OPTION_TRACED },
	{ "versus", required_argument, NULL, OPTION_VERSUS },
	OPTION_HELP,
	{},
};

static void parse_tracer_option(struct bus_setup *setup, int option)
{
	static const char *const events[] = { "new-request", "last-read",
					      "last-write", "access-status",
					      NULL };
	static const char *const triggers[] = { "in", "emu0", "emu1", NULL };
	struct cst_tracer_options *tracer = &setup->desc.tracer;

	switch (option) {
	case OPTION_ADDRESS_SLICE:
		tracer->address_slice =
			option_number("--address-slice", optarg, 0, 38);
		break;
	case OPTION_AS_FOUND:
		setup->desc.flags |= CST_PROBE_AS_FOUND;
		break;
	case OPTION_EVENTS:
		tracer->events |= option_words("--events", optarg, events);
		break;
	case OPTION_PACING:
		tracer->pacing_cycles =
			option_number("--pacing", optarg, 0, 0xffffff);
		break;
	case OPTION_PRIORITY:
		tracer->priority = option_number("--priority", optarg, 0, 6);
		break;
	case OPTION_EMU:
		setup->desc.flags |= option_words("--emu", optarg, triggers) *
				     CST_PROBE_TRIGGER_IN;
		break;
	case OPTION_VERSUS:
		setup->versus_list = optarg;
		break;
	default:
		bus_setup_option(setup, option, optarg);
	}
}

static void parse_option(struct bus_recording *recording, int option)
{
	switch (option) {
	case 'o':
		recording->output = optarg;
		break;
	case OPTION_CIRCULAR:
		recording->circular = true;
		break;
	case OPTION_DURATION:
		recording->duration_ns = option_duration("--duration", optarg);
		break;
	case OPTION_MEASURE:
		recording->setup.desc.measure =
			option_word("--measure", optarg, measure_names);
		break;
	case OPTION_SINK:
		recording->sink = optarg;
		break;
	case OPTION_STRICT:
		recording->strict = true;
		break;
	case OPTION_TRACED:
		recording->traced = true;
		break;
	default:
		parse_tracer_option(&recording->setup, option);
	}
}

/* Without the layout, a tracer can do one thing: export what it was set up for. */
static void fall_back_to_as_found(struct bus_setup *setup)
{
	struct cst_probe_desc plain = {
		.measure = setup->desc.measure,
		.tracer.events = setup->desc.tracer.events,
	};

	if (setup->layout.kind != CST_KIND_CPT1_TRACER ||
	    bus_setup_has_field(setup, "window") ||
	    memcmp(&plain, &setup->desc, sizeof(plain)) != 0)
		return;
	note("the layout does not say how to set a tracer up, so it is taken --as-found");
	setup->desc.flags |= CST_PROBE_AS_FOUND;
}

static int record(struct bus_recording *recording)
{
	struct cst_probe_desc *desc = &recording->setup.desc;

	if (bus_setup_finish(&recording->setup))
		return -1;
	fall_back_to_as_found(&recording->setup);
	if (desc->measure == CST_MEASURE_TRANSACTIONS &&
	    recording->setup.layout.kind == CST_KIND_CPT2_PROBE &&
	    !layout_has(&recording->setup.layout, "transaction", "words"))
		note("to see addresses, initiators and sizes, run \"cst bus learn\" once; this recording can be read with what that measures");
	recording->traced |= recording->sink || recording->circular ||
			     desc->tracer.events ||
			     desc->measure == CST_MEASURE_TRANSACTIONS ||
			     (desc->flags & CST_PROBE_AS_FOUND);
	return bus_record(recording);
}

static int run(int argc, char **argv)
{
	struct bus_recording recording = { .output = DEFAULT_CAPTURE };
	int option, ret;

	while ((option = next_option_of(argc, argv, "+ho:", long_options,
					bus_setup_options)) != -1)
		parse_option(&recording, option);
	recording.argv = argv + optind;
	ret = record(&recording);
	ret = board_give_back(&recording.setup.choice, recording.setup.applied) ?:
		      ret;
	bus_setup_release(&recording.setup);
	return ret < 0 ? EXIT_FAILURE : ret;
}

EMBED_HELP("bus-record");

const struct command bus_record_command = {
	.name = "bus record",
	.help = help,
	.run = run,
};
