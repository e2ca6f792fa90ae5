// SPDX-License-Identifier: MIT
#include "reading.h"
#include "report.h"
#include "open.h"
#include "commands.h"
#include "firmware.h"
#include "print.h"

#define DEFAULT_ROWS  20
#define DEFAULT_PATHS 5

static const char *const by_names[] = { "function", "library", "thread",
					"process", NULL };
static const char *const order_names[] = {
	"calls",     "own-instr", "total-instr", "own-time", "total-time",
	"untraced",  "off-cpu",	  "held",	 "elapsed",  "own-bus",
	"bus-bytes", "name",	  NULL,
};

static int compare_nodes(const void *a, const void *b)
{
	const struct node *left = *(struct node *const *)a,
			  *right = *(struct node *const *)b;

	return COMPARE(right->own.instructions, left->own.instructions)	      ?:
		       COMPARE(left->function->index, right->function->index) ?:
		       COMPARE(left->number, right->number);
}

/* A parser has a million paths, and few are shown. So only those that beat the first few are sorted. */
static void sort_hottest(struct paths *paths, size_t wanted)
{
	struct node *node, **nodes = paths->nodes.items;
	size_t i, kept = wanted;

	sort(nodes, kept, sizeof(struct node *), compare_nodes);
	for (i = kept; wanted && i < paths->nodes.count; i++) {
		if (compare_nodes(&nodes[i], &nodes[wanted - 1]) >= 0)
			continue;
		node = nodes[i];
		nodes[i] = nodes[kept];
		nodes[kept++] = node;
		if (kept == 2 * wanted) {
			sort(nodes, kept, sizeof(struct node *), compare_nodes);
			kept = wanted;
		}
	}
	sort(nodes, kept, sizeof(struct node *), compare_nodes);
}

static int compare_rows(const void *a, const void *b, void *context)
{
	const struct report *report = context;
	const struct row *left = a, *right = b;

	return COMPARE(report_figure(report, right, report->order), report_figure(report, left, report->order)) ?:
		       strcmp(left->name, right->name) ?:
		       COMPARE(left->active, right->active);
}

static void put_path(json_object *object, const struct node *node)
{
	json_object *names = put_array(object, "functions");
	struct path path = path_to(node);

	vec_for_each(function, &path)
		append_text(names, symbol_label(*function));
	put_number(object, "instructions", node->own.instructions);
	put_number(object, "time", node->own.time);
	free(path.items);
}

static void put_traffic(json_object *object, const struct traffic *traffic)
{
	put_text(object, "subject", traffic->subject);
	put_number(object, "window_ns", traffic->window_ns);
	put_number(object, "bytes", to_integer(traffic->bytes));
	put_number(object, "program_bytes", to_integer(traffic->program_bytes));
	put_number(object, "recorder_bytes",
		   to_integer(traffic->recorder_bytes));
	put_number(object, "other_bytes", to_integer(traffic->other_bytes));
}

static void put_neighbours(json_object *array, const struct report *report,
			   const struct rows *rows)
{
	json_object *object;

	vec_for_each(row, rows) {
		object = append_object(array);
		put_text(object, "name", row->function ? row->name : NULL);
		put_bool(object, "inlined",
			 row->function && row->function->inlined);
		put_number(object, "calls", row->calls);
		put_number(object, "total_instructions",
			   row->total.instructions);
		put_number(object, "total_time", row->total.time);
		waits_to_json(object, &report->flow, &row->total);
	}
}

static void print_report_json(struct report *report)
{
	static const char *const keys[] = { "functions", "libraries", "threads",
					    "processes" };
	json_object *paths, *root = must(json_object_new_object());
	struct profile profile = report->profile;
	struct rows shown = { report->rows.items, report->nr_rows };
	size_t i;

	if (report->by == BY_FUNCTION)
		profile.rows = shown;
	else
		rows_to_json(put_array(root, keys[report->by]), &shown,
			     &report->flow, profile.traffic);
	profile_to_json(root, &profile, &report->flow);
	if (profile.traffic)
		put_traffic(put_object(root, "bus"), profile.traffic);
	paths = put_array(root, "hot_paths");
	for (i = 0; i < report->nr_paths; i++)
		put_path(append_object(paths), report->paths->nodes.items[i]);
	if (profile.paths.merges_recursion)
		put_number(root, "hot_paths_may_lack",
			   profile.merged_instructions);
	if (report->callers.count) {
		put_neighbours(put_array(root, "callers"), report,
			       &report->callers);
		put_neighbours(put_array(root, "callees"), report,
			       &report->callees);
	}
	print_json(root, false);
}

static void choose_rows(struct report *report, bool json)
{
	struct rows *rows = &report->rows;

	if (report->by == BY_FUNCTION)
		vec_for_each(row, &report->profile.rows)
			*vec_push(rows) = *row;
	else if (report->by == BY_LIBRARY)
		vec_for_each(row, &report->profile.libraries)
			*vec_push(rows) = *row;
	else
		*rows = profile_by_thread(&report->flow,
					  report->by == BY_PROCESS);
	vec_for_each(row, &report->profile.inlined)
		if (report->by == BY_FUNCTION && !json)
			*vec_push(rows) = *row;
	if (rows->count)
		qsort_r(rows->items, rows->count, sizeof(*rows->items),
			compare_rows, report);
	report->nr_rows = MIN(report->nr_rows, rows->count);
}

