// SPDX-License-Identifier: MIT
/* Describing the places that the user named, and telling of those that never came. */
#include "names.h"
#include "symbol-match.h"
#include "wishes.h"

/* So that the description stays within what a reader takes. */
#define MAX_DESCRIBED_BYTES 16384

void wishes_release(struct wishes *wishes)
{
	vec_for_each(wish, &wishes->all) {
		release(wish->first.text);
		release(wish->first.name);
		release(wish->last.text);
		release(wish->last.name);
	}
	release(wishes->all.items);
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

	return owned(strndup(label, *label == '(' ? strlen(label) :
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
		release(*label);
	release(labels.items);
	return fail(
		"if it is spelt right, it was stripped, its library was never loaded, or it was inlined, which only debug information shows and only in reading");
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
	release(names.items);
	put_bool(description, "ranges", wishes->has[MARK_RANGE]);
	put_bool(description, "excludes", wishes->has[MARK_EXCLUDE]);
	put_bool(description, "start_stop",
		 wishes->has[MARK_START] || wishes->has[MARK_STOP]);
}
