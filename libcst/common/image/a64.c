// SPDX-License-Identifier: MIT
#include "insn.h"

#define BL_MASK	 0xfc000000
#define BL_BITS	 0x94000000
#define BLR_MASK 0xfeff0000
#define BLR_BITS 0xd63f0000

/*
 * An instruction matches if its masked bits equal @bits. Its immediate has
 * @width bits from bit @low, and counts units of @scale bytes. The encodings
 * are checked against the GNU assembler by the unit tests.
 */
static const struct encoding {
	uint32_t mask;
	uint32_t bits;
	enum insn_type type;
	unsigned int low;
	unsigned int width;
	unsigned int scale;
} encodings[] = {
	{ 0x7c000000, 0x14000000, INSN_DIRECT, 0, 26, 4 }, /* B, BL */
	{ 0xff000000, 0x54000000, INSN_DIRECT, 5, 19, 4 }, /* B.cond */
	{ 0x7e000000, 0x34000000, INSN_DIRECT, 5, 19, 4 }, /* CBZ, CBNZ */
	{ 0x7e000000, 0x36000000, INSN_DIRECT, 5, 14, 4 }, /* TBZ, TBNZ */
	{ 0xfffff000, 0xd65f0000, INSN_RETURN, 0, 0, 0 }, /* RET, RETAA */
	{ 0xfedf0000, 0xd61f0000, INSN_INDIRECT, 0, 0, 0 }, /* BR, BLR, BRAA */
	{ 0x9f000000, 0x10000000, INSN_ADR, 5, 19, 1 },
	{ 0x9f000000, 0x90000000, INSN_ADRP, 5, 19, 4096 },
	{ 0xffc00000, 0x91000000, INSN_ADD, 10, 12, 1 },
	{ 0xffc00000, 0xf9400000, INSN_LOAD, 10, 12, 8 },
	{ 0xffffff3f, 0xd503241f, INSN_BTI, 0, 0, 0 },
};

static uint64_t value_of(const struct encoding *encoding, uint32_t word,
			 uint64_t address)
{
	uint64_t field = word >> encoding->low & ((1U << encoding->width) - 1);
	uint64_t sign = 1ULL << encoding->width >> 1;
	uint64_t offset = (field ^ sign) - sign;

	switch (encoding->type) {
	case INSN_DIRECT:
		return address + offset * encoding->scale;
	case INSN_ADR:
	case INSN_ADRP:
		/* The two low bits of the offset stand apart. */
		offset = offset << 2 | (word >> 29 & 3);
		return address - address % encoding->scale +
		       offset * encoding->scale;
	default:
		return field * encoding->scale;
	}
}

struct insn a64_decode(uint32_t word, uint64_t address)
{
	struct insn insn = { .bytes = A64_BYTES,
			     .rd = word & 31,
			     .rn = word >> 5 & 31 };
	size_t i;

	insn.links = (word & BL_MASK) == BL_BITS ||
		     (word & BLR_MASK) == BLR_BITS;
	for (i = 0; i < ARRAY_SIZE(encodings); i++) {
		if ((word & encodings[i].mask) == encodings[i].bits) {
			insn.type = encodings[i].type;
			insn.conditional = insn.type == INSN_DIRECT && i;
			insn.value = value_of(&encodings[i], word, address);
			break;
		}
	}
	return insn;
}

struct insn a64_at(const struct image *image, uint64_t address)
{
	return a64_decode(image_word(image, address), address);
}
