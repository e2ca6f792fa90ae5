/* SPDX-License-Identifier: MIT */
/* The functions that do something to the call stack which their branches do not show. */
#ifndef CST_ROLE_H
#define CST_ROLE_H

#include "image.h"

enum stack_role {
	ROLE_UNKNOWN,
	ROLE_PLAIN,
	/* A PLT stub or a linker's veneer, which only leads to another function. */
	ROLE_STUB,
	/* The unlikely paths of a function, moved out of it. */
	ROLE_COLD,
	/* It notes a place for a later longjmp. */
	ROLE_SETJMP,
	/* The rest may return to somewhere else than their caller. This one throws. */
	ROLE_UNWINDER,
	/* It loads the stack pointer, for a longjmp or for another coroutine. */
	ROLE_SWITCHER,
	/* The kernel's, between tasks. */
	ROLE_TASK_SWITCHER,
};

enum stack_role role_find(const struct symbol *function);

/* @function may be NULL. Any thread may ask. */
static inline enum stack_role role_of(const struct symbol *function)
{
	enum stack_role role;

	if (unlikely(!function))
		return ROLE_PLAIN;
	role = __atomic_load_n(&function->role, __ATOMIC_RELAXED);
	return likely(role) ? role : role_find(function);
}

#endif /* CST_ROLE_H */