static int check_order(const struct report *report)
{
	const struct flow *flow = &report->flow;

	if ((report->order == FIGURE_OWN_BUS_BYTES ||
	     report->order == FIGURE_BUS_BYTES) &&
	    (!report->profile.traffic || report->by >= BY_THREAD))
		return fail("only the functions and libraries of a recording with --probe have %s",
			    order_names[report->order]);
	if (report->order >= FIGURE_TIME && report->order != FIGURE_NAME &&
	    flow->clock.unit == UNIT_INSTRUCTIONS)
		return fail("%s has no timestamps that advance, so it cannot be sorted by %s",
			    flow->capture->path, order_names[report->order]);
	if ((report->order == FIGURE_OFF || report->order == FIGURE_HELD) &&
	    !flow->knows_off)
		return fail("%s does not tell when a thread was off the CPU; sort by untraced, which includes that",
			    flow->capture->path);
	return 0;
}

/* Probes that cannot be matched with functions are a failure only if they were asked for. */
static int open_traffic(struct report *report)
{
	const struct capture *capture = report->flow.capture;

	if (!capture_has_bus(capture))
		return report->probes ?
			       fail("%s has no bus probes; record it with --probe",
				    capture->path) :
			       0;
	if (traffic_open(&report->traffic, capture->path, report->probes))
		return report->probes ? -1 : 0;
	report->profile.traffic = &report->traffic;
	/* Each stay in a window refers to its path. */
	report->profile.most_paths = 0;
	report->flow.observer = &traffic_observer;
	return 0;
}

static void share_traffic(struct report *report)
{
	struct capture *capture = report->flow.capture;

	if (!report->flow.clock.monotonic) {
		note("the instructions have no times, so the bytes of the bus cannot be given to functions");
		report->profile.traffic = NULL;
		return;
	}
	traffic_share_out(&report->traffic, &report->profile,
			  capture->nr_symbols);
	vec_for_each(loss, &report->traffic.losses)
		*vec_push(&capture->losses) = *loss;
}

static int report_on(struct report *report, bool json)
{
	struct flow *flow = &report->flow;

	if (flow->selection->functions.count || flow->selection->call)
		flow->observer = &neighbours_observer;
	if (open_traffic(report) || flow_run(flow))
		return -1;
	if (report->profile.traffic)
		share_traffic(report);
	if (check_order(report))
		return -1;
	profile_finish(&report->profile);
	if (flow->observer == &neighbours_observer)
		neighbours_finish(report);
	choose_rows(report, json);
	/* In JSON, inlined functions are kept apart, so that scripts find what they always did. */
	report->paths = json && profile_fold(&report->profile, &report->folded) ?
				&report->folded :
				&report->profile.paths;
	report->nr_paths = MIN(report->nr_paths, report->paths->nodes.count);
	sort_hottest(report->paths, report->nr_paths);
	if (json)
		print_report_json(report);
	else
		report_print(report);
	return flow_conclude_code(flow);
}

static bool report_option(struct report *report, int option)
{
	if (option == 'p')
		report->nr_paths =
			option_number("--paths", optarg, 0, INT32_MAX);
	else if (option == 't')
		report->nr_rows = option_count("--top", optarg);
	else if (option == 's')
		report->order = option_word("--sort", optarg, order_names);
	else if (option == 'P')
		report->probes = optarg;
	else if (option == 'b')
		report->by = option_word("--by", optarg, by_names);
	else
		return false;
	return true;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "by", required_argument, NULL, 'b' },
		{ "json", no_argument, NULL, 'j' },
		{ "paths", required_argument, NULL, 'p' },
		{ "probe", required_argument, NULL, 'P' },
		{ "samples", no_argument, NULL, 'S' },
		{ "sort", required_argument, NULL, 's' },
		{ "top", required_argument, NULL, 't' },
		OPTION_HELP,
		{},
	};
	struct reading reading = {};
	struct report report = {
		.flow = { NULL, &reading.selection, &profile_observer,
			  &report.profile },
		.profile.most_paths = PROFILE_MOST_PATHS,
		.order = FIGURE_INSTRUCTIONS,
		.nr_paths = DEFAULT_PATHS,
	};
	int option, ret = -1;
	bool json = false, samples = false;

	while ((option = next_option_of(argc, argv, "h", options,
					input_option_table,
					selection_option_table)) != -1) {
		if (option == 'j')
			json = true;
		else if (option == 'S')
			samples = true;
		else if (!report_option(&report, option))
			reading_option(&reading, option, optarg);
	}
	report.nr_rows = report.nr_rows ?: json ? SIZE_MAX : DEFAULT_ROWS;
	report.most_rows = report.nr_rows;
	report.flow.capture =
		capture_open(capture_operand(argc, argv), &reading.input);
	if (report.flow.capture) {
		if (samples || firmware_has_only_itm(report.flow.capture))
			ret = firmware_print_samples(&report.flow,
						     report.nr_rows, json);
		else
			ret = report_on(&report, json);
		ret = ret ?: capture_check_strict(report.flow.capture);
		flow_release(&report.flow);
		capture_free(report.flow.capture);
	}
	free(report.rows.items);
	free(report.callers.items);
	free(report.callees.items);
	traffic_release(&report.traffic);
	paths_release(&report.folded);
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
