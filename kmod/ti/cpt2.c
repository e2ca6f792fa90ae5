// SPDX-License-Identifier: GPL-2.0-only
/* What probes and aggregators share: identity and ownership. */
#include "cpt2.h"

#define CPT2_ID		 0x000
#define CPT2_ID_FUNCTION GENMASK(27, 16)

#define OWN_CLAIM	  BIT(0)
#define OWN_OWNER	  GENMASK(2, 1)
#define OWNER_NOBODY	  0
#define OWNER_APPLICATION 2

int cst_cpt2_identify(struct cst_component *comp, u32 function,
		      struct cst_error *err)
{
	u32 id = cst_cs_read(comp, CPT2_ID);

	if (FIELD_GET(CPT2_ID_FUNCTION, id) != function)
		return cst_fail(
			err, CST_CAUSE_IDENTITY, comp,
			"described as a %s, but the ID register at %#llx reads %#010x: the address is wrong or its clock is off",
			comp->driver->name, comp->desc.address, id);
	return 0;
}

static u32 cpt2_owner(struct cst_component *comp, u32 offset)
{
	return FIELD_GET(OWN_OWNER, cst_cs_read(comp, offset));
}

/* A debugger can take over at any time, and then nothing may be written. */
int cst_cpt2_check_owner(struct cst_component *comp, u32 offset,
			 struct cst_error *err)
{
	if (cpt2_owner(comp, offset) == OWNER_APPLICATION)
		return 0;
	return cst_fail(err, CST_CAUSE_DEBUGGER, comp,
			"an external debugger owns it");
}

/* TI's software never releases, so "application" need not be a live user. */
int cst_cpt2_own(struct cst_component *comp, u32 offset, struct cst_error *err)
{
	struct cst_cpt2 *cpt2 = comp->priv;

	cpt2->claimed_here = cpt2_owner(comp, offset) == OWNER_NOBODY;
	if (cpt2->claimed_here)
		cst_cs_write(comp, offset, OWN_CLAIM);
	switch (cpt2_owner(comp, offset)) {
	case OWNER_APPLICATION:
		return 0;
	case OWNER_NOBODY:
		return cst_fail(err, CST_CAUSE_IGNORED, comp,
				"it ignores writes");
	default:
		return cst_cpt2_check_owner(comp, offset, err);
	}
}

void cst_cpt2_disown(struct cst_component *comp, u32 offset)
{
	struct cst_cpt2 *cpt2 = comp->priv;

	if (cst_cpt2_check_owner(comp, offset, NULL))
		(comp->parent ?: comp)->leave_on = true;
	else if (cpt2->claimed_here)
		cst_cs_write(comp, offset, 0);
	/* The writes must have arrived before the clock may stop. */
	cst_cs_read(comp, offset);
}
