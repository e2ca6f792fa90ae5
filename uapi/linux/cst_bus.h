/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * Sessions of bus probes: TI's CP Tracer 2 probes, CP Tracer 1 tracers, and the counters
 * of K3's DDR controllers, whose cycles are nanoseconds.
 *
 * Their descriptors take the ioctls of any session. A stop or a pause first
 * waits for the windows in progress to end, for at most a quarter of a second.
 */
#ifndef _UAPI_LINUX_CST_BUS_H
#define _UAPI_LINUX_CST_BUS_H

#include <linux/cst.h>

#define CST_MAX_ATTRIBUTES 32
#define CST_MAX_PROBE_REGS 16

/**
 * enum cst_measure - what a probe reports
 * @CST_MEASURE_THROUGHPUT: bytes and transactions in each window
 * @CST_MEASURE_LATENCY: waits in each window. CP Tracer 1 reports the same
 *	four counts for this as for throughput.
 * @CST_MEASURE_TRANSACTIONS: each transaction, or event; needs %CST_BUS_TRACED
 */
enum cst_measure {
	CST_MEASURE_THROUGHPUT,
	CST_MEASURE_LATENCY,
	CST_MEASURE_TRANSACTIONS,
};

/**
 * enum cst_access - directions of transactions
 * @CST_ACCESS_READ: reads
 * @CST_ACCESS_WRITE: writes
 */
enum cst_access {
	CST_ACCESS_READ = 1 << 0,
	CST_ACCESS_WRITE = 1 << 1,
};

/**
 * enum cst_origin - what made a transaction, to CP Tracer 1
 * @CST_ORIGIN_CPU_INSTRUCTION: a fetch of code
 * @CST_ORIGIN_CPU_DATA: a load or a store
 * @CST_ORIGIN_DMA: anything else
 */
enum cst_origin {
	CST_ORIGIN_CPU_INSTRUCTION = 1 << 0,
	CST_ORIGIN_CPU_DATA = 1 << 1,
	CST_ORIGIN_DMA = 1 << 2,
};

/**
 * enum cst_bus_event - the events of CP Tracer 1
 * @CST_EVENT_NEW_REQUEST: a transaction begins
 * @CST_EVENT_LAST_READ: a read ends
 * @CST_EVENT_LAST_WRITE: a write ends
 * @CST_EVENT_ACCESS_STATUS: which masters have touched the slave
 */
enum cst_bus_event {
	CST_EVENT_NEW_REQUEST = 1 << 0,
	CST_EVENT_LAST_READ = 1 << 1,
	CST_EVENT_LAST_WRITE = 1 << 2,
	CST_EVENT_ACCESS_STATUS = 1 << 3,
};

/* The attributes of a transaction to CP Tracer 2, as TI names them. */
enum cst_attribute {
	CST_ATTRIBUTE_ROUTEID,
	CST_ATTRIBUTE_DIR,
	CST_ATTRIBUTE_OPCODE,
	CST_ATTRIBUTE_BYTECOUNT,
	CST_ATTRIBUTE_AMODE,
	CST_ATTRIBUTE_ASEL,
	CST_ATTRIBUTE_ATYPE,
	CST_ATTRIBUTE_CHANID,
	CST_ATTRIBUTE_CLSIZE,
	CST_ATTRIBUTE_CMSIDEBAND,
	CST_ATTRIBUTE_CSIDEBAND,
	CST_ATTRIBUTE_DTYPE,
	CST_ATTRIBUTE_EMUDBG,
	CST_ATTRIBUTE_EPRIORITY,
	CST_ATTRIBUTE_EXCL,
	CST_ATTRIBUTE_FLUSH,
	CST_ATTRIBUTE_FWPASS,
	CST_ATTRIBUTE_INNER,
	CST_ATTRIBUTE_INTEREST,
	CST_ATTRIBUTE_MEMTYPE,
	CST_ATTRIBUTE_ORDERID,
	CST_ATTRIBUTE_OUTER,
	CST_ATTRIBUTE_PABLE,
	CST_ATTRIBUTE_PRIORITY,
	CST_ATTRIBUTE_PRIV,
	CST_ATTRIBUTE_PRIVID,
	CST_ATTRIBUTE_QOS,
	CST_ATTRIBUTE_RSEL,
	CST_ATTRIBUTE_SDOMAIN,
	CST_ATTRIBUTE_SECURE,
	CST_ATTRIBUTE_VIRTID,
};

