// SPDX-License-Identifier: GPL-2.0-or-later
/* The TBR's registers. */
#include "tbr.h"

#define RAMSZ	      0x004
#define FIFOSZ	      0x008
#define STAT	      0x00c
#define RAMRDAT	      0x010
#define RAMRPTR	      0x014
#define RAMWPTR	      0x018
#define TRGCNT	      0x01c
#define CTRL	      0x020
#define RAMWDAT	      0x024
#define OUTLVL	      0x100
#define SICTRL	      0x104
#define IDPERIOD      0x108
#define SEQCNTL	      0x10c
#define EOI	      0x120
#define IRQSTATUS_RAW 0x124
#define IRQSTATUS     0x128
#define IRQENABLE_SET 0x12c
#define IRQENABLE_CLR 0x130
#define OPSTAT	      0x300
#define OPCTRL	      0x304
#define AUTHSTAT      0xfb8
#define DEVID	      0xfc8
#define DEVTYPE	      0xfcc
#define PERIPHID4     0xfd0
#define PERIPHID0     0xfe0
#define COMPID0	      0xff0

#define STAT_WRAPPED	    BIT(0)
#define STAT_TRIGGERED	    BIT(1)
#define STAT_CAPTURE_DONE   BIT(2)
#define STAT_FORMAT_DONE    BIT(3)
#define STAT_DRAIN_DONE	    BIT(4)
#define STAT_RESETTING	    BIT(6)
#define CTRL_RESET	    BIT(2)
#define CTRL_BITS	    0x1b
#define IRQ_BITS	    0x3
#define OPSTAT_FLUSHING	    BIT(0)
#define OPSTAT_HALTED	    BIT(1)
#define OPCTRL_BITS	    0xb773
#define OPCTRL_REQUEST_SYNC BIT(17)

#define CLAIM_ALL	   0xf
#define SMALLEST_RAM_BYTES 2048
#define PERIPHID	   0x00197edf
#define COMPID		   0xb105900d
#define DEVTYPE_BUFFER	   0x21
#define REVISION_K3	   0x10
#define REVISION_K2	   0x11

static void reset_registers(struct component *c)
{
	struct tbr *tbr = to_tbr(c);

	*tbr = (struct tbr){
		.c = *c,
		.outlvl = 0x3f,
		.sictrl = 0x20,
		.idperiod = 8,
		.seqcntl = 0x006f0000,
		.opctrl = 0x200,
	};
}

static void tbr_reset(struct component *c)
{
	reset_registers(c);
	for (u32 i = 0; i < c->ram_bytes / 4; i++)
		((u32 *)c->ram)[i] = stale_word();
}

static bool is_k2(const struct tbr *tbr)
{
	return tbr->c.model == &k2_tbr_model;
}

/* Nothing drains. TI's two drivers read bit 4 in opposite senses. */
static u32 status(const struct tbr *tbr)
{
	u32 done = STAT_CAPTURE_DONE | STAT_FORMAT_DONE;

	return (tbr->wrapped ? STAT_WRAPPED : 0) |
	       (tbr->triggered ? STAT_TRIGGERED : 0) |
	       (tbr->state != TBR_RUNNING ? done : 0) |
	       (is_k2(tbr) ? 0 : STAT_DRAIN_DONE) |
	       (tbr->resetting ? STAT_RESETTING : 0);
}

static u32 read_data(struct tbr *tbr)
{
	struct component *c = &tbr->c;
	u32 word;

	if (c->locked) {
		violate(&c->region, "locked", "read of RAMRDAT");
		return 0;
	}
	if (tbr->state != TBR_DISABLED) {
		violate(&c->region, "read", "RAMRDAT read while enabled");
		return 0;
	}
	if (tbr->rptr == tbr_words(tbr)) {
		violate(&c->region, "read", "RAMRDAT read past the end of RAM");
		return 0;
	}
	word = ((u32 *)c->ram)[tbr->rptr++];
	/* dsptop does not count on this. */
	if (!is_k2(tbr))
		tbr->rptr %= tbr_words(tbr);
	return word;
}

