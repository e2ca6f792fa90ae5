// SPDX-License-Identifier: GPL-2.0-only
/* What the drivers of bus probes share. */
#include <linux/math64.h>
#include <linux/time64.h>

#include "probe.h"

#define LONG_WINDOW_US	10000
#define BRIEF_WINDOW_US 1000
/* Stands in for an unknown clock when a window is given as a time. */
#define TYPICAL_CLOCK_HZ 1000000000

int cst_probe_window(struct cst_component *comp,
		     const struct cst_probe_desc *desc, bool brief, u32 min,
		     u32 max, struct cst_probe_info *info, struct cst_error *err)
{
	u32 us = desc->window_us ?: (brief ? BRIEF_WINDOW_US : LONG_WINDOW_US);
	u64 cycles = desc->window_cycles;

	if (!cycles)
		cycles = mul_u64_u32_div(info->clock_hz ?: TYPICAL_CLOCK_HZ, us,
					 USEC_PER_SEC);
	if (!desc->window_cycles && !desc->window_us)
		cycles = clamp_t(u64, cycles, min, max);
	if (cycles < min || cycles > max)
		return cst_fail(
			err, CST_CAUSE_REQUEST, comp,
			"its window goes from %u to %u cycles (%#x to %#x), not %llu",
			min, max, min, max, cycles);
	info->window_cycles = cycles;
	return 0;
}
