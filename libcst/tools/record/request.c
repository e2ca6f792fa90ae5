// SPDX-License-Identifier: MIT
/* From the options of "cst record" to a session. */
#include <limits.h>
#include <sched.h>
#include <unistd.h>

#include "cli.h"
#include "record.h"
#include "tasks.h"
#include "topology.h"

/* About 3 percent more trace. */
#define TIMESTAMP_CYCLES 1000

const char *const record_mode_names[] = {
	[RECORD_LOSSLESS] = "lossless",
	[RECORD_STREAM] = "stream",
	[RECORD_STOP_WHEN_FULL] = "stop-when-full",
	[RECORD_CIRCULAR] = "circular",
};

#define MAX_CPUS_BY_TASK 55

static const enum cst_mode driver_modes[] = {
	[RECORD_LOSSLESS] = CST_MODE_STREAM,
	[RECORD_STREAM] = CST_MODE_STREAM,
	[RECORD_STOP_WHEN_FULL] = CST_MODE_STOP_WHEN_FULL,
	[RECORD_CIRCULAR] = CST_MODE_CIRCULAR,
};

static void survey_sources(struct record_builder *builder,
			   const struct cst_topology *topo)
{
	const struct cst_component_desc *comp;
	struct planner *planner = &builder->places->planner;
	unsigned int i;

	builder->features = UINT_MAX;
	planner->comparators = CST_MAX_FILTERS;
	topology_for_each(comp, i, topo) {
		if (comp->cpu < 0 || !(comp->status & CST_STATUS_VERIFIED))
			continue;
		builder->features &= comp->features;
		planner->comparators =
			MIN(planner->comparators, comp->nr_comparators);
	}
}

static bool is_on_chip(const struct cst_component_desc *comp)
{
	return comp->kind == CST_KIND_TMC_ETB ||
	       comp->kind == CST_KIND_TMC_ETF || comp->kind == CST_KIND_ETB10 ||
	       comp->kind == CST_KIND_TI_TBR;
}

static bool feeds(const struct cst_topology *topo,
		  const struct cst_component_desc *from,
		  const struct cst_component_desc *to)
{
	bool marks[CST_MAX_COMPONENTS] = {};

	topology_mark_downstream(topo, cst_topology_find(topo, from->name),
				 marks);
	return marks[cst_topology_find(topo, to->name)];
}

/* Of two in a row, the later is less likely to be reset with the cores. */
static bool is_better(const struct cst_topology *topo,
		      const struct cst_component_desc *comp,
		      const struct cst_component_desc *other)
{
	return feeds(topo, other, comp) ||
	       (!feeds(topo, comp, other) &&
		comp->buffer_bytes > other->buffer_bytes);
}

/* Of those that most trace units reach. */
static const struct cst_component_desc *
best_on_chip(const struct cst_topology *topo)
{
	const struct cst_component_desc *comp, *best = NULL;
	unsigned int i, j, most = 0, reach[CST_MAX_COMPONENTS] = {};

	topology_for_each(comp, i, topo) {
		bool marks[CST_MAX_COMPONENTS] = {};

		if (comp->cpu >= 0)
			topology_mark_downstream(topo, i, marks);
		for (j = 0; j < CST_MAX_COMPONENTS; j++)
			reach[j] += marks[j];
	}
	topology_for_each(comp, i, topo) {
		if (!is_on_chip(comp) || !reach[i] || reach[i] < most ||
		    (best && reach[i] == most && !is_better(topo, comp, best)))
			continue;
		best = comp;
		most = reach[i];
	}
	return best;
}

static int choose_sink(struct record_builder *builder,
		       const struct cst_topology *topo)
{
	const struct record_options *options = builder->options;

	if (options->sink) {
		builder->sink = topology_find_sink(topo, options->sink);
		if (!builder->sink)
			return -1;
	} else if (options->recoverable) {
		builder->sink = best_on_chip(topo);
	}
	if (options->recoverable &&
	    !(builder->sink && is_on_chip(builder->sink)))
		return fail(
			"--recoverable needs a buffer on the chip (an ETB, an ETF or a TBR), since a buffer in memory does not outlast a reset");
	return 0;
}

static int fill_request(struct record_builder *builder)
{
	const struct record_options *options = builder->options;
	struct cst_request *request = builder->request;

	if (builder->sink)
		cst_request_set_sink(request, builder->sink->name);
	if (options->flags & CST_SESSION_PROCESS)
		cst_request_set_process(request, builder->program->pid);
	vec_for_each(cpu, &options->cpus)
		if (cst_request_add_cpu(request, *cpu))
			return fail("too many CPUs");
	cst_request_set_buffer(request, options->buffer_bytes);
	cst_request_set_strobe(request, options->strobe_cycles,
			       options->strobe_windows);
	return 0;
}

static bool is_in_memory(const struct record_builder *builder,
			 const struct cst_topology *topo)
{
	return builder->sink ? builder->sink->kind == CST_KIND_TMC_ETR :
			       topology_has(topo, CST_KIND_TMC_ETR);
}

/* Swapping a small sink without making the program wait would lose most of the trace. */
static enum record_mode default_mode(const struct record_builder *builder,
				     const struct cst_topology *topo)
{
	const struct record_options *options = builder->options;

	if (!options->pid && (options->flags & CST_SESSION_PROCESS) &&
	    !(options->flags & CST_SESSION_KERNEL))
		return RECORD_LOSSLESS;
	return is_in_memory(builder, topo) || options->strobe_cycles ||
			       options->slower_than_ns ?
		       RECORD_STREAM :
		       RECORD_STOP_WHEN_FULL;
}

static void describe_mode(const struct record_options *options,
			  enum record_mode mode, json_object *description)
{
	json_object *strobe;

