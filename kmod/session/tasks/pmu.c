// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeing a thread run, fork and exec, through a perf PMU that counts nothing. Every
 * vendor's kernel has perf, where many lack tracepoints and preempt notifiers.
 *
 * Each followed thread has two events.
 *
 * Its follow event is inherited. perf adds it to a CPU when the thread is switched in,
 * deletes it when the thread is switched out, initialises a copy at each fork, and
 * takes it away when the thread executes a program that is set-ID or unreadable.
 *
 * Its anchor is not inherited, and is disabled until perf enables it at an exec, which
 * is how the driver learns of one. The anchor has a second job. If a parent and a child
 * have only inherited events, perf switches between them by swapping their events,
 * and calls no PMU. A child whose parent has an anchor is never taken for such a twin.
 * So a thread gets its own anchor before it first reaches user mode, where it could fork.
 *
 * In a session with notices, the follow event also sees the thread map code: see mapping.c.
 *
 * perf calls add and del with interrupts off and the run queue locked. What has to sleep
 * is left for cst_pmu_recalled().
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sched/signal.h>

#include "compat.h"
#include "session.h"
#include "request.h"
#include "slice.h"

/* As in a wait status. */
#define EXIT_SIGNAL_MASK 0x7f
/* What arch/arm/mm/fault.c puts into a thread's trap_no. */
#define ARM_TRAP_PAGE_FAULT 14

static struct pmu cst_pmu;

/* Never called. User space cannot give an event a handler, so it marks the driver's. */
static void pmu_no_overflow(struct perf_event *event,
			    struct perf_sample_data *data, struct pt_regs *regs)
{
}

/* Interrupts are off, here and in the next four, and all but one run in @thread. */
static void thread_stop_running(struct cst_session *session,
				struct cst_thread *thread)
{
	if (cst_follower_current(thread->follower) != thread)
		return;
	if (session)
		cst_slice_end(session);
	cst_absence_switch_out(thread);
	cst_mapping_unwatch(thread);
	/* Pairs with slice_is_needed(): the source is off for whoever sees this. */
	smp_store_release(this_cpu_ptr(thread->follower->running), NULL);
}

static void thread_leave(struct cst_session *session, struct cst_thread *thread)
{
	thread_stop_running(session, thread);
	thread->left = true;
	cst_notices_count_end(thread);
}

static void thread_lose(struct cst_session *session, struct cst_thread *thread)
{
	thread_leave(session, thread);
	cst_session_lose(session, CST_LOSS_UNTRACED,
			 task_pid_nr_ns(current, session->pid_ns), false);
}

/*
 * A reader gives a new thread the call stack that its creator has at this record. So
 * the record must come before either of them runs in user mode. But at the fork the
 * new thread has no ID yet, so whichever of the two gets here first writes it.
 */
static void thread_announce(struct cst_session *session,
			    struct cst_thread *child)
{
	raw_spin_lock(&child->follower->lock);
	if (child->parent_tid && !child->ended)
		cst_slices_note_child(session, child->parent_pid,
				      child->parent_tid, child->task);
	child->parent_tid = 0;
	raw_spin_unlock(&child->follower->lock);
}

static void thread_start_running(struct cst_session *session,
				 struct cst_thread *thread)
{
	struct cst_follower *follower = thread->follower;

	if (thread->is_new) {
		thread_announce(session, thread);
		if (task_tgid(current) != follower->process &&
		    !(session->config.flags & CST_SESSION_CHILDREN)) {
			thread_leave(session, thread);
			return;
		}
		cst_program_settle(thread);
		cst_recall(thread);
	}
	cst_absence_switch_in(thread);
	if (thread->program)
		cst_mapping_watch(thread);
	this_cpu_write(*follower->running, thread);
	/* Pairs with cst_slices_update(): it sees this CPU, or this sees its change. */
	smp_mb();
	cst_slice_begin(session, 0);
}

