// SPDX-License-Identifier: MIT
#include "debug.h"
#include "pacer.h"

bool runs_are_allowed(const struct flow *flow)
{
	return flow->observer->only_sums && !flow->part.from &&
	       flow->part.to == UINT64_MAX && !flow->selection->until &&
	       !flow->capture->has_ranges && !flow->capture->has_excludes &&
	       !flow->capture->function_address;
}

void runs_init(struct runs *runs, const struct flow *flow)
{
	*runs = (struct runs){ flow, owned(calloc(flow->capture->nr_symbols + 1,
						  sizeof(*runs->judged))) };
}

void runs_release(struct runs *runs)
{
	release(runs->judged);
}

/*
 * Each range of inlined code can be a call, a range that sleeps takes its own time, and
 * a function that moves the stack is judged by where each of its branches goes.
 */
static enum ruling judge(const struct flow *flow, const struct symbol *function,
			 bool may_inline)
{
	uint64_t first, end;

	if (role_of(function) > ROLE_COLD ||
	    (may_inline && origin_of(flow->capture, function)->has_inlined))
		return RULING_APART;
	vec_for_each(segment, &function->image->segments) {
		first = function->bytes ? function->address - segment->address :
					  0;
		end = function->bytes ?
			      MIN(first + function->bytes, segment->code.count) :
			      segment->code.count;
		if (flow->clock.unit != UNIT_INSTRUCTIONS && first < end &&
		    code_sleeps(segment->code.items + first, end - first,
				ISA_A64))
			return RULING_APART;
	}
	return RULING_JOINS;
}

/* Debug information is read on demand, and libdw is not made for threads. */
enum ruling runs_judge(const struct symbol *function, bool on_caller,
		       void *context)
{
	const struct runs *runs = context;
	const struct flow *flow = runs->flow;
	uint8_t *known = &runs->judged[function->index].ruling;
	bool *is_bare = &runs->judged[function->image->unnamed.index].is_bare;
	enum ruling ruling = __atomic_load_n(known, __ATOMIC_RELAXED);
	bool may_inline;

	if (ruling != RULING_UNKNOWN)
		return ruling;
	may_inline = flow->part.follows_inlined &&
		     !__atomic_load_n(is_bare, __ATOMIC_RELAXED);
	if (may_inline && !on_caller)
		return RULING_UNKNOWN;
	ruling = judge(flow, function, may_inline);
	if (may_inline && debug_is_absent(function->image))
		__atomic_store_n(is_bare, true, __ATOMIC_RELAXED);
	__atomic_store_n(known, ruling, __ATOMIC_RELAXED);
	return ruling;
}
