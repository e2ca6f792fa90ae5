// SPDX-License-Identifier: MIT
/*
 * The state of a flow as a row of words. One function for each structure serves both directions, so
 * that the two cannot differ. A word that is read is checked before it becomes a pointer or a size.
 */
#include "debug.h"
#include "follow.h"

struct codec {
	struct flow *flow;
	/* NULL when reading. */
	struct words *out;
	const uint64_t *at;
	const uint64_t *end;
	bool with_calls;
	/* By index, when reading. */
	DECLARE_VEC(const struct symbol *) symbols;
};

static uint64_t code_word(struct codec *codec, uint64_t word)
{
	if (codec->out)
		return *vec_push(codec->out) = word;
	return codec->at < codec->end ? *codec->at++ : 0;
}

#define CODE(field) ((field) = code_word(codec, (field)))

/* A number that is at most @most. */
static size_t code_bounded(struct codec *codec, size_t number, size_t most)
{
	uint64_t word = code_word(codec, number);

	return MIN(word, most);
}

static size_t code_count(struct codec *codec, size_t count)
{
	return code_bounded(codec, count,
			    codec->out ? SIZE_MAX :
					 (size_t)(codec->end - codec->at));
}

/* For structures that have no pointer, and a size that is a multiple of a word's. */
static void code_plain(struct codec *codec, void *data, size_t bytes)
{
	uint64_t word;
	size_t at;

	for (at = 0; at < bytes; at += sizeof(word)) {
		memcpy(&word, (char *)data + at, sizeof(word));
		CODE(word);
		memcpy((char *)data + at, &word, sizeof(word));
	}
}

/* Gives the vector its length. */
#define CODE_LENGTH(vec)                                          \
	do {                                                      \
		size_t length_ = code_count(codec, (vec)->count); \
		if (!codec->out) {                                \
			(vec)->count = 0;                         \
			vec_extend(vec, length_);                 \
		}                                                 \
	} while (0)

/* A pointer that is NULL or among the vector's. */
#define CODE_MEMBER(pointer, vec)                                          \
	do {                                                               \
		size_t i_ = 0;                                             \
		while (i_ < (vec)->count && (vec)->items[i_] != (pointer)) \
			i_++;                                              \
		i_ = code_bounded(codec, i_, (vec)->count);                \
		(pointer) = i_ < (vec)->count ? (vec)->items[i_] : NULL;   \
	} while (0)

static void code_function(struct codec *codec, const struct symbol **function)
{
	uint64_t word = code_word(codec, *function ? (*function)->index + 1 : 0);

	if (!codec->out)
		*function = word - 1 < codec->symbols.count ?
				    codec->symbols.items[word - 1] :
				    NULL;
}

static void code_frame(struct codec *codec, struct frame *frame, size_t depth)
{
	uint64_t end;

	code_function(codec, &frame->function);
	CODE(frame->return_address);
	CODE(frame->setjmp_address);
	CODE(frame->jumped_from);
	CODE(frame->inlined_at);
	CODE(frame->entered);
	frame->links = code_bounded(codec, frame->links, depth - 1);
	CODE(frame->exception);
	CODE(frame->by_jump);
	CODE(frame->loops);
	CODE(frame->resolves);
	CODE(frame->stays);
	if (code_word(codec, !!frame->inlined) && !codec->out && frame->function)
		frame->inlined = origin_inlined(origin_of(codec->flow->capture,
							  frame->function),
						frame->inlined_at, &end);
}

/* An inlined call is of its frame's copy, or of one that this lies in. */
static void code_call(struct codec *codec, const struct stack *stack,
		      struct call *call)
{
	uint64_t level =
		code_word(codec, call->inlined ? call->inlined->level : 0);
	const struct frame *frame;

	call->depth = code_bounded(codec, call->depth, stack->frames.count);
	CODE(call->return_address);
	CODE(call->began);
	CODE(call->resolution);
	CODE(call->called);
	CODE(call->by_jump);
	code_plain(codec, &call->total, sizeof(call->total));
	code_plain(codec, &call->own, sizeof(call->own));
	if (codec->out || !call->depth)
		return;
	frame = stack_at(stack, call->depth);
	call->inlined = level ? frame->inlined : NULL;
	while (call->inlined && call->inlined->level > level)
		call->inlined = call->inlined->parent;
	call->function = call->inlined ? call->inlined->function :
					 frame->function;
}

