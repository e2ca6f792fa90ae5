// SPDX-License-Identifier: MIT
/*
 * The calls that the observer is told of, and what each one took.
 *
 * A lane's clock moves only through the sums in its @spent, and a call takes the
 * difference of those between its entry and its end. So the parts of a call add up to
 * its elapsed time, and every view, which gets the same calls, agrees with every other.
 */
#include "follow.h"

/* The record of a hold can be this much older than the clock says the thread's last instruction is. */
#define HOLD_SLACK_NS 2000

struct lane *flow_lane(struct flow *flow, struct flow_thread *self)
{
	struct stack *stack = self->thread.stack;

	if (likely(stack->lane))
		return stack->lane;
	stack->lane = allocate(struct lane);
	stack->lane->number = flow->threads.nr_lanes++;
	stack->lane->thread = self;
	stack->lane->coroutine = self->nr_lanes++;
	return stack->lane;
}

void flow_open_call(struct flow *flow, const struct call *call)
{
	struct call *opened = vec_push(&flow->lane->calls);

	*opened = *call;
	flow->lane->leading = false;
	flow->self->calls += call->called && !call->inlined;
	NOTIFY(flow, enter, opened);
}

void flow_close_call(struct flow *flow, bool finished)
{
	struct lane *lane = flow->lane;
	struct call *call = &lane->calls.items[--lane->calls.count];

	call->total = cost_less(&lane->spent, &call->total);
	call->own = cost_less(&call->total, &call->own);
	call->finished = finished;
	call->resolution = MAX(call->resolution, lane->resolution);
	if (lane->calls.count)
		cost_add(&call[-1].own, &call->total);
	NOTIFY(flow, leave, call);
}

void flow_close_calls(struct flow *flow, size_t depth, bool finished)
{
	const struct lane *lane = flow->lane;

	while (lane->calls.count && vec_last(&lane->calls)->depth > depth)
		flow_close_call(flow, finished);
}

void flow_keep_stub(struct flow *flow)
{
	struct stack *stack = flow->self->thread.stack;
	struct lane *lane = flow->lane;

	if (!lane->leading)
		return;
	if (lane == stack->lane && lane->lead.depth <= stack->frames.count)
		stack_at(stack, lane->lead.depth)->stays = true;
	flow_open_call(flow, &lane->lead);
}

void flow_abandon_calls(struct flow *flow)
{
	flow_keep_stub(flow);
	flow_close_calls(flow, 0, false);
}

static bool is_left_out(const struct flow *flow, const struct symbol *function)
{
	return (flow->capture->has_ranges || flow->capture->has_excludes) &&
	       capture_hides(flow->capture, function->image, function->address,
			     function->bytes ?: 1);
}

/* A stub's call waits as the lane's lead, and becomes the call of its target. */
static void open_frame(struct flow *flow, const struct frame *frame,
		       size_t depth, bool called)
{
	struct lane *lane = flow->lane;
	struct call call = {
		.function = frame->function,
		.depth = depth,
		.return_address = frame->return_address,
		.number = called ? flow_number_of(flow, flow->cursor.serial) : 0,
		.called = called,
		.by_jump = frame->by_jump,
		.began = lane->leading ? lane->lead.began : lane->time,
		.total = lane->leading ? lane->lead.total : lane->spent,
		.resolution = flow->resolution,
	};

	if (role_of(frame->function) != ROLE_STUB || frame->stays) {
		flow_open_call(flow, &call);
	} else if (!lane->leading) {
		lane->lead = call;
		lane->leading = true;
	}
}

void flow_open_calls(struct flow *flow, bool called)
{
	const struct stack *stack = flow->self->thread.stack;
	const struct lane *lane = flow->lane;
	size_t top = stack->frames.count;
	size_t depth = lane->calls.count ?
			       vec_last(&lane->calls)->depth + 1 :
			       MAX(MAX(stack->selected_depth, stack->root_depth),
				   stack->floor + 1);
	const struct frame *frame;

	for (; depth <= top; depth++) {
		frame = stack_at(stack, depth);
		if (!frame->function ||
		    (depth < top && is_left_out(flow, frame->function)))
			continue;
		if (depth != stack->selected_depth || !stack->selected_inlined)
			open_frame(flow, frame, depth, called && depth == top);
		/* Those of the top frame depend on its next instruction. */
		if (frame->inlined && depth < top)
			flow_open_inlined(flow, depth, 0);
	}
}

