/* SPDX-License-Identifier: MIT */
/* perf.data, as tools/perf/Documentation/perf.data-file-format.txt in Linux has it. */
#ifndef CST_PERF_DATA_H
#define CST_PERF_DATA_H

#include <linux/perf_event.h>

#include "capture.h"

#define PERF_MAGIC "PERFILE2"

#define RECORD_HARDWARE_ID    21
#define RECORD_ATTR	      64
#define RECORD_TRACING_DATA   66
#define RECORD_BUILD_ID	      67
#define RECORD_FINISHED_ROUND 68
#define RECORD_AUXTRACE_INFO  70
#define RECORD_AUXTRACE	      71
#define RECORD_COMPRESSED     81
#define RECORD_COMPRESSED2    83
#define FEATURE_BUILD_ID      2
#define FEATURE_ARCH	      6
#define FEATURE_CMDLINE	      11
#define FEATURE_AUXTRACE      18
#define AUXTRACE_CS_ETM	      3
#define AUX_FLAG_COLLISION    0x08
#define AUX_FLAG_UNFRAMED     0x100

#define MAGIC_ETM3 0x3030303030303030ULL
#define MAGIC_ETM4 0x4040404040404040ULL
#define MAGIC_ETE  0x5050505050505050ULL

struct perf_section {
	uint64_t offset;
	uint64_t bytes;
};

struct perf_header {
	char magic[8];
	uint64_t bytes;
	uint64_t attr_bytes;
	struct perf_section attrs;
	struct perf_section data;
	struct perf_section event_types;
	uint64_t features[4];
};

/* The trace follows it, and is not counted in the header's size. */
struct perf_auxtrace {
	struct perf_event_header header;
	uint64_t bytes;
	uint64_t offset;
	uint64_t reference;
	uint32_t index;
	uint32_t tid;
	uint32_t cpu;
	uint32_t reserved;
};

/* A CPU's registers in the order of its metadata, ended by NULL. The second is its ID. */
const char *const *perf_metadata_regs(uint64_t magic);

/* What follows a record: whose it is. -1 where the file does not say. */
struct perf_origin {
	uint32_t pid;
	uint32_t tid;
	uint32_t cpu;
	uint64_t time_ns;
};

struct perf_record {
	struct perf_event_header header;
	/* After the header. */
	const uint8_t *body;
	size_t bytes;
	struct perf_origin origin;
	/* Of an AUXTRACE record, as much as the file has. */
	struct mapped trace;
};

/* Which event a record is of, as its last word can tell. */
struct perf_event_id {
	uint64_t id;
	uint64_t sample_type;
};

struct perf_file {
	struct capture *capture;
	const struct mapped *file;
	struct perf_header header;
	/* That of the first event, and of the others in order of their IDs. */
	uint64_t sample_type;
	bool has_event;
	DECLARE_VEC(struct perf_event_id) event_ids;
	bool event_ids_sorted;
};

/* perf-records.c */
/* A field of a record's body; 0 past its end. */
uint64_t perf_field(const struct perf_record *record, size_t offset,
		    size_t bytes);
/* The part of the file that a section names; empty if it lies outside. */
struct mapped perf_section(const struct perf_file *perf,
			   const struct perf_section *section);
void perf_add_event(struct perf_file *perf, const uint8_t *attr,
		    struct mapped ids);
/* Passes on each record, which lasts for the call, in the order of the file. Says why if it fails. */
typedef void perf_record_fn(const struct perf_record *record, void *context);
int perf_visit_records(struct perf_file *perf, perf_record_fn *fn,
		       void *context);

/*
 * Each of the two readers is given every record, and keeps the little that it needs. Then it
 * fills the capture in, and is freed.
 */

/* perf-tasks.c: the processes, their mappings, and images without code yet. */
struct perf_tasks *perf_tasks_new(struct capture *capture);
void perf_tasks_take(struct perf_tasks *tasks, const struct perf_record *record);
void perf_tasks_finish(struct perf_tasks *tasks);
void perf_tasks_free(struct perf_tasks *tasks);

/* perf-trace.c: the sources and their buffers. It comes second. */
struct perf_trace *perf_trace_new(struct capture *capture);
void perf_trace_take(struct perf_trace *trace, const struct perf_record *record);
int perf_trace_finish(struct perf_trace *trace);
void perf_trace_free(struct perf_trace *trace);

/*
 * perf-kernel.c: gives the kernel's mappings their code. The kernel's own begins at the symbol
 * @anchor, which may be NULL, and has that symbol's address as its offset.
 */
void perf_place_kernel(struct capture *capture, const char *anchor);

#endif /* CST_PERF_DATA_H */
