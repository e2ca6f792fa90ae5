// SPDX-License-Identifier: GPL-2.0-only
/* TI's System Trace Module, which is not Arm's. The tracers send through it. */
#include "coresight.h"
#include "ti-drivers.h"

#define STM_REVISION	   0x000
#define STM_REVISION_MAJOR GENMASK(10, 8)
#define FIRST_STP2_MAJOR   4

#define STM_SWMCTRL0	      0x024
#define SWMCTRL0_STATE	      GENMASK(31, 30)
#define STATE_CLAIMED	      1
#define STATE_ENABLED	      2
#define SWMCTRL0_YIELD	      BIT(29)
#define SWMCTRL0_APPLICATION  BIT(28)
#define SWMCTRL0_TRACE_ENABLE BIT(16)

#define STM_ATB_CONFIG	  0x044
#define ATB_CONFIG_ENABLE BIT(16)
/* STP 1.0: repeat the master every 64 messages and the channel every 120. */
#define ATB_CONFIG_REPEAT 0xf800
#define STM_SYNC_COUNT	  0x048
#define SYNC_COUNT_32K	  730
#define STM_ATB_ID	  0x04c

#define PORT_TIMESTAMPED 0x800

#define NR_SIDS 32

/* TI's values. They pass software masters 0 to 15, and every tracer. */
static const struct cst_reg master_setup[] = {
	{ 0x028, 0x0c080400 }, /* SWMCTRL1 */
	{ 0x02c, 0x03030303 }, /* SWMCTRL2 */
	{ 0x030, 0x07070707 }, /* SWMCTRL3 */
	{ 0x034, 0x07070707 }, /* SWMCTRL4 */
	{ 0x038, 0x80808080 }, /* HWMCTRL */
	{ 0x03c, 0xa0 }, /* PTI_CONFIG */
	{ 0x040, 0xfc }, /* PTI_COUNTD */
};

static int stm_probe(struct cst_component *comp, struct cst_error *err)
{
	u32 revision = cst_cs_read(comp, STM_REVISION);

	if (!revision || revision == U32_MAX)
		return cst_fail(
			err, CST_CAUSE_ABSENT, comp,
			"no STM answers at %#llx (revision %#x): the address is wrong or its clock is off",
			comp->desc.address, revision);
	if (FIELD_GET(STM_REVISION_MAJOR, revision) < FIRST_STP2_MAJOR)
		comp->desc.features |= CST_FEATURE_STP1;

	return 0;
}

static int stm_disable(struct cst_component *comp, struct cst_error *err)
{
	cst_cs_write(comp, STM_ATB_CONFIG, 0);
	return 0;
}

static bool stm_debugger_owns(struct cst_component *comp)
{
	u32 ctrl = cst_cs_read(comp, STM_SWMCTRL0);

	return (ctrl & SWMCTRL0_STATE) && !(ctrl & SWMCTRL0_APPLICATION);
}

/* Giving it up first ends the enabled state, in which it takes no set-up. */
static int stm_take_ownership(struct cst_component *comp, struct cst_error *err)
{
	cst_cs_write(comp, STM_SWMCTRL0, 0);
	cst_cs_write(comp, STM_SWMCTRL0,
		     FIELD_PREP(SWMCTRL0_STATE, STATE_CLAIMED) | SWMCTRL0_YIELD);
	return cst_cs_wait(comp, STM_SWMCTRL0, SWMCTRL0_APPLICATION,
			   SWMCTRL0_APPLICATION,
			   "it to grant ownership (SWMCTRL0)", err);
}

static void stm_release(struct cst_component *comp)
{
	/* A debugger may have taken it since. */
	bool ours = !stm_debugger_owns(comp);
	struct cst_error unused = {};

	cst_cs_restore(comp, ours && comp->nr_found &&
				     !stm_take_ownership(comp, &unused));
	if (ours)
		cst_cs_write(comp, STM_SWMCTRL0, 0);
	cst_cs_relock(comp);
}

static int stm_claim(struct cst_component *comp, struct cst_error *err)
{
	int ret;

	if (stm_debugger_owns(comp))
		return cst_fail(err, CST_CAUSE_DEBUGGER, comp,
				"an external debugger owns it");
	ret = cst_cs_unlock(comp, err);
	if (ret)
		return ret;
	ret = stm_take_ownership(comp, err);
	if (ret) {
		stm_release(comp);
		return ret;
	}
	return stm_disable(comp, err);
}

static int stm_enable(struct cst_component *comp, u32 inputs,
		      unsigned int output, struct cst_error *err)
{
	u32 config = 0;
	int i;

	for (i = 0; i < ARRAY_SIZE(master_setup); i++)
		cst_cs_set(comp, master_setup[i].offset, master_setup[i].value);
	if (comp->desc.features & CST_FEATURE_STP1) {
		config = ATB_CONFIG_REPEAT;
		cst_cs_write(comp, STM_ATB_CONFIG, config);
	} else {
		cst_cs_set(comp, STM_ATB_ID, comp->trace_id);
		cst_cs_set(comp, STM_SYNC_COUNT, SYNC_COUNT_32K);
	}
	cst_cs_write(comp, STM_ATB_CONFIG, config | ATB_CONFIG_ENABLE);
	cst_cs_write(comp, STM_SWMCTRL0,
		     FIELD_PREP(SWMCTRL0_STATE, STATE_ENABLED) |
			     SWMCTRL0_TRACE_ENABLE);
	return cst_cs_wait(comp, STM_ATB_CONFIG, ATB_CONFIG_ENABLE,
			   ATB_CONFIG_ENABLE,
			   "its output to turn on (ATB_CONFIG)", err);
}

/* The last message stays partly inside until another pushes it out. */
static int stm_drain(struct cst_component *comp, struct cst_error *err)
{
	if (comp->stimulus)
		writel(0, comp->stimulus + PORT_TIMESTAMPED);
	cst_cs_read(comp, STM_ATB_CONFIG);
	return 0;
}

static const struct cst_link_ops stm_link_ops = {
	.enable = stm_enable,
	.drain = stm_drain,
	.disable = stm_disable,
};

const struct cst_driver cst_ti_stm_driver = {
	.name = "TI STM",
	.nr_inputs = NR_SIDS,
	.nr_outputs = 1,
	.priv_bytes = sizeof(struct cst_cs),
	.dump = CST_DUMP(STM_REVISION, STM_SWMCTRL0, STM_ATB_CONFIG),
	.probe = stm_probe,
	.claim = stm_claim,
	.release = stm_release,
	.link = &stm_link_ops,
};
