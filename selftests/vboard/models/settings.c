// SPDX-License-Identifier: GPL-2.0-or-later
/* Settings and queries, as --set and vboardctl name them. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#include "board.h"
#include "ti/cpt1.h"
#include "ti/tisci.h"
#include "units/trace-unit.h"

struct number {
	const char *name;
	size_t offset;
	unsigned int max;
};

#define MAX_INSTRUCTION_NS 100
#define SETTING(member)	   offsetof(struct settings, member)

/* These are fixed once the board is built. */
static const struct number shaping_numbers[] = {
	{ "count-instructions", SETTING(count_instructions), 1 },
	{ "el2", SETTING(el2), 1 },
	{ "kpti", SETTING(kpti), 1 },
	{ "trfcr", SETTING(trfcr), 1 },
	{ "etm-sysreg", SETTING(etm_sysreg), 1 },
	{ "hide-context-ids", SETTING(hide_context_ids), 1 },
	{ "etm3", SETTING(etm3), 1 },
	{ "sink-bytes", SETTING(sink_bytes), 1 << 20 },
	{ "rom-hazard", SETTING(rom_hazard), 3 },
	{ "reboots", SETTING(reboots), INT_MAX },
	{ "layout-seed", SETTING(layout_seed), INT_MAX },
	{ "stp-version", SETTING(stp_version), 4 },
	{ "stp1", SETTING(stp1), 1 },
	{ "gtc-hz", SETTING(gtc_hz), NS_PER_SECOND },
	{},
};

static const struct number board_numbers[] = {
	{ "log", SETTING(log), 1 },
	{ "log-calls", SETTING(log_calls), 1 },
	{ "log-kernel", SETTING(log_kernel), 1 },
	{ "log-thread", SETTING(log_thread), INT_MAX },
	{ "log-from-thread", SETTING(log_from_thread), INT_MAX },
	{ "log-registers", SETTING(log_registers), 1 },
	{ "count-branches", SETTING(count_branches), 1 },
	{ "os-lock-faults", SETTING(os_lock_faults), 1 },
	{ "log-stimuli", SETTING(log_stimuli), 1 },
	{ "zero-context-ids", SETTING(zero_context_ids), 1 },
	{ "zero-timestamps", SETTING(zero_timestamps), 1 },
	{ "instruction-ns", SETTING(instruction_ns), MAX_INSTRUCTION_NS },
	{ "access-ns", SETTING(access_ns), 1000000 },
	{ "link-rate", SETTING(link_rate), INT_MAX },
	{ "dirty-bytes", SETTING(dirty_bytes), INT_MAX },
	{ "hasty-flush", SETTING(hasty_flush), 1 },
	{ "lazy-sync", SETTING(lazy_sync), 1 },
	{ "niden", SETTING(niden), 1 },
	{ "dbgen", SETTING(dbgen), 1 },
	{ "power-down", SETTING(power_down), 1 },
	{ "honor-pu", SETTING(honor_pu), 1 },
	{ "gate-resets", SETTING(gate_resets), 1 },
	{ "debug-reset", SETTING(debug_reset), 1 },
	{ "log-windows", SETTING(log_windows), 1 },
	{ "log-transactions", SETTING(log_transactions), 1 },
	{ "cpu-traffic", SETTING(cpu_traffic), 2 },
	{ "cpu-wait", SETTING(cpu_wait), INT_MAX },
	{ "stats-running", SETTING(stats_running), 1 },
	{ "stats-read-clears", SETTING(stats_read_clears), 1 },
	{ "stats-need-trace", SETTING(stats_need_trace), 1 },
	{ "stats-wrap", SETTING(stats_wrap), 1 },
	{ "stats-time", SETTING(stats_time), 4 },
	{ "window-plus-one", SETTING(window_plus_one), 1 },
	{ "open-bounds", SETTING(open_bounds), 3 },
	{ "sync-formula", SETTING(sync_formula), 2 },
	{ "sync-zero-bytes", SETTING(sync_zero_bytes), INT_MAX },
	{ "full-wraps", SETTING(full_wraps), 1 },
	{ "ram-alias", SETTING(ram_alias), 1 },
	{ "odd-messages", SETTING(odd_messages), 3 },
	{ "sync-requests", SETTING(sync_requests), 1 },
	{ "fifo-depth", SETTING(fifo_depth), INT_MAX },
	{ "drain-cycles", SETTING(drain_cycles), INT_MAX },
	{ "overflow-loses", SETTING(overflow_loses), INT_MAX },
	{ "debug-power", SETTING(debug_power), 1 },
	{ "tisci-refuses", SETTING(tisci_refuses), INT_MAX },
	{ "tisci-silent", SETTING(tisci_silent), 1 },
	{ "tracer-divider", SETTING(tracer_divider), 100 },
	{ "origins", SETTING(origins), 2 },
	{ "master-groups", SETTING(master_groups), 1 },
	{ "stp1-plus-one", SETTING(stp1_plus_one), 1 },
	{ "omit-off-counters", SETTING(omit_off_counters), 1 },
	{ "word-gap", SETTING(word_gap), INT_MAX },
	{ "preset-window", SETTING(preset_window), UINT_MAX },
	{ "preset-exports", SETTING(preset_exports), 31 },
	{},
};

