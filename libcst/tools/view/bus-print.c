// SPDX-License-Identifier: MIT
/* The totals of a bus for people: one probe in full, or several as a table. */
#include <math.h>
#include <stdio.h>

#include "totals.h"
#include "clock.h"
#include "bus-print.h"

#define LINE	     "  %-20s%14s  %s"
#define NUMBER_BYTES 32

struct line {
	const struct bus_probe *probe;
	double rank;
};

struct ranking {
	const struct bus_input *input;
	DECLARE_VEC(struct line) lines;
	/* Those with a heading that some probe has. */
	DECLARE_VEC(const struct column *) columns;
	int name_width;
};

const char *cell_short_text(struct cell *cell)
{
	if (cell->is_real)
		snprintf(cell->text, sizeof(cell->text), "%.1f", cell->real);
	return *cell->text ? cell->text : "-";
}

static const char *number_text(uint64_t number, char text[NUMBER_BYTES])
{
	snprintf(text, NUMBER_BYTES, "%" PRIu64, number);
	return text;
}

static const char *ns_text(double ns, char text[TIME_TEXT_BYTES])
{
	if (ns >= 1000)
		return time_text(UNIT_NS, to_integer(ns), 0, text);
	snprintf(text, TIME_TEXT_BYTES, "%.1f ns", ns);
	return text;
}

static bool is_bandwidth(const struct column *column)
{
	return column->source == FROM_MEGA_METRIC &&
	       column->index == CST_METRIC_BYTES_PER_S;
}

static void print_window_count(const struct bus_input *input,
			       const struct bus_probe *probe)
{
	const struct cst_probe_info *info = &probe->info;
	double share = probe_share_seen(input, probe);
	char number[NUMBER_BYTES], time[TIME_TEXT_BYTES];

	printf(LINE, "Windows", number_text(probe_windows(probe), number), "");
	if (!probe->totals.windows)
		fputs("with TI's metrics and no counts; below are their means",
		      stdout);
	else if (probe_window_s(probe) > 0)
		printf("of %s", ns_text(probe_window_s(probe) * 1e9, time));
	else if (info->window_cycles)
		printf("of %u cycles", info->window_cycles);
	if (probe->totals.windows && probe_window_s(probe) > 0 &&
	    info->kind != CST_KIND_TI_DDR)
		printf(" (%u cycles at %.4g MHz)", info->window_cycles,
		       (double)info->clock_hz / 1e6);
	/* Rounded down, so that 100% means all. */
	if (!isnan(share))
		printf("; %.1f%% of all that passed", floor(1000 * share) / 10);
	putchar('\n');
}

static void print_windows(const struct bus_input *input,
			  const struct bus_probe *probe)
{
	const struct column *column;
	char time[TIME_TEXT_BYTES];
	struct cell cell;
	double ns;

	print_window_count(input, probe);
	for (column = probe_columns(probe); column->name; column++) {
		probe_total(input, probe, column, &cell);
		ns = probe_wait_ns(probe, column, &cell);
		printf(LINE, column->label,
		       *cell.text ? cell_short_text(&cell) : "unknown",
		       column->unit);
		if (is_bandwidth(column) && probe->totals.peak_bytes_per_s > 0)
			printf("; the peak is %.1f",
			       probe->totals.peak_bytes_per_s / 1e6);
		if (!isnan(ns))
			printf(", or %s", ns_text(ns, time));
		putchar('\n');
	}
}

static void print_probe(const struct bus_input *input,
			const struct bus_probe *probe)
{
	static const char *const labels[NR_RECORD_TYPES] = {
		[CST_BUS_TRANSACTION] = "Transactions",
		[CST_BUS_NEW_REQUEST] = "New requests",
		[CST_BUS_LAST_READ] = "Ends of reads",
		[CST_BUS_LAST_WRITE] = "Ends of writes",
		[CST_BUS_ACCESS_STATUS] = "Access statuses",
		[CST_BUS_RAW] = "Raw messages",
	};
	const struct bus_totals *totals = &probe->totals;
	char number[NUMBER_BYTES], *subject = probe_subject(probe);
	unsigned int type;

	printf("%s: %s\n", probe->info.name, subject);
	free(subject);
	if (probe_windows(probe))
		print_windows(input, probe);
	for (type = 0; type < NR_RECORD_TYPES; type++)
		if (totals->records[type] && labels[type])
			printf(LINE "\n", labels[type],
			       number_text(totals->records[type], number),
			       "--rows lists them");
	if (probe_has_bytes(probe))
		printf(LINE "\n", "Traffic",
		       number_text(totals->transaction_bytes, number), "bytes");
	if (!probe->progress.seen)
		puts("  nothing");
}

static const struct column *column_under(const struct bus_probe *probe,
					 const char *heading)
{
	const struct column *column;

	for (column = probe_columns(probe); column->name; column++)
		if (column->heading && !strcmp(column->heading, heading))
			return column;
	return NULL;
}

