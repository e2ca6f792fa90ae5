/* SPDX-License-Identifier: MIT */
/* Reading whole files. */
#ifndef CST_FILES_H
#define CST_FILES_H

#include <stdio.h>

#include "vec.h"

/* A whole file, mapped. */
struct mapped {
	const uint8_t *data;
	size_t bytes;
};

/* Returns a negative errno and prints nothing. */
int map_file(const char *path, struct mapped *mapped);
int map_descriptor(int fd, struct mapped *mapped);
/* What the errors of those mean. */
const char *map_error(int error);
/* The length of the byte-order mark with which some editors begin UTF-8, or 0. */
size_t mark_bytes(const void *text, size_t bytes);
/* Never 0. It tells files apart that differ by chance, not by design. */
uint64_t digest_of(const struct mapped *file);
void unmap_file(struct mapped *mapped);
/* Gives back the memory that reading it has taken; do so after each FORGET_BYTES. */
void forget_pages(const struct mapped *mapped);
#define FORGET_BYTES (8 << 20)
/* As fopen() for reading, fclose() and getdelim(), but noted in the guard's pool. */
FILE *open_stream(const char *path);
FILE *track_stream(FILE *file);
int close_stream(FILE *file);
bool read_until(char end, FILE *file, char **text, size_t *size);
/* For the files of sysfs, which cannot be mapped. -EFBIG past @limit bytes. */
int read_file(const char *path, size_t limit, struct bytes *contents);
bool is_regular_file(const char *path);
/* Whether it exists, and is no regular file: a pipe, say. */
bool is_special_file(const char *path);
/* Whether it is a name such as /dev/stdout or /proc/self/fd/3. */
bool is_descriptor_path(const char *path);
bool is_same_file(const char *path, const char *other);

#endif /* CST_FILES_H */
