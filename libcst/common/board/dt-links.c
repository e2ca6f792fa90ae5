// SPDX-License-Identifier: MIT
/* The links and the trigger wiring of a device tree, in either binding. */
#include <fnmatch.h>

#include "dt.h"
#include "topology.h"

/* From the binding of the CTI. */
#define V8_FIRST_EXTOUT 4
#define MAX_TRIGGERS	32

struct endpoint {
	const struct dt_node *node;
	const struct dt_node *owner;
	uint32_t port;
	bool input;
};

/* DEVICE/[in-ports, out-ports or ports/]port/endpoint */
static bool read_endpoint(const struct dt *dt, const struct dt_node *node,
			  struct endpoint *end)
{
	const struct dt_node *port = node ? node->parent : NULL;
	const struct dt_node *group = port ? port->parent : NULL;
	bool in = dt_is_named(group, "in-ports"),
	     out = dt_is_named(group, "out-ports");

	if (!group || !dt_is_named(port, "port"))
		return false;
	*end = (struct endpoint){
		.node = node,
		.owner = in || out || dt_is_named(group, "ports") ?
				 group->parent :
				 group,
		.port = dt_cell(dt, port, "reg", 0, 0),
		.input = in || (!out && dt_has(dt, node, "slave-mode")),
	};
	return end->owner;
}

static bool read_remote(const struct dt *dt, const struct endpoint *end,
			struct endpoint *remote)
{
	return read_endpoint(dt, dt_target(dt, end->node, "remote-endpoint"),
			     remote);
}

/* What an ETR's output leads to: Arm's address translator, or Qualcomm's control unit. */
static bool follows_etr(const struct dt *dt, const struct dt_node *node)
{
	const char *compatible = dt_string(dt, node, "compatible", 0) ?: "";

	return !strcmp(compatible, "arm,coresight-catu") ||
	       !fnmatch("qcom,*-ctcu", compatible, 0);
}

static bool has_port(const struct dt *dt, const struct dt_node *owner,
		     bool input)
{
	const struct dt_node *node, *last = vec_last(&dt->nodes);
	struct endpoint end, remote;

	/* Its descendants follow it. */
	for (node = owner + 1; node <= last && node->parent >= owner; node++)
		if (read_endpoint(dt, node, &end) && end.owner == owner &&
		    end.input == input &&
		    !(read_remote(dt, &end, &remote) &&
		      follows_etr(dt, remote.owner)))
			return true;
	return false;
}

bool dt_has_output(const struct dt *dt, const struct dt_node *node)
{
	return has_port(dt, node, false);
}

bool dt_has_input(const struct dt *dt, const struct dt_node *node)
{
	return has_port(dt, node, true);
}

static const struct cst_component_desc *component_of(const struct board *board,
						     const struct dt_node *node)
{
	return node ? cst_topology_component(board->topo, node->component) :
		      NULL;
}

static bool is_linked(const struct board *board, const struct endpoint *from,
		      const struct endpoint *to)
{
	const struct cst_link_desc *link;
	unsigned int i;

	for (i = 0; (link = cst_topology_link(board->topo, i)); i++)
		if (link->from == from->owner->component &&
		    link->from_port == from->port &&
		    link->to == to->owner->component &&
		    link->to_port == to->port)
			return true;
	return false;
}

/* Old trees number all the ports of a node together, where there is no choice. */
static void renumber(const struct board *board, struct endpoint *end)
{
	const struct kind *kind = kind_of(component_of(board, end->owner)->kind);

	if ((end->input ? kind->nr_inputs : kind->nr_outputs) == 1)
		end->port = 0;
}

static bool has_link_from(const struct board *board, const struct endpoint *from)
{
	const struct cst_link_desc *link;
	unsigned int i;

	for (i = 0; (link = cst_topology_link(board->topo, i)); i++)
		if (link->from == from->owner->component &&
		    link->from_port == from->port)
			return true;
	return false;
}

/* NULL, or what is wrong with a link. */
static const char *link_fault(const struct board *board,
			      const struct endpoint *from,
			      const struct endpoint *to)
{
	bool reached[CST_MAX_COMPONENTS] = {};

	if (from->port >=
	    kind_of(component_of(board, from->owner)->kind)->nr_outputs)
		return "is none that its kind has";
	if (to->port >= kind_of(component_of(board, to->owner)->kind)->nr_inputs)
		return "leads to an input that is not there";
	if (has_link_from(board, from))
		return "leads to a second component";
	/* Qualcomm's SM8150 can send trace from its last replicator back to a funnel. */
	topology_mark_downstream(board->topo, to->owner->component, reached);
	if (reached[from->owner->component] || from->owner == to->owner)
		return "leads back to it";
	return NULL;
}

static int connect(struct board *board, struct endpoint *from,
		   struct endpoint *to)
{
	const char *fault;

