// SPDX-License-Identifier: MIT
/* A raw dump of a sink or a port. Its streams are told by their sync points. */
#include <libgen.h>

#include "raw-framing.h"
#include "readers.h"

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

/* Those of common cores. Options that change the packets take --reg. */
static void add_usual_regs(struct source *source)
{
	static const struct {
		enum protocol protocol;
		/* The core's profile, or "" for any. */
		const char *profile;
		struct reg regs[4];
	} usual[] = {
		{ PROTOCOL_ETM4,
		  "-M",
		  { { "TRCIDR0", 0x280006e1 },
		    { "TRCIDR1", 0x4100f454 },
		    { "TRCIDR2", 4 },
		    { "TRCCONFIGR", 1 } } },
		{ PROTOCOL_ETM4,
		  "",
		  { { "TRCIDR0", 0x28000ea1 },
		    { "TRCIDR1", 0x4100f403 },
		    { "TRCIDR2", 0x488 },
		    { "TRCCONFIGR", 1 } } },
		{ PROTOCOL_ETE,
		  "",
		  { { "TRCIDR0", 0x2801cea1 },
		    { "TRCIDR1", 0x4100fff0 },
		    { "TRCIDR2", 0xd0001088 },
		    { "TRCCONFIGR", 1 } } },
		{ PROTOCOL_PTM,
		  "",
		  { { "ETMIDR", 0x411cf312 },
		    { "ETMCCER", 0x34c01ac2 },
		    { "ETMCR" } } },
		{ PROTOCOL_ETM3,
		  "-M",
		  { { "ETMIDR", 0x4114f242 },
		    { "ETMCCER", 0x18800 },
		    { "ETMCR" } } },
		{ PROTOCOL_ETM3,
		  "-R",
		  { { "ETMIDR", 0x4104f230 },
		    { "ETMCCER", 0x9ba },
		    { "ETMCR" } } },
		{ PROTOCOL_ETM3,
		  "",
		  { { "ETMIDR", 0x410cf250 },
		    { "ETMCCER", 0x344008f2 },
		    { "ETMCR" } } },
	};
	size_t i, j;

	for (i = 0; i < ARRAY_SIZE(usual); i++)
		if (usual[i].protocol == source->protocol &&
		    strcasestr(source->core, usual[i].profile))
			for (j = 0; j < ARRAY_SIZE(usual[i].regs) &&
				    usual[i].regs[j].name;
			     j++)
				if (!source_reg(source, usual[i].regs[j].name))
					source_add_reg(source,
						       usual[i].regs[j].name,
						       usual[i].regs[j].value);
}

static void add_source(struct capture *capture, const struct buffer *buffer,
		       unsigned int trace_id, enum protocol protocol)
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
	add_usual_regs(source);
}

static int add_sources(struct capture *capture, const struct buffer *buffer,
		       const struct mapped *file, struct raw_layout layout)
{
	const struct input_options *options = capture->options;
	bool ambiguous = false;
	enum protocol protocol;
	struct raw_streams trial;
	unsigned int id;

	raw_split(&trial, file, layout);
	for (id = 0; id < NR_TRACE_IDS; id++) {
		protocol = options->protocol ?: protocol_shown(&trial.by_id[id]);
		if (id && options->trace_id && id != options->trace_id)
			continue;
		if (protocol &&
		    (raw_has_sync(protocol, &trial.by_id[id]) ||
		     (trial.by_id[id].count && (!id || options->trace_id))))
			add_source(capture, buffer, id ?: options->trace_id,
				   protocol);
		else
			ambiguous |=
				raw_has_sync(PROTOCOL_ETM3, &trial.by_id[id]);
	}
	raw_streams_release(&trial);
	if (capture->sources.count)
		return 0;
	if (ambiguous && !options->protocol)
		return fail("%s is a raw dump of ETMv3, PTM or ITM, whose sync points are alike; say which with --protocol",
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

int raw_read(struct capture *capture, const struct mapped *file)
{
	struct buffer *buffer = described_buffer(capture, file);
	struct raw_layout layout;

	if (buffer && buffer->framing != FRAMING_PORT)
		return 0;
	layout = raw_find_layout(file, capture->options);
	if (buffer) {
		raw_lay_out(buffer, file, layout);
		return 0;
	}
	keep_only(capture, NULL);
	buffer = capture_add_buffer(capture, basename((char *)capture->path));
	raw_lay_out(buffer, file, layout);
	if (add_sources(capture, buffer, file, layout))
		return -1;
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
	raw_lay_out(capture->buffers.items[0], &file,
		    (struct raw_layout){ capture->options->framing ?
						 capture->options->framing - 1 :
						 FRAMING_PORT });
	return 0;
}
