/* SPDX-License-Identifier: MIT */
/* perf.data, as tools/perf/Documentation/perf.data-file-format.txt in Linux has it. */
#ifndef CST_PERF_DATA_H
#define CST_PERF_DATA_H

#include <linux/perf_event.h>

#include "capture.h"

#define PERF_MAGIC "PERFILE2"

#define RECORD_FINISHED_ROUND 68
#define RECORD_AUXTRACE_INFO  70
#define RECORD_AUXTRACE	      71
#define RECORD_COMPRESSED     81
#define FEATURE_BUILD_ID      2
#define FEATURE_ARCH	      6
#define FEATURE_CMDLINE	      11
#define FEATURE_AUXTRACE      18
#define AUXTRACE_CS_ETM	      3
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

struct perf_file {
	struct capture *capture;
	const struct mapped *file;
	struct perf_header header;
	DECLARE_VEC(struct perf_record) records;
};

/* A field of a record's body; 0 past its end. */
uint64_t perf_field(const struct perf_record *record, size_t offset,
		    size_t bytes);
struct mapped perf_feature(const struct perf_file *perf, unsigned int feature);

/* perf-tasks.c: the processes, their mappings, and images without code yet. */
void perf_read_tasks(const struct perf_file *perf);
/* perf-trace.c */
int perf_read_trace(const struct perf_file *perf);

#endif /* CST_PERF_DATA_H */
