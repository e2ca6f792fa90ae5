/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Following the threads of a process. follow.c finds them, pmu.c sees them come and go,
 * recall.c brings one back into the driver, and gate.c makes it wait there.
 */
#ifndef CST_FOLLOW_H
#define CST_FOLLOW_H

#include <linux/hashtable.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/wait.h>

#include "notice.h"

struct file;
struct perf_event;

/* How long a thread waits for a reader that does nothing. The uapi and the manual state them. */
#define CST_DEADLINE_JIFFIES (10 * HZ)
#define CST_SIGNAL_JIFFIES   HZ

/* Where the threads of a lossless stream wait while it is held. */
struct cst_gate {
	wait_queue_head_t waiters;
	/* Counts each closing and each opening, so it is odd while the gate is closed. */
	unsigned int moves;
	unsigned long closed_jiffies;
	/* For how long it has been closed in all; while it is, less the time of the closing. */
	atomic64_t closed_ns;
	/* Unless it is 0, how long the others let the longest waiter go first. */
	unsigned int turn_us;
	/* Under the lock of @waiters: that thread's @served_at, during the closing @oldest_at. */
	unsigned int oldest;
	unsigned int oldest_at;
};

/*
 * A session's threads. A thread can sleep in a system call with a recall pending, and
 * perf frees the event of one that exits in its own time, so this outlives the session.
 */
struct cst_follower {
	struct kref users;
	/* Valid while interrupts are off or @events_lock is held; NULL once it has ended. */
	struct cst_session *session;
	struct pid *process;
	/* The session's creator, unless that is of @process itself. */
	struct task_struct *reader;
	/* The traced thread that each CPU runs, or NULL. */
	struct cst_thread *__percpu *running;
	struct cst_gate gate;
	/* That of @process if the session gives notices, and otherwise NULL. */
	struct cst_program *first_program;
	struct cst_notices notices;

	/*
	 * Guards creating and releasing perf events, and @nr_listed. perf's locks nest
	 * inside it, so perf's calls into the driver never take it.
	 */
	struct mutex events_lock;
	/* How many threads the process had when they were last listed. */
	int nr_listed;

	/* Guards these three, programs' filters, and each thread's @ended and @parent_tid. */
	raw_spinlock_t lock;
	u32 last_version;
	DECLARE_HASHTABLE(threads, 8);
	/* Threads that have ended, and still have something to release. */
	struct hlist_head ended;
};

/* Whether a stream lets a thread or a CPU get anything done: see grant.c. */
struct cst_progress {
	/* Counts the grants in which it did not. */
	unsigned int strikes;
	/* Of the last different registers with which grants have expired, the latest first. */
	u32 regs_hashes[4];
	/* Its next grant is to wait until a timer has been seen to expire. */
	bool awaits_timer;
};

/* See absence.c. The moments are 0 where there is none. */
struct cst_absence {
	/* When it was switched out, and whether it could have run on. */
	u64 out_ns;
	bool preempted;
	/* The driver is taking its CPU away: see recall.c. */
	bool ushered;
	/* What the gate and the reader had used by then. */
	u64 closed_ns;
	u64 reader_ns;
	/* Since when it has been recalled, as far as that is not in @held_ns. */
	u64 hold_ns;
	/* When its last slice ended, and whether a record says so. */
	u64 ended_ns;
	bool end_told;
	/* What has yet to be told. */
	u64 off_ns;
	u64 held_ns;
};

/* The follower's lists, its event and its recall each hold a reference. */
struct cst_thread {
	struct kref users;
	struct hlist_node node;
	struct cst_follower *follower;
	/* No reference is held: perf has one, until @ended is set. */
	struct task_struct *task;
	bool ended;
	/* It is counted in the notices' @nr_alive. */
	int alive;
	/* Its creator, until the reader has been told; then 0. */
	u32 parent_tid;
	u32 parent_pid;
	/* The event that follows it, unless that is inherited; and see pmu.c. */
	struct perf_event *root;
	struct perf_event *anchor;
	/* See recall.c. */
	struct file *recall;
	struct file *pending;

	/* Once it runs, the rest belongs to its CPU. */

