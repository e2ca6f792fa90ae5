/* SPDX-License-Identifier: MIT */
/* The .cst format. Documentation/capture-format.rst describes it. */
#ifndef CST_CSTFILE_H
#define CST_CSTFILE_H

#include <stdatomic.h>
#include <stdio.h>

#include "image.h"
#include "jsonio.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
	       "the file's structures are little-endian");

/* What a command writes, or reads, if it is given no name. */
#define DEFAULT_CAPTURE "trace.cst"

#define CSTFILE_MAGIC	"CSTTRACE"
#define CSTFILE_VERSION 2
#define CHUNK_MAGIC	"CHNK"
#define MAX_IMAGE_BYTES (1U << 30)

#define CSTFILE_HEADER                                          \
	{                                                       \
		CSTFILE_MAGIC, CSTFILE_VERSION, CSTFILE_VERSION \
	}

/* A small file must not be able to ask for much work or memory. */
#define FREE_BYTES    (64ULL << 20)
#define MAX_EXPANSION 16

/* On arm64, its arguments are the address and the new instruction. */
#define KERNEL_PATCHER "aarch64_insn_patch_text_nosync"

/* The kernel's own functions all move together, so this one's address places them. */
#define KERNEL_ANCHOR "_stext"

#define TASK_NAME_BYTES 16

#define NO_IMAGE UINT32_MAX
/* For a patch of up to 8 bytes, which are then in its @offset. */
#define INLINE_IMAGE (UINT32_MAX - 1)

struct file_header {
	char magic[8];
	uint32_t version;
	/* So that damage is not taken for another version. */
	uint32_t version_again;
};

struct chunk_header {
	char magic[4];
	uint32_t type;
	uint32_t bytes;
	uint32_t crc;
};

enum chunk_type {
	CHUNK_SESSION = 1,
	CHUNK_RECORDS,
	CHUNK_TRACE,
	CHUNK_IMAGE,
	CHUNK_TASKS,
	CHUNK_END,
	CHUNK_PADDING,
	CHUNK_EXCERPT,
	CHUNK_JIT,
};

enum task_event_type {
	TASK_MAP = 1,
	TASK_FORK,
	TASK_EXEC,
	TASK_LOST,
	TASK_PATCH,
	TASK_WRITABLE,
	TASK_WRITTEN,
	TASK_NAME,
};

/*
 * For TASK_LOST, @bytes counts the events that were lost. For the types after it, @image
 * has the bytes that the range holds. TASK_WRITTEN has the time of its TASK_WRITABLE,
 * and its own in @offset. TASK_NAME has the kernel's name for the process in place of
 * @start and @bytes.
 */
struct task_event {
	uint32_t type;
	uint32_t pid;
	uint64_t time_ns;
	uint64_t start;
	uint64_t bytes;
	uint64_t offset;
	uint32_t image;
	union {
		uint32_t parent_pid;
		/* Of an inline patch: the one that made it. */
		uint32_t cpu;
	};
};

struct image_ids {
	uint32_t *items;
	size_t count;
	size_t room;
};

#define IMAGE_AARCH32 1
#define IMAGE_UNWINDS 2

/*
 * An image is this, its path and build ID, its segments and its symbols. From version 2
 * on its digest follows, with IMAGE_UNWINDS its unwind tables, and then its marks.
 */
struct image_header {
	uint32_t id;
	uint32_t nr_segments;
	uint32_t nr_symbols;
	uint32_t flags;
};

/* Followed by the code. */
struct segment_header {
	uint64_t address;
	uint64_t offset;
	uint64_t bytes;
};

/* Followed by the bytes of the tables, if the segments do not have those. */
struct unwind_header {
	uint64_t text_start;
	uint64_t text_end;
	uint64_t index;
	uint64_t index_bytes;
	struct segment_header tables;
};

/* Followed by the name. As in ELF, the address of T32 code is odd. */
struct symbol_header {
	uint64_t address;
	uint64_t bytes;
};

/* Its thread's stack is not that of the excerpt before. */
#define EXCERPT_FRESH (1 << 0)
/* It begins after its slice does, or ends before. */
#define EXCERPT_LATE  (1 << 1)
#define EXCERPT_EARLY (1 << 2)
/* Trace is lost there. */
#define EXCERPT_CUT_BEFORE (1 << 3)
#define EXCERPT_CUT_AFTER  (1 << 4)

/* A part of one slice's trace, without frames. Its entries follow, and then its bytes. */
struct excerpt_header {
	struct cst_record_slice is;
	uint64_t begin_ns;
	uint64_t end_ns;
	uint32_t flags;
	uint32_t nr_entries;
};

/* A call that was kept: the packet that shows its entry, and which of those in that, from 1. */
struct excerpt_entry {
	uint32_t offset;
	uint32_t ordinal;
};

/* Followed by a perf map, or a jitdump. */
struct jit_header {
	uint32_t pid;
	uint32_t is_dump;
};

uint32_t chunk_crc(const struct chunk_header *header, const void *payload);

/*
 * After a failure, which it reports, a writer drops what it is given. One thread
 * may write tasks and images while another writes the rest.
 */
struct writer {
	const char *path;
	FILE *file;
	atomic_bool failed;
	/* When code was last read and saved, or UINT64_MAX meanwhile. */
	_Atomic uint64_t saved_code_ns;
	bool durable;
	uint32_t nr_images;
	uint64_t trace_bytes;
	/* What its images unpack to, and what they and their padding take. */
	uint64_t unpacked_bytes;
	uint64_t packed_bytes;
	/* Small items wait here to share a chunk. */
	struct bytes records;
	struct bytes tasks;
	/* Unless it is NULL, it sees each chunk of code. Those of tasks go nowhere else. */
	void (*tap)(enum chunk_type type, const struct bytes *payload,
		    void *context);
	void *tap_context;
};

/* What the session chunk of any recording has, for the caller to add to. */
json_object *session_describe(char **argv, const struct cst_topology *topo);

/* Only its owner can read the new file. An earlier one is kept as @path.old. */
int writer_open(struct writer *writer, const char *path);
/* Goes on with a capture that was never finished. */
int writer_append(struct writer *writer, const char *path);
/* From now on, each chunk has reached the disk when it has been written. */
void writer_make_durable(struct writer *writer);
void writer_session(struct writer *writer, json_object *session);
/* With its trace, if it is a data record. */
void writer_record(struct writer *writer, const struct cst_session *session,
		   const struct cst_record *record);
/* The same for a record that is not in a ring. */
void writer_put(struct writer *writer, const struct cst_record *record,
		const void *trace);
void writer_task(struct writer *writer, const struct task_event *event);
/* Finishes @image, and returns the number by which mappings refer to it. */
uint32_t writer_image(struct writer *writer, struct image *image);
/* Its payload has two parts. */
void writer_chunk(struct writer *writer, enum chunk_type type,
		  struct mapped first, struct mapped second);
void writer_flush_tasks(struct writer *writer);
void writer_flush(struct writer *writer);
/* Returns -1 if anything could not be written. */
int writer_close(struct writer *writer);

/* The payload of an image chunk, in both directions. */
int image_pack(const struct image *image, uint32_t id, struct bytes *packed);
struct image *image_unpack(const uint8_t *packed, size_t bytes, uint32_t *id);
/* What it says that it unpacks to; 0 if it is damaged. */
size_t image_unpacked_bytes(const uint8_t *packed, size_t bytes);

#endif /* CST_CSTFILE_H */
