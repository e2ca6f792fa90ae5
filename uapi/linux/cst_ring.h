/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The ring that a session descriptor maps, the same for every sink.
 *
 * It has three parts, each mapped whole with MAP_SHARED: the control page at
 * offset 0, which is writable, and the records and the data area, which are
 * read-only. Trace lies in the data area; records say where, whose it is and
 * what was lost. A session that polls, or sends to a port, has no data area.
 *
 * The data area can be DMA memory, whose pages cannot be pinned: I/O that would do
 * so, such as O_DIRECT, fails with EFAULT.
 *
 * The driver fills a record and the data that it names, then advances head
 * with release semantics. The reader loads head with acquire semantics, uses
 * the records from tail on, and advances tail with release semantics, which
 * gives both back. The indices run free; a record's slot is its index modulo
 * nr_records. Data that no unconsumed record names may change at any time.
 *
 * poll() reports POLLIN when a data, loss or trigger record is waiting, or when
 * a quarter of the records are.
 */
#ifndef _UAPI_LINUX_CST_RING_H
#define _UAPI_LINUX_CST_RING_H

#include <linux/types.h>

/**
 * struct cst_ring_control - the start of the control page
 * @size: bytes of this structure that the driver fills
 * @nr_records: a power of two
 * @records_offset: mmap offset of the records
 * @data_offset: mmap offset of the data area
 * @data_bytes: size of the data area
 * @head: index of the next record that the driver will write
 * @tail: index of the next record to read; the one field that the reader sets
 */
struct cst_ring_control {
	__u32 size;
	__u32 nr_records;
	__aligned_u64 records_offset;
	__aligned_u64 data_offset;
	__aligned_u64 data_bytes;
	__u32 head;
	__u32 tail;
};

/**
 * enum cst_record_type - readers skip the types that they do not know
 * @CST_RECORD_DATA: &struct cst_record_data
 * @CST_RECORD_LOSS: &struct cst_record_loss
 * @CST_RECORD_SLICE: &struct cst_record_slice
 * @CST_RECORD_SAMPLE: &struct cst_record_sample
 * @CST_RECORD_CLOCK: &struct cst_record_clock
 * @CST_RECORD_TRIGGER: a trigger stopped the sink; its data follows
 * @CST_RECORD_CPU_CLOCK: &struct cst_record_clock, of the CPUs' own counter. If
 *	there are any, the trace units' timestamps are of that counter.
 * @CST_RECORD_ABSENCE: &struct cst_record_absence
 * @CST_RECORD_DEATH: &struct cst_record_death
 */
enum cst_record_type {
	CST_RECORD_DATA = 1,
	CST_RECORD_LOSS,
	CST_RECORD_SLICE,
	CST_RECORD_SAMPLE,
	CST_RECORD_CLOCK,
	CST_RECORD_TRIGGER,
	CST_RECORD_CPU_CLOCK,
	CST_RECORD_ABSENCE,
	CST_RECORD_DEATH,
};

/**
 * struct cst_record_data - trace: whole 16-byte frames, but from a TI ETB
 * @position: how many bytes the session delivered before these
 * @offset: where they are in the data area
 * @bytes: how many there are
 */
struct cst_record_data {
	__aligned_u64 position;
	__aligned_u64 offset;
	__aligned_u64 bytes;
};

/**
 * enum cst_loss_cause - how trace was lost
 * @CST_LOSS_WRAP: the sink overwrote what came before the position
 * @CST_LOSS_FULL: the sink was full and dropped what came after it
 * @CST_LOSS_READER: the reader left no room for slices or samples or, if the
 *	amount is unknown, for a stream's trace
 * @CST_LOSS_UNTRACED: a followed thread ran where the session cannot trace, or
 *	a CPU ran untraced on its way offline or online
 * @CST_LOSS_FAULT: a component failed
 * @CST_LOSS_UNLATCHED: a probe's counts changed within a window, so its
 *	registers do not hold whole windows or its clock rate is wrong. None of
 *	its samples can be trusted, and it is polled no more.
 * @CST_LOSS_BLIND: the sources were held, for a swap of segments or after a
 *	trigger, while what they trace ran on
 * @CST_LOSS_OVERFLOW: a source was switched off with an overflow untold
 *
 * A source that overflows says so in its own stream, but an ETMv3 or a PTM only
 * when it next traces, which may be never.
 */
