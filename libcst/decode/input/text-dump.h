/* SPDX-License-Identifier: MIT */
/* A buffer that a debugger, a boot loader or firmware has printed in hexadecimal. */
#ifndef CST_TEXT_DUMP_H
#define CST_TEXT_DUMP_H

#include "files.h"

/* By its beginning. */
bool is_text(const struct mapped *file);

/*
 * Returns 1 and maps the bytes that @text shows as *@dump; 0 if it is no text or has no rows of
 * hexadecimal numbers; or -1 after saying why.
 */
int text_dump_map(const char *path, const struct mapped *text,
		  struct mapped *dump);

#endif /* CST_TEXT_DUMP_H */
