/* SPDX-License-Identifier: GPL-2.0-only */
/* Power and clock rates from the system firmware of TI's K3 SoCs. */
#ifndef CST_TISCI_H
#define CST_TISCI_H

#include "component.h"

/* All under cst_lock. */
int cst_tisci_get(struct cst_component *comp, u32 id, struct cst_error *err);
void cst_tisci_put(u32 id, bool leave_on);
/* 0 if it is not known. */
u64 cst_tisci_clock_hz(u32 id, u32 clock);

#endif /* CST_TISCI_H */
