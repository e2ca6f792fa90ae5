// SPDX-License-Identifier: GPL-2.0-only
/* Layouts, the records that they make of STP packets, and their metrics. */
#include "test.h"

#include <cst_bus.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "util.h"

#define TRACE_ID 0x40
#define MASTER	 0x21

struct bench {
	struct cst_layout *layout;
	struct cst_bus_decoder *decoder;
	struct cst_bus_record records[8];
	size_t count;
};

static void keep(const struct cst_bus_record *record, void *context)
{
	struct bench *bench = context;

	bench->records[bench->count++ % ARRAY_SIZE(bench->records)] = *record;
}

static void set(struct bench *bench, const char *section, const char *key,
		const char *value)
{
	assert_int_equal(cst_layout_set(bench->layout, section, key, value, NULL),
			 0);
}

static void begin(struct bench *bench, bool described, unsigned int flags)
{
	struct cst_probe_info info = { .index = 7, .id = MASTER };

	*bench = (struct bench){ .layout = cst_layout_new(CST_KIND_CPT2_PROBE) };
	if (described) {
		set(bench, "Throughput", "WORDS", "16, 32");
		set(bench, "throughput", "timestamp", "1");
		set(bench, "throughput", "bytes", "0:15:8, 1:0x0f:0");
		set(bench, "throughput", "matched", "!1:31:24");
	}
	assert_int_equal(cst_layout_check(bench->layout, NULL), 0);
	bench->decoder = cst_bus_decoder_new(bench->layout, flags, keep, bench);
	assert_int_equal(cst_bus_decoder_add_probe(bench->decoder, &info), 0);
}

static void end(struct bench *bench, size_t nr_records)
{
	assert_int_equal(cst_bus_decoder_finish(bench->decoder), 0);
	assert_int_equal(bench->count, nr_records);
	cst_bus_decoder_free(bench->decoder);
	cst_layout_free(bench->layout);
}

/* A time of 0 is no timestamp. */
static void word(struct bench *bench, unsigned int bits, uint64_t value,
		 uint64_t time)
{
	struct cst_stp_packet packet = {
		.flags = time ? CST_STP_TIMESTAMPED : 0,
		.bits = bits,
		.master = MASTER,
		.value = value,
		.timestamp = time,
	};

	cst_bus_decoder_packet(bench->decoder, TRACE_ID, &packet);
}

static void fields_may_be_split_and_inverted(void **state)
{
	struct bench bench;

	begin(&bench, true, 0);
	word(&bench, 16, 0x3499, 0);
	word(&bench, 32, 0xf0001256, 500);
	end(&bench, 1);
	assert_int_equal(bench.records[0].type, CST_BUS_THROUGHPUT);
	assert_int_equal(bench.records[0].probe, 7);
	assert_int_equal(bench.records[0].time, 500);
	assert_int_equal(bench.records[0].values[CST_THROUGHPUT_BYTES],
			 0x125634);
	assert_int_equal(bench.records[0].values[CST_THROUGHPUT_MATCHED], 0x0f);
}

static void a_cut_message_is_dropped_and_a_strange_one_shown(void **state)
{
	struct bench bench;

	begin(&bench, true, CST_BUS_BEGINNING_LOST);
	word(&bench, 32, 1, 100);
	word(&bench, 16, 2, 0);
	word(&bench, 32, 3, 200);
	word(&bench, 64, 4, 300);
	end(&bench, 2);
	assert_int_equal(bench.records[0].time, 200);
	assert_int_equal(bench.records[1].type, CST_BUS_RAW);
	assert_int_equal(bench.records[1].values[0], 4);
}

static void raw_messages_part_at_their_timestamps(void **state)
{
	struct bench bench;
	int first;

	for (first = 0; first < 2; first++) {
		begin(&bench, false, 0);
		word(&bench, 8, 1, first ? 10 : 0);
		word(&bench, 8, 2, first ? 0 : 10);
		word(&bench, 8, 3, first ? 20 : 0);
		word(&bench, 8, 4, first ? 0 : 20);
		end(&bench, 2);
		assert_int_equal(bench.records[1].known, 3);
		assert_int_equal(bench.records[1].time, 20);
		assert_int_equal(bench.records[1].values[0], 3);
	}
}

static size_t allocations;

/* AddressSanitizer, which the tests run under, calls this for each one. */
void __sanitizer_malloc_hook(const void *at, size_t bytes)
{
	allocations++;
}

static void records_cost_no_allocation(void **state)
{
	struct bench bench;
	size_t i, before = 0;

	begin(&bench, true, 0);
	for (i = 1; i <= 1000; i++) {
		word(&bench, 16, i, 0);
		word(&bench, 32, i, i);
		before = before ?: allocations;
	}
	assert_true(before > 0);
	assert_int_equal(allocations, before);
	end(&bench, 1000);
}

