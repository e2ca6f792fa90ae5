// SPDX-License-Identifier: GPL-2.0-only
/* The threads that a session follows: finding the first ones, and letting go of them. */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "session.h"
#include "request.h"

static void follower_free(struct kref *users)
{
	struct cst_follower *follower =
		container_of(users, struct cst_follower, users);

	put_pid(follower->process);
	if (follower->reader)
		put_task_struct(follower->reader);
	cst_program_put(follower->first_program);
	free_percpu(follower->running);
	kfree(follower);
}

void cst_follower_put(struct cst_follower *follower)
{
	if (follower)
		kref_put(&follower->users, follower_free);
}

static void thread_free(struct kref *users)
{
	struct cst_thread *thread =
		container_of(users, struct cst_thread, users);

	cst_follower_put(thread->follower);
	cst_thread_put(thread->child);
	cst_program_put(thread->program);
	cst_program_put(thread->spare);
	kfree(thread);
}

void cst_thread_put(struct cst_thread *thread)
{
	if (thread)
		kref_put(&thread->users, thread_free);
}

static bool follower_add(struct cst_follower *follower,
			 struct cst_thread *thread)
{
	bool open;

	raw_spin_lock_irq(&follower->lock);
	open = follower->session;
	if (open) {
		kref_get(&thread->users);
		thread->alive = 1;
		atomic_inc(&follower->notices.nr_alive);
		hash_add(follower->threads, &thread->node,
			 (unsigned long)thread->task);
	}
	raw_spin_unlock_irq(&follower->lock);
	return open;
}

/* Returns a reference, or NULL if there is no memory or the session has ended. */
struct cst_thread *cst_thread_create(struct cst_follower *follower,
				     struct task_struct *task)
{
	struct cst_thread *thread = kzalloc(sizeof(*thread), GFP_KERNEL_ACCOUNT);

	if (!thread)
		return NULL;
	kref_init(&thread->users);
	kref_get(&follower->users);
	thread->follower = follower;
	thread->task = task;
	thread->is_new = true;
	if (!cst_recall_arm(thread) && follower_add(follower, thread))
		return thread;
	cst_recall_disarm(thread);
	cst_thread_put(thread);
	return NULL;
}

static void thread_end_locked(struct cst_thread *thread)
{
	if (thread->ended)
		return;
	thread->ended = true;
	cst_notices_count_end(thread);
	hash_del(&thread->node);
	hlist_add_head(&thread->node, &thread->follower->ended);
}

/*
 * The thread's event is gone. perf says so with its own locks held, under which no
 * other event can be released, so the rest is left to cst_follower_reap().
 */
void cst_thread_end(struct cst_thread *thread)
{
	raw_spin_lock_irq(&thread->follower->lock);
	thread_end_locked(thread);
	raw_spin_unlock_irq(&thread->follower->lock);
}

/*
 * Releases what ended threads have left. Each fork leads here, so they cannot pile
 * up. A work item would not do: the files that a kernel thread closes keep the module
 * in use for a while, and an rmmod just after a recording would fail.
 */
void cst_follower_reap(struct cst_follower *follower)
{
	struct cst_thread *thread;
	struct hlist_node *next;
	HLIST_HEAD(ended);

	lockdep_assert_held(&follower->events_lock);
	raw_spin_lock_irq(&follower->lock);
	hlist_move_list(&follower->ended, &ended);
	raw_spin_unlock_irq(&follower->lock);

	hlist_for_each_entry_safe(thread, next, &ended, node) {
		cst_pmu_detach(thread);
		cst_recall_disarm(thread);
		cst_thread_put(thread);
	}
}

static bool follower_has(struct cst_follower *follower, struct task_struct *task)
{
	struct cst_thread *thread;

	raw_spin_lock_irq(&follower->lock);
	hash_for_each_possible(follower->threads, thread, node,
			       (unsigned long)task)
		if (thread->task == task)
			break;
	raw_spin_unlock_irq(&follower->lock);
	return thread;
}

/* Takes references to threads that are not followed yet, and returns how many. */
static unsigned int follower_list(struct cst_follower *follower,
				  struct task_struct *task,
				  struct task_struct **found, unsigned int room)
{
	struct task_struct *thread;
	unsigned int count = 0;

	rcu_read_lock();
	follower->nr_listed = get_nr_threads(task);
	for_each_thread(task, thread) {
		if ((thread->flags & PF_EXITING) ||
		    follower_has(follower, thread))
			continue;
		found[count++] = get_task_struct(thread);
		if (count == room)
			break;
	}
	rcu_read_unlock();
	return count;
}

