/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ETMv4 of a Cortex-A53 or its like. Offsets and fields are those in Linux's
 * coresight-etm4x.h, Arm's CSAL and the core's manual (Arm DDI 0500).
 */
#ifndef VBOARD_ETM_H
#define VBOARD_ETM_H

#include "trace-unit.h"

#define TRCPRGCTLR	    0x004
#define TRCSTATR	    0x00c
#define TRCCONFIGR	    0x010
#define TRCAUXCTLR	    0x018
#define TRCEVENTCTL0R	    0x020
#define TRCEVENTCTL1R	    0x024
#define TRCSTALLCTLR	    0x02c
#define TRCTSCTLR	    0x030
#define TRCSYNCPR	    0x034
#define TRCCCCTLR	    0x038
#define TRCBBCTLR	    0x03c
#define TRCTRACEIDR	    0x040
#define TRCVICTLR	    0x080
#define TRCVIIECTLR	    0x084
#define TRCVISSCTLR	    0x088
#define TRCSEQEVR(n)	    (0x100 + 4 * (n))
#define TRCSEQRSTEVR	    0x118
#define TRCSEQSTR	    0x11c
#define TRCEXTINSELR	    0x120
#define TRCCNTRLDVR(n)	    (0x140 + 4 * (n))
#define TRCCNTCTLR(n)	    (0x150 + 4 * (n))
#define TRCCNTVR(n)	    (0x160 + 4 * (n))
#define TRCRSCTLR(n)	    (0x200 + 4 * (n))
#define TRCSSCCR0	    0x280
#define TRCSSCSR0	    0x2a0
#define TRCACVR(n)	    (0x400 + 8 * (n))
#define TRCACATR(n)	    (0x480 + 8 * (n))
#define TRCCIDCVR0	    0x600
#define TRCVMIDCVR0	    0x640
#define TRCCIDCCTLR0	    0x680
#define ETM_TRACE_REGISTERS (TRCCIDCCTLR0 / 4 + 1)

#define CONFIGR_BB	      BIT(3)
#define CONFIGR_CCI	      BIT(4)
#define CONFIGR_CID	      BIT(6)
#define CONFIGR_VMID	      BIT(7)
#define CONFIGR_TS	      BIT(11)
#define CONFIGR_RS	      BIT(12)
#define CONFIGR_VMIDOPT	      BIT(15)
#define EVENTCTL1R_ATB	      BIT(11)
#define STALLCTLR_ISTALL      BIT(8)
#define STALLCTLR_LEVEL_SHIFT 2
#define IDR0_COMMOPT	      BIT(29)
#define IDR2_VMIDSIZE_SHIFT   10
#define VICTLR_SSSTATUS	      BIT(9)
#define SSCSR_STATUS	      BIT(31)
#define CNTCTLR_RLDSELF	      BIT(16)
#define CNTCTLR_CNTCHAIN      BIT(17)
#define EVENT_TRUE	      0x01
#define EVENT_PAIR	      BIT(7)

#define ETM_COMPARATORS 8
#define ETM_COUNTERS	2
#define ETM_EVENTS	4
#define ETM_SELECTORS	16

/* TRCRSCTLR.GROUP. Nothing drives the external and PE comparator inputs. */
enum group {
	GROUP_COUNTERS_AND_SEQUENCER = 2,
	GROUP_SINGLE_SHOT,
	GROUP_ADDRESSES,
	GROUP_RANGES,
	GROUP_CONTEXT_ID,
	GROUP_VMID,
	GROUPS,
};

struct etm_core {
	const char *name;
	u32 idr[6];
};

struct etm_context {
	unsigned int el;
	bool aarch32;
	u32 id, vmid;
};

/* What the decoder knows, from which later packets are compressed. */
struct etm_encoder {
	u64 addresses[3]; /* bit 0 is set for T32 */
	u64 timestamp;
	struct etm_context context;
	bool context_sent;
	u32 atoms;
	unsigned int atom_count;
	u32 bytes_since_sync;
};

/* A block is the instructions up to and including a branch or an exception. */
struct etm_flow {
	bool located; /* pc and context are known */
	u64 pc;
	enum vboard_isa isa;
	u32 trfcr;
	struct etm_context context;
	bool previous_traced, block_traced;
	bool sync_wanted, timestamp_wanted, timestamp_requested;
	u32 events, outputs;
	struct return_stack returns;
	u32 cycles_since_timestamp, cycles_since_count;
};

struct etm {
	struct component c;
	u32 regs[ETM_TRACE_REGISTERS];
	bool written[ETM_TRACE_REGISTERS];
	bool enable, os_locked, power_up, sticky_power_down;
	bool running;
	/* It was stopped, and software has yet to read TRCSTATR. */
	bool settling;
	/* It does not read as idle before then. */
	u64 slow_until_ns;

	bool uses_comparators, uses_resources;
	u32 counters_at_zero;
	struct etm_flow flow;
	struct etm_encoder encoder;
	struct fifo fifo;
};

static inline struct etm *to_etm(struct component *c)
{
	return (struct etm *)c;
}

static inline u32 etm_reg(const struct etm *etm, u32 offset)
{
	return etm->regs[offset / 4];
}

static inline u64 etm_comparator_address(const struct etm *etm, unsigned int n)
{
	return (u64)etm_reg(etm, TRCACVR(n) + 4) << 32 |
	       etm_reg(etm, TRCACVR(n));
}

/* etm-check.c */
void etm_check_programming(struct etm *etm);

/* etm-filter.c */
void etm_filter_prepare(struct etm *etm);
bool etm_filter_run(struct etm *etm, u64 pc, u64 *cycles);
bool etm_filter_broadcasts(const struct etm *etm, u64 pc);

/* etm-packet.c */

void etm_put_sync(struct etm *etm);
void etm_put_overflow(struct etm *etm);
void etm_put_trace_on(struct etm *etm);
void etm_put_atom(struct etm *etm, bool taken);
void etm_put_waiting_atoms(struct etm *etm);
void etm_put_address(struct etm *etm, u64 address);
void etm_put_address_and_context(struct etm *etm, u64 address);
void etm_put_exception(struct etm *etm, enum vboard_exception exception,
		       u64 return_address);
void etm_put_exception_return(struct etm *etm);
void etm_put_timestamp(struct etm *etm, u64 timestamp);
void etm_put_cycle_count(struct etm *etm, u32 over_threshold);
void etm_put_events(struct etm *etm, u32 events);

/* etm-trace.c */
void etm_trace_start(struct etm *etm);
bool etm_trace_flush(struct component *c);
bool etm_answer_flush(struct component *c);
void etm_event(struct component *c, const struct vboard_event *event);
void etm_cpu_stops(struct component *c);

#endif
