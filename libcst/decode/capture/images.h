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

/* Returns true to end the search. @file is an ELF file with the image's build ID. */
typedef bool image_file_fn(const struct mapped *file, void *context);
/* Offers the image's own file and its debug files. Returns whether one was taken. */
bool image_find_files(const struct capture *capture, const struct image *image,
		      image_file_fn *fn, void *context);

/* Whether @name is the image's path, its last part, or another file of its build. */
bool image_is_named(const struct image *image, const char *name);

#endif /* CST_IMAGES_H */
