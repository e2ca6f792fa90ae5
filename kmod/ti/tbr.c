// SPDX-License-Identifier: GPL-2.0-only
/*
 * The Trace Buffer Router of KeyStone II and K3, used as a buffer.
 *
 * Its pointers are undefined while it captures, and a stream has to know how full it is.
 * The one thing that can be read is the wrap flag. So a stream's segment begins a quarter
 * before the end of the RAM, and the flag says whether that quarter has been filled. The
 * flag then cannot tell whether trace was overwritten, so the word before the beginning
 * holds a guard that no frame can have.
 *
 *   0                                        depth
 *   | the rest, after the flag ... |guard| first quarter |
 */
#include "buffer.h"
#include "ti-drivers.h"

#define TBR_PART		    0xedf
#define TBR_RAMSZ_CODE		    GENMASK(2, 0)
#define TBR_STAT_TRIGGERED	    BIT(1)
#define TBR_STAT_FORMATTED	    BIT(3)
#define TBR_CTRL_SYNC_ON_WRAP	    BIT(3)
#define TBR_RAMWDAT		    0x024
#define TBR_IDPERIOD		    0x108
#define TBR_SEQCNTL		    0x10c
#define TBR_IRQSTATUS		    0x128
#define TBR_IRQ_ALL		    GENMASK(1, 0)
#define TBR_OPCTRL_FORMATTER	    BIT(0)
#define TBR_OPCTRL_FLUSH_ON_FLUSHIN BIT(4)
#define TBR_OPCTRL_FLUSH_ON_TRIGGER BIT(5)
#define TBR_OPCTRL_TAKE_TRIGGER	    BIT(8)
#define TBR_OPCTRL_DELAY_TRIGGER    BIT(9)
#define TBR_OPCTRL_STOP_WHEN_FULL   BIT(15)
#define TBR_CLAIMSET		    0xfa0
#define TBR_CLAIMCLR		    0xfa4
#define TBR_ALL_TAGS		    GENMASK(3, 0)

#define FRAME_WORDS 4
/* As at reset: the ID is repeated every 8 frames, and no sequence bytes are put in. */
#define ID_PERIOD   8
#define NO_SEQUENCE 0x006f0000
/* As the end of a frame it would name the reserved trace ID 0x7f. */
#define GUARD 0xffffffff
/* More than a Cortex-A53's trace unit may hold back from a flush; see tmc.c. */
#define AFTER_TRIGGER_FRAMES 16

struct tbr {
	struct cst_ti_buffer ti;
	/* The word at which this capture began. It is 0 but in a stream. */
	u32 begin;
};

static int tbr_probe(struct cst_component *comp, struct cst_error *err)
{
	u32 code, part = cst_ti_buffer_part(comp);

	if (!part)
		return cst_cs_fail_absent(comp, 0, err);
	if (part != TBR_PART)
		return cst_fail(
			err, CST_CAUSE_IDENTITY, comp,
			"described as a TBR, but the part number at %#llx is %#x",
			comp->desc.address, part);
	code = FIELD_GET(TBR_RAMSZ_CODE, cst_cs_read(comp, TI_RAMSZ));
	if (!code)
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, comp,
				"it is only a bridge, without a buffer");
	comp->desc.buffer_bytes = SZ_2K << code;
	return 0;
}

static void tbr_release(struct cst_component *comp)
{
	cst_cs_restore(comp, true);
	cst_cs_write(comp, TBR_CLAIMCLR, TBR_ALL_TAGS);
	cst_cs_relock(comp);
}

/* TI's own software sets all the tags, and takes over from a user that did. */
static int tbr_take(struct cst_component *comp, struct cst_error *err)
{
	u32 tags = cst_cs_read(comp, TBR_CLAIMCLR) & TBR_ALL_TAGS;
	struct tbr *tbr = comp->priv;
	int ret;

	if (tags && tags != TBR_ALL_TAGS)
		return cst_fail(err, CST_CAUSE_DEBUGGER, comp,
				"an external debugger has claimed it");
	ret = cst_cs_unlock(comp, err);
	if (ret)
		return ret;
	comp->recovered = tags;
	/* Whoever left it claimed had opened the lock. */
	tbr->ti.cs.was_locked |= comp->recovered;

	cst_cs_write(comp, TBR_CLAIMSET, TBR_ALL_TAGS);
	if (!(cst_cs_read(comp, TBR_CLAIMCLR) & TBR_ALL_TAGS)) {
		cst_cs_relock(comp);
		return cst_fail(err, CST_CAUSE_IGNORED, comp,
				"it ignores writes");
	}
	return 0;
}

