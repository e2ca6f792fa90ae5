/* SPDX-License-Identifier: MIT */
/* Where the command's words go: results to standard output, and messages to standard error. */
#ifndef CST_PRINT_H
#define CST_PRINT_H

#include "loss.h"

extern const struct listener terminal;

/* Releases @root. */
void print_json(json_object *root, bool one_line);
void losses_print(const struct losses *losses);

/* @text as one word for a shell, for the caller to free. */
char *shell_word(const char *text);

#endif /* CST_PRINT_H */
