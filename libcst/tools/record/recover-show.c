// SPDX-License-Identifier: MIT
/* The last instructions before a reset. */
#include "listing.h"
#include "numbers.h"
#include "recover.h"
#include "open.h"

static uint64_t trigger_in(const struct mapping *mapping)
{
	const struct segment *segment;
	uint64_t into;

	vec_for_each(mark, &mapping->image->marks) {
		segment = image_segment_at(mapping->image, mark->address);
		if (mark->type != MARK_TRIGGER || !segment)
			continue;
		into = mark->address - segment->address + segment->offset -
		       mapping->offset;
		if (into < mapping->bytes)
			return mapping->start + into;
	}
	return 0;
}

/* A trigger takes a while to stop the sink, and what came after it is of no interest. */
static uint64_t trigger_address(const struct capture *capture)
{
	uint64_t address = 0;
	json_object *filter;
	size_t i;

	for (i = 0; (filter = get_element(capture->session, "filters", i)); i++)
		if (!strcmp(get_text(filter, "type"), "trigger"))
			parse_number(get_text(filter, "address"), &address);
	/* One in a program has an address only once that is mapped. */
	vec_for_each(mapping, &capture->anyone.mappings)
		if (!address && mapping->image)
			address = trigger_in(mapping);
	return address & ~1ULL;
}

static int show_cpu(struct capture *capture, int cpu, uint64_t last,
		    bool *synced)
{
	struct selection selection = { .cpus = { &cpu, 1 },
				       .until = trigger_address(capture) };
	struct listing listing = { .view = VIEW_INSTRUCTIONS,
				   .last = last,
				   .flow = { capture, &selection } };
	int ret = listing_run(&listing) ?: listing.flow.totals.instructions > 0;

	vec_for_each(stream, &listing.flow.streams.all)
		*synced |= (*stream)->synced;
	flow_release(&listing.flow);
	return ret;
}

/* Which thread ran when was lost with the reset, so the CPUs are shown apart. */
int recover_show(const char *path, uint64_t last)
{
	struct capture *capture = capture_open(path, NULL);
	bool shown = false, synced = false;

	if (!capture)
		return -1;
	vec_for_each(source, &capture->sources)
		if ((*source)->cpu >= 0)
			shown |= show_cpu(capture, (*source)->cpu, last,
					  &synced) > 0;
	capture_free(capture);
	if (shown)
		return 0;
	if (synced)
		return fail("the trace is saved, but none of it is of code that is known; where processes had different code at one address, nothing says whose ran. \"cst decode %s --packets\" shows the addresses",
			    path);
	return fail(
		"the sink holds no trace of the recording; the reset, or firmware, may have cleared it");
}
