/* SPDX-License-Identifier: MIT */
/*
 * A probe has one filter, and counts one direction. To show more, it is set up
 * for one share of the traffic after another.
 */
#ifndef CST_BUS_ROTATION_H
#define CST_BUS_ROTATION_H

#include "bus-setup.h"

#define NR_DIRECTIONS 2

/* What one probe has counted of one share, by direction: reads, then writes. */
struct tally {
	uint64_t bytes[NR_DIRECTIONS];
	uint64_t windows[NR_DIRECTIONS];
};

/* The IDs from @first on; @size is a power of two that divides it. */
struct share {
	unsigned int first;
	unsigned int size;
	/* By probe. */
	struct tally *tallies;
};

struct rotation {
	const struct bus_setup *setup;
	struct cst_session *session;
	struct cst_probe_info *infos;
	bool by_initiator;
	/* The directions that are measured, from enum cst_access. */
	unsigned int access;
	unsigned int nr_ids;
	uint64_t window_ns;
	/* Together they have every ID, in order. */
	DECLARE_VEC(struct share) shares;
	int signals;
	bool interrupted;
};

/* These say why if they fail. rotation_close() must follow either way. */
int rotation_open(struct rotation *rotation, const struct bus_setup *setup,
		  bool by_initiator);
/* Starts the tallies anew, and goes round at least once and for about that long. */
int rotation_measure(struct rotation *rotation, uint64_t duration_ns);
void rotation_close(struct rotation *rotation);

/* NaN if it was not measured. */
double share_bytes_per_s(const struct rotation *rotation,
			 const struct share *share, size_t probe,
			 unsigned int direction);

#endif /* CST_BUS_ROTATION_H */
