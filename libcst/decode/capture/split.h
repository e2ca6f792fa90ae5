/* SPDX-License-Identifier: MIT */
/* How a slice in which code changed is taken apart. rewrite.c works that out. */
#ifndef CST_SPLIT_H
#define CST_SPLIT_H

#include "space.h"

enum phase {
	PHASE_BEFORE,
	PHASE_BETWEEN,
	PHASE_AFTER,
	NR_PHASES,
};

/* An element after which new code may run. */
struct turning_point {
	size_t offset;
	/* An &enum element_type. */
	unsigned int type;
	uint64_t address;
};

/* A slice in which code changed. It is decoded once for each phase. */
struct split {
	/* The first and the last, which may be the same. */
	struct turning_point points[NR_PHASES - 1];
	/* What a process's own code held in each; or else when the kernel was patched. */
	struct space overlays[NR_PHASES];
	uint64_t first_ns;
	uint64_t last_ns;
};

#endif /* CST_SPLIT_H */
