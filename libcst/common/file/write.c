// SPDX-License-Identifier: MIT
/* Writing a .cst. Each chunk is flushed, so a kill leaves whole ones. */
#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cstfile.h"
#include "topology.h"

/* A damaged chunk costs no more trace, or records, than this. */
#define CHUNK_BYTES (256 << 10)
/* So that the description stays within what a reader takes. */
#define MAX_COMMAND_BYTES 16384
/* A capture has code, addresses and arguments that others may have no right to. */
#define PRIVATE_MODE 0600

static uint32_t crc_add(uint32_t crc, const void *data, size_t bytes)
{
	return bytes ? libdeflate_crc32(crc, data, bytes) : crc;
}

uint32_t chunk_crc(const struct chunk_header *header, const void *payload)
{
	return crc_add(crc_add(0, header, offsetof(struct chunk_header, crc)),
		       payload, header->bytes);
}

static void write_failed(struct writer *writer)
{
	if (!writer->failed)
		note("%s: %s", writer->path, strerror(errno));
	writer->failed = true;
}

static bool write_all(int fd, struct mapped part)
{
	void *copy = NULL;
	ssize_t done = 0;

	while (part.bytes && (done >= 0 || errno == EINTR)) {
		done = write(fd, part.data, part.bytes);
		if (done > 0) {
			part.data += done;
			part.bytes -= done;
		} else if (errno == EFAULT && !copy) {
			/* Some file systems, such as 9p, pin the pages, which DMA memory forbids. */
			copy = malloc(part.bytes);
			if (!copy)
				break;
			part.data = memcpy(copy, part.data, part.bytes);
			done = 0;
		}
	}
	free(copy);
	return !part.bytes;
}

/* The payload has two parts, so that trace is written from where it is mapped. */
void writer_chunk(struct writer *writer, enum chunk_type type,
		  struct mapped first, struct mapped second)
{
	struct chunk_header header = { CHUNK_MAGIC, type,
				       first.bytes + second.bytes, 0 };
	FILE *file = writer->file;

	header.crc = crc_add(0, &header, offsetof(struct chunk_header, crc));
	header.crc = crc_add(header.crc, first.data, first.bytes);
	header.crc = crc_add(header.crc, second.data, second.bytes);
	flockfile(file);
	if (writer->failed || fwrite(&header, sizeof(header), 1, file) != 1 ||
	    fwrite(first.data, 1, first.bytes, file) != first.bytes ||
	    fflush(file) || !write_all(fileno(file), second) ||
	    (writer->durable && fdatasync(fileno(file))))
		write_failed(writer);
	funlockfile(file);
}

static void write_chunk(struct writer *writer, enum chunk_type type,
			const void *payload, size_t bytes)
{
	writer_chunk(writer, type, (struct mapped){ payload, bytes },
		     (struct mapped){ payload, 0 });
}

/* Takes the descriptor, which may be -1 with errno set, and is not noted in the pool. */
static int adopt(struct writer *writer, const char *path, int fd)
{
	if (fd < 0)
		return fail("%s: %s", path, strerror(errno));
	*writer = (struct writer){ .path = path, .file = fdopen(fd, "w") };
	if (!writer->file)
		close(fd);
	must(track_stream(writer->file));
	return 0;
}

/* An empty file is not worth the place of an older capture. */
static int keep_earlier(const char *path)
{
	char *old = format("%s.old", path);
	struct stat status;
	int ret = 0;

	if (!stat(path, &status) &&
	    (status.st_size ? rename(path, old) : unlink(path)))
		ret = fail("cannot keep the earlier %s as %s: %s", path, old,
			   strerror(errno));
	release(old);
	return ret;
}

/* A name such as /dev/stdout stands for a file that is open already. */
static int open_in_place(struct writer *writer, const char *path)
{
	int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);

	if (fd >= 0 && is_regular_file(path))
		fchmod(fd, PRIVATE_MODE);
	return adopt(writer, path, fd);
}

static int create(struct writer *writer, const char *path)
{
	/* Through a link, so that the link stays. */
	char *target = track(realpath(path, NULL), free) ?: owned(strdup(path));
	int ret = keep_earlier(target);

	if (!ret)
		ret = adopt(writer, path,
			    open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
				 PRIVATE_MODE));
	release(target);
	return ret;
}

int writer_open(struct writer *writer, const char *path)
{
	struct file_header header = CSTFILE_HEADER;

	if (is_special_file(path) || is_descriptor_path(path) ?
		    open_in_place(writer, path) :
		    create(writer, path))
		return -1;
	if (fwrite(&header, sizeof(header), 1, writer->file) != 1)
		write_failed(writer);
	return 0;
}

