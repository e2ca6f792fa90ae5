// SPDX-License-Identifier: GPL-2.0-only
/* What an ETMv4 can put into its trace, and asking for it. */
#include <linux/log2.h>
#include <asm/virt.h>

#include "etm4.h"

/* The architecture's shortest period, and one that costs under 1 percent. */
#define MIN_SYNC_BYTES 256U
#define MAX_SYNC_BYTES 4096U
/* The fewest cycles that are worth a count of their own. */
#define CYCLE_THRESHOLD 64U

static const struct option {
	u32 flag;
	u32 configr;
} options[] = {
	{ CST_SESSION_TIMESTAMPS, TRCCONFIGR_TS },
	{ CST_SESSION_CYCLES, TRCCONFIGR_CCI },
	{ CST_SESSION_RETURN_STACK, TRCCONFIGR_RS },
	{ CST_SESSION_BRANCH_BROADCAST, TRCCONFIGR_BB },
};

static u32 etm4_feature_if(bool offered, enum cst_feature feature)
{
	return offered ? feature : 0;
}

/* A kernel at EL2 writes a thread's ID to CONTEXTIDR_EL2, which is traced as the VMID. */
static u32 etm4_thread_id_config(void)
{
	return is_kernel_in_hyp_mode() ? TRCCONFIGR_VMID | TRCCONFIGR_VMIDOPT :
					 TRCCONFIGR_CID;
}

static bool etm4_thread_id_offered(u32 idr2)
{
	return idr2 &
	       (is_kernel_in_hyp_mode() ? TRCIDR2_VMIDOPT : TRCIDR2_CIDSIZE);
}

void cst_etm4_read_features(struct cst_component *comp)
{
	u32 idr0 = cst_cs_read(comp, TRCIDR0), idr2 = cst_cs_read(comp, TRCIDR2);
	u32 idr5 = cst_cs_read(comp, TRCIDR5);
	u32 nr_counters = FIELD_GET(TRCIDR5_NUMCNTR, idr5), last_pair;
	struct cst_etm4 *etm = comp->priv;
	bool has_second;

	etm->idr3 = cst_cs_read(comp, TRCIDR3);
	etm->idr4 = cst_cs_read(comp, TRCIDR4);
	last_pair = FIELD_GET(TRCIDR4_NUMRSPAIR, etm->idr4);
	etm->has_counter = nr_counters && last_pair && (idr0 & TRCIDR0_NUMEVENT);
	has_second = nr_counters > 1 && last_pair >= ETM4_SELECTOR_TIME / 2;

	comp->desc.nr_comparators = 2 * FIELD_GET(TRCIDR4_NUMACPAIRS, etm->idr4);
	comp->desc.features =
		etm4_feature_if(idr0 & TRCIDR0_TSSIZE, CST_FEATURE_TIMESTAMPS) |
		etm4_feature_if((idr0 & TRCIDR0_TSSIZE) && has_second,
				CST_FEATURE_PERIODIC_TIME) |
		etm4_feature_if(etm->has_counter && has_second,
				CST_FEATURE_STROBE) |
		etm4_feature_if(idr0 & TRCIDR0_TRCCCI, CST_FEATURE_CYCLES) |
		etm4_feature_if(idr0 & TRCIDR0_RETSTACK,
				CST_FEATURE_RETURN_STACK) |
		etm4_feature_if(idr0 & TRCIDR0_TRCBB,
				CST_FEATURE_BRANCH_BROADCAST) |
		etm4_feature_if(etm4_thread_id_offered(idr2),
				CST_FEATURE_CONTEXT_ID) |
		etm4_feature_if((etm->idr3 & TRCIDR3_STALLCTL) &&
					(etm->idr3 & TRCIDR3_SYSSTALL),
				CST_FEATURE_STALL) |
		etm4_feature_if(FIELD_GET(TRCIDR3_EXLEVEL, etm->idr3) &
					ETM4_EXLEVEL_NS(2),
				CST_FEATURE_HYPERVISOR) |
		etm4_feature_if((idr5 & TRCIDR5_ATBTRIG) && etm->has_counter,
				CST_FEATURE_TRIGGER);
}

/*
 * Event 0 is the trigger. A unit may stay silent until it has an instruction to
 * trace; to break that silence, event 1 is traced, and is true while counter 0
 * has not run out. A strobe has the counters; there it is the end of a window.
 */
void cst_etm4_program_events(struct cst_component *comp)
{
	struct cst_etm4 *etm = comp->priv;
	u32 events = etm->trigger_event, ctl = etm->trigger_ctl;

	if (etm->strobed) {
		events |= FIELD_PREP(TRCEVENTCTL0R_EVENT1,
				     ETM4_EVENT_WINDOW_ENDS);
		ctl |= TRCEVENTCTL1R_INSTEN1;
	} else if (etm->has_counter) {
		cst_cs_set(comp, TRCCNTRLDVR(0), 0);
		cst_cs_set(comp, TRCCNTCTLR(0), ETM4_EVENT_ALWAYS);
		cst_cs_set(comp, TRCCNTVR(0), 0);
		cst_cs_set(comp, TRCRSCTLR(ETM4_SELECTOR_MARK),
			   TRCRSCTLR_COUNTER(0) | TRCRSCTLR_INV);
		events |= FIELD_PREP(TRCEVENTCTL0R_EVENT1, ETM4_SELECTOR_MARK);
		ctl |= TRCEVENTCTL1R_INSTEN1;
	}
	cst_cs_set(comp, TRCEVENTCTL0R, events);
	cst_cs_set(comp, TRCEVENTCTL1R, ctl);
}

