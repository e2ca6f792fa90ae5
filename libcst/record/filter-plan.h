/* SPDX-License-Identifier: MIT */
/* The filters of each process: those that save trace, and provably lose nothing. */
#ifndef CST_FILTER_PLAN_H
#define CST_FILTER_PLAN_H

#include "wishes.h"

/* The marks of the images that a process has mapped, at their addresses in it. */
struct plan {
	/* Their @reserved numbers their image. */
	struct marks marks;
	/* Its code has been changed, so nothing is proved of it. */
	bool patched;
	uint64_t cookie;
};

struct filters {
	struct cst_filter items[CST_MAX_FILTERS];
	unsigned int count;
	unsigned int comparators_left;
};

struct planner {
	const struct wishes *wishes;
	/* From enum cst_session_flags. */
	unsigned int flags;
	unsigned int comparators;
	/* That of a process with no code yet. Its cookie is 0. */
	struct plan first;
	/* The latest of those that the driver has been given, by their cookies. */
	DECLARE_VEC(struct plan) plans;
	uint64_t last_cookie;
	bool used_ranges;
};

/* Fails, saying why, if the places that must be in hardware do not fit. */
int planner_compose(struct planner *planner, const struct plan *plan,
		    struct filters *filters);

/*
 * Gives the process of a notice of code its filters. @marks is of the mapped image, with
 * offsets in its file for addresses; it may be NULL. Says why if it fails.
 */
int planner_answer(struct planner *planner, struct cst_session *session,
		   const struct cst_notice *notice, const struct marks *marks,
		   bool patched);
void planner_release(struct planner *planner);

#endif /* CST_FILTER_PLAN_H */
