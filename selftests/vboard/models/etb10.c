// SPDX-License-Identifier: GPL-2.0-or-later
/* Arm's Embedded Trace Buffer, as Linux's coresight-etb10.c uses it. */
#include "formatter.h"

#define RDP  0x004
#define STS  0x00c
#define RRD  0x010
#define RRP  0x014
#define RWP  0x018
#define TRG  0x01c
#define CTL  0x020
#define RWD  0x024
#define FFSR 0x300
#define FFCR 0x304

#define STS_FULL       BIT(0)
#define STS_ACQCOMP    BIT(2)
#define STS_FTEMPTY    BIT(3)
#define FFSR_FLINPROG  BIT(0)
#define FFSR_FTSTOPPED BIT(1)
#define FFCR_FORMAT    (BIT(0) | BIT(1))
#define FFCR_FONMAN    BIT(6)
#define FFCR_STOPFL    BIT(12)
#define FFCR_BITS      0x3773
#define FRAME_WORDS    (FRAME_BYTES / 4)

struct etb10 {
	struct component c;
	u32 rrp, rwp, trg, ffcr;
	bool enabled, running, full;
	struct formatter formatter;
};

static struct etb10 *to_etb(struct component *c)
{
	return (struct etb10 *)c;
}

static u32 depth(const struct etb10 *etb)
{
	return etb->c.ram_bytes / 4;
}

static u32 *next_word(struct etb10 *etb, u32 *pointer)
{
	u32 *word = (u32 *)etb->c.ram + *pointer;

	*pointer = (*pointer + 1) % depth(etb);
	return word;
}

static void etb_reset(struct component *c)
{
	for (u32 i = 0; i < c->ram_bytes / 4; i++)
		((u32 *)c->ram)[i] = stale_word();
}

static void store_frame(struct component *c, u8 *frame)
{
	struct etb10 *etb = to_etb(c);

	for (unsigned int i = 0; i < FRAME_WORDS; i++) {
		memcpy(next_word(etb, &etb->rwp), frame + 4 * i, 4);
		etb->full |= !etb->rwp;
	}
}

static void stop(struct etb10 *etb)
{
	if (etb->running)
		formatter_finish(&etb->formatter);
	etb->running = false;
}

static u32 read_data(struct etb10 *etb)
{
	if (etb->c.locked)
		violate(&etb->c.region, "locked", "read of RRD");
	else if (etb->enabled)
		violate(&etb->c.region, "read", "RRD read while enabled");
	else
		return *next_word(etb, &etb->rrp);
	return UINT32_MAX;
}

static u32 read_register(struct etb10 *etb, u32 offset)
{
	switch (offset) {
	case RDP:
		return depth(etb);
	case STS:
		return (etb->full ? STS_FULL : 0) |
		       (etb->running ? 0 : STS_FTEMPTY) |
		       (etb->enabled && !etb->running ? STS_ACQCOMP : 0);
	case RRD:
		return read_data(etb);
	case RRP:
		return etb->rrp;
	case RWP:
		return etb->rwp;
	case TRG:
		return etb->trg;
	case CTL:
		return etb->enabled;
	case FFSR:
		return (etb->ffcr & FFCR_FONMAN ? FFSR_FLINPROG : 0) |
		       (etb->running ? 0 : FFSR_FTSTOPPED);
	case FFCR:
		return etb->ffcr;
	default:
		return 0;
	}
}

/* A flush lasts until software has seen it in progress. */
static u32 etb_read(struct component *c, u32 offset)
{
	struct etb10 *etb = to_etb(c);
	u32 value = read_register(etb, offset);

	if (!(etb->ffcr & FFCR_FONMAN) ||
	    (etb->running && !atb_flush_inputs(c, BIT(0))))
		return value;
	etb->ffcr &= ~FFCR_FONMAN;
	if (etb->ffcr & FFCR_STOPFL)
		stop(etb);
	return value;
}

static void write_ctl(struct etb10 *etb, bool enable)
{
	if (!enable)
		stop(etb);
	if (enable && !etb->enabled) {
		if (etb->rwp % FRAME_WORDS)
			violate(&etb->c.region, "config",
				"RWP is inside a frame");
		etb->running = true;
		etb->full = false;
		etb->formatter = (struct formatter){
			.bypass = !(etb->ffcr & FFCR_FORMAT),
			.id_repeat_frames = 8,
			.store = store_frame,
			.owner = &etb->c,
		};
	}
	etb->enabled = enable;
}

static void etb_write(struct component *c, u32 offset, u32 value)
{
	struct etb10 *etb = to_etb(c);

	if (offset == CTL)
		write_ctl(etb, value & 1);
	else if (offset == FFCR &&
		 !(etb->enabled && (etb->ffcr ^ value) & FFCR_FORMAT))
		etb->ffcr = (value & FFCR_BITS) | (etb->ffcr & FFCR_FONMAN);
	else if (etb->enabled)
		violate(&c->region, "enabled", "write to 0x%03x while enabled",
			offset);
	else if (offset == RRP)
		etb->rrp = value % depth(etb);
	else if (offset == RWP)
		etb->rwp = value % depth(etb);
	else if (offset == TRG)
		etb->trg = value % depth(etb);
	else if (offset == RWD)
		*next_word(etb, &etb->rwp) = value;
}

static bool etb_enabled(struct component *c)
{
	return to_etb(c)->enabled;
}

static void etb_leave_running(struct component *c)
{
	to_etb(c)->ffcr = FFCR_FORMAT;
	to_etb(c)->rwp = depth(to_etb(c)) / 4;
	write_ctl(to_etb(c), true);
}

static void etb_accept(struct component *c, unsigned int port,
		       const struct beat *beat)
{
	for (unsigned int i = 0; to_etb(c)->running && i < beat->bytes; i++)
		formatter_put(&to_etb(c)->formatter, beat->id, beat->data[i]);
}

static bool etb_leads_to_sink(struct component *c, unsigned int port, u8 id)
{
	return to_etb(c)->enabled;
}

static const struct status_bit etb_status_bits[] = {
	{ "FOnMan", FFCR, FFCR_FONMAN, true },
	{ "FlInProg", FFSR, FFSR_FLINPROG, true },
	{ "FtStopped", FFSR, FFSR_FTSTOPPED, false },
	{ "FtEmpty", STS, STS_FTEMPTY, false },
	{},
};

const struct model etb10_model = {
	.name = "etb10",
	.state_bytes = sizeof(struct etb10),
	.part = 0x907,
	.devtype = 0x21,
	.status_bits = etb_status_bits,
	.reset = etb_reset,
	.read = etb_read,
	.write = etb_write,
	.enabled = etb_enabled,
	.leave_running = etb_leave_running,
	.ready = atb_always_ready,
	.accept = etb_accept,
	.leads_to_sink = etb_leads_to_sink,
};