	renumber(board, from);
	renumber(board, to);
	if (component_of(board, from->owner)->kind == CST_KIND_TMC_ETR ||
	    is_linked(board, from, to))
		return 0;
	fault = link_fault(board, from, to);
	if (fault)
		part_note(board, from->owner->component,
			  "its output port %u %s; the link to %s is left out",
			  from->port, fault,
			  component_of(board, to->owner)->name);
	else if (cst_topology_connect(board->topo,
				      component_of(board, from->owner)->name,
				      from->port,
				      component_of(board, to->owner)->name,
				      to->port))
		return part_fail(board, from->owner->component,
				 "there are more than %d links", CST_MAX_LINKS);
	return 0;
}

/* Either end may state a link, and an input that states none is common. */
static int import_endpoint(const struct dt *dt, struct board *board,
			   struct endpoint *end)
{
	int index = end->owner->component;
	struct endpoint remote;

	if (!read_remote(dt, end, &remote)) {
		if (!end->input || dt_has(dt, end->node, "remote-endpoint"))
			part_note(board, index,
				  "its %s port %u leads nowhere, and is left out",
				  end->input ? "input" : "output", end->port);
		return 0;
	}
	if (!remote.owner->enabled || !remote.node->enabled ||
	    follows_etr(dt, end->owner) || follows_etr(dt, remote.owner))
		return 0;
	if (remote.owner->component < 0 || remote.input == end->input) {
		part_note(board, index,
			  "its %s port %u leads to %s, which is %s; the link is left out",
			  end->input ? "input" : "output", end->port,
			  component_of(board, remote.owner) ?
				  component_of(board, remote.owner)->name :
				  "a node",
			  remote.owner->component < 0 ?
				  "no CoreSight component" :
				  "a port of the same direction");
		return 0;
	}
	/* An input's word counts only where the output has none of its own. */
	if (end->input && dt_target(dt, remote.node, "remote-endpoint"))
		return 0;
	return end->input ? connect(board, &remote, end) :
			    connect(board, end, &remote);
}

/* The links that leave a replicator come last, as that is the best place to cut a loop. */
int dt_import_links(const struct dt *dt, struct board *board)
{
	const struct cst_component_desc *from;
	struct endpoint end, remote;
	int late;

	for (late = 0; late <= 1; late++) {
		vec_for_each(node, &dt->nodes) {
			if (!node->enabled || !read_endpoint(dt, node, &end) ||
			    end.owner->component < 0)
				continue;
			from = component_of(board,
					    end.input && read_remote(dt, &end,
								     &remote) ?
						    remote.owner :
						    end.owner);
			if (late == (from && from->kind == CST_KIND_REPLICATOR) &&
			    import_endpoint(dt, board, &end))
				return -1;
		}
	}
	return 0;
}

/* The first signal of a type in one of a connection's lists, or MAX_TRIGGERS. */
static uint32_t find_signal(const struct dt *dt, const struct dt_node *node,
			    const char *signals, const char *types,
			    uint32_t type)
{
	unsigned int i;

	for (i = 0; i < MAX_TRIGGERS; i++)
		if (dt_cell(dt, node, types, i, 0) == type)
			return dt_cell(dt, node, signals, i, MAX_TRIGGERS);
	return MAX_TRIGGERS;
}

static void wire(struct board *board, const struct cst_component_desc *cti,
		 enum cst_property_key key, uint32_t signal,
		 const struct cst_component_desc *end)
{
	if (signal < MAX_TRIGGERS)
		cst_topology_add_property(board->topo, cti->name, key, signal,
					  end->name);
}

void dt_import_triggers(const struct dt *dt, struct board *board)
{
	const struct cst_component_desc *cti, *end;

	vec_for_each(node, &dt->nodes) {
		cti = component_of(board, dt_is_named(node, "trig-conns") ?
						  node->parent :
						  node);
		if (!cti || cti->kind != CST_KIND_CTI)
			continue;
		end = component_of(board,
				   dt_target(dt, node, "arm,cs-dev-assoc"));
		if (!end)
			continue;
		/* The architecture fixes the wiring of a CPU's own CTI. */
		if (node->component >= 0)
			wire(board, cti, CST_PROPERTY_CTI_EVENT,
			     V8_FIRST_EXTOUT, end);
		wire(board, cti, CST_PROPERTY_CTI_EVENT,
		     find_signal(dt, node, "arm,trig-in-sigs",
				 "arm,trig-in-types", TYPE_ETM_EXTOUT),
		     end);
		wire(board, cti, CST_PROPERTY_CTI_FLUSH,
		     find_signal(dt, node, "arm,trig-out-sigs",
				 "arm,trig-out-types", TYPE_SNK_FLUSHIN),
		     end);
	}
}
