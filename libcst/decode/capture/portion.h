/* SPDX-License-Identifier: MIT */
/* What store.c, which reads streams, shares with store-scan.c, which finds them. */
#ifndef CST_PORTION_H
#define CST_PORTION_H

#include "store.h"

#define PORTION_BYTES (32 << 10)

struct portion {
	const struct piece *piece;
	size_t offset;
	uint32_t bytes;
	/* It does not go on from the one before. */
	bool afresh;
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

struct store {
	const struct capture *capture;
	const struct buffer *buffer;
	/* A buffer without frames is all its first source's, if it has one. */
	int only_id;
	DECLARE_VEC(struct portion) portions;
	struct stakes streams[NR_TRACE_IDS];
	struct store_cache cache;
};

/* Where a portion's streams go. */
struct outlet {
	cst_stream_fn *fn;
	/* NULL without frames; otherwise made with @fn and this outlet. */
	struct cst_deformatter *frames;
	/* The one that is being read. */
	const struct piece *piece;
};

/* @from is NULL for a deformatter that has seen nothing. The result is NULL without frames. */
struct cst_deformatter *store_copy_frames(const struct store *store,
					  const struct cst_deformatter *from,
					  struct outlet *outlet);
void store_release_frames(struct cst_deformatter *frames);
void store_pour(const struct store *store, const struct portion *portion,
		struct outlet *outlet);
/* Counts bytes that have been read, and gives their pages back from time to time. */
void store_touch(const struct store *store, struct store_cache *cache,
		 size_t bytes);

#endif /* CST_PORTION_H */
