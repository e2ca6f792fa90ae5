// SPDX-License-Identifier: MIT
#include "attributes.h"
#include "table.h"

/* clang-format off */
const struct column common_columns[] = {
	{ "time", FROM_TIME, 0,
	  "when the window ended or the transaction happened: seconds from the start, or ticks if their rate is unknown" },
	{ "probe", FROM_PROBE, 0, "its name" },
	{ "record", FROM_TYPE, 0, "what the row is" },
	{ "window", FROM_WINDOW, 0, "polled: its number; a skipped one was missed" },
	{ "timestamp", FROM_TIMESTAMP, 0, "traced: the counter's ticks" },
	{ "after_gap", FROM_GAP, 0, "1 if something is missing before the row" },
	{},
};

#define BANDWIDTH { "mb_per_s", FROM_MEGA_METRIC, CST_METRIC_BYTES_PER_S,      \
	"bandwidth, in 10^6 bytes a second. A window of N may last N + 1 cycles; cst cannot tell, and divides by N", \
	"Bandwidth (MB/s)", "Bandwidth", "MB/s", "MB/s" }
#define SIZE { "average_bytes", FROM_METRIC, CST_METRIC_AVERAGE_BYTES,         \
	"bytes in the average transaction", "Average access size (bytes)", \
	"Average size", "bytes", "avg bytes" }
#define LATENCY { "average_wait", FROM_METRIC, CST_METRIC_AVERAGE_WAIT_CYCLES, \
	"cycles that the average transaction waited", "Average latency (cycles)", \
	"Average wait", UNIT_CYCLES, "avg wait" }

static const struct column throughput[] = {
	{ "bytes", FROM_COUNT, CST_THROUGHPUT_BYTES, "bytes that passed the filters",
	  NULL, "Traffic", "bytes", "bytes" },
	BANDWIDTH,
	{ "matched", FROM_COUNT, CST_THROUGHPUT_MATCHED,
	  "transactions that passed them", "Matched transactions in a window",
	  "Transactions", "that passed the filters", "transactions" },
	SIZE, {},
};

static const struct column latency[] = {
	{ "tracked", FROM_COUNT, CST_LATENCY_TRACKED,
	  "all transactions that the probe saw", "Tracked transactions in a window",
	  "Transactions", "of any kind" },
	{ "matched", FROM_COUNT, CST_LATENCY_MATCHED,
	  "those that passed the filters", "Matched transactions in a window",
	  "Of those", "passed the filters", "transactions" },
	{ "max_wait", FROM_COUNT, CST_LATENCY_MAX_WAIT,
	  "the longest wait, presumably in cycles", "Longest wait (cycles)",
	  "Longest wait", UNIT_CYCLES, "longest wait" },
	{ "total_wait", FROM_COUNT, CST_LATENCY_TOTAL_WAIT,
	  "the sum of the waits", "Total wait in a window (cycles)",
	  "Sum of the waits", UNIT_CYCLES },
	{ "credit_wait", FROM_COUNT, CST_LATENCY_CREDIT_WAIT,
	  "the wait for credit, on buses that have it", "Credit wait in a window (cycles)",
	  "Wait for credit", UNIT_CYCLES },
	LATENCY, {},
};

