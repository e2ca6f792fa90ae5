// SPDX-License-Identifier: GPL-2.0-only
/*
 * cst's engine against OpenCSD, on seeded random programs: their traces, and those
 * damaged. With an argument, that many seeds; with two, from the second on.
 */
#include "test.h"

#include <stdio.h>

#include "engine.h"
#include "lib/random-trace.h"

struct elements {
	struct element *items;
	size_t count;
	size_t room;
};

static unsigned int first_seed = 1, nr_seeds = 150;

static void keep(const struct element *element, void *elements)
{
	*vec_push((struct elements *)elements) = *element;
}

static bool give(struct trace *trace, void *context)
{
	struct trace *only = context;

	*trace = *only;
	only->source = NULL;
	return trace->source;
}

static struct elements decode(struct trace trace, struct engine_options options)
{
	struct engine *engine = engine_open(&options, give, &trace);
	struct elements elements = {};

	engine_decode(engine, keep, &elements);
	engine_close(engine);
	return elements;
}

static void describe(char *text, size_t bytes, const struct elements *elements,
		     size_t i)
{
	const struct element *is = &elements->items[i];
	int used;

	if (i >= elements->count) {
		snprintf(text, bytes, "nothing");
		return;
	}
	used = snprintf(text, bytes, "type %d at %zu: %#" PRIx64 " %#" PRIx64,
			is->type, is->offset, is->address, is->number);
	if (is->type == ELEMENT_RANGE)
		snprintf(text + used, bytes - used,
			 " %#" PRIx64 " %#" PRIx64 " branch %d isa %d",
			 is->last, is->end, is->branch, is->isa);
	if (is->type == ELEMENT_CONTEXT)
		snprintf(text + used, bytes - used, " EL%d %s %d", is->level,
			 is->security, is->has_id);
}

/* OpenCSD 1.3.3 does not know the offset of a Q element. */
static bool may_be_q(const struct trace *trace, const struct element *element)
{
	return trace->data[element->offset] >> 4 == 0xa;
}

static bool are_same(const struct trace *trace, const struct element *a,
		     const struct element *b)
{
	if (a->type != b->type ||
	    (a->offset != b->offset && !may_be_q(trace, a)) ||
	    a->address != b->address || a->number != b->number)
		return false;
	if (a->type == ELEMENT_RANGE)
		return a->last == b->last && a->end == b->end &&
		       a->branch == b->branch && a->isa == b->isa;
	return a->type != ELEMENT_CONTEXT ||
	       (a->level == b->level && a->has_id == b->has_id &&
		!strcmp(a->security, b->security));
}

static void show_packet(size_t offset, const char *text, void *near)
{
	if (offset + 24 > *(size_t *)near && offset < *(size_t *)near + 16)
		print_message("%zu %s\n", offset, text);
}

static void expect_same(const struct elements *got,
			const struct elements *wanted,
			const struct trace *trace, unsigned int seed)
{
	char ours[128], theirs[128];
	size_t near, i = 0;

	while (i < got->count && i < wanted->count &&
	       are_same(trace, &got->items[i], &wanted->items[i]))
		i++;
	if (i == got->count && i == wanted->count)
		return;
	describe(ours, sizeof(ours), got, i);
	describe(theirs, sizeof(theirs), wanted, i);
	near = MIN(i < got->count ? got->items[i].offset : SIZE_MAX,
		   i < wanted->count ? wanted->items[i].offset : SIZE_MAX);
	print_message("seed %u: got %s; wanted %s\n", seed, ours, theirs);
	opencsd_list_packets(trace, show_packet, &near);
	assert_string_equal(ours, theirs);
}

static size_t count_type(const struct elements *elements, enum element_type type)
{
	size_t count = 0;

	vec_for_each(element, elements)
		count += element->type == type;
	return count;
}

static void compare(unsigned int seed, size_t bytes, unsigned int nr_faults)
{
	struct random_trace *random = random_trace_new(seed, bytes, nr_faults);
	struct elements judge =
		decode(random->trace,
		       (struct engine_options){ ENGINE_OPENCSD, 1 });
	struct elements one =
		decode(random->trace, (struct engine_options){ ENGINE_OWN, 1 });
	struct elements many =
		decode(random->trace, (struct engine_options){ ENGINE_OWN, 3 });

	assert_null(engine_obstacle(random->trace.source));
	expect_same(&many, &one, &random->trace, seed);
	expect_same(&one, &judge, &random->trace, seed);
	if (!nr_faults) {
		assert_int_equal(count_type(&one, ELEMENT_BAD_TRACE), 0);
		assert_true(count_type(&one, ELEMENT_RANGE) > bytes / 20);
	}
	free(judge.items);
	free(one.items);
	free(many.items);
	random_trace_free(random);
}

