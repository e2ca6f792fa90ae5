/* SPDX-License-Identifier: MIT */
/* The few instructions that say where control or a pointer goes. */
#ifndef CST_INSN_H
#define CST_INSN_H

#include "image.h"

#define A64_BYTES 4
/* A T32 halfword from this value on begins a 32-bit instruction. */
#define T32_WIDE 0xe800

enum insn_type {
	INSN_OTHER,
	/* value: the target of a branch or a call */
	INSN_DIRECT,
	INSN_INDIRECT,
	INSN_RETURN,
	/* The rest are A64's. value: the address or the page that goes to rd */
	INSN_ADR,
	INSN_ADRP,
	/* value: the offset from rn */
	INSN_ADD,
	INSN_LOAD,
	INSN_BTI,
};

struct insn {
	enum insn_type type;
	/* Whether a branch is a call. */
	bool links;
	/* Whether a branch or a return may fall through. */
	bool conditional;
	unsigned int bytes;
	unsigned int rd;
	unsigned int rn;
	uint64_t value;
};

static inline bool insn_branches(const struct insn *insn)
{
	return insn->type == INSN_DIRECT || insn->type == INSN_INDIRECT ||
	       insn->type == INSN_RETURN;
}

struct insn a64_decode(uint32_t word, uint64_t address);
/* Where the image has no code, the type is INSN_OTHER. */
struct insn a64_at(const struct image *image, uint64_t address);

/* Goes through code in order, as the instructions after an IT depend on it. */
struct walk {
	const struct image *image;
	uint64_t address;
	bool thumb;
	unsigned int it_left;
};

/* Decodes the instruction at the walk's address, and steps over it. */
struct insn walk_next(struct walk *walk);

/* If the A32 code at @address is a PLT stub, its length and slot; else 0. */
unsigned int a32_stub(const struct image *image, uint64_t address,
		      uint64_t *slot);

#endif /* CST_INSN_H */
