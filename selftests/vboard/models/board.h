/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the models share: components, the trace bus, settings and violations. */
#ifndef VBOARD_BOARD_H
#define VBOARD_BOARD_H

#include <stdio.h>
#include <string.h>

#include "vboard.h"

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef unsigned __int128 u128;

#define BIT(n)	      (1U << (n))
#define ARRAY_SIZE(a) (sizeof(a) / sizeof(*(a)))
#define MIN(a, b)     ((a) < (b) ? (a) : (b))
#define MAX(a, b)     ((a) > (b) ? (a) : (b))

#define MAX_COMPONENTS 96
#define MAX_INPUTS     8
#define MAX_OUTPUTS    2
#define MAX_DEVICES    2
#define NONE	       (-1)

#define NS_PER_SECOND 1000000000ULL

/* The boards' /memreserve/. */
#define RESERVED_RAM_OFFSET 0x30000000
#define RESERVED_RAM_BYTES  0x10000

#define ATB_TRIGGER_ID	  0x7d
#define CLAIM_EXTERNAL	  BIT(0)
#define CLAIM_SELF_HOSTED BIT(1)

static inline u32 field(u64 value, unsigned int shift, unsigned int bits)
{
	return value >> shift & ((1ULL << bits) - 1);
}

struct vboard_region {
	u32 (*read)(struct vboard_region *region, u32 offset);
	void (*write)(struct vboard_region *region, u32 offset, u32 value);
	const char *name;
	/* In place of write, if it takes stores of any width. */
	void (*store)(struct vboard_region *region, u32 offset,
		      unsigned int bytes, u64 value);
};

/* One transfer on the trace bus. */
struct beat {
	u8 id;
	u8 bytes;
	u8 data[4];
};

/* A bit that drivers poll, and the value at which it keeps them waiting. */
struct status_bit {
	const char *name;
	u32 offset;
	u32 mask;
	bool waiting;
};

/* Which of CoreSight's management registers, from 0xfa0 up, a model leaves to us. */
enum management {
	MANAGE_ALL,
	MANAGE_LOCK_AND_CLAIMS,
	MANAGE_LOCK,
	MANAGE_IDS,
	MANAGE_NOTHING,
};

/* In CIDR1. */
enum component_class {
	CLASS_CORESIGHT,
	CLASS_ROM,
	CLASS_PRIMECELL,
};

/* The numbers of Linux's coresight-cti-dt.h, and then an ETM's four outputs. */
enum trigger {
	TRIGGER_FULL = 12,
	TRIGGER_ACQCOMP,
	TRIGGER_FLUSHIN = 15,
	TRIGGER_TRIGIN,
	TRIGGER_STM_ASYNCOUT,
	TRIGGER_STM_SPTE,
	TRIGGER_STM_SW,
	TRIGGER_EXTOUT0 = 32,
};

/* How a write by DMA meets the CPUs' cache. */
struct dma {
	bool snoops;
	/* It is in the part of its buffer that the cache may still hold from zeroing. */
	bool near_end;
};

struct component;
struct etm_core;
struct monitor_ops;
struct trace_unit_ops;

/* A kind of component. Operations that make no sense for it are NULL. */
struct model {
	const char *name;
	/* Of a structure that starts with the component; zeroed at reset. */
	size_t state_bytes;
	u32 part;
	u32 devtype;
	enum component_class class;
	const struct status_bit *status_bits;
	enum management management;
	/* Its status leaves the lock's "implemented" bit clear. */
	bool hides_lock;
	/* A register that known software writes under the lock, to no effect. */
	u32 excused_offset;
	/* Set if it watches a bus. */
	const struct monitor_ops *monitor;
	/* Set if it traces a CPU. */
	const struct trace_unit_ops *trace_unit;

	/* Take more from its node, once all components exist. */
	void (*describe)(struct component *c, int node);
	void (*reset)(struct component *c);
	u32 (*read)(struct component *c, u32 offset);
	void (*write)(struct component *c, u32 offset, u32 value);
	bool (*enabled)(struct component *c);
	/* Take the state in which an earlier kernel might have left it. */
	void (*leave_running)(struct component *c);

	/* ATREADY, for one beat. */
	bool (*ready)(struct component *c, unsigned int port, u8 id);
	void (*accept)(struct component *c, unsigned int port,
		       const struct beat *beat);
	/* AFVALID: true once all that it and its inputs held has left. */
	bool (*flush)(struct component *c);
	/* Carry on after the bus may have become free. */
	void (*resume)(struct component *c);
	/* Is the way from this port to a sink programmed? */
	bool (*leads_to_sink)(struct component *c, unsigned int port, u8 id);
	/* SYNCREQ, at a source. */
	void (*request_sync)(struct component *c);
	/* A pulse from a CTI. A source may be in the middle of a transfer. */
	void (*trigger)(struct component *c, enum trigger signal);
};

struct link {
	struct component *to;
	unsigned int port;
};

struct component {
	struct vboard_region region;
	const struct model *model;
	u32 part, devtype;
	int cpu, cluster, gate; /* what powers it, or NONE */
	int devices[MAX_DEVICES]; /* TISCI's, likewise */
	u32 ram_bytes;
	u8 *ram;
	unsigned int memory_bits; /* a TMC's width */
	unsigned int coherent_port; /* an ETR's writes can reach the cache */
	const struct etm_core *core; /* whose ETMv4 it is */
	unsigned int input_ports;
	struct component *inputs[MAX_INPUTS];
	struct link outputs[MAX_OUTPUTS];
	/* Nobody has published its ports or reset state, so the seed gives them. */
	bool seeded;
	bool has_cti;

