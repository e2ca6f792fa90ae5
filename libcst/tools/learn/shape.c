// SPDX-License-Identifier: MIT
/* Where messages begin and end: their packets' sizes and timestamps repeat. */
#include "learn.h"

static struct shape shape_of(const struct word *words, unsigned int count)
{
	struct shape shape = { count, .channel = words[0].channel };
	unsigned int i;

	for (i = 0; i < count; i++) {
		shape.bits[i] = words[i].bits;
		shape.timestamped |= words[i].timestamped << i;
		if (words[i].channel != words[0].channel)
			shape.channel = UNFIXED;
	}
	return shape;
}

static bool begins_with(const struct word *words, size_t count,
			const struct shape *shape)
{
	unsigned int i;

	for (i = 0; i < shape->nr_words; i++)
		if (i == count || !words[i].bits ||
		    words[i].bits != shape->bits[i] ||
		    (shape->channel != UNFIXED &&
		     words[i].channel != shape->channel) ||
		    (shape->timestamped != UNFIXED &&
		     words[i].timestamped != (shape->timestamped >> i & 1)))
			return false;
	return true;
}

static bool repeats(const struct word *words, size_t count,
		    const struct shape *shape)
{
	size_t at;

	for (at = 0; at < count; at += shape->nr_words)
		if (!begins_with(words + at, count - at, shape))
			return false;
	return true;
}

/* A buffer that filled ends inside a message. */
static bool fits_all(const struct lab *lab, const struct shape *shape)
{
	size_t count;

	vec_for_each(yield, &lab->yields) {
		count = yield->words.count;
		if (count > 2UL * MESSAGE_WORDS)
			count -= count % shape->nr_words;
		if (!repeats(yield->words.items, count, shape))
			return false;
	}
	return true;
}

static void add_shapes(struct shapes *shapes, const struct lab *lab,
		       const struct yield *model, bool by_timestamps)
{
	unsigned int count;
	struct shape shape;

	for (count = 1; count <= MIN(MESSAGE_WORDS, model->words.count);
	     count++) {
		shape = shape_of(model->words.items, count);
		if (!by_timestamps)
			shape.timestamped = UNFIXED;
		if (!fits_all(lab, &shape))
			shape.channel = UNFIXED;
		if (fits_all(lab, &shape))
			shapes->items[shapes->count++] = shape;
	}
}

void shapes_find(struct shapes *shapes, const struct lab *lab)
{
	const struct yield *longest = lab->yields.items;

	vec_for_each(yield, &lab->yields)
		if (yield->words.count > longest->words.count)
			longest = yield;
	shapes->count = 0;
	add_shapes(shapes, lab, longest, true);
	/* A probe may leave a timestamp out when time has not moved. */
	if (!shapes->count)
		add_shapes(shapes, lab, longest, false);
}

/* Several may come in a row, so the shortest that repeats is the one. */
static void add_strays(struct strays *strays, const struct word *words,
		       size_t count)
{
	unsigned int length;
	size_t at;

	for (at = 0; at < count; at++)
		if (!words[at].bits)
			return;
	for (length = 1; !strays->count && length <= MIN(MESSAGE_WORDS, count);
	     length++) {
		*strays = (struct strays){ shape_of(words, length),
					   .unlike = strays->unlike,
					   .ones = UINT64_MAX,
					   .zeros = UINT64_MAX };
		if (repeats(words, count, &strays->shape))
			break;
	}
	if (!repeats(words, count, &strays->shape)) {
		strays->unlike = true;
		return;
	}
	for (at = 0; at < count; at += strays->shape.nr_words) {
		strays->ones &= words[at].value;
		strays->zeros &= ~words[at].value;
		strays->count++;
	}
}

size_t shape_split(const struct shape *shape, const struct yield *yield,
		   struct messages *messages, struct strays *strays)
{
	size_t at = 0, skipped = 0, left_over = 0, count = yield->words.count;
	const struct word *words = yield->words.items;
	struct bitset *message;
	unsigned int i;

	while (at < count) {
		if (!begins_with(words + at, count - at, shape)) {
			skipped++;
			left_over++;
			at++;
			continue;
		}
		if (skipped && strays)
			add_strays(strays, words + at - skipped, skipped);
		skipped = 0;
		message = vec_push(messages);
		for (i = 0; i < shape->nr_words; i++)
			message->words[i] = words[at++].value;
	}
	return left_over;
}

void shape_print(const struct shape *shape, FILE *out)
{
	unsigned int i;

	fputs("standing = measured\nwords =", out);
	for (i = 0; i < shape->nr_words; i++)
		fprintf(out, "%s %u", i ? "," : "", shape->bits[i]);
	fputc('\n', out);
	if (shape->timestamped != UNFIXED &&
	    __builtin_popcount(shape->timestamped) == 1)
		fprintf(out, "timestamp = %d\n",
			__builtin_ctz(shape->timestamped));
	if (shape->channel != UNFIXED)
		fprintf(out, "channel = %d\n", shape->channel);
}
