// SPDX-License-Identifier: MIT
/* Which code the user wants to see, by what was said to the recorder or is said now. */
#include "flow.h"
#include "symbol-match.h"

bool flow_is_named(struct flow *flow, const struct symbol *function)
{
	uint8_t *known;

	flow->named = flow->named ?: must(calloc(flow->capture->nr_symbols, 1));
	known = &flow->named[function->index];
	if (!*known) {
		*known = 1;
		vec_for_each(name, &flow->selection->functions)
			if (symbol_matches(function->name, *name))
				*known = 2;
	}
	return *known == 2;
}

/* The hardware leaves out only what it has the comparators for. The rest is done here. */
bool capture_hides(const struct capture *capture, const struct image *image,
		   uint64_t address, uint64_t bytes)
{
	bool wanted = !capture->has_ranges;

	if (!image)
		return !wanted;
	vec_for_each(mark, &image->marks) {
		if (mark->type == MARK_EXCLUDE && address >= mark->address &&
		    address + bytes <= mark->address + mark->bytes)
			return true;
		wanted |= mark->type == MARK_RANGE &&
			  address < mark->address + mark->bytes &&
			  mark->address < address + bytes;
	}
	return !wanted;
}
