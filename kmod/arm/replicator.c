// SPDX-License-Identifier: GPL-2.0-only
/* Replicators, which copy a trace stream to two outputs. */
#include "coresight.h"
#include "arm-drivers.h"

#define NR_OUTPUTS 2
/* Each set bit discards sixteen trace IDs. */
#define REPLICATOR_IDFILTER(output) (4 * (output))
#define IDFILTER_ALL		    0xff

struct replicator {
	struct cst_cs cs;
	u32 found[NR_OUTPUTS];
};

static int replicator_probe(struct cst_component *comp, struct cst_error *err)
{
	return cst_cs_identify(comp, CS_DEVTYPE_REPLICATOR, err);
}

static int replicator_enable(struct cst_component *comp, u32 inputs,
			     unsigned int output, struct cst_error *err)
{
	if (cst_property(comp, CST_PROPERTY_PORTS_UNKNOWN, 0))
		cst_cs_write(comp, REPLICATOR_IDFILTER(!output), 0);
	cst_cs_write(comp, REPLICATOR_IDFILTER(output), 0);
	/* Reading back also orders this before the writes to the sources. */
	if (cst_cs_read(comp, REPLICATOR_IDFILTER(output)))
		return cst_fail(err, CST_CAUSE_IGNORED, comp,
				"it ignores writes to its filters");
	return 0;
}

static int replicator_disable(struct cst_component *comp, struct cst_error *err)
{
	unsigned int i;

	for (i = 0; i < NR_OUTPUTS; i++)
		cst_cs_write(comp, REPLICATOR_IDFILTER(i), IDFILTER_ALL);
	return 0;
}

static int replicator_claim(struct cst_component *comp, struct cst_error *err)
{
	struct replicator *replicator = comp->priv;
	int ret = cst_cs_claim(comp, err);
	unsigned int i;

	if (ret)
		return ret;
	/* What software that is gone has left is not worth restoring; 0 is the reset value. */
	for (i = 0; i < NR_OUTPUTS; i++)
		replicator->found[i] =
			comp->recovered ?
				0 :
				cst_cs_read(comp, REPLICATOR_IDFILTER(i));
	return replicator_disable(comp, err);
}

static void replicator_release(struct cst_component *comp)
{
	struct replicator *replicator = comp->priv;
	unsigned int i;

	for (i = 0; i < NR_OUTPUTS; i++)
		cst_cs_write(comp, REPLICATOR_IDFILTER(i), replicator->found[i]);
	cst_cs_release(comp);
}

static const struct cst_link_ops replicator_link_ops = {
	.enable = replicator_enable,
	.disable = replicator_disable,
};

const struct cst_driver cst_replicator_driver = {
	.name = "replicator",
	.nr_inputs = 1,
	.nr_outputs = NR_OUTPUTS,
	.priv_bytes = sizeof(struct replicator),
	.dump = CST_DUMP(REPLICATOR_IDFILTER(0), REPLICATOR_IDFILTER(1)),
	.probe = replicator_probe,
	.coresight = true,
	.claim = replicator_claim,
	.release = replicator_release,
	.link = &replicator_link_ops,
};

const struct cst_driver cst_static_replicator_driver = {
	.name = "static replicator",
	.nr_inputs = 1,
	.nr_outputs = CST_MAX_PORTS,
};
