// SPDX-License-Identifier: GPL-2.0-only
/* Ways to call a function that a filter set at the start would miss. Each prints the truth. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "subject.h"

static long nr_leaves, nr_nested;

/* With -O3, the calls with constants go to a clone. */
SEPARATE void blend(int count, int how)
{
	int i;

	for (i = 0; i < count; i++)
		keep(how == 1 ? i : how == 2 ? i * i : count / (how + i));
}

static SEPARATE void chore(void)
{
	keep(1);
}

static SEPARATE void leaf(void)
{
	__atomic_fetch_add(&nr_leaves, 1, __ATOMIC_RELAXED);
}

static SEPARATE __attribute__((noclone)) void nested(int count)
{
	__atomic_fetch_add(&nr_nested, 1, __ATOMIC_RELAXED);
	while (count--)
		leaf();
	keep(1);
}

SEPARATE void area_of_int(void)
{
	keep(3);
}

SEPARATE void area_of_long(void)
{
	keep(5);
}

static void on_alarm(int number)
{
	nested(1);
}

static void interrupt(int period_us, int nr_each)
{
	struct itimerval often = { { 0, period_us }, { 0, period_us } };
	struct itimerval never = {};
	int i;

	signal(SIGALRM, on_alarm);
	setitimer(ITIMER_REAL, &often, NULL);
	for (i = 0; i < 5; i++)
		nested(nr_each);
	setitimer(ITIMER_REAL, &never, NULL);
	printf("%ld %ld\n", nr_nested, nr_leaves);
}

static void run_again(char *self, int in_child)
{
	int i;

	for (i = 0; i < 3; i++)
		chore();
	if (in_child && fork())
		wait(NULL);
	else
		execl(self, self, "chores", NULL);
}

/* The two take turns at one address. */
static void swap_plugins(int rounds, int pause_us)
{
	void (*entry)(void);
	void *plugin;
	int i;

	for (i = 0; i < 2 * rounds; i++) {
		plugin = dlopen(i % 2 ? "./libtwo.so" : "./libone.so", RTLD_NOW);
		entry = dlsym(plugin, i % 2 ? "two" : "one");
		printf("%p\n", entry);
		entry();
		dlclose(plugin);
		if (pause_us)
			usleep(pause_us);
	}
}

int main(int argc, char **argv)
{
	static char from[300], to[300];
	const char *what = argv[1];
	int i;

	if (!strcmp(what, "clones")) {
		blend(argc + 9, argc + 2);
		for (i = 0; i < 99; i++)
			blend(10, 1);
	}
	if (!strcmp(what, "exec") || !strcmp(what, "fork"))
		run_again(argv[0], *what == 'f');
	for (i = 0; !strcmp(what, "chores") && i < 7; i++)
		chore();
	for (i = 0; !strcmp(what, "enrol") && i < 2; i++)
		enrol(10);
	if (!strcmp(what, "allocate")) {
		for (i = 0; i < 10; i++)
			keep((long)malloc(10));
		printf("%s\n", what);
		printf("%ld\n", nr_allocations);
	}
	if (!strcmp(what, "interrupt"))
		interrupt(atoi(argv[2]), atoi(argv[3]));
	if (!strcmp(what, "plugins"))
		swap_plugins(atoi(argv[2]), atoi(argv[3]));
	for (i = 0; !strcmp(what, "copy") && i < 1000; i++)
		keep((long)memmove(to + i % 2, from, argc * 100));
	for (i = 0; !strcmp(what, "shapes") && i < 4; i++) {
		area_of_int();
		if (i % 2)
			area_of_long();
	}
	return 0;
}
