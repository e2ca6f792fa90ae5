/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The ioctls of /dev/cst and of session descriptors.
 *
 * Every argument starts with its size and grows at the end. The driver takes
 * a longer one if the bytes it does not know are zero (else E2BIG), and so for
 * array elements, whose size the caller states. Unknown flags and non-zero
 * reserved fields are EINVAL. 32-bit and 64-bit callers share every layout.
 */
#ifndef _UAPI_LINUX_CST_H
#define _UAPI_LINUX_CST_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define CST_VERSION "0.1.0"

#define CST_NAME_LEN	    32
#define CST_MESSAGE_LEN	    216
#define CST_MAX_COMPONENTS  1024
#define CST_MAX_LINKS	    2048
#define CST_MAX_PROPERTIES  4096
#define CST_MAX_FIELDS	    256
#define CST_MAX_PIECES	    8
#define CST_MAX_FILTERS	    16
#define CST_MAX_SOURCE_REGS 32

/**
 * enum cst_cause - why a request failed; each cause has one errno
 * @CST_CAUSE_NONE: the errno says all that is known
 * @CST_CAUSE_REQUEST: EINVAL, the request is malformed
 * @CST_CAUSE_PRIVILEGE: EPERM, a capability is missing, lockdown is on, or the
 *	user may pin no more memory
 * @CST_CAUSE_NOT_FOUND: ENOENT, no such component, or no topology at all
 * @CST_CAUSE_IDENTITY: ENODEV, the ID registers contradict the description
 * @CST_CAUSE_ADDRESS: EADDRINUSE, the range is RAM or another driver's
 * @CST_CAUSE_LINUX_DRIVER: EBUSY, Linux's CoreSight driver is bound
 * @CST_CAUSE_DEBUGGER: EBUSY, an external debugger holds the claim tag
 * @CST_CAUSE_IN_USE: EBUSY, a session or a mapping holds it
 * @CST_CAUSE_FIRMWARE: EACCES, firmware forbids it
 * @CST_CAUSE_POWER: ENXIO, the component or its CPU is off
 * @CST_CAUSE_HARDWARE: EIO, a wait timed out or the hardware reported a fault
 * @CST_CAUSE_UNSUPPORTED: EOPNOTSUPP, the hardware or kernel lacks a feature
 * @CST_CAUSE_NO_ROUTE: ENOLINK, no links lead from the source to the sink
 * @CST_CAUSE_TRACE_IDS: ENOSPC, more sources than trace IDs
 * @CST_CAUSE_MEMORY: ENOMEM, the buffer cannot be allocated
 * @CST_CAUSE_STATE: EBADFD, not possible in the session's present state
 * @CST_CAUSE_PROCESS: ESRCH, the process is gone, or the proof is not its own
 * @CST_CAUSE_LAYOUT: ENODATA, the layout lacks a field that the request needs
 * @CST_CAUSE_ABSENT: ENODEV, nothing answers at the component's address
 * @CST_CAUSE_IGNORED: EACCES, the component ignores writes
 */
enum cst_cause {
	CST_CAUSE_NONE,
	CST_CAUSE_REQUEST,
	CST_CAUSE_PRIVILEGE,
	CST_CAUSE_NOT_FOUND,
	CST_CAUSE_IDENTITY,
	CST_CAUSE_ADDRESS,
	CST_CAUSE_LINUX_DRIVER,
	CST_CAUSE_DEBUGGER,
	CST_CAUSE_IN_USE,
	CST_CAUSE_FIRMWARE,
	CST_CAUSE_POWER,
	CST_CAUSE_HARDWARE,
	CST_CAUSE_UNSUPPORTED,
	CST_CAUSE_NO_ROUTE,
	CST_CAUSE_TRACE_IDS,
	CST_CAUSE_MEMORY,
	CST_CAUSE_STATE,
	CST_CAUSE_PROCESS,
	CST_CAUSE_LAYOUT,
	CST_CAUSE_ABSENT,
	CST_CAUSE_IGNORED,
};

