// SPDX-License-Identifier: MIT
/* Follows the elements of each stretch as the thread that they belong to. */
#include "flow.h"
#include "numbers.h"
#include "rewrite.h"

#define NOWHERE SIZE_MAX

#define NOTIFY(flow, event, ...)                                    \
	do {                                                        \
		if ((flow)->observer->event)                        \
			(flow)->observer->event(flow, __VA_ARGS__); \
	} while (0)

static struct flow_thread *thread_of(struct flow *flow, uint32_t tid,
				     const struct source *source)
{
	__auto_type bucket = &flow->threads[tid % FLOW_THREAD_BUCKETS];
	struct flow_thread *found;

	if (tid)
		source = NULL;
	vec_for_each(item, bucket)
		if ((*item)->thread.tid == tid && (*item)->source == source)
			return *item;
	found = allocate(struct flow_thread);
	found->number = flow->nr_threads++;
	found->source = source;
	found->thread.tid = tid;
	found->thread.transfer = TRANSFER_UNKNOWN;
	found->thread.confined = flow->capture->function;
	found->thread.root_address = flow->capture->function_address;
	*vec_push(bucket) = found;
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

static inline void close_frames(struct flow *flow, size_t depth)
{
	struct flow_thread *self = flow->self;

	while (self->open.count && vec_last(&self->open)->depth > depth) {
		self->open.count--;
		NOTIFY(flow, leave, self->open.items[self->open.count].function);
	}
}

/* However many causes meet, there is one gap between two instructions. */
static void open_gap(struct flow *flow, enum gap gap)
{
	struct flow_thread *self = flow->self;

	close_frames(flow, 0);
	thread_lose_track(&self->thread, TRANSFER_UNKNOWN);
	if (!self->gap_pending || gap == GAP_LOST)
		self->gap = gap;
	self->gap_pending = true;
}

/* After a change of stretch or thread. */
static void choose(struct flow *flow)
{
	const struct stream *stream = flow->stretch->stream;
	const struct thread *thread = &flow->self->thread;

	flow->calm.bytes = 0;
	flow->chosen =
		stream &&
		selection_has_cpu(flow->selection, stream->source->cpu) &&
		selection_has_thread(flow->selection, thread->pid, thread->tid);
}

static inline bool is_selected(const struct flow *flow)
{
	const struct flow_thread *self = flow->self;

	return flow->chosen && !flow->ended && thread_inside(&self->thread) &&
	       self->time >= flow->from && self->time <= flow->to &&
	       (!flow->selection->functions.count || self->selected_depth);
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

/* Closes the frames that the thread has left, and looks among its new ones. */
static void follow_stack(struct flow *flow)
{
	struct flow_thread *self = flow->self;
	struct thread *thread = &self->thread;
	const struct symbol *function;
	size_t depth;

	close_frames(flow, thread->unchanged);
	if (self->selected_depth > thread->unchanged)
		self->selected_depth = 0;
	for (depth = thread->unchanged;
	     flow->selection->functions.count && !self->selected_depth &&
	     depth < thread->stack.count;
	     depth++) {
		function = thread->stack.items[depth].function;
		if (function && flow_is_named(flow, function))
			self->selected_depth = depth + 1;
	}
	thread->unchanged = thread->stack.count;
}

static void open_frames(struct flow *flow, bool called)
{
	struct flow_thread *self = flow->self;
	const struct thread *thread = &self->thread;
	size_t depth =
		self->open.count ?
			vec_last(&self->open)->depth + 1 :
			MAX(MAX(self->selected_depth, thread->root_depth), 1);
	const struct symbol *function;

	for (; depth <= thread->stack.count; depth++) {
		function = thread->stack.items[depth - 1].function;
		if (!function ||
		    (depth < thread->stack.count && has_ranges(flow) &&
		     capture_hides(flow->capture, function->image,
				   function->address, function->bytes ?: 1)))
			continue;
		NOTIFY(flow, enter, function,
		       called && depth == thread->stack.count);
		*vec_push(&self->open) = (struct open_frame){ function, depth };
	}
}

static const struct symbol *arrive(struct flow *flow,
				   const struct element *element)
{
	struct flow_thread *self = flow->self;
	struct thread *thread = &self->thread;
	bool was_hidden = self->hidden, was_selected = is_selected(flow);
	struct arrival arrival =
		thread_arrive(thread, &flow->view, element->address);

	/* An exception belongs with the instruction before it. */
	if (element->type != ELEMENT_EXCEPTION)
		self->hidden = is_hidden(flow, element);
	if (arrival.branched && was_selected && !was_hidden && !self->hidden &&
	    !(element->type == ELEMENT_EXCEPTION && is_hidden(flow, element)))
		NOTIFY(flow, branch, thread->from, element->address);
	follow_stack(flow);
	flow->ended |= was_selected && flow->selection->until &&
		       element->address == flow->selection->until;
	if (!is_selected(flow)) {
		close_frames(flow, 0);
		return arrival.function;
	}
	if (self->hidden ||
	    (element->type == ELEMENT_EXCEPTION && is_hidden(flow, element)))
		return arrival.function;

	if (self->seen && (self->gap_pending || arrival.filtered || was_hidden))
		NOTIFY(flow, gap, self->gap_pending ? self->gap : GAP_FILTERED);
	self->seen = true;
	self->gap_pending = false;
	open_frames(flow, arrival.entered);
	if (arrival.reentered && flow->capture->function_has_stops &&
	    !self->reentry_reported) {
		lose(flow, LOSS_REENTERED, element->offset, CST_AMOUNT_UNKNOWN);
		self->reentry_reported = true;
	}
	/* A jump to the entry has a meaning of its own. */
	if (arrival.function && self->open.count &&
	    vec_last(&self->open)->depth == thread->stack.count &&
	    vec_last(&self->open)->function == arrival.function &&
	    arrival.function->bytes && !flow->selection->until &&
	    !has_ranges(flow))
		flow->calm =
			(struct calm){ arrival.function,
				       element->address - arrival.offset + 1,
				       arrival.function->bytes - 1 };
	return arrival.function;
}

static void count(struct stream *stream, const struct element *element)
{
	stream->exceptions += element->type == ELEMENT_EXCEPTION;
	stream->timestamps += element->type == ELEMENT_TIMESTAMP;
	stream->stm_data_packets += element->type == ELEMENT_STM_DATA;
}

static void count_absence(struct flow *flow, uint64_t address)
{
	const struct image *image = view_missing(&flow->view, address);
	bool selected = is_selected(flow);

	flow->capture->nr_absences += selected ||
				      flow->selection->functions.count;
	vec_for_each(absence, &flow->absences) {
		if (absence->image == image && absence->selected == selected) {
			absence->count++;
			return;
		}
	}
	/* The selected function may be in the very code that is missing. */
	if (selected || flow->selection->functions.count)
		*vec_push(&flow->absences) =
			(struct absence){ image, address, 1, selected };
}

static void show(struct flow *flow, const struct element *element,
		 const struct symbol *function)
{
	if (flow->self->hidden && element->type != ELEMENT_TIMESTAMP)
		return;
	if (element->type == ELEMENT_NO_CODE)
		count_absence(flow, element->address);
	if (!is_selected(flow))
		return;
	if (element->type == ELEMENT_RANGE)
		flow->instructions += element->number;
	flow->stm_data_packets += element->type == ELEMENT_STM_DATA ||
				  element->type == ELEMENT_HARDWARE;
	NOTIFY(flow, element, element, function);
}

static void end_absence(struct flow *flow, size_t offset)
{
	if (offset > flow->without_code_from)
		flow->bytes_without_code += offset - flow->without_code_from;
	flow->without_code_from = NOWHERE;
}

static void take_context(struct flow *flow, const struct element *element)
{
	const struct thread_name *name =
		element->type == ELEMENT_CONTEXT && element->has_id ?
			capture_enter_thread(flow->capture, element->number,
					     &flow->view) :
			NULL;

	if (name && name->tid != flow->self->thread.tid) {
		thread_lose_track(&flow->self->thread, TRANSFER_HIDDEN);
		flow->self = thread_of(flow, name->tid, NULL);
		flow->self->thread.pid = name->pid;
		flow->self->time = MAX(flow->self->time, element->time);
		choose(flow);
	}
}

void flow_take_range(struct flow *flow, const struct element *range)
{
	struct stream *stream = flow->stretch->stream;
	struct flow_thread *self = flow->self;
	struct thread *thread = &self->thread;

	stream->ranges++;
	stream->branches += range->branch != BRANCH_NONE;
	stream->instructions += range->number;
	self->time = MAX(self->time, range->time);
	if (likely(calm_has(&flow->calm, range->address) &&
		   self->time <= flow->to)) {
		if (flow->observer->branch &&
		    thread->transfer == TRANSFER_BRANCH)
			flow->observer->branch(flow, thread->from,
					       range->address);
		flow->instructions += range->number;
		NOTIFY(flow, element, range, flow->calm.function);
	} else {
		flow->calm.bytes = 0;
		end_absence(flow, range->offset);
		show(flow, range, arrive(flow, range));
	}
	thread_leave_range(thread, range);
	if (range->branch > BRANCH_INDIRECT_JUMP)
		flow->calm.bytes = 0;
	self->time = MAX(self->time, range->time + range->duration);
}

void flow_take(struct flow *flow, const struct element *element)
{
	struct flow_thread *self = flow->self;
	struct thread *thread = &self->thread;

	count(flow->stretch->stream, element);
	self->time = MAX(self->time, element->time);
	switch (element->type) {
	case ELEMENT_EXCEPTION:
		/* Its return address is where the last branch was going. */
		show(flow, element,
		     element->address ? arrive(flow, element) : NULL);
		thread_take_exception(thread, element->address);
		break;
	case ELEMENT_EXCEPTION_RETURN:
		show(flow, element, NULL);
		thread_return_from_exception(thread);
		break;
	case ELEMENT_NO_CODE:
		flow->without_code_from =
			MIN(flow->without_code_from, element->offset);
		show(flow, element, arrive(flow, element));
		thread_lose_track(thread, TRANSFER_UNKNOWN);
		break;
	case ELEMENT_TRACE_ON:
		/* Between two windows of a strobe, the stack can change in any way. */
		if (flow->capture->strobed)
			open_gap(flow, GAP_PAUSED);
		else
			thread_lose_track(thread, TRANSFER_HIDDEN);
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
		if (!flow->markers_told)
			show(flow, element, NULL);
	}
	flow->calm.bytes = 0;
}

/* It does not say which thread wrote it, so only its time selects it. */
void flow_take_marker(struct flow *flow, const struct element *marker)
{
	if (marker->time < flow->from || marker->time > flow->to ||
	    (flow->selection->functions.count && !flow->self->selected_depth))
		return;
	flow->stm_data_packets++;
	NOTIFY(flow, element, marker, NULL);
}

static void begin_slice(struct flow *flow, const struct slice *slice)
{
	const struct cst_record_slice *is = &slice->is;
	struct thread *thread = &flow->self->thread;
	struct flow_thread *child;

	if (is->flags & CST_SLICE_AFTER_LOSS) {
		flow->lost_epoch = is->epoch;
		open_gap(flow, GAP_LOST);
	}
	if (thread->epoch && thread->epoch != is->epoch)
		open_gap(flow, thread->epoch < flow->lost_epoch ? GAP_LOST :
								  GAP_PAUSED);
	if (is->flags & CST_SLICE_EXEC)
		thread_forget(thread);
	thread->epoch = is->epoch;
	thread->pid = is->pid;
	if (is->child_tid) {
		child = thread_of(flow, is->child_tid, NULL);

		thread_inherit(&child->thread, thread);
		child->seen = false;
	}
}

void flow_begin_stretch(struct flow *flow, const struct stretch *stretch)
{
	const struct source *source =
		stretch->stream ? stretch->stream->source : NULL;
	struct flow_thread *self =
		thread_of(flow, stretch->slice ? stretch->slice->is.tid : 0,
			  source);

	flow->stretch = stretch;
	flow->self = self;
	flow->without_code_from = NOWHERE;
	flow->view = (struct view){ stretch_scope(stretch, flow->capture) };
	if (stretch->slice)
		begin_slice(flow, stretch->slice);
	/* The entry of the --function may be among what was lost. Whole CPUs have no filter. */
	if (((stretch->cut_before && !self->seen) || !stretch->slice) &&
	    (flow->capture->function_address ||
	     (get_number(flow->capture->session, "flags") & CST_SESSION_PROCESS)))
		self->thread.assume_inside = true;
	if (stretch->cut_before || !stretch->slice)
		open_gap(flow, GAP_LOST);
	choose(flow);
}

void flow_end_stretch(struct flow *flow)
{
	end_absence(flow, flow->stretch->bytes);
	if (flow->stretch->cut_after)
		open_gap(flow, GAP_LOST);
}

/* The streams of a source are next to each other. */
static int choose_streams(struct flow *flow)
{
	bool insist = flow->capture->options->engine.kind == ENGINE_OWN;
	const struct source *checked = NULL;
	bool supported = false;

	vec_for_each(stream, &flow->streams.all) {
		if ((*stream)->source && (*stream)->source != checked) {
			checked = (*stream)->source;
			supported = opencsd_supports(checked);
			if (insist && supported &&
			    checked->protocol < PROTOCOL_STM &&
			    engine_obstacle(checked))
				return fail("%s: --engine cst does not decode %s",
					    checked->name,
					    engine_obstacle(checked));
		}
		(*stream)->decoded = (*stream)->source && supported;
	}
	return 0;
}

static void report_undecoded(struct flow *flow, const struct stream *stream)
{
	struct loss loss = { .buffer = stream->buffer->name,
			     .trace_id = (int)stream->trace_id };

	if (stream->ends_in_stale_ram) {
		loss.kind = LOSS_STALE;
		loss.position = stream->stale_offset;
	} else if (stream->decoded && !stream->synced) {
		loss.kind = LOSS_NO_SYNC;
	} else {
		return;
	}
	loss.amount = stream->bytes - loss.position;
	*vec_push(&flow->capture->losses) = loss;
}

static int read_time(const struct flow *flow, const char *text, uint64_t *time)
{
	if (!text || (flow->clock.unit == UNIT_NS ? parse_duration(text, time) :
						    parse_number(text, time)))
		return 0;
	if (flow->clock.unit == UNIT_NS)
		return fail("expected a time since the beginning, like 1.5ms; not \"%s\"",
			    text);
	return fail("%s counts time in %s, so \"%s\" must be a whole number",
		    flow->capture->path, unit_name(flow->clock.unit), text);
}

#define for_each_thread(item, bucket, flow)                            \
	for ((bucket) = 0; (bucket) < FLOW_THREAD_BUCKETS; (bucket)++) \
		vec_for_each(item, &(flow)->threads[bucket])

int flow_run(struct flow *flow)
{
	static const struct selection everything;
	static const struct observer nobody = { .only_sums = true };
	size_t bucket;

	flow->selection = flow->selection ?: &everything;
	flow->observer = flow->observer ?: &nobody;
	flow->to = UINT64_MAX;
	streams_build(&flow->streams, flow->capture);
	if (choose_streams(flow))
		return -1;
	rewrites_resolve(flow->capture, &flow->streams);
	flow->capture->nr_absences = 0;
	flow->clock = clock_find(flow->capture, &flow->streams);
	flow->marker_clock =
		clock_of_markers(flow->capture, &flow->streams, &flow->clock);
	if (read_time(flow, flow->selection->from, &flow->from) ||
	    read_time(flow, flow->selection->to, &flow->to))
		return -1;
	flow_decode_all(flow);
	for_each_thread(item, bucket, flow) {
		flow->self = *item;
		close_frames(flow, 0);
	}
	vec_for_each(stream, &flow->streams.all)
		report_undecoded(flow, *stream);
	return 0;
}

void flow_release(struct flow *flow)
{
	size_t bucket;

	for_each_thread(item, bucket, flow) {
		free((*item)->thread.stack.items);
		free((*item)->open.items);
		free(*item);
	}
	for (bucket = 0; bucket < FLOW_THREAD_BUCKETS; bucket++)
		free(flow->threads[bucket].items);
	free(flow->absences.items);
	free(flow->named);
	streams_release(&flow->streams);
}

const char *gap_name(enum gap gap)
{
	static const char *const names[] = { "filtered", "paused", "lost" };

	return names[gap];
}

const char *gap_text(enum gap gap)
{
	static const char *const texts[] = { "filtered", "gap: paused",
					     "gap: trace lost" };

	return texts[gap];
}

char *flow_thread_name(const struct flow_thread *thread)
{
	if (thread->thread.tid)
		return format("thread %u", thread->thread.tid);
	return format("%s", thread->source ? thread->source->name : "no thread");
}
