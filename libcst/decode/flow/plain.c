// SPDX-License-Identifier: MIT
/*
 * Nearly all that a program does is to call an ordinary function, to jump about in it, and to
 * return. This does for those just what flow_take_range() would, without its questions. Whatever
 * else comes is left to that. Only cst's own engine names the functions of waiters, so
 * "--engine opencsd" never comes here, and the tests compare the two.
 *
 * Most calls are over within one batch of waiters. Where the observer only sums up paths, such a
 * call is "light": it has a frame, but never a &struct call, and its ranges are added straight to
 * its node. The light calls that are left at the end become real ones that begin there.
 */
#include "follow.h"
#include "insn.h"
#include "paths.h"

#define MAX_LIGHT 256

struct plain {
	struct flow *flow;
	struct stack *stack;
	struct lane *lane;
	/* Without these, no call is light. */
	struct paths *paths;
	/* That of the top frame; how many frames are light; and the nodes of their callers. */
	struct node *node;
	size_t nr_light;
	struct node **callers;
	/* What has been added to nodes, and not yet to the lane. */
	uint64_t instructions;
	uint64_t time;
	double blur;
	uint64_t calls;
	/* The last range that was taken: its end, its function and its branch. */
	uint64_t after;
	const struct symbol *function;
	enum branch branch;
	/* The lane's time, and that of the thread's next record of absence. */
	uint64_t now;
	uint64_t absence;
};

static void plain_show(struct flow *flow, const struct waiter *range)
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

/* Before the observer is told anything at @range. */
static __always_inline void plain_reach(struct plain *plain,
					const struct waiter *range)
{
	plain->flow->now = plain->now;
	plain->flow->resolution = to_integer(range->resolution);
}

static __always_inline void plain_spend(struct plain *plain,
					const struct waiter *range)
{
	struct cost *own;
	double blur;

	if (plain->paths) {
		own = &plain->node->own;
		blur = (double)(int64_t)range->duration *
		       (double)to_integer(range->resolution);
		own->instructions += range->number;
		own->time += range->duration;
		own->blur += blur;
		plain->instructions += range->number;
		plain->time += range->duration;
		plain->blur += blur;
	} else {
		plain_reach(plain, range);
		flow_spend(plain->flow, range->number, range->duration);
		if (plain->flow->observer->element)
			plain_show(plain->flow, range);
	}
	plain->now += range->duration;
}

/* What the nodes have been given must not be given to them again when the real call ends. */
static __always_inline void plain_settle(struct plain *plain)
{
	const struct cost cost = { plain->instructions, plain->time,
				   plain->blur };
	struct flow *flow = plain->flow;

	flow->totals.instructions += cost.instructions;
	flow->self->calls += plain->calls;
	cost_add(&flow->self->spent, &cost);
	cost_add(&plain->lane->spent, &cost);
	cost_add(&vec_last(&plain->lane->calls)->own, &cost);
	plain->lane->time = plain->now;
	plain->instructions = 0;
	plain->time = 0;
	plain->blur = 0;
	plain->calls = 0;
}

/* Field by field, as clearing it first would take longer than all the rest. */
static inline struct call *plain_begin_call(struct flow *flow, size_t depth)
{
	const struct frame *frame = stack_at(flow->self->thread.stack, depth);
	struct lane *lane = flow->lane;
	struct call *call = &lane->calls.items[lane->calls.count];

	call->function = frame->function;
	call->depth = depth;
	call->inlined = NULL;
	call->number = 0;
	call->return_address = frame->return_address;
	call->began = lane->time;
	call->resolution = flow->resolution;
	call->called = true;
	call->by_jump = frame->by_jump;
	call->finished = false;
	call->total = lane->spent;
	call->own = (struct cost){};
	call->item = NULL;
	call->serial = 0;
	return call;
}

static void plain_make_real(struct flow *flow, struct node *const *nodes,
			    size_t count)
{
	size_t i, depth = flow->self->thread.stack->frames.count - count;

	for (i = 0; i < count; i++) {
		plain_begin_call(flow, ++depth)->item = nodes[i];
		nodes[i]->nr_open++;
		flow->lane->calls.count++;
	}
}

