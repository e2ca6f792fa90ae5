// SPDX-License-Identifier: GPL-2.0-only
/*
 * CPUs that go offline or come online during a session. Each takes its trace unit
 * out of the session or into it, with the links that no other CPU keeps powered.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/iopoll.h>

#include "compat.h"
#include "session.h"
#include "request.h"
#include "route.h"
#include "stream.h"
#include "slice.h"

#define LOCK_TIMEOUT_US 500000

static enum cpuhp_state hotplug_state;

static void hotplug_release_branch(struct cst_session *session,
				   const struct cst_branch *branch)
{
	struct cst_hop *hop = session->hops + session->nr_hops;
	unsigned int i;

	for (i = 0; i < branch->nr_hops; i++)
		if (hop[i].comp->owner == session)
			cst_component_release(hop[i].comp);
}

static int hotplug_connect(struct cst_session *session,
			   const struct cst_branch *branch,
			   struct cst_error *err)
{
	struct cst_hop *hop = session->hops + session->nr_hops;
	unsigned int i = branch->nr_hops;
	int ret = 0;

	while (!ret && i--)
		ret = cst_component_acquire(hop[i].comp, session, err);
	if (!ret)
		ret = cst_route_extend(session, branch, err);
	if (ret)
		hotplug_release_branch(session, branch);
	return ret;
}

/* A followed thread reports its own loss. */
static bool hotplug_misses_cpus(const struct cst_session *session)
{
	return session->tracing &&
	       !(session->config.flags & CST_SESSION_PROCESS);
}

/* One that has been here before gets its place back, with its IDs and its slices. */
static struct cst_source *hotplug_place_of(struct cst_session *session,
					   struct cst_component *comp)
{
	struct cst_source *source;

	cst_for_each_source(source, session)
		if (source->comp == comp)
			return source;
	memset(source, 0, sizeof(*source));
	cst_source_init(session, source, comp,
			session->sources->info.nr_trace_ids);
	/* The STM keeps the index that it has. */
	source->info.index += !!session->markers.comp;
	return source;
}

static void hotplug_admit(struct cst_session *session, struct cst_source *source)
{
	source->missed |= hotplug_misses_cpus(session);
	cpumask_set_cpu(source->info.cpu, session->cpus);
	if (source == session->sources + session->nr_sources)
		WRITE_ONCE(session->nr_sources, session->nr_sources + 1);
	/* Pairs with local_source(). */
	smp_store_release(&session->source_of_cpu[source->info.cpu], source);
	smp_call_function_single(source->info.cpu, cst_slice_update, session,
				 true);
}

static int hotplug_join(struct cst_session *session, struct cst_component *comp,
			struct cst_error *err)
{
	struct cst_source *source;
	struct cst_branch branch = {};
	int ret = cst_route_branch(session, comp, &branch, err);

	if (ret)
		return ret;
	if (cst_filters_have(&session->config.filters, CST_FILTER_TRIGGER))
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, comp,
				"the triggers are wired already");
	ret = cst_component_acquire(comp, session, err);
	if (ret)
		return ret;
	source = hotplug_place_of(session, comp);
	ret = cst_source_program(source, err);
	if (!ret)
		ret = hotplug_connect(session, &branch, err);
	if (ret)
		cst_component_release(comp);
	else
		hotplug_admit(session, source);
	return ret;
}

static void hotplug_invite(struct cst_session *session,
			   struct cst_component *comp)
{
	struct cst_error err = {};

	if (!cpu_online(comp->desc.cpu))
		return;
	mutex_lock(&session->lock);
	if (cst_switches_seen(session, comp->desc.cpu)) {
		__clear_bit(comp - comp->topo->components, session->awaited);
		if (!cst_cpu_hold(comp->desc.cpu) &&
		    hotplug_join(session, comp, &err))
			cst_cpu_release(comp->desc.cpu);
	}
	if (hotplug_misses_cpus(session) && err.cause != CST_CAUSE_NO_ROUTE)
		cst_session_lose(session, CST_LOSS_UNTRACED, 0, false);
	mutex_unlock(&session->lock);
}

static void hotplug_invite_awaited(struct cst_session *session)
{
	unsigned int i;

	for_each_set_bit(i, session->awaited, CST_MAX_COMPONENTS)
		hotplug_invite(session, &session->sink->topo->components[i]);
}

