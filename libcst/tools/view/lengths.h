/* SPDX-License-Identifier: MIT */
/* How long the calls of a function took. */
#ifndef CST_LENGTHS_H
#define CST_LENGTHS_H

#include "client.h"

/* The calls that took one length of time. */
struct tier {
	uint64_t time;
	uint64_t count;
	/* The number of the first of them. */
	uint64_t number;
};

/* It is empty when zeroed. Memory grows with the number of different times, not of calls. */
struct lengths {
	DECLARE_VEC(struct tier) tiers;
	size_t nr_joined;
	/* Of the calls whose end was seen, which alone have tiers; and of the others. */
	uint64_t count;
	uint64_t nr_unfinished;
	double resolutions;
	uint32_t function;
};

/* Time that cst held the program does not make a call slow. */
static inline uint64_t call_time(const struct cst_call *call)
{
	return call->cost.elapsed -
	       (call->cost.held == CST_AMOUNT_UNKNOWN ? 0 : call->cost.held);
}

void lengths_add(struct lengths *lengths, const struct cst_call *call);
/* After the last call. */
void lengths_finish(struct lengths *lengths);
/* The tier of the call that has @percent of them at or below it. It must have calls. */
const struct tier *lengths_at(const struct lengths *lengths,
			      unsigned int percent);
uint64_t lengths_resolution(const struct lengths *lengths);

/* The calls of the named functions, with the slowest of them. */
struct survey {
	/* Set by the caller. @only is a call's number, or 0. */
	size_t most_slowest;
	uint64_t only;
	struct lengths lengths;
	/* The slowest first. */
	DECLARE_VEC(struct cst_call) slowest;
	uint64_t least_slow;
	/* The one with the most instructions, which a few page faults can keep from those. */
	struct cst_call busiest;
	uint64_t instructions;
	enum time_unit unit;
};

/* Of the part's @within. Says why if it fails, or finds none. survey_release() must follow. */
int survey_take(struct survey *survey, struct cst_capture *capture,
		const struct cst_part *part);
void survey_release(struct survey *survey);

#endif /* CST_LENGTHS_H */
