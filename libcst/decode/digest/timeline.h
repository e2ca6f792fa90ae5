/* SPDX-License-Identifier: MIT */
/* The calls of a capture in time, as many as a page can draw. */
#ifndef CST_TIMELINE_H
#define CST_TIMELINE_H

#include "profile.h"

struct timeline_span {
	uint64_t begin;
	uint64_t length;
	const struct symbol *function;
	uint32_t lane;
	uint32_t depth;
	/* As in its cost. */
	uint64_t untraced;
	uint64_t off;
	uint64_t held;
	uint64_t resolution;
};

/* A marker or a gap. */
struct timeline_mark {
	uint64_t time;
	uint64_t value;
	uint32_t lane;
	bool is_gap;
};

struct timeline {
	struct profile profile;
	/* By lane: its name, or NULL if it has no span or mark. */
	DECLARE_VEC(char *) lanes;
	DECLARE_VEC(struct timeline_span) spans;
	/* Shorter calls have been left out. */
	uint64_t shortest;
	DECLARE_VEC(struct timeline_mark) marks;
	uint64_t marks_left_out;
};

/* An observer for a flow whose context is a zeroed timeline. */
extern const struct observer timeline_observer;

/* After the flow has run, and before it is released. page/calls.js reads it. */
json_object *timeline_to_json(struct timeline *timeline,
			      const struct flow *flow);
void timeline_release(struct timeline *timeline);

#endif /* CST_TIMELINE_H */
