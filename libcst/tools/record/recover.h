/* SPDX-License-Identifier: MIT */
/* Finishing, after a reset, a capture whose trace is still on the chip. */
#ifndef CST_RECOVER_H
#define CST_RECOVER_H

#include "util.h"

/* What an unfinished capture says of its sink. */
struct armed {
	char *sink;
	uint64_t buffer_bytes;
	/* What earlier snapshots have delivered. */
	uint64_t position;
};

/* All of these say why if they fail. The caller frees @armed's name. */
int recover_read_armed(const char *path, struct armed *armed);
/* Adds the sink's trace to the file. @found gets enum cst_recovered flags. */
int recover_fetch(const char *path, const struct armed *armed,
		  unsigned int *found);
/* Before @path is armed again: if it awaits a crash's trace, saves that under another name. */
int recover_earlier(const char *path);

/* recover-show.c: prints the @last instructions of each CPU. */
int recover_show(const char *path, uint64_t last);

#endif /* CST_RECOVER_H */
