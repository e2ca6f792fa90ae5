// SPDX-License-Identifier: MIT
/* The rows of each kind of result. */
#include "library.h"
#include "open.h"
#include "select.h"

#define QUERY(row, how)                      \
	((struct query){ .capture = capture, \
			 .fn = fn,           \
			 .context = context, \
			 .run = (how),       \
			 .batch.row_bytes = sizeof(struct row) })

_Static_assert((int)CST_UNIT_TICKS == UNIT_TICKS && (int)CST_UNIT_NS == UNIT_NS,
	       "the units have the same numbers");

static void *flow_row(struct flow *flow)
{
	struct query *query = flow->context;
	void *row;

	query->batch.time_unit = (enum cst_time_unit)flow->clock.unit;
	row = query_row(query);
	flow->abandoned = query->stopped;
	return row;
}

/* The caller releases the flow, whatever this returns. */
static int run_flow(struct query *query, struct flow *flow,
		    const struct observer *observer)
{
	struct cst_capture *capture = query->capture;
	int ret;

	*flow = (struct flow){ capture->trace, &query->selection, observer,
			       query };
	if (!capture->trace)
		return fail("%s is of a bus, and has no instructions",
			    capture->path);
	if (capture_require_trace(capture->trace))
		return -1;
	profile_release(&capture->profile);
	capture->profile = (struct profile){};
	capture->trace->losses.count = capture->nr_given_losses;
	ret = flow_run(flow);
	capture->knows_losses = !ret && !flow->abandoned;
	return ret;
}

static int observe(struct query *query, const struct observer *observer)
{
	struct flow flow;
	int ret = run_flow(query, &flow, observer);

	if (!ret && !flow.abandoned)
		ret = flow_conclude_code(&flow);
	flow_release(&flow);
	return ret;
}

static struct cst_cost cost_of(const struct flow *flow, const struct cost *own,
			       const struct cost *total)
{
	uint64_t unknown = flow->knows_off ? 0 : CST_AMOUNT_UNKNOWN;

	return (struct cst_cost){ own->instructions,
				  total->instructions,
				  own->time,
				  total->time,
				  cost_elapsed(total),
				  unknown ?: total->untraced,
				  unknown ?: total->off,
				  unknown ?: total->held };
}

static bool is_asked(struct flow *flow, const struct call *call)
{
	const struct query *query = flow->context;

	return !query->functions ||
	       (flow_naming(flow, call->function) & NAMING_ASKED);
}

static void enter_call(struct flow *flow, struct call *call)
{
	struct query *query = flow->context;

	paths_enter(&query->capture->profile.paths, flow->lane, call);
	call->serial = 0;
	if (call->called && is_asked(flow, call))
		call->serial = query->functions && !query->part.call ?
				       call->number :
				       ++query->nr_calls;
}

static struct cst_call row_of(const struct flow *flow, const struct call *call)
{
	const struct thread *thread = &flow->lane->thread->thread;
	const struct node *node = call->item;

	return (struct cst_call){
		call->serial,
		call->began,
		cost_of(flow, &call->own, &call->total),
		call->function->index,
		node->parent->number,
		thread->pid,
		thread->tid,
		(call->finished ? CST_CALL_FINISHED : 0) |
			(call->by_jump ? CST_CALL_BY_JUMP : 0),
		flow->lane->calls.count,
		call->resolution,
	};
}

static void add_piece(const struct flow *flow, struct cst_cost *sum,
		      const struct call *call)
{
	sum->instructions += call->own.instructions;
	sum->total_instructions += call->total.instructions;
	sum->time += call->own.time;
	sum->total_time += call->total.time;
	sum->elapsed += cost_elapsed(&call->total);
	if (!flow->knows_off)
		return;
	sum->untraced += call->total.untraced;
	sum->off_cpu += call->total.off;
	sum->held += call->total.held;
}

static void pass_pending(struct query *query, struct pending_call *pending)
{
	if (pending->number)
		*(struct cst_call *)query_row(query) = pending->row;
	pending->number = 0;
}