static int tbr_claim(struct cst_component *comp, struct cst_error *err)
{
	int ret = tbr_take(comp, err);

	if (!ret)
		cst_cs_write(comp, TI_CTRL, 0);
	return ret;
}

static bool tbr_has_guard(struct cst_component *comp)
{
	struct tbr *tbr = comp->priv;

	cst_cs_write(comp, TI_RAMRPTR, tbr->begin - 1);
	return cst_cs_read(comp, TI_RAMRDAT) == GUARD;
}

static int tbr_begin_segment(struct cst_component *comp, u32 depth,
			     struct cst_error *err)
{
	struct tbr *tbr = comp->priv;

	tbr->begin = depth - depth / 4;
	cst_cs_write(comp, TI_RAMWPTR, tbr->begin - 1);
	cst_cs_write(comp, TBR_RAMWDAT, GUARD);
	cst_cs_write(comp, TI_RAMWPTR, tbr->begin);
	if (!tbr_has_guard(comp))
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, comp,
				"its RAM cannot be written, which a stream needs");
	return 0;
}

static int tbr_start(struct cst_component *comp, struct cst_buffer *buffer,
		     enum cst_mode mode, struct cst_error *err)
{
	u32 opctrl = TBR_OPCTRL_FORMATTER;
	struct tbr *tbr = comp->priv;
	int ret;

	cst_cs_write(comp, TI_CTRL,
		     mode == CST_MODE_CIRCULAR ? TBR_CTRL_SYNC_ON_WRAP : 0);
	cst_ti_buffer_rewind(comp, mode);
	tbr->begin = 0;
	if (mode == CST_MODE_STREAM) {
		ret = tbr_begin_segment(comp, buffer->bytes / 4, err);
		if (ret)
			return ret;
	}
	if (mode == CST_MODE_STOP_WHEN_FULL)
		opctrl |= TBR_OPCTRL_STOP_WHEN_FULL;
	if (comp->awaits_trigger)
		cst_cs_set(comp, TI_TRGCNT, AFTER_TRIGGER_FRAMES - 1);
	cst_cs_write(comp, TBR_IRQSTATUS, TBR_IRQ_ALL);
	cst_cs_set(comp, TBR_IDPERIOD, ID_PERIOD);
	cst_cs_set(comp, TBR_SEQCNTL, NO_SEQUENCE);
	cst_cs_set(comp, TI_OPCTRL, opctrl);
	ret = cst_ti_buffer_capture(comp, err);
	/* TI does not say what clears these two, so only those that are clear now count. */
	tbr->ti.stop_bits |= ~cst_cs_read(comp, TI_STAT) &
			     (TI_STAT_COMPLETE | TBR_STAT_FORMATTED);
	return ret;
}

static size_t tbr_level(struct cst_component *comp)
{
	size_t bytes = comp->desc.buffer_bytes;

	return cst_cs_read(comp, TI_STAT) & TI_STAT_WRAPPED ? bytes : bytes / 4;
}

static bool tbr_has_trigger(struct cst_component *comp)
{
	return cst_cs_read(comp, TI_STAT) & TBR_STAT_TRIGGERED;
}

static int tbr_flush(struct cst_component *comp, struct cst_error *err)
{
	return cst_ti_buffer_flush(comp, false, err);
}

static void tbr_stop_on_trigger(struct cst_component *comp, bool from_cti)
{
	u32 in_band = TBR_OPCTRL_TAKE_TRIGGER | TBR_OPCTRL_DELAY_TRIGGER |
		      TBR_OPCTRL_FLUSH_ON_TRIGGER;

	cst_cs_set(comp, TI_OPCTRL,
		   TBR_OPCTRL_FORMATTER | TI_OPCTRL_STOP_ON_FLUSH |
			   (from_cti ? TBR_OPCTRL_FLUSH_ON_FLUSHIN : in_band));
}

