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
	mapped->data = data;
	mapped->bytes = status.st_size;
	return 0;
}

int map_file(const char *path, struct mapped *mapped)
{
	int ret, fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	*mapped = (struct mapped){};
	if (fd < 0)
		return -errno;
	ret = map_descriptor(fd, mapped);
	close(fd);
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
		munmap((void *)mapped->data, mapped->bytes);
}

void forget_pages(const struct mapped *mapped)
{
	if (mapped->bytes)
		madvise((void *)mapped->data, mapped->bytes, MADV_DONTNEED);
}

int read_file(const char *path, size_t limit, struct bytes *contents)
{
	FILE *file = fopen(path, "re");
	char block[BUFSIZ];
	size_t got;
	int ret;

	if (!file)
		return -errno;
	while (contents->count <= limit &&
	       (got = fread(block, 1, sizeof(block), file)))
		bytes_append(contents, block, got);
	ret = ferror(file) ? -errno : 0;
	fclose(file);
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
