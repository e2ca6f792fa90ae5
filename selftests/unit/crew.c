// SPDX-License-Identifier: GPL-2.0-only
/* Sharing jobs among threads. */
#include "test.h"

#include <sched.h>
#include <stdatomic.h>

#include "crew.h"

#define NR_JOBS	   1000
#define MANY_BYTES (1ULL << 30)

struct shift {
	unsigned int threads;
	uint64_t bytes;
	crew_fn *fn;
	pthread_t caller;
	/* The first so many jobs wait for each other, so each is on a thread of its own. */
	pthread_barrier_t meeting;
	bool caller_starves;
	atomic_uint runs[NR_JOBS];
	atomic_uint nr_elsewhere;
	atomic_uint nr_confined;
	int nr_cpus;
};

static int count_cpus(void)
{
	cpu_set_t cpus;

	sched_getaffinity(0, sizeof(cpus), &cpus);
	return CPU_COUNT(&cpus);
}

static void run_crew(void *context)
{
	struct shift *shift = context;
	struct input_options options = { .engine.threads = shift->threads };

	crew_run(&(struct capture){ .options = &options }, NR_JOBS,
		 shift->bytes, shift->fn, shift);
}

/* Returns false if memory has run out. */
static bool run_shift(struct shift *shift)
{
	bool done;

	shift->caller = pthread_self();
	shift->nr_cpus = count_cpus();
	pthread_barrier_init(&shift->meeting, NULL, shift->threads);
	done = guard_call((struct surroundings){}, run_crew, shift);
	pthread_barrier_destroy(&shift->meeting);
	return done;
}

static void count_job(size_t job, void *context)
{
	struct shift *shift = context;

	shift->runs[job]++;
	shift->nr_elsewhere += !pthread_equal(pthread_self(), shift->caller);
	shift->nr_confined += count_cpus() != shift->nr_cpus;
}

static void meet_and_count(size_t job, void *context)
{
	struct shift *shift = context;

	if (job < shift->threads)
		pthread_barrier_wait(&shift->meeting);
	count_job(job, context);
}

static void meet_and_starve(size_t job, void *context)
{
	struct shift *shift = context;

	meet_and_count(job, context);
	if (!!pthread_equal(pthread_self(), shift->caller) ==
	    shift->caller_starves)
		out_of_memory();
}

static void each_job_is_done_once_by_threads_that_may_use_any_cpu(void **state)
{
	struct shift shift = { 3, MANY_BYTES, meet_and_count };
	size_t i;

	assert_true(run_shift(&shift));
	for (i = 0; i < NR_JOBS; i++)
		assert_int_equal(shift.runs[i], 1);
	assert_true(shift.nr_elsewhere >= 2);
	assert_int_equal(shift.nr_confined, 0);
}

static void one_thread_or_little_work_stays_with_the_caller(void **state)
{
	struct shift one = { 1, MANY_BYTES, count_job };
	struct shift little = { 3, 4096, count_job };

	assert_true(run_shift(&one) && run_shift(&little));
	assert_int_equal(one.runs[NR_JOBS - 1] + little.runs[NR_JOBS - 1], 2);
	assert_int_equal(one.nr_elsewhere + little.nr_elsewhere, 0);
}

static void a_lack_of_memory_on_any_thread_unwinds_the_caller(void **state)
{
	struct shift other = { 2, MANY_BYTES, meet_and_starve };
	struct shift caller = { 2, MANY_BYTES, meet_and_starve,
				.caller_starves = true };

	assert_false(run_shift(&other));
	assert_false(run_shift(&caller));
	/* The other thread had ended its job by then. */
	assert_int_equal(caller.runs[0] + caller.runs[1], 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			each_job_is_done_once_by_threads_that_may_use_any_cpu),
		cmocka_unit_test(one_thread_or_little_work_stays_with_the_caller),
		cmocka_unit_test(
			a_lack_of_memory_on_any_thread_unwinds_the_caller),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
