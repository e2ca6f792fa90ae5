// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdio.h>

#include "bus-hints.h"
#include "bus-table.h"
#include "bus-totals.h"

struct listing {
	struct table table;
	int *widths;
};

static const char *short_text(struct cell *cell)
{
	if (cell->is_real)
		snprintf(cell->text, sizeof(cell->text), "%.1f", cell->real);
	return *cell->text ? cell->text : "-";
}

static void print_windows(const struct bus_input *input, struct bus_probe *probe)
{
	const struct bus_totals *totals = &probe->totals;
	struct bus_row row = { .probe = probe, .record = &totals->sum };
	double share = probe_share_seen(input, probe);
	const struct column *column;
	struct cell cell;

	printf("  %-20s%14" PRIu64, "windows", totals->windows);
	if (probe->info.window_cycles)
		printf("  of %u cycles", probe->info.window_cycles);
	if (probe->info.clock_hz)
		printf(" at %.4g MHz", (double)probe->info.clock_hz / 1e6);
	/* Rounded down, so that 100% means all. */
	if (!isnan(share))
		printf("; %.1f%% of all that passed", floor(1000 * share) / 10);
	putchar('\n');
	for (column = columns_of(totals->sum.type); column->name; column++) {
		column_cell(column, input, &row, totals->windows, &cell);
		printf("  %-20s%14s", column->name, short_text(&cell));
		if (column->source == FROM_MEGA_METRIC &&
		    column->index == CST_METRIC_BYTES_PER_S && cell.is_real)
			printf("  MB/s; the peak is %.1f",
			       totals->peak_bytes_per_s / 1e6);
		putchar('\n');
	}
}

static void print_probe(const struct bus_input *input, struct bus_probe *probe)
{
	const struct bus_totals *totals = &probe->totals;
	char *subject = probe_subject(probe);
	unsigned int type;

	printf("%s: %s\n", probe->info.name, subject);
	free(subject);
	if (totals->windows)
		print_windows(input, probe);
	for (type = 0; type < NR_RECORD_TYPES; type++)
		if (totals->records[type] && !is_window(type))
			printf("  %-20s%14" PRIu64 "  rows; --rows lists them\n",
			       record_name(type), totals->records[type]);
	if (totals->transaction_bytes)
		printf("  %-20s%14" PRIu64 "\n", "bytes",
		       totals->transaction_bytes);
	if (!probe->progress.seen)
		puts("  nothing");
}

static void print_totals(const struct bus_input *input)
{
	bool has_rates = false;

	vec_for_each(probe, &input->probes) {
		if (probe_is_shown(*probe))
			print_probe(input, *probe);
		has_rates |= (*probe)->totals.peak_bytes_per_s > 0;
	}
	if (has_rates)
		puts("A window of N cycles may last N + 1. cst cannot tell, and its rates divide by N.");
}

static void measure_row(const struct bus_input *input,
			const struct bus_row *row, void *context)
{
	struct listing *listing = context;
	struct cell cell;
	size_t i;

	for (i = 0; i < listing->table.count; i++) {
		column_cell(listing->table.items[i].by_type[row->record->type],
			    input, row, 1, &cell);
		listing->widths[i] =
			MAX(listing->widths[i], (int)strlen(short_text(&cell)));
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
		printf("%*s", listing->widths[i] + !!i, short_text(&cell));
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

static int report(const char *path, const struct bus_hints *hints, bool rows,
		  bool json, bool strict)
{
	struct bus_input *input = bus_input_open(path, hints);
	int ret;

	if (!input)
		return -1;
	bus_totals_add_up(input);
	if (rows)
		print_rows(input, json);
	else if (json)
		print_json(bus_totals_to_json(input), false);
	else
		print_totals(input);
	if (!json)
		losses_print(&input->losses);
	else if (rows)
		losses_note(&input->losses);
	ret = bus_totals_conclude(input);
	if (!ret && strict)
		ret = losses_forbid(&input->losses);
	bus_input_free(input);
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
	int option;

	while ((option = next_option_of(argc, argv, "h", options,
					bus_hint_options)) != -1) {
		if (option == 'j')
			json = true;
		else if (option == 'r')
			rows = true;
		else if (option == 's')
			strict = true;
		else
			bus_hint_option(&hints, option, optarg);
	}
	return !!report(capture_operand(argc, argv), &hints, rows, json, strict);
}

EMBED_HELP("bus-report");

const struct command bus_report_command = {
	.name = "bus report",
	.help = help,
	.run = run,
};
