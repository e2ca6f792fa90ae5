// SPDX-License-Identifier: MIT
/*
 * The CSV files that TI's tools export.
 *
 * CP Tracer 1's has a row for each count or metric of a window, and a bare
 * word where TI's decoder has lost the master. CP Tracer 2's has a row for each
 * window; its headings are those of TI's guide.
 */
#include <math.h>
#include <stdio.h>

#include "input.h"
#include "csvfile.h"
#include "numbers.h"

/* What TI's tool assumes, as its files do not say. */
#define DEFAULT_WINDOW 65535
#define DEFAULT_BOARD  "c6678"
#define TRACER_MASTER  0x80

enum column {
	TIME,
	STATUS,
	TRACER,
	CLASS,
	DATA,
	NAME,
	MESSAGE,
	BYTES,
	TRACKED,
	MATCHED,
	MAX_WAIT,
	TOTAL_WAIT,
	CREDIT_WAIT,
	NR_COLUMNS,
};

static const struct {
	const char *text;
	enum column column;
} headings[] = {
	{ "Time", TIME },
	{ "Global Timestamp", TIME },
	{ "Trace Status", STATUS },
	{ "Domain", TRACER },
	{ "Class", CLASS },
	{ "Data", DATA },
	{ "Master Name", NAME },
	{ "Data Message", MESSAGE },
	{ "Total Bytes", BYTES },
	{ "Byte Transactions", BYTES },
	{ "Tracked", TRACKED },
	{ "Matched", MATCHED },
	{ "Matched Transactions", MATCHED },
	{ "Max Wait", MAX_WAIT },
	{ "Total Wait", TOTAL_WAIT },
	{ "Credit Wait", CREDIT_WAIT },
};

/* By enum cst_tracer_count. */
static const char *const count_classes[] = {
	"Throughput Counter0",
	"Throughput Counter1",
	"Total Wait Time Counter",
	"Total Granted Counter",
};

/* By a part of the class, which has the formula; the first that fits. */
static const struct {
	const char *words;
	enum cst_metric metric;
} metric_classes[] = {
	{ "Average Access Size", CST_METRIC_AVERAGE_BYTES },
	{ "ThroughPutCounter0 / Sliding", CST_METRIC_BYTES_PER_S },
	{ "ThroughPutCounter1 / Sliding", CST_METRIC_VERSUS_BYTES_PER_S },
	{ "Bus Utilization", CST_METRIC_TRANSACTIONS_PER_S },
	{ "Bus Contention", CST_METRIC_CONTENTION_PERCENT },
	{ "Average Latency", CST_METRIC_AVERAGE_WAIT_CYCLES },
};

struct reader {
	struct bus_input *input;
	enum cst_kind kind;
	int columns[NR_COLUMNS];
	struct cst_bus_decoder *words;
	bool has_words;
	struct cst_bus_record window;
	/* The metrics that the file gives for that window, and a bit for each. */
	double stated[NR_METRICS];
	unsigned int has_stated;
};

/* A heading may end in its type, as "Time:long" does. */
static void take_heading(struct reader *reader, const struct csv_row *row)
{
	int *columns = reader->columns;
	size_t i, cell, length;

	memset(columns, -1, sizeof(reader->columns));
	for (cell = 0; cell < row->cells.count; cell++) {
		length = strcspn(row->cells.items[cell], ":");
		for (i = 0; i < ARRAY_SIZE(headings); i++)
			if (length == strlen(headings[i].text) &&
			    !strncasecmp(row->cells.items[cell],
					 headings[i].text, length))
				columns[headings[i].column] = (int)cell;
	}
	if (columns[TIME] >= 0 && columns[NAME] >= 0 &&
	    (columns[BYTES] >= 0 || columns[TOTAL_WAIT] >= 0))
		reader->kind = CST_KIND_CPT2_PROBE;
	else if (columns[TIME] >= 0 && columns[TRACER] >= 0 &&
		 columns[CLASS] >= 0 && columns[DATA] >= 0)
		reader->kind = CST_KIND_CPT1_TRACER;
}

static const char *cell(const struct reader *reader, const struct csv_row *row,
			enum column column)
{
	return csv_cell(row, reader->columns[column]);
}

