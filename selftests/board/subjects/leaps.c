// SPDX-License-Identifier: GPL-2.0-only
/* Control flow in which calls and returns do not pair up. usage: leaps CASE */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <ucontext.h>

#include "subject.h"

#define NR_FIBERS 3

#define LEAF(name)               \
	SEPARATE void name(void) \
	{                        \
		keep(__LINE__);  \
	}

LEAF(landed)
LEAF(inside)
LEAF(outside)
LEAF(for_reader)
LEAF(for_writer)
LEAF(afterwards)

SEPARATE int process(int count)
{
	int i;

	for (i = 0; i < count; i++)
		keep(i);
	return count;
}

SEPARATE int accept_job(int count)
{
	keep(count);
	return process(count);
}

/* Each handler ends in a jump to the next. */
typedef void handler_fn(unsigned int state, int left);
static handler_fn *handlers[4];

#define HANDLER(name)                                               \
	SEPARATE void name(unsigned int state, int left)            \
	{                                                           \
		keep(__LINE__);                                     \
		state = state * 1103515245 + 12345;                 \
		if (left)                                           \
			handlers[state >> 16 & 3](state, left - 1); \
	}

HANDLER(op_add)
HANDLER(op_load)
HANDLER(op_store)
HANDLER(op_jump)
static handler_fn *handlers[] = { op_add, op_load, op_store, op_jump };

static jmp_buf places[4];

SEPARATE void descend(int level, int target, bool all_mark);

/* With @all_mark, every level calls setjmp at the same place. */
SEPARATE void evaluate(int level, int target, bool all_mark)
{
	if ((all_mark || level == target) && setjmp(places[level]))
		landed();
	else if (level == 3)
		longjmp(places[target], 1);
	else
		descend(level + 1, target, all_mark);
	keep(0);
}

SEPARATE void descend(int level, int target, bool all_mark)
{
	evaluate(level, target, all_mark);
	keep(0);
}

static ucontext_t scheduler, fibers[NR_FIBERS];
static char stacks[NR_FIBERS][1 << 16];
static int running;

SEPARATE void give_way(void)
{
	keep(swapcontext(&fibers[running], &scheduler));
}

SEPARATE void job(void)
{
	inside();
	give_way();
	inside();
	keep(0);
}

SEPARATE void reader(void)
{
	for (;;) {
		job();
		for_reader();
	}
}

SEPARATE void writer(void)
{
	for (;;) {
		job();
		for_writer();
	}
}

SEPARATE void toil(void)
{
	for (;;)
		job();
}

/* These never return to where they differ. */
SEPARATE void first_twin(void)
{
	toil();
	keep(1);
}

SEPARATE void second_twin(void)
{
	toil();
	keep(2);
}

SEPARATE void run_fiber(int number)
{
	running = number;
	keep(swapcontext(&scheduler, &fibers[number]));
}

/* They all wait at one address, and do not run in turn. */
SEPARATE void run_fibers(void (*first)(void), void (*others)(void))
{
	int i;

	for (i = 0; i < NR_FIBERS; i++) {
		getcontext(&fibers[i]);
		fibers[i].uc_stack =
			(stack_t){ stacks[i], 0, sizeof(stacks[i]) };
		makecontext(&fibers[i], i ? others : first, 0);
	}
	for (i = 0; i < 100; i++) {
		run_fiber(i % 5 % NR_FIBERS);
		outside();
	}
}

static void on_signal(int number)
{
	inside();
	keep(number);
}

static void *in_thread(void *unused)
{
	inside();
	return NULL;
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";
	pthread_t thread;
	int i;

	signal(SIGUSR1, on_signal);
	for (i = 0; i < 10; i++) {
		if (!strcmp(name, "tail"))
			keep(accept_job(1000));
		if (!strcmp(name, "jump"))
			evaluate(0, 0, false);
		if (!strcmp(name, "marks"))
			evaluate(0, 1, true);
		if (!strcmp(name, "signal"))
			raise(SIGUSR1);
		afterwards();
	}
	if (!strcmp(name, "chain"))
		op_add(argc, 20000);
	if (!strcmp(name, "fibers"))
		run_fibers(reader, writer);
	if (!strcmp(name, "twins"))
		run_fibers(first_twin, second_twin);
	if (!strcmp(name, "thread") &&
	    !pthread_create(&thread, NULL, in_thread, NULL))
		pthread_join(thread, NULL);
	afterwards();
	return 0;
}
