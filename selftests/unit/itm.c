// SPDX-License-Identifier: GPL-2.0-only
/* Random writes to an ITM's ports, encoded as in appendix D4 of the ARMv7-M manual. */
#include "test.h"

#include "engine.h"

#define NR_WRITES 200

struct write {
	unsigned int port;
	uint64_t value;
	/* Where its packet ends. */
	size_t end;
};

static struct write writes[NR_WRITES];
static struct bytes stream;

static void put(uint64_t value, size_t bytes)
{
	bytes_append(&stream, &value, bytes);
}

static void encode(struct write *write)
{
	static const uint64_t sync = 0x80ULL << 40;
	unsigned int size = 1 + random() % 3, bytes = 1 << (size - 1);

	write->port = random() % 256;
	write->value = (uint32_t)mrand48() >> (32 - 8 * bytes);
	if (random() % 8 == 0)
		put(sync, 6);
	/* A local timestamp of three bytes, and the page of 32 ports. */
	if (random() % 4 == 0)
		put(0x0180c0 | (random() & 0x7f7f00), 3);
	put(0x08 | write->port / 32 << 4, 1);
	put(write->port % 32 << 3 | size, 1);
	put(write->value, bytes);
	write->end = stream.count;
}

static void compare(const struct element *element, void *context)
{
	size_t *count = context;

	if (element->type == ELEMENT_TIMESTAMP)
		return;
	assert_int_equal(element->type, ELEMENT_STM_DATA);
	assert_int_equal(element->channel, writes[*count].port);
	assert_int_equal(element->number, writes[*count].value);
	++*count;
}

static void every_cut_has_the_writes_before_it(void **state)
{
	size_t bytes, count, whole = 0;

	for (count = 0; count < NR_WRITES; count++)
		encode(&writes[count]);
	for (bytes = 1; bytes <= stream.count; bytes++) {
		/* A copy of that length lets the sanitizer see a read past it. */
		uint8_t *part = memcpy(must(malloc(bytes)), stream.items, bytes);

		whole += bytes == writes[whole].end;
		count = 0;
		itm_run(&(struct trace){ NULL, bytes, part }, compare, NULL,
			&count);
		assert_int_equal(count, whole);
		free(part);
	}
	assert_int_equal(whole, NR_WRITES);
	free(stream.items);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_cut_has_the_writes_before_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