static int read_number(const struct reader *reader, const struct csv_row *row,
		       enum column column, uint64_t *value)
{
	if (parse_formatted(cell(reader, row, column), value))
		return 0;
	return csv_fail(
		row,
		"\"%s\" in column %d is not a whole number, or has been rounded or made ambiguous by a spreadsheet; save it in plain digits",
		cell(reader, row, column), reader->columns[column] + 1);
}

static struct bus_probe *probe_named(struct bus_input *input, const char *name)
{
	struct cst_probe_info info = { .kind = input->kind, .id = CST_NO_ID };

	snprintf(info.name, sizeof(info.name), "%s", name);
	vec_for_each(probe, &input->probes)
		if (!strcasecmp((*probe)->info.name, info.name))
			return *probe;
	return bus_input_add_probe(input, &info);
}

static void flush(struct reader *reader)
{
	unsigned int i;

	if (reader->has_words)
		cst_bus_decoder_finish(reader->words);
	for (i = 0; i < NR_METRICS; i++)
		if (!(reader->has_stated >> i & 1))
			reader->stated[i] = NAN;
	reader->input->stated = reader->has_stated ? reader->stated : NULL;
	if (reader->window.known || reader->has_stated)
		bus_input_take(reader->input, &reader->window, NULL);
	reader->input->stated = NULL;
	reader->has_stated = 0;
	reader->has_words = false;
	reader->window = (struct cst_bus_record){ .type = CST_BUS_TRACER };
}

static int take_word(struct reader *reader, const struct csv_row *row)
{
	struct cst_stp_packet packet = { CST_STP_DATA, CST_STP_TIMESTAMPED, 32,
					 TRACER_MASTER };

	if (read_number(reader, row, TIME, &packet.timestamp) ||
	    read_number(reader, row, DATA, &packet.value))
		return -1;
	if (reader->window.known || reader->has_stated)
		flush(reader);
	reader->has_words = true;
	cst_bus_decoder_packet(reader->words, 0, &packet);
	return 0;
}

static int count_of_class(const char *class)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(count_classes); i++)
		if (!strcasecmp(class, count_classes[i]))
			return (int)i;
	return -1;
}

static int metric_of_class(const char *class)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(metric_classes); i++)
		if (strcasestr(class, metric_classes[i].words))
			return metric_classes[i].metric;
	return -1;
}

/* TI cuts its metrics to integers, so they are used only where a count is missing. */
static int take_figure(struct reader *reader, const struct csv_row *row)
{
	const char *class = cell(reader, row, CLASS);
	int count = count_of_class(class), metric = metric_of_class(class);
	struct cst_bus_record *window = &reader->window;
	struct bus_probe *probe;
	uint64_t time, value;

	if (!*class)
		return *cell(reader, row, DATA) ? take_word(reader, row) : 0;
	probe = probe_named(reader->input, cell(reader, row, TRACER));
	if (count < 0 && metric < 0) {
		probe->progress.unread++;
		return 0;
	}
	if (read_number(reader, row, TIME, &time) ||
	    read_number(reader, row, DATA, &value))
		return -1;
	if (reader->has_words || probe->info.index != window->probe ||
	    time != window->time || (count >= 0 && window->known >> count & 1))
		flush(reader);
	window->probe = probe->info.index;
	window->time = time;
	if (count >= 0) {
		window->values[count] = value;
		window->known |= 1U << count;
	} else {
		reader->stated[metric] = (double)value;
		reader->has_stated |= 1U << metric;
	}
	return 0;
}

