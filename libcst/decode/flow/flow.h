/* SPDX-License-Identifier: MIT */
/* Decoding a whole capture, for whoever wants to watch. */
#ifndef CST_FLOW_H
#define CST_FLOW_H

#include "clock.h"
#include "cost.h"
#include "selection.h"
#include "thread.h"

#define FLOW_THREAD_BUCKETS 256

enum gap {
	/* A filter hid code, as was asked. Nothing is lost. */
	GAP_FILTERED,
	GAP_PAUSED,
	GAP_LOST,
};

struct flow;

/* A frame that the observer has been told of. */
struct call {
	const struct symbol *function;
	/* Of its frame in the stack, which has some that are not shown. */
	size_t depth;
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

/*
 * Any of these may be NULL. They are told only of what is selected, and with a
 * capture of one function, of what happens inside it. No branch is ever reported
 * across a gap. Each enter has its leave, in order within the flow's @lane. The call is
 * among that lane's @calls for an enter, and no more for a leave.
 */
struct observer {
	/* Ranges that follow each other in one function may come as one. */
	bool only_sums;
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

#define NOTIFY(flow, event, ...)                                    \
	do {                                                        \
		if ((flow)->observer->event)                        \
			(flow)->observer->event(flow, __VA_ARGS__); \
	} while (0)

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
	/* Whether that instruction was followed by an interrupt. */
	bool interrupted;
	/* Whether it has been seen to run, and a gap to show when it next is. */
	bool seen;
	bool gap_pending;
	enum gap gap;
	bool reentry_reported;
	/* It has its creator's frames, and has had no slice since. */
	bool inherited;
	/* It is in code that the recording's --range or --exclude leaves out. */
	bool hidden;
};

/* Execution reached code that is not known. */
struct absence {
	/* The image that should have had it, or NULL. */
	const struct image *image;
	uint64_t first_address;
	uint64_t count;
	/* Whether it was in the selected part. */
	bool selected;
};

/* The function that the thread is in, while jumps within it change nothing. */
struct calm {
	const struct symbol *function;
	uint64_t start;
	/* 0 if the next range needs a closer look. */
	uint64_t bytes;
};

static inline bool calm_has(const struct calm *calm, uint64_t address)
{
	return address - calm->start < calm->bytes;
}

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

	struct streams streams;
	struct clock clock;
	struct clock marker_clock;
	/* Whether time off the CPU can be told from untraced time on it. */
	bool knows_off;
	uint64_t from;
	uint64_t to;
	/* Whether the selection's @until has been reached. */
	bool ended;
	/* The observer has had enough, so no further stretch is decoded. */
	bool abandoned;

	/* By symbol: 0 until it has been compared with the selection's names, then 1 plus the result. */
	uint8_t *named;

	/* What is being decoded. */
	const struct stretch *stretch;
	struct flow_thread *self;
	struct lane *lane;
	struct view view;
	/* The element's time, how far apart the timestamps are there, and what follows it. */
	uint64_t now;
	uint64_t resolution;
	struct ahead ahead;
	struct calm calm;
	/* Whether its CPU and its thread are among the selected. */
	bool chosen;
	/* Whether the stretch is an STM's whose markers have been put in elsewhere. */
	bool markers_told;
	/* The last epoch that came after a loss. */
	uint32_t lost_epoch;

	/* Of what the observer was told. */
	uint64_t instructions;
	uint64_t stm_data_packets;
	DECLARE_VEC(struct absence) absences;
	/* Trace that was passed over for want of code, and where such a part began. */
	uint64_t bytes_without_code;
	size_t without_code_from;

	DECLARE_VEC(struct flow_thread *) threads[FLOW_THREAD_BUCKETS];
	size_t nr_threads;
	size_t nr_lanes;
	/* How often it was not known which coroutine went on. */
	uint64_t nr_unsure;
};

#define flow_for_each_thread(item, bucket, flow)                       \
	for ((bucket) = 0; (bucket) < FLOW_THREAD_BUCKETS; (bucket)++) \
		vec_for_each(item, &(flow)->threads[bucket])

/*
 * Adds the losses that decoding finds to those of the capture. Fails, saying why,
 * on a selection that makes no sense. flow_release() must follow either way.
 */
int flow_run(struct flow *flow);
void flow_release(struct flow *flow);

/* For programs, and for people. */
const char *gap_name(enum gap gap);
const char *gap_text(enum gap gap);
/* For the caller to free. */
char *lane_name(const struct lane *lane);

/* For time.c, which runs the engine and gives each element its time. */
void flow_decode_all(struct flow *flow);
void flow_begin_stretch(struct flow *flow, const struct stretch *stretch);
void flow_take_range(struct flow *flow, const struct element *range);
void flow_take(struct flow *flow, const struct element *element);
void flow_take_marker(struct flow *flow, const struct element *marker);
void flow_end_stretch(struct flow *flow);
/* Once all is decoded. */
void flow_end_threads(struct flow *flow);

/* calls.c. All but the first and the last act on the flow's thread and its lane. */
struct lane *flow_lane(struct flow *flow, struct flow_thread *self);
void flow_open_calls(struct flow *flow, bool called);
/* Those above @depth. */
void flow_close_calls(struct flow *flow, size_t depth, bool finished);
void flow_abandon_calls(struct flow *flow);
/* If it is in a stub: the target will not be shown, so the stub is. */
void flow_keep_stub(struct flow *flow);
void flow_note_slice(struct flow *flow, const struct slice *slice);
/* No instruction of it was seen until @time. */
void flow_pass_time(struct flow *flow, uint64_t time);
/* The thread has gone on to another stack. */
void flow_change_lane(struct flow *flow);
void flow_drop_stack(struct flow *flow, struct stack *stack);

/* select.c */
/* Fails, with the nearest names, if the selection has one that no symbol has. */
int flow_check_names(const struct flow *flow);
bool flow_is_named(struct flow *flow, const struct symbol *function);
/* Whether the recording was to leave out all of this code; @image may be NULL. */
bool capture_hides(const struct capture *capture, const struct image *image,
		   uint64_t address, uint64_t bytes);

/* conclude.c */
enum undecoded {
	UNDECODED_NO_SOURCE,
	UNDECODED_NO_DECODER,
	UNDECODED_NO_SYNC,
	UNDECODED_NO_CODE,
	UNDECODED_DAMAGED,
	NR_UNDECODED,
};

struct share {
	uint64_t bytes;
	uint64_t undecoded[NR_UNDECODED];
	double decoded;
};

struct share flow_share(const struct flow *flow);
/* Adds the member "decoded". */
void share_to_json(json_object *root, const struct share *share);
/* A sentence, for the caller to free. */
char *share_describe(const struct share *share);

/*
 * Says on standard error what could not be decoded. Returns -1, having said
 * why, if that is everything: every stream, or with @need_code, all the code.
 */
int flow_conclude(const struct flow *flow, bool need_code);
/* The same, for what is made of instructions. */
int flow_conclude_code(const struct flow *flow);

#endif /* CST_FLOW_H */
