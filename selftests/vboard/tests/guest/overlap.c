// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two threads, on CPUs 0 and 1, add to one counter without a lock. Print how many
 * additions were lost. QEMU changes CPUs only between blocks of straight code, so
 * CPUs that take turns lose none.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_barrier_t start;
static unsigned long counter, rounds;

/* A block also ends with its page, so keep the three instructions within one. */
static __attribute__((aligned(64))) void increment(void)
{
	__atomic_store_n(&counter,
			 __atomic_load_n(&counter, __ATOMIC_RELAXED) + 1,
			 __ATOMIC_RELAXED);
}

static void *add(void *cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET((long)cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %ld", (long)cpu);
	pthread_barrier_wait(&start);
	for (unsigned long i = 0; i < rounds; i++)
		increment();
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t other;

	if (argc != 2)
		errx(2, "usage: overlap ROUNDS");
	rounds = strtoul(argv[1], NULL, 10);
	pthread_barrier_init(&start, NULL, 2);
	if (pthread_create(&other, NULL, add, (void *)1))
		errx(1, "no second thread");
	add(NULL);
	pthread_join(other, NULL);
	printf("%lu\n", 2 * rounds - counter);
	return 0;
}
