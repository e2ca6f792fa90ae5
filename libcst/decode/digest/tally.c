// SPDX-License-Identifier: MIT
#include <search.h>

#include "tally.h"

static int compare_counts(const void *a, const void *b)
{
	const struct count *left = a, *right = b;

	return COMPARE(left->image->unnamed.index, right->image->unnamed.index) ?:
		       COMPARE(left->from, right->from) ?:
		       COMPARE(left->to, right->to)	?:
		       COMPARE(left->type, right->type);
}

static void add(struct tally *tally, struct count key)
{
	struct count **found = must(tsearch(&key, &tally->tree, compare_counts));

	if (*found == &key)
		*found = memcpy(allocate(struct count), &key, sizeof(key));
	(*found)->times++;
}

static void close_run(struct tally *tally, struct open_run *run)
{
	if (run->count.image)
		add(tally, run->count);
	run->count.image = NULL;
}

/* A run goes on over branches that are not taken, as a branch record's does. */
static void on_element(struct flow *flow, const struct element *element,
		       const struct symbol *function)
{
	struct tally *tally = flow->context;
	struct open_run *run = vec_reach(&tally->open, flow->self->number);
	struct place place;

	if (element->type != ELEMENT_RANGE ||
	    !view_locate(&flow->view, element->address, &place))
		return;
	if (run->count.image != place.image || run->end != element->address) {
		close_run(tally, run);
		run->count =
			(struct count){ place.image, COUNT_RUN, place.address };
	}
	run->count.to = place.address + (element->last - element->address);
	run->end = element->end;
	if (element->branch != BRANCH_NONE) {
		run->count.type = COUNT_RUN_TAKEN;
		close_run(tally, run);
	}
}

static void on_branch(struct flow *flow, uint64_t from, uint64_t to)
{
	struct place origin = {}, target = {};

	view_locate(&flow->view, from, &origin);
	view_locate(&flow->view, to, &target);
	if (origin.image)
		add(flow->context,
		    (struct count){
			    origin.image, COUNT_BRANCH, origin.address,
			    origin.image == target.image ? target.address : 0 });
	if (target.image && target.image != origin.image)
		add(flow->context, (struct count){ target.image, COUNT_BRANCH,
						   0, target.address });
}

const struct observer tally_observer = {
	.element = on_element,
	.branch = on_branch,
};

static void collect(const void *node, VISIT visit, void *context)
{
	struct tally *tally = context;

	if (visit == postorder || visit == leaf)
		*vec_push(&tally->counts) = **(struct count *const *)node;
}

void tally_finish(struct tally *tally)
{
	vec_for_each(run, &tally->open)
		close_run(tally, run);
	twalk_r(tally->tree, collect, tally);
}

void tally_release(struct tally *tally)
{
	tdestroy(tally->tree, release);
	release(tally->open.items);
	release(tally->counts.items);
}
