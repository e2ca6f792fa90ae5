// SPDX-License-Identifier: GPL-2.0-only
/*
 * The global time counter of K3, which stamps the aggregators' messages. It
 * also drives the CPUs' timers, so it is never stopped, nor its power touched.
 */
#include "coresight.h"
#include "ti-drivers.h"

#define GTC_CNTCR    0x0
#define GTC_CNTCR_EN BIT(0)
#define GTC_CNTCV_LO 0x8
#define GTC_CNTCV_HI 0xc

/* No ID register is documented. */
static int gtc_probe(struct cst_component *comp, struct cst_error *err)
{
	u32 cntcr = cst_cs_read(comp, GTC_CNTCR);

	if (!(cntcr & GTC_CNTCR_EN))
		cst_cs_write(comp, GTC_CNTCR, cntcr | GTC_CNTCR_EN);
	return 0;
}

static u64 gtc_count(struct cst_component *comp)
{
	u32 high = cst_cs_read(comp, GTC_CNTCV_HI);
	u32 low = cst_cs_read(comp, GTC_CNTCV_LO);
	u32 again = cst_cs_read(comp, GTC_CNTCV_HI);

	if (again != high)
		low = cst_cs_read(comp, GTC_CNTCV_LO);
	return (u64)again << 32 | low;
}

const struct cst_driver cst_gtc_driver = {
	.name = "GTC",
	.probe = gtc_probe,
	.count = gtc_count,
};
