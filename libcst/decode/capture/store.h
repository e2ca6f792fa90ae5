/* SPDX-License-Identifier: MIT */
/*
 * The streams of a buffer, in little memory whatever its size. The buffer is cut
 * into portions, which are deformatted again when their bytes are wanted.
 */
#ifndef CST_STORE_H
#define CST_STORE_H

#include "capture.h"

struct store;

struct store *store_new(const struct capture *capture,
			const struct buffer *buffer, cst_stream_fn *fn,
			void *context);
void store_free(struct store *store);

/*
 * Takes the buffer's pieces in order, and passes their streams' bytes on. With
 * @afresh, the piece does not go on from the one before.
 */
void store_add(struct store *store, const struct piece *piece, bool afresh);

/* Copies bytes of a stream, all of which must have been passed on. */
void store_read(struct store *store, unsigned int trace_id, size_t offset,
		size_t bytes, uint8_t *to);

#endif /* CST_STORE_H */
