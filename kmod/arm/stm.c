// SPDX-License-Identifier: GPL-2.0-only
/* Arm's System Trace Macrocell, which turns programs' stores into trace. */
#include "coresight.h"
#include "arm-drivers.h"

#define STMHEMCR	0xd64
#define STMSPER		0xe00
#define STMSPTER	0xe20
#define STMSPSCR	0xe60
#define STMSPMSCR	0xe64
#define STMSPOVERRIDER	0xe68
#define STMSPTRIGCSR	0xe70
#define STMTCSR		0xe80
#define STMTCSR_EN	BIT(0)
#define STMTCSR_TSEN	BIT(1)
#define STMTCSR_SYNCEN	BIT(2)
#define STMTCSR_TRACEID GENMASK(22, 16)
#define STMTCSR_BUSY	BIT(23)
#define STMSYNCR	0xe90
#define STMSYNCR_COUNT	GENMASK(11, 0)
#define STMFEAT1R	0xea0
#define STMFEAT2R	0xea4
#define STMFEAT3R	0xea8
#define STMDEVID_NUMSP	GENMASK(16, 0)

#define MIN_SYNC_BYTES 256U

static int stm_probe(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cs_identify(comp, CS_DEVTYPE_STM, err);

	if (!ret)
		comp->nr_channels =
			FIELD_GET(STMDEVID_NUMSP, cst_cs_read(comp, CS_DEVID)) ?:
				32;
	return ret;
}

static int stm_disable(struct cst_component *comp, bool *started,
		       struct cst_error *err)
{
	cst_cs_set(comp, STMSPER, 0);
	/* The trace ID must stay while the FIFO drains. */
	cst_cs_set(comp, STMTCSR,
		   cst_cs_read(comp, STMTCSR) & ~(STMTCSR_EN | STMTCSR_BUSY));
	return cst_cs_wait(comp, STMTCSR, STMTCSR_BUSY, 0,
			   "it to drain (STMTCSR.BUSY)", err);
}

static int stm_claim(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cs_check_noninvasive(comp, err);

	if (ret)
		return ret;
	ret = cst_cs_claim(comp, err);
	if (ret)
		return ret;
	ret = stm_disable(comp, NULL, err);
	if (ret)
		cst_cs_release(comp);
	return ret;
}

static int stm_program(struct cst_component *comp,
		       const struct cst_config *config,
		       struct cst_source_info *info, struct cst_error *err)
{
	/* No hardware events, triggers, overrides, or selection among ports. */
	static const u16 unused[] = { STMHEMCR,	 STMSPTER,	 STMSPSCR,
				      STMSPMSCR, STMSPOVERRIDER, STMSPTRIGCSR };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(unused); i++)
		cst_cs_set(comp, unused[i], 0);
	cst_cs_set(comp, STMSYNCR,
		   clamp_t(u32, config->sync_bytes, MIN_SYNC_BYTES,
			   STMSYNCR_COUNT));
	cst_cs_set(comp, STMTCSR,
		   FIELD_PREP(STMTCSR_TRACEID, info->first_trace_id) |
			   STMTCSR_SYNCEN | STMTCSR_TSEN);
	cst_cs_read_back(comp, CST_DUMP(STMTCSR, STMFEAT1R, STMFEAT3R, CS_DEVID),
			 info);
	return 0;
}

static int stm_enable(struct cst_component *comp, u8 trace_id, bool started,
		      bool mark, struct cst_error *err)
{
	cst_cs_set(comp, STMSPER, U32_MAX);
	cst_cs_set(comp, STMTCSR,
		   (cst_cs_read(comp, STMTCSR) & ~STMTCSR_BUSY) | STMTCSR_EN);
	if (!(cst_cs_read(comp, STMTCSR) & STMTCSR_EN))
		return cst_fail(err, CST_CAUSE_IGNORED, comp,
				"it ignores writes to its enable");
	return 0;
}

static const struct cst_source_ops stm_source_ops = {
	.program = stm_program,
	.enable = stm_enable,
	.disable = stm_disable,
};

static const struct cst_port_layout stm_ports = {
	.channel_bytes = 256,
	/* I_DMTS: marked and timestamped data that never stalls the bus. */
	.data_offset = 0x80,
};

const struct cst_driver cst_stm_driver = {
	.name = "STM",
	.nr_outputs = 1,
	.priv_bytes = sizeof(struct cst_cs),
	.dump = CST_DUMP(STMTCSR, STMFEAT1R, STMFEAT2R, STMFEAT3R),
	.probe = stm_probe,
	.coresight = true,
	.claim = stm_claim,
	.release = cst_cs_release,
	.markers = &stm_source_ops,
	.ports = &stm_ports,
};
