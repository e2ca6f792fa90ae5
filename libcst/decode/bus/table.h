/* SPDX-License-Identifier: MIT */
/* The columns of bus records, the same in every report and export. */
#ifndef CST_BUS_TABLE_H
#define CST_BUS_TABLE_H

#include "input.h"

/* The unit of waits, which are also shown as times. */
#define UNIT_CYCLES "cycles"

enum column_source {
	/* @index is that of one of the record's values, */
	FROM_COUNT,
	FROM_HEX,
	FROM_ATTRIBUTE,
	FROM_INITIATOR,
	FROM_MASTERS,
	/* or an enum cst_metric, */
	FROM_METRIC,
	FROM_MEGA_METRIC,
	/* or unused. */
	FROM_WORDS,
	FROM_TIME,
	FROM_PROBE,
	FROM_TYPE,
	FROM_WINDOW,
	FROM_TIMESTAMP,
	FROM_GAP,
};

struct column {
	const char *name;
	enum column_source source;
	unsigned int index;
	const char *meaning;
	/* The title of its graph, or NULL if it has none. */
	const char *graph;
	/* For a total in words: its label and its unit, and a short heading if a table has it. */
	const char *label;
	const char *unit;
	const char *heading;
};

struct cell {
	/* Empty if the row has nothing here. */
	char text[128];
	bool is_number;
	/* For a metric, which a narrow table rounds. */
	bool is_real;
	double real;
};

/* The columns of an input, by name, and what fills each in a row of each type. */
struct table_column {
	const char *name;
	const struct column *by_type[NR_RECORD_TYPES];
};

struct table {
	struct table_column *items;
	size_t count;
	size_t room;
};

const char *record_name(enum cst_bus_record_type type);
/* These two lists end in a column without a name. */
const struct column *columns_of(enum cst_bus_record_type type);
extern const struct column common_columns[];

/* @row's record holds the counts of that many @windows. */
void column_cell(const struct column *column, const struct bus_input *input,
		 const struct bus_row *row, uint64_t windows, struct cell *cell);
void put_cell(json_object *object, const char *key, const struct cell *cell);

/* For the types of record that the totals of @input have. Free its items. */
void table_build(struct table *table, const struct bus_input *input);

#endif /* CST_BUS_TABLE_H */
