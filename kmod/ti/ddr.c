// SPDX-License-Identifier: GPL-2.0-only
/*
 * The event counters of a K3 DDR subsystem, as a bus probe. They count the commands that
 * reach the memory, each of one whole burst.
 *
 * Nothing is ever written: TI's own tools read the same counters, and a wrong write here
 * would upset the memory that the system runs from.
 */
#include "coresight.h"
#include "probe.h"
#include "ti-drivers.h"

#define PERF_CNT_SEL 0x100
#define PERF_CNT(n)  (0x104 + 4 * (n))
#define NR_COUNTERS  4
#define EVENT_BITS   GENMASK(5, 0)
#define EVENT_WRITE  0
#define EVENT_READ   1

/* It has no clock to count windows in, so a cycle is a nanosecond. */
#define MIN_WINDOW_NS (100 * NSEC_PER_USEC)
#define MAX_WINDOW_NS (100 * NSEC_PER_MSEC)

struct ddr {
	u32 burst_bytes;
	unsigned int nr_used;
	u32 offsets[2];
	u32 last[2];
};

/* The offset of a counter that counts @event, or 0. */
static u32 ddr_find_counter(u32 select, u32 event)
{
	unsigned int i;

	for (i = 0; i < NR_COUNTERS; i++)
		if ((select >> 8 * i & EVENT_BITS) == event)
			return PERF_CNT(i);
	return 0;
}

/* No ID register is documented, so the choice of events stands in for one. */
static int ddr_probe(struct cst_component *comp, struct cst_error *err)
{
	u32 select = cst_cs_read(comp, PERF_CNT_SEL);

	if (!ddr_find_counter(select, EVENT_WRITE) ||
	    !ddr_find_counter(select, EVENT_READ))
		return cst_fail(
			err, CST_CAUSE_IDENTITY, comp,
			"its counters are not set to reads and writes (PERF_CNT_SEL is %#010x): other software has changed them, or the address is wrong",
			select);
	return 0;
}

static bool ddr_can_measure(const struct cst_probe_desc *desc)
{
	return desc->measure == CST_MEASURE_THROUGHPUT && !desc->flags &&
	       !desc->chosen.origins && !desc->chosen.masters[0] &&
	       !desc->chosen.masters[1] &&
	       !memchr_inv(desc->masks, 0, sizeof(desc->masks)) &&
	       !memchr_inv(&desc->tracer, 0, sizeof(desc->tracer));
}

static int ddr_program(struct cst_component *comp,
		       const struct cst_probe_desc *desc, bool traced,
		       bool polled, struct cst_probe_info *info,
		       struct cst_error *err)
{
	u32 select = cst_cs_read(comp, PERF_CNT_SEL);
	struct ddr *ddr = comp->priv;
	int ret = ddr_probe(comp, err);

	if (ret)
		return ret;
	if (!ddr_can_measure(desc))
		return cst_fail(
			err, CST_CAUSE_UNSUPPORTED, comp,
			"a DDR controller counts only throughput, and has no filters");
	ddr->burst_bytes = cst_property(comp, CST_PROPERTY_BURST_BYTES, 0);
	if (!ddr->burst_bytes)
		return cst_fail(
			err, CST_CAUSE_UNSUPPORTED, comp,
			"the bytes of one command are not known for this chip; give them as \"burst\" in a copy of the board file");
	info->clock_hz = NSEC_PER_SEC;
	info->access = desc->chosen.access ?: CST_ACCESS_READ;
	ddr->nr_used = 0;
	if (info->access & CST_ACCESS_READ)
		ddr->offsets[ddr->nr_used++] =
			ddr_find_counter(select, EVENT_READ);
	if (info->access & CST_ACCESS_WRITE)
		ddr->offsets[ddr->nr_used++] =
			ddr_find_counter(select, EVENT_WRITE);
	return cst_probe_window(comp, desc, false, MIN_WINDOW_NS, MAX_WINDOW_NS,
				info, err);
}

static void ddr_read(struct cst_component *comp, u32 counts[CST_NR_COUNTS])
{
	struct ddr *ddr = comp->priv;
	u32 now, commands = 0;
	unsigned int i;

	for (i = 0; i < ddr->nr_used; i++) {
		now = cst_cs_read(comp, ddr->offsets[i]);
		commands += now - ddr->last[i];
		ddr->last[i] = now;
	}
	counts[CST_THROUGHPUT_MATCHED] = commands;
	counts[CST_THROUGHPUT_BYTES] =
		min_t(u64, (u64)commands * ddr->burst_bytes, U32_MAX);
}

static const struct cst_probe_ops ddr_probe_ops = {
	.free_running = true,
	.program = ddr_program,
	.read = ddr_read,
};

const struct cst_driver cst_ti_ddr_driver = {
	.name = "DDR controller",
	.priv_bytes = sizeof(struct ddr),
	.dump = CST_DUMP(PERF_CNT_SEL),
	.probe = ddr_probe,
	.bus = &ddr_probe_ops,
};
