/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All that passes between the emulator and the board. The emulator makes every
 * call from one thread at a time, so the models have no locks.
 */
#ifndef VBOARD_H
#define VBOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VBOARD_MAX_CPUS	    8
#define VBOARD_GATES	    8
#define VBOARD_VIRTIOS	    3
#define VBOARD_REGION_BYTES 0x1000

struct vboard_device {
	uint64_t address;
	unsigned int spi;
};

/* The parts of the machine that the emulator supplies. */
struct vboard_machine {
	const char *cpu_models[VBOARD_MAX_CPUS];
	uint64_t mpidr[VBOARD_MAX_CPUS];
	uint64_t ram_address;
	uint64_t gic_distributor, gic_cpu_interface;
	struct vboard_device uart, gates, virtio[VBOARD_VIRTIOS];
	unsigned int counter_hz; /* of the generic timer; 0 leaves the choice */
	bool el2, trfcr, etm_system_registers, hide_context_ids;
	void *guest_dtb;
};

/* Who makes a register access. */
struct vboard_initiator {
	unsigned int cpu;
	uint32_t thread;
};

enum vboard_event_type {
	VBOARD_EVENT_NOT_TAKEN,
	VBOARD_EVENT_DIRECT,
	VBOARD_EVENT_INDIRECT,
	VBOARD_EVENT_ISB,
	VBOARD_EVENT_RETURN,
	VBOARD_EVENT_EXCEPTION,
};

enum vboard_exception {
	VBOARD_SVC,
	VBOARD_TRAP,
	VBOARD_SERROR,
	VBOARD_INSTRUCTION_DEBUG,
	VBOARD_DATA_DEBUG,
	VBOARD_ALIGNMENT,
	VBOARD_INSTRUCTION_FAULT,
	VBOARD_DATA_FAULT,
	VBOARD_IRQ,
	VBOARD_FIQ,
};

enum vboard_isa {
	VBOARD_A64,
	VBOARD_A32,
	VBOARD_T32,
};

/* From where one event leads, a CPU runs straight to where the next is. */
struct vboard_event {
	enum vboard_event_type type;
	uint64_t from; /* for an exception, its return address */
	uint64_t to;
	uint64_t sp; /* at a branch */
	unsigned int from_el, to_el;
	enum vboard_isa from_isa, to_isa;
	unsigned int bytes; /* of the branch */
	bool links;
	uint32_t context_id, context_id_el2, thread;
	uint32_t trfcr; /* allows all, on a CPU without one */
	enum vboard_exception exception;
	uint64_t syscall;
};

/* A load or store that has reached RAM. */
struct vboard_access {
	uint64_t ram_offset;
	unsigned int cpu, bytes;
	bool write, privileged;
};

struct vboard_region;

/* The board provides these. It keeps its files in the working directory. */
const struct vboard_machine *vboard_init(unsigned int cpus);
uint32_t vboard_read(struct vboard_region *region, struct vboard_initiator who,
		     uint32_t offset, unsigned int bytes);
void vboard_write(struct vboard_region *region, struct vboard_initiator who,
		  uint32_t offset, unsigned int bytes, uint64_t value);
/* Whether it takes a 64-bit write whole. */
bool vboard_is_wide(const struct vboard_region *region);
/* A CPU's own ETM, through system registers. */
uint64_t vboard_etm_read(struct vboard_initiator who, uint32_t offset);
void vboard_etm_write(struct vboard_initiator who, uint32_t offset,
		      uint64_t value);
void vboard_cpu_event(unsigned int cpu, const struct vboard_event *event);
void vboard_cpu_access(const struct vboard_access *access);
/* A CPU cleans or invalidates the cache line that holds this byte. */
void vboard_cache_maintain(uint64_t ram_offset, bool clean, bool invalidate);
/* Returns false if the CPU keeps its state. Its next event wakes it. */
bool vboard_cpu_suspend(unsigned int cpu);
void vboard_cpu_off(unsigned int cpu);
void vboard_gate(unsigned int line, bool open);
/* Before the emulator resets its own devices; not at power-on. It may exit. */
void vboard_reset(void);

/* The emulator provides these. */

/* Where regions overlap, the smaller one answers. */
void vboard_host_map(struct vboard_region *region, const char *name,
		     uint64_t address, uint32_t bytes);
void vboard_host_interrupt(unsigned int spi, bool level);
/* Loads and stores are reported only while the bus is watched. */
void vboard_host_watch_bus(bool watched);
/* Only a watched CPU reports events. */
void vboard_host_watch(unsigned int cpu, bool watched);
/* RAM as the CPUs see it. The pointer is only for reading. */
void *vboard_host_ram(uint64_t *bytes);
void vboard_host_write_ram(uint64_t offset, const void *data, size_t bytes);
/* At a virtual address of the CPU whose event is being handled. */
void vboard_host_read_code(uint64_t address, void *data, size_t bytes);
/* Given the calling process's ID, find where this kernel keeps such IDs. */
void vboard_host_learn_threads(uint32_t caller);
/* Stop all CPUs for good. */
void vboard_host_freeze(void);
/* Stop all CPUs now; vboard_reset() follows. */
void vboard_host_reset(void);
uint64_t vboard_host_time_ns(void);

/* These need a clock that counts instructions. Two return false without one. */

/* Of all CPUs. */
bool vboard_host_instructions(uint64_t *count);
bool vboard_host_pace(unsigned int instruction_ns);
/* The CPU whose access or event is being handled waits. */
void vboard_host_delay(uint64_t ns);

#endif
