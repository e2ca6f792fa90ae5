// SPDX-License-Identifier: GPL-2.0-only
/*
 * When to swap a stream's segment. A sink has no interrupt, so it is watched by timers.
 *
 * A CPU traces only while it has a grant: a time, for which a part of the segment is set
 * aside. The grant's timer runs on that same CPU, so a thread cannot run on in user mode
 * past it, however busy the rest of the machine is. When the timer expires, the driver
 * looks how full the sink is, and either renews the grant or holds the stream.
 *
 * A grant outlasts the slice that asked for it, so most context switches start no timer.
 *
 * With a large sink, a grant is half the time in which the trace bus could fill the rest,
 * and nothing need be set aside. With a small one, that time is shorter than the timer's
 * own interrupt, and the program would never run. So there is a shortest grant, which is
 * measured on each CPU. Where the segment has room for only one such grant, the CPUs of a
 * lossless stream take turns.
 */
#include <linux/jhash.h>
#include <linux/math64.h>
#include <linux/sched/task_stack.h>
#include <asm/irq_regs.h>

#include "compat.h"
#include "stream.h"
#include "slice.h"

/* A 32-bit trace bus at 400 MHz, in bytes a microsecond, until a faster one is seen. */
#define BUS_RATE 1600U

/*
 * The shortest grant, in units. Starting and cancelling a timer takes about 1000
 * instructions, and starting one and returning to user mode about 2500. Where no thread is made to wait,
 * a grant must also cover the swap's own way back to the program.
 */
#define LOSSLESS_UNITS 4
#define LOSSY_UNITS    16
#define MIN_UNIT_NS    200U
#define UNIT_TRIALS    3
/* So many grants in a row must pass in vain before they get a quarter longer. */
#define STRIKES 8
/* 35 times in all, for a core that is far slower at interrupts, or has slowed down since. */
#define MAX_STRETCHES 16
/* The most eighths by which it is cut where even an empty segment has wrapped. */
#define MAX_TRIM 2
/* A grant shorter than this many of the shortest is tight. */
#define TIGHT_GRANTS 4

/* Until more is seen: the shortest grant's 1500 instructions, at what the bus carries. */
#define FIRST_LEAST_BYTES 2560
/* What a sync point and an interrupt leave, with no instruction between. */
#define IDLE_BYTES 48
/* What the trace units' own FIFOs and the sink's formatter can hold back. */
#define HELD_BACK_BYTES 512

static void grant_measure_unit(struct cst_grant *grant)
{
	u64 began, least = U32_MAX;
	unsigned int i;

	for (i = 0; i < UNIT_TRIALS; i++) {
		began = ktime_get_ns();
		/* Soon enough that the clock's hardware has to be programmed too. */
		hrtimer_start(&grant->timer, 50 * NSEC_PER_USEC,
			      HRTIMER_MODE_REL_PINNED_HARD);
		hrtimer_try_to_cancel(&grant->timer);
		least = min(least, ktime_get_ns() - began);
	}
	grant->unit_ns = max_t(u32, least, MIN_UNIT_NS);
}

static u64 grant_shortest_ns(const struct cst_grant *grant)
{
	const struct cst_stream *stream = grant->stream;

	if (!stream->session->gate)
		return (u64)grant->unit_ns * LOSSY_UNITS;
	return (u64)grant->unit_ns * LOSSLESS_UNITS * (8 - stream->trim) / 8;
}

/* What a new segment has, even after a few slices with no instruction. */
static size_t stream_most_bytes(const struct cst_stream *stream)
{
	return stream->usable_bytes - 4 * IDLE_BYTES;
}

/* What the shortest grant needs. */
static size_t grant_least_bytes(const struct cst_grant *grant)
{
	const struct cst_stream *stream = grant->stream;
	u64 seen = div_u64(grant_shortest_ns(grant) * stream->peak_rate,
			   NSEC_PER_USEC);

	return min_t(u64, max_t(u64, stream->least_bytes, seen + seen / 2),
		     stream_most_bytes(stream));
}

