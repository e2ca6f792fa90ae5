// SPDX-License-Identifier: MIT
/* The parts of slices that a recording of slow calls has kept. */
#include "readers.h"

static struct source *twin_of(struct capture *capture,
			      const struct source *source)
{
	struct source *twin = capture_add_source(capture, source->name);

	twin->protocol = source->protocol;
	twin->core = copy_text(source->core);
	twin->cpu = source->cpu;
	twin->first_trace_id = source->first_trace_id;
	vec_for_each(reg, &source->regs)
		source_add_reg(twin, reg->name, reg->value);
	return twin;
}

/* A source has one buffer, so one that also has trace from the sink needs a twin. */
static struct buffer *buffer_for(struct capture *capture, struct source *source)
{
	struct buffer *buffer =
		capture_add_buffer(capture, source->buffer->name);

	if (source->buffer->pieces.count)
		source = twin_of(capture, source);
	source->buffer = buffer;
	source->nr_trace_ids = 1;
	buffer->pieces_stand_alone = true;
	return buffer;
}

static struct slice *add_slice(struct capture *capture,
			       const struct excerpt_header *header,
			       const uint8_t *entries)
{
	struct slice *slice = allocate(struct slice);

	*vec_push(&capture->loose_slices) = slice;
	*slice = (struct slice){ header->is, header->begin_ns, header->end_ns,
				 .excerpt = allocate(struct excerpt) };
	slice->excerpt->flags = header->flags;
	memcpy(vec_extend(&slice->excerpt->entries, header->nr_entries),
	       entries, header->nr_entries * sizeof(struct excerpt_entry));
	return slice;
}

void cstfile_read_excerpts(struct capture *capture, const struct mapped *chunks,
			   size_t count)
{
	size_t skipped, nr_sources = capture->sources.count;
	DECLARE_VEC(struct buffer *) buffers = {};
	struct excerpt_header header;
	struct buffer **buffer;
	uint64_t position = 0;
	struct slice *slice;

	for (; count; count--, chunks++) {
		if (chunks->bytes < sizeof(header))
			continue;
		memcpy(&header, chunks->data, sizeof(header));
		if (header.is.source >= nr_sources ||
		    header.nr_entries > (chunks->bytes - sizeof(header)) /
						sizeof(struct excerpt_entry))
			continue;
		slice = add_slice(capture, &header,
				  chunks->data + sizeof(header));
		skipped = sizeof(header) +
			  header.nr_entries * sizeof(struct excerpt_entry);
		slice->excerpt->has_bytes = chunks->bytes > skipped;
		if (!slice->excerpt->has_bytes)
			continue;
		buffer = vec_reach(&buffers, header.is.source);
		if (!*buffer)
			*buffer = buffer_for(capture,
					     capture->sources
						     .items[header.is.source]);
		*vec_push(&(*buffer)->pieces) =
			(struct piece){ chunks->data + skipped,
					chunks->bytes - skipped, position, slice,
					header.flags & EXCERPT_CUT_BEFORE };
		position += chunks->bytes - skipped;
	}
	release(buffers.items);
}
