/* SPDX-License-Identifier: MIT */
/* Looking for an image's file and its debug files, where perf and gdb would. */
#ifndef CST_SEARCH_H
#define CST_SEARCH_H

#include "capture.h"

struct search {
	const struct capture *capture;
	/* Its path, and its build ID or else its contents, say which file is wanted. */
	const struct image *image;
	/* Is offered each file of that build, and returns true to end the search. */
	bool (*take)(const char *path, const struct mapped *file, void *context);
	void *context;
	/* More places, as patterns for glob() under each root. It may be NULL, and ends in NULL. */
	const char *const *patterns;
	/* Afterwards: NULL, or a file of the image's name that is another. The caller frees it. */
	char *rebuilt;
};

/* Returns whether a file was taken. */
bool search_run(struct search *search);

/* FILE@ADDRESS, unless a file has that whole name. Returns the file's, to be freed. */
char *parse_supplied(const char *text, bool *placed, uint64_t *address);
const char *last_name(const char *path);
/* What perf calls the kernel. A module is "[NAME]", or a path that may end in ".ko.xz". */
#define PERF_KERNEL "[kernel.kallsyms]"
/* Whether the file at @path is named as that of such an image would be. */
bool is_kernel_namesake(const struct image *image, const char *path);
bool same_build(const char *recorded, const char *found);

/*
 * debuginfod.c: asks the servers in DEBUGINFOD_URLS for the "debuginfo", the "executable" or
 * the "source" with this @name. Returns the path of the copy, for the caller to free; or NULL.
 */
char *debuginfod_fetch(const char *what, const char *build_id, const char *name);

#endif /* CST_SEARCH_H */
