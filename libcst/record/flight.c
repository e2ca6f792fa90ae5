// SPDX-License-Identifier: MIT
#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "flight.h"
#include "remedies.h"

/*
 * A flight may last for days, so only the slices that can still have trace in
 * the buffer are kept. Even empty ones average more bytes than this.
 */
#define MIN_SLICE_BYTES 4
#define MAX_SLICES	(256 << 10)

int flight_open(struct flight *flight, struct cst_session *session,
		struct writer *writer, unsigned int snapshots)
{
	struct cst_session_info info;
	sigset_t signals;

	*flight = (struct flight){ session, writer, snapshots };
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigaddset(&signals, SIGUSR2);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	flight->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (flight->signals < 0)
		return fail("cannot wait for signals: %s", strerror(errno));
	if (cst_session_get_info(session, &info, sizeof(info)))
		return fail("cannot query the session");
	flight->max_slices =
		MIN(info.buffer_bytes / MIN_SLICE_BYTES, MAX_SLICES);
	return 0;
}

int flight_watch_bus(struct flight *flight, struct cst_session *bus,
		     uint64_t bytes_per_second)
{
	struct cst_probe_info probe;
	unsigned int i;

	for (i = 0; !cst_session_get_probe(bus, i, &probe, sizeof(probe)); i++) {
		if (!probe.clock_hz || !probe.window_cycles)
			return fail("%s has no known clock rate, which --above needs",
				    probe.name);
		vec_push(&flight->thresholds)->bytes =
			(double)bytes_per_second * (double)probe.window_cycles /
			(double)probe.clock_hz;
		vec_last(&flight->thresholds)->window_ns =
			probe.window_cycles * 1000000000ULL / probe.clock_hz;
	}
	return 0;
}

void flight_close(struct flight *flight)
{
	if (flight->signals > 0)
		release_fd(flight->signals);
	release(flight->slices.items);
	release(flight->thresholds.items);
}

static void keep_slice(struct flight *flight, const struct cst_record *record)
{
	if (flight->slices.count < flight->max_slices) {
		*vec_push(&flight->slices) = *record;
		return;
	}
	flight->slices.items[flight->oldest] = *record;
	flight->oldest = (flight->oldest + 1) % flight->max_slices;
}

static void write_slices(struct flight *flight)
{
	size_t i, count = flight->slices.count;

	for (i = 0; i < count; i++)
		writer_put(flight->writer,
			   &flight->slices.items[(flight->oldest + i) % count],
			   NULL);
	flight->slices.count = 0;
	flight->oldest = 0;
}

void flight_take(struct flight *flight, const struct cst_record *record)
{
	if (record->type == CST_RECORD_ABSENCE ||
	    (record->type == CST_RECORD_SLICE &&
	     !(record->slice.flags & CST_SLICE_END))) {
		keep_slice(flight, record);
		return;
	}
	if (record->type == CST_RECORD_TRIGGER &&
	    ++flight->taken < flight->wanted) {
		note("snapshot %u is taken", flight->taken);
		flight->to_restart = true;
	} else if (record->type == CST_RECORD_TRIGGER) {
		note("the trigger has stopped the recording");
	}
	if (record->type == CST_RECORD_SLICE ||
	    record->type == CST_RECORD_DATA ||
	    record->type == CST_RECORD_TRIGGER)
		write_slices(flight);
	writer_record(flight->writer, flight->session, record);
}

static int trigger(struct flight *flight)
{
	struct cst_error err;

	return cst_session_trigger(flight->session, &err) ? fail_driver(&err) :
							    0;
}

int flight_see_bus(struct flight *flight, const struct cst_record *record)
{
	struct threshold *threshold;
	bool was_exceeded;

	if (record->type != CST_RECORD_SAMPLE ||
	    record->sample.probe >= flight->thresholds.count)
		return 0;
	threshold = &flight->thresholds.items[record->sample.probe];
	/* The program waits while its code is saved, and that traffic is cst's own. */
	if (record->sample.end_ns - 2 * threshold->window_ns <
	    flight->writer->saved_code_ns)
		return 0;
	was_exceeded = threshold->exceeded;
	/* CP Tracer 1 has its bytes in the same place. */
	threshold->exceeded = record->sample.counts[CST_THROUGHPUT_BYTES] >
			      threshold->bytes;
	return threshold->exceeded && !was_exceeded ? trigger(flight) : 0;
}

int flight_see_signals(struct flight *flight)
{
	struct signalfd_siginfo info;

	return read(flight->signals, &info, sizeof(info)) < 0 ? 0 :
								trigger(flight);
}

int flight_go_on(struct flight *flight)
{
	struct cst_error err;

	if (!flight->to_restart)
		return 0;
	/* The rest of the stop may have been published after the ring was drained. */
	if (cst_session_start(flight->session, &err))
		return err.cause == CST_CAUSE_STATE ? 0 : fail_driver(&err);
	flight->to_restart = false;
	return 0;
}
