// SPDX-License-Identifier: GPL-2.0-or-later
/* TraceEnable and the trigger of a PTM or ETMv3, and checks on their programming. */
#include "ptm.h"

#define RESOURCE_BITS	 7
#define RESOURCE_ADDRESS 0x00
#define RESOURCE_RANGE	 0x10
#define RESOURCE_COUNTER 0x40

#define RESOURCE_SEQUENCER  0x50
#define RESOURCE_CONTEXT_ID 0x58
#define RESOURCE_START_STOP 0x5f
#define RESOURCE_NON_SECURE 0x6d
#define RESOURCE_TRUE	    0x6f

#define ACTR_TYPE	0x7
#define ACTR_EXECUTE	0x1
#define ACTR_CONTEXT_ID BIT(8)
#define ACTR_NS_LOW	BIT(11)
#define ACTR_NS_HIGH	BIT(13)
#define LAST_TRACE_ID	0x6f

static bool context_id_matches(const struct ptm *ptm)
{
	return !((ptm->flow.context_id ^ ptm_reg(ptm, ETMCIDCVR)) &
		 ~ptm_reg(ptm, ETMCIDCMR));
}

/* Bits 13 and 11: all modes, none, all but user, or user. */
static bool access_matches(const struct ptm *ptm, unsigned int n)
{
	u32 type = ptm_reg(ptm, ETMACTR(n));
	bool low = type & ACTR_NS_LOW;

	if (is_etm3(ptm) && (type & ACTR_TYPE) > ACTR_EXECUTE)
		return false;
	if (type & ACTR_CONTEXT_ID && !context_id_matches(ptm))
		return false;
	return type & ACTR_NS_HIGH ? low == !ptm->flow.el : !low;
}

/* The comparators of a set that match, a bit each. */
static u32 addresses(const struct ptm *ptm, u32 set, u32 pc)
{
	for (unsigned int n = 0; set >> n; n++)
		if (pc != ptm_reg(ptm, ETMACVR(n)) || !access_matches(ptm, n))
			set &= ~BIT(n);
	return set;
}

/* A range leaves out its upper address. */
static u32 ranges(const struct ptm *ptm, u32 set, u32 pc)
{
	for (unsigned int n = 0; set >> n; n++)
		if (pc < ptm_reg(ptm, ETMACVR(2 * n)) ||
		    pc >= ptm_reg(ptm, ETMACVR(2 * n + 1)) ||
		    !access_matches(ptm, 2 * n))
			set &= ~BIT(n);
	return set;
}

static bool resource(const struct ptm *ptm, u32 id, u32 pc)
{
	switch (id) {
	case RESOURCE_ADDRESS ... RESOURCE_ADDRESS + PTM_COMPARATORS - 1:
		return addresses(ptm, BIT(id - RESOURCE_ADDRESS), pc);
	case RESOURCE_RANGE ... RESOURCE_RANGE + PTM_COMPARATORS / 2 - 1:
		return ranges(ptm, BIT(id - RESOURCE_RANGE), pc);
	case RESOURCE_COUNTER ... RESOURCE_COUNTER + PTM_COUNTERS - 1:
		return !(u16)ptm_reg(ptm, ETMCNTVR(id - RESOURCE_COUNTER));
	case RESOURCE_CONTEXT_ID:
		return context_id_matches(ptm);
	case RESOURCE_START_STOP:
		return ptm->started;
	default:
		return id == RESOURCE_TRUE || id == RESOURCE_NON_SECURE;
	}
}

static u32 operand(const struct ptm *ptm, u32 offset, unsigned int index)
{
	return field(ptm_reg(ptm, offset), index * RESOURCE_BITS, RESOURCE_BITS);
}

static u32 function(const struct ptm *ptm, u32 offset)
{
	return field(ptm_reg(ptm, offset), 2 * RESOURCE_BITS, 3);
}

static bool event(const struct ptm *ptm, u32 offset, u32 pc)
{
	bool a = resource(ptm, operand(ptm, offset, 0), pc);
	bool b = function(ptm, offset) > 1 &&
		 resource(ptm, operand(ptm, offset, 1), pc);
	const bool results[] = { a,	   !a,	   a && b,  !a && b,
				 !a && !b, a || b, !a || b, !a || !b };

	return results[function(ptm, offset)];
}

/* A reload wins over a count, and a counter stays at zero. */
static void step_counters(struct ptm *ptm, u32 pc)
{
	u32 next[PTM_COUNTERS];

	for (unsigned int n = 0; n < PTM_COUNTERS; n++) {
		next[n] = (u16)ptm_reg(ptm, ETMCNTVR(n));
		if (!(ptm->counters_in_use & BIT(n)))
			continue;
		if (event(ptm, ETMCNTRLDEVR(n), pc))
			next[n] = (u16)ptm_reg(ptm, ETMCNTRLDVR(n));
		else if (next[n] && event(ptm, ETMCNTENR(n), pc))
			next[n]--;
	}
	memcpy(&ptm->regs[ETMCNTVR(0) / 4], next, sizeof(next));
}

