// SPDX-License-Identifier: MIT
/* What the registers of an ETMv4 or an ETE say of its packets. */
#include "etm4.h"

#define IDR0_TRCCCI    (1U << 7)
#define IDR0_QSUPP     (3U << 15)
#define IDR0_COMMOPT   (1U << 29)
#define IDR0_COMMTRANS (1U << 30)
#define IDR2_WFXMODE   (1U << 31)
#define CONFIGR_INSTP0 (3U << 1)
#define CONFIGR_CCI    (1U << 4)
#define CONFIGR_COND   (7U << 8)

static uint32_t reg_or(const struct source *source, const char *name,
		       uint32_t value)
{
	const struct reg *reg = source_reg(source, name);

	return reg ? reg->value : value;
}

static uint8_t version_of(const struct source *source)
{
	uint32_t devarch = reg_or(source, "TRCDEVARCH", DEFAULT_TRCDEVARCH);

	if (source->protocol == PROTOCOL_ETE)
		return (devarch >> 8 & 0xf0) | (devarch >> 16 & 0xf);
	return reg_or(source, "TRCIDR1", DEFAULT_TRCIDR1) >> 4;
}

const char *etm4_configure(const struct source *source,
			   struct etm4_config *config)
{
	uint32_t idr0 = reg_or(source, "TRCIDR0", 0),
		 idr2 = reg_or(source, "TRCIDR2", 0);
	uint32_t configr = reg_or(source, "TRCCONFIGR", 0),
		 vmid_bytes = idr2 >> 10 & 0x1f;
	uint8_t version = version_of(source);

	if (source->protocol != PROTOCOL_ETM4 &&
	    source->protocol != PROTOCOL_ETE)
		return "any protocol but ETMv4 and ETE";
	if ((idr2 & 0x1f) != sizeof(uint64_t) || strcasestr(source->core, "-M"))
		return "the trace of a 32-bit core";
	if (reg_or(source, "TRCIDR8", 0))
		return "speculative trace";
	if (configr & (CONFIGR_INSTP0 | CONFIGR_COND))
		return "trace of loads, stores or conditions";
	*config = (struct etm4_config){
		.version = version,
		.vmid_bytes = vmid_bytes == 1 || (version > 0x40 &&
						  (vmid_bytes == 2 ||
						   vmid_bytes == 4)) ?
				      vmid_bytes :
				      0,
		.context_id_bytes = (idr2 >> 5 & 0x1f) == 4 ? 4 : 0,
		.cycle_bits = 12 + (idr2 >> 25 & 0xf),
		.thread_in_vmid = source_has_thread_in_vmid(source),
		.ete = version >= 0x50,
		.cycles = configr & CONFIGR_CCI,
		.return_stack = configr & CONFIGR_RS,
		.commits_in_counts = !(idr0 & IDR0_COMMOPT) ||
				     !(idr0 & IDR0_TRCCCI),
		.has_q = idr0 & IDR0_QSUPP,
		.waits_branch = (idr2 & IDR2_WFXMODE) && version >= 0x43,
		.transactions_commit = !(idr0 & IDR0_COMMTRANS),
	};
	return NULL;
}
