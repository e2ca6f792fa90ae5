// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The log of calls in user mode. It goes by the stack pointer, which no trace has, so it
 * needs to know nothing of tail calls, longjmp or exceptions.
 *
 * A function that makes a call has moved the stack pointer down, to save its own return
 * address. So a call is over once the pointer is back where it was when the call was made.
 * A function can also be there just before it jumps on to another, but then that is the
 * only call that would end.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "board.h"

#define EXECVE	  221
#define EXECVE_32 11

/* The stack pointer when it was made, and its return address. */
struct call {
	u64 sp, after;
};

struct call_stack {
	u32 thread;
	struct call *calls;
	size_t depth, room;
	/* Where an execve would return if it failed, or 0. */
	u64 after_exec;
	struct call_stack *next;
};

static struct call_stack *stack_of(u32 thread)
{
	static struct call_stack *all;
	struct call_stack *stack = all;

	while (stack && stack->thread != thread)
		stack = stack->next;
	if (!stack) {
		stack = calloc(1, sizeof(*stack));
		if (!stack)
			abort();
		*stack = (struct call_stack){ .thread = thread, .next = all };
		all = stack;
	}
	return stack;
}

static void unwind(struct call_stack *stack, unsigned int cpu, size_t depth)
{
	if (depth == stack->depth)
		return;
	stack->depth = depth;
	fprintf(board.log, "X %u %u %" PRIu64 " %zu\n", cpu, stack->thread,
		vboard_host_time_ns(), depth);
}

static void enter(struct call_stack *stack, unsigned int cpu,
		  const struct vboard_event *event)
{
	if (stack->depth == stack->room) {
		stack->room = 2 * stack->room + 64;
		stack->calls = reallocarray(stack->calls, stack->room,
					    sizeof(*stack->calls));
		if (!stack->calls)
			abort();
	}
	stack->calls[stack->depth++] =
		(struct call){ event->sp, event->from + event->bytes };
	fprintf(board.log, "C %u %u %" PRIu64 " %zu %" PRIx64 " %" PRIx64 "\n",
		cpu, stack->thread, vboard_host_time_ns(), stack->depth,
		event->from + event->bytes, event->to);
}

static void follow_branch(struct call_stack *stack, unsigned int cpu,
			  const struct vboard_event *event)
{
	size_t depth = stack->depth;

	while (depth && stack->calls[depth - 1].sp < event->sp)
		depth--;
	if (depth && stack->calls[depth - 1].sp == event->sp &&
	    (event->links || depth < stack->depth ||
	     event->to == stack->calls[depth - 1].after))
		depth--;
	/* A 32-bit POP is reported before it has moved the pointer. */
	else if (depth && event->from_isa != VBOARD_A64 && !event->links &&
		 event->to == stack->calls[depth - 1].after)
		depth--;
	unwind(stack, cpu, depth);
	if (event->links)
		enter(stack, cpu, event);
}

void calls_log(unsigned int cpu, const struct vboard_event *event)
{
	struct call_stack *stack;

	if (event->from_el && event->to_el)
		return;
	stack = stack_of(event->thread);
	if (event->type == VBOARD_EVENT_EXCEPTION) {
		if (event->exception == VBOARD_SVC &&
		    event->syscall ==
			    (event->from_isa == VBOARD_A64 ? EXECVE : EXECVE_32))
			stack->after_exec = event->from;
	} else if (event->type == VBOARD_EVENT_RETURN) {
		if (stack->after_exec && event->to != stack->after_exec) {
			unwind(stack, cpu, 0);
			fprintf(board.log, "P %u %u\n", cpu, stack->thread);
		}
		stack->after_exec = 0;
	} else if (event->type == VBOARD_EVENT_INDIRECT || event->links) {
		follow_branch(stack, cpu, event);
	}
}
