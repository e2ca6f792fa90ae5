// SPDX-License-Identifier: GPL-2.0-only
/* The probe, which watches one bus. */
#include <linux/kernel.h>

#include "field.h"
#include "cpt2.h"
#include "ti-drivers.h"

#define PROBE_FUNCTION	    0x282
#define PROBE_OWN	    0x004
#define PROBE_CNTL	    0x008
#define PROBE_CNTL_EN	    BIT(0)
#define PROBE_CNTL_OP	    GENMASK(2, 1)
#define PROBE_CNTL_TRACE_EN BIT(3)
#define PROBE_CNTL_BUS	    GENMASK(10, 8)
#define PROBE_CNTL_MST_ID   GENMASK(14, 12)
#define PROBE_SAMP_PERIOD   0x00c
#define PROBE_STATUS	    0x010
#define PROBE_STATUS_BUSY   BIT(0)
#define FILT_ADDR_LOW_LSB   0x020
#define FILT_ADDR_LOW_MSB   0x024
#define FILT_ADDR_EXCLUDE   BIT(31)
#define FILT_ADDR_HIGH_LSB  0x028
#define FILT_ADDR_HIGH_MSB  0x02c
#define PROBE_ON	    (PROBE_CNTL_EN | PROBE_CNTL_TRACE_EN)

#define WINDOW_FIXED_BITS 10
#define MIN_WINDOW	  0x1000
#define MAX_WINDOW	  0xffffff
#define MAX_ADDRESS	  GENMASK_ULL(47, 0)

static const u32 setup_regs[] = {
	PROBE_SAMP_PERIOD,  PROBE_CNTL,		FILT_ADDR_LOW_LSB,
	FILT_ADDR_LOW_MSB,  FILT_ADDR_HIGH_LSB, FILT_ADDR_HIGH_MSB,
	PROBE_FILT_QUAL(0), PROBE_FILT_QUAL(1), PROBE_FILT_QUAL(2),
	PROBE_FILT_QUAL(3), PROBE_FILT_MASK(0), PROBE_FILT_MASK(1),
	PROBE_FILT_MASK(2), PROBE_FILT_MASK(3),
};

struct probe {
	struct cst_cpt2 cpt2;
	u32 found[ARRAY_SIZE(setup_regs)];
	const struct cst_field_desc *counters[CST_NR_COUNTS];
};

/* TI gives these registers' offsets, but not what lies where in them. */
static const struct {
	u32 op;
	const char *counters[CST_NR_COUNTS];
} measures[] = {
	[CST_MEASURE_THROUGHPUT] = { 1,
				     { "throughput_bytes",
				       "throughput_matched" } },
	[CST_MEASURE_LATENCY] = { 0,
				  { "latency_tracked", "latency_matched",
				    "latency_max_wait", "latency_total_wait",
				    "latency_credit_wait" } },
	[CST_MEASURE_TRANSACTIONS] = { 2 },
};

static int probe_probe(struct cst_component *comp, struct cst_error *err)
{
	return cst_cpt2_identify(comp, PROBE_FUNCTION, err);
}

static int probe_disable(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cpt2_check_owner(comp, PROBE_OWN, err);

	if (ret)
		return ret;
	cst_cs_write(comp, PROBE_CNTL,
		     cst_cs_read(comp, PROBE_CNTL) & ~PROBE_ON);
	return cst_cs_wait(comp, PROBE_STATUS, PROBE_STATUS_BUSY, 0,
			   "it to stop (PROBE_STATUS)", err);
}

/*
 * Polling needs no messages, but nothing says that the registers count without
 * TRACE_EN. The aggregator is off then.
 */
static int probe_enable(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cpt2_check_owner(comp, PROBE_OWN, err);

	if (ret)
		return ret;
	cst_cs_write(comp, PROBE_CNTL, cst_cs_read(comp, PROBE_CNTL) | PROBE_ON);
	ret = cst_cs_wait(comp, PROBE_CNTL, PROBE_ON, PROBE_ON,
			  "it to start (PROBE_CNTL)", err);
	if (ret)
		return ret;
	/* One that does not run would count nothing, and look like an idle bus. */
	return cst_cs_wait(comp, PROBE_STATUS, PROBE_STATUS_BUSY,
			   PROBE_STATUS_BUSY, "it to start (PROBE_STATUS)", err);
}

static int probe_claim(struct cst_component *comp, struct cst_error *err)
{
	int i, ret = cst_cpt2_own(comp, PROBE_OWN, err);
	struct probe *probe = comp->priv;

	if (ret)
		return ret;
	ret = probe_disable(comp, err);
	if (ret) {
		cst_cpt2_disown(comp, PROBE_OWN);
		return ret;
	}
	for (i = 0; i < ARRAY_SIZE(setup_regs); i++)
		probe->found[i] = cst_cs_read(comp, setup_regs[i]);
	return 0;
}

static void probe_release(struct cst_component *comp)
{
	struct probe *probe = comp->priv;
	int i;

	if (!cst_cpt2_check_owner(comp, PROBE_OWN, NULL) &&
	    !(cst_cs_read(comp, PROBE_STATUS) & PROBE_STATUS_BUSY))
		for (i = 0; i < ARRAY_SIZE(setup_regs); i++)
			cst_cs_write(comp, setup_regs[i], probe->found[i]);
	cst_cpt2_disown(comp, PROBE_OWN);
}

