/* SPDX-License-Identifier: MIT */
/* Code as source lines, for the views that show those. */
#ifndef CST_SOURCE_LINES_H
#define CST_SOURCE_LINES_H

#include "text.h"

struct source_place {
	/* The innermost, which may be an inlined one; NULL if the code is not known. */
	const struct symbol *function;
	/* The one that has the code. */
	const struct symbol *host;
	struct position at;
};

/* Of the instruction at @address. *@bytes, if wanted, gets for how long that stays the same. */
struct source_place source_place_at(const struct capture *capture,
				    struct view *view, uint64_t address,
				    uint64_t *bytes);
bool source_place_equals(const struct source_place *one,
			 const struct source_place *other);

/* Adds "function", "inlined", "file" and "line". */
void source_place_put(json_object *object, const struct source_place *place);
/* With @object, it adds those and "text". Without, it prints a line but for its end. */
void source_place_show(json_object *object, struct texts *texts,
		       const struct capture *capture,
		       const struct source_place *place);

#endif /* CST_SOURCE_LINES_H */
