// SPDX-License-Identifier: MIT
#include "vec.h"

void *vec_grow(void *items, size_t *room, size_t needed, size_t item_bytes)
{
	if (items && needed <= *room)
		return items;
	*room = needed > 2 * *room ? needed + 1 : 2 * *room + 1;
	return must(reallocarray(items, *room, item_bytes));
}

/* Unlike qsort(), this takes the null pointer of an empty array. */
void sort(void *items, size_t count, size_t item_bytes,
	  int (*compare)(const void *, const void *))
{
	if (count)
		qsort(items, count, item_bytes, compare);
}

void bytes_append(struct bytes *bytes, const void *data, size_t count)
{
	if (count)
		memcpy(vec_extend(bytes, count), data, count);
}
