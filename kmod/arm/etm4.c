// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ETMv4 trace unit. Everything here runs on the CPU that it traces, which
 * is what guarantees that it is powered. It is programmed once for a session;
 * a slice costs a trace ID, an enable and a disable.
 */
#include <linux/delay.h>

#include "etm4.h"
#include "first-stamp.h"
#include "trfcr.h"
#include "arm-drivers.h"

/*
 * The OS lock is set by every power-up. It keeps the unit disabled, and bars
 * the way to its ID registers and claim tags too.
 */
static int etm4_os_unlock(struct cst_component *comp, struct cst_error *err)
{
	struct cst_etm4 *etm = comp->priv;

	/* Unlocked, this read also acknowledges an earlier power-down. */
	if (!(cst_cs_read(comp, TRCPDSR) & TRCPDSR_POWER))
		return cst_fail(
			err, CST_CAUSE_POWER, comp,
			"it is off while CPU %d runs, so it may belong to another CPU",
			comp->desc.cpu);
	etm->was_os_locked = cst_cs_read(comp, TRCOSLSR) & TRCOSLSR_OSLK;
	if (!etm->was_os_locked)
		return 0;
	cst_cs_write(comp, TRCOSLAR, 0);
	return cst_cs_wait(comp, TRCOSLSR, TRCOSLSR_OSLK, 0,
			   "its OS lock to open (TRCOSLSR.OSLK)", err);
}

static int etm4_unlock(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cs_unlock(comp, err);

	if (ret)
		return ret;
	ret = etm4_os_unlock(comp, err);
	if (ret)
		cst_cs_relock(comp);
	return ret;
}

static void etm4_relock(struct cst_component *comp)
{
	struct cst_etm4 *etm = comp->priv;

	if (etm->was_os_locked)
		cst_cs_write(comp, TRCOSLAR, 1);
	cst_cs_relock(comp);
}

static int etm4_probe(struct cst_component *comp, struct cst_error *err)
{
	u32 idr1;
	int ret;

	ret = cst_cs_identify(comp, CS_DEVTYPE_CPU_TRACE, err);
	if (!ret)
		ret = etm4_unlock(comp, err);
	if (ret)
		return ret;
	idr1 = cst_cs_read(comp, TRCIDR1);
	if (FIELD_GET(TRCIDR1_TRCARCHMAJ, idr1) == 4)
		cst_etm4_read_features(comp);
	else
		ret = cst_fail(err, CST_CAUSE_IDENTITY, comp,
			       "this trace unit is not an ETMv4 (TRCIDR1 %#x)",
			       idr1);
	etm4_relock(comp);
	return ret;
}

static int etm4_turn_off(struct cst_component *comp, struct cst_error *err)
{
	u32 settled = TRCSTATR_IDLE | TRCSTATR_PMSTABLE;
	struct cst_etm4 *etm = comp->priv;
	int ret;

	/* No instruction may be in flight, or SSSTATUS would be a guess. */
	dsb(sy);
	isb();
	cst_trace_barrier();
	cst_cs_write(comp, TRCPRGCTLR, 0);
	ret = cst_cs_wait(comp, TRCSTATR, settled, settled,
			  "it to drain (TRCSTATR.IDLE and PMSTABLE)", err);
	etm->idle = !ret;
	return ret;
}

/* After a timeout, a unit has to be seen idle before it is written to. */
static int etm4_settle(struct cst_component *comp, struct cst_error *err)
{
	struct cst_etm4 *etm = comp->priv;
	unsigned int tries = CS_SETTLE_TRIES;

	while (!etm->idle && --tries)
		etm4_turn_off(comp, NULL);
	return etm->idle ? 0 : etm4_turn_off(comp, err);
}

static int etm4_turn_on(struct cst_component *comp, u8 trace_id,
			struct cst_error *err)
{
	int ret;

	cst_cs_write(comp, TRCTRACEIDR, trace_id);
	cst_cs_write(comp, TRCPRGCTLR, TRCPRGCTLR_EN);
	ret = cst_cs_wait(comp, TRCSTATR, TRCSTATR_IDLE, 0,
			  "it to start (TRCSTATR.IDLE)", err);
	if (ret)
		etm4_turn_off(comp, NULL);
	/* The instructions that follow must see the unit enabled. */
	dsb(sy);
	isb();
	return ret;
}

