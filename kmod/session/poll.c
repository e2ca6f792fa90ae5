// SPDX-License-Identifier: GPL-2.0-only
/*
 * Polled statistics: from a probe's registers to one sample for each window.
 *
 * CP Tracer 1 raises a flag when a window ends. CP Tracer 2 has none, so it is
 * read several times a window. New counts mean a new window. Unchanged counts
 * are taken again only once a whole window has passed at the described clock
 * rate, so none is counted twice. Where the polls are too far apart to tell
 * how many windows lie between two changes, the time numbers them, and those
 * that were not counted show as missed.
 *
 * That holds if the registers keep the last whole window, which TI does not
 * say. If they run, or the clock rate is wrong, counts change sooner than a
 * window can end, and the poller gives up. A read may clear them.
 *
 * A DDR controller's counters have no windows, so the timer makes them.
 */
#include <linux/ktime.h>
#include <linux/math64.h>

#include "compat.h"
#include "session.h"

#define POLLS_PER_WINDOW 4
#define MIN_PERIOD_NS	 (100 * NSEC_PER_USEC)
#define MAX_PERIOD_NS	 (20 * NSEC_PER_MSEC)
/* For a probe whose clock is unknown. */
#define FASTEST_CLOCK_HZ 2000000000ULL
/* A clock that is fast by one part in this many is no cause to give up. */
#define CLOCK_TOLERANCE 8192
/* Polling takes at most one part in this many of its CPU. */
#define LOAD_DIVISOR 4
#define MAX_READS    5
/* At 25 GB/s, the bytes of this time still fit in 32 bits. */
#define MAX_UNREAD_NS (150 * NSEC_PER_MSEC)

#define COUNTS_BYTES (CST_NR_COUNTS * sizeof(u32))

static const struct cst_probe_ops *poll_ops_of(struct cst_probe *probe)
{
	return probe->comp->driver->bus;
}

static void poll_emit(struct cst_probe *probe, const u32 *counts, u64 window)
{
	struct cst_record record = { .type = CST_RECORD_SAMPLE };
	struct cst_poller *poller = &probe->poller;

	record.sample.window = max(window, poller->next_window);
	record.sample.end_ns =
		ktime_get_ns() - (ktime_get_raw_ns() - poller->latest_ns);
	record.sample.probe = probe->info.index;
	record.sample.flags = poller->flags;
	memcpy(record.sample.counts, counts, COUNTS_BYTES);
	cst_session_push(probe->session, &record, false);
	poller->next_window = record.sample.window + 1;
	poller->flags = 0;
}

/* The last window to have ended at @ns, going by the anchor. */
static u64 poll_window_at(const struct cst_poller *poller, s64 ns)
{
	u64 ended;

	if (!poller->window_ns)
		return 0;
	ended = div64_u64(ns - poller->anchor_ns, poller->window_ns);
	return poller->anchor + (ended ?: 1) - 1;
}

/* Counts again the windows that have ended unchanged before the one at @ns. */
static void poll_catch_up(struct cst_probe *probe, s64 ns)
{
	struct cst_poller *poller = &probe->poller;

	while (ns - poller->latest_ns > poller->longest_ns * 3 / 2) {
		poller->latest_ns += poller->longest_ns;
		poll_emit(probe, poller->last, 0);
	}
}

/* Counts a window that ended after the last poll and before @now_ns. */
static void poll_count_new(struct cst_probe *probe, const u32 *counts,
			   s64 now_ns, bool late)
{
	struct cst_poller *poller = &probe->poller;
	bool flagged = poll_ops_of(probe)->window_ended;
	bool sharp = !late && (flagged || now_ns - poller->polled_ns <
						  poller->shortest_ns / 2);
	bool consecutive = sharp && poller->sharp;

	if (consecutive && !flagged)
		poll_catch_up(probe, now_ns);
	poller->earliest_ns = poller->polled_ns;
	poller->latest_ns = now_ns;
	poller->sharp = sharp || flagged;
	poll_emit(probe, counts,
		  consecutive ? 0 : poll_window_at(poller, now_ns));
	if (!sharp)
		return;
	poller->anchor = poller->next_window;
	poller->anchor_ns = now_ns;
}

static bool poll_is_late(const struct cst_poller *poller, s64 now_ns)
{
	return now_ns - poller->polled_ns >= poller->shortest_ns;
}

