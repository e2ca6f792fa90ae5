// SPDX-License-Identifier: GPL-2.0-only
/* Programs that do not simply end with their first process. */
#include <fcntl.h>
#include <pthread.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "subject.h"

static long asked;

static SEPARATE void chore(void)
{
	keep(1);
}

static SEPARATE void culprit(void)
{
	int i;

	for (i = 0; i < 100; i++)
		keep(i);
}

static void do_chores(int count)
{
	while (count--) {
		chore();
		usleep(1000);
	}
}

static void on_signal(int number)
{
	asked = 1;
}

static void serve(int rest_s)
{
	signal(SIGINT, on_signal);
	signal(SIGTERM, on_signal);
	signal(SIGHUP, SIG_IGN);
	puts("ready");
	fflush(stdout);
	while (!__atomic_load_n(&asked, __ATOMIC_RELAXED))
		usleep(10000);
	do_chores(50);
	puts("ready");
	fflush(stdout);
	while (rest_s--)
		sleep(1);
	exit(7);
}

/* Runs a command on a terminal, and types Ctrl-C at its first @presses lines "ready". */
static int type_at(int presses, char **argv)
{
	int terminal, status;
	char line[256];
	FILE *screen;

	if (!forkpty(&terminal, NULL, NULL, NULL))
		exit(execvp(argv[0], argv));
	screen = fdopen(terminal, "r");
	while (fgets(line, sizeof(line), screen)) {
		fputs(line, stderr);
		if (strstr(line, "ready") && presses-- > 0 &&
		    write(terminal, "\003", 1) < 0)
			break;
		if (strstr(line, "bytes of trace"))
			break;
	}
	wait(&status);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 255;
}

static void *idle(void *unused)
{
	pause();
	return NULL;
}

static void be_many(int count)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 128 << 10);
	while (count--)
		if (pthread_create(&thread, &small, idle, NULL))
			exit(1);
	close(creat("many.ready", 0600));
	do_chores(1000000);
}

static int hang(void)
{
	int fd = open("/proc/sysrq-trigger", O_WRONLY);

	if (!fork())
		_exit(0);
	wait(NULL);
	culprit();
	return write(fd, "b", 1) < 0;
}

/* The kernel's scheduler has sites of a static key, which this file switches. */
static int switch_key(void)
{
	int fd = open("/proc/sys/kernel/sched_schedstats", O_WRONLY);
	const char *setting;

	for (setting = "10"; *setting; setting++) {
		do_chores(3);
		if (pwrite(fd, setting, 1, 0) != 1)
			return 1;
	}
	do_chores(3);
	return 0;
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "daemon") && !fork()) {
		setsid();
		do_chores(100);
	}
	if (!strcmp(argv[1], "serve"))
		serve(atoi(argv[2]));
	if (!strcmp(argv[1], "type"))
		return type_at(atoi(argv[2]), argv + 3);
	if (!strcmp(argv[1], "many"))
		be_many(atoi(argv[2]));
	if (!strcmp(argv[1], "key"))
		return switch_key();
	return !strcmp(argv[1], "hang") && hang();
}
