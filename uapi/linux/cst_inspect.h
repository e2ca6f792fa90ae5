/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* The ioctls of /dev/cst for finding components, and finding fault with them. */
#ifndef _UAPI_LINUX_CST_INSPECT_H
#define _UAPI_LINUX_CST_INSPECT_H

#include <linux/cst.h>

#define CST_MAX_CHECK_REGS  64
#define CST_MAX_ROM_ENTRIES 960
#define CST_MAX_SUPPLIES    16

/**
 * struct cst_check_args - %CST_IOC_CHECK
 * @header: no flags
 * @name: a component of the topology
 * @finding: out: what keeps it from being used; its cause is 0 if nothing does
 * @recovered: out: 1 if software that is gone had left it claimed
 * @nr_regs: out: valid elements of @regs
 * @regs: out: the identification and status registers that could be read
 *
 * Powers, identifies, unlocks and claims the component as a session would, and
 * lets it go again. Needs CAP_PERFMON.
 */
struct cst_check_args {
	struct cst_header header;
	char name[CST_NAME_LEN];
	struct cst_error finding;
	__u32 recovered;
	__u32 nr_regs;
	struct cst_reg regs[CST_MAX_CHECK_REGS];
};

/**
 * struct cst_identify_args - %CST_IOC_IDENTIFY
 * @header: flags: %CST_TOPOLOGY_TAKE_OVER
 * @address: the physical address of 4 KiB of registers
 * @entries: __u32 elements, which get the entries of a ROM table. The count
 *	becomes the number of those, which is 0 for any other component.
 * @affinity: out: DEVAFF, for a CPU's component the MPIDR of that CPU, or 0
 * @cidr: out: the component ID
 * @pidr: out: the low half of the peripheral ID
 * @devtype: out: DEVTYPE. It and the other registers are 0 unless @cidr says
 *	that they exist.
 * @devarch: out: DEVARCH, but 0 for a trace buffer
 * @devid: out: DEVID
 * @reserved: zero
 * @supplies: &struct cst_property_desc elements, for component 0: the TISCI
 *	devices and the clocks that must be on first
 *
 * Writes to no register. Reads an address that no description vouches for,
 * with every online CPU awake, so it can hang the board. Needs what setting a
 * topology needs, and is refused for the same ranges.
 */
struct cst_identify_args {
	struct cst_header header;
	__aligned_u64 address;
	struct cst_array entries;
	__aligned_u64 affinity;
	__u32 cidr;
	__u32 pidr;
	__u32 devtype;
	__u32 devarch;
	__u32 devid;
	__u32 reserved;
	struct cst_array supplies;
};

/**
 * enum cst_recovered - what a sink's registers say of its RAM
 * @CST_RECOVERED_WRAPPED: the beginning of the trace was overwritten
 * @CST_RECOVERED_UNORDERED: nothing, as they have been reset. The bytes are the
 *	whole RAM from its first on, and may be stale.
 */
enum cst_recovered {
	CST_RECOVERED_WRAPPED = 1 << 0,
	CST_RECOVERED_UNORDERED = 1 << 1,
};

/**
 * struct cst_recover_args - %CST_IOC_RECOVER
 * @header: no flags
 * @name: an on-chip sink that no session has used since the reset
 * @buffer: where to copy its frames to, the oldest first
 * @bytes: in: the room there, at least the sink's size; out: what was copied
 * @found: out: &enum cst_recovered bits
 * @reserved: zero
 *
 * Stops the sink if an earlier boot left it running, and reads its RAM, which
 * stays as it is. Needs what setting a topology needs.
 */
struct cst_recover_args {
	struct cst_header header;
	char name[CST_NAME_LEN];
	__aligned_u64 buffer;
	__aligned_u64 bytes;
	__u32 found;
	__u32 reserved;
};

/* Tries one component, and fills a &struct cst_check_args. */
#define CST_IOC_CHECK _IO(CST_IOC_TYPE, 0x05)

/* Reads the ID registers at an address into a &struct cst_identify_args. */
#define CST_IOC_IDENTIFY _IO(CST_IOC_TYPE, 0x06)

/* Reads what a sink has kept over a reset, as a &struct cst_recover_args says. */
#define CST_IOC_RECOVER _IO(CST_IOC_TYPE, 0x08)

#endif /* _UAPI_LINUX_CST_INSPECT_H */