enum cst_loss_cause {
	CST_LOSS_WRAP = 1,
	CST_LOSS_FULL,
	CST_LOSS_READER,
	CST_LOSS_UNTRACED,
	CST_LOSS_FAULT,
	CST_LOSS_UNLATCHED,
	CST_LOSS_BLIND,
	CST_LOSS_OVERFLOW,
};

#define CST_AMOUNT_UNKNOWN (~(__u64)0)

/**
 * struct cst_record_loss - something is missing
 * @position: its place among the delivered bytes
 * @amount: records for %CST_LOSS_READER, else bytes; or %CST_AMOUNT_UNKNOWN
 * @cause: an &enum cst_loss_cause
 * @tid: the thread that it concerns, or 0
 * @probe: for %CST_LOSS_UNLATCHED, the index of the probe in the session
 * @reserved: zero
 * @began_ns: where the sources were held, from this time to the record's; else 0
 */
struct cst_record_loss {
	__aligned_u64 position;
	__aligned_u64 amount;
	__u32 cause;
	__u32 tid;
	__u32 probe;
	__u32 reserved;
	__aligned_u64 began_ns;
};

/**
 * enum cst_slice_flags - the circumstances of a slice
 * @CST_SLICE_STARTED: it begins between a start and a stop address
 * @CST_SLICE_EXEC: the thread has just called exec
 * @CST_SLICE_AFTER_LOSS: the thread has run untraced since its last slice or, if
 *	this is the source's first slice of an epoch, any thread may have
 * @CST_SLICE_END: no slice: the session stopped before this number was used
 * @CST_SLICE_HELD: no slice: the thread has created a child, or has called exec
 *	while a lossless stream was held
 */
enum cst_slice_flags {
	CST_SLICE_STARTED = 1 << 0,
	CST_SLICE_EXEC = 1 << 1,
	CST_SLICE_AFTER_LOSS = 1 << 2,
	CST_SLICE_END = 1 << 3,
	CST_SLICE_HELD = 1 << 4,
};

/**
 * struct cst_record_slice - a source begins to trace a thread
 * @number: counts the source's slices
 * @source: index of the source in the session
 * @trace_id: its first trace ID plus @number modulo its number of IDs
 * @flags: &enum cst_slice_flags
 * @epoch: counts starts and resumes; a gap lies between two epochs
 * @pid: the process, in the PID namespace of the session's creator
 * @tid: the thread. Kernel-only sessions by CPU leave both 0, unless they ask.
 * @child_tid: the thread or process that the thread has just created, or 0.
 *	Only a session that follows a process tells.
 * @previous_ns: for how long the source's previous slice lasted; 0 if that is not known
 * @position: how many bytes the session has delivered. The slice lies within
 *	the next capture or segment, which begins there.
 *
 * A source changes its trace ID with each slice, so every byte can be given
 * to its thread without context IDs or timestamps, even after a wrap.
 */
struct cst_record_slice {
	__aligned_u64 number;
	__u32 source;
	__u32 trace_id;
	__u32 flags;
	__u32 epoch;
	__u32 pid;
	__u32 tid;
	__u32 child_tid;
	__u32 previous_ns;
	__aligned_u64 position;
};

#define CST_NR_COUNTS 6

/* The counts of a window, for CP Tracer 2's throughput. */
enum cst_throughput_count {
	CST_THROUGHPUT_BYTES,
	CST_THROUGHPUT_MATCHED,
};

/* For its latency. */
enum cst_latency_count {
	CST_LATENCY_TRACKED,
	CST_LATENCY_MATCHED,
	CST_LATENCY_MAX_WAIT,
	CST_LATENCY_TOTAL_WAIT,
	CST_LATENCY_CREDIT_WAIT,
};

/* For CP Tracer 1. Its waits and grants are those of all masters. */
enum cst_tracer_count {
	CST_TRACER_BYTES,
	CST_TRACER_VERSUS_BYTES,
	CST_TRACER_WAIT,
	CST_TRACER_GRANTS,
};