static const struct column tracer[] = {
	{ "bytes", FROM_COUNT, CST_TRACER_BYTES, "bytes of the chosen initiators",
	  NULL, "Traffic", "bytes of the chosen initiators", "bytes" },
	{ "versus_bytes", FROM_COUNT, CST_TRACER_VERSUS_BYTES,
	  "bytes of all initiators, or of those in --versus",
	  NULL, "Second counter", "bytes of all initiators, or of --versus" },
	{ "wait", FROM_COUNT, CST_TRACER_WAIT, "cycles that all requests waited to be accepted",
	  NULL, "Sum of the waits", UNIT_CYCLES },
	{ "grants", FROM_COUNT, CST_TRACER_GRANTS, "all transactions",
	  NULL, "Transactions", "of all initiators", "transactions" },
	BANDWIDTH,
	{ "versus_mb_per_s", FROM_MEGA_METRIC, CST_METRIC_VERSUS_BYTES_PER_S,
	  "the same of versus_bytes", "Bandwidth of the second counter (MB/s)",
	  "Second bandwidth", "MB/s", "second MB/s" },
	SIZE,
	{ "utilization", FROM_MEGA_METRIC, CST_METRIC_TRANSACTIONS_PER_S,
	  "10^6 transactions a second", "Utilization (million transactions/s)",
	  "Utilization", "million transactions a second" },
	{ "contention_percent", FROM_METRIC, CST_METRIC_CONTENTION_PERCENT,
	  "of the cycles, those spent waiting", "Contention (%)",
	  "Contention", "% of the cycles", "contention %" },
	LATENCY,
	{ "throughput_percent", FROM_METRIC, CST_METRIC_THROUGHPUT_PERCENT,
	  "bytes as a share of versus_bytes", "Share of the throughput (%)",
	  "Share", "% of the second counter" },
	{},
};

static const struct column new_request[] = {
	{ "master", FROM_COUNT, CST_VALUE_MASTER, "its master's ID" },
	{ "initiator", FROM_INITIATOR, CST_VALUE_MASTER, "and name" },
	{ "transaction", FROM_COUNT, CST_VALUE_TRANSACTION, "its transaction ID" },
	{ "dir", FROM_COUNT, CST_VALUE_DIR, "its direction bit" },
	{ "address", FROM_HEX, CST_VALUE_ADDRESS_SLICE, "ten bits of its address; see --address-slice" },
	{},
};

static const struct column last_read[] = {
	{ "master", FROM_COUNT, CST_VALUE_MASTER, "its master's ID" },
	{ "initiator", FROM_INITIATOR, CST_VALUE_MASTER, "and name" },
	{ "transaction", FROM_COUNT, CST_VALUE_TRANSACTION, "its transaction ID" },
	{},
};
static const struct column last_write[] = { {} };

static const struct column access_status[] = {
	{ "masters", FROM_MASTERS, CST_VALUE_MASTERS_LOW, "a bit for each master that touched the slave" },
	{},
};

static const struct column raw[] = {
	{ "words", FROM_WORDS, 0, "a message that the layout does not explain" },
	{},
};

/* The attributes follow these two. */
static struct column transaction[2 + CST_NR_VALUES] = {
	{ "address", FROM_HEX, CST_VALUE_ADDRESS, "its address, as the probe sees it" },
	{ "initiator", FROM_INITIATOR, CST_ATTRIBUTE_ROUTEID, "the name of its route ID" },
};
/* clang-format on */

static const struct {
	const char *name;
	const struct column *columns;
} types[NR_RECORD_TYPES] = {
	[CST_BUS_THROUGHPUT] = { "throughput", throughput },
	[CST_BUS_LATENCY] = { "latency", latency },
	[CST_BUS_TRANSACTION] = { "transaction", transaction },
	[CST_BUS_TRACER] = { "statistics", tracer },
	[CST_BUS_NEW_REQUEST] = { "new-request", new_request },
	[CST_BUS_LAST_READ] = { "last-read", last_read },
	[CST_BUS_LAST_WRITE] = { "last-write", last_write },
	[CST_BUS_ACCESS_STATUS] = { "access-status", access_status },
	[CST_BUS_RAW] = { "raw", raw },
};

const char *record_name(enum cst_bus_record_type type)
{
	return types[type].name;
}

const struct column *columns_of(enum cst_bus_record_type type)
{
	unsigned int i;

	for (i = 0; type == CST_BUS_TRANSACTION && cst_attribute_name(i); i++)
		transaction[2 + i] = (struct column){
			cst_attribute_name(i),
			FROM_ATTRIBUTE,
			i,
			attribute_of(i)->meaning,
			i == CST_ATTRIBUTE_BYTECOUNT ? "Bytes in a transaction" :
						       NULL,
		};
	return types[type].columns;
}
