// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The ID registers of real cores' trace units. selftests/vboard/doc/reference.rst says where
 * each is from, and which had to be borrowed from another core.
 */
#include "etm.h"

static const struct etm_core cores[] = {
	{ "cortex-a53",
	  { 0x28000ea1, 0x4100f403, 0x00000488, 0x0d7b0004, 0x11170004,
	    0x28c7081e } },
	{ "cortex-a55",
	  { 0x28000ea1, 0x4100f422, 0x20001088, 0x0d7b0004, 0x11170004,
	    0x28c7081e } },
	{ "cortex-a57",
	  { 0x28000ea1, 0x4100f402, 0x00000488, 0x017b0004, 0x11170004,
	    0x28c7086e } },
	{ "cortex-a76",
	  { 0x28000ea1, 0x4100f423, 0x20001088, 0x017b0100, 0x11170004,
	    0x28c7081e } },
	{ "minimal",
	  { 0x08000ca1, 0x4200f410, 0x20001088, 0x007b0004, 0x11170004,
	    0x28070804 } },
};

const struct etm_core *etm_core_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(cores); i++)
		if (!strcmp(cores[i].name, name))
			return &cores[i];
	return NULL;
}
