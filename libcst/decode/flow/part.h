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
	/* Whether it has functions, which may be the recorded ones. */
	bool by_function;
	/* Whether inlined functions are all frames, and whether any can be. */
	bool shows_inlined;
	bool follows_inlined;
	/* By symbol: bits of &enum naming. */
	DECLARE_VEC(uint8_t) named;
	/*
	 * A serial counts the numbered calls as the flow meets them, whatever is selected. A number
	 * does so in order of time. The two differ where CPUs ran at once.
	 */
	uint64_t nr_serials;
	uint64_t wanted_serial;
	/* With an index: those of the whole capture. */
	uint64_t all_serials;
	/* Of the serials after the @unordered; empty if they are the same. */
	uint64_t unordered;
	DECLARE_VEC(uint64_t) numbers;
	/* Unless it is NULL, each entry's time is added. */
	struct entry_times *times;
};

enum naming {
	NAMING_KNOWN = 1,
	NAMING_SELECTED = 2,
	NAMING_NUMBERED = 4,
	/* It is among the selection's @numbered, which yield their numbers to its @call. */
	NAMING_ASKED = 8,
};

struct flow;

/* Before anything is decoded. Says why if the selection makes no sense. */
int flow_prepare_part(struct flow *flow);
/* Afterwards: fails, saying why, if it has a name or a call that the capture lacks. */
int flow_check_part(const struct flow *flow);
unsigned int flow_naming(struct flow *flow, const struct symbol *function);
unsigned int flow_naming_of(const struct flow *flow, const char *name,
			    bool is_root);
/* Whether the recording was to leave out all of this code; @image may be NULL. */
bool capture_hides(const struct capture *capture, const struct image *image,
		   uint64_t address, uint64_t bytes);

/* numbering.c. The first may decode the capture once. The second returns the new call's serial. */
void flow_order_calls(struct flow *flow);
uint64_t flow_count_call(struct flow *flow);
uint64_t flow_number_of(const struct flow *flow, uint64_t serial);
/* Whether serials and numbers can differ. */
bool flow_calls_overlap(const struct flow *flow);

#endif /* CST_PART_H */
