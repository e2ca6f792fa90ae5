// SPDX-License-Identifier: GPL-2.0-only
/* Turning a session's route on and off, and publishing what its sink took in. */
#include "session.h"
#include "route.h"
#include "trigger.h"
#include "slice.h"
#include "events.h"

/* Each try sends at least 16 bytes, and the widest memory word has 32. */
#define TRIGGER_TRIES 6

static const struct cst_link_ops *hop_link(const struct cst_hop *hop)
{
	return hop->inputs ? hop->comp->driver->link : NULL;
}

/* Turns off the links from hop @first to before hop @end, starting next to the sources. */
static int links_disable(struct cst_session *session, unsigned int first,
			 unsigned int end, struct cst_error *err)
{
	struct cst_hop *hop;
	int ret = 0;

	for (hop = session->hops + end - 1; hop >= session->hops + first; hop--)
		if (hop_link(hop))
			ret = hop_link(hop)->disable(hop->comp, err) ?: ret;
	return ret;
}

static int links_drain(struct cst_session *session, unsigned int first,
		       unsigned int end, struct cst_error *err)
{
	struct cst_hop *hop;
	int ret = 0;

	for (hop = session->hops + end - 1; hop >= session->hops + first; hop--)
		if (hop_link(hop) && hop_link(hop)->drain)
			ret = hop_link(hop)->drain(hop->comp, err) ?: ret;
	return ret;
}

static int hop_enable(const struct cst_hop *hop, struct cst_error *err)
{
	if (!hop_link(hop))
		return 0;
	return hop_link(hop)->enable(hop->comp, hop->inputs, hop->output, err);
}

static int links_enable(struct cst_session *session, unsigned int first,
			unsigned int end, struct cst_error *err)
{
	unsigned int i;
	int ret;

	for (i = first; i < end; i++) {
		ret = hop_enable(&session->hops[i], err);
		if (ret) {
			links_disable(session, first, i + 1, NULL);
			return ret;
		}
	}
	return 0;
}

/* Makes a branch, whose components the session has, part of the route, running or not. */
int cst_route_extend(struct cst_session *session,
		     const struct cst_branch *branch, struct cst_error *err)
{
	unsigned int end = session->nr_hops + branch->nr_hops;
	struct cst_hop junction = *branch->junction;
	int ret = 0;

	junction.inputs = branch->inputs;
	if (session->sink_on) {
		ret = hop_enable(&junction, err);
		if (!ret)
			ret = links_enable(session, session->nr_hops, end, err);
	}
	if (ret) {
		hop_enable(branch->junction, NULL);
		return ret;
	}
	*branch->junction = junction;
	session->nr_hops = end;
	return 0;
}

/* The reverse, for a branch whose source is off. What it holds goes on to the sink. */
int cst_route_cut(struct cst_session *session, const struct cst_branch *branch)
{
	unsigned int first = session->nr_hops, end = first + branch->nr_hops;
	int ret;

	branch->junction->inputs = branch->inputs;
	if (!session->sink_on)
		return 0;
	ret = links_drain(session, first, end, NULL);
	ret = links_disable(session, first, end, NULL) ?: ret;
	return hop_enable(branch->junction, NULL) ?: ret;
}

static int route_trigger_here(struct cst_component *comp, void *source,
			      struct cst_error *err)
{
	return comp->driver->source->trigger(comp, cst_source_next_id(source),
					     err);
}

/*
 * A TMC can stop only a set distance after a trigger: send one first. It shows that it has
 * one only when a word has reached its memory, and ignores those that follow.
 */
static int route_arm(struct cst_session *session, struct cst_error *err)
{
	struct cst_source *source = session->sources;
	struct cst_component *sink = session->sink;
	unsigned int i;
	int ret;

	if (session->mode != CST_MODE_STOP_WHEN_FULL ||
	    !sink->driver->sink->stops_by_count)
		return 0;
	for (i = 0; i < TRIGGER_TRIES; i++) {
		ret = cst_component_call(source->comp, route_trigger_here,
					 source, err);
		if (ret)
			return ret;
		ret = sink->driver->sink->flush(sink, err);
		if (ret || sink->driver->sink->has_trigger(sink))
			return ret;
	}
	return cst_fail(
		err, CST_CAUSE_NO_ROUTE, sink,
		"the trigger that stop-when-full needs did not reach it over the described links; circular mode needs none");
}

/* Starts the sink alone, on the ring's current segment. */
int cst_route_capture(struct cst_session *session, struct cst_error *err)
{
	struct cst_component *sink = session->sink;
	int ret = sink->driver->sink->start(sink, cst_ring_buffer(session->ring),
					    session->mode, err);

	session->capturing = !ret;
	return ret;
}

static int route_sink_stop(struct cst_session *session,
			   struct cst_contents *contents, struct cst_error *err)
{
	struct cst_component *sink = session->sink;

	session->capturing = false;
	return sink->driver->sink->stop(sink, cst_ring_buffer(session->ring),
					contents, err);
}

static bool route_source_may_stall(const struct cst_session *session,
				   const struct cst_source *source)
{
	return (session->config.flags & CST_SESSION_LOSSLESS) &&
	       !(session->config.flags & CST_SESSION_NO_STALL) &&
	       (source->comp->desc.features & CST_FEATURE_STALL) &&
	       session->source_of_cpu[source->info.cpu];
}

