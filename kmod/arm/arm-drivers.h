/* SPDX-License-Identifier: GPL-2.0-only */
/* The drivers of Arm's components. */
#ifndef CST_ARM_DRIVERS_H
#define CST_ARM_DRIVERS_H

#include "component.h"

extern const struct cst_driver cst_etm4_driver;
extern const struct cst_driver cst_etm3_driver;
extern const struct cst_driver cst_stm_driver;
extern const struct cst_driver cst_cti_driver;
extern const struct cst_driver cst_tsgen_driver;
extern const struct cst_driver cst_funnel_driver;
extern const struct cst_driver cst_static_funnel_driver;
extern const struct cst_driver cst_replicator_driver;
extern const struct cst_driver cst_static_replicator_driver;
extern const struct cst_driver cst_etb10_driver;
extern const struct cst_driver cst_tmc_driver;
extern const struct cst_driver cst_etb_driver;
extern const struct cst_driver cst_etf_driver;
extern const struct cst_driver cst_etr_driver;
extern const struct cst_driver cst_tpiu_driver;

#endif /* CST_ARM_DRIVERS_H */