	put_text(description, "mode", record_mode_names[mode]);
	put_bool(description, "circular", mode == RECORD_CIRCULAR);
	/* What ran before, or on other CPUs, is not in it. */
	put_bool(description, "incomplete",
		 !*options->argv || options->cpus.count || options->snapshots);
	put_bool(description, "recoverable", options->recoverable);
	if (!options->strobe_cycles)
		return;
	strobe = put_object(description, "strobe");
	put_number(strobe, "cycles", options->strobe_cycles);
	put_number(strobe, "windows", options->strobe_windows);
}

/* What the user did not ask for is given up if the hardware refuses it. */
static int open_best(struct record_builder *builder,
		     const struct cst_topology *topo,
		     struct cst_session **session, json_object *description)
{
	const struct record_options *options = builder->options;
	bool timed = options->flags & CST_SESSION_TIMESTAMPS;
	bool stamped = timed || (builder->features & CST_FEATURE_TIMESTAMPS);
	bool dense = !options->few_timestamps && !options->strobe_cycles &&
		     (builder->features & CST_FEATURE_PERIODIC_TIME);
	enum record_mode mode = options->mode ?: default_mode(builder, topo);
	const struct cst_component_desc *culprit;
	struct cst_error err;

	for (;;) {
		cst_request_set_timestamps(builder->request, stamped,
					   stamped && dense ? TIMESTAMP_CYCLES :
							      0);
		cst_request_set_mode(builder->request, driver_modes[mode]);
		cst_request_set_lossless(builder->request,
					 mode == RECORD_LOSSLESS);
		if (!cst_session_open(session, builder->request, &err))
			break;
		culprit =
			cst_topology_component(topo,
					       cst_topology_find(topo,
								 err.component));
		if (stamped && !timed && culprit &&
		    culprit->kind == CST_KIND_TSGEN) {
			note("going without timestamps, because of %s: %s",
			     err.component, err.message);
			stamped = false;
		} else if (!options->mode && !options->slower_than_ns &&
			   mode != RECORD_CIRCULAR &&
			   err.cause == CST_CAUSE_UNSUPPORTED) {
			mode = RECORD_CIRCULAR;
		} else {
			return fail_driver(&err);
		}
	}
	put_number(description, "flags",
		   builder->flags | (stamped ? CST_SESSION_TIMESTAMPS : 0) |
			   (mode == RECORD_LOSSLESS ? CST_SESSION_LOSSLESS : 0));
	describe_mode(options, mode, description);
	return 0;
}

/*
 * A CTI makes the sink flush at once, and a Cortex-A53 may answer that without its last
 * branches. A trigger that comes with the trace lets the sink wait for them.
 */
static bool can_trigger_in_band(const struct record_builder *builder,
				const struct cst_topology *topo)
{
	if (!(builder->features & CST_FEATURE_TRIGGER))
		return false;
	return builder->sink ? builder->sink->kind != CST_KIND_ETB10 :
			       !topology_has(topo, CST_KIND_ETB10);
}

/* The kernel can be traced by CPU without perf, but then not by task. */
static bool can_see_tasks(void)
{
	int fd = tasks_open_event(sched_getcpu(), false);

	return fd >= 0 && !close(fd);
}

/* By task, a CPU takes two of a sink's 111 trace IDs, and an STM one. */
static bool has_ids_for_tasks(const struct record_options *options,
			      const struct cst_topology *topo)
{
	const struct cst_component_desc *comp;
	size_t cpus = 0;
	unsigned int i;

	topology_for_each(comp, i, topo)
		cpus += comp->cpu >= 0;
	return (options->cpus.count ?: cpus) <= MAX_CPUS_BY_TASK;
}

struct cst_session *record_open_session(const struct record_options *options,
					const struct cst_topology *topo,
					struct record_places *places,
					struct program *program,
					json_object *description)
{
	struct record_builder builder = { .options = options,
					  .places = places,
					  .program = program,
					  .flags = options->flags };
	bool crossed, triggered = places->wishes.has[MARK_TRIGGER];
	struct cst_session *session = NULL;

	survey_sources(&builder, topo);
	if (choose_sink(&builder, topo))
		return NULL;
	crossed = !can_trigger_in_band(&builder, topo) &&
		  topology_is_wired(topo, CST_PROPERTY_CTI_EVENT) &&
		  topology_is_wired(topo, CST_PROPERTY_CTI_FLUSH);
	/* What a panic itself does would overwrite what led up to it. */
	builder.stop_at_panic =
		options->recoverable && !triggered &&
		(options->flags & CST_SESSION_KERNEL) &&
		(crossed || (builder.features & CST_FEATURE_TRIGGER));
	if (crossed && (triggered || builder.stop_at_panic))
		builder.flags |= CST_SESSION_CROSS_TRIGGER;
	if (options->flags & CST_SESSION_PROCESS)
		builder.flags |= CST_SESSION_NOTICES;
	/* A call in the kernel can sleep, and must not take in what the CPU runs meanwhile. */
	else if (places->wishes.has[MARK_ENTRY] ||
		 (can_see_tasks() && has_ids_for_tasks(options, topo)))
		builder.flags |= CST_SESSION_THREADS;
	places->planner.flags |= builder.flags & CST_SESSION_THREADS;
	places->wishes.tight = !is_in_memory(&builder, topo) ||
			       (options->mode ?: default_mode(&builder, topo)) !=
				       RECORD_LOSSLESS;
	builder.request = must(cst_request_new(builder.flags));
	if (!fill_request(&builder) &&
	    !record_add_filters(&builder, description))
		open_best(&builder, topo, &session, description);
	cst_request_free(builder.request);
	return session;
}
