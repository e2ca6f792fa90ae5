// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tying the timestamps in a trace to CLOCK_MONOTONIC. Each record of this file is a
 * moment at which both are known, and two of them give the rate.
 *
 * There are three ways to read the count. A CPU with TRFCR stamps from its own counter.
 * Other sources use CoreSight's, which can be read if the topology has it. Most
 * topologies do not, since vendors rarely say where it is. Then a trace unit is asked:
 * it traces a few instructions of the driver, and its timestamp is taken from the sink.
 */
#include <linux/delay.h>
#include <linux/timex.h>

#include "session.h"
#include "route.h"
#include "clock.h"

/*
 * Between the two moments at a session's first start. A recorder that is killed, or a
 * board that resets, gets no later one. Each is good to about 100 ns.
 */
#define BASELINE_US 1000

#define FRAME_BYTES 16
/* The first timestamp follows the first branch. */
#define SAMPLE_BYTES 128

struct clock_sample {
	struct cst_source *source;
	/* The session's own is left as it is, since user space may be reading it. */
	struct cst_source_info info;
	u64 time_ns;
};

static void clock_push(struct cst_session *session, enum cst_record_type type,
		       u64 ticks, u64 time_ns)
{
	struct cst_record record = { .type = type, .time_ns = time_ns };

	record.clock.ticks = ticks;
	cst_session_push(session, &record, !session->nr_sources);
}

static u64 clock_halfway_since(u64 began_ns)
{
	return began_ns + (ktime_get_mono_fast_ns() - began_ns) / 2;
}

static bool clock_is_cpus_own(const struct cst_session *session)
{
	return (session->config.flags & CST_SESSION_TIMESTAMPS) &&
	       session->nr_sources && session->sources->comp->stamps_from_cpu;
}

/* Reads the counters that can be read. Under the session's lock. */
void cst_clock_note(struct cst_session *session)
{
	struct cst_component *counter = session->counter;
	unsigned long flags;
	u64 began_ns, ticks;

	local_irq_save(flags);
	if (counter) {
		began_ns = ktime_get_mono_fast_ns();
		ticks = counter->driver->count(counter);
		clock_push(session, CST_RECORD_CLOCK, ticks,
			   clock_halfway_since(began_ns));
	}
	if (clock_is_cpus_own(session)) {
		began_ns = ktime_get_mono_fast_ns();
		ticks = get_cycles();
		clock_push(session, CST_RECORD_CPU_CLOCK, ticks,
			   clock_halfway_since(began_ns));
	}
	local_irq_restore(flags);
}

static int clock_trace_driver(struct cst_component *comp, void *data,
			      struct cst_error *err)
{
	static const struct cst_config config = {
		.flags = CST_SESSION_KERNEL | CST_SESSION_TIMESTAMPS,
		.sync_bytes = SZ_4K,
	};
	const struct cst_source_ops *ops = comp->driver->source;
	struct clock_sample *sample = data;
	bool started = true;
	u64 began_ns;
	int ret;

	ret = ops->program(comp, &config, &sample->info, err);
	if (ret)
		return ret;
	began_ns = ktime_get_mono_fast_ns();
	ret = ops->enable(comp, sample->info.first_trace_id, started, false,
			  err);
	if (ret)
		return ret;
	sample->time_ns = clock_halfway_since(began_ns);
	ret = ops->disable(comp, &started, err);
	/* What overflowed came after the timestamp. */
	return ret == -EOVERFLOW ? 0 : ret;
}

static int clock_restore_source(struct cst_component *comp, void *data,
				struct cst_error *err)
{
	const struct cst_source_ops *ops = comp->driver->source;
	struct clock_sample *sample = data;
	int ret;

	sample->source->version = CST_OWN_FILTERS;
	/* This waits for a unit that was slow to stop, which must not be written to. */
	ret = ops->refilter(comp, &comp->owner->config, err);
	if (ret)
		return ret;
	return ops->program(comp, &comp->owner->config, &sample->info, err);
}

/*
 * The bytes of one trace ID (Arm IHI 0029, the trace formatter). An even byte of a frame
 * is an ID if its low bit is set. Its bit in the last byte is then whether the next byte
 * still has the old ID, and otherwise its own low bit.
 */
