// SPDX-License-Identifier: GPL-2.0-only
/* Choosing a sink, and the links that lead to it. Touches no hardware. */
#include <linux/bitmap.h>
#include <linux/slab.h>

#include "session.h"
#include "route.h"

/* The shortest way to one sink from each component, all by their indices. */
struct tree {
	struct cst_topology *topo;
	DECLARE_BITMAP(members, CST_MAX_COMPONENTS);
	/* The members by distance, the sink first. */
	unsigned int size;
	u16 order[CST_MAX_COMPONENTS];
	/* The link by which each member sends, and its inputs in use. */
	const struct cst_link_desc *exit[CST_MAX_COMPONENTS];
	u32 inputs[CST_MAX_COMPONENTS];
};

/* Unless the sink was asked for, a route avoids what is known to be broken. */
static bool route_passable(const struct cst_component *comp, bool asked_for)
{
	return !comp->driver->unsupported &&
	       (asked_for || !comp->inputs ||
		!(comp->desc.status & CST_STATUS_FAILED));
}

static void route_tree_grow(struct tree *tree, unsigned int sink, bool asked_for)
{
	const struct cst_topology *topo = tree->topo;
	const struct cst_link_desc *link;
	unsigned int i;

	bitmap_zero(tree->members, CST_MAX_COMPONENTS);
	__set_bit(sink, tree->members);
	tree->exit[sink] = NULL;
	tree->order[0] = sink;
	tree->size = 1;
	for (i = 0; i < tree->size; i++) {
		for (link = topo->links; link < topo->links + topo->nr_links;
		     link++) {
			if (link->to != tree->order[i] ||
			    !route_passable(&topo->components[link->from],
					    asked_for) ||
			    __test_and_set_bit(link->from, tree->members))
				continue;
			tree->exit[link->from] = link;
			tree->order[tree->size++] = link->from;
		}
	}
}

/* More sources first; among equals, system memory before an on-chip buffer. */
static struct cst_component *route_best_sink(struct tree *tree,
					     const unsigned long *sources,
					     bool even_failed)
{
	DECLARE_BITMAP(reached, CST_MAX_COMPONENTS);
	struct cst_component *comp, *best = NULL;
	unsigned int score, best_score = 1;

	cst_for_each_component(comp, tree->topo) {
		/* A port has to be asked for. */
		if (!comp->driver->sink || !comp->driver->sink->stopped ||
		    !route_passable(comp, even_failed))
			continue;
		route_tree_grow(tree, comp - tree->topo->components,
				even_failed);
		bitmap_and(reached, tree->members, sources, CST_MAX_COMPONENTS);
		score = 2 * bitmap_weight(reached, CST_MAX_COMPONENTS) +
			!!comp->driver->sink->dma_device;
		if (score > best_score) {
			best_score = score;
			best = comp;
		}
		cond_resched();
	}
	return best;
}

static int route_choose_sink(struct cst_session *session, struct tree *tree,
			     const char *name, const unsigned long *sources,
			     struct cst_error *err)
{
	struct cst_topology *topo = tree->topo;
	struct cst_component *sink;
	bool insist;

	sink = name[0] ? cst_graph_find(topo, name) :
			 route_best_sink(tree, sources, false);
	/* If every route has failed, trying one again says why. */
	insist = name[0] || !sink;
	if (!sink && !name[0])
		sink = route_best_sink(tree, sources, true);
	if (!sink && name[0])
		return cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
				"the topology has no sink named %s", name);
	if (!sink)
		return cst_fail(err, CST_CAUSE_NO_ROUTE,
				&topo->components[find_first_bit(
					sources, CST_MAX_COMPONENTS)],
				"no links lead from it to a buffer");
	if (sink->driver->unsupported)
		return cst_fail_unsupported(err, sink);
	if (!sink->driver->sink)
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, sink,
				"a %s cannot store trace", sink->driver->name);
	if (!sink->driver->sink->stopped &&
	    !cst_property(sink, CST_PROPERTY_RECEIVER, 0))
		return cst_fail(
			err, CST_CAUSE_UNSUPPORTED, sink,
			"without a receiver it would stall the trace bus; if one is connected, say \"receiver = yes\" in a board file");
	if (!sink->driver->sink->stopped && session->mode != CST_MODE_CIRCULAR)
		return cst_fail(
			err, CST_CAUSE_UNSUPPORTED, sink,
			"only its receiver knows when that is full; use circular mode");
	if (sink->driver->sink->circular_only &&
	    session->mode == CST_MODE_STOP_WHEN_FULL)
		return cst_fail(
			err, CST_CAUSE_UNSUPPORTED, sink,
			"it cannot stop when it is full; use circular mode");
	session->sink = sink;
	route_tree_grow(tree, sink - topo->components, insist);
	return 0;
}

/* A source that was asked for must reach the sink; a candidate may not. */
static int route_connect_sources(struct cst_session *session, struct tree *tree,
				 bool named, unsigned long *sources,
				 struct cst_error *err)
{
	const struct cst_link_desc *link;
	unsigned int i;

	for_each_set_bit(i, sources, CST_MAX_COMPONENTS) {
		if (!test_bit(i, tree->members)) {
			if (named ||
			    bitmap_weight(sources, CST_MAX_COMPONENTS) == 1)
				return cst_fail(err, CST_CAUSE_NO_ROUTE,
						&tree->topo->components[i],
						"no links lead from it to %s",
						session->sink->desc.name);
			__clear_bit(i, sources);
			continue;
		}
		for (link = tree->exit[i]; link; link = tree->exit[link->to])
			tree->inputs[link->to] |= BIT(link->to_port);
	}
	return 0;
}