static void poll_flag(struct cst_probe *probe)
{
	const struct cst_probe_ops *ops = poll_ops_of(probe);
	u32 counts[CST_NR_COUNTS] = {};
	int reads = 0;
	s64 now_ns;

	/* If the flag is up again, the counts may be of two windows. */
	while (ops->window_ended(probe->comp)) {
		if (reads++ == MAX_READS)
			return;
		ops->read(probe->comp, counts);
	}
	now_ns = ktime_get_raw_ns();
	if (reads)
		poll_count_new(probe, counts, now_ns,
			       reads > 1 ||
				       poll_is_late(&probe->poller, now_ns));
}

/*
 * Reads until two readings agree, since a window can end between registers.
 * That leaves in @held what they hold now. @counts is the same, unless new
 * counts vanished as they were read. Returns false if no set can be trusted.
 */
static bool poll_read_settled(struct cst_probe *probe, u32 *held, u32 *counts)
{
	u32 previous[CST_NR_COUNTS], fresh[CST_NR_COUNTS] = {};
	const u32 *last = probe->poller.last;
	int i, reads = 0;

	do {
		if (reads++ == MAX_READS)
			return false;
		memcpy(previous, held, COUNTS_BYTES);
		poll_ops_of(probe)->read(probe->comp, held);
		for (i = 0; i < CST_NR_COUNTS; i++)
			if (held[i] && held[i] != last[i])
				fresh[i] = held[i];
	} while (reads < 2 || memcmp(previous, held, COUNTS_BYTES));

	if (memchr_inv(held, 0, COUNTS_BYTES)) {
		memcpy(counts, held, COUNTS_BYTES);
		return true;
	}
	memcpy(counts, fresh, COUNTS_BYTES);
	/* Reading the first register may have cleared the others too. */
	return !fresh[0] || memchr_inv(fresh + 1, 0, COUNTS_BYTES - sizeof(u32));
}

static void poll_give_up(struct cst_probe *probe)
{
	struct cst_record record = { .type = CST_RECORD_LOSS };

	probe->poller.gave_up = true;
	record.loss.cause = CST_LOSS_UNLATCHED;
	record.loss.probe = probe->info.index;
	cst_session_push_loss(probe->session, &record, true);
}

static void poll_counts(struct cst_probe *probe, s64 began_ns)
{
	u32 held[CST_NR_COUNTS] = {}, counts[CST_NR_COUNTS];
	struct cst_poller *poller = &probe->poller;
	bool settled = poll_read_settled(probe, held, counts);
	s64 now_ns = ktime_get_raw_ns();
	bool late = poll_is_late(poller, now_ns);

	if (late)
		poller->flags |= CST_SAMPLE_UNCHECKED;
	if (!settled) {
		if (!late)
			poll_give_up(probe);
		return;
	}
	late = poller->flags & CST_SAMPLE_UNCHECKED;

	if (memcmp(counts, poller->last, COUNTS_BYTES)) {
		if (now_ns < poller->earliest_ns + poller->shortest_ns)
			poll_give_up(probe);
		else
			poll_count_new(probe, counts, now_ns, late);
	} else if (poller->window_ns &&
		   began_ns >= poller->latest_ns + poller->longest_ns) {
		poller->earliest_ns += poller->shortest_ns;
		poller->latest_ns =
			late ? now_ns : poller->latest_ns + poller->longest_ns;
		poller->sharp &= !late;
		poll_emit(probe, counts,
			  late ? poll_window_at(poller, now_ns) : 0);
	}
	memcpy(poller->last, held, COUNTS_BYTES);
}

/*
 * A timer that is a few windows late loses no count: those windows get equal shares, and
 * are marked. After longer a count may have wrapped, so the windows show as missed.
 */
static void poll_free_running(struct cst_probe *probe, s64 now_ns)
{
	u32 i, counts[CST_NR_COUNTS] = {}, share[CST_NR_COUNTS];
	struct cst_poller *poller = &probe->poller;
	u64 left = div64_u64(now_ns - poller->latest_ns, poller->window_ns);
	u32 flags = left > 1 ? CST_SAMPLE_UNCHECKED : 0;

	if (!left)
		return;
	poll_ops_of(probe)->read(probe->comp, counts);
	if (left > 1 && left * poller->window_ns > MAX_UNREAD_NS) {
		poller->latest_ns += left * poller->window_ns;
		poller->next_window += left;
		return;
	}
	for (; left; left--) {
		for (i = 0; i < CST_NR_COUNTS; i++) {
			share[i] = counts[i] / (u32)left;
			counts[i] -= share[i];
		}
		poller->latest_ns += poller->window_ns;
		poller->flags |= flags;
		poll_emit(probe, share, 0);
	}
}

