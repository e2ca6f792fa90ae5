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

/* From @address on, instructions ran @times; a branch just there was @taken. */
struct level {
	uint64_t address;
	uint64_t times;
	uint64_t taken;
};

/* All that one image ran. */
struct image_tally {
	const struct capture *capture;
	const struct image *image;
	/* By @from. */
	DECLARE_VEC(struct count) counts;
	/* By address; made on demand by tally_at(). */
	DECLARE_VEC(struct level) levels;
};

struct tally {
	void *tree;
	/* By thread number. */
	DECLARE_VEC(struct open_run) open;
	DECLARE_VEC(struct image_tally) images;
};

/* An observer for a flow whose context is a zeroed tally. It may serve one capture after another. */
extern const struct observer tally_observer;

/*
 * After each flow. An image of the same build as an earlier one adds to that. Returns whether
 * the capture has any other, and so must outlast the tally.
 */
bool tally_finish(struct tally *tally, const struct capture *capture);
void tally_release(struct tally *tally);

/* How often the instruction at @address ran, and was a branch that was taken. */
struct level tally_at(struct image_tally *tally, uint64_t address);
/* Whether any of these bytes ran. */
bool tally_has_run(struct image_tally *tally, uint64_t address, uint64_t bytes);

#endif /* CST_TALLY_H */
