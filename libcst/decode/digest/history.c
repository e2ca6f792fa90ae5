// SPDX-License-Identifier: MIT
#include "history.h"
#include "numbers.h"

static bool is_kernel(const struct image *image)
{
	return !strcmp(image->path, "[kernel]");
}

/* The child moves to the front, as it will likely be wanted again. */
static uint32_t site_of(struct history *history, struct site wanted)
{
	struct site *site, *parent = &history->sites.items[wanted.parent];
	uint32_t number, *link;

	for (link = &parent->child; *link; link = &site->sibling) {
		site = &history->sites.items[*link];
		if (site->function != wanted.function ||
		    site->from != wanted.from ||
		    site->by_jump != wanted.by_jump ||
		    site->exception != wanted.exception)
			continue;
		number = *link;
		*link = site->sibling;
		site->sibling = parent->child;
		parent->child = number;
		return number;
	}
	wanted.depth = parent->depth + 1;
	wanted.sibling = parent->child;
	parent->child = history->sites.count;
	*vec_push(&history->sites) = wanted;
	return history->sites.count - 1;
}

/* Only the frames that are new since the last step have no site in their note. */
static void note_stack(struct history *history, const struct thread *thread,
		       struct step *step)
{
	const struct stack *stack = thread->stack;
	size_t top = stack->frames.count, depth = top;
	size_t hidden = MAX(stack->floor,
			    stack->root_depth ? stack->root_depth - 1 : 0);
	struct frame *frame;

	vec_reach(&history->sites, 0);
	while (depth > hidden && !stack_at(stack, depth)->note)
		depth--;
	step->site = depth > hidden ? stack_at(stack, depth)->note : 0;
	while (depth++ < top) {
		frame = stack_at(stack, depth);
		step->site =
			site_of(history,
				(struct site){
					frame->function,
					frame->links ? frame->jumped_from :
						       frame->return_address,
					step->site, .by_jump = frame->links,
					.exception = frame->exception });
		frame->note = step->site;
	}
	step->known = MIN(top - hidden, history->sites.items[step->site].depth);
}

static void add_step(struct flow *flow, struct step step)
{
	struct history *history = flow->context;
	size_t dropped = history->most_steps / 4;

	if (history->steps.count == history->most_steps) {
		history->steps.count -= dropped;
		memmove(history->steps.items, history->steps.items + dropped,
			history->steps.count * sizeof(step));
		history->has_dropped = true;
	}
	if (!history->scopes.count ||
	    !scope_equals(vec_last(&history->scopes), &flow->view.scope))
		*vec_push(&history->scopes) = flow->view.scope;
	step.scope = history->scopes.count - 1;
	step.thread = flow->self->number;
	*vec_reach(&history->threads, step.thread) = flow->self;
	note_stack(history, &flow->self->thread, &step);
	*vec_push(&history->steps) = step;
}

static uint32_t epoch_of(const struct flow *flow)
{
	return flow->stretch->slice ? flow->stretch->slice->is.epoch : 0;
}

static bool is_wanted(const struct flow *flow)
{
	struct history *history = flow->context;

	history->is_triggered &= epoch_of(flow) <= history->triggered_epoch;
	return !history->is_triggered &&
	       (!history->pid || history->pid == flow->self->thread.pid) &&
	       (!history->tid || history->tid == flow->self->thread.tid);
}

/* A trigger takes a while to stop the sink, and what came after it is of no interest. */
static void cut_at_trigger(struct flow *flow, struct step *step)
{
	struct history *history = flow->context;
	struct place place = {};
	uint64_t into;

	if (history->triggers.count)
		view_locate(&flow->view, step->address, &place);
	vec_for_each(trigger, &history->triggers) {
		into = trigger->address -
		       (trigger->image ? place.address : step->address);
		if (into >= step->bytes ||
		    (trigger->image && trigger->image != place.image))
			continue;
		step->last_bytes = step->isa == ISA_T32 ? 2 : 4;
		step->bytes = into + step->last_bytes;
		history->is_triggered = true;
		history->triggered_epoch = epoch_of(flow);
	}
}

