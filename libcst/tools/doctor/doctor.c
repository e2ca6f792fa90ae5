// SPDX-License-Identifier: MIT
/* From each source to its sink: first every component alone, then all together. */
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>

#include "cli.h"
#include "doctor.h"
#include "registers.h"
#include "topology.h"

static const char *const checks[] = {
	[CST_CAUSE_PRIVILEGE] = "privilege",
	[CST_CAUSE_IDENTITY] = "identity",
	[CST_CAUSE_ADDRESS] = "description",
	[CST_CAUSE_REQUEST] = "description",
	[CST_CAUSE_LINUX_DRIVER] = "claim",
	[CST_CAUSE_DEBUGGER] = "claim",
	[CST_CAUSE_IN_USE] = "claim",
	[CST_CAUSE_FIRMWARE] = "authentication",
	[CST_CAUSE_POWER] = "power",
	[CST_CAUSE_ABSENT] = "power",
	[CST_CAUSE_IGNORED] = "lock",
	[CST_CAUSE_NO_ROUTE] = "route",
	[CST_CAUSE_UNSUPPORTED] = "description",
};

static bool has_fault(const struct doctor *doctor, const char *component)
{
	vec_for_each(finding, &doctor->findings)
		vec_for_each(name, &finding->components)
			if (finding->fault && !strcmp(*name, component))
				return true;
	return false;
}

static struct finding *same_finding(struct doctor *doctor, const char *message)
{
	vec_for_each(finding, &doctor->findings)
		if (!strcmp(finding->message, message))
			return finding;
	return NULL;
}

void doctor_find(struct doctor *doctor, bool fault, const char *check,
		 const char *component, const char *advice, const char *fmt, ...)
{
	struct finding *finding;
	char message[512];
	va_list args;

	if (component && has_fault(doctor, component))
		return;
	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);
	finding = same_finding(doctor, message);
	if (!finding) {
		finding = vec_push(&doctor->findings);
		*finding = (struct finding){
			fault, check, {}, copy_text(message), advice
		};
	}
	if (component)
		*vec_push(&finding->components) = copy_text(component);
}

void doctor_find_error(struct doctor *doctor, const struct cst_error *err)
{
	const char *check =
		err->cause < ARRAY_SIZE(checks) ? checks[err->cause] : NULL;

	doctor_find(doctor, true, check ?: "capture",
		    *err->component ? err->component : NULL,
		    remedy_for_error(err), "%s", err->message);
}

bool doctor_found_fault(const struct doctor *doctor)
{
	vec_for_each(finding, &doctor->findings)
		if (finding->fault)
			return true;
	return false;
}

static void check_component(struct doctor *doctor, unsigned int index)
{
	const struct cst_component_desc *comp =
		cst_topology_component(doctor->topo, index);
	struct cst_check_args check;
	struct cst_error err;

	if (doctor->checked[index] || kind_is(comp->kind, ROLE_STATIC))
		return;
	doctor->checked[index] = true;
	if (cst_component_check(comp->name, &check, sizeof(check), &err)) {
		doctor_find_error(doctor, &err);
		return;
	}
	registers_to_json(put_object(doctor->registers, comp->name), comp->kind,
			  check.regs, check.nr_regs);
	/* A probe fails with what it feeds. */
	if (check.finding.cause)
		doctor_find_error(doctor, &check.finding);
	else if (check.recovered)
		doctor_find(
			doctor, false, "claim", comp->name, NULL,
			"earlier software had left it claimed, and perhaps running; cst has reset it");
}

bool doctor_check(struct doctor *doctor, unsigned int index)
{
	check_component(doctor, index);
	return !has_fault(doctor,
			  cst_topology_component(doctor->topo, index)->name);
}

/* Returns whether the source itself is sound, and has a route. */
static bool check_route(struct doctor *doctor, unsigned int index, bool *fed)
{
	const struct cst_component_desc *comp,
		*source = cst_topology_component(doctor->topo, index);
	unsigned int i;

	topology_mark_downstream(doctor->topo, index, fed);
	check_component(doctor, index);
	topology_for_each(comp, i, doctor->topo)
		if (fed[i] && !kind_is(comp->kind, ROLE_UNSUPPORTED))
			check_component(doctor, i);
	if (!topology_has_sink(doctor->topo, fed) &&
	    !kind_is(source->kind, ROLE_PROBE))
		doctor_find(
			doctor, true, "route", source->name,
			"add the missing links in a board file",
			"no links lead from it to a sink, so its trace has nowhere to go");
	return !has_fault(doctor, source->name);
}

