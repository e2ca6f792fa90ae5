/* SPDX-License-Identifier: MIT */
/* How a raw dump is framed, found by trial. */
#ifndef CST_RAW_FRAMING_H
#define CST_RAW_FRAMING_H

#include "engine.h"

#define DSTREAM (FRAMING_PORT + 1)

struct raw_layout {
	/* An index in framing_names. */
	unsigned int framing;
	size_t offset;
};

/* A dump without frames is all under ID 0. */
struct raw_streams {
	struct bytes by_id[NR_TRACE_IDS];
};

/* Fails, naming the option that decides, if two readings are about as good. */
int raw_find_layout(const char *path, const struct mapped *file,
		    const struct input_options *options,
		    struct raw_layout *layout);
void raw_lay_out(struct buffer *buffer, const struct mapped *file,
		 struct raw_layout layout);

void raw_split(struct raw_streams *streams, const struct mapped *file,
	       struct raw_layout layout);
/* The same, of a buffer that is laid out in @file. */
void raw_split_buffer(struct raw_streams *streams, const struct buffer *buffer,
		      const struct mapped *file);
void raw_streams_release(struct raw_streams *streams);
bool raw_has_sync(enum protocol protocol, const struct bytes *stream);

/* Whether a sync is followed by the I-sync of an ETMv3 or a PTM. */
bool raw_has_isync(const struct bytes *stream);
/* How many of an ITM's packets would be invalid, and whether that leaves it plausible. */
unsigned int raw_itm_faults(const struct bytes *stream);
bool raw_is_itm(const struct bytes *stream);

#endif /* CST_RAW_FRAMING_H */
