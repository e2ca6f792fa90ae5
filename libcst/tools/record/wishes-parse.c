// SPDX-License-Identifier: MIT
/* Reading the places in the code as they are typed. */
#include <ctype.h>

#include "numbers.h"
#include "record.h"
#include "symbol-match.h"

/* A plus that no number follows is part of a name, as in operator+ or libstdc++. */
static struct spot parse_spot(const char *text, size_t length)
{
	struct spot spot = { must(strndup(text, length)) };
	const char *plus = strrchr(spot.text, '+');

	if (!*spot.text || plus == spot.text)
		usage_error("expected NAME, NAME+OFFSET or an address, not \"%s\"",
			    spot.text);
	if (isdigit((unsigned char)*spot.text) &&
	    parse_number(spot.text, &spot.offset))
		return spot;
	if (isdigit((unsigned char)*spot.text) &&
	    !spot.text[strspn(spot.text, "0123456789abcdefABCDEFxX")])
		usage_error("%s is not an address; write hexadecimal after 0x",
			    spot.text);
	if (!plus || !parse_number(plus + 1, &spot.offset)) {
		plus = spot.text + length;
		spot.offset = 0;
	}
	spot.name = must(strndup(spot.text, plus - spot.text));
	return spot;
}

void wishes_add(struct wishes *wishes, enum mark_type type, const char *text)
{
	bool is_range = type == MARK_RANGE || type == MARK_EXCLUDE;
	const char *dots = is_range && !strchr(text, '/') ?
				   name_find_separator(text, "..") :
				   NULL;
	struct wish wish = { type, text };

	if (type == MARK_TRIGGER && wishes->has[type])
		usage_error("there can be only one --trigger");
	wish.first =
		parse_spot(text, dots ? (size_t)(dots - text) : strlen(text));
	if (dots)
		wish.last = parse_spot(dots + 2, strlen(dots + 2));
	*vec_push(&wishes->all) = wish;
	wishes->has[type] = true;
}