static void keep_capture(struct doctor *doctor, struct trial *trial, bool failed)
{
	if (trial->file.count &&
	    (!doctor->capture.count || (failed && !doctor->capture_failed))) {
		free(doctor->capture.items);
		doctor->capture = trial->file;
		doctor->capture_failed = failed;
	} else {
		free(trial->file.items);
	}
}

/* The buffers on the way show how far the trace gets. */
static void locate_break(struct doctor *doctor, const struct trial *failed,
			 const bool *fed, struct verdict *verdict)
{
	const char *last = failed->source->name, *beyond = failed->sink_used;
	int end = cst_topology_find(doctor->topo, beyond);
	const struct cst_component_desc *comp;
	unsigned int i, steps, best = CST_MAX_COMPONENTS;

	topology_for_each(comp, i, doctor->topo) {
		struct trial trial = { failed->source, failed->cpu, comp->name };
		bool further[CST_MAX_COMPONENTS] = {};
		unsigned int j;

		topology_mark_downstream(doctor->topo, i, further);
		for (j = 0, steps = 0; j < CST_MAX_COMPONENTS; j++)
			steps += further[j];
		if (fed[i] && further[end] && steps < best &&
		    kind_is(comp->kind, ROLE_BUFFER) &&
		    !trial_trace(&trial, doctor->topo) && trial.bytes) {
			last = comp->name;
			best = steps;
		}
		free(trial.file.items);
	}
	snprintf(verdict->culprit, sizeof(verdict->culprit), "%s", last);
	doctor_find(
		doctor, true, "route", last,
		"check the ports of the links after it, and that no funnel or replicator is missing from the topology",
		"trace from it does not arrive in %s, so recordings there are empty",
		beyond);
}

static void judge_trace(struct doctor *doctor, const struct trial *trial,
			const bool *fed, struct verdict *verdict)
{
	const char *name = trial->source->name;
	bool is_stm = trial->source->kind == CST_KIND_STM;

	verdict->works = is_stm ? trial->markers :
				  trial->instructions >= TRIAL_INSTRUCTIONS;
	if (trial->overflowed)
		doctor_find(
			doctor, true, "capture", name,
			"raise the trace clock, or trace fewer CPUs or less code",
			"it overflowed: it makes trace faster than its link carries it, so recordings have gaps");
	else if (!trial->bytes && !is_stm)
		locate_break(doctor, trial, fed, verdict);
	else if (!verdict->works && is_stm)
		doctor_find(doctor, true, "capture", name,
			    "check the address of its stimulus ports, and its link",
			    "a marker did not arrive, so recordings lack them");
	else if (!verdict->works)
		doctor_find(
			doctor, true, "capture", name,
			"check that the topology gives it the right CPU; if so, firmware or a hypervisor forbids tracing",
			"its trace arrives, but not with the instructions that its CPU ran");
	verdict->works &= !trial->overflowed;
	if (trial->time_stands_still)
		doctor_find(
			doctor, false, "timestamps", NULL,
			"describe the board's timestamp generator, as kind tsgen",
			"timestamps do not advance, so recordings have the order of each CPU's instructions and no times");
}

static void try_source(struct doctor *doctor, unsigned int index, int cpu)
{
	struct trial trial = { cst_topology_component(doctor->topo, index),
			       cpu };
	struct verdict *verdict = vec_push(&doctor->verdicts);
	bool is_probe = kind_is(trial.source->kind, ROLE_PROBE);
	bool fed[CST_MAX_COMPONENTS] = {};

	verdict->source = trial.source;
	if (!check_route(doctor, index, fed) || (cpu < 0 && !is_probe))
		return;
	if (is_probe ? trial_probe(&trial) : trial_trace(&trial, doctor->topo)) {
		memcpy(verdict->culprit, trial.err.component,
		       sizeof(verdict->culprit));
		doctor_find_error(doctor, &trial.err);
	} else if (is_probe) {
		verdict->works = trial.bytes;
		doctor->only_as_found |= trial.as_found;
		if (!trial.bytes)
			doctor_find(doctor, true, "route", trial.source->name,
				    "check the links after it",
				    "its messages do not arrive in %s, so only polling can work",
				    trial.sink_used);
	} else {
		judge_trace(doctor, &trial, fed, verdict);
	}
	memcpy(verdict->sink, trial.sink_used, sizeof(verdict->sink));
	verdict->bytes = trial.bytes;
	verdict->instructions = trial.instructions;
	keep_capture(doctor, &trial, !verdict->works);
}

