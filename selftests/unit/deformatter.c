// SPDX-License-Identifier: GPL-2.0-only
/* The frame deformatter, on frames laid out by hand. */
#include "test.h"

#include <cst.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define FRAME_SYNC "\xff\xff\xff\x7f"
#define HALF_SYNC  "\xff\x7f"

/* IDs 1 to 8, so seven changes. The flags delay those at bytes 4 and 10. */
#define BUSY_START  "\x03\xa1\x05\xa2\x07\xa3"
#define BUSY_END    "\x09\xa4\x0b\xa5\x0d\xa6\x0f\xa7\x11\x24"
#define BUSY_OUTPUT "1:a1 2:a2 2:a3 4:a4 5:a5 5:a6 7:a7 "

/* Data under the last ID, with bit 0 in the flags; then a trigger, padding. */
#define PLAIN_FRAME  "\x10\x11\x12\xff\xfe\x7f\xfb\0\x01\0\0\0\0\0\0\x06"
#define PLAIN_OUTPUT "8:10 8:11 8:13 8:ff 8:ff 8:7f "

static char output[1024];

static void collect(unsigned int id, const uint8_t *data, size_t bytes,
		    void *context)
{
	while (bytes--)
		snprintf(output + strlen(output), 8, "%x:%02x ", id, *data++);
}

static void expect_for_every_split(unsigned int flags, const uint8_t *input,
				   size_t bytes, const char *wanted)
{
	struct cst_deformatter *frames =
		cst_deformatter_new(flags, collect, NULL);
	size_t first, second;

	for (first = 0; first <= bytes; first++) {
		for (second = first; second <= bytes; second++) {
			output[0] = '\0';
			cst_deformatter_reset(frames);
			cst_deformatter_feed(frames, input, first);
			cst_deformatter_feed(frames, input + first,
					     second - first);
			cst_deformatter_feed(frames, input + second,
					     bytes - second);
			assert_string_equal(output, wanted);
		}
	}
	cst_deformatter_free(frames);
}

static void seven_id_changes(void **state)
{
	static const uint8_t input[] = BUSY_START BUSY_END PLAIN_FRAME;

	expect_for_every_split(0, input, sizeof(input) - 1,
			       BUSY_OUTPUT PLAIN_OUTPUT);
}

static void split_syncs_from_a_port(void **state)
{
	static const uint8_t input[] = "\x13\x99\xff" FRAME_SYNC FRAME_SYNC
		BUSY_START HALF_SYNC BUSY_END HALF_SYNC FRAME_SYNC PLAIN_FRAME;

	expect_for_every_split(CST_FRAMES_FROM_PORT, input, sizeof(input) - 1,
			       BUSY_OUTPUT PLAIN_OUTPUT);
}

static void syncs_between_frames_in_memory(void **state)
{
	static const uint8_t input[] =
		BUSY_START BUSY_END FRAME_SYNC PLAIN_FRAME;

	expect_for_every_split(0, input, sizeof(input) - 1,
			       BUSY_OUTPUT PLAIN_OUTPUT);
}

static void bytes_without_an_id_or_a_whole_frame_are_dropped(void **state)
{
	static const uint8_t input[] =
		PLAIN_FRAME BUSY_START BUSY_END BUSY_START;

	expect_for_every_split(0, input, sizeof(input) - 1, BUSY_OUTPUT);
}

static bool stand_alike(const char *one, size_t one_bytes, const char *other,
			size_t other_bytes)
{
	struct cst_deformatter *first = cst_deformatter_new(0, collect, NULL);
	struct cst_deformatter *second = cst_deformatter_new(0, collect, NULL);
	bool equal;

	output[0] = '\0';
	cst_deformatter_feed(first, one, one_bytes);
	cst_deformatter_feed(second, other, other_bytes);
	equal = cst_deformatter_equal(first, second);
	cst_deformatter_free(first);
	cst_deformatter_free(second);
	return equal;
}

#define STAND_ALIKE(one, other) \
	stand_alike(one, sizeof(one) - 1, other, sizeof(other) - 1)

static void two_are_equal_unless_an_id_or_a_begun_frame_differs(void **state)
{
	assert_true(STAND_ALIKE(BUSY_START BUSY_END BUSY_START,
				PLAIN_FRAME BUSY_START BUSY_END BUSY_START));
	assert_false(STAND_ALIKE(BUSY_START, BUSY_START BUSY_END BUSY_START));
	assert_false(STAND_ALIKE("\x10" BUSY_START, "\x20" BUSY_START));
	assert_false(STAND_ALIKE(BUSY_START, BUSY_START BUSY_START));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(seven_id_changes),
		cmocka_unit_test(split_syncs_from_a_port),
		cmocka_unit_test(syncs_between_frames_in_memory),
		cmocka_unit_test(
			bytes_without_an_id_or_a_whole_frame_are_dropped),
		cmocka_unit_test(
			two_are_equal_unless_an_id_or_a_begun_frame_differs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
