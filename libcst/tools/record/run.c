// SPDX-License-Identifier: MIT
/* Running the program, and moving what the session gives into the capture. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "bus-record.h"
#include "death.h"
#include "flight.h"
#include "loss.h"
#include "print.h"
#include "record.h"
#include "sieve.h"
#include "signals.h"

/* Their places among the descriptors that are polled. */
#define POLL_SIGNALS 0
#define POLL_CODE    1

/* A bus's ring wakes its reader too seldom for a threshold. */
#define THRESHOLD_POLL_MS 1
/* The shortest window that polling sees whole, to tell functions apart best. */
#define FUNCTION_WINDOW_US 400
/* If the program's children go on for longer than this without it, the user is told. */
#define ORPHANS_MS 1000

struct recorder {
	const struct record_options *options;
	struct record_places *places;
	struct cst_session *session;
	/* That of the bus probes, or NULL. */
	struct cst_session *bus;
	/* Without a PID if only CPUs are traced. */
	struct program *program;
	json_object *description;
	struct writer writer;
	struct record_code code;
	/* Without a session unless the recording is circular. */
	struct flight flight;
	/* NULL unless only slow calls are kept. */
	struct sieve *sieve;
	DECLARE_VEC(struct pollfd) polled;
	/* The kinds of loss that the user has been told of, as bits. */
	unsigned int losses_noted;
	bool failed;
	bool has_crash;
	/* No followed thread is left. */
	bool all_ended;
	/* When to say that the program's children go on; or 0. */
	uint64_t orphans_ns;
	/* Readable once the sessions have been read to their end. */
	int done;
	/* For the thread that reads them, and whether that ran out of memory. */
	struct surroundings surroundings;
	bool starved;
};

static void note_loss(struct recorder *recorder, enum loss_kind kind)
{
	char *meaning;

	if (recorder->losses_noted & 1U << kind)
		return;
	meaning = loss_explain(kind, loss_filling(recorder->description));
	note("loss (%s): %s", loss_name(kind), meaning);
	free(meaning);
	recorder->losses_noted |= 1U << kind;
}

static void take(struct recorder *recorder, struct cst_session *session,
		 const struct cst_record *record)
{
	if (record_describe_newcomer(recorder->session, recorder->description,
				     &recorder->writer, record))
		recorder->failed = true;
	if (session == recorder->flight.session)
		flight_take(&recorder->flight, record);
	else if (recorder->sieve)
		recorder->failed = recorder->failed ||
				   sieve_take(recorder->sieve, session, record);
	else
		writer_record(&recorder->writer, session, record);
	recorder->has_crash |= record->type == CST_RECORD_DEATH &&
			       signal_is_crash(record->death.signal);
	if (record->type == CST_RECORD_LOSS)
		note_loss(recorder, loss_of_cause(record->loss.cause));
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
	watch(recorder, recorder->code.over);
	watch(recorder, recorder->flight.signals ?: -1);
	watch(recorder, cst_session_fd(recorder->session));
	if (recorder->bus)
		watch(recorder, cst_session_fd(recorder->bus));
	return 0;
}

/* Returns whether the user has had enough. */
static bool await(struct recorder *recorder, int timeout_ms)
{
	struct program *program = recorder->program;
	struct pollfd *polled = recorder->polled.items;
	eventfd_t news;

	if (poll(polled, recorder->polled.count, timeout_ms) <= 0)
		return false;
	if (polled[POLL_CODE].revents &&
	    !eventfd_read(polled[POLL_CODE].fd, &news)) {
		recorder->failed |= news >= RECORD_CODE_FAILED;
		recorder->all_ended = news < RECORD_CODE_FAILED;
	}
	return polled[POLL_SIGNALS].revents &&
	       signals_end_recording(polled[POLL_SIGNALS].fd,
				     recorder->options->argv[0] ? program :
								  NULL);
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
	uint64_t next_ns = MIN(end_ns, recorder->orphans_ns ?: UINT64_MAX);
	uint64_t left_ms = (next_ns - MIN(next_ns, now_ns())) / 1000000 + 1;

	return (int)MIN(left_ms, recorder->options->above ? THRESHOLD_POLL_MS :
							    INT32_MAX);
}

static bool sink_has_stopped(const struct recorder *recorder)
{
	return flight_is_over(&recorder->flight) ||
	       (recorder->losses_noted & 1U << LOSS_FULL);
}

/* A program that cst has started is waited for in any case, as its status is wanted. */
static bool is_finished(const struct recorder *recorder)
{
	const struct record_options *options = recorder->options;

	if (options->argv[0] && !recorder->program->ended)
		return false;
	return recorder->all_ended || sink_has_stopped(recorder) ||
	       (options->argv[0] && !(options->flags & CST_SESSION_PROCESS));
}

static void mind_orphans(struct recorder *recorder)
{
	if (recorder->program->ended && !recorder->orphans_ns)
		recorder->orphans_ns = now_ns() + ORPHANS_MS * 1000000ULL;
	if (!recorder->orphans_ns || now_ns() < recorder->orphans_ns)
		return;
	note("%s has ended, and what it started is still being traced; Ctrl-C twice ends the recording",
	     recorder->program->name);
	recorder->orphans_ns = UINT64_MAX;
}

static void follow_program(struct recorder *recorder)
{
	uint64_t duration_ns = recorder->options->duration_ns;
	uint64_t end_ns = duration_ns ? now_ns() + duration_ns : UINT64_MAX;
	const struct program *program = recorder->program;
	bool more;

	if (!program->pid && !duration_ns)
		note("recording until a signal; Ctrl-C ends it");
	do {
		more = drain(recorder);
		steer_flight(recorder, !more);
		if (is_finished(recorder) || recorder->failed ||
		    recorder->writer.failed || now_ns() >= end_ns)
			break;
		mind_orphans(recorder);
	} while (!await(recorder, more ? 0 : timeout_ms(recorder, end_ns)));
	if (program->pid && !program->ended && !recorder->all_ended)
		note("the recording ends here; %s runs on", program->name);
}

