/* SPDX-License-Identifier: MIT */
/* Finding in an image the places that the user named. */
#ifndef CST_WISHES_MARK_H
#define CST_WISHES_MARK_H

#include "wishes.h"

/*
 * Marks the places in an unfinished @image, and finishes it. @file is NULL for the kernel.
 * Bare addresses count only if it @has_addresses. Says why if a place makes no sense.
 */
int wishes_mark(struct wishes *wishes, struct image *image,
		const struct mapped *file, bool has_addresses);

#endif /* CST_WISHES_MARK_H */
