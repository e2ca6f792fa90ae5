// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The ETM's resources and ViewInst. They advance by one cycle for each
 * instruction that the CPU executes, traced or not.
 */
#include "etm.h"

#define RSCTLR_INV		BIT(20)
#define RSCTLR_PAIRINV		BIT(21)
#define SSCCR_RST		BIT(24)
#define ACATR_CONTEXT_ID	BIT(2)
#define ACATR_VMID		BIT(3)
#define ACATR_EXLEVEL_NS_SHIFT	12
#define VICTLR_EXLEVEL_NS_SHIFT 20
#define BBCTLR_INCLUDE		BIT(8)

/* The resources that are active in one cycle, a bit each. */
struct cycle {
	u8 active[GROUPS];
};

static bool context_id_matches(const struct etm *etm)
{
	u32 difference = etm->flow.context.id ^ etm_reg(etm, TRCCIDCVR0);

	for (unsigned int byte = 0; byte < 4; byte++)
		if (!(etm_reg(etm, TRCCIDCCTLR0) & BIT(byte)) &&
		    field(difference, byte * 8, 8))
			return false;
	return true;
}

static bool vmid_matches(const struct etm *etm)
{
	return etm_reg(etm, TRCVMIDCVR0) == (u8)etm->flow.context.vmid;
}

static bool access_matches(const struct etm *etm, unsigned int n)
{
	u32 type = etm_reg(etm, TRCACATR(n));

	return !(type & BIT(ACATR_EXLEVEL_NS_SHIFT + etm->flow.context.el)) &&
	       (!(type & ACATR_CONTEXT_ID) || context_id_matches(etm)) &&
	       (!(type & ACATR_VMID) || vmid_matches(etm));
}

/* A range includes both of its ends. */
static void compare_addresses(const struct etm *etm, u64 pc, struct cycle *now)
{
	for (unsigned int n = 0; n < ETM_COMPARATORS; n += 2) {
		u64 low = etm_comparator_address(etm, n);
		u64 high = etm_comparator_address(etm, n + 1);

		if (pc == low && access_matches(etm, n))
			now->active[GROUP_ADDRESSES] |= BIT(n);
		if (pc == high && access_matches(etm, n + 1))
			now->active[GROUP_ADDRESSES] |= BIT(n + 1);
		if (pc >= low && pc <= high && access_matches(etm, n))
			now->active[GROUP_RANGES] |= BIT(n / 2);
	}
}

static bool selector(const struct etm *etm, const struct cycle *now,
		     unsigned int n)
{
	u32 control = etm_reg(etm, TRCRSCTLR(n));

	if (n <= EVENT_TRUE)
		return n;
	return !(now->active[field(control, 16, 3)] & field(control, 0, 8)) ==
	       !!(control & RSCTLR_INV);
}

/* An event is a byte of some register: one selector, or the AND of a pair. */
static inline bool event(const struct etm *etm, const struct cycle *now,
			 u32 offset, unsigned int byte)
{
	u32 select = field(etm_reg(etm, offset), byte * 8, 8);
	unsigned int n = field(select, 0, 3) * 2;

	if (select <= EVENT_TRUE)
		return select;
	if (!(select & EVENT_PAIR))
		return selector(etm, now, select);
	return (selector(etm, now, n) && selector(etm, now, n + 1)) !=
	       !!(etm_reg(etm, TRCRSCTLR(n)) & RSCTLR_PAIRINV);
}

/* Returns true if the counter reloaded itself. */
static bool step_counter(struct etm *etm, const struct cycle *now,
			 unsigned int n, bool carry)
{
	u32 control = etm_reg(etm, TRCCNTCTLR(n));
	u32 *value = &etm->regs[TRCCNTVR(n) / 4];
	bool count = event(etm, now, TRCCNTCTLR(n), 0) ||
		     (carry && control & CNTCTLR_CNTCHAIN);
	bool reload = event(etm, now, TRCCNTCTLR(n), 1);
	bool wraps = control & CNTCTLR_RLDSELF && count && !*value && !reload;

	if (reload || wraps)
		*value = etm_reg(etm, TRCCNTRLDVR(n));
	else if (count && *value)
		--*value;
	if (control & CNTCTLR_RLDSELF ? wraps : !*value)
		etm->counters_at_zero |= BIT(n);
	return wraps;
}

