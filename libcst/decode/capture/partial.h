/* SPDX-License-Identifier: MIT */
/* Saying that a recording was made to hold only a part of what ran. */
#ifndef CST_PARTIAL_H
#define CST_PARTIAL_H

#include "capture.h"

/* From the session of a .cst: a sentence for the caller to free, or NULL. */
char *partial_describe(const struct capture *capture);

/* Takes a sentence of that kind from an export that is read back; any other text is ignored. */
void partial_adopt(struct capture *capture, const char *text, size_t most_bytes);

/* Adds the members "sampled", "filtered" and "partial". */
void partial_to_json(json_object *root, const struct capture *capture);

#endif /* CST_PARTIAL_H */
