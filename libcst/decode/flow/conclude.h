/* SPDX-License-Identifier: MIT */
/* How much a flow has decoded, and why not more. */
#ifndef CST_CONCLUDE_H
#define CST_CONCLUDE_H

#include "capture.h"

/* Execution reached code that is not known. */
struct absence {
	/* The image that should have had it, or NULL. */
	const struct image *image;
	uint64_t first_address;
	uint64_t count;
	/* Whether it was in the selected part. */
	bool selected;
};

/* Of what the observer was told. */
struct flow_totals {
	uint64_t instructions;
	uint64_t stm_data_packets;
	DECLARE_VEC(struct absence) absences;
	/* Trace that was passed over for want of code. */
	uint64_t bytes_without_code;
	/* How often it was not known which coroutine went on. */
	uint64_t nr_unsure;
};

struct flow;

enum undecoded {
	UNDECODED_NO_SOURCE,
	UNDECODED_NO_DECODER,
	UNDECODED_NO_SYNC,
	UNDECODED_NO_CODE,
	UNDECODED_DAMAGED,
	NR_UNDECODED,
};

struct share {
	uint64_t bytes;
	uint64_t undecoded[NR_UNDECODED];
	double decoded;
};

struct share flow_share(const struct flow *flow);
/* Adds the member "decoded". */
void share_to_json(json_object *root, const struct share *share);
/* A sentence, for the caller to free. */
char *share_describe(const struct share *share);

/*
 * Says on standard error what could not be decoded. Returns -1, having said
 * why, if that is everything: every stream, or with @need_code, all the code.
 */
int flow_conclude(const struct flow *flow, bool need_code);
/* The same, for what is made of instructions. */
int flow_conclude_code(const struct flow *flow);

#endif /* CST_CONCLUDE_H */
