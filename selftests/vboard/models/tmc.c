// SPDX-License-Identifier: GPL-2.0-or-later
/* The TMC's registers, in its ETB, ETF and ETR configurations. */
#include "tmc.h"
#include "tree.h"

#define RSZ	   0x004
#define STS	   0x00c
#define RRD	   0x010
#define RRP	   0x014
#define RWP	   0x018
#define TRG	   0x01c
#define CTL	   0x020
#define RWD	   0x024
#define MODE	   0x028
#define LBUFLEVEL  0x02c
#define CBUFLEVEL  0x030
#define BUFWM	   0x034
#define RRPHI	   0x038
#define RWPHI	   0x03c
#define AXICTL	   0x110
#define DBALO	   0x118
#define DBAHI	   0x11c
#define FFSR	   0x300
#define FFCR	   0x304
#define PSCR	   0x308
#define AUTHSTATUS 0xfb8
#define DEVID	   0xfc8

#define STS_FULL       BIT(0)
#define STS_TRIGGERED  BIT(1)
#define STS_TMCREADY   BIT(2)
#define STS_FTEMPTY    BIT(3)
#define STS_EMPTY      BIT(4)
#define STS_MEMERR     BIT(5)
#define FFSR_FLINPROG  BIT(0)
#define FFSR_FTSTOPPED BIT(1)
#define FFCR_BITS      0x3773
#define AXICTL_BITS    0xfbf

/* Bits 7:6 are the configuration, and bits 13:11 an ETR's write buffer of 8. */
#define DEVID_ETB	     0x0000
#define DEVID_ETR	     0x1840
#define DEVID_ETF	     0x0080
#define DEVID_MEMWIDTH_SHIFT 8
/* Invasive debug is allowed in the non-secure state only, and there if DBGEN is high. */
#define AUTHSTATUS_ETR 0x22

static void tmc_describe(struct component *c, int node)
{
	if (c->memory_bits < 32 || c->memory_bits > 8 * MAX_WORD_BYTES ||
	    c->memory_bits & (c->memory_bits - 1))
		refuse_node(node, "vboard,memory-bits is 32, 64, 128 or 256");
}

static void tmc_reset(struct component *c)
{
	to_tmc(c)->rsz = c->ram_bytes / 4;
	for (u32 i = 0; i < c->ram_bytes / 4; i++)
		((u32 *)c->ram)[i] = stale_word();
}

static bool is_full(const struct tmc *tmc)
{
	if (tmc->mode == TMC_CIRCULAR)
		return tmc->wrapped;
	return tmc->level_bytes / 4 + tmc->bufwm >= tmc->rsz;
}

static u32 status(const struct tmc *tmc)
{
	bool empty = !tmc->level_bytes && !tmc->formatter.used &&
		     !tmc->word_used;

	return (is_full(tmc) ? STS_FULL : 0) |
	       (tmc->trigger == TMC_TRIGGER_DONE ? STS_TRIGGERED : 0) |
	       (tmc->state != TMC_RUNNING ? STS_TMCREADY | STS_FTEMPTY : 0) |
	       (tmc->state != TMC_DISABLED && empty ? STS_EMPTY : 0) |
	       (tmc->memory_error ? STS_MEMERR : 0);
}

static u32 read_pointer(struct tmc *tmc, u32 offset)
{
	u64 pointer = offset == RRP || offset == RRPHI ? tmc->rrp : tmc->rwp;

	if (tmc->state != TMC_DISABLED && tmc->mode != TMC_SOFTWARE_FIFO &&
	    (tmc->state != TMC_STOPPED || tmc->mode != TMC_CIRCULAR))
		violate(&tmc->c.region, "read",
			"pointer 0x%03x read during capture", offset);
	return offset >= RRPHI ? pointer >> 32 : pointer;
}

