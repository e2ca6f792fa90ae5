// SPDX-License-Identifier: MIT
#include "cuttings.h"

/* Twice the longest period of sync points that the driver sets. */
#define SYNC_SEARCH_BYTES 8192

static bool is_same_thread(const struct stretch *one,
			   const struct stretch *other)
{
	if (one->slice && other->slice &&
	    (one->slice->is.tid || other->slice->is.tid))
		return one->slice->is.tid == other->slice->is.tid;
	return one->stream && other->stream &&
	       one->stream->source == other->stream->source;
}

struct call_span call_span_begin(const struct flow *flow)
{
	return (struct call_span){ flow->stretch - flow->streams.stretches.items,
				   flow->offset, flow->entry };
}

void call_span_end(const struct flow *flow, struct call_span *span)
{
	const struct stretch *all = flow->streams.stretches.items;

	span->last = flow->stretch - all;
	span->end = flow->is_over ? SIZE_MAX : flow->offset;
}

static size_t sync_before(const struct stretch *stretch, size_t offset)
{
	struct trace trace = stretch_trace(stretch, NULL);
	size_t at, found = 0;

	trace.bytes = MIN(trace.bytes, offset + SYNC_BYTES);
	for (at = offset - MIN(offset, SYNC_SEARCH_BYTES);
	     (at = trace_find_sync(&trace, at)) < offset; at++)
		found = at;
	return found;
}

/* That takes in the next timestamp too, unless the sync point comes first. */
static size_t sync_after(const struct stretch *stretch, size_t offset)
{
	struct trace trace = stretch_trace(stretch, NULL);

	return offset < stretch->bytes ? trace_find_sync(&trace, offset + 1) :
					 stretch->bytes;
}

static void add_span(struct cuttings *all, const struct streams *streams,
		     const struct call_span *span)
{
	const struct stretch *stretches = streams->stretches.items;
	struct cutting *cutting;
	size_t i;

	for (i = span->first; i <= span->last; i++) {
		if (i > span->first &&
		    !is_same_thread(&stretches[span->first], &stretches[i]))
			continue;
		cutting = vec_push(all);
		*cutting = (struct cutting){ i, 0, stretches[i].bytes,
					     i == span->first };
		if (i == span->last && stretches[i].stream)
			cutting->to = sync_after(&stretches[i], span->end);
		if (i == span->first && stretches[i].stream) {
			cutting->from = sync_before(&stretches[i], span->begin);
			*vec_push(&cutting->entries) = span->entry;
		}
	}
}

static int compare_cuttings(const void *a, const void *b)
{
	const struct cutting *left = a, *right = b;

	return COMPARE(left->stretch, right->stretch)	?:
		       COMPARE(left->from, right->from) ?:
		       COMPARE(left->is_fresh, right->is_fresh);
}

static int compare_entries(const void *a, const void *b)
{
	const struct excerpt_entry *left = a, *right = b;

	return COMPARE(left->offset, right->offset) ?:
		       COMPARE(left->ordinal, right->ordinal);
}

struct cuttings cuttings_of(const struct streams *streams,
			    const struct call_spans *spans)
{
	struct cuttings all = {}, joined = {};
	struct cutting *last = NULL;

	vec_for_each(span, spans)
		add_span(&all, streams, span);
	vec_sort(&all, compare_cuttings);
	vec_for_each(cutting, &all) {
		if (!last || last->stretch != cutting->stretch ||
		    last->to < cutting->from) {
			last = vec_push(&joined);
			*last = (struct cutting){ cutting->stretch,
						  cutting->from,
						  .is_fresh =
							  cutting->is_fresh };
		}
		last->to = MAX(last->to, cutting->to);
		vec_for_each(entry, &cutting->entries)
			*vec_push(&last->entries) = (struct excerpt_entry){
				entry->offset - last->from, entry->ordinal
			};
	}
	vec_for_each(cutting, &joined)
		vec_sort(&cutting->entries, compare_entries);
	cuttings_release(&all);
	return joined;
}

void cuttings_release(struct cuttings *cuttings)
{
	vec_for_each(cutting, cuttings)
		release(cutting->entries.items);
	release(cuttings->items);
}
