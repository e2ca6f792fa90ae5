/* SPDX-License-Identifier: MIT */
/* Whether a symbol is the function that a user has named. */
#ifndef CST_SYMBOL_MATCH_H
#define CST_SYMBOL_MATCH_H

#include "names.h"

/*
 * The compiler's clones of a function have its name. A C++ function may be named with
 * or without its scopes, template arguments and parameters; "::name" is the global one.
 */
bool symbol_matches(const char *symbol, const char *name);

/* The compiler moves a function's unlikely paths out under such a name. */
bool symbol_is_cold_part(const char *symbol);

/* The first @separator that is outside all brackets, or NULL. */
const char *name_find_separator(const char *text, const char *separator);

/* Cuts @list at the commas between names, and adds those. */
void names_split(struct names *names, char *list);

#endif /* CST_SYMBOL_MATCH_H */
