// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdio.h>

#include "vec.h"

void *vec_grow(void *items, size_t *room, size_t needed, size_t item_bytes)
{
	void *grown;

	if (items && needed <= *room)
		return items;
	*room = needed > 2 * *room ? needed + 1 : 2 * *room + 1;
	/* First, since another thread may be given the old address at once. */
	untrack(items);
	grown = reallocarray(items, *room, item_bytes);
	if (!grown)
		track(items, free);
	return owned(grown);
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

void text_add(struct bytes *text, const char *fmt, ...)
{
	va_list args;
	size_t length;
	char *end;

	va_start(args, fmt);
	length = vsnprintf(NULL, 0, fmt, args);
	va_end(args);
	end = (char *)vec_extend(text, length + 1);
	va_start(args, fmt);
	vsnprintf(end, length + 1, fmt, args);
	va_end(args);
	text->count--;
}

void text_add_hex(struct bytes *text, const void *data, size_t count)
{
	const uint8_t *byte;

	for (byte = data; count--; byte++)
		text_add(text, "%02x", *byte);
}
