// SPDX-License-Identifier: MIT
#include <fnmatch.h>

#include "insn.h"
#include "role.h"
#include "symbol-match.h"

/* A context switch is a few dozen instructions of assembly. */
#define MAX_SWITCHER_BYTES 1024

/* Both are ADD with an immediate, in which register 31 is the stack pointer. */
#define A64_SP 31
#define A64_FP 29

static const struct {
	const char *pattern;
	enum stack_role role;
	bool only_32;
} known[] = {
	{ "*@plt", ROLE_STUB },
	{ "__*_veneer", ROLE_STUB },
	{ "__AArch64*Thunk_*", ROLE_STUB },
	{ "?(_|__)?(sig)setjmp?(@*)", ROLE_SETJMP },
	{ "?(__)getcontext?(@*)", ROLE_SETJMP },
	{ "_Unwind_@(RaiseException|Resume|ForcedUnwind)*", ROLE_UNWINDER },
	{ "cpu_switch_to", ROLE_TASK_SWITCHER },
	{ "__switch_to", ROLE_TASK_SWITCHER, true },
	{ "?(__)setcontext?(@*)", ROLE_SWITCHER, true },
	{ "__longjmp", ROLE_SWITCHER, true },
	{ "?(jump|ontop)_fcontext", ROLE_SWITCHER, true },
};

/*
 * Coroutine libraries give their switch any name. Compiled code also sets the stack
 * pointer from another register, after an alloca(); but then it has set up a frame.
 */
static bool switches_stack(const struct symbol *function)
{
	bool loads = false;
	struct insn insn;
	uint64_t offset;

	if (function->image->aarch32 || function->bytes > MAX_SWITCHER_BYTES)
		return false;
	for (offset = 0; offset < function->bytes; offset += A64_BYTES) {
		insn = a64_at(function->image, function->address + offset);
		if (insn.type != INSN_ADD)
			continue;
		if (insn.rd == A64_FP && insn.rn == A64_SP)
			return false;
		loads |= insn.rd == A64_SP && insn.rn != A64_SP &&
			 insn.rn != A64_FP;
	}
	return loads;
}

static enum stack_role work_out(const struct symbol *function)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(known); i++)
		if ((!known[i].only_32 || function->image->aarch32) &&
		    !fnmatch(known[i].pattern, function->name, FNM_EXTMATCH))
			return known[i].role;
	if (symbol_is_cold_part(function->name))
		return ROLE_COLD;
	return switches_stack(function) ? ROLE_SWITCHER : ROLE_PLAIN;
}

enum stack_role role_find(const struct symbol *function)
{
	enum stack_role role = work_out(function);

	__atomic_store_n(&((struct symbol *)function)->role, role,
			 __ATOMIC_RELAXED);
	return role;
}
