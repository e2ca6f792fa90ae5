/* SPDX-License-Identifier: MIT */
/* The names and the code that a JIT compiler has told of. */
#ifndef CST_JIT_H
#define CST_JIT_H

#include "capture.h"

/* @file is a jitdump or a perf map of process @pid. Says why if it fails. */
int jit_read(struct capture *capture, uint32_t pid, const char *path,
	     const struct mapped *file);

#endif /* CST_JIT_H */