/* A CPU that cannot be watched stays out, which hotplug_invite() reports. */
static void hotplug_watch_awaited(struct cst_session *session)
{
	unsigned int i, cpu;

	for_each_set_bit(i, session->awaited, CST_MAX_COMPONENTS) {
		cpu = session->sink->topo->components[i].desc.cpu;
		if (cpu_online(cpu))
			cst_switches_watch(session, cpu);
	}
}

static void hotplug_invite_late(struct work_struct *work)
{
	struct cst_session *session;

	mutex_lock(&cst_lock);
	list_for_each_entry(session, &cst_sessions, entry) {
		hotplug_watch_awaited(session);
		cpus_read_lock();
		hotplug_invite_awaited(session);
		cpus_read_unlock();
	}
	mutex_unlock(&cst_lock);
}

static DECLARE_WORK(invitations, hotplug_invite_late);

/*
 * Whoever has cst_lock may be waiting for the hotplug lock, so callbacks only try it.
 * Nor can perf events be created here, which a session that watches switches needs.
 */
static int hotplug_cpu_came_online(unsigned int cpu)
{
	bool late = !mutex_trylock(&cst_lock);
	struct cst_session *session;

	if (!late) {
		list_for_each_entry(session, &cst_sessions, entry) {
			if (session->switches)
				late = true;
			else
				hotplug_invite_awaited(session);
		}
		mutex_unlock(&cst_lock);
	}
	if (late)
		queue_work(system_dfl_wq, &invitations);
	return 0;
}

/* Whether the session's triggers can do without the source, given the @others. */
static bool hotplug_triggers_spare(struct cst_session *session,
				   struct cst_source *source,
				   const struct cpumask *others)
{
	if (cst_filters_have(&session->config.filters, CST_FILTER_TRIGGER))
		return false;
	/* See route_arm(). */
	if (session->mode == CST_MODE_STOP_WHEN_FULL &&
	    source == session->sources)
		return false;
	return !session->nr_ctis ||
	       !cst_graph_asleep(source->comp->topo, session->ctis->comp,
				 others);
}

/* Runs on the source's CPU. */
static void hotplug_dismiss(struct cst_session *session,
			    struct cst_source *source)
{
	local_irq_disable();
	cst_slice_end(session);
	WRITE_ONCE(session->source_of_cpu[source->info.cpu], NULL);
	local_irq_enable();
	cst_stream_forget_cpu(session, source->info.cpu);
	cpumask_clear_cpu(source->info.cpu, session->cpus);
	if (hotplug_misses_cpus(session))
		cst_session_lose(session, CST_LOSS_UNTRACED, 0, false);
}

static int hotplug_leave(struct cst_session *session, unsigned int cpu)
{
	struct cst_source *source = session->source_of_cpu[cpu];
	struct cst_component *comp = source->comp;
	struct cst_branch branch = {};
	cpumask_var_t others;
	bool spare;

	if (!alloc_cpumask_var(&others, GFP_KERNEL))
		return -ENOMEM;
	cpumask_andnot(others, session->cpus, cpumask_of(cpu));
	spare = hotplug_triggers_spare(session, source, others) &&
		cst_route_split(session, comp, others, &branch);
	free_cpumask_var(others);
	if (!spare)
		return -EBUSY;
	hotplug_dismiss(session, source);
	if (cst_route_cut(session, &branch))
		cst_session_lose(session, CST_LOSS_FAULT, 0, false);
	cst_component_release(comp);
	hotplug_release_branch(session, &branch);
	cst_cpu_release(cpu);
	__set_bit(comp - comp->topo->components, session->awaited);
	return 0;
}

static int hotplug_cpu_going_offline(unsigned int cpu)
{
	struct cst_session *session;
	int locked, ret = 0;

	if (!cst_cpu_held(cpu))
		return 0;
	if (read_poll_timeout(mutex_trylock, locked, locked, USEC_PER_MSEC,
			      LOCK_TIMEOUT_US, false, &cst_lock))
		return -EBUSY;
	/* Any other hold ends before cst_lock is dropped. */
	list_for_each_entry(session, &cst_sessions, entry) {
		if (!cpumask_test_cpu(cpu, session->cpus))
			continue;
		mutex_lock(&session->lock);
		ret = hotplug_leave(session, cpu);
		mutex_unlock(&session->lock);
		break;
	}
	mutex_unlock(&cst_lock);
	return ret;
}

int __init cst_hotplug_init(void)
{
	int ret = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "cst:online",
					    hotplug_cpu_came_online,
					    hotplug_cpu_going_offline);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	return 0;
}

void cst_hotplug_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	cancel_work_sync(&invitations);
}