static int pmu_add(struct perf_event *event, int flags)
{
	struct cst_thread *thread = event->pmu_private;
	struct cst_session *session;

	if (!thread || thread->left || thread->task != current)
		return 0;
	session = READ_ONCE(thread->follower->session);
	if (!session)
		return 0;
	thread->in_perf = true;
	if (event->attr.inherit) {
		thread_start_running(session, thread);
	} else {
		thread->called_exec = true;
		cst_recall(thread);
	}
	thread->in_perf = false;
	return 0;
}

/* The kernel keeps it for a signal's frame, so it is what the program itself could learn. */
static bool thread_fault_address(u64 *address)
{
#ifdef CONFIG_ARM64
	*address = current->thread.fault_address;
	return current->thread.fault_code;
#else
	*address = current->thread.address;
	return current->thread.trap_no == ARM_TRAP_PAGE_FAULT;
#endif
}

/* The trace shows that a thread took an exception, but not the signal or the data's address. */
static void thread_tell_death(struct cst_session *session)
{
	struct cst_record record = { .type = CST_RECORD_DEATH };
	struct cst_record_death *death = &record.death;
	u64 address;

	death->signal = READ_ONCE(current->signal->group_exit_code) &
			EXIT_SIGNAL_MASK;
	if (!death->signal)
		return;
	death->pid = task_tgid_nr_ns(current, session->pid_ns);
	death->tid = task_pid_nr_ns(current, session->pid_ns);
	if (current->flags & PF_DUMPCORE)
		death->flags |= CST_DEATH_TOOK_SIGNAL;
	if ((death->signal == SIGSEGV || death->signal == SIGBUS) &&
	    thread_fault_address(&address)) {
		death->flags |= CST_DEATH_HAS_ADDRESS;
		death->address = address;
	}
	record.time_ns = ktime_get_mono_fast_ns();
	cst_session_push(session, &record, false);
}

static void pmu_del(struct perf_event *event, int flags)
{
	struct cst_thread *thread = event->pmu_private;
	struct cst_session *session;

	if (!thread || !event->attr.inherit)
		return;
	session = READ_ONCE(thread->follower->session);
	thread_stop_running(session, thread);
	/* The driver's own event outlasts its thread, so no other call tells of the exit. */
	if (thread->task != current || !(current->flags & PF_EXITING))
		return;
	if (session && !thread->left && !thread->exited)
		thread_tell_death(session);
	thread->exited = true;
	cst_notices_count_end(thread);
}

/* perf calls these only for events that count or sample. */
static void pmu_start_or_stop(struct perf_event *event, int flags)
{
}

static void pmu_read(struct perf_event *event)
{
}

static void pmu_destroy(struct perf_event *event)
{
	cst_thread_end(event->pmu_private);
	cst_thread_put(event->pmu_private);
}

/* Interrupts are off. Returns the thread whose reference @parent has given up. */
static struct cst_thread *thread_bear(struct cst_session *session,
				      struct cst_thread *parent,
				      struct cst_thread *child)
{
	struct cst_thread *elder = parent->child;

	/* Ending the slice fetches the state that the child inherits. */
	cst_slice_end(session);
	child->started = parent->started;
	cst_program_inherit(child, parent);
	child->parent_pid = task_tgid_nr_ns(current, session->pid_ns);
	child->parent_tid = task_pid_nr_ns(current, session->pid_ns);
	/* io_uring can create several workers in one system call. */
	if (elder)
		thread_announce(session, elder);
	kref_get(&child->users);
	parent->child = child;
	cst_recall(parent);
	cst_slice_begin(session, 0);
	return elder;
}

static bool follower_traces_caller(struct cst_follower *follower)
{
	bool traced;

	preempt_disable();
	traced = cst_follower_current(follower);
	preempt_enable();
	return traced;
}

/*
 * Runs in a thread that is creating @task, and returns a reference or NULL. An error
 * would fail the program's fork, so a child that cannot be followed is a loss instead.
 */
