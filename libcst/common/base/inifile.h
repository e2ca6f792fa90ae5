/* SPDX-License-Identifier: MIT */
/*
 * INI files, read whole, with the line of every entry.
 *
 * A line is "[section]", "key = value", "key: value" or blank, and may be
 * indented. ";" and "#" begin a comment at the start of a line and after a
 * space, even between the quotation marks that a value may have.
 */
#ifndef CST_INIFILE_H
#define CST_INIFILE_H

#include "vec.h"

#define MAX_INI_BYTES (2 << 20)

struct ini_entry {
	char *key;
	char *value;
	int line;
};

struct ini_section {
	char *name;
	int line;
	DECLARE_VEC(struct ini_entry) entries;
};

struct ini {
	char *path;
	size_t bytes;
	DECLARE_VEC(struct ini_section) sections;
};

/* Says what is wrong if it fails. ini_release() must follow either way. */
int ini_load(struct ini *ini, const char *path);
void ini_release(struct ini *ini);

/* Letter case does not matter. A NULL @section has no entries. */
const struct ini_section *ini_section(const struct ini *ini, const char *name);
const struct ini_entry *ini_entry(const struct ini_section *section,
				  const char *key);

/* These two say what is wrong, with its file and line, if they fail. */
const struct ini_entry *ini_require(const struct ini *ini, const char *section,
				    const char *key);
int ini_number(const struct ini *ini, const struct ini_entry *entry,
	       uint64_t limit, uint64_t *value);

/* Fails on a section or a key that is there twice, or a key before any section. */
int ini_check_unique(const struct ini *ini);
/* Fails if @section has a "version" above @newest. */
int ini_check_version(const struct ini *ini, const char *section,
		      uint64_t newest);

#define ini_fail(ini, line, fmt, ...) \
	fail("%s:%d: " fmt, (ini)->path, line, ##__VA_ARGS__)

#endif /* CST_INIFILE_H */
