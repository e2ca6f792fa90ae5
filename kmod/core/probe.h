/* SPDX-License-Identifier: GPL-2.0-only */
/* What the core and the drivers of bus probes see of each other. */
#ifndef CST_PROBE_H
#define CST_PROBE_H

#include <linux/cst_bus.h>
#include <linux/cst_ring.h>

#include "component.h"

/**
 * struct cst_probe_ops - a source that watches a bus
 * @free_running: it has no windows of its own; @read gives what it has counted since
 *	the last call
 * @program: set the idle probe up. @info comes with the clock and the window
 *	that was asked for, and leaves with what is in force. Its results may be both
 *	@traced and @polled.
 * @enable: optional: begin to measure, and if the session is @traced, to send messages
 * @disable: optional: stop that
 * @read: fetch the statistics registers
 * @window_ended: if the probe can tell: whether a window has ended since the
 *	last call
 *
 * The last two run in a timer's interrupt.
 */
struct cst_probe_ops {
	bool free_running;
	int (*program)(struct cst_component *comp,
		       const struct cst_probe_desc *desc, bool traced,
		       bool polled, struct cst_probe_info *info,
		       struct cst_error *err);
	int (*enable)(struct cst_component *comp, struct cst_error *err);
	int (*disable)(struct cst_component *comp, struct cst_error *err);
	void (*read)(struct cst_component *comp, u32 counts[CST_NR_COUNTS]);
	bool (*window_ended)(struct cst_component *comp);
};

/* Sets the window that @desc asks for, or the default, which may be @brief. */
int cst_probe_window(struct cst_component *comp,
		     const struct cst_probe_desc *desc, bool brief, u32 min,
		     u32 max, struct cst_probe_info *info,
		     struct cst_error *err);

#endif /* CST_PROBE_H */
