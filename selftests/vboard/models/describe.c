// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Build the board from its device tree.
 * Properties that start with "vboard," describe the hardware to us alone.
 */
#include <errno.h>
#include <stdlib.h>

#include "mailbox.h"
#include "ti/bus.h"
#include "ti/tisci.h"
#include "tree.h"

#define SMALLEST_SINK_BYTES 4096

static const struct model *const models[] = {
	&etm_model,
	&funnel_model,
	&static_funnel_model,
	&replicator_model,
	&static_replicator_model,
	&etb_model,
	&etf_model,
	&etr_model,
	&tpiu_model,
	&wired_tpiu_model,
	&ptm_model,
	&etm3_model,
	&etb10_model,
	&cti_model,
	&stm500_model,
	&timestamp_model,
	&timestamp_reader_model,
	&rom_model,
	&opaque_model,
	&probe_model,
	&aggregator_model,
	&gtc_model,
	&tbr_model,
	&tracer_model,
	&stm_model,
	&stm_ports_model,
	&k2_tbr_model,
	&ti_etb_model,
	&ddr_model,
};

static int component_nodes[MAX_COMPONENTS];
static int cpu_nodes[VBOARD_MAX_CPUS];
static unsigned int described_cpus;

static int next_compatible(int after, const char *compatible)
{
	int node = fdt_node_offset_by_compatible(fdt, after, compatible);

	if (node < 0)
		board_refuse(compatible, "the board needs such a node");
	return node;
}

static struct vboard_device device(int node)
{
	return (struct vboard_device){ address(node, 0),
				       cell(node, "interrupts", 1, 0) };
}

static void describe_machine(struct vboard_machine *machine)
{
	int node = next_compatible(-1, "arm,gic-400");

	machine->gic_distributor = address(node, 0);
	machine->gic_cpu_interface = address(node, 1);
	machine->ram_address = address(fdt_path_offset(fdt, "/memory"), 0);
	machine->uart = device(next_compatible(-1, "arm,pl011"));
	machine->gates = device(next_compatible(-1, "arm,pl061"));
	machine->el2 = board.settings.el2;
	machine->trfcr = board.settings.trfcr;
	machine->etm_system_registers = board.settings.etm_sysreg;
	machine->hide_context_ids = board.settings.hide_context_ids;
	machine->counter_hz = cell(0, "vboard,counter-hz", 0, 0);
	if (board.settings.gtc_hz)
		machine->counter_hz = board.settings.gtc_hz;
	/* QEMU's counter has a period of whole nanoseconds. */
	if (machine->counter_hz && NS_PER_SECOND % machine->counter_hz)
		board_refuse("gtc-hz", "it must divide 1000000000");
	node = -1;
	for (unsigned int i = 0; i < VBOARD_VIRTIOS; i++) {
		node = next_compatible(node, "virtio,mmio");
		machine->virtio[i] = device(node);
	}
	vboard_host_map(&control_region, control_region.name,
			address(fdt_path_offset(fdt, MAILBOX_NODE), 0),
			VBOARD_REGION_BYTES);
}

static int next_cpu(int after)
{
	return fdt_node_offset_by_prop_value(fdt, after, "device_type", "cpu",
					     sizeof("cpu"));
}

/* The emulator lacks some cores, and its Cortex-A76 alone has VHE. */
static const char *emulated_core(int node, const char *own)
{
	if (board.settings.el2)
		return "cortex-a76";
	return strdup(fdt_getprop(fdt, node, "vboard,emulated-as", NULL) ?: own);
}

static void describe_cpus(void)
{
	for (int node = next_cpu(-1); node >= 0; node = next_cpu(node)) {
		const char *compatible =
			fdt_getprop(fdt, node, "compatible", NULL);
		unsigned int cpu = described_cpus++;

		if (cpu == VBOARD_MAX_CPUS)
			refuse_node(node, "too many CPUs");
		if (!compatible || !strchr(compatible, ','))
			refuse_node(node, "its compatible names no core");
		board.machine.cpu_models[cpu] =
			emulated_core(node, strchr(compatible, ',') + 1);
		cpu_nodes[cpu] = node;
		board.machine.mpidr[cpu] = cell(node, "reg", 1, 0);
		board.cpus[cpu].cluster =
			cell(node, "vboard,cluster", 0,
			     field(board.machine.mpidr[cpu], 8, 8));
	}
	if (board.settings.el2 && has_property(0, "vboard,architecture"))
		board_refuse("el2", "the board has 32 bits");
	if (board.present_cpus > described_cpus)
		board_refuse("--cpus", "more than the board has");
}

