// SPDX-License-Identifier: GPL-2.0-or-later
/* The registers of a PTM or ETMv3, and the rules for when they may be touched. */
#include "ptm.h"

#define ETMCCR	      0x004
#define ETMSR	      0x010
#define ETMSCR	      0x014
#define ETMIDR	      0x1e4
#define ETMCCER	      0x1e8
#define ETMOSLAR      0x300
#define ETMOSLSR      0x304
#define ETMPDCR	      0x310
#define ETMPDSR	      0x314
#define ETMAUTHSTATUS 0xfb8

#define SR_OVERFLOW	  BIT(0)
#define SR_PROGRAM	  BIT(1)
#define SR_STARTED	  BIT(2)
#define SR_TRIGGERED	  BIT(3)
#define CCR_CONTEXT_IDS	  (3 << 24)
#define CCER_TIMESTAMPS	  BIT(22)
#define CCER_RETURN_STACK BIT(23)
#define OSLAR_KEY	  0xc5acce55
#define OSLSR_LOCKED	  BIT(1)
#define OSLSR_PRESENT	  BIT(3)
#define PDCR_PU		  BIT(3)
#define PDSR_POWER	  BIT(0)
#define PDSR_STICKYPD	  BIT(1)
#define PDSR_OSLK	  BIT(5)
#define AUTHSTATUS_OFF	  0x88
#define AUTHSTATUS_ON	  0x8c
#define EVENT_BITS	  0x1ffff

/* A PTM's, then an ETMv3's. The IDs are those in snapshots of Arm's TC2. */
static const struct identity {
	u32 ccr, scr, idr, ccer, cr_bits;
} identities[] = {
	{ 0x8d294004, 0x00000000, 0x411cf312, 0x34c01ac2, 0x7000d501 },
	{ 0x8d014024, 0x0002000c, 0x410cf250, 0x344008f2, 0x5023fd71 },
};

static const struct {
	u32 first, last, writable;
} trace_registers[] = {
	{ ETMTRIGGER, ETMTRIGGER, EVENT_BITS },
	{ ETMTSSCR, ETMTSSCR, 0x00ff00ff },
	{ ETMTECR2, ETMTECR2, 0x000000ff },
	{ ETMTEEVR, ETMTEEVR, EVENT_BITS },
	{ ETMTECR1, ETMTECR1, 0x0300000f },
	{ ETMACVR(0), ETMACVR(PTM_COMPARATORS - 1), 0xffffffff },
	{ ETMACTR(0), ETMACTR(PTM_COMPARATORS - 1), 0x0000ff1f },
	/* Counters; then the sequencer and outputs, which only keep what is written. */
	{ 0x140, 0x1a4, EVENT_BITS },
	{ ETMCIDCVR, ETMCIDCVR, 0xffffffff },
	{ ETMCIDCMR, ETMCIDCMR, 0xffffffff },
	{ ETMSYNCFR, ETMSYNCFR, 0x00000fff },
	{ ETMTSEVR, ETMTSEVR, EVENT_BITS },
	{ ETMTRACEIDR, ETMTRACEIDR, 0x0000007f },
	{ ETMVMIDCVR, ETMVMIDCVR, 0x000000ff },
};

static const struct identity *identity(const struct ptm *ptm)
{
	return &identities[is_etm3(ptm)];
}

static u32 if_lacking(const struct ptm *ptm, u32 option, u32 bits)
{
	return ptm->c.lacks & option ? bits : 0;
}

static u32 writable_bits(const struct ptm *ptm, u32 offset)
{
	if (offset == ETMTECR2 && !is_etm3(ptm))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(trace_registers); i++)
		if (offset >= trace_registers[i].first &&
		    offset <= trace_registers[i].last)
			return trace_registers[i].writable;
	return 0;
}

