// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <search.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "code-store.h"
#include "space.h"
#include "wishes-mark.h"

#define MAX_SPECIAL_BYTES (1 << 20)
/*
 * A file that is cut short under a mapping kills its reader, so it is copied. A larger
 * one is mostly debug information, and is told from others by its beginning and its size.
 */
#define MAX_COPIED_BYTES (32 << 20)
/* A file's times go in steps: of a clock tick on most file systems, and of 2 s on FAT. */
#define TICK_NS	    20000000
#define COARSEST_NS 2000000000

struct known_file {
	uint64_t device;
	uint64_t inode;
	int64_t changed_ns;
	uint64_t read_ns;
	/* It was read so soon after a change that another might have the same time. */
	bool racy;
	const struct stored_code *stored;
};

static int64_t to_ns(struct timespec time)
{
	return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* The time of day at a moment of CLOCK_MONOTONIC. */
static int64_t time_of_day(uint64_t time_ns)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return to_ns(now) - (int64_t)(now_ns() - time_ns);
}

static int compare_files(const void *a, const void *b)
{
	const struct known_file *left = a, *right = b;

	return COMPARE(left->inode, right->inode) ?:
		       COMPARE(left->device, right->device);
}

static int compare_contents(const void *a, const void *b)
{
	const struct stored_code *left = a, *right = b;

	return COMPARE(left->digest, right->digest) ?:
		       strcmp(left->path, right->path);
}

static void stored_free(void *item)
{
	struct stored_code *stored = item;

	release(stored->marks.items);
	release(stored->path);
	release(stored);
}

void code_store_release(struct code_store *store)
{
	jits_release(&store->jits);
	untrack(&store->files);
	untrack(&store->contents);
	tdestroy(store->files, release);
	tdestroy(store->contents, stored_free);
}

static struct known_file *find_file(const struct code_store *store,
				    uint64_t device, uint64_t inode)
{
	struct known_file **found = tfind(&(struct known_file){ device, inode },
					  &store->files, compare_files);

	return found ? *found : NULL;
}

/* Returns whether it is new, and so has yet to get its image. */
static bool find_contents(struct code_store *store, uint64_t digest,
			  const char *path, struct stored_code **stored)
{
	struct stored_code *wanted = allocate(struct stored_code);

	*wanted = (struct stored_code){ digest, owned(strdup(path)), NO_IMAGE };
	track_tree(&store->contents);
	*stored = *(struct stored_code **)must(
		tsearch(wanted, &store->contents, compare_contents));
	if (*stored == wanted)
		return true;
	stored_free(wanted);
	return false;
}

bool read_range(int fd, uint64_t offset, size_t bytes, struct bytes *to)
{
	to->items = vec_grow(to->items, &to->room, bytes + 1, 1);
	to->count = bytes;
	return pread(fd, to->items, bytes, (off_t)offset) == (ssize_t)bytes;
}

int open_memory(pid_t pid)
{
	char *path = format("/proc/%d/mem", pid);
	int fd = track_fd(open(path, O_RDONLY | O_CLOEXEC));

	release(path);
	return fd;
}

static void keep_places(struct stored_code *stored, const struct image *image)
{
	const struct segment *segment;

	if (image->segments.count) {
		stored->first_offset = image->segments.items->offset;
		stored->end_offset = vec_last(&image->segments)->offset +
				     vec_last(&image->segments)->code.count;
	}
	vec_for_each(mark, &image->marks) {
		segment = image_segment_at(image, mark->address);
		if (segment)
			*vec_push(&stored->marks) =
				(struct mark){ mark->address - segment->address +
						       segment->offset,
					       mark->bytes, mark->type,
					       stored->image };
	}
}

static void store_elf(struct code_store *store, struct stored_code *stored,
		      const struct mapped *file, const struct stat *status)
{
	struct image *image = image_from_elf(stored->path, file);
	struct wishes *wishes = store->wishes;

	if (!image)
		return;
	if (image->has_lines && !*image->build_id)
		image->digest = digest_of(file);
	/* A place that makes no sense stays unfound, which fails the recording at its end. */
	if (wishes && wishes->all.count)
		wishes_mark(wishes, image, file,
			    wishes->device == status->st_dev &&
				    wishes->inode == status->st_ino);
	stored->image = writer_image(store->writer, image);
	keep_places(stored, image);
	image_free(image);
}

static uint64_t digest_large(const struct mapped *file)
{
	char *build_id = elf_build_id(file);
	bool has_id = build_id && *build_id;

	release(build_id);
	return digest_of(&(struct mapped){
		file->data, has_id ? MAX_COPIED_BYTES : file->bytes });
}

/* Deleting or renaming a file changes its ctime, and does no harm. */
static bool is_as_it_was(int fd, const struct stat *before)
{
	struct stat now;

	return !fstat(fd, &now) && now.st_size == before->st_size &&
	       to_ns(now.st_mtim) == to_ns(before->st_mtim);
}

