/* SPDX-License-Identifier: MIT */
/* Reading an image's source lines. */
#ifndef CST_LINES_DWARF_H
#define CST_LINES_DWARF_H

#include "capture.h"
#include "lines.h"

/* Never NULL, and empty if no file with lines is found. The image owns it. */
const struct lines *image_lines(const struct capture *capture,
				const struct image *image);

#endif /* CST_LINES_DWARF_H */