/**
 * enum cst_sample_flags - the circumstances of a sample
 * @CST_SAMPLE_FIRST: the first since a start or resume, so perhaps of a part
 *	of a window
 * @CST_SAMPLE_UNCHECKED: the probe was not read often enough to show that its
 *	registers hold whole windows
 */
enum cst_sample_flags {
	CST_SAMPLE_FIRST = 1 << 0,
	CST_SAMPLE_UNCHECKED = 1 << 1,
};

/**
 * struct cst_record_sample - one window of a polled probe; none comes twice
 * @window: counts the probe's windows while it ran, so a skipped number is a
 *	window that was missed. If its clock is unknown, counts samples.
 * @end_ns: CLOCK_MONOTONIC at its end, or up to a poll later
 * @probe: index of the probe in the session
 * @flags: &enum cst_sample_flags
 * @counts: as one of the enums above says
 */
struct cst_record_sample {
	__aligned_u64 window;
	__aligned_u64 end_ns;
	__u32 probe;
	__u32 flags;
	__u32 counts[CST_NR_COUNTS];
};

/**
 * struct cst_record_clock - the timestamp counter, at the record's time
 * @ticks: its count
 *
 * A session of trace units with timestamps has two before its first slice, and
 * one at each stop. Where the counter can be read, one also comes whenever sources
 * are switched on or off. If the topology has no counter, there are none for bus
 * probes, for a trace port, or for timestamps that stay at zero.
 */
struct cst_record_clock {
	__aligned_u64 ticks;
};

/**
 * struct cst_record_absence - why a followed thread was not running its program
 * @off_ns: for how long it slept or waited for a CPU, before the slice that has
 *	the time of this record. It is 0 if no slice has.
 * @held_ns: for how long cst kept it from running, just before the record's time.
 *	This is not part of @off_ns. Of an interrupt, it lacks the way in and out.
 * @tid: the thread
 * @reserved: zero
 *
 * Without such a record, all the time between two slices of a thread is off the CPU.
 */
struct cst_record_absence {
	__aligned_u64 off_ns;
	__aligned_u64 held_ns;
	__u32 tid;
	__u32 reserved;
};

/**
 * enum cst_death_flags - what else is known of a thread's death
 * @CST_DEATH_TOOK_SIGNAL: it is the thread that the signal came to. Only a signal
 *	that dumps core tells, and only in a process that may dump.
 * @CST_DEATH_HAS_ADDRESS: @address is that of its last fault, which may have been
 *	an earlier one that it handled
 */
enum cst_death_flags {
	CST_DEATH_TOOK_SIGNAL = 1 << 0,
	CST_DEATH_HAS_ADDRESS = 1 << 1,
};

/**
 * struct cst_record_death - a followed thread ends, as a signal has killed its process
 * @address: of a bad access to memory
 * @pid: the process
 * @tid: the thread
 * @signal: its number
 * @flags: &enum cst_death_flags
 */
struct cst_record_death {
	__aligned_u64 address;
	__u32 pid;
	__u32 tid;
	__u32 signal;
	__u32 flags;
};

/**
 * struct cst_record - one slot of the ring
 * @type: an &enum cst_record_type
 * @reserved: zero
 * @time_ns: CLOCK_MONOTONIC when it was written, or when its slice began. In a
 *	session by CPU, a slice's record may be written as late as its end.
 * @data: for %CST_RECORD_DATA
 * @loss: for %CST_RECORD_LOSS
 * @slice: for %CST_RECORD_SLICE
 * @sample: for %CST_RECORD_SAMPLE
 * @clock: for %CST_RECORD_CLOCK and %CST_RECORD_CPU_CLOCK
 * @absence: for %CST_RECORD_ABSENCE
 * @death: for %CST_RECORD_DEATH
 * @padding: fixes the size
 */
struct cst_record {
	__u32 type;
	__u32 reserved;
	__aligned_u64 time_ns;
	union {
		__u8 padding[48];
		struct cst_record_data data;
		struct cst_record_loss loss;
		struct cst_record_slice slice;
		struct cst_record_sample sample;
		struct cst_record_clock clock;
		struct cst_record_absence absence;
		struct cst_record_death death;
	};
};

#endif /* _UAPI_LINUX_CST_RING_H */