static void spend_wait(struct flow *flow, struct cost *wait, bool by_thread)
{
	struct lane *lane = flow->lane;

	if (lane->calls.count || lane->leading) {
		if (by_thread)
			cost_add(&flow->self->spent, wait);
		NOTIFY(flow, wait, wait);
	}
	cost_add(&lane->spent, wait);
	lane->time += cost_elapsed(wait);
}

static const struct absence_record *next_absence(const struct flow *flow)
{
	const struct absence_records *all = &flow->capture->absences;
	const struct flow_thread *self = flow->self;

	if (self->next_absence == all->count ||
	    all->items[self->next_absence].is.tid != self->thread.tid)
		return NULL;
	return &all->items[self->next_absence];
}

/* A hold before the lane's last instruction was in traced code, and has been counted as that. */
static uint64_t take_holds(struct flow *flow, uint64_t until)
{
	const struct absence_record *record;
	uint64_t time, held = 0;

	while ((record = next_absence(flow))) {
		time = clock_time_of_ns(&flow->clock, record->time_ns);
		flow->self->next_absence_time = time;
		if (time > until)
			return held;
		if (time + HOLD_SLACK_NS >= flow->lane->time)
			held += record->is.held_ns;
		flow->self->next_absence++;
	}
	flow->self->next_absence_time = UINT64_MAX;
	return held;
}

void flow_pass_time(struct flow *flow, uint64_t time)
{
	struct flow_thread *self = flow->self;
	struct lane *lane = flow->lane;
	uint64_t end = MIN(time, flow->part.to),
		 span = end - MIN(end, lane->time);
	struct cost wait = {};

	if (flow->knows_off) {
		wait.held = take_holds(flow, MAX(time, self->slice_began));
		/* All of an interrupt is cst's if it led to a hold, with the way in and out. */
		if (wait.held && self->interrupted)
			wait.held = MAX(wait.held, span - MIN(span, self->off));
		wait.held = MIN(wait.held, span);
		wait.off = wait.held + MIN(self->off, span - wait.held);
		self->off = 0;
		self->interrupted = false;
	}
	wait.untraced = span - wait.off;
	if (span)
		spend_wait(flow, &wait, true);
	lane->time = MAX(lane->time, time);
}

void flow_change_lane(struct flow *flow)
{
	uint64_t now = flow->lane->time, end = MIN(now, flow->part.to);
	struct lane *lane = flow_lane(flow, flow->self);

	flow_keep_stub(flow);
	flow->lane = lane;
	if (end > lane->time)
		spend_wait(flow, &(struct cost){ .off = end - lane->time },
			   false);
	lane->time = MAX(lane->time, now);
}

static int compare_absence(const struct absence_record *record, uint32_t tid,
			   uint64_t time_ns)
{
	return COMPARE(record->is.tid, tid) ?: COMPARE(record->time_ns, time_ns);
}

void flow_note_slice(struct flow *flow, const struct slice *slice)
{
	const struct absence_records *all = &flow->capture->absences;
	struct flow_thread *self = flow->self;
	uint32_t tid = slice->is.tid;
	size_t i = vec_search(record, all,
			      compare_absence(record, tid, slice->begin_ns) < 0);

	if (!self->slice_ended_ns)
		self->next_absence = i;
	else if (i < all->count &&
		 !compare_absence(&all->items[i], tid, slice->begin_ns))
		self->off += all->items[i].is.off_ns;
	else
		self->off += slice->begin_ns -
			     MIN(slice->begin_ns, self->slice_ended_ns);
	self->next_absence_time = 0;
	self->slice_began = clock_time_of_ns(&flow->clock, slice->begin_ns);
	self->slice_ended_ns = slice->end_ns;
}

void flow_drop_stack(struct flow *flow, struct stack *stack)
{
	struct lane *running = flow->lane;

	if (stack->lane) {
		flow->lane = stack->lane;
		flow_abandon_calls(flow);
		flow->lane = running;
		release(stack->lane->calls.items);
		release(stack->lane);
	}
	stack_free(stack);
}

char *lane_name(const struct lane *lane)
{
	const struct flow_thread *self = lane->thread;
	char *name, *thread = self->thread.tid ?
				      format("thread %u", self->thread.tid) :
				      format("%s", self->source ?
							   self->source->name :
							   "no thread");

	if (!lane->coroutine)
		return thread;
	name = format("%s, stack %zu", thread, lane->coroutine + 1);
	release(thread);
	return name;
}