/* Returns a CPU whose trace works, or -1. */
static int try_cpus(struct doctor *doctor)
{
	const struct cst_component_desc *comp;
	int working = -1;
	cpu_set_t allowed;
	unsigned int i;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	topology_for_each(comp, i, doctor->topo) {
		if (comp->cpu < 0)
			continue;
		if (!pin_to_cpu(comp->cpu)) {
			doctor_find(
				doctor, false, "power", comp->name, NULL,
				"its CPU is offline or not ours to use, so it was not tried");
			continue;
		}
		try_source(doctor, i, comp->cpu);
		if (vec_last(&doctor->verdicts)->works)
			working = comp->cpu;
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
	return working;
}

static void try_triggers(struct doctor *doctor, int cpu)
{
	struct trial trial = { .cpu = cpu, .flags = CST_SESSION_CROSS_TRIGGER };
	const struct cst_property_desc *wire;
	unsigned int i;
	int end;

	for (i = 0; (wire = cst_topology_property(doctor->topo, i)); i++) {
		end = cst_topology_find(doctor->topo, wire->node);
		if ((wire->key == CST_PROPERTY_CTI_EVENT ||
		     wire->key == CST_PROPERTY_CTI_FLUSH) &&
		    doctor->checked[end])
			check_component(doctor, wire->component);
	}
	if (cpu < 0 || !topology_is_wired(doctor->topo, CST_PROPERTY_CTI_FLUSH))
		return;
	if (trial_trace(&trial, doctor->topo) &&
	    trial.err.cause != CST_CAUSE_UNSUPPORTED)
		doctor_find_error(doctor, &trial.err);
	free(trial.file.items);
}

/* Other probes may lie in a power domain that is off. */
static void try_usual_probes(struct doctor *doctor)
{
	struct board *board = board_of_machine();
	char *name,
		*list = copy_text(board_text(board, "board", "probes") ?: ""),
		*rest = list;
	int index;

	while ((name = strsep(&rest, " ,"))) {
		index = cst_topology_find(doctor->topo, name);
		if (index >= 0 &&
		    cst_topology_component(doctor->topo, index)->kind !=
			    CST_KIND_TI_DDR)
			try_source(doctor, index, -1);
	}
	free(list);
	board_free(board);
}

/* A session takes the first that works, so the others are no fault unless all are. */
static void check_counters(struct doctor *doctor)
{
	const struct cst_component_desc *comp;
	struct cst_check_args check;
	unsigned int i;

	topology_for_each(comp, i, doctor->topo) {
		if (!kind_is(comp->kind, ROLE_COUNTER) ||
		    cst_component_check(comp->name, &check, sizeof(check), NULL) ||
		    check.finding.cause)
			continue;
		check_component(doctor, i);
		return;
	}
	topology_for_each(comp, i, doctor->topo)
		if (kind_is(comp->kind, ROLE_COUNTER))
			check_component(doctor, i);
}

void doctor_examine(struct doctor *doctor)
{
	const struct cst_component_desc *comp;
	unsigned int i;
	int cpu;

	doctor->registers = must(json_object_new_object());
	check_counters(doctor);
	cpu = try_cpus(doctor);
	topology_for_each(comp, i, doctor->topo)
		if (comp->kind == CST_KIND_STM &&
		    topology_property(doctor->topo, i, CST_PROPERTY_STIMULUS))
			try_source(doctor, i, cpu);
	try_triggers(doctor, cpu);
	if (topology_probe_kind(doctor->topo))
		try_usual_probes(doctor);
	doctor_hear_witnesses(doctor);
	doctor_list_abilities(doctor);
	if (!doctor->verdicts.count)
		doctor_find(doctor, true, "description", NULL,
			    remedy_for(CST_CAUSE_NOT_FOUND),
			    "the topology has no source that can be tried");
}

void doctor_release(struct doctor *doctor)
{
	vec_for_each(finding, &doctor->findings) {
		vec_for_each(name, &finding->components)
			free((char *)*name);
		free(finding->components.items);
		free(finding->message);
	}
	free(doctor->findings.items);
	vec_for_each(ability, &doctor->abilities)
		free(ability->why_not);
	free(doctor->abilities.items);
	free(doctor->verdicts.items);
	free(doctor->capture.items);
	free(doctor->title);
	json_object_put(doctor->registers);
	cst_topology_free(doctor->topo);
}
