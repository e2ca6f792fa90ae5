// SPDX-License-Identifier: MIT
/* The windows of a recording's probes, and what ran during each. */
#include <math.h>
#include <stdio.h>

#include "totals.h"
#include "traffic.h"

/* The driver polls a probe four times a window, and no more often than this. */
#define POLLS_PER_WINDOW 4
#define MIN_POLL_NS	 100000

struct series {
	const struct bus_probe *probe;
	DECLARE_VEC(struct traffic_window) windows;
};

static void take_window(const struct bus_input *input,
			const struct bus_row *row, void *context)
{
	struct series *series = context;

	/* CP Tracer 1 has its bytes in the same place. */
	if (row->probe == series->probe)
		*vec_push(&series->windows) = (struct traffic_window){
			.to = MAX(to_integer(row->time * 1e9), 0),
			.bytes =
				(double)row->record->values[CST_THROUGHPUT_BYTES],
		};
}

/*
 * A window's time is when the driver noticed its end, up to a poll late. Windows are of one
 * length, so a neighbour that was noticed sooner after its end shows when this one ended.
 */
static void sharpen(struct series *series, uint64_t length)
{
	uint64_t poll = MAX(length / POLLS_PER_WINDOW, MIN_POLL_NS), other;
	struct traffic_window *windows = series->windows.items;
	size_t i, count = series->windows.count;

	for (i = 0; i < count; i++)
		windows[i].from = windows[i].to - MIN(windows[i].to, poll);
	for (i = 1; i < count; i++) {
		other = windows[i - 1].to + length;
		if (other >= windows[i].from)
			windows[i].to = MIN(windows[i].to, other);
	}
	for (i = count; i-- > 1;) {
		other = windows[i].to - MIN(windows[i].to, length);
		if (other >= windows[i - 1].from)
			windows[i - 1].to = MIN(windows[i - 1].to, other);
	}
	for (i = 0; i < count; i++) {
		windows[i].to = MAX(windows[i].to, i ? windows[i - 1].to : 0);
		windows[i].from = MAX(windows[i].to - MIN(windows[i].to, length),
				      i ? windows[i - 1].to : 0);
	}
}

/* Probes start one after another, so another's window lies across two of the first's. */
static void add_to_windows(struct traffic *traffic,
			   const struct traffic_window *added)
{
	size_t i = vec_search(window, &traffic->windows,
			      window->to <= added->from),
	       first = i;
	struct traffic_window *windows = traffic->windows.items;
	uint64_t overlap = 0;

	for (; i < traffic->windows.count && windows[i].from < added->to; i++)
		overlap += MIN(windows[i].to, added->to) -
			   MAX(windows[i].from, added->from);
	while (overlap && i-- > first)
		windows[i].bytes += added->bytes *
				    (double)(MIN(windows[i].to, added->to) -
					     MAX(windows[i].from, added->from)) /
				    (double)overlap;
}

static int add_probe(struct traffic *traffic, const struct bus_probe *probe,
		     struct bytes *subject)
{
	static const char *const accesses[] = { "traffic", "reads", "writes",
						"reads and writes" };
	uint64_t length = to_integer(probe_window_s(probe) * 1e9);
	struct series series = { probe };

	if (!length)
		return fail("%s has no known clock, so its windows cannot be matched with functions",
			    probe->info.name);
	if (probe->unlatched)
		return fail("%s: %s", probe->info.name,
			    loss_meaning(LOSS_UNLATCHED));
	bus_input_run(traffic->input, false, take_window, &series);
	sharpen(&series, length);
	vec_for_each(window, &series.windows) {
		traffic->bytes += window->bytes;
		if (traffic->window_ns)
			add_to_windows(traffic, window);
		else
			*vec_push(&traffic->windows) = *window;
	}
	if (traffic->window_ns)
		text_add(subject, " + %s", probe->info.name);
	else
		text_add(subject, "%s at %s",
			 accesses[probe->info.access % ARRAY_SIZE(accesses)],
			 probe->info.name);
	traffic->window_ns = MAX(traffic->window_ns, length);
	release(series.windows.items);
	return 0;
}

/* The same bytes may pass several probes, so only the DDR's are added up unasked. */
static void choose_usual(struct traffic *traffic)
{
	bool has_ddr = false;

	vec_for_each(probe, &traffic->input->probes)
		has_ddr |= (*probe)->is_ddr;
	vec_for_each(probe, &traffic->input->probes) {
		(*probe)->left_out = has_ddr ? !(*probe)->is_ddr :
					       (*probe)->info.index > 0;
		traffic->has_others |= (*probe)->left_out;
	}
}

