// SPDX-License-Identifier: MIT
/*
 * Dividing each window's bytes among what ran in it.
 *
 * Dividing by time alone would give a function that only computes a part of its neighbour's
 * burst. So each function gets a rate, in bytes a nanosecond, and a window is divided by
 * rate times time. The rates are those that explain all the windows best, found by
 * Richardson and Lucy's iteration. A function's time in the kernel has a rate of its own, and
 * so have the recorder and the time in which neither ran. What flows whether or not the
 * program runs, such as a display's reads, is taken off first.
 */
#include <math.h>

#include "traffic.h"

#define MOST_ROUNDS  400
#define LEAST_ROUNDS 20
/* The rounds times the stays; about a second. */
#define MOST_STEPS 100000000
/* Fewer windows do not show what is steady. */
#define LEAST_WINDOWS 10

enum {
	RATE_RECORDER,
	RATE_OTHERS,
	FIRST_FUNCTION_RATE
};

struct rate {
	double value;
	double time;
	double bytes;
};

struct fit {
	struct traffic *traffic;
	struct rate *rates;
	size_t nr_rates;
	double steady_rate;
	/* By window: its bytes, over what the rates would make of it. */
	double *scales;
};

static struct rate *rates_of(const struct fit *fit,
			     const struct traffic_stay *stay)
{
	return &fit->rates[FIRST_FUNCTION_RATE +
			   2 * (size_t)stay->node->function->index];
}

static double time_of_others(const struct traffic_window *window)
{
	return fmax((double)(window->to - window->from) - window->held -
			    window->ran,
		    0);
}