static void random_programs(void **state)
{
	unsigned int seed;

	for (seed = first_seed; seed < first_seed + nr_seeds; seed++)
		compare(seed, seed % 8 ? 4000 : 80000, 0);
}

static void damaged_streams(void **state)
{
	unsigned int seed;

	for (seed = first_seed; seed < first_seed + nr_seeds; seed++)
		compare(seed, seed % 8 ? 4000 : 80000, 1 + seed % 40);
}

static void compare_cuts(unsigned int seed)
{
	struct random_trace *random = random_trace_new(seed, 500, 0);
	struct trace trace = random->trace;

	for (; trace.bytes; trace.bytes--) {
		struct elements judge =
			decode(trace,
			       (struct engine_options){ ENGINE_OPENCSD, 1 });
		struct elements own =
			decode(trace, (struct engine_options){ ENGINE_OWN, 1 });

		expect_same(&own, &judge, &trace, seed);
		free(judge.items);
		free(own.items);
	}
	random_trace_free(random);
}

static void streams_cut_at_every_byte(void **state)
{
	unsigned int seed;

	for (seed = first_seed; seed <= first_seed + nr_seeds / 50; seed++)
		compare_cuts(seed);
}

static size_t largest_allocation;

void __sanitizer_malloc_hook(const void *at, size_t bytes)
{
	if (bytes > __atomic_load_n(&largest_allocation, __ATOMIC_RELAXED))
		__atomic_store_n(&largest_allocation, bytes, __ATOMIC_RELAXED);
}

/* It depends on their order too. */
static void sum_up(const struct element *element, void *sum)
{
	*(uint64_t *)sum = *(uint64_t *)sum * 31 + element->type +
			   element->offset + element->address + element->number;
}

static uint64_t sum_of(struct trace trace, struct engine_options options)
{
	struct engine *engine = engine_open(&options, give, &trace);
	uint64_t sum = 0;

	engine_decode(engine, sum_up, &sum);
	engine_close(engine);
	return sum;
}

/* After each sync: trace information, an address with its context, and 24 taken atoms a byte. */
static void add_tight_loop(struct bytes *bytes, uint64_t address)
{
	const uint8_t start[] = {
		[11] = 0x80,	    0x01, 0x00, 0x85, address >> 2 & 0x7f,
		address >> 9 & 0x7f
	};

	bytes_append(bytes, start, sizeof(start));
	bytes_append(bytes, (uint8_t *)&address + 2, 6);
	*vec_push(bytes) = 0x30;
	memset(vec_extend(bytes, 4096), 0xd4, 4096);
}

static void a_tight_loop_takes_threads_little_memory(void **state)
{
	struct random_trace *random = random_trace_new(1, 100, 0);
	const uint32_t branch_to_itself = 0x14000000;
	uint64_t wanted;

	memcpy(random->image->segments.items->code.items, &branch_to_itself,
	       sizeof(branch_to_itself));
	for (random->bytes.count = 0; random->bytes.count < 60000;)
		add_tight_loop(&random->bytes,
			       random->space.mappings.items->start);
	random->trace.data = random->bytes.items;
	random->trace.bytes = random->bytes.count;
	wanted = sum_of(random->trace,
			(struct engine_options){ ENGINE_OPENCSD, 1 });
	largest_allocation = 0;
	assert_int_equal(sum_of(random->trace,
				(struct engine_options){ ENGINE_OWN, 3 }),
			 wanted);
	/* The blocks take 4 MiB, and all of a job's steps would take 9. */
	assert_in_range(largest_allocation, 1, 5 << 20);
	random_trace_free(random);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_programs),
		cmocka_unit_test(damaged_streams),
		cmocka_unit_test(streams_cut_at_every_byte),
		cmocka_unit_test(a_tight_loop_takes_threads_little_memory),
	};

	if (argc > 1)
		nr_seeds = strtoul(argv[1], NULL, 0);
	if (argc > 2)
		first_seed = strtoul(argv[2], NULL, 0);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