static const struct stored_code *read_contents(struct code_store *store, int fd,
					       const char *path,
					       const struct stat *status)
{
	bool large = status->st_size > MAX_COPIED_BYTES;
	struct stored_code *stored = NULL;
	struct mapped file = {};
	struct bytes copy = {};

	if (large ? !map_descriptor(fd, &file) :
		    read_range(fd, 0, status->st_size, &copy)) {
		file = large ? file : (struct mapped){ copy.items, copy.count };
		if (find_contents(store,
				  file.bytes + (large ? digest_large(&file) :
							digest_of(&file)),
				  path, &stored))
			store_elf(store, stored, &file, status);
	}
	if (large)
		unmap_file(&file);
	release(copy.items);
	return is_as_it_was(fd, status) ? stored : NULL;
}

const struct stored_code *code_store_file(struct code_store *store, int fd,
					  const char *path)
{
	struct known_file *known;
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return NULL;
	jits_see_file(&store->jits, fd, path);
	known = find_file(store, status.st_dev, status.st_ino);
	if (!known) {
		known = allocate(struct known_file);
		*known = (struct known_file){ status.st_dev, status.st_ino };
		track_tree(&store->files);
		must(tsearch(known, &store->files, compare_files));
	}
	if (known->stored && !known->racy &&
	    known->changed_ns == to_ns(status.st_ctim))
		return known->stored;
	known->changed_ns = to_ns(status.st_ctim);
	known->read_ns = now_ns();
	known->racy = llabs(time_of_day(known->read_ns) - known->changed_ns) <=
		      (status.st_ctim.tv_nsec ? TICK_NS : COARSEST_NS);
	store->writer->saved_code_ns = UINT64_MAX;
	known->stored = read_contents(store, fd, path, &status);
	store->writer->saved_code_ns = now_ns();
	return known->stored;
}

const struct stored_code *code_store_recall(const struct code_store *store,
					    uint64_t device, uint64_t inode)
{
	const struct known_file *known = find_file(store, device, inode);

	return known ? known->stored : NULL;
}

/* A board's clock can be far behind its files, so an earlier look at the file counts too. */
bool code_store_unchanged_since(const struct code_store *store, int fd,
				uint64_t time_ns)
{
	const struct known_file *known;
	struct stat status;

	if (fstat(fd, &status))
		return false;
	if (to_ns(status.st_ctim) +
		    (status.st_ctim.tv_nsec ? TICK_NS : COARSEST_NS) <
	    time_of_day(time_ns))
		return true;
	known = find_file(store, status.st_dev, status.st_ino);
	return known && !known->racy && known->read_ns <= time_ns &&
	       known->changed_ns == to_ns(status.st_ctim);
}

static uint32_t store_raw(struct code_store *store, const char *name,
			  const struct bytes *code)
{
	struct image *image = image_new(name, "");
	uint32_t id;

	image_add_code(image, 0, 0, code->items, code->count);
	id = writer_image(store->writer, image);
	image_free(image);
	return id;
}

uint32_t code_store_bytes(struct code_store *store, const struct bytes *code)
{
	struct mapped contents = { code->items, code->count };
	struct stored_code *stored;

	if (find_contents(store, code->count + digest_of(&contents), "[memory]",
			  &stored))
		stored->image = store_raw(store, stored->path, code);
	return stored->image;
}

static uint32_t read_special(struct code_store *store, pid_t pid,
			     const struct region *region)
{
	int fd = open_memory(pid);
	struct image *image = NULL;
	struct bytes code = {};
	uint32_t id = NO_IMAGE;

	if (region->bytes <= MAX_SPECIAL_BYTES &&
	    read_range(fd, region->start, region->bytes, &code)) {
		image = image_from_elf(region->path,
				       &(struct mapped){ code.items,
							 code.count });
		id = image ? writer_image(store->writer, image) :
			     store_raw(store, region->path, &code);
	}
	image_free(image);
	release(code.items);
	if (fd >= 0)
		release_fd(fd);
	return id;
}

/* They are the same in all processes of one width, so one that has ended can do with another's. */
uint32_t code_store_special(struct code_store *store, pid_t pid,
			    const struct region *region)
{
	static const char *const names[NR_SPECIALS] = { "[vdso]", "[sigpage]",
							"[vectors]" };
	bool wide = region->start > UINT32_MAX;
	uint32_t *id;
	size_t i;

	for (i = 0; i < NR_SPECIALS; i++) {
		if (strcmp(region->path, names[i]) != 0)
			continue;
		id = &store->specials[wide][i];
		*id = *id ?: read_special(store, pid, region) + 1;
		return *id - 1;
	}
	return NO_IMAGE;
}

void code_store_map(struct code_store *store, uint32_t pid, uint64_t time_ns,
		    const struct region *region, uint32_t image)
{
	if (image == NO_IMAGE && pid != KERNEL_PID)
		jits_see_process(&store->jits, pid);
	writer_task(store->writer,
		    &(struct task_event){ TASK_MAP, pid, time_ns, region->start,
					  region->bytes, region->offset,
					  image });
}

void code_store_patch(struct code_store *store, uint32_t pid, uint64_t time_ns,
		      uint64_t start, uint64_t bytes, uint32_t image)
{
	writer_task(store->writer,
		    &(struct task_event){ TASK_PATCH, pid, time_ns, start,
					  bytes, 0, image });
}
