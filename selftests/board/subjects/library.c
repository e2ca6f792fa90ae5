// SPDX-License-Identifier: GPL-2.0-only
/* A library that calls itself before main, and replaces the C library's allocator. */
#include <stddef.h>

#include "subject.h"

long nr_allocations;
static char heap[1 << 20] __attribute__((aligned(16)));
static size_t used;

SEPARATE void enrol(int times)
{
	while (times--)
		keep(1);
}

static __attribute__((constructor)) void enrol_early(void)
{
	int i;

	for (i = 0; i < 5; i++)
		enrol(10);
}

void *malloc(size_t bytes)
{
	nr_allocations++;
	used += (bytes + 15) / 16 * 16;
	return heap + used - (bytes + 15) / 16 * 16;
}

void *calloc(size_t count, size_t bytes)
{
	return malloc(count * bytes);
}

void free(void *memory)
{
}
