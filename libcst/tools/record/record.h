/* SPDX-License-Identifier: MIT */
/* "cst record", from its options to the capture. */
#ifndef CST_RECORD_H
#define CST_RECORD_H

#include <cst.h>

#include "bus-setup.h"
#include "program.h"
#include "code.h"
#include "describe.h"

/* Sync points and marks alone stay well below this. */
#define SURELY_NOT_EMPTY_BYTES 2048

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
	const char *sink;
	struct board_choice board;
	uint64_t buffer_bytes;
	/* From enum cst_session_flags. */
	unsigned int flags;
	enum record_mode mode;
	/* A process that runs already, in place of @argv. */
	pid_t pid;
	uint64_t duration_ns;
	/* Unless it is 0, only slower calls are kept, up to @max_bytes of them. */
	uint64_t slower_than_ns;
	uint64_t max_bytes;
	unsigned int strobe_cycles;
	unsigned int strobe_windows;
	/* Of a flight recorder; 0 for none. @above is in bytes a second. */
	unsigned int snapshots;
	uint64_t above;
	bool recoverable;
	bool strict;
	bool few_timestamps;
	/* Without CST_SESSION_PROCESS: the CPUs, or none for all. */
	struct cpus cpus;
	/* Bus probes to poll meanwhile, if it has any. */
	struct bus_setup bus;
	bool has_bus_options;
	/* Empty with @pid, and for CPUs alone. */
	char **argv;
};

/* A request that is being made. */
struct record_builder {
	const struct record_options *options;
	struct record_places *places;
	struct program *program;
	struct cst_request *request;
	unsigned int flags;
	/* NULL if the driver is to choose. */
	const struct cst_component_desc *sink;
	bool stop_at_panic;
	/* What every source offers. */
	unsigned int features;
};

/*
 * These say why if they fail. They add what a reader must know to
 * @description, which becomes the capture's session chunk.
 */
struct cst_session *record_open_session(const struct record_options *options,
					const struct cst_topology *topo,
					struct record_places *places,
					struct program *program,
					json_object *description);
int record_add_filters(struct record_builder *builder, json_object *description);
int record_run(const struct record_options *options,
	       struct record_places *places, struct cst_session *session,
	       struct program *program, json_object *description,
	       uint64_t *trace_bytes);

/* @text must last. Ends the command on wrong usage. */
void wishes_add(struct wishes *wishes, enum mark_type type, const char *text);
/* Looks in the kernel, and in the program of process @pid, which may be 0. */
int record_places_find(struct record_places *places, unsigned int flags,
		       pid_t pid);
/* Fails if a place never appeared. @path is the finished capture. */
int record_places_conclude(const struct record_places *places, const char *path);
void record_places_release(struct record_places *places);

/* Once the session is closed: if it traced nothing, says why, and fails on a fault. */
int record_check_empty(const struct record_options *options,
		       uint64_t trace_bytes);
/* Looks for overflows in the capture, and says how many there were and what helps. */
void record_note_overflows(const struct record_options *options);
/* For --strict. An overflow shows only in the trace, so this decodes it. */
int record_check_whole(const char *path);

#endif /* CST_RECORD_H */
