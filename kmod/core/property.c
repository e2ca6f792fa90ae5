// SPDX-License-Identifier: GPL-2.0-only
/* The properties of components, and the power and clocks that they name. */
#include <linux/clk.h>
#include <linux/of.h>
#include <linux/pgtable.h>

#include "tisci.h"
#include "graph.h"

#define for_each_property(property, topo)                             \
	for ((property) = (topo)->properties;                         \
	     (property) < (topo)->properties + (topo)->nr_properties; \
	     (property)++)

static bool property_names_node(const struct cst_property_desc *desc)
{
	return desc->key == CST_PROPERTY_POWER_CLOCK ||
	       desc->key == CST_PROPERTY_CLOCK_NODE;
}

static bool property_names_component(const struct cst_property_desc *desc)
{
	return desc->key == CST_PROPERTY_CTI_EVENT ||
	       desc->key == CST_PROPERTY_CTI_FLUSH;
}

static bool property_name_valid(struct cst_topology *topo,
				const struct cst_property_desc *desc)
{
	if (property_names_component(desc))
		return topo->components[desc->component].driver->cti &&
		       cst_name_valid(desc->node) &&
		       cst_graph_find(topo, desc->node);
	return property_names_node(desc) ? cst_name_valid(desc->node) :
					   !desc->node[0];
}

static bool property_value_valid(const struct cst_property_desc *desc)
{
	switch (desc->key) {
	case CST_PROPERTY_POWER_CLOCK:
	case CST_PROPERTY_CLOCK_NODE:
	case CST_PROPERTY_POWER_TISCI:
	case CST_PROPERTY_CLOCK_HZ:
		return desc->value <= U32_MAX;
	case CST_PROPERTY_CLOCK_TISCI:
		return true;
	case CST_PROPERTY_DIVIDER:
	case CST_PROPERTY_PORT_WIDTH:
		return desc->value >= 1 && desc->value <= 32;
	case CST_PROPERTY_BURST_BYTES:
		return desc->value >= 1 && desc->value <= SZ_1K;
	case CST_PROPERTY_MASTER:
		return desc->value <= U8_MAX;
	case CST_PROPERTY_STIMULUS:
		return desc->value && IS_ALIGNED(desc->value, SZ_64K) &&
		       desc->value <= PHYS_MASK;
	case CST_PROPERTY_PORTS_UNKNOWN:
	case CST_PROPERTY_RECEIVER:
		return desc->value == 1;
	case CST_PROPERTY_CTI_EVENT:
	case CST_PROPERTY_CTI_FLUSH:
		return desc->value < 32;
	case CST_PROPERTY_QUIRKS:
		return !(desc->value & ~(u64)CST_QUIRK_SKIP_POWER_UP);
	default:
		return false;
	}
}

int cst_properties_check(struct cst_topology *topo, struct cst_error *err)
{
	const struct cst_property_desc *desc;
	const struct cst_property *property;

	for_each_property(property, topo) {
		desc = &property->desc;
		if (desc->component >= topo->nr_components)
			return cst_fail(
				err, CST_CAUSE_REQUEST, NULL,
				"a property names component %u, which does not exist",
				desc->component);
		if (!property_value_valid(desc) ||
		    !property_name_valid(topo, desc))
			return cst_fail(
				err, CST_CAUSE_REQUEST,
				&topo->components[desc->component],
				"its property %u is unknown, or cannot be %#llx",
				desc->key, desc->value);
	}
	return 0;
}

static bool property_belongs(const struct cst_property *property,
			     const struct cst_component *comp)
{
	return comp && &comp->topo->components[property->desc.component] == comp;
}

/* The component's own property with one of the @keys, or else its parent's. */
static const struct cst_property_desc *
property_find(const struct cst_component *comp, unsigned long keys)
{
	const struct cst_property *property;

	for (; comp; comp = comp->parent)
		for_each_property(property, comp->topo)
			if (property_belongs(property, comp) &&
			    (keys & BIT(property->desc.key)))
				return &property->desc;
	return NULL;
}

u64 cst_property(const struct cst_component *comp, enum cst_property_key key,
		 u64 otherwise)
{
	const struct cst_property_desc *desc = property_find(comp, BIT(key));

	return desc ? desc->value : otherwise;
}

/* The property of a CTI that names @comp, or NULL. */
const struct cst_property_desc *
cst_property_naming(const struct cst_component *comp, enum cst_property_key key)
{
	const struct cst_property *property;

	for_each_property(property, comp->topo)
		if (property->desc.key == key &&
		    !strcmp(property->desc.node, comp->desc.name))
			return &property->desc;
	return NULL;
}

