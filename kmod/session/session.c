// SPDX-License-Identifier: GPL-2.0-only
/* Starting, pausing and stopping a session, and accounting for its losses. */
#include <linux/jiffies.h>

#include "session.h"
#include "route.h"
#include "stream.h"
#include "bus.h"
#include "trigger.h"
#include "clock.h"
#include "slice.h"
#include "events.h"

/* A TMC has no interrupt, so a sink that stops by itself has to be noticed. */
#define WATCH_PERIOD_MS 50

enum cst_state cst_session_state(const struct cst_session *session)
{
	if (!READ_ONCE(session->sink_on))
		return CST_STATE_STOPPED;
	return READ_ONCE(session->paused) ? CST_STATE_PAUSED : CST_STATE_RUNNING;
}

static void session_count_loss(struct cst_session *session,
			       enum cst_loss_cause cause)
{
	atomic_inc(&session->losses[cause]);
	if (!test_and_set_bit(cause, &session->unannounced))
		irq_work_queue(&session->announce_kick);
}

/* Any context, as are the next three. */
void cst_session_push(struct cst_session *session, struct cst_record *record,
		      bool essential)
{
	if (!cst_ring_push(session->ring, record, essential))
		session_count_loss(session, CST_LOSS_READER);
}

void cst_session_push_loss(struct cst_session *session,
			   struct cst_record *record, bool essential)
{
	record->loss.amount = CST_AMOUNT_UNKNOWN;
	cst_session_push(session, record, essential);
	session_count_loss(session, record->loss.cause);
}

void cst_session_lose(struct cst_session *session, enum cst_loss_cause cause,
		      u32 tid, bool essential)
{
	struct cst_record record = { .type = CST_RECORD_LOSS };

	record.loss.cause = cause;
	record.loss.tid = tid;
	cst_session_push_loss(session, &record, essential);
}

void cst_session_lose_since(struct cst_session *session,
			    enum cst_loss_cause cause, u64 began_ns)
{
	struct cst_record record = { .type = CST_RECORD_LOSS };

	record.loss.cause = cause;
	record.loss.began_ns = began_ns;
	cst_session_push_loss(session, &record, true);
}

/* Netlink cannot be used from the scheduler, nor can work be queued there. */
static void session_announce_kick(struct irq_work *work)
{
	struct cst_session *session =
		container_of(work, struct cst_session, announce_kick);

	schedule_work(&session->announce);
}

static void session_announce_losses(struct work_struct *work)
{
	struct cst_session *session =
		container_of(work, struct cst_session, announce);
	unsigned int cause;

	for (cause = 0; cause < CST_NR_LOSS_CAUSES; cause++)
		if (test_and_clear_bit(cause, &session->unannounced))
			cst_event_session(session, CST_CMD_LOSS, cause);
}

static int session_markers_update(struct cst_session *session,
				  struct cst_error *err)
{
	bool on = session->tracing && !READ_ONCE(session->held);
	struct cst_source *markers = &session->markers;
	struct cst_component *stm = markers->comp;

	if (!stm || on == markers->started)
		return 0;
	markers->started = on;
	if (!on)
		return stm->driver->markers->disable(stm, NULL, err);
	return stm->driver->markers->enable(stm, markers->info.first_trace_id,
					    true, false, err);
}

/* Makes the trace units and the STM act on session->tracing and session->held. */
int cst_session_update_sources(struct cst_session *session,
			       struct cst_error *err)
{
	int ret = session_markers_update(session, err);

	cst_clock_note(session);
	return cst_slices_update(session, err) ?: ret;
}

static int session_set_tracing(struct cst_session *session, bool tracing,
			       struct cst_error *err)
{
	int ret;

	if (tracing == session->tracing)
		return 0;
	if (tracing)
		WRITE_ONCE(session->epoch, session->epoch + 1);
	/* Pairs with cst_slice_begin(), which reads the epoch afterwards. */
	smp_store_release(&session->tracing, tracing);
	ret = session->nr_probes ? cst_probes_update(session, err) :
				   cst_session_update_sources(session, err);
	cst_ring_flush(session->ring, false);
	return ret;
}

enum stop_reason {
	STOP_ASKED,
	STOP_TRIGGER,
	STOP_FAULT,
};

static int session_stop(struct cst_session *session, enum stop_reason reason,
			struct cst_error *err)
{
	struct cst_record trigger = { .type = CST_RECORD_TRIGGER };
	u64 now = ktime_get_ns();
	int sources_ret, ret;
	bool triggered;

	if (!session->sink_on)
		return 0;
	sources_ret = session_set_tracing(session, false, err);
	cst_stream_stop(session);
	triggered = reason == STOP_TRIGGER || cst_trigger_came(session, true);
	if (triggered) {
		/* The hardware does not tell when it stopped. */
		session->triggered_ns =
			session->has_trigger ? session->watched_ns : now;
		cst_session_push(session, &trigger, true);
	}
	ret = session->sink ? cst_route_stop(session, err) : 0;
	WRITE_ONCE(session->sink_on, false);
	cancel_delayed_work(&session->watch);
	if (!ret && !sources_ret && reason != STOP_FAULT)
		ret = cst_clock_ask_source(session, err);

