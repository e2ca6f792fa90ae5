// SPDX-License-Identifier: MIT
#include "space.h"

#define EVERYWHERE ((struct span){ 0, UINT64_MAX })

/* Goes through the mappings of one address, from the newest to the oldest. */
struct cursor {
	uint64_t address;
	/* All that it has found holds for these addresses too. */
	struct span span;
	const struct space *space;
	/* How many of that space's mappings are left. */
	size_t count;
	uint64_t begin_ns;
	uint64_t end_ns;
};

static void cursor_enter(struct cursor *cursor, const struct space *space)
{
	cursor->space = space;
	cursor->count = space ? vec_search(mapping, &space->mappings,
					   mapping->time_ns <= cursor->end_ns) :
				0;
}

static const struct mapping *cursor_next(struct cursor *cursor)
{
	const struct mapping *mapping;

	while (cursor->space) {
		mapping = space_find(cursor->space, cursor->count,
				     cursor->address, &cursor->span);
		if (!mapping) {
			cursor->end_ns =
				MIN(cursor->end_ns, cursor->space->time_ns);
			cursor_enter(cursor, cursor->space->parent);
			continue;
		}
		cursor->count = mapping - cursor->space->mappings.items;
		if (!mapping->awaited || mapping->time_ns <= cursor->begin_ns)
			return mapping;
	}
	return NULL;
}

/* What @mapping has at the cursor. Only an image's code comes with the image. */
static struct place cursor_read(struct cursor *cursor,
				const struct mapping *mapping)
{
	uint64_t into = cursor->address - mapping->start;
	uint64_t offset = into + mapping->offset;

	if (!mapping->image)
		return (struct place){ mapping->code ? mapping->code + into :
						       NULL };
	vec_for_each(segment, &mapping->image->segments) {
		into = offset - segment->offset;
		span_narrow(&cursor->span, cursor->address,
			    cursor->address - into, segment->code.count);
		if (into < segment->code.count)
			return (struct place){ segment->code.items + into, 0,
					       mapping->image,
					       segment->address + into };
	}
	return (struct place){};
}

/* What one space says of an address. */
struct answer {
	/* The mapping that the code is from. */
	const struct mapping *top;
	struct place place;
};

static void answer_begin(struct answer *answer, const struct mapping *top,
			 const uint8_t *code)
{
	*answer = (struct answer){ top, { code, .patched = top->is_patch } };
}

/*
 * If code was replaced during the stretch, nothing tells which of the two ran, and
 * following the wrong one would invent branches. An answer that has begun is not in doubt.
 */
static bool cursor_answer(struct cursor *cursor, bool skip_empty,
			  struct answer *answer)
{
	bool in_doubt = !answer->top, has_base = false;
	const struct mapping *mapping;
	struct place own;

	while ((in_doubt || !has_base) && (mapping = cursor_next(cursor))) {
		own = cursor_read(cursor, mapping);
		if (skip_empty && !own.code && !mapping->is_patch)
			continue;
		if (!answer->top)
			answer_begin(answer, mapping, own.code);
		if (!answer->place.code ||
		    (in_doubt && (own.code || mapping->is_patch) &&
		     own.code != answer->place.code))
			return false;
		in_doubt &= mapping->time_ns > cursor->begin_ns;
		if (!has_base && !mapping->is_patch) {
			answer->place.image = own.image;
			answer->place.address = own.address;
			has_base = true;
		}
	}
	return answer->place.image;
}

/* Both narrow @span, whatever the result. */
static bool ask_process(const struct scope *scope, uint64_t address,
			struct span *span, struct answer *answer)
{
	struct cursor cursor = { address, *span, .begin_ns = scope->begin_ns,
				 .end_ns = scope->end_ns };
	const struct mapping *patch = NULL;
	bool found;

	*answer = (struct answer){};
	if (scope->overlay)
		patch = space_find(scope->overlay,
				   scope->overlay->mappings.count, address,
				   &cursor.span);
	if (patch)
		answer_begin(answer, patch, cursor_read(&cursor, patch).code);
	cursor_enter(&cursor, scope->space);
	found = cursor_answer(&cursor, false, answer);
	*span = cursor.span;
	return found;
}

/* The images that the user has supplied are there too, and stand in for missing files. */
static bool ask_kernel(const struct scope *scope, uint64_t address,
		       struct span *span, struct answer *answer)
{
	struct cursor cursor = { address, *span, .begin_ns = scope->begin_ns,
				 .end_ns = scope->end_ns };
	bool found;

