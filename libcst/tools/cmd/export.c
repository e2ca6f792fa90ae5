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
};

static const char *const format_names[] = { "autofdo",	 "bolt",     "csv",
					    "functions", "html",     "lcov",
					    "perf",	 "perfetto", "snapshot",
					    "ti",	 NULL };

/* In the order of their names. */
static const struct format {
	int (*write)(struct export_job *export);
	unsigned int contents;
	const char *default_path;
} formats[] = {
	{ export_autofdo, OF_TRACE, "trace.autofdo" },
	{ export_bolt, OF_TRACE, "trace.bolt" },
	{ export_csv, OF_TRACE | OF_BUS, "trace.csv" },
	{ export_csv, OF_TRACE, "trace.functions.csv" },
	{ export_html, OF_TRACE | OF_BUS, "trace.html" },
	{ export_lcov, OF_TRACE, "trace.info" },
	{ export_perf, OF_TRACE, "trace.perf.data" },
	{ export_perfetto, OF_TRACE | OF_BUS, "trace.fxt" },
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

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "binary", required_argument, NULL, 'b' },
		{ "format", required_argument, NULL, 'f' },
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
		else if (option == 'b')
			export.binary = optarg;
		else if (!reading_option(&request.reading, option, optarg))
			bus_hint_option(&request.hints, option, optarg);
	}
	if (!request.format)
		usage_error("--format is missing");
	/* The two kinds of input share this option. */
	request.reading.input.timestamp_hz = request.hints.timestamp_hz;
	export.path = export.path ?: request.format->default_path;
	request.input = capture_operand(argc, argv);
	outputs_derive_from(request.input);
	if (is_same_file(request.input, export.path))
		ret = fail("%s is the input; -o must name another file",
			   export.path);
	else
		ret = open_inputs(&export, &request) ?:
			      request.format->write(&export);

	if (!ret && export.flow.capture)
		ret = capture_check_strict(export.flow.capture);
	if (!ret && export.bus && request.reading.input.strict)
		ret = losses_forbid(&export.bus->losses);
	ret = ret ?: outputs_commit();
	flow_release(&export.flow);
	if (export.flow.capture)
		capture_free(export.flow.capture);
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
