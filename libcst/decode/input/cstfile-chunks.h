/* SPDX-License-Identifier: MIT */
/* The chunks of a .cst that are intact. Damage costs the chunks that it touches, and is a loss. */
#ifndef CST_CSTFILE_CHUNKS_H
#define CST_CSTFILE_CHUNKS_H

#include "capture.h"
#include "cstfile.h"

struct chunk {
	enum chunk_type type;
	/* Whether it fits its checksum. */
	bool intact;
	const uint8_t *payload;
	size_t bytes;
	/* The payload's first word, so that its page need not be read again. */
	uint64_t position;
	/* After chunks_unpack_images(), for the caller to take; NULL if it holds none. */
	struct image *image;
	uint32_t image_id;
};

struct chunks {
	/* Set by the caller. */
	struct capture *capture;
	const struct mapped *file;

	/* In the order of the file, for the caller to free. */
	struct chunk *items;
	size_t count;
	size_t room;
	/* Bytes that may still be unpacked, or summed in vain; and what has passed a limit. */
	uint64_t allowance;
	const char *excess;
};

void chunks_find(struct chunks *chunks);
void chunks_unpack_images(struct chunks *chunks);
/* Adds a loss to the capture, at a place in the file. */
void chunks_lose(struct chunks *chunks, enum loss_kind kind, const uint8_t *at,
		 uint64_t amount);

#endif /* CST_CSTFILE_CHUNKS_H */