static u32 read_identity(struct tbr *tbr, u32 offset)
{
	switch (offset) {
	case AUTHSTAT:
	case PERIPHID4 ... PERIPHID4 + 12:
		return 0;
	case DEVID:
		return is_k2(tbr) ? REVISION_K2 : REVISION_K3;
	case DEVTYPE:
		return DEVTYPE_BUFFER;
	case PERIPHID0 ... PERIPHID0 + 12:
		return field(PERIPHID, (offset - PERIPHID0) * 2, 8);
	case COMPID0 ... COMPID0 + 12:
		return field(COMPID, (offset - COMPID0) * 2, 8);
	default:
		violate(&tbr->c.region, "unknown", "read of 0x%03x", offset);
		return 0;
	}
}

/* Those that software sets only while it is disabled. */
static u32 *configuration(struct tbr *tbr, u32 offset, u32 *bits)
{
	const struct {
		u32 offset, *value, bits;
	} registers[] = {
		{ RAMRPTR, &tbr->rptr, tbr_words(tbr) - 1 },
		{ RAMWPTR, &tbr->wptr, tbr_words(tbr) - 1 },
		{ TRGCNT, &tbr->trgcnt, 0x1fff },
		{ OUTLVL, &tbr->outlvl, 0xffff },
		{ SICTRL, &tbr->sictrl, 0x30 },
		{ IDPERIOD, &tbr->idperiod, 0x3ff },
		{ SEQCNTL, &tbr->seqcntl, 0x7f03ff },
	};

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		*bits = registers[i].bits;
		if (registers[i].offset == offset)
			return registers[i].value;
	}
	return NULL;
}

static u32 read_register(struct tbr *tbr, u32 offset)
{
	u32 bits, *value = configuration(tbr, offset, &bits);

	if ((offset == RAMRPTR || offset == RAMWPTR) &&
	    tbr->state == TBR_RUNNING && !is_k2(tbr))
		violate(&tbr->c.region, "read",
			"a pointer is read during capture");
	switch (offset) {
	case RAMSZ:
		return __builtin_ctz(tbr->c.ram_bytes / SMALLEST_RAM_BYTES);
	case FIFOSZ:
	case RAMWDAT:
	case EOI:
		return 0;
	case STAT:
		return status(tbr);
	case RAMRDAT:
		return read_data(tbr);
	case CTRL:
		return tbr->ctrl;
	case IRQSTATUS_RAW:
		return tbr->irq_status;
	case IRQSTATUS:
		return tbr->irq_status & tbr->irq_enable;
	case IRQENABLE_SET:
	case IRQENABLE_CLR:
		return tbr->irq_enable;
	case OPSTAT:
		return (tbr->opctrl & OPCTRL_FLUSH || tbr->flushing ?
				OPSTAT_FLUSHING :
				0) |
		       (tbr->state != TBR_RUNNING ? OPSTAT_HALTED : 0);
	case OPCTRL:
		return tbr->opctrl;
	default:
		return value ? *value & bits : read_identity(tbr, offset);
	}
}

/* A flush or a reset lasts until software has seen it in progress. */
static u32 tbr_read(struct component *c, u32 offset)
{
	struct tbr *tbr = to_tbr(c);
	u32 value = read_register(tbr, offset);

	if (tbr->opctrl & OPCTRL_FLUSH)
		tbr_flush(tbr);
	tbr->resetting = false;
	return value;
}

/* TI unlocks it again after a soft reset, and looks at the claims after one. */
static void write_ctrl(struct tbr *tbr, u32 value)
{
	if (value & CTRL_RESET) {
		reset_registers(&tbr->c);
		tbr->c.locked = true;
		tbr->c.stale = false;
		tbr->resetting = true;
		return;
	}
	if (!(value & CTRL_ENBL))
		tbr_disable(tbr);
	if (tbr->state == TBR_DISABLED)
		tbr->ctrl = value & CTRL_BITS;
	else if (tbr->ctrl != (value & CTRL_BITS))
		violate(&tbr->c.region, "enabled", "the mode in CTRL changed");
	if (value & CTRL_ENBL && tbr->state == TBR_DISABLED)
		tbr_start(tbr);
}

