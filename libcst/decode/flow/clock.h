/* SPDX-License-Identifier: MIT */
/* The time axis of a capture. */
#ifndef CST_CLOCK_H
#define CST_CLOCK_H

#include "stream.h"

enum time_unit {
	/* The trace has no timestamps that advance. */
	UNIT_INSTRUCTIONS,
	/* It has, and nothing tells their rate. */
	UNIT_TICKS,
	UNIT_NS,
};

/* A moment at which both clocks are known. */
struct clock_point {
	uint64_t ticks;
	uint64_t ns;
};

struct clock {
	enum time_unit unit;
	/* Whether time 0 is @origin_ns on CLOCK_MONOTONIC, as slices and bus probes have it. */
	bool monotonic;
	uint64_t origin_ns;
	/* In order; one at least, if there are timestamps. Beyond them the rate is @per_tick. */
	DECLARE_VEC(struct clock_point) points;
	double per_tick;
};

/* clock_release() must follow these two. */
struct clock clock_find(const struct capture *capture,
			const struct streams *streams);
/* Its unit is that of @cpus, or UNIT_INSTRUCTIONS if nothing relates the two. */
struct clock clock_of_markers(const struct capture *capture,
			      const struct streams *streams,
			      const struct clock *cpus);
void clock_release(struct clock *clock);

uint64_t clock_time(const struct clock *clock, uint64_t ticks);
/* Of a clock that is @monotonic. */
static inline uint64_t clock_time_of_ns(const struct clock *clock, uint64_t ns)
{
	return ns - MIN(ns, clock->origin_ns);
}

const char *unit_name(enum time_unit unit);

/*
 * For people: "1.25 ms". It has no more digits than timestamps that lie @resolution apart
 * can bear out, down to "~3 us" and "<2 us". Ticks are a bare number.
 */
#define TIME_TEXT_BYTES 32
char *time_text(enum time_unit unit, uint64_t time, uint64_t resolution,
		char text[TIME_TEXT_BYTES]);

#endif /* CST_CLOCK_H */
