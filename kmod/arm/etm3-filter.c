// SPDX-License-Identifier: GPL-2.0-only
/*
 * TraceEnable: which instructions an ETMv3 or a PTM traces.
 *
 * Only the last versions can tell user mode from the others, so the modes are
 * told apart by their addresses. The ranges are all included or all excluded,
 * and so exclusion is left to the enabling event.
 */
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "etm3.h"

#define MAX_EXCLUDES 2

struct plan {
	struct cst_component *comp;
	/* The traced modes' addresses, both included. */
	u32 first;
	u32 last;
	/* The next comparator. */
	unsigned int n;
	u32 includes;
	unsigned int nr_excludes;
	u32 excludes[MAX_EXCLUDES];
};

static void etm3_set_comparator(struct plan *plan, u32 address)
{
	cst_cs_set(plan->comp, ETMACVR(plan->n), address);
	cst_cs_set(plan->comp, ETMACTR(plan->n++), ETMACTR_EXECUTE);
}

/* Returns its number. The second address of a range lies outside it. */
static unsigned int etm3_set_range(struct plan *plan, u64 first, u64 last)
{
	first = clamp_t(u64, first, plan->first, plan->last + 1ULL);
	last = clamp_t(u64, min_t(u64, last, plan->last) + 1, first, U64_MAX);
	etm3_set_comparator(plan, min_t(u64, first, U32_MAX));
	etm3_set_comparator(plan, min_t(u64, last, U32_MAX));
	return plan->n / 2 - 1;
}

static void etm3_set_ranges(struct plan *plan, const struct cst_config *config)
{
	const struct cst_filter *filter;
	unsigned int pair;

	cst_for_each_filter(filter, &config->filters) {
		if (!filter->bytes)
			continue;
		pair = etm3_set_range(plan, filter->address,
				      filter->address + filter->bytes - 1);
		if (filter->type == CST_FILTER_INCLUDE)
			plan->includes |= BIT(pair);
		else
			plan->excludes[plan->nr_excludes++] = ETM3_RANGE(pair);
	}
	if (!plan->includes)
		plan->includes = BIT(etm3_set_range(plan, 0, U32_MAX));
}

static u32 etm3_enabling_event(const struct plan *plan)
{
	if (plan->nr_excludes == 2)
		return ETM3_NEITHER(plan->excludes[0], plan->excludes[1]);
	return plan->nr_excludes ? ETM3_NOT(plan->excludes[0]) : ETM3_ALWAYS;
}

/* Returns ETMTSSCR. */
static u32 etm3_set_points(struct plan *plan, const struct cst_config *config)
{
	const struct cst_filter *filter;
	u32 tsscr = 0;

	cst_for_each_filter(filter, &config->filters) {
		if (filter->bytes)
			continue;
		if (filter->type == CST_FILTER_START)
			tsscr |= ETMTSSCR_START(plan->n);
		else if (filter->type == CST_FILTER_STOP)
			tsscr |= ETMTSSCR_STOP(plan->n);
		else
			cst_cs_set(plan->comp, ETMEXTOUTEVR(0),
				   ETM3_SINGLE(plan->n));
		etm3_set_comparator(plan, filter->address);
	}
	return tsscr;
}

const char *cst_etm3_filter_fault(struct cst_component *comp,
				  const struct cst_filters *filters)
{
	const struct cst_etm3 *etm = comp->priv;
	const struct cst_filter *filter;
	unsigned int nr_excludes = 0;

	cst_for_each_filter(filter, filters) {
		nr_excludes += filter->type == CST_FILTER_EXCLUDE;
		if (filter->address > U32_MAX)
			return "its addresses have 32 bits";
		if (filter->type == CST_FILTER_TRIGGER) {
			if (!(etm->ccr & ETMCCR_EXTOUTS))
				return "it has no external output for a trigger";
		} else if (!filter->bytes && !(etm->ccr & ETMCCR_START_STOP)) {
			return "it cannot start or stop at an address";
		}
	}
	return nr_excludes > MAX_EXCLUDES ? "it can exclude only two ranges" :
					    NULL;
}

void cst_etm3_program_filters(struct cst_component *comp,
			      const struct cst_config *config)
{
	u32 boundary = min_t(u64, CST_KERNEL_START, U32_MAX);
	struct cst_etm3 *etm = comp->priv;
	struct plan plan = {
		.comp = comp,
		.first = config->flags & CST_SESSION_USER ? 0 : boundary,
		.last = config->flags & CST_SESSION_KERNEL ? U32_MAX :
							     boundary - 1,
	};
	u32 tsscr;

	etm3_set_ranges(&plan, config);
	tsscr = etm3_set_points(&plan, config);
	etm->start_stop = tsscr;
	if (etm->ccr & ETMCCR_START_STOP)
		cst_cs_set(comp, ETMTSSCR, tsscr);
	if (!etm->is_ptm)
		cst_cs_set(comp, ETMTECR2, 0);
	cst_cs_set(comp, ETMTECR1,
		   plan.includes | (tsscr ? ETMTECR1_START_STOP : 0));
	cst_cs_set(comp, ETMTEEVR, etm3_enabling_event(&plan));
}
