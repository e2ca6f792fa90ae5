/* SPDX-License-Identifier: MIT */
/* Which deaths of a process are crashes. */
#ifndef CST_DEATH_H
#define CST_DEATH_H

#include <signal.h>
#include <stdbool.h>

/* Linux numbers these alike on Arm and on the machines that read its captures. */
static inline bool signal_is_crash(unsigned int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGILL ||
	       number == SIGFPE || number == SIGABRT || number == SIGTRAP ||
	       number == SIGSYS;
}

#endif /* CST_DEATH_H */
