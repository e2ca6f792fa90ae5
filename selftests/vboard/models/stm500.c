// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Arm's System Trace Macrocell, with its stimulus ports. Offsets: Linux's
 * coresight-stm.c. The feature registers are the STM-500's reset values.
 */
#include "stp.h"
#include "tree.h"

#define STMSPER		0xe00
#define STMSPTER	0xe20
#define STMSPSCR	0xe60
#define STMSPMSCR	0xe64
#define STMSPOVERRIDER	0xe68
#define STMSPMOVERRIDER 0xe6c
#define STMSPTRIGCSR	0xe70
#define STMTCSR		0xe80
#define STMTSSTIMR	0xe84
#define STMTSFREQR	0xe8c
#define STMSYNCR	0xe90
#define STMAUXCR	0xe94
#define STMFEAT1R	0xea0
#define AUTHSTATUS	0xfb8
#define DEVARCH		0xfbc
#define DEVID		0xfc8
#define FIRST_REGISTER	0xd00

#define TCSR_EN		BIT(0)
#define TCSR_TSEN	BIT(1)
#define TCSR_SYNCEN	BIT(2)
#define TCSR_COMPEN	BIT(5)
#define TCSR_TRACEID	0x7f0000
#define TCSR_BUSY	BIT(23)
#define SYNCR_MODE	BIT(12)
#define AUXCR_FIFOAF	BIT(0)
#define TRIGCSR_ATB_TE	BIT(3)
#define TRIGCSR_ATB_DIR BIT(4)
#define SELECT_BOTH	3

/* Within a port. Bit 7 asks only for a write that never stalls. */
#define PORT_BYTES   0x100
#define PORT_UNTIMED BIT(3)
#define PORT_PLAIN   BIT(4)
#define PORT_KIND    0x70
#define PORT_FLAG    0x60
#define PORT_TRIGGER 0x70

#define CHANNELS	  0x10000
#define MASTER_NON_SECURE 0x40
#define LAST_TRACE_ID	  0x6f

#define REG(stm, offset) ((stm)->registers[((offset)-FIRST_REGISTER) / 4])

struct stm500 {
	struct component c;
	u32 registers[(STMFEAT1R - FIRST_REGISTER) / 4];
	/* It was disabled, and software has yet to read STMTCSR. */
	bool settling;
	bool timestamp_forced;
	struct stp stp;
};

struct stimulus {
	struct vboard_region region;
	struct stm500 *stm;
};

static struct stm500 *to_stm(struct component *c)
{
	return (struct stm500 *)c;
}

static bool stm_enabled(struct component *c)
{
	return REG(to_stm(c), STMTCSR) & TCSR_EN;
}

static u32 read_control(struct stm500 *stm)
{
	bool busy = stm->settling;

	stm->settling = false;
	return REG(stm, STMTCSR) | TCSR_SYNCEN | (busy ? TCSR_BUSY : 0);
}

static u32 stm_read(struct component *c, u32 offset)
{
	static const u32 features[] = { 0x006587d1, 0x000114f2, 0x0000007f };

	switch (offset) {
	case STMTCSR:
		return read_control(to_stm(c));
	case STMFEAT1R ... STMFEAT1R + sizeof(features) - 4:
		return features[(offset - STMFEAT1R) / 4];
	case AUTHSTATUS:
		return board.settings.niden ? 0xaf : 0xaa;
	case DEVARCH:
		return 0x47710a63;
	case DEVID:
		return CHANNELS;
	default:
		return offset >= FIRST_REGISTER && offset < STMFEAT1R ?
			       REG(to_stm(c), offset) :
			       0;
	}
}

static void announce(struct stm500 *stm)
{
	if (REG(stm, STMTCSR) & TCSR_TSEN)
		stp_frequency(&stm->stp, REG(stm, STMTSFREQR));
	cti_raise(&stm->c, TRIGGER_STM_ASYNCOUT);
}

static void start(struct stm500 *stm)
{
	struct component *c = &stm->c;
	u8 id = field(REG(stm, STMTCSR), 16, 7);

	if (!id || id > LAST_TRACE_ID)
		violate(&c->region, "config", "trace ID 0x%02x is reserved", id);
	else if (!atb_leads_to_sink(c->outputs, id))
		violate(&c->region, "order", "enabled before its way to a sink");
	if (REG(stm, STMSPOVERRIDER) || REG(stm, STMSPMOVERRIDER))
		violate(&c->region, "config", "overrides are not modelled");
	stp_start(&stm->stp, c, STP_2_BINARY, id, 0);
	announce(stm);
}

static void write_control(struct stm500 *stm, u32 value)
{
	u32 old = REG(stm, STMTCSR);

	if ((old ^ value) & TCSR_TRACEID && value & TCSR_EN && old & TCSR_EN)
		violate(&stm->c.region, "enabled", "the trace ID changed");
	REG(stm, STMTCSR) = value &
			    (TCSR_EN | TCSR_TSEN | TCSR_COMPEN | TCSR_TRACEID);
	if (value & ~old & TCSR_EN) {
		start(stm);
	} else if (old & ~value & TCSR_EN) {
		stp_drain(&stm->stp);
		stm->settling = true;
	}
}

static void stm_write(struct component *c, u32 offset, u32 value)
{
	struct stm500 *stm = to_stm(c);

	if (offset == STMTCSR)
		write_control(stm, value);
	else if (offset == STMTSSTIMR)
		stm->timestamp_forced |= value & 1;
	else if (offset >= FIRST_REGISTER && offset < STMFEAT1R)
		REG(stm, offset) = value;
}

