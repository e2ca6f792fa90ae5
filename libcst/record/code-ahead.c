// SPDX-License-Identifier: MIT
/*
 * Saving a program's libraries before it runs. Where they are is a guess, and a harmless
 * one: what a process maps is told by its inode, and is saved then if it has not been yet.
 */
#include <fcntl.h>
#include <gelf.h>
#include <libgen.h>
#include <unistd.h>

#include "code-store.h"

DEFINE_DROP(elf_end)

#define MAX_FILES 256

struct paths {
	char **items;
	size_t count;
	size_t room;
};

static void add_path(struct paths *paths, const char *directory,
		     const char *name)
{
	char *joined = format("%s/%s", directory, name),
	     *path = track(realpath(joined, NULL), free);

	release(joined);
	vec_for_each(other, paths) {
		if (path && !strcmp(*other, path)) {
			release(path);
			return;
		}
	}
	if (path)
		*vec_push(paths) = path;
}

static void add_needed(struct paths *paths, int fd, const char *directory)
{
	Elf *elf = track(elf_begin(fd, ELF_C_READ, NULL), drop_elf_end);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;
	GElf_Dyn entry;
	int i;

	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header) ||
		    header.sh_type != SHT_DYNAMIC)
			continue;
		for (i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry);
		     i++) {
			name = elf_strptr(elf, header.sh_link, entry.d_un.d_val);
			if (entry.d_tag == DT_NEEDED && name &&
			    !strchr(name, '/'))
				add_path(paths, directory, name);
		}
	}
	release_by(elf_end, elf);
}

void code_store_ahead(struct code_store *store, pid_t pid)
{
	struct regions regions = regions_read(pid);
	struct paths paths = {};
	char *directory = NULL;
	size_t i;
	int fd;

	/* Most libraries lie beside the loader. */
	vec_for_each(region, &regions) {
		if (*region->path != '/')
			continue;
		add_path(&paths, "", region->path);
		if (!directory && strstr(region->path, "/ld-"))
			directory = dirname(owned(strdup(region->path)));
	}
	elf_version(EV_CURRENT);
	for (i = 0; i < MIN(paths.count, MAX_FILES); i++) {
		fd = track_fd(open(paths.items[i],
				   O_RDONLY | O_CLOEXEC | O_NONBLOCK));
		if (fd < 0)
			continue;
		if (code_store_file(store, fd, paths.items[i]) && directory)
			add_needed(&paths, fd, directory);
		release_fd(fd);
	}
	vec_for_each(path, &paths)
		release(*path);
	release(paths.items);
	release(directory);
	regions_release(&regions);
}
