/* SPDX-License-Identifier: MIT */
/* The versions among which an ifunc chooses, such as the C library's memcpy. */
#ifndef CST_IFUNC_H
#define CST_IFUNC_H

#include "image.h"

/* Addresses as linked; that of T32 code is odd. */
struct versions {
	uint64_t *items;
	size_t count;
	size_t room;
};

/* For the caller to free. @resolver is the ifunc's symbol in @image, which is from @file. */
struct versions ifunc_versions(const struct image *image,
			       const struct mapped *file,
			       const struct symbol *resolver);

#endif /* CST_IFUNC_H */