static int take_window(struct reader *reader, const struct csv_row *row)
{
	static const enum column throughput[] = { BYTES, MATCHED };
	static const enum column latency[] = { TRACKED, MATCHED, MAX_WAIT,
					       TOTAL_WAIT, CREDIT_WAIT };
	bool is_latency = *cell(reader, row, TOTAL_WAIT);
	const enum column *columns = is_latency ? latency : throughput;
	const char *length = strcasestr(cell(reader, row, MESSAGE), " per ");
	struct cst_bus_record record = { .type = is_latency ?
							 CST_BUS_LATENCY :
							 CST_BUS_THROUGHPUT };
	struct bus_probe *probe;
	size_t i;

	if (!is_latency && !*cell(reader, row, BYTES)) {
		if (*cell(reader, row, NAME))
			probe_named(reader->input, cell(reader, row, NAME))
				->progress.unread++;
		return 0;
	}
	for (i = 0;
	     i < (is_latency ? ARRAY_SIZE(latency) : ARRAY_SIZE(throughput));
	     i++) {
		if (!*cell(reader, row, columns[i]))
			continue;
		if (read_number(reader, row, columns[i], &record.values[i]))
			return -1;
		record.known |= 1U << i;
	}
	if (read_number(reader, row, TIME, &record.time))
		return -1;
	probe = probe_named(reader->input, cell(reader, row, NAME));
	probe->info.measure = is_latency ? CST_MEASURE_LATENCY :
					   CST_MEASURE_THROUGHPUT;
	if (length && !probe->info.window_cycles)
		probe->info.window_cycles =
			strtoul(length + strlen(" per "), NULL, 0);
	record.probe = probe->info.index;
	bus_input_take(reader->input, &record, NULL);
	return 0;
}

static int take_row(const struct csv_row *row, void *context)
{
	static const struct cst_bus_record overflow = { CST_BUS_OVERFLOW,
							CST_NO_PROBE, 0,
							CST_NO_ID };
	struct reader *reader = context;

	if (!reader->kind) {
		take_heading(reader, row);
		return reader->kind && !reader->input;
	}
	if (strcasestr(cell(reader, row, STATUS), "overflow") ||
	    strcasestr(cell(reader, row, MESSAGE), "overflow")) {
		flush(reader);
		bus_input_take(reader->input, &overflow, NULL);
		return 0;
	}
	return reader->kind == CST_KIND_CPT1_TRACER ? take_figure(reader, row) :
						      take_window(reader, row);
}

static int read_rows(struct bus_input *input)
{
	struct reader reader = { .input = input,
				 .words = bus_input_decoder(input) };
	int ret = csv_read(input->path, &input->file, input->delimiter,
			   take_row, &reader);

	flush(&reader);
	release_by(cst_bus_decoder_free, reader.words);
	return ret;
}

/* The delimiter is the one with which some row has TI's headings. */
static enum cst_kind find_headings(struct bus_input *input)
{
	const char *delimiter;

	for (delimiter = ",;\t|"; *delimiter; delimiter++) {
		struct reader reader = {};

		input->delimiter = *delimiter;
		if (csv_read(input->path, &input->file, *delimiter, take_row,
			     &reader) > 0)
			return reader.kind;
	}
	return 0;
}

static void ignore_row(const struct bus_input *input, const struct bus_row *row,
		       void *context)
{
}

int ti_csv_open(struct bus_input *input)
{
	struct bus_hints *hints = &input->hints;
	struct board *board;

	input->kind = find_headings(input);
	if (!input->kind)
		return fail("%s is neither a capture nor a dump, and no row has the headings of TI's CSV: Time, Domain, Class and Data; or Global Timestamp, Master Name and Total Bytes or Total Wait",
			    input->path);
	if (input->kind == CST_KIND_CPT1_TRACER &&
	    (!hints->board || (!hints->window_cycles && !hints->window_us))) {
		hints->board = hints->board ?: DEFAULT_BOARD;
		if (!hints->window_us)
			hints->window_cycles = hints->window_cycles ?:
						       DEFAULT_WINDOW;
		note("TI's CSV does not say how it was made; taking --board %s --window %" PRIu64
		     "%s%s",
		     hints->board, hints->window_cycles ?: hints->window_us,
		     hints->window_us ? "us" : "",
		     hints->clock_hz ? "" : " and that board's clock");
	}
	board = hints->board ? board_load(hints->board) : NULL;
	if (hints->board && !board)
		return -1;
	bus_input_add_board(input, board);
	board_free(board);
	input->read = read_rows;
	/* A first pass finds the probes, and any fault. */
	return layout_load(&input->layout, input->kind, NULL, hints->layout) ?:
		       bus_input_run(input, false, ignore_row, NULL);
}
