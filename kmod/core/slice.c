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
#include <linux/sched.h>
#include <linux/smp.h>

#include "session.h"

bool cst_config_has_filter(const struct cst_config *config, u32 type)
{
	const struct cst_filter *filter;

	cst_for_each_filter(filter, config)
		if (filter->type == type)
			return true;
	return false;
}

static struct cst_source *local_source(struct cst_session *session)
{
	lockdep_assert_irqs_disabled();
	/* Pairs with admit() in hotplug.c. */
	return smp_load_acquire(&session->source_of_cpu[smp_processor_id()]);
}

void cst_slice_end(struct cst_session *session)
{
	struct cst_source *source = local_source(session);

	if (!source || !source->state)
		return;
	if (source->comp->driver->source->disable(source->comp, source->state,
						  &source->fault))
		cst_session_lose(session, CST_LOSS_FAULT, 0, false);
	source->state = NULL;
	cst_stream_note_source(session, false);
}

static void slice_record(struct cst_source *source, struct cst_record *record)
{
	const struct cst_source_info *info = &source->info;
	u64 number = source->next_slice;

	record->type = CST_RECORD_SLICE;
	record->slice.number = number;
	record->slice.source = info->index;
	record->slice.trace_id =
		info->first_trace_id + do_div(number, info->nr_trace_ids);
}

/* So that the IDs cannot come round again between two slices with bytes. */
static bool needs_mark(const struct cst_source_info *info, u32 trace_id)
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
	cst_session_push(session, record, false);
	source->next_slice++;

	if (comp->driver->source->enable(comp, trace_id, *state,
					 needs_mark(&source->info, trace_id),
					 &source->fault)) {
		cst_session_lose(session, CST_LOSS_FAULT, record->slice.tid,
				 false);
		return;
	}
	source->state = state;
	cst_stream_note_source(session, true);
}

static bool source_usable(const struct cst_source *source)
{
	return source && !source->fault.cause;
}

static bool is_held(struct cst_session *session)
{
	/* Pairs with set_phase(). */
	return smp_load_acquire(&session->held);
}

static void hold_thread(struct cst_session *session, struct cst_source *source,
			struct cst_thread *thread, struct cst_record *record)
{
	if (!session->gate) {
		thread->missed = true;
		WRITE_ONCE(session->unseen, 1);
		return;
	}
	cst_gate_divert(session->gate, thread);
	if (!record->slice.flags && !record->slice.child_tid)
		return;
	slice_record(source, record);
	record->slice.epoch = READ_ONCE(session->epoch);
	record->slice.flags |= CST_SLICE_HELD;
	cst_session_push(session, record, false);
}

static void begin_for_thread(struct cst_session *session,
			     struct cst_thread *thread,
			     struct cst_record *record)
{
	struct cst_source *source = local_source(session);

	if (!source_usable(source)) {
		if (!thread->untraced)
			cst_session_lose(session, CST_LOSS_UNTRACED,
					 record->slice.tid, false);
		thread->untraced = true;
	} else if (is_held(session)) {
		hold_thread(session, source, thread, record);
	} else {
		if (thread->untraced || thread->missed)
			record->slice.flags |= CST_SLICE_AFTER_LOSS;
		thread->untraced = false;
		thread->missed = false;
		slice_enable(session, source, &thread->started, record);
	}
}

static void name_tasks(struct cst_session *session, struct task_struct *task,
		       struct task_struct *child, struct cst_record_slice *slice)
{
	slice->pid = task_tgid_nr_ns(task, session->pid_ns);
	slice->tid = task_pid_nr_ns(task, session->pid_ns);
	if (child)
		slice->child_tid = task_pid_nr_ns(child, session->pid_ns);
}

/* Begins a slice on this CPU if the session traces @task, which runs next. */
void cst_slice_begin(struct cst_session *session, struct task_struct *task,
		     u32 flags, struct task_struct *child)
{
	struct cst_source *source = local_source(session);
	u32 traced = session->config.flags;
	struct cst_record record = {};
	struct cst_thread *thread;

	/* Pairs with set_tracing(). */
	if (!smp_load_acquire(&session->tracing))
		return;
	/* A reader counts slices back from the last that the sink took in. */
	if (cst_trigger_fired(session))
		return;
	record.slice.flags = flags;

	if (traced & CST_SESSION_PROCESS) {
		thread = cst_follow_find(session, task);
		if (!thread)
			return;
		name_tasks(session, task, child, &record.slice);
		begin_for_thread(session, thread, &record);
	} else if (source_usable(source) &&
		   ((traced & CST_SESSION_KERNEL) || task->mm)) {
		if (traced & CST_SESSION_USER)
			name_tasks(session, task, child, &record.slice);
		if (is_held(session))
			WRITE_ONCE(session->unseen, 1);
		else
			slice_enable(session, source, &source->started, &record);
	}
}

/* Makes this CPU act on session->tracing and session->held. */
void cst_slice_update(void *data)
{
	struct cst_session *session = data;
	struct cst_source *source = local_source(session);

	if (!READ_ONCE(session->tracing) || is_held(session))
		cst_slice_end(session);
	if (!source || !source->state)
		cst_slice_begin(session, current, 0, NULL);
}

/* The same for the CPUs that seem to be tracing, from an interrupt, without waiting. */
void cst_slices_kick(struct cst_session *session)
{
	struct cst_source *source;

	cst_for_each_source(source, session)
		if (READ_ONCE(source->state))
			smp_call_function_single_async(source->info.cpu,
						       &source->kick);
}

/* With the sources off: any thread may have run unseen, so a new epoch begins. */
void cst_slices_mark_unseen(struct cst_session *session)
{
	struct cst_source *source;

	cst_for_each_source(source, session)
		source->missed = true;
	WRITE_ONCE(session->epoch, session->epoch + 1);
}

/* Makes every CPU update its slice, and reports a source's fault. */
int cst_slices_update(struct cst_session *session, struct cst_error *err)
{
	bool everywhere = session->config.flags & CST_SESSION_PROCESS;
	struct cst_source *source;

	/* A thread that runs where there is no source is a loss to report. */
	on_each_cpu_mask(everywhere ? cpu_online_mask : session->cpus,
			 cst_slice_update, session, true);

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
