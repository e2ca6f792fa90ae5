/* SPDX-License-Identifier: MIT */
/* The threads of a flow, and the calls on their stacks. */
#ifndef CST_LANE_H
#define CST_LANE_H

#include "cost.h"
#include "thread.h"

#define FLOW_THREAD_BUCKETS 256

enum gap {
	/* A filter hid code, as was asked. Nothing is lost. */
	GAP_FILTERED,
	GAP_PAUSED,
	GAP_LOST,
};

/* A frame that the observer has been told of. */
struct call {
	const struct symbol *function;
	/* Of its frame in the stack, which has some that are not shown. */
	size_t depth;
	/* NULL, or the copy that it is of. It then has the @depth of the frame that it lies in. */
	const struct inlined *inlined;
	/* Among the calls of the numbered functions, or 0. The pieces of an inlined call share it. */
	uint64_t number;
	/* 0 if that is not known. */
	uint64_t return_address;
	uint64_t began;
	/* How far apart the timestamps were, at its entry or its end. */
	uint64_t resolution;
	/* False for a function that was running already. */
	bool called;
	/* It was a tail call, or the like. */
	bool by_jump;
	/* These three are for the observer's leave. Whether its end was seen: */
	bool finished;
	/* With its callees, and without. Till then, the lane's sums at its entry, and its callees'. */
	struct cost total;
	struct cost own;
	/* The observer's. */
	void *item;
	uint64_t serial;
};

/* The calls on one stack, in time. */
struct lane {
	/* Counts the lanes from 0. */
	size_t number;
	/* The first thread that ran on it, and how many lanes that thread had before. */
	const struct flow_thread *thread;
	size_t coroutine;
	/* The outermost first. */
	DECLARE_VEC(struct call) calls;
	/* The time that it has reached, all that it took to get there, and the last resolution. */
	uint64_t time;
	struct cost spent;
	uint64_t resolution;
	/* Whether it is in a stub, whose call is the @lead. */
	bool leading;
	struct call lead;
};

struct flow_thread {
	struct thread thread;
	/* Counts the threads from 0. */
	size_t number;
	size_t nr_lanes;
	/* Trace without a thread is followed by source instead. */
	const struct source *source;
	/* Of its process, if it is the first thread of that. */
	struct parked parked;
	/* Its program's, or NULL. */
	const char *name;
	/* Of what the observer was told. */
	uint64_t calls;
	struct cost spent;
	/* Of its last slice; the first on the flow's clock. */
	uint64_t slice_began;
	uint64_t slice_ended_ns;
	/* Its time off the CPU since its last instruction, and its first record after that. */
	uint64_t off;
	size_t next_absence;
	/* The time of that record, UINT64_MAX if there is none, or 0 until it has been looked at. */
	uint64_t next_absence_time;
	/* Whether that instruction was followed by an interrupt. */
	bool interrupted;
	/* Whether it has run inside what was recorded, whatever is selected. */
	bool has_run;
	/* Whether it may differ from the last checkpoint; and whether it comes from one, with its calls. */
	bool has_changed;
	bool is_restored;
	/* Whether the observer has seen it run, and a gap to show when it next does. */
	bool seen;
	bool gap_pending;
	enum gap gap;
	bool reentry_reported;
	/* It has its creator's frames, and has had no slice since. */
	bool inherited;
	/* It is in code that the recording's --range or --exclude leaves out. */
	bool hidden;
};

struct flow_threads {
	DECLARE_VEC(struct flow_thread *) buckets[FLOW_THREAD_BUCKETS];
	size_t count;
	size_t nr_lanes;
};

/* For programs, and for people. */
const char *gap_name(enum gap gap);
const char *gap_text(enum gap gap);
/* For the caller to free. */
char *lane_name(const struct lane *lane);

#endif /* CST_LANE_H */
