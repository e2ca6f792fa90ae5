// SPDX-License-Identifier: MIT
#include <stdio.h>

/* Capstone's releases differ in whether pkg-config names this directory or its parent. */
#if __has_include("capstone.h")
#include <capstone.h>
#else
#include <capstone/capstone.h>
#endif

#include "disasm.h"
#include "insn.h"

struct disasm {
	csh handles[ISA_OTHER];
	struct cs_insn *insns[ISA_OTHER];
};

/* The same bits name other special registers in the M profile. */
static cs_mode thumb_mode(const struct capture *capture)
{
	vec_for_each(source, &capture->sources)
		if (strcasestr((*source)->core ?: "", "-M"))
			return CS_MODE_THUMB | CS_MODE_MCLASS | CS_MODE_V8;
	return CS_MODE_THUMB;
}

struct disasm *disasm_new(const struct capture *capture)
{
	struct disasm *disasm = allocate(struct disasm);
	enum isa isa;

	for (isa = 0; isa < ISA_OTHER; isa++) {
		if (cs_open(isa == ISA_A64 ? CS_ARCH_ARM64 : CS_ARCH_ARM,
			    isa == ISA_T32 ? thumb_mode(capture) : CS_MODE_ARM,
			    &disasm->handles[isa]))
			out_of_memory();
		disasm->insns[isa] = must(cs_malloc(disasm->handles[isa]));
	}
	return disasm;
}

void disasm_free(struct disasm *disasm)
{
	enum isa isa;

	for (isa = 0; disasm && isa < ISA_OTHER; isa++) {
		cs_free(disasm->insns[isa], 1);
		cs_close(&disasm->handles[isa]);
	}
	release(disasm);
}

unsigned int disassemble(struct disasm *disasm, enum isa isa,
			 const struct place *place, uint64_t address,
			 char text[DISASM_TEXT_BYTES])
{
	uint32_t word = image_word(place->image, place->address);
	unsigned int bytes = isa == ISA_T32 && (word & 0xffff) < T32_WIDE ? 2 :
									    4;
	size_t left = MIN(bytes, place->bytes);
	const uint8_t *code = place->code;
	cs_insn *insn = isa < ISA_OTHER ? disasm->insns[isa] : NULL;

	if (isa == ISA_T32)
		word = bytes == 2 ? word & 0xffff : word << 16 | word >> 16;
	if (insn &&
	    cs_disasm_iter(disasm->handles[isa], &code, &left, &address, insn))
		snprintf(text, DISASM_TEXT_BYTES, "%s%s%s", insn->mnemonic,
			 *insn->op_str ? " " : "", insn->op_str);
	else
		snprintf(text, DISASM_TEXT_BYTES, ".inst 0x%0*x",
			 2 * (int)bytes, word);
	return bytes;
}
