/* SPDX-License-Identifier: MIT */
/* A capture's buffers taken apart: by trace ID, and then by thread. */
#ifndef CST_STREAM_H
#define CST_STREAM_H

#include "trace.h"

/* The bytes of one trace ID in one buffer, and what they decoded to. */
struct stream {
	const struct buffer *buffer;
	/* NULL if no source has this ID. */
	const struct source *source;
	unsigned int trace_id;
	struct store *store;
	size_t bytes;
	bool ends_in_stale_ram;
	size_t stale_offset;
	bool synced;
	uint64_t unsynced_bytes;
	bool decoded;
	uint64_t ranges;
	/* Taken ones. */
	uint64_t branches;
	uint64_t instructions;
	uint64_t exceptions;
	uint64_t timestamps;
	uint64_t stm_data_packets;
};

/*
 * A part of a stream with no gap in it, from one thread. One without a stream
 * stands for a slice that has no bytes in the capture.
 */
struct stretch {
	struct stream *stream;
	size_t offset;
	size_t bytes;
	/* NULL if its thread is not known. */
	const struct slice *slice;
	/* Whether trace of the same slice is missing before it, or after. */
	bool cut_before;
	bool cut_after;
	/* The part of the buffer that it is in. */
	unsigned int part;
	/* Its place in the order of time, and within that, of arrival. */
	uint64_t begin_ns;
	size_t arrival;
};

struct stretches {
	struct stretch *items;
	size_t count;
	size_t room;
};

/* Bytes of a buffer with no seam and no hole among them. */
struct buffer_part {
	uint64_t begin;
	uint64_t end;
	/* Whether trace is missing there, in the middle of slices. */
	bool cut_before;
	bool cut_after;
};

struct buffer_parts {
	struct buffer_part *items;
	size_t count;
	size_t room;
};

struct streams {
	/* By buffer, then by trace ID. */
	DECLARE_VEC(struct stream *) all;
	DECLARE_VEC(struct store *) stores;
	/* In order of time where that is known, else of arrival. */
	struct stretches stretches;
};

void streams_build(struct streams *streams, const struct capture *capture);
void streams_release(struct streams *streams);

/* Of what decoding has found. */
void stream_forget_counts(struct stream *stream);

struct scope stretch_scope(const struct stretch *stretch,
			   const struct capture *capture);
/* The stretch must have a stream. Without @capture, the trace has no code. */
struct trace stretch_trace(const struct stretch *stretch,
			   const struct capture *capture);

/* How many bytes it has from its first sync point on; and the trace of those. */
size_t stretch_synced_bytes(const struct stretch *stretch);
struct trace stretch_synced(const struct stretch *stretch,
			    const struct capture *capture);

/*
 * Gives each of the @runs of @source, in which its trace ID stays the same,
 * its slice, and adds a stretch for each slice without one.
 */
void slices_assign(const struct source *source, struct stretches *runs,
		   const struct buffer_parts *parts);

#endif /* CST_STREAM_H */
