/* SPDX-License-Identifier: MIT */
/* The tree of call paths, with what was spent on each. */
#ifndef CST_PATHS_H
#define CST_PATHS_H

#include "lane.h"

/* What crossed the bus meanwhile; see traffic.h. */
struct bus_bytes {
	double own;
	double total;
	/* All the windows in which it was on a stack. */
	double at_most;
};

/* A function as reached by one path. The root has none. What each call touches comes first. */
struct node {
	const struct symbol *function;
	struct node *parent;
	/* What its callees have as their @parent: itself, unless recursion is merged. */
	struct node *base;
	struct node *same_hash;
	uint64_t calls;
	struct cost own;
	/* Right after paths_sum_up(). */
	struct cost total;
	struct node *child;
	struct node *sibling;
	/* One more than its index in the nodes; the root has 0. */
	uint32_t number;
	/* How many open calls refer to it. */
	uint32_t nr_open;
	struct bus_bytes bus;
	/* For traffic.c. */
	size_t last_stay;
};

/* It is empty when zeroed. */
struct paths {
	struct node root;
	/* A node comes after its parent. */
	DECLARE_VEC(struct node *) nodes;
	/* A power of two of them, or none. */
	struct node **slots;
	size_t nr_slots;
	/* Unless it is 0: with so many nodes, the flow adds none by itself. */
	size_t limit;
	/*
	 * A parser's paths hardly ever repeat. With this, a function that is on its path already
	 * ends that path, and its callees count as those of its caller.
	 */
	bool merges_recursion;
	struct node *spare;
	DECLARE_VEC(void *) slabs;
};

static inline struct node **paths_slot(const struct paths *paths,
				       const struct node *parent,
				       const struct symbol *function)
{
	uint64_t key = (uintptr_t)parent + ((uint64_t)(uintptr_t)function << 11);

	return &paths->slots[(key * 0x9e3779b97f4a7c15 >> 32) &
			     (paths->nr_slots - 1)];
}

/* NULL if there is none. The paths must not be empty. */
static inline struct node *paths_find(const struct paths *paths,
				      const struct node *parent,
				      const struct symbol *function)
{
	struct node *node = *paths_slot(paths, parent, function);

	while (node && (node->parent != parent || node->function != function))
		node = node->same_hash;
	return node;
}

/* The two outermost levels are never merged, as they give the callees of a --function. */
static inline bool paths_is_outer(const struct node *node)
{
	return !node->parent->function || !node->parent->parent->function;
}

static inline bool paths_are_full(const struct paths *paths)
{
	return paths->limit && paths->nodes.count >= paths->limit;
}

/* Makes it if there is none. */
struct node *paths_child(struct paths *paths, struct node *parent,
			 const struct symbol *function);

/* For an observer. They use the call's @item. */
void paths_enter(struct paths *paths, const struct lane *lane,
		 struct call *call);
void paths_leave(const struct call *call);

void paths_merge_recursion(struct paths *paths);

/* Gives each node its total and its children, the latest first. */
void paths_sum_up(struct paths *paths);
/*
 * After that: removes the nodes whose @number the caller has cleared, which must include all
 * below them. What they took stays in the totals of their callers.
 */
void paths_remove(struct paths *paths);
void paths_release(struct paths *paths);

#endif /* CST_PATHS_H */
