// SPDX-License-Identifier: MIT
/* The formatter protocol: CoreSight Architecture Specification, chapter D4. */
#include "frames.h"

#define FRAME_FLAGS 15
#define NULL_ID	    0x01

/* A stream that came without frames may have no ID. */
unsigned int source_export_id(const struct source *source)
{
	return source->first_trace_id ?: 0x10;
}

void framer_finish(struct framer *framer)
{
	uint8_t frame[FRAME_BYTES] = { framer->trace_id << 1 | 1 };
	size_t i, count = framer->filled;

	framer->bytes += count ? FRAME_BYTES : 0;
	framer->filled = 0;
	if (!count || !framer->out)
		return;
	memcpy(frame + 1, framer->data, count);
	if (count % 2) {
		frame[count + 1] = NULL_ID;
	} else if (count < FRAME_DATA_BYTES) {
		/* An ID needs an even place; its flag delays it by a byte. */
		frame[count + 1] = frame[count];
		frame[count] = NULL_ID;
		frame[FRAME_FLAGS] |= 1 << count / 2;
	}
	for (i = 2; i < count + (count == FRAME_DATA_BYTES); i += 2) {
		frame[FRAME_FLAGS] |= (frame[i] & 1) << i / 2;
		frame[i] &= ~1;
	}
	fwrite_unlocked(frame, sizeof(frame), 1, framer->out);
}

static void framer_fill(struct framer *framer, const uint8_t *data, size_t bytes)
{
	size_t part;

	for (; bytes; data += part, bytes -= part) {
		part = MIN(bytes, FRAME_DATA_BYTES - framer->filled);
		memcpy(framer->data + framer->filled, data, part);
		framer->filled += part;
		if (framer->filled == FRAME_DATA_BYTES)
			framer_finish(framer);
	}
}

void framer_add(struct framer *framer, const struct trace *trace, size_t from,
		size_t to)
{
	uint8_t block[BUFSIZ];
	size_t bytes;

	if (!framer->out) {
		bytes = framer->filled + to - from;
		framer->bytes += bytes / FRAME_DATA_BYTES * FRAME_BYTES;
		framer->filled = bytes % FRAME_DATA_BYTES;
		return;
	}
	for (; from < to; from += bytes) {
		bytes = MIN(to - from, sizeof(block));
		trace_read(trace, from, bytes, block);
		framer_fill(framer, block, bytes);
	}
}
