// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * ETMv4 packets. The encodings are those that OpenCSD decodes
 * (trc_pkt_types_etmv4.h).
 */
#include "etm.h"

#define PACKET_EXTENSION	  0x00
#define PACKET_TRACE_INFO	  0x01
#define PACKET_TIMESTAMP	  0x02
#define PACKET_TRACE_ON		  0x04
#define PACKET_EXCEPTION	  0x06
#define PACKET_EXCEPTION_RETURN	  0x07
#define PACKET_CYCLE_COUNT_1	  0x0e
#define PACKET_EVENT		  0x70
#define PACKET_ADDRESS_64_CONTEXT 0x85
#define PACKET_ADDRESS_MATCH	  0x90
#define PACKET_ADDRESS_SHORT	  0x95
#define PACKET_ADDRESS_32	  0x9a
#define PACKET_ADDRESS_64	  0x9d
#define PACKET_ATOMS_6		  0xc0

#define EXTENSION_OVERFLOW	  0x05
#define INFO_SECTION		  BIT(0)
#define CYCT_SECTION		  BIT(3)
#define CONTEXT_AARCH64		  BIT(4)
#define CONTEXT_NON_SECURE	  BIT(5)
#define CONTEXT_HAS_VMID	  BIT(6)
#define CONTEXT_HAS_ID		  BIT(7)
#define EXCEPTION_ADDRESS_FOLLOWS BIT(0)
#define ATOMS_6_ENDS_IN_N	  BIT(5)
#define MAX_ATOMS		  24

static const u8 exception_types[] = {
	[VBOARD_SVC] = 0x2,
	[VBOARD_TRAP] = 0x3,
	[VBOARD_SERROR] = 0x4,
	[VBOARD_INSTRUCTION_DEBUG] = 0x6,
	[VBOARD_DATA_DEBUG] = 0x7,
	[VBOARD_ALIGNMENT] = 0xa,
	[VBOARD_INSTRUCTION_FAULT] = 0xb,
	[VBOARD_DATA_FAULT] = 0xc,
	[VBOARD_IRQ] = 0xe,
	[VBOARD_FIQ] = 0xf,
};

/* Formats 5 and 4. The oldest atom is bit 0, and a set bit is an E. */
static const struct {
	u8 count, atoms, header;
} atom_patterns[] = {
	{ 5, 0x1e, 0xf5 }, { 5, 0x00, 0xd5 }, { 5, 0x0a, 0xd6 },
	{ 5, 0x15, 0xd7 }, { 4, 0x0e, 0xdc }, { 4, 0x00, 0xdd },
	{ 4, 0x0a, 0xde }, { 4, 0x05, 0xdf },
};

/* Formats 1 to 3 hold that many atoms in the low bits of the header. */
static const u8 plain_atom_headers[] = { [1] = 0xf6, [2] = 0xd8, [3] = 0xf8 };

static void enqueue(struct etm *etm, const struct packet *packet)
{
	etm->encoder.bytes_since_sync += fifo_put(&etm->fifo, packet);
}

/* Returns the number of waiting atoms that the header stands for. */
static unsigned int choose_atom_header(u32 atoms, unsigned int count, u8 *header)
{
	unsigned int taken = __builtin_ctz(~atoms);

	if (count >= 4 && taken >= 3) {
		count = MIN(count, taken + 1);
		*header = PACKET_ATOMS_6 | (count - 4) |
			  (count > taken ? ATOMS_6_ENDS_IN_N : 0);
		return count;
	}
	for (size_t i = 0; i < ARRAY_SIZE(atom_patterns); i++) {
		unsigned int needed = atom_patterns[i].count;

		*header = atom_patterns[i].header;
		if (count >= needed &&
		    field(atoms, 0, needed) == atom_patterns[i].atoms)
			return needed;
	}
	count = MIN(count, 3);
	*header = plain_atom_headers[count] | field(atoms, 0, count);
	return count;
}

static void put_atom_packet(struct etm *etm)
{
	struct etm_encoder *encoder = &etm->encoder;
	struct packet packet = { .bytes = 1 };
	unsigned int count = choose_atom_header(encoder->atoms,
						encoder->atom_count,
						packet.data);

	encoder->atoms >>= count;
	encoder->atom_count -= count;
	enqueue(etm, &packet);
}

void etm_put_atom(struct etm *etm, bool taken)
{
	struct etm_encoder *encoder = &etm->encoder;
	unsigned int count = ++encoder->atom_count;

	encoder->atoms |= (u32)taken << (count - 1);
	if (count == MAX_ATOMS ||
	    (count >= 5 && encoder->atoms != BIT(count) - 1))
		put_atom_packet(etm);
}

void etm_put_waiting_atoms(struct etm *etm)
{
	while (etm->encoder.atom_count)
		put_atom_packet(etm);
}

static void put(struct etm *etm, const struct packet *packet)
{
	etm_put_waiting_atoms(etm);
	enqueue(etm, packet);
}

/* T32 addresses go in the next packet type up, with one more low bit. */
static void add_long_address(struct packet *packet, u64 address,
			     unsigned int bytes)
{
	if (address & 1) {
		packet_add(packet, field(address, 1, 7), 1);
		packet_add(packet, address >> 8, 1);
	} else {
		packet_add(packet, field(address, 2, 7), 1);
		packet_add(packet, field(address, 9, 7), 1);
	}
	packet_add(packet, address >> 16, bytes - 2);
}

