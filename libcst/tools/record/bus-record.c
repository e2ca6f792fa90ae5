// SPDX-License-Identifier: MIT
#include <poll.h>
#include <unistd.h>

#include "bus-record.h"
#include "totals.h"
#include "cstfile.h"
#include "signals.h"
#include "topology.h"

/* So that a recorder that is killed loses no more than this. */
#define FLUSH_MS 500

struct recorder {
	const struct bus_recording *recording;
	struct cst_session *session;
	struct program *program;
	json_object *description;
	struct writer writer;
	int signals;
	bool to_port;
	bool full;
	bool unlatched;
	uint64_t samples;
};

static int choose_sink(struct recorder *recorder, struct cst_request *request)
{
	const struct bus_recording *recording = recorder->recording;
	const struct cst_topology *topo = recording->setup.topo;
	const struct cst_component_desc *sink;

	if (recording->sink) {
		sink = topology_find_sink(topo, recording->sink);
		if (!sink)
			return -1;
		cst_request_set_sink(request, sink->name);
		recorder->to_port = sink->kind == CST_KIND_TPIU;
	}
	if (recording->traced && !recording->circular && !recorder->to_port)
		cst_request_set_mode(request, CST_MODE_STOP_WHEN_FULL);
	return 0;
}

static int open_session(struct recorder *recorder)
{
	const struct bus_setup *setup = &recorder->recording->setup;
	struct cst_request *request =
		bus_setup_request(setup, &setup->desc,
				  recorder->recording->traced ? CST_BUS_TRACED :
								0);
	int ret = choose_sink(recorder, request);
	struct cst_error err;

	if (!ret && cst_session_open(&recorder->session, request, &err))
		ret = bus_fail_driver(setup, &err);
	cst_request_free(request);
	return ret;
}

int bus_describe(const struct bus_setup *setup, struct cst_session *session,
		 json_object *description)
{
	json_object *bus = put_object(description, "bus"),
		    *probes = put_array(bus, "probes");
	struct cst_session_info info;
	struct cst_probe_info probe;
	int ret = cst_session_get_info(session, &info, sizeof(info));
	json_object *object;
	unsigned int i;

	put_number(bus, "began_ns", now_ns());
	put_root(bus, "layout", json_object_get(setup->layout.entries));
	initiators_to_json(bus_setup_initiators(setup), bus);
	for (i = 0; !ret && i < info.nr_sources; i++) {
		ret = cst_session_get_probe(session, i, &probe, sizeof(probe));
		object = append_object(probes);
		bus_probe_to_json(object, &probe,
				  topology_divider(setup->topo, probe.name));
		put_bool(object, "ddr",
			 board_has_ddr_probe(setup->board, probe.name));
	}
	return ret ? fail("cannot query the session: %s", strerror(-ret)) : 0;
}

static int describe(struct recorder *recorder)
{
	const struct bus_recording *recording = recorder->recording;
	json_object *bus, *root = session_describe(recording->argv,
						   recording->setup.topo);
	struct cst_session_info info;

	recorder->description = root;
	if (bus_describe(&recording->setup, recorder->session, root) ||
	    cst_session_get_info(recorder->session, &info, sizeof(info)))
		return -1;
	bus = get_member(root, "bus", json_type_object);
	put_array(root, "sources");
	put_text(root, "sink", info.sink);
	put_number(root, "buffer_bytes", info.buffer_bytes);
	put_bool(root, "circular", recording->circular);
	put_bool(bus, "traced", recording->traced);
	put_bool(bus, "port", recorder->to_port);
	return 0;
}

static void take_loss(struct recorder *recorder,
		      const struct cst_record_loss *loss)
{
	const struct bus_setup *setup = &recorder->recording->setup;

	recorder->full |= loss->cause == CST_LOSS_FULL;
	if (loss->cause != CST_LOSS_UNLATCHED)
		return;
	recorder->unlatched = true;
	note("%s: %s", setup->probes.items[loss->probe],
	     loss_meaning(LOSS_UNLATCHED));
}

static void drain(struct recorder *recorder)
{
	const struct cst_record *record;

	while ((record = cst_session_next(recorder->session))) {
		writer_record(&recorder->writer, recorder->session, record);
		recorder->samples += record->type == CST_RECORD_SAMPLE;
		if (record->type == CST_RECORD_LOSS)
			take_loss(recorder, &record->loss);
	}
	writer_flush(&recorder->writer);
}

