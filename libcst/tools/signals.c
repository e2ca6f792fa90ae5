// SPDX-License-Identifier: MIT
#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "signals.h"
#include "util.h"

void signals_ignore_failed_writes(void)
{
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

int signals_open(void)
{
	static const int endings[] = { SIGHUP, SIGINT, SIGTERM };
	struct sigaction inherited;
	sigset_t signals;
	size_t i;
	int fd;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	/* Blocking an ignored signal would bring it back, and defeat nohup. */
	for (i = 0; i < ARRAY_SIZE(endings); i++)
		if (!sigaction(endings[i], NULL, &inherited) &&
		    inherited.sa_handler != SIG_IGN)
			sigaddset(&signals, endings[i]);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	return fd < 0 ? fail("cannot wait for signals: %s", strerror(errno)) :
			fd;
}

bool signals_end_recording(int fd, struct program *program)
{
	struct signalfd_siginfo info;

	if (read(fd, &info, sizeof(info)) < 0)
		return false;
	if (program)
		program_check(program);
	if (info.ssi_signo == SIGCHLD)
		return false;
	/* One from the terminal has reached the program already, and its children too. */
	if (!program || (program->ended && info.ssi_code != SI_KERNEL))
		return true;
	if (info.ssi_code != SI_KERNEL)
		kill(program->pid, (int)info.ssi_signo);
	if (program->interrupted)
		return true;
	program->interrupted = true;
	note("the recording goes on while the program ends; a second %s stops it",
	     info.ssi_signo == SIGINT ? "Ctrl-C" : "signal");
	return false;
}
