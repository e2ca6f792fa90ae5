/* SPDX-License-Identifier: MIT */
/* Where the instructions and the time went: by function, and by path of calls. */
#ifndef CST_PROFILE_H
#define CST_PROFILE_H

#include "flow.h"

/* What crossed the bus meanwhile; see traffic.h. */
struct bus_bytes {
	double own;
	double total;
	/* All the windows in which it was on a stack. */
	double at_most;
};

/* A function as reached by one path. The root has none. */
struct node {
	const struct symbol *function;
	struct node *parent;
	struct node *child;
	struct node *sibling;
	/* One more than its index in the profile's nodes; the root has 0. */
	uint32_t number;
	uint64_t calls;
	struct cost own;
	struct cost total;
	struct bus_bytes bus;
	/* For traffic.c. */
	size_t last_stay;
};

/* Of a function, or in a report, of a library, a thread or a process. */
struct row {
	const char *name;
	/* NULL where they do not apply. */
	const struct symbol *function;
	const struct image *image;
	const struct flow_thread *thread;
	uint64_t calls;
	struct cost own;
	/* With its callees; recursion counts once. */
	struct cost total;
	struct bus_bytes bus;
	/* While adding up: how often it is on the path. */
	size_t active;
};

struct rows {
	struct row *items;
	size_t count;
	size_t room;
};

struct profile {
	struct node root;
	DECLARE_VEC(struct node *) nodes;
	/* Once finished, the functions that ran, the busiest first. */
	struct rows rows;
	/* The same for inlined functions, whose figures are also part of their hosts' own. */
	struct rows inlined;
	/* NULL, or the same paths without the inlined functions. */
	struct profile *folded;
	/* NULL unless the functions get the bytes of a bus. */
	struct traffic *traffic;
};

/* An observer for a flow whose context begins with a zeroed profile. It uses a call's @item. */
extern const struct observer profile_observer;

/* Its enter, for an observer that keeps the profile elsewhere. */
void profile_enter(struct profile *profile, const struct flow *flow,
		   struct call *call);
void profile_finish(struct profile *profile);
void profile_release(struct profile *profile);

/* For the caller to free. In the order of profile_finish(). */
struct rows profile_by_library(struct profile *profile);
struct rows profile_by_thread(const struct flow *flow, bool by_process);

/* Adds "elapsed", its parts other than the traced time, and "resolution". */
void waits_to_json(json_object *object, const struct flow *flow,
		   const struct cost *cost);
void rows_to_json(json_object *array, const struct rows *rows,
		  const struct flow *flow, bool with_bus);
/* Adds the members "functions", "time_unit", "decoded" and "losses", and their like. */
void profile_to_json(json_object *root, const struct profile *profile,
		     const struct flow *flow);

#endif /* CST_PROFILE_H */
