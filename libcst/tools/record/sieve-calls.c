// SPDX-License-Identifier: MIT
#include "open.h"
#include "sieve-calls.h"

/* The record of a hold can be a little older or newer than the call's instructions. */
#define SLACK_NS 10000

struct caught {
	struct call_spans spans;
	struct haul *haul;
};

struct judge {
	struct verdict *verdict;
	struct caught slow;
	struct caught open;
};

static void on_enter(struct flow *flow, struct call *call)
{
	if (!call->called ||
	    call->depth != flow->self->thread.stack->root_depth ||
	    !flow->stretch->slice)
		return;
	call->item = allocate(struct call_span);
	*(struct call_span *)call->item = call_span_begin(flow);
}

/* Each record is taken once, and marked so in its reserved word. */
static void take_absences(struct flow *flow, const struct call *call,
			  struct haul *haul, uint64_t end_ns)
{
	uint64_t begin_ns = flow->clock.origin_ns + call->began - SLACK_NS;
	struct absence_records *all = &flow->capture->absences;
	uint32_t tid = flow->lane->thread->thread.tid;
	size_t i = vec_search(record, all,
			      record->is.tid < tid ||
				      (record->is.tid == tid &&
				       record->time_ns < begin_ns));
	struct absence_record *record;

	for (; i < all->count && all->items[i].is.tid == tid &&
	       all->items[i].time_ns <= end_ns;
	     i++) {
		record = &all->items[i];
		if (!record->is.reserved)
			*vec_push(&haul->absences) =
				(struct cst_record){ CST_RECORD_ABSENCE,
						     .time_ns = record->time_ns,
						     .absence = record->is };
		record->is.reserved = 1;
	}
}

static void on_leave(struct flow *flow, struct call *call)
{
	uint64_t elapsed = cost_elapsed(&call->total);
	struct judge *judge = flow->context;
	struct verdict *verdict = judge->verdict;
	bool is_open = flow->is_over && !call->finished && verdict->carries;
	struct caught *caught = is_open ? &judge->open : &judge->slow;
	struct call_span *span = call->item;

	if (!span)
		return;
	verdict->nr_calls += !is_open;
	if (is_open || elapsed - call->total.held > verdict->over_ns) {
		call_span_end(flow, span);
		*vec_push(&caught->spans) = *span;
		caught->haul->nr_calls++;
		take_absences(flow, call, caught->haul,
			      is_open ? UINT64_MAX :
					flow->clock.origin_ns + call->began +
						elapsed + SLACK_NS);
	}
	free(span);
}

static uint32_t flags_of(const struct stretch *stretch,
			 const struct cutting *cutting)
{
	uint32_t flags = stretch->slice->excerpt ?
				 stretch->slice->excerpt->flags &
					 (EXCERPT_LATE | EXCERPT_EARLY) :
				 0;

	if (cutting->is_fresh)
		flags |= EXCERPT_FRESH;
	else if (stretch->cut_before)
		flags |= EXCERPT_CUT_BEFORE;
	if (cutting->from || stretch->cut_before)
		flags |= EXCERPT_LATE;
	if (cutting->to < stretch->bytes)
		flags |= EXCERPT_EARLY;
	else if (stretch->cut_after)
		flags |= EXCERPT_CUT_AFTER;
	return flags;
}

static void add_excerpt(struct haul *haul, const struct stretch *stretch,
			const struct cutting *cutting)
{
	const struct slice *slice = stretch->slice;
	struct excerpt_header header = { slice->is, slice->begin_ns,
					 slice->end_ns,
					 flags_of(stretch, cutting),
					 cutting->entries.count };
	struct bytes *payload = vec_push(&haul->excerpts);
	size_t bytes = cutting->to - cutting->from;
	struct trace trace;

	bytes_append(payload, &header, sizeof(header));
	vec_for_each(entry, &cutting->entries)
		bytes_append(payload, entry, sizeof(*entry));
	if (stretch->stream) {
		trace = stretch_trace(stretch, NULL);
		trace_read(&trace, cutting->from, bytes,
			   vec_extend(payload, bytes));
	}
	haul->bytes += payload->count;
}

static void cut_out(const struct streams *streams, struct caught *caught)
{
	struct cuttings cuttings = cuttings_of(streams, &caught->spans);

	vec_for_each(cutting, &cuttings)
		if (streams->stretches.items[cutting->stretch].slice)
			add_excerpt(caught->haul,
				    &streams->stretches.items[cutting->stretch],
				    cutting);
	cuttings_release(&cuttings);
	free(caught->spans.items);
}

int sieve_judge(const char *batch, struct verdict *verdict)
{
	static const struct observer observer = { .only_sums = true,
						  .enter = on_enter,
						  .leave = on_leave };
	/* The program's CPUs are not to be taken from it. */
	static const struct input_options options = { .engine.threads = 1 };
	struct judge judge = { verdict,
			       { .haul = &verdict->slow },
			       { .haul = &verdict->open } };
	struct flow flow = { capture_open(batch, &options), NULL, &observer,
			     &judge, .lists = true };
	int ret;

	if (!flow.capture)
		return -1;
	ret = flow_run(&flow);
	if (!ret && verdict->nr_calls && !flow.clock.monotonic)
		ret = fail(
			"the trace has no times, which --slower-than needs; \"cst doctor\" says why");
	cut_out(&flow.streams, &judge.slow);
	cut_out(&flow.streams, &judge.open);
	vec_for_each(loss, &flow.capture->losses)
		verdict->nr_overflows += loss->kind == LOSS_OVERFLOW;
	flow_release(&flow);
	capture_free(flow.capture);
	return ret;
}

void haul_release(struct haul *haul)
{
	vec_for_each(excerpt, &haul->excerpts)
		free(excerpt->items);
	free(haul->excerpts.items);
	free(haul->absences.items);
}
