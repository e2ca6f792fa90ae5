/* SPDX-License-Identifier: MIT */
/* The totals of a bus, for people. */
#ifndef CST_BUS_PRINT_H
#define CST_BUS_PRINT_H

#include "totals.h"

void bus_totals_print(const struct bus_input *input);
/* A cell as a narrow table has it. */
const char *cell_short_text(struct cell *cell);

#endif /* CST_BUS_PRINT_H */
