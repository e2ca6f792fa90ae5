// SPDX-License-Identifier: MIT
/* Follows the elements of each stretch as the thread that they belong to. */
#include "follow.h"

#define NOWHERE SIZE_MAX

struct flow_thread *flow_find_thread(const struct flow *flow, uint32_t tid,
				     const struct source *source)
{
	vec_for_each(item, &flow->threads.buckets[tid % FLOW_THREAD_BUCKETS])
		if ((*item)->thread.tid == tid &&
		    (tid || (*item)->source == source))
			return *item;
	return NULL;
}

static struct flow_thread *add_thread(struct flow *flow, uint32_t tid,
				      const struct source *source)
{
	struct flow_thread *found = allocate(struct flow_thread);

	found->number = flow->threads.count++;
	found->source = tid ? NULL : source;
	found->thread.tid = tid;
	found->thread.stack = allocate(struct stack);
	found->thread.parked = &found->parked;
	found->thread.is_one_task = tid || capture_names_threads(flow->capture);
	found->thread.transfer = TRANSFER_UNKNOWN;
	found->thread.confined = flow->capture->function;
	found->thread.root_address = flow->capture->function_address;
	*vec_push(&flow->threads.buckets[tid % FLOW_THREAD_BUCKETS]) = found;
	return found;
}

struct flow_thread *flow_thread_of(struct flow *flow, uint32_t tid,
				   const struct source *source)
{
	struct flow_thread *found = flow_find_thread(flow, tid, source) ?:
					    add_thread(flow, tid, source);

	found->has_changed = true;
	return found;
}

static void lose(struct flow *flow, enum loss_kind kind, size_t offset,
		 uint64_t amount)
{
	const struct stream *stream = flow->stretch->stream;

	*vec_push(&flow->capture->losses) = (struct loss){
		.kind = kind,
		.amount = amount,
		.buffer = stream->buffer->name,
		.trace_id = (int)stream->trace_id,
		.position = flow->stretch->offset + offset,
		.tid = flow->self->thread.tid,
	};
}

/* Closes the calls that the thread has left, and looks among its new frames. */
static void follow_stack(struct flow *flow, bool finished)
{
	struct stack *stack = flow->self->thread.stack;
	size_t depth;

	flow_close_calls(flow, stack->unchanged, finished);
	if (stack->selected_depth > stack->unchanged)
		stack->selected_depth = 0;
	for (depth = stack->unchanged + 1;
	     flow->part.by_function && !stack->selected_depth &&
	     depth <= stack->frames.count;
	     depth++)
		flow_select_frame(flow, depth);
	stack->unchanged = stack->frames.count;
}

/* Its frame stays whether or not it is selected now. */
static void keep_stub(struct flow *flow)
{
	struct frame *top = stack_top(flow->self->thread.stack);

	if (top && role_of(top->function) == ROLE_STUB)
		top->stays = true;
	flow_keep_stub(flow);
}

/* A return ends its call at once, and not when the thread is next seen. */
static void lose_sight(struct flow *flow, enum transfer how)
{
	struct thread *thread = &flow->self->thread;

	if (thread->transfer != TRANSFER_EXCEPTION &&
	    thread->transfer != TRANSFER_RESUME)
		keep_stub(flow);
	thread_lose_sight(thread, how);
	follow_stack(flow, thread->branch >= BRANCH_RETURN);
}

static void lose_track(struct flow *flow, enum transfer how)
{
	lose_sight(flow, how);
	flow_abandon_calls(flow);
	thread_lose_track(&flow->self->thread, how);
}

/* However many causes meet, there is one gap between two instructions. */
static void open_gap(struct flow *flow, enum gap gap)
{
	struct flow_thread *self = flow->self;

	lose_track(flow, TRANSFER_UNKNOWN);
	if (!self->gap_pending || gap == GAP_LOST)
		self->gap = gap;
	self->gap_pending = true;
}

static void take_thread(struct flow *flow, struct flow_thread *self,
			uint32_t pid)
{
	flow->self = self;
	flow->lane = flow_lane(flow, self);
	self->thread.pid = pid;
	self->name = space_name(flow->view.scope.space) ?: self->name;
	if (pid && self->thread.tid)
		self->thread.parked = &flow_thread_of(flow, pid, NULL)->parked;
}

/* After a change of stretch or thread. */
static void choose(struct flow *flow)
{
	const struct stream *stream = flow->stretch->stream;
	const struct thread *thread = &flow->self->thread;

	flow_end_shortcut(flow);
	flow->part.chosen =
		stream &&
		selection_has_cpu(flow->selection, stream->source->cpu) &&
		selection_has_thread(flow->selection, thread->pid, thread->tid);
}