int traffic_open(struct traffic *traffic, const char *path, const char *list)
{
	struct bytes subject = {};
	int ret = 0;

	traffic->input =
		bus_input_open(path, &(struct bus_hints){ .probes = list });
	if (!traffic->input)
		return -1;
	if (!list)
		choose_usual(traffic);
	vec_for_each(probe, &traffic->input->probes)
		if (!ret && !(*probe)->left_out)
			ret = add_probe(traffic, *probe, &subject);
	traffic->subject = (char *)subject.items;
	vec_for_each(loss, &traffic->input->losses)
		if (loss->probe)
			*vec_push(&traffic->losses) = *loss;
	return ret;
}

void traffic_release(struct traffic *traffic)
{
	if (traffic->input)
		bus_input_free(traffic->input);
	release(traffic->subject);
	release(traffic->windows.items);
	release(traffic->losses.items);
	release(traffic->stays.items);
	release(traffic->reached.items);
}

static size_t first_window_after(struct traffic *traffic, uint64_t time)
{
	const struct traffic_window *last =
		traffic->windows.items + traffic->last_window;

	if (!traffic->windows.count ||
	    traffic->last_window == traffic->windows.count ||
	    time < last->from || time >= last->to)
		traffic->last_window = vec_search(window, &traffic->windows,
						  window->to <= time);
	return traffic->last_window;
}

static struct traffic_stay *stay_of(struct traffic *traffic, struct node *node,
				    size_t window)
{
	if (!node->last_stay ||
	    traffic->stays.items[node->last_stay - 1].window != window) {
		*vec_push(&traffic->stays) =
			(struct traffic_stay){ node, window };
		node->last_stay = traffic->stays.count;
	}
	return &traffic->stays.items[node->last_stay - 1];
}

/* A @share of the time from @from to @to was @node's, or without one the recorder's. */
static void spend(struct traffic *traffic, struct node *node, bool untraced,
		  uint64_t from, uint64_t to, double share)
{
	struct traffic_window *window;
	double time;
	size_t i;

	if (from >= to || share <= 0)
		return;
	for (i = first_window_after(traffic, from); i < traffic->windows.count;
	     i++) {
		window = &traffic->windows.items[i];
		if (window->from >= to)
			break;
		time = share *
		       (double)(MIN(to, window->to) - MAX(from, window->from));
		*(node ? &window->ran : &window->held) += time;
		if (node)
			stay_of(traffic, node, i)->times[untraced] +=
				(float)time;
	}
}

static struct traffic *traffic_of(const struct flow *flow)
{
	return ((struct profile *)flow->context)->traffic;
}

/* The lane's time until @time was spent in the instructions of @call, which may be NULL. */
static void run_until(struct flow *flow, const struct call *call, uint64_t time)
{
	struct traffic *traffic = traffic_of(flow);
	uint64_t *reached = vec_reach(&traffic->reached, flow->lane->number);

	if (call)
		spend(traffic, call->item, false, *reached, time, 1);
	*reached = MAX(*reached, time);
}

static void on_enter(struct flow *flow, struct call *call)
{
	run_until(flow, flow->lane->calls.count > 1 ? call - 1 : NULL,
		  call->began);
	profile_observer.enter(flow, call);
}

static void on_leave(struct flow *flow, struct call *call)
{
	run_until(flow, call, flow->lane->time);
	profile_observer.leave(flow, call);
}

/* Nothing tells the order within a wait. A thread is taken to leave the CPU halfway through. */
static void on_wait(struct flow *flow, const struct cost *wait)
{
	const struct lane *lane = flow->lane;
	const struct call *call = lane->calls.count ? vec_last(&lane->calls) :
						      NULL;
	uint64_t from = lane->time, to = from + cost_elapsed(wait),
		 half = wait->untraced / 2;
	struct traffic *traffic = traffic_of(flow);

	run_until(flow, call, from);
	if (call) {
		spend(traffic, call->item, true, from, from + half, 1);
		spend(traffic, call->item, true, to - half, to, 1);
	}
	spend(traffic, NULL, false, from + half, to - half,
	      (double)wait->held / (double)(wait->off ?: 1));
	run_until(flow, NULL, to);
}

const struct observer traffic_observer = {
	.only_sums = true,
	.enter = on_enter,
	.leave = on_leave,
	.wait = on_wait,
};
