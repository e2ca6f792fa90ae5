/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Part of QEMU's code generator. The call follows the load or store, so that
 * one that faults and is repeated counts once.
 */
#include "bus-hooks.h"

/* Another CPU may change vboard_bus_hooked between the two halves of an access. */
static __thread bool vboard_access_hooked;

/* A load may overwrite the register that held its address. */
static TCGv gen_vboard_keep_address(TCGv address)
{
	TCGv copy;

	vboard_access_hooked = qatomic_read(&vboard_bus_hooked);
	if (!vboard_access_hooked)
		return address;
	copy = tcg_temp_new();
	tcg_gen_mov_tl(copy, address);
	return copy;
}

static void gen_vboard_access(TCGv copy, MemOpIdx operation, bool write)
{
	if (!vboard_access_hooked)
		return;
	gen_helper_vboard_access(cpu_env, copy, tcg_constant_i32(operation),
				 tcg_constant_i32(write));
	tcg_temp_free(copy);
}
