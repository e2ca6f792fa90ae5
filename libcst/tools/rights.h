/* SPDX-License-Identifier: MIT */
/* What a recording needs of the kernel besides the driver, for this user. */
#ifndef CST_RIGHTS_H
#define CST_RIGHTS_H

#include <cst.h>
#include <stdbool.h>

struct obstacle {
	char message[200];
	const char *advice;
};

/*
 * Tries what a recording with the session @flags would do, and that of a program that
 * cst @starts. Returns whether something is refused. "cst record" and "cst doctor" both
 * ask here, so that they agree.
 */
bool rights_find_obstacle(unsigned int flags, bool starts,
			  struct obstacle *obstacle);
bool rights_may_apply_topology(struct cst_error *err);

#endif /* CST_RIGHTS_H */
