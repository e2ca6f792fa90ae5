/* SPDX-License-Identifier: MIT */
/* The options of the commands that read bus records. */
#ifndef CST_BUS_HINTS_H
#define CST_BUS_HINTS_H

#include "input.h"
#include "cli.h"

enum {
	HINT_BOARD = 0x100,
	HINT_CLOCK,
	HINT_DCM,
	HINT_FROM_PORT,
	HINT_LAYOUT,
	HINT_LIKE,
	HINT_MEASURE,
	HINT_PROBE,
	HINT_SUPPRESS_ZEROS,
	HINT_TIMESTAMP_CLOCK,
	HINT_WINDOW,
};

extern const struct option bus_hint_options[];

/* For one of bus_hint_options. Exits on wrong usage. */
void bus_hint_option(struct bus_hints *hints, int option, const char *text);

#endif /* CST_BUS_HINTS_H */