static int probe_check_request(struct cst_component *comp,
			       const struct cst_probe_desc *desc,
			       struct cst_error *err)
{
	int ret = cst_cpt2_check_owner(comp, PROBE_OWN, err);

	if (ret)
		return ret;
	if ((desc->flags & ~(CST_PROBE_RANGE | CST_PROBE_EXCLUDE)) ||
	    desc->chosen.origins || desc->chosen.masters[0] ||
	    desc->chosen.masters[1] ||
	    memchr_inv(&desc->tracer, 0, sizeof(desc->tracer)))
		return cst_fail(
			err, CST_CAUSE_UNSUPPORTED, comp,
			"masters, origins, events and EMU triggers are CP Tracer 1's, and this is CP Tracer 2");
	if (desc->address_high > MAX_ADDRESS)
		return cst_fail(err, CST_CAUSE_REQUEST, comp,
				"its addresses go from 0 to %#llx", MAX_ADDRESS);
	return 0;
}

static int probe_find_counters(struct cst_component *comp, u32 measure,
			       struct cst_error *err)
{
	const char *const *names = measures[measure].counters;
	struct probe *probe = comp->priv;
	int i;

	memset(probe->counters, 0, sizeof(probe->counters));
	for (i = 0; names[i]; i++) {
		probe->counters[i] =
			cst_field_require(comp, names[i], "polling", err);
		if (!probe->counters[i])
			return -ENODATA;
	}
	return 0;
}

static void probe_write_setup(struct cst_component *comp,
			      const struct cst_probe_desc *desc,
			      const struct cst_probe_info *info,
			      const struct cst_cpt2_filters *filters)
{
	u64 high = desc->flags & CST_PROBE_RANGE ? desc->address_high :
						   MAX_ADDRESS;
	u32 exclude = desc->flags & CST_PROBE_EXCLUDE ? FILT_ADDR_EXCLUDE : 0;
	int i;

	cst_cs_write(comp, PROBE_SAMP_PERIOD,
		     info->window_cycles >> WINDOW_FIXED_BITS);
	cst_cs_write(comp, PROBE_CNTL,
		     FIELD_PREP(PROBE_CNTL_OP, measures[desc->measure].op) |
			     FIELD_PREP(PROBE_CNTL_MST_ID,
					info->id / CPT2_NR_PORTS));
	cst_cs_write(comp, FILT_ADDR_LOW_LSB, lower_32_bits(desc->address_low));
	cst_cs_write(comp, FILT_ADDR_LOW_MSB,
		     upper_32_bits(desc->address_low) | exclude);
	cst_cs_write(comp, FILT_ADDR_HIGH_LSB, lower_32_bits(high));
	cst_cs_write(comp, FILT_ADDR_HIGH_MSB, upper_32_bits(high));
	for (i = 0; i < CPT2_FILTER_WORDS; i++)
		cst_cs_write(comp, PROBE_FILT_QUAL(i), filters->qual[i]);
	for (i = 0; i < CPT2_FILTER_WORDS; i++)
		cst_cs_write(comp, PROBE_FILT_MASK(i), filters->mask[i]);
}

static int probe_program(struct cst_component *comp,
			 const struct cst_probe_desc *desc, bool traced,
			 bool polled, struct cst_probe_info *info,
			 struct cst_error *err)
{
	struct cst_cpt2_filters filters = {};
	int i, ret;

	info->bus_type =
		FIELD_GET(PROBE_CNTL_BUS, cst_cs_read(comp, PROBE_CNTL));
	info->id = round_down(cst_property(comp, CST_PROPERTY_MASTER, 0),
			      CPT2_NR_PORTS) +
		   comp->parent_port;
	ret = probe_check_request(comp, desc, err);
	if (!ret)
		ret = cst_probe_window(comp, desc, traced, MIN_WINDOW,
				       MAX_WINDOW, info, err);
	if (!ret)
		ret = cst_cpt2_build_filters(comp, desc, info, &filters, err);
	if (!ret && polled)
		ret = probe_find_counters(comp, desc->measure, err);
	if (ret)
		return ret;

	info->window_cycles |= GENMASK(WINDOW_FIXED_BITS - 1, 0);
	probe_write_setup(comp, desc, info, &filters);
	for (i = 0; i < ARRAY_SIZE(setup_regs); i++)
		info->regs[i] =
			(struct cst_reg){ setup_regs[i],
					  cst_cs_read(comp, setup_regs[i]) };
	info->nr_regs = i;
	if (info->regs[0].value != info->window_cycles >> WINDOW_FIXED_BITS)
		return cst_fail(err, CST_CAUSE_IGNORED, comp,
				"it ignores writes");
	return 0;
}

static void probe_read(struct cst_component *comp, u32 counts[CST_NR_COUNTS])
{
	struct probe *probe = comp->priv;
	int i;

	for (i = 0; probe->counters[i]; i++)
		counts[i] = cst_field_read(comp, probe->counters[i]);
}

static const struct cst_probe_ops probe_ops = {
	.program = probe_program,
	.enable = probe_enable,
	.disable = probe_disable,
	.read = probe_read,
};

const struct cst_driver cst_cpt2_probe_driver = {
	.name = "CP Tracer 2 probe",
	.nr_outputs = 1,
	.priv_bytes = sizeof(struct probe),
	.parent = &cst_cpt2_aggregator_driver,
	.probe = probe_probe,
	.claim = probe_claim,
	.release = probe_release,
	.bus = &probe_ops,
};
