// SPDX-License-Identifier: MIT
/* What the number of an exception means. */
#include "engine.h"

/* The number of an SVC's exception in the A and R profiles, for ETMv4 and for its elders. */
#define ETM4_SYSTEM_CALL 2
#define ETM3_SYSTEM_CALL 10
/* In each protocol. */
#define EXCEPTION_IRQ 14
#define EXCEPTION_FIQ 15

/* The TYPE of an ETMv4's or ETE's exception packet, in the A and R profiles. */
const char *exception_name(const struct source *source, uint64_t number)
{
	static const char *const names[] = {
		[0] = "reset",
		[1] = "debug halt",
		[2] = "call",
		[3] = "trap",
		[4] = "system error",
		[6] = "instruction debug",
		[7] = "data debug",
		[10] = "alignment",
		[11] = "instruction fault",
		[12] = "data fault",
		[14] = "IRQ",
		[15] = "FIQ",
	};

	if ((source->protocol != PROTOCOL_ETM4 &&
	     source->protocol != PROTOCOL_ETE) ||
	    strcasestr(source->core, "-M") || number >= ARRAY_SIZE(names))
		return NULL;
	return names[number];
}

bool exception_is_system_call(const struct source *source, uint64_t number)
{
	return !strcasestr(source->core, "-M") &&
	       number == (source->protocol >= PROTOCOL_ETM4 ? ETM4_SYSTEM_CALL :
							      ETM3_SYSTEM_CALL);
}

bool exception_is_interrupt(uint64_t number)
{
	return number == EXCEPTION_IRQ || number == EXCEPTION_FIQ;
}