	/* With notices, its process; and see cst_program_inherit(). */
	struct cst_program *program;
	struct cst_program *spare;
	/* When it was created as a process, until the reader has been told; or 0. */
	u64 born_ns;
	/* See mapping.c. */
	struct hlist_node watch_node;
	struct cst_mapping_hint mapped;
	/* It has yet to be recalled for the first time, or since it called exec. */
	bool is_new;
	bool called_exec;
	/* The driver has been called by perf, which holds its lock. */
	bool in_perf;
	/* It is leaving the driver for user mode. */
	bool returning;
	/* What it has created in the present system call. */
	struct cst_thread *child;
	/* It has been seen to exit. */
	bool exited;
	/* It is traced no more. */
	bool left;
	/* It is between a start and a stop address. */
	bool started;
	/* Since its last slice it has run where there is no source, or was not seen. */
	bool untraced;
	bool missed;
	/* The gate's @moves when it last gave up waiting there, and last began a slice. */
	unsigned int gave_up_at;
	unsigned int served_at;
	struct cst_progress progress;
	struct cst_absence absence;
};

/* The traced thread that this CPU runs, or NULL. Preemption is off. */
static inline struct cst_thread *
cst_follower_current(struct cst_follower *follower)
{
	return this_cpu_read(*follower->running);
}

#ifdef CONFIG_PERF_EVENTS
/* follow.c */
int cst_follow_begin(struct cst_session *session, struct task_struct *task,
		     struct cst_error *err);
void cst_follow_end(struct cst_session *session);
void cst_follower_put(struct cst_follower *follower);
int cst_follower_attach(struct cst_follower *follower, struct task_struct *task);
void cst_follower_reap(struct cst_follower *follower);
struct cst_thread *cst_thread_create(struct cst_follower *follower,
				     struct task_struct *task);
void cst_thread_end(struct cst_thread *thread);
void cst_thread_put(struct cst_thread *thread);

/* pmu.c */
int cst_pmu_attach(struct cst_thread *thread);
void cst_pmu_detach(struct cst_thread *thread);
void cst_pmu_recalled(struct cst_thread *thread);
int cst_pmu_init(void);
void cst_pmu_exit(void);

/* recall.c */
int cst_recall_arm(struct cst_thread *thread);
void cst_recall_disarm(struct cst_thread *thread);
bool cst_recall(struct cst_thread *thread);
int cst_recall_init(void);
void cst_recall_exit(void);
#else
/* cst_request_read() refuses every session that would need these. */
static inline int cst_follow_begin(struct cst_session *session,
				   struct task_struct *task,
				   struct cst_error *err)
{
	return -EOPNOTSUPP;
}

static inline void cst_follow_end(struct cst_session *session)
{
}

static inline void cst_follower_put(struct cst_follower *follower)
{
}

static inline bool cst_recall(struct cst_thread *thread)
{
	return false;
}

static inline int cst_pmu_init(void)
{
	return 0;
}

static inline void cst_pmu_exit(void)
{
}
#endif

/* gate.c: the first four take NULL, for a session that is not lossless. */
void cst_gate_set(struct cst_gate *gate, bool closed);
void cst_gate_set_turn(struct cst_gate *gate, u64 ns);
void cst_gate_note_served(const struct cst_gate *gate,
			  struct cst_thread *thread);
void cst_gate_wake(struct cst_gate *gate);
void cst_gate_wait(struct cst_gate *gate, struct cst_thread *thread);
bool cst_gate_given_up(const struct cst_gate *gate,
		       const struct cst_thread *thread);
u64 cst_gate_closed_ns(const struct cst_gate *gate, u64 now_ns);

/* absence.c */
void cst_absence_switch_out(struct cst_thread *thread);
void cst_absence_switch_in(struct cst_thread *thread);
void cst_absence_begin_hold(struct cst_thread *thread);
void cst_absence_end_hold(struct cst_session *session,
			  struct cst_thread *thread);
void cst_absence_note_interrupt(struct cst_session *session, u64 began_ns);
void cst_absence_end_slice(struct cst_thread *thread, u64 time_ns, bool told);
void cst_absence_begin_slice(struct cst_session *session,
			     struct cst_thread *thread, u64 time_ns);

#endif /* CST_FOLLOW_H */
