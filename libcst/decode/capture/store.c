// SPDX-License-Identifier: MIT
#include "store.h"

DEFINE_DROP(cst_deformatter_free)

#define PORTION_BYTES (128 << 10)
/* A port's frame can be left over from the portion before. */
#define SLACK_BYTES 16

struct portion {
	const struct piece *piece;
	size_t offset;
	size_t bytes;
	/* As it stood at the beginning; NULL without frames. */
	struct cst_deformatter *frames;
};

/* A stream's bytes from @offset on are in this portion. */
struct stake {
	size_t offset;
	size_t portion;
};

struct stakes {
	struct stake *items;
	size_t count;
	size_t room;
	size_t bytes;
};

struct cached {
	const struct portion *portion;
	/* Where each stream's bytes lie in @data; while it is filled, where they end. */
	uint32_t at[NR_TRACE_IDS];
	uint8_t data[PORTION_BYTES + SLACK_BYTES];
};

struct store {
	const struct capture *capture;
	cst_stream_fn *fn;
	void *context;
	/* A buffer without frames is all its first source's. */
	struct cst_deformatter *frames;
	int only_id;
	DECLARE_VEC(struct portion) portions;
	struct stakes streams[NR_TRACE_IDS];
	struct store_cache cache;
};

static void count(unsigned int trace_id, const uint8_t *data, size_t bytes,
		  void *context)
{
	struct store *store = context;
	struct stakes *stakes = &store->streams[trace_id];
	size_t portion = store->portions.count - 1;

	if (!stakes->count || vec_last(stakes)->portion != portion)
		*vec_push(stakes) = (struct stake){ stakes->bytes, portion };
	stakes->bytes += bytes;
	store->fn(trace_id, data, bytes, store->context);
}

struct store *store_new(const struct capture *capture,
			const struct buffer *buffer, cst_stream_fn *fn,
			void *context)
{
	struct store *store = allocate(struct store);

	*store = (struct store){ capture, fn, context, .only_id = -1 };
	if (buffer->framing != FRAMING_NONE)
		store->frames = owned_by(
			cst_deformatter_free,
			cst_deformatter_new(buffer->framing == FRAMING_PORT ?
						    CST_FRAMES_FROM_PORT :
						    0,
					    count, store));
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
		release_by(cst_deformatter_free, portion->frames);
	for (i = 0; i < NR_TRACE_IDS; i++)
		release(store->streams[i].items);
	store_cache_release(&store->cache);
	release_by(cst_deformatter_free, store->frames);
	release(store->portions.items);
	release(store);
}

static void touch(const struct store *store, struct store_cache *cache,
		  size_t bytes)
{
	cache->touched_bytes += bytes;
	if (cache->touched_bytes < FORGET_BYTES)
		return;
	cache->touched_bytes = 0;
	vec_for_each(file, &store->capture->files)
		forget_pages(file);
}

static void begin_portion(struct store *store, const struct piece *piece,
			  size_t offset)
{
	*vec_push(&store->portions) = (struct portion){
		piece,
		offset,
		0,
		store->frames ? owned_by(cst_deformatter_free,
					 cst_deformatter_copy(store->frames,
							      NULL, NULL)) :
				NULL,
	};
}

void store_add(struct store *store, const struct piece *piece, bool afresh)
{
	struct portion *portion;
	size_t at, bytes;

	if (afresh && store->frames)
		cst_deformatter_reset(store->frames);
	if (afresh || !store->portions.count)
		begin_portion(store, piece, 0);
	for (at = 0; at < piece->bytes; at += bytes) {
		if (vec_last(&store->portions)->bytes == PORTION_BYTES)
			begin_portion(store, piece, at);
		portion = vec_last(&store->portions);
		bytes = MIN(piece->bytes - at, PORTION_BYTES - portion->bytes);
		portion->bytes += bytes;
		if (store->frames)
			cst_deformatter_feed(store->frames, piece->data + at,
					     bytes);
		else if (store->only_id >= 0)
			count(store->only_id, piece->data + at, bytes, store);
		touch(store, &store->cache, bytes);
	}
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
		void *context)
{
	struct cached *cached = context;

	/* The file may have changed since it was counted. */
	bytes = MIN(bytes, sizeof(cached->data) - cached->at[trace_id]);
	memcpy(cached->data + cached->at[trace_id], data, bytes);
	cached->at[trace_id] += bytes;
}

static void fill(const struct store *store, struct cached *cached)
{
	const struct portion *portion = cached->portion;
	struct cst_deformatter *frames =
		portion->frames ? owned_by(cst_deformatter_free,
					   cst_deformatter_copy(portion->frames,
								put, cached)) :
				  NULL;
	size_t bytes, left = portion->bytes, at = portion->offset;
	const struct piece *piece;

	for (piece = portion->piece; left; piece++, left -= bytes, at = 0) {
		bytes = MIN(left, piece->bytes - at);
		if (frames)
			cst_deformatter_feed(frames, piece->data + at, bytes);
		else
			put(store->only_id, piece->data + at, bytes, cached);
	}
	release_by(cst_deformatter_free, frames);
}

static const struct cached *load(const struct store *store,
				 struct store_cache *cache, size_t portion)
{
	struct cached **slot = &cache->slots[portion % NR_CACHED_PORTIONS];
	uint32_t id, at[NR_TRACE_IDS], total = 0;

	*slot = *slot ?: allocate(struct cached);
	if ((*slot)->portion == &store->portions.items[portion])
		return *slot;
	for (id = 0; id < NR_TRACE_IDS; id++) {
		at[id] = total;
		total += bytes_in(&store->streams[id], portion);
	}
	(*slot)->portion = &store->portions.items[portion];
	memcpy((*slot)->at, at, sizeof(at));
	fill(store, *slot);
	touch(store, cache, (*slot)->portion->bytes);
	memcpy((*slot)->at, at, sizeof(at));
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
