// SPDX-License-Identifier: GPL-2.0-only
/* From a request to the fields of a tracer that carry it out. */
#include <linux/kernel.h>

#include "cpt1.h"

#define MAX_ADDRESS	  GENMASK_ULL(47, 0)
#define MAX_ADDRESS_SLICE 38
#define MAX_PRIORITY	  6
#define MAX_PACING	  0xffffff

struct planner {
	struct cst_component *comp;
	struct cst_cpt1_plan *plan;
	struct cst_error *err;
	/* What the settings that follow are for. */
	const char *purpose;
	int ret;
};

/* A field that is not @needed is still set, if the layout has it. */
static struct cst_cpt1_setting *plan_add(struct planner *p, const char *name,
					 u32 value, bool needed)
{
	const struct cst_field_desc *field;
	struct cst_cpt1_setting *setting;

	if (p->ret || (!needed && !cst_field_find(p->comp, name)))
		return NULL;
	field = cst_field_require(p->comp, name, p->purpose, p->err);
	if (!field) {
		p->ret = -ENODATA;
		return NULL;
	}
	if (fls(value) > cst_field_width(field))
		p->ret = cst_fail(p->err, CST_CAUSE_REQUEST, p->comp,
				  "the layout gives %s %u bits, too few for %#x",
				  name, cst_field_width(field), value);
	setting = &p->plan->settings[p->plan->count++];
	*setting = (struct cst_cpt1_setting){ .field = field,
					      .wanted = { value } };
	return setting;
}

static void plan_add_option(struct planner *p, const char *name, u32 value)
{
	plan_add(p, name, value, value);
}

static void plan_add_switch(struct planner *p, const char *name, u32 value)
{
	struct cst_cpt1_setting *setting = plan_add(p, name, value, value);

	if (setting)
		setting->is_switch = true;
}

static void plan_add_selection(struct planner *p, const char *suffix,
			       const struct cst_selection *selection)
{
	static const char *const qualifiers[] = {
		"read", "write", "cpu_instruction", "cpu_data", "dma",
	};
	u32 bits = (selection->access ?: 3) | (selection->origins ?: 7) << 2;
	struct cst_cpt1_setting *masters;
	char name[CST_NAME_LEN];
	int i;

	snprintf(name, sizeof(name), "masters%s", suffix);
	masters = plan_add(p, name, 0, true);
	if (masters) {
		for (i = 0; i < CST_FIELD_BITS; i++)
			__assign_bit(i, masters->wanted,
				     selection->masters[i / 64] &
					     BIT_ULL(i % 64));
		if (bitmap_empty(masters->wanted, CST_FIELD_BITS))
			bitmap_fill(masters->wanted, CST_FIELD_BITS);
	}
	for (i = 0; i < ARRAY_SIZE(qualifiers); i++) {
		snprintf(name, sizeof(name), "%s%s", qualifiers[i], suffix);
		plan_add(p, name, bits >> i & 1, true);
	}
}

static void plan_add_range(struct planner *p, const struct cst_probe_desc *desc)
{
	p->purpose = "an address range";
	if (desc->flags & CST_PROBE_RANGE) {
		plan_add(p, "address_start", lower_32_bits(desc->address_low),
			 true);
		plan_add(p, "address_end", lower_32_bits(desc->address_high),
			 true);
		plan_add_option(p, "address_extension",
				upper_32_bits(desc->address_low));
		plan_add_option(p, "address_exclusive",
				!!(desc->flags & CST_PROBE_EXCLUDE));
	}
	plan_add_option(p, "address_enable", !!(desc->flags & CST_PROBE_RANGE));
}

