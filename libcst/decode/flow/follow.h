/* SPDX-License-Identifier: MIT */
/* What the files of a flow call of each other. */
#ifndef CST_FOLLOW_H
#define CST_FOLLOW_H

#include "flow.h"

#define NOTIFY(flow, event, ...)                                    \
	do {                                                        \
		if ((flow)->observer->event)                        \
			(flow)->observer->event(flow, __VA_ARGS__); \
	} while (0)

/*
 * run.c. A scout is a pass that tells nobody, over the flow's own streams and from where that
 * will begin. The second function also frees it, and undoes what it did to the capture.
 */
struct flow *flow_new_scout(const struct flow *flow,
			    const struct selection *selection);
void flow_run_scout(struct flow *scout);

/* For stretches.c, which runs the engine, and time.c, which gives each element its time. */
void flow_decode_all(struct flow *flow);
void flow_begin_stretch(struct flow *flow, const struct stretch *stretch);
void flow_take_range(struct flow *flow, const struct element *range);
void flow_take(struct flow *flow, const struct element *element);
/* In place of those two, where the flow needs neither stacks nor times. */
bool flow_only_counts(const struct flow *flow);
void flow_count(struct flow *flow, const struct element *element);
void flow_count_instructions(struct flow *flow, uint64_t number, size_t offset);
void flow_take_marker(struct flow *flow, const struct element *marker);
void flow_end_stretch(struct flow *flow);
/* Once all is decoded. */
void flow_end_threads(struct flow *flow);

/* After anything that may have changed the stack, or what is selected. */
static inline void flow_end_shortcut(struct flow *flow)
{
	flow->cursor.shortcut.bytes = 0;
	flow->cursor.steady = false;
}

/* plain.c: for a steady flow. Takes as many of the waiters as it can, and returns their number. */
size_t flow_take_plain(struct flow *flow, const struct waiter *first,
		       const struct waiter *end);

static inline void flow_spend(struct flow *flow, uint64_t instructions,
			      uint64_t duration)
{
	double blur =
		(double)(int64_t)duration * (double)(int64_t)flow->resolution;
	struct cost *own = &flow->self->spent;
	struct lane *lane = flow->lane;

	flow->totals.instructions += instructions;
	own->instructions += instructions;
	own->time += duration;
	own->blur += blur;
	lane->spent.instructions += instructions;
	lane->spent.time += duration;
	lane->spent.blur += blur;
	lane->time += duration;
	lane->resolution = flow->resolution;
}

/* calls.c. All but the first and the last act on the flow's thread and its lane. */
struct lane *flow_lane(struct flow *flow, struct flow_thread *self);
void flow_open_call(struct flow *flow, const struct call *call);
void flow_close_call(struct flow *flow, bool finished);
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

/* flow.c. Trace without a thread is followed by its @source. The second makes one if it must. */
struct flow_thread *flow_find_thread(const struct flow *flow, uint32_t tid,
				     const struct source *source);
struct flow_thread *flow_thread_of(struct flow *flow, uint32_t tid,
				   const struct source *source);
bool flow_is_selected(const struct flow *flow);
/* Tells the observer of a gap that came before, if there was one. */
void flow_show_gap(struct flow *flow, bool filtered);
/* Counts an element, and tells the observer, if it is selected. */
void flow_show(struct flow *flow, const struct element *element,
	       const struct symbol *function);

/* inlined.c */

/* Makes this the stack's first selected frame, if the selection has it or a copy in it. */
void flow_select_frame(struct flow *flow, size_t depth);
bool flow_follows_inlined(const struct flow *flow,
			  const struct symbol *function);
/* In place of flow_show(), for a range of the function on top of the stack. */
void flow_show_inlined(struct flow *flow, const struct element *range,
		       const struct symbol *function);
/* Opens those calls of the frame's copies that are not open. @entered has a bit for each new one. */
void flow_open_inlined(struct flow *flow, size_t depth, uint64_t entered);

#endif /* CST_FOLLOW_H */
