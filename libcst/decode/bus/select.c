// SPDX-License-Identifier: MIT
#include <math.h>

#include "select.h"
#include "flow.h"
#include "numbers.h"
#include "open.h"

static int read_time(const struct bus_input *input, const char *text,
		     double *time)
{
	uint64_t number;

	if (!text)
		return 0;
	if (input->ticks_per_s ? !parse_duration(text, &number) :
				 !parse_number(text, &number))
		return fail(
			input->ticks_per_s ?
				"expected a time since the beginning, like 1.5ms; not \"%s\"" :
				"the rate of the timestamps is not known, so \"%s\" must be a number of ticks; or give --timestamp-clock",
			text);
	*time = (double)number / (input->ticks_per_s ? 1e9 : 1);
	return 0;
}

static int select_times(struct bus_input *input,
			const struct selection *selection)
{
	struct bus_span *span = vec_push(&input->spans);

	*span = (struct bus_span){ -INFINITY, INFINITY };
	if (read_time(input, selection->from, &span->from))
		return -1;
	return read_time(input, selection->to, &span->to);
}

static void on_leave(struct flow *flow, struct call *call)
{
	struct bus_input *input = flow->context;

	if (!flow->lane->calls.count)
		*vec_push(&input->spans) = (struct bus_span){
			(double)call->began / 1e9,
			(double)(call->began + cost_elapsed(&call->total)) / 1e9,
		};
}

static int compare_spans(const void *a, const void *b)
{
	return COMPARE(((const struct bus_span *)a)->from,
		       ((const struct bus_span *)b)->from);
}

static void join_spans(struct bus_input *input)
{
	struct bus_span *last = input->spans.items;

	vec_sort(&input->spans, compare_spans);
	vec_for_each(span, &input->spans) {
		if (span->from > last->to)
			*++last = *span;
		last->to = fmax(last->to, span->to);
	}
	if (input->spans.count)
		input->spans.count = last - input->spans.items + 1;
}

static int select_calls(struct bus_input *input, struct capture *trace,
			const struct selection *selection)
{
	static const struct observer observer = { .only_sums = true,
						  .leave = on_leave };
	struct flow flow = { trace, selection, &observer, input };
	int ret;

	ret = flow_run(&flow);
	if (!ret && !flow.totals.instructions)
		ret = flow_conclude_code(&flow);
	if (!ret && !flow.clock.monotonic)
		ret = fail("the instructions of %s have no times, so they cannot select among the windows of a bus",
			   input->path);
	join_spans(input);
	flow_release(&flow);
	return ret;
}

static bool needs_trace(const struct selection *selection)
{
	return selection->functions.count || selection->cpus.count ||
	       selection->id;
}

static bool has_trace(const struct bus_input *input)
{
	return input->capture && input->capture->sources.count;
}

int bus_select(struct bus_input *input, struct capture *trace,
	       const struct selection *selection)
{
	input->has_spans = selection_is_partial(selection);
	input->spans.count = 0;
	if (!input->has_spans)
		return 0;
	if (!needs_trace(selection))
		return select_times(input, selection);
	if (!has_trace(input))
		return fail("%s has no instruction trace, so only --from and --to can take a part; \"cst record --probe\" records both",
			    input->path);
	return select_calls(input, trace, selection);
}

int bus_select_apart(struct bus_input *input,
		     const struct input_options *options,
		     const struct selection *selection)
{
	struct capture *trace = NULL;
	int ret;

	if (needs_trace(selection) && has_trace(input)) {
		trace = capture_open(input->path, options);
		if (!trace)
			return -1;
	}
	ret = bus_select(input, trace, selection);
	if (trace)
		capture_free(trace);
	return ret;
}
