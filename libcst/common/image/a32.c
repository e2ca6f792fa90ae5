// SPDX-License-Identifier: MIT
/* A32 and T32. The unit tests check the encodings against the GNU assembler. */
#include "insn.h"

#define COND_ALWAYS 14

/* A 32-bit T32 instruction has its first halfword on top. */
struct encoding {
	uint32_t mask;
	uint32_t bits;
	enum insn_type type;
};

static const struct encoding a32[] = {
	{ 0x0fffffff, 0x012fff1e, INSN_RETURN }, /* BX LR */
	{ 0x0fffffff, 0x01a0f00e, INSN_RETURN }, /* MOV PC, LR */
	{ 0x0fffffff, 0x049df004, INSN_RETURN }, /* POP {PC} */
	{ 0x0fff8000, 0x08bd8000, INSN_RETURN }, /* POP {..., PC} */
	{ 0x0fffffd0, 0x012fff10, INSN_INDIRECT }, /* BX, BLX */
	{ 0x0e108000, 0x08108000, INSN_INDIRECT }, /* LDM with PC */
	{ 0x0c50f000, 0x0410f000, INSN_INDIRECT }, /* LDR PC */
	{ 0x0d900000, 0x01000000, INSN_OTHER }, /* MSR, hints */
	{ 0x0c00f000, 0x0000f000, INSN_INDIRECT }, /* arithmetic on PC */
	{},
};

static const struct encoding t16[] = {
	{ 0xffff, 0x4770, INSN_RETURN }, /* BX LR */
	{ 0xffff, 0x46f7, INSN_RETURN }, /* MOV PC, LR */
	{ 0xff00, 0xbd00, INSN_RETURN }, /* POP {..., PC} */
	{ 0xff07, 0x4700, INSN_INDIRECT }, /* BX, BLX */
	{ 0xfd87, 0x4487, INSN_INDIRECT }, /* ADD PC, MOV PC */
	{},
};

static const struct encoding t32[] = {
	{ 0xffffffff, 0xf85dfb04, INSN_RETURN }, /* POP {PC} */
	{ 0xffff8000, 0xe8bd8000, INSN_RETURN }, /* POP {..., PC} */
	{ 0xffd08000, 0xe8908000, INSN_INDIRECT }, /* LDMIA with PC */
	{ 0xffd08000, 0xe9108000, INSN_INDIRECT }, /* LDMDB with PC */
	{ 0xff70f000, 0xf850f000, INSN_INDIRECT }, /* LDR PC */
	{},
};

static enum insn_type match(const struct encoding *encoding, uint32_t word)
{
	while ((word & encoding->mask) != encoding->bits)
		encoding++;
	return encoding->type;
}

static uint32_t bits(uint32_t word, unsigned int low, unsigned int width)
{
	return word >> low & ((1U << width) - 1);
}

static void set_direct(struct insn *insn, uint64_t pc, uint32_t offset,
		       unsigned int width)
{
	uint32_t sign = 1U << (width - 1);

	insn->type = INSN_DIRECT;
	insn->value = (uint32_t)(pc + (offset ^ sign) - sign);
}

static void set_conditional(struct insn *insn, uint64_t pc, uint32_t offset,
			    unsigned int width)
{
	set_direct(insn, pc, offset, width);
	insn->conditional = true;
}

static void decode_a32(struct insn *insn, uint32_t word, uint64_t address)
{
	unsigned int condition = word >> 28;

	insn->conditional = condition < COND_ALWAYS;
	if (bits(word, 25, 3) == 5) {
		/* BLX has no condition, and a bit more of offset. */
		insn->links = condition > COND_ALWAYS || bits(word, 24, 1);
		set_direct(insn, address + 8,
			   bits(word, 0, 24) << 2 |
				   (condition > COND_ALWAYS && bits(word, 24, 1))
					   << 1,
			   26);
	} else if (condition <= COND_ALWAYS) {
		insn->type = match(a32, word);
		insn->links = (word & 0x0ffffff0) == 0x012fff30; /* BLX Rm */
	}
}

static void decode_t16(struct insn *insn, uint32_t half, struct walk *walk)
{
	uint64_t pc = walk->address + 4;

	insn->type = match(t16, half);
	insn->links = (half & 0xff87) == 0x4780; /* BLX Rm */
	if (half >> 12 == 0xd && bits(half, 8, 4) < COND_ALWAYS)
		set_conditional(insn, pc, bits(half, 0, 8) << 1, 9);
	else if (half >> 11 == 0x1c)
		set_direct(insn, pc, bits(half, 0, 11) << 1, 12);
	else if ((half & 0xf500) == 0xb100) /* CBZ, CBNZ */
		set_conditional(insn, pc,
				bits(half, 9, 1) << 6 | bits(half, 3, 5) << 1,
				8);
	else if (half >> 8 == 0xbf && bits(half, 0, 4)) /* IT */
		walk->it_left = 4 - __builtin_ctz(half);
}

static void decode_t32(struct insn *insn, uint32_t word, uint64_t address)
{
	uint32_t s = bits(word, 26, 1), j1 = bits(word, 13, 1),
		 j2 = bits(word, 11, 1);
	uint32_t low = bits(word, 0, 11) << 1, form = word & 0xf800d000;
	uint64_t pc = address + 4;

	insn->type = match(t32, word);
	if (form == 0xf0008000 && bits(word, 22, 4) < COND_ALWAYS)
		set_conditional(insn, pc,
				s << 20 | j2 << 19 | j1 << 18 |
					bits(word, 16, 6) << 12 | low,
				21);
	if (form != 0xf0009000 && form != 0xf000c000 && form != 0xf000d000)
		return;
	insn->links = bits(word, 14, 1);
	/* BLX goes to A32, from a multiple of four. */
	set_direct(insn, form == 0xf000c000 ? pc & ~3 : pc,
		   s << 24 | (j1 == s) << 23 | (j2 == s) << 22 |
			   bits(word, 16, 10) << 12 | low,
		   25);
}

struct insn walk_next(struct walk *walk)
{
	uint32_t word = image_word(walk->image, walk->address),
		 first = bits(word, 0, 16);
	struct insn insn = { .bytes = 4, .conditional = walk->it_left };

	walk->it_left -= insn.conditional;
	if (!walk->image->aarch32) {
		insn = a64_decode(word, walk->address);
	} else if (!walk->thumb) {
		decode_a32(&insn, word, walk->address);
	} else if (first >> 11 > 0x1c) {
		decode_t32(&insn, first << 16 | word >> 16, walk->address);
	} else {
		insn.bytes = 2;
		decode_t16(&insn, first, walk);
	}
	walk->address += insn.bytes;
	return insn;
}

static uint32_t rotated_immediate(uint32_t word)
{
	unsigned int rotation = 2 * bits(word, 8, 4);

	return bits(word, 0, 8) >> rotation | bits(word, 0, 8)
						      << (32 - rotation) % 32;
}

/* ADD IP, PC, #n; then any ADD IP, IP, #n; then LDR PC, [IP, #n]! */
unsigned int a32_stub(const struct image *image, uint64_t address,
		      uint64_t *slot)
{
	uint32_t word = image_word(image, address), sum = address + 8;
	unsigned int bytes = 0;

	if (word >> 12 != 0xe28fc)
		return 0;
	do {
		sum += rotated_immediate(word);
		bytes += 4;
		word = image_word(image, address + bytes);
	} while (word >> 12 == 0xe28cc);
	*slot = sum + bits(word, 0, 12);
	return word >> 12 == 0xe5bcf ? bytes + 4 : 0;
}
