// SPDX-License-Identifier: MIT
#include "death.h"
#include "ending.h"

struct inquest {
	const struct selection *selection;
	struct ending *ending;
};

/*
 * The user most likely asks about the last crash, or else the last death of any kind. Each
 * thread of a process has a record, and at most one says that the signal was its own.
 */
static void see_death(const struct cst_record *record, void *context)
{
	const struct cst_record_death *death = &record->death;
	const struct inquest *inquest = context;
	struct cst_record_death *best = &inquest->ending->death;

	if (record->type != CST_RECORD_DEATH ||
	    !selection_has_thread(inquest->selection, death->pid, death->tid))
		return;
	if (signal_is_crash(best->signal) && !signal_is_crash(death->signal))
		return;
	if (death->pid != best->pid)
		inquest->ending->nr_crashes += signal_is_crash(death->signal);
	else if (best->flags & CST_DEATH_TOOK_SIGNAL || !death->flags)
		return;
	*best = *death;
	if (!death->flags)
		best->tid = 0;
}

/* A recording by CPU follows no thread, but knows how the program that it started has ended. */
void ending_prepare(struct ending *ending, const struct flow *flow)
{
	json_object *killed =
		get_member(flow->capture->session, "killed", json_type_object);
	uint32_t pid = get_number(killed, "pid");

	*ending = (struct ending){};
	capture_visit_records(flow->capture, see_death,
			      &(struct inquest){ flow->selection, ending });
	if (!ending->death.signal && killed &&
	    capture_names_threads(flow->capture) &&
	    selection_has_thread(flow->selection, pid, pid))
		ending->death = (struct cst_record_death){
			.pid = pid, .signal = get_number(killed, "signal")
		};
}

static bool is_of_death(const struct ending *ending,
			const struct flow_thread *self)
{
	const struct cst_record_death *death = &ending->death;

	return !death->signal || (death->tid ? self->thread.tid == death->tid :
					       self->thread.pid == death->pid);
}

static const struct step *last_range(const struct ending *ending,
				     const struct history *history)
{
	size_t i = history->steps.count;
	const struct step *step;

	while (i--) {
		step = &history->steps.items[i];
		if (step->type == STEP_RANGE &&
		    is_of_death(ending, history->threads.items[step->thread]))
			return step;
	}
	return NULL;
}

/* A handler of the fault may have ended the program, by raising its signal again or by abort(). */
static bool is_in_handler(const struct history *history,
			  struct standing standing)
{
	while (history_go_out(history, &standing))
		if (standing.by_exception)
			return true;
	return false;
}

/* A fault returns to the instruction that caused it, which is in no range as it did not run. */
static void place_fault(struct ending *ending, const struct history *history)
{
	const struct step *fault = ending->exception;
	struct view *view = allocate(struct view);
	struct place place;

	history_view(history, fault, view);
	if (view_locate(view, fault->address, &place) && fault->known &&
	    !history->sites.items[fault->site].exception) {
		ending->step = fault;
		ending->standing = (struct standing){ fault->address,
						      fault->site,
						      fault->known };
	}
	/* For a bad access to memory, only the kernel knows whether it was the instruction's own. */
	if (signal_is_crash(ending->death.signal) &&
	    (ending->step != fault || (ending->death.signal != SIGSEGV &&
				       ending->death.signal != SIGBUS))) {
		ending->bad_address = fault->address;
		ending->has_bad_address = true;
	}
	release(view);
}

int ending_find(struct ending *ending, const struct history *history,
		const struct flow *flow)
{
	const struct step *step, *range = last_range(ending, history);
	bool faulted, lost_sight = false;

	if (!range)
		return fail("process %u was killed by signal %u, but %s has none of its last instructions",
			    ending->death.pid, ending->death.signal,
			    flow->capture->path);
	ending->range = range;
	ending->step = range;
	ending->thread = history->threads.items[range->thread];
	ending->standing = (struct standing){ range->address + range->bytes -
						      range->last_bytes,
					      range->site, range->known };
	for (step = range + 1; step <= vec_last(&history->steps); step++) {
		if (step->thread != range->thread)
			continue;
		lost_sight |= step->type != STEP_EXCEPTION;
		ending->exception = step->type == STEP_EXCEPTION ? step : NULL;
	}
	ending->is_reached = ending->exception && !lost_sight &&
			     !ending->thread->gap_pending;
	faulted = ending->is_reached && ending->exception->detail == CAUSE_FAULT;
	if (faulted && ending->death.signal)
		place_fault(ending, history);
	if ((ending->death.flags & CST_DEATH_HAS_ADDRESS) &&
	    (faulted || !ending->is_reached ||
	     is_in_handler(history, ending->standing))) {
		ending->bad_address = ending->death.address;
		ending->has_bad_address = true;
	}
	return 0;
}
