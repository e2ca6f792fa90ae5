// SPDX-License-Identifier: MIT
#include "commands.h"
#include "print.h"
#include "lengths.h"

#define DEFAULT_ROWS 20

enum part_of_change {
	CHANGE_CALLS,
	CHANGE_INSTRUCTIONS,
	/* From entry to return, less its callees' time and that which cst held it. */
	CHANGE_TIME,
	CHANGE_RUNNING,
	CHANGE_UNTRACED,
	CHANGE_OFF_CPU,
	NR_CHANGES,
};

static const struct {
	const char *key;
	const char *title;
} columns[NR_CHANGES] = {
	{ "calls", "calls" },
	{ "instructions", "instructions" },
	{ "time", "time" },
	{ "traced_time", "running" },
	{ "untraced_time", "untraced" },
	{ "off_cpu_time", "off-cpu" },
};

struct change {
	const char *name;
	bool inlined;
	int64_t by[NR_CHANGES];
	uint64_t resolution;
};

/* What is compared: a capture, or one call in it. */
struct side {
	const char *path;
	struct cst_capture *capture;
	uint64_t call;
	enum time_unit unit;
};

struct comparison {
	struct side before;
	struct side after;
	struct side *taking;
	DECLARE_VEC(struct change) changes;
	bool lacks_off_cpu;
	/* How many of the figures both sides have. */
	size_t nr_columns;
	size_t most_rows;
};

static int take_totals(const struct cst_batch *batch, void *context)
{
	struct comparison *comparison = context;
	int64_t sign = comparison->taking == &comparison->after ? 1 : -1;
	const struct cst_total *total;
	uint64_t off, held;
	size_t i;

	comparison->taking->unit = (enum time_unit)batch->time_unit;
	for (i = 0; i < batch->count; i++) {
		total = cst_batch_row(batch, i);
		comparison->lacks_off_cpu |= total->own_held ==
					     CST_AMOUNT_UNKNOWN;
		off = total->own_held == CST_AMOUNT_UNKNOWN ?
			      0 :
			      total->own_off_cpu;
		held = total->own_held == CST_AMOUNT_UNKNOWN ? 0 :
							       total->own_held;
		*vec_push(&comparison->changes) = (struct change){
			client_function(comparison->taking->capture,
					total->function)
				.name,
			total->flags & CST_TOTAL_INLINED,
			{ sign * (int64_t)total->calls,
			  sign * (int64_t)total->cost.instructions,
			  sign * (int64_t)(total->own_elapsed - held),
			  sign * (int64_t)total->cost.time,
			  sign * (int64_t)(total->own_elapsed -
					   total->cost.time - off),
			  sign * (int64_t)(off - held) },
			total->resolution,
		};
	}
	return 0;
}

static int take_side(struct comparison *comparison, struct side *side,
		     struct cst_part part)
{
	comparison->taking = side;
	part.call = side->call;
	return client_check(cst_capture_totals(side->capture, &part,
					       take_totals, comparison, NULL));
}

static int compare_names(const void *a, const void *b)
{
	const struct change *left = a, *right = b;

	return strcmp(left->name, right->name) ?:
		       COMPARE(left->inlined, right->inlined);
}

/* By name alone, since two builds of a program need not have the same file name. */
static void join_changes(struct comparison *comparison)
{
	struct change *last = NULL;
	size_t i, kept = 0;

	vec_sort(&comparison->changes, compare_names);
	vec_for_each(change, &comparison->changes) {
		if (!last || compare_names(last, change)) {
			last = &comparison->changes.items[kept++];
			*last = *change;
			continue;
		}
		for (i = 0; i < NR_CHANGES; i++)
			last->by[i] += change->by[i];
		last->resolution = MAX(last->resolution, change->resolution);
	}
	comparison->changes.count = kept;
}

/* Of two calls, what the slower did more is wanted. Of two captures, a gain is news too. */
static int compare_sizes(const void *a, const void *b, void *context)
{
	const struct comparison *comparison = context;
	const struct change *left = a, *right = b;
	int column = comparison->nr_columns > CHANGE_TIME ? CHANGE_TIME :
							    CHANGE_INSTRUCTIONS;

	if (comparison->after.call)
		return COMPARE(right->by[column], left->by[column]) ?:
			       compare_names(a, b);
	return COMPARE(llabs(right->by[column]), llabs(left->by[column])) ?:
		       compare_names(a, b);
}

static bool has_changed(const struct comparison *comparison,
			const struct change *change)
{
	size_t i;

	for (i = 0; i < comparison->nr_columns; i++)
		if (change->by[i])
			return true;
	return false;
}

static void put_changes(json_object *root, const struct comparison *comparison)
{
	json_object *object, *arrays[] = { put_array(root, "functions"),
					   put_array(root, "inlined") };
	size_t i, left = comparison->most_rows;

	vec_for_each(change, &comparison->changes) {
		if (!has_changed(comparison, change))
			continue;
		if (!left--)
			break;
		object = append_object(arrays[change->inlined]);
		put_text(object, "name", change->name);
		for (i = 0; i < NR_CHANGES; i++)
			if (i < comparison->nr_columns)
				put_signed(object, columns[i].key,
					   change->by[i]);
			else
				put_text(object, columns[i].key, NULL);
	}
	put_text(root, "time_unit",
		 comparison->nr_columns > CHANGE_TIME ?
			 unit_name(comparison->after.unit) :
			 NULL);
	if (!comparison->after.call)
		return;
	put_number(root, "call", comparison->after.call);
	put_number(root, "median_call", comparison->before.call);
}

