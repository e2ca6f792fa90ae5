/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * CP Tracer 2, of TI's K3 SoCs. Documentation/ti-facts.rst has the sources of
 * the drivers in this directory.
 */
#ifndef CST_CPT2_H
#define CST_CPT2_H

#include "coresight.h"
#include "probe.h"

#define CPT2_NR_PORTS 32

#define PROBE_FILT_QUAL(n) (0x030 + 4 * (n))
#define PROBE_FILT_MASK(n) (0x040 + 4 * (n))
#define CPT2_FILTER_WORDS  4

/* The start of the private data of a probe or an aggregator. */
struct cst_cpt2 {
	bool claimed_here;
};

struct cst_cpt2_filters {
	u32 qual[CPT2_FILTER_WORDS];
	u32 mask[CPT2_FILTER_WORDS];
};

/* cpt2.c */
int cst_cpt2_identify(struct cst_component *comp, u32 function,
		      struct cst_error *err);
int cst_cpt2_own(struct cst_component *comp, u32 offset, struct cst_error *err);
int cst_cpt2_check_owner(struct cst_component *comp, u32 offset,
			 struct cst_error *err);
void cst_cpt2_disown(struct cst_component *comp, u32 offset);

/* cpt2-filter.c; also sets the access in @info, which has the bus type. */
int cst_cpt2_build_filters(struct cst_component *comp,
			   const struct cst_probe_desc *desc,
			   struct cst_probe_info *info,
			   struct cst_cpt2_filters *filters,
			   struct cst_error *err);

#endif /* CST_CPT2_H */
