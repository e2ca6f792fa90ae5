/* SPDX-License-Identifier: MIT */
/* What descriptions have to know of each kind of component. */
#ifndef CST_KINDS_H
#define CST_KINDS_H

#include <cst.h>

#include "util.h"

enum role {
	ROLE_NONE,
	/* It has a CPU. */
	ROLE_TRACE_UNIT = 1 << 0,
	ROLE_PROBE = 1 << 1,
	ROLE_BUFFER = 1 << 2,
	ROLE_PORT = 1 << 3,
	/* It has no registers. */
	ROLE_STATIC = 1 << 4,
	/* cst lists it, and cannot drive it. */
	ROLE_UNSUPPORTED = 1 << 5,
	/* It makes timestamps. */
	ROLE_COUNTER = 1 << 6,
};

struct kind {
	const char *name;
	unsigned int nr_inputs;
	unsigned int nr_outputs;
	unsigned int roles;
	/* Under which Linux's drivers know it, or NULL. */
	const char *compatible;
};

/* Never NULL. Past the last kind, the name is "unknown" and nothing else is set. */
const struct kind *kind_of(enum cst_kind kind);
bool kind_exists(enum cst_kind kind);

#define kind_name(kind)	      (kind_of(kind)->name)
#define kind_is(kind, wanted) (kind_of(kind)->roles & (wanted))

#endif /* CST_KINDS_H */
