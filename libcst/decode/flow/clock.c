// SPDX-License-Identifier: MIT
/*
 * Ticks become nanoseconds through the moments at which the driver has read both clocks.
 * Without those they stay ticks, unless the user gives their rate.
 */
#include <math.h>
#include <stdio.h>

#include "clock.h"
#include "engine.h"

/* Of this many stretches at each end, so many bytes are searched for timestamps. */
#define SAMPLED_STRETCHES 32
#define SAMPLED_BYTES	  16384
/* A point can be a microsecond off, which must not show in the rate. */
#define MIN_SPAN_NS  500000
#define GOOD_SPAN_NS 10000000
/* Timestamps whose rate varies by more are no count of time. */
#define MAX_WANDER 0.1

/* The least and the greatest timestamp met, or zeros. */
struct extremes {
	uint64_t least;
	uint64_t greatest;
};

static void keep_extremes(const struct element *element, void *context)
{
	struct extremes *extremes = context;

	if (element->type != ELEMENT_TIMESTAMP || !element->number)
		return;
	extremes->least = MIN(extremes->least ?: UINT64_MAX, element->number);
	extremes->greatest = MAX(extremes->greatest, element->number);
}

/* Only in a .cst is it known which clocks there are. */
static bool has_markers(const struct capture *capture,
			const struct stretch *stretch)
{
	return capture->session &&
	       stretch->stream->source->protocol == PROTOCOL_STM;
}

/* Of the STM's @markers, or of all else. */
static struct extremes sample(const struct capture *capture,
			      const struct streams *streams, bool markers)
{
	DECLARE_VEC(const struct stretch *) all = {};
	struct extremes extremes = {};
	struct trace trace;
	size_t i;

	vec_for_each(stretch, &streams->stretches)
		if (stretch->stream && stretch->stream->decoded &&
		    has_markers(capture, stretch) == markers)
			*vec_push(&all) = stretch;
	for (i = 0; i < all.count; i++) {
		if (i >= SAMPLED_STRETCHES && all.count - i > SAMPLED_STRETCHES)
			continue;
		/* Slices are in order of time, so nothing earlier can follow. */
		if (capture->session && extremes.least < extremes.greatest)
			break;
		trace = stretch_synced(all.items[i], NULL);
		trace.bytes = MIN(trace.bytes, SAMPLED_BYTES);
		engine_decode_one(capture->options->engine.kind, &trace,
				  keep_extremes, &extremes);
	}
	release(all.items);
	return extremes;
}

struct collector {
	struct clock *clock;
	enum cst_record_type type;
};

/* Keeps the first point, the last, and between them those that lie well apart. */
static void collect_point(const struct cst_record *record, void *context)
{
	const struct collector *collector = context;
	__auto_type points = &collector->clock->points;

	if (record->type != collector->type)
		return;
	if (points->count > 1 &&
	    vec_last(points)->ns - vec_last(points)[-1].ns < GOOD_SPAN_NS)
		points->count--;
	*vec_push(points) =
		(struct clock_point){ record->clock.ticks, record->time_ns };
}

static double per_tick(const struct clock_point *first,
		       const struct clock_point *last)
{
	if (last->ns < first->ns + MIN_SPAN_NS || last->ticks <= first->ticks)
		return NAN;
	return (double)(last->ns - first->ns) /
	       (double)(last->ticks - first->ticks);
}

static bool is_steady(const struct clock *clock)
{
	vec_for_each(point, &clock->points)
		if (point > clock->points.items &&
		    !(fabs(per_tick(point - 1, point) / clock->per_tick - 1) <
		      MAX_WANDER))
			return false;
	return clock->points.count > 1;
}

/* Gives @clock the driver's records of @type, if there are enough of them. */
static bool take_points(struct clock *clock, const struct capture *capture,
			enum cst_record_type type)
{
	__auto_type points = &clock->points;
	struct clock_point *last;

	points->count = 0;
	capture_visit_records(capture, collect_point,
			      &(struct collector){ clock, type });
	if (!points->count)
		return false;
	last = vec_last(points);
	clock->per_tick = per_tick(points->items, last);
	if (points->count > 2 && last->ns - last[-1].ns < GOOD_SPAN_NS) {
		last[-1] = *last;
		points->count--;
	}
	return is_steady(clock);
}

static uint64_t origin_ns(const struct capture *capture,
			  const struct streams *streams)
{
	if (capture_has_bus(capture))
		return get_number(get_member(capture->session, "bus",
					     json_type_object),
				  "began_ns");
	vec_for_each(stretch, &streams->stretches)
		if (stretch->slice)
			return stretch->slice->begin_ns;
	return 0;
}

