/* SPDX-License-Identifier: MIT */
/* What an image's unwind tables say: where its functions lie, and where they catch. */
#ifndef CST_UNWIND_H
#define CST_UNWIND_H

#include "image.h"

/* @bytes is 0 where the table has only the beginning. */
typedef void unwind_fn(uint64_t address, uint64_t bytes, void *context);
void unwind_visit_functions(const struct image *image, unwind_fn *fn,
			    void *context);

/* Where a throw out of the call at @address goes on in that function, or 0. */
uint64_t unwind_landing_pad(const struct image *image, uint64_t address);

#endif /* CST_UNWIND_H */
