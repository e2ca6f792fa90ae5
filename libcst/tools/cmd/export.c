// SPDX-License-Identifier: MIT
#include "bus-hints.h"
#include "select.h"
#include "totals.h"
#include "cstfile.h"
#include "export.h"
#include "output.h"
#include "reading.h"
#include "open.h"
#include "commands.h"

enum {
	OF_TRACE = 1 << 0,
	OF_BUS = 1 << 1,
	/* It adds up several inputs. */
	OF_MANY = 1 << 2,
};

static const char *const format_names[] = {
	"autofdo", "bolt",     "csv",	"folded",  "functions", "html", "lcov",
	"perf",	   "perfetto", "pprof", "profgen", "snapshot",	"ti",	NULL
};

static const char *const weight_names[] = { "instructions", "time", "elapsed",
					    NULL };

/* In the order of their names. */
static const struct format {
	int (*write)(struct export_job *export);
	unsigned int contents;
	const char *default_path;
} formats[] = {
	{ export_autofdo, OF_TRACE | OF_MANY, "trace.autofdo" },
	{ export_bolt, OF_TRACE | OF_MANY, "trace.bolt" },
	{ export_csv, OF_TRACE | OF_BUS, "trace.csv" },
	{ export_folded, OF_TRACE | OF_MANY, "trace.folded" },
	{ export_csv, OF_TRACE, "trace.functions.csv" },
	{ export_html, OF_TRACE | OF_BUS, "trace.html" },
	{ export_lcov, OF_TRACE | OF_MANY, "trace.info" },
	{ export_perf, OF_TRACE, "trace.perf.data" },
	{ export_perfetto, OF_TRACE | OF_BUS, "trace.fxt" },
	{ export_pprof, OF_TRACE | OF_MANY, "trace.pb.gz" },
	{ export_profgen, OF_TRACE | OF_MANY, "trace.profgen" },
	{ export_snapshot, OF_TRACE, "trace.snapshot" },
	{ export_ti, OF_BUS, "trace.bin" },
};

struct request {
	const char *input;
	const struct format *format;
	struct reading reading;
	struct bus_hints hints;
};

static bool may_have_trace(const struct request *request)
{
	if (request->format->contents != (OF_TRACE | OF_BUS))
		return request->format->contents & OF_TRACE;
	return input_may_have_trace(request->input, &request->reading.input);
}

static int open_bus(struct export_job *export, const struct request *request)
{
	export->bus = bus_input_open(request->input, &request->hints);
	if (!export->bus ||
	    bus_select_apart(export->bus, &request->reading.input,
			     &request->reading.selection))
		return -1;
	if (request->format->write == export_ti &&
	    (export->bus->has_spans || request->hints.probes))
		return fail(
			"--format ti gives the whole buffer, so it takes no selection");
	bus_totals_add_up(export->bus);
	losses_note(&export->bus->losses);
	/* TI's decoder may make sense of what cst cannot. */
	if (request->format->write == export_ti ||
	    !bus_totals_conclude(export->bus))
		return 0;
	bus_input_free(export->bus);
	export->bus = NULL;
	return export->flow.capture ? 0 : -1;
}

static int open_inputs(struct export_job *export, const struct request *request)
{
	bool wants_bus = request->format->contents & OF_BUS;
	struct capture *capture;

	if (!may_have_trace(request))
		return open_bus(export, request);
	capture = capture_open_any(request->input, &request->reading.input);
	if (!capture)
		return -1;
	if (wants_bus && capture_has_bus(capture) && !capture->sources.count) {
		capture_free(capture);
		return open_bus(export, request);
	}
	export->flow.capture = capture;
	if (capture_require_trace(capture))
		return -1;
	return wants_bus && capture_has_bus(capture) ?
		       open_bus(export, request) :
		       0;
}

static int guard_input(const char *input, const char *output)
{
	outputs_derive_from(input);
	return is_same_file(input, output) ?
		       fail("%s is the input; -o must name another file",
			    output) :
		       0;
}

static void check_usage(const struct export_job *export,
			const struct request *request)
{
	if (!request->format)
		usage_error("--format is missing");
	if (export->least_duration && request->format->write != export_perfetto)
		usage_error("--min-duration goes with --format perfetto");
	if (export->weight && request->format->write != export_folded)
		usage_error("--weight goes with --format folded");
}

static int take_inputs(struct export_job *export, struct request *request,
		       int argc, char **argv)
{
	char *const *input;

	if (argc - optind > 1 && !(request->format->contents & OF_MANY))
		usage_error(
			"only lcov, autofdo, profgen, bolt, folded and pprof take several inputs");
	export->more_inputs = argv + MIN(optind + 1, argc);
	request->input = optind < argc ? argv[optind] :
					 capture_operand(argc, argv);
	for (input = export->more_inputs; *input; input++)
		if (guard_input(*input, export->path))
			return -1;
	return guard_input(request->input, export->path);
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "binary", required_argument, NULL, 'b' },
		{ "format", required_argument, NULL, 'f' },
		{ "min-duration", required_argument, NULL, 'm' },
		{ "weight", required_argument, NULL, 'w' },
		{ "output", required_argument, NULL, 'o' },
		OPTION_HELP,
		{},
	};
	struct request request = {};
	struct export_job export = { .flow.selection =
					     &request.reading.selection };
	int option, ret;

	while ((option = next_option_of(argc, argv, "ho:", options,
					bus_hint_options, input_option_table,
					selection_option_table)) != -1) {
		if (option == 'f')
			request.format = &formats[option_word("--format", optarg,
							      format_names)];
		else if (option == 'o')
			export.path = optarg;
		else if (option == 'm')
			export.least_duration = optarg;
		else if (option == 'w')
			export.weight =
				option_word("--weight", optarg, weight_names);
		else if (option == 'b')
			export.binary = optarg;
		else if (!reading_option(&request.reading, option, optarg))
			bus_hint_option(&request.hints, option, optarg);
	}
	check_usage(&export, &request);
	/* The two kinds of input share this option. */
	request.reading.input.timestamp_hz = request.hints.timestamp_hz;
	export.path = export.path ?: request.format->default_path;
	ret = take_inputs(&export, &request, argc, argv);
	if (!ret)
		ret = open_inputs(&export, &request);
	if (!ret)
		ret = request.format->write(&export);
	if (!ret && export.flow.capture)
		ret = capture_check_strict(export.flow.capture);
	if (!ret && export.bus && request.reading.input.strict)
		ret = losses_forbid(&export.bus->losses);
	ret = ret ?: outputs_commit();
	flow_release(&export.flow);
	if (export.flow.capture)
		capture_free(export.flow.capture);
	vec_for_each(other, &export.others)
		capture_free(*other);
	free(export.others.items);
	if (export.bus)
		bus_input_free(export.bus);
	reading_release(&request.reading);
	return !!ret;
}

EMBED_HELP("export");

const struct command export_command = {
	.name = "export",
	.help = help,
	.run = run,
};
