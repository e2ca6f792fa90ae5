// SPDX-License-Identifier: GPL-2.0-or-later
/* Programming that silicon would take in silence, and then misbehave. */
#include "etm.h"

#define LAST_TRACE_ID	    0x6f
#define MIN_SYNC_PERIOD	    8
#define MAX_SYNC_PERIOD	    20
#define MIN_CYCLE_THRESHOLD 4

static bool require(struct etm *etm, u32 offset)
{
	if (!etm->written[offset / 4])
		violate(&etm->c.region, "unprogrammed",
			"0x%03x has not been written since reset", offset);
	return etm->written[offset / 4];
}

static void require_basics(struct etm *etm)
{
	static const u32 always[] = {
		TRCCONFIGR,  TRCEVENTCTL1R, TRCSTALLCTLR, TRCSYNCPR,
		TRCTRACEIDR, TRCVICTLR,	    TRCVIIECTLR,  TRCVISSCTLR,
	};
	u32 config = etm_reg(etm, TRCCONFIGR);

	for (size_t i = 0; i < ARRAY_SIZE(always); i++)
		require(etm, always[i]);
	if (etm_reg(etm, TRCEVENTCTL1R))
		require(etm, TRCEVENTCTL0R);
	if (config & CONFIGR_TS)
		require(etm, TRCTSCTLR);
	if (config & CONFIGR_CCI)
		require(etm, TRCCCCTLR);
	if (config & CONFIGR_BB)
		require(etm, TRCBBCTLR);
}

static void require_event(struct etm *etm, u32 offset, unsigned int byte,
			  u32 *seen);

/* Arm DDI 0500 has software give a counter that it uses its first value. */
static void require_counter(struct etm *etm, unsigned int n, u32 *seen)
{
	u32 control = etm_reg(etm, TRCCNTCTLR(n));

	require(etm, TRCCNTVR(n));
	if (!require(etm, TRCCNTCTLR(n)))
		return;
	if (control & CNTCTLR_RLDSELF || field(control, 8, 8))
		require(etm, TRCCNTRLDVR(n));
	if (control & CNTCTLR_CNTCHAIN)
		require_counter(etm, n - 1, seen);
	require_event(etm, TRCCNTCTLR(n), 0, seen);
	require_event(etm, TRCCNTCTLR(n), 1, seen);
}

/* It wants the sequencer's first state too, and all of its transitions. */
static void require_sequencer(struct etm *etm, u32 *seen)
{
	require(etm, TRCSEQSTR);
	require_event(etm, TRCSEQRSTEVR, 0, seen);
	for (unsigned int n = 0; n < 3; n++) {
		require_event(etm, TRCSEQEVR(n), 0, seen);
		require_event(etm, TRCSEQEVR(n), 1, seen);
	}
}

/* Resources feed each other in circles, so seen has the selectors done. */
static void require_selector(struct etm *etm, unsigned int n, u32 *seen)
{
	u32 control = etm_reg(etm, TRCRSCTLR(n));

	if (n <= EVENT_TRUE || *seen & BIT(n))
		return;
	*seen |= BIT(n);
	if (!require(etm, TRCRSCTLR(n)) ||
	    field(control, 16, 3) != GROUP_COUNTERS_AND_SEQUENCER)
		return;
	for (unsigned int counter = 0; counter < ETM_COUNTERS; counter++)
		if (control & BIT(counter))
			require_counter(etm, counter, seen);
	if (field(control, 4, 4))
		require_sequencer(etm, seen);
}

static void require_event(struct etm *etm, u32 offset, unsigned int byte,
			  u32 *seen)
{
	u32 select = field(etm_reg(etm, offset), byte * 8, 8);

	if (!require(etm, offset))
		return;
	if (select & EVENT_PAIR) {
		require_selector(etm, field(select, 0, 3) * 2, seen);
		require_selector(etm, field(select, 0, 3) * 2 + 1, seen);
	} else {
		require_selector(etm, select, seen);
	}
}

static void require_comparator(struct etm *etm, unsigned int n)
{
	require(etm, TRCACVR(n));
	require(etm, TRCACVR(n) + 4);
	require(etm, TRCACATR(n));
}

/* The low half of the register selects for one purpose, the high for another. */
static bool selects(const struct etm *etm, u32 offset, unsigned int n)
{
	return etm_reg(etm, offset) & (BIT(n) | BIT(n + 16));
}

static void check_ranges(struct etm *etm)
{
	for (unsigned int n = 0; n < ETM_COMPARATORS; n += 2) {
		if (!selects(etm, TRCVIIECTLR, n / 2))
			continue;
		require_comparator(etm, n);
		require_comparator(etm, n + 1);
		if (etm_reg(etm, TRCACATR(n)) != etm_reg(etm, TRCACATR(n + 1)))
			violate(&etm->c.region, "config",
				"the TRCACATRs of range %u differ", n / 2);
	}
}

/* Arm's description of TRCVISSCTLR for ETE wants ascending addresses. */
static void check_start_stop(struct etm *etm)
{
	u64 previous = 0;

	for (unsigned int n = 0; n < ETM_COMPARATORS; n++) {
		if (!selects(etm, TRCVISSCTLR, n))
			continue;
		require_comparator(etm, n);
		if (etm_comparator_address(etm, n) < previous)
			violate(&etm->c.region, "config",
				"start/stop comparator %u is out of order", n);
		previous = etm_comparator_address(etm, n);
	}
}

static void check_values(struct etm *etm)
{
	const struct vboard_region *region = &etm->c.region;
	u32 id = etm_reg(etm, TRCTRACEIDR), period = etm_reg(etm, TRCSYNCPR);

	if (!id || id > LAST_TRACE_ID)
		violate(region, "config", "trace ID 0x%02x is reserved", id);
	if (period && (period < MIN_SYNC_PERIOD || period > MAX_SYNC_PERIOD))
		violate(region, "config", "TRCSYNCPR %u is reserved", period);
	if (etm_reg(etm, TRCCONFIGR) & CONFIGR_CCI &&
	    etm_reg(etm, TRCCCCTLR) < MIN_CYCLE_THRESHOLD)
		violate(region, "config", "TRCCCCTLR is below CCITMIN");
}

void etm_check_programming(struct etm *etm)
{
	unsigned int before = board.violations;
	u32 seen_selectors = 0;

	require_basics(etm);
	/* The rest would only complain about the stale values. */
	if (board.violations != before)
		return;
	require_event(etm, TRCVICTLR, 0, &seen_selectors);
	check_ranges(etm);
	check_start_stop(etm);
	check_values(etm);
	if (!atb_leads_to_sink(etm->c.outputs, etm_reg(etm, TRCTRACEIDR)))
		violate(&etm->c.region, "order",
			"enabled before its way to a sink");
}
