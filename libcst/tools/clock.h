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
	/* On CLOCK_MONOTONIC, as the records of bus probes are. */
	UNIT_NS,
};

struct clock {
	enum time_unit unit;
	/* Time 0, in nanoseconds and in ticks. */
	uint64_t origin_ns;
	uint64_t origin_ticks;
	double per_tick;
};

struct clock clock_find(const struct capture *capture,
			const struct streams *streams);
/* Its unit is that of @cpus, or UNIT_INSTRUCTIONS if nothing relates the two. */
struct clock clock_of_markers(const struct capture *capture,
			      const struct streams *streams,
			      const struct clock *cpus);
uint64_t clock_time(const struct clock *clock, uint64_t ticks);
const char *unit_name(enum time_unit unit);

/* For people: "1.25 ms", "300 ticks". */
#define TIME_TEXT_BYTES 32
char *time_text(enum time_unit unit, uint64_t time, char text[TIME_TEXT_BYTES]);

#endif /* CST_CLOCK_H */
