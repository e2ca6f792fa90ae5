// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdio.h>

#include "input.h"
#include "cstfile.h"
#include "names.h"
#include "topology.h"
#include "readers.h"
#include "text-dump.h"

DEFINE_DROP(cst_bus_decoder_free)

const char *const measure_names[] = { "throughput", "latency", "transactions",
				      NULL };

struct bus_probe *bus_input_add_probe(struct bus_input *input,
				      const struct cst_probe_info *info)
{
	struct bus_probe *probe = allocate(struct bus_probe);

	probe->info = *info;
	probe->info.index = input->probes.count;
	*vec_push(&input->probes) = probe;
	return probe;
}

void bus_input_add_board(struct bus_input *input, const struct board *board)
{
	struct cst_probe_info info;
	struct bus_probe *probe;
	unsigned int i;

	if (!board)
		return;
	for (i = 0; cst_topology_component(board->topo, i); i++) {
		if (!topology_probe_info(board->topo, i, &info))
			continue;
		probe = bus_input_add_probe(input, &info);
		probe->divider = topology_divider(board->topo, info.name);
		probe->is_ddr = board_has_ddr_probe(board, info.name);
	}
	vec_for_each(initiator, &board->initiators) {
		*vec_push(&input->initiators) = *initiator;
		vec_last(&input->initiators)->name = copy_text(initiator->name);
	}
}

static void apply_hints(const struct bus_input *input, struct bus_probe *probe)
{
	const struct bus_hints *hints = &input->hints;

	if (hints->window_cycles)
		probe->info.window_cycles = hints->window_cycles;
	if (hints->clock_hz && !probe->changes_only)
		probe_set_clock(&probe->info, probe->divider, hints->clock_hz);
	if (hints->window_us)
		probe->info.window_cycles =
			MIN(to_integer((double)probe->info.clock_hz *
				       (double)hints->window_us / 1e6),
			    UINT32_MAX);
}

static bool is_named(const struct bus_probe *probe, const char *name)
{
	return !strcasecmp(name, probe->info.name) ||
	       (probe->is_ddr && !strcasecmp(name, DDR_PROBES));
}

static int keep_named(struct bus_input *input, const char *name)
{
	struct names names = {};
	bool found = false;

	vec_for_each(probe, &input->probes) {
		names_add(&names, (*probe)->info.name);
		if (is_named(*probe, name)) {
			(*probe)->left_out = false;
			found = true;
		}
	}
	if (!found)
		return fail_unknown("probe of this recording", name, &names);
	release(names.items);
	return 0;
}

static int choose_probes(struct bus_input *input)
{
	char *name, *list = copy_text(input->hints.probes), *rest = list;
	int ret = 0;

	vec_for_each(probe, &input->probes)
		(*probe)->left_out = true;
	while (!ret && (name = strsep(&rest, ", ")))
		ret = *name ? keep_named(input, name) : 0;
	release(list);
	return ret;
}

/* A message from a probe that nothing describes gets one with its number. */
static struct bus_probe *probe_of(struct bus_input *input,
				  const struct cst_bus_record *record)
{
	struct cst_probe_info info = { .kind = input->kind,
				       .id = record->id,
				       .trace_id = record->trace_id };
	struct bus_probe *probe;

	if (record->probe < input->probes.count)
		return input->probes.items[record->probe];
	vec_for_each(item, &input->probes)
		if ((*item)->info.id == info.id &&
		    (*item)->info.trace_id == info.trace_id)
			return *item;
	if (info.id == CST_NO_ID)
		snprintf(info.name, sizeof(info.name), "unknown");
	else
		snprintf(info.name, sizeof(info.name), "%s-%u",
			 input->kind == CST_KIND_CPT1_TRACER ? "sid" : "master",
			 info.id);
	info.measure = NO_MEASURE;
	probe = bus_input_add_probe(input, &info);
	probe->left_out = input->hints.probes;
	apply_hints(input, probe);
	return probe;
}

static double time_of(struct bus_input *input, uint64_t ticks)
{
	if (!input->has_origin)
		input->origin = ticks;
	input->has_origin = true;
	return (double)(int64_t)(ticks - input->origin) /
	       (input->ticks_per_s ?: 1);
}

static struct loss *add_loss(struct bus_input *input, enum loss_kind kind,
			     uint64_t amount)
{
	struct loss *loss = vec_push(&input->losses);

	*loss = (struct loss){ .kind = kind,
			       .amount = amount,
			       .trace_id = -1,
			       .in_ticks = !input->ticks_per_s };
	return loss;
}

