// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "attributes.h"
#include "table.h"

#define OPCODES_PER_CLASS 8

PRINTF(3)
static void fill(struct cell *cell, bool is_number, const char *fmt, ...)
{
	va_list args;

	cell->is_number = is_number;
	va_start(args, fmt);
	vsnprintf(cell->text, sizeof(cell->text), fmt, args);
	va_end(args);
}

static void fill_metric(struct cell *cell, double value)
{
	cell->is_real = isfinite(value);
	cell->real = value;
	if (cell->is_real)
		fill(cell, true, "%.10g", value);
}

static void fill_words(struct cell *cell, const struct cst_bus_record *record)
{
	unsigned int i, length = 0;

	for (i = 0; record->known >> i & 1; i++)
		length += snprintf(cell->text + length,
				   sizeof(cell->text) - length, "%s0x%" PRIx64,
				   i ? " " : "", record->values[i]);
}

/* A bus has either a direction or an opcode, whose class implies one. */
static uint32_t values_given(const struct bus_probe *probe, uint32_t known)
{
	bool has_opcode = known >> CST_ATTRIBUTE_OPCODE & 1;

	return probe->info.bus_type == CST_BUS_VBUSMC && has_opcode ?
		       known | 1U << CST_ATTRIBUTE_DIR :
		       known;
}

static bool attribute_applies(const struct bus_row *row,
			      enum cst_attribute attribute, uint64_t *value)
{
	const struct cst_bus_record *record = row->record;
	uint64_t class =
		record->values[CST_ATTRIBUTE_OPCODE] / OPCODES_PER_CLASS;
	uint32_t bus = row->probe->info.bus_type;

	if (attribute == CST_ATTRIBUTE_OPCODE)
		return bus != CST_BUS_VBUSP && bus != CST_BUS_VBUSM;
	if (attribute != CST_ATTRIBUTE_DIR || bus != CST_BUS_VBUSMC)
		return true;
	*value = !class;
	return (record->known >> CST_ATTRIBUTE_OPCODE & 1) && class <= 1;
}

static void fill_value(struct cell *cell, const struct column *column,
		       const struct bus_input *input, const struct bus_row *row)
{
	const struct cst_bus_record *record = row->record;
	bool is_attribute = column->source == FROM_ATTRIBUTE;
	uint64_t value = record->values[column->index];
	const char *symbol;

	if (!((is_attribute ? values_given(row->probe, record->known) :
			      record->known) >>
		      column->index &
	      1) ||
	    (is_attribute && !attribute_applies(row, column->index, &value)))
		return;
	symbol = is_attribute ? attribute_symbol(column->index, value) : NULL;
	if (symbol)
		fill(cell, false, "%s", symbol);
	else if (column->source == FROM_INITIATOR)
		fill(cell, false, "%s",
		     initiator_name(&input->initiators, value, value) ?: "");
	else if (column->source == FROM_MASTERS)
		fill(cell, false, "0x%016" PRIx64 "%016" PRIx64,
		     record->values[column->index + 1], value);
	else if (column->source == FROM_HEX)
		fill(cell, false, "0x%" PRIx64, value);
	else
		fill(cell, true, "%" PRIu64, value);
}

/* TI's CSV has its metrics in the units of the columns. */
static double metric_of(const struct column *column, const struct bus_row *row,
			uint64_t windows)
{
	const struct cst_probe_info *info = &row->probe->info;
	double value = cst_bus_metric(row->record, column->index,
				      windows * info->window_cycles,
				      info->clock_hz);

	if (isnan(value) && row->stated)
		return row->stated[column->index];
	return column->source == FROM_METRIC ? value : value / 1e6;
}

void column_cell(const struct column *column, const struct bus_input *input,
		 const struct bus_row *row, uint64_t windows, struct cell *cell)
{
	const struct cst_probe_info *info = &row->probe->info;

	cell->text[0] = '\0';
	cell->is_number = false;
	cell->is_real = false;
	if (!column)
		return;
	switch (column->source) {
	case FROM_METRIC:
	case FROM_MEGA_METRIC:
		fill_metric(cell, metric_of(column, row, windows));
		break;
	case FROM_WORDS:
		fill_words(cell, row->record);
		break;
	case FROM_TIME:
		fill(cell, true, "%.*f", input->ticks_per_s ? 9 : 0, row->time);
		break;
	case FROM_PROBE:
		fill(cell, false, "%s", info->name);
		break;
	case FROM_TYPE:
		fill(cell, false, "%s", record_name(row->record->type));
		break;
	case FROM_WINDOW:
		fill(cell, true, "%llu", row->sample->window);
		break;
	case FROM_TIMESTAMP:
		fill(cell, true, "%" PRIu64, row->record->time);
		break;
	case FROM_GAP:
		fill(cell, true, "%d", row->after_gap);
		break;
	default:
		fill_value(cell, column, input, row);
	}
}

void put_cell(json_object *object, const char *key, const struct cell *cell)
{
	if (cell->is_number)
		put_digits(object, key, cell->text);
	else
		put_text(object, key, *cell->text ? cell->text : NULL);
}

static void add_columns(struct table *table, const struct column *column,
			unsigned int type, bool polled, uint32_t given)
{
	struct table_column *found;

	for (; column->name; column++) {
		if (column->source == (polled ? FROM_TIMESTAMP : FROM_WINDOW) ||
		    (column->source == FROM_ATTRIBUTE &&
		     !(given >> column->index & 1)))
			continue;
		found = NULL;
		vec_for_each(other, table)
			if (!strcmp(other->name, column->name))
				found = other;
		found = found ?: vec_push(table);
		found->name = column->name;
		found->by_type[type] = column;
	}
}

void table_build(struct table *table, const struct bus_input *input)
{
	unsigned int type;

	*table = (struct table){};
	for (type = 0; type < NR_RECORD_TYPES; type++)
		add_columns(table, common_columns, type, input->polled, 0);
	for (type = 0; type < NR_RECORD_TYPES; type++)
		vec_for_each(probe, &input->probes)
			if ((*probe)->totals.records[type])
				add_columns(table, columns_of(type), type,
					    input->polled,
					    values_given(
						    *probe,
						    (*probe)->totals
							    .transaction_known));
}
