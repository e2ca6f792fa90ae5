// SPDX-License-Identifier: MIT
#include <math.h>

#include "table.h"
#include "totals.h"

#define BOTH_THROUGHPUTS \
	(1U << CST_TRACER_BYTES | 1U << CST_TRACER_VERSUS_BYTES)

/* The greatest counts that TI's viewer shows, or CP Tracer 1's words hold. */
static const uint32_t limits[][CST_NR_COUNTS] = {
	[CST_BUS_THROUGHPUT] = { 0xffffffff, 0xffffff },
	[CST_BUS_LATENCY] = { 0xffffff, 0xffffff, 0xffff, 0xffffffff, 0xffffff },
	[CST_BUS_TRACER] = { 0xffffff, 0xffffff, 0xffffff, 0xffffff },
};

bool count_is_saturated(enum cst_bus_record_type type, unsigned int index,
			uint64_t count)
{
	return count && count == limits[type][index];
}

static void add_window(struct bus_totals *totals, const struct bus_row *row)
{
	const struct cst_bus_record *record = row->record;
	const struct cst_probe_info *info = &row->probe->info;
	uint64_t *sum = totals->sum.values;
	bool saturated = false;
	unsigned int i;

	for (i = 0; i < CST_NR_COUNTS; i++) {
		if (record->type == CST_BUS_LATENCY &&
		    i == CST_LATENCY_MAX_WAIT) {
			sum[i] = MAX(sum[i], record->values[i]);
			continue;
		}
		sum[i] += record->values[i];
		saturated |=
			count_is_saturated(record->type, i, record->values[i]);
	}
	totals->sum.type = record->type;
	totals->sum.known |= record->known;
	totals->saturated += saturated;
	totals->unchecked += row->sample &&
			     (row->sample->flags & CST_SAMPLE_UNCHECKED);
	totals->peak_bytes_per_s =
		fmax(totals->peak_bytes_per_s,
		     cst_bus_metric(record, CST_METRIC_BYTES_PER_S,
				    info->window_cycles, info->clock_hz));
	if (totals->windows++ && !row->after_gap &&
	    totals->nr_spacings < NR_SPACINGS)
		totals->spacings[totals->nr_spacings++] =
			row->time - totals->last_window_time;
	totals->last_window_time = row->time;
}

static void add_stated(struct bus_totals *totals, const double *stated)
{
	unsigned int i;

	totals->uncounted++;
	for (i = 0; i < NR_METRICS; i++) {
		if (isnan(stated[i]))
			continue;
		totals->stated_sums[i] += stated[i];
		totals->nr_stated[i]++;
	}
}

static void add_row(const struct bus_input *input, const struct bus_row *row,
		    void *context)
{
	const struct cst_bus_record *record = row->record;
	struct bus_totals *totals = &row->probe->totals;

	totals->records[record->type]++;
	if (record->type == CST_BUS_TRANSACTION) {
		totals->transaction_bytes +=
			record->values[CST_ATTRIBUTE_BYTECOUNT];
		totals->transaction_known |= record->known | record->withheld;
		totals->transaction_unknown |= ~record->known;
	}
	if (!is_window(record->type) || record->withheld)
		return;
	/* A window that the buffer's edge has cut would bend the averages. */
	if (record->type != CST_BUS_TRACER ||
	    (record->known & BOTH_THROUGHPUTS) == BOTH_THROUGHPUTS)
		add_window(totals, row);
	else if (row->stated)
		add_stated(totals, row->stated);
}

void bus_totals_add_up(struct bus_input *input)
{
	vec_for_each(probe, &input->probes)
		(*probe)->totals = (struct bus_totals){};
	bus_input_run(input, false, add_row, NULL);
}

bool probe_is_shown(const struct bus_probe *probe)
{
	return !probe->left_out && (probe->expected || probe->progress.seen ||
				    probe->progress.unread);
}

bool probe_has_bytes(const struct bus_probe *probe)
{
	return probe->totals.records[CST_BUS_TRANSACTION] &&
	       !(probe->totals.transaction_unknown >> CST_ATTRIBUTE_BYTECOUNT &
		 1);
}

uint64_t probe_windows(const struct bus_probe *probe)
{
	return probe->totals.windows ?: probe->totals.uncounted;
}

const struct column *probe_columns(const struct bus_probe *probe)
{
	static const struct column none;

	if (!probe->totals.windows)
		return probe->totals.uncounted ? columns_of(CST_BUS_TRACER) :
						 &none;
	return columns_of(probe->totals.sum.type);
}

void probe_total(const struct bus_input *input, const struct bus_probe *probe,
		 const struct column *column, struct cell *cell)
{
	const struct bus_totals *totals = &probe->totals;
	struct bus_row row = { .probe = (struct bus_probe *)probe,
			       .record = &totals->sum };
	double means[NR_METRICS];
	unsigned int i;

	for (i = 0; i < NR_METRICS; i++)
		means[i] = totals->nr_stated[i] ?
				   totals->stated_sums[i] /
					   (double)totals->nr_stated[i] :
				   NAN;
	if (!totals->windows)
		row.stated = means;
	column_cell(column, input, &row, totals->windows, cell);
}