/**
 * struct cst_error - the explanation of a failed ioctl
 * @cause: an &enum cst_cause
 * @reserved: zero
 * @component: the component at fault, or empty
 * @message: one line for a person; its wording is not part of the ABI
 */
struct cst_error {
	__u32 cause;
	__u32 reserved;
	char component[CST_NAME_LEN];
	char message[CST_MESSAGE_LEN];
};

/**
 * struct cst_header - the start of every ioctl argument
 * @size: bytes in the whole argument
 * @flags: the ioctl's own flags
 * @error: where to write a &struct cst_error on failure, or 0
 */
struct cst_header {
	__u32 size;
	__u32 flags;
	__aligned_u64 error;
};

/**
 * struct cst_array - an array in the caller's memory
 * @pointer: its address
 * @count: number of elements
 * @element_bytes: size of one element as the caller knows it
 */
struct cst_array {
	__aligned_u64 pointer;
	__u32 count;
	__u32 element_bytes;
};

/**
 * enum cst_kind - what a component is
 * @CST_KIND_ETM4: an ETMv4 trace unit with memory-mapped registers
 * @CST_KIND_FUNNEL: a programmable funnel
 * @CST_KIND_STATIC_FUNNEL: a funnel without registers
 * @CST_KIND_REPLICATOR: a programmable replicator
 * @CST_KIND_STATIC_REPLICATOR: a replicator without registers
 * @CST_KIND_TMC_ETB: a TMC built as an on-chip buffer
 * @CST_KIND_TMC_ETF: a TMC built as a FIFO; a link, or an on-chip buffer
 * @CST_KIND_TMC_ETR: a TMC that writes to system memory
 * @CST_KIND_TPIU: a trace port, whose receiver is external
 * @CST_KIND_CPT2_PROBE: a CP Tracer 2 probe; its link leads to its aggregator
 * @CST_KIND_CPT2_AGGREGATOR: a CP Tracer 2 aggregator
 * @CST_KIND_CPT1_TRACER: a CP Tracer 1 tracer; its link leads to the input
 *	of a TI STM that has the number of its SID
 * @CST_KIND_TI_STM: TI's System Trace Module
 * @CST_KIND_TI_TBR: TI's Trace Buffer Router
 * @CST_KIND_TI_ETB: TI's Embedded Trace Buffer
 * @CST_KIND_TI_GTC: the counter that stamps CP Tracer 2's messages
 * @CST_KIND_ETM3: an ETMv3 or a PTM with memory-mapped registers
 * @CST_KIND_ETB10: the CoreSight ETB that came before the TMC
 * @CST_KIND_TMC: any TMC; with an output, it must be an ETF. Once it is
 *	verified, its kind reads as what it is built as.
 * @CST_KIND_STM: Arm's System Trace Macrocell
 * @CST_KIND_CTI: a cross-trigger interface; properties say how it is wired
 * @CST_KIND_TSGEN: the control frame of a timestamp generator
 * @CST_KIND_SYSREG_ETM: a trace unit that has only system registers
 * @CST_KIND_TRBE: the CPUs' own trace buffers
 * @CST_KIND_OTHER: anything else. This and the two before it are listed and never
 *	touched, and no route leads through them.
 * @CST_KIND_TI_DDR: the counters of a K3 DDR controller, which are polled as a probe
 */
enum cst_kind {
	CST_KIND_ETM4 = 1,
	CST_KIND_FUNNEL,
	CST_KIND_STATIC_FUNNEL,
	CST_KIND_REPLICATOR,
	CST_KIND_STATIC_REPLICATOR,
	CST_KIND_TMC_ETB,
	CST_KIND_TMC_ETF,
	CST_KIND_TMC_ETR,
	CST_KIND_TPIU,
	CST_KIND_CPT2_PROBE,
	CST_KIND_CPT2_AGGREGATOR,
	CST_KIND_CPT1_TRACER,
	CST_KIND_TI_STM,
	CST_KIND_TI_TBR,
	CST_KIND_TI_ETB,
	CST_KIND_TI_GTC,
	CST_KIND_ETM3,
	CST_KIND_ETB10,
	CST_KIND_TMC,
	CST_KIND_STM,
	CST_KIND_CTI,
	CST_KIND_TSGEN,
	CST_KIND_SYSREG_ETM,
	CST_KIND_TRBE,
	CST_KIND_OTHER,
	CST_KIND_TI_DDR,
};

