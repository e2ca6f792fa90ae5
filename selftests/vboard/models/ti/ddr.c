// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The event counters of K3's DDR subsystem, as Code Composer Studio describes its registers.
 *
 * On silicon they always run. Watching every access slows the emulator, so here they run
 * from a read until a second after the last one. Nobody knows what they should read at
 * first, so that makes no difference to software that reads them often enough.
 */
#include "cpt2.h"
#include "tree.h"

#define PERF_CNT_SEL 0x100
#define PERF_CNT1    0x104
#define COUNTERS     4
#define SEL_AT_RESET 0x03020100
#define SEL_BITS     0x3f3f3f3f
/* Close to its wrap, so that tests meet one. */
#define COUNT_AT_RESET 0xffff0000

#define EVENT_WRITE 0
#define EVENT_READ  1

struct ddr {
	struct monitor m;
	u32 select, counts[COUNTERS];
	/* By direction: the burst that is being filled or has just been fetched. */
	u64 open_burst[2];
};

static struct ddr *to_ddr(struct component *c)
{
	return (struct ddr *)c;
}

static void ddr_reset(struct component *c)
{
	to_ddr(c)->select = SEL_AT_RESET;
	for (unsigned int i = 0; i < COUNTERS; i++)
		to_ddr(c)->counts[i] = COUNT_AT_RESET;
}

static u32 ddr_read(struct component *c, u32 offset)
{
	struct ddr *ddr = to_ddr(c);

	if (offset == PERF_CNT_SEL)
		return ddr->select;
	if (offset - PERF_CNT1 >= 4 * COUNTERS) {
		violate(&c->region, "unknown", "read of 0x%03x", offset);
		return 0;
	}
	traffic_skip();
	ddr->m.due_ns = bus_now_ns + NS_PER_SECOND;
	ddr->m.running = true;
	bus_update();
	return ddr->counts[(offset - PERF_CNT1) / 4];
}

static void ddr_write(struct component *c, u32 offset, u32 value)
{
	if (offset == PERF_CNT_SEL)
		to_ddr(c)->select = value & SEL_BITS;
	else
		violate(&c->region, "unknown", "write to 0x%03x", offset);
}

static void ddr_update(struct monitor *m)
{
	m->running &= m->due_ns != NEVER;
}

static void ddr_expire(struct monitor *m)
{
	m->due_ns = NEVER;
}

/* There are no caches, so accesses in a row to one burst stand for one command. */
static void ddr_observe(struct monitor *m, struct transaction *t)
{
	u64 address = t->signal[ADDRESS], bytes = t->signal[BYTECOUNT];
	u64 first = address / m->c.number,
	    last = (address + bytes - 1) / m->c.number;
	unsigned int event = t->signal[DIR] == DIR_READ ? EVENT_READ :
							  EVENT_WRITE;
	struct ddr *ddr = to_ddr(&m->c);
	u32 commands = last - first + 1;

	if (!bytes)
		return;
	if (t->signal[DTYPE] == DTYPE_CPU_DATA) {
		commands -= first == ddr->open_burst[event];
		ddr->open_burst[event] = last;
	}
	for (unsigned int i = 0; i < COUNTERS; i++)
		if (field(ddr->select, 8 * i, 6) == event)
			ddr->counts[i] += commands;
}

static void ddr_describe(struct component *c, int node)
{
	c->number = cell(node, "vboard,burst-bytes", 0, 0);
	c->ram_base = wide_cell(node, "vboard,ram-base", 0);
	c->cpu_directions = BIT(DIR_READ) | BIT(DIR_WRITE);
	for (unsigned int i = 0; cell(node, "vboard,ports", i, 0); i++)
		component_at(fdt_node_offset_by_phandle(fdt, cell(node,
								  "vboard,ports",
								  i, 0)))
			->controller = c;
}

static const struct monitor_ops ddr_ops = {
	.signals = cpt2_signals,
	.layout = &cpt2_layout_ops,
	.update = ddr_update,
	.expire = ddr_expire,
	.observe = ddr_observe,
};

const struct model ddr_model = {
	.name = "ddr",
	.state_bytes = sizeof(struct ddr),
	.management = MANAGE_NOTHING,
	.monitor = &ddr_ops,
	.describe = ddr_describe,
	.reset = ddr_reset,
	.read = ddr_read,
	.write = ddr_write,
};
