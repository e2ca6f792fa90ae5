// SPDX-License-Identifier: MIT
/* Moving through the history, in either direction. */
#include "insn.h"
#include "replay.h"

#define NOWHERE SIZE_MAX

/* After an exec, the same addresses mean other code, and gdb has one set of symbols. */
static bool is_of_program(const struct replay *replay, const struct step *step,
			  const struct step *last)
{
	const struct history *history = &replay->history;

	return history->scopes.items[step->scope].space ==
		       history->scopes.items[last->scope].space &&
	       history->threads.items[step->thread]->thread.pid ==
		       history->threads.items[last->thread]->thread.pid;
}

/* The instruction that faulted is where a user expects to stand, though it never completed. */
static void add_faulting(struct replay *replay)
{
	struct step *fault = (struct step *)replay->ending.step;

	if (fault->type != STEP_EXCEPTION)
		return;
	fault->type = STEP_RANGE;
	fault->isa = replay->ending.range->isa;
	fault->last_bytes = fault->isa == ISA_T32 ? 2 : 4;
	fault->bytes = fault->last_bytes;
}

void replay_begin(struct replay *replay)
{
	struct history *history = &replay->history;
	struct step last;
	size_t kept = 0;

	add_faulting(replay);
	last = *replay->ending.step;
	vec_for_each(step, &history->steps) {
		if (step->type == STEP_EXCEPTION ||
		    !is_of_program(replay, step, &last))
			continue;
		if (step->type == STEP_RANGE)
			*vec_reach(&replay->cursors, step->thread) =
				(struct cursor){
					history->threads.items[step->thread],
					kept, step->bytes - step->last_bytes
				};
		vec_reach(&replay->cursors, step->thread);
		history->steps.items[kept++] = *step;
	}
	history->steps.count = kept;
	replay->current = &replay->cursors.items[last.thread];
	replay->aarch32 = last.isa != ISA_A64;
}

void replay_release(struct replay *replay)
{
	history_release(&replay->history);
	free(replay->cursors.items);
	free(replay->breakpoints.items);
}

static uint32_t instruction_bytes(struct replay *replay,
				  const struct step *range, uint32_t into)
{
	struct place place;

	if (range->isa != ISA_T32)
		return sizeof(uint32_t);
	history_view(&replay->history, range, &replay->view);
	return view_locate(&replay->view, range->address + into, &place) &&
			       place.bytes > 1 &&
			       place.code[1] << 8 >= T32_WIDE ?
		       4 :
		       2;
}

/* Returns false at that end of its range. */
static bool move_within(struct replay *replay, struct cursor *cursor, bool back)
{
	const struct step *range = cursor_step(replay, cursor);
	uint32_t into = 0, next;

	if (back ? !cursor->into :
		   cursor->into >= range->bytes - range->last_bytes)
		return false;
	if (!back)
		into = cursor->into +
		       instruction_bytes(replay, range, cursor->into);
	else if (range->isa != ISA_T32)
		into = cursor->into - sizeof(uint32_t);
	else
		while ((next = into + instruction_bytes(replay, range, into)) <
		       cursor->into)
			into = next;
	cursor->into = into;
	return true;
}

static void enter_range(const struct replay *replay, struct cursor *cursor,
			size_t index, bool back)
{
	const struct step *range = &replay->history.steps.items[index];

	cursor->step = index;
	cursor->into = back ? range->bytes - range->last_bytes : 0;
}

/* The thread's next range from @index on, or NOWHERE. *@gap gets a gap that is passed. */
static size_t find_range(const struct replay *replay, uint32_t thread,
			 size_t index, bool back, const struct step **gap)
{
	const struct step *step;

	for (; index < replay->history.steps.count; index += back ? -1 : 1) {
		step = &replay->history.steps.items[index];
		if (step->thread != thread)
			continue;
		if (step->type == STEP_RANGE)
			return index;
		*gap = step;
	}
	return NOWHERE;
}

struct stop replay_step(struct replay *replay, struct cursor *cursor, bool back)
{
	const struct step *gap = NULL;
	size_t index;

	replay->current = cursor;
	if (move_within(replay, cursor, back))
		return (struct stop){ STOP_STEP };
	index = find_range(replay, cursor_step(replay, cursor)->thread,
			   back ? cursor->step - 1 : cursor->step + 1, back,
			   &gap);
	if (index == NOWHERE)
		return (struct stop){ STOP_END };
	enter_range(replay, cursor, index, back);
	return (struct stop){ gap ? STOP_GAP : STOP_STEP, gap };
}

static bool has_breakpoint(const struct replay *replay, uint64_t address,
			   uint64_t bytes)
{
	vec_for_each(breakpoint, &replay->breakpoints)
		if (*breakpoint - address < bytes)
			return true;
	return false;
}

/* Goes through the range at @index, or what the cursor has left of it. */
static bool run_to_breakpoint(struct replay *replay, struct cursor *cursor,
			      size_t index, bool back)
{
	const struct step *range = &replay->history.steps.items[index];
	bool has_moved = cursor->step != index;

	if (!has_breakpoint(replay, range->address, range->bytes)) {
		enter_range(replay, cursor, index, !back);
		return false;
	}
	if (has_moved)
		enter_range(replay, cursor, index, back);
	for (; has_moved || move_within(replay, cursor, back); has_moved = false)
		if (has_breakpoint(replay, range->address + cursor->into, 1))
			return true;
	return false;
}

struct stop replay_continue(struct replay *replay, bool back)
{
	size_t index = replay->current->step;
	const struct step *step;
	struct cursor *cursor;
	struct stop stop;

	vec_for_each(other, &replay->cursors)
		if (other->thread)
			index = back ? MAX(index, other->step) :
				       MIN(index, other->step);
	for (; index < replay->history.steps.count; index += back ? -1 : 1) {
		step = &replay->history.steps.items[index];
		cursor = &replay->cursors.items[step->thread];
		if (!cursor->thread ||
		    (back ? cursor->step < index : cursor->step > index))
			continue;
		if (step->type != STEP_RANGE) {
			stop = replay_step(replay, cursor, back);
			if (stop.cause == STOP_GAP)
				return stop;
		} else if (run_to_breakpoint(replay, cursor, index, back)) {
			replay->current = cursor;
			return (struct stop){ STOP_BREAKPOINT };
		}
	}
	return (struct stop){ STOP_END };
}