static const struct cst_sink_ops *stream_sink(const struct cst_stream *stream)
{
	return stream->session->sink->driver->sink;
}

static bool stream_runs(const struct cst_stream *stream)
{
	return stream->phase == CST_PHASE_EMPTY ||
	       stream->phase == CST_PHASE_FILLING;
}

static void stream_read_level(struct cst_stream *stream)
{
	if (stream->phase == CST_PHASE_FILLING && stream_sink(stream)->level)
		stream->level =
			stream_sink(stream)->level(stream->session->sink);
}

/* That of what this CPU traces now. Threads that share a CPU can each be stuck. */
static struct cst_progress *grant_progress(struct cst_grant *grant)
{
	struct cst_follower *follower = grant->stream->session->follower;

	return follower ? &cst_follower_current(follower)->progress :
			  &grant->progress;
}

static u64 grant_stretched_ns(struct cst_grant *grant)
{
	unsigned int stretches = grant_progress(grant)->strikes / STRIKES;
	u64 ns = grant_shortest_ns(grant);

	while (stretches--)
		ns += ns / 4;
	return ns;
}

/* Sets the grant's bytes, and returns its time; or 0 if the segment is due. */
static u64 grant_size(struct cst_grant *grant)
{
	const struct cst_stream *stream = grant->stream;
	size_t free =
		stream->usable_bytes - min(stream->level, stream->usable_bytes);
	/* Threads that cannot wait cannot take turns either. */
	size_t room =
		free -
		min(free, stream->session->gate ? stream->granted_bytes : 0);
	size_t least = grant_least_bytes(grant);
	u64 ns, bus_ns, stretched_ns = grant_stretched_ns(grant);

	/* The last quarter would take ever shorter grants. */
	if (room < least || free < stream->usable_bytes / 4)
		return 0;
	grant->bytes = max(least, room / 4);
	ns = div_u64(grant_shortest_ns(grant) * grant->bytes, least);
	bus_ns = div_u64((u64)free * NSEC_PER_USEC,
			 2 * max(BUS_RATE, stream->peak_rate));
	if (stream_sink(stream)->level && bus_ns > ns) {
		grant->bytes = 0;
		ns = bus_ns;
	}
	if (ns >= stretched_ns)
		return ns;
	/* Nothing says how much a stretched grant will give, so it gets the segment to itself. */
	grant->bytes = stream_most_bytes(stream);
	return room < grant->bytes ? 0 : stretched_ns;
}

static void grant_give(struct cst_grant *grant, u64 ns)
{
	struct cst_stream *stream = grant->stream;

	cst_stream_begin_filling(stream);
	grant->live = true;
	grant->tight = stream->session->gate &&
		       ns < TIGHT_GRANTS * grant_shortest_ns(grant);
	grant->since_level = stream->level;
	grant->ns = ns;
	stream->granted_bytes += grant->bytes;
	stream->nr_tight += grant->tight;
	WRITE_ONCE(stream->tight, grant->tight);
	hrtimer_start(&grant->timer, ns, HRTIMER_MODE_REL_PINNED_HARD);
}

/*
 * Gives a new grant, or holds the stream. From the timer's own interrupt the way back is
 * shorter by about two units, as no source has to be started.
 */
static void grant_renew(struct cst_grant *grant, bool from_timer)
{
	struct cst_stream *stream = grant->stream;
	u64 ns = grant_size(grant);

	if (ns)
		grant_give(grant, from_timer ? ns - 2 * grant->unit_ns : ns);
	else if (stream->nr_tight)
		cst_stream_hold(stream,
				2 * TIGHT_GRANTS * grant_shortest_ns(grant));
	else
		cst_stream_hold(stream, 0);
}

