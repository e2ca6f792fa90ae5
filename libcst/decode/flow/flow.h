/* SPDX-License-Identifier: MIT */
/* Decoding a whole capture, for whoever wants to watch. */
#ifndef CST_FLOW_H
#define CST_FLOW_H

#include "clock.h"
#include "conclude.h"
#include "lane.h"
#include "part.h"
#include "seek.h"

struct flow;
struct paths;

/*
 * Any of these may be NULL. They are told only of what is selected, and with a
 * capture of one function, of what happens inside it. No branch is ever reported
 * across a gap. Each enter has its leave, in order within the flow's @lane. The call is
 * among that lane's @calls for an enter, and no more for a leave.
 */
struct observer {
	/* Ranges that follow each other in one function may come as one. */
	bool only_sums;
	/* Unless the selection says otherwise, inlined functions are calls too. */
	bool shows_inlined;
	/* It prints the calls' numbers, so those must be in order of time. */
	bool shows_numbers;
	/*
	 * For one that only sums up paths, with paths_enter() and paths_leave(): where it keeps them.
	 * It is then not told of the calls that the flow can add to those by itself.
	 */
	struct paths *(*paths)(struct flow *flow);
	void (*element)(struct flow *flow, const struct element *element,
			const struct symbol *function);
	void (*branch)(struct flow *flow, uint64_t from, uint64_t to);
	void (*enter)(struct flow *flow, struct call *call);
	void (*leave)(struct flow *flow, struct call *call);
	/* From the lane's time on, no instruction of it is seen for so long. */
	void (*wait)(struct flow *flow, const struct cost *wait);
	void (*gap)(struct flow *flow, enum gap gap);
	/* With this one, nothing is followed and no other is told anything. */
	void (*packet)(struct flow *flow, size_t offset, const char *text);
};

/*
 * Most ranges follow a jump within one function, which changes neither the stack nor what
 * is selected. A range that begins in these bytes is only counted.
 */
struct shortcut {
	const struct symbol *function;
	uint64_t start;
	/* 0 after anything that may have changed the stack. */
	uint64_t bytes;
	/* The function has inlined code that is followed, so its ranges are taken apart. */
	bool has_inlined;
};

static inline bool shortcut_has(const struct shortcut *shortcut,
				uint64_t address)
{
	return address - shortcut->start < shortcut->bytes;
}

/* What only the flow's own files look at, as they go through a stretch. */
struct flow_cursor {
	/* What follows the element. */
	struct ahead ahead;
	struct shortcut shortcut;
	/* The last range was in the shortcut's function, which has no inlined code. */
	bool steady;
	/* Whether the stretch is an STM's, whose markers were put in among the instructions. */
	bool markers_interleaved;
	/* The last epoch that came after a loss. */
	uint32_t lost_epoch;
	/* Where in the stretch the trace that has no code began. */
	size_t without_code_from;
	/* The serial of the call that has just been entered, if it is numbered; else 0. */
	uint64_t serial;
};

struct flow {
	/* Set by the caller; @selection may be NULL. */
	struct capture *capture;
	const struct selection *selection;
	const struct observer *observer;
	void *context;
	/* Whether the observer prints as it goes. */
	bool lists;
	/* Whether an input with nothing but markers is of use. */
	bool markers_suffice;
	/* Whether only the counts of the streams, the losses and the missing code are wanted. */
	bool counts_suffice;
	/*
	 * Unless @sections is 0, only the end is wanted: of the capture, or of process @pid. The flow
	 * may then leave out all but so many sections of an index; see flow_has_skipped(). Its
	 * observer is told the ends of calls that began before those, but not their entries.
	 */
	struct {
		size_t sections;
		uint32_t pid;
	} tail;
	/* Set by an observer that has had enough, so that no further stretch is decoded. */
	bool abandoned;

	/* Known before the observer is told anything. */
	struct streams streams;
	struct clock clock;
	struct clock marker_clock;
	/* Whether time off the CPU can be told from untraced time on it. */
	bool knows_off;

	/* Where the flow is, for the observer. */
	const struct stretch *stretch;
	struct flow_thread *self;
	struct lane *lane;
	struct view view;
	/* The element's time, and how far apart the timestamps are there. */
	uint64_t now;
	uint64_t resolution;
	/* How far the stretch has come at a call's entry or end; and its last entry of a recorded function. */
	size_t offset;
	struct excerpt_entry entry;
	/* All is decoded, and the calls that end now were still going on. */
	bool is_over;

	struct flow_cursor cursor;
	struct flow_part part;
	struct flow_seek seek;
	struct flow_threads threads;
	struct flow_totals totals;
};

#define flow_for_each_thread(item, bucket, flow)                       \
	for ((bucket) = 0; (bucket) < FLOW_THREAD_BUCKETS; (bucket)++) \
		vec_for_each(item, &(flow)->threads.buckets[bucket])

/*
 * Adds the losses that decoding finds to those of the capture. Fails, saying why,
 * on a selection that makes no sense. flow_release() must follow either way.
 */
int flow_run(struct flow *flow);
void flow_release(struct flow *flow);

/* Whether the run began after the capture's beginning. */
static inline bool flow_has_skipped(const struct flow *flow)
{
	return flow->seek.index && flow->seek.first;
}

/* Makes a flow that has run ready to run again, with a longer tail. */
void flow_lengthen_tail(struct flow *flow);

/* Reads a time as the user has typed it, on the flow's clock, or says why not. @text may be NULL. */
int flow_read_time(const struct flow *flow, const char *text, uint64_t *time);

#endif /* CST_FLOW_H */
