// SPDX-License-Identifier: MIT
/* The processes of a perf.data, and what they mapped. */
#include <stdio.h>
#include <sys/mman.h>

#include "perf-data.h"

#define BUILD_ID_BYTES	   20
#define MISC_MMAP_BUILD_ID (1 << 14)
#define MISC_BUILD_ID_SIZE (1 << 15)

static char *text_at(const struct perf_record *record, size_t offset)
{
	char *raw, *text;

	offset = MIN(offset, record->bytes);
	raw = owned(strndup((const char *)record->body + offset,
			    record->bytes - offset));
	text = copy_text(raw);
	release(raw);
	return text;
}

static void to_hex(const struct perf_record *record, size_t offset,
		   size_t bytes, char *hex)
{
	size_t i;

	for (i = 0; i < MIN(bytes, BUILD_ID_BYTES); i++)
		snprintf(hex + 2 * i, 3, "%02x",
			 (unsigned int)perf_field(record, offset + i, 1));
}

/* Each entry is a header, a PID, 20 bytes of ID, their number, and a path. */
static void find_build_id(const struct perf_file *perf, const char *path,
			  char *hex)
{
	struct mapped list = perf_feature(perf, FEATURE_BUILD_ID);
	struct perf_record entry;
	size_t at;
	char *name;

	for (at = 0; list.bytes - at >= sizeof(entry.header);
	     at += entry.header.size) {
		memcpy(&entry.header, list.data + at, sizeof(entry.header));
		if (entry.header.size <= sizeof(entry.header) ||
		    entry.header.size > list.bytes - at)
			return;
		entry.body = list.data + at + sizeof(entry.header);
		entry.bytes = entry.header.size - sizeof(entry.header);
		name = text_at(&entry, 28);
		if (!strcmp(name, path))
			to_hex(&entry, 4,
			       entry.header.misc & MISC_BUILD_ID_SIZE ?
				       perf_field(&entry, 24, 1) :
				       BUILD_ID_BYTES,
			       hex);
		release(name);
	}
}

static const struct image *image_of(const struct perf_file *perf,
				    const struct perf_record *record)
{
	bool second_form = record->header.type == PERF_RECORD_MMAP2;
	char *path = text_at(record, second_form ? 64 : 32),
	     hex[2 * BUILD_ID_BYTES + 1] = "";
	struct image *image = NULL;

	if (second_form && (record->header.misc & MISC_MMAP_BUILD_ID))
		to_hex(record, 36, perf_field(record, 32, 1), hex);
	else
		find_build_id(perf, path, hex);
	vec_for_each(known, &perf->capture->images)
		if (!strcmp((*known)->path, path) &&
		    !strcmp((*known)->build_id, hex))
			image = *known;
	if (!image && strncmp(path, "//", 2) != 0) {
		image = image_new(path, hex);
		image->fault = copy_text("it was not found");
		capture_add_image(perf->capture, image);
	}
	release(path);
	return image;
}

static void read_mapping(const struct perf_file *perf,
			 const struct perf_record *record)
{
	struct mapping mapping = { record->origin.time_ns,
				   perf_field(record, 8, 8),
				   perf_field(record, 16, 8),
				   perf_field(record, 24, 8) };

	if ((record->header.misc & PERF_RECORD_MISC_MMAP_DATA) ||
	    (record->header.type == PERF_RECORD_MMAP2 &&
	     !(perf_field(record, 56, 4) & PROT_EXEC)))
		return;
	mapping.image = image_of(perf, record);
	capture_add_mapping(perf->capture, perf_field(record, 0, 4), mapping);
}

static void read_task(const struct perf_file *perf,
		      const struct perf_record *record)
{
	uint32_t pid = perf_field(record, 0, 4),
		 other = perf_field(record, 4, 4);
	uint64_t time_ns = record->origin.time_ns;
	struct capture *capture = perf->capture;

	switch (record->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		read_mapping(perf, record);
		break;
	case PERF_RECORD_COMM:
		if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
			capture_add_space(capture, pid, time_ns, NULL);
		/* fallthrough */
	case PERF_RECORD_ITRACE_START:
		*vec_push(&capture->threads) =
			(struct thread_name){ other, pid };
		break;
	case PERF_RECORD_FORK:
		if (pid != other)
			capture_add_space(capture, pid, time_ns,
					  capture_space(capture, other, time_ns));
		*vec_push(&capture->threads) =
			(struct thread_name){ perf_field(record, 8, 4), pid };
		break;
	default:
		break;
	}
}

static int compare_records(const void *a, const void *b)
{
	const struct perf_record *left = a, *right = b;

	return COMPARE(left->origin.time_ns, right->origin.time_ns) ?:
		       COMPARE(left->body, right->body);
}

/* Each CPU writes its own records, so the file has them out of order. */
void perf_read_tasks(const struct perf_file *perf)
{
	DECLARE_VEC(struct perf_record) sorted = {};

	vec_for_each(record, &perf->records)
		*vec_push(&sorted) = *record;
	vec_sort(&sorted, compare_records);
	vec_for_each(record, &sorted)
		read_task(perf, record);
	release(sorted.items);
}