static inline bool is_selected(const struct flow *flow)
{
	const struct thread *thread = &flow->self->thread;

	return flow->part.chosen && !flow->part.ended &&
	       thread_inside(thread) && flow->now >= flow->part.from &&
	       flow->now <= flow->part.to &&
	       (!flow->part.by_function || thread->stack->selected_depth);
}

bool flow_is_selected(const struct flow *flow)
{
	return is_selected(flow);
}

static inline bool has_ranges(const struct flow *flow)
{
	return flow->capture->has_ranges || flow->capture->has_excludes;
}

static bool is_hidden(struct flow *flow, const struct element *element)
{
	struct place place = {};

	if (!has_ranges(flow))
		return false;
	view_locate(&flow->view, element->address, &place);
	return capture_hides(flow->capture, place.image, place.address,
			     element->type == ELEMENT_RANGE ?
				     element->end - element->address :
				     1);
}

static void open_shortcut(struct flow *flow, const struct arrival *arrival)
{
	const struct stack *stack = flow->self->thread.stack;
	const struct symbol *function = arrival->function;
	const struct lane *lane = flow->lane;
	size_t depth = stack->frames.count;
	struct interior interior;

	if (function && lane->calls.count &&
	    vec_last(&lane->calls)->depth == depth &&
	    stack_at(stack, depth)->function == function &&
	    !(depth == stack->selected_depth && stack->selected_inlined) &&
	    !flow->selection->until && !has_ranges(flow) &&
	    (function->bytes || !flow->capture->function_address)) {
		interior = view_interior(&flow->view, arrival->address,
					 function, arrival->offset);
		flow->cursor.shortcut = (struct shortcut){
			function, interior.start, interior.bytes,
			flow_follows_inlined(flow, function)
		};
	}
}

void flow_show_gap(struct flow *flow, bool filtered)
{
	struct flow_thread *self = flow->self;

	if (self->seen && (self->gap_pending || filtered))
		NOTIFY(flow, gap, self->gap_pending ? self->gap : GAP_FILTERED);
	self->seen = true;
	self->gap_pending = false;
}

static void show_arrival(struct flow *flow, const struct element *element,
			 const struct arrival *arrival, bool was_hidden)
{
	struct flow_thread *self = flow->self;

	flow_show_gap(flow, arrival->filtered || was_hidden);
	flow_open_calls(flow, arrival->entered);
	if (arrival->reentered && flow->capture->function_has_stops &&
	    !self->reentry_reported) {
		lose(flow, LOSS_REENTERED, element->offset, CST_AMOUNT_UNKNOWN);
		self->reentry_reported = true;
	}
	open_shortcut(flow, arrival);
}

/* Time in hidden code is added up until a call ends, so that it makes few waits. */
static void follow_arrival(struct flow *flow, const struct element *element,
			   const struct arrival *arrival)
{
	const struct stack *stack = flow->self->thread.stack;
	const struct lane *lane = flow->lane;

	if (stack->lane != lane ||
	    (lane->calls.count &&
	     vec_last(&lane->calls)->depth > stack->unchanged))
		flow_pass_time(flow, element->time);
	if (unlikely(stack->lane != lane))
		flow_change_lane(flow);
	if (unlikely(arrival->dropped))
		flow_drop_stack(flow, arrival->dropped);
	if (arrival->function && unlikely(arrival->function->image->awaits_use))
		((struct image *)arrival->function->image)->awaits_use = false;
	flow->totals.nr_unsure += arrival->unsure;
	follow_stack(flow, stack->unchanged >= stack->floor);
}

/* An excerpt begins at a sync point, so it has calls too that were not to be kept. */
static void enter_root(struct flow *flow, const struct element *element)
{
	const struct slice *slice = flow->stretch->slice;
	struct stack *stack = flow->self->thread.stack;
	struct excerpt_entry *entry = &flow->entry;

	entry->ordinal = entry->offset == element->offset ? entry->ordinal + 1 :
							    1;
	entry->offset = element->offset;
	if (slice && slice->excerpt &&
	    stack->root_depth == stack->frames.count &&
	    !excerpt_has(slice->excerpt, entry))
		stack->root_depth = 0;
}

