/* SPDX-License-Identifier: MIT */
/* The calls of a capture in time, as many as a page can draw. */
#ifndef CST_TIMELINE_H
#define CST_TIMELINE_H

#include "profile.h"

#define TIMELINE_SPANS 500000
#define TIMELINE_LANES 1000
#define TIMELINE_DEPTH 500
#define TIMELINE_MARKS 20000

/* A call; or without a @function, a time in which no instruction of its lane was seen. */
struct timeline_span {
	const struct symbol *function;
	uint64_t serial;
	uint64_t begin;
	uint64_t length;
	/* As in its total cost. */
	uint64_t instructions;
	uint64_t untraced;
	uint64_t off;
	uint64_t held;
	float resolution;
	uint16_t lane;
	uint16_t depth : 14;
	uint16_t called : 1;
	uint16_t finished : 1;
};

struct timeline_marker {
	uint64_t time;
	uint64_t value;
	uint32_t lane;
};

struct timeline_gap {
	uint64_t from;
	/* UINT64_MAX if the lane is not seen again. */
	uint64_t to;
	uint32_t lane;
	/* The name of a gap or a loss; NULL if only the capture's losses can tell. */
	const char *cause;
};

struct timeline_lane {
	/* NULL while nothing has been seen of it. */
	char *name;
	const struct flow_thread *thread;
	/* When its last call ended, and how many losses the capture had then. */
	uint64_t reached;
	size_t nr_losses;
};

struct timeline {
	struct profile profile;
	/* Under each function, those that it called. Their own costs are the calls' totals. */
	struct paths callees;
	DECLARE_VEC(struct timeline_lane) lanes;
	/* Once finished, by lane and in the order of their beginnings. */
	DECLARE_VEC(struct timeline_span) spans;
	uint64_t nr_serials;
	/* Spans that do not outrank this one are left out. */
	struct timeline_span least;
	/* Calls that are left out: for being short, for being deep, and with their lanes. */
	uint64_t nr_short;
	uint64_t nr_deep;
	size_t nr_lanes_left_out;
	DECLARE_VEC(struct timeline_marker) markers;
	DECLARE_VEC(struct timeline_gap) gaps;
	uint64_t nr_marks_left_out;
	/* Whether trace is missing before the first call. */
	bool begins_late;
};

/* An observer for a flow whose context is a zeroed timeline. */
extern const struct observer timeline_observer;

/* After the flow has run, and before it is released. */
void timeline_finish(struct timeline *timeline, const struct flow *flow);
void timeline_release(struct timeline *timeline);

#endif /* CST_TIMELINE_H */
