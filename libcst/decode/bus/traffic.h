/* SPDX-License-Identifier: MIT */
/* Which function moved the bytes that the bus probes of a recording counted. */
#ifndef CST_TRAFFIC_H
#define CST_TRAFFIC_H

#include "profile.h"

struct traffic_window {
	/* In nanoseconds on the flow's clock. */
	uint64_t from;
	uint64_t to;
	double bytes;
	/* For how long in it cst held the program, and the program ran. */
	double held;
	double ran;
};

/* For how long one path of calls was the innermost, within one window. */
struct traffic_stay {
	struct node *node;
	uint32_t window;
	/* In traced instructions, and in the kernel or the like. */
	float times[2];
};

struct traffic {
	/* Such as "writes at DDR_RT and DDR_NRT". */
	char *subject;
	uint64_t window_ns;
	DECLARE_VEC(struct traffic_window) windows;
	/* Whether the recording has other probes, which were not added. */
	bool has_others;
	struct losses losses;
	struct bus_input *input;

	DECLARE_VEC(struct traffic_stay) stays;
	/* By lane: the time up to which its stays are known. */
	DECLARE_VEC(uint64_t) reached;
	size_t last_window;

	/* Once shared out. The other three add up to @bytes. */
	double bytes;
	double program_bytes;
	double recorder_bytes;
	double other_bytes;
};

/*
 * Reads the windows of the probes in @list, or with NULL of the DDR's or else the first.
 * Says why if it fails. traffic_release() must follow either way.
 */
int traffic_open(struct traffic *traffic, const char *path, const char *list);
void traffic_release(struct traffic *traffic);

/* In place of profile_observer, for a profile that has its @traffic. */
extern const struct observer traffic_observer;

/* traffic-share.c: after the flow has run, and before profile_finish(). */
void traffic_share_out(struct traffic *traffic, struct profile *profile,
		       size_t nr_symbols);

#endif /* CST_TRAFFIC_H */