/* Only the next call of an inlined function shows that the last has no more pieces. */
static void leave_inlined(struct flow *flow, const struct call *call)
{
	struct query *query = flow->context;
	struct pending_call *pending =
		vec_reach(&query->pending, flow->lane->number);

	query->batch.time_unit = (enum cst_time_unit)flow->clock.unit;
	if (call->serial) {
		pass_pending(query, pending);
		*pending = (struct pending_call){ row_of(flow, call),
						  call->number };
	} else if (pending->number == call->number) {
		add_piece(flow, &pending->row.cost, call);
	}
	flow->abandoned = query->stopped;
}

static void leave_call(struct flow *flow, struct call *call)
{
	if (call->inlined && call->number && is_asked(flow, call))
		leave_inlined(flow, call);
	else if (call->serial)
		*(struct cst_call *)flow_row(flow) = row_of(flow, call);
}

static int give_calls(struct query *query)
{
	struct observer observer = { .only_sums = true,
				     .shows_numbers = query->functions,
				     .enter = enter_call,
				     .leave = leave_call };
	char *list = query_names(&query->selection.numbered, query->functions);
	int ret = observe(query, &observer);

	vec_for_each(pending, &query->pending)
		pass_pending(query, pending);
	release(query->pending.items);
	release(query->selection.numbered.items);
	release(list);
	return ret;
}

int cst_capture_calls(struct cst_capture *capture, const struct cst_part *part,
		      const char *functions, cst_batch_fn *fn, void *context,
		      struct cst_error *err)
{
	struct query query = QUERY(cst_call, give_calls);

	query.functions = functions;
	return query_ask(&query, part, err);
}

static struct paths *paths_of(struct flow *flow)
{
	return &((struct query *)flow->context)->capture->profile.paths;
}

static void enter_total(struct flow *flow, struct call *call)
{
	paths_enter(paths_of(flow), flow->lane, call);
}

static void pass_totals(struct flow *flow, const struct rows *rows,
			uint32_t flags)
{
	uint64_t unknown = flow->knows_off ? 0 : CST_AMOUNT_UNKNOWN;

	vec_for_each(row, rows)
		*(struct cst_total *)flow_row(flow) = (struct cst_total){
			row->calls,
			cost_of(flow, &row->own, &row->total),
			row->function->index,
			flags,
			cost_elapsed(&row->own),
			unknown ?: row->own.off,
			unknown ?: row->own.held,
			cost_resolution(&row->own)
		};
}

static int give_totals(struct query *query)
{
	struct observer observer = profile_observer;
	struct profile *profile = &query->capture->profile;
	struct flow flow;
	int ret;

	observer.paths = paths_of;
	observer.enter = enter_total;
	ret = run_flow(query, &flow, &observer);
	if (!ret)
		ret = flow_conclude_code(&flow);
	if (!ret) {
		profile_finish(profile);
		pass_totals(&flow, &profile->rows, 0);
		pass_totals(&flow, &profile->inlined, CST_TOTAL_INLINED);
	}
	flow_release(&flow);
	return ret;
}

int cst_capture_totals(struct cst_capture *capture, const struct cst_part *part,
		       cst_batch_fn *fn, void *context, struct cst_error *err)
{
	return query_ask(&QUERY(cst_total, give_totals), part, err);
}

static struct cst_moment moment_of(const struct flow *flow, uint64_t time)
{
	return (struct cst_moment){ time, flow->self->thread.pid,
				    flow->self->thread.tid,
				    flow->stretch->stream->source->cpu };
}

static struct cst_place place_of(struct flow *flow, uint64_t address)
{
	struct place place;

	if (!view_locate(&flow->view, address, &place))
		return (struct cst_place){ address, 0, CST_NO_FUNCTION };
	return (struct cst_place){
		address, place.address,
		image_symbol_at(place.image, place.address)->index
	};
}

