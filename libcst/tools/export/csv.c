// SPDX-License-Identifier: MIT
/* One row for each record of a bus or for each function, and then one for each loss. */
#include <csv.h>

#include "table.h"
#include "export.h"
#include "output.h"
#include "profile.h"

struct sheet {
	struct table table;
	FILE *out;
};

/* A spreadsheet would run text that begins like a formula. */
static void write_text(FILE *out, const char *text)
{
	char *safe = format("%s%s",
			    *text && strchr("=+-@", text[strspn(text, " ")]) ?
				    "'" :
				    "",
			    text);

	if (*safe)
		csv_fwrite(out, safe, strlen(safe));
	free(safe);
}

static void write_row(const struct bus_input *input, const struct bus_row *row,
		      void *context)
{
	const struct sheet *sheet = context;
	struct cell cell;

	vec_for_each(column, &sheet->table) {
		column_cell(column->by_type[row->record->type], input, row, 1,
			    &cell);
		if (cell.is_number)
			fputs(cell.text, sheet->out);
		else
			write_text(sheet->out, cell.text);
		fputc(',', sheet->out);
	}
	fputc('\n', sheet->out);
}

static void write_loss(const struct sheet *sheet, const struct loss *loss)
{
	char *message = loss_describe(loss);

	vec_for_each(column, &sheet->table) {
		if (!strcmp(column->name, "record"))
			write_text(sheet->out, "loss");
		else if (!strcmp(column->name, "probe") && loss->probe)
			write_text(sheet->out, loss->probe);
		fputc(',', sheet->out);
	}
	write_text(sheet->out, message);
	fputc('\n', sheet->out);
	free(message);
}

static int write_bus(struct bus_input *input, const char *path)
{
	struct output output;
	struct sheet sheet;

	if (output_open(&output, path))
		return -1;
	sheet.out = output.file;
	table_build(&sheet.table, input);
	vec_for_each(column, &sheet.table)
		fprintf(sheet.out, "%s,", column->name);
	fputs("loss\n", sheet.out);
	bus_input_run(input, input->hints.suppress_zeros, write_row, &sheet);
	vec_for_each(loss, &input->losses)
		write_loss(&sheet, loss);
	free(sheet.table.items);
	return output_close(&output);
}

static void write_function(FILE *out, const struct flow *flow,
			   const struct row *row)
{
	write_text(out, row->name);
	fputc(',', out);
	write_text(out, row->image->path);
	fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, row->calls,
		row->own.instructions, row->total.instructions);
	if (flow->clock.unit == UNIT_INSTRUCTIONS) {
		fputs(",\n", out);
		return;
	}
	fprintf(out, ",%" PRIu64 ",%" PRIu64 ",,%" PRIu64 ",%" PRIu64,
		row->own.time, row->total.time, cost_elapsed(&row->total),
		cost_resolution(&row->total));
	if (flow->knows_off)
		fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64,
			row->total.untraced, row->total.off, row->total.held);
	fputc('\n', out);
}

/* In the column "loss". */
static void write_remark(FILE *out, const struct flow *flow, const char *text)
{
	bool timed = flow->clock.unit != UNIT_INSTRUCTIONS;

	fputs(timed ? ",,,,,,," : ",,,,,", out);
	write_text(out, text);
	fprintf(out, "%s%s\n", timed ? ",," : "", flow->knows_off ? ",,," : "");
}

static int write_functions(const struct export_job *export,
			   const struct profile *profile)
{
	const struct flow *flow = &export->flow;
	const char *unit = unit_name(flow->clock.unit);
	struct output output;
	char *message;

	if (output_open(&output, export->path))
		return -1;
	fputs("function,image,calls,instructions,total_instructions,",
	      output.file);
	if (flow->clock.unit == UNIT_INSTRUCTIONS)
		fputs("loss", output.file);
	else
		fprintf(output.file,
			"time_%s,total_time_%s,loss,elapsed_%s,resolution_%s",
			unit, unit, unit, unit);
	fputs(flow->knows_off ? ",untraced_ns,off_cpu_ns,held_ns\n" : "\n",
	      output.file);
	vec_for_each(row, &profile->rows)
		write_function(output.file, flow, row);
	if (flow->capture->partial)
		write_remark(output.file, flow, flow->capture->partial);
	vec_for_each(loss, &flow->capture->losses) {
		message = loss_describe(loss);
		write_remark(output.file, flow, message);
		free(message);
	}
	return output_close(&output);
}

int export_csv(struct export_job *export)
{
	struct profile profile = { .most_paths = PROFILE_MOST_PATHS };
	int ret;

	if (export->bus)
		return write_bus(export->bus, export->path);
	ret = export_decode(export, &profile_observer, &profile);
	profile_finish(&profile);
	ret = ret ?: write_functions(export, &profile);
	profile_release(&profile);
	return ret;
}
