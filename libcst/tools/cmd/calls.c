// SPDX-License-Identifier: MIT
#include "commands.h"
#include "print.h"
#include "lengths.h"

#define DEFAULT_CALLS	  10
#define DEFAULT_FUNCTIONS 20
#define BAR_WIDTH	  40
/* One for each power of two, and one for 0. */
#define NR_BUCKETS 65

static const struct {
	const char *name;
	unsigned int percent;
} marks[] = { { "min", 0 }, { "median", 50 }, { "p99", 99 }, { "max", 100 } };

static void put_lengths(json_object *object, const struct lengths *lengths)
{
	size_t i;

	put_number(object, "count", lengths->count + lengths->nr_unfinished);
	put_number(object, "unfinished", lengths->nr_unfinished);
	for (i = 0; i < ARRAY_SIZE(marks); i++)
		if (lengths->count)
			put_number(object, marks[i].name,
				   lengths_at(lengths, marks[i].percent)->time);
		else
			put_text(object, marks[i].name, NULL);
	put_number(object, "resolution", lengths_resolution(lengths));
}

static void print_time(enum time_unit unit, uint64_t time, uint64_t resolution)
{
	char text[TIME_TEXT_BYTES];

	printf("%10s ",
	       time_text(unit, time, unit == UNIT_INSTRUCTIONS ? 0 : resolution,
			 text));
}

/* Without @lengths, the titles. */
static void print_lengths(const struct lengths *lengths, enum time_unit unit)
{
	size_t i;

	if (lengths)
		printf("%10" PRIu64 " ",
		       lengths->count + lengths->nr_unfinished);
	else
		printf("%10s ", "calls");
	for (i = 0; i < ARRAY_SIZE(marks); i++)
		if (lengths && lengths->count)
			print_time(unit,
				   lengths_at(lengths, marks[i].percent)->time,
				   lengths_resolution(lengths));
		else
			printf("%10s ", lengths ? "?" : marks[i].name);
}

static void print_unit(enum time_unit unit)
{
	if (unit == UNIT_INSTRUCTIONS)
		puts("The trace has no timestamps that advance, so calls are measured in instructions.");
	else if (unit == UNIT_TICKS)
		puts("Times are in ticks, since nothing tells the rate of the timestamps; --timestamp-clock gives it.");
}

static unsigned int bucket_of(uint64_t time)
{
	return time ? 64 - __builtin_clzll(time) : 0;
}

static uint64_t bucket_start(unsigned int bucket)
{
	return bucket ? UINT64_C(1) << (bucket - 1) : 0;
}

static void show_histogram(json_object *array, const struct survey *survey)
{
	const struct lengths *lengths = &survey->lengths;
	uint64_t most = 0, counts[NR_BUCKETS] = {};
	json_object *object;
	unsigned int i;

	if (!lengths->count)
		return;
	vec_for_each(tier, &lengths->tiers) {
		counts[bucket_of(tier->time)] += tier->count;
		most = MAX(most, counts[bucket_of(tier->time)]);
	}
	if (!array)
		printf("\n%10s %10s\n", "from", "calls");
	for (i = bucket_of(lengths->tiers.items->time);
	     i <= bucket_of(vec_last(&lengths->tiers)->time); i++) {
		if (array) {
			object = append_object(array);
			put_number(object, "from", bucket_start(i));
			put_number(object, "count", counts[i]);
			continue;
		}
		print_time(survey->unit, bucket_start(i), 0);
		printf("%10" PRIu64 "%s%.*s\n", counts[i], counts[i] ? " " : "",
		       (int)howmany(BAR_WIDTH * counts[i], most ?: 1),
		       "########################################");
	}
}

static void put_amount(json_object *object, const char *key, uint64_t amount,
		       uint64_t less)
{
	if (amount == CST_AMOUNT_UNKNOWN)
		put_text(object, key, NULL);
	else
		put_number(object, key, amount - less);
}

