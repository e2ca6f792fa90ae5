// SPDX-License-Identifier: MIT
/*
 * Ticks become nanoseconds through two points at which both are known. The driver
 * gives those if it can read the counter. Otherwise they are the beginnings of
 * slices: each has its time in a record, and soon after, a timestamp in the trace.
 */
#include <stdio.h>

#include "clock.h"
#include "engine.h"

/* Of this many stretches at each end, this many bytes are searched. */
#define SAMPLED_STRETCHES 32
#define SLICE_BYTES	  128
#define DUMP_BYTES	  16384
/* The points are a few microseconds off, which must not show in the rate. */
#define MIN_SPAN_NS 500000

struct point {
	uint64_t ns;
	uint64_t ticks;
};

struct points {
	struct point *items;
	size_t count;
	size_t room;
};

static void keep_record(const struct cst_record *record, void *points)
{
	if (record->type == CST_RECORD_CLOCK)
		*vec_push((struct points *)points) =
			(struct point){ record->time_ns, record->clock.ticks };
}

static void keep_first(const struct element *element, void *ticks)
{
	if (element->type == ELEMENT_TIMESTAMP && !*(uint64_t *)ticks)
		*(uint64_t *)ticks = element->number;
}

static uint64_t first_timestamp(const struct stretch *stretch)
{
	const struct source *source = stretch->stream->source;
	size_t synced = stretch_synced_bytes(stretch);
	struct trace trace = stretch_trace(stretch, NULL);
	uint64_t ticks = 0;

	trace.offset += trace.bytes - synced;
	trace.bytes =
		MIN(synced, source->slices.count ? SLICE_BYTES : DUMP_BYTES);
	opencsd_decode(&trace, 0, keep_first, &ticks);
	return ticks;
}

/* Behind a filter, a unit may hold its timestamp back until it has something to trace. */
static bool stamps_at_once(const struct capture *capture,
			   const struct stretch *stretch)
{
	const struct source *source = stretch->stream->source;
	json_object *filter;
	size_t i;

	if (!source->slices.count || !stretch->slice || stretch->cut_before)
		return false;
	if (source->protocol == PROTOCOL_ETM4 && source->nr_trace_ids > 1 &&
	    !(stretch->slice->is.number % (source->nr_trace_ids / 2)))
		return true;
	if (get_bool(capture->session, "ranged"))
		return false;
	for (i = 0; (filter = get_element(capture->session, "filters", i)); i++)
		if (get_number(filter, "bytes"))
			return false;
	return stretch->slice->is.flags & CST_SLICE_STARTED;
}

/* Only in a .cst is it known which clocks there are. */
static bool has_markers(const struct capture *capture,
			const struct stretch *stretch)
{
	return capture->session &&
	       stretch->stream->source->protocol == PROTOCOL_STM;
}

/* Of the STM's @markers, or of all else. Returns the earliest timestamp that it met, or 0. */
static uint64_t sample(const struct capture *capture,
		       const struct streams *streams, bool markers,
		       struct points *points)
{
	DECLARE_VEC(const struct stretch *) all = {};
	uint64_t ticks, earliest = 0;
	size_t i;

	vec_for_each(stretch, &streams->stretches)
		if (stretch->stream && stretch->stream->decoded &&
		    has_markers(capture, stretch) == markers)
			*vec_push(&all) = stretch;
	for (i = 0; i < all.count; i++) {
		if (i >= SAMPLED_STRETCHES && all.count - i > SAMPLED_STRETCHES)
			continue;
		ticks = first_timestamp(all.items[i]);
		if (ticks && (!earliest || ticks < earliest))
			earliest = ticks;
		if (ticks && stamps_at_once(capture, all.items[i]))
			*vec_push(points) =
				(struct point){ all.items[i]->slice->begin_ns,
						ticks };
	}
	free(all.items);
	return earliest;
}

static bool are_apart(const struct point *first, const struct point *last)
{
	return last->ns >= first->ns + MIN_SPAN_NS && last->ticks > first->ticks;
}

static double per_tick(const struct point *first, const struct point *last)
{
	return (double)(last->ns - first->ns) /
	       (double)(last->ticks - first->ticks);
}

