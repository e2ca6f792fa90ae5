/* SPDX-License-Identifier: MIT */
/*
 * The streams of a buffer, in little memory whatever its size. The buffer is cut
 * into portions, which are deformatted again when their bytes are wanted.
 */
#ifndef CST_STORE_H
#define CST_STORE_H

#include "capture.h"

#define NR_CACHED_PORTIONS 64

struct store;

/* The portions that were last read, of any stores. Zeroed, it is empty. */
struct store_cache {
	struct cached *slots[NR_CACHED_PORTIONS];
	size_t touched_bytes;
};

void store_cache_release(struct store_cache *cache);

struct store *store_new(const struct capture *capture,
			const struct buffer *buffer, cst_stream_fn *fn,
			void *context);
void store_free(struct store *store);

/*
 * Takes the buffer's pieces in order, and passes their streams' bytes on. With
 * @afresh, the piece does not go on from the one before.
 */
void store_add(struct store *store, const struct piece *piece, bool afresh);

/*
 * Copies bytes of a stream, all of which must have been passed on. One thread may use the store's
 * own cache, by giving NULL; each other needs one for itself.
 */
void store_read(struct store *store, struct store_cache *cache,
		unsigned int trace_id, size_t offset, size_t bytes, uint8_t *to);

#endif /* CST_STORE_H */
