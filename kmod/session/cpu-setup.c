// SPDX-License-Identifier: GPL-2.0-only
/* Building a session of CPUs' trace units from its request. */
#include <linux/bitmap.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "session.h"
#include "topology.h"
#include "request.h"
#include "route.h"
#include "stream.h"
#include "trigger.h"
#include "clock.h"

/* The other IDs are reserved by the CoreSight architecture. */
#define FIRST_TRACE_ID 0x01
#define NR_TRACE_IDS   0x6f
/* The more there are, the fewer slices have to be made to leave a byte. */
#define IDS_PER_SOURCE 8U
/* So that a wrap costs a source a small part of its share of the buffer. */
#define SYNCS_PER_BUFFER 8
/* In less, the shortest time for which a thread can run may wrap a segment. */
#define MIN_LOSSLESS_BYTES SZ_16K
/* What the receiver behind a port is taken to hold at least. */
#define PORT_BUFFER_BYTES SZ_1M

static const struct option {
	u32 flag;
	u32 feature;
	const char *name;
} options[] = {
	{ CST_SESSION_TIMESTAMPS, CST_FEATURE_TIMESTAMPS, "timestamps" },
	{ CST_SESSION_CONTEXT_ID, CST_FEATURE_CONTEXT_ID, "context IDs" },
	{ CST_SESSION_CYCLES, CST_FEATURE_CYCLES, "cycle counts" },
	{ CST_SESSION_RETURN_STACK, CST_FEATURE_RETURN_STACK, "a return stack" },
	{ CST_SESSION_BRANCH_BROADCAST, CST_FEATURE_BRANCH_BROADCAST,
	  "branch broadcast" },
	{ CST_SESSION_HYPERVISOR, CST_FEATURE_HYPERVISOR, "exception level 2" },
};

/* An STM has the last. */
static unsigned int cpu_setup_nr_free_ids(const struct cst_session *session)
{
	return NR_TRACE_IDS - !!session->markers.comp;
}

static unsigned int cpu_setup_max_sources(const struct cst_session *session)
{
	/* With one ID, nothing would mark where the next thread begins. */
	bool by_thread = session->config.flags & CST_SESSION_BY_THREAD;

	return cpu_setup_nr_free_ids(session) / (by_thread ? 2 : 1);
}

void cst_source_init(struct cst_session *session, struct cst_source *source,
		     struct cst_component *comp, unsigned int nr_ids)
{
	struct cst_source_info *info = &source->info;

	source->comp = comp;
	source->started =
		!cst_filters_have(&session->config.filters, CST_FILTER_START);
	strscpy(info->name, comp->desc.name, sizeof(info->name));
	info->index = source - session->sources;
	info->kind = comp->desc.kind;
	info->cpu = comp->desc.cpu;
	info->first_trace_id = FIRST_TRACE_ID + info->index * nr_ids;
	info->nr_trace_ids = nr_ids;
}

/* No other session shares the sink, so all the IDs are free. */
static int cpu_setup_add_sources(struct cst_session *session,
				 struct cst_topology *topo,
				 const unsigned long *sources,
				 struct cst_error *err)
{
	unsigned int i, count = bitmap_weight(sources, CST_MAX_COMPONENTS);

	if (count > cpu_setup_max_sources(session))
		return cst_fail(
			err, CST_CAUSE_TRACE_IDS, session->sink,
			"its trace IDs suffice for %u sources, not %u; name fewer CPUs",
			cpu_setup_max_sources(session), count);
	for_each_set_bit(i, session->awaited, CST_MAX_COMPONENTS)
		if (count < cpu_setup_max_sources(session))
			count++;
		else
			__clear_bit(i, session->awaited);

	session->sources =
		kvcalloc(count, sizeof(*session->sources), GFP_KERNEL);
	session->source_of_cpu =
		kcalloc(nr_cpu_ids, sizeof(*session->source_of_cpu), GFP_KERNEL);
	if (!session->sources || !session->source_of_cpu)
		return -ENOMEM;
	for_each_set_bit(i, sources, CST_MAX_COMPONENTS)
		cst_source_init(session,
				&session->sources[session->nr_sources++],
				&topo->components[i],
				min(IDS_PER_SOURCE,
				    cpu_setup_nr_free_ids(session) / count));
	return 0;
}

/* Lets go of the CPUs that have no source in the session. */
static int cpu_setup_keep_cpus(struct cst_session *session,
			       struct cst_error *err)
{
	struct cst_source *source;
	unsigned int cpu;

	cst_for_each_source(source, session) {
		if (!cst_cpu_in(source->info.cpu, session->cpus))
			return cst_fail(err, CST_CAUSE_POWER, source->comp,
					"CPU %d is offline", source->info.cpu);
		session->source_of_cpu[source->info.cpu] = source;
	}
	for_each_cpu(cpu, session->cpus) {
		if (session->source_of_cpu[cpu])
			continue;
		cpumask_clear_cpu(cpu, session->cpus);
		cst_cpu_release(cpu);
	}
	return 0;
}

