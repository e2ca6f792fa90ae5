// SPDX-License-Identifier: GPL-2.0-only
/*
 * Slices: the stretches for which a source is on for one thread.
 *
 * Context IDs need a kernel option that the boards in question lack, and
 * timestamps a counter that firmware may have left off. But the formatter tags
 * every byte with a trace ID, so each slice takes its source's next ID and a
 * record says whose it is. That costs one register write.
 *
 * A slice begins and ends on its source's CPU with interrupts off, often
 * inside the scheduler.
 */
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/smp.h>

#include "session.h"
#include "stream.h"
#include "trigger.h"
#include "slice.h"

static struct cst_source *slice_local_source(struct cst_session *session)
{
	lockdep_assert_irqs_disabled();
	/* Pairs with admit() in hotplug.c. */
	return smp_load_acquire(&session->source_of_cpu[smp_processor_id()]);
}

static void slice_name_task(struct cst_session *session,
			    struct cst_record_slice *slice)
{
	/* These outlast the task's exit, which its struct pid does not. */
	if (!session->pid_ns->level) {
		slice->pid = task_tgid_nr(current);
		slice->tid = task_pid_nr(current);
	} else {
		slice->pid = task_tgid_nr_ns(current, session->pid_ns);
		slice->tid = task_pid_nr_ns(current, session->pid_ns);
	}
}

/*
 * Publishes this CPU's slice as the current task's, if it began without a name. A slice
 * ends before its task is switched out, so until then the current task is the right one.
 */
void cst_slice_name(struct cst_session *session)
{
	struct cst_source *source = slice_local_source(session);

	if (!source || !source->unnamed.type)
		return;
	slice_name_task(session, &source->unnamed.slice);
	cst_session_push(session, &source->unnamed, false);
	source->unnamed.type = 0;
}

bool cst_slice_is_on(struct cst_session *session)
{
	struct cst_source *source = slice_local_source(session);

	return source && source->state;
}

/* The slice that has just ended overflowed, and its thread's next must not join on to it. */
static void slice_lose_its_end(struct cst_session *session,
			       struct cst_source *source,
			       struct cst_thread *thread)
{
	struct cst_record_slice slice;

	if (thread)
		thread->missed = true;
	else
		source->missed = true;
	slice_name_task(session, &slice);
	cst_session_lose(session, CST_LOSS_OVERFLOW, slice.tid, false);
}

void cst_slice_end(struct cst_session *session)
{
	struct cst_source *source = slice_local_source(session);
	struct cst_thread *thread = NULL;
	u64 now_ns, lasted_ns;
	int ret;

	if (!source || !source->state)
		return;
	cst_slice_name(session);
	ret = source->comp->driver->source->disable(source->comp, source->state,
						    &source->fault);
	source->state = NULL;
	now_ns = ktime_get_mono_fast_ns();
	lasted_ns = now_ns - source->began_ns;
	source->lasted_ns = lasted_ns > U32_MAX ? 0 : lasted_ns;
	if (session->follower)
		thread = cst_follower_current(session->follower);
	if (thread)
		cst_absence_end_slice(thread, now_ns, source->lasted_ns);
	if (ret == -EOVERFLOW)
		slice_lose_its_end(session, source, thread);
	else if (ret)
		cst_session_lose(session, CST_LOSS_FAULT, 0, false);
}

/* The trace ID of the source's next slice. */
u8 cst_source_next_id(const struct cst_source *source)
{
	u64 number = source->next_slice;

	return source->info.first_trace_id +
	       do_div(number, source->info.nr_trace_ids);
}

static void slice_record(struct cst_source *source, struct cst_record *record)
{
	record->type = CST_RECORD_SLICE;
	record->slice.number = source->next_slice;
	record->slice.source = source->info.index;
	record->slice.trace_id = cst_source_next_id(source);
	record->slice.previous_ns = source->lasted_ns;
}

/*
 * A reader tells a slice's number from its trace ID and the last one that it saw. If a
 * whole round of slices left no byte, it would be one round out. So two slices in each
 * round are made to leave one.
 */
