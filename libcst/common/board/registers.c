// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "registers.h"

/* clang-format off */
static const struct {
	/* 0 for those that all kinds have. */
	enum cst_kind kind;
	uint32_t offset;
	const char *name;
} names[] = {
	{ CST_KIND_ETM4, 0x004, "TRCPRGCTLR" }, { CST_KIND_ETM4, 0x00c, "TRCSTATR" },
	{ CST_KIND_ETM4, 0x010, "TRCCONFIGR" }, { CST_KIND_ETM4, 0x034, "TRCSYNCPR" },
	{ CST_KIND_ETM4, 0x040, "TRCTRACEIDR" }, { CST_KIND_ETM4, 0x180, "TRCIDR8" },
	{ CST_KIND_ETM4, 0x184, "TRCIDR9" }, { CST_KIND_ETM4, 0x188, "TRCIDR10" },
	{ CST_KIND_ETM4, 0x18c, "TRCIDR11" }, { CST_KIND_ETM4, 0x190, "TRCIDR12" },
	{ CST_KIND_ETM4, 0x194, "TRCIDR13" }, { CST_KIND_ETM4, 0x1e0, "TRCIDR0" },
	{ CST_KIND_ETM4, 0x1e4, "TRCIDR1" }, { CST_KIND_ETM4, 0x1e8, "TRCIDR2" },
	{ CST_KIND_ETM4, 0x1ec, "TRCIDR3" }, { CST_KIND_ETM4, 0x1f0, "TRCIDR4" },
	{ CST_KIND_ETM4, 0x1f4, "TRCIDR5" }, { CST_KIND_ETM4, 0x304, "TRCOSLSR" },
	{ CST_KIND_ETM4, 0x314, "TRCPDSR" }, { CST_KIND_ETM4, 0xfb8, "TRCAUTHSTATUS" },
	{ CST_KIND_ETM4, 0xfbc, "TRCDEVARCH" }, { CST_KIND_ETM4, 0x02c, "TRCSTALLCTLR" },
	{ CST_KIND_ETM3, 0x000, "ETMCR" }, { CST_KIND_ETM3, 0x004, "ETMCCR" },
	{ CST_KIND_ETM3, 0x010, "ETMSR" }, { CST_KIND_ETM3, 0x014, "ETMSCR" },
	{ CST_KIND_ETM3, 0x1e4, "ETMIDR" }, { CST_KIND_ETM3, 0x1e8, "ETMCCER" },
	{ CST_KIND_ETM3, 0x200, "ETMTRACEIDR" }, { CST_KIND_ETM3, 0x310, "ETMPDCR" },
	{ CST_KIND_STM, 0xe80, "STMTCSR" }, { CST_KIND_STM, 0xea0, "STMFEAT1R" },
	{ CST_KIND_STM, 0xea4, "STMFEAT2R" }, { CST_KIND_STM, 0xea8, "STMFEAT3R" },
	{ 0, 0xfb4, "LSR" }, { 0, 0xfb8, "AUTHSTATUS" }, { 0, 0xfbc, "DEVARCH" },
	{ 0, 0xfc8, "DEVID" }, { 0, 0xfcc, "DEVTYPE" }, { 0, 0xfe0, "PIDR0" },
	{ 0, 0xfe4, "PIDR1" }, { 0, 0xfe8, "PIDR2" }, { 0, 0xff0, "CIDR0" },
	{ 0, 0xff4, "CIDR1" }, { 0, 0xff8, "CIDR2" }, { 0, 0xffc, "CIDR3" },
};
/* clang-format on */

static const char *register_name(enum cst_kind kind, uint32_t offset)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].offset == offset &&
		    (!names[i].kind || names[i].kind == kind))
			return names[i].name;
	return NULL;
}

void registers_to_json(json_object *object, enum cst_kind kind,
		       const struct cst_reg *regs, size_t count)
{
	char offset[16];

	for (; count; count--, regs++) {
		snprintf(offset, sizeof(offset), "0x%03x", regs->offset);
		put_number(object, register_name(kind, regs->offset) ?: offset,
			   regs->value);
	}
}
