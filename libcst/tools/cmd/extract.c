// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "reading.h"
#include "open.h"
#include "commands.h"

static void list_streams(const struct streams *streams)
{
	const struct buffer *buffer = NULL;

	vec_for_each(stream, &streams->all) {
		if ((*stream)->buffer != buffer)
			fprintf(stderr, "%scst: buffer %s has the IDs",
				buffer ? "\n" : "", (*stream)->buffer->name);
		buffer = (*stream)->buffer;
		fprintf(stderr, " 0x%02x", (*stream)->trace_id);
	}
	if (buffer)
		fputc('\n', stderr);
}

/* Stale RAM looks like any ID, so a stream that has a source comes first. */
static const struct stream *choose(const struct streams *streams,
				   unsigned int id, const char *buffer)
{
	const struct stream *found = NULL;
	bool ambiguous = false;

	vec_for_each(item, &streams->all) {
		const struct stream *stream = *item;

		if (stream->trace_id != id ||
		    (buffer && strcasecmp(stream->buffer->name, buffer) != 0) ||
		    (found && found->source && !stream->source))
			continue;
		ambiguous = found && !found->source == !stream->source;
		found = stream;
	}
	if (found && !ambiguous)
		return found;
	if (found)
		note("several buffers have ID 0x%02x; name one with --buffer",
		     id);
	else
		note("there is no trace with ID 0x%02x%s%s", id,
		     buffer ? " in a buffer named " : "", buffer ?: "");
	list_streams(streams);
	return NULL;
}

static void write_stream(const struct stream *stream)
{
	uint8_t block[BUFSIZ];
	size_t at, bytes;

	for (at = 0; at < stream->bytes; at += bytes) {
		bytes = MIN(stream->bytes - at, sizeof(block));
		store_read(stream->store, NULL, stream->trace_id, at, bytes,
			   block);
		fwrite(block, 1, bytes, stdout);
	}
}

static int extract(const char *input, const struct input_options *options,
		   const char *buffer)
{
	struct capture *capture = capture_open_any(input, options);
	const struct stream *stream;
	struct streams streams;
	int ret;

	if (!capture)
		return -1;
	losses_note(&capture->losses);
	streams_build(&streams, capture);
	stream = choose(&streams, options->trace_id, buffer);
	if (stream)
		write_stream(stream);
	ret = stream ? capture_check_strict(capture) : -1;
	streams_release(&streams);
	capture_free(capture);
	return ret;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "buffer", required_argument, NULL, 'b' },
		OPTION_HELP,
		{},
	};
	struct reading reading = {};
	const char *buffer = NULL;
	int option, ret;

	while ((option = next_option_of(argc, argv, "h", options,
					input_option_table)) != -1)
		if (!reading_option(&reading, option, optarg))
			buffer = optarg;
	if (!reading.input.has_id)
		usage_error("--id needs a trace ID from 0 to 0x7f");
	ret = extract(capture_operand(argc, argv), &reading.input, buffer);
	reading_release(&reading);
	return !!ret;
}

EMBED_HELP("extract");

const struct command extract_command = {
	.name = "extract",
	.help = help,
	.run = run,
};
