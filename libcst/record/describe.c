// SPDX-License-Identifier: MIT
#include <sched.h>

#include "registers.h"
#include "topology.h"
#include "describe.h"
#include "protocol.h"

#define ETMIDR		 0x1e4
#define ETMIDR_MAJOR_PTM 3

static enum protocol protocol_of(const struct cst_source_info *source)
{
	unsigned int i;

	if (source->kind == CST_KIND_ETM4)
		return PROTOCOL_ETM4;
	if (source->kind == CST_KIND_STM)
		return PROTOCOL_STM;
	for (i = 0; source->kind == CST_KIND_ETM3 && i < source->nr_regs; i++)
		if (source->regs[i].offset == ETMIDR)
			return (source->regs[i].value >> 8 & 0xf) ==
					       ETMIDR_MAJOR_PTM ?
				       PROTOCOL_PTM :
				       PROTOCOL_ETM3;
	return PROTOCOL_UNKNOWN;
}

static void describe_source(json_object *object,
			    const struct cst_source_info *source)
{
	put_text(object, "name", source->name);
	put_text(object, "protocol", protocol_name(protocol_of(source)));
	/* The widest instruction set that the decoder knows. */
	put_text(object, "core",
		 source->kind == CST_KIND_ETM3 ? "ARMv7-A" : "ARM-AA64");
	put_cpu(object, source->cpu);
	put_number(object, "first_trace_id", source->first_trace_id);
	put_number(object, "nr_trace_ids", source->nr_trace_ids);
	registers_to_json(put_object(object, "regs"), source->kind,
			  source->regs, source->nr_regs);
}

int record_describe(struct cst_session *session, json_object *description)
{
	json_object *sources = put_array(description, "sources");
	struct cst_source_info source;
	struct cst_session_info info;
	int ret = cst_session_get_info(session, &info, sizeof(info));
	unsigned int i;

	put_text(description, "sink", info.sink);
	put_number(description, "buffer_bytes", info.buffer_bytes);
	put_bool(description, "port", !info.buffer_bytes);
	for (i = 0; !ret && i < info.nr_sources; i++) {
		ret = cst_session_get_source(session, i, &source,
					     sizeof(source));
		describe_source(append_object(sources), &source);
	}
	return ret ? fail("cannot query the session: %s", strerror(-ret)) : 0;
}

int record_describe_newcomer(struct cst_session *session,
			     json_object *description, struct writer *writer,
			     const struct cst_record *record)
{
	int ret;

	if (record->type != CST_RECORD_SLICE ||
	    get_element(description, "sources", record->slice.source))
		return 0;
	ret = record_describe(session, description);
	writer_session(writer, description);
	return ret;
}

static bool is_traced(json_object *description, int cpu)
{
	json_object *source;
	size_t i;

	for (i = 0; (source = get_element(description, "sources", i)); i++)
		if (get_member(source, "cpu", json_type_int) &&
		    get_number(source, "cpu") == (uint64_t)cpu)
			return true;
	return false;
}

bool record_may_overflow(json_object *description)
{
	json_object *source, *regs;
	size_t i;

	if (!(get_number(description, "flags") & CST_SESSION_LOSSLESS))
		return false;
	for (i = 0; (source = get_element(description, "sources", i)); i++) {
		regs = get_member(source, "regs", json_type_object);
		if (get_member(source, "cpu", json_type_int) &&
		    !(get_number(regs, "TRCSTALLCTLR") & STALLCTLR_ISTALL))
			return true;
	}
	return false;
}

static void note_untraced(const struct cst_topology *topo, int cpu)
{
	const struct cst_component_desc *comp;
	unsigned int i;

	topology_for_each(comp, i, topo) {
		if (comp->cpu != cpu)
			continue;
		note("%s is left out, so CPU %d is not traced; \"cst doctor\" says why",
		     comp->name, cpu);
		return;
	}
	note("CPU %d has no trace unit", cpu);
}

void record_avoid_untraced_cpus(const struct cst_topology *topo,
				json_object *description, pid_t pid)
{
	bool narrowed = false;
	cpu_set_t cpus;
	int cpu;

	if (sched_getaffinity(pid, sizeof(cpus), &cpus))
		return;
	for (cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &cpus) || is_traced(description, cpu))
			continue;
		note_untraced(topo, cpu);
		CPU_CLR(cpu, &cpus);
		narrowed = true;
	}
	if (narrowed && !sched_setaffinity(pid, sizeof(cpus), &cpus))
		note("the program starts on the other CPUs");
}
