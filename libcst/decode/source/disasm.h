/* SPDX-License-Identifier: MIT */
/* Instructions as text, through Capstone. */
#ifndef CST_DISASM_H
#define CST_DISASM_H

#include "engine.h"

#define DISASM_TEXT_BYTES 200

struct disasm;

struct disasm *disasm_new(const struct capture *capture);
void disasm_free(struct disasm *disasm);

/* Returns the instruction's length. One that Capstone lacks is shown as a number. */
unsigned int disassemble(struct disasm *disasm, enum isa isa,
			 const struct place *place, uint64_t address,
			 char text[DISASM_TEXT_BYTES]);

#endif /* CST_DISASM_H */
