/* SPDX-License-Identifier: MIT */
/*
 * Decoding only the part of a large capture that is asked for.
 *
 * A stack can only be known from all that ran before. So one pass of its own notes the state of the
 * flow at checkpoints, about a megabyte apart, and those make an index. Later passes begin at a
 * checkpoint, stop when nothing more can be selected, and take what is known of the whole
 * capture, such as its losses, from the index.
 *
 * A checkpoint lies between two stretches. Its section is the stretches up to the next one.
 */
#ifndef CST_SEEK_H
#define CST_SEEK_H

#include "pace.h"

struct flow;

struct words {
	uint64_t *items;
	size_t count;
	size_t room;
};

struct checkpoint {
	uint64_t stretch;
	/* Of anything in its section, on the flow's clock. */
	uint64_t earliest;
	uint64_t latest;
	/* Where the index's words have the flow's state, and its section's counts of calls. */
	uint64_t state;
	uint64_t counts;
};

/* A function whose calls are counted. */
struct counted {
	/* An offset in the index's text. */
	uint32_t name;
	bool is_root;
	/* It is inlined, and has been entered at the same instruction as another such one. */
	bool is_shared;
};

struct index {
	/* The last has an empty section, and the state after the whole capture. */
	DECLARE_VEC(struct checkpoint) checkpoints;
	struct words words;
	DECLARE_VEC(struct counted) functions;
	struct bytes text;
	/* Of each symbol whose debug information was looked for: twice its index, plus 1 if found. */
	struct words described;
};

/* What the pacer carries from one stretch to the next. */
struct carried {
	struct pace pace;
	uint64_t time;
	uint64_t next_marker;
};

struct flow_seek {
	/* NULL if the whole capture is decoded. */
	const struct index *index;
	/* The checkpoint to begin at. Stretches from @stop on only finish what has begun. */
	size_t first;
	size_t stop;
	/* NULL, unless this is the pass that makes an index. */
	struct indexer *indexer;
	/* Of the losses that the capture had before decoding. */
	size_t nr_losses;
};

/* seek.c. Once the flow has its clock and its times: decides where it begins and stops. */
void seek_plan(struct flow *flow);
/* Returns the first stretch to decode. */
size_t seek_begin(struct flow *flow, struct carried *carried);
/* The next one to decode, from @next on; or their count. */
size_t seek_next(struct flow *flow, size_t next);
void seek_end(struct flow *flow);

/* index.c. NULL if the capture is too small to need one. The capture owns it. */
const struct index *index_of(struct flow *flow);
/* For a flow with an indexer. The first is called before each stretch, and after the last. */
void index_reach(struct flow *flow, size_t stretch,
		 const struct carried *carried);
void index_note_times(struct flow *flow, uint64_t earliest, uint64_t latest);
void index_count_call(struct flow *flow, const struct symbol *function,
		      bool is_shared);

/* index-file.c. Each of the user's captures has one file, which is never trusted to be fresh. */
bool index_load(struct index *index, const struct flow *flow, uint64_t spacing);
void index_save(const struct index *index, const struct flow *flow,
		uint64_t spacing);

/* checkpoint.c. A state has only the threads that have changed since the one before. */
void checkpoint_save(struct flow *flow, struct words *words,
		     const struct carried *carried);
/* Open calls are restored only @with_calls, and the observer is not told of them. */
void checkpoint_restore(struct flow *flow, const struct index *index,
			size_t checkpoint, bool with_calls,
			struct carried *carried);
/* These are of the whole capture. */
void totals_save(struct flow *flow, struct words *words);
void totals_restore(struct flow *flow, const struct index *index,
		    bool with_absences);

#endif /* CST_SEEK_H */