double probe_wait_ns(const struct bus_probe *probe, const struct column *column,
		     const struct cell *cell)
{
	if (!column->unit || strcmp(column->unit, UNIT_CYCLES) != 0 ||
	    !cell->is_number || !probe->info.clock_hz)
		return NAN;
	return strtod(cell->text, NULL) * 1e9 / (double)probe->info.clock_hz;
}

struct ddr_sum bus_ddr_sum(const struct bus_input *input)
{
	struct ddr_sum sum = {};

	vec_for_each(item, &input->probes) {
		const struct bus_probe *probe = *item;
		const struct bus_totals *totals = &probe->totals;

		if (!probe->is_ddr || !probe_is_shown(probe))
			continue;
		if (!totals->windows || totals->sum.type == CST_BUS_LATENCY)
			return (struct ddr_sum){};
		sum.probes++;
		/* CP Tracer 1 has its bytes in the same place. */
		sum.bytes += totals->sum.values[CST_THROUGHPUT_BYTES];
		sum.mb_per_s +=
			cst_bus_metric(&totals->sum, CST_METRIC_BYTES_PER_S,
				       totals->windows *
					       probe->info.window_cycles,
				       probe->info.clock_hz) /
			1e6;
	}
	return sum.probes > 1 ? sum : (struct ddr_sum){};
}

char *probe_subject(const struct bus_probe *probe)
{
	static const char *const accesses[] = { "", " of reads", " of writes",
						" of reads and writes" };
	const struct cst_probe_info *info = &probe->info;
	const char *measure = info->measure <= CST_MEASURE_TRANSACTIONS ?
				      measure_names[info->measure] :
				      "messages";

	if (info->kind == CST_KIND_CPT1_TRACER)
		measure = probe_windows(probe) ? "statistics" : "events";
	return format("%s%s", measure,
		      accesses[info->access % ARRAY_SIZE(accesses)]);
}

double probe_share_seen(const struct bus_input *input,
			const struct bus_probe *probe)
{
	double seen = (double)probe->progress.windows;

	if (!input->polled || !probe->info.clock_hz || !probe->totals.windows)
		return NAN;
	return seen / (seen + (double)probe->progress.missed);
}

static void put_probe(json_object *object, const struct bus_input *input,
		      const struct bus_probe *probe)
{
	const struct bus_totals *totals = &probe->totals;
	const struct cst_probe_info *info = &probe->info;
	char *key, *subject = probe_subject(probe);
	const struct column *column;
	unsigned int type;
	struct cell cell;

	put_text(object, "name", info->name);
	put_text(object, "subject", subject);
	put_number(object, "windows", probe_windows(probe));
	if (probe_has_bytes(probe))
		put_number(object, "bytes", totals->transaction_bytes);
	else
		put_text(object, "bytes", NULL);
	for (column = probe_columns(probe); column->name; column++) {
		probe_total(input, probe, column, &cell);
		put_cell(object, column->name, &cell);
		if (isnan(probe_wait_ns(probe, column, &cell)))
			continue;
		key = format("%s_ns", column->name);
		put_real(object, key, probe_wait_ns(probe, column, &cell));
		release(key);
	}
	put_real(object, "peak_mb_per_s", totals->peak_bytes_per_s / 1e6 ?: NAN);
	put_real(object, "share_seen", probe_share_seen(input, probe));
	put_real(object, "window_cycles", (double)info->window_cycles ?: NAN);
	put_real(object, "clock_hz", (double)info->clock_hz ?: NAN);
	object = put_object(object, "records");
	for (type = 0; type < NR_RECORD_TYPES; type++)
		if (totals->records[type])
			put_number(object, record_name(type),
				   totals->records[type]);
	release(subject);
}

static void append_caveat(const char *text, void *array)
{
	append_text(array, text);
}

json_object *bus_totals_to_json(const struct bus_input *input)
{
	json_object *root = new_object();
	json_object *sum, *probes = put_array(root, "probes");
	struct ddr_sum ddr = bus_ddr_sum(input);

	vec_for_each(probe, &input->probes)
		if (probe_is_shown(*probe))
			put_probe(append_object(probes), input, *probe);
	if (ddr.probes) {
		sum = put_object(root, DDR_PROBES);
		put_number(sum, "probes", ddr.probes);
		put_number(sum, "bytes", ddr.bytes);
		put_real(sum, "mb_per_s", ddr.mb_per_s);
	}
	bus_caveats(input, append_caveat, put_array(root, "caveats"));
	losses_to_json(root, &input->losses);
	return root;
}
