// SPDX-License-Identifier: MIT
/*
 * The call stack is rebuilt from the branches alone. Calls and returns need
 * not pair up, so each arrival is checked against the function that it is in.
 */
#include "symbol-match.h"
#include "thread.h"

/* A system call that restarts returns to the instruction that made it. */
#define SYSCALL_BYTES	  4
#define T32_SYSCALL_BYTES 2
/* Bounds the work of an arrival; no return passes over more frames. */
#define SEARCH_FRAMES 4096

static void unwind(struct thread *thread, size_t depth)
{
	thread->stack.count = depth;
	thread->unchanged = MIN(thread->unchanged, depth);
	if (depth < thread->root_depth)
		thread->root_depth = 0;
}

static void push(struct thread *thread, const struct symbol *function,
		 uint64_t return_address)
{
	*vec_push(&thread->stack) =
		(struct frame){ function, return_address, false };
}

static struct frame *top_function(struct thread *thread)
{
	struct frame *top = thread->stack.count ? vec_last(&thread->stack) :
						  NULL;

	return top && !top->exception ? top : NULL;
}

static void replace_top(struct thread *thread, const struct symbol *function)
{
	vec_last(&thread->stack)->function = function;
	thread->unchanged = MIN(thread->unchanged, thread->stack.count - 1);
}

/* The depth of the topmost frame like @wanted in the fields it sets, or 0. */
static size_t find(const struct thread *thread, struct frame wanted)
{
	size_t depth = thread->stack.count, left = SEARCH_FRAMES;
	const struct frame *frame;

	for (; depth && left; depth--, left--) {
		frame = &thread->stack.items[depth - 1];
		if (frame->exception == wanted.exception &&
		    (wanted.function ?
			     frame->function == wanted.function :
			     frame->return_address == wanted.return_address))
			return depth;
	}
	return 0;
}

/* Makes @function the top frame, where no call or return explains it. */
static void land(struct thread *thread, const struct symbol *function)
{
	size_t depth = 0;

	if (function)
		depth = find(thread, (struct frame){ .function = function });
	if (depth)
		unwind(thread, depth);
	else if (function || !top_function(thread))
		push(thread, function, 0);
}

static bool return_to(struct thread *thread, uint64_t address, bool exception)
{
	size_t depth = find(thread, (struct frame){ NULL, address, exception });

	if (depth)
		unwind(thread, depth - 1);
	return depth;
}

static void pop_function(struct thread *thread)
{
	if (top_function(thread))
		unwind(thread, thread->stack.count - 1);
}

static bool is_cold_part(const struct symbol *function)
{
	return symbol_is_cold_part(function->name);
}

/* Returns whether the jump enters a function: a tail call, or a PLT stub. */
static bool jump(struct thread *thread, const struct symbol *function,
		 bool at_entry)
{
	struct frame *top = top_function(thread);

	if (top && top->function == function)
		return false;
	if (top && !at_entry && thread->branch == BRANCH_INDIRECT_JUMP &&
	    function && function->bytes && !is_cold_part(function) &&
	    !(top->function && is_cold_part(top->function))) {
		struct frame wanted = { .function = function };

		/* A longjmp or a throw, perhaps to before the trace began. */
		if (!find(thread, wanted))
			unwind(thread, 0);
		land(thread, function);
		return false;
	}
	if (top)
		replace_top(thread, function);
	else
		push(thread, function, 0);
	return at_entry && !is_cold_part(function);
}

static bool follow_branch(struct thread *thread, uint64_t address,
			  const struct symbol *function, bool at_entry)
{
	if (thread->branch == BRANCH_CALL) {
		push(thread, function, thread->after);
		return true;
	}
	if (thread->branch != BRANCH_RETURN)
		return jump(thread, function, at_entry);
	if (!return_to(thread, address, false))
		pop_function(thread);
	/* A handler returns to a trampoline, which an outer one may be in too. */
	if (top_function(thread))
		land(thread, function);
	else
		push(thread, function, 0);
	return false;
}

/*
 * After an exception, a thread goes on where it was, or starts a handler: the
 * kernel's, or one for a signal. After hidden code, it has been called back or
 * returned to.
 */
static bool resume(struct thread *thread, uint64_t address,
		   const struct symbol *function, bool at_entry)
{
	if (return_to(thread, address, true) ||
	    return_to(thread, address + SYSCALL_BYTES, true) ||
	    return_to(thread, address + T32_SYSCALL_BYTES, true)) {
		land(thread, function);
		return false;
	}
	if (at_entry ||
	    (thread->transfer == TRANSFER_EXCEPTION && !top_function(thread))) {
		push(thread, function, 0);
		return at_entry;
	}
	return_to(thread, address, false);
	land(thread, function);
	return false;
}

struct arrival thread_arrive(struct thread *thread, struct view *view,
			     uint64_t address)
{
	enum transfer transfer = thread->transfer;
	bool entered = false, reentered = false;
	uint64_t offset;
	const struct symbol *function = view_symbol(view, address, &offset);
	bool at_entry = function && function->bytes && !offset;

	if (transfer == TRANSFER_BRANCH)
		entered = follow_branch(thread, address, function, at_entry);
	else if (transfer != TRANSFER_NONE)
		entered = resume(thread, address, function, at_entry);
	else if (top_function(thread) &&
		 top_function(thread)->function != function)
		replace_top(thread, function);
	thread->transfer = TRANSFER_NONE;

	if ((at_entry && function->is_root) ||
	    (thread->root_address && address == thread->root_address)) {
		reentered = entered && thread->root_depth &&
			    thread->stack.count > thread->root_depth;
		thread->root_depth = thread->root_depth ?: thread->stack.count;
	}
	return (struct arrival){
		.branched = transfer == TRANSFER_BRANCH,
		.filtered = transfer == TRANSFER_HIDDEN,
		.entered = entered,
		.reentered = reentered,
		.function = function,
		.offset = offset,
	};
}

void thread_take_exception(struct thread *thread, uint64_t return_address)
{
	*vec_push(&thread->stack) = (struct frame){
		.return_address = return_address,
		.exception = true,
	};
	thread->transfer = TRANSFER_EXCEPTION;
}

void thread_return_from_exception(struct thread *thread)
{
	thread->transfer = TRANSFER_EXCEPTION;
}

void thread_lose_track(struct thread *thread, enum transfer how)
{
	if (thread->transfer == TRANSFER_BRANCH &&
	    thread->branch == BRANCH_RETURN)
		pop_function(thread);
	/* That a handler is hidden is no news: the exception has said it. */
	if (how == TRANSFER_UNKNOWN || thread->transfer == TRANSFER_NONE ||
	    thread->transfer == TRANSFER_BRANCH)
		thread->transfer = how;
}

void thread_inherit(struct thread *child, const struct thread *parent)
{
	thread_forget(child);
	vec_for_each(frame, &parent->stack)
		*vec_push(&child->stack) = *frame;
	child->transfer = parent->transfer == TRANSFER_EXCEPTION ?
				  TRANSFER_EXCEPTION :
				  TRANSFER_UNKNOWN;
	child->epoch = parent->epoch;
	child->root_depth = parent->root_depth;
	child->assume_inside = parent->assume_inside;
}

void thread_forget(struct thread *thread)
{
	unwind(thread, 0);
	thread->transfer = TRANSFER_UNKNOWN;
	thread->assume_inside = false;
}
