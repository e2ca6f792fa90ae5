/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The Trace Memory Controller (Arm DDI 0461). Register rules are from its
 * descriptions as AMD UG1087 and HiSilicon's Hi3660 headers reprint them.
 */
#ifndef VBOARD_TMC_H
#define VBOARD_TMC_H

#include "formatter.h"

#define FFCR_ENFT	   BIT(0)
#define FFCR_ENTI	   BIT(1)
#define FFCR_FONFLIN	   BIT(4)
#define FFCR_FONTRIGEVT	   BIT(5)
#define FFCR_FLUSHMAN	   BIT(6)
#define FFCR_TRIGONTRIGIN  BIT(8)
#define FFCR_TRIGONTRIGEVT BIT(9)
#define FFCR_TRIGONFL	   BIT(10)
#define FFCR_STOPONFL	   BIT(12)
#define FFCR_STOPONTRIGEVT BIT(13)

#define AXICTL_NON_SECURE     BIT(1)
#define AXICTL_CACHEABLE      BIT(3)
#define AXICTL_ALLOCATE	      (BIT(4) | BIT(5))
#define AXICTL_SCATTER_GATHER BIT(7)

#define RRD_NO_DATA    0xffffffff
#define MAX_WORD_BYTES 32
#define MAX_FIFO_BEATS 4096

enum tmc_mode {
	TMC_CIRCULAR,
	TMC_SOFTWARE_FIFO,
	TMC_HARDWARE_FIFO,
};

/*
 *            TraceCaptEn=1            stop event
 * DISABLED -----------------> RUNNING ----------> STOPPED
 *     ^                          |                   |
 *     +------ TraceCaptEn=0 -----+-------------------+
 */
enum tmc_state {
	TMC_DISABLED,
	TMC_RUNNING,
	TMC_STOPPED,
};

enum tmc_trigger {
	TMC_TRIGGER_AWAITED,
	TMC_TRIGGER_COUNTING,
	TMC_TRIGGER_DUE,
	TMC_TRIGGER_DONE,
};

struct tmc {
	struct component c;
	enum tmc_state state;
	u32 rsz, trg, mode, bufwm, axictl, ffcr, pscr;
	u64 rrp, rwp, dba;

	struct formatter formatter;
	/* Frames that wait for the rest of a memory word. */
	u8 word[MAX_WORD_BYTES];
	unsigned int word_used;
	enum tmc_trigger trigger;
	u64 level_bytes, peak_bytes;
	bool wrapped, memory_error;
	bool flushing, mark_wanted;
	/* The buffer is one that an earlier kernel owned. */
	bool abandoned;

	/* As a hardware FIFO it unformats what it formats, so beats suffice. */
	struct beat fifo[MAX_FIFO_BEATS];
	unsigned int fifo_first;
	bool draining;
};

static inline struct tmc *to_tmc(struct component *c)
{
	return (struct tmc *)c;
}

static inline bool tmc_is_etr(const struct tmc *tmc)
{
	return tmc->c.model == &etr_model;
}

static inline u64 tmc_bytes(const struct tmc *tmc)
{
	return tmc->rsz * 4ULL;
}

/* The least that reaches its memory: whole frames, and a whole word. */
static inline unsigned int tmc_word_bytes(const struct tmc *tmc)
{
	return MAX(FRAME_BYTES, tmc->c.memory_bits / 8);
}

/* tmc-capture.c */
void tmc_start(struct tmc *tmc);
void tmc_disable(struct tmc *tmc);
u32 tmc_read_data(struct tmc *tmc);
void tmc_write_data(struct tmc *tmc, u32 word);
bool tmc_ready(struct component *c, unsigned int port, u8 id);
void tmc_accept(struct component *c, unsigned int port, const struct beat *beat);
bool tmc_flush(struct component *c);
void tmc_trigger(struct component *c, enum trigger signal);
void tmc_resume(struct component *c);
bool tmc_leads_to_sink(struct component *c, unsigned int port, u8 id);

#endif
