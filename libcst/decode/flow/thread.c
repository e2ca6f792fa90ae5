// SPDX-License-Identifier: MIT
/*
 * The call stack is rebuilt from the branches alone. Calls and returns need
 * not pair up, so each arrival is checked against the function that it is in.
 */
#include "thread.h"

/* A system call that restarts returns to the instruction that made it. */
#define SYSCALL_BYTES	  4
#define T32_SYSCALL_BYTES 2
/* From the scheduler to where the driver switches a trace unit off. */
#define SWITCH_FRAMES 32

static bool return_to(struct stack *stack, uint64_t address, bool exception)
{
	size_t depth =
		stack_find_return(stack, address, exception, SEARCH_FRAMES);

	if (depth)
		stack_unwind(stack, stack_caller(stack, depth));
	return depth;
}

static void end_chain(struct stack *stack)
{
	if (stack_top(stack))
		stack_unwind(stack, stack_caller(stack, stack->frames.count));
}

static bool knows_caller(const struct stack *stack)
{
	return stack_top(stack) && stack_top(stack)->return_address &&
	       stack_caller(stack, stack->frames.count) > stack->floor;
}

/* A handler returns to a trampoline, which an outer one may be in too. */
static void go_on_in(struct stack *stack, const struct symbol *function)
{
	if (!stack_top(stack))
		stack_push(stack, function, 0);
	else if (unlikely(stack_top(stack)->function != function))
		stack_land(stack, function);
}

static void follow_return(struct thread *thread, struct view *view,
			  struct arrival *arrival, const struct ahead *ahead)
{
	struct stack *stack = thread->stack;

	if (knows_caller(stack) && thread_leap(thread, view, arrival, ahead))
		return;
	if (!return_to(stack, arrival->address, false))
		end_chain(stack);
	go_on_in(stack, arrival->function);
}

static void follow_branch(struct thread *thread, struct view *view,
			  struct arrival *arrival, const struct ahead *ahead)
{
	struct stack *stack = thread->stack;
	const struct frame *top = stack_top(stack);
	bool indirect = thread->branch != BRANCH_JUMP;

	if (thread->branch == BRANCH_CALL) {
		stack_push(stack, arrival->function, thread->after);
		arrival->entered = true;
	} else if (!top) {
		stack_push(stack, arrival->function, 0);
		arrival->entered = arrival->at_entry &&
				   thread->branch != BRANCH_RETURN;
	} else if (unlikely(thread_is_leaping(thread)) &&
		   thread_leap(thread, view, arrival, ahead)) {
		return;
	} else if (indirect && top->return_address == arrival->address &&
		   (thread->branch == BRANCH_RETURN ||
		    (top->function != arrival->function && !arrival->at_entry))) {
		end_chain(stack);
		go_on_in(stack, arrival->function);
	} else if (thread->branch == BRANCH_RETURN) {
		follow_return(thread, view, arrival, ahead);
	} else if (indirect && arrival->at_entry &&
		   top->function == arrival->function) {
		/* A direct jump to its own entry can be a loop, and counts as one. */
		stack_tail_call(stack, arrival->function);
		arrival->entered = true;
	} else if (!indirect || arrival->at_entry ||
		   top->function == arrival->function || top->resolves ||
		   role_of(top->function) == ROLE_STUB ||
		   !thread_leap(thread, view, arrival, ahead)) {
		arrival->entered =
			stack_jump(stack, arrival->function, arrival->at_entry);
	}
}

static size_t innermost_exception(const struct stack *stack)
{
	size_t depth = stack->frames.count;

	while (depth && !stack_at(stack, depth)->exception)
		depth--;
	return depth;
}

/* The kernel or a handler has moved the place at which an interrupted function goes on. */
static bool resume_elsewhere(struct stack *stack, const struct symbol *function)
{
	size_t depth = stack_find_function(stack, function);

	if (!depth || depth == stack->frames.count ||
	    !stack_at(stack, depth + 1)->exception)
		return false;
	stack_unwind(stack, depth);
	return true;
}

/* Where code without symbols, or a 32-bit kernel, enters a handler cannot be checked. */
static bool may_be_handler(const struct symbol *function)
{
	return !function || !function->bytes || *function->image->path != '/';
}

/*
 * After an exception, a thread goes on where it was, or starts a handler: the
 * kernel's, or one for a signal. After hidden code, it has been called back or
 * returned to.
 */
static void resume(struct thread *thread, struct arrival *arrival)
{
	const struct symbol *function = arrival->function;
	struct stack *stack = thread->stack;
	uint64_t address = arrival->address;

	if (return_to(stack, address, true) ||
	    return_to(stack, address + SYSCALL_BYTES, true) ||
	    return_to(stack, address + T32_SYSCALL_BYTES, true)) {
		if (!stack_top(stack) || stack_top(stack)->function != function)
			stack_land(stack, function);
	} else if (arrival->at_entry || thread->transfer == TRANSFER_EXCEPTION) {
		stack_push(stack, function, 0);
		arrival->entered = arrival->at_entry;
	} else if (thread->transfer != TRANSFER_RESUME) {
		return_to(stack, address, false);
		stack_land(stack, function);
	} else if (!resume_elsewhere(stack, function)) {
		if (!may_be_handler(function))
			stack_doubt(stack);
		stack_push(stack, function, 0);
	}
}

