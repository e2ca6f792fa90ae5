// SPDX-License-Identifier: GPL-2.0-only
/*
 * Triggers: an instruction, or a request, makes the sink flush the route and
 * stop, with no software in between.
 *
 *  trace unit --EXTOUT--> its CTI --channel--> the sink's CTI --FLUSHIN--> sink
 *
 * Without CTIs, an ETMv4 sends the trigger down the route itself.
 */
#include <linux/iopoll.h>
#include <linux/slab.h>

#include "session.h"
#include "request.h"
#include "trigger.h"

#define STOP_TIMEOUT_US 100000

/* Every CTI sees the same channel, so only one session can use it. */
static int trigger_check_channel_free(struct cst_error *err)
{
	struct cst_session *other;

	list_for_each_entry(other, &cst_sessions, entry)
		if (other->nr_ctis)
			return cst_fail(err, CST_CAUSE_IN_USE, other->ctis->comp,
					"another cst session is using it");
	return 0;
}

static int trigger_add_wire(struct cst_session *session,
			    struct cst_component *end,
			    enum cst_property_key key, struct cst_error *err)
{
	const struct cst_property_desc *wire = cst_property_naming(end, key);
	struct cst_cti *cti = session->ctis;
	struct cst_component *comp;
	int ret;

	if (!wire)
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, end,
				"the topology wires no CTI to it");
	comp = &end->topo->components[wire->component];
	while (cti->comp && cti->comp != comp)
		cti++;
	if (!cti->comp) {
		ret = cst_component_acquire(comp, session, err);
		if (ret)
			return ret;
		cti->comp = comp;
		session->nr_ctis++;
	}
	if (key == CST_PROPERTY_CTI_EVENT)
		cti->inputs |= BIT(wire->value);
	else
		cti->outputs |= BIT(wire->value);
	return 0;
}

/* The sink's CTI comes first. */
static int trigger_take_ctis(struct cst_session *session, bool from_sources,
			     struct cst_error *err)
{
	struct cst_source *source;
	int ret = trigger_check_channel_free(err);

	if (ret)
		return ret;
	session->ctis = kcalloc(session->nr_sources + 1, sizeof(*session->ctis),
				GFP_KERNEL);
	if (!session->ctis)
		return -ENOMEM;
	ret = trigger_add_wire(session, session->sink, CST_PROPERTY_CTI_FLUSH,
			       err);
	cst_for_each_source(source, session)
		if (!ret && from_sources)
			ret = trigger_add_wire(session, source->comp,
					       CST_PROPERTY_CTI_EVENT, err);
	return ret;
}

static int trigger_check_in_band(struct cst_session *session,
				 struct cst_error *err)
{
	struct cst_source *source;

	cst_for_each_source(source, session)
		if (!(source->comp->desc.features & CST_FEATURE_TRIGGER))
			return cst_fail(err, CST_CAUSE_UNSUPPORTED, source->comp,
					"it can send a trigger only through a CTI");
	if (!session->sink->driver->sink->has_trigger)
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, session->sink,
				"it can take a trigger only from a CTI");
	return 0;
}

/* Takes what the session's triggers need, once it has its sources and sink. */
int cst_trigger_setup(struct cst_session *session, struct cst_error *err)
{
	bool crossed = session->config.flags & CST_SESSION_CROSS_TRIGGER;
	bool on_address =
		cst_filters_have(&session->config.filters, CST_FILTER_TRIGGER);

	if (!crossed && !on_address)
		return 0;
	if (session->mode != CST_MODE_CIRCULAR)
		return cst_fail(err, CST_CAUSE_REQUEST, NULL,
				"a trigger needs circular mode");
	if (!session->sink->driver->sink->stop_on_trigger)
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, session->sink,
				"a %s cannot stop on a trigger",
				session->sink->driver->name);
	session->has_trigger = true;
	session->sink->awaits_trigger = !crossed;
	return crossed ? trigger_take_ctis(session, on_address, err) :
			 trigger_check_in_band(session, err);
}

/* For a sink that has just been started. */
int cst_trigger_arm(struct cst_session *session, struct cst_error *err)
{
	struct cst_cti *cti;
	int ret;

	if (!session->has_trigger)
		return 0;
	for (cti = session->ctis; cti < session->ctis + session->nr_ctis; cti++) {
		ret = cti->comp->driver->cti->connect(cti->comp, cti->inputs,
						      cti->outputs, err);
		if (ret)
			return ret;
	}
	session->sink->driver->sink->stop_on_trigger(session->sink,
						     session->nr_ctis);
	return 0;
}

/* Any context. */
bool cst_trigger_fired(struct cst_session *session)
{
	return session->has_trigger &&
	       session->sink->driver->sink->stopped(session->sink);
}

/*
 * Also sees a trigger after which too little has come to stop the sink, as when the program
 * then sleeps. A trigger can still be on its way unless the sources are off and @flush is set.
 */
bool cst_trigger_came(struct cst_session *session, bool flush)
{
	struct cst_component *sink = session->sink;

	if (!session->has_trigger || !sink->awaits_trigger)
		return cst_trigger_fired(session);
	if (flush)
		sink->driver->sink->flush(sink, NULL);
	return sink->driver->sink->has_trigger(sink);
}

/* Without CTIs, the stop that follows does the flushing. */
int cst_trigger_send(struct cst_session *session, struct cst_error *err)
{
	struct cst_component *cti = session->nr_ctis ? session->ctis->comp :
						       NULL;
	bool fired;

	if (!cti)
		return 0;
	cti->driver->cti->pulse(cti);
	if (read_poll_timeout(cst_trigger_fired, fired, fired, 20,
			      STOP_TIMEOUT_US, false, session))
		return cst_fail(
			err, CST_CAUSE_NO_ROUTE, cti,
			"its trigger did not stop %s; check the described wiring",
			session->sink->desc.name);
	return 0;
}

static bool trigger_follows_caller(struct cst_session *session)
{
	bool found;

	preempt_disable();
	found = session->follower && cst_follower_current(session->follower);
	preempt_enable();
	return found;
}

/* A thread may end its own recordings, whoever makes them. */
int cst_trigger_followers(struct cst_error *err)
{
	struct cst_session *session;
	bool found = false;
	int ret = 0;

	mutex_lock(&cst_lock);
	list_for_each_entry(session, &cst_sessions, entry) {
		if (session->mode != CST_MODE_CIRCULAR ||
		    !READ_ONCE(session->sink_on) ||
		    !trigger_follows_caller(session))
			continue;
		ret = cst_session_trigger(session, err) ?: ret;
		found = true;
	}
	mutex_unlock(&cst_lock);
	if (!found)
		return cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
				"no circular session is tracing this thread");
	return ret;
}

void cst_trigger_free(struct cst_session *session)
{
	while (session->nr_ctis)
		cst_component_release(session->ctis[--session->nr_ctis].comp);
	kfree(session->ctis);
	session->ctis = NULL;
}
