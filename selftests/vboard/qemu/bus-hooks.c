// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Report the CPUs' loads and stores. The calls are in the translated code only
 * while somebody listens; to add or remove them, all of it is thrown away.
 * Maintenance of the data cache is always reported.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "cpregs.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"

#include "bus-hooks.h"
#include "lock.h"
#include "vboard.h"

/* About what translating afresh costs, so a short pause keeps the calls. */
#define UNHEARD_ACCESSES 20000000

bool vboard_bus_hooked;
static bool listening;
static unsigned int unheard;
static uint64_t ram_address, ram_bytes;

void vboard_bus_attach(uint64_t address, uint64_t bytes)
{
	ram_address = address;
	ram_bytes = bytes;
}

static void set_hooked(bool hooked)
{
	if (hooked == vboard_bus_hooked)
		return;
	qatomic_set(&vboard_bus_hooked, hooked);
	if (current_cpu)
		tb_flush(current_cpu);
}

void vboard_host_watch_bus(bool watched)
{
	qatomic_set(&listening, watched);
	if (!watched)
		return;
	qatomic_set(&unheard, 0);
	set_hooked(true);
}

/* CPUs that run at once may lose counts, which only keeps the calls for longer. */
static void count_unheard(void)
{
	unsigned int count = qatomic_read(&unheard) + 1;

	qatomic_set(&unheard, count);
	if (count != UNHEARD_ACCESSES)
		return;
	vboard_lock();
	if (!listening)
		set_hooked(false);
	vboard_unlock();
}

/* Returns false if the address is not that of RAM. */
static bool find_in_ram(CPUArchState *env, uint64_t address, int mmu_index,
			uint64_t *offset)
{
	CPUTLBEntryFull *page;
	void *host;

	probe_access_full(env, address, MMU_DATA_LOAD, mmu_index, true, &host,
			  &page, 0);
	if (!page || page->phys_addr - ram_address >= ram_bytes)
		return false;
	*offset = page->phys_addr - ram_address + (address & ~TARGET_PAGE_MASK);
	return true;
}

void vboard_memory_access(CPUArchState *env, uint64_t address,
			  unsigned int bytes, int mmu_index, bool write)
{
	struct vboard_access access;
	uint64_t offset;

	if (!qatomic_read(&listening)) {
		count_unheard();
		return;
	}
	if (!find_in_ram(env, address, mmu_index, &offset))
		return;
	access = (struct vboard_access){
		.ram_offset = offset,
		.cpu = env_cpu(env)->cpu_index,
		.bytes = bytes,
		.write = write,
		.privileged = arm_current_el(env),
	};
	vboard_lock();
	if (listening)
		vboard_cpu_access(&access);
	vboard_unlock();
}

void helper_vboard_access(CPUARMState *env, uint64_t address,
			  uint32_t operation, uint32_t write)
{
	vboard_memory_access(env, address, memop_size(get_memop(operation)),
			     get_mmuidx(operation), write);
}

/* CRm tells DC IVAC, DC CVAC and DC CIVAC apart (Arm DDI 0487, C5.3). */
#define DC_IVAC	 6
#define DC_CVAC	 10
#define DC_CIVAC 14

static void maintain_line(CPUARMState *env, const ARMCPRegInfo *info,
			  uint64_t address)
{
	uint64_t offset;

	if (!find_in_ram(env, address, cpu_mmu_index(env, false), &offset))
		return;
	vboard_lock();
	vboard_cache_maintain(offset, info->crm != DC_IVAC,
			      info->crm != DC_CVAC);
	vboard_unlock();
}

/* QEMU has no caches, and takes these instructions for no-ops. */
void vboard_bus_tap_caches(ArchCPU *cpu)
{
	static const int operations[] = { DC_IVAC, DC_CVAC, DC_CIVAC };

	if (!arm_feature(&cpu->env, ARM_FEATURE_AARCH64))
		return;
	for (int i = 0; i < ARRAY_SIZE(operations); i++) {
		int crm = operations[i], op1 = crm == DC_IVAC ? 0 : 3;
		uint32_t key = ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, 7,
						  crm, 1, op1, 1);
		ARMCPRegInfo *info =
			(ARMCPRegInfo *)get_arm_cp_reginfo(cpu->cp_regs, key);

		info->type = ARM_CP_NO_RAW | ARM_CP_SUPPRESS_TB_END;
		info->writefn = maintain_line;
	}
}