/* Saving code moves many times its size through memory, so the probes wait for it. */
static int begin_bus(struct recorder *recorder)
{
	struct cst_error err;

	if (recorder->program->held)
		code_store_ahead(&recorder->code.store, recorder->program->pid);
	put_number(get_member(recorder->description, "bus", json_type_object),
		   "began_ns", now_ns());
	writer_session(&recorder->writer, recorder->description);
	return cst_session_resume(recorder->bus, &err) ? fail_driver(&err) : 0;
}

static int begin(struct recorder *recorder)
{
	struct cst_error err;

	if (recorder->options->slower_than_ns) {
		recorder->sieve = sieve_open(recorder->options,
					     &recorder->writer,
					     recorder->description);
		if (!recorder->sieve)
			return -1;
	}
	writer_session(&recorder->writer, recorder->description);
	if (record_code_begin(&recorder->code, recorder->places,
			      recorder->session))
		return -1;
	if (recorder->bus && begin_bus(recorder))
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

static void read_sessions(void *context)
{
	struct recorder *recorder = context;

	follow_program(recorder);
	stop(recorder);
}

static void *run_reader(void *context)
{
	struct recorder *recorder = context;

	if (!guard_call(recorder->surroundings, read_sessions, recorder))
		recorder->starved = true;
	eventfd_write(recorder->done, 1);
	return NULL;
}

/* Two threads, since other processes fill the ring while one waits for its code to be saved. */
static int follow(struct recorder *recorder)
{
	pthread_t reader;
	int error;

	recorder->done = eventfd(0, EFD_CLOEXEC);
	if (recorder->done < 0)
		return fail("cannot make an event: %s", strerror(errno));
	if (program_release(recorder->program))
		return -1;
	recorder->surroundings = guard_surroundings();
	error = pthread_create(&reader, NULL, run_reader, recorder);
	if (error)
		return fail("cannot start a thread: %s", strerror(error));
	record_code_follow(&recorder->code, recorder->done);
	pthread_join(reader, NULL);
	if (recorder->starved)
		out_of_memory();
	return 0;
}

/* A process that ran before the recording is expected to run after it too. */
static void describe_end(struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	bool unfinished = options->argv[0] &&
			  (options->flags & CST_SESSION_PROCESS) &&
			  !recorder->all_ended && !sink_has_stopped(recorder);
	json_object *killed;

	if (recorder->program->signal) {
		killed = put_object(recorder->description, "killed");
		put_number(killed, "pid", recorder->program->pid);
		put_number(killed, "signal", recorder->program->signal);
		recorder->has_crash |=
			signal_is_crash(recorder->program->signal);
	}
	put_bool(recorder->description, "unfinished", unfinished);
	put_bool(recorder->description, "ranged",
		 recorder->places->planner.used_ranges);
	if (unfinished)
		note_loss(recorder, LOSS_UNFINISHED);
	if (record_code_has_lost(&recorder->code))
		note_loss(recorder, LOSS_MAPPINGS);
}

/* The session runs. Whatever fails from here on, the capture is finished. */
static int capture(struct recorder *recorder)
{
	int ret = begin(recorder) ?: follow(recorder);

	if (ret)
		stop(recorder);
	/* The code first, so that a file which is cut within the trace can still be decoded. */
	if (record_code_finish(&recorder->code))
		ret = -1;
	while (drain(recorder))
		continue;
	if (recorder->sieve && !recorder->failed &&
	    sieve_finish(recorder->sieve))
		ret = -1;
	describe_end(recorder);
	/* A CPU that has been offline meanwhile no longer stalls. */
	if (recorder->failed ||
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
	struct cst_probe_desc desc = setup->desc;
	struct cst_request *request;
	struct cst_error err;
	int ret;

	if (!desc.window_cycles && !desc.window_us && !recorder->options->above)
		desc.window_us = FUNCTION_WINDOW_US;
	request = bus_setup_request(setup, &desc, CST_BUS_PAUSED);
	ret = cst_session_open(&recorder->bus, request, &err);
	cst_request_free(request);
	return ret ? bus_fail_driver(setup, &err) :
		     bus_describe(setup, recorder->bus, recorder->description);
}

static int prepare(struct recorder *recorder)
{
	struct cst_error err;

	if (record_code_open(&recorder->code, recorder->places,
			     recorder->session, &recorder->writer))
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
	signals_ignore_failed_writes();
	/* Last, so that no other failure costs the file that was there. */
	return writer_open(&recorder->writer, recorder->options->output);
}

static void point_to_crash(const char *path)
{
	char *word = shell_word(path);

	note("to see how it came to crash, run: cst crash %s", word);
	free(word);
}

int record_run(const struct record_options *options,
	       struct record_places *places, struct cst_session *session,
	       struct program *program, json_object *description,
	       uint64_t *trace_bytes)
{
	struct recorder recorder = { .options = options,
				     .places = places,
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
	if (!ret && recorder.has_crash && is_regular_file(options->output))
		point_to_crash(options->output);
	sieve_free(recorder.sieve);
	if (recorder.polled.count)
		close(recorder.polled.items[POLL_SIGNALS].fd);
	if (recorder.done > 0)
		close(recorder.done);
	free(recorder.polled.items);
	cst_session_close(recorder.bus);
	flight_close(&recorder.flight);
	record_code_close(&recorder.code);
	if (!ret && options->strict && recorder.losses_noted)
		return fail("--strict allows no loss");
	return ret;
}
