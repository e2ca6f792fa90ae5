// SPDX-License-Identifier: GPL-2.0-or-later
/* What the CPUs do: the truth log, and the power that follows their states. */
#include <inttypes.h>

#include "board.h"
#include "ti/bus.h"
#include "ti/tisci.h"
#include "units/trace-unit.h"

static const char *const exception_names[] = {
	[VBOARD_SVC] = "svc",
	[VBOARD_TRAP] = "trap",
	[VBOARD_SERROR] = "serror",
	[VBOARD_INSTRUCTION_DEBUG] = "instruction-debug",
	[VBOARD_DATA_DEBUG] = "data-debug",
	[VBOARD_ALIGNMENT] = "alignment",
	[VBOARD_INSTRUCTION_FAULT] = "instruction-fault",
	[VBOARD_DATA_FAULT] = "data-fault",
	[VBOARD_IRQ] = "irq",
	[VBOARD_FIQ] = "fiq",
};

static const struct trace_unit_ops *unit(const struct cpu *cpu)
{
	return cpu->etm->model->trace_unit;
}

static bool is_followed(u32 thread)
{
	const struct settings *settings = &board.settings;

	return thread >= settings->log_from_thread &&
	       (!settings->log_thread || settings->log_thread == thread);
}

static bool is_counted(const struct vboard_event *event)
{
	return board.settings.count_branches && !event->from_el &&
	       (event->type == VBOARD_EVENT_DIRECT ||
		event->type == VBOARD_EVENT_INDIRECT) &&
	       is_followed(event->thread);
}

static bool is_logged(const struct vboard_event *event)
{
	const struct settings *settings = &board.settings;

	return board.log && settings->log &&
	       event->type != VBOARD_EVENT_NOT_TAKEN &&
	       event->type != VBOARD_EVENT_ISB &&
	       (!event->from_el || settings->log_kernel) &&
	       is_followed(event->thread);
}

static void log_event(unsigned int cpu, const struct vboard_event *event)
{
	if (event->type != VBOARD_EVENT_EXCEPTION) {
		fprintf(board.log, "B %u %u %u %" PRIx64 " %" PRIx64 "\n", cpu,
			event->thread, event->from_el, event->from, event->to);
		return;
	}
	fprintf(board.log, "E %u %u %u %s %" PRIx64, cpu, event->thread,
		event->from_el, exception_names[event->exception], event->from);
	if (event->exception == VBOARD_SVC)
		fprintf(board.log, " %" PRIu64, event->syscall);
	fputc('\n', board.log);
}

void cpu_update_watch(void)
{
	bool all =
		board.settings.count_branches ||
		(board.log && (board.settings.log || board.settings.log_calls));

	for (unsigned int i = 0; i < board.present_cpus; i++) {
		const struct cpu *cpu = &board.cpus[i];
		bool traced = cpu->etm && unit(cpu)->running(cpu->etm);

		vboard_host_watch(i, all || traced || !cpu->awake);
	}
}

static bool core_powered(const struct cpu *cpu)
{
	return cpu->awake || (board.settings.honor_pu && cpu->etm &&
			      unit(cpu)->requests_power(cpu->etm));
}

static bool feeds(unsigned int cpu, const struct component *c)
{
	if (c->cpu != NONE)
		return c->cpu == (int)cpu;
	return c->cluster == NONE || c->cluster == board.cpus[cpu].cluster;
}

bool power_available(const struct component *c)
{
	for (unsigned int cpu = 0; cpu < board.present_cpus; cpu++)
		if (feeds(cpu, c))
			return true;
	return false;
}

static bool has_power(const struct component *c)
{
	if (!tisci_powers(c))
		return false;
	if (c->cpu == NONE && c->cluster == NONE)
		return true;
	for (unsigned int cpu = 0; cpu < board.present_cpus; cpu++)
		if (feeds(cpu, c) && core_powered(&board.cpus[cpu]))
			return true;
	return false;
}

void power_update(void)
{
	for (struct component **c = board.components; *c; c++) {
		bool was_powered = (*c)->powered;

		(*c)->powered = has_power(*c);
		if (was_powered && !(*c)->powered) {
			(*c)->power_losses++;
			coresight_reset(*c);
		}
	}
	cpu_update_watch();
}

void vboard_cpu_event(unsigned int index, const struct vboard_event *event)
{
	struct cpu *cpu = &board.cpus[index];

	board.initiator = (struct vboard_initiator){ index, event->thread };
	if (!cpu->awake) {
		cpu->awake = true;
		power_update();
	}
	board.branches += is_counted(event);
	if (is_logged(event))
		log_event(index, event);
	if (board.log && board.settings.log_calls && is_followed(event->thread))
		calls_log(index, event);
	if (cpu->etm)
		unit(cpu)->event(cpu->etm, event);
	if (board.resume_wanted)
		board_resume();
}

void vboard_cpu_off(unsigned int index)
{
	struct cpu *cpu = &board.cpus[index];

	if (cpu->etm) {
		unit(cpu)->cpu_stops(cpu->etm);
		link_leave(cpu->etm);
	}
	cpu->awake = false;
	power_update();
}

bool vboard_cpu_suspend(unsigned int cpu)
{
	if (board.settings.power_down)
		vboard_cpu_off(cpu);
	return board.settings.power_down;
}

void vboard_gate(unsigned int line, bool open)
{
	if (open && board.shut_gates & BIT(line))
		return;
	board.shut_gates &= ~BIT(line);
	bus_advance();
	for (struct component **c = board.components; *c; c++) {
		if ((*c)->gate != (int)line || (*c)->clocked == open)
			continue;
		(*c)->clocked = open;
		if (open)
			continue;
		(*c)->power_losses++;
		if (board.settings.gate_resets)
			coresight_reset(*c);
	}
	bus_update();
}

/* Other gates open, as their lines are pulled up. */
void gates_reset(void)
{
	if (!board.gates_start_shut)
		return;
	for (unsigned int line = 0; line < VBOARD_GATES; line++)
		vboard_gate(line, false);
	board.shut_gates = BIT(VBOARD_GATES) - 1;
}
