// SPDX-License-Identifier: GPL-2.0-or-later
/* The ETM's registers, and the rules for when they may be touched. */
#include "etm.h"

#define TRCIDR0	      0x1e0
#define TRCOSLAR      0x300
#define TRCOSLSR      0x304
#define TRCPDCR	      0x310
#define TRCPDSR	      0x314
#define TRCDEVAFF0    0xfa8
#define TRCAUTHSTATUS 0xfb8
#define TRCDEVARCH    0xfbc

#define STATR_IDLE	BIT(0)
#define STATR_PMSTABLE	BIT(1)
#define OSLSR_LOCKED	BIT(1)
#define OSLSR_PRESENT	BIT(3)
#define PDCR_PU		BIT(3)
#define PDSR_POWER	BIT(0)
#define PDSR_STICKYPD	BIT(1)
#define PDSR_OSLK	BIT(5)
#define MPIDR_RES1	BIT(31)
#define DEVARCH_ETMV4_0 0x47704a13
/* Non-invasive debug is implemented in both states, and on in the non-secure. */
#define AUTHSTATUS_OFF 0x88
#define AUTHSTATUS_ON  0x8c

/* Longer than a driver can wait with interrupts off. */
#define SLOW_STOP_NS 3000000

static const struct {
	u32 first, last, writable;
} trace_registers[] = {
	{ TRCCONFIGR, TRCCONFIGR, 0x000098d8 },
	{ TRCAUXCTLR, TRCAUXCTLR, 0x000000bf },
	{ TRCEVENTCTL0R, TRCEVENTCTL0R, 0x8f8f8f8f },
	{ TRCEVENTCTL1R, TRCEVENTCTL1R, 0x0000180f },
	{ TRCSTALLCTLR, TRCSTALLCTLR, 0x0000010c },
	{ TRCTSCTLR, TRCTSCTLR, 0x0000008f },
	{ TRCSYNCPR, TRCSYNCPR, 0x0000001f },
	{ TRCCCCTLR, TRCCCCTLR, 0x00000fff },
	{ TRCBBCTLR, TRCBBCTLR, 0x0000010f },
	{ TRCTRACEIDR, TRCTRACEIDR, 0x0000007f },
	{ TRCVICTLR, TRCVICTLR, 0x007b0e8f },
	{ TRCVIIECTLR, TRCVIIECTLR, 0x000f000f },
	{ TRCVISSCTLR, TRCVISSCTLR, 0x00ff00ff },
	{ TRCSEQEVR(0), TRCSEQEVR(2), 0x00008f8f },
	{ TRCSEQRSTEVR, TRCSEQRSTEVR, 0x0000008f },
	{ TRCSEQSTR, TRCSEQSTR, 0x00000003 },
	{ TRCEXTINSELR, TRCEXTINSELR, 0x1f1f1f1f },
	{ TRCCNTRLDVR(0), TRCCNTRLDVR(1), 0x0000ffff },
	{ TRCCNTCTLR(0), TRCCNTCTLR(0), 0x00018f8f },
	{ TRCCNTCTLR(1), TRCCNTCTLR(1), 0x00038f8f },
	{ TRCCNTVR(0), TRCCNTVR(1), 0x0000ffff },
	{ TRCRSCTLR(2), TRCRSCTLR(ETM_SELECTORS - 1), 0x003700ff },
	{ TRCSSCCR0, TRCSSCCR0, 0x010f00ff },
	{ TRCSSCSR0, TRCSSCSR0, SSCSR_STATUS },
	{ TRCACVR(0), TRCACVR(ETM_COMPARATORS) - 4, 0xffffffff },
	{ TRCACATR(0), TRCACATR(ETM_COMPARATORS) - 4, 0x00007b0c },
	{ TRCCIDCVR0, TRCCIDCVR0, 0xffffffff },
	{ TRCVMIDCVR0, TRCVMIDCVR0, 0x000000ff },
	{ TRCCIDCCTLR0, TRCCIDCCTLR0, 0x0000000f },
};

/* What goes from an ID register, and from TRCCONFIGR, with an option. */
static const struct {
	u32 option, id_register, id_bits, config_bits;
} options[] = {
	{ OPTION_TIMESTAMPS, 0, 0x1f000000, CONFIGR_TS },
	{ OPTION_CYCLE_COUNTS, 0, BIT(7), CONFIGR_CCI },
	{ OPTION_RETURN_STACK, 0, BIT(9), CONFIGR_RS },
	{ OPTION_BROADCAST, 0, BIT(5), CONFIGR_BB },
	{ OPTION_CONTEXT_ID, 2, 0x000003e0, CONFIGR_CID },
	{ OPTION_CONTEXT_ID, 4, 0x0f000000, 0 },
};

