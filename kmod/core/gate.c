// SPDX-License-Identifier: GPL-2.0-only
/*
 * The gate at which the recalled threads of a lossless stream wait while it is held.
 *
 * A reader that is stopped, or stuck on its disk, must not freeze the program. So a
 * thread gives up after a while, and sooner if it has a signal to handle. It then runs
 * unseen until the gate opens, which is reported as a loss. It does not give up at once
 * for a signal, or every timer and child of a program would cost trace.
 */
#include <linux/jiffies.h>
#include <linux/sched/signal.h>

#include "follow.h"

/* Both count from the closing. <linux/cst.h> and the manual state them. */
#define DEADLINE_JIFFIES (10 * HZ)
#define SIGNAL_JIFFIES	 HZ

/* Under the stream's lock. */
void cst_gate_set(struct cst_gate *gate, bool closed)
{
	if (!gate || closed == (gate->moves & 1))
		return;
	if (closed)
		WRITE_ONCE(gate->closed_jiffies, jiffies);
	/* Pairs with cst_gate_wait(), which then reads the time. */
	smp_store_release(&gate->moves, gate->moves + 1);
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

void cst_gate_wait(struct cst_gate *gate, struct cst_thread *thread)
{
	/* Pairs with cst_gate_set(). */
	unsigned int moves = smp_load_acquire(&gate->moves);

	if (!(moves & 1))
		return;
	wait_event_interruptible_timeout(gate->waiters,
					 READ_ONCE(gate->moves) != moves,
					 gate_time_left(gate, DEADLINE_JIFFIES));
	wait_event_killable_timeout(gate->waiters,
				    READ_ONCE(gate->moves) != moves,
				    gate_time_left(gate, SIGNAL_JIFFIES));
	/* A thread that is being killed misses nothing. An opened gate matches no more. */
	if (!fatal_signal_pending(current))
		thread->gave_up_at = moves;
}

/* For a held stream: whether the thread has given up on this very closing. */
bool cst_gate_given_up(const struct cst_gate *gate,
		       const struct cst_thread *thread)
{
	return thread->gave_up_at == READ_ONCE(gate->moves);
}
