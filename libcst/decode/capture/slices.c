// SPDX-License-Identifier: MIT
/*
 * Matching a source's trace with its slices.
 *
 * A run of one trace ID gives a slice's number modulo the number of IDs. The
 * rest comes from counting the runs of each part of the buffer, from whichever
 * of its ends is whole. A slice that left no byte shows as a skipped ID.
 */
#include "stream.h"

#define UNKNOWN UINT64_MAX

/* What is known of a source's slices. */
struct matcher {
	const struct source *source;
	/* For each: whether it has a run, and whether none of its trace is lost. */
	bool *seen;
	bool *whole;
};

static size_t slice_index(const struct source *source, uint64_t number)
{
	return vec_search(slice, &source->slices, slice->is.number < number);
}

/* How many slices came before the seam at @position. */
static uint64_t number_at(const struct source *source, uint64_t position)
{
	size_t i = vec_search(bound, &source->bounds, bound->last < position);

	if (!position)
		return 0;
	if (i < source->bounds.count &&
	    source->bounds.items[i].first <= position)
		return source->bounds.items[i].number;
	return UNKNOWN;
}

static uint64_t id_index(const struct source *source, const struct stretch *run)
{
	return run->stream->trace_id - source->first_trace_id;
}

static void assign(struct matcher *matcher, struct stretch *run, uint64_t number)
{
	const struct source *source = matcher->source;
	size_t i = slice_index(source, number);

	if (i < source->slices.count &&
	    source->slices.items[i].is.number == number) {
		run->slice = &source->slices.items[i];
		matcher->seen[i] = true;
	}
}

/* These two return where they have got to. */
static uint64_t count_forward(struct matcher *matcher, struct stretch *run,
			      const struct stretch *end, uint64_t next)
{
	uint64_t ids = matcher->source->nr_trace_ids;

	for (; run < end; run++) {
		next += (id_index(matcher->source, run) + ids - next % ids) %
			ids;
		assign(matcher, run, next++);
	}
	return next;
}

static uint64_t count_backward(struct matcher *matcher,
			       const struct stretch *first, struct stretch *end,
			       uint64_t after)
{
	uint64_t skipped, ids = matcher->source->nr_trace_ids;

	while (after && end > first) {
		skipped = ((after - 1) % ids + ids -
			   id_index(matcher->source, --end)) %
			  ids;
		if (skipped >= after)
			break;
		after -= skipped + 1;
		assign(matcher, end, after);
	}
	return after;
}

static void match_part(struct matcher *matcher, const struct buffer_part *part,
		       bool is_last, struct stretch *first, struct stretch *end)
{
	const struct source *source = matcher->source;
	uint64_t low = part->cut_before ? UNKNOWN :
					  number_at(source, part->begin);
	uint64_t high = number_at(source, part->end), reached;
	size_t i;

	if (is_last && source->closed)
		high = source->nr_slices;
	if (part->cut_after)
		high = UNKNOWN;
	if (low != UNKNOWN) {
		reached = count_forward(matcher, first, end, low);
		high = high == UNKNOWN ? reached : high;
	} else if (high != UNKNOWN) {
		low = count_backward(matcher, first, end, high);
	}
	for (i = slice_index(source, low);
	     i < source->slices.count &&
	     source->slices.items[i].is.number < high;
	     i++)
		matcher->whole[i] = true;
	if (first < end) {
		first->cut_before = part->cut_before;
		end[-1].cut_after = part->cut_after;
	}
}

/* A slice without bytes was either empty or lost; its thread must learn which. */
static void add_missing(const struct matcher *matcher, struct stretches *runs)
{
	const struct source *source = matcher->source;
	size_t i;

	for (i = 0; i < source->slices.count; i++)
		if (!matcher->seen[i])
			*vec_push(runs) = (struct stretch){
				.slice = &source->slices.items[i],
				.cut_before = !matcher->whole[i],
				.cut_after = !matcher->whole[i],
			};
	vec_for_each(slice, &source->held)
		vec_push(runs)->slice = slice;
}

void slices_assign(const struct source *source, struct stretches *runs,
		   const struct buffer_parts *parts)
{
	struct matcher matcher = {
		source,
		owned(calloc(source->slices.count + 1, sizeof(bool))),
		owned(calloc(source->slices.count + 1, sizeof(bool))),
	};
	size_t part, first, end = 0;

	/* So that a source without runs has items to point at. */
	runs->items =
		vec_grow(runs->items, &runs->room, 1, sizeof(*runs->items));
	for (part = 0; part < parts->count; part++) {
		for (first = end;
		     end < runs->count && runs->items[end].part == part;)
			end++;
		match_part(&matcher, &parts->items[part],
			   part + 1 == parts->count, runs->items + first,
			   runs->items + end);
	}
	add_missing(&matcher, runs);
	release(matcher.whole);
	release(matcher.seen);
}
