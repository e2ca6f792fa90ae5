// SPDX-License-Identifier: MIT
/* Records of polled samples, and rates in real units. */
#include <math.h>

#include <cst_bus.h>

void cst_bus_record_of_sample(struct cst_bus_record *record,
			      const struct cst_record_sample *sample,
			      const struct cst_probe_info *info)
{
	unsigned int i, last = CST_THROUGHPUT_MATCHED;

	record->type = CST_BUS_THROUGHPUT;
	if (info->kind == CST_KIND_CPT1_TRACER) {
		record->type = CST_BUS_TRACER;
		last = CST_TRACER_GRANTS;
	} else if (info->measure == CST_MEASURE_LATENCY) {
		record->type = CST_BUS_LATENCY;
		last = CST_LATENCY_CREDIT_WAIT;
	}
	record->probe = info->index;
	record->trace_id = 0;
	record->id = info->id;
	record->time = sample->end_ns;
	record->offset = 0;
	record->withheld = 0;
	record->known = (2U << last) - 1;
	for (i = 0; i < CST_NR_VALUES; i++)
		record->values[i] = i <= last ? sample->counts[i] : 0;
}

/* The counts by their meaning; NaN for those that the record lacks. */
struct counts {
	double bytes;
	double versus_bytes;
	/* The bytes and the waits of these @transactions. */
	double transactions;
	double their_bytes;
	double wait;
};

static double value(const struct cst_bus_record *record, unsigned int index)
{
	return record->known >> index & 1 ? (double)record->values[index] : NAN;
}

static struct counts counts_of(const struct cst_bus_record *record)
{
	struct counts counts = { NAN, NAN, NAN, NAN, NAN };

	if (record->type == CST_BUS_THROUGHPUT) {
		counts.bytes = value(record, CST_THROUGHPUT_BYTES);
		counts.their_bytes = counts.bytes;
		counts.transactions = value(record, CST_THROUGHPUT_MATCHED);
	} else if (record->type == CST_BUS_LATENCY) {
		counts.transactions = value(record, CST_LATENCY_MATCHED);
		counts.wait = value(record, CST_LATENCY_TOTAL_WAIT);
	} else if (record->type == CST_BUS_TRACER) {
		counts.bytes = value(record, CST_TRACER_BYTES);
		counts.versus_bytes = value(record, CST_TRACER_VERSUS_BYTES);
		counts.their_bytes = counts.versus_bytes;
		counts.transactions = value(record, CST_TRACER_GRANTS);
		counts.wait = value(record, CST_TRACER_WAIT);
	}
	return counts;
}

static double ratio(double part, double whole)
{
	return whole == 0 && !isnan(part) ? 0 : part / whole;
}

double cst_bus_metric(const struct cst_bus_record *record,
		      enum cst_metric metric, uint64_t cycles, uint64_t clock_hz)
{
	double length = cycles ? (double)cycles : NAN;
	double hz = clock_hz ? (double)clock_hz : NAN;
	struct counts counts = counts_of(record);

	switch (metric) {
	case CST_METRIC_BYTES_PER_S:
		return counts.bytes * hz / length;
	case CST_METRIC_VERSUS_BYTES_PER_S:
		return counts.versus_bytes * hz / length;
	case CST_METRIC_TRANSACTIONS_PER_S:
		return counts.transactions * hz / length;
	case CST_METRIC_AVERAGE_BYTES:
		return ratio(counts.their_bytes, counts.transactions);
	case CST_METRIC_AVERAGE_WAIT_CYCLES:
		return ratio(counts.wait, counts.transactions);
	case CST_METRIC_CONTENTION_PERCENT:
		/* CP Tracer 2 adds up waits that overlap. */
		return record->type == CST_BUS_TRACER ?
			       100 * counts.wait / length :
			       NAN;
	case CST_METRIC_THROUGHPUT_PERCENT:
		return ratio(100 * counts.bytes, counts.versus_bytes);
	default:
		return NAN;
	}
}