static bool slice_needs_mark(const struct cst_source_info *info, u32 trace_id)
{
	return info->nr_trace_ids > 1 &&
	       !((trace_id - info->first_trace_id) % (info->nr_trace_ids / 2));
}

static void slice_enable(struct cst_session *session, struct cst_source *source,
			 bool *state, struct cst_record *record)
{
	struct cst_component *comp = source->comp;
	u32 trace_id;

	slice_record(source, record);
	trace_id = record->slice.trace_id;
	record->slice.epoch = READ_ONCE(session->epoch);
	if (*state)
		record->slice.flags |= CST_SLICE_STARTED;
	if (source->missed)
		record->slice.flags |= CST_SLICE_AFTER_LOSS;
	source->missed = false;
	if (record == &source->unnamed)
		record->time_ns = ktime_get_mono_fast_ns();
	else
		cst_session_push(session, record, false);
	source->next_slice++;
	source->began_ns = record->time_ns;
	source->lasted_ns = 0;

	if (comp->driver->source->enable(comp, trace_id, *state,
					 slice_needs_mark(&source->info,
							  trace_id),
					 &source->fault)) {
		cst_session_lose(session, CST_LOSS_FAULT, record->slice.tid,
				 false);
		source->unnamed.type = 0;
		return;
	}
	source->state = state;
}

static bool slice_source_usable(const struct cst_source *source)
{
	return source && !source->fault.cause;
}

static bool slice_is_held(struct cst_session *session)
{
	/* Pairs with stream_set_phase(). */
	return smp_load_acquire(&session->held);
}

/* Tells the reader of an exec or a child, where no slice begins to carry the news. */
static void slice_push_news(struct cst_session *session,
			    struct cst_record *record)
{
	slice_record(slice_local_source(session) ?: session->sources, record);
	record->slice.epoch = READ_ONCE(session->epoch);
	record->slice.flags |= CST_SLICE_HELD;
	cst_session_push(session, record, false);
}

/* The thread @tid of the process @pid has created @child, and neither has gone on yet. */
void cst_slices_note_child(struct cst_session *session, u32 pid, u32 tid,
			   struct task_struct *child)
{
	struct cst_record record = { .slice = { .pid = pid, .tid = tid } };

	/* Pairs with set_tracing(). */
	if (!smp_load_acquire(&session->tracing))
		return;
	record.slice.child_tid = task_pid_nr_ns(child, session->pid_ns);
	slice_push_news(session, &record);
}

static void slice_hold_thread(struct cst_session *session,
			      struct cst_thread *thread,
			      struct cst_record *record)
{
	if (!session->gate || cst_gate_given_up(session->gate, thread) ||
	    !cst_recall(thread)) {
		thread->missed = true;
		WRITE_ONCE(session->unseen, 1);
	} else if (record->slice.flags) {
		slice_push_news(session, record);
	}
}

static void slice_begin_for_thread(struct cst_session *session,
				   struct cst_thread *thread,
				   struct cst_record *record)
{
	struct cst_source *source = slice_local_source(session);

	if (!slice_source_usable(source)) {
		if (!thread->untraced)
			cst_session_lose(session, CST_LOSS_UNTRACED,
					 record->slice.tid, false);
		thread->untraced = true;
	} else if (!cst_stream_admits(session)) {
		slice_hold_thread(session, thread, record);
	} else if (IS_ENABLED(CONFIG_PERF_EVENTS) &&
		   cst_program_load(session, source, thread)) {
		cst_session_lose(session, CST_LOSS_FAULT, record->slice.tid,
				 false);
	} else {
		if (thread->untraced || thread->missed)
			record->slice.flags |= CST_SLICE_AFTER_LOSS;
		thread->untraced = false;
		thread->missed = false;
		cst_gate_note_served(session->gate, thread);
		slice_enable(session, source, &thread->started, record);
		cst_absence_begin_slice(session, thread, record->time_ns);
	}
}

static void slice_begin_for_cpu(struct cst_session *session,
				struct cst_source *source,
				struct cst_record *record)
{
	if (!cst_stream_admits(session))
		WRITE_ONCE(session->unseen, 1);
	else
		slice_enable(session, source, &source->started, record);
}

