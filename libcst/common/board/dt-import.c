// SPDX-License-Identifier: MIT
/* From the CoreSight nodes of a device tree to components. */
#include <stdio.h>

#include "dt.h"
#include "topology.h"

/* Besides those of kind_of(): older names, and what cst cannot drive. */
static const struct {
	const char *compatible;
	enum cst_kind kind;
} aliases[] = {
	{ "arm,coresight-tmc", CST_KIND_TMC },
	{ "arm,coresight-funnel", CST_KIND_FUNNEL },
	{ "arm,coresight-replicator", CST_KIND_REPLICATOR },
	{ "qcom,coresight-replicator1x", CST_KIND_REPLICATOR },
	{ "arm,coresight-cti-v8-arch", CST_KIND_CTI },
	{ "arm,coresight-etm4x-sysreg", CST_KIND_SYSREG_ETM },
	{ "arm,embedded-trace-extension", CST_KIND_SYSREG_ETM },
	{ "arm,trace-buffer-extension", CST_KIND_TRBE },
};

static enum cst_kind kind_of_compatible(const char *compatible)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(aliases); i++)
		if (!strcmp(compatible, aliases[i].compatible))
			return aliases[i].kind;
	for (i = 1; kind_exists(i); i++)
		if (!strcmp(compatible, kind_of(i)->compatible ?: ""))
			return i;
	return 0;
}

/*
 * Qualcomm's own trees name a part only by the peripheral ID that it should report. The low 12
 * bits are Arm's part number, as Linux's drivers list them. Vendors change the bits above.
 */
static enum cst_kind kind_of_part(uint32_t periphid)
{
	static const struct {
		enum cst_kind kind;
		uint16_t numbers[6];
	} parts[] = {
		{ CST_KIND_FUNNEL, { 0x908, 0x9eb } },
		{ CST_KIND_REPLICATOR, { 0x909, 0x9ec } },
		{ CST_KIND_TMC, { 0x961, 0x9e9, 0x9ea } },
		{ CST_KIND_TMC_ETR, { 0x9e8 } },
		{ CST_KIND_ETB10, { 0x907 } },
		{ CST_KIND_TPIU, { 0x912, 0x9e7 } },
		{ CST_KIND_STM, { 0x962, 0x963 } },
		{ CST_KIND_CTI, { 0x906, 0x922, 0x9a8, 0x9aa, 0x9da, 0x9ed } },
		{ CST_KIND_ETM3, { 0x921, 0x950, 0x955, 0x956, 0x95f, 0x06f } },
	};
	size_t i, j;

	for (i = 0; i < ARRAY_SIZE(parts); i++)
		for (j = 0;
		     j < ARRAY_SIZE(parts[i].numbers) && parts[i].numbers[j];
		     j++)
			if (parts[i].numbers[j] == (periphid & 0xfff))
				return parts[i].kind;
	return 0;
}

/* 0 for a node that has nothing to do with trace. */
static enum cst_kind declared_kind(const struct dt *dt,
				   const struct dt_node *node)
{
	bool coresight = false, primecell = false;
	const char *compatible;
	enum cst_kind kind;
	int i;

	for (i = 0; (compatible = dt_string(dt, node, "compatible", i)); i++) {
		kind = kind_of_compatible(compatible);
		if (kind)
			return kind;
		coresight |= !!strstr(compatible, ",coresight-");
		primecell |= !strcmp(compatible, "arm,primecell");
	}
	if (coresight || !primecell)
		return coresight ? CST_KIND_OTHER : 0;
	kind = kind_of_part(dt_cell(dt, node, "arm,primecell-periphid", 0, 0));
	if (kind || !dt_has_output(dt, node))
		return kind;
	/* Each core's ETMv4 has a number of its own, and some trees give none. */
	return dt_has(dt, node, "cpu") ? CST_KIND_ETM4 : CST_KIND_OTHER;
}

static enum cst_kind refine(const struct dt *dt, const struct dt_node *node,
			    enum cst_kind kind)
{
	/* Some trees call a funnel static that has to be programmed. */
	if (kind == CST_KIND_STATIC_FUNNEL && dt_has(dt, node, "reg"))
		return CST_KIND_FUNNEL;
	if (kind == CST_KIND_FUNNEL && !dt_has(dt, node, "reg"))
		return CST_KIND_STATIC_FUNNEL;
	if (kind == CST_KIND_REPLICATOR && !dt_has(dt, node, "reg"))
		return CST_KIND_STATIC_REPLICATOR;
	if (kind == CST_KIND_ETM3 && dt_has(dt, node, "arm,cp14"))
		return CST_KIND_SYSREG_ETM;
	/* Some trees call their funnels this. */
	if (kind == CST_KIND_ETM4 && dt_has_input(dt, node))
		return CST_KIND_FUNNEL;
	/* Only an ETR masters a bus. It can have an output too, to what controls its DMA. */
	if (kind == CST_KIND_TMC && (dt_has(dt, node, "iommus") ||
				     dt_has(dt, node, "arm,scatter-gather")))
		return CST_KIND_TMC_ETR;
	if (kind == CST_KIND_TMC && dt_has_output(dt, node))
		return CST_KIND_TMC_ETF;
	if (kind == CST_KIND_TMC && dt_is_named(node, "etr"))
		return CST_KIND_TMC_ETR;
	return kind;
}

