// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdio.h>

#include "names.h"

#define MAX_COMPARED 64
#define NR_SHOWN     4

struct candidate {
	const char *name;
	size_t distance;
	size_t index;
};

/* Levenshtein's, without regard to case. A part of a name is as good as a typo. */
static size_t distance(const char *wrong, const char *name)
{
	size_t i, j, length = strnlen(name, MAX_COMPARED);
	size_t row[MAX_COMPARED + 1], diagonal, replaced;

	if (*wrong && strcasestr(name, wrong))
		return 1;
	for (j = 0; j <= length; j++)
		row[j] = j;
	for (i = 0; wrong[i]; i++) {
		diagonal = row[0]++;
		for (j = 1; j <= length; j++) {
			replaced = diagonal +
				   (tolower((unsigned char)wrong[i]) !=
				    tolower((unsigned char)name[j - 1]));
			diagonal = row[j];
			row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *left = a, *right = b;

	return COMPARE(left->distance, right->distance) ?:
		       COMPARE(left->index, right->index);
}

int fail_unknown(const char *what, const char *wrong, struct names *names)
{
	DECLARE_VEC(struct candidate) all = {};
	char *shown = copy_text(wrong);
	struct bytes text = {};
	size_t i;

	for (i = 0; i < names->count; i++)
		*vec_push(&all) = (struct candidate){
			names->items[i], distance(wrong, names->items[i]), i
		};
	vec_sort(&all, compare_candidates);

	text_add(&text, "there is no %s \"%s\"; %s", what, shown,
		 !all.count	      ? "none is known" :
		 all.count > NR_SHOWN ? "the nearest are" :
					"there are");
	for (i = 0; i < all.count && i < NR_SHOWN; i++)
		text_add(&text, "%s %s", i ? "," : "", all.items[i].name);
	note_failure("%s", text.items);
	release(text.items);
	release(shown);
	release(all.items);
	release(names->items);
	return -1;
}
