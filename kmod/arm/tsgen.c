// SPDX-License-Identifier: GPL-2.0-only
/* The timestamp generator. Firmware often leaves it off, and then time is 0. */
#include "coresight.h"
#include "arm-drivers.h"

#define CNTCR	   0x000
#define CNTCR_EN   BIT(0)
#define CNTCR_BITS GENMASK(1, 0)
#define CNTCVL	   0x008
#define CNTCVU	   0x00c
#define CNTFID0	   0x020

/* It is a PrimeCell, with neither lock nor claim tags. */
#define CIDR_PRIMECELL 0xb105f00d

struct tsgen {
	bool started_here;
};

static int tsgen_probe(struct cst_component *comp, struct cst_error *err)
{
	u32 part, cidr = cst_cs_component_id(comp);

	if (!cst_cs_answers(cidr))
		return cst_cs_fail_absent(comp, cidr, err);
	part = cst_cs_arm_part(comp);
	if (cidr != CIDR_PRIMECELL ||
	    (part != 0x09c && part != 0x101 && part != 0x193))
		return cst_fail(
			err, CST_CAUSE_IDENTITY, comp,
			"described as a timestamp generator, but %#llx has component ID %#x and part number %#x",
			comp->desc.address, cidr, part);
	return 0;
}

/*
 * A generator has a second frame with the same IDs, which can only be read (Arm DDI 0480,
 * table 3-246). That has the count where this one has CNTCR, and nothing at CNTCVL.
 */
static bool tsgen_is_counting_reader(struct cst_component *comp, u32 cntcr)
{
	return cntcr && !cst_cs_read(comp, CNTCVL) &&
	       !cst_cs_read(comp, CNTCVU) &&
	       ((cntcr & ~CNTCR_BITS) || cst_cs_read(comp, CNTCR) != cntcr);
}

static int tsgen_start(struct cst_component *comp, struct cst_error *err)
{
	u32 cntcr = cst_cs_read(comp, CNTCR);
	struct tsgen *tsgen = comp->priv;

	if (tsgen_is_counting_reader(comp, cntcr))
		return cst_fail(
			err, CST_CAUSE_IGNORED, comp,
			"it is the frame of a generator that can only be read");
	tsgen->started_here = !(cntcr & CNTCR_EN);
	if (!tsgen->started_here)
		return 0;
	cst_cs_write(comp, CNTCR, cntcr | CNTCR_EN);
	if (!(cst_cs_read(comp, CNTCR) & CNTCR_EN))
		return cst_fail(
			err, CST_CAUSE_IGNORED, comp,
			"it ignores writes to its enable, so it may be the frame of a generator that can only be read");
	return 0;
}

/* One that was running may be the system's counter, and is never stopped. */
static void tsgen_stop(struct cst_component *comp)
{
	struct tsgen *tsgen = comp->priv;

	if (!tsgen->started_here)
		return;
	cst_cs_write(comp, CNTCR, cst_cs_read(comp, CNTCR) & ~CNTCR_EN);
	/* The write must have arrived before the clock may stop. */
	cst_cs_read(comp, CNTCR);
}

static u64 tsgen_count(struct cst_component *comp)
{
	u32 high = cst_cs_read(comp, CNTCVU), low = cst_cs_read(comp, CNTCVL);
	u32 again = cst_cs_read(comp, CNTCVU);

	return (u64)again << 32 | (again == high ? low : 0);
}

const struct cst_driver cst_tsgen_driver = {
	.name = "timestamp generator",
	.priv_bytes = sizeof(struct tsgen),
	.dump = CST_DUMP(CNTCR, CNTCVL, CNTCVU, CNTFID0),
	.probe = tsgen_probe,
	.start = tsgen_start,
	.stop = tsgen_stop,
	.count = tsgen_count,
};