/*
 * Format 1 has only CoreSight's counter, even where the CPUs stamped from their own. So
 * there the timestamps must lie among the counter's.
 */
static bool take_measured(struct clock *clock, const struct capture *capture,
			  uint64_t first_ticks)
{
	if (take_points(clock, capture, CST_RECORD_CPU_CLOCK))
		return true;
	if (!take_points(clock, capture, CST_RECORD_CLOCK))
		return false;
	return capture->version > 1 ||
	       (first_ticks >= clock->points.items->ticks &&
		first_ticks <= vec_last(&clock->points)->ticks);
}

struct clock clock_find(const struct capture *capture,
			const struct streams *streams)
{
	struct extremes seen = sample(capture, streams, false);
	uint64_t hz = capture->options->timestamp_hz;
	struct clock clock = {};

	/* A counter that runs need not be wired to the trace units. */
	if (!seen.least)
		return clock;
	if (take_measured(&clock, capture, seen.least)) {
		clock.unit = UNIT_NS;
		clock.monotonic = true;
		clock.origin_ns = origin_ns(capture, streams) ?:
					  clock.points.items->ns;
		return clock;
	}
	clock.points.count = 0;
	if (seen.least == seen.greatest)
		return clock;
	clock.unit = hz ? UNIT_NS : UNIT_TICKS;
	clock.per_tick = hz ? 1e9 / (double)hz : 1;
	vec_push(&clock.points)->ticks = seen.least;
	return clock;
}

static void keep_cpu_clock(const struct cst_record *record, void *found)
{
	*(bool *)found |= record->type == CST_RECORD_CPU_CLOCK;
}

/* The STM always stamps from CoreSight's counter, whichever the CPUs use. */
struct clock clock_of_markers(const struct capture *capture,
			      const struct streams *streams,
			      const struct clock *cpus)
{
	struct clock clock = *cpus;
	bool cpus_have_own = false;
	uint64_t first;

	clock.points = (__typeof__(clock.points)){};
	if (capture->session) {
		first = sample(capture, streams, true).least;
		if (first && cpus->monotonic &&
		    take_points(&clock, capture, CST_RECORD_CLOCK))
			return clock;
		capture_visit_records(capture, keep_cpu_clock, &cpus_have_own);
		if (!first || cpus_have_own || !cpus->points.count ||
		    first < cpus->points.items->ticks)
			clock.unit = UNIT_INSTRUCTIONS;
	}
	clock.points.count = 0;
	clock.per_tick = cpus->per_tick;
	vec_for_each(point, &cpus->points)
		*vec_push(&clock.points) = *point;
	return clock;
}

void clock_release(struct clock *clock)
{
	release(clock->points.items);
}

uint64_t clock_time(const struct clock *clock, uint64_t ticks)
{
	size_t i = vec_search(point, &clock->points, point->ticks <= ticks);
	const struct clock_point *before = &clock->points.items[i - !!i];
	double rate = i && i < clock->points.count ?
			      per_tick(before, before + 1) :
			      clock->per_tick;
	int64_t time =
		(int64_t)(before->ns - clock->origin_ns +
			  (uint64_t)to_integer(
				  (double)(int64_t)(ticks - before->ticks) *
				  rate));

	return MAX(time, 0);
}

const char *unit_name(enum time_unit unit)
{
	static const char *const names[] = { "instructions", "ticks", "ns" };

	return names[unit];
}

static double keep_digits(double value, int digits, double (*rounding)(double))
{
	double step = pow(10, floor(log10(value)) - digits + 1);

	return value < 1 ? value : rounding(value / step) * step;
}

char *time_text(enum time_unit unit, uint64_t time, uint64_t resolution,
		char text[TIME_TEXT_BYTES])
{
	static const char *const names[] = { "ns", "us", "ms", "s" };
	double value = (double)time, apart = (double)resolution;
	const char *sign = "";
	size_t scale = 0;

	if (!time) {
		snprintf(text, TIME_TEXT_BYTES, "0");
		return text;
	}
	if (value < apart) {
		sign = "<";
		value = keep_digits(value + apart, 1, ceil);
	} else if (value < 10 * apart) {
		sign = "~";
		value = keep_digits(value, 1, round);
	} else if (value < 100 * apart) {
		value = keep_digits(value, 2, round);
	} else if (unit == UNIT_NS) {
		value = keep_digits(value, 3, round);
	}
	for (;
	     unit == UNIT_NS && value >= 999.5 && scale + 1 < ARRAY_SIZE(names);
	     scale++)
		value /= 1000;
	snprintf(text, TIME_TEXT_BYTES, "%s%.15g%s%s", sign, value,
		 unit == UNIT_NS ? " " : "",
		 unit == UNIT_NS ? names[scale] : "");
	return text;
}