static bool slice_may_begin(struct cst_session *session)
{
	/*
	 * Pairs with set_tracing(). After a trigger none begins, since a reader counts
	 * slices back from the last that the sink took in.
	 */
	return smp_load_acquire(&session->tracing) &&
	       !cst_trigger_fired(session);
}

/*
 * A recalled thread begins its slice as it leaves the driver for user mode. Any sooner,
 * and the way there could use up a small sink's whole grant. So where grants are tight,
 * every thread is recalled.
 */
static bool slice_can_wait(struct cst_session *session,
			   struct cst_thread *thread)
{
	if (!session->gate || thread->returning)
		return false;
	return thread->pending ||
	       (cst_stream_is_tight(session) && cst_recall(thread));
}

/* Begins a slice on this CPU if the session traces the current task. */
void cst_slice_begin(struct cst_session *session, u32 flags)
{
	struct cst_record record = { .slice.flags = flags };
	struct cst_source *source = slice_local_source(session);
	struct cst_thread *thread = NULL;

	if (session->follower)
		thread = cst_follower_current(session->follower);
	if (session->follower ? !thread : !slice_source_usable(source))
		return;
	if (!slice_may_begin(session) || slice_can_wait(session, thread))
		return;
	if (session->config.flags & CST_SESSION_BY_THREAD)
		slice_name_task(session, &record.slice);
	if (thread)
		slice_begin_for_thread(session, thread, &record);
	else
		slice_begin_for_cpu(session, source, &record);
}

/* For a session by CPU: begins a slice for whichever task is next. Returns if it did. */
bool cst_slice_begin_unnamed(struct cst_session *session)
{
	struct cst_source *source = slice_local_source(session);

	if (!slice_source_usable(source) || !slice_may_begin(session))
		return false;
	source->unnamed = (struct cst_record){};
	slice_begin_for_cpu(session, source, &source->unnamed);
	return source->state;
}

/* Makes this CPU act on session->tracing and session->held. */
void cst_slice_update(void *data)
{
	struct cst_session *session = data;
	struct cst_source *source = slice_local_source(session);

	if (!READ_ONCE(session->tracing) || slice_is_held(session))
		cst_slice_end(session);
	if (!source || !source->state)
		cst_slice_begin(session, 0);
}

/* With the sources off: any thread may have run unseen, so a new epoch begins. */
void cst_slices_mark_unseen(struct cst_session *session)
{
	struct cst_source *source;

	cst_for_each_source(source, session)
		source->missed = true;
	WRITE_ONCE(session->epoch, session->epoch + 1);
}

/* A followed thread counts even where there is no source, as that is a loss to report. */
static bool slice_is_needed(int cpu, void *data)
{
	struct cst_session *session = data;

	if (!session->follower)
		return cpumask_test_cpu(cpu, session->cpus);
	/* Pairs with thread_stop_running(). */
	return smp_load_acquire(per_cpu_ptr(session->follower->running, cpu));
}

/*
 * Makes the CPUs update their slices, and reports a source's fault. A stream does this
 * twice for each swap, so a CPU that runs nothing of the session's is left in peace.
 */
int cst_slices_update(struct cst_session *session, struct cst_error *err)
{
	struct cst_source *source;

	/* Pairs with thread_start_running(). */
	smp_mb();
	on_each_cpu_cond(slice_is_needed, cst_slice_update, session, true);

	cst_for_each_source(source, session)
		if (READ_ONCE(source->fault.cause))
			return cst_fail(err, source->fault.cause, source->comp,
					"%s", source->fault.message);
	return 0;
}

/* After a stop: tells the reader how many slices there were, and forgets faults. */
void cst_slices_close(struct cst_session *session)
{
	struct cst_source *source;

	cst_for_each_source(source, session) {
		struct cst_record record = {};

		slice_record(source, &record);
		record.slice.flags = CST_SLICE_END;
		cst_session_push(session, &record, true);
		memset(&source->fault, 0, sizeof(source->fault));
	}
}
