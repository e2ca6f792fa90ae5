// SPDX-License-Identifier: GPL-2.0-only
/*
 * Small programs, chosen by the first argument. In each, noise() runs outside
 * the function that a test traces, and step() inside it.
 */
#include <cst.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Keeps the compiler from inlining, cloning or merging the function. */
#define traced	    __attribute__((noipa))
#define JIT_ADDRESS ((void *)0x10000000)
#define BRIEFLY	    10000
#define AT_LENGTH   100000

static jmp_buf escape;
static int done;

static traced void step(void)
{
	atomic_signal_fence(memory_order_seq_cst);
}

/* A branch on a pseudo-random bit, so that the trace does not pack. */
static inline void churn(unsigned long count)
{
	unsigned int state = 1;

	while (count--) {
		state = state * 1103515245 + 12345;
		if (state & 0x10000)
			atomic_signal_fence(memory_order_seq_cst);
	}
}

static traced void noise(unsigned long count)
{
	churn(count);
}

static traced void plain(void)
{
	step();
	step();
	atomic_signal_fence(memory_order_seq_cst);
}

static traced void recursive(int depth)
{
	if (depth)
		recursive(depth - 1);
	step();
	atomic_signal_fence(memory_order_seq_cst);
}

static traced void indirect(int depth);
static void (*again)(int) __attribute__((used)) = indirect;

static traced void indirect(int depth)
{
	if (depth)
		__atomic_load_n(&again, __ATOMIC_RELAXED)(depth - 1);
	step();
	atomic_signal_fence(memory_order_seq_cst);
}

static traced void tail_calling(void)
{
	step();
}

static traced void escaping(void)
{
	step();
	longjmp(escape, 1);
}

static traced void yielding(void)
{
	int i;

	for (i = 0; i < 20; i++) {
		step();
		sched_yield();
	}
}

static traced void interrupted(int outer)
{
	if (outer)
		__builtin_trap();
	step();
	atomic_signal_fence(memory_order_seq_cst);
}

static void on_trap(int signal)
{
	interrupted(0);
	_exit(0);
}

static void *make_noise(void *unused)
{
	while (!__atomic_load_n(&done, __ATOMIC_RELAXED)) {
		noise(AT_LENGTH);
		sched_yield();
	}
	return NULL;
}

static void run_functions(void)
{
	/* Static, as longjmp() would restore an older value to a register. */
	static int i;

	for (i = 0; i < 3; i++) {
		noise(BRIEFLY);
		plain();
		noise(BRIEFLY);
		recursive(4);
		noise(BRIEFLY);
		indirect(4);
		noise(BRIEFLY);
		tail_calling();
		noise(BRIEFLY);
		if (!setjmp(escape))
			escaping();
	}
	noise(BRIEFLY);
}

/* Run on one CPU, the two threads share a trace unit. */
static void run_neighbours(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, make_noise, NULL))
		abort();
	yielding();
	__atomic_store_n(&done, 1, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
}

static void run_children(void)
{
	if (!fork()) {
		plain();
		execl("/proc/self/exe", "cases", "tiny", NULL);
		abort();
	}
	wait(NULL);
}

/* Two processes pass a byte to and fro. */
static void run_rally(unsigned long strokes)
{
	int there[2], back[2];
	char ball = 0;
	pid_t child;

	if (pipe(there) || pipe(back) || write(there[1], &ball, 1) != 1)
		abort();
	child = fork();
	while (strokes--)
		if (read(child ? back[0] : there[0], &ball, 1) != 1 ||
		    write(child ? there[1] : back[1], &ball, 1) != 1)
			abort();
	if (!child)
		_exit(0);
	wait(NULL);
}

static long turns;