static void note_setjmp(struct stack *stack)
{
	size_t depth = stack_caller(stack, stack->frames.count);
	uint64_t address = stack_top(stack)->return_address;
	struct frame *caller = depth ? stack_at(stack, depth) : NULL;

	if (caller && address && caller->setjmp_address != address)
		caller->setjmp_address =
			caller->setjmp_address ? SEVERAL_SETJMPS : address;
}

struct arrival thread_arrive(struct thread *thread, struct view *view,
			     uint64_t address, const struct ahead *ahead)
{
	struct arrival arrival = { .address = address };
	struct stack *stack = thread->stack;

	arrival.function = view_symbol(view, address, &arrival.offset);
	arrival.at_entry = arrival.function && arrival.function->bytes &&
			   !arrival.offset;
	if (thread->transfer == TRANSFER_BRANCH &&
	    thread->branch == BRANCH_EXCEPTION_RETURN)
		thread_return_from_exception(thread);
	arrival.branched = thread->transfer == TRANSFER_BRANCH;
	arrival.filtered = thread->transfer == TRANSFER_HIDDEN;

	if (arrival.branched)
		follow_branch(thread, view, &arrival, ahead);
	else if (thread->transfer != TRANSFER_NONE)
		resume(thread, &arrival);
	else if (stack_top(stack))
		stack_move_to(stack, arrival.function);
	thread->transfer = TRANSFER_NONE;

	stack = thread->stack;
	if (stack_top(stack) && stack_top(stack)->links &&
	    !stack_top(stack)->jumped_from)
		stack_top(stack)->jumped_from = thread->from;
	/* Where the thread is, is known. */
	if (unlikely(stack->floor && stack->floor == stack->frames.count))
		stack->floor--;
	if (arrival.entered &&
	    unlikely(role_of(arrival.function) == ROLE_SETJMP))
		note_setjmp(stack);
	if ((arrival.at_entry && arrival.function->is_root) ||
	    (thread->root_address && address == thread->root_address)) {
		arrival.reentered = arrival.entered && stack->root_depth &&
				    stack->frames.count > stack->root_depth;
		stack->root_depth = stack->root_depth ?: stack->frames.count;
	}
	return arrival;
}

void thread_take_exception(struct thread *thread, uint64_t return_address)
{
	*vec_push(&thread->stack->frames) = (struct frame){
		.return_address = return_address,
		.exception = true,
	};
	thread->transfer = TRANSFER_EXCEPTION;
}

/* The handler's frames end here, wherever it returns to. */
void thread_return_from_exception(struct thread *thread)
{
	stack_unwind(thread->stack, innermost_exception(thread->stack));
	thread->transfer = TRANSFER_RESUME;
}

void thread_lose_sight(struct thread *thread, enum transfer how)
{
	const struct frame *top = stack_top(thread->stack);

	if (thread->transfer == TRANSFER_BRANCH) {
		if (thread->branch == BRANCH_EXCEPTION_RETURN)
			thread_return_from_exception(thread);
		/* After a tail call, only a return to a caller that is seen would show. */
		else if (thread->branch == BRANCH_RETURN ||
			 (thread->branch != BRANCH_CALL && top &&
			  !top->return_address))
			end_chain(thread->stack);
	}
	/* That a handler is hidden is no news: the exception has said it. */
	if (how == TRANSFER_HIDDEN && (thread->transfer == TRANSFER_EXCEPTION ||
				       thread->transfer == TRANSFER_RESUME))
		thread->transfer = TRANSFER_RESUME;
	else if (thread->transfer != TRANSFER_UNKNOWN)
		thread->transfer = how;
}

void thread_lose_track(struct thread *thread, enum transfer how)
{
	if (thread->transfer == TRANSFER_BRANCH &&
	    thread->branch == BRANCH_RETURN)
		end_chain(thread->stack);
	stack_doubt(thread->stack);
	thread->transfer = how;
}

/* The task comes back by another way through perf and the driver, which ends in the same place. */
void thread_switch_out(struct thread *thread)
{
	struct stack *stack = thread->stack;
	size_t depth = stack->frames.count, left = SWITCH_FRAMES;
	const struct symbol *function;

	for (; depth && left && !stack_at(stack, depth)->exception;
	     depth--, left--) {
		function = stack_at(stack, depth)->function;
		if (function && !strcmp(function->name, "__schedule")) {
			stack_unwind(stack, depth);
			thread->transfer = TRANSFER_HIDDEN;
			return;
		}
	}
}

void thread_inherit(struct thread *child, const struct thread *parent)
{
	struct stack *stack = child->stack;

	thread_forget(child);
	vec_for_each(frame, &parent->stack->frames)
		*vec_push(&stack->frames) = *frame;
	stack->floor = parent->stack->floor;
	stack->root_depth = parent->stack->root_depth;
	stack->assume_inside = parent->stack->assume_inside;
	if (parent->transfer == TRANSFER_EXCEPTION ||
	    parent->transfer == TRANSFER_RESUME)
		child->transfer = TRANSFER_RESUME;
	child->epoch = parent->epoch;
}

void thread_forget(struct thread *thread)
{
	stack_unwind(thread->stack, 0);
	thread->stack->assume_inside = false;
	thread->transfer = TRANSFER_UNKNOWN;
}