static int tbr_halt(struct cst_component *comp, int *halted,
		    struct cst_error *err)
{
	*halted = cst_ti_buffer_halt(comp, err);
	return cst_cs_wait(comp, TI_STAT, TI_STAT_COMPLETE, TI_STAT_COMPLETE,
			   "capture to be done (STAT bit 2)", err);
}

/*
 * TI's driver takes the wrap flag for "full", and its register text says that a full buffer
 * does not wrap. Then the pointer stays at the last frame, which may not have been written.
 */
static void tbr_read(struct cst_component *comp, struct cst_buffer *buffer,
		     struct cst_contents *contents)
{
	bool flag = cst_cs_read(comp, TI_STAT) & TI_STAT_WRAPPED;
	struct tbr *tbr = comp->priv;
	u32 depth = buffer->bytes / 4, first = tbr->begin;
	u32 end = round_down(cst_cs_read(comp, TI_RAMWPTR) % depth, FRAME_WORDS);
	u32 count = (end + depth - first) % depth;

	if (tbr->ti.stop_when_full) {
		count = flag || (contents->filled && !end) ? depth : end;
		contents->filled = count >= depth - FRAME_WORDS;
	} else if (tbr->begin ? !tbr_has_guard(comp) :
				flag || contents->unordered) {
		contents->wrapped = flag;
		first = end;
		count = depth;
	}
	cst_cs_write(comp, TI_RAMRPTR, first);
	cst_ti_buffer_copy(comp, first, count, buffer, contents);
}

static int tbr_stop(struct cst_component *comp, struct cst_buffer *buffer,
		    struct cst_contents *contents, struct cst_error *err)
{
	struct tbr *tbr = comp->priv;
	int halted, ret;

	contents->filled = tbr->ti.stop_when_full && cst_ti_buffer_stopped(comp);
	ret = tbr_halt(comp, &halted, err);
	/* A CPU cannot read it while it captures. */
	if (!ret)
		tbr_read(comp, buffer, contents);
	return halted ?: ret;
}

static int tbr_recover(struct cst_component *comp, struct cst_buffer *buffer,
		       struct cst_contents *contents, struct cst_error *err)
{
	int halted, ret = tbr_take(comp, err);
	struct tbr *tbr = comp->priv;

	if (ret)
		return ret;
	tbr->begin = 0;
	tbr->ti.stop_when_full = false;
	tbr->ti.stop_bits = TI_STAT_COMPLETE;
	/* The reset may have left a link that never ends a flush, so that may fail. */
	ret = tbr_halt(comp, &halted, NULL);
	if (ret) {
		ret = cst_fail(err, CST_CAUSE_HARDWARE, comp,
			       "it does not stop capturing");
	} else {
		contents->unordered =
			!cst_cs_read(comp, TI_RAMWPTR) &&
			!(cst_cs_read(comp, TI_STAT) & TI_STAT_WRAPPED);
		tbr_read(comp, buffer, contents);
	}
	tbr_release(comp);
	return ret;
}

static const struct cst_sink_ops tbr_sink_ops = {
	.level_is_bound = true,
	.start = tbr_start,
	.level = tbr_level,
	.has_trigger = tbr_has_trigger,
	.flush = tbr_flush,
	.stop_on_trigger = tbr_stop_on_trigger,
	.stopped = cst_ti_buffer_stopped,
	.stop = tbr_stop,
	.recover = tbr_recover,
};

const struct cst_driver cst_tbr_driver = {
	.name = "TBR",
	.nr_inputs = 1,
	.priv_bytes = sizeof(struct tbr),
	.dump = CST_DUMP(TI_RAMSZ, TI_STAT, TI_CTRL, TI_OPCTRL),
	.probe = tbr_probe,
	.claim = tbr_claim,
	.release = tbr_release,
	.sink = &tbr_sink_ops,
};