int describe_cpu_number(int node)
{
	for (unsigned int cpu = 0; cpu < described_cpus; cpu++)
		if (cpu_nodes[cpu] == node)
			return cpu;
	return NONE;
}

static const struct model *find_model(int node, const char *name)
{
	if (board.settings.etm3 && !strcmp(name, ptm_model.name))
		return &etm3_model;
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (!strcmp(models[i]->name, name))
			return models[i];
	refuse_node(node, "unknown vboard,model");
}

/* A core whose trace unit is not known gets the Cortex-A53's, or under VHE the A55's. */
static const struct etm_core *default_core(unsigned int cpu)
{
	if (board.settings.el2)
		return etm_core_named("cortex-a55");
	return etm_core_named(board.machine.cpu_models[cpu]) ?:
		       etm_core_named("cortex-a53");
}

static void attach_cpu(struct component *c, int node)
{
	c->cpu = NONE;
	if (!c->model->trace_unit)
		return;
	c->cpu = describe_cpu_number(follow(node, "cpu"));
	if (c->cpu == NONE)
		refuse_node(node, "an ETM needs a cpu");
	board.cpus[c->cpu].etm = c;
	c->core = default_core(c->cpu);
}

/* A second string is for the board with STP 1.0. */
static const char *variant(int node, const char *name)
{
	return fdt_stringlist_get(fdt, node, name, board.settings.stp1, NULL) ?:
		       fdt_getprop(fdt, node, name, NULL);
}

struct component *component_at(int node)
{
	for (unsigned int i = 0; board.components[i]; i++)
		if (component_nodes[i] == node)
			return board.components[i];
	refuse_node(node, "not a component");
}

/* A source of STP messages is a child of the component that collects them. */
static void place_source(struct component *c, int node)
{
	c->collector = component_at(fdt_parent_offset(fdt, node));
	c->number = cell(node, "vboard,number", 0, 0);
	c->bus_type = inherited_cell(node, "vboard,bus-type", 0, 0);
	c->clock_hz = inherited_cell(node, "vboard,clock-hz", 0, 0);
	c->master_group = cell(node, "vboard,master-group", 0, 0);
	c->ram_base = wide_cell(node, "vboard,ram-base", 0);
	c->cpu_directions = cell(node, "vboard,cpu-directions", 0,
				 BIT(DIR_READ) | BIT(DIR_WRITE));
}

static u32 ram_size(int node, const struct model *model)
{
	u32 bytes = cell(node, "vboard,ram-bytes", 0, 0),
	    wanted = board.settings.sink_bytes;

	if (wanted && (wanted < SMALLEST_SINK_BYTES || wanted & (wanted - 1)))
		board_refuse("sink-bytes",
			     "it must be a power of two, from 4096");
	return bytes && wanted && model->accept ? wanted : bytes;
}

static struct component *create_component(int node, const struct model *model)
{
	const char *name = variant(node, "vboard,name");
	u32 ram_bytes = ram_size(node, model);
	struct component *c = calloc(1, model->state_bytes + ram_bytes);