static size_t clock_unpack(const u8 *frame, size_t bytes, u8 wanted, u8 *out)
{
	size_t i, count = 0;
	u8 id = 0, next_id;
	bool extra;

	for (; bytes >= FRAME_BYTES && count + FRAME_BYTES <= SAMPLE_BYTES;
	     frame += FRAME_BYTES, bytes -= FRAME_BYTES) {
		for (i = 0; i < FRAME_BYTES; i += 2) {
			extra = frame[FRAME_BYTES - 1] & BIT(i / 2);
			next_id = frame[i] & 1 ? frame[i] >> 1 : id;
			if (!(frame[i] & 1) && id == wanted)
				out[count++] = frame[i] | extra;
			if (i + 2 < FRAME_BYTES &&
			    (extra ? id : next_id) == wanted)
				out[count++] = frame[i + 1];
			id = next_id;
		}
	}
	return count;
}

static struct cst_source *clock_online_source(struct cst_session *session)
{
	struct cst_source *source;

	cst_for_each_source(source, session)
		if (session->source_of_cpu[source->info.cpu] == source)
			return source;
	return NULL;
}

/* A failure here costs only the nanoseconds, and the next use of the route reports it. */
static void clock_take_sample(struct cst_session *session,
			      struct clock_sample *sample)
{
	const struct cst_sink_ops *ops = session->sink->driver->sink;
	struct cst_buffer *buffer = &session->clock_buffer;
	struct cst_component *comp = sample->source->comp;
	struct cst_contents contents = {};
	u8 bytes[SAMPLE_BYTES];
	size_t count;
	u64 ticks;
	int ret;

	if (cst_route_open(session, buffer, CST_MODE_CIRCULAR, NULL))
		return;
	ret = cst_component_call(comp, clock_trace_driver, sample, NULL);
	ret |= cst_route_drain(session, NULL);
	ret |= ops->stop(session->sink, buffer, &contents, NULL);
	ret |= cst_route_disconnect(session, NULL);
	if (ret || contents.wrapped)
		return;
	count = clock_unpack(buffer->memory, contents.bytes,
			     sample->info.first_trace_id, bytes);
	ticks = comp->driver->source->first_timestamp(bytes, count);
	if (ticks)
		clock_push(session, CST_RECORD_CLOCK, ticks, sample->time_ns);
}

/* Under the session's lock, while its route is off. */
int cst_clock_ask_source(struct cst_session *session, struct cst_error *err)
{
	struct clock_sample sample = {};
	int ret;

	if (session->clock_buffer.memory)
		sample.source = clock_online_source(session);
	if (!sample.source)
		return 0;
	sample.info.first_trace_id = sample.source->info.first_trace_id;
	clock_take_sample(session, &sample);
	ret = cst_component_call(sample.source->comp, clock_restore_source,
				 &sample, err);
	/* It may be left tracing the kernel, which this session may have no right to. */
	if (ret)
		session->revoked = true;
	return ret;
}

/* Before a session's first start. */
int cst_clock_measure(struct cst_session *session, struct cst_error *err)
{
	int ret;

	if (!session->nr_sources || session->epoch ||
	    !(session->config.flags & CST_SESSION_TIMESTAMPS))
		return 0;
	cst_clock_note(session);
	ret = cst_clock_ask_source(session, err);
	if (ret)
		return ret;
	usleep_range(BASELINE_US, BASELINE_US + BASELINE_US / 4);
	cst_clock_note(session);
	return cst_clock_ask_source(session, err);
}

/*
 * For a session whose sources are programmed. What a unit is asked to trace has the
 * kernel's addresses in it, so it goes to a buffer that user space cannot map.
 */
int cst_clock_setup(struct cst_session *session)
{
	if (!(session->config.flags & CST_SESSION_TIMESTAMPS) ||
	    session->counter || clock_is_cpus_own(session) ||
	    !session->sink->driver->sink->stopped)
		return 0;
	return cst_buffer_alloc(&session->clock_buffer, session->sink);
}
