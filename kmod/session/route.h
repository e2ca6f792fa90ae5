/* SPDX-License-Identifier: GPL-2.0-only */
/* The way from a session's sources to its sink. */
#ifndef CST_ROUTE_H
#define CST_ROUTE_H

#include "session.h"

/* The way from one source to the rest of a route. Its hops lie just past the route's. */
struct cst_branch {
	unsigned int nr_hops;
	struct cst_hop *junction;
	/* Those that the junction is to have. */
	u32 inputs;
};

/* route.c */
int cst_route_find(struct cst_session *session, struct cst_topology *topo,
		   const char *sink, bool named, unsigned long *sources,
		   struct cst_error *err);
struct cst_hop *cst_route_hop(struct cst_session *session, unsigned int index);
int cst_route_branch(struct cst_session *session, struct cst_component *source,
		     struct cst_branch *branch, struct cst_error *err);
int cst_route_parents(struct cst_session *session, struct cst_topology *topo);

/* route-split.c */
bool cst_route_split(struct cst_session *session, struct cst_component *source,
		     const struct cpumask *others, struct cst_branch *branch);

/* route-control.c */
int cst_route_open(struct cst_session *session, struct cst_buffer *buffer,
		   enum cst_mode mode, struct cst_error *err);
int cst_route_drain(struct cst_session *session, struct cst_error *err);
int cst_route_disconnect(struct cst_session *session, struct cst_error *err);
int cst_route_start(struct cst_session *session, struct cst_error *err);
int cst_route_extend(struct cst_session *session,
		     const struct cst_branch *branch, struct cst_error *err);
int cst_route_cut(struct cst_session *session, const struct cst_branch *branch);
int cst_route_collect(struct cst_session *session, struct cst_error *err);
int cst_route_capture(struct cst_session *session, struct cst_error *err);
int cst_route_stop(struct cst_session *session, struct cst_error *err);

#endif /* CST_ROUTE_H */
