/* SPDX-License-Identifier: MIT */
/* The executable mappings of a running process. */
#ifndef CST_PROCMAPS_H
#define CST_PROCMAPS_H

#include <sys/types.h>

#include "util.h"

struct region {
	uint64_t start;
	uint64_t bytes;
	uint64_t offset;
	uint64_t device;
	uint64_t inode;
	char *path;
	bool writable;
};

struct regions {
	struct region *items;
	size_t count;
	size_t room;
};

/* A process that has ended has none. */
struct regions regions_read(pid_t pid);
void regions_release(struct regions *regions);

/* Returns a descriptor of the inode that was mapped, or -1. Its contents may be newer. */
int region_open(pid_t pid, const struct region *region);
/* Whether the process has that inode mapped there still. */
bool region_is_mapped(pid_t pid, const struct region *region);

#endif /* CST_PROCMAPS_H */
