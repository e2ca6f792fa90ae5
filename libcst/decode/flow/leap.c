// SPDX-License-Identifier: MIT
/*
 * Where a throw, a longjmp or a switch of coroutines leads.
 *
 * The trace has the address but not the stack pointer, and in recursive code or among
 * coroutines many frames can go on at one address. For a throw, the program's own tables
 * say which of them catches. For the rest, each frame that has called setjmp there, or
 * that waits for a return to there, is a candidate. What the thread does next rules out
 * those whose callers it does not return to.
 */
#include "thread.h"
#include "unwind.h"

/* Beyond this, the stack that was left first is forgotten. */
#define MAX_PARKED 1024
/* How far down a parked stack the place to go on is looked for. */
#define PARKED_FRAMES 64
/* Between a longjmp and the function that loads the stack pointer. */
#define LONGJMP_FRAMES 4

struct candidate {
	struct stack *stack;
	/* The frame that would go on, and the one that would be running by now; or 0. */
	size_t depth;
	size_t reached;
	bool by_setjmp;
};

struct candidates {
	struct candidate *items;
	size_t count;
	size_t room;
};

static size_t find_catcher(const struct stack *stack,
			   const struct arrival *arrival)
{
	const struct symbol *function = arrival->function, *caller;
	uint64_t pad = function->address + arrival->offset;
	size_t depth = stack->frames.count, left = SEARCH_FRAMES;
	uint64_t address;

	while (depth && left--) {
		address = stack_at(stack, depth)->return_address;
		depth = stack_caller(stack, depth);
		caller = depth ? stack_at(stack, depth)->function : NULL;
		if (address && caller && caller->image == function->image &&
		    unwind_landing_pad(function->image,
				       address - 1 - arrival->address + pad) ==
			    pad)
			return depth;
	}
	return 0;
}

static void add(struct candidates *all, struct stack *stack, size_t depth,
		bool by_setjmp)
{
	*vec_push(all) = (struct candidate){ stack, depth, depth, by_setjmp };
}

static void add_setjmps(struct candidates *all, struct stack *stack,
			const struct arrival *arrival, size_t left)
{
	const struct frame *frame;
	size_t depth;

	for (depth = stack->frames.count; depth && left; depth--, left--) {
		frame = stack_at(stack, depth);
		if (frame->setjmp_address == arrival->address ||
		    (frame->setjmp_address == SEVERAL_SETJMPS &&
		     frame->function == arrival->function))
			add(all, stack, depth, true);
	}
}

/* A call that never returns can end a function, and so "return" to the entry of the next. */
static void add_return(struct candidates *all, struct stack *stack,
		       const struct arrival *arrival, size_t most)
{
	size_t depth = stack_find_return(stack, arrival->address, false, most);

	if (depth && !arrival->at_entry)
		add(all, stack, stack_caller(stack, depth), false);
}

/*
 * The likeliest comes first. Handlers nest, so a longjmp goes to the innermost; schedulers
 * are fair, so a switch goes to the coroutine that has waited longest.
 */
static struct candidates find_candidates(const struct thread *thread,
					 const struct arrival *arrival)
{
	struct candidates all = {};

	add_setjmps(&all, thread->stack, arrival, SEARCH_FRAMES);
	vec_for_each(stack, thread->parked) {
		add_setjmps(&all, *stack, arrival, PARKED_FRAMES);
		add_return(&all, *stack, arrival, PARKED_FRAMES);
	}
	add_return(&all, thread->stack, arrival, SEARCH_FRAMES);
	return all;
}

static bool agrees(struct candidate *candidate, uint64_t address)
{
	const struct stack *stack = candidate->stack;
	size_t depth = candidate->reached;

	if (!depth || !stack_at(stack, depth)->return_address ||
	    stack_caller(stack, depth) <= stack->floor) {
		candidate->reached = 0;
		return true;
	}
	candidate->reached = stack_caller(stack, depth);
	return stack_at(stack, depth)->return_address == address;
}

/* The frame that went on has returned to @address. Returns whether more can be learnt. */
static bool rule_out(struct candidates *all, uint64_t address)
{
	bool more = false;
	size_t kept = 0;

	vec_for_each(candidate, all) {
		if (!agrees(candidate, address))
			continue;
		more |= candidate->reached > 0;
		all->items[kept++] = *candidate;
	}
	all->count = kept;
	return more;
}

static bool leaps_again(struct view *view, const struct waiter *range)
{
	uint64_t offset;

	return (range->branch == BRANCH_RETURN ||
		range->branch == BRANCH_INDIRECT_JUMP) &&
	       role_of(view_symbol(view, range->address, &offset)) >=
		       ROLE_UNWINDER;
}

/* It stops where calls and returns may no longer pair up. */
static void look_ahead(struct candidates *all, struct view *view,
		       const struct ahead *ahead)
{
	bool returned = false, hidden = false;
	const struct waiter *at;
	uint64_t resumes = 0;
	size_t calls = 0;

	for (at = ahead->next; at < ahead->end; at++) {
		if (!at->last_bytes && at->number != ELEMENT_EXCEPTION) {
			hidden |= waiter_is_break(at);
			continue;
		}
		if ((hidden && at->address != resumes) ||
		    (returned && !rule_out(all, at->address)))
			return;
		hidden = false;
		returned = false;
		resumes = at->last_bytes ? 0 : at->address;
		if (leaps_again(view, at))
			return;
		if (at->branch == BRANCH_CALL)
			calls++;
		else if (at->branch == BRANCH_RETURN && calls)
			calls--;
		else if (at->branch == BRANCH_RETURN)
			returned = true;
	}
}