/* These two reads change state, so the lock guards them as it does writes. */
static u32 read_and_consume(struct tmc *tmc, u32 offset)
{
	u32 peak_words = tmc->peak_bytes / 4;

	if (tmc->c.locked) {
		violate(&tmc->c.region, "locked", "read of 0x%03x", offset);
		return offset == RRD ? RRD_NO_DATA : 0;
	}
	if (offset == RRD)
		return tmc_read_data(tmc);
	if (tmc->state != TMC_DISABLED)
		tmc->peak_bytes = tmc->level_bytes;
	return peak_words;
}

static u32 device_id(const struct tmc *tmc)
{
	u32 width = __builtin_ctz(tmc->c.memory_bits / 8)
		    << DEVID_MEMWIDTH_SHIFT;

	if (tmc_is_etr(tmc))
		return DEVID_ETR | width;
	return (tmc->c.model == &etf_model ? DEVID_ETF : DEVID_ETB) | width;
}

static u32 read_register(struct tmc *tmc, u32 offset)
{
	switch (offset) {
	case RSZ:
		return tmc->rsz;
	case STS:
		return status(tmc);
	case RRD:
	case LBUFLEVEL:
		return read_and_consume(tmc, offset);
	case RRP:
	case RWP:
	case RRPHI:
	case RWPHI:
		return read_pointer(tmc, offset);
	case TRG:
		return tmc->trg;
	case CTL:
		return tmc->state != TMC_DISABLED;
	case MODE:
		return tmc->mode;
	case CBUFLEVEL:
		return tmc->level_bytes / 4;
	case BUFWM:
		return tmc->bufwm;
	case AXICTL:
		return tmc->axictl;
	case DBALO:
		return tmc->dba;
	case DBAHI:
		return tmc->dba >> 32;
	case FFSR:
		if (tmc->state != TMC_RUNNING)
			return FFSR_FTSTOPPED;
		return tmc->flushing || tmc->ffcr & FFCR_FLUSHMAN;
	case FFCR:
		return tmc->ffcr;
	case PSCR:
		return tmc->pscr;
	case AUTHSTATUS:
		return tmc_is_etr(tmc) ? AUTHSTATUS_ETR | board.settings.dbgen :
					 0;
	case DEVID:
		return device_id(tmc);
	default:
		return 0;
	}
}

/* A manual flush lasts until software has seen it in progress. */
static u32 tmc_read(struct component *c, u32 offset)
{
	struct tmc *tmc = to_tmc(c);
	u32 value = read_register(tmc, offset);

	if (tmc->ffcr & FFCR_FLUSHMAN)
		tmc->flushing = true;
	return value;
}

static void write_ffcr(struct tmc *tmc, u32 value)
{
	u32 fixed = tmc->state == TMC_DISABLED ? 0 : FFCR_ENFT | FFCR_ENTI;
	u32 changed = tmc->ffcr ^ value;

	if (changed & fixed)
		violate(&tmc->c.region, "enabled",
			"FFCR.EnFt or EnTI changed while not disabled");
	if (tmc->state != TMC_RUNNING)
		value &= ~FFCR_FLUSHMAN;
	else if (value & FFCR_FLUSHMAN && value & changed & FFCR_STOPONFL)
		violate(&tmc->c.region, "order",
			"StopOnFl must be set in a write before FlushMan");
	tmc->ffcr = (value & FFCR_BITS & ~fixed) |
		    (tmc->ffcr & (fixed | FFCR_FLUSHMAN));
}

static void set_low(u64 *address, u32 value)
{
	*address = (*address & ~0xffffffffULL) | value;
}

/* Addresses have 40 bits. */
static void set_high(u64 *address, u32 value)
{
	*address = (u32)*address | (u64)field(value, 0, 8) << 32;
}

static void configure_etr(struct tmc *tmc, u32 offset, u32 value)
{
	if (offset == RSZ)
		tmc->rsz = field(value, 0, 31);
	else if (offset == AXICTL)
		tmc->axictl = value & AXICTL_BITS;
	else if (offset == DBALO)
		set_low(&tmc->dba, value);
	else if (offset == DBAHI)
		set_high(&tmc->dba, value);
	else if (offset == RRPHI)
		set_high(&tmc->rrp, value);
	else if (offset == RWPHI)
		set_high(&tmc->rwp, value);
}

