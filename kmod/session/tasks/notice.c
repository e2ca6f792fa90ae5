// SPDX-License-Identifier: GPL-2.0-only
/* The queue of notices between a session's threads and its reader. */
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat.h"
#include "session.h"

/* Twice what a process can have mapped by default. A stopped reader costs no more. */
#define MAX_QUEUED	 SZ_128K
#define MAX_PINNED_BYTES SZ_32M

static void notices_kick(struct irq_work *work)
{
	wake_up(&container_of(work, struct cst_notices, end_kick)->reader);
}

void cst_notices_init(struct cst_notices *notices)
{
	init_irq_work(&notices->end_kick, notices_kick);
	init_waitqueue_head(&notices->reader);
	init_waitqueue_head(&notices->waiters);
	mutex_init(&notices->lock);
	INIT_LIST_HEAD(&notices->queue);
}

static void news_free(struct cst_news *news)
{
	if (!news)
		return;
	if (news->notice.flags & CST_CODE_FILE)
		path_put(&news->path);
	cst_pinned_free(news->pinned);
	cst_program_put(news->program);
	kfree(news);
}

static void news_free_all(struct list_head *list)
{
	struct cst_news *news, *next;

	list_for_each_entry_safe(news, next, list, entry)
		news_free(news);
}

static size_t news_pinned_bytes(const struct cst_news *news)
{
	return news->notice.flags & CST_CODE_PINNED ? news->notice.bytes : 0;
}

/* Once no thread can reach the session any more. */
void cst_notices_close(struct cst_notices *notices)
{
	LIST_HEAD(unread);

	mutex_lock(&notices->lock);
	WRITE_ONCE(notices->closed, true);
	list_splice_init(&notices->queue, &unread);
	mutex_unlock(&notices->lock);
	wake_up_all(&notices->waiters);
	irq_work_sync(&notices->end_kick);
	news_free_all(&unread);
	news_free(notices->taken);
}

/* Interrupts are off, perhaps inside the scheduler. A thread is counted only once. */
void cst_notices_count_end(struct cst_thread *thread)
{
	struct cst_follower *follower = thread->follower;

	if (xchg(&thread->alive, 0) &&
	    atomic_dec_and_test(&follower->notices.nr_alive) &&
	    READ_ONCE(follower->session))
		irq_work_queue(&follower->notices.end_kick);
}

/* Returns NULL if there is no memory, which the reader is told. */
struct cst_news *cst_batch_add(struct cst_batch *batch, u32 type)
{
	struct cst_news *news = kzalloc(sizeof(*news), GFP_KERNEL_ACCOUNT);

	if (!news) {
		batch->lost = true;
		return NULL;
	}
	news->notice.type = type;
	news->notice.pid = batch->pid;
	news->program = cst_program_get(batch->program);
	list_add_tail(&news->entry, &batch->news);
	return news;
}

static void notices_queue(struct cst_notices *notices, struct cst_news *news)
{
	if (notices->pinned_bytes + news_pinned_bytes(news) > MAX_PINNED_BYTES) {
		cst_pinned_free(news->pinned);
		news->pinned = NULL;
		news->notice.flags &= ~CST_CODE_PINNED;
	}
	notices->pinned_bytes += news_pinned_bytes(news);
	if (notices->nr_queued == notices->nr_given_back)
		WRITE_ONCE(notices->progress_jiffies, jiffies);
	notices->nr_queued++;
	list_move_tail(&news->entry, &notices->queue);
}

/*
 * Empties the batch, and returns a ticket for cst_notices_await(). With @stamp, news
 * that has no time gets the present one.
 */
unsigned long cst_notices_post(struct cst_notices *notices,
			       struct cst_batch *batch, bool stamp)
{
	struct cst_news *news, *next;
	unsigned long ticket;
	u64 now;

	mutex_lock(&notices->lock);
	now = stamp ? ktime_get_mono_fast_ns() : 0;
	list_for_each_entry_safe(news, next, &batch->news, entry) {
		if (notices->closed ||
		    notices->nr_queued - notices->nr_given_back == MAX_QUEUED) {
			batch->lost = true;
			break;
		}
		if (!news->notice.time_ns)
			news->notice.time_ns = now;
		notices_queue(notices, news);
	}
	notices->lost |= batch->lost;
	ticket = notices->nr_queued;
	mutex_unlock(&notices->lock);
	wake_up(&notices->reader);
	news_free_all(&batch->news);
	return ticket;
}

static bool notices_answered(struct cst_notices *notices, unsigned long ticket)
{
	/* Pairs with notices_give_back(), so that the filters are seen too. */
	unsigned long given_back = smp_load_acquire(&notices->nr_given_back);

	return READ_ONCE(notices->closed) || (long)(given_back - ticket) >= 0;
}