	cst_stream_conclude(session);
	if (ret || reason == STOP_FAULT || (sources_ret && session->nr_probes))
		cst_session_lose(session, CST_LOSS_FAULT, 0, true);
	cst_slices_close(session);
	cst_ring_flush(session->ring, true);
	if (triggered)
		cst_event_session(session, CST_CMD_TRIGGER, 0);
	cst_event_session(session, CST_CMD_STOP, 0);
	return sources_ret ?: ret;
}

/* Under the session's lock, when its route has failed or is taken away. */
void cst_session_abort(struct cst_session *session)
{
	session_stop(session, STOP_FAULT, NULL);
}

static void session_watch_later(struct cst_session *session)
{
	schedule_delayed_work(&session->watch,
			      msecs_to_jiffies(WATCH_PERIOD_MS));
}

static void session_watch_sink(struct work_struct *work)
{
	struct cst_session *session =
		container_of(work, struct cst_session, watch.work);

	mutex_lock(&session->lock);
	if (session->sink_on) {
		u64 now = ktime_get_ns();

		if (session->sink->driver->sink->stopped(session->sink) ||
		    cst_trigger_came(session, false)) {
			session_stop(session, STOP_ASKED, NULL);
		} else {
			session->watched_ns = now;
			session_watch_later(session);
		}
	}
	mutex_unlock(&session->lock);
}

/* Under the session's lock. */
int cst_session_check_revoked(struct cst_session *session, struct cst_error *err)
{
	if (!session->revoked)
		return 0;
	return cst_fail(
		err, CST_CAUSE_STATE, NULL,
		"the session has lost its hardware: a device was removed, or the system is shutting down");
}

static int session_start(struct cst_session *session, struct cst_error *err)
{
	int ret = cst_session_check_revoked(session, err);

	if (ret)
		return ret;
	if (session->sink_on)
		return cst_fail(err, CST_CAUSE_STATE, NULL,
				"the session is started already");
	if (!cst_ring_can_restart(session->ring))
		return cst_fail(
			err, CST_CAUSE_STATE, NULL,
			"starting would overwrite trace that has not been read");
	ret = cst_clock_measure(session, err);
	if (ret)
		return ret;
	session->watched_ns = ktime_get_ns();
	ret = session->sink ? cst_route_start(session, err) : 0;
	if (ret)
		return ret;
	WRITE_ONCE(session->sink_on, true);
	cst_event_session(session, CST_CMD_START, 0);

	cst_stream_start(session);
	if (session->triggered_ns)
		cst_slices_mark_unseen(session);
	ret = session_set_tracing(session, !session->paused, err);
	if (session->triggered_ns)
		cst_session_lose_since(session, CST_LOSS_BLIND,
				       session->triggered_ns);
	session->triggered_ns = 0;
	if (ret)
		session_stop(session, STOP_ASKED, NULL);
	else if (session->mode == CST_MODE_STOP_WHEN_FULL ||
		 session->has_trigger)
		session_watch_later(session);
	return ret;
}

int cst_session_start(struct cst_session *session, struct cst_error *err)
{
	int ret;

	mutex_lock(&session->lock);
	ret = session_start(session, err);
	mutex_unlock(&session->lock);
	return ret;
}

int cst_session_stop(struct cst_session *session, struct cst_error *err)
{
	int ret;

	mutex_lock(&session->lock);
	ret = session_stop(session, STOP_ASKED, err);
	mutex_unlock(&session->lock);
	return ret;
}

int cst_session_trigger(struct cst_session *session, struct cst_error *err)
{
	int ret = 0;

	mutex_lock(&session->lock);
	if (session->sink_on)
		ret = cst_trigger_send(session, err);
	ret = session_stop(session, ret ? STOP_ASKED : STOP_TRIGGER, err) ?: ret;
	mutex_unlock(&session->lock);
	return ret;
}

int cst_session_pause(struct cst_session *session, bool paused,
		      struct cst_error *err)
{
	int ret;

	mutex_lock(&session->lock);
	WRITE_ONCE(session->paused, paused);
	ret = session_set_tracing(session, session->sink_on && !paused, err);
	/* Some probes may be on, and others not. */
	if (ret && session->nr_probes && !paused) {
		WRITE_ONCE(session->paused, true);
		session_set_tracing(session, false, NULL);
	}
	mutex_unlock(&session->lock);
	return ret;
}

void cst_session_init(struct cst_session *session)
{
	mutex_init(&session->lock);
	INIT_DELAYED_WORK(&session->watch, session_watch_sink);
	init_irq_work(&session->announce_kick, session_announce_kick);
	INIT_WORK(&session->announce, session_announce_losses);
}

/* Waits for the work of a session that is stopped and follows nothing. */
void cst_session_quiesce(struct cst_session *session)
{
	cst_stream_destroy(session);
	cancel_delayed_work_sync(&session->watch);
	irq_work_sync(&session->announce_kick);
	flush_work(&session->announce);
}