static void plan_add_setup(struct planner *p, const struct cst_probe_desc *desc,
			   u32 events)
{
	const struct cst_tracer_options *options = &desc->tracer;
	u32 flags = desc->flags;

	plan_add_range(p, desc);
	p->purpose = "setting up statistics";
	if (desc->measure != CST_MEASURE_TRANSACTIONS) {
		plan_add_selection(p, "0", &desc->chosen);
		plan_add_selection(p, "1", &options->versus);
		plan_add(p, "wait_enable", 1, true);
		plan_add(p, "grant_enable", 1, true);
	}
	p->purpose = "setting up events and triggers";
	if (events ||
	    (flags & (CST_PROBE_TRIGGER_EMU0 | CST_PROBE_TRIGGER_EMU1)))
		plan_add_selection(p, "_event", &desc->chosen);
	plan_add_option(p, "event_address_slice", options->address_slice);
	plan_add_option(p, "priority_new_request", options->priority);
	plan_add_option(p, "priority_last_read", options->priority);
	plan_add_option(p, "priority_last_write", options->priority);
	plan_add_option(p, "access_status_pacing", options->pacing_cycles);
	plan_add_option(p, "trigger_in", !!(flags & CST_PROBE_TRIGGER_IN));
	plan_add_option(p, "trigger_out_emu0",
			!!(flags & CST_PROBE_TRIGGER_EMU0));
	plan_add_option(p, "trigger_out_emu1",
			!!(flags & CST_PROBE_TRIGGER_EMU1));
}

static void plan_add_exports(struct planner *p, bool statistics, u32 events)
{
	p->purpose = "exporting these messages";
	plan_add_switch(p, "export_statistics", statistics);
	plan_add_switch(p, "export_new_request",
			!!(events & CST_EVENT_NEW_REQUEST));
	plan_add_switch(p, "export_last_read", !!(events & CST_EVENT_LAST_READ));
	plan_add_switch(p, "export_last_write",
			!!(events & CST_EVENT_LAST_WRITE));
	plan_add_switch(p, "export_access_status",
			!!(events & CST_EVENT_ACCESS_STATUS));
}

static bool plan_sets_anything(const struct cst_probe_desc *desc)
{
	const struct cst_tracer_options *options = &desc->tracer;

	return (desc->flags & ~CST_PROBE_AS_FOUND) ||
	       memchr_inv(&desc->chosen, 0, sizeof(desc->chosen)) ||
	       memchr_inv(&options->versus, 0, sizeof(options->versus)) ||
	       options->address_slice || options->priority ||
	       options->pacing_cycles;
}

static const char *plan_request_fault(const struct cst_probe_desc *desc,
				      bool traced)
{
	const struct cst_tracer_options *options = &desc->tracer;

	if (memchr_inv(desc->masks, 0, sizeof(desc->masks)))
		return "value and mask filters are CP Tracer 2's, and this is CP Tracer 1";
	if ((desc->flags & CST_PROBE_AS_FOUND) &&
	    (!traced || plan_sets_anything(desc)))
		return "a tracer that is taken as found is traced, and nothing is set in it";
	if (options->events && !traced)
		return "events cannot be polled, only traced";
	if (desc->address_high > MAX_ADDRESS ||
	    upper_32_bits(desc->address_low ^ desc->address_high))
		return "both ends of its range must lie in one aligned 4 GiB, below 2^48";
	if (options->address_slice > MAX_ADDRESS_SLICE)
		return "its address slice goes from 0 to " __stringify(
			MAX_ADDRESS_SLICE);
	if (options->priority > MAX_PRIORITY)
		return "its priorities go from 0 to " __stringify(MAX_PRIORITY);
	if (options->pacing_cycles > MAX_PACING)
		return "its pacing goes from 0 to " __stringify(MAX_PACING);
	return NULL;
}

int cst_cpt1_plan(struct cst_component *comp, const struct cst_probe_desc *desc,
		  bool traced, u32 window_cycles, struct cst_cpt1_plan *plan,
		  struct cst_error *err)
{
	struct planner p = { comp, plan, err, "setting a tracer up" };
	bool statistics = desc->measure != CST_MEASURE_TRANSACTIONS;
	const char *fault = plan_request_fault(desc, traced);
	u32 events = desc->tracer.events;

	plan->count = 0;
	if (fault)
		return cst_fail(err, CST_CAUSE_REQUEST, comp, "%s", fault);
	if (!statistics && !events)
		events = CST_EVENT_NEW_REQUEST;
	if (!(desc->flags & CST_PROBE_AS_FOUND)) {
		/* A tracer counts while it has a window. */
		plan_add_switch(&p, "window", window_cycles);
		plan_add_setup(&p, desc, events);
	}
	plan_add_exports(&p, traced && statistics, events);
	if (p.ret)
		plan->count = 0;
	return p.ret;
}
