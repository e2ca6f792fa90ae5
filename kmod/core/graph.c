// SPDX-License-Identifier: GPL-2.0-only
/* The topology as a graph: checks and walks that touch no hardware. */
#include <linux/bitmap.h>
#include <linux/ctype.h>
#include <linux/pgtable.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "graph.h"

/* TI's tools expect the first of these, and take 0x6f for a TBR's own. */
#define FIRST_PARENT_ID 0x40
#define LAST_PARENT_ID	0x6e

/* Names end up in messages, on terminals and in file names. */
bool cst_name_valid(const char *name)
{
	size_t i;

	for (i = 0; i < CST_NAME_LEN && name[i]; i++)
		if (!isascii(name[i]) ||
		    !(isalnum(name[i]) || strchr("-_.@", name[i])))
			return false;
	return i && i < CST_NAME_LEN;
}

struct cst_component *cst_graph_find(struct cst_topology *topo, const char *name)
{
	struct cst_component *comp;

	cst_for_each_component(comp, topo)
		if (!strcmp(comp->desc.name, name))
			return comp;
	return NULL;
}

static int graph_check_address(struct cst_component *comp, struct cst_error *err)
{
	u64 address = comp->desc.address;

	if (comp->driver->unsupported)
		return 0;
	if (!comp->driver->probe && address)
		return cst_fail(err, CST_CAUSE_REQUEST, comp,
				"a %s has no registers, so it takes no address",
				comp->driver->name);
	if (comp->driver->probe && !address)
		return cst_fail(err, CST_CAUSE_REQUEST, comp,
				"a %s needs an address", comp->driver->name);
	if (!IS_ALIGNED(address, cst_regs_bytes(comp)))
		return cst_fail(err, CST_CAUSE_REQUEST, comp,
				"address %#llx is not a multiple of %#zx",
				address, cst_regs_bytes(comp));
	if (address > PHYS_MASK)
		return cst_fail(err, CST_CAUSE_REQUEST, comp,
				"address %#llx is beyond the physical address space",
				address);
	return 0;
}

static int graph_check_cpu(struct cst_component *comp, struct cst_error *err)
{
	bool has_cpu = comp->driver->source ||
		       comp->desc.kind == CST_KIND_SYSREG_ETM;

	if (has_cpu && comp->desc.cpu < 0)
		return cst_fail(err, CST_CAUSE_REQUEST, comp,
				"a trace unit needs the number of its CPU");
	if (!has_cpu && comp->desc.cpu != -1)
		return cst_fail(err, CST_CAUSE_REQUEST, comp,
				"a %s belongs to no CPU", comp->driver->name);
	return 0;
}

static int graph_check_unique(struct cst_topology *topo,
			      struct cst_component *comp, struct cst_error *err)
{
	const struct cst_component_desc *desc = &comp->desc;
	const struct cst_component *other;

	for (other = topo->components; other < comp; other++) {
		if (!strcmp(other->desc.name, desc->name))
			return cst_fail(err, CST_CAUSE_REQUEST, comp,
					"two components have this name");
		if (desc->address && other->desc.address == desc->address)
			return cst_fail(err, CST_CAUSE_REQUEST, comp,
					"%s has the same address",
					other->desc.name);
		if (desc->cpu >= 0 && other->desc.cpu == desc->cpu)
			return cst_fail(err, CST_CAUSE_REQUEST, comp,
					"%s traces CPU %d already",
					other->desc.name, desc->cpu);
	}
	return 0;
}

static int graph_check_component(struct cst_topology *topo,
				 struct cst_component *comp,
				 struct cst_error *err)
{
	int ret;

	if (!cst_name_valid(comp->desc.name))
		return cst_fail(
			err, CST_CAUSE_REQUEST, NULL,
			"component %td: a name is 1 to %d letters, digits or \"-_.@\"",
			comp - topo->components, CST_NAME_LEN - 1);
	comp->topo = topo;
	if (!comp->driver)
		return cst_fail(err, CST_CAUSE_REQUEST, comp, "unknown kind %u",
				comp->desc.kind);
	ret = graph_check_address(comp, err);
	if (ret)
		return ret;
	ret = graph_check_cpu(comp, err);
	if (ret)
		return ret;
	return graph_check_unique(topo, comp, err);
}

static int graph_use_port(struct cst_component *comp, const char *direction,
			  unsigned int port, unsigned int nr_ports, u32 *used,
			  bool shared, struct cst_error *err)
{
	if (port >= nr_ports)
		return cst_fail(err, CST_CAUSE_REQUEST, comp,
				"a %s has no %s port %u", comp->driver->name,
				direction, port);
	if (!shared && (*used & BIT(port)))
		return cst_fail(err, CST_CAUSE_REQUEST, comp,
				"two links use its %s port %u", direction, port);
	*used |= BIT(port);
	return 0;
}

static int graph_check_link(struct cst_topology *topo,
			    const struct cst_link_desc *link,
			    struct cst_error *err)
{
	struct cst_component *from, *to;
	int ret;