static void number_call(struct flow *flow, const struct symbol *function)
{
	const struct thread *thread = &flow->self->thread;

	if (!thread_inside(thread))
		return;
	if (flow->seek.indexer)
		index_count_call(flow, function, false);
	if (!(flow->part.by_function || flow->selection->numbered.count) ||
	    !(flow_naming(flow, function) & NAMING_NUMBERED))
		return;
	flow->cursor.serial = flow_count_call(flow);
	stack_top(thread->stack)->is_wanted = flow->cursor.serial ==
					      flow->part.wanted_serial;
}

static const struct symbol *arrive(struct flow *flow,
				   const struct element *element)
{
	struct flow_thread *self = flow->self;
	struct thread *thread = &self->thread;
	bool was_hidden = self->hidden, was_selected = is_selected(flow);
	bool hidden = is_hidden(flow, element);
	struct arrival arrival;

	if (hidden || element->type == ELEMENT_NO_CODE)
		keep_stub(flow);
	if (!hidden)
		flow_pass_time(flow, element->time);
	arrival = thread_arrive(thread, &flow->view, element->address,
				&flow->cursor.ahead);
	/* An exception belongs with the instruction before it. */
	if (element->type != ELEMENT_EXCEPTION)
		self->hidden = hidden;
	hidden |= self->hidden;
	flow->offset = element->offset;
	flow->cursor.serial = 0;
	if (arrival.entered && arrival.function) {
		if (unlikely(arrival.function->is_root))
			enter_root(flow, element);
		if (!hidden)
			number_call(flow, arrival.function);
	}
	if (arrival.branched && was_selected && !was_hidden && !hidden)
		NOTIFY(flow, branch, thread->from, element->address);
	follow_arrival(flow, element, &arrival);
	self->has_run |= !hidden && thread_inside(thread);
	flow->part.ended |= was_selected && flow->selection->until &&
			    element->address == flow->selection->until;
	if (!is_selected(flow))
		flow_abandon_calls(flow);
	else if (!hidden)
		show_arrival(flow, element, &arrival, was_hidden);
	return arrival.function;
}

static void count_absence(struct flow *flow, uint64_t address)
{
	const struct image *image = view_missing(&flow->view, address);
	bool selected = is_selected(flow);

	flow->capture->nr_absences += selected ||
				      flow->selection->functions.count;
	vec_for_each(absence, &flow->totals.absences) {
		if (absence->image == image && absence->selected == selected) {
			absence->count++;
			return;
		}
	}
	/* The selected function may be in the very code that is missing. */
	if (selected || flow->selection->functions.count)
		*vec_push(&flow->totals.absences) =
			(struct absence){ image, address, 1, selected };
}

void flow_show(struct flow *flow, const struct element *element,
	       const struct symbol *function)
{
	if (flow->self->hidden && element->type != ELEMENT_TIMESTAMP)
		return;
	if (element->type == ELEMENT_NO_CODE)
		count_absence(flow, element->address);
	if (!is_selected(flow))
		return;
	if (element->type == ELEMENT_RANGE)
		flow_spend(flow, element->number, element->duration);
	flow->totals.stm_data_packets += element->type == ELEMENT_STM_DATA ||
					 element->type == ELEMENT_HARDWARE;
	NOTIFY(flow, element, element, function);
}

static void end_absence(struct flow *flow, size_t offset)
{
	if (offset > flow->cursor.without_code_from)
		flow->totals.bytes_without_code +=
			offset - flow->cursor.without_code_from;
	flow->cursor.without_code_from = NOWHERE;
}

static void take_context(struct flow *flow, const struct element *element)
{
	const struct thread_name *name =
		element->type == ELEMENT_CONTEXT && element->has_id ?
			capture_enter_thread(flow->capture, element->number,
					     &flow->view) :
			NULL;

	if (name && name->tid != flow->self->thread.tid) {
		lose_sight(flow, TRANSFER_HIDDEN);
		take_thread(flow, flow_thread_of(flow, name->tid, NULL),
			    name->pid);
		choose(flow);
	}
}

