/* SPDX-License-Identifier: MIT */
/* What the hardware may safely leave out of the trace of a function. */
#ifndef CST_EXTENT_H
#define CST_EXTENT_H

#include "image.h"

/*
 * For the functions whose entries are marked in @image, which is finished and comes from
 * @file: adds MARK_RETURN and MARK_REACH, as far as they are proved. Tracing only their
 * reach hides the signal handlers that interrupt them. So for a program that can have
 * handlers, that is marked only if room is @tight.
 */
void extent_mark(struct image *image, const struct mapped *file, bool tight);

/* For a function with no symbol: how far its own branches lead. */
uint64_t function_length(const struct image *image, uint64_t address,
			 bool thumb);

#endif /* CST_EXTENT_H */
