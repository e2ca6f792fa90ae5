// SPDX-License-Identifier: GPL-2.0-only
/* Switching a session's bus probes on and off. */
#include <linux/math64.h>
#include <linux/sched.h>

#include "session.h"
#include "bus.h"
#include "clock.h"

/* Stand in for a clock, or a window, that is unknown. */
#define SLOWEST_CLOCK_HZ 100000000
#define USUAL_WINDOW_US	 10000

/* A window that is cut short is never reported, and it holds a program's end. */
static void bus_await_windows(struct cst_session *session)
{
	const struct cst_probe_info *info;
	struct cst_probe *probe;
	u64 us, longest_us = 0;
	ktime_t wait;

	cst_for_each_probe(probe, session) {
		info = &probe->info;
		if (info->measure == CST_MEASURE_TRANSACTIONS)
			continue;
		us = div64_u64((u64)info->window_cycles * USEC_PER_SEC,
			       info->clock_hz ?: SLOWEST_CLOCK_HZ);
		longest_us = max(longest_us,
				 info->window_cycles ? us + 1 : USUAL_WINDOW_US);
	}
	if (!longest_us)
		return;
	/* An unchanged count is taken up to a poll later than a new one. */
	wait = ns_to_ktime((longest_us + longest_us / 4) * NSEC_PER_USEC);
	set_current_state(TASK_KILLABLE);
	schedule_hrtimeout(&wait, HRTIMER_MODE_REL);
}

static int bus_probes_disable(struct cst_session *session, struct cst_error *err)
{
	struct cst_probe *probe;
	int ret = 0;

	bus_await_windows(session);
	cst_for_each_probe(probe, session) {
		cst_poller_stop(probe);
		if (probe->comp->driver->bus->disable)
			ret = probe->comp->driver->bus->disable(probe->comp, err) ?:
				      ret;
	}
	cst_clock_note(session);
	return ret;
}

static int bus_probes_enable(struct cst_session *session, struct cst_error *err)
{
	struct cst_probe *probe;
	int ret;

	if (!session->programmed)
		return cst_fail(err, CST_CAUSE_STATE, NULL,
				"the last change to the probes failed");
	cst_clock_note(session);
	cst_for_each_probe(probe, session) {
		if (probe->comp->driver->bus->enable) {
			ret = probe->comp->driver->bus->enable(probe->comp, err);
			if (ret)
				return ret;
		}
		if (session->polled &&
		    probe->info.measure != CST_MEASURE_TRANSACTIONS)
			cst_poller_start(probe);
	}
	return 0;
}

/* Makes the probes act on session->tracing. */
int cst_probes_update(struct cst_session *session, struct cst_error *err)
{
	return session->tracing ? bus_probes_enable(session, err) :
				  bus_probes_disable(session, err);
}
