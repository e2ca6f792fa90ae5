// SPDX-License-Identifier: MIT
/* One experiment at a time: setting the probes up, and sorting what they gave. */
#include <unistd.h>

#include "learn.h"
#include "signals.h"

#define SESSION_FLAGS (CST_BUS_TRACED | CST_BUS_ALSO_POLLED)
#define NR_TRACE_IDS  128
/* Some hundreds of messages say as much as a full buffer. */
#define MAX_TRACE_BYTES	   (16 << 10)
#define MAX_EVIDENCE_BYTES (2 << 10)

struct stream {
	struct lab *lab;
	unsigned int trace_id;
	struct cst_stp *stp;
};

struct harvest {
	struct lab *lab;
	struct bytes trace;
	struct stream streams[NR_TRACE_IDS];
};

static int describe_probes(struct lab *lab)
{
	int ret;

	vec_for_each(yield, &lab->yields) {
		ret = cst_session_get_probe(lab->session,
					    yield - lab->yields.items,
					    &yield->info, sizeof(yield->info));
		if (ret)
			return fail("cannot query the session: %s",
				    strerror(-ret));
	}
	return 0;
}

static int check_probes(const struct lab *lab)
{
	const struct cst_probe_info *first = &lab->yields.items[0].info;

	vec_for_each(yield, &lab->yields)
		if ((yield->info.bus_type == CST_BUS_VBUSMC) !=
		    (first->bus_type == CST_BUS_VBUSMC))
			return fail("%s and %s watch different kinds of bus; learn with probes of one kind",
				    first->name, yield->info.name);
	return 0;
}

int lab_open(struct lab *lab, const struct bus_setup *setup)
{
	struct cst_request *request;
	struct cst_error err;
	int ret;

	*lab = (struct lab){ .setup = setup, .signals = -1 };
	lab->evidence =
		must(open_memstream(&lab->evidence_text, &lab->evidence_bytes));
	if (memory_gather(&lab->memory))
		return -1;
	lab->signals = signals_open();
	if (lab->signals < 0)
		return -1;
	request = bus_setup_request(setup, &setup->desc, SESSION_FLAGS);
	cst_request_set_mode(request, CST_MODE_STOP_WHEN_FULL);
	ret = cst_session_open(&lab->session, request, &err);
	cst_request_free(request);
	if (ret)
		return bus_fail_driver(setup, &err);
	vec_extend(&lab->yields, setup->probes.count);
	return describe_probes(lab) ?: check_probes(lab);
}

void lab_close(struct lab *lab)
{
	cst_session_close(lab->session);
	vec_for_each(yield, &lab->yields) {
		free(yield->words.items);
		free(yield->samples.items);
	}
	free(lab->yields.items);
	if (lab->signals >= 0)
		close(lab->signals);
	memory_release(&lab->memory);
	fclose(lab->evidence);
	free(lab->evidence_text);
}

int lab_begin(struct lab *lab, const struct cst_probe_desc *desc)
{
	struct cst_request *request =
		bus_setup_request(lab->setup, desc, SESSION_FLAGS);
	struct cst_error err;
	int ret = cst_session_set_probes(lab->session, request, &err);

	if (!ret)
		ret = cst_session_start(lab->session, &err);
	cst_request_free(request);
	return ret ? bus_fail_driver(lab->setup, &err) : 0;
}

static void take_packet(const struct cst_stp_packet *packet, void *context)
{
	const struct stream *stream = context;
	bool is_gap = packet->type == CST_STP_GLOBAL_ERROR ||
		      packet->type == CST_STP_INVALID;

	vec_for_each(yield, &stream->lab->yields) {
		bool is_own = yield->info.id == packet->master;

		if (yield->info.trace_id != stream->trace_id)
			continue;
		if (is_gap || (is_own && packet->type == CST_STP_MASTER_ERROR))
			vec_push(&yield->words);
		else if (is_own && packet->type == CST_STP_DATA)
			*vec_push(&yield->words) = (struct word){
				packet->value, packet->channel, packet->bits,
				packet->flags & CST_STP_TIMESTAMPED
			};
	}
}