/* It lies between the probe's last record and its next. */
static void open_loss(struct bus_input *input, struct bus_probe *probe,
		      enum loss_kind kind)
{
	struct bus_progress *progress = &probe->progress;
	struct loss *loss;

	if (progress->open_loss || probe->left_out)
		return;
	loss = add_loss(input, kind, CST_AMOUNT_UNKNOWN);
	loss->probe = probe->info.name;
	loss->from = progress->seen ? progress->time : NAN;
	loss->to = NAN;
	progress->open_loss = input->losses.count;
	progress->after_gap = true;
}

static void take_overflow(struct bus_input *input,
			  const struct cst_bus_record *record)
{
	size_t before = input->losses.count;

	if (record->id != CST_NO_ID) {
		open_loss(input, probe_of(input, record), LOSS_OVERFLOW);
		return;
	}
	vec_for_each(probe, &input->probes)
		if ((*probe)->progress.seen &&
		    (!(*probe)->info.trace_id ||
		     (*probe)->info.trace_id == record->trace_id))
			open_loss(input, *probe, LOSS_OVERFLOW);
	if (input->losses.count == before)
		open_loss(input, probe_of(input, record), LOSS_OVERFLOW);
}

static void take_bad_bytes(struct bus_input *input,
			   const struct cst_bus_record *record)
{
	struct loss *loss = add_loss(input,
				     record->type == CST_BUS_INVALID ?
					     LOSS_BAD_TRACE :
					     LOSS_NO_SYNC,
				     record->values[0]);

	loss->buffer = input->buffer ? input->buffer->name : "the file";
	loss->trace_id = (int)record->trace_id;
	loss->position = record->offset;
	input->gaps++;
}

static void follow_windows(struct bus_progress *progress,
			   const struct bus_row *row)
{
	uint64_t window = row->sample->window;

	if (window > progress->next_window) {
		if (!progress->missed)
			progress->first_missed = progress->time;
		progress->last_missed = row->time;
		progress->missed += window - progress->next_window;
		progress->after_gap = true;
	}
	progress->next_window = window + 1;
	progress->windows++;
}

static bool is_idle(const struct cst_bus_record *record)
{
	static const uint64_t zeros[CST_NR_COUNTS];

	return is_window(record->type) && record->known &&
	       !memcmp(record->values, zeros, sizeof(zeros));
}

static bool is_in_spans(const struct bus_input *input, const struct bus_row *row)
{
	double from = row->time;
	size_t i;

	if (is_window(row->record->type) && input->ticks_per_s)
		from -= probe_window_s(row->probe);
	i = vec_search(span, &input->spans, span->to < from);
	return i < input->spans.count && input->spans.items[i].from <= row->time;
}

void bus_input_take(struct bus_input *input, const struct cst_bus_record *record,
		    const struct cst_record_sample *sample)
{
	struct bus_row row = { .record = record,
			       .sample = sample,
			       .stated = input->stated };
	struct bus_progress *progress;

	if (record->type == CST_BUS_OVERFLOW)
		take_overflow(input, record);
	else if (record->type > CST_BUS_OVERFLOW)
		take_bad_bytes(input, record);
	if (record->type >= NR_RECORD_TYPES)
		return;

	row.probe = probe_of(input, record);
	row.time = time_of(input, record->time);
	progress = &row.probe->progress;
	if (row.probe->unlatched || row.probe->left_out)
		return;
	if (sample)
		follow_windows(progress, &row);
	/* A dump in the order of its RAM has the newest part first. */
	else if (input->kind == CST_KIND_CPT2_PROBE && progress->seen &&
		 row.time < progress->time)
		open_loss(input, row.probe, LOSS_SEAM);
	if (progress->open_loss)
		input->losses.items[progress->open_loss - 1].to = row.time;
	progress->open_loss = 0;
	progress->after_gap |= progress->seen &&
			       progress->gaps_seen != input->gaps;
	progress->gaps_seen = input->gaps;
	progress->seen = true;
	progress->time = row.time;

	if (input->has_spans && !is_in_spans(input, &row))
		return;
	progress->unfamiliar += !!record->withheld;
	if (input->suppressing && is_idle(record))
		return;
	row.after_gap = progress->after_gap;
	progress->after_gap = false;
	input->fn(input, &row, input->context);
}

static void take_record(const struct cst_bus_record *record, void *input)
{
	bus_input_take(input, record, NULL);
}

struct cst_bus_decoder *bus_input_decoder(struct bus_input *input)
{
	struct cst_bus_decoder *decoder =
		owned_by(cst_bus_decoder_free,
			 cst_bus_decoder_new(input->layout.fields,
					     input->decoder_flags, take_record,
					     input));

