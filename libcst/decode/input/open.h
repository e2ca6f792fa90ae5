/* SPDX-License-Identifier: MIT */
/* Opening any kind of input as a capture. */
#ifndef CST_OPEN_H
#define CST_OPEN_H

#include "capture.h"

/* Ended by NULL: those of enum framing, and then DSTREAM's. */
extern const char *const framing_names[];

/*
 * These return NULL after saying why. The first wants more than bus records.
 * @options may be NULL, and must last as long as the capture.
 */
struct capture *capture_open(const char *path,
			     const struct input_options *options);
struct capture *capture_open_any(const char *path,
				 const struct input_options *options);
/* The check that the first makes. */
int capture_require_trace(const struct capture *capture);

/* A raw dump is of a bus, unless an option says that it is of a trace unit. */
bool input_may_have_trace(const char *path, const struct input_options *options);

#endif /* CST_OPEN_H */