	/* Where a bus monitor sits. */
	struct component *collector; /* its aggregator or STM */
	unsigned int number; /* its port or SID there */
	unsigned int bus_type, master_group, clock_hz;
	u64 ram_base; /* where it sees the CPUs' RAM, if it does */
	unsigned int cpu_directions; /* of those accesses, a bit for reads and one for writes */
	struct component *controller; /* the DDR controller that its bus leads to */

	bool powered, clocked, locked;
	bool stale; /* until software has stopped it */
	u32 claim;
	unsigned int power_losses;

	/* Injected faults; they outlast a reset. */
	unsigned int debugger, dead, ignore_writes, overflow, wrong_id, lacks;
	unsigned int slow_stops;
	const struct status_bit *stuck;
	bool stuck_value;
};

struct cpu {
	struct component *etm;
	int cluster;
	bool awake;
};

struct settings {
	unsigned int log, log_kernel, log_thread, log_from_thread, log_registers;
	unsigned int log_calls;
	unsigned int count_branches, count_instructions;
	unsigned int zero_context_ids, zero_timestamps;
	unsigned int instruction_ns, access_ns, link_rate, dirty_bytes;
	unsigned int lazy_sync, hasty_flush, niden, dbgen;
	unsigned int power_down, honor_pu, gate_resets;
	unsigned int reboots, debug_reset;

	unsigned int el2, kpti, trfcr, etm_sysreg, hide_context_ids, etm3,
		sink_bytes;
	unsigned int os_lock_faults, rom_hazard, log_stimuli;

	unsigned int layout_seed, odd_messages, stp_version, stp1, gtc_hz;
	unsigned int log_windows, log_transactions, cpu_traffic, cpu_wait;
	unsigned int stats_running, stats_read_clears, stats_need_trace;
	unsigned int stats_wrap, stats_time, window_plus_one, open_bounds;
	unsigned int sync_formula, sync_zero_bytes, sync_requests;
	unsigned int full_wraps, ram_alias;
	unsigned int fifo_depth, drain_cycles, overflow_loses;
	unsigned int debug_power, tisci_refuses, tisci_silent;
	unsigned int tracer_divider, origins, master_groups, stp1_plus_one;
	unsigned int omit_off_counters, word_gap, preset_window, preset_exports;
};

struct board {
	struct vboard_machine machine;
	struct component *components[MAX_COMPONENTS + 1]; /* ends in NULL */
	struct cpu cpus[VBOARD_MAX_CPUS];
	unsigned int present_cpus;
	unsigned int read_route_id; /* of the first CPU */
	struct settings settings;
	struct vboard_initiator initiator;
	/* Closed from reset, whatever their lines say until Linux drives them. */
	u32 shut_gates;
	bool gates_start_shut;
	unsigned int boot; /* the warm resets so far */
	bool resume_wanted;
	unsigned int violations;
	u64 accesses, branches;
	FILE *log;
};

extern struct board board;
extern const struct model etm_model, funnel_model, static_funnel_model,
	replicator_model, static_replicator_model, etb_model, etf_model,
	etr_model, tpiu_model, wired_tpiu_model, ptm_model, etm3_model,
	etb10_model, cti_model, stm500_model, timestamp_model,
	timestamp_reader_model, rom_model, opaque_model;
extern const struct model probe_model, aggregator_model, gtc_model, tbr_model,
	tracer_model, stm_model, stm_ports_model, k2_tbr_model, ti_etb_model,
	ddr_model;

/* board.c */
_Noreturn void board_refuse(const char *what, const char *why);
[[gnu::format(printf, 3, 4)]] void violate(const struct vboard_region *where,
					   const char *kind, const char *format,
					   ...);
void board_resume(void);
u32 stale_word(void);

/* cache.c */
void cache_reset(void);
bool cache_is_ram(u64 address, size_t bytes);
void cache_dma_write(u64 address, const void *data, size_t bytes,
		     const struct dma *dma);
void cache_dma_read(u64 address, void *data, size_t bytes);

/* constant.c */
void constants_create(void);

/* control.c */
extern struct vboard_region control_region;

/* coresight.c */
u32 coresight_read(struct vboard_region *region, u32 offset);
void coresight_write(struct vboard_region *region, u32 offset, u32 value);
void coresight_reset(struct component *c);
bool coresight_enabled(struct component *c);
bool coresight_idle(struct component *c);
bool atb_ready(const struct link *link, u8 id);
bool atb_always_ready(struct component *c, unsigned int port, u8 id);
void atb_send(const struct link *link, const struct beat *beat);
bool atb_flush_inputs(struct component *c, u32 ports);
bool atb_leads_to_sink(const struct link *link, u8 id);
void atb_request_sync(struct component *c);

/* calls.c */
void calls_log(unsigned int cpu, const struct vboard_event *event);

/* cpu.c */
void cpu_update_watch(void);
bool power_available(const struct component *c);
void power_update(void);
void gates_reset(void);

/* cti.c */
void cti_raise(struct component *c, enum trigger signal);

/* describe.c */
struct component *component_at(int node);
int describe_cpu_number(int node); /* or NONE */
void describe_board(const char *path);

/* etm-cores.c: NULL if there is none. */
const struct etm_core *etm_core_named(const char *name);

/* guest-tree.c */
void describe_for_guest(bool with_nodes);

/* seed.c */
u64 seed_stream(const char *topic);
u64 seed_next(u64 *stream);
unsigned int seed_below(u64 *stream, unsigned int limit);
void seed_shuffle(u64 *stream, u8 *order, unsigned int count);

/* settings.c: the texts are NULL or what is wrong; arguments get cut up. */
struct component *settings_component(const char *name);
bool settings_shapes_board(const char *assignment);
const char *settings_set(char *assignment);
const char *settings_get(char *key, FILE *out);

/* timestamp.c */
u64 timestamp_now(void);

#endif
