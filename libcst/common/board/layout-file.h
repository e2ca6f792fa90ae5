/* SPDX-License-Identifier: MIT */
/* Layout files. Documentation/layout-files.rst describes them. */
#ifndef CST_LAYOUT_FILE_H
#define CST_LAYOUT_FILE_H

#include <cst_bus.h>

#include "jsonio.h"

#define LEARNT_DIRECTORY "/var/lib/cst"
#define LEARNT_LAYOUT	 LEARNT_DIRECTORY "/cptracer2.ini"

struct board;

struct layout {
	enum cst_kind kind;
	struct cst_layout *fields;
	/* The same by section and key, to be stored in a capture. */
	json_object *entries;
};

/*
 * The shipped layout of a @kind of probe, then the @stored entries, then those
 * of the file at @path. The last two may be NULL. Says why if it fails, and
 * layout_release() must follow either way.
 */
int layout_load(struct layout *layout, enum cst_kind kind, json_object *stored,
		const char *path);
/* Adds the messages that it lacks from what "cst bus learn" left here, if that is of @board's chip. */
int layout_add_learnt(struct layout *layout, const struct board *board);
bool layout_is_learnt(void);
void layout_release(struct layout *layout);
bool layout_has(const struct layout *layout, const char *section,
		const char *key);

/* How to get what the shipped layouts lack. */
const char *layout_advice(enum cst_kind kind);

#endif /* CST_LAYOUT_FILE_H */