static void write_opctrl(struct tbr *tbr, u32 value)
{
	u32 fixed = tbr->state == TBR_DISABLED ?
			    0 :
			    OPCTRL_FORMAT | OPCTRL_STOP_FULL;

	if ((tbr->opctrl ^ value) & fixed)
		violate(&tbr->c.region, "enabled",
			"formatting or stop-when-full changed");
	tbr->opctrl = (value & OPCTRL_BITS & ~fixed) |
		      (tbr->opctrl & (fixed | OPCTRL_FLUSH));
	if (value & OPCTRL_REQUEST_SYNC)
		atb_request_sync(&tbr->c);
}

static void configure(struct tbr *tbr, u32 offset, u32 value)
{
	u32 bits, *reg = configuration(tbr, offset, &bits);

	if (!reg && offset != RAMWDAT) {
		violate(&tbr->c.region, "unknown", "write to 0x%03x", offset);
	} else if (tbr->state != TBR_DISABLED) {
		violate(&tbr->c.region, "enabled", "write to 0x%03x", offset);
	} else if (reg) {
		*reg = value & bits;
	} else {
		((u32 *)tbr->c.ram)[tbr->wptr] = value;
		tbr->wptr = (tbr->wptr + 1) % tbr_words(tbr);
	}
}

static void tbr_write(struct component *c, u32 offset, u32 value)
{
	struct tbr *tbr = to_tbr(c);

	if (offset == CTRL)
		write_ctrl(tbr, value);
	else if (offset == OPCTRL)
		write_opctrl(tbr, value);
	else if (offset == IRQSTATUS_RAW)
		tbr->irq_status |= value & IRQ_BITS;
	else if (offset == IRQSTATUS)
		tbr->irq_status &= ~value;
	else if (offset == IRQENABLE_SET)
		tbr->irq_enable |= value & IRQ_BITS;
	else if (offset == IRQENABLE_CLR)
		tbr->irq_enable &= ~value;
	else if (offset != EOI)
		configure(tbr, offset, value);
}

static bool tbr_enabled(struct component *c)
{
	return to_tbr(c)->state != TBR_DISABLED;
}

/* Circular, and some way into its RAM. TI's K3 driver sets all four claim tags. */
static void tbr_leave_running(struct component *c)
{
	struct tbr *tbr = to_tbr(c);

	/* dsptop only looks at them. */
	c->claim = is_k2(tbr) ? 0 : CLAIM_ALL;
	tbr->wptr = tbr_words(tbr) / 4;
	tbr->opctrl = OPCTRL_FORMAT | OPCTRL_STOP_FLUSH;
	write_ctrl(tbr, CTRL_ENBL);
}

static const struct status_bit tbr_status_bits[] = {
	{ "ENBL", CTRL, CTRL_ENBL, false },
	{ "FLUSH", OPCTRL, OPCTRL_FLUSH, true },
	{ "FLUSHING", OPSTAT, OPSTAT_FLUSHING, true },
	{ "HALTED", OPSTAT, OPSTAT_HALTED, false },
	{ "DONE", STAT, STAT_CAPTURE_DONE, false },
	{ "RESETTING", STAT, STAT_RESETTING, true },
	{},
};

#define TBR_MODEL                                                           \
	.state_bytes = sizeof(struct tbr), .status_bits = tbr_status_bits,  \
	.management = MANAGE_LOCK_AND_CLAIMS, .reset = tbr_reset,           \
	.read = tbr_read, .write = tbr_write, .enabled = tbr_enabled,       \
	.leave_running = tbr_leave_running, .ready = atb_always_ready,      \
	.accept = tbr_accept, .trigger = tbr_trigger, .resume = tbr_resume, \
	.leads_to_sink = tbr_leads_to_sink

const struct model tbr_model = {
	TBR_MODEL,
	.name = "tbr",
	.hides_lock = true,
};

const struct model k2_tbr_model = {
	TBR_MODEL,
	.name = "k2-tbr",
	/* dsptop resets it before unlocking it. */
	.excused_offset = CTRL,
};