/**
 * enum cst_component_status - what the driver knows about a component
 * @CST_STATUS_VERIFIED: its ID registers were read and match. A component may
 *	be unpowered, so it is not touched until a CPU that feeds it is online,
 *	or a session asks for it.
 * @CST_STATUS_BOUND: cst is the driver of its device-tree node
 * @CST_STATUS_TAKEN_OVER: Linux's driver gets it back with the topology's end
 * @CST_STATUS_IN_USE: a session owns it
 * @CST_STATUS_FAILED: the last attempt to verify it failed; %CST_IOC_CHECK says
 *	why. A session goes round it unless it is asked for.
 */
enum cst_component_status {
	CST_STATUS_VERIFIED = 1 << 0,
	CST_STATUS_BOUND = 1 << 1,
	CST_STATUS_TAKEN_OVER = 1 << 2,
	CST_STATUS_IN_USE = 1 << 3,
	CST_STATUS_FAILED = 1 << 4,
};

/**
 * enum cst_feature - what a verified source offers
 * @CST_FEATURE_TIMESTAMPS: %CST_SESSION_TIMESTAMPS
 * @CST_FEATURE_CONTEXT_ID: %CST_SESSION_CONTEXT_ID
 * @CST_FEATURE_TRIGGER: the trigger that %CST_MODE_STOP_WHEN_FULL needs
 * @CST_FEATURE_STP1: a TI STM speaks STP 1.0
 * @CST_FEATURE_CYCLES: %CST_SESSION_CYCLES
 * @CST_FEATURE_RETURN_STACK: %CST_SESSION_RETURN_STACK
 * @CST_FEATURE_BRANCH_BROADCAST: %CST_SESSION_BRANCH_BROADCAST
 * @CST_FEATURE_HYPERVISOR: %CST_SESSION_HYPERVISOR
 * @CST_FEATURE_PERIODIC_TIME: a period for its timestamps
 * @CST_FEATURE_STROBE: tracing one window of cycles in every so many
 * @CST_FEATURE_STALL: making its core wait rather than overflow
 */
enum cst_feature {
	CST_FEATURE_TIMESTAMPS = 1 << 0,
	CST_FEATURE_CONTEXT_ID = 1 << 1,
	CST_FEATURE_TRIGGER = 1 << 2,
	CST_FEATURE_STP1 = 1 << 3,
	CST_FEATURE_CYCLES = 1 << 4,
	CST_FEATURE_RETURN_STACK = 1 << 5,
	CST_FEATURE_BRANCH_BROADCAST = 1 << 6,
	CST_FEATURE_HYPERVISOR = 1 << 7,
	CST_FEATURE_PERIODIC_TIME = 1 << 8,
	CST_FEATURE_STROBE = 1 << 9,
	CST_FEATURE_STALL = 1 << 10,
};

/**
 * struct cst_component_desc - one node of the topology
 * @name: unique; letters, digits and "-_.@", ended by a NUL
 * @address: physical address of its registers; 0 for the static kinds
 * @kind: an &enum cst_kind
 * @cpu: the logical CPU that a trace unit traces; -1 for other kinds
 * @status: out: &enum cst_component_status bits
 * @features: out: &enum cst_feature bits
 * @buffer_bytes: out: size of an on-chip buffer
 * @nr_comparators: out: a source's address comparators. A range takes two,
 *	any other filter one.
 *
 * The out fields are ignored on input, so a topology can be applied as read.
 */
struct cst_component_desc {
	char name[CST_NAME_LEN];
	__aligned_u64 address;
	__u32 kind;
	__s32 cpu;
	__u32 status;
	__u32 features;
	__u32 buffer_bytes;
	__u32 nr_comparators;
};