	if (max(link->from, link->to) >= topo->nr_components)
		return cst_fail(err, CST_CAUSE_REQUEST, NULL,
				"link %td names component %u, which does not exist",
				link - topo->links, max(link->from, link->to));
	from = &topo->components[link->from];
	to = &topo->components[link->to];
	if (from->driver->parent == to->driver) {
		from->parent = to;
		from->parent_port = link->to_port;
	}
	ret = graph_use_port(from, "output", link->from_port,
			     from->driver->nr_outputs, &from->outputs, false,
			     err);
	if (ret)
		return ret;
	return graph_use_port(to, "input", link->to_port, to->driver->nr_inputs,
			      &to->inputs, !from->parent, err);
}

/* Sets the bit of every component that a marked one feeds, however far. */
static void graph_mark_downstream(const struct cst_topology *topo,
				  unsigned long *marks)
{
	const struct cst_link_desc *link;
	bool grown;

	do {
		grown = false;
		for (link = topo->links; link < topo->links + topo->nr_links;
		     link++)
			if (test_bit(link->from, marks) &&
			    !__test_and_set_bit(link->to, marks))
				grown = true;
		cond_resched();
	} while (grown);
}

/* Marks the trace units of @cpus, or of all given NULL, and what they feed. */
void cst_graph_mark_fed(const struct cst_topology *topo,
			const struct cpumask *cpus, unsigned long *marks)
{
	const struct cst_component *comp;

	cst_for_each_component(comp, topo)
		if (comp->driver->source &&
		    (!cpus || cst_cpu_in(comp->desc.cpu, cpus)))
			__set_bit(comp - topo->components, marks);
	graph_mark_downstream(topo, marks);
}

/* Whether any component that is wired so to the CTI at @index is in @among. */
static bool graph_is_wired(struct cst_topology *topo, unsigned int index,
			   enum cst_property_key key, const unsigned long *among)
{
	const struct cst_property_desc *wire;
	unsigned int i;

	for_each_set_bit(i, among, topo->nr_components) {
		wire = cst_property_naming(&topo->components[i], key);
		if (wire && wire->component == index)
			return true;
	}
	return false;
}

/*
 * Nothing says which components sleep with a cluster, so one that CPUs feed counts as
 * off unless one of those is among the held @cpus. A CTI goes with the trace units that
 * are wired to it, or else with its sinks. One with no wires could be in any cluster.
 */
bool cst_graph_asleep(struct cst_topology *topo,
		      const struct cst_component *comp,
		      const struct cpumask *cpus)
{
	static const enum cst_property_key wires[] = { CST_PROPERTY_CTI_EVENT,
						       CST_PROPERTY_CTI_FLUSH };
	DECLARE_BITMAP(asleep, CST_MAX_COMPONENTS) = {};
	DECLARE_BITMAP(awake, CST_MAX_COMPONENTS) = {};
	unsigned int i, index = comp - topo->components;

	cst_graph_mark_fed(topo, NULL, asleep);
	cst_graph_mark_fed(topo, cpus, awake);
	bitmap_andnot(asleep, asleep, awake, CST_MAX_COMPONENTS);
	if (!comp->driver->cti)
		return test_bit(index, asleep);
	bitmap_complement(awake, asleep, CST_MAX_COMPONENTS);
	for (i = 0; i < ARRAY_SIZE(wires); i++) {
		if (graph_is_wired(topo, index, wires[i], awake))
			return false;
		if (graph_is_wired(topo, index, wires[i], asleep))
			return true;
	}
	return !bitmap_empty(asleep, CST_MAX_COMPONENTS);
}

static int graph_check_no_cycle(struct cst_topology *topo, unsigned int index,
				struct cst_error *err)
{
	DECLARE_BITMAP(marks, CST_MAX_COMPONENTS) = {};
	unsigned int i;

	for (i = 0; i < topo->nr_links; i++)
		if (topo->links[i].from == index)
			__set_bit(topo->links[i].to, marks);
	graph_mark_downstream(topo, marks);
	if (test_bit(index, marks))
		return cst_fail(err, CST_CAUSE_REQUEST, &topo->components[index],
				"its links lead back to it");
	return 0;
}

/* Sessions can share a port, so each parent keeps one trace ID of its own. */
static int graph_check_parents(struct cst_topology *topo, struct cst_error *err)
{
	u8 trace_id = FIRST_PARENT_ID;
	struct cst_component *comp;

	cst_for_each_component(comp, topo) {
		if (comp->driver->parent && !comp->parent)
			return cst_fail(err, CST_CAUSE_REQUEST, comp,
					"a %s needs a link to a %s",
					comp->driver->name,
					comp->driver->parent->name);
		if (!comp->parent || comp->parent->trace_id)
			continue;
		if (trace_id > LAST_PARENT_ID)
			return cst_fail(err, CST_CAUSE_TRACE_IDS, comp->parent,
					"no trace ID is left for it");
		comp->parent->trace_id = trace_id++;
	}
	return 0;
}

/* Also gives each component its driver, its parent and its masks of ports. */
int cst_graph_check(struct cst_topology *topo, struct cst_error *err)
{
	unsigned int i;
	int ret = 0;

	for (i = 0; !ret && i < topo->nr_components; i++)
		ret = graph_check_component(topo, &topo->components[i], err);
	for (i = 0; !ret && i < topo->nr_links; i++)
		ret = graph_check_link(topo, &topo->links[i], err);
	for (i = 0; !ret && i < topo->nr_components; i++)
		ret = graph_check_no_cycle(topo, i, err);
	if (ret)
		return ret;
	return graph_check_parents(topo, err);
}
