// SPDX-License-Identifier: GPL-2.0-only
/* The TMC with RAM of its own: an ETB, or an ETF, which can also be a link. */
#include <linux/sched.h>

#include "tmc.h"
#include "arm-drivers.h"

#define MIN_RAM_BYTES 512
#define MAX_RAM_BYTES SZ_1G

static int tmc_probe_ram(struct cst_component *comp, enum tmc_config config,
			 struct cst_error *err)
{
	int ret = cst_tmc_probe(comp, config, err);
	u32 words;

	if (ret)
		return ret;
	words = cst_cs_read(comp, TMC_RSZ);
	if (words < MIN_RAM_BYTES / 4 || words > MAX_RAM_BYTES / 4)
		return cst_fail(err, CST_CAUSE_IDENTITY, comp,
				"it claims to have %u words of RAM", words);
	comp->desc.buffer_bytes = words * 4;
	return 0;
}

static int etb_probe(struct cst_component *comp, struct cst_error *err)
{
	return tmc_probe_ram(comp, TMC_CONFIG_ETB, err);
}

static int etf_probe(struct cst_component *comp, struct cst_error *err)
{
	return tmc_probe_ram(comp, TMC_CONFIG_ETF, err);
}

static int etb_start(struct cst_component *comp, struct cst_buffer *buffer,
		     enum cst_mode mode, struct cst_error *err)
{
	int ret = cst_tmc_wait_ready(comp, err);

	if (ret)
		return ret;
	/* As a circular buffer it begins wherever the pointer was left. */
	cst_cs_write(comp, TMC_RWP, 0);
	cst_cs_write(comp, TMC_RRP, 0);
	cst_tmc_capture(comp, buffer->bytes, mode);
	return 0;
}

/* RRD yields what was captured, oldest first, and never stale RAM. */
static int etb_drain(struct cst_component *comp, struct cst_buffer *buffer,
		     struct cst_contents *contents, struct cst_error *err)
{
	__le32 *words = buffer->memory;
	size_t count;
	u32 word;

	for (count = 0; count < buffer->bytes / 4; count++) {
		word = cst_cs_read(comp, TMC_RRD);
		if (word == TMC_NO_FRAME)
			break;
		words[count] = cpu_to_le32(word);
		if (!(count % SZ_1K))
			cond_resched();
	}
	contents->bytes = round_down(count * 4, TMC_FRAME_BYTES);
	return 0;
}

static int etb_stop(struct cst_component *comp, struct cst_buffer *buffer,
		    struct cst_contents *contents, struct cst_error *err)
{
	return cst_tmc_stop(comp, buffer, contents, etb_drain, err);
}

/* Disabled, RRD gives the word at RRP, and has no mark for the end (DDI 0461, 3.3.3). */
static void etb_read_ram(struct cst_component *comp, struct cst_buffer *buffer,
			 struct cst_contents *contents)
{
	u32 end = round_down(cst_cs_read(comp, TMC_RWP) % buffer->bytes,
			     TMC_FRAME_BYTES);
	__le32 *words = buffer->memory;
	size_t i;

	contents->wrapped = cst_cs_read(comp, TMC_STS) & TMC_STS_FULL;
	contents->unordered = !contents->wrapped && !end;
	contents->bytes = contents->wrapped || !end ? buffer->bytes : end;
	cst_cs_write(comp, TMC_RRP, contents->wrapped ? end : 0);
	for (i = 0; i < contents->bytes / 4; i++) {
		words[i] = cpu_to_le32(cst_cs_read(comp, TMC_RRD));
		if (!(i % SZ_1K))
			cond_resched();
	}
}

static int etb_recover(struct cst_component *comp, struct cst_buffer *buffer,
		       struct cst_contents *contents, struct cst_error *err)
{
	int ret = cst_cs_claim(comp, err);

	if (ret)
		return ret;
	/* The reset may have left a link that never ends a flush. */
	cst_tmc_disable(comp, NULL);
	ret = cst_tmc_wait_ready(comp, err);
	if (!ret && cst_cs_read(comp, TMC_MODE) == TMC_MODE_HARDWARE_FIFO)
		ret = cst_fail(
			err, CST_CAUSE_STATE, comp,
			"it has been a link since, so its old trace is gone");
	if (!ret)
		etb_read_ram(comp, buffer, contents);
	cst_cs_release(comp);
	return ret;
}

static int etf_enable(struct cst_component *comp, u32 inputs,
		      unsigned int output, struct cst_error *err)
{
	int ret = cst_tmc_wait_ready(comp, err);

	if (ret)
		return ret;
	cst_cs_set(comp, TMC_BUFWM, 0);
	cst_tmc_enable(comp, TMC_MODE_HARDWARE_FIFO, 0);
	return 0;
}

static const struct cst_sink_ops etb_sink_ops = {
	.stops_by_count = true,
	.start = etb_start,
	.level = cst_tmc_level,
	.has_trigger = cst_tmc_has_trigger,
	.flush = cst_tmc_flush,
	.stop_on_trigger = cst_tmc_stop_on_trigger,
	.stopped = cst_tmc_stopped,
	.stop = etb_stop,
	.recover = etb_recover,
};

static const struct cst_link_ops etf_link_ops = {
	.enable = etf_enable,
	.disable = cst_tmc_disable,
};

const struct cst_driver cst_etb_driver = {
	.name = "TMC-ETB",
	.nr_inputs = 1,
	.priv_bytes = sizeof(struct cst_tmc),
	.dump = TMC_DUMP,
	.probe = etb_probe,
	.coresight = true,
	.claim = cst_tmc_claim,
	.release = cst_cs_release,
	.sink = &etb_sink_ops,
};

const struct cst_driver cst_etf_driver = {
	.name = "TMC-ETF",
	.nr_inputs = 1,
	.nr_outputs = 1,
	.priv_bytes = sizeof(struct cst_tmc),
	.dump = TMC_DUMP,
	.probe = etf_probe,
	.coresight = true,
	.claim = cst_tmc_claim,
	.release = cst_cs_release,
	.link = &etf_link_ops,
	.sink = &etb_sink_ops,
};
