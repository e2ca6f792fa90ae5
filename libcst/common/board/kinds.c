// SPDX-License-Identifier: MIT
#include "kinds.h"

#define MANY	  32
#define ARM(name) "arm,coresight-" name

/* clang-format off */
static const struct kind kinds[] = {
	{ "unknown" },
	[CST_KIND_ETM4] = { "etm4", 0, 1, ROLE_TRACE_UNIT, ARM("etm4x") },
	[CST_KIND_ETM3] = { "etm3", 0, 1, ROLE_TRACE_UNIT, ARM("etm3x") },
	[CST_KIND_STM] = { "stm", 0, 1, 0, ARM("stm") },
	[CST_KIND_FUNNEL] = { "funnel", 8, 1, 0, ARM("dynamic-funnel") },
	[CST_KIND_STATIC_FUNNEL] = { "static-funnel", MANY, 1, ROLE_STATIC, ARM("static-funnel") },
	[CST_KIND_REPLICATOR] = { "replicator", 1, 2, 0, ARM("dynamic-replicator") },
	[CST_KIND_STATIC_REPLICATOR] = { "static-replicator", 1, MANY, ROLE_STATIC,
					 ARM("static-replicator") },
	[CST_KIND_TMC] = { "tmc", 1, 1, ROLE_BUFFER, ARM("tmc") },
	[CST_KIND_TMC_ETB] = { "etb", 1, 0, ROLE_BUFFER, ARM("tmc") },
	[CST_KIND_TMC_ETF] = { "etf", 1, 1, ROLE_BUFFER, ARM("tmc") },
	[CST_KIND_TMC_ETR] = { "etr", 1, 0, ROLE_BUFFER, ARM("tmc") },
	[CST_KIND_ETB10] = { "etb10", 1, 0, ROLE_BUFFER, ARM("etb10") },
	[CST_KIND_TPIU] = { "tpiu", 1, 0, ROLE_PORT, ARM("tpiu") },
	[CST_KIND_CTI] = { "cti", 0, 0, 0, ARM("cti") },
	[CST_KIND_TSGEN] = { "tsgen", .roles = ROLE_COUNTER },
	[CST_KIND_CPT2_PROBE] = { "cpt2-probe", 0, 1, ROLE_PROBE },
	[CST_KIND_CPT2_AGGREGATOR] = { "cpt2-aggregator", MANY, 1 },
	[CST_KIND_CPT1_TRACER] = { "cpt1-tracer", 0, 1, ROLE_PROBE },
	[CST_KIND_TI_STM] = { "ti-stm", MANY, 1 },
	[CST_KIND_TI_TBR] = { "ti-tbr", 1, 0, ROLE_BUFFER },
	[CST_KIND_TI_ETB] = { "ti-etb", 1, 0, ROLE_BUFFER },
	[CST_KIND_TI_GTC] = { "ti-gtc", .roles = ROLE_COUNTER },
	[CST_KIND_SYSREG_ETM] = { "sysreg-etm", MANY, MANY, ROLE_TRACE_UNIT | ROLE_UNSUPPORTED },
	[CST_KIND_TRBE] = { "trbe", MANY, MANY, ROLE_UNSUPPORTED },
	[CST_KIND_OTHER] = { "unsupported", MANY, MANY, ROLE_UNSUPPORTED },
	[CST_KIND_TI_DDR] = { "ti-ddr", 0, 0, ROLE_PROBE },
};
/* clang-format on */

bool kind_exists(enum cst_kind kind)
{
	return kind && kind < ARRAY_SIZE(kinds);
}

const struct kind *kind_of(enum cst_kind kind)
{
	return &kinds[kind_exists(kind) ? kind : 0];
}
