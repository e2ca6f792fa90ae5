// SPDX-License-Identifier: MIT
/* The records of a perf.data, one after the other, whether or not they are compressed. */
#include <zstd.h>

#include "perf-data.h"

DEFINE_DROP(ZSTD_freeDStream)

/* The kernel's own records end in a sample's ID; the tools' do not. */
#define FIRST_TOOL_RECORD 64
/* Room for the longest record, after the part of one that the last chunk left. */
#define WINDOW_BYTES (256 << 10)
/* Real records shrink to no less than a hundredth. */
#define FREE_UNPACKED_BYTES (64ULL << 20)
#define MAX_UNPACKED_RATIO  1000

struct visit {
	struct perf_file *perf;
	perf_record_fn *fn;
	void *context;
	/* All compressed records are one stream, and a record in it can lie across two of them. */
	ZSTD_DStream *stream;
	ZSTD_outBuffer window;
	uint64_t unpacked_bytes;
};

uint64_t perf_field(const struct perf_record *record, size_t offset,
		    size_t bytes)
{
	uint64_t value = 0;

	if (offset <= record->bytes && bytes <= record->bytes - offset)
		memcpy(&value, record->body + offset, bytes);
	return value;
}

struct mapped perf_section(const struct perf_file *perf,
			   const struct perf_section *section)
{
	const struct mapped *file = perf->file;

	if (section->offset > file->bytes)
		return (struct mapped){};
	return (struct mapped){ file->data + section->offset,
				MIN(section->bytes,
				    file->bytes - section->offset) };
}

void perf_add_event(struct perf_file *perf, const uint8_t *from,
		    struct mapped ids)
{
	struct perf_event_attr attr = {};
	struct perf_event_id *event;
	size_t at;

	memcpy(&attr, from, PERF_ATTR_SIZE_VER0);
	if (!perf->has_event && attr.sample_id_all)
		perf->sample_type = attr.sample_type;
	perf->has_event = true;
	/* Sorting again for each would take for ever, and perf names its events first. */
	for (at = 0;
	     (attr.sample_type & PERF_SAMPLE_IDENTIFIER) &&
	     !perf->event_ids_sorted && ids.bytes - at >= sizeof(event->id) &&
	     perf->event_ids.count < perf->file->bytes / sizeof(event->id);
	     at += sizeof(event->id)) {
		event = vec_push(&perf->event_ids);
		memcpy(&event->id, ids.data + at, sizeof(event->id));
		event->sample_type = attr.sample_id_all ? attr.sample_type : 0;
	}
}

static int compare_ids(const void *a, const void *b)
{
	return COMPARE(((const struct perf_event_id *)a)->id,
		       ((const struct perf_event_id *)b)->id);
}

/* Events can differ in this. The last word of a record then says which it is of. */
static uint64_t sample_type(struct perf_file *perf,
			    const struct perf_record *record)
{
	uint64_t id = perf_field(record, record->bytes - sizeof(id), sizeof(id));
	size_t i;

	if (!perf->event_ids_sorted)
		vec_sort(&perf->event_ids, compare_ids);
	perf->event_ids_sorted = true;
	i = vec_search(event, &perf->event_ids, event->id < id);
	return id && i < perf->event_ids.count &&
			       perf->event_ids.items[i].id == id ?
		       perf->event_ids.items[i].sample_type :
		       perf->sample_type;
}

static void read_origin(struct perf_file *perf, struct perf_record *record)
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

/* Returns false unless all of a record lies at @at. */
static bool record_at(const struct mapped *data, size_t at,
		      struct perf_record *record)
{
	*record = (struct perf_record){};
	if (data->bytes - at < sizeof(record->header))
		return false;
	memcpy(&record->header, data->data + at, sizeof(record->header));
	record->body = data->data + at + sizeof(record->header);
	record->bytes = record->header.size - sizeof(record->header);
	return record->header.size >= sizeof(record->header) &&
	       record->header.size <= data->bytes - at;
}

