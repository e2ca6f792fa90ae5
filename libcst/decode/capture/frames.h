/* SPDX-License-Identifier: MIT */
/* Putting trace back into frames, for the formats that hold it so. */
#ifndef CST_FRAMES_H
#define CST_FRAMES_H

#include "trace.h"

/* One ID for all of a source's trace. */
unsigned int source_export_id(const struct source *source);

#define FRAME_DATA_BYTES 14

struct framer {
	/* Without this, the frames are only counted. */
	FILE *out;
	unsigned int trace_id;
	/* Of the frames so far. */
	uint64_t bytes;
	uint8_t data[FRAME_DATA_BYTES];
	size_t filled;
};

void framer_add(struct framer *framer, const struct trace *trace, size_t from,
		size_t to);
/* Ends the last frame. */
void framer_finish(struct framer *framer);

#endif /* CST_FRAMES_H */
