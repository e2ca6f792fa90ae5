/* SPDX-License-Identifier: MIT */
/* Where a capture's story ends: at a crash, at a trigger, or simply last. */
#ifndef CST_ENDING_H
#define CST_ENDING_H

#include "history.h"

struct ending {
	/* Its signal is 0 if no process was killed. */
	struct cst_record_death death;
	size_t nr_crashes;
	const struct flow_thread *thread;
	/* The thread's last range, and the exception after that; or NULL. */
	const struct step *range;
	const struct step *exception;
	/* Its last instruction, which the exception may have kept from running; and that one's step. */
	struct standing standing;
	const struct step *step;
	/* What could not be read, written or run. */
	uint64_t bad_address;
	bool has_bad_address;
	/* For a death: whether the trace goes on to it. */
	bool is_reached;
};

/* Before the flow runs. */
void ending_prepare(struct ending *ending, const struct flow *flow);
/* After it has. Says why if the history has no instruction of the thread. */
int ending_find(struct ending *ending, const struct history *history,
		const struct flow *flow);

#endif /* CST_ENDING_H */
