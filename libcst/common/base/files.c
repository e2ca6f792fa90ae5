// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libdeflate.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

DEFINE_DROP(fclose)

int map_descriptor(int fd, struct mapped *mapped)
{
	struct stat status;
	void *data;

	if (fstat(fd, &status))
		return -errno;
	if (!S_ISREG(status.st_mode))
		return S_ISDIR(status.st_mode) ? -EISDIR : -ESPIPE;
	if (!status.st_size)
		return 0;
	data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		return -errno;
	track_mapping(data, status.st_size);
	mapped->data = data;
	mapped->bytes = status.st_size;
	return 0;
}

int map_file(const char *path, struct mapped *mapped)
{
	int ret, fd = track_fd(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));

	*mapped = (struct mapped){};
	if (fd < 0)
		return -errno;
	ret = map_descriptor(fd, mapped);
	release_fd(fd);
	return ret;
}

const char *map_error(int error)
{
	return error == -ESPIPE ?
		       "it is a pipe or a device; save its contents to a file first" :
		       strerror(-error);
}

void unmap_file(struct mapped *mapped)
{
	if (mapped->bytes)
		release_mapping((void *)mapped->data, mapped->bytes);
}

void forget_pages(const struct mapped *mapped)
{
	if (mapped->bytes)
		madvise((void *)mapped->data, mapped->bytes, MADV_DONTNEED);
}

FILE *track_stream(FILE *file)
{
	return track(file, drop_fclose);
}

FILE *open_stream(const char *path)
{
	return track_stream(fopen(path, "re"));
}

int close_stream(FILE *file)
{
	return release_by(fclose, file);
}

bool read_until(char end, FILE *file, char **text, size_t *size)
{
	ssize_t length;
	int error;

	untrack(*text);
	errno = 0;
	length = getdelim(text, size, end, file);
	error = errno;
	track(*text, free);
	if (length < 0 && error == ENOMEM)
		out_of_memory();
	return length > 0;
}

int read_file(const char *path, size_t limit, struct bytes *contents)
{
	FILE *file = open_stream(path);
	char block[BUFSIZ];
	size_t got;
	int ret;

	if (!file)
		return -errno;
	while (contents->count <= limit &&
	       (got = fread(block, 1, sizeof(block), file)))
		bytes_append(contents, block, got);
	ret = ferror(file) ? -errno : 0;
	close_stream(file);
	return contents->count > limit ? -EFBIG : ret;
}

bool is_regular_file(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode);
}

bool is_special_file(const char *path)
{
	return !access(path, F_OK) && !is_regular_file(path);
}

bool is_descriptor_path(const char *path)
{
	return !fnmatch("/dev/std*", path, 0) ||
	       !fnmatch("/dev/fd/*", path, 0) ||
	       !fnmatch("/proc/*/fd/*", path, 0);
}

size_t mark_bytes(const void *text, size_t bytes)
{
	static const uint8_t mark[] = { 0xef, 0xbb, 0xbf };

	return bytes >= sizeof(mark) && !memcmp(text, mark, sizeof(mark)) ?
		       sizeof(mark) :
		       0;
}

uint64_t digest_of(const struct mapped *file)
{
	return ((uint64_t)libdeflate_crc32(0, file->data, file->bytes) << 32 | libdeflate_adler32(1, file->data, file->bytes)) ?:
		       1;
}

bool is_same_file(const char *path, const char *other)
{
	struct stat a, b;

	return !stat(path, &a) && !stat(other, &b) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}
