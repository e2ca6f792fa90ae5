// SPDX-License-Identifier: GPL-2.0-or-later
/* What a running CP Tracer 2 probe makes of transactions and windows. */
#include <inttypes.h>

#include "cpt2-probe.h"

#define READ_OPCODES  8
#define WRITE_OPCODES 7

#define MEMTYPE_WRITE_BACK 1
#define ALLOCATE_ALWAYS	   3
#define SDOMAIN_INNER	   1
#define CLSIZE_64_BYTES	   2

static const struct format *format_of(const struct probe *probe)
{
	return &cpt2_layout.formats[probe->mode];
}

static const u64 *counts_of(const struct probe *probe)
{
	return probe->m.counts + (format_of(probe)->fields - cpt2_counters);
}

static void log_window(const struct probe *probe)
{
	const struct format *format = format_of(probe);

	if (!monitor_log_window(&probe->m, format->name))
		return;
	fprintf(board.log, " timestamp=%" PRIu64, gtc_count(bus_now_ns));
	for (unsigned int i = 0; i < format->field_count; i++)
		fprintf(board.log, " %s=%" PRIu64, format->fields[i].name,
			counts_of(probe)[i]);
	fputc('\n', board.log);
}

void probe_stop(struct probe *probe)
{
	if (probe->m.window_cycles)
		log_window(probe);
	monitor_stop(&probe->m);
}

void probe_expire(struct monitor *m)
{
	struct probe *probe = (struct probe *)m;
	const struct format *format = format_of(probe);
	struct message message;

	log_window(probe);
	if (m->exporting) {
		message_start(&message, format);
		for (unsigned int i = 0; i < format->field_count; i++)
			message_set(&message, i,
				    monitor_limit(counts_of(probe)[i],
						  format->fields[i].bits));
		aggregator_send(m->c.collector, probe->master, &message);
	}
	monitor_next_window(m);
}

static bool matches(const struct probe *probe, const struct transaction *t)
{
	for (unsigned int i = 0; i < probe->filter_count; i++) {
		const struct filter *filter = &probe->filters[i];

		if ((t->signal[filter->signal] ^ filter->value) & filter->mask)
			return false;
	}
	return monitor_in_range(t->signal[ADDRESS], probe->low, probe->high) !=
	       probe->exclude;
}

static enum fate send_transaction(struct probe *probe,
				  const struct transaction *t)
{
	enum fate fate = monitor_queue(&probe->m);
	struct message message;

	if (fate == FATE_LOST)
		return fate;
	if (fate == FATE_OVERFLOW) {
		message_start(&message, &cpt2_layout.formats[CPT2_OVERFLOW]);
	} else {
		message_start(&message, format_of(probe));
		for (unsigned int i = 0; i < message.format->field_count; i++)
			message_set(&message, i, t->signal[i]);
	}
	aggregator_send(probe->m.c.collector, probe->master, &message);
	return fate;
}

static enum fate take(struct probe *probe, const struct transaction *t)
{
	struct monitor *m = &probe->m;

	if (probe->mode == CPT2_LATENCY)
		monitor_add(m, LATEN_TCOUNT, 1);
	if (!matches(probe, t))
		return FATE_FILTERED;
	if (probe->mode == CPT2_THROUGHPUT) {
		monitor_add(m, THRU_BYTES, t->signal[BYTECOUNT]);
		monitor_add(m, THRU_XCOUNT, 1);
	} else if (probe->mode == CPT2_LATENCY) {
		monitor_add(m, LATEN_XCOUNT, 1);
		monitor_raise(m, LATEN_MAXWAIT, t->signal[WAIT]);
		monitor_add(m, LATEN_TOTWAIT, t->signal[WAIT]);
		monitor_add(m, LATEN_CREDWAIT, t->signal[CREDIT]);
	} else if (probe->mode == CPT2_TRANSACTION && m->exporting) {
		return send_transaction(probe, t);
	}
	return FATE_MATCHED;
}

/* A bus has DIR or an opcode. The signal that it lacks is tied low. */
void probe_observe(struct monitor *m, struct transaction *t)
{
	t->signal[m->c.bus_type == BUS_VBUSM_C ? DIR : OPCODE] = 0;
	monitor_log_transaction(m, t, take((struct probe *)m, t));
}

/* Where the cores' route IDs are not known, they are J721S2's. */
void probe_from_cpu(struct transaction *t, const struct vboard_access *access)
{
	t->signal[ROUTEID] =
		access->cpu + (access->write ? 0 : board.read_route_id);
	t->signal[OPCODE] = access->write ? OPCODE_WRITE : OPCODE_READ;
	t->signal[PRIV] = access->privileged;
	t->signal[PABLE] = 1;
	t->signal[MEMTYPE] = MEMTYPE_WRITE_BACK;
	t->signal[INNER] = ALLOCATE_ALWAYS;
	t->signal[OUTER] = ALLOCATE_ALWAYS;
	t->signal[SDOMAIN] = SDOMAIN_INNER;
	t->signal[CLSIZE] = CLSIZE_64_BYTES;
}

/* Random traffic is mostly reads and writes; a quarter keeps any opcode. */
void probe_from_script(struct transaction *t, u64 given, u64 *noise)
{
	bool read = t->signal[DIR] == DIR_READ;

	if (given & 1ULL << OPCODE)
		return;
	if (noise && !(given & 1ULL << DIR) && !seed_below(noise, 4))
		return;
	t->signal[OPCODE] = read ? OPCODE_READ : OPCODE_WRITE;
	if (noise)
		t->signal[OPCODE] +=
			seed_below(noise, read ? READ_OPCODES : WRITE_OPCODES);
}
