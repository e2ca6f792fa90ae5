/* SPDX-License-Identifier: GPL-2.0-only */
/* Seeing which task a CPU runs, for a session that traces user mode by CPU. */
#ifndef CST_SWITCHES_H
#define CST_SWITCHES_H

#include <linux/errno.h>

#include "component.h"

#ifdef CONFIG_PERF_EVENTS
int cst_switches_begin(struct cst_session *session, struct cst_error *err);
void cst_switches_end(struct cst_session *session);
int cst_switches_watch(struct cst_session *session, unsigned int cpu);
bool cst_switches_seen(struct cst_session *session, unsigned int cpu);
#else
/* cst_request_read() refuses every session that would need these. */
static inline int cst_switches_begin(struct cst_session *session,
				     struct cst_error *err)
{
	return -EOPNOTSUPP;
}

static inline void cst_switches_end(struct cst_session *session)
{
}

static inline int cst_switches_watch(struct cst_session *session,
				     unsigned int cpu)
{
	return 0;
}

static inline bool cst_switches_seen(struct cst_session *session,
				     unsigned int cpu)
{
	return true;
}
#endif

#endif /* CST_SWITCHES_H */
