/* SPDX-License-Identifier: GPL-2.0-only */
/* What TI's two trace buffers share, the TBR and the older ETB. */
#ifndef CST_TI_BUFFER_H
#define CST_TI_BUFFER_H

#include "coresight.h"

#define TI_RAMSZ		0x004
#define TI_STAT			0x00c
#define TI_STAT_WRAPPED		BIT(0)
#define TI_STAT_COMPLETE	BIT(2)
#define TI_RAMRDAT		0x010
#define TI_RAMRPTR		0x014
#define TI_RAMWPTR		0x018
#define TI_TRGCNT		0x01c
#define TI_CTRL			0x020
#define TI_CTRL_ENBL		BIT(0)
#define TI_OPCTRL		0x304
#define TI_OPCTRL_STOP_ON_FLUSH BIT(12)

/* The private data of both. */
struct cst_ti_buffer {
	struct cst_cs cs;
	bool stop_when_full;
	/* The bits of STAT that say that this capture has stopped by itself. */
	u32 stop_bits;
};

/* The part number, which tells the two apart. */
u32 cst_ti_buffer_part(struct cst_component *comp);
void cst_ti_buffer_rewind(struct cst_component *comp, enum cst_mode mode);
int cst_ti_buffer_capture(struct cst_component *comp, struct cst_error *err);
bool cst_ti_buffer_stopped(struct cst_component *comp);
int cst_ti_buffer_flush(struct cst_component *comp, bool stop,
			struct cst_error *err);
/* Flushes, and turns capture off even if that fails. */
int cst_ti_buffer_halt(struct cst_component *comp, struct cst_error *err);
/* Copies @count words of the RAM, from the word @first on, where the read pointer is. */
void cst_ti_buffer_copy(struct cst_component *comp, u32 first, u32 count,
			struct cst_buffer *buffer,
			struct cst_contents *contents);

#endif /* CST_TI_BUFFER_H */
