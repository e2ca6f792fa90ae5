// SPDX-License-Identifier: MIT
/* A topology as a device-tree fragment, in the bindings of Linux's drivers. */
#include <stdio.h>

#include "dt.h"
#include "topology-print.h"
#include "topology.h"

#define STIMULUS_BYTES 0x1000000

struct writer {
	const struct cst_topology *topo;
	const struct board *board;
};

static bool is_written(const struct writer *writer, unsigned int index)
{
	const struct cst_component_desc *comp =
		cst_topology_component(writer->topo, index);

	return comp && kind_of(comp->kind)->compatible;
}

static const struct cst_link_desc *link_at(const struct writer *writer,
					   unsigned int index)
{
	const struct cst_link_desc *link =
		cst_topology_link(writer->topo, index);

	return is_written(writer, link->from) && is_written(writer, link->to) ?
		       link :
		       NULL;
}

/* The first link that is written, from *@index on; NULL after the last. */
static const struct cst_link_desc *next_link(const struct writer *writer,
					     unsigned int *index)
{
	while (cst_topology_link(writer->topo, *index) &&
	       !link_at(writer, *index))
		++*index;
	return cst_topology_link(writer->topo, *index);
}

#define for_each_link(link, i, writer) \
	for ((i) = 0; ((link) = next_link(writer, &(i))); (i)++)

/* How many links end where link @index does; *@first gets the first of them. */
static unsigned int nr_sharing(const struct writer *writer, unsigned int index,
			       unsigned int *first)
{
	const struct cst_link_desc *other, *link = link_at(writer, index);
	unsigned int i, count = 0;

	for_each_link(other, i, writer)
		if (other->to == link->to && other->to_port == link->to_port &&
		    !count++)
			*first = i;
	return count;
}

/* The two ends of a wire are labelled cst_STEMn_in and cst_STEMn_out. */
static void print_port(unsigned int port, const char *stem, unsigned int number,
		       bool input)
{
	printf("\t\t\t\tport@%x {\n\t\t\t\t\treg = <%u>;\n", port, port);
	printf("\t\t\t\t\tcst_%s%u_%s: endpoint {\n", stem, number,
	       input ? "in" : "out");
	printf("\t\t\t\t\t\tremote-endpoint = <&cst_%s%u_%s>;\n", stem, number,
	       input ? "out" : "in");
	puts("\t\t\t\t\t};\n\t\t\t\t};");
}

static void open_ports(const char *name)
{
	printf("\n\t\t\t%s {\n\t\t\t\t#address-cells = <1>;\n\t\t\t\t#size-cells = <0>;\n\n",
	       name);
}

static void print_ports(const struct writer *writer, unsigned int index,
			bool input)
{
	const struct cst_link_desc *link;
	unsigned int i, first = 0;
	bool opened = false, merged;

	for_each_link(link, i, writer) {
		if ((input ? link->to : link->from) != index)
			continue;
		merged = input && nr_sharing(writer, i, &first) > 1;
		if (merged && first != i)
			continue;
		if (!opened)
			open_ports(input ? "in-ports" : "out-ports");
		opened = true;
		print_port(input ? link->to_port : link->from_port,
			   merged ? "merged" : "link", i, input);
	}
	if (opened)
		puts("\t\t\t};");
}

/* Linux takes one link at a port, so the hidden funnel gets a node. */
static void print_hidden_funnel(const struct writer *writer, unsigned int index)
{
	const struct cst_link_desc *link;
	unsigned int i, first = 0, port = 0;

	if (nr_sharing(writer, index, &first) < 2 || first != index)
		return;
	printf("\n\t\thidden-funnel-%u {\n\t\t\tcompatible = \"%s\";\n", index,
	       kind_of(CST_KIND_STATIC_FUNNEL)->compatible);
	open_ports("in-ports");
	for_each_link(link, i, writer)
		if (nr_sharing(writer, i, &first) && first == index)
			print_port(port++, "link", i, true);
	puts("\t\t\t};");
	open_ports("out-ports");
	print_port(0, "merged", index, false);
	puts("\t\t\t};\n\t\t};");
}

static void print_cpu(const struct writer *writer, unsigned int index, int cpu)
{
	const char *known = writer->board ?
				    writer->board->parts.items[index].cpu_node :
				    NULL;
	char *running = known ? NULL : running_cpu_node(cpu);

	if (known || running)
		printf("\t\t\tcpu = <&{%s}>;\n", known ?: running);
	else
		printf("\t\t\tcpu = <&cpu%d>;\n", cpu);
	free(running);
}

