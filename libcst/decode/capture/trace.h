/* SPDX-License-Identifier: MIT */
/* What an engine decodes: bytes of one source with no gap, and the code that they ran in. */
#ifndef CST_TRACE_H
#define CST_TRACE_H

#include "store.h"

/* The longest pattern by which a sync point is found. */
#define SYNC_BYTES 12

struct trace {
	const struct source *source;
	size_t bytes;
	/* They are at @data or, without that, in a store. */
	const uint8_t *data;
	struct store *store;
	/* See store_read(). */
	struct store_cache *cache;
	unsigned int trace_id;
	size_t offset;
	struct scope scope;
	/* Unless it is NULL, context IDs may name its threads. */
	const struct capture *capture;
	/* See &struct joiner. */
	bool in_runs;
};

void trace_read(const struct trace *trace, size_t offset, size_t bytes,
		uint8_t *to);

/* The offset of the first sync point in @data, or @bytes if there is none. */
size_t find_sync(enum protocol protocol, const uint8_t *data, size_t bytes);
/* The same, from @offset on. */
size_t trace_find_sync(const struct trace *trace, size_t offset);

#endif /* CST_TRACE_H */
