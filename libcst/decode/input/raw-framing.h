/* SPDX-License-Identifier: MIT */
/* How a raw dump is framed, found by trial. */
#ifndef CST_RAW_FRAMING_H
#define CST_RAW_FRAMING_H

#include "engine.h"

struct raw_layout {
	/* An index in framing_names. */
	unsigned int framing;
	size_t offset;
};

/* A dump without frames is all under ID 0. */
struct raw_streams {
	struct bytes by_id[NR_TRACE_IDS];
};

struct raw_layout raw_find_layout(const struct mapped *file,
				  const struct input_options *options);
void raw_lay_out(struct buffer *buffer, const struct mapped *file,
		 struct raw_layout layout);

void raw_split(struct raw_streams *streams, const struct mapped *file,
	       struct raw_layout layout);
void raw_streams_release(struct raw_streams *streams);
bool raw_has_sync(enum protocol protocol, const struct bytes *stream);

#endif /* CST_RAW_FRAMING_H */
