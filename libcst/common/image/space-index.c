// SPDX-License-Identifier: MIT
/*
 * Finding a mapping by its address and its age. A JIT compiler makes them by the ten
 * thousand, some side by side and some on top of each other.
 *
 * The mappings' edges cut the addresses into intervals, which are the leaves of a segment
 * tree. Each node lists, oldest first, the mappings that cover all its leaves and not all
 * of its parent's. So the mappings of an address are on the way from its leaf to the root.
 */
#include "space.h"

#define MOST_UNINDEXED 32

struct space_index {
	/* Leaf n begins at edge n. The first edge is 0. */
	DECLARE_VEC(uint64_t) edges;
	/* Node n has the items from @firsts[n] up to @firsts[n + 1]. */
	size_t *firsts;
	uint32_t *items;
};

void span_narrow(struct span *span, uint64_t address, uint64_t start,
		 uint64_t bytes)
{
	const uint64_t edges[] = { start, start + bytes };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(edges); i++)
		if (edges[i] <= address)
			span->first = MAX(span->first, edges[i]);
		else
			span->last = MIN(span->last, edges[i] - 1);
}

static size_t leaf_of(const struct space_index *index, uint64_t address)
{
	return vec_search(edge, &index->edges, *edge <= address) - 1;
}

static void enter_node(struct space_index *index, size_t node, uint32_t number)
{
	if (index->items)
		index->items[--index->firsts[node]] = number;
	else
		index->firsts[node]++;
}

/* Only counts, until there is room for the items. */
static void enter_all(struct space_index *index, const struct space *space)
{
	size_t low, high, leaves = index->edges.count, i = space->mappings.count;
	const struct mapping *mapping;
	uint64_t end;

	while (i--) {
		mapping = &space->mappings.items[i];
		end = mapping->start + mapping->bytes;
		low = leaves + leaf_of(index, mapping->start);
		high = leaves +
		       (end < mapping->start ? leaves : leaf_of(index, end));
		for (; low < high; low /= 2, high /= 2) {
			if (low % 2)
				enter_node(index, low++, i);
			if (high % 2)
				enter_node(index, --high, i);
		}
	}
}

static int compare_edges(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static struct space_index *index_new(const struct space *space)
{
	struct space_index *index = allocate(struct space_index);
	size_t node, count = 1;

	vec_push(&index->edges);
	vec_for_each(mapping, &space->mappings) {
		*vec_push(&index->edges) = mapping->start;
		*vec_push(&index->edges) = mapping->start + mapping->bytes;
	}
	vec_sort(&index->edges, compare_edges);
	vec_for_each(edge, &index->edges)
		if (*edge != index->edges.items[count - 1])
			index->edges.items[count++] = *edge;
	index->edges.count = count;

	index->firsts = owned(calloc(2 * count + 1, sizeof(*index->firsts)));
	enter_all(index, space);
	for (node = 1; node <= 2 * count; node++)
		index->firsts[node] += index->firsts[node - 1];
	index->items = owned(
		calloc(index->firsts[2 * count] + 1, sizeof(*index->items)));
	enter_all(index, space);
	return index;
}

static void index_free(struct space_index *index)
{
	if (!index)
		return;
	release(index->edges.items);
	release(index->firsts);
	release(index->items);
	release(index);
}

static int compare_mappings(const void *a, const void *b)
{
	const struct mapping *left = a, *right = b;

	return COMPARE(left->time_ns, right->time_ns) ?:
		       COMPARE(left->order, right->order);
}

/* NOLINTNEXTLINE(misc-no-recursion): a JIT's space has none of its own. */
void space_finish(struct space *space)
{
	if (space->jit)
		space_finish(space->jit);
	vec_for_each(mapping, &space->mappings)
		mapping->order = mapping - space->mappings.items;
	vec_sort(&space->mappings, compare_mappings);
	index_free(space->index);
	space->index = space->mappings.count > MOST_UNINDEXED ?
			       index_new(space) :
			       NULL;
	space->replacements.count = 0;
	space->has_replacements = false;
}

/* NOLINTNEXTLINE(misc-no-recursion): a JIT's space has none of its own. */
void space_release(struct space *space)
{
	if (space->jit)
		space_release(space->jit);
	release(space->jit);
	index_free(space->index);
	release(space->replacements.items);
	release(space->mappings.items);
	release(space->missing.items);
}

/* Returns one more than the mapping's number, or 0. */
static size_t index_find(const struct space_index *index, size_t count,
			 uint64_t address, struct span *span)
{
	size_t i, node, found = 0, leaf = leaf_of(index, address);
	DECLARE_VEC(uint32_t) list;

	span->first = MAX(span->first, index->edges.items[leaf]);
	if (leaf + 1 < index->edges.count)
		span->last = MIN(span->last, index->edges.items[leaf + 1] - 1);
	for (node = index->edges.count + leaf; node; node /= 2) {
		list.items = index->items + index->firsts[node];
		list.count = index->firsts[node + 1] - index->firsts[node];
		i = vec_search(number, &list, *number < count);
		if (i && list.items[i - 1] >= found)
			found = list.items[i - 1] + 1;
	}
	return found;
}

const struct mapping *space_find(const struct space *space, size_t count,
				 uint64_t address, struct span *span)
{
	const struct mapping *mapping;

	if (space->index) {
		count = index_find(space->index, count, address, span);
		return count ? &space->mappings.items[count - 1] : NULL;
	}
	while (count--) {
		mapping = &space->mappings.items[count];
		span_narrow(span, address, mapping->start, mapping->bytes);
		if (address >= mapping->start &&
		    address - mapping->start < mapping->bytes)
			return mapping;
	}
	return NULL;
}
