// SPDX-License-Identifier: MIT
/* Which code the user wants to see, by what was said to the recorder or is said now. */
#include <inttypes.h>

#include "debug.h"
#include "flow.h"
#include "symbol-match.h"
#include "wishes.h"

bool selection_needs_code(const struct selection *selection)
{
	return selection->from || selection->to || selection->functions.count ||
	       selection->call;
}

bool selection_is_partial(const struct selection *selection)
{
	return selection->cpus.count || selection->id ||
	       selection_needs_code(selection);
}

bool selection_is_one_function(const struct selection *selection)
{
	struct selection rest = *selection;

	rest.functions.count = 0;
	return selection->functions.count == 1 && !selection_is_partial(&rest);
}

bool selection_has_cpu(const struct selection *selection, int cpu)
{
	vec_for_each(wanted, &selection->cpus)
		if (*wanted == cpu)
			return true;
	return !selection->cpus.count;
}

bool selection_has_thread(const struct selection *selection, uint32_t pid,
			  uint32_t tid)
{
	return !selection->id || selection->id == pid || selection->id == tid;
}

bool selection_has_stretch(const struct selection *selection,
			   const struct stretch *stretch)
{
	const struct slice *slice = stretch->slice;

	return stretch->stream &&
	       selection_has_cpu(selection, stretch->stream->source->cpu) &&
	       selection_has_thread(selection, slice ? slice->is.pid : 0,
				    slice ? slice->is.tid : 0);
}

int flow_prepare_part(struct flow *flow)
{
	const struct selection *selection = flow->selection;
	struct flow_part *part = &flow->part;

	if (selection->call && !selection->functions.count &&
	    !flow->capture->function)
		return fail(
			"--call counts the calls of a function, which --function must name");
	part->by_function = selection->functions.count || selection->call;
	part->shows_inlined = selection->inlining ?
				      selection->inlining == INLINING_SHOWN :
				      flow->observer->shows_inlined;
	part->follows_inlined = part->shows_inlined ||
				selection->functions.count ||
				selection->numbered.count;
	return 0;
}

static bool has_name(const struct names *names, const char *function)
{
	vec_for_each(name, names)
		if (symbol_matches(function, *name))
			return true;
	return false;
}

static bool has_inlined(const struct capture *capture, const char *name)
{
	vec_for_each(symbol, &capture->inlined)
		if (symbol_matches((*symbol)->name, name))
			return true;
	return false;
}

static bool has_symbol(const struct capture *capture, const char *name)
{
	vec_for_each(image, &capture->images)
		vec_for_each(symbol, &(*image)->symbols)
			if (symbol_matches(symbol->name, name))
				return true;
	if (!has_inlined(capture, name))
		debug_read_all(capture);
	return has_inlined(capture, name);
}

static int check_names(const struct capture *capture, const struct names *names)
{
	struct image *inlined, **images;
	size_t i;

	vec_for_each(name, names) {
		if (has_symbol(capture, *name))
			continue;
		/* So that they are among the nearest. */
		inlined = image_new("", "");
		vec_for_each(symbol, &capture->inlined)
			image_add_symbol(inlined, (*symbol)->name, 0, 0, 0);
		images = owned(calloc(capture->images.count + 1,
				      sizeof(struct image *)));
		for (i = 0; i < capture->images.count; i++)
			images[i] = capture->images.items[i];
		images[i] = inlined;
		wish_fail_absent(&(struct wish){ .type = MARK_ENTRY,
						 .text = (char *)*name,
						 .first.name = (char *)*name },
				 images, i + 1);
		release(images);
		image_free(inlined);
		return -1;
	}
	return 0;
}

int flow_check_part(const struct flow *flow)
{
	const struct selection *selection = flow->selection;

	if (check_names(flow->capture, &selection->functions) ||
	    check_names(flow->capture, &selection->numbered))
		return -1;
	if (selection->call > flow->part.nr_serials)
		return fail("there is no call %" PRIu64 "; %s has %" PRIu64,
			    selection->call, flow->capture->path,
			    flow->part.nr_serials);
	return 0;
}

unsigned int flow_naming_of(const struct flow *flow, const char *name,
			    bool is_root)
{
	const struct selection *selection = flow->selection;
	bool asked = has_name(&selection->numbered, name);
	bool selected = selection->functions.count ?
				has_name(&selection->functions, name) :
				selection->call && is_root;
	bool numbered = selection->numbered.count && !selection->call ?
				asked :
				selected;

	return NAMING_KNOWN | (selected ? NAMING_SELECTED : 0) |
	       (numbered ? NAMING_NUMBERED : 0) | (asked ? NAMING_ASKED : 0);
}

unsigned int flow_naming(struct flow *flow, const struct symbol *function)
{
	uint8_t *known = vec_reach(&flow->part.named, function->index);

	*known = *known ?:
			  flow_naming_of(flow, function->name, function->is_root);
	return *known;
}

/* The hardware leaves out only what it has the comparators for. The rest is done here. */
bool capture_hides(const struct capture *capture, const struct image *image,
		   uint64_t address, uint64_t bytes)
{
	bool wanted = !capture->has_ranges;

	if (!image)
		return !wanted;
	vec_for_each(mark, &image->marks) {
		if (mark->type == MARK_EXCLUDE && address >= mark->address &&
		    address + bytes <= mark->address + mark->bytes)
			return true;
		wanted |= mark->type == MARK_RANGE &&
			  address < mark->address + mark->bytes &&
			  mark->address < address + bytes;
	}
	return !wanted;
}
