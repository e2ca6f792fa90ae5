/* SPDX-License-Identifier: MIT */
/* What a flow makes of its selection. */
#ifndef CST_PART_H
#define CST_PART_H

#include "selection.h"

struct flow_part {
	/* On the flow's clock. */
	uint64_t from;
	uint64_t to;
	/* Whether the selection's @until has been reached. */
	bool ended;
	/* Whether the CPU and the thread that are being decoded are among the selected. */
	bool chosen;
	/* By symbol: 0 until it has been compared with the selection's names, then 1 plus the result. */
	uint8_t *named;
};

struct flow;

/* Fails, with the nearest names, if the selection has one that no symbol has. */
int flow_check_names(const struct flow *flow);
bool flow_is_named(struct flow *flow, const struct symbol *function);
/* Whether the recording was to leave out all of this code; @image may be NULL. */
bool capture_hides(const struct capture *capture, const struct image *image,
		   uint64_t address, uint64_t bytes);

#endif /* CST_PART_H */
