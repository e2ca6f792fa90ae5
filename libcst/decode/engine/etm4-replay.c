// SPDX-License-Identifier: MIT
/* From steps to elements, in order, on the thread that takes them. */
#include "etm4.h"

/* Behind a filter, timestamps can come for ever with no P0 element. */
#define MAX_WAITING 4096

static void tell(struct etm4_replay *replay, enum element_type type,
		 size_t offset, uint64_t address, uint64_t number)
{
	replay->told = offset + 1;
	replay->fn(&(struct element){ type, offset, address, number },
		   replay->context);
}

/* One overflow is told as it begins, and not again as it ends. */
static void tell_overflow(struct etm4_replay *replay, size_t offset)
{
	if (!replay->overflow_told)
		tell(replay, ELEMENT_OVERFLOW, offset, 0, 0);
	replay->overflow_told = true;
}

static void tell_waiting(struct etm4_replay *replay, struct element *element)
{
	if (element->type == ELEMENT_TRACE_ON) {
		if (replay->overflowed)
			tell_overflow(replay, element->offset);
		replay->overflowed = false;
		replay->overflow_told = false;
	} else if (element->type == ELEMENT_CONTEXT) {
		if (element->has_id)
			replay->context_id = element->number;
		replay->has_id |= element->has_id;
		element->has_id = replay->has_id;
		element->number = replay->context_id;
	}
	replay->told = element->offset + 1;
	replay->fn(element, replay->context);
}

static void commit(struct etm4_replay *replay)
{
	vec_for_each(element, &replay->waiting)
		tell_waiting(replay, element);
	replay->waiting.count = 0;
}

/* With @at_end, times that came after trace went on are dropped too. */
static void discard(struct etm4_replay *replay, bool at_end)
{
	vec_for_each(element, &replay->waiting) {
		if (element->type == ELEMENT_TIMESTAMP ||
		    element->type == ELEMENT_CYCLES)
			tell_waiting(replay, element);
		else if (at_end && element->type != ELEMENT_CONTEXT)
			break;
	}
	replay->waiting.count = 0;
}

static struct element *hold(struct etm4_replay *replay, enum element_type type,
			    size_t offset, uint64_t number)
{
	if (replay->waiting.count == MAX_WAITING)
		commit(replay);
	*vec_push(&replay->waiting) =
		(struct element){ type, offset, 0, number };
	return vec_last(&replay->waiting);
}

static void hold_context(struct etm4_replay *replay, size_t offset, uint32_t id,
			 uint32_t context)
{
	struct element *element = hold(replay, ELEMENT_CONTEXT, offset, id);

	element->level = (int)(context & 3);
	element->security =
		security_name((context >> 2 & 2) | (context >> 5 & 1));
	element->has_id = context & CONTEXT_HAS_ID;
}

static void forget(struct etm4_replay *replay, bool keep_context)
{
	while (replay->waiting.count &&
	       !(keep_context &&
		 vec_last(&replay->waiting)->type == ELEMENT_CONTEXT))
		replay->waiting.count--;
	commit(replay);
	replay->overflowed = false;
}

static void give_up(struct etm4_replay *replay)
{
	opencsd_decode(replay->trace, replay->told, replay->fn, replay->context);
	replay->waiting.count = 0;
	replay->given_up = true;
}

static void take_other(struct etm4_replay *replay, enum step_kind kind,
		       size_t offset, uint64_t value, uint32_t number)
{
	switch (kind) {
	case STEP_NO_CODE:
		return tell(replay, ELEMENT_NO_CODE, offset, value, 0);
	case STEP_EXCEPTION:
		return tell(replay, ELEMENT_EXCEPTION, offset, value, number);
	case STEP_RETURNED:
		return tell(replay, ELEMENT_EXCEPTION_RETURN, offset, 0, 0);
	case STEP_NO_PATH:
		return tell(replay, ELEMENT_TRACE_ON, offset, 0, 0);
	case STEP_COMMIT:
		return;
	case STEP_TRACE_ON:
		hold(replay, ELEMENT_TRACE_ON, offset, 0);
		return;
	case STEP_CONTEXT:
		return hold_context(replay, offset, value, number);
	case STEP_EXCEPTION_RETURN:
		hold(replay, ELEMENT_EXCEPTION_RETURN, offset, 0);
		return;
	case STEP_TIME:
	case STEP_UNSYNCED_TIME:
		replay->time =
			value |
			(number < 64 ? replay->time >> number << number : 0);
		if (kind == STEP_TIME)
			hold(replay, ELEMENT_TIMESTAMP, offset, replay->time);
		return;
	case STEP_CYCLES:
		if (number)
			hold(replay, ELEMENT_CYCLES, offset, number);
		return;
	case STEP_DISCARD:
		replay->overflowed |= number;
		discard(replay, false);
		if (replay->overflowed)
			tell_overflow(replay, offset);
		return;
	case STEP_FORGET:
		return forget(replay, number);
	case STEP_BAD_PACKET:
		return tell(replay, ELEMENT_BAD_TRACE, offset, 0,
			    CST_AMOUNT_UNKNOWN);
	case STEP_GIVE_UP:
		return give_up(replay);
	}
}

static void tell_range(struct etm4_replay *replay, const struct run *run,
		       size_t origin)
{
	replay->fn(&(struct element){ ELEMENT_RANGE, origin + run->offset,
				      run->address, run->number, run->end,
				      run->end - A64_BYTES, run->kind,
				      .isa = ISA_A64 },
		   replay->context);
}

void etm4_replay(struct etm4_replay *replay, const struct steps *steps,
		 size_t first, size_t origin)
{
	const struct run *step = steps->items + first,
			 *end = steps->items + steps->count;

	while (step < end) {
		if (replay->waiting.count && step->kind <= STEP_COMMIT)
			commit(replay);
		if (!is_run(step)) {
			take_other(replay, step->kind, origin + step->offset,
				   step->address, step->number);
			step++;
			continue;
		}
		if (replay->joiner)
			step = replay->joiner->take(step, end, origin,
						    replay->context);
		else
			tell_range(replay, step++, origin);
		replay->told = origin + step[-1].last_offset + 1;
	}
}

void etm4_replay_finish(struct etm4_replay *replay)
{
	discard(replay, true);
	release(replay->waiting.items);
}
