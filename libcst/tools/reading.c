// SPDX-License-Identifier: MIT
#include "numbers.h"
#include "reading.h"
#include "symbol-match.h"
#include "open.h"

enum {
	READ_CALL = 0x1000,
	READ_CORE,
	READ_CPU,
	READ_ENGINE,
	READ_FRAMING,
	READ_FROM,
	READ_FUNCTION,
	READ_ID,
	READ_IMAGE,
	READ_INLINED,
	READ_NO_INLINED,
	READ_PID,
	READ_PROTOCOL,
	READ_REG,
	READ_SKIP,
	READ_SNAPSHOT,
	READ_SOURCE,
	READ_STRICT,
	READ_SYSROOT,
	READ_THREADS,
	READ_TIMESTAMP_CLOCK,
	READ_TO,
	READ_TRACE,
};

const struct option input_option_table[] = {
	{ "core", required_argument, NULL, READ_CORE },
	{ "engine", required_argument, NULL, READ_ENGINE },
	{ "framing", required_argument, NULL, READ_FRAMING },
	{ "id", required_argument, NULL, READ_ID },
	{ "image", required_argument, NULL, READ_IMAGE },
	{ "protocol", required_argument, NULL, READ_PROTOCOL },
	{ "reg", required_argument, NULL, READ_REG },
	{ "skip", required_argument, NULL, READ_SKIP },
	{ "snapshot", required_argument, NULL, READ_SNAPSHOT },
	{ "source", required_argument, NULL, READ_SOURCE },
	{ "strict", no_argument, NULL, READ_STRICT },
	{ "sysroot", required_argument, NULL, READ_SYSROOT },
	{ "threads", required_argument, NULL, READ_THREADS },
	{ "timestamp-clock", required_argument, NULL, READ_TIMESTAMP_CLOCK },
	{ "trace", required_argument, NULL, READ_TRACE },
	{},
};

const struct option selection_option_table[] = {
	{ "call", required_argument, NULL, READ_CALL },
	{ "cpu", required_argument, NULL, READ_CPU },
	{ "from", required_argument, NULL, READ_FROM },
	{ "function", required_argument, NULL, READ_FUNCTION },
	{ "inlined", no_argument, NULL, READ_INLINED },
	{ "no-inlined", no_argument, NULL, READ_NO_INLINED },
	{ "pid", required_argument, NULL, READ_PID },
	{ "to", required_argument, NULL, READ_TO },
	{},
};

static void parse_reg(struct input_options *input, const char *text)
{
	const char *equals = strchr(text, '=');
	uint64_t value;

	if (!equals || equals == text || !parse_number(equals + 1, &value))
		usage_error("--reg takes NAME=VALUE, like ETMCR=0x1000; not \"%s\"",
			    text);
	*vec_push(&input->regs) =
		(struct reg){ must(strndup(text, equals - text)), value };
}

static enum protocol parse_protocol(const char *text)
{
	static const char *const names[] = { "ETMv3", "PTM", "ETMv4", "ETE",
					     "STM",   "ITM", NULL };

	if (!strcasecmp(text, "etm3") || !strcasecmp(text, "etm4"))
		return text[3] == '3' ? PROTOCOL_ETM3 : PROTOCOL_ETM4;
	return protocol_named(names[option_word("--protocol", text, names)]);
}

static bool selection_option(struct selection *selection, int option,
			     const char *text)
{
	if (option == READ_CPU)
		option_cpus(text, &selection->cpus);
	else if (option == READ_CALL)
		selection->call = option_number("--call", text, 1, INT64_MAX);
	else if (option == READ_INLINED)
		selection->inlining = INLINING_SHOWN;
	else if (option == READ_NO_INLINED)
		selection->inlining = INLINING_HIDDEN;
	else if (option == READ_FROM)
		selection->from = text;
	else if (option == READ_TO)
		selection->to = text;
	else if (option == READ_FUNCTION)
		names_split(&selection->functions, (char *)text);
	else if (option == READ_PID)
		selection->id = option_number("--pid", text, 1, INT32_MAX);
	else
		return false;
	return true;
}

bool reading_option(struct reading *reading, int option, const char *text)
{
	struct input_options *input = &reading->input;

	if (option == READ_CORE)
		input->core = text;
	else if (option == READ_ENGINE)
		input->engine.kind = option_word("--engine", text, engine_names);
	else if (option == READ_THREADS)
		input->engine.threads =
			option_number("--threads", text, 1, MAX_THREADS);
	else if (option == READ_FRAMING)
		input->framing =
			1 + option_word("--framing", text, framing_names);
	else if (option == READ_ID)
		input->trace_id =
			option_number("--id", text, 0, NR_TRACE_IDS - 1);
	else if (option == READ_IMAGE)
		*vec_push(&input->images) = text;
	else if (option == READ_PROTOCOL)
		input->protocol = parse_protocol(text);
	else if (option == READ_REG)
		parse_reg(input, text);
	else if (option == READ_SKIP)
		input->skip = 1 + option_number("--skip", text, 0, INT32_MAX);
	else if (option == READ_SNAPSHOT)
		input->snapshot =
			option_number("--snapshot", text, 1, INT32_MAX);
	else if (option == READ_SOURCE)
		*vec_push(&input->sources) = text;
	else if (option == READ_STRICT)
		input->strict = true;
	else if (option == READ_SYSROOT)
		*vec_push(&input->sysroots) = text;
	else if (option == READ_TIMESTAMP_CLOCK)
		input->timestamp_hz = option_rate("--timestamp-clock", text);
	else if (option == READ_TRACE)
		input->trace = text;
	else
		return selection_option(&reading->selection, option, text);
	input->has_id |= option == READ_ID;
	return true;
}

void reading_release(struct reading *reading)
{
	vec_for_each(reg, &reading->input.regs)
		free(reg->name);
	free(reading->input.regs.items);
	free(reading->input.images.items);
	free(reading->input.sysroots.items);
	free(reading->input.sources.items);
	free(reading->selection.cpus.items);
	free(reading->selection.functions.items);
}
