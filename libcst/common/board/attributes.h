/* SPDX-License-Identifier: MIT */
/* What CP Tracer 2 knows of a transaction, in words. */
#ifndef CST_BOARD_ATTRIBUTES_H
#define CST_BOARD_ATTRIBUTES_H

#include <cst_bus.h>

#include "initiators.h"

struct attribute {
	unsigned int bits;
	const char *meaning;
	/* By value, with holes. */
	const char *const *symbols;
	size_t nr_symbols;
};

/* For each one that cst_attribute_name() knows. */
const struct attribute *attribute_of(enum cst_attribute attribute);
/* NULL if @value has no name. */
const char *attribute_symbol(enum cst_attribute attribute, uint64_t value);

/* These two add a filter to @desc, or say why they cannot. */

/* @text is NAME=VALUE or NAME=VALUE/MASK. */
int filter_parse(struct cst_probe_desc *desc, const char *text,
		 const struct initiators *initiators);
/* Matches exactly the route IDs in @list, as initiators_choose() takes it. */
int filter_initiators(struct cst_probe_desc *desc, const char *list,
		      const struct initiators *initiators);

#endif /* CST_BOARD_ATTRIBUTES_H */
