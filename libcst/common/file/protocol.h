/* SPDX-License-Identifier: MIT */
/* The trace protocols, by the names that a capture has for them. */
#ifndef CST_PROTOCOL_H
#define CST_PROTOCOL_H

/* Of an ETMv4's registers. */
#define CONFIGR_VMID	 (1U << 7)
#define CONFIGR_VMIDOPT	 (1U << 15)
#define STALLCTLR_ISTALL (1U << 8)

enum protocol {
	PROTOCOL_UNKNOWN,
	PROTOCOL_ETM3,
	PROTOCOL_PTM,
	PROTOCOL_ETM4,
	PROTOCOL_ETE,
	PROTOCOL_STM,
	PROTOCOL_ITM,
};

const char *protocol_name(enum protocol protocol);
enum protocol protocol_named(const char *name);

#endif /* CST_PROTOCOL_H */
