// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace units of 32-bit cores. As for ETMv4, everything here runs on the
 * traced CPU. ProgBit switches the unit: it traces while that is clear.
 */
#include "etm3.h"
#include "first-stamp.h"
#include "arm-drivers.h"

#define MIN_SYNC_BYTES 256U
#define MAX_SYNC_BYTES 1024U

static const struct option {
	u32 flag;
	u32 bits;
	const char *name;
} options[] = {
	{ CST_SESSION_TIMESTAMPS, ETMCR_TIMESTAMPS, "timestamps" },
	{ CST_SESSION_CONTEXT_ID, ETMCR_CONTEXT_ID, "context IDs" },
	{ CST_SESSION_CYCLES, ETMCR_CYCLE_ACCURATE, "cycle counts" },
	{ CST_SESSION_RETURN_STACK, ETMCR_RETURN_STACK, "a return stack" },
	{ CST_SESSION_BRANCH_BROADCAST, ETMCR_BRANCH_BROADCAST,
	  "branch broadcast" },
};

/* Until these locks are open, the trace registers may not answer. */
static int etm3_unlock(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_cs_unlock(comp, err);

	if (ret)
		return ret;
	/* The read acknowledges an earlier power-down. */
	cst_cs_read(comp, ETMPDSR);
	cst_cs_write(comp, ETMOSLAR, 0);
	return 0;
}

static void etm3_read_features(struct cst_component *comp)
{
	struct cst_component_desc *desc = &comp->desc;
	u32 ccer = cst_cs_read(comp, ETMCCER);
	struct cst_etm3 *etm = comp->priv;

	/* One pair is kept for telling the modes apart. */
	desc->nr_comparators = 2 * (FIELD_GET(ETMCCR_PAIRS, etm->ccr) - 1);
	/* No ID register has these: whether their bits stick shows later. */
	desc->features = CST_FEATURE_CONTEXT_ID | CST_FEATURE_CYCLES |
			 CST_FEATURE_BRANCH_BROADCAST;
	if (ccer & ETMCCER_TIMESTAMPS)
		desc->features |= CST_FEATURE_TIMESTAMPS;
	if ((ccer & ETMCCER_TIMESTAMPS) && (etm->ccr & ETMCCR_COUNTERS))
		desc->features |= CST_FEATURE_PERIODIC_TIME;
	if (ccer & ETMCCER_RETURN_STACK)
		desc->features |= CST_FEATURE_RETURN_STACK;
}

static int etm3_probe(struct cst_component *comp, struct cst_error *err)
{
	struct cst_etm3 *etm = comp->priv;
	u32 major;
	int ret;

	ret = cst_cs_identify(comp, CS_DEVTYPE_CPU_TRACE, err);
	if (!ret)
		ret = etm3_unlock(comp, err);
	if (ret)
		return ret;
	major = FIELD_GET(ETMIDR_MAJOR, cst_cs_read(comp, ETMIDR));
	etm->is_ptm = major == ETMIDR_MAJOR_PTM;
	etm->ccr = cst_cs_read(comp, ETMCCR);
	if (major != ETMIDR_MAJOR_ETM3 && !etm->is_ptm)
		ret = cst_fail(
			err, CST_CAUSE_IDENTITY, comp,
			"this trace unit is neither an ETMv3 nor a PTM (major version %u in ETMIDR)",
			major);
	else if (!(etm->ccr & ETMCCR_PAIRS))
		ret = cst_fail(
			err, CST_CAUSE_UNSUPPORTED, comp,
			"it has no address comparators, so it cannot tell user mode from the kernel");
	else
		etm3_read_features(comp);
	cst_cs_relock(comp);
	return ret;
}

static int etm3_turn_off(struct cst_component *comp, struct cst_error *err)
{
	struct cst_etm3 *etm = comp->priv;
	int ret;

	dsb(sy);
	isb();
	cst_cs_write(comp, ETMCR, etm->cr | ETMCR_PROGBIT);
	ret = cst_cs_wait(comp, ETMSR, ETMSR_PROGBIT, ETMSR_PROGBIT,
			  "it to drain (ETMSR.ProgBit)", err);
	etm->idle = !ret;
	return ret;
}

static void etm3_release(struct cst_component *comp)
{
	struct cst_etm3 *etm = comp->priv;

	cst_cs_restore(comp, etm->idle);
	cst_cs_write(comp, ETMCR, etm->found_cr | ETMCR_PROGBIT);
	cst_cs_write(comp, ETMPDCR, etm->found_pdcr);
	cst_cs_release(comp);
}

static int etm3_claim(struct cst_component *comp, struct cst_error *err)
{
	struct cst_etm3 *etm = comp->priv;
	int ret = cst_cs_check_noninvasive(comp, err);

	if (ret)
		return ret;
	ret = etm3_unlock(comp, err);
	if (ret)
		return ret;
	ret = cst_cs_tag(comp, err);
	if (ret) {
		cst_cs_relock(comp);
		return ret;
	}
	etm->found_pdcr = cst_cs_read(comp, ETMPDCR);
	cst_cs_write(comp, ETMPDCR, etm->found_pdcr | ETMPDCR_PU);
	etm->found_cr = cst_cs_read(comp, ETMCR);
	/* While it is powered down, it may take no other bit. */
	cst_cs_write(comp, ETMCR, etm->found_cr & ~ETMCR_POWERDOWN);
	etm->cr = etm->found_cr & ~(ETMCR_POWERDOWN | ETMCR_PROGBIT);
	ret = etm3_turn_off(comp, err);
	if (ret)
		etm3_release(comp);
	return ret;
}

static int etm3_program_options(struct cst_component *comp, u32 flags,
				struct cst_error *err)
{
	const struct option *option, *end = options + ARRAY_SIZE(options);
	struct cst_etm3 *etm = comp->priv;
	u32 taken;

