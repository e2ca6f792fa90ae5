// SPDX-License-Identifier: MIT
/*
 * Chooses what a view shows, and holds it back until it can be printed.
 *
 * The line of a call or an exception has its duration, which is known only at its end. So
 * lines wait in a window. If the window fills, the capture is decoded once more, silently,
 * to learn the few durations that take so long. With --last, all waits for the end anyway.
 */
#include "listing.h"

#define WINDOW_ENTRIES 16384

/* Those lines that --last counts. The others come along with them. */
static uint64_t lines_of(const struct listing *listing,
			 const struct entry *entry)
{
	enum element_type type = entry->element.type;

	if (entry->type != ENTRY_ELEMENT)
		return entry->type == ENTRY_PACKET ||
		       entry->type == ENTRY_BRANCH ||
		       entry->type == ENTRY_LINE || entry->type == ENTRY_ENTER;
	if (type == ELEMENT_RANGE && listing->view == VIEW_INSTRUCTIONS)
		return entry->element.number;
	return type == ELEMENT_RANGE || type == ELEMENT_STM_DATA ||
	       type == ELEMENT_HARDWARE;
}

static struct entry *oldest(const struct listing *listing)
{
	return &listing->held.items[listing->first];
}

static uint64_t nr_held(const struct listing *listing)
{
	return listing->held.count - listing->first;
}

static void drop_oldest(struct listing *listing)
{
	listing->held_lines -= lines_of(listing, oldest(listing));
	free(oldest(listing)->text);
	if (++listing->first <= listing->held.count / 2)
		return;
	memmove(listing->held.items, oldest(listing),
		nr_held(listing) * sizeof(struct entry));
	listing->held.count -= listing->first;
	listing->first = 0;
}

static int compare_lates(const void *a, const void *b)
{
	return COMPARE(((const struct late *)a)->serial,
		       ((const struct late *)b)->serial);
}

static void scout(struct listing *listing)
{
	struct capture *capture = listing->flow.capture;
	struct listing scout = { listing->view,
				 listing->json,
				 0,
				 listing->depth,
				 { capture, listing->flow.selection },
				 .is_scout = true };
	uint64_t nr_absences = capture->nr_absences;
	size_t nr_losses = capture->losses.count;

	listing_run(&scout);
	flow_release(&scout.flow);
	capture->losses.count = nr_losses;
	capture->nr_absences = nr_absences;
	vec_sort(&scout.lates, compare_lates);
	listing->lates = scout.lates;
	listing->has_scouted = true;
}

static void print_oldest(struct listing *listing)
{
	uint64_t serial = listing->nr_entries - nr_held(listing);
	size_t i;

	if (oldest(listing)->is_open) {
		if (!listing->has_scouted)
			scout(listing);
		i = vec_search(late, &listing->lates, late->serial < serial);
		if (i < listing->lates.count &&
		    listing->lates.items[i].serial == serial)
			oldest(listing)->took = listing->lates.items[i].took;
	}
	listing_print(listing, oldest(listing), 0);
	drop_oldest(listing);
}

static void let_go(struct listing *listing)
{
	while (listing->last &&
	       listing->held_lines - lines_of(listing, oldest(listing)) >=
		       listing->last)
		drop_oldest(listing);
	while (!listing->last && nr_held(listing) &&
	       (!oldest(listing)->is_open || nr_held(listing) > WINDOW_ENTRIES))
		print_oldest(listing);
}

/* Gives the entry with this number its duration. */
static void close_entry(struct listing *listing, uint64_t serial,
			struct took took)
{
	uint64_t age = listing->nr_entries - serial;

	if (listing->is_scout && age > WINDOW_ENTRIES)
		*vec_push(&listing->lates) = (struct late){ serial, took };
	if (age > nr_held(listing))
		return;
	listing->held.items[listing->held.count - age].took = took;
	listing->held.items[listing->held.count - age].is_open = false;
}

static void hold(struct listing *listing, const struct entry *entry)
{
	listing->nr_entries++;
	if (listing->is_scout)
		return;
	*vec_push(&listing->held) = *entry;
	listing->held_lines += lines_of(listing, entry);
	let_go(listing);
}

static struct entry describe(const struct flow *flow, struct entry entry)
{
	const struct stream *stream = flow->stretch->stream;

