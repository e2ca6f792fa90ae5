/* SPDX-License-Identifier: MIT */
/* Recording what processes map, and the code of those files. */
#ifndef CST_TASKS_H
#define CST_TASKS_H

#include <linux/perf_event.h>

#include "cstfile.h"
#include "procmaps.h"

#define NR_SPECIALS 3

struct task_ring {
	int fd;
	int cpu;
	/* Its own thread has ended, so it cannot be polled, but may get others' events. */
	bool orphan;
	struct perf_event_mmap_page *page;
};

struct stored_file {
	uint64_t device;
	uint64_t inode;
	struct timespec changed;
	uint32_t image;
};

struct tasks {
	struct writer *writer;
	/* The process that is followed with its descendants, or -1 for all. */
	pid_t pid;
	/* Those without a ring of their own. */
	DECLARE_VEC(int) events;
	/* With all processes, news of the CPUs; otherwise 0. */
	int hotplug;
	/* CPUs that cannot be watched yet. Only those of all processes have to be online. */
	DECLARE_VEC(int) offline;
	DECLARE_VEC(struct task_ring) rings;
	DECLARE_VEC(struct stored_file) files;
	/* By width: one more than the image of each of the kernel's pages, or 0. */
	uint32_t specials[2][NR_SPECIALS];
};

/* Returns the descriptor of one perf event of those below, or -1 with errno set. */
int tasks_open_event(pid_t tid, int cpu);

/* Begins to collect changes. Says why if it fails; close it either way. */
int tasks_open(struct tasks *tasks, pid_t pid, struct writer *writer);
void tasks_close(struct tasks *tasks);

/* Writes what is mapped now, as all that has been since @time_ns. */
void tasks_write_present(struct tasks *tasks, uint64_t time_ns);

/* Writes the changes as they come, until the descriptor @stop is readable. */
void tasks_follow(struct tasks *tasks, int stop);

/* Writes one mapping, and its file if that is new. */
void tasks_write_mapping(struct tasks *tasks, pid_t pid, uint64_t time_ns,
			 const struct region *region);

int tasks_write_kernel(struct writer *writer, struct cst_session *session);

#endif /* CST_TASKS_H */
