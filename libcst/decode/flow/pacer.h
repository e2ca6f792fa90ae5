/* SPDX-License-Identifier: MIT */
/* What stretches.c, which runs the engine, shares with time.c, which takes its elements. */
#ifndef CST_PACER_H
#define CST_PACER_H

#include "follow.h"
#include "split.h"

/* How far the flow may look ahead of a longjmp or a switch of coroutines. */
#define AHEAD 8192

struct judged {
	/* An enum ruling. */
	uint8_t ruling;
	/* For the stand-in of an image's unnamed code: that image has no debug information. */
	bool is_bare;
};

/* Which ranges the engine may join into one, as nothing that the flow does depends on each. */
struct runs {
	const struct flow *flow;
	/* By symbol. Any thread may read or write these. */
	struct judged *judged;
};

struct pacer {
	struct flow *flow;
	struct engine *engine;
	struct runs runs;
	struct joiner joiner;
	/* Whether elements are only counted; see flow_count(). */
	bool counts;
	/* The engine runs ahead; this is the next stretch to give it. */
	size_t next_stretch;
	enum phase next_phase;
	/* For a split slice: the phase that is wanted, and how far its elements have come. */
	enum phase phase;
	enum phase reached;
	/*
	 * Waiters from @next on have their times, and those of the @interval have not yet.
	 * Those that are not ranges have their elements in @others, from @next_other on.
	 */
	struct waiter *waiters;
	struct waiter *next;
	struct waiter *limit;
	struct interval interval;
	ptrdiff_t max_untimed;
	DECLARE_VEC(struct element) others;
	size_t next_other;
	struct carried carried;
	DECLARE_VEC(struct element) markers;

	uint64_t elements;
	uint64_t bytes_done;
	uint64_t bytes;
	void (*progress)(int percent, bool lists);
	uint64_t progress_ns;
	bool progress_shown;
};

/* runs.c. The first says whether the flow's observer and selection allow runs. */
bool runs_are_allowed(const struct flow *flow);
void runs_init(struct runs *runs, const struct flow *flow);
void runs_release(struct runs *runs);
/* For a &struct joiner, whose context is the runs. */
enum ruling runs_judge(const struct symbol *function, bool on_caller,
		       void *context);

/* time.c. These three are for the engine, and their context is a pacer. */
element_fn pacer_take_element;
const struct run *pacer_take_runs(const struct run *first, const struct run *end,
				  size_t origin, void *context);
const struct run *pacer_count_runs(const struct run *first,
				   const struct run *end, size_t origin,
				   void *context);
/* Ends the interval, with the end that the caller has given it, if any. */
void pacer_settle(struct pacer *pacer, bool must_all);
void pacer_pass_markers(struct pacer *pacer, uint64_t until);
void pacer_show_progress(struct pacer *pacer, size_t offset);

#endif /* CST_PACER_H */
