/* SPDX-License-Identifier: MIT */
/* The program to trace, held from its exec until the session is ready. */
#ifndef CST_PROGRAM_H
#define CST_PROGRAM_H

#include <stdbool.h>
#include <sys/types.h>

struct program {
	const char *name;
	pid_t pid;
	bool held;
	/* It ran already. */
	bool attached;
	/* It has been given a signal that asks it to end. */
	bool interrupted;
	bool ended;
	/* Once it has ended: its exit status, or 128 plus the signal that killed it. */
	int status;
	/* That signal, or 0. */
	int signal;
};

/* All of these say why if they fail. */

/* Leaves the program held before its first instruction. */
int program_spawn(struct program *program, char **argv);

/* A process that cst has not started is never held, signalled or waited for. */
int program_attach(struct program *program, pid_t pid);

int program_release(struct program *program);

/* Notes whether the program has ended; if it failed, says how. */
void program_check(struct program *program);

/* Kills the program if it is still held. */
void program_abandon(struct program *program);

#endif /* CST_PROGRAM_H */
