// SPDX-License-Identifier: MIT
/* From a perf.data file, perf's or simpleperf's, to a capture. */
#include "partial.h"
#include "perf-data.h"
#include "readers.h"

bool is_perf_data(const struct mapped *file)
{
	return file->bytes >= strlen(PERF_MAGIC) &&
	       !memcmp(file->data, PERF_MAGIC, strlen(PERF_MAGIC));
}

/* Their sections are listed after the data, in the order of their bits. */
static struct mapped perf_feature(const struct perf_file *perf,
				  unsigned int feature)
{
	const struct perf_header *header = &perf->header;
	uint64_t before = __builtin_popcountll(header->features[0] &
					       ((1ULL << feature) - 1));
	struct perf_section section = { header->data.offset + header->data.bytes +
						before * sizeof(section),
					sizeof(section) };
	struct mapped entry = perf_section(perf, &section);

	if (!(header->features[0] >> feature & 1) ||
	    entry.bytes < sizeof(section))
		return (struct mapped){};
	memcpy(&section, entry.data, sizeof(section));
	return perf_section(perf, &section);
}

/* cst's own export has a sentence as its first argument, after their count and its length. */
static void read_command(const struct perf_file *perf)
{
	struct mapped command = perf_feature(perf, FEATURE_CMDLINE);
	const size_t at = 2 * sizeof(uint32_t);

	if (command.bytes > at)
		partial_adopt(perf->capture, (const char *)command.data + at,
			      command.bytes - at);
}

struct readers {
	struct perf_tasks *tasks;
	struct perf_trace *trace;
};

static void take_record(const struct perf_record *record, void *context)
{
	const struct readers *readers = context;

	perf_tasks_take(readers->tasks, record);
	perf_trace_take(readers->trace, record);
}

/* The entries of this feature are records like those that a pipe has, but for their type. */
static void read_build_ids(const struct perf_file *perf,
			   struct perf_tasks *tasks)
{
	struct mapped list = perf_feature(perf, FEATURE_BUILD_ID);
	struct perf_record entry = {};
	size_t at;

	for (at = 0; list.bytes - at >= sizeof(entry.header);
	     at += entry.header.size) {
		memcpy(&entry.header, list.data + at, sizeof(entry.header));
		if (entry.header.size <= sizeof(entry.header) ||
		    entry.header.size > list.bytes - at)
			return;
		entry.header.type = RECORD_BUILD_ID;
		entry.body = list.data + at + sizeof(entry.header);
		entry.bytes = entry.header.size - sizeof(entry.header);
		perf_tasks_take(tasks, &entry);
	}
}

/* Each has its attributes, and then the section of its IDs. */
static void read_events(struct perf_file *perf)
{
	struct mapped attrs = perf_section(perf, &perf->header.attrs);
	size_t at, stride = perf->header.attr_bytes;
	struct perf_section ids;

	for (at = 0; stride <= attrs.bytes - at; at += stride) {
		memcpy(&ids, attrs.data + at + stride - sizeof(ids),
		       sizeof(ids));
		perf_add_event(perf, attrs.data + at, perf_section(perf, &ids));
	}
}

/* What was written to a pipe has only the magic and the header's size, and then records. */
static int read_header(struct perf_file *perf)
{
	const size_t pipe_bytes = offsetof(struct perf_header, attr_bytes);
	struct perf_header *header = &perf->header;
	size_t bytes = perf->file->bytes;

	memcpy(header, perf->file->data, MIN(bytes, sizeof(*header)));
	if (header->bytes == pipe_bytes && bytes >= pipe_bytes) {
		*header = (struct perf_header){ .data = { pipe_bytes,
							  bytes - pipe_bytes } };
		return 0;
	}
	if (header->bytes != sizeof(*header) || bytes < sizeof(*header) ||
	    header->attr_bytes <
		    PERF_ATTR_SIZE_VER0 + sizeof(struct perf_section))
		return fail("%s is a perf.data whose header is cut or damaged",
			    perf->capture->path);
	read_events(perf);
	return 0;
}

int perf_data_read(struct capture *capture, const struct mapped *file)
{
	struct readers readers = { perf_tasks_new(capture),
				   perf_trace_new(capture) };
	struct perf_file perf = { capture, file };
	int ret = read_header(&perf);

	if (!ret)
		ret = perf_visit_records(&perf, take_record, &readers);
	if (!ret) {
		read_command(&perf);
		read_build_ids(&perf, readers.tasks);
		perf_tasks_finish(readers.tasks);
		ret = perf_trace_finish(readers.trace);
	}
	perf_tasks_free(readers.tasks);
	perf_trace_free(readers.trace);
	release(perf.event_ids.items);
	return ret;
}
