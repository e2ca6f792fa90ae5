/* SPDX-License-Identifier: MIT */
/* The names of registers, as Arm's manuals have them. */
#ifndef CST_REGISTERS_H
#define CST_REGISTERS_H

#include <cst.h>

#include "jsonio.h"

/* Adds a member for each register; one without a name goes by its offset. */
void registers_to_json(json_object *object, enum cst_kind kind,
		       const struct cst_reg *regs, size_t count);

#endif /* CST_REGISTERS_H */
