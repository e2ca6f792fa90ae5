// SPDX-License-Identifier: MIT
/* A raw dump of a sink or a port. Its streams are told by their sync points. */
#include <libgen.h>

#include "raw-framing.h"
#include "readers.h"
#include "text-dump.h"

/* The protocols whose sync points tell them from the others. */
static enum protocol protocol_shown(const struct bytes *stream)
{
	static const uint8_t etm4[13] = { [11] = 0x80, 0x01 };

	if (stream->count &&
	    memmem(stream->items, stream->count, etm4, sizeof(etm4)))
		return PROTOCOL_ETM4;
	return raw_has_sync(PROTOCOL_STM, stream) ? PROTOCOL_STM :
						    PROTOCOL_UNKNOWN;
}

static void add_source(struct capture *capture, const struct buffer *buffer,
		       unsigned int trace_id, enum protocol protocol,
		       const struct bytes *stream)
{
	char *name = format("id-0x%02x", trace_id);
	struct source *source = capture_add_source(capture, name);

	release(name);
	source->buffer = buffer;
	source->protocol = protocol;
	source->first_trace_id = trace_id;
	source->core = copy_text(capture->options->core ?: "");
	vec_for_each(reg, &capture->options->regs)
		source_add_reg(source, reg->name, reg->value);
	raw_guess_regs(source, stream);
}

/*
 * A Cortex-M sends its ITM and its ETM through one pin, and the syncs of ITM and ETMv3 are alike.
 * So the protocol that the user names need not be that of every ID.
 */
static enum protocol protocol_of(const struct input_options *options,
				 const struct raw_streams *streams,
				 unsigned int id)
{
	const struct bytes *stream = &streams->by_id[id];
	enum protocol wanted = options->protocol;

	if (!stream->count ||
	    (id && options->trace_id && id != options->trace_id))
		return PROTOCOL_UNKNOWN;
	if (!id || options->trace_id)
		return wanted ?: protocol_shown(stream);
	if (wanted == PROTOCOL_ITM)
		return raw_has_isync(stream) || protocol_shown(stream) ?
			       PROTOCOL_UNKNOWN :
			       wanted;
	if (strcasestr(options->core ?: "", "-M") && !raw_has_isync(stream) &&
	    !protocol_shown(stream) && raw_is_itm(stream))
		return PROTOCOL_ITM;
	wanted = wanted ?: protocol_shown(stream);
	return wanted && raw_has_sync(wanted, stream) ? wanted :
							PROTOCOL_UNKNOWN;
}

static int add_sources(struct capture *capture, const struct buffer *buffer,
		       const struct mapped *file)
{
	const struct input_options *options = capture->options;
	bool ambiguous = false;
	enum protocol protocol;
	struct raw_streams trial;
	unsigned int id;

	raw_split_buffer(&trial, buffer, file);
	for (id = 0; id < NR_TRACE_IDS; id++) {
		protocol = protocol_of(options, &trial, id);
		if (protocol)
			add_source(capture, buffer, id ?: options->trace_id,
				   protocol, &trial.by_id[id]);
		else
			ambiguous |=
				raw_has_sync(PROTOCOL_ETM3, &trial.by_id[id]) ||
				raw_is_itm(&trial.by_id[id]);
	}
	raw_streams_release(&trial);
	if (capture->sources.count)
		return 0;
	if (ambiguous && !options->protocol)
		return fail("%s is a raw dump of ETMv3, PTM or ITM, whose sync points are alike; say which with --protocol",
			    capture->path);
	if (is_text(file) && file->bytes)
		return fail("%s is text, and has no rows of hexadecimal numbers",
			    capture->path);
	return fail("%s is no .cst capture, snapshot directory or perf.data, and as a raw dump it has no sync point; give its --protocol, --framing and --id",
		    capture->path);
}

/* The snapshot that a dump lies in describes it better than any guess. */
static bool read_beside(struct capture *capture)
{
	char *copy = owned(strdup(capture->path)), *directory = dirname(copy);
	char *index = format("%s/snapshot.ini", directory);
	bool found = is_regular_file(index) &&
		     !snapshot_read(capture, directory);

	release(index);
	release(copy);
	return found;
}