static const struct number component_numbers[] = {
	{ "debugger", offsetof(struct component, debugger), 1 },
	{ "dead", offsetof(struct component, dead), 1 },
	{ "ignore-writes", offsetof(struct component, ignore_writes), 1 },
	{ "overflow", offsetof(struct component, overflow), INT_MAX },
	{ "slow-stops", offsetof(struct component, slow_stops), INT_MAX },
	{ "coherent-port", offsetof(struct component, coherent_port), 1 },
	{ "wrong-id", offsetof(struct component, wrong_id), 1 },
	{ "clock-hz", offsetof(struct component, clock_hz), INT_MAX },
	{ "bus-type", offsetof(struct component, bus_type), 3 },
	{},
};

static const struct number *look_up(const struct number *n, const char *name,
				    size_t length)
{
	for (; n->name; n++)
		if (strlen(n->name) == length && !memcmp(n->name, name, length))
			return n;
	return NULL;
}

bool settings_shapes_board(const char *assignment)
{
	return look_up(shaping_numbers, assignment, strcspn(assignment, "="));
}

static unsigned int *find_number(struct component *c, const char *name,
				 unsigned int *max)
{
	const struct number *n = c ? component_numbers : board_numbers;
	u8 *base = c ? (u8 *)c : (u8 *)&board.settings;

	if (!c && settings_shapes_board(name))
		n = shaping_numbers;
	n = look_up(n, name, strlen(name));
	if (!n)
		return NULL;
	*max = n->max;
	return (unsigned int *)(base + n->offset);
}

static const char *parse_number(const char *text, unsigned int max,
				unsigned int *result)
{
	unsigned long value;
	char *end;

	if (!strcmp(text, "on"))
		text = "1";
	else if (!strcmp(text, "off"))
		text = "0";
	errno = 0;
	value = strtoul(text, &end, 10);
	if (errno || end == text || *end || value > max)
		return max == 1 ? "the value must be 0 or 1" : "bad number";
	*result = value;
	return NULL;
}

struct component *settings_component(const char *name)
{
	for (struct component **c = board.components; *c; c++)
		if (!strcasecmp((*c)->region.name, name))
			return *c;
	return NULL;
}

/* Take "COMPONENT." off the front of a key, if it has that. */
static const char *find_component(char **key, struct component **found)
{
	*found = NULL;
	if (!strchr(*key, '.'))
		return NULL;
	*found = settings_component(strsep(key, "."));
	return *found ? NULL : "no such component";
}

static const char *set_stuck(struct component *c, char *value)
{
	const struct status_bit *bit = c->model->status_bits;
	const char *name = strsep(&value, ":");
	unsigned int level;

	if (!strcmp(name, "none")) {
		c->stuck = NULL;
		return NULL;
	}
	while (bit && bit->name && strcasecmp(bit->name, name))
		bit++;
	if (!bit || !bit->name)
		return "no such status bit";
	level = bit->waiting;
	if (value && parse_number(value, 1, &level))
		return "a bit sticks at 0 or 1";
	c->stuck = bit;
	c->stuck_value = level;
	return NULL;
}

/* In the order of their bits. Without a component it is for all trace units. */
static const char *set_lacks(struct component *only, char *list)
{
	static const char *const names[] = { "timestamps", "cycle-counts",
					     "return-stack", "broadcast",
					     "context-id" };
	u32 lacks = 0;

	if (only && !only->model->trace_unit)
		return "only a CPU's trace unit has options";
	while (list) {
		const char *name = strsep(&list, ",");
		size_t i = 0;

		while (i < ARRAY_SIZE(names) && strcmp(names[i], name))
			i++;
		if (i < ARRAY_SIZE(names))
			lacks |= BIT(i);
		else if (strcmp(name, "none"))
			return "no such option";
	}
	for (struct component **c = board.components; *c; c++)
		if (!only || only == *c)
			(*c)->lacks = lacks;
	return NULL;
}

/* Without a component it is for all ETMv4s. */
static const char *set_core(struct component *only, const char *name)
{
	const struct etm_core *core = etm_core_named(name);

	if (only && only->model != &etm_model)
		return "only an ETMv4 is that of a core";
	if (!core)
		return "no such core";
	for (struct component **c = board.components; *c; c++)
		if (!only || only == *c)
			(*c)->core = core;
	return NULL;
}

static const char *set_instruction_ns(const char *value)
{
	unsigned int ns;

	if (parse_number(value, MAX_INSTRUCTION_NS, &ns) || !ns)
		return "an instruction takes from 1 to 100 ns";
	if (!vboard_host_pace(ns))
		return "this board needs --set count-instructions=1";
	board.settings.instruction_ns = ns;
	return NULL;
}

