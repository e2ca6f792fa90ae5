/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Part of QEMU's A32 and T32 translator. As in translate.h, the calls sit on the
 * paths that a branch really takes. Bit 0 of a target says that it is T32.
 */
#include "cpu-hooks.h"

/* Whether the instruction that is being translated is a branch. */
static __thread bool vboard_in_branch;

static bool vboard_is_blx_immediate(const DisasContext *s)
{
	if (s->thumb)
		return (s->insn & 0xf800d000) == 0xf000c000;
	return (s->insn & 0xfe000000) == 0xfa000000;
}

static bool vboard_links(const DisasContext *s)
{
	if (s->thumb)
		return (s->insn & 0xf800c000) == 0xf000c000 ||
		       (s->insn & 0xffffff87) == 0x4780;
	return (s->insn & 0x0f000000) == 0x0b000000 ||
	       (s->insn & 0x0ffffff0) == 0x012fff30 ||
	       vboard_is_blx_immediate(s);
}

static void gen_vboard_call(DisasContext *s, TCGv_i32 target, bool to_thumb,
			    int kind)
{
	TCGv_i64 from = tcg_temp_new_i64(), to = tcg_temp_new_i64();
	TCGv_i32 pc = tcg_temp_new_i32();

	kind |= (vboard_links(s) ? VBOARD_LINKS : 0) |
		(s->thumb ? VBOARD_FROM_THUMB : 0) |
		(curr_insn_len(s) == 2 ? VBOARD_NARROW : 0);
	gen_pc_plus_diff(s, pc, 0);
	tcg_gen_extu_i32_i64(from, pc);
	tcg_gen_extu_i32_i64(to, target);
	tcg_gen_ori_i64(to, to, to_thumb);
	gen_helper_vboard_branch(cpu_env, from, to, tcg_constant_i32(kind));
	tcg_temp_free_i32(pc);
	tcg_temp_free_i64(from);
	tcg_temp_free_i64(to);
}

static void gen_vboard_relative(DisasContext *s, target_long offset,
				bool to_thumb, int kind)
{
	TCGLabel *unwatched = gen_new_label();
	TCGv_i32 value = tcg_temp_new_i32();

	tcg_gen_ld_i32(value, cpu_env, offsetof(CPUARMState, vboard_watched));
	tcg_gen_brcondi_i32(TCG_COND_EQ, value, 0, unwatched);
	gen_pc_plus_diff(s, value, offset);
	gen_vboard_call(s, value, to_thumb, kind);
	tcg_temp_free_i32(value);
	gen_set_label(unwatched);
}

static void gen_vboard_direct(DisasContext *s, target_long offset)
{
	vboard_in_branch = true;
	gen_vboard_relative(s, offset, s->thumb != vboard_is_blx_immediate(s),
			    VBOARD_DIRECT);
}

/* An unpredictable instruction may write the PC twice. */
static void gen_vboard_indirect(DisasContext *s, TCGv_i32 target, bool to_thumb)
{
	if (!vboard_in_branch)
		gen_vboard_call(s, target, to_thumb, VBOARD_INDIRECT);
	vboard_in_branch = true;
}

static void gen_vboard_returning(DisasContext *s)
{
	if (!vboard_in_branch)
		gen_vboard_call(s, tcg_constant_i32(0), false, VBOARD_RETURNING);
	vboard_in_branch = true;
}

static void gen_vboard_isb(DisasContext *s)
{
	gen_vboard_relative(s, curr_insn_len(s), s->thumb, VBOARD_ISB);
}

static void gen_vboard_not_taken(DisasContext *s)
{
	if (vboard_in_branch)
		gen_vboard_relative(s, curr_insn_len(s), s->thumb,
				    VBOARD_NOT_TAKEN);
}
