// SPDX-License-Identifier: MIT
/*
 * Both formats are perf's: tools/perf/Documentation/jitdump-specification.txt and
 * jit-interface.txt.
 */
#include <inttypes.h>
#include <stdio.h>

#include "jit.h"

#define JITDUMP_MAGIC 0x4a695444
/* Its times are the CPU's cycles, and not CLOCK_MONOTONIC. */
#define JITDUMP_ARCH_TIMESTAMP 1
#define JIT_CODE_LOAD	       0
#define JIT_CODE_MOVE	       1
#define EM_ARM_32	       40

struct dump_header {
	uint32_t magic, version, bytes, machine, padding, pid;
	uint64_t time_ns, flags;
};

/* A load has a name and then the code after @index; a move has one more word. */
struct dump_record {
	uint32_t type, bytes;
	uint64_t time_ns;
	uint32_t pid, tid;
	uint64_t vma;
	union {
		struct {
			uint64_t address, bytes, index;
		} load;
		struct {
			uint64_t from, to, bytes;
		} move;
	};
};

static struct space *space_of(struct capture *capture, uint32_t pid,
			      uint64_t time_ns)
{
	return capture_space(capture, pid, time_ns) ?:
		       capture_add_space(capture, pid, 0, NULL);
}

static void add_mapping(struct capture *capture, uint32_t pid,
			struct mapping mapping)
{
	struct space *space = space_of(capture, pid, mapping.time_ns);

	space->jit = space->jit ?: allocate(struct space);
	*vec_push(&space->jit->mappings) = mapping;
}

/* An address can hold one function after another, so in the image they lie end to end. */
static bool read_load(struct capture *capture, uint32_t pid, struct image *image,
		      const struct dump_record *record, const char *rest)
{
	size_t bytes = record->bytes - sizeof(*record),
	       length = strnlen(rest, bytes);
	struct bytes *code = &image->segments.items->code;

	if (length == bytes || record->load.bytes > bytes - length - 1)
		return false;
	vec_extend(code, -code->count % sizeof(uint32_t));
	image_add_symbol(image, rest, code->count, record->load.bytes, 0);
	add_mapping(capture, pid,
		    (struct mapping){ record->time_ns, record->load.address,
				      record->load.bytes, code->count, image });
	bytes_append(code, rest + length + 1, record->load.bytes);
	return true;
}

/* A move changes the code's branches to other functions, so what lies there now is unknown. */
static void read_move(struct capture *capture, uint32_t pid,
		      const struct dump_record *record)
{
	add_mapping(capture, pid,
		    (struct mapping){ record->time_ns, record->move.to,
				      record->move.bytes });
}

/* A process that is still running, or was killed, leaves its last record unfinished. */
static int read_dump(struct capture *capture, uint32_t pid, struct image *image,
		     const struct mapped *file)
{
	struct dump_header header;
	struct dump_record record;
	size_t at, left;

	memcpy(&header, file->data, sizeof(header));
	if (header.flags & JITDUMP_ARCH_TIMESTAMP)
		return fail("%s has times that are not CLOCK_MONOTONIC, so nothing tells when its code was there",
			    image->path);
	image->aarch32 = header.machine == EM_ARM_32;
	vec_push(&image->segments);
	for (at = MAX(header.bytes, sizeof(header)); at < file->bytes;
	     at += record.bytes) {
		left = file->bytes - at;
		record = (struct dump_record){};
		memcpy(&record, file->data + at, MIN(left, sizeof(record)));
		if (record.bytes > left ||
		    record.bytes < offsetof(struct dump_record, pid))
			break;
		if (record.bytes < sizeof(record))
			continue;
		if (record.type == JIT_CODE_MOVE)
			read_move(capture, pid, &record);
		else if (record.type == JIT_CODE_LOAD &&
			 !read_load(capture, pid, image, &record,
				    (const char *)file->data + at +
					    sizeof(record)))
			return fail("%s has a damaged record at byte %zu",
				    image->path, at);
	}
	return 0;
}

static int compare_names(const void *a, const void *b)
{
	return COMPARE(((const struct symbol *)a)->address,
		       ((const struct symbol *)b)->address);
}

/* A map has no times. Where it gives an address two names, nothing tells which held when. */
static void drop_rivals(struct image *image)
{
	struct symbol *furthest = NULL;
	size_t kept = 0;

	vec_sort(&image->symbols, compare_names);
	vec_for_each(symbol, &image->symbols) {
		if (furthest &&
		    symbol->address - furthest->address < furthest->bytes &&
		    strcmp(symbol->name, furthest->name) != 0)
			symbol->rank = furthest->rank = -1;
		if (!furthest || symbol->address + symbol->bytes >
					 furthest->address + furthest->bytes)
			furthest = symbol;
	}
	vec_for_each(symbol, &image->symbols)
		if (symbol->rank < 0)
			release(symbol->name);
		else
			image->symbols.items[kept++] = *symbol;
	image->symbols.count = kept;
}

/* Lines are "START SIZE NAME", in hexadecimal. */
static int read_map(struct capture *capture, uint32_t pid, struct image *image,
		    const struct mapped *file)
{
	char *line,
		*text = owned(
			strndup((const char *)file->data ?: "", file->bytes)),
		*rest = text;
	uint64_t address, bytes;
	char *size, *name;

	while ((line = strsep(&rest, "\n"))) {
		address = strtoull(line, &size, 16);
		bytes = strtoull(size, &name, 16);
		if (size > line && bytes && *trim(name))
			image_add_symbol(image, trim(name), address, bytes, 0);
	}
	release(text);
	if (!image->symbols.count && file->bytes)
		return fail("%s is no jitdump, and has no line like \"START SIZE NAME\"",
			    image->path);
	drop_rivals(image);
	space_of(capture, pid, UINT64_MAX)->jit_names = image;
	return 0;
}

int jit_read(struct capture *capture, uint32_t pid, const char *path,
	     const struct mapped *file)
{
	struct image *image = image_new(path, "");
	const uint32_t magic = JITDUMP_MAGIC;
	int ret;

	if (file->bytes >= sizeof(struct dump_header) &&
	    !memcmp(file->data, &magic, sizeof(magic)))
		ret = read_dump(capture, pid, image, file);
	else
		ret = read_map(capture, pid, image, file);
	capture_add_image(capture, image);
	return ret;
}