	etm->cr = etm->is_ptm ? 0 : (etm->found_cr & ETMCR_PORT) | ETMCR_ETMEN;
	for (option = options; option < end; option++)
		if (flags & option->flag)
			etm->cr |= option->bits;
	cst_cs_write(comp, ETMCR, etm->cr | ETMCR_PROGBIT);
	taken = cst_cs_read(comp, ETMCR);
	for (option = options; option < end; option++)
		if (etm->cr & ~taken & option->bits)
			return cst_fail(err, CST_CAUSE_UNSUPPORTED, comp,
					"it does not offer %s", option->name);
	return 0;
}

static void etm3_program_events(struct cst_component *comp,
				const struct cst_config *config)
{
	struct cst_etm3 *etm = comp->priv;
	unsigned int i;

	cst_cs_set(comp, ETMTRIGGER, ETM3_NEVER);
	etm->marking = false;
	for (i = 0; i < FIELD_GET(ETMCCR_EXTOUTS, etm->ccr); i++)
		cst_cs_set(comp, ETMEXTOUTEVR(i), ETM3_NEVER);
	if (config->timestamp_cycles) {
		cst_cs_set(comp, ETMCNTRLDVR0, config->timestamp_cycles);
		cst_cs_set(comp, ETMCNTVR0, config->timestamp_cycles);
		cst_cs_set(comp, ETMCNTENR0,
			   ETM3_ALWAYS | (etm->is_ptm ? 0 : ETMCNTENR_RES1));
		cst_cs_set(comp, ETMCNTRLDEVR0, ETM3_COUNTER0_ZERO);
	}
	if (comp->desc.features & CST_FEATURE_TIMESTAMPS)
		cst_cs_set(comp, ETMTSEVR,
			   config->timestamp_cycles ? ETM3_COUNTER0_ZERO :
						      ETM3_NEVER);
}

static int etm3_program(struct cst_component *comp,
			const struct cst_config *config,
			struct cst_source_info *info, struct cst_error *err)
{
	int ret = etm3_program_options(comp, config->flags, err);

	if (ret)
		return ret;
	etm3_program_events(comp, config);
	cst_etm3_program_filters(comp, config);
	cst_cs_set(comp, ETMSYNCFR,
		   round_down(clamp(config->sync_bytes, MIN_SYNC_BYTES,
				    MAX_SYNC_BYTES),
			      8));
	cst_cs_set(comp, ETMTRACEIDR, info->first_trace_id);
	cst_cs_read_back(comp,
			 CST_DUMP(ETMCR, ETMCCR, ETMIDR, ETMCCER, ETMTRACEIDR),
			 info);
	return 0;
}

static int etm3_refilter(struct cst_component *comp,
			 const struct cst_config *config, struct cst_error *err)
{
	struct cst_etm3 *etm = comp->priv;
	int ret = etm->idle ? 0 : etm3_turn_off(comp, err);

	if (!ret)
		cst_etm3_program_filters(comp, config);
	return ret;
}

/* The mark is a trigger packet, of which there is one until ETMSR is cleared. */
static int etm3_enable(struct cst_component *comp, u8 trace_id, bool started,
		       bool mark, struct cst_error *err)
{
	struct cst_etm3 *etm = comp->priv;
	int ret = etm->idle ? 0 : etm3_turn_off(comp, err);

	if (ret)
		return ret;
	if (mark != etm->marking)
		cst_cs_write(comp, ETMTRIGGER, mark ? ETM3_ALWAYS : ETM3_NEVER);
	etm->marking = mark;
	if (mark || etm->start_stop)
		cst_cs_write(comp, ETMSR, started ? ETMSR_STARTED : 0);
	cst_cs_write(comp, ETMTRACEIDR, trace_id);
	cst_cs_write(comp, ETMCR, etm->cr);
	ret = cst_cs_wait(comp, ETMSR, ETMSR_PROGBIT, 0,
			  "it to start (ETMSR.ProgBit)", err);
	if (ret)
		etm3_turn_off(comp, NULL);
	/* The instructions that follow must see the unit enabled. */
	dsb(sy);
	isb();
	return ret;
}

static int etm3_disable(struct cst_component *comp, bool *started,
			struct cst_error *err)
{
	struct cst_etm3 *etm = comp->priv;
	unsigned int tries = CS_SETTLE_TRIES;
	u32 status;
	int ret;

	/* A busy bus can make a unit slow to drain, which loses nothing. */
	do {
		ret = etm3_turn_off(comp, --tries ? NULL : err);
	} while (ret && tries);
	if (ret)
		return ret;
	status = cst_cs_read(comp, ETMSR);
	if (etm->start_stop)
		*started = status & ETMSR_STARTED;
	/* The stream tells of an overflow only when trace restarts (IHI 0014, ETMSR). */
	return status & ETMSR_OVERFLOW ? -EOVERFLOW : 0;
}

static const struct cst_source_ops etm3_source_ops = {
	.program = etm3_program,
	.filter_fault = cst_etm3_filter_fault,
	.refilter = etm3_refilter,
	.enable = etm3_enable,
	.disable = etm3_disable,
	.first_timestamp = cst_etm3_first_timestamp,
};

const struct cst_driver cst_etm3_driver = {
	.name = "trace unit",
	.nr_outputs = 1,
	.priv_bytes = sizeof(struct cst_etm3),
	.dump = CST_DUMP(ETMCR, ETMCCR, ETMSR, ETMSCR, ETMIDR, ETMCCER, ETMPDCR),
	.probe = etm3_probe,
	.coresight = true,
	.claim = etm3_claim,
	.release = etm3_release,
	.source = &etm3_source_ops,
};
