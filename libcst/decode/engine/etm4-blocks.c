// SPDX-License-Identifier: MIT
/*
 * Basic blocks, each decoded once. A block belongs to its address and the code
 * there. After a change of view, it is checked against that before it is used.
 */
#include "etm4.h"

#define MAX_BLOCKS (1 << 16)
/* Branches, exceptions and system instructions, and nothing else, have these bits. */
#define CONTROL_MASK 0x1c000000
#define CONTROL_BITS 0x14000000

#define IF_WAITS 1
#define IF_ETE	 2

/* The instructions that have an atom. A direct branch has @width bits from bit @low. */
static const struct encoding {
	uint32_t mask;
	uint32_t bits;
	enum block_end end;
	enum branch branch;
	uint8_t low;
	uint8_t width;
	uint8_t when;
} encodings[] = {
	{ 0xff000000, 0x54000000, END_DIRECT, BRANCH_JUMP, 5, 19 }, /* B.cond */
	{ 0xfc000000, 0x94000000, END_DIRECT, BRANCH_CALL, 0, 26 }, /* BL */
	{ 0xfc000000, 0x14000000, END_DIRECT, BRANCH_JUMP, 0, 26 }, /* B */
	{ 0x7e000000, 0x34000000, END_DIRECT, BRANCH_JUMP, 5, 19 }, /* CBZ */
	{ 0x7e000000, 0x36000000, END_DIRECT, BRANCH_JUMP, 5, 14 }, /* TBZ */
	{ 0xfffffc1f, 0xd65f0000, END_INDIRECT, BRANCH_RETURN }, /* RET */
	{ 0xfffffc1f, 0xd61f0000, END_INDIRECT, BRANCH_INDIRECT_JUMP }, /* BR */
	{ 0xfffffc1f, 0xd63f0000, END_INDIRECT, BRANCH_CALL }, /* BLR */
	{ 0xffffffff, 0xd69f03e0, END_INDIRECT,
	  BRANCH_EXCEPTION_RETURN }, /* ERET */
	{ 0xfffff0ff, 0xd50330df, END_PLAIN }, /* ISB */
	{ 0xfffff800, 0xd71f0800, END_INDIRECT, BRANCH_INDIRECT_JUMP }, /* BRAA */
	{ 0xfffff800, 0xd73f0800, END_INDIRECT, BRANCH_CALL }, /* BLRAA */
	{ 0xfffff81f, 0xd61f081f, END_INDIRECT, BRANCH_INDIRECT_JUMP }, /* BRAAZ */
	{ 0xfffff81f, 0xd63f081f, END_INDIRECT, BRANCH_CALL }, /* BLRAAZ */
	{ 0xfffffbe0, 0xd65f0be0, END_INDIRECT,
	  BRANCH_RETURN }, /* RETAA, RETAASPPCR */
	{ 0xffc0001f, 0x5500001f, END_INDIRECT, BRANCH_RETURN }, /* RETAASPPC */
	{ 0xfffffbff, 0xd69f0bff, END_INDIRECT,
	  BRANCH_EXCEPTION_RETURN }, /* ERETAA */
	{ 0xfffffbff, 0xd6ff03e0, END_INDIRECT,
	  BRANCH_EXCEPTION_RETURN }, /* TEXIT */
	{ 0x7f00c000, 0x74000000, END_DIRECT, BRANCH_JUMP, 5, 9 }, /* CBcc */
	{ 0xff008000, 0x74008000, END_DIRECT, BRANCH_JUMP, 5,
	  9 }, /* CBBcc, CBHcc */
	{ 0x7f004000, 0x75000000, END_DIRECT, BRANCH_JUMP, 5, 9 }, /* CBcc #imm */
	{ 0xffffffdf, 0xd503205f, END_PLAIN, .when = IF_WAITS }, /* WFE, WFI */
	{ 0xffffffc0, 0xd5031000, END_PLAIN, .when = IF_WAITS }, /* WFET, WFIT */
	{ 0xffffffe0, 0xd5233060, END_PLAIN, .when = IF_ETE }, /* TSTART */
};

void etm4_blocks_init(struct etm4_decoder *decoder)
{
	decoder->table = owned(calloc(TABLE_SLOTS, sizeof(*decoder->table)));
	decoder->blocks =
		owned(aligned_alloc(_Alignof(struct block),
				    MAX_BLOCKS * sizeof(struct block)));
	decoder->nr_blocks = 1;
	decoder->stamp = 1;
}

void etm4_blocks_release(struct etm4_decoder *decoder)
{
	release(decoder->blocks);
	release(decoder->table);
}

void etm4_blocks_drop(struct etm4_decoder *decoder)
{
	if (decoder->nr_blocks > 1)
		memset(decoder->table, 0, TABLE_SLOTS * sizeof(*decoder->table));
	decoder->nr_blocks = 1;
	decoder->stamp = 1;
}

void etm4_blocks_outdate(struct etm4_decoder *decoder)
{
	if (!++decoder->stamp)
		etm4_blocks_drop(decoder);
}