static const char *wanted_name(const struct board *board,
			       const struct dt_node *node, uint64_t address)
{
	const struct cst_component_desc *comp;
	unsigned int i;

	if (board->namer && address)
		topology_for_each(comp, i, board->namer)
			if (comp->address == address)
				return comp->name;
	return *node->name ? node->name : "node";
}

/* As far as it is valid and free. */
static void choose_name(const struct board *board, const char *wanted,
			char name[CST_NAME_LEN])
{
	char *c, base[CST_NAME_LEN - 5];
	unsigned short copy = 1;

	snprintf(base, sizeof(base), "%.*s", (int)sizeof(base) - 1, wanted);
	for (c = base; *c; c++)
		if (!is_name_character(*c))
			*c = '.';
	snprintf(name, CST_NAME_LEN, "%s", base);
	while (cst_topology_find(board->topo, name) >= 0)
		snprintf(name, CST_NAME_LEN, "%s-%u", base, ++copy % 10000);
}

static void add_properties(const struct dt *dt, const struct dt_node *node,
			   struct board *board)
{
	const struct cst_component_desc *comp =
		cst_topology_component(board->topo, node->component);
	const char *region;
	int i;

	if (comp->kind == CST_KIND_ETM4 &&
	    dt_has(dt, node, "qcom,skip-power-up"))
		cst_topology_add_property(board->topo, comp->name,
					  CST_PROPERTY_QUIRKS,
					  CST_QUIRK_SKIP_POWER_UP, NULL);
	for (i = 0; (region = dt_string(dt, node, "reg-names", i)); i++)
		if (comp->kind == CST_KIND_STM &&
		    !strcmp(region, "stm-stimulus-base") &&
		    dt_address(dt, node, i))
			cst_topology_add_property(board->topo, comp->name,
						  CST_PROPERTY_STIMULUS,
						  dt_address(dt, node, i), NULL);
}

/* NULL, or why a component cannot be used beside those that are there. */
static const char *clash(const struct board *board, uint64_t address, int cpu)
{
	const struct cst_component_desc *other;
	unsigned int i;

	topology_for_each(other, i, board->topo) {
		if (address && other->address == address)
			return "an earlier node has its address";
		if (cpu >= 0 && other->cpu == cpu)
			return "an earlier node traces its CPU";
	}
	return NULL;
}

static int add_node(const struct dt *dt, struct dt_node *node,
		    enum cst_kind kind, struct board *board)
{
	uint64_t address = kind_is(kind, ROLE_STATIC) ? 0 :
							dt_address(dt, node, 0);
	char name[CST_NAME_LEN], *path = dt_path(node);
	char *origin = format("%s: %s", dt->path, path);
	const struct dt_node *cpu_node = NULL;
	const char *fault = NULL;
	int cpu = -1;

	release(path);
	if (kind_is(kind, ROLE_TRACE_UNIT)) {
		cpu_node = dt_has(dt, node, "cpu") ?
				   dt_target(dt, node, "cpu") :
				   dt_only_cpu(dt);
		cpu = cpu_node ? dt_logical_cpu(dt, cpu_node) : -1;
		fault = cpu < 0 ? "its \"cpu\" is missing, or names no CPU" :
				  NULL;
	}
	if (!kind_is(kind, ROLE_STATIC | ROLE_UNSUPPORTED) &&
	    (!address || address % 4096))
		fault = "its \"reg\" is missing, is in no \"ranges\" of its bus, or is not on a 4 KiB boundary";
	fault = fault ?: clash(board, address, cpu);
	if (fault)
		note("%s: %s, so it cannot be used", origin, fault);

	choose_name(board, wanted_name(board, node, address), name);
	if (clash(board, address, -1))
		address = 0;
	node->component = board_add(board, origin, name,
				    fault ? CST_KIND_OTHER : kind, address,
				    fault ? -1 : cpu);
	if (node->component < 0)
		return -1;
	vec_last(&board->parts)->compatible =
		copy_text(dt_string(dt, node, "compatible", 0));
	vec_last(&board->parts)->cpu_node = cpu_node ? dt_path(cpu_node) : NULL;
	add_properties(dt, node, board);
	return 0;
}

/* A node's descendants follow it, and its ports are among them. */
static void enable_all(const struct dt *dt)
{
	const struct dt_node *owner = NULL;

	vec_for_each(node, &dt->nodes) {
		if (owner && node->parent < owner)
			owner = NULL;
		if (!owner && node->parent && declared_kind(dt, node))
			owner = node;
		node->enabled |= !!owner;
	}
}

static int import(const struct dt *dt, struct board *board)
{
	enum cst_kind kind;

	if (board->uses_disabled)
		enable_all(dt);
	vec_for_each(node, &dt->nodes) {
		kind = node->parent ? declared_kind(dt, node) : 0;
		board->nr_disabled += kind && !node->enabled;
		if (kind && node->enabled &&
		    add_node(dt, node, refine(dt, node, kind), board))
			return -1;
	}
	dt_import_triggers(dt, board);
	return dt_import_links(dt, board);
}

int board_import_tree(struct board *board, const char *path)
{
	struct dt dt;
	int ret = dt_load(&dt, path) ?: import(&dt, board);

	board->has_tree = true;
	dt_release(&dt);
	return ret;
}