static void route_add_hop(struct cst_session *session,
			  struct cst_component *comp, u32 inputs,
			  unsigned int output)
{
	session->hops[session->nr_hops++] = (struct cst_hop){
		.comp = comp,
		.inputs = inputs,
		.output = output,
	};
}

static bool route_sends_everywhere(const struct cst_hop *hop)
{
	return !hop->comp->driver->probe ||
	       (hop->inputs &&
		cst_property(hop->comp, CST_PROPERTY_PORTS_UNKNOWN, 0));
}

/*
 * A link that sends to all its outputs stalls if any of them does. So whatever
 * it feeds off the route is needed too, powered and idle.
 */
static void route_add_side_branches(struct cst_session *session,
				    struct tree *tree)
{
	DECLARE_BITMAP(added, CST_MAX_COMPONENTS) = {};
	struct cst_topology *topo = tree->topo;
	const struct cst_link_desc *link;
	struct cst_component *comp;
	unsigned int i;

	for (i = 0; i < session->nr_hops; i++) {
		comp = session->hops[i].comp;
		if (!route_sends_everywhere(&session->hops[i]))
			continue;
		for (link = topo->links; link < topo->links + topo->nr_links;
		     link++)
			if (&topo->components[link->from] == comp &&
			    !tree->inputs[link->to] &&
			    !topo->components[link->to].driver->unsupported &&
			    !__test_and_set_bit(link->to, added))
				route_add_hop(session,
					      &topo->components[link->to], 0, 0);
	}
}

static bool route_alloc_hops(struct cst_session *session,
			     struct cst_topology *topo)
{
	session->hops = kcalloc(topo->nr_components, sizeof(*session->hops),
				GFP_KERNEL);
	return session->hops;
}

static int route_list_hops(struct cst_session *session, struct tree *tree)
{
	struct cst_topology *topo = tree->topo;
	unsigned int i, index;

	if (!route_alloc_hops(session, topo))
		return -ENOMEM;
	for (i = 0; i < tree->size; i++) {
		index = tree->order[i];
		if (tree->inputs[index])
			route_add_hop(session, &topo->components[index],
				      tree->inputs[index],
				      i ? tree->exit[index]->from_port : 0);
	}
	route_add_side_branches(session, tree);
	return 0;
}

/*
 * Sets the session's sink and hops, and leaves in @sources those to use: all
 * if they were @named.
 */
int cst_route_find(struct cst_session *session, struct cst_topology *topo,
		   const char *sink, bool named, unsigned long *sources,
		   struct cst_error *err)
{
	struct tree *tree = kvzalloc(sizeof(*tree), GFP_KERNEL);
	int ret;

	if (!tree)
		return -ENOMEM;
	tree->topo = topo;
	ret = route_choose_sink(session, tree, sink, sources, err);
	if (!ret)
		ret = route_connect_sources(session, tree, named, sources, err);
	if (!ret)
		ret = route_list_hops(session, tree);
	kvfree(tree);
	return ret;
}

/* That of the component with this @index, if it is on the route. */
struct cst_hop *cst_route_hop(struct cst_session *session, unsigned int index)
{
	struct cst_hop *hop;

	for (hop = session->hops; hop < session->hops + session->nr_hops; hop++)
		if (hop->comp == &hop->comp->topo->components[index])
			return hop;
	return NULL;
}

/* A replicator on the way would need side branches, and leads to a sink of its own. */
static bool route_walk_branch(struct cst_session *session, struct tree *tree,
			      unsigned int source, struct cst_branch *branch)
{
	struct cst_hop *hops = session->hops + session->nr_hops;
	const struct cst_link_desc *link = tree->exit[source];
	struct cst_component *comp;

	for (; !cst_route_hop(session, link->to); link = tree->exit[link->to]) {
		comp = &tree->topo->components[link->to];
		if (comp->driver->nr_outputs > 1)
			return false;
		memmove(hops + 1, hops, branch->nr_hops++ * sizeof(*hops));
		*hops = (struct cst_hop){ comp, BIT(link->to_port) };
	}
	branch->junction = cst_route_hop(session, link->to);
	branch->inputs = branch->junction->inputs | BIT(link->to_port);
	return branch->junction->inputs;
}

int cst_route_branch(struct cst_session *session, struct cst_component *source,
		     struct cst_branch *branch, struct cst_error *err)
{
	struct tree *tree = kvzalloc(sizeof(*tree), GFP_KERNEL);
	unsigned int index = source - source->topo->components;
	int ret = 0;

	if (!tree)
		return -ENOMEM;
	tree->topo = source->topo;
	route_tree_grow(tree, session->sink - tree->topo->components, true);
	if (!test_bit(index, tree->members))
		ret = cst_fail(err, CST_CAUSE_NO_ROUTE, source,
			       "no links lead from it to %s",
			       session->sink->desc.name);
	else if (!route_walk_branch(session, tree, index, branch))
		ret = cst_fail(err, CST_CAUSE_UNSUPPORTED, source,
			       "a replicator lies between it and the route");
	kvfree(tree);
	return ret;
}

/* For polled probes: nothing flows, so their parents are kept idle. */
int cst_route_parents(struct cst_session *session, struct cst_topology *topo)
{
	DECLARE_BITMAP(added, CST_MAX_COMPONENTS) = {};
	struct cst_component *parent;
	struct cst_probe *probe;

	if (!route_alloc_hops(session, topo))
		return -ENOMEM;
	cst_for_each_probe(probe, session) {
		parent = probe->comp->parent;
		if (parent &&
		    !__test_and_set_bit(parent - topo->components, added))
			route_add_hop(session, parent, 0, 0);
	}
	return 0;
}