static void *take_turns(void *side)
{
	cpu_set_t cpus;
	long left;

	CPU_ZERO(&cpus);
	CPU_SET((long)side, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		abort();
	while ((left = __atomic_load_n(&turns, __ATOMIC_ACQUIRE))) {
		if (left % 2 != (long)side)
			continue;
		plain();
		__atomic_store_n(&turns, left - 1, __ATOMIC_RELEASE);
	}
	return NULL;
}

/* Two threads on two CPUs call plain() by turns, and spin while it is the other's. */
static void run_handover(long rounds)
{
	pthread_t thread;

	turns = 2 * rounds;
	if (pthread_create(&thread, NULL, take_turns, (void *)1))
		abort();
	take_turns(NULL);
	pthread_join(thread, NULL);
}

static traced long same(long number)
{
	return number;
}

/* After a quiet start, calls and returns between far addresses: more trace than a link takes. */
static void run_dense(long count)
{
	static long (*targets[])(long) = { labs, same };

	churn(BRIEFLY);
	while (count--) {
		__atomic_load_n(&targets[0], __ATOMIC_RELAXED)(0);
		__atomic_load_n(&targets[1], __ATOMIC_RELAXED)(0);
		__atomic_load_n(&targets[0], __ATOMIC_RELAXED)(0);
	}
}

static void run_plugin(void)
{
	void *library = dlopen("libm.so.6", RTLD_NOW);
	double (*root)(double) = library ? dlsym(library, "cbrt") : NULL;

	if (!root || root(27) < 2)
		abort();
}

/* Code that no file holds: two A64 NOPs and a return, also saved as jit.bin. */
static void run_generated(void)
{
	static const uint32_t code[] = { 0xd503201f, 0xd503201f, 0xd65f03c0 };
	char *page = mmap(JIT_ADDRESS, sizeof(code),
			  PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
			  0);
	FILE *dump = fopen("jit.bin", "we");

	if (page == MAP_FAILED || !dump ||
	    !fwrite(code, sizeof(code), 1, dump) || fclose(dump))
		abort();
	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	((void (*)(void))page)();
	plain();
}

static void on_any_signal(int signal)
{
	_exit(3);
}

/* Bursts of work with a short sleep after each. No signal may come. */
static void run_random(unsigned long count, unsigned long bursts)
{
	int number;

	for (number = 1; number < SIGRTMIN; number++)
		signal(number, on_any_signal);
	while (bursts--) {
		churn(count);
		if (usleep(100))
			abort();
	}
}

/* Makes its recorder a slow reader for the second of three bursts. */
static void run_stalling(unsigned long count)
{
	churn(count);
	kill(getppid(), SIGSTOP);
	churn(count);
	kill(getppid(), SIGCONT);
	usleep(100000);
	churn(count);
}

/* Snapshot N comes after N calls of plain(). A recorder needs time to go on. */
static void run_snapshots(bool ask)
{
	int round, i;

	for (round = 1; round <= 3; round++) {
		noise(AT_LENGTH);
		for (i = 0; i < round; i++)
			plain();
		if (ask)
			printf("snapshot: %d\n", cst_snapshot(NULL));
		recursive(0);
		usleep(500000);
	}
}

static traced void crashing(int *nowhere)
{
	step();
	__atomic_store_n(nowhere, 1, __ATOMIC_RELAXED);
}

static void *serve(void *unused)
{
	while (access("quit", F_OK)) {
		if (!access("plugin", F_OK))
			run_plugin();
		plain();
		usleep(1000);
	}
	return NULL;
}

/* A second thread works until there is a file named "quit". */
static void run_server(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, serve, NULL))
		abort();
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";
	long i;

	if (!strcmp(name, "tiny")) {
		plain();
	} else if (!strcmp(name, "functions")) {
		run_functions();
	} else if (!strcmp(name, "neighbours")) {
		run_neighbours();
	} else if (!strcmp(name, "children")) {
		run_children();
	} else if (!strcmp(name, "rally") && argc > 2) {
		run_rally(strtoul(argv[2], NULL, 10));
	} else if (!strcmp(name, "handover") && argc > 2) {
		run_handover(strtol(argv[2], NULL, 10));
	} else if (!strcmp(name, "dense") && argc > 2) {
		run_dense(strtol(argv[2], NULL, 10));
	} else if (!strcmp(name, "plugin")) {
		run_plugin();
	} else if (!strcmp(name, "generated")) {
		run_generated();
	} else if (!strcmp(name, "reenter")) {
		signal(SIGTRAP, on_trap);
		interrupted(1);
	} else if (!strcmp(name, "random") && argc > 2) {
		run_random(strtoul(argv[2], NULL, 10),
			   argc > 3 ? strtoul(argv[3], NULL, 10) : 1);
	} else if (!strcmp(name, "stalling") && argc > 2) {
		run_stalling(strtoul(argv[2], NULL, 10));
	} else if (!strcmp(name, "snapshots")) {
		run_snapshots(argc < 3);
	} else if (!strcmp(name, "crash")) {
		noise(AT_LENGTH);
		crashing(NULL);
	} else if (!strcmp(name, "serve")) {
		run_server();
	} else if (!strcmp(name, "long") && argc > 2) {
		for (i = strtol(argv[2], NULL, 10); i > 0; i--) {
			churn(100);
			plain();
		}
	} else {
		return 2;
	}
	printf("ran %s\n", name);
	return 0;
}
