// SPDX-License-Identifier: MIT
#include <search.h>

#include "unit.h"

static void free_function(void *item)
{
	struct inlined_function *function = item;

	release(function->symbol.label);
	release(function->symbol.name);
	release(function);
}

static void debug_free(struct debug *debug)
{
	untrack(&debug->paths);
	untrack(&debug->functions);
	tdestroy(debug->paths, release);
	tdestroy(debug->functions, free_function);
	vec_for_each(file, &debug->files)
		debug_file_free(*file);
	vec_for_each(origin, &debug->origins)
		release(*origin);
	release(debug->origins.items);
	release(debug->files.items);
	release(debug);
}

static struct debug *debug_of(const struct capture *capture,
			      const struct image *image)
{
	struct image *cache = (struct image *)image;

	if (!image->debug) {
		cache->debug = allocate(struct debug);
		cache->free_debug = debug_free;
		*image->debug =
			(struct debug){ (struct capture *)capture, image };
	}
	return image->debug;
}

static struct origin origin_at(const struct capture *capture,
			       const struct symbol *function, uint64_t address)
{
	struct debug *debug = debug_of(capture, function->image);
	struct origin origin = {};
	const struct debug_file *file =
		debug_file_of(debug, function, &origin.bias);

	origin.unit = file ? unit_at(debug, file, address - origin.bias) : NULL;
	return origin;
}

const struct origin *origin_find(const struct capture *capture,
				 const struct symbol *function)
{
	static const struct origin nowhere;
	struct origin *origin, found = {};
	uint64_t end;

	if (function->bytes)
		found = origin_at(capture, function, function->address);
	((struct symbol *)function)->origin = &nowhere;
	if (!found.unit)
		return &nowhere;
	found.has_inlined = origin_inlined(&found, function->address, &end) ||
			    end - function->address < function->bytes;
	origin = allocate(struct origin);
	*origin = found;
	*vec_push(&function->image->debug->origins) = origin;
	((struct symbol *)function)->origin = origin;
	return origin;
}

/* Code outside every symbol has no one origin. */
static struct origin origin_of_code(const struct capture *capture,
				    const struct image *image, uint64_t address)
{
	const struct symbol *function = image_symbol_at(image, address);

	return function->bytes ? *origin_of(capture, function) :
				 origin_at(capture, function, address);
}

struct position debug_line(const struct capture *capture,
			   const struct image *image, uint64_t address,
			   uint64_t *end)
{
	struct origin origin = origin_of_code(capture, image, address);
	const struct unit *unit = origin.unit;
	size_t i = unit ? vec_search(line, &unit->lines,
				     line->address <= address - origin.bias) :
			  0;

	if (end)
		*end = unit && i < unit->lines.count ?
			       unit->lines.items[i].address + origin.bias :
			       UINT64_MAX;
	return i ? unit->lines.items[i - 1].at : (struct position){};
}

const struct inlined *origin_inlined(const struct origin *origin,
				     uint64_t address, uint64_t *end)
{
	const struct unit *unit = origin->unit;
	size_t i = unit ? vec_search(span, &unit->spans,
				     span->address <= address - origin->bias) :
			  0;

	*end = unit && i < unit->spans.count ?
		       unit->spans.items[i].address + origin->bias :
		       UINT64_MAX;
	return i ? unit->spans.items[i - 1].inlined : NULL;
}

const struct inlined *debug_inlined(const struct capture *capture,
				    const struct image *image, uint64_t address)
{
	struct origin origin = origin_of_code(capture, image, address);
	uint64_t end;

	return origin_inlined(&origin, address, &end);
}

struct position debug_definition(const struct capture *capture,
				 const struct symbol *function)
{
	const struct origin *origin;
	const struct unit *unit;
	uint64_t address;
	size_t i;

	if (function->inlined)
		return ((const struct inlined_function *)function)->at;
	origin = origin_of(capture, function);
	unit = origin->unit;
	address = function->address - origin->bias;
	i = unit ? vec_search(item, &unit->definitions, item->address < address) :
		   0;
	if (unit && i < unit->definitions.count &&
	    unit->definitions.items[i].address == address &&
	    unit->definitions.items[i].at.file)
		return unit->definitions.items[i].at;
	return debug_line(capture, function->image, function->address, NULL);
}

void debug_visit(const struct capture *capture, const struct symbol *function,
		 const struct debug_visitor *visitor)
{
	const struct origin *origin = origin_of(capture, function);
	uint64_t first = function->address - origin->bias;
	const struct unit *unit = origin->unit;
	const struct inlined *copy;
	struct line moved;
	size_t i;

	if (!unit)
		return;
	for (i = vec_search(line, &unit->lines, line->address < first);
	     visitor->line && i < unit->lines.count; i++) {
		moved = unit->lines.items[i];
		if (moved.address - first >= function->bytes)
			break;
		moved.address += origin->bias;
		visitor->line(&moved, visitor->context);
	}
	for (i = vec_search(item, &unit->copies, (*item)->entry < first);
	     visitor->inlined && i < unit->copies.count; i++) {
		copy = unit->copies.items[i];
		if (copy->entry - first >= function->bytes)
			break;
		visitor->inlined(copy, copy->entry + origin->bias,
				 visitor->context);
	}
}

const char *debug_path(const struct capture *capture,
		       const struct symbol *function, uint64_t *bias)
{
	const struct debug_file *file =
		debug_file_of(debug_of(capture, function->image), function,
			      bias);

	return file && !file->is_relocatable ? file->path : NULL;
}

const char *debug_build_id(const struct capture *capture,
			   const struct symbol *function)
{
	uint64_t bias;
	const struct debug_file *file =
		debug_file_of(debug_of(capture, function->image), function,
			      &bias);

	return file ? file->build_id : "";
}

bool debug_is_absent(const struct image *image)
{
	const struct debug *debug = image->debug;

	/* Each of the kernel's modules has a file of its own. */
	return debug && debug->files.count &&
	       strcmp(image->path, "[kernel]") != 0 &&
	       !debug->files.items[0]->dwarf;
}

void debug_read_all(const struct capture *capture)
{
	vec_for_each(image, &capture->images)
		vec_for_each(symbol, &(*image)->symbols)
			origin_of(capture, symbol);
}