static bool sync_is_due(const struct stm500 *stm)
{
	u32 control = REG(stm, STMSYNCR), count = field(control, 0, 12);

	if (control & SYNCR_MODE)
		return count && stm->stp.bytes_since_sync >=
					1ULL << MIN(MAX(count >> 7, 12), 27);
	return count && stm->stp.bytes_since_sync >= count;
}

/* STMSPSCR can confine the bits to one group of 32 ports, and STMSPMSCR to a master. */
static bool selects(const struct stm500 *stm, u32 offset,
		    const struct stp_packet *packet)
{
	u32 ports = REG(stm, STMSPSCR), masters = REG(stm, STMSPMSCR);
	bool grouped = offset == STMSPTER ?
			       ports & 1 :
			       (ports & SELECT_BOTH) == SELECT_BOTH;

	if (grouped && packet->channel / 32 != ports >> 20)
		return false;
	if (masters & 1 && packet->master != masters >> 15)
		return false;
	return REG(stm, offset) & BIT(packet->channel % 32);
}

static void send_trigger(struct stm500 *stm, enum trigger signal, u32 atb_enable)
{
	const struct beat beat = { ATB_TRIGGER_ID, 1, { stm->stp.id } };

	if (REG(stm, STMSPTRIGCSR) & atb_enable &&
	    atb_ready(stm->c.outputs, beat.id))
		atb_send(stm->c.outputs, &beat);
	cti_raise(&stm->c, signal);
}

static void send(struct stm500 *stm, u32 kind, struct stp_packet *packet)
{
	if (sync_is_due(stm)) {
		stp_sync(&stm->stp);
		announce(stm);
	}
	while (REG(stm, STMTCSR) & TCSR_COMPEN && packet->bits > 8 &&
	       !(packet->data >> packet->bits / 2))
		packet->bits /= 2;
	if (kind == PORT_FLAG) {
		stp_flag(&stm->stp, packet);
	} else if (kind == PORT_TRIGGER) {
		stp_trigger(&stm->stp, packet);
		send_trigger(stm, TRIGGER_STM_SW, TRIGCSR_ATB_DIR);
	} else {
		stp_send(&stm->stp, packet);
	}
	if (selects(stm, STMSPTER, packet))
		send_trigger(stm, TRIGGER_STM_SPTE, TRIGCSR_ATB_TE);
	if (REG(stm, STMAUXCR) & AUXCR_FIFOAF)
		stp_drain(&stm->stp);
}

static void log_store(const struct stm500 *stm, u32 offset,
		      const struct stp_packet *packet)
{
	if (board.log && board.settings.log_stimuli)
		fprintf(board.log, "D %u %u %s %u %x %u %llx %llu\n",
			board.initiator.cpu, board.initiator.thread,
			stm->c.region.name, packet->channel, offset % PORT_BYTES,
			packet->bits / 8, (unsigned long long)packet->data,
			(unsigned long long)packet->time);
}

static void stimulus_store(struct vboard_region *region, u32 offset,
			   unsigned int bytes, u64 value)
{
	struct stm500 *stm = ((struct stimulus *)region)->stm;
	u64 mpidr = board.machine.mpidr[board.initiator.cpu];
	u32 kind = offset & PORT_KIND;
	struct stp_packet packet = {
		.master = MASTER_NON_SECURE + 4 * field(mpidr, 8, 8) +
			  field(mpidr, 0, 8),
		.channel = offset / PORT_BYTES,
		.bits = 8 * bytes,
		.data = value,
		.time = timestamp_now(),
		.marked = !(offset & PORT_PLAIN),
		.timed = REG(stm, STMTCSR) & TCSR_TSEN &&
			 (!(offset & PORT_UNTIMED) || stm->timestamp_forced),
	};

	if (!stm->c.powered || !stm->c.clocked) {
		violate(region, "unpowered", "store with the clock off");
	} else if (offset % 8 || (kind > PORT_PLAIN && kind < PORT_FLAG)) {
		violate(region, "unknown", "store to 0x%02x in a port",
			offset % PORT_BYTES);
	} else if (stm_enabled(&stm->c) && board.settings.niden &&
		   selects(stm, STMSPER, &packet)) {
		log_store(stm, offset, &packet);
		stm->timestamp_forced = false;
		send(stm, kind, &packet);
	}
}

static u32 stimulus_read(struct vboard_region *region, u32 offset)
{
	return 0;
}

static void stm_describe(struct component *c, int node)
{
	static struct stimulus stimulus;

	if (stimulus.stm)
		refuse_node(node, "a board has one STM");
	stimulus = (struct stimulus){
		{ .read = stimulus_read,
		  .name = c->region.name,
		  .store = stimulus_store },
		to_stm(c),
	};
	/* On some chips nobody has published where the ports are. */
	if (size(node, 1))
		vboard_host_map(&stimulus.region, "stimulus", address(node, 1),
				size(node, 1));
}

static bool stm_flush(struct component *c)
{
	stp_drain(&to_stm(c)->stp);
	return true;
}

static const struct status_bit stm_status_bits[] = {
	{ "BUSY", STMTCSR, TCSR_BUSY, true },
	{},
};

const struct model stm500_model = {
	.name = "stm500",
	.state_bytes = sizeof(struct stm500),
	.part = 0x963,
	.devtype = 0x63,
	.status_bits = stm_status_bits,
	.describe = stm_describe,
	.read = stm_read,
	.write = stm_write,
	.enabled = stm_enabled,
	.flush = stm_flush,
};