void flow_take_range(struct flow *flow, const struct element *range)
{
	struct thread *thread = &flow->self->thread;
	const struct symbol *function;

	flow->now = MAX(flow->lane->time, range->time);
	if (likely(shortcut_has(&flow->cursor.shortcut, range->address) &&
		   flow->now == flow->lane->time && flow->now <= flow->part.to)) {
		if (flow->observer->branch &&
		    thread->transfer == TRANSFER_BRANCH)
			flow->observer->branch(flow, thread->from,
					       range->address);
		function = flow->cursor.shortcut.function;
		if (likely(!flow->cursor.shortcut.has_inlined)) {
			flow_spend(flow, range->number, range->duration);
			NOTIFY(flow, element, range, function);
		} else {
			flow_show_inlined(flow, range, function);
		}
	} else {
		flow_end_shortcut(flow);
		end_absence(flow, range->offset);
		function = arrive(flow, range);
		if (!flow->self->hidden && flow_follows_inlined(flow, function))
			flow_show_inlined(flow, range, function);
		else
			flow_show(flow, range, function);
	}
	thread_leave_range(thread, range);
	flow->cursor.steady = flow->cursor.shortcut.bytes &&
			      !flow->cursor.shortcut.has_inlined;
	if (range->branch > BRANCH_INDIRECT_JUMP)
		flow->cursor.shortcut.bytes = 0;
}

/*
 * After a branch, its return address is where that was going. After any other instruction
 * it is just the next address, which can be another function's and never run.
 */
static void take_exception(struct flow *flow, const struct element *exception)
{
	struct thread *thread = &flow->self->thread;
	const struct symbol *function = NULL;

	if (exception->address && thread->transfer != TRANSFER_NONE)
		function = arrive(flow, exception);
	flow_show(flow, exception, function);
	flow->self->interrupted = exception_is_interrupt(exception->number);
	thread_take_exception(thread, exception->address);
}

static void take_trace_on(struct flow *flow)
{
	enum transfer transfer = flow->self->thread.transfer;

	/* Between two windows of a strobe, or from a stop to a start, the stack can change in any way. */
	if (flow->capture->strobed)
		open_gap(flow, GAP_PAUSED);
	else if (flow->capture->has_start_stop &&
		 (transfer == TRANSFER_NONE || transfer == TRANSFER_BRANCH))
		lose_track(flow, TRANSFER_HIDDEN);
	else
		lose_sight(flow, TRANSFER_HIDDEN);
}

void flow_take(struct flow *flow, const struct element *element)
{
	flow->offset = element->offset;
	flow->now = MAX(flow->lane->time, element->time);
	switch (element->type) {
	case ELEMENT_EXCEPTION:
		take_exception(flow, element);
		break;
	case ELEMENT_EXCEPTION_RETURN:
		flow_show(flow, element, NULL);
		thread_return_from_exception(&flow->self->thread);
		follow_stack(flow, true);
		break;
	case ELEMENT_NO_CODE:
		flow->cursor.without_code_from =
			MIN(flow->cursor.without_code_from, element->offset);
		flow_show(flow, element, arrive(flow, element));
		lose_sight(flow, TRANSFER_UNKNOWN);
		break;
	case ELEMENT_TRACE_ON:
		take_trace_on(flow);
		break;
	case ELEMENT_OVERFLOW:
		lose(flow, LOSS_OVERFLOW, element->offset, CST_AMOUNT_UNKNOWN);
		open_gap(flow, GAP_LOST);
		break;
	case ELEMENT_BAD_TRACE:
		end_absence(flow, element->offset);
		lose(flow, LOSS_BAD_TRACE, element->offset, element->number);
		open_gap(flow, GAP_LOST);
		break;
	default:
		take_context(flow, element);
		if (!flow->cursor.markers_interleaved)
			flow_show(flow, element, NULL);
	}
	if (element->type != ELEMENT_TIMESTAMP)
		flow_end_shortcut(flow);
}

/* Whether code was asked for, or ran in a file that the user gave, is told by the stacks. */
bool flow_only_counts(const struct flow *flow)
{
	const struct capture *capture = flow->capture;

	vec_for_each(image, &capture->images)
		if ((*image)->awaits_use)
			return false;
	return flow->counts_suffice && !capture->function &&
	       !has_ranges(flow) && !capture->splits.count;
}

void flow_count_instructions(struct flow *flow, uint64_t number, size_t offset)
{
	flow->totals.instructions += number;
	end_absence(flow, offset);
}

void flow_count(struct flow *flow, const struct element *element)
{
	if (element->type == ELEMENT_RANGE) {
		flow_count_instructions(flow, element->number, element->offset);
	} else if (element->type == ELEMENT_NO_CODE) {
		flow->cursor.without_code_from =
			MIN(flow->cursor.without_code_from, element->offset);
		count_absence(flow, element->address);
	} else if (element->type != ELEMENT_EXCEPTION) {
		flow_take(flow, element);
	}
}