static void keep_only(struct capture *capture, const struct buffer *kept)
{
	vec_for_each(buffer, &capture->buffers)
		if (*buffer != kept)
			(*buffer)->pieces.count = 0;
}

static bool begins_with(const struct buffer *buffer, const struct mapped *file)
{
	const struct piece *first = buffer->pieces.items;

	return buffer->pieces.count && first->bytes <= file->bytes &&
	       !memcmp(first->data, file->data, first->bytes);
}

static struct buffer *described_buffer(struct capture *capture,
				       const struct mapped *file)
{
	if (capture->options->protocol || !read_beside(capture))
		return NULL;
	vec_for_each(buffer, &capture->buffers) {
		if (begins_with(*buffer, file)) {
			keep_only(capture, *buffer);
			return *buffer;
		}
	}
	return NULL;
}

/* Dumps of several runs may have been joined, so the mark can come anywhere. */
static void cut_at_wraps(struct capture *capture, struct buffer *buffer,
			 const struct mapped *file)
{
	const struct piece whole = *buffer->pieces.items;
	size_t at;

	for (at = 0; whole.bytes - at >= FRAME_BYTES; at += FRAME_BYTES) {
		if (at % FORGET_BYTES == 0)
			forget_pages(file);
		if (memcmp(whole.data + at, WRAP_MARK, FRAME_BYTES) != 0 ||
		    (at && !memcmp(whole.data + at - FRAME_BYTES, WRAP_MARK,
				   FRAME_BYTES)))
			continue;
		*vec_push(&capture->losses) =
			(struct loss){ LOSS_WRAP, CST_AMOUNT_UNKNOWN,
				       buffer->name, -1, at };
		*vec_push(&buffer->seams) = (struct seam){ at, true };
		if (!at)
			continue;
		vec_last(&buffer->pieces)->bytes =
			at - vec_last(&buffer->pieces)->position;
		*vec_push(&buffer->pieces) = (struct piece){ whole.data + at,
							     whole.bytes - at,
							     at, .cut = true };
	}
}

/* If *@file is a dump as text, it becomes the bytes. */
static int read_as_bytes(struct capture *capture, const char *path,
			 struct mapped *file)
{
	struct mapped dump;
	int ret = text_dump_map(path, file, &dump);

	if (ret > 0) {
		*vec_push(&capture->files) = dump;
		*file = dump;
	}
	return MIN(ret, 0);
}

int raw_read(struct capture *capture, const struct mapped *given)
{
	struct mapped file = *given;
	struct raw_layout layout;
	struct buffer *buffer;

	if (read_as_bytes(capture, capture->path, &file))
		return -1;
	buffer = described_buffer(capture, &file);
	if (buffer && buffer->framing != FRAMING_PORT)
		return 0;
	if (raw_find_layout(capture->path, &file, capture->options, &layout))
		return -1;
	if (buffer) {
		raw_lay_out(buffer, &file, layout);
		return 0;
	}
	keep_only(capture, NULL);
	buffer = capture_add_buffer(capture, basename((char *)capture->path));
	raw_lay_out(buffer, &file, layout);
	if (layout.framing == FRAMING_MEMORY && buffer->pieces.count)
		cut_at_wraps(capture, buffer, &file);
	if (add_sources(capture, buffer, &file))
		return -1;
	capture->is_bare = true;
	if (!capture->options->framing)
		note("%s is taken as a raw dump with --framing %s, from byte %zu",
		     capture->path, framing_names[layout.framing],
		     layout.offset);
	return 0;
}

int raw_attach(struct capture *capture, const char *path)
{
	struct mapped file;
	int ret;

	if (!get_bool(capture->session, "port"))
		return fail("--trace is for a recording that went to a trace port, and %s is none",
			    capture->path);
	ret = map_file(path, &file);
	if (ret || !file.bytes)
		return fail("%s: %s", path,
			    ret ? map_error(ret) : "it is empty");
	*vec_push(&capture->files) = file;
	if (read_as_bytes(capture, path, &file))
		return -1;
	raw_lay_out(capture->buffers.items[0], &file,
		    (struct raw_layout){ capture->options->framing ?
						 capture->options->framing - 1 :
						 FRAMING_PORT });
	return 0;
}