/*
 * Takes the trace units that do not answer out of the candidates, unless that
 * leaves none. Any other fault is reported when the unit is claimed.
 */
static void cpu_setup_drop_dead_sources(struct cst_topology *topo,
					unsigned long *sources)
{
	struct cst_component *comp;
	unsigned int i;

	for_each_set_bit(i, sources, CST_MAX_COMPONENTS) {
		struct cst_error fault = {};

		comp = &topo->components[i];
		cst_component_verify(comp, &fault);
		if (fault.cause == CST_CAUSE_ABSENT &&
		    bitmap_weight(sources, CST_MAX_COMPONENTS) > 1)
			__clear_bit(i, sources);
	}
}

static int cpu_setup_find_markers(struct cst_session *session,
				  struct cst_topology *topo,
				  unsigned long *sources, struct cst_error *err)
{
	struct cst_source_info *info = &session->markers.info;
	struct cst_component *stm = cst_markers_find_stm(topo, err);

	if (!stm)
		return -ENOENT;
	__set_bit(stm - topo->components, sources);
	session->markers.comp = stm;
	strscpy(info->name, stm->desc.name, sizeof(info->name));
	info->kind = stm->desc.kind;
	info->cpu = -1;
	info->first_trace_id = NR_TRACE_IDS;
	info->nr_trace_ids = 1;
	return 0;
}

static void cpu_setup_await_others(struct cst_session *session,
				   struct cst_topology *topo,
				   const unsigned long *online)
{
	struct cst_component *comp;

	cst_for_each_component(comp, topo)
		if (comp->driver->source &&
		    cst_cpu_in(comp->desc.cpu, cpu_possible_mask) &&
		    !test_bit(comp - topo->components, online))
			__set_bit(comp - topo->components, session->awaited);
}

/* Leaves in @sources the trace units to use. */
static int cpu_setup_find_route(struct cst_session *session,
				struct cst_topology *topo,
				const struct cst_request *request,
				unsigned long *sources, struct cst_error *err)
{
	int ret =
		cst_request_sources(topo, request, session->cpus, sources, err);
	const struct cst_session_args *args = request->args;
	struct cst_component *stm;

	if (!ret && !args->sources.count) {
		cpu_setup_await_others(session, topo, sources);
		cpu_setup_drop_dead_sources(topo, sources);
	}
	if (!ret && (args->header.flags & CST_SESSION_MARKERS))
		ret = cpu_setup_find_markers(session, topo, sources, err);
	if (!ret)
		ret = cst_route_find(session, topo, args->sink,
				     args->sources.count, sources, err);
	stm = session->markers.comp;
	if (ret || !stm)
		return ret;
	if (!__test_and_clear_bit(stm - topo->components, sources) ||
	    bitmap_empty(sources, CST_MAX_COMPONENTS))
		return cst_fail(err, CST_CAUSE_NO_ROUTE, stm,
				"it and the trace units do not both lead to %s",
				session->sink->desc.name);
	session->markers.info.index = bitmap_weight(sources, CST_MAX_COMPONENTS);
	return 0;
}

static int cpu_setup_check_offered(struct cst_component *comp,
				   const struct cst_config *config,
				   struct cst_error *err)
{
	const struct option *option;

	for (option = options; option < options + ARRAY_SIZE(options); option++)
		if ((config->flags & option->flag) &&
		    !(comp->desc.features & option->feature))
			return cst_fail(err, CST_CAUSE_UNSUPPORTED, comp,
					"it does not offer %s", option->name);
	if (config->timestamp_cycles &&
	    !(comp->desc.features & CST_FEATURE_PERIODIC_TIME))
		return cst_fail(
			err, CST_CAUSE_UNSUPPORTED, comp,
			"it has no counter to spare for periodic timestamps");
	if (config->strobe_cycles && !(comp->desc.features & CST_FEATURE_STROBE))
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, comp,
				"strobing takes an ETMv4 with two counters");
	return cst_filters_check(&config->filters, comp, err);
}

static int cpu_setup_program_here(struct cst_component *comp, void *info,
				  struct cst_error *err)
{
	const struct cst_config *config = &comp->owner->config;
	int ret;

	ret = cpu_setup_check_offered(comp, config, err);
	if (ret)
		return ret;
	return comp->driver->source->program(comp, config, info, err);
}

int cst_source_program(struct cst_source *source, struct cst_error *err)
{
	source->version = CST_OWN_FILTERS;
	return cst_component_call(source->comp, cpu_setup_program_here,
				  &source->info, err);
}

static int cpu_setup_program_sources(struct cst_session *session,
				     struct cst_error *err)
{
	struct cst_component *first = session->sources->comp;
	struct cst_component *stm = session->markers.comp;
	struct cst_source *source;
	int ret;