/* A pipe has no header to list the events in, so each is a record: its attributes, then its IDs. */
static void pass_on(struct visit *visit, struct perf_record *record)
{
	uint64_t attr_bytes =
		perf_field(record, offsetof(struct perf_event_attr, size), 4);

	if (record->header.type == RECORD_ATTR &&
	    attr_bytes >= PERF_ATTR_SIZE_VER0 && attr_bytes <= record->bytes)
		perf_add_event(visit->perf, record->body,
			       (struct mapped){ record->body + attr_bytes,
						record->bytes - attr_bytes });
	read_origin(visit->perf, record);
	visit->fn(record, visit->context);
}

/* Returns false if the window begins with what is no record. */
static bool empty_window(struct visit *visit)
{
	struct mapped data = { visit->window.dst, visit->window.pos };
	struct perf_record record;
	size_t at;

	for (at = 0; record_at(&data, at, &record); at += record.header.size)
		pass_on(visit, &record);
	visit->window.pos -= at;
	memmove(visit->window.dst, data.data + at, visit->window.pos);
	return !record.body || record.header.size >= sizeof(record.header);
}

/* The second type is padded, and so begins with the length of its data. */
static int unpack(struct visit *visit, const struct perf_record *record)
{
	size_t before, skipped = record->header.type == RECORD_COMPRESSED2 ?
					 MIN(record->bytes, sizeof(uint64_t)) :
					 0;
	ZSTD_inBuffer in = { record->body + skipped, record->bytes - skipped };
	const char *path = visit->perf->capture->path;
	bool filled;

	if (skipped)
		in.size = MIN(in.size, perf_field(record, 0, 8));
	if (!visit->stream) {
		visit->stream = owned_by(ZSTD_freeDStream, ZSTD_createDStream());
		visit->window = (ZSTD_outBuffer){ owned(malloc(WINDOW_BYTES)),
						  WINDOW_BYTES };
	}
	do {
		before = visit->window.pos;
		if (ZSTD_isError(ZSTD_decompressStream(visit->stream,
						       &visit->window, &in)))
			return fail("%s: its compressed records are damaged",
				    path);
		filled = visit->window.pos == WINDOW_BYTES;
		visit->unpacked_bytes += visit->window.pos - before;
		if (visit->unpacked_bytes >
		    FREE_UNPACKED_BYTES +
			    MAX_UNPACKED_RATIO *
				    (uint64_t)visit->perf->file->bytes)
			return fail("%s unpacks to more than the limit, which is %d times its size",
				    path, MAX_UNPACKED_RATIO);
		if (!empty_window(visit))
			return fail("%s: its compressed records are damaged",
				    path);
	} while (filled || in.pos < in.size);
	return 0;
}

/* Two kinds of record are followed by data that their header does not count. */
static uint64_t bytes_after(const struct perf_record *record)
{
	if (record->header.type == RECORD_AUXTRACE)
		return perf_field(record, 0, 8);
	return record->header.type == RECORD_TRACING_DATA ?
		       perf_field(record, 0, 4) :
		       0;
}

int perf_visit_records(struct perf_file *perf, perf_record_fn *fn, void *context)
{
	/* A recorder that was killed has not written the size. */
	struct perf_section section = { perf->header.data.offset,
					perf->header.data.bytes ?: UINT64_MAX };
	struct mapped data = perf_section(perf, &section);
	struct visit visit = { perf, fn, context };
	size_t at = 0, forgotten = 0;
	struct perf_record record;
	bool cut = false;
	int ret = 0;

	while (!ret && record_at(&data, at, &record)) {
		at += record.header.size;
		cut = bytes_after(&record) > data.bytes - at;
		record.trace = (struct mapped){ data.data + at,
						MIN(bytes_after(&record),
						    data.bytes - at) };
		at += record.trace.bytes;
		if (record.header.type == RECORD_COMPRESSED ||
		    record.header.type == RECORD_COMPRESSED2)
			ret = unpack(&visit, &record);
		else
			pass_on(&visit, &record);
		if (at - forgotten >= FORGET_BYTES) {
			forget_pages(perf->file);
			forgotten = at;
		}
	}
	if (cut || visit.window.pos || at != perf->header.data.bytes)
		*vec_push(&perf->capture->losses) =
			(struct loss){ LOSS_TRUNCATED, CST_AMOUNT_UNKNOWN,
				       .trace_id = -1,
				       .position = section.offset + at };
	release_by(ZSTD_freeDStream, visit.stream);
	release(visit.window.dst);
	return ret;
}
