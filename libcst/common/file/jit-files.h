/* SPDX-License-Identifier: MIT */
/* The files in which a JIT compiler tells profilers of its code. */
#ifndef CST_JIT_FILES_H
#define CST_JIT_FILES_H

#include <stdint.h>

/* Of either file, in a capture. */
#define MAX_JIT_BYTES (256 << 20)

/* The process that a perf-PID.map or a jit-PID.dump is of; 0 for any other name. */
uint32_t jit_pid_of(const char *path);

#endif /* CST_JIT_FILES_H */
