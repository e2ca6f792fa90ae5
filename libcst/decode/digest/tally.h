/* SPDX-License-Identifier: MIT */
/* How often each piece of an image's code ran, and each branch was taken. */
#ifndef CST_TALLY_H
#define CST_TALLY_H

#include "flow.h"

enum count_type {
	/* The instructions at @from up to that at @to ran in a row, */
	COUNT_RUN,
	/* and that one is a branch that was taken. */
	COUNT_RUN_TAKEN,
	/* @to is 0 if it led into another image, @from if it came from one. */
	COUNT_BRANCH,
};

/* Addresses are as linked. */
struct count {
	const struct image *image;
	enum count_type type;
	uint64_t from;
	uint64_t to;
	uint64_t times;
};

struct open_run {
	struct count count;
	/* Where it would go on, in the process. */
	uint64_t end;
};

struct tally {
	void *tree;
	/* By thread number. */
	DECLARE_VEC(struct open_run) open;
	/* Once finished: by image, then by @from. */
	DECLARE_VEC(struct count) counts;
};

/* An observer for a flow whose context is a zeroed tally. */
extern const struct observer tally_observer;

void tally_finish(struct tally *tally);
void tally_release(struct tally *tally);

#endif /* CST_TALLY_H */
