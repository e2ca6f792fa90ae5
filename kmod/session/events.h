/* SPDX-License-Identifier: GPL-2.0-only */
/* What observers are told through netlink. */
#ifndef CST_EVENTS_H
#define CST_EVENTS_H

#include "session.h"

void cst_event_topology(unsigned int nr_components);
void cst_event_session(struct cst_session *session, enum cst_genl_command cmd,
		       enum cst_loss_cause cause);
int cst_events_init(void);
void cst_events_exit(void);

#endif /* CST_EVENTS_H */