static void ptm_reset(struct component *c)
{
	struct ptm *ptm = to_ptm(c);

	for (u32 i = 0; i < PTM_REGISTERS; i++)
		ptm->regs[i] = stale_word() & writable_bits(ptm, 4 * i);
	ptm->regs[ETMCR / 4] = CR_POWER_DOWN | CR_PROGRAM;
	ptm->regs[ETMSYNCFR / 4] = 0x400;
	/* Linux's driver never writes it. */
	ptm->regs[ETMTECR2 / 4] = 0;
	ptm->os_locked = true;
	ptm->sticky_power_down = true;
}

static bool is_programmable(const struct ptm *ptm)
{
	return ptm_reg(ptm, ETMCR) & CR_PROGRAM && !ptm->settling &&
	       !ptm->fifo.bytes;
}

/* Stopping lasts until software has seen it in progress. */
static u32 read_status(struct ptm *ptm)
{
	u32 value = (ptm->flow.after_overflow ? SR_OVERFLOW : 0) |
		    (is_programmable(ptm) ? SR_PROGRAM : 0) |
		    (ptm->started ? SR_STARTED : 0) |
		    (ptm->triggered ? SR_TRIGGERED : 0);

	ptm->settling = false;
	return value;
}

static u32 read_power_status(struct ptm *ptm)
{
	u32 value = PDSR_POWER | (ptm->os_locked ? PDSR_OSLK : 0) |
		    (ptm->sticky_power_down ? PDSR_STICKYPD : 0);

	ptm->sticky_power_down = false;
	return value;
}

static u32 ptm_read(struct component *c, u32 offset)
{
	struct ptm *ptm = to_ptm(c);

	switch (offset) {
	case ETMCCR:
		return identity(ptm)->ccr &
		       ~if_lacking(ptm, OPTION_CONTEXT_ID, CCR_CONTEXT_IDS);
	case ETMSR:
		return read_status(ptm);
	case ETMSCR:
		return identity(ptm)->scr;
	case ETMIDR:
		return identity(ptm)->idr;
	case ETMCCER:
		return identity(ptm)->ccer &
		       ~if_lacking(ptm, OPTION_TIMESTAMPS, CCER_TIMESTAMPS) &
		       ~if_lacking(ptm, OPTION_RETURN_STACK, CCER_RETURN_STACK);
	case ETMOSLSR:
		return OSLSR_PRESENT | (ptm->os_locked ? OSLSR_LOCKED : 0);
	case ETMPDCR:
		return ptm->power_up ? PDCR_PU : 0;
	case ETMPDSR:
		return read_power_status(ptm);
	case ETMAUTHSTATUS:
		return board.settings.niden ? AUTHSTATUS_ON : AUTHSTATUS_OFF;
	default:
		return offset / 4 < PTM_REGISTERS ? ptm_reg(ptm, offset) : 0;
	}
}

/* Software finds out about some options by setting their bits and reading back. */
static void write_control(struct ptm *ptm, u32 value)
{
	u32 old = ptm_reg(ptm, ETMCR);

	value &= identity(ptm)->cr_bits &
		 ~if_lacking(ptm, OPTION_TIMESTAMPS, CR_TIMESTAMPS) &
		 ~if_lacking(ptm, OPTION_CYCLE_COUNTS, CR_CYCLE_ACCURATE) &
		 ~if_lacking(ptm, OPTION_RETURN_STACK, CR_RETURN_STACK) &
		 ~if_lacking(ptm, OPTION_BROADCAST, CR_BROADCAST) &
		 ~if_lacking(ptm, OPTION_CONTEXT_ID, CR_CONTEXT_ID);
	if ((value ^ old) & ~(CR_PROGRAM | CR_POWER_DOWN) &&
	    !is_programmable(ptm))
		violate(&ptm->c.region, "enabled",
			"ETMCR changed without ETMSR.ProgBit");
	if (value & ~old & CR_POWER_DOWN && !is_programmable(ptm))
		violate(&ptm->c.region, "order",
			"powered down without ETMSR.ProgBit");
	if (value & ~old & CR_PROGRAM)
		ptm->settling = true;
	if (value & CR_POWER_DOWN)
		ptm->flow.after_overflow = false;

	ptm->regs[ETMCR / 4] = value;
}