static struct flow_thread *code_thread_id(struct codec *codec,
					  const struct flow_thread *self)
{
	const struct source *source = self ? self->source : NULL;
	uint32_t tid = code_word(codec, self ? self->thread.tid : 0);

	CODE_MEMBER(source, &codec->flow->capture->sources);
	return (struct flow_thread *)self ?:
		       flow_thread_of(codec->flow, tid, source);
}

static void code_lane(struct codec *codec, struct stack *stack)
{
	struct lane *lane;
	bool is_whole;

	if (!code_word(codec, !!stack->lane))
		return;
	lane = stack->lane = stack->lane ?: allocate(struct lane);
	lane->thread = code_thread_id(codec, lane->thread);
	CODE(lane->number);
	CODE(lane->coroutine);
	CODE(lane->time);
	CODE(lane->resolution);
	code_plain(codec, &lane->spent, sizeof(lane->spent));
	CODE_LENGTH(&lane->calls);
	is_whole = codec->out || codec->with_calls;
	vec_for_each(call, &lane->calls) {
		code_call(codec, stack, call);
		is_whole &= !!call->function;
	}
	if (CODE(lane->leading)) {
		code_call(codec, stack, &lane->lead);
		is_whole &= !!lane->lead.function;
	}
	if (is_whole)
		return;
	lane->calls.count = 0;
	lane->leading = false;
	stack->unchanged = 0;
}

static void code_stack(struct codec *codec, struct stack **place)
{
	struct stack *stack = *place = *place ?: allocate(struct stack);
	size_t depth;

	CODE_LENGTH(&stack->frames);
	for (depth = 1; depth <= stack->frames.count; depth++)
		code_frame(codec, stack_at(stack, depth), depth);
	stack->unchanged =
		code_bounded(codec, stack->unchanged, stack->frames.count);
	stack->floor = code_bounded(codec, stack->floor, stack->frames.count);
	stack->root_depth =
		code_bounded(codec, stack->root_depth, stack->frames.count);
	CODE(stack->assume_inside);
	stack->unchanged *= codec->out || codec->with_calls;
	code_lane(codec, stack);
}

/* No observer has been told of its calls. */
static void forget_stack(struct stack *stack)
{
	if (stack->lane)
		release(stack->lane->calls.items);
	release(stack->lane);
	stack_free(stack);
}

static void code_thread(struct codec *codec, struct flow_thread *self)
{
	struct flow *flow = codec->flow;
	struct thread *thread;

	self = code_thread_id(codec, self);
	thread = &self->thread;
	if (!codec->out) {
		forget_stack(thread->stack);
		thread->stack = NULL;
		vec_for_each(stack, &self->parked)
			forget_stack(*stack);
	}
	code_stack(codec, &thread->stack);
	CODE_LENGTH(&self->parked);
	vec_for_each(stack, &self->parked)
		code_stack(codec, stack);
	CODE(thread->pid);
	CODE(thread->epoch);
	CODE(thread->transfer);
	CODE(thread->branch);
	CODE(thread->from);
	CODE(thread->after);
	CODE(self->number);
	CODE(self->nr_lanes);
	CODE(self->slice_began);
	CODE(self->slice_ended_ns);
	CODE(self->off);
	self->next_absence = code_bounded(codec, self->next_absence,
					  flow->capture->absences.count);
	CODE(self->next_absence_time);
	CODE(self->interrupted);
	CODE(self->has_run);
	CODE(self->gap_pending);
	self->gap = code_bounded(codec, self->gap, GAP_LOST);
	CODE(self->inherited);
	CODE(self->hidden);
	if (!codec->out)
		self->is_restored = self->seen = self->has_run &&
						 codec->with_calls;
}

static void code_state(struct codec *codec, struct carried *carried)
{
	struct flow *flow = codec->flow;
	size_t bucket;

	code_plain(codec, carried, sizeof(*carried));
	CODE(flow->cursor.lost_epoch);
	if (codec->out) {
		flow_for_each_thread(item, bucket, flow) {
			if ((*item)->has_changed && code_word(codec, true))
				code_thread(codec, *item);
			(*item)->has_changed = false;
		}
	}
	while (code_word(codec, false))
		code_thread(codec, NULL);
	CODE(flow->threads.count);
	CODE(flow->threads.nr_lanes);
}

