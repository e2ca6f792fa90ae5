// SPDX-License-Identifier: GPL-2.0-only
/*
 * Filters for each process. The same function lies at another address in every program,
 * so a source is given a process's filters when a slice of that process begins. Between
 * threads and children that have the same ones, that costs nothing.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "ioctl.h"
#include "session.h"
#include "request.h"
#include "slice.h"

struct cst_program *cst_program_create(pid_t tgid)
{
	struct cst_program *program =
		kzalloc(sizeof(*program), GFP_KERNEL_ACCOUNT);

	if (program) {
		kref_init(&program->users);
		program->tgid = tgid;
	}
	return program;
}

struct cst_program *cst_program_get(struct cst_program *program)
{
	if (program)
		kref_get(&program->users);
	return program;
}

static void program_free(struct kref *users)
{
	kfree(container_of(users, struct cst_program, users));
}

void cst_program_put(struct cst_program *program)
{
	if (program)
		kref_put(&program->users, program_free);
}

static void program_renew(struct cst_follower *follower,
			  struct cst_program *program)
{
	lockdep_assert_held(&follower->lock);
	if (++follower->last_version == CST_OWN_FILTERS)
		follower->last_version++;
	WRITE_ONCE(program->version, follower->last_version);
}

/* A trigger stays, as the trace units' events and the sink are set up for it. */
static void program_keep_only_trigger(struct cst_follower *follower,
				      struct cst_program *program)
{
	const struct cst_filter *filter;
	unsigned int count = 0;

	if (program->version == CST_OWN_FILTERS && follower->session)
		program->filters = follower->session->config.filters;
	cst_for_each_filter(filter, &program->filters)
		if (filter->type == CST_FILTER_TRIGGER)
			program->filters.items[count++] = *filter;
	program->filters.count = count;
	program_renew(follower, program);
}

/*
 * At a fork, with interrupts off. perf does not say whether @child is a thread or a
 * process, so it gets its parent's program, and a copy in case it needs its own.
 */
void cst_program_inherit(struct cst_thread *child, struct cst_thread *parent)
{
	struct cst_program *from = parent->program, *copy = child->spare;
	struct cst_follower *follower = parent->follower;

	if (!from)
		return;
	child->program = cst_program_get(from);
	child->born_ns = ktime_get_mono_fast_ns();
	copy->has_writable = READ_ONCE(from->has_writable);
	raw_spin_lock(&follower->lock);
	copy->version = from->version;
	copy->cookie = from->cookie;
	copy->filters = from->filters;
	/* The child has code that these filters do not know of yet. */
	if (atomic_read(&from->nr_waiting))
		program_keep_only_trigger(follower, copy);
	raw_spin_unlock(&follower->lock);
}

/* When a new thread first runs, with interrupts off. */
void cst_program_settle(struct cst_thread *thread)
{
	if (!thread->spare || thread->spare->tgid)
		return;
	thread->spare->tgid = task_tgid_nr(current);
	if (thread->program->tgid == thread->spare->tgid)
		thread->born_ns = 0;
	else
		swap(thread->program, thread->spare);
}

/* After an exec. */
void cst_program_reset(struct cst_follower *follower,
		       struct cst_program *program)
{
	raw_spin_lock_irq(&follower->lock);
	WRITE_ONCE(program->version, CST_OWN_FILTERS);
	program->cookie = 0;
	raw_spin_unlock_irq(&follower->lock);
	WRITE_ONCE(program->has_writable, false);
}

struct program_cut {
	struct cst_follower *follower;
	struct cst_program *program;
};

static bool program_may_run(int cpu, void *data)
{
	struct program_cut *cut = data;

	/* Pairs with thread_stop_running(). */
	return smp_load_acquire(per_cpu_ptr(cut->follower->running, cpu));
}

static void program_cut_slice(void *data)
{
	struct program_cut *cut = data;
	struct cst_session *session = READ_ONCE(cut->follower->session);
	struct cst_thread *thread = cst_follower_current(cut->follower);

	if (!session || !thread || thread->program != cut->program ||
	    !cst_slice_is_on(session))
		return;
	cst_slice_end(session);
	cst_slice_begin(session, 0);
}

/* From now on, the threads of @program run in slices that have begun since the call. */
void cst_program_cut_slices(struct cst_follower *follower,
			    struct cst_program *program)
{
	struct program_cut cut = { follower, program };

	if (program->tgid == task_tgid_nr(current) &&
	    get_nr_threads(current) == 1) {
		local_irq_disable();
		program_cut_slice(&cut);
		local_irq_enable();
		return;
	}
	/* Pairs with thread_start_running(). */
	smp_mb();
	on_each_cpu_cond(program_may_run, program_cut_slice, &cut, true);
}

/* For a process with code that the reader has not seen: too much trace loses nothing. */
void cst_program_unfilter(struct cst_follower *follower,
			  struct cst_program *program)
{
	raw_spin_lock_irq(&follower->lock);
	program_keep_only_trigger(follower, program);
	raw_spin_unlock_irq(&follower->lock);
	cst_program_cut_slices(follower, program);
}

/* On the source's CPU with interrupts off, before a slice of @thread. */
int cst_program_load(struct cst_session *session, struct cst_source *source,
		     struct cst_thread *thread)
{
	struct cst_program *program = thread->program;
	struct cst_component *comp = source->comp;
	int ret = 0;

	if (!program)
		return 0;
	if (source->version != READ_ONCE(program->version)) {
		source->config = session->config;
		raw_spin_lock(&thread->follower->lock);
		source->version = program->version;
		if (source->version != CST_OWN_FILTERS)
			source->config.filters = program->filters;
		raw_spin_unlock(&thread->follower->lock);
		ret = comp->driver->source->refilter(comp, &source->config,
						     &source->fault);
	}
	if (source->version != CST_OWN_FILTERS &&
	    !cst_filters_have(&source->config.filters, CST_FILTER_START) &&
	    !cst_filters_have(&source->config.filters, CST_FILTER_STOP))
		thread->started = true;
	return ret;
}

static int program_check_filters(struct cst_session *session,
				 const struct cst_filters *filters,
				 struct cst_error *err)
{
	struct cst_source *source;
	int ret;

	if (cst_filters_have(filters, CST_FILTER_TRIGGER) !=
	    cst_filters_have(&session->config.filters, CST_FILTER_TRIGGER))
		return cst_fail(
			err, CST_CAUSE_REQUEST, NULL,
			"a process has a trigger exactly if its session has one");
	mutex_lock(&session->lock);
	ret = cst_session_check_revoked(session, err);
	cst_for_each_source(source, session)
		if (!ret)
			ret = cst_filters_check(filters, source->comp, err);
	mutex_unlock(&session->lock);
	return ret;
}

int cst_program_set_filters(struct cst_session *session,
			    const struct cst_filters_args *args,
			    struct cst_error *err)
{
	struct cst_follower *follower = session->follower;
	struct cst_program *program;
	struct cst_filters filters;
	int ret;

	ret = cst_filters_read(&filters, &args->filters, err);
	if (ret)
		return ret;
	ret = program_check_filters(session, &filters, err);
	if (ret)
		return ret;
	program = cst_notices_program(&follower->notices, err);
	if (!program)
		return -ENOENT;

	raw_spin_lock_irq(&follower->lock);
	program->filters = filters;
	program->cookie = args->cookie;
	program_renew(follower, program);
	raw_spin_unlock_irq(&follower->lock);
	cst_program_cut_slices(follower, program);
	cst_program_put(program);
	return 0;
}