/* The bits of a register that exist only if a field of an ID register is not zero. */
static const struct {
	u32 offset, bits, id_register, id_bits;
} optional_bits[] = {
	{ TRCCONFIGR, CONFIGR_RS, 0, BIT(9) },
	{ TRCCONFIGR, CONFIGR_VMIDOPT, 2, 0x60000000 },
	{ TRCSTALLCTLR, ~0U, 3, BIT(26) },
	{ TRCEVENTCTL1R, EVENTCTL1R_ATB, 5, BIT(22) },
};

static u32 implemented(const struct component *c, u32 offset, u32 value)
{
	for (size_t i = 0; i < ARRAY_SIZE(optional_bits); i++) {
		u32 id = c->core->idr[optional_bits[i].id_register];

		if (optional_bits[i].offset == offset &&
		    !(id & optional_bits[i].id_bits))
			value &= ~optional_bits[i].bits;
	}
	return value;
}

static u32 read_id(const struct component *c, unsigned int n)
{
	u32 value = c->core->idr[n];

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (c->lacks & options[i].option && options[i].id_register == n)
			value &= ~options[i].id_bits;
	return value;
}

static u32 offered_config(const struct component *c, u32 value)
{
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (!(c->lacks & options[i].option &&
		      value & options[i].config_bits))
			continue;
		violate(&c->region, "config",
			"TRCCONFIGR asks for 0x%x, which it lacks",
			options[i].config_bits);
		value &= ~options[i].config_bits;
	}
	return value;
}

static u32 writable_bits(u32 offset)
{
	/* The upper half of a TRCACATR is reserved. */
	if (offset >= TRCACATR(0) && offset % 8)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(trace_registers); i++)
		if (offset >= trace_registers[i].first &&
		    offset <= trace_registers[i].last)
			return trace_registers[i].writable;
	return 0;
}

/* The trace registers have no reset value, so they get none that is of use. */
static void etm_reset(struct component *c)
{
	struct etm *etm = to_etm(c);

	for (size_t i = 0; i < ARRAY_SIZE(trace_registers); i++)
		for (u32 offset = trace_registers[i].first;
		     offset <= trace_registers[i].last; offset += 4)
			etm->regs[offset / 4] = stale_word() &
						writable_bits(offset);
	etm->regs[TRCAUXCTLR / 4] = 0;
	etm->os_locked = true;
	etm->sticky_power_down = true;
}

static bool is_stable(const struct etm *etm)
{
	return !etm->running && !etm->settling &&
	       (!etm->slow_until_ns ||
		vboard_host_time_ns() >= etm->slow_until_ns);
}

static bool is_idle(const struct etm *etm)
{
	return is_stable(etm) && !etm->fifo.bytes;
}

/* Stopping lasts until software has seen it in progress. */
static u32 read_status(struct etm *etm)
{
	u32 value = (is_idle(etm) ? STATR_IDLE : 0) |
		    (is_stable(etm) ? STATR_PMSTABLE : 0);

	etm->settling = false;
	return value;
}

static u32 read_power_status(struct etm *etm)
{
	u32 value = PDSR_POWER | (etm->os_locked ? PDSR_OSLK : 0) |
		    (etm->sticky_power_down ? PDSR_STICKYPD : 0);

	etm->sticky_power_down = false;
	return value;
}

static u32 read_trace_register(struct etm *etm, u32 offset)
{
	bool moves = offset == TRCVICTLR || offset == TRCSEQSTR ||
		     offset == TRCCNTVR(0) || offset == TRCCNTVR(1) ||
		     offset == TRCSSCSR0;
	/* TRCCONFIGR has a RES1 bit there, and TRCSSCSR its INST bit. */
	bool bit0_set = offset == TRCCONFIGR || offset == TRCSSCSR0;
	u32 value = writable_bits(offset) ? etm_reg(etm, offset) | bit0_set : 0;

	if (moves && !is_stable(etm))
		violate(&etm->c.region, "read",
			"0x%03x read without TRCSTATR.PMSTABLE", offset);
	/* The bits of an option that is not implemented are RES0. */
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (offset == TRCCONFIGR && etm->c.lacks & options[i].option)
			value &= ~options[i].config_bits;
	return implemented(&etm->c, offset, value);
}

