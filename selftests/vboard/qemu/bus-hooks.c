// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Report the CPUs' loads and stores. The calls are in the translated code only
 * while somebody listens; to add or remove them, all of it is thrown away.
 */
#include "qemu/osdep.h"
#include "cpu.h"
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

void vboard_memory_access(CPUArchState *env, uint64_t address,
			  unsigned int bytes, int mmu_index, bool write)
{
	struct vboard_access access;
	CPUTLBEntryFull *page;
	void *host;

	if (!qatomic_read(&listening)) {
		count_unheard();
		return;
	}
	probe_access_full(env, address, MMU_DATA_LOAD, mmu_index, true, &host,
			  &page, 0);
	if (!page || page->phys_addr - ram_address >= ram_bytes)
		return;
	access = (struct vboard_access){
		.ram_offset = page->phys_addr - ram_address +
			      (address & ~TARGET_PAGE_MASK),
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