static void step_counters(struct etm *etm, const struct cycle *now)
{
	bool carry = false;

	etm->counters_at_zero = 0;
	for (unsigned int n = 0; n < ETM_COUNTERS; n++)
		carry = step_counter(etm, now, n, carry);
}

/* TRCSEQEVRn holds the events from state n to n + 1, and back. */
static void step_sequencer(struct etm *etm, const struct cycle *now)
{
	u32 *state = &etm->regs[TRCSEQSTR / 4];
	u32 before = *state;

	if (event(etm, now, TRCSEQRSTEVR, 0)) {
		*state = 0;
		return;
	}
	while (*state < 3 && event(etm, now, TRCSEQEVR(*state), 0))
		++*state;
	if (*state != before)
		return;
	while (*state && event(etm, now, TRCSEQEVR(*state - 1), 1))
		--*state;
}

static bool single_shot(struct etm *etm, const struct cycle *now)
{
	u32 control = etm_reg(etm, TRCSSCCR0);
	u32 *status = &etm->regs[TRCSSCSR0 / 4];

	if (!(now->active[GROUP_ADDRESSES] & field(control, 0, 8)) &&
	    !(now->active[GROUP_RANGES] & field(control, 16, 4)))
		return false;
	if (*status & SSCSR_STATUS && !(control & SSCCR_RST))
		return false;
	*status |= SSCSR_STATUS;
	return true;
}

static void step_resources(struct etm *etm, struct cycle *now)
{
	now->active[GROUP_COUNTERS_AND_SEQUENCER] =
		etm->counters_at_zero | BIT(4 + etm_reg(etm, TRCSEQSTR));
	now->active[GROUP_SINGLE_SHOT] = single_shot(etm, now);
	now->active[GROUP_CONTEXT_ID] = context_id_matches(etm);
	now->active[GROUP_VMID] = vmid_matches(etm);
	step_counters(etm, now);
	step_sequencer(etm, now);
}

static void raise_events(struct etm *etm, const struct cycle *now)
{
	u32 enabled = etm_reg(etm, TRCEVENTCTL1R);

	if (etm_reg(etm, TRCCONFIGR) & CONFIGR_TS &&
	    event(etm, now, TRCTSCTLR, 0))
		etm->flow.timestamp_requested = true;
	if (enabled & EVENTCTL1R_ATB && event(etm, now, TRCEVENTCTL0R, 0))
		etm->fifo.trigger_waiting = true;
	for (unsigned int n = 0; n < ETM_EVENTS; n++) {
		if ((!(enabled & BIT(n)) && !etm->c.has_cti) ||
		    !event(etm, now, TRCEVENTCTL0R, n))
			continue;
		etm->flow.events |= enabled & BIT(n);
		etm->flow.outputs |= BIT(n);
	}
}

/* Both the instruction that starts and the one that stops are traced. */
static bool start_stop(struct etm *etm, const struct cycle *now)
{
	u32 select = etm_reg(etm, TRCVISSCTLR);
	u32 *control = &etm->regs[TRCVICTLR / 4];
	bool started;

	if (now->active[GROUP_ADDRESSES] & field(select, 0, 8))
		*control |= VICTLR_SSSTATUS;
	started = *control & VICTLR_SSSTATUS;
	if (now->active[GROUP_ADDRESSES] & field(select, 16, 8))
		*control &= ~VICTLR_SSSTATUS;
	return started;
}

static bool in_ranges(const struct etm *etm, const struct cycle *now)
{
	u32 include = field(etm_reg(etm, TRCVIIECTLR), 0, 4);
	u32 exclude = field(etm_reg(etm, TRCVIIECTLR), 16, 4);
	u32 ranges = now->active[GROUP_RANGES];

	return (!include || ranges & include) && !(ranges & exclude);
}

/* Returns ViewInst for the instruction. */
static bool step(struct etm *etm, u64 pc)
{
	u32 level = BIT(VICTLR_EXLEVEL_NS_SHIFT + etm->flow.context.el);
	struct cycle now = {};

	if (etm->uses_comparators)
		compare_addresses(etm, pc, &now);
	if (etm->uses_resources)
		step_resources(etm, &now);
	raise_events(etm, &now);
	return start_stop(etm, &now) && in_ranges(etm, &now) &&
	       !(etm_reg(etm, TRCVICTLR) & level) &&
	       event(etm, &now, TRCVICTLR, 0);
}