static enum exception_cause cause_of(const struct flow *flow, uint64_t number)
{
	if (exception_is_system_call(flow->stretch->stream->source, number))
		return CAUSE_SYSTEM_CALL;
	return exception_is_interrupt(number) ? CAUSE_INTERRUPT : CAUSE_FAULT;
}

static void on_element(struct flow *flow, const struct element *element,
		       const struct symbol *function)
{
	const struct frame *top = stack_top(flow->self->thread.stack);
	const struct history *history = flow->context;
	struct step step = { element->address };

	if (!is_wanted(flow) ||
	    (history->without_kernel && top && top->function &&
	     is_kernel(top->function->image)))
		return;
	if (element->type == ELEMENT_RANGE) {
		step.bytes = element->end - element->address;
		step.last_bytes = element->end - element->last;
		step.isa = element->isa;
		cut_at_trigger(flow, &step);
	} else if (element->type == ELEMENT_EXCEPTION) {
		step.type = STEP_EXCEPTION;
		step.detail = cause_of(flow, element->number);
	} else if (element->type == ELEMENT_NO_CODE) {
		step.type = STEP_NO_CODE;
	} else {
		return;
	}
	add_step(flow, step);
}

static void on_gap(struct flow *flow, enum gap gap)
{
	if (gap != GAP_FILTERED && is_wanted(flow))
		add_step(flow, (struct step){ .type = STEP_GAP, .detail = gap });
}

const struct observer history_observer = {
	.element = on_element,
	.gap = on_gap,
};

void history_end_at_triggers(struct history *history,
			     const struct capture *capture)
{
	json_object *filter;
	uint64_t address;
	size_t i;

	for (i = 0; (filter = get_element(capture->session, "filters", i)); i++)
		if (!strcmp(get_text(filter, "type"), "trigger") &&
		    parse_number(get_text(filter, "address"), &address))
			*vec_push(&history->triggers) =
				(struct trigger){ NULL, address & ~1ULL };
	vec_for_each(image, &capture->images) {
		vec_for_each(mark, &(*image)->marks)
			if (mark->type == MARK_TRIGGER)
				*vec_push(&history->triggers) = (struct trigger){
					*image, mark->address & ~1ULL
				};
		vec_for_each(symbol, &(*image)->symbols)
			if (is_kernel(*image) && !strcmp(symbol->name, "panic"))
				*vec_push(&history->triggers) =
					(struct trigger){ *image,
							  symbol->address };
	}
}

/* A trigger counts from the first time that it is reached, which may be anywhere. */
int history_run(struct history *history, struct flow *flow)
{
	int ret;

	flow->tail.sections = !history->triggers.count;
	flow->tail.pid = history->pid;
	while (!(ret = flow_run(flow)) && flow_has_skipped(flow) &&
	       !selection_is_partial(flow->selection) && !history->has_dropped) {
		history->steps.count = 0;
		history->sites.count = 0;
		history->scopes.count = 0;
		history->threads.count = 0;
		flow_lengthen_tail(flow);
	}
	return ret;
}

void history_release(struct history *history)
{
	release(history->steps.items);
	release(history->sites.items);
	release(history->scopes.items);
	release(history->threads.items);
	release(history->triggers.items);
}

bool history_go_out(const struct history *history, struct standing *standing)
{
	const struct site *site = &history->sites.items[standing->site];
	const struct site *parent = &history->sites.items[site->parent];

	if (standing->known < 2U + parent->exception)
		return false;
	if (parent->exception)
		*standing = (struct standing){ parent->from, parent->parent,
					       standing->known - 2,
					       .by_exception = true };
	else
		*standing = (struct standing){ site->from, site->parent,
					       standing->known - 1,
					       !site->by_jump, site->by_jump };
	return true;
}

void history_view(const struct history *history, const struct step *step,
		  struct view *view)
{
	const struct scope *scope = &history->scopes.items[step->scope];

	if (!scope_equals(&view->scope, scope))
		*view = (struct view){ *scope };
}