	vec_for_each(probe, &input->probes)
		if (cst_bus_decoder_add_probe(decoder, &(*probe)->info))
			out_of_memory();
	return decoder;
}

int bus_input_decode_buffer(struct bus_input *input)
{
	struct cst_bus_decoder *decoder = bus_input_decoder(input);
	uint64_t expected = 0;

	vec_for_each(piece, &input->buffer->pieces) {
		if (piece->position != expected) {
			cst_bus_decoder_finish(decoder);
			input->gaps++;
		}
		cst_bus_decoder_feed(decoder, piece->data, piece->bytes);
		expected = piece->position + piece->bytes;
	}
	if (cst_bus_decoder_finish(decoder))
		out_of_memory();
	release_by(cst_bus_decoder_free, decoder);
	return 0;
}

static void add_probe_losses(struct bus_input *input,
			     const struct bus_probe *probe)
{
	const struct bus_progress *progress = &probe->progress;
	struct loss *loss;

	if (progress->unfamiliar) {
		loss = add_loss(input, LOSS_UNFAMILIAR, progress->unfamiliar);
		loss->probe = probe->info.name;
		loss->from = NAN;
		loss->to = NAN;
	}
	if (probe->left_out || (!probe->unlatched && !progress->missed))
		return;
	loss = add_loss(input, probe->unlatched ? LOSS_UNLATCHED : LOSS_MISSED,
			probe->unlatched ? CST_AMOUNT_UNKNOWN :
					   progress->missed);
	loss->probe = probe->info.name;
	loss->from = probe->unlatched ? NAN : progress->first_missed;
	loss->to = probe->unlatched ? NAN : progress->last_missed;
}

int bus_input_run(struct bus_input *input, bool suppress_zeros, bus_row_fn *fn,
		  void *context)
{
	int ret;

	input->fn = fn;
	input->context = context;
	input->suppressing = suppress_zeros;
	input->gaps = 0;
	input->losses.count = 0;
	vec_for_each(probe, &input->probes)
		(*probe)->progress = (struct bus_progress){};
	if (input->capture)
		vec_for_each(loss, &input->capture->losses)
			if (loss->kind != LOSS_UNLATCHED &&
			    (!input->capture->sources.count || !loss->buffer ||
			     loss->kind == LOSS_READER))
				*vec_push(&input->losses) = *loss;
	ret = input->read(input);
	vec_for_each(probe, &input->probes)
		add_probe_losses(input, *probe);
	return ret;
}

/* Rows of a CSV can pass for hexadecimal, but TI's begin with their headings. */
static bool has_headings(const struct mapped *file)
{
	char *head = owned(strndup((const char *)file->data ?: "",
				   MIN(file->bytes, BUFSIZ)));
	bool found = strcasestr(head, "time") &&
		     (strcasestr(head, "domain") || strcasestr(head, "master"));

	release(head);
	return found;
}

static int open_any(struct bus_input *input)
{
	const struct mapped *file = &input->file;
	int ret = map_file(input->path, &input->file);
	struct mapped dump;

	if (ret)
		return fail("%s: %s", input->path, map_error(ret));
	if (is_cstfile(file))
		return bus_capture_open(input, input->path);
	if (is_text(file) && has_headings(file))
		return ti_csv_open(input);
	ret = text_dump_map(input->path, file, &dump);
	if (ret < 0)
		return -1;
	if (!ret && is_text(file))
		return ti_csv_open(input);
	if (ret) {
		unmap_file(&input->file);
		input->file = dump;
	}
	return bus_dump_open(input);
}

struct bus_input *bus_input_open(const char *path, const struct bus_hints *hints)
{
	struct bus_input *input = allocate(struct bus_input);

	input->path = path;
	input->hints = *hints;
	if (open_any(input) || (hints->probes && choose_probes(input))) {
		bus_input_free(input);
		return NULL;
	}
	vec_for_each(probe, &input->probes) {
		apply_hints(input, *probe);
		if (!input->polled && (*probe)->info.timestamp_hz)
			input->ticks_per_s = (double)(*probe)->info.timestamp_hz;
	}
	if (hints->timestamp_hz && !input->polled)
		input->ticks_per_s = (double)hints->timestamp_hz;
	return input;
}

void bus_input_free(struct bus_input *input)
{
	vec_for_each(probe, &input->probes)
		release(*probe);
	release(input->probes.items);
	release(input->losses.items);
	release(input->spans.items);
	release(input->dump.pieces.items);
	initiators_release(&input->initiators);
	layout_release(&input->layout);
	unmap_file(&input->file);
	if (input->capture)
		capture_free(input->capture);
	release(input);
}
