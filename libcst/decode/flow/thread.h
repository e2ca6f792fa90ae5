/* SPDX-License-Identifier: MIT */
/* One thread's path through its code: its branches, calls and stack. */
#ifndef CST_THREAD_H
#define CST_THREAD_H

#include "pace.h"
#include "stack.h"

/* How the thread gets to its next instruction. */
enum transfer {
	TRANSFER_NONE,
	TRANSFER_BRANCH,
	/* Into the handler of an exception. */
	TRANSFER_EXCEPTION,
	/* Out of one, traced or not. */
	TRANSFER_RESUME,
	/* Through code that a filter hid. */
	TRANSFER_HIDDEN,
	/* Through code or trace that is missing, or from before the trace began. */
	TRANSFER_UNKNOWN,
};

struct thread {
	uint32_t pid;
	uint32_t tid;
	uint32_t epoch;
	struct stack *stack;
	/* Shared with the other threads of its process. */
	struct parked *parked;
	/* Whether its trace is of one task, and not of whichever a CPU ran. */
	bool is_one_task;
	enum transfer transfer;
	/* For TRANSFER_BRANCH: its kind and address, and the one after it. */
	enum branch branch;
	uint64_t from;
	uint64_t after;
	/* Whether only the roots and their callees count. Format 1 gives its root's entry. */
	bool confined;
	uint64_t root_address;
};

/* Where a thread arrives, and what happened as it did. */
struct arrival {
	uint64_t address;
	const struct symbol *function;
	uint64_t offset;
	bool at_entry;
	/* A branch from thread->from led here. */
	bool branched;
	/* Hidden code ran first. */
	bool filtered;
	/* The function here was entered. */
	bool entered;
	/* That is the --function, and the thread was inside it already. */
	bool reentered;
	/* It is on one of several stacks, and the trace does not tell on which. */
	bool unsure;
	/* NULL, or a stack that will never be run on again, for the caller to free. */
	struct stack *dropped;
};

/* @ahead begins with the range or the element that arrives. */
struct arrival thread_arrive(struct thread *thread, struct view *view,
			     uint64_t address, const struct ahead *ahead);

static inline void thread_leave_range(struct thread *thread,
				      const struct element *range)
{
	thread->branch = range->branch;
	thread->from = range->last;
	thread->after = range->end;
	thread->transfer = range->branch != BRANCH_NONE ? TRANSFER_BRANCH :
							  TRANSFER_NONE;
}

/* Whether its next arrival is best judged by what comes after that. */
static inline bool thread_is_leaping(const struct thread *thread)
{
	const struct frame *top = stack_top(thread->stack);

	return (thread->branch == BRANCH_RETURN ||
		thread->branch == BRANCH_INDIRECT_JUMP) &&
	       thread->transfer == TRANSFER_BRANCH && top &&
	       role_of(top->function) >= ROLE_UNWINDER &&
	       !(role_of(top->function) == ROLE_TASK_SWITCHER &&
		 thread->is_one_task);
}

void thread_take_exception(struct thread *thread, uint64_t return_address);
void thread_return_from_exception(struct thread *thread);
/* Code that it calls or returns to cannot be followed. @how is one of the last two. */
void thread_lose_sight(struct thread *thread, enum transfer how);
/* Anything may happen to its stack before the next arrival. */
void thread_lose_track(struct thread *thread, enum transfer how);
/* Its trace in the kernel ends, as the scheduler switches to another task. */
void thread_switch_out(struct thread *thread);

/* Whether what it does now is part of what the user asked for. */
static inline bool thread_inside(const struct thread *thread)
{
	return !thread->confined || thread->stack->root_depth ||
	       thread->stack->assume_inside;
}

/* A child begins with its parent's frames, and so inside the same function. */
void thread_inherit(struct thread *child, const struct thread *parent);
void thread_forget(struct thread *thread);

/*
 * leap.c: for a return or a jump that does not go to the caller. Returns false, having
 * done nothing, if it may be an ordinary jump.
 */
bool thread_leap(struct thread *thread, struct view *view,
		 struct arrival *arrival, const struct ahead *ahead);

#endif /* CST_THREAD_H */
