// SPDX-License-Identifier: GPL-2.0-only
/* Finding the part of a route that goes with one CPU. Touches no hardware. */
#include <linux/bitmap.h>

#include "session.h"
#include "route.h"

/* For a component with one output. */
static struct cst_hop *route_next_hop(struct cst_session *session,
				      const struct cst_component *comp)
{
	const struct cst_link_desc *link = comp->topo->links;

	while (&comp->topo->components[link->from] != comp)
		link++;
	return cst_route_hop(session, link->to);
}

static u32 route_inputs_from(const struct cst_hop *hop,
			     const unsigned long *senders)
{
	const struct cst_topology *topo = hop->comp->topo;
	const struct cst_link_desc *link;
	u32 inputs = 0;

	for (link = topo->links; link < topo->links + topo->nr_links; link++)
		if (&topo->components[link->to] == hop->comp &&
		    test_bit(link->from, senders))
			inputs |= BIT(link->to_port);
	return inputs & hop->inputs;
}

static bool route_find_junction(struct cst_session *session,
				const struct cst_component *source,
				const struct cpumask *others,
				struct cst_branch *branch)
{
	DECLARE_BITMAP(senders, CST_MAX_COMPONENTS) = {};
	struct cst_hop *hop = route_next_hop(session, source);
	struct cst_topology *topo = source->topo;

	if (session->markers.comp)
		__set_bit(session->markers.comp - topo->components, senders);
	cst_graph_mark_fed(topo, others, senders);
	for (; !route_inputs_from(hop, senders);
	     hop = route_next_hop(session, hop->comp))
		if (hop == session->hops || hop->comp->driver->nr_outputs > 1)
			return false;
	branch->junction = hop;
	branch->inputs = route_inputs_from(hop, senders);
	return !cst_graph_asleep(topo, hop->comp, others);
}

/*
 * Moves the hops that only @source uses out of the route, into a branch. Refuses
 * if the @others do not keep the rest powered, or the branch could not come back.
 */
bool cst_route_split(struct cst_session *session, struct cst_component *source,
		     const struct cpumask *others, struct cst_branch *branch)
{
	struct cst_hop *hop, moved = { .comp = source };

	if (!route_find_junction(session, source, others, branch))
		return false;
	/* The junction lies before them all, so it stays where it is. */
	while ((hop = route_next_hop(session, moved.comp)) != branch->junction) {
		moved = *hop;
		session->nr_hops--;
		memmove(hop, hop + 1,
			(session->hops + session->nr_hops - hop) * sizeof(*hop));
		session->hops[session->nr_hops] = moved;
		branch->nr_hops++;
	}
	return true;
}
