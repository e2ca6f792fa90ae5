/* SPDX-License-Identifier: MIT */
/* Giving each element of a stretch its time, from the timestamps around it. */
#ifndef CST_PACE_H
#define CST_PACE_H

#include "clock.h"
#include "engine.h"

/* A range, or a run of them, that waits for its time. */
struct waiter {
	uint64_t address;
	uint64_t offset;
	uint64_t end;
	uint64_t time;
	uint64_t duration;
	/* These two are as in a &struct run. */
	const struct symbol *function;
	bool at_entry;
	/* 0 for another element, whose type is then the @number. */
	uint8_t last_bytes;
	uint8_t branch;
	uint8_t isa;
	uint32_t number;
	/* How far apart the timestamps around it were. */
	float resolution;
};

/* What is to come next in a stretch, as far as it has been decoded. */
struct ahead {
	const struct waiter *next;
	const struct waiter *end;
};

/* Any amount of time can pass at a break, in code that the trace does not show. */
static inline bool element_is_break(enum element_type type)
{
	return type == ELEMENT_TRACE_ON || type == ELEMENT_NO_CODE ||
	       type == ELEMENT_OVERFLOW || type == ELEMENT_BAD_TRACE;
}

static inline bool waiter_is_break(const struct waiter *waiter)
{
	return !waiter->last_bytes && element_is_break(waiter->number);
}

/* Recent sums over the intervals between two timestamps that had no break. */
struct pace {
	double time;
	double instructions;
	double intervals;
};

/* Elements with no timestamp among them. */
struct interval {
	struct waiter *first;
	struct waiter *end;
	uint64_t instructions;
	/* Whether it has anything but ranges, and whether any of that is a break. */
	bool has_other;
	bool has_break;
	/* The times before the first and after the last, if they are known. */
	uint64_t from;
	uint64_t to;
	bool has_from;
	bool has_to;
	/* Whether those are the ends of a slice, at which untraced code runs. */
	bool from_slice;
	bool to_slice;
};

/* Measured a little way into the capture, for the intervals that come before any measure. */
struct pace pace_at_first(const struct capture *capture,
			  const struct streams *streams,
			  const struct clock *clock);

/* Gives the interval's waiters their times, and returns the time after them. */
uint64_t pace_settle(struct pace *pace, const struct interval *interval,
		     struct view *view);

/* Whether it has an instruction that waits for an interrupt or an event. */
bool code_sleeps(const uint8_t *code, size_t bytes, enum isa isa);

#endif /* CST_PACE_H */