	if (!c || !name)
		refuse_node(node, c ? "no vboard,name" : strerror(ENOMEM));
	c->region = (struct vboard_region){ .read = coresight_read,
					    .write = coresight_write,
					    .name = strdup(name) };
	c->model = model;
	c->part = cell(node, "vboard,part", 0, model->part);
	c->devtype = cell(node, "vboard,devtype", 0, model->devtype);
	c->ram_bytes = ram_bytes;
	c->ram = (u8 *)c + model->state_bytes;
	c->coherent_port = has_property(node, "dma-coherent");
	c->memory_bits = cell(node, "vboard,memory-bits", 0, 0);
	c->input_ports = cell(node, "vboard,input-ports", 0, 1);
	c->cluster = cell(node, "vboard,cluster", 0, NONE);
	c->gate = cell(follow(node, "clocks"), "enable-gpios", 1, NONE);
	c->clocked = true;
	c->seeded = has_property(node, "vboard,seeded");
	for (unsigned int i = 0; i < MAX_DEVICES; i++)
		c->devices[i] = inherited_cell(node, "vboard,devices", i, NONE);
	attach_cpu(c, node);
	if (has_property(fdt_parent_offset(fdt, node), "vboard,model"))
		place_source(c, node);
	if (model->monitor)
		bus_add(c);
	coresight_reset(c);
	if (model->read && !(model == &etm_model && board.settings.etm_sysreg))
		vboard_host_map(&c->region, c->region.name, address(node, 0),
				size(node, 0));
	return c;
}

static void create_components(void)
{
	unsigned int count = 0;

	for (int node = 0; node >= 0; node = fdt_next_node(fdt, node, NULL)) {
		const char *model = variant(node, "vboard,model");

		if (!model)
			continue;
		if (count == MAX_COMPONENTS)
			refuse_node(node, "too many components");
		component_nodes[count] = node;
		board.components[count++] =
			create_component(node, find_model(node, model));
	}
}

static unsigned int wired_port(struct component *c, unsigned int port,
			       unsigned int ports)
{
	u64 stream = ~seed_stream(c->region.name);
	u8 order[MAX_INPUTS];

	seed_shuffle(&stream, order, ports);
	return c->seeded ? order[port] : port;
}

static void connect(struct component *from, unsigned int output,
		    struct component *to, unsigned int input)
{
	if (output >= MAX_OUTPUTS || input >= to->input_ports ||
	    to->input_ports > MAX_INPUTS || !to->model->accept)
		board_refuse(from->region.name, "link to or from no such port");
	if (from->model == &replicator_model)
		output = wired_port(from, output, MAX_OUTPUTS);
	input = wired_port(to, input, to->input_ports);
	from->outputs[output] = (struct link){ to, input };
	to->inputs[input] = from;
}

static void link_output(struct component *from, int port)
{
	int remote = follow(fdt_first_subnode(fdt, port), "remote-endpoint");
	int remote_port = fdt_parent_offset(fdt, remote);
	int owner = fdt_parent_offset(fdt, fdt_parent_offset(fdt, remote_port));

	connect(from, cell(port, "reg", 0, 0), component_at(owner),
		cell(remote_port, "reg", 0, 0));
}

/* What the guest never sees needs no binding: a phandle and a port per output. */
static void link_hidden_outputs(struct component *from, int node)
{
	for (unsigned int i = 0; cell(node, "vboard,outputs", 2 * i, 0); i++) {
		int to = fdt_node_offset_by_phandle(fdt,
						    cell(node, "vboard,outputs",
							 2 * i, 0));

		connect(from, i, component_at(to),
			cell(node, "vboard,outputs", 2 * i + 1, 0));
	}
}

static void link_components(void)
{
	for (unsigned int i = 0; board.components[i]; i++) {
		int ports = fdt_subnode_offset(fdt, component_nodes[i],
					       "out-ports");

		link_hidden_outputs(board.components[i], component_nodes[i]);
		if (ports < 0)
			continue;
		for (int port = fdt_first_subnode(fdt, ports); port >= 0;
		     port = fdt_next_subnode(fdt, port))
			link_output(board.components[i], port);
	}
}

void describe_board(const char *path)
{
	tree_load(path);
	describe_machine(&board.machine);
	describe_cpus();
	board.read_route_id = cell(0, "vboard,read-route-id", 0, 0);
	create_components();
	link_components();
	for (unsigned int i = 0; board.components[i]; i++)
		if (board.components[i]->model->describe)
			board.components[i]->model->describe(board.components[i],
							     component_nodes[i]);
	constants_create();
	tisci_create();
}
