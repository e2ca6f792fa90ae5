// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeing which task a CPU runs, for a session that traces user mode by CPU.
 *
 * Without tracepoints there are two software events of perf to go by. One fires when a
 * task is switched out. It does not say which task is next, so the slice that begins
 * there is named later: see cst_slice_name(). The other fires at each page fault, and
 * the first instruction of a new program always has one.
 */
#include <linux/perf_event.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "compat.h"
#include "session.h"
#include "slice.h"

struct cst_switches {
	struct cst_session *session;
	struct perf_event *switched;
	struct perf_event *faulted;
	struct irq_work namer;
};

static void switches_name(struct irq_work *work)
{
	cst_slice_name(container_of(work, struct cst_switches, namer)->session);
}

static void switches_switched(struct perf_event *event,
			      struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	struct cst_switches *switches = event->overflow_handler_context;
	struct cst_session *session = switches->session;

	cst_slice_end(session);
	/*
	 * A thread that exits loses its IDs in a PID namespace before it is switched
	 * out. So in one, it is worth an interrupt to name the slice at its beginning.
	 */
	if (cst_slice_begin_unnamed(session) && session->pid_ns->level)
		irq_work_queue(&switches->namer);
}

/*
 * A program starts with the stack that exec has built, and no return address. Code that
 * meets this test later on has no caller either, so nothing is lost by starting afresh.
 */
static bool regs_begin_program(struct pt_regs *regs)
{
	return user_mode(regs) &&
	       user_stack_pointer(regs) == current->mm->start_stack &&
	       !cst_user_link_register(regs);
}

static void switches_faulted(struct perf_event *event,
			     struct perf_sample_data *data, struct pt_regs *regs)
{
	struct cst_switches *switches = event->overflow_handler_context;
	unsigned long flags;

	if (!regs_begin_program(regs))
		return;
	local_irq_save(flags);
	cst_slice_end(switches->session);
	cst_slice_begin(switches->session, CST_SLICE_EXEC);
	local_irq_restore(flags);
}

static int switches_open_event(struct cst_switches *switches, unsigned int cpu,
			       u64 config, perf_overflow_handler_t handler,
			       struct perf_event **slot)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = config,
		/* perf never throttles a software event with this period. */
		.sample_period = 1,
		.pinned = 1,
	};
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, cpu, NULL, handler,
						 switches);
	if (IS_ERR(event))
		return PTR_ERR(event);
	*slot = event;
	return 0;
}

static void switches_close(struct cst_switches *switches)
{
	if (switches->switched)
		perf_event_release_kernel(switches->switched);
	if (switches->faulted)
		perf_event_release_kernel(switches->faulted);
	switches->switched = NULL;
	switches->faulted = NULL;
}

static bool event_is_live(const struct perf_event *event)
{
	return event && READ_ONCE(event->state) >= PERF_EVENT_STATE_INACTIVE;
}

/* Whether @cpu may be traced. perf ends a CPU's events for good when it goes offline. */
bool cst_switches_seen(struct cst_session *session, unsigned int cpu)
{
	struct cst_switches *switches = session->switches;

	return !switches || (event_is_live(switches[cpu].switched) &&
			     event_is_live(switches[cpu].faulted));
}

/* Under cst_lock. perf takes the hotplug lock, so that must not be held. */
int cst_switches_watch(struct cst_session *session, unsigned int cpu)
{
	struct cst_switches *switches;
	int ret;

	if (cst_switches_seen(session, cpu))
		return 0;
	switches = &session->switches[cpu];
	switches_close(switches);
	ret = switches_open_event(switches, cpu, PERF_COUNT_SW_CONTEXT_SWITCHES,
				  switches_switched, &switches->switched);
	if (ret)
		return ret;
	return switches_open_event(switches, cpu, PERF_COUNT_SW_PAGE_FAULTS,
				   switches_faulted, &switches->faulted);
}

/* Watches the session's CPUs. Whatever the result, cst_switches_end() must follow. */
int cst_switches_begin(struct cst_session *session, struct cst_error *err)
{
	unsigned int cpu;
	int ret;

	session->switches =
		kcalloc(nr_cpu_ids, sizeof(*session->switches), GFP_KERNEL);
	if (!session->switches)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		session->switches[cpu].session = session;
		cst_irq_work_init_hard(&session->switches[cpu].namer,
				       switches_name);
	}
	for_each_cpu(cpu, session->cpus) {
		ret = cst_switches_watch(session, cpu);
		if (ret == -ENOMEM)
			return ret;
		if (ret)
			return cst_fail(
				err, CST_CAUSE_PRIVILEGE, NULL,
				"the kernel refuses a perf event on CPU %u (%pe); a security module may forbid it",
				cpu, ERR_PTR(ret));
	}
	return 0;
}

/* Under cst_lock, for a session that is stopped. */
void cst_switches_end(struct cst_session *session)
{
	unsigned int cpu;

	if (!session->switches)
		return;
	for_each_possible_cpu(cpu)
		switches_close(&session->switches[cpu]);
	/* A handler runs with preemption off, and may have been entered already. */
	synchronize_rcu();
	for_each_possible_cpu(cpu)
		irq_work_sync(&session->switches[cpu].namer);
	kfree(session->switches);
	session->switches = NULL;
}
