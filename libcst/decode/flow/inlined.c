// SPDX-License-Identifier: MIT
/*
 * Inlined functions as calls.
 *
 * No branch shows them, so the stack has no frames for them. Instead each frame notes which copy
 * its instruction is in, and a range is cut wherever that changes. A compiler mixes a copy's
 * instructions with its caller's, so one call can come in several pieces. Only the piece that
 * has the copy's first instruction counts as a call; the others are "under way".
 */
#include "debug.h"
#include "follow.h"
#include "insn.h"

#define LEVEL_BIT(level) (UINT64_C(1) << (level))

bool flow_follows_inlined(const struct flow *flow, const struct symbol *function)
{
	const struct frame *top = stack_top(flow->self->thread.stack);

	return flow->part.follows_inlined && function && top &&
	       top->function == function &&
	       origin_of(flow->capture, function)->has_inlined;
}

static unsigned int level_of(const struct inlined *inlined)
{
	return inlined ? inlined->level : 0;
}

static unsigned int levels_in_common(const struct inlined *one,
				     const struct inlined *other)
{
	while (one != other)
		if (level_of(one) > level_of(other))
			one = one->parent;
		else
			other = other->parent;
	return level_of(one);
}

/* The outermost copy, at or around @inlined, that has the @naming and one of the @levels. */
static const struct inlined *find_named(struct flow *flow,
					const struct inlined *inlined,
					unsigned int naming, uint64_t levels)
{
	const struct inlined *found = NULL;

	for (; inlined; inlined = inlined->parent)
		if ((levels & LEVEL_BIT(inlined->level)) &&
		    (flow_naming(flow, inlined->function) & naming))
			found = inlined;
	return found;
}

void flow_select_frame(struct flow *flow, size_t depth)
{
	struct stack *stack = flow->self->thread.stack;
	const struct frame *frame = stack_at(stack, depth);
	uint64_t wanted = flow->part.wanted_serial;

	stack->selected_inlined = NULL;
	if (!frame->function)
		return;
	if (wanted ? frame->is_wanted :
		     flow_naming(flow, frame->function) & NAMING_SELECTED) {
		stack->selected_depth = depth;
		return;
	}
	if (!wanted || frame->inlined_serial == wanted)
		stack->selected_inlined = find_named(flow, frame->inlined,
						     NAMING_SELECTED,
						     UINT64_MAX);
	if (stack->selected_inlined)
		stack->selected_depth = depth;
}

/* The level of the innermost open call in the frame at @depth. */
static unsigned int open_level(const struct lane *lane, size_t depth)
{
	return lane->calls.count && vec_last(&lane->calls)->depth == depth ?
		       level_of(vec_last(&lane->calls)->inlined) :
		       0;
}

void flow_open_inlined(struct flow *flow, size_t depth, uint64_t entered)
{
	const struct inlined *inlined, *chain[MAX_INLINED_LEVEL];
	const struct stack *stack = flow->self->thread.stack;
	const struct frame *frame = stack_at(stack, depth);
	unsigned int naming, count = 0, least = open_level(flow->lane, depth);

	if (depth == stack->selected_depth && stack->selected_inlined)
		least = MAX(least, stack->selected_inlined->level - 1);
	for (inlined = frame->inlined; level_of(inlined) > least;
	     inlined = inlined->parent)
		chain[count++] = inlined;
	while (count--) {
		inlined = chain[count];
		naming = flow_naming(flow, inlined->function);
		if (!flow->part.shows_inlined && naming == NAMING_KNOWN)
			continue;
		flow_open_call(
			flow,
			&(struct call){
				.function = inlined->function,
				.depth = depth,
				.inlined = inlined,
				.number = naming & NAMING_NUMBERED ?
						  flow_number_of(
							  flow,
							  frame->inlined_serial) :
						  0,
				.called = entered & LEVEL_BIT(inlined->level),
				.began = flow->lane->time,
				.total = flow->lane->spent,
				.resolution = flow->resolution,
			});
	}
}

/* Passing its first instruction again, without having left, is a loop inside the copy. */
static uint64_t levels_entered(const struct frame *frame,
			       const struct inlined *inlined,
			       unsigned int common, uint64_t address,
			       uint64_t bytes)
{
	uint64_t levels = 0,
		 inside = frame->entered & (LEVEL_BIT(common + 1) - 1);

	for (; inlined; inlined = inlined->parent)
		if (inlined->entry - address < bytes)
			levels |= LEVEL_BIT(inlined->level);
	return levels & ~inside;
}

