// SPDX-License-Identifier: MIT
/* The faults of a description as a whole, each with its place. */
#include "board.h"
#include "topology.h"

static int check_unique(const struct board *board, unsigned int index)
{
	const struct cst_component_desc *other,
		*comp = cst_topology_component(board->topo, index);
	unsigned int i;

	for (i = 0; i < index; i++) {
		other = cst_topology_component(board->topo, i);
		if (comp->address && other->address == comp->address)
			return part_fail(board, index,
					 "%s has the address of %s, %#llx",
					 comp->name, other->name, comp->address);
		if (comp->cpu >= 0 && other->cpu == comp->cpu)
			return part_fail(board, index,
					 "%s and %s both trace CPU %d",
					 comp->name, other->name, comp->cpu);
	}
	return 0;
}

static int check_link(const struct board *board, unsigned int index)
{
	const struct cst_topology *topo = board->topo;
	const struct cst_link_desc *other,
		*link = cst_topology_link(topo, index);
	const struct cst_component_desc *from =
		cst_topology_component(topo, link->from);
	const struct cst_component_desc *to =
		cst_topology_component(topo, link->to);

	if (link->from_port >= kind_of(from->kind)->nr_outputs)
		return part_fail(board, link->from,
				 "%s, of kind %s, has no output port %u",
				 from->name, kind_name(from->kind),
				 link->from_port);
	if (link->to_port >= kind_of(to->kind)->nr_inputs)
		return part_fail(
			board, link->from,
			"%s leads to input port %u of %s, which one of kind %s does not have",
			from->name, link->to_port, to->name,
			kind_name(to->kind));
	while (index--) {
		other = cst_topology_link(topo, index);
		if (other->from == link->from &&
		    other->from_port == link->from_port)
			return part_fail(
				board, link->from,
				"output port %u of %s leads to both %s and %s; if it does, describe a static replicator between",
				link->from_port, from->name, to->name,
				cst_topology_component(topo, other->to)->name);
	}
	return 0;
}

static int check_reach(const struct board *board, unsigned int index)
{
	const struct cst_component_desc *comp =
		cst_topology_component(board->topo, index);
	bool reached[CST_MAX_COMPONENTS] = {};

	topology_mark_downstream(board->topo, index, reached);
	if (reached[index])
		return part_fail(board, index,
				 "the links from %s lead back to it",
				 comp->name);
	if (kind_of(comp->kind)->roles == ROLE_TRACE_UNIT &&
	    !topology_has_sink(board->topo, reached))
		part_note(board, index,
			  "no links lead from %s to a sink, so CPU %d cannot be traced",
			  comp->name, comp->cpu);
	return 0;
}

static int check_wiring(const struct board *board)
{
	const struct cst_property_desc *property;
	unsigned int i;

	for (i = 0; (property = cst_topology_property(board->topo, i)); i++)
		if (property_is_wire(property) &&
		    cst_topology_component(board->topo, property->component)
				    ->kind != CST_KIND_CTI)
			return part_fail(board, property->component,
					 "only a CTI has \"%s\"",
					 property_key(property));
	return 0;
}

int board_check(const struct board *board)
{
	unsigned int i;

	for (i = 0; i < board->parts.count; i++)
		if (check_unique(board, i))
			return -1;
	for (i = 0; cst_topology_link(board->topo, i); i++)
		if (check_link(board, i))
			return -1;
	for (i = 0; i < board->parts.count; i++)
		if (check_reach(board, i))
			return -1;
	return check_wiring(board);
}