/* Only user mode is traced, so this sends a sync point and a mark, and nothing else. */
static int route_send_sample_here(struct cst_component *comp, void *data,
				  struct cst_error *err)
{
	const struct cst_source_ops *ops = comp->driver->source;
	struct cst_source *source = data;
	bool started = true;
	int ret = ops->stall(comp, false, &source->info, err);

	if (ret)
		return ret;
	ret = ops->enable(comp, source->info.first_trace_id, started, true, err);
	if (ret)
		return ret;
	return ops->disable(comp, &started, err);
}

static int route_stall_here(struct cst_component *comp, void *data,
			    struct cst_error *err)
{
	struct cst_source *source = data;

	return comp->driver->source->stall(comp, true, &source->info, err);
}

/* Returns for how many sources it has called @fn, or its error. */
static int route_call_stalling(struct cst_session *session,
			       int (*fn)(struct cst_component *comp,
					 void *source, struct cst_error *err),
			       struct cst_error *err)
{
	struct cst_source *source;
	int ret, count = 0;

	cst_for_each_source(source, session) {
		if (!route_source_may_stall(session, source))
			continue;
		ret = cst_component_call(source->comp, fn, source, err);
		if (ret)
			return ret;
		count++;
	}
	return count;
}

/*
 * A core that waits for a trace bus which does not move would hang the board. So first
 * each source sends a few bytes, which are flushed into the sink and thrown away.
 */
static int route_allow_stalls(struct cst_session *session, struct cst_error *err)
{
	struct cst_contents discarded = {};
	int ret = route_call_stalling(session, route_send_sample_here, err);

	if (ret <= 0)
		return ret;
	ret = route_sink_stop(session, &discarded, err);
	if (ret)
		return ret;
	ret = cst_route_capture(session, err);
	if (ret)
		return ret;
	return min(route_call_stalling(session, route_stall_here, err), 0);
}

/* Starts the sink on @buffer, and then the links. After a failure all of them are off. */
int cst_route_open(struct cst_session *session, struct cst_buffer *buffer,
		   enum cst_mode mode, struct cst_error *err)
{
	const struct cst_sink_ops *ops = session->sink->driver->sink;
	struct cst_contents discarded = {};
	int ret = ops->start(session->sink, buffer, mode, err);

	if (ret)
		return ret;
	ret = links_enable(session, 1, session->nr_hops, err);
	if (ret)
		ops->stop(session->sink, buffer, &discarded, NULL);
	return ret;
}

/* With the sources off: pushes what the links hold towards the sink. */
int cst_route_drain(struct cst_session *session, struct cst_error *err)
{
	return links_drain(session, 1, session->nr_hops, err);
}

int cst_route_disconnect(struct cst_session *session, struct cst_error *err)
{
	return links_disable(session, 1, session->nr_hops, err);
}

int cst_route_start(struct cst_session *session, struct cst_error *err)
{
	struct cst_contents discarded = {};
	int ret = cst_route_open(session, cst_ring_buffer(session->ring),
				 session->mode, err);

	if (ret)
		return ret;
	session->capturing = true;
	ret = route_allow_stalls(session, err);
	if (!ret)
		ret = route_arm(session, err);
	if (!ret)
		ret = cst_trigger_arm(session, err);
	if (!ret)
		return 0;

	cst_route_disconnect(session, NULL);
	if (session->capturing)
		route_sink_stop(session, &discarded, NULL);
	return ret;
}

static void route_publish_data(struct cst_session *session, size_t offset,
			       size_t bytes)
{
	struct cst_record record = { .type = CST_RECORD_DATA };

	record.data.offset = offset;
	record.data.bytes = bytes;
	if (bytes)
		cst_session_push(session, &record, true);
}

static void route_publish(struct cst_session *session,
			  const struct cst_contents *contents)
{
	size_t first =
		min(contents->bytes,
		    cst_ring_buffer(session->ring)->bytes - contents->oldest);

	if (contents->wrapped)
		cst_session_lose(session, CST_LOSS_WRAP, 0, true);
	route_publish_data(session, contents->oldest, first);
	route_publish_data(session, 0, contents->bytes - first);
	if (contents->bytes)
		cst_ring_next_segment(session->ring);
	if (contents->filled) {
		cst_session_lose(session, CST_LOSS_FULL, 0, true);
		cst_event_session(session, CST_CMD_TRIGGER, 0);
	}
}

/*
 * With the sources off: flushes the route, stops the sink and publishes its
 * trace. Goes through with every step, whichever fail.
 */
int cst_route_collect(struct cst_session *session, struct cst_error *err)
{
	struct cst_contents contents = {};
	int ret;

	if (!session->capturing)
		return 0;
	ret = cst_route_drain(session, err);
	ret = route_sink_stop(session, &contents, err) ?: ret;
	route_publish(session, &contents);
	return ret;
}

int cst_route_stop(struct cst_session *session, struct cst_error *err)
{
	int ret = cst_route_collect(session, err);

	return cst_route_disconnect(session, err) ?: ret;
}
