// SPDX-License-Identifier: MIT
/* The driver's records in a .cst: slices, losses, and where the sink stopped. */
#include "capture.h"
#include "readers.h"

struct reader {
	struct capture *capture;
	struct buffer *buffer;
	/* The positions that are wanted: @from, up to before @to. */
	uint64_t from;
	uint64_t to;
	unsigned int nr_stops;
	/* Where the trace ends, according to the data records. */
	uint64_t announced;
	enum filling filling;
};

static bool is_wanted(const struct reader *reader, uint64_t position)
{
	return position >= reader->from && position < reader->to;
}

static void add_seam(struct buffer *buffer, uint64_t position, bool wrapped)
{
	if (!buffer->seams.count ||
	    position > vec_last(&buffer->seams)->position)
		vec_push(&buffer->seams)->position = position;
	vec_last(&buffer->seams)->wrapped |= wrapped;
}

/* Unless a record is missing, the number holds for every seam since the last. */
static void add_bound(struct source *source, const struct cst_record_slice *is)
{
	struct bound bound = { source->next_position, is->position, is->number };

	if (is->number != source->nr_slices && !(is->flags & CST_SLICE_END))
		return;
	if (is->number != source->nr_slices ||
	    ((is->flags & CST_SLICE_END) && bound.first > bound.last))
		bound.first = is->position;
	if (bound.first <= bound.last)
		*vec_push(&source->bounds) = bound;
}

/* Where the driver does not say, a slice lasts until the next of its source at most. */
static void end_previous(struct source *source,
			 const struct cst_record_slice *is)
{
	struct slice *previous =
		source->slices.count ? vec_last(&source->slices) : NULL;

	if (previous && is->previous_ns && previous->is.number + 1 == is->number)
		previous->end_ns = previous->begin_ns + is->previous_ns;
}

static void read_slice(struct reader *reader, const struct cst_record *record)
{
	const struct cst_record_slice *is = &record->slice;
	struct slice slice = { *is, record->time_ns, UINT64_MAX };
	bool end = is->flags & CST_SLICE_END;
	struct source *source;

	if (is->source >= reader->capture->sources.count ||
	    (end ? is->position > reader->to : !is_wanted(reader, is->position)))
		return;
	source = reader->capture->sources.items[is->source];
	if (is->flags & CST_SLICE_HELD) {
		*vec_push(&source->held) = slice;
		return;
	}
	if (is->number < source->nr_slices || is->number == UINT64_MAX)
		return;
	end_previous(source, is);
	add_seam(reader->buffer, is->position, false);
	add_bound(source, is);
	source->closed = end;
	source->nr_slices = is->number + !end;
	source->next_position = is->position + !end;
	if (end)
		return;
	if (source->slices.count &&
	    vec_last(&source->slices)->end_ns == UINT64_MAX)
		vec_last(&source->slices)->end_ns = record->time_ns;
	*vec_push(&source->slices) = slice;
}

static void read_loss(struct reader *reader, const struct cst_record *record)
{
	const struct cst_record_loss *loss = &record->loss;
	struct buffer *buffer = reader->buffer;

	/* What was missed between two snapshots is of neither. */
	if (!is_wanted(reader, loss->position) ||
	    (reader->capture->options->snapshot && loss->cause == CST_LOSS_BLIND))
		return;
	*vec_push(&reader->capture->losses) = (struct loss){
		.kind = loss_of_cause(loss->cause),
		.amount = loss->amount,
		.buffer = *buffer->name ? buffer->name : NULL,
		.trace_id = -1,
		.position = loss->position,
		.tid = loss->tid,
		.filling = reader->filling,
		.held_ns = loss->began_ns ? record->time_ns - loss->began_ns : 0,
	};
	if (loss->cause == CST_LOSS_WRAP) {
		add_seam(buffer, loss->position, true);
		buffer->beginning_lost |= !loss->position;
	}
	buffer->end_lost |= loss->cause == CST_LOSS_FULL ||
			    loss->cause == CST_LOSS_FAULT;
}

static void read_record(const struct cst_record *record, void *context)
{
	struct reader *reader = context;

	if (record->type == CST_RECORD_SLICE)
		read_slice(reader, record);
	else if (record->type == CST_RECORD_LOSS)
		read_loss(reader, record);
	else if (record->type == CST_RECORD_ABSENCE)
		*vec_push(&reader->capture->absences) =
			(struct absence_record){ record->absence,
						 record->time_ns };
	else if (record->type == CST_RECORD_DATA &&
		 is_wanted(reader, record->data.position))
		reader->announced = record->data.position + record->data.bytes;
}

/* Each stop of the session ends a snapshot. */
static void find_snapshot(const struct cst_record *record, void *context)
{
	struct reader *reader = context;
	unsigned int wanted = reader->capture->options->snapshot;

	if (record->type != CST_RECORD_SLICE || record->slice.source ||
	    !(record->slice.flags & CST_SLICE_END))
		return;
	if (++reader->nr_stops == wanted)
		reader->to = record->slice.position;
	else if (reader->nr_stops < wanted)
		reader->from = record->slice.position;
}

static int choose_snapshot(struct reader *reader)
{
	struct capture *capture = reader->capture;
	struct buffer *buffer = reader->buffer;
	size_t count = 0;

	capture_visit_records(capture, find_snapshot, reader);
	if (capture->options->snapshot > reader->nr_stops)
		return fail("%s has no snapshot %u; it has %u", capture->path,
			    capture->options->snapshot, reader->nr_stops);
	vec_for_each(piece, &buffer->pieces)
		if (is_wanted(reader, piece->position))
			buffer->pieces.items[count++] = *piece;
	buffer->pieces.count = count;
	return 0;
}

static int compare_absences(const void *a, const void *b)
{
	const struct absence_record *left = a, *right = b;

	return COMPARE(left->is.tid, right->is.tid) ?:
		       COMPARE(left->time_ns, right->time_ns);
}

int cstfile_read_records(struct capture *capture, struct buffer *buffer)
{
	struct reader reader = { capture, buffer, .to = UINT64_MAX,
				 .filling = loss_filling(capture->session) };
	const struct piece *last;

	if (capture->options->snapshot && choose_snapshot(&reader))
		return -1;
	capture_visit_records(capture, read_record, &reader);
	vec_sort(&capture->absences, compare_absences);
	last = buffer->pieces.count ? vec_last(&buffer->pieces) : NULL;
	if (buffer->framing != FRAMING_PORT &&
	    (!last || last->position + last->bytes != reader.announced))
		buffer->end_lost = true;
	return 0;
}