	entry.source = stream ? stream->source : NULL;
	entry.trace_id = stream ? stream->trace_id : 0;
	entry.pid = flow->self->thread.pid;
	entry.tid = flow->self->thread.tid;
	entry.scope = flow->view.scope;
	entry.coroutine = flow->lane->coroutine;
	entry.depth = flow->lane->calls.count - (entry.type == ENTRY_ENTER);
	if (entry.type != ENTRY_ELEMENT && entry.type != ENTRY_LINE)
		entry.element.time = flow->lane->time;
	return entry;
}

/*
 * Each sync point repeats the context, and each system call leaves and restores it. So a
 * context is shown only once something has run in it, and only if it differs from the last.
 */
static void show_context(struct listing *listing)
{
	const struct entry *next = &listing->next_context;
	struct entry *last = &listing->context;

	if (!listing->has_next_context)
		return;
	listing->has_next_context = false;
	if (last->source == next->source &&
	    last->element.level == next->element.level &&
	    last->element.security == next->element.security &&
	    (!next->element.has_id ||
	     last->element.number == next->element.number))
		return;
	hold(listing, next);
	last->source = next->source;
	last->element.level = next->element.level;
	last->element.security = next->element.security;
	if (next->element.has_id)
		last->element.number = next->element.number;
}

/* What a call at the deepest level does is not shown either. */
static bool is_too_deep(const struct listing *listing, size_t depth)
{
	return listing->depth && depth >= listing->depth;
}

static void add(struct flow *flow, struct entry entry)
{
	hold(flow->context, (struct entry[]){ describe(flow, entry) });
}

/* One more than the number of the thread's exception that is not over, or 0. */
static uint64_t *open_exception(struct flow *flow)
{
	struct listing *listing = flow->context;

	return vec_reach(&listing->exceptions, flow->self->number);
}

/* Without @wait, its handler is traced, or its end is not seen. */
static void end_exception(struct flow *flow, const struct cost *wait)
{
	uint64_t *open = open_exception(flow);
	struct took took = {};

	if (wait)
		took = (struct took){ true, true, flow->resolution, *wait };
	if (*open)
		close_entry(flow->context, *open - 1, took);
	*open = 0;
}

static void add_exception(struct flow *flow, const struct element *element)
{
	struct listing *listing = flow->context;
	bool timed = flow->clock.unit != UNIT_INSTRUCTIONS;

	end_exception(flow, NULL);
	if (is_too_deep(listing, flow->lane->calls.count))
		return;
	if (timed)
		*open_exception(flow) = listing->nr_entries + 1;
	add(flow, (struct entry){ ENTRY_ELEMENT, *element, .is_open = timed });
}

static void add_lines(struct flow *flow, struct element range)
{
	struct listing *listing = flow->context;
	struct source_place place,
		*last = vec_reach(&listing->last_lines, flow->self->number);
	uint64_t bytes;

	if (flow->self->is_restored && !last->function)
		*last = source_place_at(flow->capture, &flow->view,
					flow->self->thread.from, &bytes);
	for (;; range.address += bytes) {
		place = source_place_at(flow->capture, &flow->view,
					range.address, &bytes);
		if (!source_place_equals(&place, last))
			add(flow, (struct entry){ ENTRY_LINE, range });
		*last = place;
		if (bytes > range.last - range.address)
			break;
	}
}

static void add_range(struct flow *flow, const struct element *range)
{
	struct listing *listing = flow->context;

	end_exception(flow, NULL);
	show_context(listing);
	if (listing->has_isa && listing->isa != range->isa &&
	    !is_too_deep(listing, flow->lane->calls.count))
		add(flow, (struct entry){ ENTRY_ISA, *range });
	listing->isa = range->isa;
	listing->has_isa = true;
	if (listing->view == VIEW_RANGES || listing->view == VIEW_INSTRUCTIONS)
		add(flow, (struct entry){ ENTRY_ELEMENT, *range });
	else if (listing->view == VIEW_LINES)
		add_lines(flow, *range);
}

static void on_element(struct flow *flow, const struct element *element,
		       const struct symbol *function)
{
	struct listing *listing = flow->context;
	struct entry entry = { ENTRY_ELEMENT, *element };

	switch (element->type) {
	case ELEMENT_RANGE:
		add_range(flow, element);
		break;
	case ELEMENT_EXCEPTION:
		add_exception(flow, element);
		break;
	case ELEMENT_CONTEXT:
		listing->next_context = describe(flow, entry);
		listing->has_next_context = true;
		break;
	case ELEMENT_TIMESTAMP:
	case ELEMENT_CYCLES:
		/* Each call has its time, and source is not read by those. */
		if (listing->view < VIEW_CALLS)
			add(flow, entry);
		break;
	case ELEMENT_NO_CODE:
		show_context(listing);
		/* fallthrough */
	default:
		if (element->type == ELEMENT_STM_DATA ||
		    !is_too_deep(listing, flow->lane->calls.count))
			add(flow, entry);
	}
}

