/* SPDX-License-Identifier: GPL-2.0-only */
/* The drivers of TI's components. */
#ifndef CST_TI_DRIVERS_H
#define CST_TI_DRIVERS_H

#include "component.h"

extern const struct cst_driver cst_cpt2_probe_driver;
extern const struct cst_driver cst_cpt2_aggregator_driver;
extern const struct cst_driver cst_cpt1_tracer_driver;
extern const struct cst_driver cst_ti_stm_driver;
extern const struct cst_driver cst_tbr_driver;
extern const struct cst_driver cst_ti_etb_driver;
extern const struct cst_driver cst_gtc_driver;
extern const struct cst_driver cst_ti_ddr_driver;

#endif /* CST_TI_DRIVERS_H */
