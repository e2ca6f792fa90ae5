/* SPDX-License-Identifier: MIT */
/* Telling the user which names come closest to one that is unknown. */
#ifndef CST_NAMES_H
#define CST_NAMES_H

#include "vec.h"

struct names {
	const char **items;
	size_t count;
	size_t room;
};

#define names_add(names, name) (*vec_push(names) = (name))

/*
 * Says that there is no @what called @wrong, and which of @names are nearest.
 * Frees the array of @names, and returns -1.
 */
int fail_unknown(const char *what, const char *wrong, struct names *names);

#endif /* CST_NAMES_H */
