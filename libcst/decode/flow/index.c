// SPDX-License-Identifier: MIT
/* Making a capture's index; see seek.h. */
#include "debug.h"
#include "follow.h"
#include "numbers.h"

#define SPACING_BYTES (512 << 10)
/* With fewer checkpoints than this, a whole pass is quick enough. */
#define MIN_CHECKPOINTS 32

struct indexer {
	struct index *index;
	uint64_t spacing;
	/* In the section so far, and in the stretches to come. */
	uint64_t bytes;
	uint64_t bytes_left;
	/* By symbol: one more than its place among the index's functions, or 0. */
	DECLARE_VEC(uint32_t) places;
	/* By that place. */
	struct words counts;
};

void index_count_call(struct flow *flow, const struct symbol *function,
		      bool is_shared)
{
	struct indexer *indexer = flow->seek.indexer;
	uint32_t *place = vec_reach(&indexer->places, function->index);
	struct index *index = indexer->index;

	if (unlikely(!*place)) {
		*vec_push(&index->functions) =
			(struct counted){ index->text.count, function->is_root };
		bytes_append(&index->text, function->name,
			     strlen(function->name) + 1);
		vec_push(&indexer->counts);
		*place = index->functions.count;
	}
	index->functions.items[*place - 1].is_shared |= is_shared;
	indexer->counts.items[*place - 1]++;
}

void index_note_times(struct flow *flow, uint64_t earliest, uint64_t latest)
{
	struct checkpoint *checkpoint =
		vec_last(&flow->seek.indexer->index->checkpoints);

	checkpoint->earliest = MIN(checkpoint->earliest, earliest);
	checkpoint->latest = MAX(checkpoint->latest, latest);
}

/* Each function that was called has its count and its place. A count of 0 ends them. */
static void end_section(struct indexer *indexer)
{
	struct words *words = &indexer->index->words;

	vec_last(&indexer->index->checkpoints)->counts = words->count;
	vec_for_each(count, &indexer->counts) {
		if (!*count)
			continue;
		*vec_push(words) = *count;
		*vec_push(words) = count - indexer->counts.items;
		*count = 0;
	}
	*vec_push(words) = 0;
	indexer->bytes = 0;
}

/* The end is asked for most, and in most detail, so sections grow short there. */
static bool section_is_full(const struct indexer *indexer)
{
	return indexer->bytes >=
	       MIN(indexer->spacing,
		   MAX(indexer->bytes_left, indexer->spacing / 8));
}

void index_reach(struct flow *flow, size_t stretch,
		 const struct carried *carried)
{
	const struct stretches *all = &flow->streams.stretches;
	struct indexer *indexer = flow->seek.indexer;
	struct index *index = indexer->index;

	if (!stretch || stretch == all->count || section_is_full(indexer)) {
		if (stretch)
			end_section(indexer);
		*vec_push(&index->checkpoints) =
			(struct checkpoint){ stretch, UINT64_MAX, 0,
					     index->words.count, UINT64_MAX };
		if (stretch == all->count)
			return totals_save(flow, &index->words);
		checkpoint_save(flow, &index->words, carried);
	}
	indexer->bytes += all->items[stretch].bytes;
	indexer->bytes_left -= all->items[stretch].bytes;
}

static void note_described(struct index *index, const struct capture *capture)
{
	uint64_t bias;

	vec_for_each(image, &capture->images)
		vec_for_each(symbol, &(*image)->symbols)
			if (symbol->origin)
				*vec_push(&index->described) =
					2 * symbol->index +
					!!debug_path(capture, symbol, &bias);
}

static void index_make(struct index *index, struct flow *flow, uint64_t spacing)
{
	struct selection whole = { .inlining = flow->part.follows_inlined ?
						       INLINING_SHOWN :
						       INLINING_HIDDEN };
	struct indexer indexer = { index, spacing };
	struct flow *scout = flow_new_scout(flow, &whole);

	vec_for_each(stretch, &flow->streams.stretches)
		indexer.bytes_left += stretch->bytes;
	scout->seek.indexer = &indexer;
	flow_run_scout(scout);
	if (flow->part.follows_inlined)
		note_described(index, flow->capture);
	release(indexer.places.items);
	release(indexer.counts.items);
}

static void index_free(struct index *index)
{
	release(index->checkpoints.items);
	release(index->words.items);
	release(index->functions.items);
	release(index->text.items);
	release(index->described.items);
	release(index);
}

/* No checkpoint lies inside a stretch, so a few long ones are not enough. */
static bool is_worth_an_index(const struct stretches *all, uint64_t spacing)
{
	uint64_t bytes = 0;

	vec_for_each(stretch, all)
		bytes += MIN(stretch->bytes, MIN_CHECKPOINTS / 4 * spacing);
	return bytes / spacing >= MIN_CHECKPOINTS;
}

const struct index *index_of(struct flow *flow)
{
	const char *text = secure_getenv("CST_CHECKPOINT_BYTES");
	struct capture *capture = flow->capture;
	struct index **index = &capture->indexes[flow->part.follows_inlined];
	uint64_t spacing = SPACING_BYTES;

	if (text && !parse_number(text, &spacing))
		note("CST_CHECKPOINT_BYTES is no number, and is ignored");
	if (*index || !spacing ||
	    !is_worth_an_index(&flow->streams.stretches, spacing))
		return *index;
	capture->free_index = index_free;
	*index = allocate(struct index);
	if (index_load(*index, flow, spacing))
		return *index;
	index_free(*index);
	*index = allocate(struct index);
	index_make(*index, flow, spacing);
	index_save(*index, flow, spacing);
	return *index;
}
