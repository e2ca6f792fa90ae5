// SPDX-License-Identifier: MIT
/*
 * Decoding trims a capture to --function, --range and --exclude, so for those the hardware
 * may trace too much, and does when it has too few comparators. --start, --stop and
 * --trigger exist only in hardware.
 */
#include "filter-plan.h"
#include "remedies.h"

/* No code runs there, so a start or a range at this address traces nothing. */
#define NOWHERE	      0
#define NOWHERE_BYTES 4
/* An ETMv3 or a PTM takes no more. */
#define MAX_EXCLUDES 2
/* A process whose plan is older than this many runs unfiltered. */
#define MAX_PLANS 65536

static bool add_filter(struct filters *filters, enum cst_filter_type type,
		       uint64_t address, uint64_t bytes)
{
	unsigned int i, needed = bytes ? 2 : 1;

	for (i = 0; i < filters->count; i++)
		if (filters->items[i].type == type &&
		    filters->items[i].address == address &&
		    filters->items[i].bytes == bytes)
			return true;
	if (needed > filters->comparators_left)
		return false;
	filters->comparators_left -= needed;
	filters->items[filters->count++] =
		(struct cst_filter){ type, 0, address, bytes };
	return true;
}

static size_t count_images(const struct plan *plan, enum mark_type type)
{
	const struct mark *last = NULL;
	size_t count = 0;

	vec_for_each(mark, &plan->marks) {
		if (mark->type != type)
			continue;
		count += !last || last->reserved != mark->reserved;
		last = mark;
	}
	return count;
}

/* Returns whether all fit. A start and a trigger must exist before their code does. */
static bool add_points(struct filters *filters, const struct plan *plan,
		       enum mark_type type, enum cst_filter_type as)
{
	vec_for_each(mark, &plan->marks) {
		if (mark->type != type)
			continue;
		if (!add_filter(filters, as, mark->address, 0))
			return false;
		if (as == CST_FILTER_TRIGGER)
			break;
	}
	return as == CST_FILTER_STOP || count_images(plan, type) ||
	       add_filter(filters, as, NOWHERE, 0);
}

static int compare_marks(const void *a, const void *b)
{
	return COMPARE(((const struct mark *)a)->address,
		       ((const struct mark *)b)->address);
}

/* The @count-th widest gap between the sorted, disjoint ranges; which has to stay. */
static uint64_t gap_to_keep(const struct marks *ranges, size_t count)
{
	struct marks gaps = {};
	uint64_t width;

	if (!count)
		return UINT64_MAX;
	vec_for_each(range, ranges)
		if (range > ranges->items)
			vec_push(&gaps)->address = range->address -
						   range[-1].address -
						   range[-1].bytes;
	vec_sort(&gaps, compare_marks);
	/* One more than the widest that must go, as several may be that wide. */
	width = gaps.count > count ?
			gaps.items[gaps.count - count - 1].address + 1 :
			0;
	release(gaps.items);
	return width;
}

/* Joins the sorted ranges that are less than @gap apart. */
static void join_ranges(struct marks *ranges, uint64_t gap)
{
	struct mark *last = ranges->items;
	uint64_t end;

	vec_for_each(range, ranges) {
		end = last->address + last->bytes;
		if (range->address < end || range->address - end < gap)
			last->bytes = MAX(end, range->address + range->bytes) -
				      last->address;
		else
			*++last = *range;
	}
	ranges->count = last - ranges->items + 1;
}

/* Includes all the ranges of @type, and if need be the narrowest gaps between them. */
static bool add_includes(struct filters *filters, const struct plan *plan,
			 enum mark_type type)
{
	unsigned int pairs = filters->comparators_left / 2;
	struct marks ranges = {};

	if (!pairs)
		return false;
	vec_for_each(mark, &plan->marks)
		if (mark->type == type)
			*vec_push(&ranges) = *mark;
	if (!ranges.count)
		*vec_push(&ranges) = (struct mark){ NOWHERE, NOWHERE_BYTES };
	vec_sort(&ranges, compare_marks);
	join_ranges(&ranges, 1);
	join_ranges(&ranges, gap_to_keep(&ranges, pairs - 1));
	vec_for_each(range, &ranges)
		add_filter(filters, CST_FILTER_INCLUDE, range->address,
			   range->bytes);
	release(ranges.items);
	return true;
}

static void add_excludes(struct filters *filters, const struct plan *plan)
{
	unsigned int count = 0;

	vec_for_each(mark, &plan->marks)
		if (mark->type == MARK_EXCLUDE && count < MAX_EXCLUDES)
			count += add_filter(filters, CST_FILTER_EXCLUDE,
					    mark->address, mark->bytes);
}

/* The best first: from entry to return; the code that they can reach; from the first entry on. */
static void add_functions(struct planner *planner, const struct plan *plan,
			  struct filters *filters)
{
	size_t images = count_images(plan, MARK_ENTRY);
	struct filters started = *filters, stopped;
	bool starts = add_points(&started, plan, MARK_ENTRY, CST_FILTER_START);

