// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the configurations of the TMC share.
 *
 *  Disabled --TraceCaptEn=1--> Running --flush or trigger--> Stopped
 *      ^-----------------------TraceCaptEn=0--------------------+
 *
 * TMCReady is set when Disabled or Stopped. The TMC is programmed only when
 * Disabled, and its pointers and its RAM are never read while it is Running.
 */
#include "tmc.h"
#include "arm-drivers.h"

#define TMC_DEVID_CONFIGTYPE GENMASK(7, 6)

#define PART_TMC	0x961
#define PART_SOC600_ETR 0x9e8
#define PART_SOC600_ETF 0x9ea

/* Room for the packets before the trigger, and the frames after the stop. */
#define TRIGGER_MARGIN_BYTES 256

/*
 * A Cortex-A53's trace unit can answer a flush before it is empty (errata 852071 and
 * 853172). So after a trigger the sink takes in more than that unit's FIFO holds,
 * and only then flushes.
 */
#define AFTER_TRIGGER_BYTES 256

static const char *const config_names[] = { "ETB", "ETR", "ETF", "ETS" };

int cst_tmc_probe(struct cst_component *comp, enum tmc_config config,
		  struct cst_error *err)
{
	struct cst_tmc *tmc = comp->priv;
	u32 part, found;
	int ret;

	ret = cst_cs_identify(comp,
			      config == TMC_CONFIG_ETF ? CS_DEVTYPE_FIFO :
							 CS_DEVTYPE_BUFFER,
			      err);
	if (ret)
		return ret;
	part = cst_cs_arm_part(comp);
	tmc->soc600 = part >= PART_SOC600_ETR && part <= PART_SOC600_ETF;
	if (part != PART_TMC && !tmc->soc600)
		return cst_fail(
			err, CST_CAUSE_IDENTITY, comp,
			"described as a %s, but its part number is not that of Arm's TMC",
			comp->driver->name);
	found = FIELD_GET(TMC_DEVID_CONFIGTYPE, cst_cs_read(comp, CS_DEVID));
	if (found != config)
		return cst_fail(err, CST_CAUSE_IDENTITY, comp,
				"described as a %s, but it is built as an %s",
				comp->driver->name, config_names[found]);
	return 0;
}

bool cst_tmc_stopped(struct cst_component *comp)
{
	return cst_cs_read(comp, TMC_STS) & TMC_STS_TMCREADY;
}

int cst_tmc_wait_ready(struct cst_component *comp, struct cst_error *err)
{
	return cst_cs_wait(comp, TMC_STS, TMC_STS_TMCREADY, TMC_STS_TMCREADY,
			   "it to stop (STS.TMCReady)", err);
}

/* A flush reaches back through every link to the sources. */
static int tmc_flush(struct cst_component *comp, struct cst_error *err)
{
	cst_cs_set(comp, TMC_FFCR,
		   cst_cs_read(comp, TMC_FFCR) | TMC_FFCR_FLUSHMAN);
	return cst_cs_wait(comp, TMC_FFCR, TMC_FFCR_FLUSHMAN, 0,
			   "a flush to end (FFCR.FlushMan)", err);
}

static int tmc_flush_and_stop(struct cst_component *comp, struct cst_error *err)
{
	int ret;

	if (cst_tmc_stopped(comp))
		return 0;
	/* The stop must be enabled by a write before the one that flushes. */
	cst_cs_set(comp, TMC_FFCR,
		   (cst_cs_read(comp, TMC_FFCR) & ~TMC_FFCR_FLUSHMAN) |
			   TMC_FFCR_STOPONFL);
	ret = tmc_flush(comp, err);
	if (ret)
		return ret;
	return cst_tmc_wait_ready(comp, err);
}

/* Clearing TraceCaptEn stops a TMC whose flush hangs, if less tidily. */
static int tmc_turn_off(struct cst_component *comp, struct cst_error *err)
{
	cst_cs_write(comp, TMC_CTL, 0);
	return cst_tmc_wait_ready(comp, err);
}

int cst_tmc_disable(struct cst_component *comp, struct cst_error *err)
{
	int ret = tmc_flush_and_stop(comp, err);

	return tmc_turn_off(comp, err) ?: ret;
}

int cst_tmc_claim(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cs_claim(comp, err);

	if (ret)
		return ret;
	/* What an earlier boot left in it is of no interest: do not flush. */
	ret = tmc_turn_off(comp, err);
	if (ret)
		cst_cs_release(comp);
	return ret;
}

void cst_tmc_enable(struct cst_component *comp, u32 mode, u32 ffcr)
{
	/* It is never restored: with the pointers, it tells a recovery what the RAM holds. */
	cst_cs_write(comp, TMC_MODE, mode);
	/* EnTI lets triggers into the frames, and so through a FIFO. */
	cst_cs_set(comp, TMC_FFCR, TMC_FFCR_ENFT | TMC_FFCR_ENTI | ffcr);
	cst_cs_write(comp, TMC_CTL, TMC_CTL_TRACECAPTEN);
	/* It must be running before a component upstream is. */
	cst_cs_read(comp, TMC_CTL);
}

