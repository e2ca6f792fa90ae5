// SPDX-License-Identifier: MIT
#include <sched.h>
#include <stdatomic.h>

#include "crew.h"

/* Starting a thread takes about as long as reading this much. */
#define THREAD_BYTES (512 << 10)

struct crew {
	crew_fn *fn;
	void *context;
	size_t nr_jobs;
	atomic_size_t next;
	struct surroundings surroundings;
	atomic_bool starved;
};

static unsigned int nr_cpus(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) ? 1 : CPU_COUNT(&cpus);
}

unsigned int crew_size(const struct engine_options *options)
{
	return MIN(options->threads ?: nr_cpus(), MAX_THREADS);
}

/*
 * Linux often queues a new thread behind its creator, and moves it to an idle CPU only some
 * milliseconds later. That is as long as most jobs take. So the thread starts on another CPU,
 * and is then free to run on any.
 */
bool crew_start_thread(pthread_t *thread, void *(*fn)(void *), void *context)
{
	pthread_attr_t attributes;
	cpu_set_t all, others;
	bool started;

	if (sched_getaffinity(0, sizeof(all), &all) || CPU_COUNT(&all) == 1)
		return !pthread_create(thread, NULL, fn, context);
	others = all;
	CPU_CLR(sched_getcpu(), &others);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(others), &others);
	started = !pthread_create(thread, &attributes, fn, context);
	pthread_attr_destroy(&attributes);
	if (started)
		pthread_setaffinity_np(*thread, sizeof(all), &all);
	return started;
}

static void crew_take_jobs(void *context)
{
	struct crew *crew = context;
	size_t job;

	while (!crew->starved && (job = crew->next++) < crew->nr_jobs)
		crew->fn(job, crew->context);
}

/* The caller has a guard of its own here too, so that it never unwinds while others work. */
static void *crew_work(void *context)
{
	struct crew *crew = context;

	if (!guard_call(crew->surroundings, crew_take_jobs, crew))
		crew->starved = true;
	return NULL;
}

void crew_run(const struct capture *capture, size_t nr_jobs, uint64_t bytes,
	      crew_fn *fn, void *context)
{
	struct crew crew = { fn, context, nr_jobs,
			     .surroundings = guard_surroundings() };
	size_t nr_started = 0, most = MIN(nr_jobs, bytes / THREAD_BYTES);
	pthread_t threads[MAX_THREADS];

	if (most > 1)
		most = MIN(most, crew_size(&capture->options->engine));
	while (nr_started + 1 < most &&
	       crew_start_thread(&threads[nr_started], crew_work, &crew))
		nr_started++;
	crew_work(&crew);
	while (nr_started)
		pthread_join(threads[--nr_started], NULL);
	if (crew.starved)
		out_of_memory();
}