static void take_bytes(unsigned int trace_id, const uint8_t *data, size_t bytes,
		       void *context)
{
	struct harvest *harvest = context;
	struct stream *stream = &harvest->streams[trace_id];

	if (!stream->stp)
		*stream = (struct stream){ harvest->lab, trace_id,
					   must(cst_stp_new(take_packet,
							    stream)) };
	cst_stp_feed(stream->stp, data, bytes);
}

static void drain(struct harvest *harvest)
{
	struct lab *lab = harvest->lab;
	const struct cst_record *record;

	while ((record = cst_session_next(lab->session))) {
		if (record->type == CST_RECORD_SAMPLE)
			*vec_push(&lab->yields.items[record->sample.probe]
					   .samples) = record->sample;
		if (record->type == CST_RECORD_DATA)
			bytes_append(&harvest->trace,
				     cst_session_data(lab->session, record),
				     MIN(record->data.bytes,
					 MAX_TRACE_BYTES - harvest->trace.count));
	}
}

static void decode(struct harvest *harvest)
{
	struct cst_deformatter *frames =
		must(cst_deformatter_new(0, take_bytes, harvest));
	unsigned int i;

	cst_deformatter_feed(frames, harvest->trace.items, harvest->trace.count);
	cst_deformatter_free(frames);
	for (i = 0; i < NR_TRACE_IDS; i++) {
		/* A last packet that ends in 0xf is held back, as a sync might follow. */
		if (harvest->streams[i].stp)
			cst_stp_finish(harvest->streams[i].stp);
		cst_stp_free(harvest->streams[i].stp);
	}
}

static void keep_yield(FILE *out, const struct yield *yield)
{
	const struct cst_probe_info *info = &yield->info;
	unsigned int i;

	fprintf(out, "probe %s trace_id=%u master=%u", info->name,
		info->trace_id, info->id);
	for (i = 0; i < info->nr_regs; i++)
		fprintf(out, " %#x=%#" PRIx64, info->regs[i].offset,
			(uint64_t)info->regs[i].value);
	vec_for_each(sample, &yield->samples) {
		fprintf(out, "\nwindow %" PRIu64 " flags=%#x",
			(uint64_t)sample->window, sample->flags);
		for (i = 0; i < CST_NR_COUNTS; i++)
			fprintf(out, " %u", sample->counts[i]);
	}
	fputc('\n', out);
}

static void keep_evidence(const struct lab *lab, const struct bytes *trace)
{
	static const char digits[] = "0123456789abcdef";
	size_t i, count = MIN(trace->count, MAX_EVIDENCE_BYTES);
	char text[2 * MAX_EVIDENCE_BYTES];

	vec_for_each(yield, &lab->yields)
		keep_yield(lab->evidence, yield);
	for (i = 0; i < count; i++) {
		text[2 * i] = digits[trace->items[i] >> 4];
		text[2 * i + 1] = digits[trace->items[i] & 0xf];
	}
	fprintf(lab->evidence, "frames %.*s\n\n", (int)(2 * count),
		count ? text : "");
}

int lab_end(struct lab *lab)
{
	struct harvest harvest = { lab };
	struct cst_error err;

	if (cst_session_stop(lab->session, &err))
		return fail_driver(&err);
	if (signals_end_recording(lab->signals, NULL))
		return fail("interrupted; nothing is saved");
	if (describe_probes(lab))
		return -1;
	vec_for_each(yield, &lab->yields) {
		yield->words.count = 0;
		yield->samples.count = 0;
	}
	drain(&harvest);
	decode(&harvest);
	keep_evidence(lab, &harvest.trace);
	free(harvest.trace.items);
	return 0;
}

bool lab_saw_words(const struct lab *lab)
{
	vec_for_each(yield, &lab->yields)
		if (yield->words.count)
			return true;
	return false;
}
