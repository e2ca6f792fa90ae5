/* SPDX-License-Identifier: MIT */
/* What lies behind the public functions of libcst-decode. */
#ifndef CST_LIBRARY_H
#define CST_LIBRARY_H

#include <cst_decode.h>

#include "engine.h"
#include "entry.h"
#include "input.h"
#include "profile.h"

struct cst_capture {
	struct library_object object;
	const char *path;
	struct input_options options;
	struct bus_hints hints;
	/* Either may be NULL. The second is opened when it is first wanted. */
	struct capture *trace;
	struct bus_input *bus;
	struct helper helper;
	/* By their index. */
	DECLARE_VEC(const struct symbol *) symbols;
	/* How many of the losses were known before any decode. */
	size_t nr_given_losses;
	/* Whether a decode has gone to the end, and so has found the rest. */
	bool knows_losses;
	/* Of the last decode. */
	struct profile profile;
	bool decoding;
};

struct pending_call {
	struct cst_call row;
	uint64_t number;
};

/* One call of a function that gives rows. */
struct query {
	struct cst_capture *capture;
	struct cst_part part;
	struct selection selection;
	cst_batch_fn *fn;
	void *context;
	int (*run)(struct query *query);
	struct cst_batch batch;
	struct bytes rows;
	/* What @fn returned, once that is not 0. */
	int stopped;

	bool is_of_losses;
	/* For calls. */
	const char *functions;
	uint64_t nr_calls;
	/* By lane: an inlined call that may have more pieces, unless its number is 0. */
	DECLARE_VEC(struct pending_call) pending;
};

/* query.c */
int query_ask(struct query *query, const struct cst_part *part,
	      struct cst_error *err);
/* Room for one more row. Earlier ones may be passed on first. */
void *query_row(struct query *query);
void query_flush(struct query *query);
/* Splits a copy of @list, which may be NULL. The caller releases what this returns. */
char *query_names(struct names *names, const char *list);

#endif /* CST_LIBRARY_H */