static void wrong_entries_are_refused(void **state)
{
	static const char *const positions[] = {
		"",	  "1",		 "0:3",	   "0:3:4",  "6:1:0",
		"0:64:0", "0:1:0 1:1:0", "0:1:0,", "-1:1:0",
	};
	struct cst_layout *layout = cst_layout_new(CST_KIND_CPT2_PROBE);
	struct cst_error err;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(positions); i++)
		assert_int_equal(cst_layout_set(layout, "latency", "matched",
						positions[i], &err),
				 -EINVAL);
	assert_int_equal(cst_layout_set(layout, "registers", "cmsideband",
					"0x31:1:0", &err),
			 -EINVAL);
	assert_int_equal(cst_layout_set(layout, "latency", "words", "24", &err),
			 -EINVAL);
	assert_int_equal(cst_layout_set(layout, "latency", "bytes", "0:1:0",
					&err),
			 -ENOENT);

	assert_int_equal(cst_layout_set(layout, "latency", "words", "8", &err),
			 0);
	assert_int_equal(cst_layout_set(layout, "latency", "matched", "0:8:0",
					&err),
			 0);
	assert_int_equal(cst_layout_check(layout, &err), -EINVAL);
	assert_non_null(strstr(err.message, "[latency]: matched"));
	cst_layout_free(layout);
}

static void a_measured_field_is_given_only_for_familiar_messages(void **state)
{
	struct bench bench;

	begin(&bench, true, 0);
	set(&bench, "throughput", "bytes", "0:1:0 gives 0x50 else 0x100");
	set(&bench, "throughput", "fixed", "0x8000/0xc000");
	set(&bench, "throughput", "alike", "0:0=!1:4");
	word(&bench, 16, 0x8001, 0);
	word(&bench, 32, 0xfe000000, 1);
	/* A fixed bit differs, and then two that were opposites. */
	word(&bench, 16, 0xc001, 0);
	word(&bench, 32, 0xfe000000, 2);
	word(&bench, 16, 0x8001, 0);
	word(&bench, 32, 0xfe000010, 3);
	end(&bench, 3);
	assert_int_equal(bench.records[0].known, 3);
	assert_int_equal(bench.records[0].values[CST_THROUGHPUT_BYTES], 0x110);
	assert_int_equal(bench.records[1].known, 1 << CST_THROUGHPUT_MATCHED);
	assert_int_equal(bench.records[1].withheld, 1 << CST_THROUGHPUT_BYTES);
	assert_int_equal(bench.records[2].withheld, 1 << CST_THROUGHPUT_BYTES);
	assert_int_equal(bench.records[2].values[CST_THROUGHPUT_MATCHED], 1);
}

static void wrong_measurements_are_refused(void **state)
{
	static const char *const entries[][2] = {
		{ "bytes", "0:1:0 gives 7 else 0" },
		{ "bytes", "0:1:0 gives 3 else 1" },
		{ "bytes", "0:1:0 gives 3" },
		{ "fixed", "1" },
		{ "fixed", "0/0, 0/0, 0/0, 0/0, 0/0, 0/0, 0/0" },
		{ "alike", "0:1=6:1" },
		{ "alike", "0:1=0:2 0:3=0:4" },
		{ "standing", "guessed" },
	};
	struct cst_layout *layout = cst_layout_new(CST_KIND_CPT2_PROBE);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(entries); i++)
		assert_int_equal(cst_layout_set(layout, "throughput",
						entries[i][0], entries[i][1],
						NULL),
				 -EINVAL);
	cst_layout_free(layout);
}

/* The one decoded record that TI's guide shows. */
static void the_rate_of_the_guide(void **state)
{
	struct cst_bus_record record = { .known = 1, .values = { 0x9900 } };
	char text[16];

	snprintf(text, sizeof(text), "%.1f",
		 cst_bus_metric(&record, CST_METRIC_BYTES_PER_S, 0xffff,
				1000000000) /
			 1e6);
	assert_string_equal(text, "597.7");
	assert_true(isnan(
		cst_bus_metric(&record, CST_METRIC_BYTES_PER_S, 0xffff, 0)));
	assert_true(isnan(
		cst_bus_metric(&record, CST_METRIC_AVERAGE_BYTES, 0xffff, 1)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fields_may_be_split_and_inverted),
		cmocka_unit_test(
			a_cut_message_is_dropped_and_a_strange_one_shown),
		cmocka_unit_test(raw_messages_part_at_their_timestamps),
		cmocka_unit_test(records_cost_no_allocation),
		cmocka_unit_test(wrong_entries_are_refused),
		cmocka_unit_test(
			a_measured_field_is_given_only_for_familiar_messages),
		cmocka_unit_test(wrong_measurements_are_refused),
		cmocka_unit_test(the_rate_of_the_guide),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
