/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Telling a session's reader of the code that its processes map; see <linux/cst_code.h>.
 * mapping.c finds the code, notice.c queues the news, pinned.c keeps pages that may
 * change, and program.c holds the filters that the reader sets in answer.
 */
#ifndef CST_NOTICE_H
#define CST_NOTICE_H

#include <linux/cst_code.h>
#include <linux/irq_work.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/path.h>
#include <linux/poll.h>
#include <linux/wait.h>

#include "component.h"

struct cst_follower;
struct cst_pinned;
struct cst_source;
struct cst_thread;

/* What the threads of one process share. */
struct cst_program {
	struct kref users;
	/* As the initial PID namespace has it. */
	pid_t tgid;
	/* Its threads that wait for the reader. */
	atomic_t nr_waiting;
	/* Some of its files' code has been writable. */
	bool has_writable;
	/* The rest is under the follower's lock. Equal versions mean equal filters. */
	u32 version;
	u64 cookie;
	struct cst_filters filters;
};

/* The version of the session's own filters, which a program does not copy. */
#define CST_OWN_FILTERS 0

/* What a thread has made executable since it was last in user mode. */
enum cst_mapped {
	CST_MAPPED_NOTHING,
	/* @bytes from @address, or from the result of the system call. */
	CST_MAPPED_RANGE,
	CST_MAPPED_RESULT,
	CST_MAPPED_ANYTHING,
};

struct cst_mapping_hint {
	enum cst_mapped what;
	unsigned long address;
	unsigned long bytes;
};

struct cst_news {
	struct list_head entry;
	struct cst_notice notice;
	struct cst_program *program;
	/* With CST_CODE_FILE, and CST_CODE_PINNED. */
	struct path path;
	struct cst_pinned *pinned;
};

/* News that is queued together. */
struct cst_batch {
	struct list_head news;
	struct cst_program *program;
	u32 pid;
	/* Some of it is missing. */
	bool lost;
	/* The reader must see it before the process goes on. */
	bool awaited;
};

struct cst_notices {
	/* Followed threads that have not ended. */
	atomic_t nr_alive;
	struct irq_work end_kick;
	wait_queue_head_t reader;
	wait_queue_head_t waiters;

	/* Guards the rest. Nothing that can wait for a file system is done under it. */
	struct mutex lock;
	struct list_head queue;
	/* The reader has this one. */
	struct cst_news *taken;
	/* Of all news so far. */
	unsigned long nr_queued;
	unsigned long nr_given_back;
	size_t pinned_bytes;
	/* When the reader last took one, or else had none to take. */
	unsigned long progress_jiffies;
	bool lost;
	bool end_told;
	bool closed;
};

/* notice.c */
void cst_notices_init(struct cst_notices *notices);
void cst_notices_close(struct cst_notices *notices);
void cst_notices_count_end(struct cst_thread *thread);
struct cst_news *cst_batch_add(struct cst_batch *batch, u32 type);
unsigned long cst_notices_post(struct cst_notices *notices,
			       struct cst_batch *batch, bool stamp);
bool cst_notices_await(struct cst_notices *notices, unsigned long ticket);
__poll_t cst_notices_poll(struct cst_notices *notices, struct file *file,
			  poll_table *wait);
int cst_notices_next(struct cst_follower *follower, struct cst_notice *notice);
struct file *cst_notices_open(struct cst_notices *notices, bool pinned,
			      struct cst_error *err);
struct cst_program *cst_notices_program(struct cst_notices *notices,
					struct cst_error *err);

/* mapping.c */
u64 cst_mapping_clock(void);
void cst_mapping_watch(struct cst_thread *thread);
void cst_mapping_unwatch(struct cst_thread *thread);
int cst_mapping_tell_present(struct cst_session *session,
			     struct task_struct *task);
void cst_mapping_tell(struct cst_thread *thread);

/* pinned.c */
struct cst_pinned *cst_pinned_create(unsigned long address, size_t bytes);
void cst_pinned_free(struct cst_pinned *pinned);
struct file *cst_pinned_open(struct cst_pinned *pinned, struct cst_error *err);

/* program.c */
struct cst_program *cst_program_create(pid_t tgid);
struct cst_program *cst_program_get(struct cst_program *program);
void cst_program_put(struct cst_program *program);
void cst_program_inherit(struct cst_thread *child, struct cst_thread *parent);
void cst_program_settle(struct cst_thread *thread);
void cst_program_reset(struct cst_follower *follower,
		       struct cst_program *program);
void cst_program_unfilter(struct cst_follower *follower,
			  struct cst_program *program);
void cst_program_cut_slices(struct cst_follower *follower,
			    struct cst_program *program);
int cst_program_load(struct cst_session *session, struct cst_source *source,
		     struct cst_thread *thread);
int cst_program_set_filters(struct cst_session *session,
			    const struct cst_filters_args *args,
			    struct cst_error *err);

#endif /* CST_NOTICE_H */
