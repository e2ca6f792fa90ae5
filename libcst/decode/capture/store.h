/* SPDX-License-Identifier: MIT */
/*
 * The streams of a buffer, in little memory whatever its size. The buffer is cut
 * into portions, which are deformatted again when their bytes are wanted.
 */
#ifndef CST_STORE_H
#define CST_STORE_H

#include "capture.h"

#define NR_CACHED_PORTIONS 256

struct store;

/* The portions that were last read, of any stores. Zeroed, it is empty. */
struct store_cache {
	struct cached *slots[NR_CACHED_PORTIONS];
	/* Only the slots within this are used. It grows when one of the @recent is read again. */
	size_t mask;
	const struct portion *recent[NR_CACHED_PORTIONS];
	size_t touched_bytes;
};

void store_cache_release(struct store_cache *cache);

struct store *store_new(const struct capture *capture,
			const struct buffer *buffer);
void store_free(struct store *store);

/* Takes the buffer's pieces in order. With @afresh, the piece does not go on from the one before. */
void store_add(struct store *store, const struct piece *piece, bool afresh);

/* The next @bytes of a stream are in the buffer's piece with this index. */
typedef void store_fn(size_t piece, unsigned int trace_id, size_t bytes,
		      void *context);
/* Once all pieces are added: finds the streams, and tells of their bytes in order. */
void store_scan(struct store *store, store_fn *fn, void *context);

/*
 * After that, copies bytes of a stream. One thread may use the store's own cache, by giving
 * NULL; each other needs one for itself.
 */
void store_read(struct store *store, struct store_cache *cache,
		unsigned int trace_id, size_t offset, size_t bytes, uint8_t *to);

#endif /* CST_STORE_H */
