/* SPDX-License-Identifier: MIT */
/* Putting trace back into frames, for the formats that hold it so. */
#ifndef CST_FRAMES_H
#define CST_FRAMES_H

#include "capture.h"

/* One ID for all of a source's trace. */
unsigned int source_export_id(const struct source *source);

/* Appends whole frames. */
void frames_append(struct bytes *frames, unsigned int trace_id,
		   const struct bytes *trace);

#endif /* CST_FRAMES_H */