static __always_inline bool is_plain_callee(const struct plain *plain,
					    const struct waiter *range)
{
	const struct symbol *function = range->function;

	return (range->at_entry || !function->bytes) &&
	       role_of(function) == ROLE_PLAIN && !function->is_root &&
	       !function->image->awaits_use && range->time < plain->absence;
}

/* A PLT stub that is bound to its target is part of the target's call. */
static __always_inline bool is_bound_stub(const struct plain *plain,
					  const struct waiter *range,
					  const struct waiter *end)
{
	return role_of(range->function) == ROLE_STUB &&
	       !range->function->is_root &&
	       !range->function->image->awaits_use &&
	       range->branch == BRANCH_INDIRECT_JUMP && range + 1 < end &&
	       range[1].at_entry && range[1].function &&
	       is_plain_callee(plain, range + 1) &&
	       range[1].time <= plain->now + range->duration;
}

/* Whether a jump to @function only makes the top frame's chain longer. */
static bool is_plain_tail_call(const struct stack *stack,
			       const struct waiter *range)
{
	const struct frame *top = stack_at(stack, stack->frames.count);
	size_t i;

	if (!range->at_entry || top->loops || top->resolves ||
	    top->links >= MAX_LINKS || role_of(top->function) != ROLE_PLAIN)
		return false;
	for (i = 0; i <= top->links; i++)
		if ((top - i)->function == range->function)
			return false;
	return true;
}

static void plain_count(struct flow *flow, const struct waiter *range,
			const struct waiter *callee)
{
	for (; range <= callee; range++)
		index_count_call(flow, range->function, false);
}

/* Returns the callee's first range, or NULL if nothing was done. */
static __always_inline const struct waiter *
plain_call(struct plain *plain, const struct waiter *range,
	   const struct waiter *end, bool by_jump)
{
	const struct waiter *callee = range;
	struct stack *stack = plain->stack;
	struct lane *lane = plain->lane;
	struct flow *flow = plain->flow;
	struct frame *frame;
	struct node *node, *base;
	struct call *call;

	if (unlikely(!is_plain_callee(plain, range))) {
		if (!is_bound_stub(plain, range, end))
			return NULL;
		callee++;
	}
	if (unlikely(lane->calls.count + plain->nr_light == lane->calls.room ||
		     stack->frames.count == stack->frames.room))
		return NULL;
	if (plain->paths) {
		base = plain->node->base;
		node = paths_find(plain->paths, base, callee->function);
		if (unlikely(plain->nr_light == MAX_LIGHT ||
			     (!node && paths_are_full(plain->paths))))
			return NULL;
		plain->callers[plain->nr_light++] = plain->node;
		plain->node = node  ?:
				      paths_child(plain->paths, base,
						  callee->function);
		plain->calls++;
	}
	frame = &stack->frames.items[stack->frames.count++];
	*frame = (struct frame){
		.function = callee->function,
		.return_address = by_jump ? frame[-1].return_address :
					    plain->after,
		.jumped_from = by_jump ? (callee == range ? plain->after :
							    range->end) -
						 A64_BYTES :
					 0,
		.links = by_jump ? frame[-1].links + 1 : 0,
		.by_jump = by_jump,
	};
	call = plain->paths ? NULL : plain_begin_call(flow, stack->frames.count);
	if (callee != range)
		plain_spend(plain, range);
	if (!plain->paths) {
		plain_reach(plain, callee);
		call->resolution = flow->resolution;
		flow->offset = callee->offset;
		if (flow->seek.indexer)
			plain_count(flow, range, callee);
		flow->self->calls++;
		lane->calls.count++;
		NOTIFY(flow, enter, call);
	}
	return callee;
}

/* Whether the frame at @depth is known, and its call is open. */
static bool is_open_caller(const struct stack *stack, const struct lane *lane,
			   size_t nr_light, size_t depth)
{
	size_t count = stack->frames.count - nr_light - depth;
	const struct call *caller;

	if (lane->calls.count <= count || depth <= stack->floor ||
	    depth < stack->root_depth)
		return false;
	caller = vec_last(&lane->calls) - count;
	return caller->depth == depth;
}

