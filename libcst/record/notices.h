/* SPDX-License-Identifier: MIT */
/* Saving the code of the processes that a session follows, while they wait for that. */
#ifndef CST_NOTICES_H
#define CST_NOTICES_H

#include "filter-plan.h"
#include "writable.h"

struct notices {
	/* Set by the caller. */
	struct cst_session *session;
	struct code_store *store;
	struct planner *planner;
	struct watches watches;

	/* When the last notice was given back, and up to when a process may not have waited. */
	uint64_t progress_ns;
	uint64_t doubt_until_ns;
	/* No followed thread is left. */
	bool ended;
	bool lost;
	bool failed;
};

/* Takes all the notices that there are. */
void notices_drain(struct notices *notices);

#endif /* CST_NOTICES_H */