/**
 * struct cst_link_desc - one edge of the topology, in the direction of trace
 * @from: index of the sending component
 * @from_port: its output port
 * @to: index of the receiving component
 * @to_port: its input port. Links that share one are merged by a hidden funnel.
 */
struct cst_link_desc {
	__u16 from;
	__u16 from_port;
	__u16 to;
	__u16 to_port;
};

/**
 * enum cst_property_key - a fact about a component that it cannot tell itself
 * @CST_PROPERTY_POWER_TISCI: a TISCI device that must be on
 * @CST_PROPERTY_POWER_CLOCK: the node of a device-tree clock that must be on
 * @CST_PROPERTY_CLOCK_HZ: the rate of its clock; 0 if that is unknown
 * @CST_PROPERTY_CLOCK_TISCI: or a TISCI device << 32 | its clock with that rate
 * @CST_PROPERTY_CLOCK_NODE: or the node of a device-tree clock with that rate
 * @CST_PROPERTY_DIVIDER: a tracer's clock is the CPU's divided by this
 * @CST_PROPERTY_MASTER: a probe's STP master; the low five bits are its port's
 * @CST_PROPERTY_STIMULUS: the physical address of an STM's software ports
 * @CST_PROPERTY_PORTS_UNKNOWN: 1 if the port numbers of a funnel or replicator
 *	are not known, so that all are opened together
 * @CST_PROPERTY_PORT_WIDTH: the data pins of a trace port
 * @CST_PROPERTY_CTI_EVENT: the CTI's trigger input to which the first external
 *	output of the named trace unit is wired
 * @CST_PROPERTY_CTI_FLUSH: its trigger output that flushes the named sink
 * @CST_PROPERTY_QUIRKS: &enum cst_quirk bits
 * @CST_PROPERTY_RECEIVER: 1 if a receiver is connected to a trace port. A port
 *	without one can stall the trace bus, so no session may send to it.
 * @CST_PROPERTY_BURST_BYTES: how many bytes one command of a DDR controller moves
 *
 * A probe or tracer has the power of the component that it feeds, and that
 * one's other properties unless it has its own.
 */
enum cst_property_key {
	CST_PROPERTY_POWER_TISCI = 1,
	CST_PROPERTY_POWER_CLOCK,
	CST_PROPERTY_CLOCK_HZ,
	CST_PROPERTY_CLOCK_TISCI,
	CST_PROPERTY_CLOCK_NODE,
	CST_PROPERTY_DIVIDER,
	CST_PROPERTY_MASTER,
	CST_PROPERTY_STIMULUS,
	CST_PROPERTY_PORTS_UNKNOWN,
	CST_PROPERTY_PORT_WIDTH,
	CST_PROPERTY_CTI_EVENT,
	CST_PROPERTY_CTI_FLUSH,
	CST_PROPERTY_QUIRKS,
	CST_PROPERTY_RECEIVER,
	CST_PROPERTY_BURST_BYTES,
};

/**
 * enum cst_quirk - how an integration differs from the usual one
 * @CST_QUIRK_SKIP_POWER_UP: an ETMv4's TRCPDCR must be left alone
 */
enum cst_quirk {
	CST_QUIRK_SKIP_POWER_UP = 1 << 0,
};

/**
 * struct cst_property_desc - one property of one component
 * @component: its index
 * @key: an &enum cst_property_key
 * @value: where the key takes a device-tree node, 1 more than the index of the
 *	clock among that provider's; or 0 if the node is a single clock
 * @node: that node's name, with or without its unit address; for a CTI's wiring,
 *	a component's name; or empty
 */
struct cst_property_desc {
	__u32 component;
	__u32 key;
	__aligned_u64 value;
	char node[CST_NAME_LEN];
};

/**
 * struct cst_piece - neighbouring bits of a register
 * @index: its byte offset
 * @msb: the highest bit
 * @lsb: the lowest
 */
struct cst_piece {
	__u16 index;
	__u8 msb;
	__u8 lsb;
};

/* The register holds the complement of the field. */
#define CST_FIELD_INVERTED (1 << 0)

