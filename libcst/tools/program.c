// SPDX-License-Identifier: MIT
/*
 * The session is to begin with the program's first instruction, and not with cst's own
 * code before the exec. ptrace holds the program there, and then lets go.
 */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"
#include "util.h"

/* Passes on other signals. Returns -1 if the program ends first. */
static int await_trap(struct program *program)
{
	int status;

	while (waitpid(program->pid, &status, 0) > 0 && WIFSTOPPED(status)) {
		if (WSTOPSIG(status) == SIGTRAP)
			return 0;
		ptrace(PTRACE_CONT, program->pid, 0L, (long)WSTOPSIG(status));
	}
	program->held = false;
	return -1;
}

int program_spawn(struct program *program, char **argv)
{
	/* If this is ignored, the end of the program goes unnoticed. */
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);

	*program = (struct program){ .name = argv[0], .pid = fork() };
	if (program->pid < 0)
		return fail("cannot fork: %s", strerror(errno));
	if (!program->pid) {
		signal(SIGCHLD, inherited);
		if (!ptrace(PTRACE_TRACEME, 0, 0L, 0L))
			execvp(argv[0], argv);
		note("cannot run %s: %s", argv[0], strerror(errno));
		_exit(EXIT_FAILURE);
	}
	program->held = true;
	if (await_trap(program))
		return -1;
	/* If cst dies now, the program must not run on untraced. */
	ptrace(PTRACE_SETOPTIONS, program->pid, 0L, (long)PTRACE_O_EXITKILL);
	return 0;
}

int program_attach(struct program *program, pid_t pid)
{
	int fd = (int)syscall(SYS_pidfd_open, pid, 0);

	*program = (struct program){ .name = "the process",
				     .pid = pid,
				     .attached = true };
	if (fd < 0 && errno == EINVAL)
		return fail("%d is a thread; --pid takes its process", pid);
	if (fd < 0)
		return fail("process %d: %s", pid, strerror(errno));
	close(fd);
	return 0;
}

int program_release(struct program *program)
{
	if (program->held && ptrace(PTRACE_DETACH, program->pid, 0L, 0L))
		return fail("cannot start %s: %s", program->name,
			    strerror(errno));
	program->held = false;
	return 0;
}

void program_check(struct program *program)
{
	int status;

	if (program->ended || waitpid(program->pid, &status, WNOHANG) <= 0)
		return;
	program->ended = true;
	program->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	program->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) :
						WEXITSTATUS(status);
	if (WIFSIGNALED(status))
		note("%s was killed by signal %d (%s)", program->name,
		     WTERMSIG(status), strsignal(WTERMSIG(status)));
	else if (program->status)
		note("%s exited with status %d", program->name, program->status);
}

void program_abandon(struct program *program)
{
	if (!program->held)
		return;
	kill(program->pid, SIGKILL);
	waitpid(program->pid, NULL, 0);
	program->held = false;
}
