// SPDX-License-Identifier: GPL-2.0-only
/*
 * Why a followed thread was not running its program.
 *
 * A reader takes the time between two slices of a thread for time off the CPU. That is
 * wrong in two cases. The thread may have run on in the kernel while a stream was held.
 * And cst itself may have been the cause: it makes a thread wait for the reader, or takes
 * its CPU to swap a segment and save it. A user who cannot tell that apart would hunt a
 * stall that is not there without cst. So in both cases a record gives the true figures.
 *
 * Everything here runs in the thread, with interrupts off.
 */
#include <linux/sched.h>
#include <linux/smp.h>

#include "compat.h"
#include "session.h"
#include "slice.h"

/* A slice begins and ends this close to the switch. */
#define SWITCH_NS (5 * NSEC_PER_USEC)

/* A reader on another CPU takes nothing from the thread. */
static u64 absence_reader_ns(const struct cst_follower *follower)
{
	struct task_struct *reader = follower->reader;

	if (!reader || task_cpu(reader) != smp_processor_id())
		return 0;
	return READ_ONCE(reader->se.sum_exec_runtime);
}

void cst_absence_switch_out(struct cst_thread *thread)
{
	struct cst_absence *absence = &thread->absence;

	absence->out_ns = ktime_get_mono_fast_ns();
	absence->preempted = cst_current_is_runnable();
	absence->closed_ns =
		cst_gate_closed_ns(&thread->follower->gate, absence->out_ns);
	absence->reader_ns = absence_reader_ns(thread->follower);
}

/* Of a thread that could have run: how long a swap or the reader had its place. */
static u64 absence_ours_ns(const struct cst_thread *thread, u64 now_ns)
{
	const struct cst_absence *absence = &thread->absence;
	s64 closed_ns = cst_gate_closed_ns(&thread->follower->gate, now_ns) -
			absence->closed_ns;
	s64 reader_ns = absence_reader_ns(thread->follower) - absence->reader_ns;

	if (!absence->reader_ns)
		reader_ns = 0;
	return max_t(s64, closed_ns, 0) + max_t(s64, reader_ns, 0);
}

void cst_absence_switch_in(struct cst_thread *thread)
{
	struct cst_absence *absence = &thread->absence;
	u64 now_ns = ktime_get_mono_fast_ns();
	u64 ours_ns = 0, away_ns = now_ns - absence->out_ns;

	if (!absence->out_ns || absence->hold_ns)
		return;
	if (absence->preempted && absence->ushered)
		ours_ns = away_ns;
	else if (absence->preempted)
		ours_ns = min(away_ns, absence_ours_ns(thread, now_ns));
	absence->ushered = false;
	absence->held_ns += ours_ns;
	absence->off_ns += away_ns - ours_ns;
	absence->out_ns = 0;
}

static void absence_count_hold(struct cst_absence *absence, u64 now_ns)
{
	if (!absence->hold_ns)
		return;
	absence->held_ns += now_ns - absence->hold_ns;
	absence->hold_ns = now_ns;
	absence->out_ns = 0;
}

static void absence_tell(struct cst_session *session,
			 struct cst_absence *absence, u64 time_ns)
{
	struct cst_record record = { .type = CST_RECORD_ABSENCE,
				     .time_ns = time_ns };

	record.absence.off_ns = absence->off_ns;
	record.absence.held_ns = absence->held_ns;
	record.absence.tid = task_pid_nr_ns(current, session->pid_ns);
	cst_session_push(session, &record, false);
	absence->held_ns = 0;
}

/* The thread has been recalled. All its time is cst's, until the next function. */
void cst_absence_begin_hold(struct cst_thread *thread)
{
	thread->absence.hold_ns = ktime_get_mono_fast_ns();
}

/* Without a slice, the record is left for the next one. @session may be NULL. */
void cst_absence_end_hold(struct cst_session *session, struct cst_thread *thread)
{
	struct cst_absence *absence = &thread->absence;
	u64 now_ns = ktime_get_mono_fast_ns();

	absence_count_hold(absence, now_ns);
	absence->hold_ns = 0;
	if (session && absence->held_ns && cst_slice_is_on(session))
		absence_tell(session, absence, now_ns);
}

/* The driver's own timer has interrupted a thread in user mode, whose slice goes on. */
void cst_absence_note_interrupt(struct cst_session *session, u64 began_ns)
{
	u64 now_ns = ktime_get_mono_fast_ns();
	struct cst_absence absence = { .held_ns = now_ns - began_ns ?: 1 };

	if (session->follower && !cst_ring_crowded(session->ring))
		absence_tell(session, &absence, now_ns);
}

/* @told is whether the reader will learn when the slice ended. */
void cst_absence_end_slice(struct cst_thread *thread, u64 time_ns, bool told)
{
	thread->absence.ended_ns = time_ns;
	thread->absence.end_told = told;
}

void cst_absence_begin_slice(struct cst_session *session,
			     struct cst_thread *thread, u64 time_ns)
{
	struct cst_absence *absence = &thread->absence;
	s64 error_ns = time_ns - absence->ended_ns - absence->off_ns;

	absence_count_hold(absence, time_ns);
	if (absence->ended_ns && (!absence->end_told ||
				  abs(error_ns) > SWITCH_NS || absence->held_ns))
		absence_tell(session, absence, time_ns);
	absence->off_ns = 0;
	absence->held_ns = 0;
}
