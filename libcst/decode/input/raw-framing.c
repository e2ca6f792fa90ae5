// SPDX-License-Identifier: MIT
#include <zlib.h>

#include "raw-framing.h"
#include "open.h"

DEFINE_DROP(cst_deformatter_free)

#define DSTREAM (FRAMING_PORT + 1)
/* Frames that are read out of step by an odd number of bytes name one ID after another. */
#define COST_PER_ID	      24
#define MIN_EXPLAINED_PERCENT 60
#define HEAD_BYTES	      (64 << 10)
/* Of each stream; enough to hold a sync point. */
#define KEPT_BYTES     (256 << 10)
#define MIN_HEAD_BYTES 128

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

void raw_split(struct raw_streams *streams, const struct mapped *file,
	       struct raw_layout layout)
{
	struct cst_deformatter *frames =
		owned_by(cst_deformatter_free,
			 cst_deformatter_new(layout.framing >= FRAMING_PORT ?
						     CST_FRAMES_FROM_PORT :
						     0,
					     keep, streams));
	struct buffer buffer = {};
	size_t at, bytes;

	*streams = (struct raw_streams){};
	raw_lay_out(&buffer, file, layout);
	vec_for_each(piece, &buffer.pieces) {
		for (at = 0; at < piece->bytes; at += bytes) {
			bytes = MIN(piece->bytes - at, FORGET_BYTES);
			if (layout.framing == FRAMING_NONE)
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

struct verdict {
	/* The bytes of the streams that are plausibly trace, less a price for each stream. */
	int64_t explained;
	/* Their size when compressed. Trace repeats itself, and a wrong reading spoils that. */
	int64_t disorder;
};

static uLong compressed_bytes(const struct bytes *stream)
{
	uLong bytes = compressBound(stream->count);
	Bytef *scratch = owned(malloc(bytes));

	compress(scratch, &bytes, stream->items, stream->count);
	release(scratch);
	return bytes;
}

static void count_damage(const struct element *element, void *count)
{
	*(unsigned int *)count += element->type == ELEMENT_BAD_TRACE;
}

/* A dump may begin and end inside a packet. */
static bool is_plain_itm(const struct mapped *head)
{
	unsigned int count = 0;

	itm_run(head->data, head->bytes, count_damage, NULL, &count);
	return count <= 2;
}

/* A Cortex-M sends its ITM beside its ETM, often with no sync. */
static struct verdict judge(const struct mapped *file, struct raw_layout layout,
			    enum protocol protocol)
{
	struct verdict verdict = {};
	struct raw_streams streams;
	const struct bytes *stream;

	raw_split(&streams, file, layout);
	for (stream = streams.by_id; stream < streams.by_id + NR_TRACE_IDS;
	     stream++) {
		if (!stream->count)
			continue;
		/* With no sync to look for, the number of IDs is all that speaks. */
		verdict.explained -= protocol == PROTOCOL_ITM ?
					     (int64_t)file->bytes / 32 :
					     COST_PER_ID;
		verdict.disorder += (int64_t)compressed_bytes(stream);
		if (protocol == PROTOCOL_ITM ||
		    raw_has_sync(PROTOCOL_ETM3, stream) ||
		    raw_has_sync(PROTOCOL_STM, stream) ||
		    (stream->count > file->bytes / 8 &&
		     is_plain_itm(
			     &(struct mapped){ stream->items, stream->count })))
			verdict.explained += (int64_t)stream->count;
	}
	raw_streams_release(&streams);
	return verdict;
}

/* Frames cannot hold a port's sync, as 0xff in an even place is no ID. */
static bool find_port(const struct mapped *head, enum protocol protocol,
		      struct raw_layout *layout)
{
	static const uint8_t fsync[] = { 0xff, 0xff, 0xff, 0x7f };
	struct raw_layout port = { FRAMING_PORT }, probe = { DSTREAM };
	struct verdict plain, stripped;

	if (!memmem(head->data, head->bytes, fsync, sizeof(fsync)))
		return false;
	plain = judge(head, port, protocol);
	stripped = judge(head, probe, protocol);
	*layout = stripped.explained > plain.explained ? probe : port;
	/* An idle port sends little but syncs, so any share will do. */
	return MAX(plain.explained, stripped.explained) > 0;
}

/*
 * Out of step by an even number of bytes, frames still give the right IDs, and
 * only their disorder tells. Most dumps begin or end with a whole frame.
 */
static bool find_frames(const struct mapped *head, size_t tail,
			enum protocol protocol, struct raw_layout *layout)
{
	struct verdict verdicts[FRAME_BYTES];
	size_t offset, best = 0;

	for (offset = 0; offset < FRAME_BYTES; offset++) {
		verdicts[offset] =
			judge(head,
			      (struct raw_layout){ FRAMING_MEMORY, offset },
			      protocol);
		if (offset && offset != tail)
			verdicts[offset].disorder += 2L * FRAME_BYTES;
		if (verdicts[offset].explained > verdicts[best].explained)
			best = offset;
	}
	for (offset = best % 2; offset < FRAME_BYTES; offset += 2)
		if (verdicts[offset].disorder < verdicts[best].disorder)
			best = offset;
	/* Out of step, an idle port's padding passes for trace, but in far worse order. */
	if (verdicts->explained > 0 &&
	    verdicts->disorder * 2 < verdicts[best].disorder)
		best = 0;
	*layout = (struct raw_layout){ FRAMING_MEMORY, best };
	/* Frames may begin like a stream by chance. */
	if (protocol != PROTOCOL_ITM &&
	    !find_sync(protocol ?: PROTOCOL_ETM4, head->data, head->bytes) &&
	    judge(head, (struct raw_layout){}, protocol).disorder <=
		    verdicts[best].disorder)
		return false;
	return verdicts[best].explained * 100 >
	       (int64_t)head->bytes * MIN_EXPLAINED_PERCENT;
}

/* Stale RAM may follow the trace, so less and less of the beginning is tried. */
struct raw_layout raw_find_layout(const struct mapped *file,
				  const struct input_options *options)
{
	struct mapped head = { file->data, MIN(file->bytes, HEAD_BYTES) };
	struct raw_layout layout = { options->framing - 1 }, first = {};
	enum protocol protocol = options->protocol;

	if (options->framing && layout.framing != FRAMING_MEMORY)
		return layout;
	if (!options->framing && find_port(&head, protocol, &layout))
		return layout;
	if (!options->framing && protocol == PROTOCOL_ITM && is_plain_itm(&head))
		return first;
	do {
		if (find_frames(&head, file->bytes % FRAME_BYTES, protocol,
				&layout))
			return layout;
		first = first.framing ? first : layout;
		head.bytes /= 2;
	} while (head.bytes >= MIN_HEAD_BYTES);
	return options->framing ? first : (struct raw_layout){};
}