/* As layout-seed does, but the wiring stays, so that one boot can try many seeds. */
static const char *set_message_seed(const char *value)
{
	unsigned int wiring = board.settings.layout_seed;
	const char *error =
		parse_number(value, INT_MAX, &board.settings.layout_seed);

	if (!error)
		error = bus_draw_again();
	board.settings.layout_seed = wiring;
	return error;
}

static const char *set_stale(struct component *c, const char *value)
{
	if (strcmp(value, "1"))
		return "the value must be 1";
	if (!c->powered)
		return "the component is off, and would keep nothing";
	coresight_reset(c);
	c->claim = CLAIM_SELF_HOSTED;
	c->stale = true;
	if (c->model->leave_running)
		c->model->leave_running(c);
	return NULL;
}

static const char *assign(struct component *c, const char *key, char *value)
{
	unsigned int max, *number = find_number(c, key, &max);

	if (c && !c->model->read)
		return "the component has no registers";
	if (c && !strcmp(key, "overflow") && !c->model->trace_unit &&
	    !c->model->monitor)
		return "only an ETM, a probe or a tracer overflows";
	if (c && !strcmp(key, "clock-hz") && !c->model->monitor)
		return "only a probe or a tracer has such a clock";
	if (c && !strcmp(key, "bus-type") && !c->model->monitor)
		return "only a probe or a tracer watches a bus";
	if (!c && settings_shapes_board(key) && board.components[0])
		return "only --set can change this";
	if (c && !strcmp(key, "wrong-id") &&
	    (c->model == &tracer_model || c->model == &stm_model))
		return "no ID is known for it";
	if (c && !strcmp(key, "slow-stops") && c->model != &etm_model)
		return "only an ETMv4 can be slow to stop";
	if (c && !strcmp(key, "coherent-port") && c->model != &etr_model)
		return "only an ETR writes to memory";
	if (number == &board.settings.instruction_ns)
		return set_instruction_ns(value);
	if (number)
		return parse_number(value, max, number);
	if (!c && !strcmp(key, "message-seed"))
		return set_message_seed(value);
	if (!strcmp(key, "core"))
		return set_core(c, value);
	if (!strcmp(key, "lacks"))
		return set_lacks(c, value);
	if (c && !strcmp(key, "stuck"))
		return set_stuck(c, value);
	if (c && (!strcmp(key, "stale") ||
		  (!strcmp(key, "preset") && c->model == &tracer_model)))
		return set_stale(c, value);
	return "no such setting";
}

const char *settings_set(char *assignment)
{
	char *key = strsep(&assignment, "=");
	struct component *c;
	const char *error;

	if (!assignment)
		return "expected KEY=VALUE";
	error = find_component(&key, &c) ?: assign(c, key, assignment);
	if (board.log)
		fflush(board.log);
	power_update();
	board_resume();
	return error;
}

static const char *print_count(FILE *out, u64 count)
{
	fprintf(out, "%" PRIu64 "\n", count);
	return NULL;
}

static const char *get_instructions(FILE *out)
{
	u64 count;

	if (!vboard_host_instructions(&count))
		return "this board needs --set count-instructions=1";
	return print_count(out, count);
}

static const char *get_of_board(const char *key, FILE *out)
{
	bool only_busy = !strcmp(key, "busy");

	if (!strcmp(key, "violations"))
		return print_count(out, board.violations);
	if (!strcmp(key, "boot"))
		return print_count(out, board.boot);
	if (!strcmp(key, "accesses"))
		return print_count(out, board.accesses);
	if (!strcmp(key, "branches"))
		return print_count(out, board.branches);
	if (!strcmp(key, "instructions"))
		return get_instructions(out);
	if (!strcmp(key, "tisci-requests"))
		return tisci_list_requests(out);
	if (!only_busy && strcmp(key, "components"))
		return bus_query(key, out);
	for (struct component **c = board.components; *c; c++)
		if (!only_busy || !coresight_idle(*c))
			fprintf(out, "%s\n", (*c)->region.name);
	return NULL;
}

static const char *get_of_component(struct component *c, const char *key,
				    FILE *out)
{
	if (!strcmp(key, "powered"))
		fprintf(out, "%d\n", c->powered && c->clocked);
	else if (!strcmp(key, "power-losses"))
		fprintf(out, "%u\n", c->power_losses);
	else if (!strcmp(key, "idle"))
		fprintf(out, "%d\n", coresight_idle(c));
	else if (!strcmp(key, "exports") && c->model == &tracer_model)
		fprintf(out, "%u\n",
			field(((struct tracer *)c)->registers[EXPORT_REGISTER],
			      EXPORT_SHIFT, EXPORT_BITS));
	else
		return "no such query";
	return NULL;
}

const char *settings_get(char *key, FILE *out)
{
	struct component *c;
	const char *error = find_component(&key, &c);
	unsigned int max, *number;

	if (error)
		return error;
	number = find_number(c, key, &max);
	if (!number)
		return c ? get_of_component(c, key, out) :
			   get_of_board(key, out);
	fprintf(out, "%u\n", *number);
	return NULL;
}
