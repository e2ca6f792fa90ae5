// SPDX-License-Identifier: MIT
/*
 * The versions often have no symbols, and running the resolver would be running a
 * stranger's code. But it must form the address of each version that it can return.
 */
#include "ifunc.h"
#include "insn.h"

#define MAX_RESOLVER_BYTES 4096
#define MAX_TABLE_ENTRIES  32

struct scan {
	const struct image *image;
	const struct mapped *file;
	const struct symbol *resolver;
	uint64_t end;
	struct versions versions;
};

/* Returns whether it is code. */
static bool consider(struct scan *scan, uint64_t address)
{
	const struct image *image = scan->image;

	if (address < image->text_start || address >= image->text_end ||
	    (!image->aarch32 && address % A64_BYTES))
		return false;
	if (address >= scan->resolver->address && address < scan->end)
		return true;
	vec_for_each(known, &scan->versions)
		if (*known == address)
			return true;
	*vec_push(&scan->versions) = address;
	return true;
}

/* The address is of a version, or of a table of them. */
static void consider_formed(struct scan *scan, uint64_t address)
{
	uint64_t i, word_bytes = scan->image->aarch32 ? 4 : 8;

	if (consider(scan, address))
		return;
	for (i = 0; i < MAX_TABLE_ENTRIES &&
		    consider(scan, elf_pointer_at(scan->file,
						  address + i * word_bytes));
	     i++)
		continue;
}

static void scan_a64(struct scan *scan)
{
	uint64_t address, pages[32] = {};
	struct insn insn;

	for (address = scan->resolver->address; address < scan->end;
	     address += A64_BYTES) {
		insn = a64_at(scan->image, address);
		if (insn.type == INSN_ADRP)
			pages[insn.rd] = insn.value + 1;
		else if (insn.type == INSN_ADR)
			consider_formed(scan, insn.value);
		else if (insn.type == INSN_ADD && pages[insn.rn])
			consider_formed(scan, pages[insn.rn] - 1 + insn.value);
		else if (insn.type == INSN_LOAD && pages[insn.rn])
			consider(scan, elf_pointer_at(scan->file,
						      pages[insn.rn] - 1 +
							      insn.value));
		/* A register holds a page, plus one so that page 0 counts, until it is overwritten. */
		if (insn.type == INSN_ADD || insn.type == INSN_LOAD)
			pages[insn.rd] = 0;
	}
}

/* Position-independent code loads an offset from its literal pool, and adds the PC. */
static void scan_aarch32(struct scan *scan)
{
	const struct image *image = scan->image;
	struct walk walk = { image, scan->resolver->address,
			     scan->resolver->thumb };
	uint32_t at, word, loaded[16] = {};

	for (; walk.address < scan->end; walk_next(&walk)) {
		at = walk.address;
		word = image_word(image, at);
		if (walk.thumb &&
		    (word & 0xf800) == 0x4800) /* LDR Rt, [PC, #imm] */
			loaded[word >> 8 & 7] =
				image_word(image, (at + 4) / 4 * 4 +
							  (word & 0xff) * 4);
		else if (walk.thumb && (word & 0xfff8) == 0x4478) /* ADD Rd, PC */
			consider_formed(scan, loaded[word & 7] + at + 4);
		else if (!walk.thumb &&
			 (word & 0x0fff0000) ==
				 0x059f0000) /* LDR Rt, [PC, #imm] */
			loaded[word >> 12 & 15] =
				image_word(image, at + 8 + (word & 0xfff));
		else if (!walk.thumb &&
			 (word & 0x0fff0ff0) == 0x008f0000) /* ADD Rd, PC, Rm */
			consider_formed(scan, loaded[word & 15] + at + 8);
	}
}

struct versions ifunc_versions(const struct image *image,
			       const struct mapped *file,
			       const struct symbol *resolver)
{
	struct scan scan = { image, file, resolver,
			     resolver->address +
				     MIN(resolver->bytes, MAX_RESOLVER_BYTES) };

	if (image->aarch32)
		scan_aarch32(&scan);
	else
		scan_a64(&scan);
	return scan.versions;
}
