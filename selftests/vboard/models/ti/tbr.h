/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * TI's Trace Buffer Router, as a buffer. Offsets and fields: the tbr driver in
 * TI's Processor SDK, and dsptop's TIETB.c for KeyStone II. Reset values: the
 * PDK's cslr_ct_tbr.h. Triggers: the register descriptions of Code Composer Studio.
 */
#ifndef VBOARD_TI_TBR_H
#define VBOARD_TI_TBR_H

#include "formatter.h"

#define CTRL_ENBL      BIT(0)
#define CTRL_BRIDGE    BIT(1)
#define CTRL_SYNC_WRAP BIT(3)

#define OPCTRL_FORMAT	     BIT(0)
#define OPCTRL_FLUSH_FLUSHIN BIT(4)
#define OPCTRL_FLUSH_TRIGGER BIT(5)
#define OPCTRL_FLUSH	     BIT(6)
#define OPCTRL_TAKE_TRIGGER  BIT(8)
#define OPCTRL_DELAY_TRIGGER BIT(9)
#define OPCTRL_STOP_FLUSH    BIT(12)
#define OPCTRL_STOP_TRIGGER  BIT(13)
#define OPCTRL_STOP_FULL     BIT(15)

#define IRQ_COMPLETE BIT(1)

/*
 *             ENBL=1            a flush or a trigger
 * DISABLED ----------> RUNNING -----------------------> STOPPED
 *     ^                   |  \      wrap with STOP_FULL    |
 *     |                   |   +---------------------> FULL |
 *     +----- ENBL=0 ------+-----------------------------+--+
 */
enum tbr_state {
	TBR_DISABLED,
	TBR_RUNNING,
	TBR_STOPPED,
	TBR_FULL,
};

struct tbr {
	struct component c;
	enum tbr_state state;
	u32 rptr, wptr, trgcnt, ctrl, outlvl, sictrl, idperiod, seqcntl, opctrl;
	u32 irq_status, irq_enable;
	bool wrapped, resetting, unflushed;
	/* A trigger has come, and so many frames are to follow before it acts. */
	bool triggered, trigger_pending;
	u32 frames_to_go;
	/* A flush that software did not ask for. */
	bool flushing;

	struct formatter formatter;
	unsigned int frames_since_sequence;
	u8 sequence;
};

static inline struct tbr *to_tbr(struct component *c)
{
	return (struct tbr *)c;
}

static inline u32 tbr_words(const struct tbr *tbr)
{
	return tbr->c.ram_bytes / 4;
}

/* tbr-capture.c */
void tbr_start(struct tbr *tbr);
void tbr_flush(struct tbr *tbr);
void tbr_disable(struct tbr *tbr);
void tbr_accept(struct component *c, unsigned int port, const struct beat *beat);
void tbr_trigger(struct component *c, enum trigger signal);
void tbr_resume(struct component *c);
bool tbr_leads_to_sink(struct component *c, unsigned int port, u8 id);

#endif