static struct cst_thread *follower_adopt(struct cst_follower *follower,
					 struct task_struct *task)
{
	struct cst_thread *child, *parent, *elder = NULL;
	struct cst_session *session;

	if (!follower_traces_caller(follower))
		return NULL;
	child = cst_thread_create(follower, task);
	if (child && follower->first_program)
		child->spare = cst_program_create(0);

	local_irq_disable();
	session = READ_ONCE(follower->session);
	parent = cst_follower_current(follower);
	if (session && parent && child && parent->anchor &&
	    (child->spare || !follower->first_program)) {
		elder = thread_bear(session, parent, child);
	} else {
		if (child)
			thread_leave(NULL, child);
		if (session)
			cst_session_lose(session, CST_LOSS_UNTRACED, 0, false);
	}
	local_irq_enable();
	cst_thread_put(elder);
	return child;
}

static int pmu_event_init(struct perf_event *event)
{
	struct cst_thread *thread = event->overflow_handler_context;

	if (event->attr.type != cst_pmu.type)
		return -ENOENT;
	if (event->overflow_handler != pmu_no_overflow)
		return -EPERM;

	/* A copy comes with the context of the first event, which it keeps alive. */
	if (event->parent)
		thread = follower_adopt(thread->follower, event->hw.target);
	else if (event->attr.inherit)
		kref_get(&thread->users);
	event->pmu_private = thread;
	if (thread && event->attr.inherit)
		event->destroy = pmu_destroy;
	if (event->attr.mmap)
		event->clock = cst_mapping_clock;
	return 0;
}

static struct pmu cst_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_sw_context,
	.event_init = pmu_event_init,
	.add = pmu_add,
	.del = pmu_del,
	.start = pmu_start_or_stop,
	.stop = pmu_start_or_stop,
	.read = pmu_read,
};

/* Replaces *@slot with a new event of the thread. */
static int thread_open_event(struct cst_thread *thread,
			     struct perf_event_attr *attr,
			     struct perf_event **slot)
{
	struct perf_event *event;

	attr->size = sizeof(*attr);
	attr->pinned = 1;
	event = perf_event_create_kernel_counter(attr, -1, thread->task,
						 pmu_no_overflow, thread);
	if (IS_ERR(event))
		return PTR_ERR(event);
	swap(*slot, event);
	if (event)
		perf_event_release_kernel(event);
	return 0;
}

/* perf enables an event at one exec only, so each exec needs a new anchor. */
static int thread_anchor(struct cst_thread *thread)
{
	struct perf_event_attr attr = {
		.type = cst_pmu.type,
		.disabled = 1,
		.enable_on_exec = 1,
	};

	return thread_open_event(thread, &attr, &thread->anchor);
}

static int thread_open_events(struct cst_thread *thread)
{
	struct perf_event_attr follow = { .type = cst_pmu.type, .inherit = 1 };
	struct perf_event_attr dummy = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event *first = NULL;
	int ret = 0;

	/* See mapping.c. */
	if (thread->program) {
		follow.mmap = 1;
		follow.sample_id_all = 1;
		follow.sample_type = PERF_SAMPLE_TIME;
	}
	if (CST_PERF_CONTEXT_KEEPS_PMU)
		ret = thread_open_event(thread, &dummy, &first);
	if (!ret)
		ret = thread_anchor(thread);
	if (!ret)
		ret = thread_open_event(thread, &follow, &thread->root);
	if (first)
		perf_event_release_kernel(first);
	return ret;
}

/* For a thread that exists already. Whatever the result, cst_pmu_detach() must follow. */
int cst_pmu_attach(struct cst_thread *thread)
{
	/* As for perf's own callers: an exec sees both events, or neither. */
	struct rw_semaphore *exec_lock = &thread->task->signal->exec_update_lock;
	int ret = down_read_killable(exec_lock);

	if (ret)
		return ret;
	ret = thread_open_events(thread);
	up_read(exec_lock);
	return ret;
}

