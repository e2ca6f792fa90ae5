/* SPDX-License-Identifier: MIT */
/* CSV files as spreadsheets save them, through libcsv. */
#ifndef CST_CSVFILE_H
#define CST_CSVFILE_H

#include "files.h"

struct csv_row {
	const char *path;
	/* Where it ends. */
	unsigned int line;
	DECLARE_VEC(char *) cells;
};

/* Returns 0 to go on, and anything else to stop. */
typedef int csv_row_fn(const struct csv_row *row, void *context);

/*
 * Passes on each row that is not empty, with its cells trimmed. Returns what
 * stopped it, or -1 after saying why the file is not CSV.
 */
int csv_read(const char *path, const struct mapped *file, char delimiter,
	     csv_row_fn *fn, void *context);

/* "" for a column that the row lacks, or that is negative. */
const char *csv_cell(const struct csv_row *row, int column);

#define csv_fail(row, fmt, ...) \
	fail("%s:%u: " fmt, (row)->path, (row)->line, ##__VA_ARGS__)

#endif /* CST_CSVFILE_H */
