// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Time on the buses. Nothing here runs by itself: before the guest can observe
 * anything, all that was due is played out in order. So the result depends on
 * the guest's clock alone, and not on when the host found time for it.
 */
#include <inttypes.h>

#include "bus.h"

enum cpu_traffic {
	CPU_TRAFFIC_NONE,
	CPU_TRAFFIC_ALL,
	CPU_TRAFFIC_USER,
};

u64 bus_now_ns;

/* Both lists end in NULL. */
static struct monitor *monitors[MAX_COMPONENTS + 1];
static struct monitor *running[MAX_COMPONENTS + 1];
static u64 due_ns = NEVER;
static u64 triggers_out[EMU_LINES];
static unsigned int pending_lines;

static const struct monitor_ops *ops(const struct monitor *m)
{
	return m->c.model->monitor;
}

/* Components take their reset state from the layout, so this comes first. */
void bus_add(struct component *c)
{
	struct monitor **m = monitors;

	if (!*m)
		c->model->monitor->layout->draw();
	while (*m)
		m++;
	*m = (struct monitor *)c;
}

const char *bus_draw_again(void)
{
	if (!monitors[0] || running[0])
		return "it takes a board whose probes are all stopped";
	ops(monitors[0])->layout->draw();
	return NULL;
}

static void plan(void)
{
	due_ns = traffic_due_ns();
	for (struct monitor **m = running; *m; m++)
		due_ns = MIN(due_ns, (*m)->due_ns);
}

const char *bus_pulse(unsigned int line)
{
	bool changed = false;

	if (!monitors[0] || !ops(monitors[0])->trigger || line >= EMU_LINES)
		return "the board has no such line";
	for (struct monitor **m = monitors; *m; m++)
		changed |= ops(*m)->trigger(*m, line);
	if (changed)
		bus_update();
	return NULL;
}

/* An erratum of the first KeyStone chips: these pulses start no tracer. */
void bus_trigger_out(unsigned int line)
{
	triggers_out[line]++;
	if (!board.settings.stp1)
		pending_lines |= BIT(line);
}

/* Not sooner, because a pulse changes the list of those that run. */
static void deliver_pulses(void)
{
	for (unsigned int line = 0; pending_lines; line++) {
		if (pending_lines & BIT(line))
			bus_pulse(line);
		pending_lines &= ~BIT(line);
	}
}

/* What happens as a window ends belongs to the next one. */
void bus_advance(void)
{
	u64 now_ns;

	if (!monitors[0])
		return;
	/* A fault can take back the rest of a block that was already counted. */
	now_ns = vboard_host_time_ns();
	now_ns = MAX(now_ns, bus_now_ns);
	while (due_ns <= now_ns) {
		bus_now_ns = due_ns;
		for (struct monitor **m = running; *m; m++)
			if ((*m)->due_ns <= bus_now_ns)
				ops(*m)->expire(*m);
		traffic_issue();
		deliver_pulses();
		plan();
	}
	bus_now_ns = now_ns;
}

void bus_update(void)
{
	struct monitor **last = running;
	bool sees_cpus = false;

	if (!monitors[0])
		return;
	traffic_skip();
	for (struct monitor **m = monitors; *m; m++) {
		ops(*m)->update(*m);
		if (!(*m)->running)
			continue;
		*last++ = *m;
		sees_cpus |= !!(*m)->c.ram_base;
	}
	*last = NULL;
	vboard_host_watch_bus(sees_cpus && board.settings.cpu_traffic);
	plan();
}

void vboard_cpu_access(const struct vboard_access *access)
{
	if (access->privileged && board.settings.cpu_traffic == CPU_TRAFFIC_USER)
		return;
	bus_advance();
	for (struct monitor **m = running; *m; m++) {
		/* The signals that are not set here stay 0; clearing them is slow. */
		static struct transaction t;

		t.signal[DIR] = access->write ? DIR_WRITE : DIR_READ;
		if (!(*m)->c.ram_base ||
		    !((*m)->c.cpu_directions & BIT(t.signal[DIR])))
			continue;
		t.signal[ADDRESS] = access->ram_offset +
				    (board.settings.ram_alias ?
					     (*m)->c.ram_base :
					     board.machine.ram_address);
		t.signal[BYTECOUNT] = access->bytes;
		t.signal[DTYPE] = DTYPE_CPU_DATA;
		t.signal[WAIT] = board.settings.cpu_wait;
		if (ops(*m)->from_cpu)
			ops(*m)->from_cpu(&t, access);
		ops(*m)->observe(*m, &t);
	}
	deliver_pulses();
}

const char *bus_query(const char *key, FILE *out)
{
	if (!monitors[0])
		return "no such query";
	if (!strcmp(key, "layout"))
		ops(monitors[0])->layout->print(out);
	else if (!strcmp(key, "time"))
		fprintf(out, "%" PRIu64 "\n", bus_now_ns);
	else if (!strcmp(key, "scripts"))
		fprintf(out, "%u\n", traffic_unfinished());
	else if (!strcmp(key, "emu0") || !strcmp(key, "emu1"))
		fprintf(out, "%" PRIu64 "\n", triggers_out[key[3] - '0']);
	else
		return "no such query";
	return NULL;
}