static u32 etm_read(struct component *c, u32 offset)
{
	struct etm *etm = to_etm(c);

	switch (offset) {
	case TRCPRGCTLR:
		return etm->enable;
	case TRCSTATR:
		return read_status(etm);
	case TRCIDR0 ... TRCIDR0 + sizeof(c->core->idr) - 4:
		return read_id(c, (offset - TRCIDR0) / 4);
	case TRCOSLSR:
		return OSLSR_PRESENT | (etm->os_locked ? OSLSR_LOCKED : 0);
	case TRCPDCR:
		return etm->power_up ? PDCR_PU : 0;
	case TRCPDSR:
		return read_power_status(etm);
	case TRCDEVAFF0:
		return MPIDR_RES1 | board.machine.mpidr[c->cpu];
	case TRCAUTHSTATUS:
		return board.settings.niden ? AUTHSTATUS_ON : AUTHSTATUS_OFF;
	case TRCDEVARCH:
		/* Its revision is the minor version in TRCIDR1. */
		return DEVARCH_ETMV4_0 | field(c->core->idr[1], 4, 4) << 16;
	default:
		return read_trace_register(etm, offset);
	}
}

static void start(struct etm *etm)
{
	if (!is_idle(etm))
		violate(&etm->c.region, "order",
			"enabled again without TRCSTATR.IDLE");
	/* Without stall control there is no such register to program. */
	if (!implemented(&etm->c, TRCSTALLCTLR, ~0U)) {
		etm->regs[TRCSTALLCTLR / 4] = 0;
		etm->written[TRCSTALLCTLR / 4] = true;
	}
	etm_check_programming(etm);
	etm_filter_prepare(etm);
	etm->running = true;
	etm->settling = false;
	etm_trace_start(etm);
}

static void stop(struct etm *etm)
{
	etm->running = false;
	etm->settling = true;
	etm->slow_until_ns = 0;
	if (etm->c.slow_stops) {
		etm->c.slow_stops--;
		etm->slow_until_ns = vboard_host_time_ns() + SLOW_STOP_NS;
	}
	etm_trace_flush(&etm->c);
	link_leave(&etm->c);
}

/* The OS lock stops it too, which lets software restore TRCPRGCTLR first. */
static void etm_resume(struct component *c)
{
	struct etm *etm = to_etm(c);
	bool run = etm->enable && !etm->os_locked && board.settings.niden;

	if (run != etm->running) {
		if (run)
			start(etm);
		else
			stop(etm);
		cpu_update_watch();
	}
	if (!run && etm->fifo.bytes)
		etm_trace_flush(c);
}

static void write_trace_register(struct etm *etm, u32 offset, u32 value)
{
	u32 writable = writable_bits(offset);

	if (!writable)
		return;
	if (!is_idle(etm)) {
		violate(&etm->c.region, "enabled",
			"write to 0x%03x without TRCSTATR.IDLE", offset);
		return;
	}
	if (offset == TRCCONFIGR)
		value = offered_config(&etm->c, value);
	if (implemented(&etm->c, offset, value) != value)
		violate(&etm->c.region, "config",
			"0x%03x gets 0x%x, which a %s lacks", offset, value,
			etm->c.core->name);
	etm->regs[offset / 4] = implemented(&etm->c, offset, value) & writable;
	etm->written[offset / 4] = true;
}

static void etm_write(struct component *c, u32 offset, u32 value)
{
	struct etm *etm = to_etm(c);

	if (offset == TRCPRGCTLR)
		etm->enable = value & 1;
	else if (offset == TRCOSLAR)
		etm->os_locked = value & 1;
	else if (offset == TRCPDCR)
		etm->power_up = value & PDCR_PU;
	else
		write_trace_register(etm, offset, value);
}

static bool etm_enabled(struct component *c)
{
	return to_etm(c)->enable;
}

static bool etm_running(struct component *c)
{
	return to_etm(c)->running;
}

static bool etm_os_locked(struct component *c)
{
	return to_etm(c)->os_locked;
}

static bool etm_requests_power(struct component *c)
{
	return to_etm(c)->power_up;
}

static const struct trace_unit_ops etm_ops = {
	.running = etm_running,
	.os_locked = etm_os_locked,
	.requests_power = etm_requests_power,
	.event = etm_event,
	.cpu_stops = etm_cpu_stops,
};

static const struct status_bit etm_status_bits[] = {
	{ "IDLE", TRCSTATR, STATR_IDLE, false },
	{ "PMSTABLE", TRCSTATR, STATR_PMSTABLE, false },
	{ "OSLK", TRCOSLSR, OSLSR_LOCKED, true },
	{},
};

const struct model etm_model = {
	/* Linux's driver does that in every probe, and again when it counts. */
	.excused_offset = TRCOSLAR,
	.name = "etm",
	.state_bytes = sizeof(struct etm),
	.part = 0x95d,
	.devtype = 0x13,
	.status_bits = etm_status_bits,
	.trace_unit = &etm_ops,
	.reset = etm_reset,
	.read = etm_read,
	.write = etm_write,
	.enabled = etm_enabled,
	.flush = etm_answer_flush,
	.resume = etm_resume,
};
