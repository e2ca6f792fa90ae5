// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * PFT and ETMv3 packets, as OpenCSD decodes them (trc_pkt_proc_ptm.cpp and
 * trc_pkt_proc_etmv3_impl.cpp). The two share their headers, and little else.
 */
#include "ptm.h"

#define PACKET_BRANCH		0x01
#define PACKET_ISYNC		0x08
#define PACKET_TRIGGER		0x0c
#define PACKET_TIMESTAMP	0x42
#define PACKET_CONTEXT_ID	0x6e
#define PACKET_ISYNC_CYCLES	0x70
#define PACKET_WAYPOINT_UPDATE	0x72
#define PACKET_EXCEPTION_RETURN 0x76
#define PACKET_ATOMS		0x80

#define INFO_NON_SECURE	     (BIT(3) | BIT(0))
#define ADDRESS_BYTES	     5
#define ADDRESS_A32	     BIT(3)
#define ADDRESS_T32	     BIT(4)
#define ADDRESS_EXCEPTION    BIT(6)
#define EXCEPTION_NON_SECURE BIT(0)
#define CYCLES_CONTINUED     BIT(6)
#define PFT_MAX_ATOMS	     5
#define ETM3_ENDS_IN_N	     BIT(6)

static const u8 exception_numbers[] = {
	[VBOARD_SVC] = 10,
	[VBOARD_TRAP] = 9,
	[VBOARD_SERROR] = 4,
	[VBOARD_INSTRUCTION_DEBUG] = 11,
	[VBOARD_DATA_DEBUG] = 12,
	[VBOARD_ALIGNMENT] = 12,
	[VBOARD_INSTRUCTION_FAULT] = 11,
	[VBOARD_DATA_FAULT] = 12,
	[VBOARD_IRQ] = 14,
	[VBOARD_FIQ] = 15,
};

static bool counts_cycles(const struct ptm *ptm)
{
	return ptm_reg(ptm, ETMCR) & CR_CYCLE_ACCURATE;
}

static void enqueue(struct ptm *ptm, const struct packet *packet)
{
	ptm->encoder.bytes_since_sync += fifo_put(&ptm->fifo, packet);
}

/*
 * The atoms are kept with the newest in bit 0, and a set bit for N. PFT sends
 * them so, behind a marker; ETMv3 sends a number of Es, and at most one N.
 */
void ptm_put_waiting_atoms(struct ptm *ptm)
{
	unsigned int count = ptm->encoder.atom_count;
	u32 atoms = ptm->encoder.atoms;
	struct packet packet = { { PACKET_ATOMS }, 1 };

	if (!count)
		return;
	if (is_etm3(ptm))
		packet.data[0] |= (count - atoms) << 2 |
				  (atoms ? ETM3_ENDS_IN_N : 0);
	else
		packet.data[0] |= (BIT(count) | atoms) << 1;
	ptm->encoder.atoms = 0;
	ptm->encoder.atom_count = 0;
	enqueue(ptm, &packet);
}

static void put(struct ptm *ptm, const struct packet *packet)
{
	ptm_put_waiting_atoms(ptm);
	enqueue(ptm, packet);
}

/* PFT's count starts with four bits, in a byte that may be an atom's header. */
static void add_cycles(struct ptm *ptm, struct packet *packet, u8 first)
{
	u32 cycles = ptm->encoder.cycles, rest = cycles >> 4;

	if (is_etm3(ptm) || !counts_cycles(ptm))
		return;
	packet_add(packet,
		   first | field(cycles, 0, 4) << 2 |
			   (rest ? CYCLES_CONTINUED : 0),
		   1);
	if (rest)
		packet_add_continued(packet, rest, rest);
	ptm->encoder.cycles = 0;
}

/* When it counts cycles, an ETMv3's atom stands for one, and 7 fit a header. */
void ptm_put_atom(struct ptm *ptm, bool executed)
{
	struct ptm_encoder *encoder = &ptm->encoder;
	unsigned int most = counts_cycles(ptm) ? 7 : 15;
	struct packet packet = {};

	if (!is_etm3(ptm) && counts_cycles(ptm)) {
		add_cycles(ptm, &packet, PACKET_ATOMS | !executed << 1);
		put(ptm, &packet);
		return;
	}
	encoder->atoms = encoder->atoms << 1 | !executed;
	encoder->atom_count++;
	encoder->cycles = 0;
	if (is_etm3(ptm) ? !executed || encoder->atom_count == most :
			   encoder->atom_count == PFT_MAX_ATOMS)
		ptm_put_waiting_atoms(ptm);
}

void ptm_put_async(struct ptm *ptm)
{
	put(ptm, &(struct packet){ { [5] = 0x80 }, 6 });
	ptm->encoder.bytes_since_sync = 0;
	ptm->encoder.timestamp_sent = false;
}

