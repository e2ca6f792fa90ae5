/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Part of QEMU's main loop, in place of its jump cache. That one is emptied at
 * each switch of process and each overwritten block. This one keeps a block for
 * as long as the TLB leads to the same memory.
 * CPUs that take turns share one table; those that run at once have one each.
 */
#include "exec/cpu_ldst.h"

#include "vboard.h"

#define VBOARD_BLOCK_BITS 16

static struct vboard_block {
	TranslationBlock *tb;
	uintptr_t addend;
	unsigned int flushes;
} vboard_blocks[VBOARD_MAX_CPUS][1 << VBOARD_BLOCK_BITS];

static inline QEMU_ALWAYS_INLINE TranslationBlock *
vboard_lookup(CPUState *cpu, target_ulong pc, target_ulong cs_base,
	      uint32_t flags, uint32_t cflags)
{
	unsigned int table = qemu_tcg_mttcg_enabled() ? cpu->cpu_index : 0;
	struct vboard_block *block =
		&vboard_blocks[table][extract64(pc >> 2 ^ pc >> 16, 0,
						VBOARD_BLOCK_BITS)];
	CPUArchState *env = cpu->env_ptr;
	int mmu_index = cpu_mmu_index(env, true);
	CPUTLBEntry *page = tlb_entry(env, mmu_index, pc);
	TranslationBlock *tb = block->tb;

	if (unlikely(!tlb_hit(page->addr_code, pc))) {
		if (get_page_addr_code(env, pc) == -1)
			return NULL;
		page = tlb_entry(env, mmu_index, pc);
	}
	/* An overwritten block has CF_INVALID among its cflags. */
	if (likely(tb && block->flushes == tb_ctx.tb_flush_count &&
		   block->addend == page->addend && tb_pc(tb) == pc &&
		   tb->cs_base == cs_base && tb->flags == flags &&
		   tb_cflags(tb) == cflags))
		return tb;

	tb = tb_htable_lookup(cpu, pc, cs_base, flags, cflags);
	/* The TLB's entry says nothing of a second page. */
	if (tb && tb_page_addr1(tb) == -1)
		*block = (struct vboard_block){ tb, page->addend,
						tb_ctx.tb_flush_count };
	return tb;
}