static void put_call(json_object *object, struct cst_capture *capture,
		     const struct cst_call *call)
{
	put_number(object, "number", call->number);
	put_text(object, "function",
		 client_function(capture, call->function).name);
	put_number(object, "pid", call->pid);
	put_number(object, "tid", call->tid);
	put_number(object, "start", call->start);
	put_number(object, "elapsed", call_time(call));
	put_number(object, "instructions", call->cost.total_instructions);
	put_number(object, "time", call->cost.total_time);
	put_amount(object, "untraced_time", call->cost.untraced, 0);
	put_amount(object, "off_cpu_time", call->cost.off_cpu, call->cost.held);
	put_amount(object, "held_time", call->cost.held, 0);
	put_number(object, "resolution", call->resolution);
	put_bool(object, "finished", call->flags & CST_CALL_FINISHED);
}

static void print_call(const struct cst_call *call, enum time_unit unit)
{
	const struct cst_cost *cost = &call->cost;
	bool knows_off = cost->off_cpu != CST_AMOUNT_UNKNOWN;

	printf("%10" PRIu64 " %7u ", call->number, call->tid);
	if (unit == UNIT_NS)
		printf("%10.4f ms ", (double)call->start / 1e6);
	else
		printf("%13" PRIu64 " ", call->start);
	printf("%12" PRIu64 " ", cost->total_instructions);
	if (unit != UNIT_INSTRUCTIONS) {
		print_time(unit, call_time(call), call->resolution);
		print_time(unit, cost->total_time, call->resolution);
		print_time(unit,
			   knows_off ? cost->untraced :
				       cost->elapsed - cost->total_time,
			   call->resolution);
	}
	if (knows_off)
		print_time(unit, cost->off_cpu - cost->held, call->resolution);
	puts(call->flags & CST_CALL_FINISHED ? "" : " (end not seen)");
}

static void print_slowest(const struct survey *survey)
{
	uint64_t mean = survey->instructions /
			(survey->lengths.count + survey->lengths.nr_unfinished);
	bool knows_off = survey->slowest.items->cost.off_cpu !=
			 CST_AMOUNT_UNKNOWN;

	printf("\n%10s %7s %13s %12s ", "call", "thread", "start",
	       "instructions");
	if (survey->unit != UNIT_INSTRUCTIONS)
		printf("%10s %10s %10s ", "elapsed", "running",
		       knows_off ? "untraced" : "unseen");
	printf("%s\n", knows_off ? "   off-cpu" : "");
	vec_for_each(call, &survey->slowest)
		print_call(call, survey->unit);
	if (knows_off)
		puts("\"untraced\" is time in the kernel, or in filtered code. Time that cst held the program is left out.");
	if (survey->busiest.cost.total_instructions > 2 * mean)
		printf("Call %" PRIu64 " ran the most instructions: %" PRIu64
		       ", where the mean is %" PRIu64 ".\n",
		       survey->busiest.number,
		       survey->busiest.cost.total_instructions, mean);
	if (survey->lengths.nr_unfinished)
		printf("The ends of %" PRIu64
		       " calls were not seen, so the minimum, median, 99th percentile and maximum are without them.\n",
		       survey->lengths.nr_unfinished);
	puts("\"cst diff\", with the same --function and a --call, shows what that call did that the median one did not.");
}

static int show_function(struct cst_capture *capture,
			 const struct cst_part *part, size_t most,
			 json_object *root)
{
	struct survey survey = { most ?: DEFAULT_CALLS, part->call };
	int ret = survey_take(&survey, capture, part);
	json_object *array;

	if (!ret && root) {
		put_lengths(root, &survey.lengths);
		put_text(root, "time_unit", unit_name(survey.unit));
		show_histogram(put_array(root, "histogram"), &survey);
		put_call(put_object(root, "busiest"), capture, &survey.busiest);
		array = put_array(root, "slowest");
		vec_for_each(call, &survey.slowest)
			put_call(append_object(array), capture, call);
	} else if (!ret) {
		print_unit(survey.unit);
		print_lengths(NULL, survey.unit);
		puts(" function");
		print_lengths(&survey.lengths, survey.unit);
		printf(" %s\n", part->within);
		show_histogram(NULL, &survey);
		print_slowest(&survey);
	}
	survey_release(&survey);
	return ret;
}

