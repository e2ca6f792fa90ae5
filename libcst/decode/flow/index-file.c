// SPDX-License-Identifier: MIT
/*
 * Keeping an index in the user's cache. It has the stacks of the traced program, so it is as private
 * as a capture. Whatever does not fit is simply made anew.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "debug.h"
#include "flow.h"

/* Goes up whenever the words, or what a flow makes of a trace, change within a version. */
#define INDEX_FORMAT 1
#define KEPT_SECONDS (30L * 24 * 60 * 60)

struct index_head {
	/* Of all that decoding depends on, and of the rest of the file. */
	uint64_t key;
	uint64_t digest;
};

#define for_each_table(index, action)          \
	do {                                   \
		action(&(index)->checkpoints); \
		action(&(index)->words);       \
		action(&(index)->functions);   \
		action(&(index)->text);        \
		action(&(index)->described);   \
	} while (0)

static uint64_t digest_bytes(const void *data, size_t bytes)
{
	return digest_of(&(struct mapped){ data, bytes });
}

/* A rewritten file has another ctime, whatever is done to its mtime. */
static bool describe_file(struct bytes *text, const char *path)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	text_add(text, "%ju %ju %jd %jd.%ld\n", (uintmax_t)status.st_dev,
		 (uintmax_t)status.st_ino, (intmax_t)status.st_size,
		 (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
	return true;
}

static void describe_image(struct bytes *text, const struct image *image)
{
	struct bytes symbols = {};

	vec_for_each(segment, &image->segments)
		text_add(text, "%" PRIx64 " %" PRIx64 "\n", segment->address,
			 digest_bytes(segment->code.items, segment->code.count));
	vec_for_each(symbol, &image->symbols) {
		bytes_append(&symbols, &symbol->address,
			     sizeof(symbol->address));
		bytes_append(&symbols, &symbol->bytes, sizeof(symbol->bytes));
		bytes_append(&symbols, symbol->name, strlen(symbol->name));
	}
	text_add(text, "%s %" PRIx64 "\n", image->path,
		 digest_bytes(symbols.items, symbols.count));
	release(symbols.items);
}

/* 0 if nothing would tell that the input has changed. */
static uint64_t key_of(const struct flow *flow, uint64_t spacing)
{
	const struct capture *capture = flow->capture;
	const struct input_options *options = capture->options;
	struct bytes text = {};
	uint64_t key = 0;

	text_add(&text, "%s %d %zu %" PRIu64 " %" PRIu64 " %u %d %zu\n",
		 CST_VERSION, INDEX_FORMAT, sizeof(long), spacing,
		 options->timestamp_hz, options->snapshot, options->engine.kind,
		 flow->streams.stretches.count);
	vec_for_each(image, &options->images)
		text_add(&text, "%s\n", *image);
	vec_for_each(image, &capture->images)
		describe_image(&text, *image);
	if (!capture->is_bare && !options->trace &&
	    describe_file(&text, capture->path))
		key = digest_bytes(text.items, text.count);
	release(text.items);
	return key;
}

/* NULL if there is to be none. The environment of a program with capabilities is not its own. */
static char *cache_directory(const struct capture *capture)
{
	const char *cache = secure_getenv("XDG_CACHE_HOME"),
		   *home = secure_getenv("HOME");

	if (capture->options->forgets_index)
		return NULL;
	if (cache && *cache == '/')
		return format("%s/cst/index", cache);
	return home && *home == '/' ? format("%s/.cache/cst/index", home) : NULL;
}

static char *path_of(const char *directory, const struct flow *flow)
{
	char *path, *real = track(realpath(flow->capture->path, NULL), free);

	path = format("%s/%016" PRIx64 "-%d", directory,
		      real ? digest_bytes(real, strlen(real)) : 0,
		      flow->part.follows_inlined);
	release(real);
	return path;
}

static bool take_bytes(struct mapped *rest, void *to, size_t bytes)
{
	if (bytes > rest->bytes)
		return false;
	memcpy(to, rest->data, bytes);
	*rest = (struct mapped){ rest->data + bytes, rest->bytes - bytes };
	return true;
}

/* 0 if the rest is too short for so many. */
static size_t take_count(struct mapped *rest, size_t item_bytes)
{
	uint64_t count = 0;

	take_bytes(rest, &count, sizeof(count));
	return count <= rest->bytes / item_bytes ? count : 0;
}

#define READ_TABLE(vec)                                                  \
	do {                                                             \
		vec_extend(vec, take_count(&rest, vec_item_bytes(vec))); \
		take_bytes(&rest, (vec)->items,                          \
			   vec_item_bytes(vec) * (vec)->count);          \
	} while (0)

static bool is_sound(const struct index *index, const struct flow *flow)
{
	bool sound = index->checkpoints.count > 1 &&
		     (!index->text.count || !*vec_last(&index->text));

	vec_for_each(checkpoint, &index->checkpoints)
		sound &= checkpoint->stretch <= flow->streams.stretches.count;
	vec_for_each(function, &index->functions)
		sound &= function->name < index->text.count;
	return sound;
}

/* A debug package may have been installed since, or another --sysroot given. */
static bool is_described_alike(const struct index *index,
			       const struct capture *capture)
{
	size_t next = 0;
	uint64_t bias;

	vec_for_each(image, &capture->images)
		vec_for_each(symbol, &(*image)->symbols)
			if (next < index->described.count &&
			    index->described.items[next] / 2 == symbol->index &&
			    index->described.items[next++] % 2 !=
				    !!debug_path(capture, symbol, &bias))
				return false;
	return true;
}

static bool read_index(struct index *index, struct mapped rest, uint64_t key)
{
	struct index_head head;

	if (!take_bytes(&rest, &head, sizeof(head)) || head.key != key ||
	    head.digest != digest_of(&rest))
		return false;
	for_each_table(index, READ_TABLE);
	return !rest.bytes;
}

bool index_load(struct index *index, const struct flow *flow, uint64_t spacing)
{
	char *directory = cache_directory(flow->capture);
	char *path = directory ? path_of(directory, flow) : NULL;
	struct mapped file;
	bool fits = path && !map_file(path, &file);

	if (fits) {
		fits = read_index(index, file, key_of(flow, spacing)) &&
		       is_sound(index, flow) &&
		       is_described_alike(index, flow->capture);
		unmap_file(&file);
	}
	if (fits)
		utimensat(AT_FDCWD, path, NULL, 0);
	release(path);
	release(directory);
	return fits;
}

static void make_directories(char *path)
{
	char *slash = path;

	while ((slash = strchr(slash + 1, '/'))) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	mkdir(path, 0700);
}

/* Nothing tells that a capture has been deleted. */
static void remove_unused(const char *directory)
{
	DIR *entries = opendir(directory);
	const struct dirent *entry;
	struct stat status;

	if (!entries)
		return;
	while ((entry = readdir(entries)))
		if (!fstatat(dirfd(entries), entry->d_name, &status,
			     AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode) &&
		    status.st_mtime < time(NULL) - KEPT_SECONDS)
			unlinkat(dirfd(entries), entry->d_name, 0);
	closedir(entries);
}

static void write_file(const char *path, const struct bytes *contents)
{
	char *draft = format("%s.XXXXXX", path);
	int fd = mkostemp(draft, O_CLOEXEC), error = errno;
	bool done = false;

	if (fd >= 0) {
		errno = ENOSPC;
		done = write(fd, contents->items, contents->count) ==
			       (ssize_t)contents->count &&
		       !rename(draft, path);
		error = errno;
		close(fd);
		unlink(draft);
	}
	if (!done)
		note("cannot keep an index in %s, so each command makes its own: %s",
		     path, strerror(error));
	release(draft);
}

static void put_table(struct bytes *contents, const void *items, uint64_t count,
		      size_t item_bytes)
{
	bytes_append(contents, &count, sizeof(count));
	bytes_append(contents, items, count * item_bytes);
}

#define WRITE_TABLE(vec) \
	put_table(&contents, (vec)->items, (vec)->count, vec_item_bytes(vec))

void index_save(const struct index *index, const struct flow *flow,
		uint64_t spacing)
{
	char *path, *directory = cache_directory(flow->capture);
	struct index_head head = { directory ? key_of(flow, spacing) : 0 };
	struct bytes contents = {};

	if (head.key) {
		vec_extend(&contents, sizeof(head));
		for_each_table(index, WRITE_TABLE);
		head.digest = digest_bytes(contents.items + sizeof(head),
					   contents.count - sizeof(head));
		memcpy(contents.items, &head, sizeof(head));
		make_directories(directory);
		remove_unused(directory);
		path = path_of(directory, flow);
		write_file(path, &contents);
		release(path);
	}
	release(contents.items);
	release(directory);
}
