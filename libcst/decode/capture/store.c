// SPDX-License-Identifier: MIT
#include "portion.h"

DEFINE_DROP(cst_deformatter_free)

/* A port's frame can be left over from the portion before. */
#define SLACK_BYTES 16

struct cached {
	struct outlet outlet;
	const struct portion *portion;
	/* Where each stream's bytes lie in @data; while it is filled, where they end. */
	uint32_t at[NR_TRACE_IDS];
	uint8_t data[PORTION_BYTES + SLACK_BYTES];
};

struct store *store_new(const struct capture *capture,
			const struct buffer *buffer)
{
	struct store *store = allocate(struct store);

	*store = (struct store){ capture, buffer, .only_id = -1 };
	vec_for_each(source, &capture->sources)
		if ((*source)->buffer == buffer && store->only_id < 0)
			store->only_id = (int)(*source)->first_trace_id;
	return store;
}

void store_cache_release(struct store_cache *cache)
{
	size_t i;

	for (i = 0; i < NR_CACHED_PORTIONS; i++)
		release(cache->slots[i]);
}

void store_free(struct store *store)
{
	size_t i;

	vec_for_each(portion, &store->portions)
		store_release_frames(portion->frames);
	for (i = 0; i < NR_TRACE_IDS; i++)
		release(store->streams[i].items);
	store_cache_release(&store->cache);
	release(store->portions.items);
	release(store);
}

void store_add(struct store *store, const struct piece *piece, bool afresh)
{
	struct portion *portion;
	size_t at, bytes;

	if (afresh || !store->portions.count)
		*vec_push(&store->portions) =
			(struct portion){ piece, .afresh = true };
	for (at = 0; at < piece->bytes; at += bytes) {
		if (vec_last(&store->portions)->bytes == PORTION_BYTES)
			*vec_push(&store->portions) =
				(struct portion){ piece, at };
		portion = vec_last(&store->portions);
		bytes = MIN(piece->bytes - at, PORTION_BYTES - portion->bytes);
		portion->bytes += bytes;
	}
}

struct cst_deformatter *store_copy_frames(const struct store *store,
					  const struct cst_deformatter *from,
					  struct outlet *outlet)
{
	enum framing framing = store->buffer->framing;
	cst_stream_fn *fn = outlet ? outlet->fn : NULL;

	if (framing == FRAMING_NONE)
		return NULL;
	if (from)
		return owned_by(cst_deformatter_free,
				cst_deformatter_copy(from, fn, outlet));
	return owned_by(cst_deformatter_free,
			cst_deformatter_new(framing == FRAMING_PORT ?
						    CST_FRAMES_FROM_PORT :
						    0,
					    fn, outlet));
}

void store_release_frames(struct cst_deformatter *frames)
{
	release_by(cst_deformatter_free, frames);
}

void store_pour(const struct store *store, const struct portion *portion,
		struct outlet *outlet)
{
	size_t bytes, left = portion->bytes, at = portion->offset;
	const struct piece *piece;

	for (piece = portion->piece; left; piece++, left -= bytes, at = 0) {
		bytes = MIN(left, piece->bytes - at);
		outlet->piece = piece;
		if (outlet->frames)
			cst_deformatter_feed(outlet->frames, piece->data + at,
					     bytes);
		else if (bytes && store->only_id >= 0)
			outlet->fn(store->only_id, piece->data + at, bytes,
				   outlet);
	}
}

void store_touch(const struct store *store, struct store_cache *cache,
		 size_t bytes)
{
	cache->touched_bytes += bytes;
	if (cache->touched_bytes < FORGET_BYTES)
		return;
	cache->touched_bytes = 0;
	vec_for_each(file, &store->capture->files)
		forget_pages(file);
}

static size_t stake_bytes(const struct stakes *stakes, size_t index)
{
	return (index + 1 < stakes->count ? stakes->items[index + 1].offset :
					    stakes->bytes) -
	       stakes->items[index].offset;
}

static size_t bytes_in(const struct stakes *stakes, size_t portion)
{
	size_t i = vec_search(stake, stakes, stake->portion < portion);

	return i < stakes->count && stakes->items[i].portion == portion ?
		       stake_bytes(stakes, i) :
		       0;
}

static void put(unsigned int trace_id, const uint8_t *data, size_t bytes,
		void *outlet)
{
	struct cached *cached = outlet;

	/* The file may have changed since it was counted. */
	bytes = MIN(bytes, sizeof(cached->data) - cached->at[trace_id]);
	memcpy(cached->data + cached->at[trace_id], data, bytes);
	cached->at[trace_id] += bytes;
}

static void fill(const struct store *store, struct cached *cached, size_t index)
{
	const struct portion *portion = &store->portions.items[index];
	struct outlet *outlet = &cached->outlet;
	uint32_t id, at[NR_TRACE_IDS], total = 0;

	for (id = 0; id < NR_TRACE_IDS; id++) {
		at[id] = total;
		total += bytes_in(&store->streams[id], index);
	}
	memcpy(cached->at, at, sizeof(at));
	outlet->fn = put;
	outlet->frames = store_copy_frames(store, portion->frames, outlet);
	store_pour(store, portion, outlet);
	store_release_frames(outlet->frames);
	memcpy(cached->at, at, sizeof(at));
	cached->portion = portion;
}

/*
 * One CPU's trace is read straight through, which a few slots do best: they stay in the
 * processor's cache. Slices of several CPUs go over the same portions again, and need more.
 */
static const struct cached *load(const struct store *store,
				 struct store_cache *cache, size_t index)
{
	const struct portion *portion = &store->portions.items[index];
	const struct portion **recent =
		&cache->recent[index % NR_CACHED_PORTIONS];
	struct cached **slot = &cache->slots[index & cache->mask];

	if (*slot && (*slot)->portion == portion)
		return *slot;
	if (*recent == portion) {
		cache->mask = (2 * cache->mask + 1) % NR_CACHED_PORTIONS;
		memset(cache->recent, 0, sizeof(cache->recent));
		slot = &cache->slots[index & cache->mask];
	}
	*recent = portion;
	*slot = *slot ?: allocate(struct cached);
	fill(store, *slot, index);
	store_touch(store, cache, portion->bytes);
	return *slot;
}

void store_read(struct store *store, struct store_cache *cache,
		unsigned int trace_id, size_t offset, size_t bytes, uint8_t *to)
{
	const struct stakes *stakes = &store->streams[trace_id];
	size_t into, part,
		i = vec_search(stake, stakes, stake->offset <= offset) - 1;
	const struct cached *cached;

	for (; bytes; bytes -= part, offset += part, to += part, i++) {
		cached = load(store, cache ?: &store->cache,
			      stakes->items[i].portion);
		into = offset - stakes->items[i].offset;
		part = MIN(bytes, stake_bytes(stakes, i) - into);
		memcpy(to, cached->data + cached->at[trace_id] + into, part);
	}
}
