/* SPDX-License-Identifier: MIT */
/* The text of source files. */
#ifndef CST_TEXT_H
#define CST_TEXT_H

#include "debug.h"

/* The files that have been read. It is empty when zeroed. */
struct texts {
	DECLARE_VEC(struct text *) files;
};

/*
 * The line at @at, which is of @function, without its indentation; or NULL if its file is not
 * found. It is safe to print, and the caller frees it.
 */
char *texts_line(struct texts *texts, const struct capture *capture,
		 const struct symbol *function, struct position at);
void texts_release(struct texts *texts);

#endif /* CST_TEXT_H */
