/* SPDX-License-Identifier: MIT */
/* Applying a selection, such as --function or --from, to the rows of a bus. */
#ifndef CST_BUS_SELECT_H
#define CST_BUS_SELECT_H

#include "input.h"
#include "flow.h"

/* From now on, only rows that overlap the selected part in time are passed on. Says why not. */
int bus_select(struct bus_input *input, struct capture *trace,
	       const struct selection *selection);
/* Decoding adds to a capture's losses, so this opens one of its own if it needs any. */
int bus_select_apart(struct bus_input *input,
		     const struct input_options *options,
		     const struct selection *selection);

#endif /* CST_BUS_SELECT_H */