struct overview {
	/* By function, until it is put in order. */
	DECLARE_VEC(struct lengths) all;
	enum time_unit unit;
};

static int take_calls(const struct cst_batch *batch, void *context)
{
	struct overview *overview = context;
	const struct cst_call *call;
	size_t i;

	overview->unit = (enum time_unit)batch->time_unit;
	for (i = 0; i < batch->count; i++) {
		call = cst_batch_row(batch, i);
		lengths_add(vec_reach(&overview->all, call->function), call);
	}
	return 0;
}

/* How much longer its slowest call took than the median. */
static uint64_t excess_of(const struct lengths *lengths)
{
	return lengths->count ? lengths_at(lengths, 100)->time -
					lengths_at(lengths, 50)->time :
				0;
}

static int compare_lengths(const void *a, const void *b)
{
	const struct lengths *left = a, *right = b;

	return COMPARE(excess_of(right), excess_of(left)) ?:
		       COMPARE(left->function, right->function);
}

static void show_overview(struct cst_capture *capture,
			  const struct overview *overview, size_t most,
			  json_object *root)
{
	json_object *object, *array = root ? put_array(root, "functions") : NULL;
	const char *name;

	if (root) {
		put_text(root, "time_unit", unit_name(overview->unit));
	} else {
		print_unit(overview->unit);
		puts("The functions whose slowest call is furthest above their median:\n");
		print_lengths(NULL, overview->unit);
		puts(" function");
	}
	vec_for_each(lengths, &overview->all) {
		if (!excess_of(lengths) || !most--)
			break;
		name = client_function(capture, lengths->function).name;
		if (root) {
			object = append_object(array);
			put_text(object, "name", name);
			put_lengths(object, lengths);
		} else {
			print_lengths(lengths, overview->unit);
			printf(" %s\n", name);
		}
	}
}

static int show_all(struct cst_capture *capture, struct cst_part part,
		    size_t most, json_object *root)
{
	struct overview overview = {};
	int ret;

	/* The pieces of an inlined call are put together only for a function that is named. */
	part.flags = 0;
	ret = client_check(cst_capture_calls(capture, &part, NULL, take_calls,
					     &overview, NULL));
	vec_for_each(lengths, &overview.all)
		lengths_finish(lengths);
	vec_sort(&overview.all, compare_lengths);
	if (!ret)
		show_overview(capture, &overview, most ?: DEFAULT_FUNCTIONS,
			      root);
	vec_for_each(lengths, &overview.all)
		free(lengths->tiers.items);
	free(overview.all.items);
	return ret;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "top", required_argument, NULL, 't' },
		OPTION_HELP,
		{},
	};
	struct cst_capture *capture;
	struct reading reading = {};
	json_object *root = NULL;
	int option, ret = -1;
	struct cst_part part;
	bool json = false;
	size_t most = 0;

	while ((option = next_option_of(argc, argv, "h", options,
					input_option_table,
					selection_option_table)) != -1) {
		if (option == 'j')
			json = true;
		else if (option == 't')
			most = option_count("--top", optarg);
		else
			reading_option(&reading, option, optarg);
	}
	capture = client_open(capture_operand(argc, argv), &reading);
	part = client_part(&reading.selection);
	root = json ? new_object() : NULL;
	if (capture)
		ret = part.within ? show_function(capture, &part, most, root) :
				    show_all(capture, part, most, root);
	if (!ret)
		ret = client_tell_limits(capture, root);
	if (!ret && root)
		print_json(root, false);
	else
		release_json(root);
	cst_capture_close(capture);
	free((char *)part.within);
	reading_release(&reading);
	return !!ret;
}

EMBED_HELP("calls");

const struct command calls_command = {
	.name = "calls",
	.help = help,
	.run = run,
};