/* Ends the block with the instruction, if that has an atom. */
static void end_with(const struct etm4_decoder *decoder, struct block *block,
		     const uint8_t *code)
{
	const bool holds[] = { true, decoder->config.waits_branch,
			       decoder->config.ete };
	const struct encoding *is;
	uint32_t word, sign;

	memcpy(&word, code, sizeof(word));
	if ((word & CONTROL_MASK) != CONTROL_BITS)
		return;
	for (is = encodings; is < encodings + ARRAY_SIZE(encodings); is++) {
		if ((word & is->mask) != is->bits || !holds[is->when])
			continue;
		sign = 1U << is->width >> 1;
		block->end = is->end;
		block->kinds[true] = is->branch;
		block->jump =
			(int32_t)(((word >> is->low & ((1U << is->width) - 1)) ^
				   sign) -
				  sign);
		return;
	}
}

/* Goes through at most @most instructions. Returns whether they lie in one place. */
static bool build(struct etm4_decoder *decoder, struct block *block,
		  uint64_t address, uint32_t most)
{
	/* Where no block is linked: one that no stamp fits. */
	static const struct block unlinked;
	unsigned int nr_places = 0;
	struct place place = {};
	uint32_t count = 0;

	*block = (struct block){ address,
				 .next = { (struct block *)&unlinked,
					   (struct block *)&unlinked } };
	while (!block->end && count < most) {
		if (place.bytes < A64_BYTES) {
			if (!view_locate(&decoder->view,
					 address + (uint64_t)count * A64_BYTES,
					 &place) ||
			    place.bytes < A64_BYTES)
				break;
			if (!nr_places++)
				block->code = place.code;
		}
		end_with(decoder, block, place.code);
		place.code += A64_BYTES;
		place.bytes -= A64_BYTES;
		count++;
	}
	block->count = count;
	return nr_places == 1;
}

struct block *etm4_walk(struct etm4_decoder *decoder, uint64_t address,
			uint32_t most)
{
	build(decoder, decoder->blocks, address, most);
	return decoder->blocks;
}

/* The function of a run that begins at @address, or NULL. */
static const struct symbol *function_at(struct etm4_decoder *decoder,
					uint64_t address, bool *at_entry)
{
	static const struct symbol any;
	const struct joiner *joiner = decoder->joiner;
	const struct symbol *function;
	enum ruling ruling;
	uint64_t offset;

	*at_entry = false;
	if (!joiner || !joiner->judge)
		return joiner ? &any : NULL;
	function = view_symbol(&decoder->view, address, &offset);
	if (!function ||
	    !view_interior(&decoder->view, address, function, offset).bytes)
		return NULL;
	ruling = joiner->judge(function, decoder->on_caller,
			       joiner->judge_context);
	decoder->unjudged |= ruling == RULING_UNKNOWN;
	*at_entry = function->bytes && !offset;
	return ruling == RULING_JOINS ? function : NULL;
}

/* Whether a block of an earlier view still has its function. Most need no search for that. */
static bool keeps_function(struct etm4_decoder *decoder,
			   const struct block *block, const struct place *place)
{
	const struct symbol *function = block->function;
	bool at_entry;

	if (function && function->image == place->image &&
	    place->address - function->address < function->bytes &&
	    block->at_entry == (place->address == function->address))
		return true;
	return block->count > MAX_JOINED_BLOCK ||
	       function == function_at(decoder, block->address, &at_entry);
}

static struct block *find_or_build(struct etm4_decoder *decoder,
				   uint64_t address)
{
	uint32_t i, *slot = &decoder->table[etm4_slot(address)];
	const struct symbol *function;
	struct block *block;
	struct place place;
	bool at_entry;

	if (!view_locate(&decoder->view, address, &place))
		return etm4_walk(decoder, address, 0);
	for (i = *slot; i; i = block->same_hash) {
		block = &decoder->blocks[i];
		if (block->address == address && block->code == place.code &&
		    place.bytes / A64_BYTES >= block->count &&
		    keeps_function(decoder, block, &place)) {
			block->stamp = decoder->stamp;
			return block;
		}
	}
	function = function_at(decoder, address, &at_entry);
	if (!build(decoder, decoder->blocks, address, UINT32_MAX) ||
	    !decoder->blocks->end || decoder->nr_blocks == MAX_BLOCKS ||
	    decoder->unjudged)
		return decoder->blocks;
	block = &decoder->blocks[decoder->nr_blocks];
	*block = *decoder->blocks;
	block->function = block->count <= MAX_JOINED_BLOCK ? function : NULL;
	block->at_entry = at_entry;
	block->stamp = decoder->stamp;
	block->same_hash = *slot;
	*slot = decoder->nr_blocks++;
	return block;
}

struct block *etm4_block_at(struct etm4_decoder *decoder, uint64_t address)
{
	return etm4_cached_block(decoder, address) ?:
		       find_or_build(decoder, address);
}

void etm4_blocks_make_room(struct etm4_decoder *decoder)
{
	if (decoder->nr_blocks == MAX_BLOCKS)
		etm4_blocks_drop(decoder);
}
