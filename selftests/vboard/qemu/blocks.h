/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Part of QEMU's translator loop. */

/*
 * A direct branch may be chained only within a page, as the other page could be
 * mapped anew. A kernel's code stays where it is until it is overwritten.
 */
static bool vboard_chains_across_pages(void)
{
	return arm_current_el(current_cpu->env_ptr);
}

/*
 * A chained branch would pass a breakpoint unseen. These are the latest places that have
 * had one. CPUs that run at once share the table, so it never moves.
 */
static vaddr vboard_breakpoints[16];

static bool vboard_has_had_breakpoint(vaddr address)
{
	for (size_t i = 0; i < ARRAY_SIZE(vboard_breakpoints); i++)
		if (qatomic_read(&vboard_breakpoints[i]) == address)
			return true;
	return false;
}

void vboard_note_breakpoint(CPUState *cpu, vaddr address);
void vboard_note_breakpoint(CPUState *cpu, vaddr address)
{
	static size_t next;

	if (vboard_has_had_breakpoint(address))
		return;
	qatomic_set(&vboard_breakpoints[next++ % ARRAY_SIZE(vboard_breakpoints)],
		    address);
	tb_flush(cpu);
}

/* "ADDRESS BYTES" for coverage. QEMU's own format slows each boot. */
static void vboard_log_block(FILE *file, const DisasContextBase *block)
{
	const uint8_t *code = block->host_addr[0];
	size_t size =
		MIN(block->tb->size, -(block->pc_first | TARGET_PAGE_MASK));

	fprintf(file, "%016" PRIx64 " ", block->pc_first);
	for (size_t i = 0; code && i < size; i += 4)
		fprintf(file, "%08x", ldl_be_p(code + i));
	fputc('\n', file);
}
