/* SPDX-License-Identifier: MIT */
/* Finding the files of a capture's images on this machine. */
#ifndef CST_IMAGES_H
#define CST_IMAGES_H

#include "capture.h"

/*
 * Gives code to the images that lack it and symbols to stripped ones, as far as
 * files are found, and maps those that the user has supplied. Says why if it fails.
 */
int images_complete(struct capture *capture);

/* Whether @name is the image's path, its last part, or another file of its build. */
bool image_is_named(const struct image *image, const char *name);

/*
 * Gives @image what it lacks and @found has, and frees @found, which may be NULL. Returns
 * whether that was a debug file, so that no better one need be looked for.
 */
bool image_absorb(struct image *image, struct image *found);

#endif /* CST_IMAGES_H */
