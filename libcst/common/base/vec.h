/* SPDX-License-Identifier: MIT */
/* Growing arrays. */
#ifndef CST_VEC_H
#define CST_VEC_H

#include "util.h"

/* It is empty when zeroed. Growing moves its items. */
#define DECLARE_VEC(type)     \
	struct {              \
		type *items;  \
		size_t count; \
		size_t room;  \
	}

void *vec_grow(void *items, size_t *room, size_t needed, size_t item_bytes);

#define vec_item_bytes(vec) sizeof(__typeof__(*(vec)->items))

/* Appends @n zeroed items and returns the first. */
#define vec_extend(vec, n)                                                 \
	({                                                                 \
		__auto_type v_ = (vec);                                    \
		size_t n_ = (n);                                           \
		if (!v_->items || v_->count + n_ > v_->room)               \
			v_->items = vec_grow(v_->items, &v_->room,         \
					     v_->count + n_,               \
					     vec_item_bytes(v_));          \
		memset(v_->items + v_->count, 0, n_ * vec_item_bytes(v_)); \
		v_->count += n_;                                           \
		v_->items + v_->count - n_;                                \
	})
/* The item at @index, after adding zeroed ones if there are too few. */
#define vec_reach(vec, index)                               \
	({                                                  \
		__auto_type r_ = (vec);                     \
		size_t i_ = (index);                        \
		if (i_ >= r_->count)                        \
			vec_extend(r_, i_ + 1 - r_->count); \
		r_->items + i_;                             \
	})
#define vec_push(vec) vec_extend(vec, 1)
#define vec_last(vec) (&(vec)->items[(vec)->count - 1])
#define vec_sort(vec, compare) \
	sort((vec)->items, (vec)->count, vec_item_bytes(vec), compare)
#define vec_for_each(item, vec)               \
	for (__auto_type item = (vec)->items; \
	     (vec)->count && item < (vec)->items + (vec)->count; item++)

/* The index of the first @item, in an ordered vector, that is not @before. */
#define vec_search(item, vec, before)                           \
	({                                                      \
		size_t low_ = 0, high_ = (vec)->count;          \
		while (low_ < high_) {                          \
			size_t at_ = low_ + (high_ - low_) / 2; \
			__auto_type item = &(vec)->items[at_];  \
			if (before)                             \
				low_ = at_ + 1;                 \
			else                                    \
				high_ = at_;                    \
		}                                               \
		low_;                                           \
	})

void sort(void *items, size_t count, size_t item_bytes,
	  int (*compare)(const void *, const void *));

struct bytes {
	uint8_t *items;
	size_t count;
	size_t room;
};

void bytes_append(struct bytes *bytes, const void *data, size_t count);

/* Its items are a string afterwards, whose NUL is not counted. */
PRINTF(2) void text_add(struct bytes *text, const char *fmt, ...);

/* The same, with two hexadecimal digits for each byte. */
void text_add_hex(struct bytes *text, const void *data, size_t count);

struct cpus {
	int *items;
	size_t count;
	size_t room;
};

#endif /* CST_VEC_H */
