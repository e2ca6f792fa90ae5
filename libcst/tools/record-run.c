// SPDX-License-Identifier: MIT
/* Running the program, and moving what the session gives into the capture. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "bus-record.h"
#include "flight.h"
#include "loss.h"
#include "record.h"
#include "signals.h"
#include "tasks.h"

/* Their places among the descriptors that are polled. */
#define POLL_SIGNALS 0
#define POLL_PROCESS 1

/* A bus's ring wakes its reader too seldom for a threshold. */
#define THRESHOLD_POLL_MS 1

struct recorder {
	const struct record_options *options;
	struct cst_session *session;
	/* That of the bus probes, or NULL. */
	struct cst_session *bus;
	struct program *program;
	json_object *description;
	struct writer writer;
	struct tasks tasks;
	/* Without a session unless the recording is circular. */
	struct flight flight;
	DECLARE_VEC(struct pollfd) polled;
	/* The kinds of loss that the user has been told of, as bits. */
	unsigned int losses_noted;
	bool failed;
	/* Readable once the sessions have been read to their end. */
	int done;
};

static void note_loss(struct recorder *recorder,
		      const struct cst_record_loss *record)
{
	enum loss_kind kind = loss_of_cause(record->cause);

	if (!(recorder->losses_noted & 1U << kind))
		note("loss (%s): %s", loss_name(kind), loss_meaning(kind));
	recorder->losses_noted |= 1U << kind;
}

/* A CPU that has come online brings a source that the capture has to describe. */
static void describe_newcomer(struct recorder *recorder, unsigned int source)
{
	if (get_element(recorder->description, "sources", source))
		return;
	if (record_describe(recorder->session, recorder->description))
		recorder->failed = true;
	writer_session(&recorder->writer, recorder->description);
}

static void take(struct recorder *recorder, struct cst_session *session,
		 const struct cst_record *record)
{
	if (record->type == CST_RECORD_SLICE)
		describe_newcomer(recorder, record->slice.source);
	if (session == recorder->flight.session)
		flight_take(&recorder->flight, record);
	else
		writer_record(&recorder->writer, session, record);
	if (record->type == CST_RECORD_LOSS)
		note_loss(recorder, &record->loss);
	if (session == recorder->bus &&
	    flight_see_bus(&recorder->flight, record))
		recorder->failed = true;
}

/* A stream may never run dry, so each round takes one segment at most. */
static bool drain_session(struct recorder *recorder, struct cst_session *session)
{
	const struct cst_record *record;

	while (session && (record = cst_session_next(session))) {
		take(recorder, session, record);
		if (record->type == CST_RECORD_DATA)
			return true;
	}
	return false;
}

/* Returns whether more may be waiting. */
static bool drain(struct recorder *recorder)
{
	bool more;

	drain_session(recorder, recorder->bus);
	more = drain_session(recorder, recorder->session);
	writer_flush(&recorder->writer);
	return more;
}

static void watch(struct recorder *recorder, int fd)
{
	*vec_push(&recorder->polled) = (struct pollfd){ fd, POLLIN, 0 };
}

static int watch_all(struct recorder *recorder)
{
	int fd = signals_open();

	if (fd < 0)
		return -1;
	watch(recorder, fd);
	watch(recorder, recorder->program->pidfd ?: -1);
	watch(recorder, recorder->flight.signals ?: -1);
	watch(recorder, cst_session_fd(recorder->session));
	if (recorder->bus)
		watch(recorder, cst_session_fd(recorder->bus));
	return 0;
}

/* Returns whether the program has ended, or the user has had enough. */
static bool await(struct recorder *recorder, int timeout_ms)
{
	struct program *program = recorder->program;
	struct pollfd *polled = recorder->polled.items;

	if (poll(polled, recorder->polled.count, timeout_ms) <= 0)
		return false;
	return polled[POLL_PROCESS].revents ||
	       (polled[POLL_SIGNALS].revents &&
		signals_end_recording(polled[POLL_SIGNALS].fd,
				      program->pidfd ? NULL : program));
}

static void steer_flight(struct recorder *recorder, bool drained)
{
	struct flight *flight = &recorder->flight;

	if (flight->session &&
	    ((drained && flight_go_on(flight)) || flight_see_signals(flight)))
		recorder->failed = true;
}

static int timeout_ms(const struct recorder *recorder, uint64_t end_ns)
{
	uint64_t left_ms = (end_ns - MIN(end_ns, now_ns())) / 1000000 + 1;

	return (int)MIN(left_ms, recorder->options->above ? THRESHOLD_POLL_MS :
							    INT32_MAX);
}

static bool must_stop(const struct recorder *recorder, uint64_t end_ns)
{
	return recorder->failed || recorder->writer.failed ||
	       now_ns() >= end_ns ||
	       (recorder->program->pidfd && flight_is_over(&recorder->flight));
}

static void follow_program(struct recorder *recorder)
{
	uint64_t duration_ns = recorder->options->duration_ns;
	uint64_t end_ns = duration_ns ? now_ns() + duration_ns : UINT64_MAX;
	bool more;

	do {
		more = drain(recorder);
		steer_flight(recorder, !more);
		if (must_stop(recorder, end_ns)) {
			note("the recording ends here; %s runs on",
			     recorder->program->name);
			return;
		}
	} while (!await(recorder, more ? 0 : timeout_ms(recorder, end_ns)));
}

