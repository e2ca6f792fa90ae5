// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "bus-hints.h"
#include "select.h"
#include "totals.h"
#include "reading.h"
#include "bus-print.h"
#include "commands.h"
#include "print.h"

struct listing {
	struct table table;
	int *widths;
};

static void measure_row(const struct bus_input *input,
			const struct bus_row *row, void *context)
{
	struct listing *listing = context;
	struct cell cell;
	size_t i;

	for (i = 0; i < listing->table.count; i++) {
		column_cell(listing->table.items[i].by_type[row->record->type],
			    input, row, 1, &cell);
		listing->widths[i] = MAX(listing->widths[i],
					 (int)strlen(cell_short_text(&cell)));
	}
}

static void print_row(const struct bus_input *input, const struct bus_row *row,
		      void *context)
{
	const struct listing *listing = context;
	struct cell cell;
	size_t i;

	for (i = 0; i < listing->table.count; i++) {
		column_cell(listing->table.items[i].by_type[row->record->type],
			    input, row, 1, &cell);
		printf("%*s", listing->widths[i] + !!i, cell_short_text(&cell));
	}
	putchar('\n');
}

static void print_row_json(const struct bus_input *input,
			   const struct bus_row *row, void *context)
{
	json_object *object = must(json_object_new_object());
	const struct listing *listing = context;
	struct cell cell;

	vec_for_each(column, &listing->table) {
		column_cell(column->by_type[row->record->type], input, row, 1,
			    &cell);
		if (column->by_type[row->record->type])
			put_cell(object, column->name, &cell);
	}
	print_json(object, true);
}

static void print_rows(struct bus_input *input, bool json)
{
	bool suppress = input->hints.suppress_zeros;
	struct listing listing;
	size_t i;

	table_build(&listing.table, input);
	listing.widths =
		must(calloc(listing.table.count, sizeof(*listing.widths)));
	if (!json) {
		bus_input_run(input, suppress, measure_row, &listing);
		for (i = 0; i < listing.table.count; i++) {
			listing.widths[i] =
				MAX(listing.widths[i],
				    (int)strlen(listing.table.items[i].name));
			printf("%*s", listing.widths[i] + !!i,
			       listing.table.items[i].name);
		}
		putchar('\n');
	}
	bus_input_run(input, suppress, json ? print_row_json : print_row,
		      &listing);
	free(listing.widths);
	free(listing.table.items);
}

static int report(struct bus_input *input, bool rows, bool json, bool strict)
{
	int ret;

	bus_totals_add_up(input);
	if (rows)
		print_rows(input, json);
	else if (json)
		print_json(bus_totals_to_json(input), false);
	else
		bus_totals_print(input);
	if (!json)
		losses_print(&input->losses);
	else if (rows)
		losses_note(&input->losses);
	ret = bus_totals_conclude(input);
	if (!ret && strict)
		ret = losses_forbid(&input->losses);
	return ret;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "rows", no_argument, NULL, 'r' },
		{ "strict", no_argument, NULL, 's' },
		OPTION_HELP,
		{},
	};
	struct bus_hints hints = {};
	bool rows = false, json = false, strict = false;
	struct reading reading = {};
	struct bus_input *input;
	int option, ret = -1;

	while ((option = next_option_of(argc, argv, "h", options,
					bus_hint_options,
					selection_option_table)) != -1) {
		if (option == 'j')
			json = true;
		else if (option == 'r')
			rows = true;
		else if (option == 's')
			strict = true;
		else if (!reading_option(&reading, option, optarg))
			bus_hint_option(&hints, option, optarg);
	}
	input = bus_input_open(capture_operand(argc, argv), &hints);
	if (input) {
		ret = bus_select_apart(input, &reading.input, &reading.selection) ?:
			      report(input, rows, json, strict);
		bus_input_free(input);
	}
	reading_release(&reading);
	return !!ret;
}

EMBED_HELP("bus-report");

const struct command bus_report_command = {
	.name = "bus report",
	.help = help,
	.run = run,
};
