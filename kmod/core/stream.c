// SPDX-License-Identifier: GPL-2.0-only
/*
 * Streaming: swapping the sink's segment before it fills. A sink has no
 * interrupt, so a timer watches it, but only while a source is on.
 *
 *         a slice begins            the timer finds it due
 *  IDLE ------------------> WATCHED ----------------------> HELD
 *    ^----------------------'                                |
 *    |   no source is on                                     |
 *    '-------------------------------------------------------'
 *      the worker has published the segment, and the next one is free
 *
 * While it is held no slice begins. Traced threads wait at the gate if the
 * stream is lossless; otherwise they run unseen, which is reported.
 */
#include <linux/math64.h>
#include <linux/slab.h>

#include "compat.h"
#include "session.h"

/* A 32-bit trace bus at 400 MHz, in bytes per microsecond. */
#define FASTEST_RATE 1600
/* A sink that cannot be watched is too small for that: allow for a busy core. */
#define USUAL_RATE    400
#define MIN_PERIOD_NS (10 * NSEC_PER_USEC)
/* For a reader that gives a segment back without calling poll(). */
#define RETRY_NS (10 * NSEC_PER_MSEC)
/* Where a swap loses nothing, no trace stays unpublished for longer. */
#define FLUSH_NS (250 * NSEC_PER_MSEC)

enum phase {
	PHASE_OFF,
	PHASE_IDLE,
	PHASE_WATCHED,
	PHASE_HELD,
};

struct cst_stream {
	struct cst_session *session;
	struct kthread_worker *worker;
	struct kthread_work swap;
	struct hrtimer timer;
	u64 period_ns;
	/* The sink is stopped for want of room. Written under the session's lock. */
	bool stalled;

	/* Guards what follows, session->held and starting the timer. */
	raw_spinlock_t lock;
	enum phase phase;
	unsigned int nr_on;
	/* When the segment got its first slice, or 0. */
	u64 dirty_ns;
	u64 held_ns;
};

static void arm(struct cst_stream *stream, u64 ns)
{
	lockdep_assert_held(&stream->lock);
	hrtimer_start(&stream->timer, ns, HRTIMER_MODE_REL_PINNED_HARD);
}

static void set_phase(struct cst_stream *stream, enum phase phase)
{
	stream->phase = phase;
	/* The gate closes first and opens last, or recalled threads would spin. */
	if (phase == PHASE_HELD)
		cst_gate_set(stream->session->gate, true);
	/* Pairs with cst_slice_begin(), which needs the sink to be running. */
	smp_store_release(&stream->session->held, phase == PHASE_HELD);
	cst_gate_set(stream->session->gate, phase == PHASE_HELD);
}

/* A source has been switched on or off. Interrupts are off. */
void cst_stream_note_source(struct cst_session *session, bool on)
{
	struct cst_stream *stream = session->stream;

	if (!stream)
		return;
	raw_spin_lock(&stream->lock);
	stream->nr_on += on ? 1 : -1;
	if (on && stream->phase == PHASE_IDLE) {
		stream->phase = PHASE_WATCHED;
		stream->dirty_ns = stream->dirty_ns ?: ktime_get_ns();
		arm(stream, stream->period_ns);
	}
	raw_spin_unlock(&stream->lock);
}

static bool is_due(struct cst_stream *stream, u64 now)
{
	struct cst_session *session = stream->session;
	const struct cst_sink_ops *ops = session->sink->driver->sink;

	return !ops->filling || ops->filling(cst_ring_buffer(session->ring)) ||
	       cst_ring_crowded(session->ring) ||
	       (session->gate && now - stream->dirty_ns >= FLUSH_NS);
}

/* Returns whether the stream has just been held. */
static bool watch(struct cst_stream *stream)
{
	u64 now = ktime_get_ns();

	if (is_due(stream, now)) {
		stream->held_ns = now;
		set_phase(stream, PHASE_HELD);
		return true;
	}
	if (stream->nr_on) {
		arm(stream, stream->period_ns);
	} else {
		stream->phase = PHASE_IDLE;
		if (stream->session->gate)
			arm(stream, stream->dirty_ns + FLUSH_NS - now);
	}
	return false;
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct cst_stream *stream =
		container_of(timer, struct cst_stream, timer);
	bool retry, held = false;

	raw_spin_lock(&stream->lock);
	retry = stream->phase == PHASE_HELD;
	if (!retry && stream->phase != PHASE_OFF && stream->dirty_ns)
		held = watch(stream);
	raw_spin_unlock(&stream->lock);

	/* The worker may be slow to get a CPU, so the sources do not wait for it. */
	if (held)
		cst_slices_kick(stream->session);
	if (held || retry)
		kthread_queue_work(stream->worker, &stream->swap);
	return HRTIMER_NORESTART;
}

