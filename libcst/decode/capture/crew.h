/* SPDX-License-Identifier: MIT */
/* Sharing out jobs that do not depend on each other among threads. */
#ifndef CST_CREW_H
#define CST_CREW_H

#include "capture.h"

/* One thread takes all of the engine's elements, so more would not help. */
#define MAX_THREADS 8

/* How many threads the options allow, with the caller's. */
unsigned int crew_size(const struct engine_options *options);

/* Returns false if the system refuses a thread, which only leaves more work to the others. */
bool crew_start_thread(pthread_t *thread, void *(*fn)(void *), void *context);

/* It may allocate, and must not report anything. */
typedef void crew_fn(size_t job, void *context);

/*
 * Calls @fn for each job from 0 to before @nr_jobs, and returns when all are done and no thread is
 * left. @bytes is about how much they read in all; a little is not worth a thread.
 */
void crew_run(const struct capture *capture, size_t nr_jobs, uint64_t bytes,
	      crew_fn *fn, void *context);

#endif /* CST_CREW_H */