/* A name without a unit address fits a node that has one, unless another has none. */
static struct device_node *clock_provider_find(const char *name)
{
	struct device_node *node, *found = NULL;

	for_each_node_with_property(node, "#clock-cells") {
		if (!strcasecmp(kbasename(node->full_name), name)) {
			of_node_put(found);
			return node;
		}
		if (!found && of_node_name_eq(node, name))
			found = of_node_get(node);
	}
	return found;
}

/* A provider would take a missing index for 0, and so turn on some other clock. */
static struct clk *property_node_clock(const struct cst_property_desc *desc)
{
	struct of_phandle_args spec = {
		.np = clock_provider_find(desc->node),
		.args_count = !!desc->value,
		.args = { desc->value - !!desc->value },
	};
	struct clk *clk = ERR_PTR(-EINVAL);
	u32 cells;

	if (!spec.np)
		return ERR_PTR(-ENOENT);
	if (!of_property_read_u32(spec.np, "#clock-cells", &cells) &&
	    cells == spec.args_count)
		clk = of_clk_get_from_provider(&spec);
	of_node_put(spec.np);
	return clk;
}

/* 0 if the description does not say, or its provider does not answer. */
u64 cst_component_clock_hz(const struct cst_component *comp)
{
	const struct cst_property_desc *desc =
		property_find(comp, BIT(CST_PROPERTY_CLOCK_HZ) |
					    BIT(CST_PROPERTY_CLOCK_TISCI) |
					    BIT(CST_PROPERTY_CLOCK_NODE));
	struct clk *clk;
	u64 hz;

	if (!desc)
		return 0;
	if (desc->key == CST_PROPERTY_CLOCK_HZ)
		return desc->value;
	if (desc->key == CST_PROPERTY_CLOCK_TISCI)
		return cst_tisci_clock_hz(upper_32_bits(desc->value),
					  lower_32_bits(desc->value));
	clk = property_node_clock(desc);
	if (IS_ERR(clk))
		return 0;
	hz = clk_get_rate(clk);
	clk_put(clk);
	return hz;
}

static int clock_on(struct cst_property *property)
{
	struct clk *clk = property_node_clock(&property->desc);
	int ret;

	if (IS_ERR(clk))
		return PTR_ERR(clk);
	ret = clk_prepare_enable(clk);
	if (ret)
		clk_put(clk);
	else
		property->clk = clk;
	return ret;
}

static int supply_on(struct cst_component *comp, struct cst_property *property,
		     struct cst_error *err)
{
	const struct cst_property_desc *desc = &property->desc;
	int ret;

	if (desc->key == CST_PROPERTY_POWER_TISCI)
		return cst_tisci_get(comp, desc->value, err);
	ret = desc->key == CST_PROPERTY_POWER_CLOCK ? clock_on(property) : 0;
	if (ret == -EINVAL)
		return cst_fail(
			err, CST_CAUSE_POWER, comp,
			"the device tree's %s has no such clock; a provider of several needs an index, and one of a single clock takes none",
			desc->node);
	if (ret)
		return cst_fail(err, CST_CAUSE_POWER, comp,
				"cannot turn on the device tree's clock %s (%pe)",
				desc->node, ERR_PTR(ret));
	return 0;
}

static void supply_off(struct cst_property *property, bool leave_on)
{
	if (property->desc.key == CST_PROPERTY_POWER_TISCI)
		cst_tisci_put(property->desc.value, leave_on);
	if (property->desc.key == CST_PROPERTY_POWER_CLOCK) {
		clk_disable_unprepare(property->clk);
		clk_put(property->clk);
	}
}

static void supplies_off(struct cst_component *comp, unsigned int end)
{
	while (end--)
		if (property_belongs(&comp->topo->properties[end], comp))
			supply_off(&comp->topo->properties[end], comp->leave_on);
	comp->leave_on = false;
}

/* Turns on what the component's own properties name, in their order. */
int cst_supplies_on(struct cst_component *comp, struct cst_error *err)
{
	struct cst_property *property;
	int ret;

	for_each_property(property, comp->topo) {
		ret = property_belongs(property, comp) ?
			      supply_on(comp, property, err) :
			      0;
		if (ret) {
			supplies_off(comp, property - comp->topo->properties);
			return ret;
		}
	}
	return 0;
}

void cst_supplies_off(struct cst_component *comp)
{
	supplies_off(comp, comp->topo->nr_properties);
}
