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

static bool is_same_build(const struct image *one, const struct image *other)
{
	const struct segment *own = one->segments.items,
			     *others = other->segments.items;

	if (*one->build_id || *other->build_id)
		return !strcmp(one->build_id, other->build_id);
	return !strcmp(one->path, other->path) &&
	       one->digest == other->digest && one->segments.count &&
	       other->segments.count && own->address == others->address &&
	       own->code.count == others->code.count &&
	       !memcmp(own->code.items, others->code.items, own->code.count);
}

struct collector {
	struct tally *tally;
	const struct capture *capture;
	const struct image *image;
	struct image_tally *into;
};

static void collect(const void *node, VISIT visit, void *context)
{
	const struct count *count = *(struct count *const *)node;
	struct collector *collector = context;

	if (visit != postorder && visit != leaf)
		return;
	if (collector->image != count->image) {
		collector->image = count->image;
		collector->into = NULL;
		vec_for_each(known, &collector->tally->images)
			if (is_same_build(known->image, count->image))
				collector->into = known;
	}
	if (!collector->into) {
		collector->into = vec_push(&collector->tally->images);
		*collector->into = (struct image_tally){ collector->capture,
							 count->image };
	}
	*vec_push(&collector->into->counts) = *count;
	vec_last(&collector->into->counts)->image = collector->into->image;
}

static void join_counts(struct image_tally *tally)
{
	size_t kept = 0;

	vec_sort(&tally->counts, compare_counts);
	vec_for_each(count, &tally->counts)
		if (kept &&
		    !compare_counts(count, &tally->counts.items[kept - 1]))
			tally->counts.items[kept - 1].times += count->times;
		else
			tally->counts.items[kept++] = *count;
	tally->counts.count = kept;
}

bool tally_finish(struct tally *tally, const struct capture *capture)
{
	size_t known = tally->images.count;

	vec_for_each(run, &tally->open)
		close_run(tally, run);
	twalk_r(tally->tree, collect, &(struct collector){ tally, capture });
	tdestroy(tally->tree, release);
	tally->tree = NULL;
	vec_for_each(image, &tally->images)
		join_counts(image);
	return tally->images.count > known;
}

void tally_release(struct tally *tally)
{
	tdestroy(tally->tree, release);
	release(tally->open.items);
	vec_for_each(image, &tally->images) {
		release(image->counts.items);
		release(image->levels.items);
	}
	release(tally->images.items);
}

static int compare_levels(const void *a, const void *b)
{
	return COMPARE(((const struct level *)a)->address,
		       ((const struct level *)b)->address);
}

static void find_levels(struct image_tally *tally)
{
	struct level *last = NULL;
	uint64_t times = 0;
	size_t kept = 0;

	vec_for_each(count, &tally->counts) {
		if (count->type == COUNT_BRANCH)
			continue;
		*vec_push(&tally->levels) =
			(struct level){ count->from, count->times };
		*vec_push(&tally->levels) =
			(struct level){ count->to + 1, -count->times };
		if (count->type == COUNT_RUN_TAKEN)
			*vec_push(&tally->levels) =
				(struct level){ count->to, 0, count->times };
	}
	vec_sort(&tally->levels, compare_levels);
	vec_for_each(level, &tally->levels) {
		times += level->times;
		if (last && last->address == level->address) {
			last->taken += level->taken;
		} else {
			last = &tally->levels.items[kept++];
			*last = *level;
		}
		last->times = times;
	}
	tally->levels.count = kept;
}

/* The index of the first level above @address. */
static size_t level_after(struct image_tally *tally, uint64_t address)
{
	if (!tally->levels.count)
		find_levels(tally);
	return vec_search(level, &tally->levels, level->address <= address);
}

struct level tally_at(struct image_tally *tally, uint64_t address)
{
	size_t i = level_after(tally, address);
	struct level level = i ? tally->levels.items[i - 1] : (struct level){};

	return (struct level){ address, level.times,
			       level.address == address ? level.taken : 0 };
}

bool tally_has_run(struct image_tally *tally, uint64_t address, uint64_t bytes)
{
	size_t i = level_after(tally, address);

	return tally_at(tally, address).times ||
	       (i < tally->levels.count &&
		tally->levels.items[i].address - address < bytes);
}
