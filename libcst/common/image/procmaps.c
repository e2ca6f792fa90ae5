// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "files.h"
#include "procmaps.h"

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH" */
static void parse_line(char *line, struct regions *regions)
{
	struct region region = {};
	unsigned int major;
	char *fields[5];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(&line, " ");
	if (!line || !strchr(fields[1], 'x'))
		return;
	region.start = strtoull(fields[0], &fields[0], 16);
	region.bytes = strtoull(fields[0] + 1, NULL, 16) - region.start;
	region.offset = strtoull(fields[2], NULL, 16);
	major = strtoul(fields[3], &fields[3], 16);
	region.device = makedev(major, strtoul(fields[3] + 1, NULL, 16));
	region.writable = strchr(fields[1], 'w');
	region.inode = strtoull(fields[4], NULL, 10);
	line += strspn(line, " ");
	region.path = owned(strndup(line, strcspn(line, "\n")));
	*vec_push(regions) = region;
}

struct regions regions_read(pid_t pid)
{
	char *line = NULL, *path = format("/proc/%d/maps", pid);
	FILE *file = open_stream(path);
	struct regions regions = {};
	size_t size = 0;

	while (file && read_until('\n', file, &line, &size))
		parse_line(line, &regions);
	if (file)
		close_stream(file);
	release(line);
	release(path);
	return regions;
}

void regions_release(struct regions *regions)
{
	vec_for_each(region, regions)
		release(region->path);
	release(regions->items);
}

/* Two file systems report another device for a mapping than for its file. */
static bool is_inode_of(int fd, const struct region *region)
{
	struct statfs system;
	struct stat status;

	if (fstat(fd, &status) || status.st_ino != region->inode)
		return false;
	return status.st_dev == region->device ||
	       (!fstatfs(fd, &system) &&
		((uint32_t)system.f_type == OVERLAYFS_SUPER_MAGIC ||
		 (uint32_t)system.f_type == BTRFS_SUPER_MAGIC));
}

/* Frees @path. */
static int open_if_same(char *path, const struct region *region)
{
	int fd = is_regular_file(path) ?
			 track_fd(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) :
			 -1;

	release(path);
	if (fd < 0 || is_inode_of(fd, region))
		return fd;
	release_fd(fd);
	return -1;
}

/* The process may be in a container or a chroot, and the file may have been deleted. */
int region_open(pid_t pid, const struct region *region)
{
	int fd;

	if (*region->path != '/' || !region->inode)
		return -1;
	fd = open_if_same(format("%s", region->path), region);
	if (fd < 0)
		fd = open_if_same(format("/proc/%d/root%s", pid, region->path),
				  region);
	if (fd < 0)
		fd = open_if_same(format("/proc/%d/map_files/%" PRIx64
					 "-%" PRIx64,
					 pid, region->start,
					 region->start + region->bytes),
				  region);
	return fd;
}

bool region_is_mapped(pid_t pid, const struct region *region)
{
	struct regions regions = regions_read(pid);
	bool found = false;

	vec_for_each(other, &regions)
		found |= other->inode == region->inode &&
			 other->start - other->offset ==
				 region->start - region->offset;
	regions_release(&regions);
	return found;
}
