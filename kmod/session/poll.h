/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's bus probes, and the timer that reads each of them. */
#ifndef CST_POLL_H
#define CST_POLL_H

#include <linux/hrtimer.h>

#include "probe.h"

/* While its timer is active, only that touches it. Times are the raw clock's. */
struct cst_poller {
	struct hrtimer timer;
	u64 period_ns;
	/* The window's length and its bounds; all 0 if the clock is unknown. */
	s64 window_ns;
	s64 shortest_ns;
	s64 longest_ns;
	/* What the registers held at the last poll, and when that began. */
	u32 last[CST_NR_COUNTS];
	s64 polled_ns;
	/* The last window to be counted ended between these times. */
	s64 earliest_ns;
	s64 latest_ns;
	/* Whether the second is right to half a window. */
	bool sharp;
	/* The window before @anchor is known to have ended at about this time. */
	s64 anchor_ns;
	u64 anchor;
	u64 next_window;
	/* &enum cst_sample_flags for the next sample. */
	u32 flags;
	bool gave_up;
};

struct cst_probe {
	struct cst_session *session;
	struct cst_component *comp;
	struct cst_probe_info info;
	struct cst_poller poller;
};

void cst_poller_init(struct cst_probe *probe);
/* Right after the probe is enabled, and before it is disabled. */
void cst_poller_start(struct cst_probe *probe);
void cst_poller_stop(struct cst_probe *probe);

#endif /* CST_POLL_H */
