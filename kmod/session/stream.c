// SPDX-License-Identifier: GPL-2.0-only
/*
 * Streaming: swapping the sink's segment before it fills. grant.c says when.
 *
 * While the stream is held no slice begins. Traced threads wait at the gate if the
 * stream is lossless; otherwise they run unseen, which is reported.
 */
#include <linux/slab.h>

#include "compat.h"
#include "stream.h"
#include "route.h"
#include "slice.h"

/* For a reader that gives a segment back without calling poll(). */
#define RETRY_NS (10 * NSEC_PER_MSEC)
/* Where a swap loses nothing, no trace stays unpublished for longer. */
#define FLUSH_NS (250 * NSEC_PER_MSEC)

static void stream_arm(struct cst_stream *stream, u64 ns)
{
	lockdep_assert_held(&stream->lock);
	hrtimer_start(&stream->timer, ns, HRTIMER_MODE_REL_PINNED_HARD);
}

static void stream_set_phase(struct cst_stream *stream, enum cst_phase phase)
{
	bool held = phase == CST_PHASE_HELD;

	stream->phase = phase;
	/* The gate closes first and opens last, or recalled threads would spin. */
	if (held)
		cst_gate_set(stream->session->gate, true);
	/* Pairs with is_held() in slice.c. */
	smp_store_release(&stream->session->held, held);
	cst_gate_set(stream->session->gate, held);
}

void cst_stream_begin_filling(struct cst_stream *stream)
{
	if (stream->phase != CST_PHASE_EMPTY)
		return;
	stream->phase = CST_PHASE_FILLING;
	if (stream->session->gate)
		stream_arm(stream, FLUSH_NS);
}

/*
 * Tight grants run out before the swap, or a thread that had to share the segment might
 * never get an instruction done. Unless @turn_ns is 0, the threads are taking turns: see
 * gate.c. This can run in the scheduler, so a timer wakes the worker.
 */
void cst_stream_hold(struct cst_stream *stream, u64 turn_ns)
{
	if (stream->phase != CST_PHASE_HELD) {
		stream->held_ns = ktime_get_ns();
		cst_gate_set_turn(stream->session->gate, turn_ns);
		stream_set_phase(stream, CST_PHASE_HELD);
	}
	if (!stream->nr_tight)
		stream_arm(stream, 0);
}

static enum hrtimer_restart stream_tick(struct hrtimer *timer)
{
	struct cst_stream *stream =
		container_of(timer, struct cst_stream, timer);
	bool swap;

	raw_spin_lock(&stream->lock);
	swap = stream->phase == CST_PHASE_HELD && !stream->nr_tight;
	if (stream->phase == CST_PHASE_FILLING && stream->session->gate)
		cst_stream_hold(stream, 0);
	raw_spin_unlock(&stream->lock);
	if (swap)
		kthread_queue_work(stream->worker, &stream->swap);
	return HRTIMER_NORESTART;
}

static void stream_report_unseen(struct cst_stream *stream, u64 held_ns)
{
	if (xchg(&stream->session->unseen, 0))
		cst_session_lose_since(stream->session,
				       stream->stalled ? CST_LOSS_READER :
							 CST_LOSS_BLIND,
				       held_ns);
	WRITE_ONCE(stream->stalled, false);
}

static void stream_release(struct cst_stream *stream)
{
	struct cst_session *session = stream->session;
	unsigned int wraps = atomic_read(&session->losses[CST_LOSS_WRAP]);
	u64 held_ns = stream->held_ns;

	if (!(session->config.flags & CST_SESSION_PROCESS))
		cst_slices_mark_unseen(session);
	raw_spin_lock_irq(&stream->lock);
	cst_grants_reset(stream, wraps != stream->wraps);
	stream->wraps = wraps;
	stream_set_phase(stream, CST_PHASE_EMPTY);
	raw_spin_unlock_irq(&stream->lock);
	cst_session_update_sources(session, NULL);
	cst_gate_wake(session->gate);
	stream_report_unseen(stream, held_ns);
}

static void stream_stall(struct cst_stream *stream)
{
	WRITE_ONCE(stream->stalled, true);
	raw_spin_lock_irq(&stream->lock);
	stream_arm(stream, RETRY_NS);
	raw_spin_unlock_irq(&stream->lock);
}

static int stream_swap_segments(struct cst_stream *stream)
{
	struct cst_session *session = stream->session;
	int ret;

	if (session->capturing) {
		/* A source's fault is a loss of its own, and the rest go on. */
		cst_session_update_sources(session, NULL);
		ret = cst_route_collect(session, NULL);
		if (ret)
			return ret;
	}
	if (!cst_ring_has_room(session->ring)) {
		stream_stall(stream);
		return 0;
	}
	ret = cst_route_capture(session, NULL);
	if (!ret)
		stream_release(stream);
	return ret;
}

static void stream_swap_work(struct kthread_work *work)
{
	struct cst_stream *stream = container_of(work, struct cst_stream, swap);
	struct cst_session *session = stream->session;

	mutex_lock(&session->lock);
	if (READ_ONCE(session->held) && stream_swap_segments(stream))
		cst_session_abort(session);
	mutex_unlock(&session->lock);
}

/* The reader has come back for more, so it may have made room. */
void cst_stream_retry(struct cst_session *session)
{
	struct cst_stream *stream = session->stream;

	if (stream && READ_ONCE(stream->stalled))
		kthread_queue_work(stream->worker, &stream->swap);
}

/* For a sink that has just been started. */
void cst_stream_start(struct cst_session *session)
{
	struct cst_stream *stream = session->stream;

	if (!stream)
		return;
	raw_spin_lock_irq(&stream->lock);
	cst_grants_reset(stream, false);
	stream_set_phase(stream, CST_PHASE_EMPTY);
	raw_spin_unlock_irq(&stream->lock);
}

/* For a session whose sources are off. */
void cst_stream_stop(struct cst_session *session)
{
	struct cst_stream *stream = session->stream;

	if (!stream)
		return;
	raw_spin_lock_irq(&stream->lock);
	stream_set_phase(stream, CST_PHASE_OFF);
	raw_spin_unlock_irq(&stream->lock);
	cst_grants_cancel(stream);
	hrtimer_cancel(&stream->timer);
	cst_gate_wake(session->gate);
}

/* Once the last segment is published: a hold may have lasted to the end. */
void cst_stream_conclude(struct cst_session *session)
{
	if (session->stream)
		stream_report_unseen(session->stream, session->stream->held_ns);
}

/* Whatever the result, cst_stream_destroy() must follow. */
int cst_stream_create(struct cst_session *session)
{
	struct cst_stream *stream =
		kvzalloc(struct_size(stream, grants, nr_cpu_ids), GFP_KERNEL);

	if (!stream)
		return -ENOMEM;
	stream->worker = kthread_run_worker(0, "cst-stream");
	if (IS_ERR(stream->worker)) {
		int ret = PTR_ERR(stream->worker);

		kvfree(stream);
		return ret;
	}
	sched_set_fifo(stream->worker->task);
	stream->session = session;
	raw_spin_lock_init(&stream->lock);
	kthread_init_work(&stream->swap, stream_swap_work);
	hrtimer_setup(&stream->timer, stream_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	cst_grants_init(stream);
	session->stream = stream;
	return 0;
}

/* For a session that is stopped. */
void cst_stream_destroy(struct cst_session *session)
{
	if (!session->stream)
		return;
	kthread_destroy_worker(session->stream->worker);
	kvfree(session->stream);
	session->stream = NULL;
}
