// SPDX-License-Identifier: GPL-2.0-only
/* The tracer, which watches one slave port. */
#include <linux/math64.h>

#include "cpt1.h"
#include "ti-drivers.h"

#define TRACER_REGS_BYTES 128
#define NR_COUNTERS	  4
/* The STM's clock is the CPU's divided by this. */
#define STM_DIVIDER 3

struct tracer {
	struct cst_cpt1_plan plan;
	/* If the session took the tracer's ownership, the field to give it back. */
	const struct cst_field_desc *claim;
	const struct cst_field_desc *counters[NR_COUNTERS];
	const struct cst_field_desc *interrupt_status;
	const struct cst_field_desc *interrupt_clear;
};

/* No ID register is known, and claiming depends on the request. */
static int tracer_accept(struct cst_component *comp, struct cst_error *err)
{
	return 0;
}

/* Where the layout does not describe ownership, the tracer is simply used. */
static int tracer_own(struct cst_component *comp, struct cst_error *err)
{
	const struct cst_field_desc *claim = cst_field_find(comp, "claim");
	const struct cst_field_desc *owner = cst_field_find(comp, "owner");
	const struct cst_field_desc *free = cst_field_find(comp, "owner_free");
	const struct cst_field_desc *ours =
		cst_field_find(comp, "owner_application");
	struct tracer *tracer = comp->priv;

	if (!claim || !owner || !free || !ours)
		return 0;
	if (cst_field_read(comp, owner) == free->value) {
		cst_field_write(comp, claim, 1);
		tracer->claim = claim;
	}
	if (cst_field_read(comp, owner) == ours->value)
		return 0;
	tracer->claim = NULL;
	return cst_fail(err, CST_CAUSE_DEBUGGER, comp,
			"an external debugger owns it");
}

static void tracer_set_switches(struct cst_component *comp, bool on)
{
	struct cst_cpt1_plan *plan = &((struct tracer *)comp->priv)->plan;
	struct cst_cpt1_setting *setting;
	unsigned int i;

	/* The window comes first in the plan, and starts last. */
	for (i = 0; i < plan->count; i++) {
		setting = &plan->settings[on ? plan->count - 1 - i : i];
		if (setting->is_switch)
			cst_field_write(comp, setting->field,
					on ? setting->wanted[0] : 0);
	}
}

static void plan_apply(struct cst_component *comp, struct cst_cpt1_plan *plan)
{
	struct cst_cpt1_setting *setting, *end = plan->settings + plan->count;

	for (setting = plan->settings; setting < end; setting++)
		cst_field_get(comp, setting->field, setting->found);
	tracer_set_switches(comp, false);
	for (setting = plan->settings; setting < end; setting++)
		if (!setting->is_switch)
			cst_field_set(comp, setting->field, setting->wanted);
}

/* The switches last: the tracer may have been found running. */
static void plan_undo(struct cst_component *comp, struct cst_cpt1_plan *plan)
{
	struct cst_cpt1_setting *setting, *end = plan->settings + plan->count;

	for (setting = plan->settings; setting < end; setting++)
		if (!setting->is_switch)
			cst_field_set(comp, setting->field, setting->found);
	for (setting = end; setting-- > plan->settings;)
		if (setting->is_switch)
			cst_field_set(comp, setting->field, setting->found);
	plan->count = 0;
}

static int tracer_find_counters(struct cst_component *comp,
				struct cst_error *err)
{
	static const char *const names[NR_COUNTERS] = {
		"throughput0",
		"throughput1",
		"wait",
		"grants",
	};
	struct tracer *tracer = comp->priv;
	int i;

	for (i = 0; i < NR_COUNTERS; i++) {
		tracer->counters[i] =
			cst_field_require(comp, names[i], "polling", err);
		if (!tracer->counters[i])
			return -ENODATA;
	}
	tracer->interrupt_status =
		cst_field_require(comp, "interrupt_status", "polling", err);
	tracer->interrupt_clear =
		cst_field_require(comp, "interrupt_clear", "polling", err);
	return tracer->interrupt_status && tracer->interrupt_clear ? 0 :
								     -ENODATA;
}

static int tracer_program(struct cst_component *comp,
			  const struct cst_probe_desc *desc, bool traced,
			  bool polled, struct cst_probe_info *info,
			  struct cst_error *err)
{
	u32 divider = cst_property(comp, CST_PROPERTY_DIVIDER, 0);
	bool as_found = desc->flags & CST_PROBE_AS_FOUND;
	struct tracer *tracer = comp->priv;
	int ret = 0;

	plan_undo(comp, &tracer->plan);
	info->id = comp->parent_port;
	info->timestamp_hz = info->clock_hz;
	info->clock_hz =
		divider ? div_u64(info->clock_hz * STM_DIVIDER, divider) : 0;
	if (!as_found)
		info->access = desc->chosen.access ?:
				       CST_ACCESS_READ | CST_ACCESS_WRITE;
	/* The short default, as the counts may have only 24 bits. */
	if (!as_found || desc->window_cycles ||
	    (desc->window_us && info->clock_hz))
		ret = cst_probe_window(comp, desc, true, 1, U32_MAX, info, err);
	if (!ret)
		ret = cst_cpt1_plan(comp, desc, traced, info->window_cycles,
				    &tracer->plan, err);
	if (!ret && polled)
		ret = tracer_find_counters(comp, err);
	if (!ret && !as_found)
		ret = tracer_own(comp, err);
	if (ret)
		tracer->plan.count = 0;
	plan_apply(comp, &tracer->plan);
	return ret;
}

static int tracer_enable(struct cst_component *comp, struct cst_error *err)
{
	tracer_set_switches(comp, true);
	return 0;
}

static int tracer_disable(struct cst_component *comp, struct cst_error *err)
{
	tracer_set_switches(comp, false);
	return 0;
}

static void tracer_release(struct cst_component *comp)
{
	struct tracer *tracer = comp->priv;

	plan_undo(comp, &tracer->plan);
	if (tracer->claim)
		cst_field_write(comp, tracer->claim, 0);
	tracer->claim = NULL;
}

static void tracer_read(struct cst_component *comp, u32 counts[CST_NR_COUNTS])
{
	struct tracer *tracer = comp->priv;
	int i;

	for (i = 0; i < NR_COUNTERS; i++)
		counts[i] = cst_field_read(comp, tracer->counters[i]);
}

static bool tracer_window_ended(struct cst_component *comp)
{
	struct tracer *tracer = comp->priv;

	if (!cst_field_read(comp, tracer->interrupt_status))
		return false;
	cst_field_write(comp, tracer->interrupt_clear, 1);
	return true;
}

static const struct cst_probe_ops tracer_ops = {
	.program = tracer_program,
	.enable = tracer_enable,
	.disable = tracer_disable,
	.read = tracer_read,
	.window_ended = tracer_window_ended,
};

const struct cst_driver cst_cpt1_tracer_driver = {
	.name = "CP Tracer 1 tracer",
	.nr_outputs = 1,
	.regs_bytes = TRACER_REGS_BYTES,
	.priv_bytes = sizeof(struct tracer),
	.parent = &cst_ti_stm_driver,
	.probe = tracer_accept,
	.claim = tracer_accept,
	.release = tracer_release,
	.bus = &tracer_ops,
};
