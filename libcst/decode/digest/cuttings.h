/* SPDX-License-Identifier: MIT */
/* The parts of a capture's trace that some calls need, from a sync point to a sync point. */
#ifndef CST_CUTTINGS_H
#define CST_CUTTINGS_H

#include "flow.h"

/* From a call's entry to its end. Stretches are given by their indices. */
struct call_span {
	size_t first;
	size_t begin;
	struct excerpt_entry entry;
	size_t last;
	size_t end;
};

struct call_spans {
	struct call_span *items;
	size_t count;
	size_t room;
};

/* For an observer's enter, and its leave. */
struct call_span call_span_begin(const struct flow *flow);
void call_span_end(const struct flow *flow, struct call_span *span);

/* Bytes of a stretch. */
struct cutting {
	size_t stretch;
	size_t from;
	size_t to;
	/* Whether no call goes on into it from an earlier one. */
	bool is_fresh;
	/* The calls that begin in it, with their offsets from its own beginning. */
	DECLARE_VEC(struct excerpt_entry) entries;
};

struct cuttings {
	struct cutting *items;
	size_t count;
	size_t room;
};

/* In order, and none overlaps another. */
struct cuttings cuttings_of(const struct streams *streams,
			    const struct call_spans *spans);
void cuttings_release(struct cuttings *cuttings);

#endif /* CST_CUTTINGS_H */
