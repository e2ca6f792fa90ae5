// SPDX-License-Identifier: MIT
#include "paths.h"

#define LINE_BYTES 64
/* So that a call touches one line of the cache. */
#define NODE_BYTES  roundup(sizeof(struct node), LINE_BYTES)
#define SLAB_NODES  256
#define FIRST_SLOTS 1024
/* Recursion through more functions than this is not merged. */
#define MAX_CYCLE 64

static void paths_link(struct paths *paths, struct node *node)
{
	struct node **slot = paths_slot(paths, node->parent, node->function);

	node->same_hash = *slot;
	*slot = node;
}

static void paths_rehash(struct paths *paths, size_t nr_slots)
{
	struct node **slots = owned(calloc(nr_slots, sizeof(struct node *)));

	release(paths->slots);
	paths->slots = slots;
	paths->nr_slots = nr_slots;
	vec_for_each(node, &paths->nodes)
		paths_link(paths, *node);
}

static void paths_give_back(struct paths *paths, struct node *node)
{
	node->same_hash = paths->spare;
	paths->spare = node;
}

static struct node *paths_take_spare(struct paths *paths)
{
	struct node *node;
	char *slab;
	size_t i;

	if (!paths->spare) {
		slab = owned(aligned_alloc(LINE_BYTES, SLAB_NODES * NODE_BYTES));
		*vec_push(&paths->slabs) = slab;
		for (i = SLAB_NODES; i--;)
			paths_give_back(paths, (void *)(slab + i * NODE_BYTES));
	}
	node = paths->spare;
	paths->spare = node->same_hash;
	return node;
}

static void paths_find_base(const struct paths *paths, struct node *node)
{
	const struct node *at = node->parent;
	size_t left = paths->merges_recursion ? MAX_CYCLE : 0;

	node->base = node;
	if (node->function->inlined || paths_is_outer(node))
		return;
	for (; at->function && left; at = at->parent, left--) {
		if (at->function == node->function) {
			node->base = node->parent;
			return;
		}
	}
}

struct node *paths_child(struct paths *paths, struct node *parent,
			 const struct symbol *function)
{
	struct node *node =
		paths->nr_slots ? paths_find(paths, parent, function) : NULL;

	if (node)
		return node;
	if (2 * paths->nodes.count >= paths->nr_slots)
		paths_rehash(paths, 2 * paths->nr_slots ?: FIRST_SLOTS);
	node = paths_take_spare(paths);
	*vec_push(&paths->nodes) = node;
	*node = (struct node){ function, parent, .number = paths->nodes.count };
	paths_find_base(paths, node);
	paths_link(paths, node);
	return node;
}

void paths_enter(struct paths *paths, const struct lane *lane, struct call *call)
{
	struct node *node,
		*caller = lane->calls.count > 1 ? call[-1].item : NULL;

	/* An inlined function stays under its host, which gets its figures. */
	if (caller && !call->inlined)
		caller = caller->base;
	node = paths_child(paths, caller ?: &paths->root, call->function);
	node->nr_open++;
	call->item = node;
}

void paths_leave(const struct call *call)
{
	struct node *node = call->item;

	node->nr_open--;
	node->calls += call->called;
	cost_add(&node->own, &call->own);
}

void paths_merge_recursion(struct paths *paths)
{
	paths->merges_recursion = true;
	vec_for_each(node, &paths->nodes)
		paths_find_base(paths, *node);
}

/* Until then, a total has only what was in the callees that have been removed. */
void paths_sum_up(struct paths *paths)
{
	struct node *node;
	size_t i;

	for (i = paths->nodes.count; i--;) {
		node = paths->nodes.items[i];
		cost_add(&node->total, &node->own);
		cost_add(&node->parent->total, &node->total);
	}
	vec_for_each(item, &paths->nodes) {
		(*item)->sibling = (*item)->parent->child;
		(*item)->parent->child = *item;
	}
}

/* The nodes that stay are left as they were before paths_sum_up(). */
void paths_remove(struct paths *paths)
{
	struct node *node;
	size_t count = 0;

	paths->root.child = NULL;
	vec_for_each(item, &paths->nodes) {
		node = *item;
		if (!node->number) {
			paths_give_back(paths, node);
			continue;
		}
		node->parent->total =
			cost_less(&node->parent->total, &node->total);
		node->total = cost_less(&node->total, &node->own);
		node->child = NULL;
		paths->nodes.items[count++] = node;
		node->number = count;
	}
	paths->nodes.count = count;
	paths_rehash(paths, paths->nr_slots);
}

void paths_release(struct paths *paths)
{
	vec_for_each(slab, &paths->slabs)
		release(*slab);
	release(paths->slabs.items);
	release(paths->nodes.items);
	release(paths->slots);
}
