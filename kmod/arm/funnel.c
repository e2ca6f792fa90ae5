// SPDX-License-Identifier: GPL-2.0-only
/* Funnels, which merge trace streams. */
#include "coresight.h"
#include "arm-drivers.h"

#define FUNNEL_CTRL	       0x000
#define FUNNEL_CTRL_ENS	       GENMASK(7, 0)
#define FUNNEL_DEVID_PORTCOUNT GENMASK(3, 0)

static unsigned int funnel_ports(struct cst_component *comp)
{
	return FIELD_GET(FUNNEL_DEVID_PORTCOUNT, cst_cs_read(comp, CS_DEVID));
}

static int funnel_probe(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cs_identify(comp, CS_DEVTYPE_FUNNEL, err);
	unsigned int nr_ports;

	if (ret)
		return ret;
	nr_ports = funnel_ports(comp);
	if (fls(comp->inputs) > nr_ports &&
	    !cst_property(comp, CST_PROPERTY_PORTS_UNKNOWN, 0))
		return cst_fail(err, CST_CAUSE_IDENTITY, comp,
				"a link uses input port %d, but it has %u ports",
				fls(comp->inputs) - 1, nr_ports);
	return 0;
}

static int funnel_enable(struct cst_component *comp, u32 inputs,
			 unsigned int output, struct cst_error *err)
{
	u32 ctrl = cst_cs_read(comp, FUNNEL_CTRL) & ~FUNNEL_CTRL_ENS;

	if (inputs && cst_property(comp, CST_PROPERTY_PORTS_UNKNOWN, 0))
		inputs = (BIT(funnel_ports(comp)) - 1) & FUNNEL_CTRL_ENS;
	cst_cs_set(comp, FUNNEL_CTRL, ctrl | inputs);
	/* Reading back also orders this before the writes to the sources. */
	if ((cst_cs_read(comp, FUNNEL_CTRL) & FUNNEL_CTRL_ENS) != inputs)
		return cst_fail(err, CST_CAUSE_IGNORED, comp,
				"it ignores writes to its port enables");
	return 0;
}

static int funnel_disable(struct cst_component *comp, struct cst_error *err)
{
	return funnel_enable(comp, 0, 0, err);
}

static int funnel_claim(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cs_claim(comp, err);

	if (ret)
		return ret;
	ret = funnel_disable(comp, err);
	if (ret)
		cst_cs_release(comp);
	return ret;
}

static const struct cst_link_ops funnel_link_ops = {
	.enable = funnel_enable,
	.disable = funnel_disable,
};

const struct cst_driver cst_funnel_driver = {
	.name = "funnel",
	.nr_inputs = 8,
	.nr_outputs = 1,
	.priv_bytes = sizeof(struct cst_cs),
	.dump = CST_DUMP(FUNNEL_CTRL),
	.probe = funnel_probe,
	.coresight = true,
	.claim = funnel_claim,
	.release = cst_cs_release,
	.link = &funnel_link_ops,
};

const struct cst_driver cst_static_funnel_driver = {
	.name = "static funnel",
	.nr_inputs = CST_MAX_PORTS,
	.nr_outputs = 1,
};
