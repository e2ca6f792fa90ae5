// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>

#include "entry.h"

struct call {
	struct library_object *object;
	int (*fn)(void *argument);
	void *argument;
	int ret;
	/* The first cause of a failure, or else the last note. */
	struct cst_error err;
	bool has_cause;
};

static void hear(const char *text, bool is_failure, void *context)
{
	struct call *call = context;

	if (!call->has_cause)
		snprintf(call->err.message, sizeof(call->err.message), "%s",
			 text);
	call->has_cause |= is_failure;
	if (call->object->log)
		call->object->log(text, call->object->log_context);
}

static void enter(void *argument)
{
	struct call *call = argument;

	call->ret = call->fn(call->argument);
}

int library_refuse(struct cst_error *err, int error, const char *message)
{
	if (err) {
		*err = (struct cst_error){};
		snprintf(err->message, sizeof(err->message), "%s", message);
	}
	return -error;
}

int library_call(struct library_object *object, int (*fn)(void *argument),
		 void *argument, struct cst_error *err)
{
	struct call call = { object, fn, argument };
	struct listener listener = { hear, .context = &call };

	if (!object->broken &&
	    !guard_call((struct surroundings){ &object->pool, &listener },
			enter, &call))
		object->broken = true;
	if (object->broken)
		return library_refuse(err, ENOMEM, "out of memory");
	if (call.ret < 0 && err)
		*err = call.err;
	return call.ret == -1 ? -EINVAL : call.ret;
}

int library_import(void *to, size_t bytes, const void *from,
		   struct cst_error *err)
{
	size_t at, size = from ? *(const size_t *)from : 0;

	if (from && size < sizeof(size))
		return library_refuse(err, EINVAL,
				      "a structure's member \"size\" is not set");
	for (at = bytes; at < size; at++)
		if (((const char *)from)[at])
			return library_refuse(
				err, E2BIG,
				"a structure uses members that this version of the library lacks");
	library_export(to, bytes, from, size);
	return 0;
}

void library_export(void *to, size_t size, const void *from, size_t bytes)
{
	memset(to, 0, size);
	if (bytes)
		memcpy(to, from, MIN(size, bytes));
}