/* Of the points near each end, takes the one whose timestamp came soonest. */
static bool fit(struct clock *clock, const struct points *points)
{
	const struct point *first = points->items, *ends[2];
	double rough, delay, least[2] = { 0, 0 };
	uint64_t span_ns;
	bool late;

	if (!points->count || !are_apart(first, vec_last(points)))
		return false;
	ends[0] = first;
	ends[1] = vec_last(points);
	span_ns = ends[1]->ns - first->ns;
	rough = per_tick(ends[0], ends[1]);
	vec_for_each(point, points) {
		late = point->ns - first->ns > span_ns / 4 * 3;
		delay = rough * (double)(int64_t)(point->ticks - first->ticks) -
			(double)(point->ns - first->ns);
		if ((late || point->ns - first->ns < span_ns / 4) &&
		    delay < least[late]) {
			least[late] = delay;
			ends[late] = point;
		}
	}
	if (ends[1]->ticks <= ends[0]->ticks)
		return false;
	clock->unit = UNIT_NS;
	clock->per_tick = per_tick(ends[0], ends[1]);
	clock->origin_ticks =
		ends[0]->ticks -
		to_integer((double)(int64_t)(ends[0]->ns - clock->origin_ns) /
			   clock->per_tick);
	return true;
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

/* A CPU with TRFCR stamps from its own counter, which is not the one that the driver reads. */
static bool fit_recorded(struct clock *clock, const struct capture *capture)
{
	struct points recorded = {};
	bool fits;

	capture_visit_records(capture, keep_record, &recorded);
	fits = recorded.count && clock->origin_ticks >= recorded.items->ticks &&
	       clock->origin_ticks <= vec_last(&recorded)->ticks &&
	       fit(clock, &recorded);
	free(recorded.items);
	return fits;
}

struct clock clock_find(const struct capture *capture,
			const struct streams *streams)
{
	struct clock clock = { UNIT_TICKS, origin_ns(capture, streams),
			       .per_tick = 1 };
	struct points sampled = {};

	clock.origin_ticks = sample(capture, streams, false, &sampled);
	if (!clock.origin_ticks)
		clock.unit = UNIT_INSTRUCTIONS;
	else if (!fit_recorded(&clock, capture))
		fit(&clock, &sampled);
	free(sampled.items);
	return clock;
}

static void keep_latest(const struct cst_record *record, void *ns)
{
	*(uint64_t *)ns = MAX(*(uint64_t *)ns, record->time_ns);
}

/* Whether @ticks, read on @clock, fall within the recording. */
static bool is_within(const struct capture *capture, const struct clock *clock,
		      uint64_t ticks)
{
	uint64_t end_ns = 0;

	capture_visit_records(capture, keep_latest, &end_ns);
	return ticks >= clock->origin_ticks &&
	       (clock->unit != UNIT_NS ||
		clock->origin_ns + clock_time(clock, ticks) <= end_ns);
}

/* The STM always stamps from CoreSight's counter, whichever the CPUs use. */
struct clock clock_of_markers(const struct capture *capture,
			      const struct streams *streams,
			      const struct clock *cpus)
{
	struct clock clock = { UNIT_INSTRUCTIONS, cpus->origin_ns };
	struct points none = {};

	if (!capture->session)
		return *cpus;
	clock.origin_ticks = sample(capture, streams, true, &none);
	free(none.items);
	if (!clock.origin_ticks ||
	    (cpus->unit == UNIT_NS && fit_recorded(&clock, capture)))
		return clock;
	return is_within(capture, cpus, clock.origin_ticks) ? *cpus : clock;
}

uint64_t clock_time(const struct clock *clock, uint64_t ticks)
{
	int64_t since = (int64_t)(ticks - clock->origin_ticks);

	return since > 0 ? to_integer((double)since * clock->per_tick) : 0;
}

const char *unit_name(enum time_unit unit)
{
	static const char *const names[] = { "instructions", "ticks", "ns" };

	return names[unit];
}

char *time_text(enum time_unit unit, uint64_t time, char text[TIME_TEXT_BYTES])
{
	static const char *const names[] = { "ns", "us", "ms", "s" };
	double value = (double)time;
	size_t scale = 0;

	if (unit != UNIT_NS) {
		snprintf(text, TIME_TEXT_BYTES, "%" PRIu64, time);
		return text;
	}
	for (; value >= 999.5 && scale + 1 < ARRAY_SIZE(names); scale++)
		value /= 1000;
	snprintf(text, TIME_TEXT_BYTES, "%.3g %s", value, names[scale]);
	return text;
}
