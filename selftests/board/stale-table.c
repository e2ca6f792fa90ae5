// SPDX-License-Identifier: GPL-2.0-only
/*
 * Holds still the moment at which a page table has been freed and used for something
 * else under a reader: the entry for @address leads to where there is no memory.
 */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

static unsigned long address;
module_param(address, ulong, 0400);

static void *area;
static pmd_t *slot, saved;

static int __init stale_table_init(void)
{
	u64 ttbr = read_sysreg(ttbr1_el1) & GENMASK_ULL(47, PAGE_SHIFT);
	phys_addr_t nowhere = virt_to_phys(high_memory - PAGE_SIZE) + SZ_1G;
	pgd_t *pgd;

	/* Nobody else has an address under the table. */
	area = vmalloc(2 * PMD_SIZE);
	if (!area)
		return -ENOMEM;
	address = ALIGN((unsigned long)area, PMD_SIZE);
	pgd = pgd_offset_pgd(phys_to_virt(ttbr), address);
	slot = pmd_offset(pud_offset(p4d_offset(pgd, address), address),
			  address);
	saved = *slot;
	WRITE_ONCE(*slot, __pmd(nowhere | PMD_TYPE_TABLE));
	return 0;
}
module_init(stale_table_init);

static void __exit stale_table_exit(void)
{
	WRITE_ONCE(*slot, saved);
	vfree(area);
}
module_exit(stale_table_exit);

MODULE_DESCRIPTION("Spoils an entry of the kernel's page tables, for cst's tests");
MODULE_LICENSE("GPL");
