// SPDX-License-Identifier: MIT
#include "stack.h"

size_t stack_find_function(const struct stack *stack,
			   const struct symbol *function)
{
	size_t depth = stack->frames.count, left = SEARCH_FRAMES;

	for (; function && depth && left; depth--, left--)
		if (stack_at(stack, depth)->function == function)
			return depth;
	return 0;
}

size_t stack_find_return(const struct stack *stack, uint64_t address,
			 bool exception, size_t most_frames)
{
	size_t depth = stack->frames.count;

	for (; address && depth && most_frames; depth--, most_frames--)
		if (stack_at(stack, depth)->return_address == address &&
		    stack_at(stack, depth)->exception == exception)
			return depth;
	return 0;
}

static size_t find_in_chain(const struct stack *stack,
			    const struct symbol *function)
{
	size_t depth = stack->frames.count, caller = stack_caller(stack, depth);

	for (; depth > caller; depth--)
		if (stack_at(stack, depth)->function == function)
			return depth;
	return 0;
}

static void replace_top(struct stack *stack, const struct symbol *function)
{
	struct frame frame = *stack_top(stack);

	frame.function = function;
	frame.setjmp_address = 0;
	frame.inlined = NULL;
	frame.entered = 0;
	frame.note = 0;
	frame.jumped_from = 0;
	frame.is_wanted = false;
	stack_unwind(stack, stack->frames.count - 1);
	*vec_push(&stack->frames) = frame;
}

/* A call that the user has asked for lasts, with all its callees, until its caller goes on. */
static size_t kept_depth(const struct stack *stack)
{
	return MAX(stack->root_depth, stack->selected_depth);
}

static void add_link(struct stack *stack, const struct symbol *function,
		     bool loops)
{
	struct frame top = *stack_top(stack);

	if ((top.loops || top.links >= MAX_LINKS) &&
	    stack->frames.count > kept_depth(stack)) {
		replace_top(stack, function);
		return;
	}
	*vec_push(&stack->frames) = (struct frame){
		.function = function,
		.return_address = top.return_address,
		.links = top.links + 1,
		.by_jump = true,
		.loops = loops || top.loops,
	};
}

/* Into the middle of @function, or into a part of the function on top. */
void stack_move_to(struct stack *stack, const struct symbol *function)
{
	size_t depth = find_in_chain(stack, function);

	if (depth)
		stack_unwind(stack, depth);
	else
		add_link(stack, function, false);
}

/*
 * An interpreter's handlers jump to each other without end. So once a chain comes back to
 * one of its functions, all later ones are taken for callees of that one.
 */
void stack_tail_call(struct stack *stack, const struct symbol *function)
{
	size_t depth = stack_top(stack)->loops ? 0 :
						 find_in_chain(stack, function);

	if (depth)
		stack_unwind(stack, MAX(depth, MIN(kept_depth(stack),
						   stack->frames.count)));
	add_link(stack, function, depth);
}

bool stack_jump(struct stack *stack, const struct symbol *function,
		bool at_entry)
{
	struct frame *top = stack_top(stack);

	if (top->function == function)
		return false;
	if (role_of(top->function) == ROLE_STUB && !top->stays) {
		/* An unbound stub leads to the first of the PLT, and that to the loader. */
		top->resolves |= role_of(function) == ROLE_STUB &&
				 function->image == top->function->image;
		replace_top(stack, function);
		return true;
	}
	if (top->resolves) {
		top->resolves = false;
		top->by_jump = true;
		replace_top(stack, function);
		return true;
	}
	if (!at_entry || role_of(function) == ROLE_COLD) {
		stack_move_to(stack, function);
		return false;
	}
	stack_tail_call(stack, function);
	return true;
}

void stack_land(struct stack *stack, const struct symbol *function)
{
	size_t depth = stack_find_function(stack, function);

	if (depth)
		stack_unwind(stack, depth);
	else if (function || !stack_top(stack))
		stack_push(stack, function, 0);
}

void stack_doubt(struct stack *stack)
{
	stack_unwind(stack, stack->root_depth);
	stack->floor = stack->frames.count;
	stack->unchanged = 0;
}

void stack_free(struct stack *stack)
{
	release(stack->frames.items);
	release(stack);
}
