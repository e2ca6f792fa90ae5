// SPDX-License-Identifier: MIT
#include <fnmatch.h>

#include "jit-files.h"
#include "util.h"

uint32_t jit_pid_of(const char *path)
{
	const char *name = basename(path);

	if (fnmatch("@(perf-+([0-9]).map|jit-+([0-9]).dump)", name, FNM_EXTMATCH))
		return 0;
	return strtoul(strchr(name, '-') + 1, NULL, 10);
}
