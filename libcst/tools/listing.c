// SPDX-License-Identifier: MIT
/* Chooses what a view shows, and for --last, holds it back until the end. */
#include "listing.h"

/* Those lines that --last counts. The others come along with them. */
static uint64_t lines_of(const struct listing *listing,
			 const struct entry *entry)
{
	enum element_type type = entry->element.type;

	if (entry->type != ENTRY_ELEMENT)
		return entry->type == ENTRY_PACKET ||
		       entry->type == ENTRY_BRANCH ||
		       entry->type == ENTRY_ENTER;
	if (type == ELEMENT_RANGE && listing->view == VIEW_INSTRUCTIONS)
		return entry->element.number;
	return type == ELEMENT_RANGE || type == ELEMENT_STM_DATA ||
	       type == ELEMENT_HARDWARE;
}

static void hold(struct listing *listing, const struct entry *entry)
{
	struct entry *oldest;

	*vec_push(&listing->held) = *entry;
	listing->held_lines += lines_of(listing, entry);
	for (;; listing->first++) {
		oldest = &listing->held.items[listing->first];
		if (listing->held_lines - lines_of(listing, oldest) <
		    listing->last)
			break;
		listing->held_lines -= lines_of(listing, oldest);
		free(oldest->text);
	}
	if (listing->first <= listing->held.count / 2)
		return;
	listing->held.count -= listing->first;
	memmove(listing->held.items, oldest,
		listing->held.count * sizeof(*oldest));
	listing->first = 0;
}

static void add(struct flow *flow, struct entry entry)
{
	struct listing *listing = flow->context;
	const struct stream *stream = flow->stretch->stream;

	entry.source = stream ? stream->source : NULL;
	entry.trace_id = stream ? stream->trace_id : 0;
	entry.pid = flow->self->thread.pid;
	entry.tid = flow->self->thread.tid;
	entry.scope = flow->view.scope;
	entry.depth = flow->self->open.count;
	if (entry.type != ENTRY_ELEMENT)
		entry.element.time = flow->self->time;
	if (listing->last) {
		hold(listing, &entry);
		return;
	}
	listing_print(listing, &entry, 0);
	free(entry.text);
}

/* Each sync point repeats the context. */
static bool is_new_context(struct listing *listing,
			   const struct element *element)
{
	const struct source *source = listing->flow.stretch->stream->source;
	struct element *last = &listing->context.element;
	bool same = listing->context.source == source &&
		    last->level == element->level &&
		    last->security == element->security &&
		    (!element->has_id || last->number == element->number);
	uint64_t id = element->has_id ? element->number : last->number;

	listing->context.source = source;
	*last = *element;
	last->number = id;
	return !same;
}

static bool is_shown(struct listing *listing, const struct element *element)
{
	switch (element->type) {
	case ELEMENT_RANGE:
		return listing->view == VIEW_RANGES ||
		       listing->view == VIEW_INSTRUCTIONS;
	case ELEMENT_CONTEXT:
		return is_new_context(listing, element);
	case ELEMENT_TIMESTAMP:
	case ELEMENT_CYCLES:
		/* Each call has its time. */
		return listing->view != VIEW_CALLS;
	default:
		return true;
	}
}

static void on_element(struct flow *flow, const struct element *element,
		       const struct symbol *function)
{
	struct listing *listing = flow->context;

	if (element->type == ELEMENT_RANGE) {
		if (listing->has_isa && listing->isa != element->isa)
			add(flow, (struct entry){ ENTRY_ISA, *element });
		listing->isa = element->isa;
		listing->has_isa = true;
	}
	if (is_shown(listing, element))
		add(flow, (struct entry){ ENTRY_ELEMENT, *element });
}

static void on_branch(struct flow *flow, uint64_t from, uint64_t to)
{
	add(flow, (struct entry){ ENTRY_BRANCH,
				  { .last = from,
				    .address = to,
				    .branch = flow->self->thread.branch } });
}

static void on_enter(struct flow *flow, const struct symbol *function,
		     bool called)
{
	add(flow, (struct entry){ ENTRY_ENTER, .function = function,
				  .called = called });
}

static void on_leave(struct flow *flow, const struct symbol *function)
{
	add(flow, (struct entry){ ENTRY_LEAVE, .function = function });
}

static void on_gap(struct flow *flow, enum gap gap)
{
	add(flow, (struct entry){ ENTRY_GAP, .gap = gap });
}

static void on_packet(struct flow *flow, size_t offset, const char *text)
{
	add(flow, (struct entry){ ENTRY_PACKET,
				  { .offset = flow->stretch->offset + offset },
				  .text = copy_text(text) });
}

int listing_run(struct listing *listing)
{
	static const struct observer observers[] = {
		[VIEW_RANGES] = { .element = on_element, .gap = on_gap },
		[VIEW_PACKETS] = { .packet = on_packet },
		[VIEW_BRANCHES] = { .element = on_element,
				    .gap = on_gap,
				    .branch = on_branch },
		[VIEW_INSTRUCTIONS] = { .element = on_element, .gap = on_gap },
		[VIEW_CALLS] = { .element = on_element,
				 .gap = on_gap,
				 .enter = on_enter,
				 .leave = on_leave },
	};
	uint64_t surplus;
	size_t i;
	int ret;

	listing->flow.observer = &observers[listing->view];
	listing->flow.context = listing;
	listing->flow.lists = !listing->last;
	ret = flow_run(&listing->flow);

	surplus = listing->held_lines - MIN(listing->held_lines, listing->last);
	for (i = listing->first; i < listing->held.count; i++, surplus = 0) {
		listing_print(listing, &listing->held.items[i], surplus);
		free(listing->held.items[i].text);
	}
	free(listing->held.items);
	disasm_free(listing->disasm);
	return ret;
}
