/* SPDX-License-Identifier: MIT */
/*
 * What debug information says of code: its source lines, and the functions inlined in it.
 * Addresses are those of the image. Everything is read when first asked for, and lasts as long
 * as the image.
 */
#ifndef CST_DEBUG_H
#define CST_DEBUG_H

#include "capture.h"

/* Deeper copies count as the code of the one at this level. */
#define MAX_INLINED_LEVEL 62

/* @file is NULL if it is not known. */
struct position {
	const char *file;
	unsigned int line;
};

/* The code from @address to the next row's is of this line. */
struct line {
	uint64_t address;
	struct position at;
	bool is_statement;
};

/* One copy of a function, in the code of another. */
struct inlined {
	const struct symbol *function;
	/* The copy that it lies in, or NULL; and how many it is from the outermost, which has 1. */
	const struct inlined *parent;
	unsigned int level;
	/* Where its call stands in the source, and its first instruction. */
	struct position call;
	uint64_t entry;
};

/* Where a function's code is described. */
struct origin {
	/* NULL if nowhere. */
	const struct unit *unit;
	/* What its addresses in the image have more than those in the unit. */
	uint64_t bias;
	bool has_inlined;
};

const struct origin *origin_find(const struct capture *capture,
				 const struct symbol *function);

static inline const struct origin *origin_of(const struct capture *capture,
					     const struct symbol *function)
{
	return likely(function->origin) ? function->origin :
					  origin_find(capture, function);
}

/* Of the instruction at @address. *@end, if wanted, gets the first address that may differ. */
struct position debug_line(const struct capture *capture,
			   const struct image *image, uint64_t address,
			   uint64_t *end);
/* The same for the innermost copy, which may be NULL. Its @entry lacks the bias. */
const struct inlined *origin_inlined(const struct origin *origin,
				     uint64_t address, uint64_t *end);
const struct inlined *debug_inlined(const struct capture *capture,
				    const struct image *image, uint64_t address);

/* Where a function, inlined or not, is defined. */
struct position debug_definition(const struct capture *capture,
				 const struct symbol *function);

/* The rows and the copies that begin within @function. Either callback may be NULL. */
struct debug_visitor {
	void (*line)(const struct line *line, void *context);
	void (*inlined)(const struct inlined *inlined, uint64_t entry,
			void *context);
	void *context;
};

void debug_visit(const struct capture *capture, const struct symbol *function,
		 const struct debug_visitor *visitor);

/* The file that describes @function, or NULL; and what to add to the addresses in that. */
const char *debug_path(const struct capture *capture,
		       const struct symbol *function, uint64_t *bias);
const char *debug_build_id(const struct capture *capture,
			   const struct symbol *function);

/* Whether it has been looked for, and none of the image's code has any. */
bool debug_is_absent(const struct image *image);

/* Reads all that there is, so that the capture knows every inlined function. */
void debug_read_all(const struct capture *capture);

#endif /* CST_DEBUG_H */
