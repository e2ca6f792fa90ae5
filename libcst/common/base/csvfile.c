// SPDX-License-Identifier: MIT
#include <csv.h>

#include "csvfile.h"

#define MAX_ROW_BYTES 65536

struct reader {
	struct csv_row row;
	bool has_text;
	/* On which the last row ended. */
	unsigned int last_line;
	size_t row_bytes;
	csv_row_fn *fn;
	void *context;
	int ret;
};

static void take_cell(void *text, size_t bytes, void *context)
{
	struct reader *reader = context;
	char *raw = owned(strndup(text ?: "", bytes));
	char *cell = copy_text(trim(raw));

	release(raw);
	reader->has_text |= *cell;
	*vec_push(&reader->row.cells) = cell;
}

static void end_row(int terminator, void *context)
{
	struct reader *reader = context;

	if (reader->has_text && !reader->ret)
		reader->ret = reader->fn(&reader->row, reader->context);
	vec_for_each(cell, &reader->row.cells)
		release(*cell);
	reader->row.cells.count = 0;
	reader->has_text = false;
	reader->row_bytes = 0;
	reader->last_line = reader->row.line;
}

static void free_parser(struct csv_parser *parser)
{
	csv_free(parser);
	free(parser);
}

DEFINE_DROP(free_parser)

static struct csv_parser *new_parser(void)
{
	struct csv_parser *parser = must(malloc(sizeof(*parser)));

	csv_init(parser, CSV_APPEND_NULL);
	return owned_by(free_parser, parser);
}

int csv_read(const char *path, const struct mapped *file, char delimiter,
	     csv_row_fn *fn, void *context)
{
	struct reader reader = { .row.path = path, .fn = fn, .context = context };
	const uint8_t *next, *at = file->data, *end = at + file->bytes;
	struct csv_parser *parser = new_parser();

	at += mark_bytes(at, file->bytes);
	csv_set_delim(parser, delimiter);
	/* Line by line, for the sake of the messages. */
	for (; at < end && !reader.ret; at = next) {
		next = memchr(at, '\n', end - at);
		next = next ? next + 1 : end;
		reader.row.line++;
		reader.row_bytes += next - at;
		if (reader.row_bytes > MAX_ROW_BYTES)
			reader.ret = csv_fail(
				&reader.row,
				"the limit for a row is %d bytes; is a quotation mark left open?",
				MAX_ROW_BYTES);
		else if (csv_parse(parser, at, next - at, take_cell, end_row,
				   &reader) != (size_t)(next - at))
			reader.ret = csv_fail(&reader.row, "%s",
					      csv_strerror(csv_error(parser)));
	}
	/* Strict only now: a stray quote inside a cell is just text. */
	csv_set_opts(parser, CSV_APPEND_NULL | CSV_STRICT | CSV_STRICT_FINI);
	if (csv_fini(parser, take_cell, end_row, &reader) && !reader.ret) {
		reader.row.line = reader.last_line + 1;
		reader.ret = csv_fail(
			&reader.row,
			"a quotation mark is never closed; the file may be cut short");
	}
	vec_for_each(cell, &reader.row.cells)
		release(*cell);
	release_by(free_parser, parser);
	release(reader.row.cells.items);
	return reader.ret;
}

const char *csv_cell(const struct csv_row *row, int column)
{
	return column >= 0 && (size_t)column < row->cells.count ?
		       row->cells.items[column] :
		       "";
}
