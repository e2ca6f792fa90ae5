/* SPDX-License-Identifier: MIT */
/* "cst record", from its options to the capture. */
#ifndef CST_RECORD_H
#define CST_RECORD_H

#include <cst.h>

#include "bus-setup.h"
#include "jsonio.h"
#include "program.h"

/* Sync points and marks alone stay well below this. */
#define SURELY_NOT_EMPTY_BYTES 2048

struct filter_option {
	enum cst_filter_type type;
	char *text;
};

/* What happens when the buffer fills. */
enum record_mode {
	RECORD_DEFAULT,
	RECORD_LOSSLESS,
	RECORD_STREAM,
	RECORD_STOP_WHEN_FULL,
	RECORD_CIRCULAR,
};

/* Each is also the name of an option. */
extern const char *const record_mode_names[];

struct record_options {
	const char *output;
	const char *function;
	const char *sink;
	struct board_choice board;
	uint64_t buffer_bytes;
	/* From enum cst_session_flags. */
	unsigned int flags;
	enum record_mode mode;
	/* A process that runs already, in place of @argv. */
	pid_t pid;
	uint64_t duration_ns;
	unsigned int strobe_cycles;
	unsigned int strobe_windows;
	/* Of a flight recorder; 0 for none. @above is in bytes a second. */
	unsigned int snapshots;
	uint64_t above;
	bool recoverable;
	bool strict;
	bool trim_only;
	/* Without CST_SESSION_PROCESS: the CPUs, or none for all. */
	struct cpus cpus;
	DECLARE_VEC(struct filter_option) filters;
	/* Bus probes to poll meanwhile, if it has any. */
	struct bus_setup bus;
	bool has_bus_options;
	char **argv;
};

/* A request that is being made. */
struct record_builder {
	const struct record_options *options;
	struct program *program;
	struct cst_request *request;
	unsigned int flags;
	/* NULL if the driver is to choose. */
	const struct cst_component_desc *sink;
	bool stop_at_panic;
	json_object *filters;
	/* What every source offers, less what the filters have taken. */
	unsigned int features;
	unsigned int free_comparators;
};

/*
 * These say why if they fail. The first three add what a reader must know to
 * @description, which becomes the capture's session chunk.
 */
struct cst_session *record_open_session(const struct record_options *options,
					const struct cst_topology *topo,
					struct program *program,
					json_object *description);
int record_add_filters(struct record_builder *builder, json_object *description);
int record_describe(struct cst_session *session, json_object *description);
int record_run(const struct record_options *options,
	       struct cst_session *session, struct program *program,
	       json_object *description, uint64_t *trace_bytes);

bool record_has_filter(const struct record_options *options,
		       enum cst_filter_type type);

/* Names the CPUs that the session does not trace, and keeps process @pid off them. */
void record_avoid_untraced_cpus(const struct cst_topology *topo,
				json_object *description, pid_t pid);
/* Once the session is closed: if it traced nothing, says why, and fails on a fault. */
int record_check_empty(const struct record_options *options,
		       uint64_t trace_bytes);
/* Whether the recording was to be lossless, and has a trace unit that did not stall. */
bool record_may_overflow(json_object *description);
/* Looks for overflows in the capture, and says how many there were and what helps. */
void record_note_overflows(const struct record_options *options);
/* For --strict. An overflow shows only in the trace, so this decodes it. */
int record_check_whole(const char *path);

/* recover-show.c: prints the @last instructions of each CPU. */
int recover_show(const char *path, uint64_t last);

#endif /* CST_RECORD_H */
