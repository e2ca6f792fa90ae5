/* SPDX-License-Identifier: MIT */
/* Saving code that a process can write to, when it becomes writable and when that ends. */
#ifndef CST_WRITABLE_H
#define CST_WRITABLE_H

#include "code-store.h"

struct watch {
	uint32_t pid;
	uint64_t since_ns;
	uint64_t start;
	uint64_t bytes;
	/* Its bytes are read from @fd, in which the address @origin is at offset 0. */
	int fd;
	uint64_t origin;
};

struct watches {
	struct code_store *store;
	DECLARE_VEC(struct watch) all;
};

/* Takes the descriptor, which may be -1. A range that cannot be watched is unknown. */
void watches_add(struct watches *watches, struct watch watch);
/* These bytes of the process have been mapped anew at @time_ns. */
void watches_cut(struct watches *watches, uint32_t pid, uint64_t time_ns,
		 uint64_t start, uint64_t bytes);
/* Once nothing is traced any more. */
void watches_finish(struct watches *watches);

#endif /* CST_WRITABLE_H */
