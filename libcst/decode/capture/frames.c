// SPDX-License-Identifier: MIT
/* The formatter protocol: CoreSight Architecture Specification, chapter D4. */
#include "frames.h"

#define FRAME_DATA  14
#define FRAME_FLAGS 15
#define NULL_ID	    0x01

/* A stream that came without frames may have no ID. */
unsigned int source_export_id(const struct source *source)
{
	return source->first_trace_id ?: 0x10;
}

void frames_append(struct bytes *frames, unsigned int trace_id,
		   const struct bytes *trace)
{
	size_t at, i, count;
	uint8_t *frame;

	for (at = 0; at < trace->count; at += count) {
		count = MIN(trace->count - at, FRAME_DATA);
		frame = vec_extend(frames, FRAME_BYTES);
		frame[0] = trace_id << 1 | 1;
		memcpy(frame + 1, trace->items + at, count);
		if (count % 2) {
			frame[count + 1] = NULL_ID;
		} else if (count < FRAME_DATA) {
			/* An ID needs an even place; its flag delays it by a byte. */
			frame[count + 1] = frame[count];
			frame[count] = NULL_ID;
			frame[FRAME_FLAGS] |= 1 << count / 2;
		}
		for (i = 2; i < count + (count == FRAME_DATA); i += 2) {
			frame[FRAME_FLAGS] |= (frame[i] & 1) << i / 2;
			frame[i] &= ~1;
		}
	}
}
