// SPDX-License-Identifier: MIT
#include "bus-hints.h"
#include "numbers.h"

const struct option bus_hint_options[] = {
	{ "board", required_argument, NULL, HINT_BOARD },
	{ "clock", required_argument, NULL, HINT_CLOCK },
	{ "dcm", required_argument, NULL, HINT_DCM },
	{ "from-port", no_argument, NULL, HINT_FROM_PORT },
	{ "layout", required_argument, NULL, HINT_LAYOUT },
	{ "like", required_argument, NULL, HINT_LIKE },
	{ "measure", required_argument, NULL, HINT_MEASURE },
	{ "probe", required_argument, NULL, HINT_PROBE },
	{ "suppress-zeros", no_argument, NULL, HINT_SUPPRESS_ZEROS },
	{ "timestamp-clock", required_argument, NULL, HINT_TIMESTAMP_CLOCK },
	{ "window", required_argument, NULL, HINT_WINDOW },
	{},
};

void bus_hint_option(struct bus_hints *hints, int option, const char *text)
{
	switch (option) {
	case HINT_BOARD:
		hints->board = text;
		break;
	case HINT_CLOCK:
		hints->clock_hz = option_rate("--clock", text);
		break;
	case HINT_DCM:
		hints->dcm = text;
		break;
	case HINT_FROM_PORT:
		hints->from_port = true;
		break;
	case HINT_LAYOUT:
		hints->layout = text;
		break;
	case HINT_LIKE:
		hints->like = text;
		break;
	case HINT_MEASURE:
		hints->has_measure = true;
		hints->measure = option_word("--measure", text, measure_names);
		break;
	case HINT_PROBE:
		hints->probes = text;
		break;
	case HINT_SUPPRESS_ZEROS:
		hints->suppress_zeros = true;
		break;
	case HINT_TIMESTAMP_CLOCK:
		hints->timestamp_hz = option_rate("--timestamp-clock", text);
		break;
	default:
		hints->window_cycles = option_window(text, &hints->window_us);
	}
}
