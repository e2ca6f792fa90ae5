// SPDX-License-Identifier: MIT
/*
 * The recorder sees writable code twice: when it becomes writable, and at the end. The
 * trace does not show the writes. But an Arm core runs new code reliably only after its
 * caches have been maintained and an ISB has run, and the trace does show those.
 *
 * So the old code holds until the first such point, and the new code from the last. In
 * between, the range is unknown, as it may have held anything.
 */
#include "insn.h"
#include "rewrite.h"

#define A64_BARRIER_MASK 0xfffff0ff
#define A64_DSB		 0xd503309f
#define A64_ISB		 0xd50330df
/* An ISB also serves as a pause, and to order clock reads; but then without a DSB. */
#define DSB_DISTANCE 8

/* A stretch of the process in which the range was writable. */
struct candidate {
	const struct stretch *stretch;
	struct turning_point first;
	struct turning_point last;
	bool turns;
};

struct search {
	struct capture *capture;
	const struct rewrite *rewrite;
	DECLARE_VEC(struct candidate) candidates;
	/* Where the result goes. */
	struct space *patches;
	/* Some of the process's trace is missing, and a turning point may be too. */
	bool incomplete;
	/* What is being decoded, and what the engine gets next. */
	struct space overlay;
	struct candidate *candidate;
	struct view view;
	size_t next;
};

static uint32_t word_at(struct view *view, uint64_t address)
{
	struct place place;
	uint32_t word = 0;

	if (view_locate(view, address, &place) && place.bytes >= sizeof(word))
		memcpy(&word, place.code, sizeof(word));
	return word;
}

static bool ends_in_barriers(struct view *view, const struct element *range)
{
	uint64_t back;

	if (range->isa != ISA_A64 || range->branch != BRANCH_NONE ||
	    (word_at(view, range->last) & A64_BARRIER_MASK) != A64_ISB)
		return false;
	for (back = 1; back <= DSB_DISTANCE; back++)
		if ((word_at(view, range->last - back * A64_BYTES) &
		     A64_BARRIER_MASK) == A64_DSB)
			return true;
	return false;
}

/* A 32-bit program has the kernel do it, by a system call that only its caller gives away. */
static bool asks_for_maintenance(struct view *view,
				 const struct element *exception)
{
	uint64_t offset;
	const struct symbol *function =
		view_symbol(view, exception->address, &offset);

	return function && function->image->aarch32 &&
	       (strstr(function->name, "clear_cache") ||
		strstr(function->name, "cacheflush"));
}

struct turning_point turning_point_of(const struct element *element)
{
	return (struct turning_point){ element->offset, element->type,
				       element->type == ELEMENT_RANGE ?
					       element->last :
					       element->address };
}

static void add_point(struct turning_point *first, struct turning_point *last,
		      bool is_first, struct turning_point point)
{
	if (is_first || point.offset < first->offset)
		*first = point;
	if (is_first || point.offset >= last->offset)
		*last = point;
}

static void see_element(const struct element *element, void *context)
{
	struct search *search = context;
	struct candidate *candidate = search->candidate;

	search->incomplete |= element->type == ELEMENT_OVERFLOW ||
			      element->type == ELEMENT_BAD_TRACE;
	if ((element->type == ELEMENT_RANGE &&
	     ends_in_barriers(&search->view, element)) ||
	    (element->type == ELEMENT_EXCEPTION &&
	     asks_for_maintenance(&search->view, element))) {
		add_point(&candidate->first, &candidate->last,
			  !candidate->turns, turning_point_of(element));
		candidate->turns = true;
	}
}

static struct trace trace_of(struct search *search,
			     const struct stretch *stretch)
{
	struct trace trace = stretch_trace(stretch, search->capture);

	trace.scope.overlay = &search->overlay;
	return trace;
}

static bool next_trace(struct trace *trace, void *context)
{
	struct search *search = context;

	if (search->next == search->candidates.count)
		return false;
	*trace = trace_of(search,
			  search->candidates.items[search->next++].stretch);
	return true;
}

static void add_patch(struct space *space, const struct rewrite *rewrite,
		      uint64_t time_ns, const uint8_t *code)
{
	*vec_push(&space->mappings) =
		(struct mapping){ time_ns, rewrite->start, rewrite->bytes,
				  .code = code, .is_patch = true };
}

/* With the wrong code, decoding goes astray until the next return. So both are tried. */
static void find_points(struct search *search, const uint8_t *code)
{
	struct engine *engine;

	search->overlay.mappings.count = 0;
	add_patch(&search->overlay, search->rewrite, 0, code);
	search->next = 0;
	engine = engine_open(&search->capture->options->engine, next_trace,
			     search);
	vec_for_each(candidate, &search->candidates) {
		search->candidate = candidate;
		search->view = (struct view){
			trace_of(search, candidate->stretch).scope
		};
		engine_decode(engine, see_element, search);
	}
	engine_close(engine);
}

static void find_candidates(struct search *search,
			    const struct stretches *stretches)
{
	const struct rewrite *rewrite = search->rewrite;
	const struct stretch *stretch;
	size_t i =
		vec_search(item, stretches, item->begin_ns < rewrite->from_ns);

	for (; i < stretches->count; i++) {
		stretch = &stretches->items[i];
		if (stretch->begin_ns >= rewrite->to_ns)
			break;
		if (stretch->stream && stretch->slice &&
		    stretch_scope(stretch, search->capture).space ==
			    rewrite->space)
			vec_push(&search->candidates)->stretch = stretch;
	}
}