static void on_branch(struct flow *flow, uint64_t from, uint64_t to)
{
	add(flow, (struct entry){ ENTRY_BRANCH,
				  { .last = from,
				    .address = to,
				    .branch = flow->self->thread.branch } });
}

/* In JSON the duration is in the leave, so nothing need wait for it. */
static void on_enter(struct flow *flow, struct call *call)
{
	struct listing *listing = flow->context;
	struct entry entry =
		describe(flow,
			 (struct entry){ ENTRY_ENTER,
					 { .address = call->return_address },
					 .function = call->function,
					 .called = call->called,
					 .by_jump = call->by_jump,
					 .is_open = !listing->json });

	if (is_too_deep(listing, entry.depth))
		return;
	show_context(listing);
	entry.element.time = call->began;
	call->serial = listing->nr_entries + 1;
	hold(listing, &entry);
}

static void on_leave(struct flow *flow, struct call *call)
{
	struct listing *listing = flow->context;
	struct took took = { true, call->finished, call->resolution,
			     call->total };

	if (is_too_deep(listing, flow->lane->calls.count))
		return;
	if (listing->json)
		add(flow,
		    (struct entry){ ENTRY_LEAVE, .function = call->function,
				    .took = took });
	else if (call->serial)
		close_entry(listing, call->serial - 1, took);
}

static void on_gap(struct flow *flow, enum gap gap)
{
	end_exception(flow, NULL);
	if (gap != GAP_FILTERED ||
	    !is_too_deep(flow->context, flow->lane->calls.count))
		add(flow, (struct entry){ ENTRY_GAP, .gap = gap });
}

static void on_packet(struct flow *flow, size_t offset, const char *text)
{
	add(flow, (struct entry){ ENTRY_PACKET,
				  { .offset = flow->stretch->offset + offset },
				  .text = copy_text(text) });
}

static void forget_entries(struct listing *listing)
{
	while (nr_held(listing))
		drop_oldest(listing);
	listing->nr_entries = 0;
	listing->exceptions.count = 0;
	listing->last_lines.count = 0;
	listing->context = (struct entry){};
	listing->has_isa = false;
	listing->has_next_context = false;
}

/* What is left out of a line depends on those before it, so a tail must have some to spare. */
static int run_far_enough(struct listing *listing)
{
	struct flow *flow = &listing->flow;
	int ret;

	flow->tail.sections = !!listing->last;
	while (!(ret = flow_run(flow)) && flow_has_skipped(flow) &&
	       listing->last && !selection_is_partial(flow->selection) &&
	       listing->nr_entries == nr_held(listing)) {
		forget_entries(listing);
		flow_lengthen_tail(flow);
	}
	return ret;
}

int listing_run(struct listing *listing)
{
	struct observer observer = { .element = on_element,
				     .wait = end_exception,
				     .gap = on_gap };
	uint64_t surplus;
	int ret;

	if (listing->view == VIEW_PACKETS)
		observer = (struct observer){ .packet = on_packet };
	if (listing->view == VIEW_BRANCHES)
		observer.branch = on_branch;
	if (listing->view == VIEW_CALLS) {
		/* Scripts count the calls in JSON, and rely on their depths. */
		observer.shows_inlined = !listing->json;
		observer.enter = on_enter;
		observer.leave = on_leave;
	}
	listing->flow.observer = &observer;
	listing->flow.context = listing;
	listing->flow.lists = !listing->last;
	ret = run_far_enough(listing);
	listing->flow.observer = NULL;

	surplus = listing->held_lines - MIN(listing->held_lines, listing->last);
	for (; nr_held(listing); surplus = 0) {
		listing_print(listing, oldest(listing),
			      listing->last ? surplus : 0);
		drop_oldest(listing);
	}
	free(listing->held.items);
	free(listing->exceptions.items);
	if (!listing->is_scout)
		free(listing->lates.items);
	free(listing->last_lines.items);
	texts_release(&listing->texts);
	disasm_free(listing->disasm);
	return ret;
}
