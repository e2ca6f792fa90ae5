// SPDX-License-Identifier: MIT
#include "stream.h"

/*
 * Stale RAM at the end of a dump can hold an older capture, sync points and
 * all. It gives itself away by naming one unheard-of ID after another. Each
 * new one raises a suspicion, which bytes of real sources wear off again.
 */
#define SUSPICION_PER_ID 16
#define STALE_IDS	 32

struct splitter {
	const struct capture *capture;
	const struct buffer *buffer;
	struct store *store;
	struct buffer_parts parts;
	/* By piece: the part that it is in. */
	DECLARE_VEC(unsigned int) part_of;
	struct stream *streams[NR_TRACE_IDS];
	/* Each source's stretches, under its first trace ID. */
	struct stretches runs[NR_TRACE_IDS];
	size_t suspicion;
	unsigned int suspect_ids;
	/* The length of each stream when the suspicion arose. */
	size_t trusted_bytes[NR_TRACE_IDS];
};

static const struct source *source_of(const struct splitter *splitter,
				      unsigned int trace_id)
{
	vec_for_each(source, &splitter->capture->sources)
		if ((*source)->buffer == splitter->buffer &&
		    trace_id - (*source)->first_trace_id <
			    (*source)->nr_trace_ids)
			return *source;
	return NULL;
}

static void suspect(struct splitter *splitter)
{
	unsigned int id;

	if (!splitter->suspicion) {
		splitter->suspect_ids = 0;
		for (id = 0; id < NR_TRACE_IDS; id++)
			if (splitter->streams[id])
				splitter->trusted_bytes[id] =
					splitter->streams[id]->bytes;
	}
	splitter->suspicion += SUSPICION_PER_ID;
	splitter->suspect_ids++;
}

static struct stream *stream_of(struct splitter *splitter, unsigned int trace_id)
{
	struct stream *stream = splitter->streams[trace_id];

	if (!stream) {
		stream = allocate(struct stream);
		stream->buffer = splitter->buffer;
		stream->source = source_of(splitter, trace_id);
		stream->trace_id = trace_id;
		stream->store = splitter->store;
		splitter->streams[trace_id] = stream;
		if (!stream->source)
			suspect(splitter);
	}
	return stream;
}

static bool is_cut(const struct slice *slice, uint32_t where)
{
	return slice && slice->excerpt && (slice->excerpt->flags & where);
}

static void take(size_t index, unsigned int trace_id, size_t bytes,
		 void *context)
{
	struct splitter *splitter = context;
	const struct piece *piece = &splitter->buffer->pieces.items[index];
	unsigned int part = splitter->part_of.items[index];
	struct stream *stream = stream_of(splitter, trace_id);
	struct stretches *runs;

	if (stream->source) {
		runs = &splitter->runs[stream->source->first_trace_id];
		if (!runs->count || vec_last(runs)->stream != stream ||
		    vec_last(runs)->part != part)
			*vec_push(runs) = (struct stretch){
				.stream = stream,
				.offset = stream->bytes,
				.part = part,
				.slice = piece->slice,
				.cut_before = piece->cut,
				.cut_after =
					piece->cut_after ||
					is_cut(piece->slice, EXCERPT_CUT_AFTER),
			};
		vec_last(runs)->bytes += bytes;
		splitter->suspicion -= MIN(bytes, splitter->suspicion);
	}
	stream->bytes += bytes;
}

static const struct seam *seam_at(const struct buffer *buffer, uint64_t position)
{
	size_t i = vec_search(seam, &buffer->seams, seam->position < position);

	return i < buffer->seams.count &&
			       buffer->seams.items[i].position == position ?
		       &buffer->seams.items[i] :
		       NULL;
}

/* Returns whether the piece begins a part. */
static bool enter_piece(struct splitter *splitter, const struct piece *piece)
{
	const struct buffer *buffer = splitter->buffer;
	const struct seam *seam = seam_at(buffer, piece->position);
	struct buffer_part *part =
		splitter->parts.count ? vec_last(&splitter->parts) : NULL;
	bool begins = !part || seam || piece->position != part->end ||
		      buffer->pieces_stand_alone;

	if (begins) {
		if (part)
			part->cut_after = !seam_at(buffer, part->end);
		part = vec_push(&splitter->parts);
		part->begin = piece->position;
		part->cut_before = seam ? seam->wrapped :
					  piece->position ||
						   buffer->beginning_lost;
		part->cut_after = buffer->end_lost;
	}
	part->end = piece->position + piece->bytes;
	*vec_push(&splitter->part_of) = splitter->parts.count - 1;
	return begins;
}

static void cut_stale_end(const struct splitter *splitter, struct stretch *run)
{
	struct stream *stream = run->stream;
	size_t end = splitter->trusted_bytes[stream->trace_id];

	if (!splitter->suspicion || splitter->suspect_ids < STALE_IDS)
		return;
	stream->ends_in_stale_ram = true;
	stream->stale_offset = end;
	run->bytes = MIN(run->bytes, end - MIN(end, run->offset));
}