/* Whether another thread may have passed a turning point while this one's slice ran. */
static bool has_rival(const struct search *search, const struct candidate *own)
{
	const struct slice *other, *slice = own->stretch->slice;

	vec_for_each(candidate, &search->candidates) {
		other = candidate->stretch->slice;
		if (candidate != own && candidate->turns &&
		    other->begin_ns < slice->end_ns &&
		    slice->begin_ns < other->end_ns)
			return true;
	}
	return false;
}

static void split_slice(struct search *search, const struct candidate *candidate,
			const uint8_t *before, const uint8_t *after)
{
	struct slice *slice = (struct slice *)candidate->stretch->slice;
	bool is_first = !slice->split;
	struct split *split;

	if (has_rival(search, candidate))
		return;
	if (is_first) {
		slice->split = allocate(struct split);
		*vec_push(&search->capture->splits) = slice->split;
	}
	split = slice->split;
	add_point(&split->points[0], &split->points[1], is_first,
		  candidate->first);
	add_point(&split->points[0], &split->points[1], false, candidate->last);
	add_patch(&split->overlays[PHASE_BEFORE], search->rewrite, 0, before);
	add_patch(&split->overlays[PHASE_BETWEEN], search->rewrite, 0, NULL);
	add_patch(&split->overlays[PHASE_AFTER], search->rewrite, 0, after);
}

static void conclude(struct search *search, bool changed)
{
	const struct rewrite *rewrite = search->rewrite;
	uint64_t from_ns = rewrite->from_ns, to_ns = rewrite->to_ns - 1;
	const struct candidate *first = NULL, *last = NULL;

	vec_for_each(candidate, &search->candidates) {
		if (!candidate->turns)
			continue;
		first = first ?: candidate;
		if (!last || candidate->stretch->slice->end_ns >=
				     last->stretch->slice->end_ns)
			last = candidate;
	}
	if (!first && !changed)
		return;
	if (first && !search->incomplete) {
		from_ns = first->stretch->slice->begin_ns;
		to_ns = MIN(to_ns, last->stretch->slice->end_ns);
		split_slice(search, first, rewrite->before,
			    first == last ? rewrite->after : NULL);
		if (first != last)
			split_slice(search, last, NULL, rewrite->after);
	}
	add_patch(search->patches, rewrite, MIN(from_ns + 1, to_ns), NULL);
	if (rewrite->after)
		add_patch(search->patches, rewrite, to_ns, rewrite->after);
}

static bool capture_is_incomplete(const struct capture *capture)
{
	vec_for_each(loss, &capture->losses)
		if (loss->kind != LOSS_UNFINISHED)
			return true;
	return capture->strobed || get_bool(capture->session, "start_stop");
}

static void resolve(struct capture *capture, const struct streams *streams,
		    const struct rewrite *rewrite, bool incomplete,
		    struct space *patches)
{
	struct search search = { capture, rewrite, .patches = patches,
				 .incomplete = incomplete };
	bool changed =
		!rewrite->before || !rewrite->after ||
		memcmp(rewrite->before, rewrite->after, rewrite->bytes) != 0;

	find_candidates(&search, &streams->stretches);
	if (search.candidates.count) {
		find_points(&search, rewrite->before);
		if (changed && rewrite->after)
			find_points(&search, rewrite->after);
	}
	conclude(&search, changed);
	space_release(&search.overlay);
	release(search.candidates.items);
}

static int compare_spaces(const void *a, const void *b)
{
	const struct rewrite *left = a, *right = b;

	return COMPARE((uintptr_t)left->space, (uintptr_t)right->space);
}

void rewrites_resolve(struct capture *capture, const struct streams *streams)
{
	bool incomplete = capture_is_incomplete(capture);
	struct space patches = {}, *space;

	/* A space must stay in order while it is searched, so its patches are added last. */
	vec_sort(&capture->rewrites, compare_spaces);
	vec_for_each(rewrite, &capture->rewrites) {
		space = rewrite->space;
		resolve(capture, streams, rewrite, incomplete, &patches);
		if (rewrite < vec_last(&capture->rewrites) &&
		    rewrite[1].space == space)
			continue;
		vec_for_each(patch, &patches.mappings)
			*vec_push(&space->mappings) = *patch;
		patches.mappings.count = 0;
		space_finish(space);
	}
	capture->rewrites.count = 0;
	space_release(&patches);
	kernel_patches_resolve(capture, streams);
}

struct scope split_scope(const struct split *split, struct scope scope,
			 enum phase phase)
{
	if (!split->first_ns)
		scope.overlay = &split->overlays[phase];
	else if (phase == PHASE_BEFORE)
		scope.end_ns = split->first_ns - 1;
	else if (phase == PHASE_AFTER)
		scope.begin_ns = split->last_ns;
	return scope;
}

enum phase split_advance(const struct split *split, enum phase *phase,
			 const struct element *element)
{
	struct turning_point here = turning_point_of(element);
	const struct turning_point *point;
	enum phase own;

	while (*phase < PHASE_AFTER &&
	       here.offset > split->points[*phase].offset)
		++*phase;
	own = *phase;
	for (; *phase < PHASE_AFTER; ++*phase) {
		point = &split->points[*phase];
		if (point->offset != here.offset || point->type != here.type ||
		    point->address != here.address)
			break;
	}
	return own;
}
