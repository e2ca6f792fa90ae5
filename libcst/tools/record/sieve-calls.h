/* SPDX-License-Identifier: MIT */
/* Decoding one batch of a sieve. */
#ifndef CST_SIEVE_CALLS_H
#define CST_SIEVE_CALLS_H

#include "cuttings.h"

struct records {
	struct cst_record *items;
	size_t count;
	size_t room;
};

/* All that some calls need of a batch. */
struct haul {
	size_t nr_calls;
	/* The payloads of their excerpts, and how large those are together. */
	DECLARE_VEC(struct bytes) excerpts;
	size_t bytes;
	struct records absences;
};

struct verdict {
	/* Set by the caller. Without @carries, a call that is going on is judged as it stands. */
	uint64_t over_ns;
	bool carries;
	/* How many calls have ended. */
	uint64_t nr_calls;
	struct haul slow;
	struct haul open;
	uint64_t nr_overflows;
};

/* Says why if it fails. Either way the caller releases both hauls. */
int sieve_judge(const char *batch, struct verdict *verdict);
void haul_release(struct haul *haul);

#endif /* CST_SIEVE_CALLS_H */
