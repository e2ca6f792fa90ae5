/* SPDX-License-Identifier: MIT */
/* Source lines, from the DWARF of an image's file or of its debug file. */
#ifndef CST_LINES_H
#define CST_LINES_H

#include "vec.h"

/* The code from @address to the next row's is of this line; @file is NULL in a hole. */
struct line {
	uint64_t address;
	const char *file;
	unsigned int number;
	bool is_statement;
	size_t order;
};

struct lines {
	/* By address. */
	DECLARE_VEC(struct line) rows;
	DECLARE_VEC(char *) files;
};

/* NULL if the address has no line. */
const struct line *lines_at(const struct lines *lines, uint64_t address);
void lines_free(struct lines *lines);

#endif /* CST_LINES_H */