/**
 * struct cst_field_desc - where a register field lies that is not public
 * @name: as in a layout file. The driver ignores those that it does not know.
 * @flags: %CST_FIELD_INVERTED
 * @nr_pieces: valid elements of @pieces; 0 if this names a value instead
 * @value: that value
 * @pieces: the least significant first; at most 128 bits in all
 */
struct cst_field_desc {
	char name[CST_NAME_LEN];
	__u16 flags;
	__u16 nr_pieces;
	__u32 value;
	struct cst_piece pieces[CST_MAX_PIECES];
};

/* Unbind Linux's CoreSight drivers from the components, and rebind later. */
#define CST_TOPOLOGY_TAKE_OVER (1 << 0)
/* Mark the components that fail as %CST_STATUS_FAILED, and apply the rest. */
#define CST_TOPOLOGY_PARTIAL (1 << 1)

/**
 * struct cst_topology_args - %CST_IOC_SET_TOPOLOGY and %CST_IOC_GET_TOPOLOGY
 * @header: flags: CST_TOPOLOGY_* when setting, else 0
 * @components: &struct cst_component_desc elements
 * @links: &struct cst_link_desc elements
 * @properties: &struct cst_property_desc elements
 * @fields: &struct cst_field_desc elements: the layout
 *
 * Setting needs CAP_SYS_RAWIO and replaces the whole topology or changes
 * nothing; empty arrays clear it. Getting needs that or CAP_PERFMON, fills as
 * many elements as there is room for and sets each count to the full number.
 * A trace unit that does not answer is marked as failed whatever the flags.
 */
struct cst_topology_args {
	struct cst_header header;
	struct cst_array components;
	struct cst_array links;
	struct cst_array properties;
	struct cst_array fields;
};

/**
 * enum cst_session_flags - what to trace
 * @CST_SESSION_USER: user mode
 * @CST_SESSION_KERNEL: kernel mode; refused under confidentiality lockdown
 * @CST_SESSION_PROCESS: only the threads of one process, wherever they run
 * @CST_SESSION_CHILDREN: and the processes that it forks from now on
 * @CST_SESSION_PAUSED: begin paused, so that a start traces nothing yet
 * @CST_SESSION_TIMESTAMPS: put the trace clock into the stream
 * @CST_SESSION_CONTEXT_ID: put the context ID register into the stream; for a
 *	kernel at exception level 2 that is CONTEXTIDR_EL2, as the VMID
 * @CST_SESSION_CYCLES: put cycle counts into the stream
 * @CST_SESSION_RETURN_STACK: leave out the addresses of returns that a decoder
 *	can predict
 * @CST_SESSION_BRANCH_BROADCAST: give the address of every taken branch
 * @CST_SESSION_HYPERVISOR: with KERNEL, exception level 2 as well
 * @CST_SESSION_MARKERS: take in an Arm STM; see &struct cst_markers_args
 * @CST_SESSION_CROSS_TRIGGER: send triggers through the CTIs. Otherwise they
 *	travel with the trace, which takes an ETMv4 and a TMC.
 * @CST_SESSION_LOSSLESS: while a stream is held, the followed threads wait on
 *	their way to user mode. They run on unseen, which is a loss, once the hold
 *	has lasted 10 s, or 1 s if they have a signal to handle. For user mode
 *	alone, of a process other than the caller's. A source with
 *	%CST_FEATURE_STALL also makes its core wait rather than overflow, from the
 *	first start at which its CPU is online.
 * @CST_SESSION_NO_STALL: let the sources overflow instead, as they do without LOSSLESS
 * @CST_SESSION_NOTICES: with PROCESS, of another than the caller's: tell of its code, and
 *	let each process have its own filters; see <linux/cst_code.h>
 * @CST_SESSION_THREADS: give each thread its own slices even in a kernel-only session by CPU
 */
