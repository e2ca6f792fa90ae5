/* SPDX-License-Identifier: MIT */
/* What a whole input says of each probe, and how far that can be trusted. */
#ifndef CST_BUS_TOTALS_H
#define CST_BUS_TOTALS_H

#include "table.h"

/* Fills in each probe's totals, and the input's losses. */
void bus_totals_add_up(struct bus_input *input);

/* Whether a window's count stands at its limit, and so may be too low. */
bool count_is_saturated(enum cst_bus_record_type type, unsigned int index,
			uint64_t count);

/* Whether a report has a place for the probe. */
bool probe_is_shown(const struct bus_probe *probe);
/* Such as "throughput of reads", for the caller to free. */
char *probe_subject(const struct bus_probe *probe);
/* Of the windows that passed, the share that is there; NaN if it is not known. */
double probe_share_seen(const struct bus_input *input,
			const struct bus_probe *probe);

/* Whether it has transactions, and the size of every one. */
bool probe_has_bytes(const struct bus_probe *probe);
/* Those that its totals are of. Windows that have only metrics count if there are no others. */
uint64_t probe_windows(const struct bus_probe *probe);
/* The columns of those windows, and the total of one of them. */
const struct column *probe_columns(const struct bus_probe *probe);
void probe_total(const struct bus_input *input, const struct bus_probe *probe,
		 const struct column *column, struct cell *cell);
/* NaN unless that total is a wait, and the clock is known. */
double probe_wait_ns(const struct bus_probe *probe, const struct column *column,
		     const struct cell *cell);

/* Zeroed unless the input has the throughput of several of the board's DDR probes. */
struct ddr_sum {
	unsigned int probes;
	uint64_t bytes;
	double mb_per_s;
};

struct ddr_sum bus_ddr_sum(const struct bus_input *input);

/* Passes on each kind of warning that a reader of the results needs, once. */
typedef void caveat_fn(const char *text, void *context);
void bus_caveats(const struct bus_input *input, caveat_fn *fn, void *context);

/* Notes the caveats. Fails, saying why, if the input has no usable result. */
int bus_totals_conclude(const struct bus_input *input);

/* The members "probes", "caveats" and "losses". */
json_object *bus_totals_to_json(const struct bus_input *input);

#endif /* CST_BUS_TOTALS_H */