	stopped = started;
	/* One image's function may call another's, whose return would then stop the trace. */
	if (starts && images == 1 && count_images(plan, MARK_RETURN) &&
	    add_points(&stopped, plan, MARK_RETURN, CST_FILTER_STOP))
		*filters = stopped;
	else if (images && count_images(plan, MARK_REACH) == images &&
		 !(planner->flags & CST_SESSION_KERNEL) &&
		 add_includes(filters, plan, MARK_REACH))
		planner->used_ranges = true;
	else if (starts)
		*filters = started;
}

/* Whether cst would be told, before it ran, of more code with a place of this type. */
static bool is_foreseen(const struct planner *planner, enum mark_type type)
{
	if ((planner->flags & CST_SESSION_USER) &&
	    !(planner->flags & CST_SESSION_PROCESS))
		return false;
	/* Nothing tells of a module that is loaded. */
	return !(planner->flags & CST_SESSION_KERNEL) ||
	       wishes_all_found(planner->wishes, type);
}

static void add_savings(struct planner *planner, const struct plan *plan,
			struct filters *filters)
{
	const bool *has = planner->wishes->has;

	/* A range could hide a function's entry. A CPU's start state would not follow a thread. */
	if (has[MARK_ENTRY]) {
		if ((planner->flags & CST_SESSION_PROCESS) &&
		    is_foreseen(planner, MARK_ENTRY))
			add_functions(planner, plan, filters);
		return;
	}
	if (has[MARK_RANGE] && is_foreseen(planner, MARK_RANGE))
		planner->used_ranges |= add_includes(filters, plan, MARK_RANGE);
	if (has[MARK_EXCLUDE] && is_foreseen(planner, MARK_EXCLUDE)) {
		add_excludes(filters, plan);
		planner->used_ranges = true;
	}
}

int planner_compose(struct planner *planner, const struct plan *plan,
		    struct filters *filters)
{
	const bool *has = planner->wishes->has;

	*filters = (struct filters){ .comparators_left = planner->comparators };
	if ((has[MARK_START] &&
	     !add_points(filters, plan, MARK_START, CST_FILTER_START)) ||
	    !add_points(filters, plan, MARK_STOP, CST_FILTER_STOP) ||
	    ((has[MARK_TRIGGER] || count_images(plan, MARK_TRIGGER)) &&
	     !add_points(filters, plan, MARK_TRIGGER, CST_FILTER_TRIGGER)))
		return fail("--start, --stop and --trigger need more address comparators than the %u that the trace units have",
			    planner->comparators);
	if (!plan->patched)
		add_savings(planner, plan, filters);
	return 0;
}

/* Returns whether @plan differs from @old. */
static bool plan_derive(struct plan *plan, const struct plan *old,
			const struct cst_notice *notice,
			const struct marks *marks)
{
	bool changed = false;

	vec_for_each(mark, &old->marks)
		if (mark->address - notice->start < notice->bytes)
			changed = true;
		else
			*vec_push(&plan->marks) = *mark;
	vec_for_each(mark, marks) {
		if (mark->address - notice->offset >= notice->bytes)
			continue;
		*vec_push(&plan->marks) = *mark;
		vec_last(&plan->marks)->address +=
			notice->start - notice->offset;
		changed = true;
	}
	return changed || plan->patched != old->patched;
}

static struct plan *slot_of(struct planner *planner, uint64_t cookie)
{
	return vec_reach(&planner->plans, cookie % MAX_PLANS);
}

static int plan_give(struct planner *planner, struct cst_session *session,
		     struct plan *plan)
{
	struct filters filters;
	struct cst_error err;
	struct plan *slot;

	plan->cookie = ++planner->last_cookie;
	slot = slot_of(planner, plan->cookie);
	release(slot->marks.items);
	*slot = *plan;
	if (planner_compose(planner, plan, &filters))
		return -1;
	if (cst_session_set_filters(session, filters.items, filters.count,
				    plan->cookie, &err))
		return fail_driver(&err);
	return 0;
}

int planner_answer(struct planner *planner, struct cst_session *session,
		   const struct cst_notice *notice, const struct marks *marks,
		   bool patched)
{
	static const struct marks none;
	const struct plan *old = notice->cookie ?
					 slot_of(planner, notice->cookie) :
					 &planner->first;
	struct plan plan = { .patched = patched || old->patched };

	if (!planner->wishes->all.count)
		return 0;
	if (old->cookie != notice->cookie) {
		old = &planner->first;
		plan.patched = true;
	}
	if (plan_derive(&plan, old, notice, marks ?: &none))
		return plan_give(planner, session, &plan);
	release(plan.marks.items);
	return 0;
}

void planner_release(struct planner *planner)
{
	vec_for_each(plan, &planner->plans)
		release(plan->marks.items);
	release(planner->plans.items);
	release(planner->first.marks.items);
}
