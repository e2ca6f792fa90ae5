// SPDX-License-Identifier: MIT
/* From a perf.data file, perf's or simpleperf's, to its records. */
#include "partial.h"
#include "perf-data.h"
#include "readers.h"

/* The kernel's own records end in a sample's ID; the tools' do not. */
#define FIRST_TOOL_RECORD 64
#define MAX_RECORDS	  2000000

bool is_perf_data(const struct mapped *file)
{
	return file->bytes >= strlen(PERF_MAGIC) &&
	       !memcmp(file->data, PERF_MAGIC, strlen(PERF_MAGIC));
}

uint64_t perf_field(const struct perf_record *record, size_t offset,
		    size_t bytes)
{
	uint64_t value = 0;

	if (offset <= record->bytes && bytes <= record->bytes - offset)
		memcpy(&value, record->body + offset, bytes);
	return value;
}

/* The part of the file that a section names; empty if it lies outside. */
static struct mapped perf_section(const struct perf_file *perf,
				  const struct perf_section *section)
{
	const struct mapped *file = perf->file;

	if (section->offset > file->bytes)
		return (struct mapped){};
	return (struct mapped){ file->data + section->offset,
				MIN(section->bytes,
				    file->bytes - section->offset) };
}

/* Their sections are listed after the data, in the order of their bits. */
struct mapped perf_feature(const struct perf_file *perf, unsigned int feature)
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

/* Events can differ in this. The last word of a record then says which it is of. */
static uint64_t sample_type(const struct perf_file *perf,
			    const struct perf_record *record)
{
	struct mapped ids, attrs = perf_section(perf, &perf->header.attrs);
	uint64_t id = perf_field(record, record->bytes - sizeof(id), sizeof(id)),
		 type = 0;
	size_t at, stride = perf->header.attr_bytes;
	struct perf_event_attr attr = {};
	struct perf_section section;

	for (at = 0; stride <= attrs.bytes - at; at += stride) {
		memcpy(&attr, attrs.data + at, PERF_ATTR_SIZE_VER0);
		memcpy(&section, attrs.data + at + stride - sizeof(section),
		       sizeof(section));
		ids = perf_section(perf, &section);
		if (!at ||
		    ((attr.sample_type & PERF_SAMPLE_IDENTIFIER) && id &&
		     ids.bytes && memmem(ids.data, ids.bytes, &id, sizeof(id))))
			type = attr.sample_id_all ? attr.sample_type : 0;
	}
	return type;
}

static void read_origin(const struct perf_file *perf, struct perf_record *record)
{
	static const uint64_t from_the_end[] = {
		PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_CPU,  PERF_SAMPLE_STREAM_ID,
		PERF_SAMPLE_ID,		PERF_SAMPLE_TIME, PERF_SAMPLE_TID
	};
	uint64_t word, type = record->header.type < FIRST_TOOL_RECORD ?
				      sample_type(perf, record) :
				      0;
	struct perf_origin *origin = &record->origin;
	size_t i, at = record->bytes;

	*origin = (struct perf_origin){ -1, -1, -1 };
	for (i = 0; i < ARRAY_SIZE(from_the_end); i++) {
		if (!(type & from_the_end[i]))
			continue;
		at -= sizeof(word);
		word = perf_field(record, at, sizeof(word));
		if (from_the_end[i] == PERF_SAMPLE_CPU)
			origin->cpu = word;
		if (from_the_end[i] == PERF_SAMPLE_TIME)
			origin->time_ns = word;
		if (from_the_end[i] == PERF_SAMPLE_TID)
			*origin = (struct perf_origin){ word, word >> 32,
							origin->cpu,
							origin->time_ns };
	}
}

static int read_records(struct perf_file *perf)
{
	/* A recorder that was killed has not written the size. */
	struct perf_section section = { perf->header.data.offset,
					perf->header.data.bytes ?: UINT64_MAX };
	struct mapped data = perf_section(perf, &section);
	struct perf_record record;
	size_t at = 0;

	while (data.bytes - at >= sizeof(record.header)) {
		record = (struct perf_record){ .body = data.data + at +
						       sizeof(record.header) };
		memcpy(&record.header, data.data + at, sizeof(record.header));
		if (record.header.size < sizeof(record.header) ||
		    record.header.size > data.bytes - at)
			break;
		if (record.header.type == RECORD_COMPRESSED)
			return fail("%s is compressed; \"perf inject -i FILE -o PLAIN\" undoes that",
				    perf->capture->path);
		record.bytes = record.header.size - sizeof(record.header);
		at += record.header.size;
		if (record.header.type == RECORD_AUXTRACE)
			record.trace = (struct mapped){
				data.data + at,
				MIN(perf_field(&record, 0, 8), data.bytes - at)
			};
		at += record.trace.bytes;
		if (perf->records.count == MAX_RECORDS)
			return fail("%s has more than the limit of %d records",
				    perf->capture->path, MAX_RECORDS);
		read_origin(perf, &record);
		*vec_push(&perf->records) = record;
	}
	if (at != perf->header.data.bytes)
		*vec_push(&perf->capture->losses) =
			(struct loss){ LOSS_TRUNCATED, CST_AMOUNT_UNKNOWN,
				       .trace_id = -1,
				       .position = section.offset + at };
	return 0;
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

int perf_data_read(struct capture *capture, const struct mapped *file)
{
	struct perf_file perf = { capture, file };
	int ret;

	memcpy(&perf.header, file->data, MIN(file->bytes, sizeof(perf.header)));
	if (perf.header.bytes != sizeof(perf.header) ||
	    file->bytes < sizeof(perf.header) ||
	    perf.header.attr_bytes <
		    PERF_ATTR_SIZE_VER0 + sizeof(struct perf_section))
		return fail("%s is cut inside its header, or was written to a pipe; \"perf inject\" makes a file of that",
			    capture->path);
	ret = read_records(&perf);
	if (!ret) {
		read_command(&perf);
		perf_read_tasks(&perf);
		ret = perf_read_trace(&perf);
	}
	release(perf.records.items);
	return ret;
}