static void write_trace_register(struct ptm *ptm, u32 offset, u32 value)
{
	u32 writable = writable_bits(ptm, offset);

	if (!writable && offset != ETMSR)
		return;
	if (ptm_reg(ptm, ETMCR) & CR_POWER_DOWN) {
		violate(&ptm->c.region, "order",
			"write to 0x%03x with ETMCR.PowerDown set", offset);
	} else if (!is_programmable(ptm)) {
		violate(&ptm->c.region, "enabled",
			"write to 0x%03x without ETMSR.ProgBit", offset);
	} else if (offset == ETMSR) {
		ptm->started = value & SR_STARTED;
		ptm->triggered = value & SR_TRIGGERED;
	} else {
		ptm->regs[offset / 4] = value & writable;
		ptm->written[offset / 4] = true;
		/* New programming clears the state that the old left. */
		ptm->triggered &= offset != ETMTRIGGER;
		ptm->started &= offset != ETMTSSCR;
	}
}

static void ptm_write(struct component *c, u32 offset, u32 value)
{
	struct ptm *ptm = to_ptm(c);

	if (offset == ETMCR)
		write_control(ptm, value);
	else if (offset == ETMOSLAR)
		ptm->os_locked = value == OSLAR_KEY;
	else if (offset == ETMPDCR)
		ptm->power_up = value & PDCR_PU;
	else
		write_trace_register(ptm, offset, value);
}

static bool ptm_enabled(struct component *c)
{
	return !(ptm_reg(to_ptm(c), ETMCR) & (CR_POWER_DOWN | CR_PROGRAM));
}

static void ptm_resume(struct component *c)
{
	struct ptm *ptm = to_ptm(c);
	bool run = ptm_enabled(c) && !ptm->os_locked && board.settings.niden;

	if (run != ptm->running) {
		ptm->running = run;
		if (run) {
			ptm_check_programming(ptm);
			ptm_trace_start(ptm);
		} else {
			ptm_trace_flush(c);
			link_leave(c);
		}
		cpu_update_watch();
	}
	if (!run && ptm->fifo.bytes)
		ptm_trace_flush(c);
}

static bool ptm_running(struct component *c)
{
	return to_ptm(c)->running;
}

static bool ptm_os_locked(struct component *c)
{
	return to_ptm(c)->os_locked;
}

static bool ptm_requests_power(struct component *c)
{
	return to_ptm(c)->power_up;
}

static const struct trace_unit_ops ptm_ops = {
	.running = ptm_running,
	.os_locked = ptm_os_locked,
	.requests_power = ptm_requests_power,
	.event = ptm_event,
	.cpu_stops = ptm_cpu_stops,
};

static const struct status_bit ptm_status_bits[] = {
	{ "ProgBit", ETMSR, SR_PROGRAM, false },
	{ "OSLK", ETMOSLSR, OSLSR_LOCKED, true },
	{},
};

/* Linux's driver writes ETMOSLAR under the lock in every probe. */
#define PTM_MODEL(model_name, model_part)                                     \
	{                                                                     \
		.name = (model_name), .state_bytes = sizeof(struct ptm),      \
		.part = (model_part), .devtype = 0x13,                        \
		.status_bits = ptm_status_bits, .excused_offset = ETMOSLAR,   \
		.trace_unit = &ptm_ops, .reset = ptm_reset, .read = ptm_read, \
		.write = ptm_write, .enabled = ptm_enabled,                   \
		.flush = ptm_trace_flush, .resume = ptm_resume,               \
	}

const struct model ptm_model = PTM_MODEL("ptm", 0x95f);
const struct model etm3_model = PTM_MODEL("etm3", 0x956);
