// SPDX-License-Identifier: MIT
/* Reading a .cst: what its chunks say. */
#include "cstfile-chunks.h"
#include "jit.h"
#include "numbers.h"
#include "partial.h"
#include "readers.h"

#define MAX_SESSION_BYTES (1 << 20)
/* json-c takes most of a KiB for each. */
#define MAX_SESSION_OBJECTS 32768

struct reader {
	struct capture *capture;
	struct chunks chunks;
	struct buffer *buffer;
	/* The number of each of the capture's images, which rises. */
	struct image_ids image_ids;
};

static void read_source(struct reader *reader, json_object *object)
{
	json_object *regs = get_member(object, "regs", json_type_object);
	json_object *cpu = get_member(object, "cpu", json_type_int);
	uint64_t first = get_number(object, "first_trace_id");
	uint64_t count = get_number(object, "nr_trace_ids");
	struct json_object_iter reg;
	struct source *source;

	source = capture_add_source(reader->capture, get_text(object, "name"));
	source->buffer = reader->buffer;
	source->core = copy_text(get_text(object, "core"));
	source->cpu = cpu ? json_object_get_int(cpu) : -1;
	source->protocol = protocol_named(get_text(object, "protocol"));
	if (first < NR_TRACE_IDS && count && count <= NR_TRACE_IDS - first) {
		source->first_trace_id = first;
		source->nr_trace_ids = count;
	}
	if (!regs)
		return;
	json_object_object_foreachC(regs, reg)
		source_add_reg(source, reg.key, json_object_get_uint64(reg.val));
}

static bool session_fits(struct reader *reader, const struct chunk *chunk)
{
	size_t i, objects = 0;

	for (i = 0; i < chunk->bytes; i++)
		objects += chunk->payload[i] == '{';
	if (chunk->bytes > MAX_SESSION_BYTES || objects > MAX_SESSION_OBJECTS)
		reader->chunks.excess = "a description";
	return !reader->chunks.excess;
}

/* Version 1 has one function, by its address. Since then the images have marks. */
static void read_wishes(struct capture *capture, json_object *root)
{
	json_object *function = get_member(root, "function", json_type_object);
	json_object *slow = get_member(root, "slow", json_type_object);

	if (function) {
		capture->function = copy_text(get_text(function, "name"));
		parse_number(get_text(function, "address"),
			     &capture->function_address);
		capture->function_has_stops = get_number(function, "stops");
	}
	capture->has_ranges = get_bool(root, "ranges");
	capture->has_excludes = get_bool(root, "excludes");
	capture->has_start_stop = get_bool(root, "start_stop");
	capture->partial = partial_describe(capture);
	if (get_number(slow, "dropped"))
		*vec_push(&capture->losses) = (struct loss){ LOSS_NO_ROOM,
							     CST_AMOUNT_UNKNOWN,
							     .trace_id = -1 };
	if (get_bool(root, "unfinished"))
		*vec_push(&capture->losses) = (struct loss){ LOSS_UNFINISHED,
							     CST_AMOUNT_UNKNOWN,
							     .trace_id = -1 };
}

static void read_session(struct reader *reader, const struct chunk *chunk)
{
	char *text = owned(strndup((const char *)chunk->payload, chunk->bytes));
	json_object *root = track_json(json_tokener_parse(text));
	json_object *sources = get_member(root, "sources", json_type_array);
	struct capture *capture = reader->capture;
	size_t i;

	if (sources) {
		reader->buffer =
			capture_add_buffer(capture, get_text(root, "sink"));
		reader->buffer->framing =
			get_bool(root, "port") ? FRAMING_PORT : FRAMING_MEMORY;
		for (i = 0; i < json_object_array_length(sources); i++)
			read_source(reader,
				    json_object_array_get_idx(sources, i));
	}
	capture->strobed = get_member(root, "strobe", json_type_object);
	if (sources) {
		capture->session = root;
		read_wishes(capture, root);
	} else {
		release_json(root);
	}
	release(text);
}

static bool read_trace(struct reader *reader, const struct chunk *chunk)
{
	struct piece piece = { .position = chunk->position };

	if (chunk->bytes < sizeof(piece.position))
		return false;
	piece.data = chunk->payload + sizeof(piece.position);
	piece.bytes = chunk->bytes - sizeof(piece.position);
	*vec_push(&reader->buffer->pieces) = piece;
	return true;
}

static bool read_image(struct reader *reader, const struct chunk *chunk)
{
	if (!chunk->image)
		return false;
	capture_add_image(reader->capture, chunk->image);
	*vec_push(&reader->image_ids) = chunk->image_id;
	return true;
}