int writer_append(struct writer *writer, const char *path)
{
	return adopt(writer, path, open(path, O_WRONLY | O_APPEND | O_CLOEXEC));
}

/* The file's name has to outlast a reset too. */
void writer_make_durable(struct writer *writer)
{
	writer_flush(writer);
	if (syncfs(fileno(writer->file)))
		write_failed(writer);
	writer->durable = true;
}

json_object *session_describe(char **argv, const struct cst_topology *topo)
{
	json_object *description = new_object();
	json_object *command = put_array(description, "command");
	size_t bytes = 0;

	for (; *argv && (bytes += strlen(*argv) + 1) <= MAX_COMMAND_BYTES;
	     argv++)
		append_text(command, *argv);
	put_root(description, "topology", topology_to_json(topo));
	return description;
}

void writer_session(struct writer *writer, json_object *session)
{
	const char *text = json_whole_text(session, JSON_C_TO_STRING_SPACED);

	write_chunk(writer, CHUNK_SESSION, text, strlen(text));
}

void writer_task(struct writer *writer, const struct task_event *event)
{
	bytes_append(&writer->tasks, event, sizeof(*event));
	if (writer->tasks.count >= CHUNK_BYTES)
		writer_flush_tasks(writer);
}

static void flush_items(struct writer *writer, enum chunk_type type,
			struct bytes *items)
{
	if (items->count && writer->tap && type != CHUNK_RECORDS)
		writer->tap(type, items, writer->tap_context);
	if (items->count && !(writer->tap && type == CHUNK_TASKS))
		write_chunk(writer, type, items->items, items->count);
	items->count = 0;
}

void writer_flush_tasks(struct writer *writer)
{
	flush_items(writer, CHUNK_TASKS, &writer->tasks);
}

void writer_flush(struct writer *writer)
{
	flush_items(writer, CHUNK_RECORDS, &writer->records);
}

static void write_trace(struct writer *writer, uint64_t position,
			const uint8_t *data, size_t bytes)
{
	size_t part;

	/* So that whatever trace a cut file holds, it has its slices. */
	writer_flush(writer);
	for (; bytes; bytes -= part, data += part, position += part) {
		part = MIN(bytes, CHUNK_BYTES);
		writer_chunk(writer, CHUNK_TRACE,
			     (struct mapped){ (const uint8_t *)&position,
					      sizeof(position) },
			     (struct mapped){ data, part });
	}
}

void writer_put(struct writer *writer, const struct cst_record *record,
		const void *trace)
{
	bytes_append(&writer->records, record, sizeof(*record));
	if (writer->records.count >= CHUNK_BYTES)
		writer_flush(writer);
	if (record->type != CST_RECORD_DATA)
		return;
	write_trace(writer, record->data.position, trace, record->data.bytes);
	if (!writer->failed)
		writer->trace_bytes += record->data.bytes;
}

void writer_record(struct writer *writer, const struct cst_session *session,
		   const struct cst_record *record)
{
	writer_put(writer, record,
		   record->type == CST_RECORD_DATA ?
			   cst_session_data(session, record) :
			   NULL);
}

/* Code that is mostly zeros packs so well that a reader would refuse the file. */
static void pad_for(struct writer *writer, const struct bytes *packed)
{
	struct bytes padding = {};
	uint64_t needed;

	writer->unpacked_bytes +=
		image_unpacked_bytes(packed->items, packed->count);
	writer->packed_bytes += packed->count;
	needed = howmany(writer->unpacked_bytes -
				 MIN(writer->unpacked_bytes, FREE_BYTES / 2),
			 MAX_EXPANSION);
	if (needed <= writer->packed_bytes)
		return;
	vec_extend(&padding, needed - writer->packed_bytes);
	writer->packed_bytes = needed;
	flush_items(writer, CHUNK_PADDING, &padding);
	release(padding.items);
}

uint32_t writer_image(struct writer *writer, struct image *image)
{
	struct bytes packed = {};
	uint32_t id = NO_IMAGE;

	image_finish(image);
	if (!image_pack(image, writer->nr_images, &packed)) {
		id = writer->nr_images++;
		pad_for(writer, &packed);
		flush_items(writer, CHUNK_IMAGE, &packed);
	}
	release(packed.items);
	return id;
}

int writer_close(struct writer *writer)
{
	writer_flush_tasks(writer);
	writer_flush(writer);
	write_chunk(writer, CHUNK_END, "", 0);
	if (close_stream(writer->file))
		write_failed(writer);
	release(writer->records.items);
	release(writer->tasks.items);
	return writer->failed ? -1 : 0;
}