static void add_context_id(struct ptm *ptm, struct packet *packet)
{
	static const u8 bytes[] = { 0, 1, 2, 4 };

	packet_add(packet, ptm->flow.context_id,
		   bytes[field(ptm_reg(ptm, ETMCR), 14, 2)]);
	ptm->encoder.context_id = ptm->flow.context_id;
}

void ptm_put_isync(struct ptm *ptm, u32 address, enum isync_reason reason)
{
	struct packet packet = { { PACKET_ISYNC }, 1 };
	u8 info = reason << 5 | INFO_NON_SECURE;

	if (is_etm3(ptm)) {
		if (reason != ISYNC_PERIODIC && counts_cycles(ptm)) {
			packet.data[0] = PACKET_ISYNC_CYCLES;
			packet_add_continued(&packet, ptm->encoder.cycles,
					     ptm->encoder.cycles);
		}
		add_context_id(ptm, &packet);
		packet_add(&packet, info, 1);
		packet_add(&packet, address, 4);
	} else {
		packet_add(&packet, address, 4);
		packet_add(&packet, info, 1);
		if (reason != ISYNC_PERIODIC)
			add_cycles(ptm, &packet, 0);
		add_context_id(ptm, &packet);
	}
	ptm->encoder.address = address;
	put(ptm, &packet);
}

/*
 * Six bits, then seven a byte, until those that changed are sent. PFT's last
 * byte has only six. The fifth has the instruction set, and may flag an exception.
 */
static void add_address(struct ptm *ptm, struct packet *packet, u32 address,
			bool exception)
{
	unsigned int shift = address & 1 ? 1 : 2,
		     last_bits = is_etm3(ptm) ? 7 : 6;
	u32 changed = address ^ ptm->encoder.address;
	u32 needed = exception || changed & 1 ? UINT32_MAX : changed >> shift;
	u32 rest = address >> shift >> 6;

	ptm->encoder.address = address;
	needed >>= 6;
	packet_add(packet,
		   PACKET_BRANCH | field(address, shift, 6) << 1 |
			   (needed ? CONTINUED : 0),
		   1);
	for (unsigned int i = 1; needed && i < ADDRESS_BYTES - 1; i++) {
		if (!(needed >> last_bits)) {
			packet_add(packet, field(rest, 0, last_bits), 1);
			return;
		}
		packet_add(packet, rest | CONTINUED, 1);
		rest >>= 7;
		needed = needed >> 7 ?: 1;
	}
	if (needed)
		packet_add(packet,
			   rest | (address & 1 ? ADDRESS_T32 : ADDRESS_A32) |
				   (exception ? ADDRESS_EXCEPTION : 0),
			   1);
}

void ptm_put_branch(struct ptm *ptm, const struct vboard_event *event)
{
	bool exception = event->type == VBOARD_EVENT_EXCEPTION;
	struct packet packet = {};

	add_address(ptm, &packet, with_isa(event->to, event->to_isa), exception);
	if (exception)
		packet_add(&packet,
			   exception_numbers[event->exception] << 1 |
				   EXCEPTION_NON_SECURE,
			   1);
	add_cycles(ptm, &packet, 0);
	put(ptm, &packet);
}

void ptm_put_waypoint_update(struct ptm *ptm, u32 address)
{
	struct packet packet = { { PACKET_WAYPOINT_UPDATE }, 1 };

	add_address(ptm, &packet, address, false);
	put(ptm, &packet);
}

void ptm_put_context_id(struct ptm *ptm)
{
	struct packet packet = { { PACKET_CONTEXT_ID }, 1 };

	if (!(ptm_reg(ptm, ETMCR) & CR_CONTEXT_ID) ||
	    ptm->encoder.context_id == ptm->flow.context_id)
		return;
	add_context_id(ptm, &packet);
	put(ptm, &packet);
}

void ptm_put_exception_return(struct ptm *ptm)
{
	put(ptm, &(struct packet){ { PACKET_EXCEPTION_RETURN }, 1 });
}

void ptm_put_timestamp(struct ptm *ptm)
{
	struct ptm_encoder *encoder = &ptm->encoder;
	struct packet packet = { { PACKET_TIMESTAMP }, 1 };
	u64 now;

	if (!(ptm_reg(ptm, ETMCR) & CR_TIMESTAMPS))
		return;
	now = timestamp_now();
	packet_add_continued(&packet, now,
			     encoder->timestamp_sent ? now ^ encoder->timestamp :
						       UINT64_MAX);
	add_cycles(ptm, &packet, 0);
	encoder->timestamp = now;
	encoder->timestamp_sent = true;
	put(ptm, &packet);
}

void ptm_put_trigger(struct ptm *ptm)
{
	put(ptm, &(struct packet){ { PACKET_TRIGGER }, 1 });
}
