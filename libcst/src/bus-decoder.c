// SPDX-License-Identifier: MIT
/* Joins the deformatter, an STP decoder for each stream, and their messages. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "message.h"

/* With TI's settings, and in format 1, a TBR puts a counter of its own under this ID. */
#define TBR_SEQUENCE_ID 0x6f

struct stream {
	struct cst_stp *stp;
	struct assembler assembler;
};

struct cst_bus_decoder {
	struct message_sink sink;
	unsigned int flags;
	bool out_of_memory;
	struct cst_deformatter *frames;
	struct stream *streams[TBR_SEQUENCE_ID];
	/* STP 1.0, which waits for its end. */
	uint8_t *held;
	size_t held_bytes;
};

static struct stream *stream_of(struct cst_bus_decoder *decoder,
				unsigned int trace_id)
{
	struct stream *stream;

	if (trace_id >= TBR_SEQUENCE_ID)
		return NULL;
	if (decoder->streams[trace_id])
		return decoder->streams[trace_id];
	stream = calloc(1, sizeof(*stream));
	if (stream)
		stream->stp =
			cst_stp_new(cst_assembler_take, &stream->assembler);
	if (!stream || !stream->stp) {
		free(stream);
		decoder->out_of_memory = true;
		return NULL;
	}
	stream->assembler.sink = &decoder->sink;
	stream->assembler.trace_id = trace_id;
	stream->assembler.whole = !(decoder->flags & CST_BUS_BEGINNING_LOST);
	cst_assembler_begin(&stream->assembler,
			    decoder->flags & CST_BUS_BEGINNING_LOST);
	decoder->streams[trace_id] = stream;
	return stream;
}

static void take_bytes(unsigned int trace_id, const uint8_t *data, size_t bytes,
		       void *decoder)
{
	struct stream *stream = stream_of(decoder, trace_id);

	if (stream)
		cst_stp_feed(stream->stp, data, bytes);
}

struct cst_bus_decoder *cst_bus_decoder_new(const struct cst_layout *layout,
					    unsigned int flags, cst_bus_fn *fn,
					    void *context)
{
	struct cst_bus_decoder *decoder = calloc(1, sizeof(*decoder));

	if (!decoder)
		return NULL;
	decoder->sink = (struct message_sink){ .layout = layout,
					       .fn = fn,
					       .context = context };
	decoder->flags = flags;
	decoder->frames = cst_deformatter_new(flags & CST_FRAMES_FROM_PORT,
					      take_bytes, decoder);
	if (decoder->frames)
		return decoder;
	free(decoder);
	return NULL;
}

void cst_bus_decoder_free(struct cst_bus_decoder *decoder)
{
	unsigned int id;

	if (!decoder)
		return;
	for (id = 0; id < TBR_SEQUENCE_ID; id++) {
		if (decoder->streams[id])
			cst_stp_free(decoder->streams[id]->stp);
		free(decoder->streams[id]);
	}
	cst_deformatter_free(decoder->frames);
	free(decoder->sink.probes);
	free(decoder->held);
	free(decoder);
}

int cst_bus_decoder_add_probe(struct cst_bus_decoder *decoder,
			      const struct cst_probe_info *info)
{
	struct message_sink *sink = &decoder->sink;
	struct known_probe *probes =
		reallocarray(sink->probes, sink->nr_probes + 1, sizeof(*probes));

	if (!probes)
		return -ENOMEM;
	probes[sink->nr_probes++] =
		(struct known_probe){ info->index, info->trace_id, info->id,
				      info->measure };
	sink->probes = probes;
	return 0;
}

static void hold(struct cst_bus_decoder *decoder, const void *data, size_t bytes)
{
	uint8_t *held = realloc(decoder->held, decoder->held_bytes + bytes + 1);

	if (!held) {
		decoder->out_of_memory = true;
		return;
	}
	memcpy(held + decoder->held_bytes, data, bytes);
	decoder->held = held;
	decoder->held_bytes += bytes;
}

void cst_bus_decoder_feed(struct cst_bus_decoder *decoder, const void *data,
			  size_t bytes)
{
	if (decoder->flags & CST_BUS_STP1)
		hold(decoder, data, bytes);
	else
		cst_deformatter_feed(decoder->frames, data, bytes);
}

void cst_bus_decoder_packet(struct cst_bus_decoder *decoder,
			    unsigned int trace_id,
			    const struct cst_stp_packet *packet)
{
	struct stream *stream = stream_of(decoder, trace_id);

	if (stream)
		cst_assembler_take(packet, &stream->assembler);
}

int cst_bus_decoder_finish(struct cst_bus_decoder *decoder)
{
	struct stream *stream = decoder->held_bytes ? stream_of(decoder, 0) :
						      NULL;
	unsigned int id;

	if (stream && cst_stp1_decode(decoder->held, decoder->held_bytes,
				      cst_assembler_take, &stream->assembler))
		decoder->out_of_memory = true;
	decoder->held_bytes = 0;
	decoder->flags |= CST_BUS_BEGINNING_LOST;
	cst_deformatter_reset(decoder->frames);
	for (id = 0; id < TBR_SEQUENCE_ID; id++) {
		if (!decoder->streams[id])
			continue;
		cst_stp_finish(decoder->streams[id]->stp);
		cst_assembler_finish(&decoder->streams[id]->assembler);
	}
	return decoder->out_of_memory ? -ENOMEM : 0;
}
