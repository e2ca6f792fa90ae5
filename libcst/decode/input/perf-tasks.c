// SPDX-License-Identifier: MIT
/* The processes of a perf.data, and what they mapped. */
#include <search.h>
#include <stdio.h>
#include <sys/mman.h>

#include "perf-data.h"
#include "search.h"

#define BUILD_ID_BYTES	   20
#define MISC_MMAP_BUILD_ID (1 << 14)
#define MISC_BUILD_ID_SIZE (1 << 15)

/* A record that waits for its turn, with a copy of its body. */
struct kept {
	struct perf_record record;
	size_t number;
};

/* A file, with the build ID that the perf.data lists for it or with the image that stands for it. */
struct known_file {
	char *path;
	char build_id[2 * BUILD_ID_BYTES + 1];
	const struct image *image;
};

struct perf_tasks {
	struct capture *capture;
	DECLARE_VEC(struct kept) records;
	DECLARE_VEC(struct known_file *) files;
	/* Trees of those for tsearch(): by path, and by path and build ID. */
	void *listed;
	void *mapped;
	/* The symbol at which the kernel's mapping begins, or NULL. */
	char *anchor;
};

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

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct known_file *)a)->path,
		      ((const struct known_file *)b)->path);
}

static int compare_builds(const void *a, const void *b)
{
	return compare_paths(a, b) ?:
		       strcmp(((const struct known_file *)a)->build_id,
			      ((const struct known_file *)b)->build_id);
}

/* Returns the tree's entry that equals @wanted, adding one if need be. Takes over the path. */
static struct known_file *enter_file(struct perf_tasks *tasks, void **tree,
				     struct known_file *wanted,
				     int (*compare)(const void *, const void *))
{
	struct known_file *file, **found = tfind(wanted, tree, compare);

	if (found) {
		release(wanted->path);
		return *found;
	}
	file = allocate(struct known_file);
	*file = *wanted;
	*vec_push(&tasks->files) = file;
	must(tsearch(file, tree, compare));
	return file;
}

/* It has a PID, 20 bytes of ID, their number, and a path. */
static void read_build_id(struct perf_tasks *tasks,
			  const struct perf_record *record)
{
	struct known_file wanted = { text_at(record, 28) };

	to_hex(record, 4,
	       record->header.misc & MISC_BUILD_ID_SIZE ?
		       perf_field(record, 24, 1) :
		       BUILD_ID_BYTES,
	       enter_file(tasks, &tasks->listed, &wanted, compare_paths)
		       ->build_id);
}

static const struct image *image_of(struct perf_tasks *tasks,
				    const struct perf_record *record)
{
	bool second_form = record->header.type == PERF_RECORD_MMAP2;
	struct known_file **listed, *file,
		wanted = { text_at(record, second_form ? 64 : 32) };
	struct image *image;

	if (!strncmp(wanted.path, PERF_KERNEL, strlen(PERF_KERNEL))) {
		release(tasks->anchor);
		tasks->anchor = copy_text(wanted.path + strlen(PERF_KERNEL));
		wanted.path[strlen(PERF_KERNEL)] = '\0';
	}
	listed = tfind(&wanted, &tasks->listed, compare_paths);
	if (second_form && (record->header.misc & MISC_MMAP_BUILD_ID))
		to_hex(record, 36, perf_field(record, 32, 1), wanted.build_id);
	else if (listed)
		memcpy(wanted.build_id, (*listed)->build_id,
		       sizeof(wanted.build_id));
	file = enter_file(tasks, &tasks->mapped, &wanted, compare_builds);
	if (!file->image && strncmp(file->path, "//", 2) != 0) {
		image = image_new(file->path, file->build_id);
		image->fault = copy_text("it was not found");
		capture_add_image(tasks->capture, image);
		file->image = image;
	}
	return file->image;
}

static void read_mapping(struct perf_tasks *tasks,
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
	mapping.image = image_of(tasks, record);
	capture_add_mapping(tasks->capture, perf_field(record, 0, 4), mapping);
}

static void read_task(struct perf_tasks *tasks, const struct perf_record *record)
{
	uint32_t pid = perf_field(record, 0, 4),
		 other = perf_field(record, 4, 4);
	uint64_t time_ns = record->origin.time_ns;
	struct capture *capture = tasks->capture;

	switch (record->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		read_mapping(tasks, record);
		break;
	case PERF_RECORD_COMM:
		if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
			capture_add_space(capture, pid, time_ns, NULL);
		capture_name_thread(capture, other, pid);
		break;
	case PERF_RECORD_FORK:
		if (pid != other)
			capture_add_space(capture, pid, time_ns,
					  capture_space(capture, other, time_ns));
		capture_name_thread(capture, perf_field(record, 8, 4), pid);
		break;
	default:
		break;
	}
}

struct perf_tasks *perf_tasks_new(struct capture *capture)
{
	struct perf_tasks *tasks = allocate(struct perf_tasks);

	tasks->capture = capture;
	track_tree(&tasks->listed);
	track_tree(&tasks->mapped);
	return tasks;
}

/* Each CPU writes its own records, so the file has them out of order, and they must wait. */
void perf_tasks_take(struct perf_tasks *tasks, const struct perf_record *record)
{
	uint32_t type = record->header.type;
	struct kept *kept;

	if (type == RECORD_BUILD_ID)
		read_build_id(tasks, record);
	if (type == PERF_RECORD_ITRACE_START)
		capture_name_thread(tasks->capture, perf_field(record, 4, 4),
				    perf_field(record, 0, 4));
	if (type != PERF_RECORD_MMAP && type != PERF_RECORD_MMAP2 &&
	    type != PERF_RECORD_COMM && type != PERF_RECORD_FORK)
		return;
	kept = vec_push(&tasks->records);
	*kept = (struct kept){ *record, tasks->records.count };
	kept->record.body = memcpy(owned(malloc(record->bytes + 1)),
				   record->body, record->bytes);
}

static int compare_records(const void *a, const void *b)
{
	const struct kept *left = a, *right = b;

	return COMPARE(left->record.origin.time_ns, right->record.origin.time_ns) ?:
		       COMPARE(left->number, right->number);
}

void perf_tasks_finish(struct perf_tasks *tasks)
{
	vec_sort(&tasks->records, compare_records);
	vec_for_each(kept, &tasks->records)
		read_task(tasks, &kept->record);
	perf_place_kernel(tasks->capture, tasks->anchor);
}

void perf_tasks_free(struct perf_tasks *tasks)
{
	untrack(&tasks->listed);
	untrack(&tasks->mapped);
	vec_for_each(file, &tasks->files) {
		tdelete(*file, &tasks->listed, compare_paths);
		tdelete(*file, &tasks->mapped, compare_builds);
	}
	vec_for_each(file, &tasks->files) {
		release((*file)->path);
		release(*file);
	}
	vec_for_each(kept, &tasks->records)
		release((void *)kept->record.body);
	release(tasks->files.items);
	release(tasks->records.items);
	release(tasks->anchor);
	release(tasks);
}
