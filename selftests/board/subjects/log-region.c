// SPDX-License-Identifier: GPL-2.0-only
/*
 * For LD_PRELOAD: the board logs a program only from its resume to its pause. The program's own
 * recorder and decoder would otherwise make gigabytes of log.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>

typedef int switch_fn(void *session, void *error);

switch_fn cst_session_resume, cst_session_pause;

int cst_session_resume(void *session, void *error)
{
	switch_fn *resume = (switch_fn *)dlsym(RTLD_NEXT, __func__);

	unsetenv("LD_PRELOAD");
	return system("vboardctl log on") ?: resume(session, error);
}

int cst_session_pause(void *session, void *error)
{
	switch_fn *pause = (switch_fn *)dlsym(RTLD_NEXT, __func__);

	return pause(session, error) ?: system("vboardctl log off");
}
