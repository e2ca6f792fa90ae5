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
