// SPDX-License-Identifier: MIT
/* Reading the places as they are typed, and telling the user of those that never came. */
#include <ctype.h>

#include "cli.h"
#include "numbers.h"
#include "symbol-match.h"
#include "wishes.h"

/* So that the description stays within what a reader takes. */
#define MAX_DESCRIBED_BYTES 16384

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

void wishes_release(struct wishes *wishes)
{
	vec_for_each(wish, &wishes->all) {
		free(wish->first.text);
		free(wish->first.name);
		free(wish->last.text);
		free(wish->last.name);
	}
	free(wishes->all.items);
}

bool wishes_all_found(const struct wishes *wishes, enum mark_type type)
{
	vec_for_each(wish, &wishes->all)
		if (wish->type == type && !wish->found)
			return false;
	return true;
}

/* As people would type it: without a C++ function's parameters. */
static char *short_label(const struct symbol *symbol)
{
	const char *label = symbol_label(symbol);

	return must(strndup(label, *label == '(' ? strlen(label) :
						   strcspn(label, "(")));
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static int fail_with_nearest(const struct wish *wish,
			     struct image *const *images, size_t count)
{
	bool is_range = wish->type == MARK_RANGE || wish->type == MARK_EXCLUDE;
	DECLARE_VEC(char *) labels = {};
	struct names names = {};
	size_t i;

	for (i = 0; i < count; i++) {
		if (is_range && *images[i]->path == '/')
			*vec_push(&labels) =
				copy_text(basename(images[i]->path));
		vec_for_each(symbol, &images[i]->symbols)
			if (!symbol->nameless && !strstr(symbol->name, "@plt"))
				*vec_push(&labels) = short_label(symbol);
	}
	vec_sort(&labels, compare_texts);
	vec_for_each(label, &labels)
		if (label == labels.items || strcmp(*label, label[-1]) != 0)
			names_add(&names, *label);
	fail_unknown(is_range ? "function or library" : "function", wish->text,
		     &names);
	vec_for_each(label, &labels)
		free(*label);
	free(labels.items);
	return fail(
		"if it is spelt right, it was inlined or stripped, or its library was never loaded");
}

int wish_fail_absent(const struct wish *wish, struct image *const *images,
		     size_t count)
{
	if (wish->unresolved)
		return fail("%s only chooses among several versions, and cst cannot tell which those are; name them (see \"nm\"), or trace its caller",
			    wish->text);
	if (wish->last.text)
		return fail("no one file has both ends of the range %s",
			    wish->text);
	if (!wish->first.name)
		return fail("%s is not in the executable code of the program; give a function's name, or the address that \"objdump -d\" prints before the opcode",
			    wish->text);
	return fail_with_nearest(wish, images, count);
}

void wishes_describe(const struct wishes *wishes, json_object *description)
{
	struct bytes names = {};

	vec_for_each(wish, &wishes->all) {
		if (wish->type != MARK_ENTRY)
			continue;
		if (names.count)
			bytes_append(&names, " or ", strlen(" or "));
		bytes_append(&names, wish->text, strlen(wish->text));
	}
	if (names.count) {
		names.count = MIN(names.count, MAX_DESCRIBED_BYTES);
		vec_push(&names);
		put_text(put_object(description, "function"), "name",
			 (char *)names.items);
	}
	free(names.items);
	put_bool(description, "ranges", wishes->has[MARK_RANGE]);
	put_bool(description, "excludes", wishes->has[MARK_EXCLUDE]);
	put_bool(description, "start_stop",
		 wishes->has[MARK_START] || wishes->has[MARK_STOP]);
}