/**
 * enum cst_probe_flags - options of one probe
 * @CST_PROBE_RANGE: only addresses in the range
 * @CST_PROBE_EXCLUDE: with %CST_PROBE_RANGE, only those outside it instead
 * @CST_PROBE_AS_FOUND: other software has set the tracer up, so only switch
 *	its export. Its window, if one is given, is taken to be that.
 * @CST_PROBE_TRIGGER_IN: EMU0 starts the tracer and EMU1 stops it
 * @CST_PROBE_TRIGGER_EMU0: a chosen transaction drives EMU0
 * @CST_PROBE_TRIGGER_EMU1: or EMU1
 *
 * All but the first two are for CP Tracer 1.
 */
enum cst_probe_flags {
	CST_PROBE_RANGE = 1 << 0,
	CST_PROBE_EXCLUDE = 1 << 1,
	CST_PROBE_AS_FOUND = 1 << 2,
	CST_PROBE_TRIGGER_IN = 1 << 3,
	CST_PROBE_TRIGGER_EMU0 = 1 << 4,
	CST_PROBE_TRIGGER_EMU1 = 1 << 5,
};

/**
 * struct cst_selection - a set of transactions
 * @access: &enum cst_access bits. None means both, except for the statistics
 *	of CP Tracer 2, which take one direction: reads, unless a filter says.
 * @origins: CP Tracer 1: &enum cst_origin bits; none means all
 * @masters: CP Tracer 1: a bit for each master ID; none means all
 */
struct cst_selection {
	__u32 access;
	__u32 origins;
	__aligned_u64 masters[2];
};

/**
 * struct cst_tracer_options - what only CP Tracer 1 has
 * @versus: what its second throughput counter counts
 * @events: &enum cst_bus_event bits; for %CST_MEASURE_TRANSACTIONS, none
 *	means new requests
 * @address_slice: new requests carry ten address bits, from this one up
 * @priority: of event messages, 0 to 6
 * @pacing_cycles: least gap between access-status messages; 0 for one a window
 */
struct cst_tracer_options {
	struct cst_selection versus;
	__u32 events;
	__u32 address_slice;
	__u32 priority;
	__u32 pacing_cycles;
};

/**
 * struct cst_probe_desc - a probe that a session asks for; zeroes are defaults
 * @name: the component
 * @measure: an &enum cst_measure
 * @flags: &enum cst_probe_flags
 * @window_cycles: the window. CP Tracer 2 sets its ten low bits.
 * @window_us: or its length in time, at 1 GHz if its clock is unknown. With
 *	neither, it is 1 ms, or 10 ms for CP Tracer 2 when polled.
 * @address_low: one end of the range, as the probe sees addresses
 * @address_high: the other. TI does not say whether the ends are inside.
 * @chosen: the transactions to measure
 * @values: CP Tracer 2: by &enum cst_attribute, the value to match
 * @masks: and the bits of it that count
 * @tracer: CP Tracer 1
 */
struct cst_probe_desc {
	char name[CST_NAME_LEN];
	__u32 measure;
	__u32 flags;
	__u32 window_cycles;
	__u32 window_us;
	__aligned_u64 address_low;
	__aligned_u64 address_high;
	struct cst_selection chosen;
	__u16 values[CST_MAX_ATTRIBUTES];
	__u16 masks[CST_MAX_ATTRIBUTES];
	struct cst_tracer_options tracer;
};