static void read_tasks(struct reader *reader, const struct chunk *chunk)
{
	size_t count = chunk->bytes / sizeof(struct task_event);

	memcpy(vec_extend(&reader->capture->task_events, count), chunk->payload,
	       count * sizeof(struct task_event));
}

static void read_chunks(struct reader *reader)
{
	chunks_unpack_images(&reader->chunks);
	vec_for_each(chunk, &reader->chunks) {
		if (chunk->type == CHUNK_RECORDS)
			*vec_push(&reader->capture->records) =
				(struct piece){ chunk->payload, chunk->bytes };
		else if (chunk->type == CHUNK_TASKS)
			read_tasks(reader, chunk);
		else if ((chunk->type == CHUNK_TRACE &&
			  !read_trace(reader, chunk)) ||
			 (chunk->type == CHUNK_IMAGE &&
			  !read_image(reader, chunk)))
			chunks_lose(&reader->chunks, LOSS_DAMAGED_FILE,
				    chunk->payload, chunk->bytes);
	}
}

/* A file that makes no sense costs only names and code, whose lack is then reported. */
static void read_jit(struct capture *capture, const struct chunk *chunk)
{
	struct jit_header header;
	char *name;

	if (chunk->bytes < sizeof(header))
		return;
	memcpy(&header, chunk->payload, sizeof(header));
	name = format(header.is_dump ? "jit-%u.dump" : "perf-%u.map",
		      header.pid);
	jit_read(capture, header.pid, name,
		 &(struct mapped){ chunk->payload + sizeof(header),
				   chunk->bytes - sizeof(header) });
	release(name);
}

/* These need the processes and the records. */
static void read_last_chunks(struct reader *reader)
{
	DECLARE_VEC(struct mapped) excerpts = {};

	vec_for_each(chunk, &reader->chunks)
		if (chunk->type == CHUNK_JIT)
			read_jit(reader->capture, chunk);
		else if (chunk->type == CHUNK_EXCERPT)
			*vec_push(&excerpts) =
				(struct mapped){ chunk->payload, chunk->bytes };
	cstfile_read_excerpts(reader->capture, excerpts.items, excerpts.count);
	release(excerpts.items);
}

bool is_cstfile(const struct mapped *file)
{
	const size_t first = sizeof(struct file_header);

	return !file->bytes ||
	       !memcmp(file->data, CSTFILE_MAGIC,
		       MIN(file->bytes, strlen(CSTFILE_MAGIC))) ||
	       (file->bytes >= first + sizeof(struct chunk_header) &&
		!memcmp(file->data + first, CHUNK_MAGIC, strlen(CHUNK_MAGIC)));
}

static bool is_known(uint32_t version)
{
	return version >= 1 && version <= CSTFILE_VERSION;
}

static int check_header(struct reader *reader)
{
	struct file_header header, wanted = CSTFILE_HEADER;
	const struct mapped *file = reader->chunks.file;
	const char *path = reader->capture->path;

	if (!file->bytes)
		return fail("%s is empty", path);
	if (file->bytes < sizeof(header))
		return fail("%s is truncated inside its header", path);
	memcpy(&header, file->data, sizeof(header));
	wanted.version = is_known(header.version) ? header.version :
						    header.version_again;
	wanted.version_again = wanted.version;
	if (!is_known(wanted.version))
		return fail("%s has format version %u, and this cst reads up to version %d",
			    path, header.version, CSTFILE_VERSION);
	reader->capture->version = wanted.version;
	if (memcmp(&header, &wanted, sizeof(header)) != 0)
		chunks_lose(&reader->chunks, LOSS_DAMAGED_FILE, file->data,
			    sizeof(header));
	return 0;
}

/* The last that is whole knows the most sources. */
static void find_session(struct reader *reader)
{
	size_t i = reader->chunks.count;

	while (i-- && !reader->buffer) {
		const struct chunk *chunk = &reader->chunks.items[i];

		if (chunk->type == CHUNK_SESSION && session_fits(reader, chunk))
			read_session(reader, chunk);
	}
}

int cstfile_read(struct capture *capture, const struct mapped *file)
{
	struct reader reader = { capture, { capture, file } };
	int ret;

	if (check_header(&reader))
		return -1;
	chunks_find(&reader.chunks);
	find_session(&reader);
	if (reader.buffer)
		read_chunks(&reader);
	if (reader.chunks.excess) {
		ret = fail("%s has %s beyond the limit of its format",
			   capture->path, reader.chunks.excess);
	} else if (!reader.buffer) {
		ret = fail("%s is truncated or damaged: the description of its session is missing",
			   capture->path);
	} else {
		cstfile_read_tasks(capture, &reader.image_ids);
		ret = cstfile_read_records(capture, reader.buffer);
		read_last_chunks(&reader);
	}
	release(reader.chunks.items);
	release(reader.image_ids.items);
	return ret;
}
