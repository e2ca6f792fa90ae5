// SPDX-License-Identifier: MIT
#include <ctype.h>

#include "kinds.h"
#include "names.h"
#include "topology.h"

#define PORTS_PER_AGGREGATOR 32
/* A TI STM's clock is the CPU's divided by this. */
#define STM_DIVIDER 3

bool is_name_character(char c)
{
	return isascii(c) && (isalnum(c) || strchr("-_.@", c));
}

static void put_component(json_object *object,
			  const struct cst_component_desc *comp)
{
	put_text(object, "name", comp->name);
	put_text(object, "kind", kind_name(comp->kind));
	if (comp->address)
		put_address(object, "address", comp->address);
	else
		put_text(object, "address", NULL);
	put_cpu(object, comp->cpu);
	put_bool(object, "supported", !kind_is(comp->kind, ROLE_UNSUPPORTED));
	put_bool(object, "failed", comp->status & CST_STATUS_FAILED);
	put_bool(object, "verified", comp->status & CST_STATUS_VERIFIED);
	if (comp->buffer_bytes)
		put_number(object, "buffer_bytes", comp->buffer_bytes);
}

json_object *topology_to_json(const struct cst_topology *topo)
{
	json_object *object, *root = new_object();
	json_object *components = put_array(root, "components");
	json_object *links = put_array(root, "links");
	const struct cst_component_desc *comp;
	const struct cst_link_desc *link;
	unsigned int i;

	topology_for_each(comp, i, topo)
		put_component(append_object(components), comp);
	for (i = 0; (link = cst_topology_link(topo, i)); i++) {
		object = append_object(links);
		put_text(object, "from",
			 cst_topology_component(topo, link->from)->name);
		put_number(object, "from_port", link->from_port);
		put_text(object, "to",
			 cst_topology_component(topo, link->to)->name);
		put_number(object, "to_port", link->to_port);
	}
	return root;
}

const struct cst_component_desc *
topology_find_sink(const struct cst_topology *topo, const char *name)
{
	const struct cst_component_desc *comp,
		*found = cst_topology_component(topo,
						cst_topology_find(topo, name));
	size_t length = strlen(name);
	struct names names = {};
	unsigned int i, count = 0;

	if (found)
		return found;
	topology_for_each(comp, i, topo) {
		if (kind_is(comp->kind, ROLE_BUFFER | ROLE_PORT))
			names_add(&names, comp->name);
		if (!strncasecmp(comp->name, name, length) &&
		    comp->name[length] == '@' && !count++)
			found = comp;
	}
	if (count != 1) {
		fail_unknown("sink", name, &names);
		return NULL;
	}
	release(names.items);
	return found;
}

uint64_t topology_property(const struct cst_topology *topo, unsigned int index,
			   enum cst_property_key key)
{
	const struct cst_property_desc *property;
	unsigned int i;

	for (i = 0; (property = cst_topology_property(topo, i)); i++)
		if (property->component == index && property->key == key)
			return property->value;
	return 0;
}

bool topology_is_wired(const struct cst_topology *topo,
		       enum cst_property_key key)
{
	const struct cst_property_desc *property;
	unsigned int i = 0;

	do {
		property = cst_topology_property(topo, i++);
	} while (property && property->key != key);
	return property;
}

void topology_mark_downstream(const struct cst_topology *topo,
			      unsigned int index, bool *marks)
{
	unsigned int i, done, count = 1,
			      queue[CST_MAX_COMPONENTS + 1] = { index };
	const struct cst_link_desc *link;

	for (done = 0; done < count; done++) {
		for (i = 0; (link = cst_topology_link(topo, i)); i++) {
			if (link->from != queue[done] || marks[link->to])
				continue;
			marks[link->to] = true;
			queue[count++] = link->to;
		}
	}
}

bool topology_has_sink(const struct cst_topology *topo, const bool *marks)
{
	const struct cst_component_desc *comp;
	unsigned int i;

	topology_for_each(comp, i, topo)
		if (marks[i] && kind_is(comp->kind, ROLE_BUFFER | ROLE_PORT))
			return true;
	return false;
}

bool topology_has(const struct cst_topology *topo, enum cst_kind kind)
{
	const struct cst_component_desc *comp;
	unsigned int i;

	topology_for_each(comp, i, topo)
		if (comp->kind == kind)
			return true;
	return false;
}

enum cst_kind topology_probe_kind(const struct cst_topology *topo)
{
	if (topology_has(topo, CST_KIND_CPT2_PROBE) ||
	    topology_has(topo, CST_KIND_TI_DDR))
		return CST_KIND_CPT2_PROBE;
	return topology_has(topo, CST_KIND_CPT1_TRACER) ? CST_KIND_CPT1_TRACER :
							  0;
}

const struct cst_link_desc *topology_exit(const struct cst_topology *topo,
					  unsigned int index)
{
	const struct cst_link_desc *link;
	unsigned int i = 0;

	do {
		link = cst_topology_link(topo, i++);
	} while (link && link->from != index);
	return link;
}

/* A probe's property of a key from @first to @last, or else its parent's. */
static uint64_t inherited(const struct cst_topology *topo,
			  const struct cst_link_desc *link,
			  enum cst_property_key first,
			  enum cst_property_key last)
{
	const struct cst_property_desc *property, *found = NULL;
	unsigned int i;

	for (i = 0; (property = cst_topology_property(topo, i)); i++)
		if (property->key >= first && property->key <= last &&
		    (property->component == link->from ||
		     (property->component == link->to && !found)))
			found = property;
	return found && found->key == first ? found->value : 0;
}

unsigned int topology_divider(const struct cst_topology *topo, const char *name)
{
	const struct cst_link_desc *link =
		topology_exit(topo, cst_topology_find(topo, name));

	return link ? inherited(topo, link, CST_PROPERTY_DIVIDER,
				CST_PROPERTY_DIVIDER) :
		      0;
}

void probe_set_clock(struct cst_probe_info *info, unsigned int divider,
		     uint64_t hz)
{
	info->clock_hz = hz;
	if (info->kind != CST_KIND_CPT1_TRACER)
		return;
	info->clock_hz = divider ? hz / divider : 0;
	info->timestamp_hz = hz / STM_DIVIDER;
}

bool topology_probe_info(const struct cst_topology *topo, unsigned int index,
			 struct cst_probe_info *info)
{
	const struct cst_component_desc *comp =
		cst_topology_component(topo, index);
	const struct cst_link_desc *link = topology_exit(topo, index);
	uint64_t hz;

	if (!link || (comp->kind != CST_KIND_CPT2_PROBE &&
		      comp->kind != CST_KIND_CPT1_TRACER))
		return false;
	*info = (struct cst_probe_info){ .kind = comp->kind,
					 .id = link->to_port,
					 .bus_type = BUS_TYPE_UNKNOWN };
	memcpy(info->name, comp->name, sizeof(info->name));
	hz = inherited(topo, link, CST_PROPERTY_CLOCK_HZ,
		       CST_PROPERTY_CLOCK_NODE);
	if (comp->kind == CST_KIND_CPT1_TRACER)
		hz *= STM_DIVIDER;
	else
		info->id += inherited(topo, link, CST_PROPERTY_MASTER,
				      CST_PROPERTY_MASTER) &
			    ~(PORTS_PER_AGGREGATOR - 1);
	probe_set_clock(info, topology_divider(topo, comp->name), hz);
	return true;
}
