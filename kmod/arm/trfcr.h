/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From Armv8.4 on, a CPU lets nothing be traced that TRFCR does not allow.
 * These run on that CPU.
 */
#ifndef CST_TRFCR_H
#define CST_TRFCR_H

#include <linux/cst.h>
#include <linux/types.h>

#ifdef CONFIG_ARM64
#include <asm/cpufeature.h>
#include <asm/virt.h>

/* Arm DDI 0487, TRFCR_EL1 and TRFCR_EL2. Linux's names change with its version. */
#define TRFCR_REGISTER	 sys_reg(3, 0, 1, 2, 1)
#define TRFCR_E0TRE	 BIT(0)
#define TRFCR_E1TRE	 BIT(1)
#define TRFCR_CX	 BIT(3)
#define TRFCR_TS_VIRTUAL BIT(5)
/* In ID_AA64DFR0_EL1. */
#define TRACEFILT_SHIFT 40

static inline bool cst_trfcr_present(void)
{
	return cpuid_feature_extract_unsigned_field(read_sysreg(id_aa64dfr0_el1),
						    TRACEFILT_SHIFT);
}

static inline u64 cst_trfcr_read(void)
{
	return cst_trfcr_present() ? read_sysreg_s(TRFCR_REGISTER) : 0;
}

static inline void cst_trfcr_write(u64 value)
{
	if (!cst_trfcr_present())
		return;
	write_sysreg_s(value, TRFCR_REGISTER);
	isb();
}

/* At EL2, the name of TRFCR_EL1 reaches TRFCR_EL2. */
static inline void cst_trfcr_allow(u32 flags)
{
	u64 value = TRFCR_TS_VIRTUAL;

	if (flags & CST_SESSION_USER)
		value |= TRFCR_E0TRE;
	if (flags & CST_SESSION_KERNEL)
		value |= TRFCR_E1TRE;
	if (is_kernel_in_hyp_mode())
		value |= TRFCR_CX;
	cst_trfcr_write(value);
}

/* Hands the trace of all earlier instructions to the trace unit. */
static inline void cst_trace_barrier(void)
{
#ifdef tsb_csync
	tsb_csync();
#else
	/* TSB CSYNC, in a form that any assembler takes. */
	asm volatile("hint #18" : : : "memory");
#endif
}
#else
static inline bool cst_trfcr_present(void)
{
	return false;
}

static inline u64 cst_trfcr_read(void)
{
	return 0;
}

static inline void cst_trfcr_write(u64 value)
{
}

static inline void cst_trfcr_allow(u32 flags)
{
}

static inline void cst_trace_barrier(void)
{
}
#endif

#endif /* CST_TRFCR_H */
