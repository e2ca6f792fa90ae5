/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The PTM 1.1 of a Cortex-A15, or the ETMv3.5 of a Cortex-A7, which has nearly
 * the same registers. Offsets and fields: Linux's coresight-etm.h.
 */
#ifndef VBOARD_PTM_H
#define VBOARD_PTM_H

#include "trace-unit.h"

#define ETMCR		0x000
#define ETMTRIGGER	0x008
#define ETMTSSCR	0x018
#define ETMTECR2	0x01c
#define ETMTEEVR	0x020
#define ETMTECR1	0x024
#define ETMACVR(n)	(0x040 + 4 * (n))
#define ETMACTR(n)	(0x080 + 4 * (n))
#define ETMCNTRLDVR(n)	(0x140 + 4 * (n))
#define ETMCNTENR(n)	(0x150 + 4 * (n))
#define ETMCNTRLDEVR(n) (0x160 + 4 * (n))
#define ETMCNTVR(n)	(0x170 + 4 * (n))
#define ETMCIDCVR	0x1b0
#define ETMCIDCMR	0x1bc
#define ETMSYNCFR	0x1e0
#define ETMTSEVR	0x1f8
#define ETMTRACEIDR	0x200
#define ETMVMIDCVR	0x240
#define PTM_REGISTERS	(ETMVMIDCVR / 4 + 1)
#define PTM_COMPARATORS 8
#define PTM_COUNTERS	2

#define CR_POWER_DOWN	  BIT(0)
#define CR_BROADCAST	  BIT(8)
#define CR_PROGRAM	  BIT(10)
#define CR_PORT_ENABLE	  BIT(11)
#define CR_CYCLE_ACCURATE BIT(12)
#define CR_CONTEXT_ID	  0xc000
#define CR_TIMESTAMPS	  BIT(28)
#define CR_RETURN_STACK	  BIT(29)
#define TECR1_EXCLUDE	  BIT(24)
#define TECR1_START_STOP  BIT(25)

/* The field of an I-sync. */
enum isync_reason {
	ISYNC_PERIODIC,
	ISYNC_ENABLE,
	ISYNC_OVERFLOW,
};

/* What the decoder knows. An address has bit 0 set for T32. */
struct ptm_encoder {
	u32 address, context_id;
	u64 timestamp;
	bool timestamp_sent;
	u32 atoms;
	unsigned int atom_count;
	u32 bytes_since_sync, cycles;
};

/* A block is the instructions up to and including a branch or an exception. */
struct ptm_flow {
	bool located; /* the next four are known */
	u32 pc, context_id;
	enum vboard_isa isa;
	unsigned int el;
	bool previous_traced, sync_wanted, after_overflow;
	bool trigger_wanted, timestamp_wanted;
	struct return_stack returns;
};

struct ptm {
	struct component c;
	u32 regs[PTM_REGISTERS];
	bool written[PTM_REGISTERS];
	bool os_locked, power_up, sticky_power_down, running;
	/* ProgBit was set, and software has yet to read ETMSR. */
	bool settling;
	bool started, triggered;
	u32 counters_in_use;

	struct ptm_flow flow;
	struct ptm_encoder encoder;
	struct fifo fifo;
};

static inline struct ptm *to_ptm(struct component *c)
{
	return (struct ptm *)c;
}

static inline u32 ptm_reg(const struct ptm *ptm, u32 offset)
{
	return ptm->regs[offset / 4];
}

static inline bool is_etm3(const struct ptm *ptm)
{
	return ptm->c.model == &etm3_model;
}

/* ptm-filter.c */
/* It also finds the counters in use. */
void ptm_check_programming(struct ptm *ptm);
bool ptm_filter_step(struct ptm *ptm, u32 pc, u64 *steady_until);

/* ptm-packet.c */
void ptm_put_async(struct ptm *ptm);
void ptm_put_isync(struct ptm *ptm, u32 address, enum isync_reason reason);
void ptm_put_atom(struct ptm *ptm, bool executed);
void ptm_put_waiting_atoms(struct ptm *ptm);
void ptm_put_branch(struct ptm *ptm, const struct vboard_event *event);
void ptm_put_waypoint_update(struct ptm *ptm, u32 address);
void ptm_put_context_id(struct ptm *ptm);
void ptm_put_exception_return(struct ptm *ptm);
void ptm_put_timestamp(struct ptm *ptm);
void ptm_put_trigger(struct ptm *ptm);

/* ptm-trace.c */
void ptm_trace_start(struct ptm *ptm);
bool ptm_trace_flush(struct component *c);
void ptm_event(struct component *c, const struct vboard_event *event);
void ptm_cpu_stops(struct component *c);

#endif
