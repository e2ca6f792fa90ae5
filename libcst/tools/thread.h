/* SPDX-License-Identifier: MIT */
/* One thread's path through its code: its branches, calls and stack. */
#ifndef CST_THREAD_H
#define CST_THREAD_H

#include "engine.h"

struct frame {
	/* NULL where no code is known, and in an exception's frame. */
	const struct symbol *function;
	/* 0 if the call was not seen. */
	uint64_t return_address;
	bool exception;
};

/* How the thread gets to its next instruction, if not by a branch. */
enum transfer {
	TRANSFER_NONE,
	TRANSFER_BRANCH,
	/* Into or out of an exception. */
	TRANSFER_EXCEPTION,
	/* Through code that a filter hid. */
	TRANSFER_HIDDEN,
	/* Through trace that is missing, or from before the trace began. */
	TRANSFER_UNKNOWN,
};

struct thread {
	uint32_t pid;
	uint32_t tid;
	uint32_t epoch;
	DECLARE_VEC(struct frame) stack;
	/* No frame up to this depth has changed since the caller last set it. */
	size_t unchanged;
	enum transfer transfer;
	/* For TRANSFER_BRANCH: its kind and address, and the one after it. */
	enum branch branch;
	uint64_t from;
	uint64_t after;
	/* Whether only the roots and their callees count. Format 1 gives its root's entry. */
	bool confined;
	uint64_t root_address;
	/* The depth of the outermost root's frame, or 0. */
	size_t root_depth;
	/* Whether to count it as inside although no entry was seen. */
	bool assume_inside;
};

/* What happened as a thread arrived at an address. */
struct arrival {
	/* A branch from thread->from led here. */
	bool branched;
	/* Hidden code ran first. */
	bool filtered;
	/* The function here was entered. */
	bool entered;
	/* That is the --function, and the thread was inside it already. */
	bool reentered;
	const struct symbol *function;
	uint64_t offset;
};

struct arrival thread_arrive(struct thread *thread, struct view *view,
			     uint64_t address);

static inline void thread_leave_range(struct thread *thread,
				      const struct element *range)
{
	thread->branch = range->branch;
	thread->from = range->last;
	thread->after = range->end;
	thread->transfer = range->branch == BRANCH_EXCEPTION_RETURN ?
				   TRANSFER_EXCEPTION :
			   range->branch != BRANCH_NONE ? TRANSFER_BRANCH :
							  TRANSFER_NONE;
}

void thread_take_exception(struct thread *thread, uint64_t return_address);
void thread_return_from_exception(struct thread *thread);
/* @how is TRANSFER_HIDDEN or TRANSFER_UNKNOWN. */
void thread_lose_track(struct thread *thread, enum transfer how);

/* Whether what it does now is part of what the user asked for. */
static inline bool thread_inside(const struct thread *thread)
{
	return !thread->confined || thread->root_depth || thread->assume_inside;
}

/* A child begins on its parent's stack, and so inside the same function. */
void thread_inherit(struct thread *child, const struct thread *parent);
void thread_forget(struct thread *thread);

#endif /* CST_THREAD_H */
