/* SPDX-License-Identifier: MIT */
/* Reading through <cst_decode.h>, for the commands that need no more than it gives. */
#ifndef CST_CLIENT_H
#define CST_CLIENT_H

#include <cst_decode.h>

#include "reading.h"

/* Says why if it fails, and so do the library's functions on the capture. */
struct cst_capture *client_open(const char *path, const struct reading *reading);

/* Makes 0 or -1 of what one of those has returned. */
int client_check(int ret);

/* The selection, of which the functions are @within. The caller frees that. */
struct cst_part client_part(const struct selection *selection);

/* Of a function that a row has given. */
struct cst_function client_function(struct cst_capture *capture, uint32_t index);

/* What the capture lacks: appended to the members "losses" and "partial", or without @root, printed. */
int client_tell_limits(struct cst_capture *capture, json_object *root);

#endif /* CST_CLIENT_H */
