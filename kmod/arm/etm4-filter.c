// SPDX-License-Identifier: GPL-2.0-only
/* ViewInst: which instructions an ETMv4 traces. */
#include <asm/virt.h>

#include "etm4.h"

static u32 etm4_levels_on(u32 flags)
{
	u32 on = 0;

	if (flags & CST_SESSION_USER)
		on |= ETM4_EXLEVEL_NS(0);
	if (flags & CST_SESSION_KERNEL)
		on |= ETM4_EXLEVEL_NS(is_kernel_in_hyp_mode() ? 2 : 1);
	if (flags & CST_SESSION_HYPERVISOR)
		on |= ETM4_EXLEVEL_NS(2);
	return on;
}

static void etm4_set_comparator(struct cst_component *comp, unsigned int n,
				u64 address, u32 off)
{
	cst_cs_set(comp, TRCACVR(n), lower_32_bits(address));
	cst_cs_set(comp, TRCACVR(n) + 4, upper_32_bits(address));
	cst_cs_set(comp, TRCACATR(n), FIELD_PREP(TRCACATR_EXLEVEL, off));
	cst_cs_set(comp, TRCACATR(n) + 4, 0);
}

/* A range takes an even comparator and the next, which holds its last byte. */
static unsigned int etm4_set_ranges(struct cst_component *comp,
				    const struct cst_config *config, u32 off)
{
	const struct cst_filter *filter;
	unsigned int pair = 0;
	u32 viiectlr = 0;

	cst_for_each_filter(filter, &config->filters) {
		if (!filter->bytes)
			continue;
		etm4_set_comparator(comp, 2 * pair, filter->address, off);
		etm4_set_comparator(comp, 2 * pair + 1,
				    filter->address + filter->bytes - 1, off);
		viiectlr |= filter->type == CST_FILTER_INCLUDE ?
				    TRCVIIECTLR_INCLUDE(pair) :
				    TRCVIIECTLR_EXCLUDE(pair);
		pair++;
	}
	cst_cs_set(comp, TRCVIIECTLR, viiectlr);
	return 2 * pair;
}

/* Its event is external output 0, which a CTI takes, and can go down the bus. */
static void etm4_set_trigger(struct cst_component *comp, unsigned int n,
			     u32 flags)
{
	struct cst_etm4 *etm = comp->priv;

	cst_cs_set(comp, TRCRSCTLR(ETM4_SELECTOR_TRIGGER), TRCRSCTLR_ADDRESS(n));
	etm->trigger_event = ETM4_SELECTOR_TRIGGER;
	if (!(flags & CST_SESSION_CROSS_TRIGGER))
		etm->trigger_ctl = TRCEVENTCTL1R_ATB;
}

/* The architecture wants these in order of address, as the filters are. */
static bool etm4_set_points(struct cst_component *comp,
			    const struct cst_config *config, unsigned int n,
			    u32 off)
{
	const struct cst_filter *filter;
	u32 vissctlr = 0;

	cst_for_each_filter(filter, &config->filters) {
		if (filter->bytes)
			continue;
		etm4_set_comparator(comp, n, filter->address, off);
		if (filter->type == CST_FILTER_START)
			vissctlr |= TRCVISSCTLR_START(n);
		else if (filter->type == CST_FILTER_STOP)
			vissctlr |= TRCVISSCTLR_STOP(n);
		else
			etm4_set_trigger(comp, n, config->flags);
		n++;
	}
	cst_cs_set(comp, TRCVISSCTLR, vissctlr);
	return vissctlr;
}

int cst_etm4_program_filters(struct cst_component *comp,
			     const struct cst_config *config,
			     struct cst_error *err)
{
	struct cst_etm4 *etm = comp->priv;
	u32 offered = FIELD_GET(TRCIDR3_EXLEVEL, etm->idr3);
	u32 on = etm4_levels_on(config->flags);
	/* A set bit turns a level off; the bits of absent levels must be clear. */
	u32 off = offered & ~on;

	if (on & ~offered)
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, comp,
				"it does not offer exception level %d",
				ffs(on & ~offered) - ffs(ETM4_EXLEVEL_NS(0)));

	etm->trigger_event = ETM4_EVENT_NEVER;
	etm->trigger_ctl = 0;
	etm->start_stop = comp->desc.nr_comparators &&
			  etm4_set_points(comp, config,
					  etm4_set_ranges(comp, config, off),
					  off);
	if (FIELD_GET(TRCIDR4_NUMPC, etm->idr4))
		cst_cs_set(comp, TRCVIPCSSCTLR, 0);

	etm->strobed = config->strobe_cycles;
	etm->victlr = (etm->strobed ? ETM4_SELECTOR_WINDOW : ETM4_EVENT_ALWAYS) |
		      FIELD_PREP(TRCVICTLR_EXLEVEL, off);
	cst_cs_set(comp, TRCVICTLR, etm->victlr | TRCVICTLR_SSSTATUS);
	return 0;
}