static int follower_attach_one(struct cst_follower *follower,
			       struct task_struct *task)
{
	struct cst_thread *thread = cst_thread_create(follower, task);
	struct cst_session *session = follower->session;
	int ret;

	if (!thread)
		return -ENOMEM;
	thread->program = cst_program_get(follower->first_program);
	thread->started =
		!cst_filters_have(&session->config.filters, CST_FILTER_START);
	/* Only a thread that was created while the others were listed comes so late. */
	thread->missed = READ_ONCE(session->tracing);
	if (thread->missed)
		cst_session_lose(session, CST_LOSS_UNTRACED,
				 task_pid_nr_ns(task, session->pid_ns), false);
	ret = cst_pmu_attach(thread);
	if (ret)
		cst_thread_end(thread);
	cst_thread_put(thread);
	/* It has exited meanwhile. */
	return ret == -ESRCH ? 0 : ret;
}

/*
 * Follows each thread of @task's process that is not followed yet. Those can create
 * more until their turn comes, so this goes round until it finds none.
 */
int cst_follower_attach(struct cst_follower *follower, struct task_struct *task)
{
	unsigned int i, count, room = get_nr_threads(task) + 1;
	struct task_struct **found =
		kvmalloc_array(room, sizeof(*found), GFP_KERNEL);
	int ret = 0;

	lockdep_assert_held(&follower->events_lock);
	if (!found)
		return -ENOMEM;
	do {
		count = follower_list(follower, task, found, room);
		for (i = 0; i < count; i++) {
			if (!ret)
				ret = follower_attach_one(follower, found[i]);
			put_task_struct(found[i]);
		}
		if (!ret && fatal_signal_pending(current))
			ret = -EINTR;
	} while (count && !ret);
	kvfree(found);
	return ret;
}

static struct cst_follower *follower_create(struct cst_session *session,
					    struct task_struct *task)
{
	struct cst_follower *follower = kzalloc(sizeof(*follower), GFP_KERNEL);

	if (!follower)
		return NULL;
	follower->running = alloc_percpu(struct cst_thread *);
	if (!follower->running) {
		kfree(follower);
		return NULL;
	}
	kref_init(&follower->users);
	mutex_init(&follower->events_lock);
	raw_spin_lock_init(&follower->lock);
	init_waitqueue_head(&follower->gate.waiters);
	cst_notices_init(&follower->notices);
	follower->session = session;
	follower->process = get_task_pid(task, PIDTYPE_TGID);
	if (!same_thread_group(task, current))
		follower->reader = get_task_struct(current);
	return follower;
}

/*
 * Follows the process of @task. That waits for an exec that is under way, which can
 * take as long as a file system likes, so cst_lock is not held. Whatever the result,
 * cst_follow_end() must follow.
 */
int cst_follow_begin(struct cst_session *session, struct task_struct *task,
		     struct cst_error *err)
{
	struct cst_follower *follower = follower_create(session, task);
	int ret;

	if (!follower)
		return -ENOMEM;
	session->follower = follower;
	if (session->config.flags & CST_SESSION_LOSSLESS)
		session->gate = &follower->gate;
	if (session->config.flags & CST_SESSION_NOTICES) {
		follower->first_program = cst_program_create(task_tgid_nr(task));
		if (!follower->first_program)
			return -ENOMEM;
	}

	mutex_lock(&follower->events_lock);
	ret = cst_follower_attach(follower, task);
	mutex_unlock(&follower->events_lock);
	if (!ret && follower->first_program &&
	    (session->config.flags & CST_SESSION_USER))
		ret = cst_mapping_tell_present(session, task);
	if (!ret || ret == -ENOMEM || ret == -EINTR)
		return ret;
	return cst_fail(
		err, CST_CAUSE_PRIVILEGE, NULL,
		"the kernel refuses a perf event on the process (%pe); a security module may forbid it",
		ERR_PTR(ret));
}

/* For a session that is stopped. No thread touches it once this returns. */
void cst_follow_end(struct cst_session *session)
{
	struct cst_follower *follower = session->follower;
	struct cst_thread *thread;
	struct hlist_node *next;
	unsigned int bucket;

	if (!follower)
		return;
	mutex_lock(&follower->events_lock);
	raw_spin_lock_irq(&follower->lock);
	WRITE_ONCE(follower->session, NULL);
	hash_for_each_safe(follower->threads, bucket, next, thread, node)
		thread_end_locked(thread);
	raw_spin_unlock_irq(&follower->lock);
	cst_follower_reap(follower);
	mutex_unlock(&follower->events_lock);
	synchronize_rcu();
	cst_notices_close(&follower->notices);
}
