/* SPDX-License-Identifier: MIT */
/* Questions about a topology. */
#ifndef CST_TOOL_TOPOLOGY_H
#define CST_TOOL_TOPOLOGY_H

#include <cst_bus.h>

#include "jsonio.h"

/* As a .dcm file has it. */
#define BUS_TYPE_UNKNOWN 4

#define topology_for_each(comp, i, topo) \
	for ((i) = 0; ((comp) = cst_topology_component(topo, i)); (i)++)

/* Whether the name of a component may have it. */
bool is_name_character(char c);

json_object *topology_to_json(const struct cst_topology *topo);

/*
 * The component that a user means by @name, which may lack its unit address.
 * Says why if there is none.
 */
const struct cst_component_desc *
topology_find_sink(const struct cst_topology *topo, const char *name);

/* The component's own property, or 0. */
uint64_t topology_property(const struct cst_topology *topo, unsigned int index,
			   enum cst_property_key key);
/* Whether a CTI is wired to any component in the way of @key. */
bool topology_is_wired(const struct cst_topology *topo,
		       enum cst_property_key key);

/* Marks all that component @index feeds, by way of what cst can drive or not. */
void topology_mark_downstream(const struct cst_topology *topo,
			      unsigned int index, bool *marks);
bool topology_has_sink(const struct cst_topology *topo, const bool *marks);

/* The kind of its bus probes, or 0 if it has none. A DDR controller goes with CP Tracer 2. */
enum cst_kind topology_probe_kind(const struct cst_topology *topo);
bool topology_has(const struct cst_topology *topo, enum cst_kind kind);

/* The link from component @index to what it feeds first, or NULL. */
const struct cst_link_desc *topology_exit(const struct cst_topology *topo,
					  unsigned int index);

/*
 * What the description alone says of component @index. Returns false unless
 * that is a probe.
 */
bool topology_probe_info(const struct cst_topology *topo, unsigned int index,
			 struct cst_probe_info *info);

/* Takes @hz as CP Tracer 2's clock, or as the CPU's for CP Tracer 1. */
void probe_set_clock(struct cst_probe_info *info, unsigned int divider,
		     uint64_t hz);
/* 0 if it is not known. */
unsigned int topology_divider(const struct cst_topology *topo, const char *name);

#endif /* CST_TOOL_TOPOLOGY_H */