static void collect(struct splitter *splitter, struct streams *streams)
{
	struct stretches *runs;
	uint64_t begin_ns;
	unsigned int id;

	for (id = 0; id < NR_TRACE_IDS; id++) {
		const struct source *source = source_of(splitter, id);

		runs = &splitter->runs[id];
		if (source && source->first_trace_id == id &&
		    !splitter->buffer->pieces_stand_alone)
			slices_assign(source, runs, &splitter->parts);
		/* One whose thread is not known goes with the one before it. */
		begin_ns = source && source->slices.count ? 0 : UINT64_MAX;
		vec_for_each(run, runs) {
			begin_ns = run->slice ? run->slice->begin_ns : begin_ns;
			run->begin_ns = begin_ns;
			if (run->stream)
				cut_stale_end(splitter, run);
			run->arrival = streams->stretches.count;
			*vec_push(&streams->stretches) = *run;
		}
		release(runs->items);
		if (splitter->streams[id])
			*vec_push(&streams->all) = splitter->streams[id];
	}
}

static int compare_stretches(const void *a, const void *b)
{
	const struct stretch *left = a, *right = b;

	return COMPARE(left->begin_ns, right->begin_ns) ?:
		       COMPARE(left->arrival, right->arrival);
}

static void add_empty_excerpts(struct streams *streams,
			       const struct capture *capture)
{
	size_t arrival = streams->stretches.count;

	vec_for_each(slice, &capture->loose_slices)
		if ((*slice)->excerpt && !(*slice)->excerpt->has_bytes)
			*vec_push(&streams->stretches) = (struct stretch){
				.slice = *slice,
				.cut_before = is_cut(*slice, EXCERPT_CUT_BEFORE),
				.cut_after = is_cut(*slice, EXCERPT_CUT_AFTER),
				.begin_ns = (*slice)->begin_ns,
				.arrival = arrival++,
			};
}

void streams_build(struct streams *streams, const struct capture *capture)
{
	*streams = (struct streams){};
	vec_for_each(buffer, &capture->buffers) {
		struct splitter splitter = { .capture = capture,
					     .buffer = *buffer };

		splitter.store = store_new(capture, *buffer);
		*vec_push(&streams->stores) = splitter.store;
		vec_for_each(piece, &(*buffer)->pieces)
			store_add(splitter.store, piece,
				  enter_piece(&splitter, piece));
		store_scan(splitter.store, take, &splitter);
		collect(&splitter, streams);
		release(splitter.part_of.items);
		release(splitter.parts.items);
	}
	add_empty_excerpts(streams, capture);
	vec_sort(&streams->stretches, compare_stretches);
}

void streams_release(struct streams *streams)
{
	vec_for_each(stream, &streams->all)
		release(*stream);
	vec_for_each(store, &streams->stores)
		store_free(*store);
	release(streams->stores.items);
	release(streams->all.items);
	release(streams->stretches.items);
}

void stream_forget_counts(struct stream *stream)
{
	*stream = (struct stream){
		stream->buffer,	      stream->source,
		stream->trace_id,     stream->store,
		stream->bytes,	      stream->ends_in_stale_ram,
		stream->stale_offset, .decoded = stream->decoded
	};
}

struct scope stretch_scope(const struct stretch *stretch,
			   const struct capture *capture)
{
	const struct slice *slice = stretch->slice;

	if (slice)
		return (struct scope){
			capture_space(capture, slice->is.pid, slice->begin_ns),
			&capture->kernel, slice->begin_ns, slice->end_ns
		};
	return (struct scope){ stretch->stream->source->space, &capture->kernel,
			       0, UINT64_MAX };
}

struct trace stretch_trace(const struct stretch *stretch,
			   const struct capture *capture)
{
	const struct stream *stream = stretch->stream;

	return (struct trace){
		.source = stream->source,
		.bytes = stretch->bytes,
		.store = stream->store,
		.trace_id = stream->trace_id,
		.offset = stretch->offset,
		.scope = capture ? stretch_scope(stretch, capture) :
				   (struct scope){},
		.capture = capture,
	};
}

size_t stretch_synced_bytes(const struct stretch *stretch)
{
	struct trace trace;

	if (!stretch->stream || !stretch->stream->source->protocol)
		return 0;
	trace = stretch_trace(stretch, NULL);
	return trace.bytes - trace_find_sync(&trace, 0);
}

struct trace stretch_synced(const struct stretch *stretch,
			    const struct capture *capture)
{
	struct trace trace = stretch_trace(stretch, capture);
	size_t bytes = stretch_synced_bytes(stretch);

	trace.offset += trace.bytes - bytes;
	trace.bytes = bytes;
	return trace;
}
