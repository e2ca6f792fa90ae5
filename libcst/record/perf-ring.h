/* SPDX-License-Identifier: MIT */
/* An event of perf on one CPU, and the ring through which its records come. */
#ifndef CST_PERF_RING_H
#define CST_PERF_RING_H

#include <linux/perf_event.h>

#include "vec.h"

struct perf_ring {
	int fd;
	int cpu;
	struct perf_event_mmap_page *page;
};

struct perf_rings {
	struct perf_ring *items;
	size_t count;
	size_t room;
};

/*
 * For all that runs on @cpu or, given -1, for the caller. Each record has its time by the
 * driver's clock. Returns -1 with errno set.
 */
int perf_open(struct perf_event_attr attr, int cpu);

/* Takes the descriptor. Returns -1 with errno set. */
int perf_rings_add(struct perf_rings *rings, int fd, int cpu);
void perf_ring_close(const struct perf_ring *ring);
void perf_rings_close(struct perf_rings *rings);

/* The record lasts for the call, and is aligned. */
typedef void perf_record_fn(struct perf_event_header *record, void *context);
void perf_ring_drain(const struct perf_ring *ring, perf_record_fn *fn,
		     void *context);

#endif /* CST_PERF_RING_H */
