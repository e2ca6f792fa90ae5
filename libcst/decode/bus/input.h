/* SPDX-License-Identifier: MIT */
/* Bus records from any input, in one pass that keeps none of them. */
#ifndef CST_BUS_INPUT_H
#define CST_BUS_INPUT_H

#include "board.h"
#include "capture.h"
#include "layout-file.h"

#define NR_RECORD_TYPES (CST_BUS_RAW + 1)
#define NR_SPACINGS	63
#define NR_METRICS	(CST_METRIC_THROUGHPUT_PERCENT + 1)
#define NO_MEASURE	UINT32_MAX

/* By enum cst_measure, and ended by NULL. */
extern const char *const measure_names[];

/* What the user says of an input that does not describe itself. */
struct bus_hints {
	const char *board;
	const char *layout;
	const char *dcm;
	const char *like;
	bool has_measure;
	enum cst_measure measure;
	uint64_t window_cycles;
	uint64_t window_us;
	uint64_t clock_hz;
	uint64_t timestamp_hz;
	bool from_port;
	bool suppress_zeros;
	/* Only these probes, or NULL for all. */
	const char *probes;
};

/* Filled in by bus_totals_add_up(). */
struct bus_totals {
	uint64_t records[NR_RECORD_TYPES];
	/* Of windows: the sums of the counts, but the greatest of the waits. */
	struct cst_bus_record sum;
	uint64_t windows;
	uint64_t unchecked;
	uint64_t saturated;
	double peak_bytes_per_s;
	uint64_t transaction_bytes;
	/* The values that some transaction has, and those that some lacks. */
	uint32_t transaction_known;
	uint32_t transaction_unknown;
	/* Of windows that have only metrics: how many, and of each metric the sum and the number. */
	uint64_t uncounted;
	double stated_sums[NR_METRICS];
	uint64_t nr_stated[NR_METRICS];
	/* The first few times from one window's end to the next, in seconds. */
	double spacings[NR_SPACINGS];
	unsigned int nr_spacings;
	double last_window_time;
};

/* Where a pass over the input stands with one probe. */
struct bus_progress {
	bool seen;
	bool after_gap;
	double time;
	uint64_t next_window;
	uint64_t windows;
	uint64_t missed;
	uint64_t unfamiliar;
	/* Rows of a CSV file that are of no kind that cst knows. */
	uint64_t unread;
	double first_missed;
	double last_missed;
	/* One more than the index of a loss whose end is still to come, or 0. */
	size_t open_loss;
	size_t gaps_seen;
};

struct bus_probe {
	struct cst_probe_info info;
	unsigned int divider;
	/* Whether it is known to have been on, if it sent nothing. */
	bool expected;
	bool unlatched;
	/* One of those that the board calls "ddr". */
	bool is_ddr;
	/* The user has asked for others. */
	bool left_out;
	/* It was polled without a clock rate, so equal windows count as one. */
	bool changes_only;
	struct bus_progress progress;
	struct bus_totals totals;
};

struct bus_row {
	struct bus_probe *probe;
	const struct cst_bus_record *record;
	/* NULL unless it was polled. */
	const struct cst_record_sample *sample;
	/* In seconds if the input's @ticks_per_s is known, else in ticks. */
	double time;
	bool after_gap;
	/* By enum cst_metric, what the input itself says, or NaN; or NULL. */
	const double *stated;
};

/* In the unit of a row's time. */
struct bus_span {
	double from;
	double to;
};

struct bus_input;
typedef void bus_row_fn(const struct bus_input *input,
			const struct bus_row *row, void *context);

struct bus_input {
	const char *path;
	struct bus_hints hints;
	enum cst_kind kind;
	DECLARE_VEC(struct bus_probe *) probes;
	struct initiators initiators;
	struct layout layout;
	double ticks_per_s;
	uint64_t origin;
	unsigned int decoder_flags;
	bool polled;
	bool has_origin;
	/* With @has_spans, only rows that touch these are passed on. They are in order, and apart. */
	bool has_spans;
	DECLARE_VEC(struct bus_span) spans;
	/* Complete after a pass. */
	struct losses losses;

	/* One of the readers; it calls bus_input_take() for each record. */
	int (*read)(struct bus_input *input);
	struct capture *capture;
	struct mapped file;
	char delimiter;
	/* What a sink delivered, if the input has that. */
	const struct buffer *buffer;
	struct buffer dump;

	/* During a pass. */
	bus_row_fn *fn;
	void *context;
	bool suppressing;
	size_t gaps;
	/* For the next row. */
	const double *stated;
};

static inline bool is_window(enum cst_bus_record_type type)
{
	return type == CST_BUS_THROUGHPUT || type == CST_BUS_LATENCY ||
	       type == CST_BUS_TRACER;
}

/* 0 if that is not known. */
static inline double probe_window_s(const struct bus_probe *probe)
{
	return probe->info.clock_hz ?
		       probe->info.window_cycles / (double)probe->info.clock_hz :
		       0;
}

/* @path is a .cst, TI's CSV or a raw dump. Returns NULL after saying why. */
struct bus_input *bus_input_open(const char *path,
				 const struct bus_hints *hints);
void bus_input_free(struct bus_input *input);

/* Passes on every row in order. It cannot fail once the input has opened. */
int bus_input_run(struct bus_input *input, bool suppress_zeros, bus_row_fn *fn,
		  void *context);

/* For the readers. */
struct bus_probe *bus_input_add_probe(struct bus_input *input,
				      const struct cst_probe_info *info);
/* Adds those of @board, or with NULL does nothing. */
void bus_input_add_board(struct bus_input *input, const struct board *board);
void bus_input_take(struct bus_input *input, const struct cst_bus_record *record,
		    const struct cst_record_sample *sample);
struct cst_bus_decoder *bus_input_decoder(struct bus_input *input);
int bus_input_decode_buffer(struct bus_input *input);

/* capture.c */
int bus_capture_open(struct bus_input *input, const char *path);
/* Adds what was learnt on this machine, if the probes are its own. */
int bus_input_add_learnt(struct bus_input *input);
void bus_probe_to_json(json_object *object, const struct cst_probe_info *info,
		       unsigned int divider);

/* dump.c */
int bus_dump_open(struct bus_input *input);

/* bus-ti-csv.c */
int ti_csv_open(struct bus_input *input);

#endif /* CST_BUS_INPUT_H */
