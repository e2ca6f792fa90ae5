// SPDX-License-Identifier: GPL-2.0-only
/* The instruction decoders, against what the GNU assembler makes of each line. */
#include "test.h"

#include <stdio.h>

#include "insn.h"

#define BASE 0x10000000

static const struct {
	const char *text;
	enum insn_type type;
	/* From the instruction, for the types that are relative to it. */
	int64_t value;
} lines[] = {
	{ "adrp x1, .-0x5000", INSN_ADRP, -0x5000 },
	{ "b .-0x100000", INSN_DIRECT, -0x100000 },
	{ "bl .+0x7000000", INSN_DIRECT, 0x7000000 },
	{ "b.ne .-8", INSN_DIRECT, -8 },
	{ "cbnz w3, .+0x80000", INSN_DIRECT, 0x80000 },
	{ "tbz x3, #40, .-0x8000", INSN_DIRECT, -0x8000 },
	{ "adr x1, .-3", INSN_ADR, -3 },
	{ "add x1, x2, #0xfff", INSN_ADD, 0xfff },
	{ "ldr x1, [x2, #0x7ff8]", INSN_LOAD, 0x7ff8 },
	{ "br x17", INSN_INDIRECT, 0 },
	{ "blr x2", INSN_INDIRECT, 0 },
	{ "blraa x2, x3", INSN_INDIRECT, 0 },
	{ "ret", INSN_RETURN, 0 },
	{ "retab", INSN_RETURN, 0 },
	{ "bti c", INSN_BTI, 0 },
	{ "eret", INSN_OTHER, 0 },
	{ "nop", INSN_OTHER, 0 },
	{ "brk #0", INSN_OTHER, 0 },
};

struct line32 {
	const char *text;
	enum insn_type type;
	int value;
	bool conditional;
};

static const struct line32 a32_lines[] = {
	{ "b .-0x100000", INSN_DIRECT, -0x100000 },
	{ "bl .+0x1000000", INSN_DIRECT, 0x1000000 },
	{ "bx lr", INSN_RETURN },
	{ "popne {r4, pc}", INSN_RETURN, 0, true },
	{ "pop {pc}", INSN_RETURN },
	{ "mov pc, lr", INSN_RETURN },
	{ "blx r3", INSN_INDIRECT },
	{ "ldr pc, [ip, #8]!", INSN_INDIRECT },
	{ "add pc, pc, r1, lsl #2", INSN_INDIRECT },
	{ "nop", INSN_OTHER },
	{ "pld [r0]", INSN_OTHER },
	{},
};

static const struct line32 t32_lines[] = {
	{ "b.n .-0x400", INSN_DIRECT, -0x400 },
	{ "bne.n .+0x40", INSN_DIRECT, 0x40, true },
	{ "cbz r1, .+0x60", INSN_DIRECT, 0x60, true },
	{ "b.w .-0x500000", INSN_DIRECT, -0x500000 },
	{ "beq.w .+0x50000", INSN_DIRECT, 0x50000, true },
	{ "bl .+0x900000", INSN_DIRECT, 0x900000 },
	{ "itt ne", INSN_OTHER },
	{ "movne r0, r1", INSN_OTHER, 0, true },
	{ "bxne lr", INSN_RETURN, 0, true },
	{ "pop {r4, pc}", INSN_RETURN },
	{ "pop {r8, pc}", INSN_RETURN },
	{ "ldr pc, [sp], #4", INSN_RETURN },
	{ "blx r3", INSN_INDIRECT },
	{ "mov pc, r3", INSN_INDIRECT },
	{ "ldr pc, [r3, #4]", INSN_INDIRECT },
	{ "tbb [pc, r0]", INSN_OTHER },
	{ "svc #0", INSN_OTHER },
	{ "dmb ish", INSN_OTHER },
	{},
};

static void add_line(struct bytes *source, const char *text)
{
	bytes_append(source, text, strlen(text));
	bytes_append(source, "\n", 1);
}

/* Frees @source, and returns how many bytes of code it made. */
static size_t assemble(const char *triplet, const char *architecture,
		       struct bytes *source, void *code, size_t room)
{
	char *command = format(
		"t=%s; d=$(mktemp -d) && cd $d && echo '%.*s' | $t-as -march=%s && $t-ld -e 0 -Ttext=%#x a.out -o elf && $t-objcopy -O binary elf code && cat code; rm -r $d",
		triplet, (int)source->count, source->items, architecture, BASE);
	FILE *pipe = popen(command, "r");
	size_t bytes = fread(code, 1, room, pipe);

	pclose(pipe);
	free(command);
	free(source->items);
	return bytes;
}

static void check_aarch32(const struct line32 *first, bool thumb)
{
	struct image *image = image_new("", "");
	struct walk walk = { image, BASE, thumb };
	const struct line32 *line;
	struct bytes source = {};
	uint8_t code[256];
	struct insn insn;

	add_line(&source, thumb ? ".syntax unified; .thumb" : ".syntax unified");
	for (line = first; line->text; line++)
		add_line(&source, line->text);
	image->aarch32 = true;
	image_add_code(image, BASE, 0, code,
		       assemble("arm-linux-gnueabihf", "armv7-a", &source, code,
				sizeof(code)));
	for (line = first; line->text; line++) {
		insn = walk_next(&walk);
		assert_int_equal(insn.type, line->type);
		assert_int_equal(insn.conditional, line->conditional);
		assert_int_equal(insn.links,
				 !strncmp(line->text, "bl ", 3) ||
					 !strncmp(line->text, "blx ", 4));
		if (insn.type == INSN_DIRECT)
			assert_int_equal(insn.value, walk.address - insn.bytes +
							     line->value);
	}
	image_free(image);
}

static void so_do_a32_and_t32(void **state)
{
	check_aarch32(a32_lines, false);
	check_aarch32(t32_lines, true);
}

static void agrees_with_the_assembler(void **state)
{
	uint32_t words[ARRAY_SIZE(lines)];
	struct bytes source = {};
	uint64_t address, value;
	struct insn insn;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(lines); i++)
		add_line(&source, lines[i].text);
	assert_int_equal(assemble("aarch64-linux-gnu", "armv8.5-a", &source,
				  words, sizeof(words)),
			 sizeof(words));
	for (i = 0; i < ARRAY_SIZE(lines); i++) {
		address = BASE + i * A64_BYTES;
		insn = a64_decode(words[i], address);
		value = lines[i].value;
		if (insn.type == INSN_DIRECT || insn.type == INSN_ADR ||
		    insn.type == INSN_ADRP)
			value += address;
		assert_int_equal(insn.type, lines[i].type);
		assert_int_equal(insn.value, value);
		assert_int_equal(insn.links, !strncmp(lines[i].text, "bl", 2));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agrees_with_the_assembler),
		cmocka_unit_test(so_do_a32_and_t32),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