/* A function that is entered at several levels at once has one call. */
static void count_entered(struct flow *flow, const struct inlined *inlined,
			  uint64_t entered)
{
	bool is_shared = entered & (entered - 1);
	const struct inlined *outer;

	for (; inlined; inlined = inlined->parent) {
		for (outer = inlined->parent; outer; outer = outer->parent)
			if ((entered & LEVEL_BIT(outer->level)) &&
			    outer->function == inlined->function)
				break;
		if ((entered & LEVEL_BIT(inlined->level)) && !outer)
			index_count_call(flow, inlined->function, is_shared);
	}
}

/* The next @bytes of the top frame, from the unit's @address on, are of @inlined. */
static void move_to(struct flow *flow, const struct inlined *inlined,
		    uint64_t address, uint64_t bytes)
{
	struct stack *stack = flow->self->thread.stack;
	size_t depth = stack->frames.count;
	struct frame *frame = stack_top(stack);
	unsigned int kept = levels_in_common(frame->inlined, inlined);
	uint64_t entered = levels_entered(frame, inlined, kept, address, bytes);
	bool was_selected = flow_is_selected(flow);

	if (entered)
		kept = MIN(kept, __builtin_ctzll(entered) - 1U);
	while (open_level(flow->lane, depth) > kept)
		flow_close_call(flow, true);
	frame->inlined = inlined;
	frame->entered = (frame->entered & (LEVEL_BIT(kept + 1) - 1)) | entered;
	if (entered && thread_inside(&flow->self->thread) &&
	    find_named(flow, inlined, NAMING_NUMBERED, entered))
		frame->inlined_serial = flow_count_call(flow);
	if (entered && flow->seek.indexer && thread_inside(&flow->self->thread))
		count_entered(flow, inlined, entered);
	if (stack->selected_depth == depth &&
	    level_of(stack->selected_inlined) > kept)
		stack->selected_depth = 0;
	if (flow->part.by_function && !stack->selected_depth)
		flow_select_frame(flow, depth);
	if (!flow_is_selected(flow))
		return;
	if (!was_selected) {
		flow_pass_time(flow, flow->now);
		flow_show_gap(flow, false);
		flow_open_calls(flow, false);
	}
	flow_open_inlined(flow, depth, entered);
}

/* How many bytes the instructions that begin in the first @bytes take; and how many they are. */
static uint64_t measure(const struct element *range, const uint8_t *code,
			uint64_t bytes, uint64_t *number)
{
	uint64_t at = 0;

	if (range->isa != ISA_T32) {
		*number = howmany(bytes, sizeof(uint32_t));
		return *number * sizeof(uint32_t);
	}
	for (*number = 0; at < bytes; ++*number)
		at += code[at + 1] << 8 < T32_WIDE ? 2 : 4;
	return at;
}

/* Takes the first @bytes off @rest, if that leaves any. Instructions share the time equally. */
static struct element take_piece(struct element *rest,
				 const struct place *place, uint64_t bytes)
{
	struct element piece = *rest;

	if (rest->isa != ISA_OTHER && bytes <= rest->last - rest->address &&
	    bytes + sizeof(uint32_t) <= place->bytes)
		bytes = measure(rest, place->code, bytes, &piece.number);
	if (piece.number >= rest->number) {
		piece.number = rest->number;
		rest->number = 0;
		return piece;
	}
	piece.end = piece.address + bytes;
	piece.last = piece.end - (rest->isa == ISA_T32 ? 2 : sizeof(uint32_t));
	piece.branch = BRANCH_NONE;
	piece.duration = to_integer((double)rest->duration *
				    (double)piece.number / (double)rest->number);
	rest->address = piece.end;
	rest->number -= piece.number;
	rest->time += piece.duration;
	rest->duration -= piece.duration;
	return piece;
}

void flow_show_inlined(struct flow *flow, const struct element *range,
		       const struct symbol *function)
{
	const struct origin *origin = function->origin;
	struct element piece, rest = *range;
	const struct inlined *inlined;
	struct place place;
	uint64_t end;

	flow->offset = range->offset;
	while (rest.number && view_locate(&flow->view, rest.address, &place)) {
		inlined = origin_inlined(origin, place.address, &end);
		piece = take_piece(&rest, &place, end - place.address);
		flow->now = MAX(flow->now, piece.time);
		stack_top(flow->self->thread.stack)->inlined_at = place.address;
		move_to(flow, inlined, place.address - origin->bias,
			piece.end - piece.address);
		flow_show(flow, &piece, function);
	}
	if (rest.number)
		flow_show(flow, &rest, function);
}