/* Returns TraceEnable. Both the instruction that starts and the one that stops count. */
static bool step(struct ptm *ptm, u32 pc)
{
	u32 control = ptm_reg(ptm, ETMTECR1);
	u32 start_stop = control & TECR1_START_STOP ? ptm_reg(ptm, ETMTSSCR) : 0;
	bool selected = ranges(ptm, field(control, 0, 4), pc) ||
			addresses(ptm, ptm_reg(ptm, ETMTECR2), pc);
	bool enabled;

	ptm->started |= !!addresses(ptm, field(start_stop, 0, 8), pc);
	enabled = (ptm->started || !(control & TECR1_START_STOP)) &&
		  selected != !!(control & TECR1_EXCLUDE) &&
		  event(ptm, ETMTEEVR, pc);
	ptm->started &= !addresses(ptm, field(start_stop, 16, 8), pc);
	if (!ptm->triggered && event(ptm, ETMTRIGGER, pc)) {
		ptm->triggered = true;
		ptm->flow.trigger_wanted = true;
	}
	if (ptm_reg(ptm, ETMCR) & CR_TIMESTAMPS && event(ptm, ETMTSEVR, pc))
		ptm->flow.timestamp_wanted = true;
	if (ptm->counters_in_use)
		step_counters(ptm, pc);
	return enabled;
}

/* Until the block ends or gets to *steady_until, more steps would change nothing. */
bool ptm_filter_step(struct ptm *ptm, u32 pc, u64 *steady_until)
{
	const u32 *counters = &ptm->regs[ETMCNTVR(0) / 4];
	u32 before[PTM_COUNTERS];
	bool enabled;

	memcpy(before, counters, sizeof(before));
	enabled = step(ptm, pc);
	*steady_until = memcmp(before, counters, sizeof(before)) ? pc : ~0U;
	for (unsigned int n = 0; n < PTM_COMPARATORS; n++)
		if (ptm_reg(ptm, ETMACVR(n)) >= pc)
			*steady_until =
				MIN(*steady_until, ptm_reg(ptm, ETMACVR(n)));
	return enabled;
}

static void require(struct ptm *ptm, u32 offset)
{
	if (!ptm->written[offset / 4])
		violate(&ptm->c.region, "unprogrammed",
			"0x%03x has not been written since reset", offset);
}

static void check_event(struct ptm *ptm, u32 offset)
{
	require(ptm, offset);
	for (unsigned int i = 0;
	     ptm->written[offset / 4] && i <= (function(ptm, offset) > 1); i++) {
		u32 id = operand(ptm, offset, i), n = id - RESOURCE_COUNTER;

		if (id >= RESOURCE_SEQUENCER && id < RESOURCE_CONTEXT_ID)
			violate(&ptm->c.region, "config",
				"the sequencer is not modelled");
		if (n >= PTM_COUNTERS || ptm->counters_in_use & BIT(n))
			continue;
		ptm->counters_in_use |= BIT(n);
		require(ptm, ETMCNTRLDVR(n));
		require(ptm, ETMCNTVR(n));
		check_event(ptm, ETMCNTENR(n));
		check_event(ptm, ETMCNTRLDEVR(n));
	}
}

static void check_comparators(struct ptm *ptm)
{
	u32 control = ptm_reg(ptm, ETMTECR1), singles = ptm_reg(ptm, ETMTECR2);

	if (control & TECR1_START_STOP) {
		require(ptm, ETMTSSCR);
		singles |= ptm_reg(ptm, ETMTSSCR) | ptm_reg(ptm, ETMTSSCR) >> 16;
	}
	for (unsigned int n = 0; n < PTM_COMPARATORS; n++) {
		bool in_range = control & BIT(n / 2);

		if (!in_range && !(singles & BIT(n)))
			continue;
		require(ptm, ETMACVR(n));
		require(ptm, ETMACTR(n));
		if (in_range && n % 2 &&
		    ptm_reg(ptm, ETMACTR(n)) != ptm_reg(ptm, ETMACTR(n - 1)))
			violate(&ptm->c.region, "config",
				"the ETMACTRs of range %u differ", n / 2);
	}
}

void ptm_check_programming(struct ptm *ptm)
{
	const struct vboard_region *region = &ptm->c.region;
	u32 id = ptm_reg(ptm, ETMTRACEIDR), control = ptm_reg(ptm, ETMCR);
	unsigned int before = board.violations;

	ptm->counters_in_use = 0;
	check_event(ptm, ETMTRIGGER);
	check_event(ptm, ETMTEEVR);
	require(ptm, ETMTECR1);
	require(ptm, ETMTRACEIDR);
	if (control & CR_TIMESTAMPS)
		check_event(ptm, ETMTSEVR);
	/* The rest would only complain about the stale values. */
	if (board.violations != before)
		return;
	check_comparators(ptm);
	if (!id || id > LAST_TRACE_ID)
		violate(region, "config", "trace ID 0x%02x is reserved", id);
	if (is_etm3(ptm) && !(control & CR_PORT_ENABLE))
		violate(region, "config",
			"ETMCR bit 11 is clear, so nothing leaves");
	if (control & CR_BROADCAST && control & CR_RETURN_STACK)
		violate(region, "config",
			"branch broadcast with the return stack");
	if (!atb_leads_to_sink(ptm->c.outputs, id))
		violate(region, "order", "enabled before its way to a sink");
}
