/* SPDX-License-Identifier: MIT */
/* What all the code uses: messages, memory and text. */
#ifndef CST_UTIL_H
#define CST_UTIL_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "guard.h"

#define ARRAY_SIZE(array)   (sizeof(array) / sizeof((array)[0]))
#define PRINTF(fmt)	    __attribute__((format(printf, fmt, fmt + 1)))
#define likely(condition)   __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define COMPARE(a, b)	    (((a) > (b)) - ((a) < (b)))

/* Sentences for the guard's listener. fail() tells the cause of a failure, and is -1. */
PRINTF(1) void note(const char *fmt, ...);
PRINTF(1) void note_failure(const char *fmt, ...);
#define fail(...) (note_failure(__VA_ARGS__), -1)

/* What these return is for release(). They unwind when memory runs out: see guard.h. */
#define allocate(type) ((type *)owned(calloc(1, sizeof(type))))
PRINTF(1) char *format(const char *fmt, ...);
/* A copy that is safe to print: control characters become '?'. */
char *copy_text(const char *text);

/* A cast alone is undefined for the figures that damaged input can lead to. */
static inline int64_t to_integer(double value)
{
	if (value > -0x1p62 && value < 0x1p62)
		return (int64_t)value;
	return value > 0 ? INT64_C(1) << 62 :
	       value < 0 ? -(INT64_C(1) << 62) :
			   0;
}

/* Cuts the spaces off the end of @text, and returns it from its first word. */
char *trim(char *text);

/* Keeps the calling thread on one CPU. */
bool pin_to_cpu(int cpu);

/* Of K3's cores. */
#define CACHE_LINE_BYTES 64

/* So that a write reaches the bus now, and the next read does too. Only AArch64 lets a program. */
static inline void evict_line(const void *data)
{
#ifdef __aarch64__
	__asm__ volatile("dc civac, %0\n\tdsb sy" : : "r"(data) : "memory");
#endif
}

/* CLOCK_MONOTONIC */
uint64_t now_ns(void);

#endif /* CST_UTIL_H */
