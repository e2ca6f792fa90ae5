// SPDX-License-Identifier: GPL-2.0-only
/* TI's ETB, of KeyStone I. It stores one stream, without frames. */
#include "buffer.h"
#include "ti-drivers.h"

#define ETB_DEVID	       0x20
#define ETB_IRQ_CLEAR	       0xe04
#define ETB_IRQ_ALL	       GENMASK(3, 0)
#define ETB_TI_CTL	       0xe20
#define ETB_TI_CTL_STOP_AT_END BIT(1)
#define ETB_TI_CTL_RESET       BIT(2)

#define MIN_DEPTH_WORDS 128
#define MAX_DEPTH_WORDS SZ_1M

static int etb_probe(struct cst_component *comp, struct cst_error *err)
{
	u32 devid = cst_cs_read(comp, CS_DEVID);
	u32 depth = cst_cs_read(comp, TI_RAMSZ);

	if (devid != ETB_DEVID || depth < MIN_DEPTH_WORDS ||
	    depth > MAX_DEPTH_WORDS)
		return cst_fail(
			err, CST_CAUSE_IDENTITY, comp,
			"described as a TI ETB, but %#llx has DEVID %#x and a depth of %u words",
			comp->desc.address, devid, depth);
	comp->desc.buffer_bytes = depth * 4;
	return 0;
}

/* It has no claim tags. */
static int etb_claim(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cs_unlock(comp, err);

	if (ret)
		return ret;
	cst_cs_write(comp, ETB_TI_CTL, ETB_TI_CTL_RESET);
	/* The reset may have locked it again. */
	cst_cs_write(comp, CS_LAR, CS_LAR_KEY);
	cst_cs_write(comp, ETB_TI_CTL, 0);
	cst_cs_write(comp, TI_CTRL, 0);
	return 0;
}

static void etb_release(struct cst_component *comp)
{
	cst_cs_restore(comp, true);
	cst_cs_relock(comp);
}

static int etb_start(struct cst_component *comp, struct cst_buffer *buffer,
		     enum cst_mode mode, struct cst_error *err)
{
	cst_cs_set(comp, ETB_TI_CTL,
		   mode == CST_MODE_STOP_WHEN_FULL ? ETB_TI_CTL_STOP_AT_END : 0);
	cst_ti_buffer_rewind(comp, mode);
	cst_cs_write(comp, ETB_IRQ_CLEAR, ETB_IRQ_ALL);
	cst_cs_set(comp, TI_OPCTRL, 0);
	return cst_ti_buffer_capture(comp, err);
}

static void etb_read(struct cst_component *comp, struct cst_buffer *buffer,
		     struct cst_contents *contents)
{
	bool wrapped = cst_cs_read(comp, TI_STAT) & TI_STAT_WRAPPED;
	u32 depth = buffer->bytes / 4,
	    end = cst_cs_read(comp, TI_RAMWPTR) % depth;
	struct cst_ti_buffer *ti = comp->priv;
	u32 first = wrapped && !ti->stop_when_full ? end : 0;

	if (wrapped)
		cst_cs_write(comp, TI_RAMRPTR, first);
	cst_ti_buffer_copy(comp, first, wrapped ? depth : end, buffer, contents);
	contents->wrapped = wrapped && !ti->stop_when_full;
	contents->filled = wrapped && ti->stop_when_full;
}

static int etb_stop(struct cst_component *comp, struct cst_buffer *buffer,
		    struct cst_contents *contents, struct cst_error *err)
{
	int ret = cst_ti_buffer_halt(comp, err);

	if (!(cst_cs_read(comp, TI_CTRL) & TI_CTRL_ENBL))
		etb_read(comp, buffer, contents);
	return ret;
}

static const struct cst_sink_ops etb_sink_ops = {
	.start = etb_start,
	.stopped = cst_ti_buffer_stopped,
	.stop = etb_stop,
};

const struct cst_driver cst_ti_etb_driver = {
	.name = "TI ETB",
	.nr_inputs = 1,
	.priv_bytes = sizeof(struct cst_ti_buffer),
	.probe = etb_probe,
	.claim = etb_claim,
	.release = etb_release,
	.sink = &etb_sink_ops,
};