static void etm4_program_timestamps(struct cst_component *comp, u32 cycles)
{
	if (cycles) {
		cst_cs_set(comp, TRCCNTRLDVR(1), cycles);
		cst_cs_set(comp, TRCCNTVR(1), cycles);
		cst_cs_set(comp, TRCCNTCTLR(1),
			   TRCCNTCTLR_RLDSELF | ETM4_EVENT_ALWAYS);
		cst_cs_set(comp, TRCRSCTLR(ETM4_SELECTOR_TIME),
			   TRCRSCTLR_COUNTER(1));
	}
	cst_cs_set(comp, TRCTSCTLR,
		   cycles ? ETM4_SELECTOR_TIME : ETM4_EVENT_NEVER);
}

/*
 * Counter 0 ticks once a window, and counter 1 counts the ticks down. Its last
 * window, which it spends at zero, is the one that ViewInst takes.
 */
static void etm4_program_strobe(struct cst_component *comp,
				const struct cst_config *config)
{
	cst_cs_set(comp, TRCRSCTLR(ETM4_SELECTOR_TICK), TRCRSCTLR_COUNTER(0));
	cst_cs_set(comp, TRCRSCTLR(ETM4_SELECTOR_WINDOW), TRCRSCTLR_COUNTER(1));
	cst_cs_set(comp, TRCCNTRLDVR(0), config->strobe_cycles - 1);
	cst_cs_set(comp, TRCCNTVR(0), config->strobe_cycles - 1);
	cst_cs_set(comp, TRCCNTCTLR(0), TRCCNTCTLR_RLDSELF | ETM4_EVENT_ALWAYS);
	cst_cs_set(comp, TRCCNTRLDVR(1), config->strobe_windows - 1);
	cst_cs_set(comp, TRCCNTVR(1), 0);
	cst_cs_set(comp, TRCCNTCTLR(1),
		   FIELD_PREP(TRCCNTCTLR_RLDEVENT, ETM4_EVENT_WINDOW_ENDS) |
			   ETM4_SELECTOR_TICK);
}

/* The highest level stalls soonest. A unit may have only its upper two bits. */
void cst_etm4_program_stall(struct cst_component *comp, bool on)
{
	struct cst_etm4 *etm = comp->priv;
	u32 control = TRCSTALLCTLR_ISTALL | TRCSTALLCTLR_LEVEL;

	if (etm->idr3 & TRCIDR3_NOOVERFLOW)
		control |= TRCSTALLCTLR_NOOVERFLOW;
	if (etm->idr3 & TRCIDR3_STALLCTL)
		cst_cs_set(comp, TRCSTALLCTLR, on ? control : 0);
}

/* Most of these reset to unknown values, so each one in effect is written. */
void cst_etm4_program_options(struct cst_component *comp,
			      const struct cst_config *config)
{
	struct cst_etm4 *etm = comp->priv;
	u32 sync_bytes =
		clamp(config->sync_bytes, MIN_SYNC_BYTES, MAX_SYNC_BYTES);
	u32 configr = TRCCONFIGR_RES1;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(options); i++)
		if (config->flags & options[i].flag)
			configr |= options[i].configr;
	if (config->flags & CST_SESSION_CONTEXT_ID)
		configr |= etm4_thread_id_config();
	if (etm->idr3 & TRCIDR3_NUMPROC)
		cst_cs_set(comp, TRCPROCSELR, 0);
	cst_cs_set(comp, TRCCONFIGR, configr);
	cst_cs_set(comp, TRCAUXCTLR, 0);
	if (etm->strobed)
		etm4_program_strobe(comp, config);
	cst_etm4_program_events(comp);
	cst_etm4_program_stall(comp, false);
	if (comp->desc.features & CST_FEATURE_TIMESTAMPS)
		etm4_program_timestamps(comp, config->timestamp_cycles);
	if (configr & TRCCONFIGR_CCI)
		cst_cs_set(comp, TRCCCCTLR,
			   max_t(u32, FIELD_GET(TRCIDR3_CCITMIN, etm->idr3),
				 CYCLE_THRESHOLD));
	/* No range is excluded from it. */
	if (configr & TRCCONFIGR_BB)
		cst_cs_set(comp, TRCBBCTLR, 0);
	if (!(etm->idr3 & TRCIDR3_SYNCPR))
		cst_cs_set(comp, TRCSYNCPR, ilog2(sync_bytes));
}
