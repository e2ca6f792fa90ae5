/* SPDX-License-Identifier: MIT */
/* Finding out whether each source can be traced, and if not, why. */
#ifndef CST_DOCTOR_H
#define CST_DOCTOR_H

#include "board.h"
#include "jsonio.h"

struct finding {
	/* Otherwise it is a remark, and tracing works in spite of it. */
	bool fault;
	/* The step that found it, such as "power". */
	const char *check;
	/* All that it is true of; none if it concerns the whole machine. */
	DECLARE_VEC(const char *) components;
	char *message;
	const char *advice;
};

/* How a source fared. */
struct verdict {
	const struct cst_component_desc *source;
	/* Where its trace arrived; empty if it did not. */
	char sink[CST_NAME_LEN];
	uint64_t bytes;
	uint64_t instructions;
	bool works;
	/* Or else the component at fault, if another is. */
	char culprit[CST_NAME_LEN];
};

struct ability {
	const char *name;
	const char *what;
	/* NULL if it can be done. */
	char *why_not;
};

struct doctor {
	struct cst_topology *topo;
	/* Where the topology came from; NULL if it was in force. */
	char *title;
	/* The last of "module", "privilege" and "description" that passed. */
	unsigned int steps_passed;
	DECLARE_VEC(struct finding) findings;
	DECLARE_VEC(struct verdict) verdicts;
	DECLARE_VEC(struct ability) abilities;
	/* The layout lacks what sets a tracer up. */
	bool only_as_found;
	/* What each counted of the same writes; both 0 if they were not compared. */
	uint64_t probe_bytes;
	uint64_t controller_bytes;
	bool checked[CST_MAX_COMPONENTS];
	/* By component, as read by the checks. */
	json_object *registers;
	/* The first test capture that failed, or else the first of all. */
	struct bytes capture;
	bool capture_failed;
};

/* Examines the topology in force. Prints nothing. */
void doctor_examine(struct doctor *doctor);
void doctor_release(struct doctor *doctor);
bool doctor_found_fault(const struct doctor *doctor);

/* A component keeps its first finding. @component may be NULL. */
PRINTF(6)
void doctor_find(struct doctor *doctor, bool fault, const char *check,
		 const char *component, const char *advice, const char *fmt,
		 ...);
void doctor_find_error(struct doctor *doctor, const struct cst_error *err);
/* Checks one component alone, once. Returns whether it is sound. */
bool doctor_check(struct doctor *doctor, unsigned int index);

/* witness.c: tries the DDR controllers, and compares the DDR's probes with them. */
void doctor_hear_witnesses(struct doctor *doctor);
/* abilities.c: from the verdicts. */
void doctor_list_abilities(struct doctor *doctor);

/* capture.c */
struct trial {
	/* What to try: the source, from CPU @cpu, into @sink or the default. */
	const struct cst_component_desc *source;
	int cpu;
	const char *sink;
	unsigned int flags;

	struct cst_error err;
	char sink_used[CST_NAME_LEN];
	uint64_t bytes;
	uint64_t instructions;
	uint64_t markers;
	bool overflowed;
	bool time_stands_still;
	bool as_found;
	struct bytes file;
};

/* These return -1 if the driver refused. The first leaves @file to be freed. */
int trial_trace(struct trial *trial, const struct cst_topology *topo);
int trial_probe(struct trial *trial);
/* The least that a trial's own code executes. */
#define TRIAL_INSTRUCTIONS 4000

/* report.c */
void doctor_print(const struct doctor *doctor);
void doctor_note_faults(const struct doctor *doctor);
json_object *doctor_to_json(const struct doctor *doctor);
int doctor_write_bundle(const struct doctor *doctor, const char *path);

#endif /* CST_DOCTOR_H */