static void print_change(const struct comparison *comparison,
			 const struct change *change)
{
	char text[TIME_TEXT_BYTES + 1];
	size_t i;

	for (i = 0; i < comparison->nr_columns; i++) {
		text[0] = change->by[i] < 0 ? '-' : '+';
		if (i < CHANGE_TIME)
			snprintf(text + 1, TIME_TEXT_BYTES, "%lld",
				 llabs(change->by[i]));
		else
			time_text(comparison->after.unit, llabs(change->by[i]),
				  change->resolution, text + 1);
		/* Of what is less than the timestamps can tell, not even the sign is known. */
		printf("%12s ",
		       change->by[i] && text[1] != '<' ? text : text + 1);
	}
	printf(" %s%s\n", change->name, change->inlined ? " (inlined)" : "");
}

static void print_changes(const struct comparison *comparison)
{
	const struct side *before = &comparison->before,
			  *after = &comparison->after;
	size_t i, count = 0;

	if (after->call && before->capture == after->capture)
		printf("Each function's own share of call %" PRIu64
		       ", less that of call %" PRIu64
		       ", which is the median:\n\n",
		       after->call, before->call);
	else if (after->call)
		printf("Each function's own share of call %" PRIu64
		       " in %s, less that of the median call in %s:\n\n",
		       after->call, after->path, before->path);
	else
		printf("Each function's own share of %s, less that of %s:\n\n",
		       after->path, before->path);
	for (i = 0; i < comparison->nr_columns; i++)
		printf("%12s ", columns[i].title);
	puts(" function");
	vec_for_each(change, &comparison->changes)
		if (has_changed(comparison, change) &&
		    count++ < comparison->most_rows)
			print_change(comparison, change);
	if (count > comparison->most_rows)
		printf("and %zu more; --top all shows them\n",
		       count - comparison->most_rows);
	if (!count)
		puts("Nothing differs.");
}

static int find_calls(struct comparison *comparison, const struct cst_part *part)
{
	struct survey survey = { 1 };
	int ret = survey_take(&survey, comparison->before.capture, part);

	if (!ret && !survey.lengths.count)
		ret = fail("%s has no call of %s whose end was seen, so none is the median",
			   comparison->before.path, part->within);
	if (!ret) {
		comparison->before.call =
			lengths_at(&survey.lengths, 50)->number;
		comparison->after.call = part->call ?:
						 survey.slowest.items->number;
	}
	survey_release(&survey);
	return ret;
}

static int compare(struct comparison *comparison, const struct cst_part *part)
{
	struct side *before = &comparison->before, *after = &comparison->after;

	if ((part->call || before->capture == after->capture) &&
	    find_calls(comparison, part))
		return -1;
	if (take_side(comparison, before, *part) ||
	    take_side(comparison, after, *part))
		return -1;
	comparison->nr_columns = comparison->lacks_off_cpu ? CHANGE_UNTRACED :
							     NR_CHANGES;
	if (before->unit != after->unit)
		note("the two count time differently, so only calls and instructions are compared");
	if (before->unit != after->unit || after->unit == UNIT_INSTRUCTIONS)
		comparison->nr_columns = CHANGE_TIME;
	join_changes(comparison);
	qsort_r(comparison->changes.items, comparison->changes.count,
		sizeof(struct change), compare_sizes, comparison);
	return 0;
}

static int show(const struct comparison *comparison, bool json)
{
	json_object *root = json ? new_object() : NULL;
	int ret;

	if (root)
		put_changes(root, comparison);
	else
		print_changes(comparison);
	ret = client_tell_limits(comparison->before.capture, root);
	if (!ret && comparison->after.capture != comparison->before.capture)
		ret = client_tell_limits(comparison->after.capture, root);
	if (root)
		print_json(root, false);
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
	struct comparison comparison = {};
	struct side *before = &comparison.before, *after = &comparison.after;
	struct reading reading = {};
	int option, ret = -1;
	struct cst_part part;
	bool json = false;

	while ((option = next_option_of(argc, argv, "h", options,
					input_option_table,
					selection_option_table)) != -1) {
		if (option == 'j')
			json = true;
		else if (option == 't')
			comparison.most_rows = option_count("--top", optarg);
		else
			reading_option(&reading, option, optarg);
	}
	comparison.most_rows = comparison.most_rows ?:
				       json	    ? SIZE_MAX :
						      DEFAULT_ROWS;
	before->path = argc - optind > 1 ? argv[optind++] : NULL;
	after->path = capture_operand(argc, argv);
	if ((!before->path || reading.selection.call) &&
	    !reading.selection.functions.count)
		usage_error(
			"--function must say whose calls to compare; or give two inputs, and no --call");
	part = client_part(&reading.selection);
	after->capture = client_open(after->path, &reading);
	before->capture = before->path && after->capture ?
				  client_open(before->path, &reading) :
				  after->capture;
	before->path = before->path ?: after->path;
	if (before->capture && !compare(&comparison, &part))
		ret = show(&comparison, json);
	if (before->capture != after->capture)
		cst_capture_close(before->capture);
	cst_capture_close(after->capture);
	free(comparison.changes.items);
	free((char *)part.within);
	reading_release(&reading);
	return !!ret;
}

EMBED_HELP("diff");

const struct command diff_command = {
	.name = "diff",
	.help = help,
	.run = run,
};