/* It does not say which thread wrote it, so only its time selects it. */
void flow_take_marker(struct flow *flow, const struct element *marker)
{
	if (marker->time < flow->part.from || marker->time > flow->part.to ||
	    (flow->part.by_function && !flow->self->thread.stack->selected_depth))
		return;
	flow->totals.stm_data_packets++;
	NOTIFY(flow, element, marker, NULL);
}

static void drop_parked(struct flow *flow, struct parked *parked)
{
	vec_for_each(stack, parked)
		flow_drop_stack(flow, *stack);
	release(parked->items);
	*parked = (struct parked){};
}

static void bear_child(struct flow *flow, uint32_t tid)
{
	struct flow_thread *parent = flow->self;
	struct flow_thread *child = flow_thread_of(flow, tid, NULL);

	if (child == parent)
		return;
	/* The ID may have been another thread's. */
	flow->self = child;
	flow->lane = flow_lane(flow, child);
	flow_abandon_calls(flow);
	flow->self = parent;
	flow->lane = flow_lane(flow, parent);
	thread_inherit(&child->thread, &parent->thread);
	child->seen = false;
	child->has_run = false;
	child->inherited = true;
}

static void begin_slice(struct flow *flow, const struct slice *slice)
{
	const struct cst_record_slice *is = &slice->is;
	struct flow_thread *self = flow->self;
	struct thread *thread = &self->thread;

	/* A new process has a copy of its parent's stack, but a new thread has its own. */
	if (self->inherited && is->pid != is->tid)
		thread->stack->floor = thread->stack->frames.count;
	self->inherited = false;
	if (slice->excerpt && (slice->excerpt->flags & EXCERPT_FRESH)) {
		flow_abandon_calls(flow);
		thread_forget(thread);
		thread->transfer = TRANSFER_HIDDEN;
		thread->epoch = 0;
	} else if (is->flags & CST_SLICE_AFTER_LOSS) {
		flow->cursor.lost_epoch = is->epoch;
		open_gap(flow, GAP_LOST);
	}
	if (thread->epoch && thread->epoch != is->epoch)
		open_gap(flow, thread->epoch < flow->cursor.lost_epoch ?
				       GAP_LOST :
				       GAP_PAUSED);
	if (is->flags & CST_SLICE_EXEC) {
		flow_abandon_calls(flow);
		drop_parked(flow, thread->parked);
		thread_forget(thread);
	}
	thread->epoch = is->epoch;
	if (flow->knows_off && !(is->flags & CST_SLICE_HELD))
		flow_note_slice(flow, slice);
	if (is->child_tid)
		bear_child(flow, is->child_tid);
}

void flow_begin_stretch(struct flow *flow, const struct stretch *stretch)
{
	const struct slice *slice = stretch->slice;
	const struct source *source =
		stretch->stream ? stretch->stream->source : NULL;
	struct flow_thread *self =
		flow_thread_of(flow, slice ? slice->is.tid : 0, source);

	flow->stretch = stretch;
	flow->offset = 0;
	flow->entry = (struct excerpt_entry){};
	flow->cursor.without_code_from = NOWHERE;
	flow->view = (struct view){ stretch_scope(stretch, flow->capture) };
	take_thread(flow, self, slice ? slice->is.pid : self->thread.pid);
	if (slice)
		begin_slice(flow, slice);
	/* The entry of the --function may be among what was lost. Whole CPUs have no filter. */
	if (((stretch->cut_before && !self->has_run) || !slice) &&
	    (flow->capture->function_address ||
	     (get_number(flow->capture->session, "flags") & CST_SESSION_PROCESS)))
		self->thread.stack->assume_inside = true;
	if (stretch->cut_before || !slice)
		open_gap(flow, GAP_LOST);
	choose(flow);
}

void flow_end_stretch(struct flow *flow)
{
	struct thread *thread = &flow->self->thread;

	flow->offset = flow->stretch->bytes;
	end_absence(flow, flow->stretch->bytes);
	if (flow->stretch->cut_after) {
		open_gap(flow, GAP_LOST);
	} else if (thread->is_one_task && thread->transfer <= TRANSFER_BRANCH) {
		thread_switch_out(thread);
		follow_stack(flow, true);
	}
}

void flow_end_threads(struct flow *flow)
{
	size_t bucket;

	flow->is_over = true;
	flow_for_each_thread(item, bucket, flow) {
		flow->self = *item;
		flow->lane = flow_lane(flow, *item);
		lose_sight(flow, TRANSFER_UNKNOWN);
		drop_parked(flow, &(*item)->parked);
		flow_drop_stack(flow, (*item)->thread.stack);
	}
}
