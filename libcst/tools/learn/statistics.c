// SPDX-License-Identifier: MIT
/* Experiments on throughput and latency messages, with the polled counters as the truth. */
#include <math.h>
#include <time.h>

#include "learn.h"

#define COUNT_BITS 32
#define WINDOWS	   48
/* Four times the usual window, so that counts reach beyond those of a recording. */
#define LONG_WINDOW_US	4000
#define SHORT_WINDOW_US 1000
/* The load halves in this many windows. */
#define HALVING_WINDOWS 3.0
#define MAX_TRIES	3
/* Fewer could match by chance. */
#define MIN_PAIRS 24

static const struct {
	const char *section;
	const char *counts[CST_NR_COUNTS];
} kinds[] = {
	[CST_MEASURE_THROUGHPUT] = { "throughput", { "bytes", "matched" } },
	[CST_MEASURE_LATENCY] = { "latency",
				  { "tracked", "matched", "max_wait",
				    "total_wait", "credit_wait" } },
};

struct inquiry {
	struct lab *lab;
	enum cst_measure measure;
	struct solver *solver;
	/* For trying a run out by itself. */
	struct solver *trial;
	struct messages messages;
};

static void sleep_until(uint64_t ns)
{
	struct timespec until = { (time_t)(ns / 1000000000),
				  (long)(ns % 1000000000) };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

/*
 * All the traffic takes the counts as high as they go. That of one page alone leaves some
 * windows empty, and tells what the filters matched from what they did not.
 */
static int run(struct inquiry *inquiry, unsigned int window_us, bool own_only)
{
	const struct memory *memory = &inquiry->lab->memory;
	struct cst_probe_desc desc = { .measure = inquiry->measure,
				       .window_us = window_us };
	uint64_t began_ns, window_ns = desc.window_us * UINT64_C(1000);
	uint8_t *page = memory_pick_page(memory);
	double load;
	int i;

	if (own_only) {
		desc.flags = CST_PROBE_RANGE;
		desc.address_low = memory_address(memory, page) - 1;
		desc.address_high = desc.address_low + memory->page_bytes;
	}
	if (lab_begin(inquiry->lab, &desc))
		return -1;
	began_ns = now_ns();
	/* The first window is not to be trusted. */
	for (i = 1; i <= WINDOWS; i++) {
		sleep_until(began_ns + i * window_ns);
		load = exp2((1 - i) / HALVING_WINDOWS) *
		       (1 - ldexp(arc4random(), -33));
		if (!own_only || i % 4)
			memory_churn(
				page,
				now_ns() +
					(own_only ?
						 0 :
						 (uint64_t)(load *
							    (double)window_ns)));
	}
	return lab_end(inquiry->lab);
}

/* Returns how many windows had both a message and counts that can be trusted. */
static size_t pair_up(struct solver *solver, const struct yield *yield,
		      const struct messages *messages, int shift)
{
	uint64_t index, first = yield->samples.count ?
					yield->samples.items[0].window :
					0;
	struct truth truth = {};
	size_t pairs = 0;
	unsigned int i;

	vec_for_each(sample, &yield->samples) {
		index = sample->window - first + shift;
		if (sample->flags || index >= messages->count)
			continue;
		for (i = 0; i < CST_NR_COUNTS; i++) {
			truth.known[i] = UINT32_MAX;
			truth.values[i] = sample->counts[i];
		}
		solver_observe(solver, &truth, &messages->items[index], 1);
		pairs++;
	}
	return pairs;
}

static bool any_count_fits(const struct solver *solver)
{
	unsigned int i;

	for (i = 0; i < CST_NR_COUNTS; i++)
		if (__builtin_popcountll(solver_varied(&solver->fields[i], 0)) >
			    1 &&
		    solver_fits(&solver->fields[i]))
			return true;
	return false;
}

/* The poller and the messages may begin a window apart. Returns whether they could be aligned. */
static bool align(struct inquiry *inquiry, const struct yield *yield,
		  const struct shape *shape)
{
	static const int shifts[] = { 0, 1, -1 };
	struct messages *messages = &inquiry->messages;
	size_t i;

	messages->count = 0;
	if (shape_split(shape, yield, messages, NULL))
		return false;
	for (i = 0; i < ARRAY_SIZE(shifts); i++) {
		solver_reset(inquiry->trial, shape);
		if (pair_up(inquiry->trial, yield, messages, shifts[i]) <
			    MIN_PAIRS ||
		    !any_count_fits(inquiry->trial))
			continue;
		if (!inquiry->solver->nr_messages)
			solver_reset(inquiry->solver, shape);
		pair_up(inquiry->solver, yield, messages, shifts[i]);
		return true;
	}
	return false;
}

static bool take_run(struct inquiry *inquiry)
{
	struct shapes shapes = { { inquiry->solver->shape }, 1 };
	bool aligned = false;
	size_t i;

	if (!inquiry->solver->nr_messages)
		shapes_find(&shapes, inquiry->lab);
	for (i = 0; i < shapes.count && !aligned; i++)
		vec_for_each(yield, &inquiry->lab->yields)
			aligned |= align(inquiry, yield, &shapes.items[i]);
	return aligned;
}

/* Returns whether a run could be used, or -1. */
static int try_run(struct inquiry *inquiry, unsigned int window_us,
		   bool own_only)
{
	unsigned int tries;

	for (tries = 0; tries < MAX_TRIES; tries++) {
		if (run(inquiry, window_us, own_only))
			return -1;
		if (take_run(inquiry))
			return 1;
	}
	return 0;
}

/* Other initiators wait alike in each window of one length, which would leave their bits alike. */
static int vary_windows(struct inquiry *inquiry)
{
	static const unsigned int lengths_us[] = { 500, 1000, 1600 };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(lengths_us); i++)
		if (try_run(inquiry, lengths_us[i], false) < 0)
			return -1;
	return 0;
}

static int study(struct inquiry *inquiry)
{
	unsigned int round;
	int ret;

	for (round = 0; round < NR_ROUNDS; round++) {
		inquiry->solver->round = round;
		ret = try_run(inquiry, LONG_WINDOW_US, false);
		if (ret <= 0 || try_run(inquiry, SHORT_WINDOW_US, true) < 0)
			return ret ? -1 : 0;
		if (inquiry->measure == CST_MEASURE_LATENCY &&
		    vary_windows(inquiry))
			return -1;
	}
	solver_conclude(inquiry->solver);
	return 0;
}

int learn_statistics(struct lab *lab, struct solver *solver,
		     enum cst_measure measure)
{
	struct inquiry inquiry = { lab, measure, solver,
				   allocate(struct solver) };
	unsigned int i;
	int ret;

	solver->section = kinds[measure].section;
	for (i = 0; i < CST_NR_COUNTS && kinds[measure].counts[i]; i++)
		solver->fields[i] = (struct unknown){ kinds[measure].counts[i],
						      COUNT_BITS };
	*inquiry.trial = *solver;
	ret = study(&inquiry);
	free(inquiry.messages.items);
	free(inquiry.trial);
	return ret;
}
