// SPDX-License-Identifier: MIT
/*
 * Fetching files by build ID, through libdebuginfod. As libdw does, it loads that library only
 * when servers are named, since the library brings in curl and some thirty others.
 */
#include <dlfcn.h>
#include <unistd.h>

#include "search.h"

char *debuginfod_fetch(const char *what, const char *build_id, const char *name)
{
	int (*find_source)(void *client, const char *id, int id_bytes,
			   const char *name, char **path);
	int (*find)(void *client, const char *id, int id_bytes, char **path);
	const char *servers = getenv("DEBUGINFOD_URLS");
	void *library, *client, *found;
	char *function, *path = NULL;
	int fd;

	if (!servers || !*servers || !*build_id ||
	    build_id[strspn(build_id, "0123456789abcdef")])
		return NULL;
	library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_NODELETE);
	if (!library) {
		note("DEBUGINFOD_URLS is set, but of no use: %s", dlerror());
		return NULL;
	}
	function = format("debuginfod_find_%s", what);
	found = dlsym(library, function);
	release(function);
	find_source = found;
	find = found;
	client = found ? ((void *(*)(void))dlsym(library, "debuginfod_begin"))() :
			 NULL;
	if (!client)
		return NULL;
	/* A length of 0 says that the ID is text. */
	fd = name ? find_source(client, build_id, 0, name, &path) :
		    find(client, build_id, 0, &path);
	((void (*)(void *))dlsym(library, "debuginfod_end"))(client);
	dlclose(library);
	if (fd < 0)
		return NULL;
	close(fd);
	return owned(path);
}
