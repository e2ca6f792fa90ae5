/* SPDX-License-Identifier: MIT */
/* How a program came to its end: the calls that led there, and its last source lines. */
#ifndef CST_CRASH_H
#define CST_CRASH_H

#include "ending.h"
#include "source-lines.h"

#define CRASH_LINES 20
/* Enough for many lines, even after a loop in code that has none. */
#define CRASH_STEPS (1 << 18)

struct frame_row {
	struct source_place place;
	struct standing standing;
};

struct crash {
	struct flow flow;
	struct history history;
	struct ending ending;
	struct view view;
	size_t most_lines;
	/* The innermost first, and the last first. */
	DECLARE_VEC(struct frame_row) frames;
	DECLARE_VEC(struct source_place) lines;
	struct texts texts;
};

/* Before the flow has its capture. */
void crash_init(struct crash *crash, const struct selection *selection);
/* Finds out from the capture's records which end is meant. */
void crash_prepare(struct crash *crash);
/* Once history_run() has run the flow: finds the frames and the lines, or says why not. */
int crash_find(struct crash *crash);
json_object *crash_to_json(struct crash *crash);
/* Leaves the capture alone. */
void crash_release(struct crash *crash);

#endif /* CST_CRASH_H */
