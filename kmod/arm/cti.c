// SPDX-License-Identifier: GPL-2.0-only
/* The cross-trigger interface, which joins trigger signals to shared channels. */
#include "coresight.h"
#include "arm-drivers.h"

#define CTICONTROL	 0x000
#define CTICONTROL_GLBEN BIT(0)
#define CTIINTACK	 0x010
#define CTIAPPCLEAR	 0x018
#define CTIAPPPULSE	 0x01c
#define CTIINEN(n)	 (0x020 + 4 * (n))
#define CTIOUTEN(n)	 (0x0a0 + 4 * (n))
#define CTITRIGINSTATUS	 0x130
#define CTITRIGOUTSTATUS 0x134
#define CTIGATE		 0x140
#define CTIDEVID_NUMTRIG GENMASK(15, 8)
#define CTIDEVID_NUMCHAN GENMASK(19, 16)

#define MAX_TRIGGERS 32U
/* Debuggers tend to halt and restart cores through the first two. */
#define CHANNEL 2

struct cti {
	struct cst_cs cs;
	unsigned int nr_triggers;
};

static int cti_probe(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cs_identify(comp, CS_DEVTYPE_CTI, err);
	struct cti *cti = comp->priv;
	u32 devid;

	if (ret)
		return ret;
	devid = cst_cs_read(comp, CS_DEVID);
	cti->nr_triggers =
		min_t(u32, FIELD_GET(CTIDEVID_NUMTRIG, devid), MAX_TRIGGERS);
	if (FIELD_GET(CTIDEVID_NUMCHAN, devid) <= CHANNEL)
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, comp,
				"it has no channel %d", CHANNEL);
	return 0;
}

/* A mapping left by other software could halt a core, so all are written. */
static void cti_map(struct cst_component *comp, u32 inputs, u32 outputs)
{
	struct cti *cti = comp->priv;
	unsigned int i;

	cst_cs_set(comp, CTICONTROL, 0);
	for (i = 0; i < cti->nr_triggers; i++) {
		cst_cs_set(comp, CTIINEN(i), inputs & BIT(i) ? BIT(CHANNEL) : 0);
		cst_cs_set(comp, CTIOUTEN(i),
			   outputs & BIT(i) ? BIT(CHANNEL) : 0);
	}
	cst_cs_write(comp, CTIAPPCLEAR, BIT(CHANNEL));
	cst_cs_write(comp, CTIINTACK, cst_cs_read(comp, CTITRIGOUTSTATUS));
}

static int cti_connect(struct cst_component *comp, u32 inputs, u32 outputs,
		       struct cst_error *err)
{
	struct cti *cti = comp->priv;

	if (fls(inputs | outputs) > cti->nr_triggers)
		return cst_fail(err, CST_CAUSE_IDENTITY, comp,
				"its wiring uses trigger %d, but it has %u",
				fls(inputs | outputs) - 1, cti->nr_triggers);
	cti_map(comp, inputs, outputs);
	cst_cs_set(comp, CTIGATE, BIT(CHANNEL));
	cst_cs_set(comp, CTICONTROL, CTICONTROL_GLBEN);
	/* Reading back also orders this before the writes to the sources. */
	if (!(cst_cs_read(comp, CTICONTROL) & CTICONTROL_GLBEN))
		return cst_fail(err, CST_CAUSE_IGNORED, comp,
				"it ignores writes to its enable");
	return 0;
}

static void cti_pulse(struct cst_component *comp)
{
	cst_cs_write(comp, CTIAPPPULSE, BIT(CHANNEL));
}

static void cti_release(struct cst_component *comp)
{
	cti_map(comp, 0, 0);
	cst_cs_release(comp);
}

static const struct cst_cti_ops cti_ops = {
	.connect = cti_connect,
	.pulse = cti_pulse,
};

const struct cst_driver cst_cti_driver = {
	.name = "CTI",
	.priv_bytes = sizeof(struct cti),
	.dump = CST_DUMP(CTICONTROL, CTITRIGINSTATUS, CTITRIGOUTSTATUS, CTIGATE),
	.probe = cti_probe,
	.coresight = true,
	.claim = cst_cs_claim,
	.release = cti_release,
	.cti = &cti_ops,
};
