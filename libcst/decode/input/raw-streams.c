// SPDX-License-Identifier: MIT
/* The streams of a raw dump under one reading, and what each looks like. */
#include "raw-framing.h"
#include "open.h"

DEFINE_DROP(cst_deformatter_free)

/* Of each stream; enough to hold a sync point. */
#define KEPT_BYTES    (256 << 10)
#define MIN_ITM_BYTES 16
/* A serial line drops a byte now and then. */
#define ITM_BYTES_PER_FAULT 256

const char *const framing_names[] = { "none", "frames", "tpiu", "dstream",
				      NULL };

static void keep(unsigned int trace_id, const uint8_t *data, size_t bytes,
		 void *streams)
{
	struct bytes *stream = &((struct raw_streams *)streams)->by_id[trace_id];

	bytes_append(stream, data, MIN(bytes, KEPT_BYTES - stream->count));
}

void raw_lay_out(struct buffer *buffer, const struct mapped *file,
		 struct raw_layout layout)
{
	size_t offset = MIN(layout.offset, file->bytes);

	buffer->framing = MIN(layout.framing, FRAMING_PORT);
	buffer_fill(buffer,
		    &(struct mapped){ file->data + offset, file->bytes - offset },
		    layout.framing == DSTREAM);
}

void raw_split_buffer(struct raw_streams *streams, const struct buffer *buffer,
		      const struct mapped *file)
{
	struct cst_deformatter *frames =
		owned_by(cst_deformatter_free,
			 cst_deformatter_new(buffer->framing == FRAMING_PORT ?
						     CST_FRAMES_FROM_PORT :
						     0,
					     keep, streams));
	size_t at, bytes;

	*streams = (struct raw_streams){};
	vec_for_each(piece, &buffer->pieces) {
		for (at = 0; at < piece->bytes; at += bytes) {
			bytes = MIN(piece->bytes - at, FORGET_BYTES);
			if (buffer->framing == FRAMING_NONE)
				keep(0, piece->data + at, bytes, streams);
			else
				cst_deformatter_feed(frames, piece->data + at,
						     bytes);
			if ((piece->position + at) % FORGET_BYTES + bytes >=
			    FORGET_BYTES)
				forget_pages(file);
		}
	}
	release_by(cst_deformatter_free, frames);
}

void raw_split(struct raw_streams *streams, const struct mapped *file,
	       struct raw_layout layout)
{
	struct buffer buffer = {};

	raw_lay_out(&buffer, file, layout);
	raw_split_buffer(streams, &buffer, file);
	release(buffer.pieces.items);
}

void raw_streams_release(struct raw_streams *streams)
{
	unsigned int id;

	for (id = 0; id < NR_TRACE_IDS; id++)
		release(streams->by_id[id].items);
}

bool raw_has_sync(enum protocol protocol, const struct bytes *stream)
{
	return stream->count && find_sync(protocol, stream->items,
					  stream->count) < stream->count;
}

bool raw_has_isync(const struct bytes *stream)
{
	static const uint8_t periodic[7] = { [5] = 0x80, 0x08 },
			     counted[7] = { [5] = 0x80, 0x70 };

	return stream->count &&
	       (memmem(stream->items, stream->count, periodic, sizeof(periodic)) ||
		(memmem(stream->items, stream->count, counted, sizeof(counted)) &&
		 !raw_is_itm(stream)));
}

static void count_damage(const struct element *element, void *count)
{
	*(unsigned int *)count += element->type == ELEMENT_BAD_TRACE;
}

unsigned int raw_itm_faults(const struct bytes *stream)
{
	unsigned int count = 0;

	itm_run(&(struct trace){ NULL, stream->count, stream->items },
		count_damage, NULL, &count);
	return count;
}

/* A dump may begin inside a packet. */
bool raw_is_itm(const struct bytes *stream)
{
	return stream->count >= MIN_ITM_BYTES &&
	       raw_itm_faults(stream) <=
		       (stream->count >= 4UL * MIN_ITM_BYTES) * 2UL +
			       stream->count / ITM_BYTES_PER_FAULT;
}
