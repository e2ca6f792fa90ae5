// SPDX-License-Identifier: MIT
/*
 * Finding which portions of a buffer hold which streams.
 *
 * Threads scan lots of portions at once. How a lot's deformatter stands at its beginning is known
 * only when the lot before is done. So a thread guesses, by deformatting the one portion before:
 * frames name their ID again and again. A lot whose guess turns out wrong is scanned anew.
 */
#include "crew.h"
#include "portion.h"

#define LOT_PORTIONS 32
#define MAX_LOTS     (FORGET_BYTES / PORTION_BYTES / LOT_PORTIONS)

/* Bytes of one stream in a row. Its piece counts from its portion's first. */
struct mention {
	uint32_t piece;
	uint32_t bytes : 24;
	uint32_t trace_id : 8;
};

/* Each is written by another thread, so no two share a line of the cache. */
struct lot {
	struct outlet outlet;
	const struct store *store;
	struct portion *first;
	struct portion *end;
	/* Whether the outlet's deformatter is right for the first portion. */
	bool is_sure;
	/* The one that is being scanned; and where the mentions of each begin, and end. */
	const struct portion *portion;
	size_t bounds[LOT_PORTIONS + 1];
	DECLARE_VEC(struct mention) mentions;
} __attribute__((aligned(64)));

static void lot_mention(unsigned int trace_id, const uint8_t *data,
			size_t bytes, void *outlet)
{
	struct lot *lot = outlet;
	const struct portion *portion = lot->portion;
	struct mention *last;
	uint32_t piece;

	if (!portion)
		return;
	piece = lot->outlet.piece - portion->piece;
	last = lot->mentions.count > lot->bounds[portion - lot->first] ?
		       vec_last(&lot->mentions) :
		       NULL;
	if (last && last->trace_id == trace_id && last->piece == piece)
		last->bytes += bytes;
	else
		*vec_push(&lot->mentions) =
			(struct mention){ piece, bytes, trace_id };
}

static void lot_stand_at(struct lot *lot, const struct cst_deformatter *frames)
{
	struct cst_deformatter *copy =
		store_copy_frames(lot->store, frames, &lot->outlet);

	store_release_frames(lot->outlet.frames);
	lot->outlet.frames = copy;
}

static void lot_scan(size_t job, void *lots)
{
	struct lot *lot = (struct lot *)lots + job;
	struct outlet *outlet = &lot->outlet;
	struct portion *portion;

	lot->portion = NULL;
	if (!lot->is_sure) {
		lot_stand_at(lot, NULL);
		store_pour(lot->store, lot->first - 1, outlet);
	}
	lot->mentions.count = 0;
	for (portion = lot->first; portion < lot->end; portion++) {
		if (portion->afresh && outlet->frames)
			cst_deformatter_reset(outlet->frames);
		store_release_frames(portion->frames);
		portion->frames =
			store_copy_frames(lot->store, outlet->frames, NULL);
		lot->portion = portion;
		store_pour(lot->store, portion, outlet);
		lot->bounds[portion - lot->first + 1] = lot->mentions.count;
	}
}

/* Makes the lot's mentions right, given that those of the one @before are. */
static void lot_settle(struct lot *lot, const struct lot *before)
{
	if (!lot->outlet.frames || lot->first->afresh ||
	    cst_deformatter_equal(before->outlet.frames, lot->first->frames))
		return;
	lot_stand_at(lot, before->outlet.frames);
	lot->is_sure = true;
	lot_scan(0, lot);
}

static void lot_tell(const struct lot *lot, struct store *store, store_fn *fn,
		     void *context)
{
	const struct mention *mention;
	const struct portion *portion;
	size_t index, i = 0;
	struct stakes *stakes;

	for (portion = lot->first; portion < lot->end; portion++) {
		index = portion - store->portions.items;
		for (; i < lot->bounds[portion - lot->first + 1]; i++) {
			mention = &lot->mentions.items[i];
			stakes = &store->streams[mention->trace_id];
			if (!stakes->count || vec_last(stakes)->portion != index)
				*vec_push(stakes) =
					(struct stake){ stakes->bytes, index };
			stakes->bytes += mention->bytes;
			fn(portion->piece - store->buffer->pieces.items +
				   mention->piece,
			   mention->trace_id, mention->bytes, context);
		}
	}
}

/* Scans so many lots from portion @first on, and returns the portion after them. */
static size_t scan_batch(struct store *store, size_t first, struct lot *lots,
			 size_t most, store_fn *fn, void *context)
{
	size_t i, count, end = first, bytes = 0;

	for (count = 0; count < most && end < store->portions.count; count++) {
		lots[count].is_sure = !count;
		lots[count].first = store->portions.items + end;
		end = MIN(end + LOT_PORTIONS, store->portions.count);
		lots[count].end = store->portions.items + end;
	}
	for (i = first; i < end; i++)
		bytes += store->portions.items[i].bytes;
	crew_run(store->capture, count, bytes, lot_scan, lots);
	for (i = 0; i < count; i++) {
		if (i)
			lot_settle(&lots[i], &lots[i - 1]);
		lot_tell(&lots[i], store, fn, context);
	}
	lot_stand_at(lots, lots[count - 1].outlet.frames);
	store_touch(store, &store->cache, bytes);
	return end;
}

void store_scan(struct store *store, store_fn *fn, void *context)
{
	/* One thread has no need to guess. */
	size_t most =
		crew_size(&store->capture->options->engine) > 1 ? MAX_LOTS : 1;
	struct lot lots[MAX_LOTS];
	size_t i;

	for (i = 0; i < most; i++)
		lots[i] = (struct lot){ { lot_mention }, store };
	lot_stand_at(lots, NULL);
	for (i = 0; i < store->portions.count;)
		i = scan_batch(store, i, lots, most, fn, context);
	for (i = 0; i < most; i++) {
		store_release_frames(lots[i].outlet.frames);
		release(lots[i].mentions.items);
	}
}