static void etm4_release(struct cst_component *comp)
{
	struct cst_etm4 *etm = comp->priv;

	cst_cs_restore(comp, !etm4_settle(comp, NULL));
	cst_trfcr_write(etm->found_trfcr);
	if (etm->power_up)
		cst_cs_write(comp, TRCPDCR, etm->found_pdcr);
	cst_cs_untag(comp);
	etm4_relock(comp);
}

static int etm4_claim(struct cst_component *comp, struct cst_error *err)
{
	struct cst_etm4 *etm = comp->priv;
	int ret = cst_cs_check_noninvasive(comp, err);

	if (ret)
		return ret;
	ret = etm4_unlock(comp, err);
	if (ret)
		return ret;
	ret = cst_cs_tag(comp, err);
	if (ret) {
		etm4_relock(comp);
		return ret;
	}
	etm->found_trfcr = cst_trfcr_read();
	comp->stamps_from_cpu = cst_trfcr_present();
	etm->power_up = !(cst_property(comp, CST_PROPERTY_QUIRKS, 0) &
			  CST_QUIRK_SKIP_POWER_UP);
	if (etm->power_up) {
		etm->found_pdcr = cst_cs_read(comp, TRCPDCR);
		cst_cs_write(comp, TRCPDCR, etm->found_pdcr | TRCPDCR_PU);
	}
	ret = etm4_turn_off(comp, err);
	if (ret)
		etm4_release(comp);
	return ret;
}

static void etm4_describe(struct cst_component *comp,
			  struct cst_source_info *info)
{
	cst_cs_read_back(comp,
			 CST_DUMP(TRCCONFIGR, TRCSYNCPR, TRCTRACEIDR, TRCIDR0,
				  TRCIDR1, TRCIDR2, TRCIDR8, TRCIDR9, TRCIDR10,
				  TRCIDR11, TRCIDR12, TRCIDR13, CS_DEVARCH,
				  CS_AUTHSTATUS),
			 info);
	if (comp->desc.features & CST_FEATURE_STALL)
		info->regs[info->nr_regs++] = (struct cst_reg){ TRCSTALLCTLR };
}

static int etm4_stall(struct cst_component *comp, bool on,
		      struct cst_source_info *info, struct cst_error *err)
{
	int ret = etm4_settle(comp, err);

	if (ret)
		return ret;
	cst_etm4_program_stall(comp, on);
	info->regs[info->nr_regs - 1].value = cst_cs_read(comp, TRCSTALLCTLR);
	return 0;
}

static int etm4_program(struct cst_component *comp,
			const struct cst_config *config,
			struct cst_source_info *info, struct cst_error *err)
{
	int ret = cst_etm4_program_filters(comp, config, err);

	if (ret)
		return ret;
	cst_etm4_program_options(comp, config);
	cst_trfcr_allow(config->flags);
	cst_cs_set(comp, TRCTRACEIDR, info->first_trace_id);
	if (cst_cs_read(comp, TRCTRACEIDR) != info->first_trace_id)
		return cst_fail(err, CST_CAUSE_IGNORED, comp,
				"it ignores writes to its trace ID");
	etm4_describe(comp, info);
	return 0;
}

static int etm4_refilter(struct cst_component *comp,
			 const struct cst_config *config, struct cst_error *err)
{
	int ret = etm4_settle(comp, err);

	if (ret)
		return ret;
	return cst_etm4_program_filters(comp, config, err);
}

/* Makes a window end at once, and then puts the strobe back where it was. */
static int etm4_mark_strobed(struct cst_component *comp, u8 trace_id,
			     struct cst_error *err)
{
	u32 cycles = cst_cs_read(comp, TRCCNTVR(0));
	u32 windows = cst_cs_read(comp, TRCCNTVR(1));
	int ret;

	cst_cs_write(comp, TRCCNTVR(0), 1);
	cst_cs_write(comp, TRCCNTVR(1), 0);
	ret = etm4_turn_on(comp, trace_id, err);
	if (!ret)
		ret = etm4_turn_off(comp, err);
	if (ret)
		return ret;
	cst_cs_write(comp, TRCCNTVR(0), cycles);
	cst_cs_write(comp, TRCCNTVR(1), windows);
	return 0;
}

