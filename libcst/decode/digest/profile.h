/* SPDX-License-Identifier: MIT */
/* Where the instructions and the time went: by function, and by path of calls. */
#ifndef CST_PROFILE_H
#define CST_PROFILE_H

#include "flow.h"
#include "paths.h"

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
	/* Until they are finished, by symbol: one more than the index of its row, or 0. */
	DECLARE_VEC(uint32_t) places;
};

struct profile {
	struct paths paths;
	/*
	 * Unless it is 0, paths are merged when there are so many. The
	 * rows stay exact. The paths that are left can lack up to @merged_instructions each.
	 */
	size_t most_paths;
	uint64_t merged_instructions;
	/* Once finished, the functions that ran, the busiest first. */
	struct rows rows;
	/* The same for inlined functions, whose figures are also part of their hosts' own. */
	struct rows inlined;
	struct rows libraries;
	/* NULL unless the functions get the bytes of a bus. */
	struct traffic *traffic;
};

/* For a @most_paths: they take some 14 MiB. */
#define PROFILE_MOST_PATHS (1 << 16)

/* An observer for a flow whose context begins with a zeroed profile. It uses a call's @item. */
extern const struct observer profile_observer;

void profile_finish(struct profile *profile);
/* After that: gives @folded the same paths without the inlined functions, if there are any. */
bool profile_fold(const struct profile *profile, struct paths *folded);
void profile_release(struct profile *profile);

/* For the caller to free. In the order of profile_finish(). */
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
