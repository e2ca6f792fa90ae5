/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Part of QEMU's A64 translator. The calls sit on the paths that the emulated
 * branch really takes, so the board never works out a direction for itself.
 */
#include "cpu-hooks.h"

static void gen_vboard_call(DisasContext *s, TCGv_i64 to, int kind)
{
	TCGv_i64 from = tcg_temp_new_i64();

	/* BL and BLR. */
	if ((s->insn & 0xfc000000) == 0x94000000 ||
	    (s->insn & 0xfffffc1f) == 0xd63f0000)
		kind |= VBOARD_LINKS;
	gen_pc_plus_diff(s, from, 0);
	gen_helper_vboard_branch(cpu_env, from, to, tcg_constant_i32(kind));
	tcg_temp_free_i64(from);
}

static void gen_vboard_skip_unwatched(TCGLabel *label)
{
	TCGv_i32 watched = tcg_temp_new_i32();

	tcg_gen_ld_i32(watched, cpu_env, offsetof(CPUARMState, vboard_watched));
	tcg_gen_brcondi_i32(TCG_COND_EQ, watched, 0, label);
	tcg_temp_free_i32(watched);
}

static void gen_vboard_indirect(DisasContext *s, TCGv_i64 target)
{
	/* A target in a temporary would not outlive the test. */
	TCGLabel *unwatched = target == cpu_X[30] ? gen_new_label() : NULL;
	TCGv_i64 to;

	if (unwatched)
		gen_vboard_skip_unwatched(unwatched);
	to = tcg_temp_new_i64();
	gen_top_byte_ignore(s, to, target, s->tbii);
	gen_vboard_call(s, to, VBOARD_INDIRECT);
	tcg_temp_free_i64(to);
	if (unwatched)
		gen_set_label(unwatched);
}

/* Returns -1 for a block that ends for a reason of QEMU's own. */
static int vboard_exit_kind(uint32_t insn, int slot)
{
	bool b_cond = (insn & 0xff000010) == 0x54000000;
	bool cbz_tbz = (insn & 0x7c000000) == 0x34000000;
	bool b_bl = (insn & 0x7c000000) == 0x14000000;

	if (b_bl || (b_cond && (insn & 0xe) == 0xe))
		return VBOARD_DIRECT;
	/* The translator leaves through slot 1 when the condition holds. */
	if (b_cond || cbz_tbz)
		return slot ? VBOARD_DIRECT : VBOARD_NOT_TAKEN;
	return (insn & 0xfffff0ff) == 0xd50330df ? VBOARD_ISB : -1;
}

static void gen_vboard_direct(DisasContext *s, int slot, int64_t offset)
{
	int kind = vboard_exit_kind(s->insn, slot);
	TCGLabel *unwatched;
	TCGv_i64 to;

	if (kind < 0)
		return;

	unwatched = gen_new_label();
	gen_vboard_skip_unwatched(unwatched);
	to = tcg_temp_new_i64();
	gen_pc_plus_diff(s, to, offset);
	gen_vboard_call(s, to, kind);
	tcg_temp_free_i64(to);
	gen_set_label(unwatched);
}
