// SPDX-License-Identifier: MIT
/* The test capture: the command traces a loop of its own, and decodes it. */
#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "doctor.h"
#include "flow.h"
#include "tasks.h"
#include "topology.h"
#include "open.h"
#include "describe.h"

#define MAX_CAPTURE_BYTES (64 << 20)

#define PROBE_WINDOW_US 100

static __attribute__((noinline)) void rest(void)
{
	__asm__ volatile(".rept 28\n\tnop\n\t.endr");
}

/*
 * Short, so that its trace fits the smallest buffer. With a return every 32
 * instructions it makes less trace than most programs, which any link must carry.
 */
static __attribute__((noinline)) void exercise(void)
{
	unsigned int i;

	for (i = 0; i < TRIAL_INSTRUCTIONS / 50; i++) {
		rest();
		rest();
	}
}

static int exercise_session(struct trial *trial, struct cst_session *session)
{
	struct cst_markers *markers = NULL;
	struct cst_error *err = &trial->err;
	int ret;

	if (((trial->flags & CST_SESSION_MARKERS) &&
	     cst_markers_open(&markers, err)))
		return -1;
	ret = cst_session_start(session, err);
	if (!ret)
		ret = cst_session_resume(session, err);
	if (!ret) {
		if (markers)
			cst_mark(cst_markers_port(markers, 0, NULL), 1);
		exercise();
		ret = trial->flags & CST_SESSION_CROSS_TRIGGER ?
			      cst_session_trigger(session, err) :
			      cst_session_stop(session, err);
	}
	cst_markers_close(markers);
	return ret;
}

/* Only the command's own code is needed to follow the loop. */
static void write_own_code(struct writer *writer)
{
	struct code_store store = { writer };
	struct regions regions = regions_read(getpid());

	vec_for_each(region, &regions)
		if ((uintptr_t)exercise - region->start < region->bytes)
			tasks_write_mapping(&store, getpid(), 0, region);
	regions_release(&regions);
	writer_flush_tasks(writer);
	code_store_release(&store);
}

static int write_capture(const char *path, struct cst_session *session,
			 const struct cst_topology *topo)
{
	json_object *description =
		session_describe((char *[]){ (char *)"doctor", NULL }, topo);
	const struct cst_record *record;
	struct writer writer;
	int ret = record_describe(session, description);

	if (!ret)
		ret = writer_open(&writer, path);
	if (!ret) {
		writer_session(&writer, description);
		write_own_code(&writer);
		while ((record = cst_session_next(session)))
			writer_record(&writer, session, record);
		ret = writer_close(&writer);
	}
	json_object_put(description);
	return ret;
}

static void watch_time(struct flow *flow, const struct element *element,
		       const struct symbol *function)
{
	struct trial *trial = flow->context;

	if (element->type == ELEMENT_TIMESTAMP &&
	    flow->stretch->stream->source->cpu >= 0)
		trial->time_stands_still = !element->number;
}

static void read_capture(const char *path, struct trial *trial)
{
	static const struct observer observer = { .element = watch_time };
	struct capture *capture = capture_open(path, NULL);
	struct flow flow = { capture, NULL, &observer, trial };

	if (!capture)
		return;
	read_file(path, MAX_CAPTURE_BYTES, &trial->file);
	flow_run(&flow);
	vec_for_each(stream, &flow.streams.all)
		if ((*stream)->source)
			trial->bytes += (*stream)->bytes;
	vec_for_each(loss, &capture->losses)
		trial->overflowed |= loss->kind == LOSS_OVERFLOW;
	trial->instructions = flow.totals.instructions;
	trial->markers = flow.totals.stm_data_packets;
	flow_release(&flow);
	capture_free(capture);
}

static void decode_session(struct trial *trial, struct cst_session *session,
			   const struct cst_topology *topo)
{
	int fd = memfd_create("capture", MFD_CLOEXEC);
	char *path = format("/proc/self/fd/%d", fd);

	if (!write_capture(path, session, topo))
		read_capture(path, trial);
	free(path);
	close(fd);
}

static int open_session(struct trial *trial, struct cst_request *request,
			struct cst_session **session)
{
	struct cst_session_info info;
	int ret;

	if (trial->sink)
		cst_request_set_sink(request, trial->sink);
	ret = cst_session_open(session, request, &trial->err);
	cst_request_free(request);
	if (!ret && !cst_session_get_info(*session, &info, sizeof(info)))
		memcpy(trial->sink_used, info.sink, sizeof(info.sink));
	return ret;
}

static int open_trace(struct trial *trial, unsigned int flags,
		      struct cst_session **session)
{
	struct cst_request *request =
		must(cst_request_new(trial->flags | flags | CST_SESSION_USER |
				     CST_SESSION_PROCESS | CST_SESSION_PAUSED));

	cst_request_add_cpu(request, trial->cpu);
	return open_session(trial, request, session);
}

int trial_trace(struct trial *trial, const struct cst_topology *topo)
{
	struct cst_session *session = NULL;
	cpu_set_t before;
	int ret;

	if (trial->source && trial->source->kind == CST_KIND_STM)
		trial->flags |= CST_SESSION_MARKERS;
	sched_getaffinity(0, sizeof(before), &before);
	pin_to_cpu(trial->cpu);
	/* As a recording does, it goes without timestamps rather than fail. */
	ret = open_trace(trial, CST_SESSION_TIMESTAMPS, &session);
	if (ret)
		ret = open_trace(trial, 0, &session);
	if (!ret)
		ret = exercise_session(trial, session);
	if (!ret)
		decode_session(trial, session, topo);
	cst_session_close(session);
	sched_setaffinity(0, sizeof(before), &before);
	return ret ? -1 : 0;
}

static int open_probe(struct trial *trial, unsigned int flags,
		      struct cst_session **session)
{
	struct cst_request *request = must(cst_request_new_bus(CST_BUS_TRACED));
	struct cst_probe_desc desc = { .flags = flags,
				       .window_us = flags ? 0 :
							    PROBE_WINDOW_US };

	memcpy(desc.name, trial->source->name, sizeof(desc.name));
	cst_request_add_probe(request, &desc, sizeof(desc));
	return open_session(trial, request, session);
}

int trial_probe(struct trial *trial)
{
	struct cst_session *session = NULL;
	const struct cst_record *record;
	int ret = open_probe(trial, 0, &session);

	/* Then the STM's own words have to show that the route works. */
	trial->as_found = ret == -ENODATA;
	if (trial->as_found)
		ret = open_probe(trial, CST_PROBE_AS_FOUND, &session);
	if (!ret)
		ret = cst_session_start(session, &trial->err) ?:
			      cst_session_stop(session, &trial->err);
	while (!ret && (record = cst_session_next(session)))
		if (record->type == CST_RECORD_DATA)
			trial->bytes += record->data.bytes;
	cst_session_close(session);
	return ret ? -1 : 0;
}
