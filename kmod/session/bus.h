/* SPDX-License-Identifier: GPL-2.0-only */
/* Sessions of bus probes. */
#ifndef CST_BUS_H
#define CST_BUS_H

#include "session.h"

/* bus-setup.c */
struct cst_session *cst_bus_session_create(const struct cst_bus_args *args,
					   struct cst_error *err);
int cst_bus_set_probes(struct cst_session *session,
		       const struct cst_bus_args *args, struct cst_error *err);

/* bus.c */
int cst_probes_update(struct cst_session *session, struct cst_error *err);

#endif /* CST_BUS_H */
