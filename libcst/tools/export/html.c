// SPDX-License-Identifier: MIT
/*
 * One page that needs nothing else. Its data is a line of JSON, a line of numbers for each span of
 * the timeline, and a line of tab-separated cells for each row of a bus. All that is deflated and
 * in base64, so no text from a capture is ever markup.
 */
#include <resolv.h>
#define ZLIB_CONST
#include <zlib.h>

#include "table.h"
#include "totals.h"
#include "export.h"
#include "output.h"
#include "embed.h"
#include "html-trace.h"

EMBED(page_html, "libcst/tools/export/page/page.html");
EMBED(page_css, "libcst/tools/export/page/page.css");
EMBED(page_js, PAGE_SCRIPT);

/* A multiple of three, so that only the last block has padding. */
#define BLOCK_BYTES (3 << 10)

struct page {
	struct table table;
	FILE *out;
	z_stream zlib;
	uint8_t block[BLOCK_BYTES];
	struct bytes line;
};

static void write_block(struct page *page)
{
	char text[BLOCK_BYTES / 3 * 4 + 1];

	b64_ntop(page->block, BLOCK_BYTES - page->zlib.avail_out, text,
		 sizeof(text));
	fprintf(page->out, "%s\n", text);
	page->zlib.next_out = page->block;
	page->zlib.avail_out = BLOCK_BYTES;
}

static void pack(struct page *page, const void *data, size_t bytes, int flush)
{
	int status;

	page->zlib.next_in = data;
	page->zlib.avail_in = bytes;
	do {
		status = deflate(&page->zlib, flush);
		if (!page->zlib.avail_out || status == Z_STREAM_END)
			write_block(page);
	} while (flush == Z_FINISH ? status == Z_OK : page->zlib.avail_in);
}

static void pack_row(const struct bus_input *input, const struct bus_row *row,
		     void *context)
{
	struct page *page = context;
	struct cell cell;

	page->line.count = 0;
	vec_for_each(column, &page->table) {
		column_cell(column->by_type[row->record->type], input, row, 1,
			    &cell);
		bytes_append(&page->line, cell.text, strlen(cell.text));
		bytes_append(&page->line,
			     column == vec_last(&page->table) ? "\n" : "\t", 1);
	}
	pack(page, page->line.items, page->line.count, Z_NO_FLUSH);
}

static json_object *describe_bus(const struct page *page,
				 const struct bus_input *input)
{
	json_object *object, *root = bus_totals_to_json(input),
			     *columns = put_array(root, "columns");
	const struct column *const *about;

	put_bool(root, "in_seconds", input->ticks_per_s > 0);
	vec_for_each(column, &page->table) {
		about = column->by_type;
		while (!*about)
			about++;
		object = append_object(columns);
		put_text(object, "name", column->name);
		put_text(object, "meaning", (*about)->meaning);
		put_text(object, "graph", (*about)->graph);
		put_text(object, "label", (*about)->label);
		put_text(object, "unit", (*about)->unit);
	}
	return root;
}

static void pack_data(struct page *page, const struct export_job *export,
		      struct page_trace *trace)
{
	const struct capture *capture = export->flow.capture;
	json_object *root = must(json_object_new_object());
	struct bus_input *bus = export->bus;
	const char *text;

	if (capture) {
		put_text(root, "title", basename(capture->path));
		put_root(root, "trace",
			 page_trace_to_json(trace, &export->flow));
	}
	if (bus) {
		put_text(root, "title", basename(bus->path));
		table_build(&page->table, bus);
		put_root(root, "bus", describe_bus(page, bus));
	}
	text = json_whole_text(root, JSON_C_TO_STRING_PLAIN);
	pack(page, text, strlen(text), Z_NO_FLUSH);
	pack(page, "\n", 1, Z_NO_FLUSH);
	json_object_put(root);
	vec_for_each(span, &trace->timeline.spans) {
		page->line.count = 0;
		page_trace_add_span(trace, span, &page->line);
		pack(page, page->line.items, page->line.count, Z_NO_FLUSH);
	}
	if (bus)
		bus_input_run(bus, bus->hints.suppress_zeros, pack_row, page);
	pack(page, NULL, 0, Z_FINISH);
}

static int write_page(const struct export_job *export, struct page_trace *trace)
{
	struct page page = { .zlib.avail_out = BLOCK_BYTES };
	struct output output;

	if (output_open(&output, export->path))
		return -1;
	if (deflateInit(&page.zlib, Z_BEST_SPEED) != Z_OK)
		must(NULL);
	page.out = output.file;
	page.zlib.next_out = page.block;
	fprintf(page.out,
		"%s<style>\n%s</style>\n<script type=\"text/plain\" id=\"data\">\n",
		page_html, page_css);
	pack_data(&page, export, trace);
	fprintf(page.out, "</script>\n<script type=\"module\">\n%s</script>\n",
		page_js);
	deflateEnd(&page.zlib);
	free(page.line.items);
	free(page.table.items);
	return output_close(&output);
}

int export_html(struct export_job *export)
{
	struct page_trace trace = {};
	int ret = export->flow.capture ? page_trace_decode(&trace, export) : 0;

	ret = ret ?: write_page(export, &trace);
	page_trace_release(&trace);
	return ret;
}
