/* SPDX-License-Identifier: MIT */
/* Names for the route IDs of CP Tracer 2, and the masters of CP Tracer 1. */
#ifndef CST_INITIATORS_H
#define CST_INITIATORS_H

#include "jsonio.h"

#define NR_ROUTE_IDS 4096
#define NR_MASTERS   128

/* An initiator with several ranges of IDs has one of these for each. */
struct initiator {
	char *name;
	unsigned int first;
	unsigned int last;
};

struct initiators {
	struct initiator *items;
	size_t count;
	size_t room;
};

/* @ids is like "8, 0x10-0x13". Returns false if it is not. */
bool initiators_add(struct initiators *initiators, const char *name,
		    const char *ids);
void initiators_release(struct initiators *initiators);

/* The first that has all of these IDs, or NULL. */
const char *initiator_name(const struct initiators *initiators,
			   unsigned int first, unsigned int last);

/*
 * Sets @chosen[ID] for each name, number or range in the comma-separated @list.
 * Says why if it fails.
 */
int initiators_choose(const struct initiators *initiators, const char *list,
		      bool *chosen, unsigned int nr_ids);

/* As the member "initiators". */
void initiators_to_json(const struct initiators *initiators,
			json_object *parent);
void initiators_from_json(struct initiators *initiators, json_object *parent);

#endif /* CST_INITIATORS_H */