/* Returns whether the reader has given back all news up to @ticket. See gate.c for the limits. */
bool cst_notices_await(struct cst_notices *notices, unsigned long ticket)
{
	unsigned long waited, limit;

	while (!notices_answered(notices, ticket) &&
	       !fatal_signal_pending(current)) {
		waited = jiffies - READ_ONCE(notices->progress_jiffies);
		limit = signal_pending(current) ? CST_SIGNAL_JIFFIES :
						  CST_DEADLINE_JIFFIES;
		if (waited >= limit)
			return false;
		wait_event_killable_timeout(notices->waiters,
					    notices_answered(notices, ticket),
					    min_t(long, limit - waited,
						  CST_SIGNAL_JIFFIES));
	}
	return true;
}

static bool notices_end_is_due(struct cst_notices *notices)
{
	return !atomic_read(&notices->nr_alive) && !notices->end_told;
}

__poll_t cst_notices_poll(struct cst_notices *notices, struct file *file,
			  poll_table *wait)
{
	bool due;

	if (!(poll_requested_events(wait) & EPOLLPRI))
		return 0;
	poll_wait(file, &notices->reader, wait);
	mutex_lock(&notices->lock);
	due = !list_empty(&notices->queue) || notices->lost ||
	      notices_end_is_due(notices);
	mutex_unlock(&notices->lock);
	return due ? EPOLLPRI : 0;
}

/* Returns the news, for the caller to free outside the lock. */
static struct cst_news *notices_give_back(struct cst_notices *notices)
{
	struct cst_news *news = notices->taken;

	if (!news)
		return NULL;
	notices->taken = NULL;
	notices->pinned_bytes -= news_pinned_bytes(news);
	WRITE_ONCE(notices->progress_jiffies, jiffies);
	/* Pairs with notices_answered(). */
	smp_store_release(&notices->nr_given_back, notices->nr_given_back + 1);
	wake_up_all(&notices->waiters);
	return news;
}

static void notices_take(struct cst_notices *notices,
			 struct cst_follower *follower,
			 struct cst_notice *notice)
{
	notices->taken = list_first_entry_or_null(&notices->queue,
						  struct cst_news, entry);
	if (notices->taken) {
		list_del(&notices->taken->entry);
		*notice = notices->taken->notice;
		raw_spin_lock_irq(&follower->lock);
		notice->cookie = notices->taken->program->cookie;
		raw_spin_unlock_irq(&follower->lock);
	} else if (notices->lost) {
		notice->type = CST_NOTICE_LOST;
		notices->lost = false;
	} else if (notices_end_is_due(notices)) {
		notice->type = CST_NOTICE_END;
		notices->end_told = true;
	}
}

int cst_notices_next(struct cst_follower *follower, struct cst_notice *notice)
{
	struct cst_notices *notices = &follower->notices;
	struct cst_header header = notice->header;
	struct cst_news *given_back;

	memset(notice, 0, sizeof(*notice));
	mutex_lock(&notices->lock);
	given_back = notices_give_back(notices);
	notices_take(notices, follower, notice);
	mutex_unlock(&notices->lock);
	news_free(given_back);
	notice->header = header;
	return notice->type ? 0 : -EAGAIN;
}

/* The process could map the file, but that gives the reader no right to it. */
static struct file *path_open_for_caller(const struct path *path,
					 struct cst_error *err)
{
	if (!cst_path_is_readable(path))
		return ERR_PTR(
			cst_fail(err, CST_CAUSE_PRIVILEGE, NULL,
				 "the caller may not read the mapped file"));
	return dentry_open(path, O_RDONLY | O_LARGEFILE, current_cred());
}

struct file *cst_notices_open(struct cst_notices *notices, bool pinned,
			      struct cst_error *err)
{
	struct cst_pinned *pages = NULL;
	struct path path = {};
	struct cst_news *news;
	struct file *file;

	mutex_lock(&notices->lock);
	news = notices->taken;
	if (news && pinned) {
		swap(pages, news->pinned);
	} else if (news && (news->notice.flags & CST_CODE_FILE)) {
		path = news->path;
		path_get(&path);
	}
	mutex_unlock(&notices->lock);

	if (pages)
		return cst_pinned_open(pages, err);
	if (!path.dentry)
		return ERR_PTR(cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
					"the last notice has no %s",
					pinned ? "pinned pages left" : "file"));
	file = path_open_for_caller(&path, err);
	path_put(&path);
	return file;
}

/* Returns a reference to the last notice's program, or NULL after filling in @err. */
struct cst_program *cst_notices_program(struct cst_notices *notices,
					struct cst_error *err)
{
	struct cst_program *program = NULL;

	mutex_lock(&notices->lock);
	if (notices->taken)
		program = cst_program_get(notices->taken->program);
	mutex_unlock(&notices->lock);
	if (!program)
		cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
			 "the caller holds no notice of a process");
	return program;
}