void checkpoint_save(struct flow *flow, struct words *words,
		     const struct carried *carried)
{
	struct carried copy = *carried;

	code_state(&(struct codec){ flow, words }, &copy);
}

static struct codec reader_at(struct flow *flow, const struct index *index,
			      uint64_t at)
{
	const struct words *words = &index->words;

	return (struct codec){ flow, NULL, words->items + MIN(at, words->count),
			       words->items + words->count };
}

void checkpoint_restore(struct flow *flow, const struct index *index,
			size_t checkpoint, bool with_calls,
			struct carried *carried)
{
	struct codec codec = reader_at(flow, index, 0);
	size_t i;

	codec.with_calls = with_calls;
	vec_for_each(image, &flow->capture->images) {
		*vec_reach(&codec.symbols, (*image)->unnamed.index) =
			&(*image)->unnamed;
		vec_for_each(symbol, &(*image)->symbols)
			*vec_reach(&codec.symbols, symbol->index) = symbol;
	}
	for (i = 0; i <= checkpoint; i++) {
		codec.at = reader_at(flow, index,
				     index->checkpoints.items[i].state)
				   .at;
		code_state(&codec, carried);
	}
	release(codec.symbols.items);
}

static void code_stream(struct codec *codec, struct stream *stream)
{
	CODE(stream->synced);
	CODE(stream->unsynced_bytes);
	CODE(stream->ranges);
	CODE(stream->branches);
	CODE(stream->instructions);
	CODE(stream->exceptions);
	CODE(stream->timestamps);
	CODE(stream->stm_data_packets);
}

/* Only those that decoding has found. */
static void code_losses(struct codec *codec)
{
	struct capture *capture = codec->flow->capture;
	size_t i, first = codec->flow->seek.nr_losses;
	size_t count = code_count(codec, capture->losses.count - first);
	struct loss *loss;

	if (!codec->out) {
		capture->losses.count = first;
		vec_extend(&capture->losses, count);
	}
	for (loss = capture->losses.items + first; count--; loss++) {
		loss->kind = code_word(codec, loss->kind == LOSS_OVERFLOW) ?
				     LOSS_OVERFLOW :
				     LOSS_BAD_TRACE;
		CODE(loss->amount);
		CODE(loss->trace_id);
		CODE(loss->position);
		CODE(loss->tid);
		for (i = 0; codec->out &&
			    capture->buffers.items[i]->name != loss->buffer;)
			i++;
		loss->buffer =
			capture->buffers
				.items[code_bounded(codec, i,
						    capture->buffers.count - 1)]
				->name;
	}
}

static void code_totals(struct codec *codec, bool with_absences)
{
	struct flow *flow = codec->flow;
	uint64_t nr_absences;

	vec_for_each(stream, &flow->streams.all)
		code_stream(codec, *stream);
	vec_for_each(image, &flow->capture->images)
		CODE((*image)->awaits_use);
	code_losses(codec);
	CODE(flow->totals.bytes_without_code);
	CODE(flow->totals.nr_unsure);
	/* The selected function may be in the very code that is missing. */
	nr_absences = code_word(codec, flow->capture->nr_absences);
	if (with_absences || flow->selection->functions.count)
		flow->capture->nr_absences = nr_absences;
	if (!with_absences)
		return;
	CODE_LENGTH(&flow->totals.absences);
	vec_for_each(absence, &flow->totals.absences) {
		CODE_MEMBER(absence->image, &flow->capture->images);
		CODE(absence->first_address);
		CODE(absence->count);
		CODE(absence->selected);
	}
}

void totals_save(struct flow *flow, struct words *words)
{
	code_totals(&(struct codec){ flow, words }, true);
}

void totals_restore(struct flow *flow, const struct index *index,
		    bool with_absences)
{
	struct codec codec =
		reader_at(flow, index, vec_last(&index->checkpoints)->state);

	code_totals(&codec, with_absences);
}
