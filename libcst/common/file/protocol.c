// SPDX-License-Identifier: MIT
#include <strings.h>

#include "protocol.h"
#include "util.h"

static const char *const protocol_names[] = {
	[PROTOCOL_UNKNOWN] = "unknown", [PROTOCOL_ETM3] = "ETMv3",
	[PROTOCOL_PTM] = "PTM",		[PROTOCOL_ETM4] = "ETMv4",
	[PROTOCOL_ETE] = "ETE",		[PROTOCOL_STM] = "STM",
	[PROTOCOL_ITM] = "ITM",
};

const char *protocol_name(enum protocol protocol)
{
	return protocol_names[protocol];
}

enum protocol protocol_named(const char *name)
{
	enum protocol protocol = ARRAY_SIZE(protocol_names) - 1;

	while (protocol && strcasecmp(protocol_names[protocol], name) != 0)
		protocol--;
	return protocol;
}