static void configure(struct tmc *tmc, u32 offset, u32 value)
{
	/* Pointers and counts are only as wide as the TMC's own RAM needs. */
	u32 byte_mask = tmc_is_etr(tmc) ? ~0U : tmc->c.ram_bytes - 1;
	u32 word_mask = tmc_is_etr(tmc) ? ~0U : byte_mask / 4;

	if (offset == RRP || offset == RWP) {
		if (value % tmc_word_bytes(tmc))
			violate(&tmc->c.region, "config",
				"pointer 0x%x is inside a frame or a memory word",
				value);
		set_low(offset == RRP ? &tmc->rrp : &tmc->rwp,
			value & byte_mask & -tmc_word_bytes(tmc));
	} else if (offset == TRG) {
		tmc->trg = value & word_mask;
	} else if (offset == RWD) {
		tmc_write_data(tmc, value);
	} else if (offset == MODE) {
		tmc->mode = field(value, 0, 2);
	} else if (offset == BUFWM) {
		tmc->bufwm = value & word_mask;
	} else if (offset == PSCR) {
		tmc->pscr = field(value, 0, 5);
	} else if (tmc_is_etr(tmc)) {
		configure_etr(tmc, offset, value);
	}
}

static void tmc_write(struct component *c, u32 offset, u32 value)
{
	struct tmc *tmc = to_tmc(c);

	if (offset == FFCR)
		write_ffcr(tmc, value);
	else if (offset == CTL && !(value & 1))
		tmc_disable(tmc);
	else if (offset == CTL && tmc->state == TMC_DISABLED)
		tmc_start(tmc);
	else if (tmc->state == TMC_DISABLED)
		configure(tmc, offset, value);
	else if (offset != CTL)
		violate(&c->region, "enabled",
			"write to 0x%03x while not disabled", offset);
}

static bool tmc_enabled(struct component *c)
{
	return to_tmc(c)->state != TMC_DISABLED;
}

static void tmc_leave_running(struct component *c)
{
	struct tmc *tmc = to_tmc(c);

	tmc->mode = TMC_CIRCULAR;
	tmc->ffcr = FFCR_ENFT | FFCR_ENTI;
	if (tmc_is_etr(tmc)) {
		tmc->dba = board.machine.ram_address + RESERVED_RAM_OFFSET;
		tmc->rsz = RESERVED_RAM_BYTES / 4;
		tmc->axictl = AXICTL_NON_SECURE;
		tmc->abandoned = true;
	}
	tmc_start(tmc);
}

static const struct status_bit tmc_status_bits[] = {
	{ "TMCReady", STS, STS_TMCREADY, false },
	{ "FtEmpty", STS, STS_FTEMPTY, false },
	{ "Empty", STS, STS_EMPTY, false },
	{ "MemErr", STS, STS_MEMERR, true },
	{ "FlushMan", FFCR, FFCR_FLUSHMAN, true },
	{ "FlInProg", FFSR, FFSR_FLINPROG, true },
	{ "FtStopped", FFSR, FFSR_FTSTOPPED, false },
	{},
};

#define TMC_MODEL(model_name, model_devtype)                                  \
	{                                                                     \
		.name = (model_name), .state_bytes = sizeof(struct tmc),      \
		.part = 0x961, .devtype = (model_devtype),                    \
		.status_bits = tmc_status_bits, .describe = tmc_describe,     \
		.reset = tmc_reset, .read = tmc_read, .write = tmc_write,     \
		.enabled = tmc_enabled, .leave_running = tmc_leave_running,   \
		.ready = tmc_ready, .accept = tmc_accept, .flush = tmc_flush, \
		.trigger = tmc_trigger, .resume = tmc_resume,                 \
		.leads_to_sink = tmc_leads_to_sink,                           \
	}

const struct model etb_model = TMC_MODEL("etb", 0x21);
const struct model etf_model = TMC_MODEL("etf", 0x32);
const struct model etr_model = TMC_MODEL("etr", 0x21);
