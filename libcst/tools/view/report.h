/* SPDX-License-Identifier: MIT */
/* What "cst report" shows. */
#ifndef CST_REPORT_H
#define CST_REPORT_H

#include "traffic.h"

/* Those of --by and of --sort, in the order of their names. */
enum report_by {
	BY_FUNCTION,
	BY_LIBRARY,
	BY_THREAD,
	BY_PROCESS,
};

enum figure {
	FIGURE_CALLS,
	FIGURE_INSTRUCTIONS,
	FIGURE_TOTAL_INSTRUCTIONS,
	FIGURE_TIME,
	FIGURE_TOTAL_TIME,
	FIGURE_UNTRACED,
	FIGURE_OFF,
	FIGURE_HELD,
	FIGURE_ELAPSED,
	FIGURE_OWN_BUS_BYTES,
	FIGURE_BUS_BYTES,
	/* No figure, but an order. */
	FIGURE_NAME,
};

struct report {
	struct profile profile;
	struct flow flow;
	/* In use if the profile points to it. */
	struct traffic traffic;
	const char *probes;
	enum report_by by;
	enum figure order;
	/* The rows of @by, in that order, and how many of them to show. */
	struct rows rows;
	size_t nr_rows;
	/* How many the user has allowed. */
	size_t most_rows;
	/* The profile's, or the @folded. Its first few nodes are the hottest, in order. */
	struct paths *paths;
	struct paths folded;
	size_t nr_paths;
	/* With a function selected, each with the total of the calls between it and that one. */
	struct rows callers;
	struct rows callees;
};

uint64_t report_figure(const struct report *report, const struct row *row,
		       enum figure figure);

/* The functions from the outermost to that of @node, for the caller to free. */
struct path {
	const struct symbol **items;
	size_t count;
	size_t room;
};

struct path path_to(const struct node *node);

void report_print(const struct report *report);

/* neighbours.c. In place of profile_observer, for a flow whose context is a report. */
extern const struct observer neighbours_observer;
/* Once the profile is finished: finds the callees, and puts both in order. */
void neighbours_finish(struct report *report);

#endif /* CST_REPORT_H */