/**
 * enum cst_bus_flags - how a session gets what its probes measure
 * @CST_BUS_TRACED: as messages, through a sink. Otherwise a timer reads the
 *	probes' registers into &struct cst_record_sample records.
 * @CST_BUS_PAUSED: begin paused
 * @CST_BUS_ALSO_POLLED: with %CST_BUS_TRACED, statistics come both ways
 */
enum cst_bus_flags {
	CST_BUS_TRACED = 1 << 0,
	CST_BUS_PAUSED = 1 << 1,
	CST_BUS_ALSO_POLLED = 1 << 2,
};

/**
 * struct cst_bus_args - %CST_IOC_NEW_BUS_SESSION and %CST_IOC_SET_PROBES
 * @header: flags: &enum cst_bus_flags
 * @probes: &struct cst_probe_desc elements, at least one
 * @sink: when traced, the buffer or port; if empty, the probes' buffer
 * @mode: when traced, an &enum cst_mode
 * @reserved: zero
 *
 * A new session needs CAP_PERFMON, and returns a descriptor that owns the
 * probes and their aggregators. %CST_IOC_SET_PROBES takes only @probes: the
 * same ones in the same order, for a session that is paused or stopped. If it
 * fails, the session cannot run until it has succeeded.
 */
struct cst_bus_args {
	struct cst_header header;
	struct cst_array probes;
	char sink[CST_NAME_LEN];
	__u32 mode;
	__u32 reserved;
};

/**
 * enum cst_bus_type - the protocol of the bus that CP Tracer 2 watches
 * @CST_BUS_VBUSP: direction is in %CST_ATTRIBUTE_DIR
 * @CST_BUS_VBUSM: likewise
 * @CST_BUS_VBUSMC: VBUSM.C; direction is in %CST_ATTRIBUTE_OPCODE
 */
enum cst_bus_type {
	CST_BUS_VBUSP,
	CST_BUS_VBUSM,
	CST_BUS_VBUSMC = 3,
};

/**
 * struct cst_probe_info - %CST_IOC_PROBE_INFO; all but @index is output
 * @header: no flags
 * @index: which of the session's probes
 * @kind: an &enum cst_kind
 * @name: the component
 * @clock_hz: the rate of the cycles of its window and waits; 0 if unknown
 * @timestamp_hz: the rate of its timestamps, or 0: see &struct cst_record_clock
 * @measure: an &enum cst_measure
 * @access: &enum cst_access bits, as in force; 0 if unknown
 * @window_cycles: N, for a window of N or N + 1 cycles; 0 if unknown
 * @bus_type: CP Tracer 2: an &enum cst_bus_type
 * @trace_id: when traced, that of its messages
 * @stp_version: when traced, 2 for STP 2.0 in frames, or 1 for bare STP 1.0
 * @id: how messages name it: CP Tracer 2's STP master, or CP Tracer 1's SID
 * @nr_regs: valid elements of @regs
 * @regs: CP Tracer 2: its set-up, read back
 */
struct cst_probe_info {
	struct cst_header header;
	__u32 index;
	__u32 kind;
	char name[CST_NAME_LEN];
	__aligned_u64 clock_hz;
	__aligned_u64 timestamp_hz;
	__u32 measure;
	__u32 access;
	__u32 window_cycles;
	__u32 bus_type;
	__u32 trace_id;
	__u32 stp_version;
	__u32 id;
	__u32 nr_regs;
	struct cst_reg regs[CST_MAX_PROBE_REGS];
};

/* On /dev/cst: returns a stopped session for a &struct cst_bus_args. */
#define CST_IOC_NEW_BUS_SESSION _IO(CST_IOC_TYPE, 0x03)

/* On such a session: fills a &struct cst_probe_info; -ENOENT past the last probe. */
#define CST_IOC_PROBE_INFO _IO(CST_IOC_TYPE, 0x47)

/* On such a session: sets its probes up anew, from a &struct cst_bus_args. */
#define CST_IOC_SET_PROBES _IO(CST_IOC_TYPE, 0x48)

#endif /* _UAPI_LINUX_CST_BUS_H */
