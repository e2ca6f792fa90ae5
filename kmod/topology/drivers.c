// SPDX-License-Identifier: GPL-2.0-only
/* The driver of each kind of component. */
#include "arm-drivers.h"
#include "ti-drivers.h"
#include "topology.h"

#define LISTED_ONLY(what)                                         \
	(&(const struct cst_driver){ .name = what,                \
				     .nr_inputs = CST_MAX_PORTS,  \
				     .nr_outputs = CST_MAX_PORTS, \
				     .unsupported = true })

static const struct cst_driver *const drivers[] = {
	[CST_KIND_ETM4] = &cst_etm4_driver,
	[CST_KIND_FUNNEL] = &cst_funnel_driver,
	[CST_KIND_STATIC_FUNNEL] = &cst_static_funnel_driver,
	[CST_KIND_REPLICATOR] = &cst_replicator_driver,
	[CST_KIND_STATIC_REPLICATOR] = &cst_static_replicator_driver,
	[CST_KIND_TMC_ETB] = &cst_etb_driver,
	[CST_KIND_TMC_ETF] = &cst_etf_driver,
	[CST_KIND_TMC_ETR] = &cst_etr_driver,
	[CST_KIND_TPIU] = &cst_tpiu_driver,
	[CST_KIND_CPT2_PROBE] = &cst_cpt2_probe_driver,
	[CST_KIND_CPT2_AGGREGATOR] = &cst_cpt2_aggregator_driver,
	[CST_KIND_CPT1_TRACER] = &cst_cpt1_tracer_driver,
	[CST_KIND_TI_STM] = &cst_ti_stm_driver,
	[CST_KIND_TI_TBR] = &cst_tbr_driver,
	[CST_KIND_TI_ETB] = &cst_ti_etb_driver,
	[CST_KIND_TI_GTC] = &cst_gtc_driver,
	[CST_KIND_ETM3] = &cst_etm3_driver,
	[CST_KIND_ETB10] = &cst_etb10_driver,
	[CST_KIND_TMC] = &cst_tmc_driver,
	[CST_KIND_STM] = &cst_stm_driver,
	[CST_KIND_CTI] = &cst_cti_driver,
	[CST_KIND_TSGEN] = &cst_tsgen_driver,
	[CST_KIND_SYSREG_ETM] = LISTED_ONLY("system-register trace unit"),
	[CST_KIND_TRBE] = LISTED_ONLY("TRBE"),
	[CST_KIND_OTHER] = LISTED_ONLY("kind of component"),
	[CST_KIND_TI_DDR] = &cst_ti_ddr_driver,
};

const struct cst_driver *cst_driver_find(u32 kind)
{
	return kind < ARRAY_SIZE(drivers) ? drivers[kind] : NULL;
}
