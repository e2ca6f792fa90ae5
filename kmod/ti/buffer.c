// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched.h>

#include "buffer.h"

#define TI_OPSTAT	   0x300
#define TI_OPSTAT_FLUSHING BIT(0)
#define TI_OPCTRL_FLUSH	   BIT(6)
#define TI_PERIPHID0	   0xfe0
#define TI_PERIPHID1	   0xfe4

u32 cst_ti_buffer_part(struct cst_component *comp)
{
	return (cst_cs_read(comp, TI_PERIPHID1) & 0xf) << 8 |
	       (cst_cs_read(comp, TI_PERIPHID0) & 0xff);
}

void cst_ti_buffer_rewind(struct cst_component *comp, enum cst_mode mode)
{
	struct cst_ti_buffer *ti = comp->priv;

	ti->stop_when_full = mode == CST_MODE_STOP_WHEN_FULL;
	ti->stop_bits = ti->stop_when_full ? TI_STAT_WRAPPED : 0;
	cst_cs_write(comp, TI_RAMWPTR, 0);
	cst_cs_write(comp, TI_RAMRPTR, 0);
	cst_cs_set(comp, TI_TRGCNT, 0);
}

int cst_ti_buffer_capture(struct cst_component *comp, struct cst_error *err)
{
	int ret;

	cst_cs_write(comp, TI_CTRL, cst_cs_read(comp, TI_CTRL) | TI_CTRL_ENBL);
	ret = cst_cs_wait(comp, TI_CTRL, TI_CTRL_ENBL, TI_CTRL_ENBL,
			  "capture to start (CTRL.ENBL)", err);
	if (ret)
		cst_cs_write(comp, TI_CTRL, 0);
	return ret;
}

bool cst_ti_buffer_stopped(struct cst_component *comp)
{
	struct cst_ti_buffer *ti = comp->priv;

	return cst_cs_read(comp, TI_STAT) & ti->stop_bits;
}

int cst_ti_buffer_flush(struct cst_component *comp, bool stop,
			struct cst_error *err)
{
	u32 opctrl = cst_cs_read(comp, TI_OPCTRL) & ~TI_OPCTRL_STOP_ON_FLUSH;
	int ret;

	if (cst_ti_buffer_stopped(comp))
		return 0;
	if (stop)
		opctrl |= TI_OPCTRL_STOP_ON_FLUSH;
	cst_cs_write(comp, TI_OPCTRL, opctrl);
	cst_cs_write(comp, TI_OPCTRL, opctrl | TI_OPCTRL_FLUSH);
	ret = cst_cs_wait(comp, TI_OPCTRL, TI_OPCTRL_FLUSH, 0,
			  "its flush to be taken (OPCTRL bit 6)", err);
	if (ret)
		return ret;
	return cst_cs_wait(comp, TI_OPSTAT, TI_OPSTAT_FLUSHING, 0,
			   "its flush to end (OPSTAT bit 0)", err);
}

int cst_ti_buffer_halt(struct cst_component *comp, struct cst_error *err)
{
	int flushed = cst_ti_buffer_flush(comp, true, err);
	int ret;

	cst_cs_write(comp, TI_CTRL, 0);
	ret = cst_cs_wait(comp, TI_CTRL, TI_CTRL_ENBL, 0,
			  "capture to stop (CTRL.ENBL)", err);
	return ret ?: flushed;
}

void cst_ti_buffer_copy(struct cst_component *comp, u32 first, u32 count,
			struct cst_buffer *buffer, struct cst_contents *contents)
{
	u32 i, depth = buffer->bytes / 4;
	__le32 *words = buffer->memory;

	for (i = 0; i < count; i++) {
		/* TI does not rely on the pointer to wrap by itself. */
		if (first + i == depth)
			cst_cs_write(comp, TI_RAMRPTR, 0);
		words[i] = cpu_to_le32(cst_cs_read(comp, TI_RAMRDAT));
		if (!(i % SZ_1K))
			cond_resched();
	}
	contents->bytes = count * 4;
}