static void grant_take_back(struct cst_grant *grant)
{
	struct cst_stream *stream = grant->stream;

	grant->live = false;
	stream->granted_bytes -= grant->bytes;
	stream->nr_tight -= grant->tight;
	if (!stream_sink(stream)->level && stream->phase == CST_PHASE_FILLING)
		stream->level += grant->bytes;
	/* The swap may have been waiting for this one. */
	if (stream->phase == CST_PHASE_HELD && grant->tight)
		cst_stream_hold(stream, 0);
}

/*
 * Whether a slice may begin on this CPU. If not, the stream is held by the time this
 * returns. Interrupts are off.
 */
bool cst_stream_admits(struct cst_session *session)
{
	struct cst_stream *stream = session->stream;
	struct cst_grant *grant;
	bool admitted;

	if (!stream)
		return true;
	grant = &stream->grants[smp_processor_id()];
	if (!grant->unit_ns)
		grant_measure_unit(grant);

	raw_spin_lock(&stream->lock);
	if (stream_runs(stream) && cst_ring_crowded(session->ring))
		cst_stream_hold(stream, 0);
	if (stream_runs(stream) && !grant->live) {
		stream_read_level(stream);
		grant_renew(grant, false);
	}
	admitted = stream_runs(stream);
	if (admitted)
		cst_stream_begin_filling(stream);
	raw_spin_unlock(&stream->lock);
	return admitted;
}

/* Whether a thread's slice should begin only on its way to user mode. */
bool cst_stream_is_tight(const struct cst_session *session)
{
	return session->stream && READ_ONCE(session->stream->tight);
}

/* Returns how much the sink is known to have taken in since the grant was given. */
static size_t grant_measure_rate(struct cst_grant *grant)
{
	struct cst_stream *stream = grant->stream;
	size_t bytes;

	stream_read_level(stream);
	if (stream_sink(stream)->level_is_bound)
		return 0;
	bytes = stream->level - min(stream->level, grant->since_level);
	stream->peak_rate =
		max_t(u64, stream->peak_rate,
		      div64_u64((u64)bytes * NSEC_PER_USEC, grant->ns));
	return bytes;
}

/*
 * If a grant ends with the same registers as the last, and with no trace, the interrupts
 * themselves have used it up. So grants get longer, until the program moves. A loop that
 * waits can look the same, so they get shorter again at once.
 *
 * A program can also crawl: a slice's first grant gives it a few instructions, and each
 * renewal none. So a step that leaves no trace does not cancel the strikes. Nor does one
 * back to recent registers, as when a load-exclusive never reaches its store.
 *
 * Returns whether anything shows that the program ran.
 */
static bool grant_check_progress(struct cst_grant *grant, struct pt_regs *regs,
				 size_t bytes)
{
	struct cst_progress *progress = grant_progress(grant);
	const struct cst_sink_ops *sink = stream_sink(grant->stream);
	unsigned int i, stretches = progress->strikes / STRIKES;
	u32 hash, *hashes = progress->regs_hashes;
	bool moved, crawls = false;

	if (grant->stream->session->gate) {
		regs = current_pt_regs();
		crawls = sink->level && !sink->level_is_bound &&
			 bytes <= IDLE_BYTES;
	}
	hash = jhash(regs, CST_USER_REGS_BYTES, 0);
	moved = hash != hashes[0];
	for (i = ARRAY_SIZE(progress->regs_hashes) - 1; moved && i; i--) {
		crawls |= hash == hashes[i];
		hashes[i] = hashes[i - 1];
	}
	hashes[0] = hash;
	if ((moved && !(crawls && grant->tight)) ||
	    (user_mode(regs) && bytes > IDLE_BYTES))
		progress->strikes = stretches ? stretches * STRIKES - 1 : 0;
	else if (!moved && stretches < MAX_STRETCHES)
		progress->strikes++;
	return moved || bytes > IDLE_BYTES;
}

