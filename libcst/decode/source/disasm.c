// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <stdio.h>

/* Capstone's releases differ in whether pkg-config names this directory or its parent. */
#if __has_include("capstone.h")
#include <capstone.h>
#else
#include <capstone/capstone.h>
#endif

#include "disasm.h"
#include "insn.h"

#define CAPSTONE_NAME_OF(major) "libcapstone.so." #major
#define CAPSTONE_NAME(major)	CAPSTONE_NAME_OF(major)

struct capstone {
	__typeof__(&cs_open) open;
	__typeof__(&cs_close) close;
	__typeof__(&cs_malloc) new_insn;
	__typeof__(&cs_free) free_insns;
	__typeof__(&cs_disasm_iter) decode;
};

struct disasm {
	/* Zeroed if it could not be loaded. */
	struct capstone capstone;
	csh handles[ISA_OTHER];
	struct cs_insn *insns[ISA_OTHER];
};

/*
 * Capstone has 77,000 relocations. Linked as usual, it would cost every command a third of its
 * start, though few disassemble. So only a static build links it. Once loaded, it stays.
 */
static struct capstone load_capstone(void)
{
#ifdef LINKED_STATICALLY
	return (struct capstone){ cs_open, cs_close, cs_malloc, cs_free,
				  cs_disasm_iter };
#else
	void *library = dlopen(CAPSTONE_NAME(CS_API_MAJOR), RTLD_LAZY);

	if (!library) {
		note("instructions are shown as numbers, as Capstone cannot be loaded: %s",
		     dlerror());
		return (struct capstone){};
	}
	return (struct capstone){ dlsym(library, "cs_open"),
				  dlsym(library, "cs_close"),
				  dlsym(library, "cs_malloc"),
				  dlsym(library, "cs_free"),
				  dlsym(library, "cs_disasm_iter") };
#endif
}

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
	struct capstone *capstone = &disasm->capstone;
	enum isa isa;

	*capstone = load_capstone();
	for (isa = 0; capstone->open && isa < ISA_OTHER; isa++) {
		if (capstone->open(isa == ISA_A64 ? CS_ARCH_ARM64 : CS_ARCH_ARM,
				   isa == ISA_T32 ? thumb_mode(capture) :
						    CS_MODE_ARM,
				   &disasm->handles[isa]))
			out_of_memory();
		disasm->insns[isa] =
			must(capstone->new_insn(disasm->handles[isa]));
	}
	return disasm;
}

void disasm_free(struct disasm *disasm)
{
	enum isa isa;

	for (isa = 0; disasm && disasm->capstone.open && isa < ISA_OTHER; isa++) {
		disasm->capstone.free_insns(disasm->insns[isa], 1);
		disasm->capstone.close(&disasm->handles[isa]);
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
	if (insn && disasm->capstone.decode(disasm->handles[isa], &code, &left,
					    &address, insn))
		snprintf(text, DISASM_TEXT_BYTES, "%s%s%s", insn->mnemonic,
			 *insn->op_str ? " " : "", insn->op_str);
	else
		snprintf(text, DISASM_TEXT_BYTES, ".inst 0x%0*x",
			 2 * (int)bytes, word);
	return bytes;
}