/* After a reset there is no kernel of this boot to ask. */
static int write_kernel(struct recorder *recorder, bool beforehand)
{
	const struct record_options *options = recorder->options;

	if (!(options->flags & CST_SESSION_KERNEL) ||
	    beforehand != options->recoverable)
		return 0;
	return tasks_write_kernel(&recorder->writer, recorder->session);
}

static int begin(struct recorder *recorder)
{
	struct cst_error err;

	writer_session(&recorder->writer, recorder->description);
	if (recorder->options->flags & CST_SESSION_USER)
		tasks_write_present(&recorder->tasks, 0);
	if (write_kernel(recorder, true))
		return -1;
	if (recorder->options->recoverable)
		writer_make_durable(&recorder->writer);
	if (recorder->writer.failed)
		return -1;
	return cst_session_resume(recorder->session, &err) ? fail_driver(&err) :
							     0;
}

static void stop(struct recorder *recorder)
{
	struct cst_error err;

	if (cst_session_stop(recorder->session, &err))
		recorder->failed = fail_driver(&err);
	if (recorder->bus && cst_session_stop(recorder->bus, &err))
		recorder->failed = fail_driver(&err);
}

static void *read_sessions(void *context)
{
	struct recorder *recorder = context;

	follow_program(recorder);
	stop(recorder);
	eventfd_write(recorder->done, 1);
	return NULL;
}

/* Two threads, since a stream fills its ring in less time than a library takes to save. */
static int follow(struct recorder *recorder)
{
	pthread_t reader;
	int error;

	recorder->done = eventfd(0, EFD_CLOEXEC);
	if (recorder->done < 0)
		return fail("cannot make an event: %s", strerror(errno));
	if (program_release(recorder->program))
		return -1;
	error = pthread_create(&reader, NULL, read_sessions, recorder);
	if (error)
		return fail("cannot start a thread: %s", strerror(error));
	if (recorder->tasks.writer)
		tasks_follow(&recorder->tasks, recorder->done);
	return -pthread_join(reader, NULL);
}

/* The session runs. Whatever fails from here on, the capture is finished. */
static int capture(struct recorder *recorder)
{
	int ret = begin(recorder) ?: follow(recorder);

	if (ret)
		stop(recorder);
	/* After the code, so that a file which is cut within this can still be decoded. */
	while (drain(recorder))
		continue;
	/* A CPU that has been offline meanwhile no longer stalls. */
	if (write_kernel(recorder, false) || recorder->failed ||
	    record_describe(recorder->session, recorder->description))
		ret = -1;
	/* Without it nothing else can be read, so the file has it twice. */
	writer_session(&recorder->writer, recorder->description);
	return writer_close(&recorder->writer) ?: ret;
}

static int open_flight(struct recorder *recorder)
{
	const struct record_options *options = recorder->options;

	if (flight_open(&recorder->flight, recorder->session, &recorder->writer,
			options->snapshots ?: 1))
		return -1;
	return options->above ?
		       flight_watch_bus(&recorder->flight, recorder->bus,
					options->above) :
		       0;
}

static int open_bus(struct recorder *recorder)
{
	const struct bus_setup *setup = &recorder->options->bus;
	struct cst_request *request = bus_setup_request(setup, &setup->desc, 0);
	struct cst_error err;
	int ret = cst_session_open(&recorder->bus, request, &err);

	cst_request_free(request);
	return ret ? bus_fail_driver(setup, &err) :
		     bus_describe(setup, recorder->bus, recorder->description);
}

static int prepare(struct recorder *recorder)
{
	unsigned int flags = recorder->options->flags;
	pid_t pid = flags & CST_SESSION_PROCESS ? recorder->program->pid : -1;
	struct cst_error err;

	if ((flags & CST_SESSION_USER) &&
	    tasks_open(&recorder->tasks, pid, &recorder->writer))
		return -1;
	if (recorder->options->bus.probes.count && open_bus(recorder))
		return -1;
	if (get_bool(recorder->description, "circular") &&
	    !get_bool(recorder->description, "port") && open_flight(recorder))
		return -1;
	if (watch_all(recorder))
		return -1;
	if ((recorder->bus && cst_session_start(recorder->bus, &err)) ||
	    cst_session_start(recorder->session, &err))
		return fail_driver(&err);
	/* Only now is it settled which sources stall. */
	if (record_describe(recorder->session, recorder->description))
		return -1;
	/* Last, so that no other failure costs the file that was there. */
	return writer_open(&recorder->writer, recorder->options->output);
}

int record_run(const struct record_options *options,
	       struct cst_session *session, struct program *program,
	       json_object *description, uint64_t *trace_bytes)
{
	struct recorder recorder = { .options = options,
				     .session = session,
				     .program = program,
				     .description = description };
	int ret = prepare(&recorder) ?: capture(&recorder);

	*trace_bytes = recorder.writer.trace_bytes;
	if (!ret && get_bool(description, "port"))
		note("the trace went to the port; decode the receiver's dump with \"cst decode %s --trace DUMP\"",
		     options->output);
	else if (!ret)
		note("%" PRIu64 " bytes of trace are in %s",
		     recorder.writer.trace_bytes, options->output);
	if (recorder.polled.count)
		close(recorder.polled.items[POLL_SIGNALS].fd);
	if (recorder.done > 0)
		close(recorder.done);
	free(recorder.polled.items);
	cst_session_close(recorder.bus);
	flight_close(&recorder.flight);
	tasks_close(&recorder.tasks);
	if (!ret && options->strict && recorder.losses_noted)
		return fail("--strict allows no loss");
	return ret;
}