enum cst_session_flags {
	CST_SESSION_USER = 1 << 0,
	CST_SESSION_KERNEL = 1 << 1,
	CST_SESSION_PROCESS = 1 << 2,
	CST_SESSION_CHILDREN = 1 << 3,
	CST_SESSION_PAUSED = 1 << 4,
	CST_SESSION_TIMESTAMPS = 1 << 5,
	CST_SESSION_CONTEXT_ID = 1 << 6,
	CST_SESSION_CYCLES = 1 << 7,
	CST_SESSION_RETURN_STACK = 1 << 8,
	CST_SESSION_BRANCH_BROADCAST = 1 << 9,
	CST_SESSION_HYPERVISOR = 1 << 10,
	CST_SESSION_MARKERS = 1 << 11,
	CST_SESSION_CROSS_TRIGGER = 1 << 12,
	CST_SESSION_LOSSLESS = 1 << 13,
	CST_SESSION_NO_STALL = 1 << 14,
	CST_SESSION_NOTICES = 1 << 15,
	CST_SESSION_THREADS = 1 << 16,
};

/**
 * enum cst_mode - what happens when the buffer is full
 * @CST_MODE_CIRCULAR: new trace overwrites the oldest
 * @CST_MODE_STOP_WHEN_FULL: the session stops by itself
 * @CST_MODE_STREAM: the buffer is a ring of segments. Before one fills, the
 *	driver holds the sources, publishes it and goes on in the next, as soon
 *	as the reader has given that back.
 */
enum cst_mode {
	CST_MODE_CIRCULAR,
	CST_MODE_STOP_WHEN_FULL,
	CST_MODE_STREAM,
};

/**
 * struct cst_source_desc - a source that a session asks for
 * @name: the component; if empty, the trace unit of @cpu
 * @cpu: a logical CPU; ignored if there is a @name
 * @reserved: zero
 */
struct cst_source_desc {
	char name[CST_NAME_LEN];
	__s32 cpu;
	__u32 reserved;
};

/**
 * enum cst_filter_type - how an address filter acts
 * @CST_FILTER_INCLUDE: trace only inside such ranges
 * @CST_FILTER_EXCLUDE: never trace inside this range
 * @CST_FILTER_START: trace from this instruction on, and nothing before
 * @CST_FILTER_STOP: trace this instruction, then nothing until a start
 * @CST_FILTER_TRIGGER: at this instruction, or a few hundred bytes of trace after
 *	it, stop the session. There can be one, in %CST_MODE_CIRCULAR.
 *
 * When a process is followed, each thread has its own started or stopped
 * state, which a new thread or child inherits. Without %CST_SESSION_NOTICES, a
 * thread that calls exec leaves a session that filters on user addresses, as
 * these lose their meaning.
 */
enum cst_filter_type {
	CST_FILTER_INCLUDE = 1,
	CST_FILTER_EXCLUDE,
	CST_FILTER_START,
	CST_FILTER_STOP,
	CST_FILTER_TRIGGER,
};

/**
 * struct cst_filter - an address filter
 * @type: an &enum cst_filter_type
 * @reserved: zero
 * @address: a virtual address; bit 0, which marks T32 code, is ignored
 * @bytes: length of a range; 0 for the other types
 */
struct cst_filter {
	__u32 type;
	__u32 reserved;
	__aligned_u64 address;
	__aligned_u64 bytes;
};

