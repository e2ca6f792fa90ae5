// SPDX-License-Identifier: MIT
/* Taking the part of a board file that applies to this machine. */
#include "board.h"
#include "topology.h"

/* Whether links or wires lead to it, and all of them from what is left out. */
static bool serves_only(const struct cst_topology *topo, unsigned int index,
			const bool *left_out)
{
	const struct cst_property_desc *wire;
	const struct cst_link_desc *link;
	unsigned int i, all = 0, gone = 0;

	for (i = 0; (link = cst_topology_link(topo, i)); i++) {
		all += link->to == index;
		gone += link->to == index && left_out[link->from];
	}
	for (i = 0; (wire = cst_topology_property(topo, i)); i++) {
		if (wire->component != index || !property_is_wire(wire))
			continue;
		all++;
		gone += left_out[cst_topology_find(topo, wire->node)];
	}
	return all && gone == all;
}

/* An absent cluster's funnel and CTIs are absent too, and touching them could hang. */
static void spread(const struct cst_topology *topo, bool *left_out)
{
	unsigned int i;
	bool grown;

	do {
		grown = false;
		for (i = 0; cst_topology_component(topo, i); i++) {
			if (left_out[i] || !serves_only(topo, i, left_out))
				continue;
			left_out[i] = true;
			grown = true;
		}
	} while (grown);
}

static int copy_component(struct board *to, const struct board *from,
			  unsigned int index)
{
	const struct cst_component_desc *comp =
		cst_topology_component(from->topo, index);
	const struct part *part = &from->parts.items[index];

	if (cst_topology_find(to->topo, comp->name) >= 0)
		return part_fail(from, index,
				 "the device tree has a node named %s too",
				 comp->name);
	if (board_add(to, copy_text(part->origin), comp->name, comp->kind,
		      comp->address, comp->cpu) < 0)
		return -1;
	vec_last(&to->parts)->compatible =
		part->compatible ? copy_text(part->compatible) : NULL;
	vec_last(&to->parts)->cpu_node =
		part->cpu_node ? copy_text(part->cpu_node) : NULL;
	vec_last(&to->parts)->in_file = part->in_file;
	return 0;
}

static const char *name_of(const struct board *board, unsigned int index)
{
	return cst_topology_component(board->topo, index)->name;
}

static int copy_parts(struct board *to, const struct board *from, bool *left_out)
{
	const struct cst_property_desc *property;
	const struct cst_link_desc *link;
	unsigned int i;
	int ret = 0;

	spread(from->topo, left_out);
	for (i = 0; i < from->parts.count; i++)
		if (!left_out[i] && copy_component(to, from, i))
			return -1;
	for (i = 0; !ret && (link = cst_topology_link(from->topo, i)); i++)
		if (!left_out[link->from] && !left_out[link->to])
			ret = cst_topology_connect(to->topo,
						   name_of(from, link->from),
						   link->from_port,
						   name_of(from, link->to),
						   link->to_port);
	for (i = 0; !ret && (property = cst_topology_property(from->topo, i));
	     i++)
		if (!left_out[property->component] &&
		    !(property_is_wire(property) &&
		      left_out[cst_topology_find(from->topo, property->node)]))
			ret = cst_topology_add_property(
				to->topo, name_of(from, property->component),
				property->key, property->value, property->node);
	return ret ? fail("%s: %s", from->ini.path, strerror(-ret)) : 0;
}

/* Gives @board the components of @other, which is freed. */
static void take_parts(struct board *board, struct board *other)
{
	struct board before = *board;

	board->topo = other->topo;
	board->parts = other->parts;
	other->topo = before.topo;
	other->parts = before.parts;
	board_free(other);
}

int board_leave_out(struct board *board, bool *left_out)
{
	struct board *rest = board_new();
	int ret = copy_parts(rest, board, left_out);

	take_parts(board, rest);
	return ret;
}

bool board_has_trace_unit(const struct board *board)
{
	const struct cst_component_desc *comp;
	unsigned int i;

	topology_for_each(comp, i, board->topo)
		if (kind_is(comp->kind, ROLE_TRACE_UNIT))
			return true;
	return false;
}

/* A tree has no binding for timestamp generators or bus probes, so those stay. */
static void mark_cpu_trace(const struct board *board, bool *marks)
{
	const struct cst_component_desc *comp;
	unsigned int i;

	topology_for_each(comp, i, board->topo) {
		if (!kind_is(comp->kind, ROLE_TRACE_UNIT) &&
		    comp->kind != CST_KIND_STM && comp->kind != CST_KIND_CTI)
			continue;
		marks[i] = true;
		topology_mark_downstream(board->topo, i, marks);
	}
}

/*
 * The tree knows this very board's clocks and power domains, so its trace units win. Its
 * components still get the file's names, so that --sink is the same on every kernel.
 */
int board_meet_tree(struct board *board)
{
	bool left_out[CST_MAX_COMPONENTS] = {};
	struct board *tree = board_new();
	int ret;

	tree->namer = board->topo;
	tree->uses_disabled = board->uses_disabled;
	ret = board_import_tree(tree, NULL);
	if (ret || !tree->parts.count ||
	    (board_has_trace_unit(board) && !board_has_trace_unit(tree))) {
		board_free(tree);
		return ret;
	}
	if (board_has_trace_unit(tree))
		mark_cpu_trace(board, left_out);
	ret = copy_parts(tree, board, left_out);
	take_parts(board, tree);
	board->has_tree = true;
	return ret;
}