/* A program is waited for even when there is nothing more to record. */
static void follow(struct recorder *recorder)
{
	struct pollfd polled[] = { { recorder->signals, POLLIN },
				   { cst_session_fd(recorder->session),
				     POLLIN } };
	uint64_t duration_ns = recorder->recording->duration_ns, now;
	uint64_t end_ns = duration_ns ? now_ns() + duration_ns : UINT64_MAX;

	while ((now = now_ns()) < end_ns) {
		poll(polled, ARRAY_SIZE(polled),
		     (int)MIN((end_ns - now) / 1000000 + 1, FLUSH_MS));
		drain(recorder);
		if (signals_end_recording(recorder->signals, recorder->program) ||
		    (recorder->program ?
			     recorder->program->ended :
			     recorder->full || recorder->writer.failed))
			return;
	}
	if (recorder->program)
		note("the time is up; %s runs on", recorder->program->name);
}

/* The session runs. Whatever fails from here on, the capture is finished. */
static int capture(struct recorder *recorder)
{
	struct cst_error err;
	int ret = 0;

	writer_session(&recorder->writer, recorder->description);
	if (recorder->writer.failed)
		ret = -1;
	else if (recorder->program)
		ret = program_release(recorder->program);
	else if (!recorder->recording->duration_ns)
		note("recording until a signal; Ctrl-C ends it");
	if (!ret)
		follow(recorder);
	if (cst_session_stop(recorder->session, &err))
		ret = fail_driver(&err);
	drain(recorder);
	writer_session(&recorder->writer, recorder->description);
	return writer_close(&recorder->writer) ?: ret;
}

static int check_strict(const struct recorder *recorder)
{
	const char *output = recorder->recording->output;

	if (recorder->recording->strict &&
	    (recorder->to_port || is_special_file(output)))
		return fail(
			"--strict reads the capture back, so that must be in a buffer and a regular file; give it to \"cst bus report\" instead");
	return 0;
}

static int prepare(struct recorder *recorder)
{
	struct cst_error err;

	if (open_session(recorder) || check_strict(recorder) ||
	    describe(recorder) ||
	    (recorder->program &&
	     program_spawn(recorder->program, recorder->recording->argv)))
		return -1;
	recorder->signals = signals_open();
	if (recorder->signals < 0)
		return -1;
	if (cst_session_start(recorder->session, &err))
		return fail_driver(&err);
	signals_ignore_failed_writes();
	/* Last, so that no other failure costs the file that was there. */
	return writer_open(&recorder->writer, recorder->recording->output);
}

/* Bytes in the buffer do not show that any probe has sent a message, or lost none. */
static int read_back(const struct bus_recording *recording)
{
	struct bus_input *input =
		bus_input_open(recording->output, &(struct bus_hints){});
	int ret;

	if (!input)
		return -1;
	bus_totals_add_up(input);
	losses_note(&input->losses);
	ret = bus_totals_conclude(input);
	if (!ret && recording->strict)
		ret = losses_forbid(&input->losses);
	bus_input_free(input);
	return ret;
}

static int conclude(const struct recorder *recorder)
{
	const char *output = recorder->recording->output;

	if (recorder->to_port) {
		note("the trace went to the port; decode the receiver's dump with \"cst bus report DUMP --like %s\"",
		     output);
		return 0;
	}
	if (!recorder->recording->traced) {
		note("%" PRIu64 " %s in %s", recorder->samples,
		     recorder->samples == 1 ? "window is" : "windows are",
		     output);
		if (!recorder->samples && !recorder->unlatched)
			return fail(
				"no window was seen to end; with an unknown clock, idle ones are not");
		if (recorder->unlatched)
			return -1;
		return recorder->recording->strict ?
			       read_back(recorder->recording) :
			       0;
	}
	note("%" PRIu64 " bytes of trace are in %s",
	     recorder->writer.trace_bytes, output);
	/* The output may be a pipe or a device. */
	return is_regular_file(output) ? read_back(recorder->recording) : 0;
}

int bus_record(const struct bus_recording *recording)
{
	struct program program = {};
	struct recorder recorder = {
		.recording = recording,
		.program = recording->argv[0] ? &program : NULL,
		.signals = -1,
	};
	int ret = prepare(&recorder) ?: capture(&recorder);

	program_abandon(&program);
	cst_session_close(recorder.session);
	if (recorder.signals >= 0)
		close(recorder.signals);
	json_object_put(recorder.description);
	return ret ?: conclude(&recorder) ?: program.status;
}