	*answer = (struct answer){};
	cursor_enter(&cursor, scope->kernel);
	found = cursor_answer(&cursor, true, answer);
	*span = cursor.span;
	return found;
}

/* A child has the code that its parent had at the fork. */
static bool ask_jit(const struct scope *scope, uint64_t address,
		    struct span *span, struct answer *answer)
{
	struct scope jit = { NULL, NULL, scope->begin_ns, scope->end_ns };
	const struct space *space;

	for (space = scope->space; space; space = space->parent) {
		jit.space = space->jit;
		if (space->jit && ask_process(&jit, address, span, answer))
			return true;
		if (space->jit && answer->top)
			break;
		jit.end_ns = MIN(jit.end_ns, space->time_ns);
	}
	return false;
}

static struct place place_moved(struct place place, uint64_t by)
{
	place.code += by;
	place.address += by;
	place.bytes -= by;
	return place;
}

bool view_locate(struct view *view, uint64_t address, struct place *place)
{
	__auto_type slot =
		&view->cache[address / VIEW_PAGE_BYTES % VIEW_CACHED_PAGES];
	struct span span = EVERYWHERE;
	struct answer answer;

	if (address - slot->start >= slot->place.bytes) {
		if (!ask_process(&view->scope, address, &span, &answer) &&
		    !ask_jit(&view->scope, address, &span, &answer) &&
		    !ask_kernel(&view->scope, address, &span, &answer))
			return false;
		slot->start = span.first;
		slot->place = answer.place;
		slot->place.code -= address - span.first;
		slot->place.address -= address - span.first;
		slot->place.bytes = span.last - span.first + 1;
	}
	*place = place_moved(slot->place, address - slot->start);
	return true;
}

static const struct symbol *jit_name(const struct space *space, uint64_t address)
{
	const struct symbol *symbol;

	while (space && !space->jit_names)
		space = space->parent;
	symbol = space ? image_symbol_at(space->jit_names, address) : NULL;
	return symbol && symbol->bytes ? symbol : NULL;
}

const struct symbol *view_symbol(struct view *view, uint64_t address,
				 uint64_t *offset)
{
	__auto_type slot = &view->functions[address / 4 % VIEW_CACHED_FUNCTIONS];
	const struct symbol *symbol = NULL, *named;
	struct place place = {};

	if (!slot->symbol || slot->address != address) {
		if (view_locate(view, address, &place))
			symbol = image_symbol_at(place.image, place.address);
		named = symbol && symbol->bytes ?
				NULL :
				jit_name(view->scope.space, address);
		slot->address = address;
		slot->symbol = named ?: symbol;
		slot->offset = named  ? address - named->address :
			       symbol ? place.address - symbol->address :
					0;
	}
	*offset = slot->offset;
	return slot->symbol;
}

struct interior view_interior(struct view *view, uint64_t address,
			      const struct symbol *function, uint64_t offset)
{
	__auto_type slot =
		&view->cache[address / VIEW_PAGE_BYTES % VIEW_CACHED_PAGES];
	const struct space *space = view->scope.space;
	struct place place;

	if (function->bytes)
		return (struct interior){ address - offset + 1,
					  function->bytes - 1 };
	while (space && !space->jit_names)
		space = space->parent;
	if (space || function->image->symbols.count ||
	    !view_locate(view, address, &place))
		return (struct interior){};
	return (struct interior){ slot->start, slot->place.bytes };
}

static const struct mapping *newest(const struct scope *scope,
				    const struct space *space, uint64_t address)
{
	struct cursor cursor = { address, EVERYWHERE,
				 .begin_ns = scope->begin_ns,
				 .end_ns = scope->end_ns };

	cursor_enter(&cursor, space);
	return cursor_next(&cursor);
}

const struct image *view_missing(const struct view *view, uint64_t address)
{
	const struct scope *scope = &view->scope;
	const struct mapping *mapping =
		newest(scope, scope->space, address) ?:
			newest(scope, scope->kernel, address);

	if (!mapping && scope->space)
		vec_for_each(missing, &scope->space->missing)
			if (address - missing->start < missing->bytes &&
			    (!mapping || missing->start > mapping->start))
				mapping = missing;
	return mapping && mapping->image && mapping->image->fault ?
		       mapping->image :
		       NULL;
}