/* Trace Info also clears what later packets are compressed against. */
void etm_put_sync(struct etm *etm)
{
	struct packet info = { { PACKET_TRACE_INFO, INFO_SECTION, 0 }, 3 };

	if (etm_reg(etm, TRCCONFIGR) & CONFIGR_CCI) {
		info.data[1] |= CYCT_SECTION;
		info.data[2] = 1;
		packet_add_continued(&info, etm_reg(etm, TRCCCCTLR),
				     etm_reg(etm, TRCCCCTLR));
	}
	etm_put_waiting_atoms(etm);
	etm->encoder = (struct etm_encoder){};
	put(etm, &(struct packet){ { [11] = 0x80 }, 12 });
	put(etm, &info);
}

void etm_put_overflow(struct etm *etm)
{
	etm->encoder = (struct etm_encoder){};
	put(etm,
	    &(struct packet){ { PACKET_EXTENSION, EXTENSION_OVERFLOW }, 2 });
}

void etm_put_trace_on(struct etm *etm)
{
	put(etm, &(struct packet){ { PACKET_TRACE_ON }, 1 });
}

static void remember_address(struct etm *etm, u64 address)
{
	u64 *history = etm->encoder.addresses;

	history[2] = history[1];
	history[1] = history[0];
	history[0] = address;
}

static void add_address(struct packet *packet, const u64 *history, u64 address)
{
	u64 changed = address ^ history[0];
	bool t32 = address & 1;
	unsigned int low = t32 ? 1 : 2;

	for (unsigned int i = 0; i < 3; i++) {
		if (address && history[i] == address) {
			packet_add(packet, PACKET_ADDRESS_MATCH + i, 1);
			return;
		}
	}
	if (changed >> (low + 15)) {
		packet_add(packet,
			   (changed >> 32 ? PACKET_ADDRESS_64 :
					    PACKET_ADDRESS_32) +
				   t32,
			   1);
		add_long_address(packet, address, changed >> 32 ? 8 : 4);
		return;
	}
	packet_add(packet, PACKET_ADDRESS_SHORT + t32, 1);
	packet_add(packet,
		   field(address, low, 7) |
			   (changed >> (low + 7) ? CONTINUED : 0),
		   1);
	if (changed >> (low + 7))
		packet_add(packet, address >> (low + 7), 1);
}

void etm_put_address(struct etm *etm, u64 address)
{
	struct packet packet = {};

	add_address(&packet, etm->encoder.addresses, address);
	remember_address(etm, address);
	put(etm, &packet);
}

void etm_put_address_and_context(struct etm *etm, u64 address)
{
	struct etm_encoder *encoder = &etm->encoder;
	const struct etm_context *context = &etm->flow.context;
	struct packet packet = { { PACKET_ADDRESS_64_CONTEXT + (address & 1) },
				 1 };
	u32 config = etm_reg(etm, TRCCONFIGR);
	unsigned int vmid_bytes =
		field(etm->c.core->idr[2], IDR2_VMIDSIZE_SHIFT, 5);
	bool vmid = config & CONFIGR_VMID &&
		    (!encoder->context_sent ||
		     encoder->context.vmid != context->vmid);
	bool id = config & CONFIGR_CID && (!encoder->context_sent ||
					   encoder->context.id != context->id);
	u8 info = context->el | (context->aarch32 ? 0 : CONTEXT_AARCH64) |
		  CONTEXT_NON_SECURE | (vmid ? CONTEXT_HAS_VMID : 0) |
		  (id ? CONTEXT_HAS_ID : 0);

	add_long_address(&packet, address, 8);
	packet_add(&packet, info, 1);
	packet_add(&packet, context->vmid, vmid ? vmid_bytes : 0);
	packet_add(&packet, context->id, id ? 4 : 0);
	encoder->context = *context;
	encoder->context_sent = true;
	remember_address(etm, address);
	put(etm, &packet);
}

void etm_put_exception(struct etm *etm, enum vboard_exception exception,
		       u64 return_address)
{
	u8 info = exception_types[exception] << 1 | EXCEPTION_ADDRESS_FOLLOWS;

	put(etm, &(struct packet){ { PACKET_EXCEPTION, info }, 2 });
	etm_put_address(etm, return_address);
}

void etm_put_exception_return(struct etm *etm)
{
	put(etm, &(struct packet){ { PACKET_EXCEPTION_RETURN }, 1 });
}

void etm_put_timestamp(struct etm *etm, u64 timestamp)
{
	struct packet packet = { { PACKET_TIMESTAMP }, 1 };

	packet_add_continued(&packet, timestamp,
			     timestamp ^ etm->encoder.timestamp);
	etm->encoder.timestamp = timestamp;
	put(etm, &packet);
}

void etm_put_cycle_count(struct etm *etm, u32 over_threshold)
{
	struct packet packet = { { PACKET_CYCLE_COUNT_1 }, 1 };

	/* Without COMMOPT it begins with the elements that it commits: none. */
	if (!(etm->c.core->idr[0] & IDR0_COMMOPT))
		packet_add(&packet, 0, 1);
	packet_add_continued(&packet, over_threshold, over_threshold);
	put(etm, &packet);
}

void etm_put_events(struct etm *etm, u32 events)
{
	put(etm, &(struct packet){ { PACKET_EVENT | events }, 1 });
}
