/* SPDX-License-Identifier: MIT */
/* Saving the files in which JIT compilers tell of their code. */
#ifndef CST_JITS_H
#define CST_JITS_H

#include <time.h>

#include "cstfile.h"

/* A process that has code which no file holds. */
struct jit {
	uint32_t pid;
	/* Its user and when it began, which tell its perf map from one that another has left. */
	uid_t owner;
	time_t began;
	/* Its jitdump, or -1. */
	int dump;
};

struct jits {
	struct jit *items;
	size_t count;
	size_t room;
};

void jits_see_process(struct jits *jits, uint32_t pid);
/* A JIT maps its jitdump as code, just so that a profiler sees it. */
void jits_see_file(struct jits *jits, int fd, const char *path);
/* Both files grow as the process runs, so they are read last. */
void jits_save(const struct jits *jits, struct writer *writer);
void jits_release(struct jits *jits);

#endif /* CST_JITS_H */