const char *space_name(const struct space *space)
{
	const char *name = NULL;

	for (; space && space->parent; space = space->parent)
		name = name ?: space->name;
	if (!space || !space->pid || !space->mappings.count ||
	    !space->mappings.items->image)
		return name ?: space ? space->name : NULL;
	return basename(space->mappings.items->image->path);
}

bool scope_equals(const struct scope *scope, const struct scope *other)
{
	return scope->space == other->space && scope->kernel == other->kernel &&
	       scope->begin_ns == other->begin_ns &&
	       scope->end_ns == other->end_ns &&
	       scope->overlay == other->overlay;
}

/* Steps *@address past @span, and returns whether it is still in @mapping. */
static bool mapping_goes_on(const struct mapping *mapping,
			    const struct span *span, uint64_t *address)
{
	*address = span->last + 1;
	return *address && *address - mapping->start < mapping->bytes;
}

static bool hides_other_code(const struct space *space,
			     const struct mapping *mapping)
{
	uint64_t address = mapping->start;
	const struct mapping *old;
	struct cursor cursor;
	const uint8_t *code;

	do {
		cursor = (struct cursor){
			address,    EVERYWHERE,
			space,	    mapping - space->mappings.items,
			UINT64_MAX, mapping->time_ns
		};
		old = cursor_next(&cursor);
		code = old ? cursor_read(&cursor, old).code : NULL;
		if (old && (old->is_patch || code) &&
		    code != cursor_read(&cursor, mapping).code)
			return true;
	} while (mapping_goes_on(mapping, &cursor.span, &address));
	return false;
}

struct scope scope_settled(struct scope scope)
{
	struct space *space = (struct space *)scope.space;
	size_t i, next;

	if (space && !space->has_replacements) {
		vec_for_each(mapping, &space->mappings)
			if (hides_other_code(space, mapping))
				*vec_push(&space->replacements) = mapping;
		space->has_replacements = true;
	}
	if (!space)
		return (struct scope){ NULL, scope.kernel };
	next = vec_search(mapping, &space->replacements,
			  (*mapping)->time_ns <= scope.begin_ns);
	for (i = next; i < space->replacements.count &&
		       space->replacements.items[i]->time_ns <= scope.end_ns;
	     i++)
		if (!space->replacements.items[i]->awaited)
			return scope;
	scope.end_ns = next < space->replacements.count ?
			       space->replacements.items[next]->time_ns - 1 :
			       UINT64_MAX;
	scope.begin_ns = scope.end_ns;
	return scope;
}

struct visitor {
	const struct scope *scope;
	code_fn *fn;
	void *context;
	/* The piece that may still grow. */
	uint64_t address;
	struct place place;
};

static void visitor_flush(struct visitor *visitor)
{
	if (visitor->place.bytes)
		visitor->fn(visitor->address, &visitor->place, visitor->context);
	visitor->place.bytes = 0;
}

static void visit_mapping(struct visitor *visitor, const struct mapping *mapping)
{
	const struct scope *scope = visitor->scope;
	struct scope always = { NULL, scope->kernel, 0, UINT64_MAX };
	struct place *place = &visitor->place;
	uint64_t address = mapping->start;
	struct answer answer;
	struct span span;
	bool shown;

	do {
		span = EVERYWHERE;
		shown = (ask_process(scope, address, &span, &answer) ||
			 ask_kernel(&always, address, &span, &answer)) &&
			answer.top == mapping;
		if (!shown || !place->bytes ||
		    answer.place.code != place->code + place->bytes ||
		    answer.place.image != place->image)
			visitor_flush(visitor);
		if (shown && !place->bytes) {
			visitor->address = address;
			*place = answer.place;
		}
		if (shown)
			place->bytes += span.last - address + 1;
	} while (mapping_goes_on(mapping, &span, &address));
	visitor_flush(visitor);
}

void scope_visit_code(const struct scope *scope, code_fn *fn, void *context)
{
	struct visitor visitor = { scope, fn, context };
	const struct space *space;

	for (space = scope->space; space; space = space->parent)
		vec_for_each(mapping, &space->mappings)
			visit_mapping(&visitor, mapping);
	vec_for_each(mapping, &scope->kernel->mappings)
		visit_mapping(&visitor, mapping);
}