	if (session->mode == CST_MODE_STOP_WHEN_FULL &&
	    session->sink->driver->sink->stops_by_count &&
	    !(first->desc.features & CST_FEATURE_TRIGGER))
		return cst_fail(
			err, CST_CAUSE_UNSUPPORTED, first,
			"it cannot send the trigger that stops a full buffer; use circular mode");

	session->config.sync_bytes =
		(cst_ring_buffer(session->ring)->bytes ?: PORT_BUFFER_BYTES) /
		(SYNCS_PER_BUFFER * session->nr_sources);
	cst_for_each_source(source, session) {
		ret = cst_source_program(source, err);
		if (ret)
			return ret;
	}
	if (!stm)
		return 0;
	return stm->driver->markers->program(stm, &session->config,
					     &session->markers.info, err);
}

static u64 cpu_setup_buffer_bytes(const struct cst_session *session,
				  const struct cst_session_args *args)
{
	if (!args->buffer_bytes || !session->sink->driver->sink->dma_device ||
	    !(args->header.flags & CST_SESSION_LOSSLESS))
		return args->buffer_bytes;
	return max_t(u64, args->buffer_bytes, MIN_LOSSLESS_BYTES);
}

static int cpu_setup_take_hardware(struct cst_session *session,
				   const struct cst_request *request,
				   struct cst_error *err)
{
	const struct cst_session_args *args = request->args;
	DECLARE_BITMAP(sources, CST_MAX_COMPONENTS) = {};
	struct cst_topology *topo = cst_topology_require(err);
	int ret;

	if (!topo)
		return -ENOENT;
	/* So that none goes offline between being chosen and being used. */
	cpumask_copy(session->cpus, cpu_possible_mask);
	ret = cst_cpus_hold(session->cpus);
	if (!ret)
		ret = cpu_setup_find_route(session, topo, request, sources, err);
	if (!ret)
		ret = cpu_setup_add_sources(session, topo, sources, err);
	if (!ret)
		ret = cpu_setup_keep_cpus(session, err);
	if (!ret)
		ret = cst_session_acquire(session, topo,
					  cpu_setup_buffer_bytes(session, args),
					  err);
	if (!ret && (args->header.flags & CST_SESSION_TIMESTAMPS))
		ret = cst_session_take_counter(session, topo, err);
	if (!ret)
		ret = cst_trigger_setup(session, err);
	if (!ret && session->mode == CST_MODE_STREAM)
		ret = cst_stream_create(session);
	if (!ret)
		ret = cpu_setup_program_sources(session, err);
	if (!ret)
		ret = cst_clock_setup(session);
	return ret;
}

static int cpu_session_build(struct cst_session *session, const void *data,
			     struct cst_error *err)
{
	const struct cst_request *request = data;
	u32 flags = request->config.flags;
	int ret;

	session->config = request->config;
	session->mode = request->args->mode;
	session->pid = request->args->pid;
	session->paused = flags & CST_SESSION_PAUSED;
	ret = cpu_setup_take_hardware(session, request, err);
	if (ret || (flags & CST_SESSION_PROCESS) ||
	    !(flags & CST_SESSION_BY_THREAD))
		return ret;
	return cst_switches_begin(session, err);
}

static struct cst_session *cpu_session_follow(const struct cst_request *request,
					      struct task_struct *task,
					      struct cst_error *err)
{
	struct cst_session *session;
	int ret = cst_process_prove(request->args, task, err);

	if (ret)
		return ERR_PTR(ret);
	session = cst_session_create(cpu_session_build, request, err);
	if (IS_ERR(session))
		return session;
	/*
	 * From here on perf drops a thread that executes a set-ID program. One that did
	 * so since the proof is caught by repeating it, before anything can be traced.
	 */
	ret = cst_follow_begin(session, task, err);
	if (!ret)
		ret = cst_process_prove(request->args, task, err);
	if (!ret)
		return session;
	cst_session_destroy(session);
	return ERR_PTR(ret);
}

static struct cst_session *cpu_session_create(const struct cst_request *request,
					      struct cst_error *err)
{
	struct cst_session *session;
	struct task_struct *task;

	if (!(request->config.flags & CST_SESSION_PROCESS))
		return cst_session_create(cpu_session_build, request, err);
	task = cst_process_find(request->args, err);
	if (IS_ERR(task))
		return ERR_CAST(task);
	session = cpu_session_follow(request, task, err);
	put_task_struct(task);
	return session;
}

struct cst_session *cst_cpu_session_create(const struct cst_session_args *args,
					   struct cst_error *err)
{
	struct cst_request request = { .args = args };
	struct cst_session *session;
	int ret = cst_request_read(&request, err);

	if (ret)
		return ERR_PTR(ret);
	session = cpu_session_create(&request, err);
	kvfree(request.sources);
	return session;
}
