// SPDX-License-Identifier: MIT
#include "debug.h"
#include "runs.h"

enum verdict {
	VERDICT_UNKNOWN,
	VERDICT_JOINS,
	VERDICT_APART,
};

bool runs_are_allowed(const struct flow *flow)
{
	return flow->observer->only_sums && !flow->part.from &&
	       flow->part.to == UINT64_MAX && !flow->selection->until &&
	       !flow->capture->has_ranges && !flow->capture->has_excludes &&
	       !flow->capture->function_address;
}

struct runs *runs_new(const struct flow *flow)
{
	struct runs *runs = allocate(struct runs);

	runs->flow = flow;
	return runs;
}

void runs_free(struct runs *runs)
{
	if (runs)
		release(runs->verdicts.items);
	release(runs);
}

void runs_begin_stretch(struct runs *runs)
{
	runs->view = (struct view){ runs->flow->view.scope };
	runs->stamp++;
}

void runs_take_context(struct runs *runs, const struct element *context)
{
	const struct space *before = runs->view.scope.space;

	if (context->has_id)
		capture_enter_thread(runs->flow->capture, context->number,
				     &runs->view);
	runs->stamp += runs->view.scope.space != before;
}

/*
 * Each range of inlined code can be a call, a range that sleeps takes its own time, and
 * a function that moves the stack is judged by where each of its branches goes.
 */
static enum verdict judge(const struct flow *flow, const struct symbol *function)
{
	uint64_t first, end;

	if (role_of(function) > ROLE_COLD ||
	    (flow->part.follows_inlined &&
	     origin_of(flow->capture, function)->has_inlined))
		return VERDICT_APART;
	vec_for_each(segment, &function->image->segments) {
		first = function->bytes ? function->address - segment->address :
					  0;
		end = function->bytes ?
			      MIN(first + function->bytes, segment->code.count) :
			      segment->code.count;
		if (flow->clock.unit != UNIT_INSTRUCTIONS && first < end &&
		    code_sleeps(segment->code.items + first, end - first,
				ISA_A64))
			return VERDICT_APART;
	}
	return VERDICT_JOINS;
}

void runs_find(struct runs *runs, uint64_t address, struct cached_reach *slot)
{
	uint64_t offset;
	const struct symbol *function =
		view_symbol(&runs->view, address, &offset);
	struct interior interior =
		function ?
			view_interior(&runs->view, address, function, offset) :
			(struct interior){};
	uint8_t *verdict;

	*slot = (struct cached_reach){ address, .stamp = runs->stamp };
	if (!interior.bytes || interior.bytes > INT32_MAX)
		return;
	verdict = vec_reach(&runs->verdicts, function->index);
	if (*verdict == VERDICT_UNKNOWN)
		*verdict = judge(runs->flow, function);
	if (*verdict != VERDICT_JOINS)
		return;
	slot->function = function;
	slot->into = (int32_t)(address - interior.start);
	slot->bytes = interior.bytes;
}
