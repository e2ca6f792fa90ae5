// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's code for a decoder. Alternatives, static keys and ftrace patch
 * it at run time, so vmlinux is not what ran.
 */
#include <linux/bitfield.h>
#include <linux/mm.h>
#include <linux/pgtable.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "session.h"

/*
 * Neither the bounds of the text nor the lock of the kernel's page tables are exported,
 * and a table can be freed at any time. So each entry is read in a way that cannot
 * fault, and counts only if the entry that led to it is still the same afterwards.
 */
#define read_entry(entry, from) \
	(!copy_from_kernel_nofault(&(entry), (from), sizeof(entry)))

#ifdef CONFIG_ARM64
/* Arm DDI 0487, "VMSAv8-64 translation table format descriptors". */
#define DESCRIPTOR_VALID BIT_ULL(0)
#define DESCRIPTOR_TABLE BIT_ULL(1)
#define INDEX_BITS	 (PAGE_SHIFT - 3)
#define TCR_T1SZ_BITS	 GENMASK_ULL(21, 16)

/* @table translates the bits of @address from @shift up. */
static bool text_table_maps_code(const u64 *table, unsigned int shift,
				 u64 address)
{
	const u64 *slot = table + (address >> shift);
	u64 entry, again;
	bool code;

	if (!read_entry(entry, slot) || !(entry & DESCRIPTOR_VALID))
		return false;
	if (shift == PAGE_SHIFT || !(entry & DESCRIPTOR_TABLE))
		return !(entry & PTE_PXN);
	code = text_table_maps_code(phys_to_virt(__pte_to_phys(__pte(entry))),
				    shift - INDEX_BITS,
				    address & GENMASK_ULL(shift - 1, 0));
	return code && read_entry(again, slot) && again == entry;
}

/* Asks the page tables that the CPU uses. No page of data is executable. */
static bool text_is_kernel_code(unsigned long address)
{
	unsigned int bits = 64 - FIELD_GET(TCR_T1SZ_BITS, read_sysreg(tcr_el1));
	u64 ttbr = read_sysreg(ttbr1_el1) & GENMASK_ULL(47, 6);

	if (address < PAGE_END)
		return false;
	return text_table_maps_code(phys_to_virt(ttbr),
				    PAGE_SHIFT + rounddown(bits - PAGE_SHIFT - 1,
							   INDEX_BITS),
				    address & GENMASK_ULL(bits - 1, 0));
}
#elif defined(CONFIG_STRICT_KERNEL_RWX)
/* Every address space has the kernel's mappings. No page of data is executable. */
static bool text_is_kernel_code(unsigned long address)
{
	pmd_t *pmd = pmd_off(current->active_mm, address);
	/* Linux's entry is a pair of the short descriptors. */
	pmd_t *slot = pmd + (!IS_ENABLED(CONFIG_ARM_LPAE) && (address & SZ_1M));
	pmd_t entry = READ_ONCE(*slot);
	pte_t pte;

	if (address < TASK_SIZE || pmd_none(entry))
		return false;
	if ((pmd_val(entry) & PMD_TYPE_MASK) == PMD_TYPE_SECT)
		return !(pmd_val(entry) & PMD_SECT_XN);
	return read_entry(pte, pte_offset_kernel(&entry, address)) &&
	       pte_present(pte) && pte_exec(pte) &&
	       pmd_val(READ_ONCE(*slot)) == pmd_val(entry);
}
#else
static bool text_is_kernel_code(unsigned long address)
{
	return false;
}
#endif

/* Checked on both sides of the copy, as a module may be unloaded under it. */
static bool text_copy_code(void *to, unsigned long address, size_t bytes)
{
	return text_is_kernel_code(address) &&
	       !copy_from_kernel_nofault(to, (void *)address, bytes) &&
	       text_is_kernel_code(address);
}

int cst_text_read(struct cst_text_args *args)
{
	char __user *to = u64_to_user_ptr(args->buffer);
	void *page = (void *)__get_free_page(GFP_KERNEL);
	u64 address, done = 0;
	size_t bytes;
	int ret = 0;

	if (!page)
		return -ENOMEM;
	while (!ret && done < args->bytes) {
		address = args->address + done;
		bytes = min_t(u64, args->bytes - done,
			      PAGE_SIZE - offset_in_page(address));
		if (!text_copy_code(page, address, bytes))
			break;
		if (copy_to_user(to + done, page, bytes))
			ret = -EFAULT;
		done += bytes;
		cond_resched();
	}
	free_page((unsigned long)page);
	args->bytes = done;
	return ret;
}