static int etm4_enable(struct cst_component *comp, u8 trace_id, bool started,
		       bool mark, struct cst_error *err)
{
	struct cst_etm4 *etm = comp->priv;
	int ret = etm4_settle(comp, err);

	if (!ret && mark && etm->strobed)
		ret = etm4_mark_strobed(comp, trace_id, err);
	else if (!ret && mark && etm->has_counter)
		cst_cs_write(comp, TRCCNTVR(0), 1);
	if (ret)
		return ret;
	if (etm->start_stop)
		cst_cs_write(comp, TRCVICTLR,
			     etm->victlr | (started ? TRCVICTLR_SSSTATUS : 0));
	return etm4_turn_on(comp, trace_id, err);
}

/*
 * A busy bus can make a unit slow to drain, which loses nothing. Its state can be read
 * once PMSTABLE is set, and the wait for the rest is left to whoever next writes to it.
 */
static int etm4_disable(struct cst_component *comp, bool *started,
			struct cst_error *err)
{
	struct cst_etm4 *etm = comp->priv;
	int ret = 0;

	if (etm4_turn_off(comp, NULL) &&
	    !(cst_cs_read(comp, TRCSTATR) & TRCSTATR_PMSTABLE))
		ret = etm4_settle(comp, err);
	if (!ret && etm->start_stop)
		*started = cst_cs_read(comp, TRCVICTLR) & TRCVICTLR_SSSTATUS;
	return ret;
}

/*
 * An event that is always true would flood the bus with triggers. A counter
 * that runs out at once, and then reloads its longest count, fires just once
 * in the moment for which the unit is on. The event is traced too, which draws a
 * sync point even from a unit that would otherwise stay silent.
 */
static int etm4_trigger(struct cst_component *comp, u8 trace_id,
			struct cst_error *err)
{
	struct cst_etm4 *etm = comp->priv;
	int ret = etm4_settle(comp, err);

	if (ret)
		return ret;
	cst_cs_set(comp, TRCVICTLR,
		   (etm->victlr & TRCVICTLR_EXLEVEL) | TRCVICTLR_SSSTATUS |
			   ETM4_EVENT_NEVER);
	cst_cs_set(comp, TRCCNTRLDVR(0), U16_MAX);
	cst_cs_set(comp, TRCCNTCTLR(0), TRCCNTCTLR_RLDSELF | ETM4_EVENT_ALWAYS);
	cst_cs_set(comp, TRCCNTVR(0), 1);
	cst_cs_set(comp, TRCRSCTLR(ETM4_SELECTOR_MARK), TRCRSCTLR_COUNTER(0));
	cst_cs_set(comp, TRCEVENTCTL0R, ETM4_SELECTOR_MARK);
	cst_cs_set(comp, TRCEVENTCTL1R,
		   TRCEVENTCTL1R_ATB | TRCEVENTCTL1R_INSTEN0);

	ret = etm4_turn_on(comp, trace_id, err);
	udelay(1);
	/* A unit that does not stop must not be written to. */
	if (etm4_turn_off(comp, err))
		return -EIO;

	cst_etm4_program_events(comp);
	cst_cs_set(comp, TRCVICTLR, etm->victlr | TRCVICTLR_SSSTATUS);
	return ret;
}

static const struct cst_source_ops etm4_source_ops = {
	.program = etm4_program,
	.refilter = etm4_refilter,
	.enable = etm4_enable,
	.disable = etm4_disable,
	.trigger = etm4_trigger,
	.stall = etm4_stall,
	.first_timestamp = cst_etm4_first_timestamp,
};

const struct cst_driver cst_etm4_driver = {
	.name = "trace unit",
	.nr_outputs = 1,
	.priv_bytes = sizeof(struct cst_etm4),
	.dump = CST_DUMP(TRCPRGCTLR, TRCSTATR, TRCIDR0, TRCIDR1, TRCIDR2,
			 TRCIDR3, TRCIDR4, TRCIDR5, TRCOSLSR, TRCPDSR),
	.probe = etm4_probe,
	.coresight = true,
	.claim = etm4_claim,
	.release = etm4_release,
	.source = &etm4_source_ops,
};
