// SPDX-License-Identifier: GPL-2.0-only
/* Many calls of handle(), of which a few are slow. usage: requests CASE COUNT PERIOD */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "subject.h"

#define REHASH_STEPS 100000
#define SLEEP_NS     5000000

static long count, period, parse_steps = 20;
static bool sleeps;

static inline __attribute__((always_inline)) unsigned int mix(unsigned int value)
{
	value = value * 2654435761U + 1;
	keep(value);
	return value;
}

SEPARATE static void parse(unsigned int value)
{
	long i;

	for (i = 0; i < parse_steps; i++)
		value = mix(value);
}

SEPARATE static void rehash(void)
{
	long i;

	for (i = 0; i < REHASH_STEPS; i++)
		keep(i);
}

SEPARATE static void wait_for_disk(void)
{
	nanosleep(&(struct timespec){ 0, SLEEP_NS }, NULL);
	keep(0);
}

SEPARATE void handle(long number);

/* Number 0 lasts until all the others are done. */
void handle(long number)
{
	static bool done;

	parse(number);
	while (!number && !__atomic_load_n(&done, __ATOMIC_RELAXED))
		wait_for_disk();
	if (number && !(number % period))
		(sleeps ? wait_for_disk : rehash)();
	if (number == count)
		__atomic_store_n(&done, true, __ATOMIC_RELAXED);
	keep(number);
}

static void *serve(void *unused)
{
	long number;

	for (number = 1; number <= count; number++)
		handle(number);
	return unused;
}

static void *linger(void *unused)
{
	handle(0);
	return unused;
}

int main(int argc, char **argv)
{
	bool is_service = !strcmp(argv[1], "service");
	pthread_t other;

	count = atol(argv[2]);
	period = atol(argv[3]);
	sleeps = is_service || !strcmp(argv[1], "sleep");
	if (is_service)
		parse_steps = 2000;
	while (is_service && access("go", F_OK))
		usleep(1000);
	if (!is_service && strcmp(argv[1], "threads") != 0)
		return !!serve(NULL);
	pthread_create(&other, NULL, is_service ? linger : serve, NULL);
	serve(NULL);
	return pthread_join(other, NULL);
}
