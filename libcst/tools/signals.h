/* SPDX-License-Identifier: MIT */
/* The signals that end a recording, as a descriptor to poll. */
#ifndef CST_SIGNALS_H
#define CST_SIGNALS_H

#include "program.h"

/* So that a write of a capture fails with an error. A program must have been started before. */
void signals_ignore_failed_writes(void);

/* Blocks them. Returns the descriptor, or -1 after saying why. */
int signals_open(void);

/*
 * Takes one, if any is waiting, and returns whether the user has had enough. The first
 * is for @program, which may be NULL. This also notes when that has ended.
 */
bool signals_end_recording(int fd, struct program *program);

#endif /* CST_SIGNALS_H */
