/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * CP Tracer 1, of KeyStone I and II. Five bits of its registers are public, so
 * every field is found by name in the layout.
 */
#ifndef CST_CPT1_H
#define CST_CPT1_H

#include "field.h"
#include "probe.h"

#define CPT1_MAX_SETTINGS 40

/* A field, what a session wants in it, and what it held. */
struct cst_cpt1_setting {
	const struct cst_field_desc *field;
	DECLARE_BITMAP(wanted, CST_FIELD_BITS);
	DECLARE_BITMAP(found, CST_FIELD_BITS);
	/* Holds @wanted only while the tracer is enabled, and else zero. */
	bool is_switch;
};

struct cst_cpt1_plan {
	unsigned int count;
	struct cst_cpt1_setting settings[CPT1_MAX_SETTINGS];
};

/* Touches no hardware, so a missing entry is refused before any write. */
int cst_cpt1_plan(struct cst_component *comp, const struct cst_probe_desc *desc,
		  bool traced, u32 window_cycles, struct cst_cpt1_plan *plan,
		  struct cst_error *err);

#endif /* CST_CPT1_H */