/* Starts a Disabled TMC as a sink with a buffer of @bytes. */
void cst_tmc_capture(struct cst_component *comp, size_t bytes,
		     enum cst_mode mode)
{
	struct cst_tmc *tmc = comp->priv;
	bool limited = mode == CST_MODE_STOP_WHEN_FULL;

	tmc->limit_bytes = limited ? bytes - TRIGGER_MARGIN_BYTES : 0;
	tmc->trg = (comp->awaits_trigger ? AFTER_TRIGGER_BYTES :
					   tmc->limit_bytes) /
		   4;
	cst_cs_set(comp, TMC_TRG, tmc->trg);
	cst_tmc_enable(comp, TMC_MODE_CIRCULAR,
		       limited ? TMC_FFCR_STOPONTRIGEVT : 0);
}

/* Unlike the write pointer, this may be read while it runs (DDI 0461, 3.3.11). */
size_t cst_tmc_level(struct cst_component *comp)
{
	return (size_t)cst_cs_read(comp, TMC_CBUFLEVEL) * 4;
}

/*
 * STS.Triggered waits for the end of the count; TRG shows that it has begun. It counts
 * what reaches the memory, which is only whole frames and whole words until the TMC stops.
 */
bool cst_tmc_has_trigger(struct cst_component *comp)
{
	struct cst_tmc *tmc = comp->priv;

	return cst_cs_read(comp, TMC_TRG) < tmc->trg;
}

int cst_tmc_flush(struct cst_component *comp, struct cst_error *err)
{
	if (cst_tmc_stopped(comp))
		return 0;
	cst_cs_set(comp, TMC_FFCR,
		   cst_cs_read(comp, TMC_FFCR) & ~TMC_FFCR_STOPONFL);
	return tmc_flush(comp, err);
}

void cst_tmc_stop_on_trigger(struct cst_component *comp, bool from_cti)
{
	cst_cs_set(comp, TMC_FFCR,
		   cst_cs_read(comp, TMC_FFCR) | TMC_FFCR_STOPONFL |
			   (from_cti ? TMC_FFCR_FONFLIN : TMC_FFCR_FONTRIGEVT));
}

/* @collect makes the trace of a Stopped TMC readable, and says where it is. */
int cst_tmc_stop(struct cst_component *comp, struct cst_buffer *buffer,
		 struct cst_contents *contents,
		 int (*collect)(struct cst_component *comp,
				struct cst_buffer *buffer,
				struct cst_contents *contents,
				struct cst_error *err),
		 struct cst_error *err)
{
	struct cst_tmc *tmc = comp->priv;
	int ret = tmc_flush_and_stop(comp, err);

	if (cst_tmc_stopped(comp)) {
		contents->wrapped = cst_cs_read(comp, TMC_STS) & TMC_STS_FULL;
		ret = collect(comp, buffer, contents, err) ?: ret;
		/* The counter can also run out during the last flush. */
		contents->filled = tmc->limit_bytes &&
				   contents->bytes >= tmc->limit_bytes;
	}
	return tmc_turn_off(comp, err) ?: ret;
}

/* A description need not say which of the three it is; from here on it does. */
static int any_tmc_probe(struct cst_component *comp, struct cst_error *err)
{
	u32 cidr = cst_cs_component_id(comp);
	int ret;

	if (!cst_cs_answers(cidr))
		return cst_cs_fail_absent(comp, cidr, err);
	switch (FIELD_GET(TMC_DEVID_CONFIGTYPE, cst_cs_read(comp, CS_DEVID))) {
	case TMC_CONFIG_ETR:
		comp->desc.kind = CST_KIND_TMC_ETR;
		comp->driver = &cst_etr_driver;
		break;
	case TMC_CONFIG_ETF:
		comp->desc.kind = CST_KIND_TMC_ETF;
		comp->driver = &cst_etf_driver;
		break;
	default:
		comp->desc.kind = CST_KIND_TMC_ETB;
		comp->driver = &cst_etb_driver;
	}
	if (comp->outputs && !comp->driver->link) {
		ret = cst_fail(
			err, CST_CAUSE_IDENTITY, comp,
			"a link leads from it, but it is built as a %s, which has no output",
			comp->driver->name);
		comp->desc.kind = CST_KIND_TMC;
		comp->driver = &cst_tmc_driver;
		return ret;
	}
	return comp->driver->probe(comp, err);
}

/* Enough to be chosen as a sink. */
static const struct cst_sink_ops any_tmc_sink_ops = {
	.stopped = cst_tmc_stopped,
};

const struct cst_driver cst_tmc_driver = {
	.name = "TMC",
	.nr_inputs = 1,
	.nr_outputs = 1,
	.priv_bytes = sizeof(struct cst_tmc),
	.probe = any_tmc_probe,
	.coresight = true,
	.sink = &any_tmc_sink_ops,
};