static int compare_rates(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/* A tenth of the windows in which the program @ran, or did not, are below this rate. */
static double low_rate(const struct traffic *traffic, bool ran)
{
	DECLARE_VEC(double) rates = {};
	double low;

	vec_for_each(window, &traffic->windows)
		if ((window->ran > 0) == ran && window->to > window->from)
			*vec_push(&rates) = window->bytes /
					    (double)(window->to - window->from);
	vec_sort(&rates, compare_rates);
	low = rates.count < LEAST_WINDOWS ? 0 : rates.items[rates.count / 10];
	release(rates.items);
	return low;
}

static double unsteady_bytes(const struct fit *fit,
			     const struct traffic_window *window)
{
	return fmax(window->bytes - fit->steady_rate *
					    (double)(window->to - window->from),
		    0);
}

static double stay_bytes(const struct fit *fit, const struct traffic_stay *stay,
			 unsigned int untraced)
{
	return fit->scales[stay->window] * rates_of(fit, stay)[untraced].value *
	       stay->times[untraced];
}

/* A window in which the program did not run says nothing of its functions, and gets no scale. */
static void find_scales(struct fit *fit)
{
	const struct traffic *traffic = fit->traffic;
	double *scale = fit->scales;
	const struct rate *rates;

	vec_for_each(window, &traffic->windows)
		*scale++ =
			fit->rates[RATE_RECORDER].value * window->held +
			fit->rates[RATE_OTHERS].value * time_of_others(window);
	vec_for_each(stay, &traffic->stays) {
		rates = rates_of(fit, stay);
		fit->scales[stay->window] += rates[0].value * stay->times[0] +
					     rates[1].value * stay->times[1];
	}
	scale = fit->scales;
	vec_for_each(window, &traffic->windows) {
		*scale = window->ran > 0 && *scale > 0 ?
				 unsteady_bytes(fit, window) / *scale :
				 0;
		scale++;
	}
}

static void add_to_rate(struct rate *rate, double scale, double time)
{
	rate->bytes += scale * rate->value * time;
	rate->time += time;
}

static void add_up_rates(struct fit *fit)
{
	const struct traffic *traffic = fit->traffic;
	const double *scale = fit->scales;
	size_t i;

	for (i = 0; i < fit->nr_rates; i++)
		fit->rates[i] = (struct rate){ fit->rates[i].value };
	vec_for_each(window, &traffic->windows) {
		if (window->ran > 0) {
			add_to_rate(&fit->rates[RATE_RECORDER], *scale,
				    window->held);
			add_to_rate(&fit->rates[RATE_OTHERS], *scale,
				    time_of_others(window));
		}
		scale++;
	}
	vec_for_each(stay, &traffic->stays)
		for (i = 0; i < ARRAY_SIZE(stay->times); i++)
			add_to_rate(&rates_of(fit, stay)[i],
				    fit->scales[stay->window], stay->times[i]);
}

static void find_rates(struct fit *fit)
{
	size_t i, steps = fit->traffic->stays.count + fit->nr_rates;
	size_t rounds = MIN(MAX(MOST_STEPS / steps, LEAST_ROUNDS), MOST_ROUNDS);

	for (i = 0; i < fit->nr_rates; i++)
		fit->rates[i].value = 1;
	for (;;) {
		find_scales(fit);
		add_up_rates(fit);
		if (!rounds--)
			return;
		for (i = 0; i < fit->nr_rates; i++)
			if (fit->rates[i].time > 0)
				fit->rates[i].value = fit->rates[i].bytes /
						      fit->rates[i].time;
	}
}

static int compare_stays(const void *a, const void *b)
{
	return COMPARE(((const struct traffic_stay *)a)->window,
		       ((const struct traffic_stay *)b)->window);
}

/* Each window counts once for every function that was on a stack during it. */
static void find_bounds(struct traffic *traffic, struct profile *profile,
			size_t nr_symbols)
{
	size_t *last_windows =
		owned(calloc(nr_symbols + 1, sizeof(*last_windows)));
	struct node *node;
	size_t index;

	vec_sort(&traffic->stays, compare_stays);
	vec_for_each(item, &profile->paths.nodes)
		(*item)->last_stay = 0;
	vec_for_each(stay, &traffic->stays) {
		for (node = stay->node;
		     node->function && node->last_stay != stay->window + 1U;
		     node = node->parent) {
			node->last_stay = stay->window + 1U;
			index = node->function->index;
			if (last_windows[index] != node->last_stay)
				node->bus.at_most +=
					traffic->windows.items[stay->window].bytes;
			last_windows[index] = node->last_stay;
		}
	}
	release(last_windows);
}

void traffic_share_out(struct traffic *traffic, struct profile *profile,
		       size_t nr_symbols)
{
	struct fit fit = { traffic, NULL, FIRST_FUNCTION_RATE + 2 * nr_symbols };
	struct node *node;
	size_t i;

	fit.rates = owned(calloc(fit.nr_rates, sizeof(*fit.rates)));
	fit.scales =
		owned(calloc(traffic->windows.count + 1, sizeof(*fit.scales)));
	fit.steady_rate =
		fmin(low_rate(traffic, false), low_rate(traffic, true));
	find_rates(&fit);
	vec_for_each(stay, &traffic->stays)
		stay->node->bus.own +=
			stay_bytes(&fit, stay, 0) + stay_bytes(&fit, stay, 1);
	/* A node is made after its parent. */
	for (i = profile->paths.nodes.count; i--;) {
		node = profile->paths.nodes.items[i];
		node->bus.total += node->bus.own;
		node->parent->bus.total += node->bus.total;
	}
	traffic->program_bytes = profile->paths.root.bus.total;
	traffic->recorder_bytes = fit.rates[RATE_RECORDER].bytes;
	vec_for_each(window, &traffic->windows)
		if (window->ran <= 0 && window->held > time_of_others(window))
			traffic->recorder_bytes += unsteady_bytes(&fit, window);
	traffic->other_bytes = fmax(traffic->bytes - traffic->program_bytes -
					    traffic->recorder_bytes,
				    0);
	find_bounds(traffic, profile, nr_symbols);
	release(fit.rates);
	release(fit.scales);
}