/* How many of the instructions from pc on look alike to the comparators. */
static u64 comparators_hold(const struct etm *etm, u64 pc, u64 cycles)
{
	for (unsigned int n = 0; n < ETM_COMPARATORS; n++)
		cycles = MIN(cycles, (etm_comparator_address(etm, n) - pc) / 4);
	return MAX(cycles, 1);
}

/* All that one cycle's resources take from the last, but the counters' values. */
static u32 resource_state(const struct etm *etm)
{
	return etm->counters_at_zero | etm_reg(etm, TRCSEQSTR) << ETM_COUNTERS |
	       (etm_reg(etm, TRCSSCSR0) & SSCSR_STATUS);
}

/* Repeats what the last cycle did to the counters, short of zero; says how often. */
static u64 repeat_counts(struct etm *etm, const u32 *before, u64 cycles)
{
	for (unsigned int n = 0; n < ETM_COUNTERS; n++) {
		u32 value = etm_reg(etm, TRCCNTVR(n));

		if (value == before[n])
			continue;
		if (!value || value == etm_reg(etm, TRCCNTRLDVR(n)))
			return 0;
		cycles = MIN(cycles, value - 1);
	}
	for (unsigned int n = 0; n < ETM_COUNTERS; n++)
		if (etm_reg(etm, TRCCNTVR(n)) != before[n])
			etm->regs[TRCCNTVR(n) / 4] -= cycles;
	return cycles;
}

/*
 * Returns ViewInst for the instruction at pc. Of the *cycles instructions of four
 * bytes there, it takes as many as would repeat its cycle, and leaves their number.
 */
bool etm_filter_run(struct etm *etm, u64 pc, u64 *cycles)
{
	u32 state, counts[ETM_COUNTERS];
	bool viewed;

	if (etm->uses_comparators)
		*cycles = comparators_hold(etm, pc, *cycles);
	if (!etm->uses_resources)
		return step(etm, pc);

	state = resource_state(etm);
	for (unsigned int n = 0; n < ETM_COUNTERS; n++)
		counts[n] = etm_reg(etm, TRCCNTVR(n));
	viewed = step(etm, pc);
	if (state != resource_state(etm))
		*cycles = 1;
	*cycles = 1 + repeat_counts(etm, counts, *cycles - 1);
	return viewed;
}

bool etm_filter_broadcasts(const struct etm *etm, u64 pc)
{
	u32 control = etm_reg(etm, TRCBBCTLR);
	struct cycle now = {};

	if (!(etm_reg(etm, TRCCONFIGR) & CONFIGR_BB))
		return false;
	compare_addresses(etm, pc, &now);
	return !(now.active[GROUP_RANGES] & field(control, 0, 4)) ==
	       !(control & BBCTLR_INCLUDE);
}

static bool programmed(const struct etm *etm, u32 offset, u32 mask)
{
	return etm->written[offset / 4] && etm_reg(etm, offset) & mask;
}

/* Find what need not be worked out for every instruction. */
void etm_filter_prepare(struct etm *etm)
{
	const u32 variable = 0xfefefefe;

	etm->uses_resources = programmed(etm, TRCVICTLR, (u8)variable) ||
			      programmed(etm, TRCEVENTCTL0R, variable) ||
			      programmed(etm, TRCTSCTLR, variable) ||
			      programmed(etm, TRCSSCCR0, ~0U);
	for (unsigned int n = 0; n < 3; n++)
		etm->uses_resources |= programmed(etm, TRCSEQEVR(n), ~0U);
	etm->counters_at_zero = 0;
	for (unsigned int n = 0; n < ETM_COUNTERS; n++) {
		etm->uses_resources |= programmed(etm, TRCCNTCTLR(n), ~0U);
		if (!etm_reg(etm, TRCCNTVR(n)) &&
		    !(etm_reg(etm, TRCCNTCTLR(n)) & CNTCTLR_RLDSELF))
			etm->counters_at_zero |= BIT(n);
	}
	etm->uses_comparators = etm->uses_resources ||
				etm_reg(etm, TRCVIIECTLR) ||
				etm_reg(etm, TRCVISSCTLR);
}
