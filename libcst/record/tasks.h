/* SPDX-License-Identifier: MIT */
/* Saving the code of processes that do not wait for it: all of them, or the recorder's own. */
#ifndef CST_TASKS_H
#define CST_TASKS_H

#include "code-store.h"
#include "perf-ring.h"

/* A part of a file's code that a process has been able to write to. */
struct taint {
	uint32_t pid;
	uint64_t start;
	uint64_t bytes;
	uint64_t inode;
};

struct tasks {
	/* NULL unless it is open. */
	struct code_store *store;
	/* News of the CPUs, and those that cannot be watched yet. */
	int hotplug;
	struct cpus offline;
	struct perf_rings rings;
	DECLARE_VEC(struct taint) taints;
	bool lost;
	/* Otherwise only the processes' names are wanted. */
	bool with_code;
	/* Unless it is 0, all other processes are left out. */
	pid_t only;
};

/* Returns the descriptor of one perf event of those below, or -1 with errno set. */
int tasks_open_event(int cpu, bool with_code);

/* Begins to collect changes. Says why if it fails; close it either way. */
int tasks_open(struct tasks *tasks, struct code_store *store, bool with_code);
void tasks_close(struct tasks *tasks);

/* Writes what is mapped now, as all that has been since @time_ns. */
void tasks_write_present(struct tasks *tasks, uint64_t time_ns);
/* Writes the changes that have come. */
void tasks_drain(struct tasks *tasks);

/* Writes one mapping that was made at @time_ns, and its file if that is new. */
void tasks_write_mapping(struct code_store *store, pid_t pid, uint64_t time_ns,
			 const struct region *region);

#endif /* CST_TASKS_H */