/**
 * struct cst_session_args - %CST_IOC_NEW_SESSION
 * @header: flags: &enum cst_session_flags, with USER, KERNEL or both
 * @sources: &struct cst_source_desc elements; none means the trace unit of
 *	every CPU, if it answers and has a route to the sink. That of an offline
 *	CPU joins when the CPU comes online, unless a filter is a trigger. Any
 *	source leaves the session while its CPU is offline, and keeps its index.
 * @filters: &struct cst_filter elements
 * @sink: the component that stores the trace; if empty, the one that most
 *	sources reach, in system memory where there is a choice
 * @buffer_bytes: a multiple of 1024, at least 2048; 0 for the default.
 *	An on-chip buffer has only its own size. A stream's is rounded up to
 *	whole segments, need not be contiguous, and may exceed an on-chip one.
 *	A lossless one in memory has at least 16 KiB.
 * @mode: an &enum cst_mode
 * @pid: with %CST_SESSION_PROCESS, the process; else 0
 * @mem_fd: with %CST_SESSION_PROCESS, its open /proc/PID/mem, which proves
 *	the right to trace it; else 0. The caller's own process needs no proof,
 *	so there it may be -1.
 * @timestamp_cycles: with %CST_SESSION_TIMESTAMPS, their period, up to 65535;
 *	0 gives one only at sync points and exceptions
 * @strobe_cycles: unless 0, trace only for windows of this many cycles, from 2
 *	to 65536. Not with @timestamp_cycles or %CST_MODE_STOP_WHEN_FULL.
 * @strobe_windows: one window in this many is traced, from 2 to 65536; or 0
 *
 * Needs CAP_PERFMON. Returns a close-on-exec descriptor that owns the route
 * and keeps it powered. Closing it restores the hardware.
 *
 * The ring is pinned until it is closed and unmapped. Without CAP_IPC_LOCK, a user's
 * rings together may have 32 MiB plus RLIMIT_MEMLOCK.
 */
struct cst_session_args {
	struct cst_header header;
	struct cst_array sources;
	struct cst_array filters;
	char sink[CST_NAME_LEN];
	__aligned_u64 buffer_bytes;
	__u32 mode;
	__s32 pid;
	__s32 mem_fd;
	__u32 timestamp_cycles;
	__u32 strobe_cycles;
	__u32 strobe_windows;
};

/**
 * enum cst_state - where a session stands
 * @CST_STATE_STOPPED: the sink is off
 * @CST_STATE_RUNNING: the sink and the sources are on
 * @CST_STATE_PAUSED: the sink is on and the sources are held
 */
enum cst_state {
	CST_STATE_STOPPED,
	CST_STATE_RUNNING,
	CST_STATE_PAUSED,
};

/**
 * struct cst_session_info - %CST_IOC_SESSION_INFO
 * @header: no flags
 * @sink: out: the sink's name; empty if the session polls
 * @buffer_bytes: out: its size, or that of all segments; 0 without a buffer
 * @id: out: the session's number in netlink events
 * @state: out: an &enum cst_state
 * @nr_sources: out: the number of sources, or of bus probes. An STM comes after
 *	the first trace units, and those that join later after that.
 * @reserved: zero
 * @trampoline: out: with %CST_SESSION_KERNEL, where the kernel may run a copy of
 *	its exception vectors, which has no symbols; or 0
 * @flags: out: the &enum cst_session_flags that it was made with; 0 for bus probes
 * @pid: out: with %CST_SESSION_PROCESS, the process as the request named it
 */
struct cst_session_info {
	struct cst_header header;
	char sink[CST_NAME_LEN];
	__aligned_u64 buffer_bytes;
	__u32 id;
	__u32 state;
	__u32 nr_sources;
	__u32 reserved;
	__aligned_u64 trampoline;
	__u32 flags;
	__u32 pid;
};

/**
 * struct cst_reg - a register's value
 * @offset: byte offset, as in the component's manual
 * @value: its contents
 */
struct cst_reg {
	__u32 offset;
	__u32 value;
};

/**
 * struct cst_source_info - %CST_IOC_SOURCE_INFO
 * @header: no flags
 * @index: which of the session's sources
 * @kind: out: an &enum cst_kind
 * @name: out: the component
 * @cpu: out: its CPU
 * @first_trace_id: out: the first of the source's consecutive trace IDs
 * @nr_trace_ids: out: how many it has; see &struct cst_record_slice
 * @nr_regs: out: valid elements of @regs
 * @regs: out: the registers that a decoder needs, read back once programmed.
 *	An ETMv4 that can stall also has TRCSTALLCTLR, which a start can change.
 */
struct cst_source_info {
	struct cst_header header;
	__u32 index;
	__u32 kind;
	char name[CST_NAME_LEN];
	__s32 cpu;
	__u32 first_trace_id;
	__u32 nr_trace_ids;
	__u32 nr_regs;
	struct cst_reg regs[CST_MAX_SOURCE_REGS];
};

