// SPDX-License-Identifier: GPL-2.0-only
/* The ETB that came before the TMC. Its pointers count words. */
#include <linux/sched.h>

#include "coresight.h"
#include "arm-drivers.h"

#define ETB_RDP		    0x004
#define ETB_STS		    0x00c
#define ETB_STS_FULL	    BIT(0)
#define ETB_RRD		    0x010
#define ETB_RRP		    0x014
#define ETB_RWP		    0x018
#define ETB_TRG		    0x01c
#define ETB_CTL		    0x020
#define ETB_CTL_TRACECAPTEN BIT(0)
#define ETB_FFSR	    0x300
#define ETB_FFSR_FTSTOPPED  BIT(1)
#define ETB_FFCR	    0x304
#define ETB_FFCR_ENFTC	    BIT(0)
#define ETB_FFCR_FONFLIN    BIT(4)
#define ETB_FFCR_FONMAN	    BIT(6)
#define ETB_FFCR_STOPFL	    BIT(12)

#define PART_ETB    0x907
#define FRAME_WORDS 4
#define MIN_WORDS   128
#define MAX_WORDS   SZ_1M

static int etb_probe(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cs_identify(comp, CS_DEVTYPE_BUFFER, err);
	u32 words;

	if (ret)
		return ret;
	if (cst_cs_arm_part(comp) != PART_ETB)
		return cst_fail(
			err, CST_CAUSE_IDENTITY, comp,
			"described as an ETB10, but its part number is not that of Arm's ETB");
	words = cst_cs_read(comp, ETB_RDP);
	if (words < MIN_WORDS || words > MAX_WORDS || words % FRAME_WORDS)
		return cst_fail(err, CST_CAUSE_IDENTITY, comp,
				"it claims to have %u words of RAM", words);
	comp->desc.buffer_bytes = words * 4;
	return 0;
}

static bool etb_stopped(struct cst_component *comp)
{
	return cst_cs_read(comp, ETB_FFSR) & ETB_FFSR_FTSTOPPED;
}

static int etb_turn_off(struct cst_component *comp, struct cst_error *err)
{
	cst_cs_write(comp, ETB_CTL, 0);
	return cst_cs_wait(comp, ETB_FFSR, ETB_FFSR_FTSTOPPED,
			   ETB_FFSR_FTSTOPPED, "it to stop (FFSR.FtStopped)",
			   err);
}

static int etb_claim(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cs_claim(comp, err);

	if (ret)
		return ret;
	ret = etb_turn_off(comp, err);
	if (ret)
		cst_cs_release(comp);
	return ret;
}

static int etb_start(struct cst_component *comp, struct cst_buffer *buffer,
		     enum cst_mode mode, struct cst_error *err)
{
	cst_cs_write(comp, ETB_RWP, 0);
	cst_cs_set(comp, ETB_TRG, 0);
	cst_cs_set(comp, ETB_FFCR, ETB_FFCR_ENFTC);
	cst_cs_write(comp, ETB_CTL, ETB_CTL_TRACECAPTEN);
	/* It must be running before a component upstream is. */
	cst_cs_read(comp, ETB_CTL);
	return 0;
}

static size_t etb_level(struct cst_component *comp)
{
	u32 words = cst_cs_read(comp, ETB_RWP);

	if (cst_cs_read(comp, ETB_STS) & ETB_STS_FULL)
		return comp->desc.buffer_bytes;
	return words * 4;
}

static void etb_stop_on_trigger(struct cst_component *comp, bool from_cti)
{
	cst_cs_set(comp, ETB_FFCR,
		   ETB_FFCR_ENFTC | ETB_FFCR_FONFLIN | ETB_FFCR_STOPFL);
}

static int etb_flush(struct cst_component *comp, struct cst_error *err)
{
	u32 ffcr = ETB_FFCR_ENFTC | ETB_FFCR_STOPFL;

	if (etb_stopped(comp))
		return 0;
	cst_cs_set(comp, ETB_FFCR, ffcr);
	cst_cs_set(comp, ETB_FFCR, ffcr | ETB_FFCR_FONMAN);
	return cst_cs_wait(comp, ETB_FFCR, ETB_FFCR_FONMAN, 0,
			   "a flush to end (FFCR.FOnMan)", err);
}

/* Only what this capture wrote is read, from the first whole frame on. */
static void etb_drain(struct cst_component *comp, struct cst_buffer *buffer,
		      struct cst_contents *contents)
{
	u32 i, depth = buffer->bytes / 4;
	u32 end = cst_cs_read(comp, ETB_RWP) % depth;
	u32 first = 0, count = round_down(end, FRAME_WORDS);
	__le32 *words = buffer->memory;

	contents->wrapped = cst_cs_read(comp, ETB_STS) & ETB_STS_FULL;
	if (contents->wrapped || contents->unordered) {
		first = round_up(end, FRAME_WORDS);
		count += depth - first;
	}
	cst_cs_write(comp, ETB_RRP, first % depth);
	for (i = 0; i < count; i++) {
		words[i] = cpu_to_le32(cst_cs_read(comp, ETB_RRD));
		if (!(i % SZ_1K))
			cond_resched();
	}
	contents->bytes = count * 4;
}

static int etb_stop(struct cst_component *comp, struct cst_buffer *buffer,
		    struct cst_contents *contents, struct cst_error *err)
{
	int flushed = etb_flush(comp, err);
	int ret = etb_turn_off(comp, err);

	if (!ret)
		etb_drain(comp, buffer, contents);
	return flushed ?: ret;
}

static int etb_recover(struct cst_component *comp, struct cst_buffer *buffer,
		       struct cst_contents *contents, struct cst_error *err)
{
	int ret = cst_cs_claim(comp, err);

	if (ret)
		return ret;
	/* The reset may have left a link that never ends a flush. */
	etb_flush(comp, NULL);
	ret = etb_turn_off(comp, err);
	if (!ret) {
		contents->unordered =
			!cst_cs_read(comp, ETB_RWP) &&
			!(cst_cs_read(comp, ETB_STS) & ETB_STS_FULL);
		etb_drain(comp, buffer, contents);
	}
	cst_cs_release(comp);
	return ret;
}

static const struct cst_sink_ops etb_sink_ops = {
	.circular_only = true,
	.start = etb_start,
	.level = etb_level,
	.stop_on_trigger = etb_stop_on_trigger,
	.stopped = etb_stopped,
	.stop = etb_stop,
	.recover = etb_recover,
};

const struct cst_driver cst_etb10_driver = {
	.name = "ETB10",
	.nr_inputs = 1,
	.priv_bytes = sizeof(struct cst_cs),
	.dump = CST_DUMP(ETB_RDP, ETB_STS, ETB_CTL, ETB_FFSR, ETB_FFCR),
	.probe = etb_probe,
	.coresight = true,
	.claim = etb_claim,
	.release = cst_cs_release,
	.sink = &etb_sink_ops,
};
