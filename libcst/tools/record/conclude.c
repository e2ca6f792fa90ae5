// SPDX-License-Identifier: MIT
/* What the user is told after a recording, which takes decoding it. */
#include "doctor.h"
#include "flow.h"
#include "record.h"
#include "open.h"

static bool has_instructions(const char *path)
{
	struct capture *capture = capture_open(path, NULL);
	struct flow flow = { capture };
	bool found;

	if (!capture)
		return false;
	flow_run(&flow);
	found = flow.totals.instructions || flow.totals.absences.count;
	flow_release(&flow);
	capture_free(capture);
	return found;
}

int record_check_empty(const struct record_options *options,
		       uint64_t trace_bytes)
{
	struct doctor doctor = {};
	int ret = 0;

	/* The output may be a pipe or a device. */
	if (trace_bytes >= SURELY_NOT_EMPTY_BYTES ||
	    (trace_bytes && (!is_regular_file(options->output) ||
			     has_instructions(options->output))))
		return 0;
	note("the recording has no instructions; examining the hardware");
	if (!cst_topology_read(&doctor.topo, NULL))
		doctor_examine(&doctor);
	doctor_note_faults(&doctor);
	if (doctor_found_fault(&doctor))
		ret = -1;
	else
		note("the hardware works, so the program never ran what was to be traced");
	doctor_release(&doctor);
	return ret;
}

struct overflows {
	struct streams streams;
	size_t next;
	uint64_t count;
};

static bool is_of_cpu(const struct stretch *stretch)
{
	return stretch->stream && stretch->stream->source &&
	       stretch->stream->source->cpu >= 0;
}

/* Without its code, the trace is only taken apart into packets, which is quicker. */
static bool next_trace(struct trace *trace, void *context)
{
	struct overflows *overflows = context;
	const struct stretches *all = &overflows->streams.stretches;

	while (overflows->next < all->count &&
	       !is_of_cpu(&all->items[overflows->next]))
		overflows->next++;
	if (overflows->next == all->count)
		return false;
	*trace = stretch_trace(&all->items[overflows->next++], NULL);
	return true;
}

static void count_overflow(const struct element *element, void *context)
{
	struct overflows *overflows = context;

	overflows->count += element->type == ELEMENT_OVERFLOW;
}

static uint64_t count_overflows(const struct capture *capture)
{
	struct overflows overflows = {};
	struct engine *engine;

	vec_for_each(loss, &capture->losses)
		overflows.count += loss->kind == LOSS_OVERFLOW && !loss->probe;
	streams_build(&overflows.streams, capture);
	engine = engine_open(&capture->options->engine, next_trace, &overflows);
	vec_for_each(stretch, &overflows.streams.stretches)
		if (is_of_cpu(stretch))
			engine_decode(engine, count_overflow, &overflows);
	engine_close(engine);
	streams_release(&overflows.streams);
	return overflows.count;
}

void record_note_overflows(const struct record_options *options)
{
	struct capture *capture;
	uint64_t count;

	if (!is_regular_file(options->output)) {
		note("a trace unit that does not stall may have overflowed; \"cst report\" says if one did");
		return;
	}
	capture = capture_open(options->output, NULL);
	count = capture ? count_overflows(capture) : 0;
	capture_free(capture);
	if (!count)
		return;
	note("loss (overflow): %" PRIu64
	     " time%s, trace came faster than its link could carry it, and an unknown amount was dropped",
	     count, count == 1 ? "" : "s");
	note("%s; or make less trace, with --range, --exclude or --return-stack, on fewer CPUs, or at a lower CPU clock",
	     options->flags & CST_SESSION_NO_STALL ?
		     "leave out --no-stall" :
		     "this trace unit cannot make its core wait, so raise the trace clock");
}

int record_check_whole(const char *path)
{
	struct flow flow = { capture_open(path, NULL) };
	int ret;

	if (!flow.capture)
		return -1;
	ret = flow_run(&flow) ?: capture_forbid_losses(flow.capture);
	flow_release(&flow);
	capture_free(flow.capture);
	return ret;
}
