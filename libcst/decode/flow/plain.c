// SPDX-License-Identifier: MIT
/*
 * Nearly all that a program does is to call an ordinary function, to jump about in it, and to
 * return. This does for those three just what flow_take_range() would, without its questions.
 * Whatever else comes is left to that. Only cst's own engine names the functions of waiters, so
 * "--engine opencsd" never comes here, and the tests compare the two.
 */
#include "follow.h"

static void show_range(struct flow *flow, const struct waiter *range)
{
	struct element element = {
		ELEMENT_RANGE,	     range->offset,
		range->address,	     range->number,
		range->end,	     range->end - range->last_bytes,
		range->branch,	     .isa = range->isa,
		.time = range->time, .duration = range->duration
	};

	flow->observer->element(flow, &element, range->function);
}

static inline void take_range(struct flow *flow, const struct waiter *range)
{
	struct stream *stream = flow->stretch->stream;

	stream->ranges++;
	stream->branches += range->branch != BRANCH_NONE;
	stream->instructions += range->number;
	flow_spend(flow, range->number, range->duration);
	if (flow->observer->element)
		show_range(flow, range);
}

static inline void reach_range(struct flow *flow, const struct waiter *range)
{
	flow->now = flow->lane->time;
	flow->resolution = to_integer(range->resolution);
}

/* Whether a record of the thread's absence falls due at it. */
static inline bool meets_absence(const struct flow *flow,
				 const struct waiter *range)
{
	return flow->knows_off && range->time >= flow->self->next_absence_time;
}

static inline bool is_plain_callee(const struct flow *flow,
				   const struct waiter *range)
{
	const struct symbol *function = range->function;

	return function && (range->into < 0 || !function->bytes) &&
	       function->role == ROLE_PLAIN && !function->is_root &&
	       !function->image->awaits_use && !meets_absence(flow, range);
}

/* A PLT stub that is bound to its target is part of the target's call. */
static inline bool is_bound_stub(const struct flow *flow,
				 const struct waiter *range,
				 const struct waiter *end)
{
	return range->function->role == ROLE_STUB && !range->function->is_root &&
	       !range->function->image->awaits_use &&
	       range->branch == BRANCH_INDIRECT_JUMP && range + 1 < end &&
	       is_plain_callee(flow, range + 1) && range[1].into < 0 &&
	       range[1].time <= flow->lane->time + range->duration;
}

/* Returns the callee's first range, or NULL if nothing was done. */
static const struct waiter *take_call(struct flow *flow,
				      const struct waiter *range,
				      const struct waiter *end)
{
	struct thread *thread = &flow->self->thread;
	bool by_stub = is_bound_stub(flow, range, end);
	struct stack *stack = thread->stack;
	struct lane *lane = flow->lane;
	struct call *call;

	if ((!by_stub && !is_plain_callee(flow, range)) ||
	    lane->calls.count == lane->calls.room)
		return NULL;
	call = &lane->calls.items[lane->calls.count];
	call->began = lane->time;
	call->total = lane->spent;
	if (by_stub) {
		take_range(flow, range++);
		reach_range(flow, range);
	}
	flow->offset = range->offset;
	stack_push(stack, range->function, thread->after);
	stack->unchanged = stack->frames.count;

	/* Field by field, as clearing it first would take longer than all the rest. */
	call->function = range->function;
	call->depth = stack->frames.count;
	call->inlined = NULL;
	call->number = 0;
	call->return_address = thread->after;
	call->resolution = flow->resolution;
	call->called = true;
	call->by_jump = false;
	call->finished = false;
	call->own = (struct cost){};
	call->item = NULL;
	call->serial = 0;
	lane->calls.count++;
	flow->self->calls++;
	NOTIFY(flow, enter, call);
	return range;
}

static bool take_return(struct flow *flow, const struct waiter *range)
{
	struct stack *stack = flow->self->thread.stack;
	size_t depth = stack->frames.count - 1;
	const struct frame *top = stack_at(stack, depth + 1);
	const struct lane *lane = flow->lane;

	if (top->return_address != range->address || top->links ||
	    range->into < 0 || lane->calls.count < 2 || depth <= stack->floor ||
	    depth < stack->root_depth || top[-1].function != range->function ||
	    vec_last(&lane->calls)[-1].depth != depth ||
	    role_of(top->function) >= ROLE_UNWINDER ||
	    meets_absence(flow, range))
		return false;
	flow->offset = range->offset;
	stack_unwind(stack, depth);
	flow_close_call(flow, true);
	return true;
}

/* Returns the range that is now to be taken, or NULL. */
static inline const struct waiter *arrive_plainly(struct flow *flow,
						  const struct waiter *range,
						  const struct waiter *end)
{
	enum branch branch = flow->self->thread.branch;

	if (branch == BRANCH_CALL)
		return take_call(flow, range, end);
	if (branch == BRANCH_RETURN)
		return take_return(flow, range) ? range : NULL;
	return shortcut_has(&flow->cursor.shortcut, range->address) ? range :
								      NULL;
}

size_t flow_take_plain(struct flow *flow, const struct waiter *first,
		       const struct waiter *end)
{
	struct thread *thread = &flow->self->thread;
	const struct waiter *range, *next = first;

	if (flow->part.by_function || flow->selection->numbered.count ||
	    flow->lane->leading)
		return 0;
	for (; next < end && next->function && next->time <= flow->lane->time;
	     next = range + 1) {
		reach_range(flow, next);
		range = arrive_plainly(flow, next, end);
		if (!range)
			break;
		take_range(flow, range);
		thread->branch = range->branch;
		thread->from = range->end - range->last_bytes;
		thread->after = range->end;
		thread->transfer = range->branch != BRANCH_NONE ?
					   TRANSFER_BRANCH :
					   TRANSFER_NONE;
		flow->cursor.shortcut =
			(struct shortcut){ range->function,
					   range->address - range->into,
					   range->branch > BRANCH_INDIRECT_JUMP ?
						   0 :
						   range->interior_bytes };
	}
	return next - first;
}
