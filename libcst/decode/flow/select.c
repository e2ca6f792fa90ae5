// SPDX-License-Identifier: MIT
/* Which code the user wants to see, by what was said to the recorder or is said now. */
#include "flow.h"
#include "symbol-match.h"
#include "wishes.h"

static bool has_symbol(const struct capture *capture, const char *name)
{
	vec_for_each(image, &capture->images)
		vec_for_each(symbol, &(*image)->symbols)
			if (symbol_matches(symbol->name, name))
				return true;
	return false;
}

int flow_check_names(const struct flow *flow)
{
	const struct capture *capture = flow->capture;

	vec_for_each(name, &flow->selection->functions)
		if (!has_symbol(capture, *name))
			return wish_fail_absent(
				&(struct wish){ .type = MARK_ENTRY,
						.text = (char *)*name,
						.first.name = (char *)*name },
				capture->images.items, capture->images.count);
	return 0;
}

bool flow_is_named(struct flow *flow, const struct symbol *function)
{
	uint8_t *known;

	flow->part.named = flow->part.named ?:
				   owned(calloc(flow->capture->nr_symbols, 1));
	known = &flow->part.named[function->index];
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
