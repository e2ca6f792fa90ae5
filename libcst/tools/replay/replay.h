/* SPDX-License-Identifier: MIT */
/*
 * Serving a capture to gdb.
 *
 * Each thread has a cursor, at the instruction that it runs next. A single step moves only its
 * own thread. "continue" moves all of them, in the order of the history.
 */
#ifndef CST_REPLAY_H
#define CST_REPLAY_H

#include "ending.h"

struct cursor {
	const struct flow_thread *thread;
	/* The index of a range in the history, and how far into that it is. */
	size_t step;
	uint32_t into;
};

struct replay {
	struct history history;
	struct ending ending;
	const struct capture *capture;
	struct view view;
	/* By the number of the thread. Those that are not in the history have no @thread. */
	DECLARE_VEC(struct cursor) cursors;
	struct cursor *current;
	DECLARE_VEC(uint64_t) breakpoints;
	bool aarch32;
};

enum stop_cause {
	STOP_STEP,
	STOP_BREAKPOINT,
	/* There is no more history that way. */
	STOP_END,
	STOP_GAP,
};

struct stop {
	enum stop_cause cause;
	/* For a gap, the step that says why. */
	const struct step *gap;
};

/* cursor.c. Keeps only the process of the ending, and puts each thread at its last instruction. */
void replay_begin(struct replay *replay);
void replay_release(struct replay *replay);
/* Each makes the thread that has stopped the current one. */
struct stop replay_step(struct replay *replay, struct cursor *cursor, bool back);
struct stop replay_continue(struct replay *replay, bool back);

static inline const struct step *cursor_step(const struct replay *replay,
					     const struct cursor *cursor)
{
	return &replay->history.steps.items[cursor->step];
}

/* remote.c: answers gdb until it goes. */
void replay_serve(struct replay *replay, int fd);

/* gdb.c: returns gdb's status, or -1. @options ends in NULL. */
int replay_in_gdb(struct replay *replay, char *const *options);

#endif /* CST_REPLAY_H */