/* Returns whether the source may stay on. */
static bool grant_go_on(struct cst_grant *grant, struct pt_regs *regs,
			size_t bytes)
{
	struct cst_stream *stream = grant->stream;
	bool ran = !regs || grant_check_progress(grant, regs, bytes);

	if (!stream_runs(stream))
		return false;
	/* A long system call would be interrupted again and again, with nothing to trace. */
	if (grant->tight && regs && !user_mode(regs))
		return false;
	/*
	 * Other timers may have kept the CPU in the interrupt that gave this grant. If a timer
	 * is due again three times in one interrupt, the kernel puts off the next interrupt for
	 * as long as this one took, and the program would run for many grants unchecked. So the
	 * next grant is given on the thread's way back to user mode, once timers work again.
	 */
	if (grant->tight && !ran) {
		grant_progress(grant)->awaits_timer = true;
		return false;
	}
	grant_renew(grant, true);
	return grant->live;
}

static enum hrtimer_restart grant_expired(struct hrtimer *timer)
{
	struct cst_grant *grant = container_of(timer, struct cst_grant, timer);
	struct cst_stream *stream = grant->stream;
	struct cst_session *session = stream->session;
	/* The timer of a CPU that has gone offline expires on another. */
	bool on = grant->cpu == smp_processor_id() && cst_slice_is_on(session);
	u64 began_ns = ktime_get_mono_fast_ns();
	struct pt_regs *regs = get_irq_regs();
	bool must_end;
	size_t bytes;

	raw_spin_lock(&stream->lock);
	bytes = grant_measure_rate(grant);
	grant_take_back(grant);
	must_end = on && !grant_go_on(grant, regs, bytes);
	raw_spin_unlock(&stream->lock);

	if (must_end) {
		cst_slice_end(session);
		cst_slice_begin(session, 0);
	} else if (on && regs && user_mode(regs)) {
		cst_absence_note_interrupt(session, began_ns);
	}
	return HRTIMER_NORESTART;
}

static void grant_cancel(struct cst_grant *grant)
{
	struct cst_stream *stream = grant->stream;

	hrtimer_cancel(&grant->timer);
	raw_spin_lock_irq(&stream->lock);
	if (grant->live)
		grant_take_back(grant);
	raw_spin_unlock_irq(&stream->lock);
}

/* For a CPU whose source has left the session. */
void cst_stream_forget_cpu(struct cst_session *session, unsigned int cpu)
{
	if (session->stream)
		grant_cancel(&session->stream->grants[cpu]);
}

/* For a stream that is off. */
void cst_grants_cancel(struct cst_stream *stream)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		grant_cancel(&stream->grants[cpu]);
}

/* For a new segment, under the stream's lock. The last one may have @wrapped. */
void cst_grants_reset(struct cst_stream *stream, bool wrapped)
{
	stream->level = 0;
	stream->peak_rate -= stream->peak_rate / 8;
	if (!wrapped)
		return;
	if (stream->least_bytes == stream->usable_bytes &&
	    stream->trim < MAX_TRIM)
		stream->trim++;
	stream->least_bytes = min(2 * stream->least_bytes, stream->usable_bytes);
}

/* The FIFOs on the route are empty, unless the sink is slower than the bus. */
static size_t route_held_back_bytes(const struct cst_session *session)
{
	size_t bytes = HELD_BACK_BYTES;
	unsigned int i;

	for (i = 1; i < session->nr_hops; i++)
		if (session->hops[i].inputs)
			bytes += session->hops[i].comp->desc.buffer_bytes;
	return bytes;
}

void cst_grants_init(struct cst_stream *stream)
{
	size_t bytes = cst_ring_buffer(stream->session->ring)->bytes;
	unsigned int cpu;

	stream->usable_bytes =
		bytes - min(bytes / 4, route_held_back_bytes(stream->session));
	stream->least_bytes = FIRST_LEAST_BYTES;
	for_each_possible_cpu(cpu) {
		stream->grants[cpu].stream = stream;
		stream->grants[cpu].cpu = cpu;
		hrtimer_setup(&stream->grants[cpu].timer, grant_expired,
			      CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	}
}