/**
 * struct cst_text_args - %CST_IOC_READ_TEXT
 * @header: no flags
 * @address: a kernel virtual address
 * @buffer: where to copy to
 * @bytes: in: how much; out: how much was copied before the first page that
 *	is not executable kernel code
 *
 * Reads the kernel's code as it is patched now. Needs %CST_SESSION_KERNEL.
 */
struct cst_text_args {
	struct cst_header header;
	__aligned_u64 address;
	__aligned_u64 buffer;
	__aligned_u64 bytes;
};

/**
 * struct cst_markers_args - %CST_IOC_OPEN_MARKERS
 * @header: no flags
 * @first_channel: out: the first of the STM's channels that are the caller's
 * @nr_channels: out: how many there are
 * @channel_bytes: out: the distance between two in the mapping
 * @data_offset: out: where in a channel a 32-bit store makes a marker with a
 *	timestamp. The STM drops a marker rather than hold up the CPU.
 *
 * Needs CAP_PERFMON. Returns a close-on-exec descriptor, whose one page is to be
 * mapped shared and writable. It keeps the topology's first Arm STM powered.
 * Markers go to the session that has that STM on, if there is one.
 */
struct cst_markers_args {
	struct cst_header header;
	__u32 first_channel;
	__u32 nr_channels;
	__u32 channel_bytes;
	__u32 data_offset;
};

#define CST_IOC_TYPE 0xc5

/* On /dev/cst: puts the topology of a &struct cst_topology_args in force. */
#define CST_IOC_SET_TOPOLOGY _IO(CST_IOC_TYPE, 0x00)

/* On /dev/cst: fills a &struct cst_topology_args with the topology in force. */
#define CST_IOC_GET_TOPOLOGY _IO(CST_IOC_TYPE, 0x01)

/* On /dev/cst: returns a stopped session for a &struct cst_session_args. */
#define CST_IOC_NEW_SESSION _IO(CST_IOC_TYPE, 0x02)

/* On /dev/cst: returns channels of the STM, and fills a &struct cst_markers_args. */
#define CST_IOC_OPEN_MARKERS _IO(CST_IOC_TYPE, 0x04)

/*
 * On /dev/cst, with a bare &struct cst_header and no capability: triggers each
 * circular session that follows the calling thread; -ENOENT if none is running.
 */
#define CST_IOC_SNAPSHOT _IO(CST_IOC_TYPE, 0x07)

/*
 * On a session, with a bare &struct cst_header: turns the sink on. That reuses the
 * data area, so every earlier data record must have been consumed.
 */
#define CST_IOC_START _IO(CST_IOC_TYPE, 0x40)

/*
 * On a session, with a bare &struct cst_header: flushes the route and publishes the
 * trace in the ring. A stopped session stays stopped.
 */
#define CST_IOC_STOP _IO(CST_IOC_TYPE, 0x41)

/*
 * On a session in any state, with a bare &struct cst_header: holds the sources alone.
 * It has acted on every CPU when it returns.
 */
#define CST_IOC_PAUSE _IO(CST_IOC_TYPE, 0x42)

/* Undoes %CST_IOC_PAUSE, and is called in the same way. */
#define CST_IOC_RESUME _IO(CST_IOC_TYPE, 0x43)

/* On a session: fills a &struct cst_session_info. */
#define CST_IOC_SESSION_INFO _IO(CST_IOC_TYPE, 0x44)

/* On a session: fills a &struct cst_source_info; -ENOENT past the last source. */
#define CST_IOC_SOURCE_INFO _IO(CST_IOC_TYPE, 0x45)

/* On a session: copies the kernel's code, as a &struct cst_text_args says. */
#define CST_IOC_READ_TEXT _IO(CST_IOC_TYPE, 0x46)

/*
 * On a session, with a bare &struct cst_header: stops it as a %CST_FILTER_TRIGGER
 * would. The time from a trigger to the next start is a %CST_LOSS_BLIND.
 */
#define CST_IOC_TRIGGER _IO(CST_IOC_TYPE, 0x49)

#endif /* _UAPI_LINUX_CST_H */
