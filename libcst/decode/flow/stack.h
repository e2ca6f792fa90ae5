/* SPDX-License-Identifier: MIT */
/* A call stack: a thread's, or a coroutine's. */
#ifndef CST_STACK_H
#define CST_STACK_H

#include "role.h"

/* Bounds the work of an arrival; no return passes over more frames. */
#define SEARCH_FRAMES 4096
/* A chain of more functions than this is taken for a loop. */
#define MAX_LINKS 16
/* In place of a frame's @setjmp_address, once there have been two. */
#define SEVERAL_SETJMPS 1

/*
 * A function that was reached by a jump has a frame of its own, on top of the one that
 * jumped. Such frames make a chain, which shares one return address and ends as one.
 */
struct frame {
	/* NULL where no code is known, and in an exception's frame. */
	const struct symbol *function;
	/* 0 if the call was not seen. */
	uint64_t return_address;
	/* Where its call of setjmp returned to, or 0. */
	uint64_t setjmp_address;
	/* With @links: the address of the jump that led to it. */
	uint64_t jumped_from;
	/* The copy of an inlined function that it is in, or NULL, and where as linked; see inlined.c. */
	const struct inlined *inlined;
	uint64_t inlined_at;
	/* A bit for each level of that whose entry has run, and the last number that one got. */
	uint64_t entered;
	uint64_t inlined_serial;
	/* The observer's, and 0 in a new frame. */
	uint32_t note;
	/* It is the call that the selection has by its number. */
	bool is_wanted;
	/* How many frames of its chain lie below it. */
	uint8_t links;
	bool exception;
	bool by_jump;
	/* The chain has become a loop, so the next tail call takes this frame's place. */
	bool loops;
	/* It is the loader, finding the target of a PLT stub, which will take its place. */
	bool resolves;
	/* It is a stub that keeps its frame, since its target cannot be shown. */
	bool stays;
};

/* A depth counts frames from 1, so that 0 is none. */
struct stack {
	DECLARE_VEC(struct frame) frames;
	/* No frame up to this depth has changed since the flow last set it. */
	size_t unchanged;
	/*
	 * The frames up to this depth are not known to be there. They only tell whether
	 * the code above them was asked for, and are never shown.
	 */
	size_t floor;
	/* Of the outermost frame of a function that was to be recorded, or is to be shown. */
	size_t root_depth;
	size_t selected_depth;
	/* NULL, unless only this inlined copy is selected in that frame. */
	const struct inlined *selected_inlined;
	/* Whether to count it as inside a root although no entry was seen. */
	bool assume_inside;
	/* The flow's, or NULL. */
	struct lane *lane;
};

/* The stacks of a process that no thread runs on, the one that was left first at the front. */
struct parked {
	struct stack **items;
	size_t count;
	size_t room;
};

static inline struct frame *stack_at(const struct stack *stack, size_t depth)
{
	return &stack->frames.items[depth - 1];
}

/* NULL if the stack is empty, or an exception has just been taken. */
static inline struct frame *stack_top(const struct stack *stack)
{
	size_t depth = stack->frames.count;

	return depth && !stack_at(stack, depth)->exception ?
		       stack_at(stack, depth) :
		       NULL;
}

/* The depth of the frame that called the chain of the one at @depth. */
static inline size_t stack_caller(const struct stack *stack, size_t depth)
{
	return depth - stack_at(stack, depth)->links - 1;
}

static inline void stack_unwind(struct stack *stack, size_t depth)
{
	stack->frames.count = depth;
	stack->unchanged = MIN(stack->unchanged, depth);
	stack->floor = MIN(stack->floor, depth);
	if (depth < stack->root_depth)
		stack->root_depth = 0;
}

static inline void stack_push(struct stack *stack, const struct symbol *function,
			      uint64_t return_address)
{
	*vec_push(&stack->frames) = (struct frame){ function, return_address };
}

/* The depth of the innermost frame of @function, or 0. */
size_t stack_find_function(const struct stack *stack,
			   const struct symbol *function);
/* The same for a chain, or an exception's frame, that returns to @address. */
size_t stack_find_return(const struct stack *stack, uint64_t address,
			 bool exception, size_t most_frames);

/* These need a function on top. The last returns whether it is a call. */
void stack_tail_call(struct stack *stack, const struct symbol *function);
void stack_move_to(struct stack *stack, const struct symbol *function);
bool stack_jump(struct stack *stack, const struct symbol *function,
		bool at_entry);

/* Makes @function the top frame, where no call or return explains it. */
void stack_land(struct stack *stack, const struct symbol *function);
/* From now on, nothing is known of the callers. */
void stack_doubt(struct stack *stack);
void stack_free(struct stack *stack);

#endif /* CST_STACK_H */