/* The first of these that it has. */
static double rank_of(const struct bus_input *input,
		      const struct bus_probe *probe)
{
	static const char *const headings[] = { "MB/s", "bytes", "second MB/s",
						"avg wait" };
	const struct column *column;
	struct cell cell;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(headings); i++) {
		column = column_under(probe, headings[i]);
		if (!column)
			continue;
		probe_total(input, probe, column, &cell);
		if (!cell.is_number)
			continue;
		/* Bytes with no rate come after every rate, and waits are compared as times. */
		if (column->source == FROM_COUNT)
			return -1 / (strtod(cell.text, NULL) + 1);
		return fmax(probe_wait_ns(probe, column, &cell), 0) ?: cell.real;
	}
	return -1;
}

static void add_line(struct ranking *ranking, const struct bus_probe *probe)
{
	const struct column *column;
	bool is_new;

	*vec_push(&ranking->lines) =
		(struct line){ probe, rank_of(ranking->input, probe) };
	ranking->name_width =
		MAX(ranking->name_width, (int)strlen(probe->info.name));
	for (column = probe_columns(probe); column->name; column++) {
		is_new = column->heading;
		vec_for_each(other, &ranking->columns)
			is_new = is_new && strcmp((*other)->heading,
						  column->heading) != 0;
		if (is_new)
			*vec_push(&ranking->columns) = column;
	}
}

static int compare_lines(const void *a, const void *b)
{
	const struct line *left = a, *right = b;

	return COMPARE(right->rank, left->rank) ?:
						  COMPARE(left->probe->info.index,
							  right->probe->info.index);
}

static void print_cells(const struct ranking *ranking,
			const struct bus_probe *probe,
			const struct column *wanted)
{
	const struct column *column = column_under(probe, wanted->heading);
	char time[TIME_TEXT_BYTES];
	struct cell cell = {};
	double ns = NAN;

	if (column) {
		probe_total(ranking->input, probe, column, &cell);
		ns = probe_wait_ns(probe, column, &cell);
	}
	printf(" %12s", cell_short_text(&cell));
	if (is_bandwidth(wanted) && probe->totals.windows && cell.is_real)
		printf(" %12.1f", probe->totals.peak_bytes_per_s / 1e6);
	else if (is_bandwidth(wanted) || !strcmp(wanted->unit, UNIT_CYCLES))
		printf(" %12s", isnan(ns) ? "-" : ns_text(ns, time));
}

static void print_table(struct ranking *ranking)
{
	char *subject = probe_subject(ranking->lines.items->probe);

	vec_sort(&ranking->lines, compare_lines);
	printf("%zu probes: %s, the busiest first. --probe NAME shows one in full.\n\n",
	       ranking->lines.count, subject);
	free(subject);
	printf("%-*s %8s", ranking->name_width, "probe", "windows");
	vec_for_each(column, &ranking->columns) {
		printf(" %12s", (*column)->heading);
		if (is_bandwidth(*column) ||
		    !strcmp((*column)->unit, UNIT_CYCLES))
			printf(" %12s", is_bandwidth(*column) ? "peak MB/s" :
								"as a time");
	}
	putchar('\n');
	vec_for_each(line, &ranking->lines) {
		printf("%-*s %8" PRIu64, ranking->name_width,
		       line->probe->info.name, probe_windows(line->probe));
		vec_for_each(column, &ranking->columns)
			print_cells(ranking, line->probe, *column);
		putchar('\n');
	}
	vec_for_each(column, &ranking->columns) {
		if (!strcmp((*column)->unit, UNIT_CYCLES)) {
			puts("Waits are in cycles of each probe's clock.");
			break;
		}
	}
}

static bool has_only_windows(const struct bus_probe *probe)
{
	unsigned int type;

	for (type = 0; type < NR_RECORD_TYPES; type++)
		if (probe->totals.records[type] && !is_window(type))
			return false;
	return probe_windows(probe);
}

void bus_totals_print(const struct bus_input *input)
{
	struct ranking ranking = { input, .name_width = strlen("probe") };
	struct ddr_sum ddr = bus_ddr_sum(input);
	bool has_rates = false;

	vec_for_each(probe, &input->probes) {
		if (probe_is_shown(*probe) && has_only_windows(*probe))
			add_line(&ranking, *probe);
		has_rates |= (*probe)->totals.peak_bytes_per_s > 0 &&
			     (*probe)->info.kind != CST_KIND_TI_DDR;
	}
	if (ranking.lines.count > 1)
		print_table(&ranking);
	vec_for_each(probe, &input->probes)
		if (probe_is_shown(*probe) &&
		    (ranking.lines.count == 1 || !has_only_windows(*probe)))
			print_probe(input, *probe);
	if (ddr.probes) {
		printf("DDR, the sum of %u probes: %" PRIu64 " bytes",
		       ddr.probes, ddr.bytes);
		if (!isnan(ddr.mb_per_s))
			printf(", %.1f MB/s", ddr.mb_per_s);
		puts(".");
	}
	if (has_rates)
		puts("A window of N cycles may last N + 1. cst cannot tell, and its rates divide by N.");
	free(ranking.lines.items);
	free(ranking.columns.items);
}
