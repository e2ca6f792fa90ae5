/* SPDX-License-Identifier: MIT */
/* The flight recorder: a circular session, saved at each of its triggers. */
#ifndef CST_FLIGHT_H
#define CST_FLIGHT_H

#include <cst_bus.h>

#include "cstfile.h"

struct threshold {
	/* What a window of the probe must exceed, and whether its last did. */
	double bytes;
	uint64_t window_ns;
	bool exceeded;
};

struct flight {
	struct cst_session *session;
	struct writer *writer;
	/* How many snapshots are wanted, and have been triggered. */
	unsigned int wanted;
	unsigned int taken;
	bool to_restart;
	/* Reads the signals that ask for one. */
	int signals;
	/* The latest slices, in a circle from @oldest on. */
	DECLARE_VEC(struct cst_record) slices;
	size_t oldest;
	size_t max_slices;
	/* By probe. */
	DECLARE_VEC(struct threshold) thresholds;
};

/* These say why if they fail. flight_close() must follow the first either way. */
int flight_open(struct flight *flight, struct cst_session *session,
		struct writer *writer, unsigned int snapshots);
/* Takes a snapshot each time that a probe of @bus rises above a rate. */
int flight_watch_bus(struct flight *flight, struct cst_session *bus,
		     uint64_t bytes_per_second);
void flight_close(struct flight *flight);

/* Takes each record of the session, in place of the writer. */
void flight_take(struct flight *flight, const struct cst_record *record);
/* Looks at each record of the bus. */
int flight_see_bus(struct flight *flight, const struct cst_record *record);
/* Triggers the session if a signal has asked for that. */
int flight_see_signals(struct flight *flight);
/* Once its ring is drained: starts the session again if a trigger has stopped it. */
int flight_go_on(struct flight *flight);

static inline bool flight_is_over(const struct flight *flight)
{
	return flight->session && flight->taken >= flight->wanted;
}

#endif /* CST_FLIGHT_H */