static __always_inline bool plain_return(struct plain *plain,
					 const struct waiter *range)
{
	struct stack *stack = plain->stack;
	const struct frame *top = stack_at(stack, stack->frames.count);
	size_t count = top->links + 1U, depth = stack->frames.count - count;

	if (top->return_address != range->address || range->at_entry ||
	    !depth || (top - count)->function != range->function ||
	    range->time >= plain->absence)
		return false;
	if (count > plain->nr_light &&
	    (role_of(top->function) >= ROLE_UNWINDER ||
	     !is_open_caller(stack, plain->lane, plain->nr_light, depth)))
		return false;
	for (; plain->paths && count && plain->nr_light; count--) {
		plain->node->calls++;
		plain->node = plain->callers[--plain->nr_light];
	}
	stack->frames.count = depth;
	if (plain->paths && !count)
		return true;
	if (plain->paths)
		plain_settle(plain);
	plain_reach(plain, range);
	plain->flow->offset = range->offset;
	flow_close_calls(plain->flow, depth, true);
	plain->node = vec_last(&plain->lane->calls)->item;
	return true;
}

/* Returns the range that is now to be taken, or NULL. */
static __always_inline const struct waiter *
plain_arrive(struct plain *plain, const struct waiter *range,
	     const struct waiter *end)
{
	if (plain->branch == BRANCH_CALL)
		return plain_call(plain, range, end, false);
	if (plain->branch == BRANCH_RETURN)
		return plain_return(plain, range) ? range : NULL;
	if (plain->branch > BRANCH_INDIRECT_JUMP)
		return NULL;
	if (range->function == plain->function && !range->at_entry)
		return range;
	return plain->branch && is_plain_tail_call(plain->stack, range) ?
		       plain_call(plain, range, end, true) :
		       NULL;
}

/* Leaves the flow as flow_take_range() would after @range. */
static void plain_leave(struct flow *flow, const struct waiter *range)
{
	struct thread *thread = &flow->self->thread;
	struct interior interior = {};
	uint64_t offset;

	flow->now = flow->lane->time - range->duration;
	flow->resolution = to_integer(range->resolution);
	flow->lane->resolution = flow->resolution;
	thread->stack->unchanged = thread->stack->frames.count;
	thread_leave_range(thread, &(struct element){ .end = range->end,
						      .last = range->end -
							      range->last_bytes,
						      .branch = range->branch });
	if (range->branch <= BRANCH_INDIRECT_JUMP &&
	    view_symbol(&flow->view, range->address, &offset))
		interior = view_interior(&flow->view, range->address,
					 range->function, offset);
	flow->cursor.shortcut = (struct shortcut){ range->function,
						   interior.start,
						   interior.bytes };
}

static __always_inline size_t plain_take(struct flow *flow, struct paths *paths,
					 const struct waiter *first,
					 const struct waiter *end)
{
	const struct thread *thread = &flow->self->thread;
	const struct waiter *range, *next = first;
	struct node *nodes[MAX_LIGHT + 1];
	struct plain plain = {
		.flow = flow,
		.stack = thread->stack,
		.lane = flow->lane,
		.paths = paths,
		.node = vec_last(&flow->lane->calls)->item,
		.callers = nodes,
		.after = thread->after,
		.function = flow->cursor.shortcut.function,
		.branch = thread->branch,
		.now = flow->lane->time,
	};

	plain.absence = flow->knows_off ? flow->self->next_absence_time :
					  UINT64_MAX;
	for (; next < end && next->function && next->time <= plain.now;
	     next = range + 1) {
		range = plain_arrive(&plain, next, end);
		if (!range)
			break;
		plain_spend(&plain, range);
		plain.after = range->end;
		plain.function = range->function;
		plain.branch = range->branch;
	}
	if (next == first)
		return 0;
	if (paths)
		plain_settle(&plain);
	plain_leave(flow, next - 1);
	nodes[plain.nr_light] = plain.node;
	if (paths)
		plain_make_real(flow, nodes + 1, plain.nr_light);
	return next - first;
}

size_t flow_take_plain(struct flow *flow, const struct waiter *first,
		       const struct waiter *end)
{
	if (flow->part.by_function || flow->selection->numbered.count ||
	    flow->lane->leading)
		return 0;
	/* The first has a copy of the loop for itself. */
	if (flow->observer->paths)
		return plain_take(flow, must(flow->observer->paths(flow)),
				  first, end);
	return plain_take(flow, NULL, first, end);
}