static void report_unseen(struct cst_stream *stream, u64 held_ns)
{
	if (xchg(&stream->session->unseen, 0))
		cst_session_lose_since(stream->session,
				       stream->stalled ? CST_LOSS_READER :
							 CST_LOSS_BLIND,
				       held_ns);
	WRITE_ONCE(stream->stalled, false);
}

static void release(struct cst_stream *stream)
{
	struct cst_session *session = stream->session;
	u64 held_ns = stream->held_ns;

	if (!(session->config.flags & CST_SESSION_PROCESS))
		cst_slices_mark_unseen(session);
	raw_spin_lock_irq(&stream->lock);
	stream->dirty_ns = 0;
	set_phase(stream, PHASE_IDLE);
	raw_spin_unlock_irq(&stream->lock);
	cst_session_update_sources(session, NULL);
	cst_gate_wake(session->gate);
	report_unseen(stream, held_ns);
}

static void stall(struct cst_stream *stream)
{
	WRITE_ONCE(stream->stalled, true);
	raw_spin_lock_irq(&stream->lock);
	arm(stream, RETRY_NS);
	raw_spin_unlock_irq(&stream->lock);
}

static int swap_segments(struct cst_stream *stream)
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
		stall(stream);
		return 0;
	}
	ret = cst_route_capture(session, NULL);
	if (!ret)
		release(stream);
	return ret;
}

static void swap_work(struct kthread_work *work)
{
	struct cst_stream *stream = container_of(work, struct cst_stream, swap);
	struct cst_session *session = stream->session;

	mutex_lock(&session->lock);
	if (READ_ONCE(session->held) && swap_segments(stream))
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
	stream->dirty_ns = 0;
	set_phase(stream, PHASE_IDLE);
	raw_spin_unlock_irq(&stream->lock);
}

/* For a session whose sources are off. */
void cst_stream_stop(struct cst_session *session)
{
	struct cst_stream *stream = session->stream;

	if (!stream)
		return;
	raw_spin_lock_irq(&stream->lock);
	set_phase(stream, PHASE_OFF);
	raw_spin_unlock_irq(&stream->lock);
	hrtimer_cancel(&stream->timer);
	cst_gate_wake(session->gate);
}

/* Once the last segment is published: a hold may have lasted to the end. */
void cst_stream_conclude(struct cst_session *session)
{
	if (session->stream)
		report_unseen(session->stream, session->stream->held_ns);
}

/* Above the watermark lies a period's worth, and an eighth for being late. */
static void choose_period(struct cst_stream *stream)
{
	struct cst_area *area = &stream->session->ring->area;
	bool watched = stream->session->sink->driver->sink->filling;
	u64 bytes = area->segments->buffer.bytes, margin;
	unsigned int i;

	stream->period_ns =
		max_t(u64, MIN_PERIOD_NS,
		      div_u64(bytes * NSEC_PER_USEC,
			      watched ? 2 * FASTEST_RATE : USUAL_RATE));
	margin = div_u64(stream->period_ns * FASTEST_RATE, NSEC_PER_USEC) +
		 bytes / 8;
	margin = min(margin, bytes - bytes / 8);
	for (i = 0; i < area->nr_segments; i++)
		area->segments[i].buffer.watermark =
			round_down(bytes - margin, 16);
}

/* Whatever the result, cst_stream_destroy() must follow. */
int cst_stream_create(struct cst_session *session)
{
	struct cst_stream *stream = kzalloc(sizeof(*stream), GFP_KERNEL);

	if (!stream)
		return -ENOMEM;
	stream->worker = kthread_run_worker(0, "cst-stream");
	if (IS_ERR(stream->worker)) {
		int ret = PTR_ERR(stream->worker);

		kfree(stream);
		return ret;
	}
	sched_set_fifo(stream->worker->task);
	stream->session = session;
	raw_spin_lock_init(&stream->lock);
	kthread_init_work(&stream->swap, swap_work);
	hrtimer_setup(&stream->timer, tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	choose_period(stream);
	session->stream = stream;
	return 0;
}

/* For a session that is stopped. */
void cst_stream_destroy(struct cst_session *session)
{
	if (!session->stream)
		return;
	kthread_destroy_worker(session->stream->worker);
	/* Waits for cst_slices_kick(). */
	kick_all_cpus_sync();
	kfree(session->stream);
	session->stream = NULL;
}