/* Releasing a thread's own follow event takes the copies away from its descendants. */
void cst_pmu_detach(struct cst_thread *thread)
{
	lockdep_assert_held(&thread->follower->events_lock);
	if (thread->root)
		perf_event_release_kernel(thread->root);
	if (thread->anchor)
		perf_event_release_kernel(thread->anchor);
}

static bool config_filters_user_addresses(const struct cst_config *config)
{
	return config->filters.count &&
	       config->filters.items[0].address < CST_KERNEL_START;
}

/* Returns false if the thread cannot be followed any further. */
static bool thread_settle(struct cst_thread *thread)
{
	struct cst_follower *follower = thread->follower;

	/* It runs without its event, so perf has taken that away at an exec. */
	if (!follower_traces_caller(follower))
		return false;
	if ((thread->called_exec || !thread->anchor) && thread_anchor(thread))
		return false;
	/*
	 * If it got its events in the middle of creating a thread, that one has not
	 * inherited them, and may have appeared too late to be listed.
	 */
	if (thread->root && thread->is_new &&
	    get_nr_threads(current) != follower->nr_listed)
		return !cst_follower_attach(follower, current);
	return true;
}

/* Does the sleeping part of what a start, a fork or an exec needs. */
static bool thread_catch_up(struct cst_thread *thread)
{
	struct cst_follower *follower = thread->follower;
	bool followed = true;

	if (!thread->is_new && !thread->called_exec && !thread->child)
		return true;
	mutex_lock(&follower->events_lock);
	if (follower->session) {
		followed = thread_settle(thread);
		cst_follower_reap(follower);
	}
	mutex_unlock(&follower->events_lock);
	return followed;
}

/* Interrupts are off, and stay so until the thread is traced again or recalled anew. */
static void thread_go_on(struct cst_session *session, struct cst_thread *thread,
			 bool followed)
{
	if (thread->child)
		thread_announce(session, thread->child);
	if (thread->called_exec && !thread->program &&
	    config_filters_user_addresses(&session->config)) {
		thread_leave(session, thread);
	} else if (!followed) {
		thread_lose(session, thread);
	} else if (thread->called_exec || thread->child) {
		cst_slice_end(session);
		if (thread->called_exec && thread->program)
			thread->started =
				!cst_filters_have(&session->config.filters,
						  CST_FILTER_START);
		cst_slice_begin(session,
				thread->called_exec ? CST_SLICE_EXEC : 0);
	} else {
		/* It may not have slept, so perf may not have begun its slice. */
		cst_slice_update(session);
	}
}

/* The thread is on its way to user mode, and holds no lock. */
void cst_pmu_recalled(struct cst_thread *thread)
{
	struct cst_follower *follower = thread->follower;
	struct cst_session *session;
	struct cst_thread *child;
	bool followed;

	if (thread->left)
		return;
	local_irq_disable();
	cst_absence_begin_hold(thread);
	local_irq_enable();
	followed = !cst_recall_arm(thread) && thread_catch_up(thread);
	if (followed) {
		cst_mapping_tell(thread);
		cst_gate_wait(&follower->gate, thread);
	}

	local_irq_disable();
	thread->pending = NULL;
	session = READ_ONCE(follower->session);
	thread->returning = true;
	if (session)
		thread_go_on(session, thread, followed);
	cst_absence_end_hold(session, thread);
	thread->returning = false;
	thread->is_new = false;
	thread->called_exec = false;
	child = thread->child;
	thread->child = NULL;
	local_irq_enable();
	cst_thread_put(child);
}

int __init cst_pmu_init(void)
{
	int ret = cst_recall_init();

	if (ret)
		return ret;
	ret = perf_pmu_register(&cst_pmu, "cst", -1);
	if (ret)
		cst_recall_exit();
	return ret;
}

void cst_pmu_exit(void)
{
	perf_pmu_unregister(&cst_pmu);
	cst_recall_exit();
}
