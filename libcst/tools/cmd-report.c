// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "profile.h"
#include "reading.h"

#define DEFAULT_PATHS 5

struct report {
	struct profile profile;
	struct flow flow;
	bool json;
	size_t nr_paths;
};

struct path {
	const struct symbol **items;
	size_t count;
	size_t room;
};

static int compare_nodes(const void *a, const void *b)
{
	const struct node *left = *(struct node *const *)a,
			  *right = *(struct node *const *)b;

	return COMPARE(right->own.instructions, left->own.instructions) ?:
		       COMPARE(left->function->index, right->function->index);
}

/* The innermost function comes first. */
static struct path path_to(const struct node *node)
{
	struct path path = {};

	for (; node->function; node = node->parent)
		*vec_push(&path) = node->function;
	return path;
}

static void put_path(json_object *object, const struct node *node)
{
	json_object *names = put_array(object, "functions");
	struct path path = path_to(node);

	while (path.count--)
		append_text(names, symbol_label(path.items[path.count]));
	put_number(object, "instructions", node->own.instructions);
	put_number(object, "time", node->own.time);
	free(path.items);
}

static void print_report_json(const struct report *report)
{
	json_object *paths, *root = must(json_object_new_object());
	size_t i;

	profile_to_json(root, &report->profile, &report->flow);
	paths = put_array(root, "hot_paths");
	for (i = 0; i < report->nr_paths; i++)
		put_path(append_object(paths), report->profile.nodes.items[i]);
	print_json(root, false);
}

static double percent(const struct report *report, uint64_t instructions)
{
	return 100.0 * (double)instructions / (double)report->flow.instructions;
}

static void print_path(const struct report *report, const struct node *node)
{
	struct path path = path_to(node);
	size_t repeats;

	printf("%5.1f%%  ", percent(report, node->own.instructions));
	while (path.count--) {
		for (repeats = 1; path.count && path.items[path.count - 1] ==
							path.items[path.count];
		     repeats++)
			path.count--;
		fputs(symbol_label(path.items[path.count]), stdout);
		if (repeats > 1)
			printf(" (%zu deep)", repeats);
		fputs(path.count ? " > " : "\n", stdout);
	}
	free(path.items);
}

static void print_functions(const struct report *report)
{
	enum time_unit unit = report->flow.clock.unit;
	char own[TIME_TEXT_BYTES], total[TIME_TEXT_BYTES];

	printf("%10s %13s %6s %13s ", "calls", "instructions", "share",
	       "with callees");
	if (unit != UNIT_INSTRUCTIONS)
		printf("%10s %12s ", unit == UNIT_NS ? "time" : "ticks",
		       "with callees");
	puts(" function");
	vec_for_each(row, &report->profile.rows) {
		printf("%10" PRIu64 " %13" PRIu64 " %5.1f%% %13" PRIu64 " ",
		       row->calls, row->own.instructions,
		       percent(report, row->own.instructions),
		       row->total.instructions);
		if (unit != UNIT_INSTRUCTIONS)
			printf("%10s %12s ", time_text(unit, row->own.time, own),
			       time_text(unit, row->total.time, total));
		printf(" %s", symbol_label(row->function));
		if (row->function->bytes)
			printf("  %s", row->function->image->unnamed.name);
		putchar('\n');
	}
}

static void print_report(const struct report *report)
{
	struct share share = flow_share(&report->flow);
	char *text = share_describe(&share);
	size_t i;

	if (report->flow.instructions) {
		print_functions(report);
		if (report->nr_paths)
			puts("\nHot paths, by the instructions of their last function:");
		for (i = 0; i < report->nr_paths; i++)
			print_path(report, report->profile.nodes.items[i]);
		printf("\n%s\n", text);
		if (capture_stalls(report->flow.capture))
			puts("Timing is affected: a core waited whenever its trace came too fast. \"cst record --no-stall\" avoids that.");
	}
	losses_print(&report->flow.capture->losses);
	free(text);
}

static int report_on(struct report *report)
{
	struct flow *flow = &report->flow;

	if (flow_run(flow))
		return -1;
	profile_finish(&report->profile);
	vec_sort(&report->profile.nodes, compare_nodes);
	report->nr_paths = MIN(report->nr_paths, report->profile.nodes.count);
	if (report->json)
		print_report_json(report);
	else
		print_report(report);
	return flow_conclude_code(flow);
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "paths", required_argument, NULL, 'p' },
		OPTION_HELP,
		{},
	};
	struct reading reading = {};
	struct report report = {
		.flow = { NULL, &reading.selection, &profile_observer,
			  &report.profile },
		.nr_paths = DEFAULT_PATHS,
	};
	int option, ret = -1;

	while ((option = next_option_of(argc, argv, "h", options,
					input_option_table,
					selection_option_table)) != -1) {
		if (option == 'j')
			report.json = true;
		else if (option == 'p')
			report.nr_paths =
				option_number("--paths", optarg, 0, INT32_MAX);
		else
			reading_option(&reading, option, optarg);
	}
	report.flow.capture =
		capture_open(capture_operand(argc, argv), &reading.input);
	if (report.flow.capture) {
		ret = report_on(&report) ?:
			      capture_check_strict(report.flow.capture);
		flow_release(&report.flow);
		capture_free(report.flow.capture);
	}
	profile_release(&report.profile);
	reading_release(&reading);
	return !!ret;
}

EMBED_HELP("report");

const struct command report_command = {
	.name = "report",
	.help = help,
	.run = run,
};