static void print_region(uint64_t address, unsigned int bytes)
{
	printf("<0x%x 0x%x 0 %#x>", (uint32_t)(address >> 32),
	       (uint32_t)address, bytes);
}

static void print_registers(const struct writer *writer, unsigned int index,
			    uint64_t address)
{
	uint64_t stimulus =
		topology_property(writer->topo, index, CST_PROPERTY_STIMULUS);

	fputs("\t\t\treg = ", stdout);
	print_region(address, 0x1000);
	if (stimulus) {
		fputs(", ", stdout);
		print_region(stimulus, STIMULUS_BYTES);
		fputs(";\n\t\t\treg-names = \"stm-base\", \"stm-stimulus-base\"",
		      stdout);
	}
	puts(";\n\t\t\tclocks = <&cst_pclk>;\n\t\t\tclock-names = \"apb_pclk\";");
	if (topology_property(writer->topo, index, CST_PROPERTY_QUIRKS) &
	    CST_QUIRK_SKIP_POWER_UP)
		puts("\t\t\tqcom,skip-power-up;");
}

static void print_wiring(const struct writer *writer, unsigned int index)
{
	const struct cst_property_desc *wire;
	unsigned int i, count = 0;
	bool event;
	int end;

	for (i = 0; (wire = cst_topology_property(writer->topo, i)); i++) {
		event = wire->key == CST_PROPERTY_CTI_EVENT;
		end = cst_topology_find(writer->topo, wire->node);
		if (wire->component != index ||
		    (!event && wire->key != CST_PROPERTY_CTI_FLUSH) ||
		    !is_written(writer, end))
			continue;
		if (!count)
			puts("\t\t\t#address-cells = <1>;\n\t\t\t#size-cells = <0>;");
		printf("\n\t\t\ttrig-conns@%x {\n\t\t\t\treg = <%u>;\n", count,
		       count);
		printf("\t\t\t\tarm,trig-%s-sigs = <%llu>;\n",
		       event ? "in" : "out", wire->value);
		printf("\t\t\t\tarm,trig-%s-types = <%d>;\n",
		       event ? "in" : "out",
		       event ? TYPE_ETM_EXTOUT : TYPE_SNK_FLUSHIN);
		printf("\t\t\t\tarm,cs-dev-assoc = <&cst_node%d>;\n\t\t\t};\n",
		       end);
		count++;
	}
}

static void print_node(const struct writer *writer, unsigned int index)
{
	const struct cst_component_desc *comp =
		cst_topology_component(writer->topo, index);
	const struct kind *kind = kind_of(comp->kind);

	printf("\n\t\t/* %s */\n\t\tcst_node%u: %s", comp->name, index,
	       kind->name);
	if (comp->address)
		printf("@%llx {\n", comp->address);
	else
		printf("-%u {\n", index);
	printf("\t\t\tcompatible = \"%s\"%s;\n", kind->compatible,
	       comp->address ? ", \"arm,primecell\"" : "");
	if (comp->address)
		print_registers(writer, index, comp->address);
	if (comp->cpu >= 0)
		print_cpu(writer, index, comp->cpu);
	print_wiring(writer, index);
	print_ports(writer, index, true);
	print_ports(writer, index, false);
	puts("\t\t};");
}

void print_as_dts(const struct cst_topology *topo, const struct board *board)
{
	struct writer writer = { topo, board };
	const struct cst_component_desc *comp;
	const struct cst_link_desc *link;
	unsigned int i, left_out = 0;

	puts("/ {\n"
	     "\t/* Stands in for the clocks and power domains, if firmware leaves them on. */\n"
	     "\tcst_pclk: trace-clock {\n"
	     "\t\tcompatible = \"fixed-clock\";\n"
	     "\t\t#clock-cells = <0>;\n"
	     "\t\tclock-frequency = <100000000>;\n"
	     "\t};\n\n"
	     "\ttrace {\n"
	     "\t\tcompatible = \"simple-bus\";\n"
	     "\t\t#address-cells = <2>;\n"
	     "\t\t#size-cells = <2>;\n"
	     "\t\tranges;");
	topology_for_each(comp, i, topo) {
		if (is_written(&writer, i))
			print_node(&writer, i);
		else
			left_out++;
	}
	for_each_link(link, i, &writer)
		print_hidden_funnel(&writer, i);
	puts("\t};\n};");
	if (left_out)
		note("%u components have no binding that cst can write, and are left out",
		     left_out);
}
