// SPDX-License-Identifier: MIT
/*
 * What a probe's registers count is inferred from their names. The DDR controller counts the
 * same bytes by other means, so on a chip that has both, each can check the other.
 */
#include <sys/mman.h>

#include "doctor.h"
#include "topology.h"

#define LOAD_BYTES (8 << 20)
#define WINDOW_US  1000
#define MAX_TRIES  3
/* The controller moves whole bursts, and the two begin and end up to a window apart. */
#define TOLERANCE 0.25

struct tally {
	uint64_t bytes;
	uint64_t windows;
	bool missed;
};

struct witnesses {
	struct cst_request *request;
	DECLARE_VEC(struct witness {
		const struct cst_component_desc *comp;
		uint64_t next_window;
	})
	all;
	/* Of the probes, and of the controllers. */
	struct tally tallies[2];
};

static void add_witness(struct witnesses *witnesses,
			const struct cst_component_desc *comp)
{
	struct cst_probe_desc desc = { .window_us = WINDOW_US,
				       .chosen.access = CST_ACCESS_WRITE };

	witnesses->request = witnesses->request ?: must(cst_request_new_bus(0));
	memcpy(desc.name, comp->name, sizeof(desc.name));
	cst_request_add_probe(witnesses->request, &desc, sizeof(desc));
	vec_push(&witnesses->all)->comp = comp;
}

static void take_sample(struct witnesses *witnesses,
			const struct cst_record_sample *sample)
{
	struct witness *witness = &witnesses->all.items[sample->probe];
	struct tally *tally =
		&witnesses->tallies[witness->comp->kind == CST_KIND_TI_DDR];

	tally->bytes += sample->counts[CST_THROUGHPUT_BYTES];
	tally->windows++;
	tally->missed |= sample->window != witness->next_window;
	witness->next_window = sample->window + 1;
}

static int count_writes(struct witnesses *witnesses, uint8_t *load,
			struct cst_error *err)
{
	const struct cst_record *record;
	struct cst_session *session = NULL;
	int ret = cst_session_open(&session, witnesses->request, err);
	size_t at;

	if (!ret)
		ret = cst_session_start(session, err);
	memset(witnesses->tallies, 0, sizeof(witnesses->tallies));
	vec_for_each(witness, &witnesses->all)
		witness->next_window = 0;
	for (at = 0; !ret && at < LOAD_BYTES; at += CACHE_LINE_BYTES) {
		memset(load + at, 1, CACHE_LINE_BYTES);
		evict_line(load + at);
	}
	ret = ret ?: cst_session_stop(session, err);
	while (!ret && (record = cst_session_next(session))) {
		if (record->type == CST_RECORD_SAMPLE)
			take_sample(witnesses, &record->sample);
		witnesses->tallies[0].missed |= record->type == CST_RECORD_LOSS;
	}
	cst_session_close(session);
	return ret;
}

static bool agree(const struct tally *tallies)
{
	return (double)MIN(tallies[0].bytes, tallies[1].bytes) >=
	       (1 - TOLERANCE) * (double)MAX(tallies[0].bytes, tallies[1].bytes);
}

static bool is_telling(const struct tally *tallies)
{
	return !tallies[0].missed && !tallies[1].missed &&
	       MAX(tallies[0].bytes, tallies[1].bytes) >= LOAD_BYTES / 2;
}

static void judge(struct doctor *doctor, const struct witnesses *witnesses)
{
	const struct tally *tallies = witnesses->tallies;

	if (!is_telling(tallies)) {
		doctor_find(
			doctor, false, "witness", NULL, NULL,
			"the probes could not be checked against the DDR controller: windows were missed, or neither saw the doctor's writes");
		return;
	}
	doctor->probe_bytes = tallies[0].bytes;
	doctor->controller_bytes = tallies[1].bytes;
	if (!agree(tallies))
		doctor_find(doctor, true, "witness", NULL,
			    "check \"burst\" in the board file against the width of the board's DDR; if that is right, please report this with --bundle",
			    "the DDR's probes counted %" PRIu64
			    " bytes of writes and its controller %" PRIu64
			    ", so the figures of one are wrong",
			    tallies[0].bytes, tallies[1].bytes);
}

static void give_verdicts(struct doctor *doctor,
			  const struct witnesses *witnesses, bool works)
{
	vec_for_each(witness, &witnesses->all)
		if (witness->comp->kind == CST_KIND_TI_DDR)
			*vec_push(&doctor->verdicts) = (struct verdict){
				witness->comp,
				.bytes = witnesses->tallies[1].bytes,
				.works = works
			};
}

/* Returns whether there are probes too. */
static bool gather(struct doctor *doctor, struct witnesses *witnesses)
{
	const struct cst_component_desc *comp;
	size_t controllers;
	unsigned int i;

	topology_for_each(comp, i, doctor->topo)
		if (comp->kind == CST_KIND_TI_DDR &&
		    topology_property(doctor->topo, i, CST_PROPERTY_BURST_BYTES) &&
		    doctor_check(doctor, i))
			add_witness(witnesses, comp);
	controllers = witnesses->all.count;
	vec_for_each(verdict, &doctor->verdicts)
		if (verdict->source->kind == CST_KIND_CPT2_PROBE &&
		    !verdict->works)
			return false;
	vec_for_each(verdict, &doctor->verdicts)
		if (controllers && verdict->source->kind == CST_KIND_CPT2_PROBE)
			add_witness(witnesses, verdict->source);
	return witnesses->all.count > controllers;
}

void doctor_hear_witnesses(struct doctor *doctor)
{
	struct witnesses witnesses = {};
	bool has_probes = gather(doctor, &witnesses);
	unsigned int tries = 0;
	struct cst_error err;
	uint8_t *load;
	int ret;

	if (!witnesses.all.count)
		return;
	load = mmap(NULL, LOAD_BYTES, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	must(load == MAP_FAILED ? NULL : load);
	do
		ret = count_writes(&witnesses, load, &err);
	while (!ret && has_probes && ++tries < MAX_TRIES &&
	       !(is_telling(witnesses.tallies) && agree(witnesses.tallies)));
	if (ret)
		doctor_find_error(doctor, &err);
	else if (has_probes)
		judge(doctor, &witnesses);
	give_verdicts(doctor, &witnesses, !ret && witnesses.tallies[1].windows);
	munmap(load, LOAD_BYTES);
	cst_request_free(witnesses.request);
	free(witnesses.all.items);
}
