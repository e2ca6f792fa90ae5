// SPDX-License-Identifier: GPL-2.0-only
/* The aggregator, which turns its probes' messages into one STP stream. */
#include "cpt2.h"
#include "ti-drivers.h"

#define AGGREGATOR_FUNCTION 0x281
#define AGGREGATOR_CNTL	    0x004
#define AGGREGATOR_CNTL_EN  BIT(0)
#define AGGREGATOR_OWN	    0x008
#define STP_TRACE_CONTROL   0x100
#define STP_TIMESTAMPS	    BIT(1)
#define STP_TRACE_ID	    0x104
#define STP_SYNC_CONTROL    0x110
#define STP_FLUSH_CONTROL   0x114
#define STP_AUTO_FLUSH	    BIT(0)

/* With the mode bit clear, a sync every so many bytes: several fit the smallest TBR. */
#define STP_SYNC_COUNT 0x780

static int aggregator_probe(struct cst_component *comp, struct cst_error *err)
{
	return cst_cpt2_identify(comp, AGGREGATOR_FUNCTION, err);
}

static int aggregator_switch(struct cst_component *comp, u32 cntl,
			     struct cst_error *err)
{
	int ret = cst_cpt2_check_owner(comp, AGGREGATOR_OWN, err);

	if (ret)
		return ret;
	cst_cs_write(comp, AGGREGATOR_CNTL, cntl);
	return cst_cs_wait(comp, AGGREGATOR_CNTL, AGGREGATOR_CNTL_EN, cntl,
			   "its trace enable to change (AGGREGATOR_CNTL)", err);
}

static int aggregator_disable(struct cst_component *comp, struct cst_error *err)
{
	return aggregator_switch(comp, 0, err);
}

static int aggregator_enable(struct cst_component *comp, u32 inputs,
			     unsigned int output, struct cst_error *err)
{
	int ret = cst_cpt2_check_owner(comp, AGGREGATOR_OWN, err);

	if (ret)
		return ret;
	cst_cs_set(comp, STP_TRACE_ID, comp->trace_id);
	cst_cs_set(comp, STP_SYNC_CONTROL, STP_SYNC_COUNT);
	cst_cs_set(comp, STP_FLUSH_CONTROL, STP_AUTO_FLUSH);
	cst_cs_set(comp, STP_TRACE_CONTROL, STP_TIMESTAMPS);
	return aggregator_switch(comp, AGGREGATOR_CNTL_EN, err);
}

static void aggregator_release(struct cst_component *comp)
{
	cst_cs_restore(comp, !cst_cpt2_check_owner(comp, AGGREGATOR_OWN, NULL));
	cst_cpt2_disown(comp, AGGREGATOR_OWN);
}

static int aggregator_claim(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cpt2_own(comp, AGGREGATOR_OWN, err);

	if (ret)
		return ret;
	ret = aggregator_disable(comp, err);
	if (ret)
		aggregator_release(comp);
	return ret;
}

/* TI's order is probes, aggregator, and only then the buffer's flush. */
static const struct cst_link_ops aggregator_link_ops = {
	.enable = aggregator_enable,
	.drain = aggregator_disable,
	.disable = aggregator_disable,
};

const struct cst_driver cst_cpt2_aggregator_driver = {
	.name = "CP Tracer 2 aggregator",
	.nr_inputs = CPT2_NR_PORTS,
	.nr_outputs = 1,
	.priv_bytes = sizeof(struct cst_cpt2),
	.probe = aggregator_probe,
	.claim = aggregator_claim,
	.release = aggregator_release,
	.link = &aggregator_link_ops,
};