static void poll_once(struct cst_probe *probe)
{
	s64 began_ns = ktime_get_raw_ns();

	if (probe->poller.gave_up)
		return;
	if (poll_ops_of(probe)->free_running)
		poll_free_running(probe, began_ns);
	else if (poll_ops_of(probe)->window_ended)
		poll_flag(probe);
	else
		poll_counts(probe, began_ns);
	probe->poller.polled_ns = began_ns;
}

/* The timer's clock is slewed and the raw one is not, so each wait is worked out anew. */
static u64 poll_until_window(const struct cst_poller *poller)
{
	return max_t(s64,
		     poller->latest_ns + poller->window_ns - ktime_get_raw_ns(),
		     NSEC_PER_USEC);
}

static enum hrtimer_restart poll_timer(struct hrtimer *timer)
{
	struct cst_probe *probe =
		container_of(timer, struct cst_probe, poller.timer);
	u64 period_ns;

	poll_once(probe);
	if (poll_ops_of(probe)->free_running) {
		hrtimer_set_expires(timer,
				    ktime_add_ns(ktime_get(),
						 poll_until_window(
							 &probe->poller)));
		return HRTIMER_RESTART;
	}
	period_ns = (ktime_get_raw_ns() - probe->poller.polled_ns) *
		    probe->session->nr_probes * LOAD_DIVISOR;
	period_ns =
		clamp_t(u64, period_ns, probe->poller.period_ns, MAX_PERIOD_NS);
	hrtimer_forward_now(timer, ns_to_ktime(period_ns));
	return probe->poller.gave_up ? HRTIMER_NORESTART : HRTIMER_RESTART;
}

static void poll_set_lengths(struct cst_poller *poller,
			     const struct cst_probe_info *info)
{
	u64 hz = info->clock_hz ?: FASTEST_CLOCK_HZ;
	u64 window_ns = div64_u64((u64)info->window_cycles * NSEC_PER_SEC, hz);
	/* It may also last one cycle more. */
	u64 cycle_ns = div64_u64(NSEC_PER_SEC, hz) + 1;

	poller->period_ns = clamp_t(u64, window_ns / POLLS_PER_WINDOW,
				    MIN_PERIOD_NS, MAX_PERIOD_NS);
	poller->window_ns = info->clock_hz ? window_ns : 0;
	poller->shortest_ns =
		info->clock_hz ?
			window_ns - window_ns / CLOCK_TOLERANCE - cycle_ns :
			0;
	poller->longest_ns = info->clock_hz ? window_ns + cycle_ns : 0;
}

void cst_poller_start(struct cst_probe *probe)
{
	u32 held[CST_NR_COUNTS] = {}, stale[CST_NR_COUNTS];
	struct cst_poller *poller = &probe->poller;

	poll_set_lengths(poller, &probe->info);
	poller->polled_ns = ktime_get_raw_ns();
	/* What the probe holds now is from before it was enabled. */
	if (poll_ops_of(probe)->free_running)
		poll_ops_of(probe)->read(probe->comp, stale);
	else if (poll_ops_of(probe)->window_ended)
		poll_ops_of(probe)->window_ended(probe->comp);
	else
		poll_read_settled(probe, held, stale);
	memcpy(poller->last, held, COUNTS_BYTES);

	/* Nothing says that the first window begins only now. */
	poller->earliest_ns = poller->polled_ns - poller->longest_ns;
	poller->latest_ns = ktime_get_raw_ns();
	poller->anchor_ns = poller->polled_ns;
	poller->anchor = poller->next_window;
	poller->flags = CST_SAMPLE_FIRST;
	poller->sharp = true;
	poller->gave_up = false;
	hrtimer_start(&poller->timer, ns_to_ktime(poller->period_ns),
		      HRTIMER_MODE_REL);
}

void cst_poller_stop(struct cst_probe *probe)
{
	if (hrtimer_cancel(&probe->poller.timer))
		poll_once(probe);
}

void cst_poller_init(struct cst_probe *probe)
{
	hrtimer_setup(&probe->poller.timer, poll_timer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL);
}
