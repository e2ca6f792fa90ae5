/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef VBOARD_BUS_HOOKS_H
#define VBOARD_BUS_HOOKS_H

/* Whether code that is translated now reports its loads and stores. */
extern bool vboard_bus_hooked;

void vboard_bus_tap_caches(ArchCPU *cpu);
void vboard_bus_attach(uint64_t address, uint64_t bytes);
void vboard_memory_access(CPUArchState *env, uint64_t address,
			  unsigned int bytes, int mmu_index, bool write);

#endif
