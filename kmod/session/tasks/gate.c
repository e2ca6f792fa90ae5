// SPDX-License-Identifier: GPL-2.0-only
/*
 * The gate at which the recalled threads of a lossless stream wait while it is held.
 *
 * A reader that is stopped, or stuck on its disk, must not freeze the program. So a
 * thread gives up after a while, and sooner if it has a signal to handle. It then runs
 * unseen until the gate opens, which is reported as a loss. It does not give up at once
 * for a signal, or every timer and child of a program would cost trace.
 *
 * A small sink has room for only one thread at a time. If the quickest to wake always got
 * it, a thread that spins on a lock could keep the lock's owner out for ever. So the one
 * that has waited longest then gets a head start.
 */
#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/math64.h>
#include <linux/sched/signal.h>
#include <linux/timekeeping.h>

#include "follow.h"

/* Under the stream's lock. */
void cst_gate_set(struct cst_gate *gate, bool closed)
{
	if (!gate || closed == (gate->moves & 1))
		return;
	if (closed) {
		WRITE_ONCE(gate->closed_jiffies, jiffies);
		atomic64_sub(ktime_get_mono_fast_ns(), &gate->closed_ns);
	} else {
		atomic64_add(ktime_get_mono_fast_ns(), &gate->closed_ns);
	}
	/* Pairs with cst_gate_wait(), which then reads the time. */
	smp_store_release(&gate->moves, gate->moves + 1);
}

/* For how long it has been closed so far. One word has it, so that this needs no lock. */
u64 cst_gate_closed_ns(const struct cst_gate *gate, u64 now_ns)
{
	s64 ns = atomic64_read(&gate->closed_ns);

	return ns < 0 ? ns + now_ns : ns;
}

void cst_gate_set_turn(struct cst_gate *gate, u64 ns)
{
	if (gate)
		WRITE_ONCE(gate->turn_us, DIV_ROUND_UP_ULL(ns, NSEC_PER_USEC));
}

void cst_gate_note_served(const struct cst_gate *gate, struct cst_thread *thread)
{
	if (gate)
		thread->served_at = READ_ONCE(gate->moves);
}

void cst_gate_wake(struct cst_gate *gate)
{
	if (gate)
		wake_up_all(&gate->waiters);
}

static long gate_time_left(const struct cst_gate *gate, unsigned long limit)
{
	unsigned long waited = jiffies - READ_ONCE(gate->closed_jiffies);

	return waited < limit ? limit - waited : 0;
}

static void gate_queue_up(struct cst_gate *gate,
			  const struct cst_thread *thread, unsigned int moves)
{
	spin_lock_irq(&gate->waiters.lock);
	if (gate->oldest_at != moves ||
	    moves - thread->served_at > moves - gate->oldest)
		WRITE_ONCE(gate->oldest, thread->served_at);
	gate->oldest_at = moves;
	spin_unlock_irq(&gate->waiters.lock);
}

static void gate_await_turn(const struct cst_gate *gate,
			    const struct cst_thread *thread)
{
	unsigned int us = READ_ONCE(gate->turn_us);

	if (us && thread->served_at != READ_ONCE(gate->oldest))
		usleep_range(us, 2 * us);
}

void cst_gate_wait(struct cst_gate *gate, struct cst_thread *thread)
{
	unsigned int moves;

	if (thread->progress.awaits_timer) {
		thread->progress.awaits_timer = false;
		usleep_range(1, 2);
	}
	/* Pairs with cst_gate_set(). */
	moves = smp_load_acquire(&gate->moves);
	if (!(moves & 1))
		return;
	gate_queue_up(gate, thread, moves);
	wait_event_interruptible_timeout(gate->waiters,
					 READ_ONCE(gate->moves) != moves,
					 gate_time_left(gate,
							CST_DEADLINE_JIFFIES));
	wait_event_killable_timeout(gate->waiters,
				    READ_ONCE(gate->moves) != moves,
				    gate_time_left(gate, CST_SIGNAL_JIFFIES));
	/* A thread that is being killed misses nothing. An opened gate matches no more. */
	if (!fatal_signal_pending(current))
		thread->gave_up_at = moves;
	gate_await_turn(gate, thread);
}

/* For a held stream: whether the thread has given up on this very closing. */
bool cst_gate_given_up(const struct cst_gate *gate,
		       const struct cst_thread *thread)
{
	return thread->gave_up_at == READ_ONCE(gate->moves);
}