/* How many frames, from the ones that would go on, are of the same functions. */
static size_t frames_in_common(const struct candidate *one,
			       const struct candidate *other)
{
	size_t count = 0,
	       most = MIN(one->depth - MIN(one->depth, one->stack->floor),
			  other->depth - MIN(other->depth, other->stack->floor));

	while (count < most &&
	       stack_at(one->stack, one->depth - count)->function ==
		       stack_at(other->stack, other->depth - count)->function)
		count++;
	return count;
}

/*
 * Whichever of the parked stacks runs on, the others wait. So where they differ, the
 * callers of each one are unknown from now on. Returns whether any were known.
 */
static bool doubt_differences(const struct thread *thread,
			      const struct candidates *all)
{
	size_t common = SIZE_MAX;
	bool doubted = false;

	vec_for_each(candidate, all)
		if (candidate->stack != thread->stack)
			common = MIN(common,
				     frames_in_common(all->items, candidate));
	vec_for_each(candidate, all) {
		if (candidate->stack == thread->stack ||
		    candidate->depth <= candidate->stack->floor + common)
			continue;
		candidate->stack->floor = candidate->depth - common;
		candidate->stack->unchanged = 0;
		doubted = true;
	}
	return doubted;
}

static void unpark(struct parked *parked, size_t index)
{
	memmove(parked->items + index, parked->items + index + 1,
		(--parked->count - index) * vec_item_bytes(parked));
}

static void switch_to(struct thread *thread, struct stack *stack,
		      struct arrival *arrival)
{
	struct parked *parked = thread->parked;

	if (stack == thread->stack)
		return;
	vec_for_each(item, parked) {
		if (*item == stack) {
			unpark(parked, item - parked->items);
			break;
		}
	}
	if (parked->count == MAX_PARKED) {
		arrival->dropped = *parked->items;
		unpark(parked, 0);
	}
	*vec_push(parked) = thread->stack;
	thread->stack = stack;
}

static void go_on_at(struct stack *stack, size_t depth,
		     const struct symbol *function)
{
	stack_unwind(stack, depth);
	if (stack_top(stack))
		stack_move_to(stack, function);
	else
		stack_push(stack, function, 0);
}

/* Returns how many candidates there were, and if one is left, goes on there. */
static size_t choose(struct thread *thread, struct view *view,
		     struct arrival *arrival, const struct ahead *ahead,
		     bool *chosen)
{
	struct candidates all = find_candidates(thread, arrival);
	struct candidate first = all.count ? *all.items : (struct candidate){};
	size_t count = all.count;

	if (count > 1 || (count && first.stack != thread->stack) ||
	    (count && !first.by_setjmp && thread_is_leaping(thread)))
		look_ahead(&all, view, ahead);
	if (all.count && all.items->stack != thread->stack)
		arrival->unsure = doubt_differences(thread, &all);
	if (all.count)
		first = *all.items;
	*chosen = all.count || first.by_setjmp;
	if (*chosen) {
		switch_to(thread, first.stack, arrival);
		go_on_at(first.stack, first.depth, arrival->function);
	}
	release(all.items);
	return count;
}

/* Whether the frames that it leaves are gone, as against waiting to be resumed. */
static bool abandons(const struct thread *thread)
{
	const struct stack *stack = thread->stack;
	enum stack_role role = role_of(stack_top(stack)->function);
	size_t depth = stack->frames.count, left = LONGJMP_FRAMES;
	const struct symbol *function;

	for (; depth && left; depth--, left--) {
		function = stack_at(stack, depth)->function;
		if (function && strstr(function->name, "longjmp"))
			return true;
	}
	return role == ROLE_UNWINDER ||
	       (role == ROLE_TASK_SWITCHER && thread->is_one_task);
}

bool thread_leap(struct thread *thread, struct view *view,
		 struct arrival *arrival, const struct ahead *ahead)
{
	const struct symbol *function = arrival->function;
	struct stack *stack = thread->stack;
	bool chosen = false, throws, is_new = false;
	size_t depth = 0;

	if (function == stack_top(stack)->function &&
	    thread->branch != BRANCH_RETURN)
		return false;
	throws = role_of(stack_top(stack)->function) == ROLE_UNWINDER;
	if (function && throws)
		depth = find_catcher(stack, arrival);
	if (!depth)
		is_new = choose(thread, view, arrival, ahead, &chosen) ||
			 arrival->at_entry;
	if (chosen)
		return true;
	if (!depth && !is_new && function)
		depth = (throws ? 0 : find_catcher(stack, arrival)) ?:
				stack_find_function(stack, function);
	if (depth || abandons(thread)) {
		go_on_at(stack, depth, function);
		return true;
	}
	if (thread->branch != BRANCH_RETURN && !thread_is_leaping(thread))
		return false;
	switch_to(thread, allocate(struct stack), arrival);
	stack_push(thread->stack, function, 0);
	arrival->entered = arrival->at_entry;
	return true;
}
