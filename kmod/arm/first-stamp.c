// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finding the first timestamp in what a trace unit sends just after it is enabled: see
 * clock.c. The unit has no other option on, and interrupts are off, so only a few kinds of
 * packet can come first. At any other kind there is no answer.
 *
 * The packets are those of Arm IHI 0064 (ETMv4), IHI 0035 (PTM) and IHI 0014 (ETMv3).
 */
#include <linux/bitops.h>

#include "first-stamp.h"

#define CONTINUED BIT(7)
/* A context's information byte says so if a VMID or a context ID follows. */
#define ETM4_CONTEXT_HAS_IDS GENMASK(7, 6)

struct packet_reader {
	const u8 *at;
	const u8 *end;
	/* It has gone past the end, or met a packet that it does not know. */
	bool lost;
};

static u8 stamp_next_byte(struct packet_reader *reader)
{
	if (reader->at < reader->end)
		return *reader->at++;
	reader->lost = true;
	return 0;
}

static void stamp_skip(struct packet_reader *reader, unsigned int bytes)
{
	while (bytes--)
		stamp_next_byte(reader);
}

/* Seven bits a byte, from the lowest. A field of @most bytes has eight in its last. */
static u64 stamp_continued(struct packet_reader *reader, unsigned int most)
{
	unsigned int i;
	u64 value = 0;
	u8 byte;

	for (i = 0; i < most; i++) {
		byte = stamp_next_byte(reader);
		value |= (u64)(i + 1 < most ? byte & ~CONTINUED : byte) << 7 * i;
		if (!(byte & CONTINUED))
			break;
	}
	return reader->lost ? 0 : value;
}

/* In each protocol it is a run of zeros and then 0x80. The first zero has been read. */
static void stamp_skip_sync(struct packet_reader *reader)
{
	u8 byte;

	do {
		byte = stamp_next_byte(reader);
	} while (!byte && !reader->lost);
	reader->lost |= byte != 0x80;
}

static void stamp_skip_context(struct packet_reader *reader)
{
	if (stamp_next_byte(reader) & ETM4_CONTEXT_HAS_IDS)
		reader->lost = true;
}

static void stamp_skip_etm4_packet(struct packet_reader *reader, u8 header)
{
	unsigned int fields;

	switch (header) {
	case 0x00:
		stamp_skip_sync(reader);
		break;
	case 0x01: /* Trace Info: a bit for each field that follows. */
		for (fields = hweight64(stamp_continued(reader, 9)); fields;
		     fields--)
			stamp_continued(reader, 9);
		break;
	case 0x04: /* Trace On */
	case 0x30 ... 0x3f: /* Mispredict, and the short forms of Cancel */
	case 0x70 ... 0x80: /* Ignore, Event, and an unchanged Context */
	case 0x88: /* Timestamp Marker */
	case 0x90 ... 0x92: /* An address that has been sent before */
	case 0xc0 ... 0xff: /* Atoms */
		break;
	case 0x2d ... 0x2f: /* Commit and Cancel */
		stamp_continued(reader, 9);
		break;
	case 0x81:
		stamp_skip_context(reader);
		break;
	case 0x82 ... 0x83: /* Addresses with a context */
	case 0x85 ... 0x86:
		stamp_skip(reader, header < 0x85 ? 4 : 8);
		stamp_skip_context(reader);
		break;
	case 0x95 ... 0x96: /* Short addresses, and then long ones */
		stamp_continued(reader, 2);
		break;
	case 0x9a ... 0x9b:
	case 0x9d ... 0x9e:
		stamp_skip(reader, header < 0x9d ? 4 : 8);
		break;
	default:
		reader->lost = true;
	}
}

u64 cst_etm4_first_timestamp(const u8 *trace, size_t bytes)
{
	struct packet_reader reader = { trace, trace + bytes };
	u64 ticks = 0;
	u8 header;

	/* A timestamp of zero is one that the unit does not know yet. */
	while (!ticks && !reader.lost) {
		header = stamp_next_byte(&reader);
		if (header == 0x02)
			ticks = stamp_continued(&reader, 9);
		else
			stamp_skip_etm4_packet(&reader, header);
	}
	return ticks;
}

/* Also for a PTM, whose packets have the same lengths. */
u64 cst_etm3_first_timestamp(const u8 *trace, size_t bytes)
{
	struct packet_reader reader = { trace, trace + bytes };
	u64 ticks = 0;
	u8 header;

	while (!ticks && !reader.lost) {
		header = stamp_next_byte(&reader);
		if (!header)
			stamp_skip_sync(&reader);
		else if (header == 0x42 || header == 0x46)
			ticks = stamp_continued(&reader, 9);
		else if (header == 0x08) /* I-sync */
			stamp_skip(&reader, 5);
		else if ((header & 1) && (header & CONTINUED)) /* A branch */
			stamp_continued(&reader, 4);
		else if (!(header & (1 | CONTINUED))) /* Nor a branch or atoms */
			reader.lost = true;
	}
	return ticks;
}
