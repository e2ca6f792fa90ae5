/* SPDX-License-Identifier: MIT */
/* What the objects of libcst-record and libcst-decode do at each call from outside. */
#ifndef CST_ENTRY_H
#define CST_ENTRY_H

#include <cst.h>

#include "util.h"

struct library_object {
	struct pool pool;
	/* The user's; may be NULL. */
	void (*log)(const char *message, void *context);
	void *log_context;
	/* It has run out of memory, and can only be closed. */
	bool broken;
};

/*
 * Runs @fn under a guard. It returns 0; or says why not and returns a negative errno, of
 * which -1 stands for -EINVAL. @err may be NULL.
 */
int library_call(struct library_object *object, int (*fn)(void *argument),
		 void *argument, struct cst_error *err);
/* For what fails before there is an object. Returns -@error. */
int library_refuse(struct cst_error *err, int error, const char *message);

/*
 * Copies a structure that begins with its size, or zeroes @to for NULL. -E2BIG if it is of a
 * later version and uses what this one lacks.
 */
int library_import(void *to, size_t bytes, const void *from,
		   struct cst_error *err);
/* The other way: the caller knows @size bytes, of which those that are new to us are zeroed. */
void library_export(void *to, size_t size, const void *from, size_t bytes);

#endif /* CST_ENTRY_H */