static void see_branch(struct flow *flow, uint64_t from, uint64_t to)
{
	struct cst_branch *row = flow_row(flow);

	*row = (struct cst_branch){ moment_of(flow, flow->now),
				    place_of(flow, from), place_of(flow, to) };
}

static int give_branches(struct query *query)
{
	return observe(query, &(struct observer){ .branch = see_branch });
}

int cst_capture_branches(struct cst_capture *capture,
			 const struct cst_part *part, cst_batch_fn *fn,
			 void *context, struct cst_error *err)
{
	return query_ask(&QUERY(cst_branch, give_branches), part, err);
}

static void see_element(struct flow *flow, const struct element *element,
			const struct symbol *function)
{
	struct cst_range *row;

	if (element->type != ELEMENT_RANGE)
		return;
	row = flow_row(flow);
	*row = (struct cst_range){ moment_of(flow, element->time),
				   place_of(flow, element->address),
				   element->end - element->address,
				   element->number, element->duration };
}

static int give_ranges(struct query *query)
{
	return observe(query, &(struct observer){ .element = see_element });
}

int cst_capture_ranges(struct cst_capture *capture, const struct cst_part *part,
		       cst_batch_fn *fn, void *context, struct cst_error *err)
{
	return query_ask(&QUERY(cst_range, give_ranges), part, err);
}

static void see_bus_row(const struct bus_input *input,
			const struct bus_row *row, void *context)
{
	struct query *query = context;

	*(struct cst_bus_row *)query_row(query) = (struct cst_bus_row){
		row->probe->info.name, row->time,
		is_window(row->record->type) ? probe_window_s(row->probe) : 0,
		row->after_gap, *row->record
	};
}

static int run_bus(struct query *query, bus_row_fn *fn)
{
	struct cst_capture *capture = query->capture;

	if (!capture->bus)
		capture->bus = bus_input_open(capture->path, &capture->hints);
	if (!capture->bus ||
	    bus_select(capture->bus, capture->trace, &query->selection))
		return -1;
	query->batch.time_unit = capture->bus->ticks_per_s ? CST_UNIT_NS :
							     CST_UNIT_TICKS;
	return bus_input_run(capture->bus, false, fn, query);
}

static int give_bus(struct query *query)
{
	return run_bus(query, see_bus_row);
}

int cst_capture_bus(struct cst_capture *capture, const struct cst_part *part,
		    cst_batch_fn *fn, void *context, struct cst_error *err)
{
	return query_ask(&QUERY(cst_bus_row, give_bus), part, err);
}

/* One at a time, so that only one message is kept. */
static void pass_loss(struct query *query, const struct loss *loss)
{
	char *message = loss_describe(loss);

	*(struct cst_loss *)query_row(query) =
		(struct cst_loss){ loss_name(loss->kind), message,
				   loss->amount };
	query_flush(query);
	release(message);
}

static void skip_bus_row(const struct bus_input *input,
			 const struct bus_row *row, void *context)
{
}

/* Both passes find the losses of the file itself, so the second gives only its probes'. */
static int give_losses(struct query *query)
{
	struct capture *trace = query->capture->trace;
	bool has_trace = trace &&
			 (trace->sources.count || !capture_has_bus(trace));
	struct flow flow = {};
	int ret = 0;

	if (has_trace) {
		if (!query->capture->knows_losses)
			ret = run_flow(query, &flow, NULL);
		vec_for_each(loss, &trace->losses)
			if (!ret)
				pass_loss(query, loss);
		flow_release(&flow);
		if (ret || !capture_has_bus(trace))
			return ret;
	}
	if (run_bus(query, skip_bus_row))
		return -1;
	vec_for_each(loss, &query->capture->bus->losses)
		if (!has_trace || loss->probe)
			pass_loss(query, loss);
	return 0;
}

int cst_capture_losses(struct cst_capture *capture, cst_batch_fn *fn,
		       void *context, struct cst_error *err)
{
	struct query query = QUERY(cst_loss, give_losses);

	query.is_of_losses = true;
	return query_ask(&query, NULL, err);
}
