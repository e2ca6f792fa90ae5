// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeing a followed thread map code.
 *
 * The kernel has no hook for that which every configuration offers. But when a thread
 * makes a range executable, perf writes a record for each of its events that asks for
 * one, and first reads that event's clock. The follow event asks, has no buffer for the
 * record, and has the driver's function as its clock. That recalls the thread, which then
 * looks at its own address space.
 *
 * Every exec maps code. So a kernel that no longer read the clock would be found out at
 * the first one, and the reader would be told of a loss.
 */
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "compat.h"
#include "session.h"

#define MAX_PINNED_BYTES SZ_16M

/* The numbers of 32-bit Arm's system calls, which a 64-bit kernel has no names for. */
#define ARM_BRK	     45
#define ARM_MPROTECT 125
#define ARM_MMAP2    192

/* The current thread, once for each session that follows it and gives notices. */
static DEFINE_PER_CPU(struct hlist_head, watched_threads);

/* Interrupts are off, here and in the next. */
void cst_mapping_watch(struct cst_thread *thread)
{
	hlist_add_head(&thread->watch_node, this_cpu_ptr(&watched_threads));
}

void cst_mapping_unwatch(struct cst_thread *thread)
{
	hlist_del_init(&thread->watch_node);
}

/*
 * A look at the whole address space is always right. But a JIT compiler can have tens of
 * thousands of ranges, so the usual system calls say where to look.
 */
static struct cst_mapping_hint mapping_hint(void)
{
	struct cst_syscall call = cst_current_syscall();
	struct cst_mapping_hint hint = { CST_MAPPED_ANYTHING, call.first,
					 call.second };

	if (call.number == (call.narrow ? ARM_MMAP2 : CST_NR_MMAP))
		hint.what = CST_MAPPED_RESULT;
	else if (call.number == (call.narrow ? ARM_MPROTECT : __NR_mprotect))
		hint.what = CST_MAPPED_RANGE;
	/* An executable heap or stack has grown, over no other code. */
	else if (call.number == (call.narrow ? ARM_BRK : __NR_brk) ||
		 call.number < 0)
		hint.what = CST_MAPPED_NOTHING;
	return hint;
}

/* perf also reads the clock for its records of a fork and of an exit. */
u64 cst_mapping_clock(void)
{
	struct cst_thread *thread;
	unsigned long flags;

	if (current->flags & PF_EXITING)
		return 0;
	local_irq_save(flags);
	hlist_for_each_entry(thread, this_cpu_ptr(&watched_threads), watch_node) {
		if (thread->child || thread->mapped.what == CST_MAPPED_ANYTHING)
			continue;
		thread->mapped = mapping_hint();
		if (thread->mapped.what)
			cst_recall(thread);
	}
	local_irq_restore(flags);
	return 0;
}

static u32 vma_code_flags(struct vm_area_struct *vma)
{
	u32 flags = 0;

	if (vma->vm_file && S_ISREG(file_inode(vma->vm_file)->i_mode))
		flags |= CST_CODE_FILE;
	if (vma->vm_file && vma->anon_vma)
		flags |= CST_CODE_MODIFIED;
	if (vma->vm_flags & VM_WRITE)
		flags |= CST_CODE_WRITABLE;
	/* The kernel sets this only if the file is open for writing. */
	if (vma->vm_flags & VM_SHARED)
		flags |= CST_CODE_WRITABLE | CST_CODE_SHARED;
	return flags;
}

static bool code_is_writable_text(u32 flags)
{
	return (flags & (CST_CODE_FILE | CST_CODE_WRITABLE | CST_CODE_SHARED)) ==
	       (CST_CODE_FILE | CST_CODE_WRITABLE);
}

static void batch_add_vma(struct cst_batch *batch, struct vm_area_struct *vma,
			  unsigned long start, unsigned long end)
{
	struct cst_news *news = cst_batch_add(batch, CST_NOTICE_CODE);
	const char *name = NULL;
	struct cst_notice *notice;

	if (!news)
		return;
	notice = &news->notice;
	notice->flags = vma_code_flags(vma);
	notice->start = start;
	notice->bytes = end - start;
	if (notice->flags & CST_CODE_FILE) {
		notice->offset = ((u64)vma->vm_pgoff << PAGE_SHIFT) + start -
				 vma->vm_start;
		news->path = *cst_mapped_path(vma->vm_file);
		path_get(&news->path);
	}
	if (vma->vm_ops && vma->vm_ops->name)
		name = vma->vm_ops->name(vma);
	if (name)
		strscpy(notice->name, name, sizeof(notice->name));
	if (code_is_writable_text(notice->flags))
		WRITE_ONCE(batch->program->has_writable, true);
	/* The reader cannot use other code, so a JIT compiler is not slowed for it. */
	batch->awaited |= name ||
			  (notice->flags & (CST_CODE_FILE | CST_CODE_SHARED)) ==
				  CST_CODE_FILE;
}

/* Adds the code from @start up to @end, and returns whether there was any. */
static bool batch_add_range(struct cst_batch *batch, struct mm_struct *mm,
			    unsigned long start, unsigned long end,
			    bool only_writable)
{
	struct vm_area_struct *vma;
	bool found = false;

	if (mmap_read_lock_killable(mm))
		return true;
	for (; start < end; start = vma->vm_end) {
		vma = find_vma(mm, start);
		if (!vma || vma->vm_start >= end)
			break;
		if (!(vma->vm_flags & VM_EXEC) ||
		    (only_writable &&
		     !code_is_writable_text(vma_code_flags(vma))))
			continue;
		batch_add_vma(batch, vma, max(start, vma->vm_start),
			      min(end, vma->vm_end));
		found = true;
	}
	mmap_read_unlock(mm);
	return found;
}

/* Tells what the process of @task has mapped, as the session begins to follow it. */
int cst_mapping_tell_present(struct cst_session *session,
			     struct task_struct *task)
{
	struct cst_follower *follower = session->follower;
	struct cst_batch batch = {
		.news = LIST_HEAD_INIT(batch.news),
		.program = follower->first_program,
		.pid = task_tgid_nr_ns(task, session->pid_ns),
	};
	struct mm_struct *mm = get_task_mm(task);

	if (!mm)
		return 0;
	batch_add_range(&batch, mm, 0, ULONG_MAX, false);
	mmput(mm);
	cst_notices_post(&follower->notices, &batch, false);
	if (fatal_signal_pending(current))
		return -EINTR;
	return batch.lost ? -ENOMEM : 0;
}

static void batch_add_mapped(struct cst_batch *batch,
			     struct cst_mapping_hint hint)
{
	if (hint.what == CST_MAPPED_RESULT)
		hint.address = cst_syscall_result();
	if (hint.what == CST_MAPPED_ANYTHING ||
	    !batch_add_range(batch, current->mm, hint.address,
			     hint.address + PAGE_ALIGN(hint.bytes), false))
		batch_add_range(batch, current->mm, 0, ULONG_MAX, false);
}

/* Nothing tells when a process exits, or unmaps them, in time to read such pages. */
static void batch_pin_writable(struct cst_batch *batch)
{
	size_t left = MAX_PINNED_BYTES;
	struct cst_news *news;

	list_for_each_entry(news, &batch->news, entry) {
		if (!code_is_writable_text(news->notice.flags) ||
		    news->notice.bytes > left)
			continue;
		news->pinned = cst_pinned_create(news->notice.start,
						 news->notice.bytes);
		if (!news->pinned)
			continue;
		news->notice.flags |= CST_CODE_PINNED;
		left -= news->notice.bytes;
	}
}

static void batch_add_changes(struct cst_batch *batch,
			      struct cst_thread *thread, bool with_code)
{
	struct cst_mapping_hint hint = thread->mapped;
	struct cst_news *news;

	if (thread->born_ns) {
		news = cst_batch_add(batch, CST_NOTICE_FORK);
		if (news) {
			news->notice.time_ns = thread->born_ns;
			news->notice.parent_pid = thread->parent_pid;
		}
		/* The pages that the parent can write are no longer the child's. */
		if (READ_ONCE(thread->program->has_writable))
			batch_add_range(batch, current->mm, 0, ULONG_MAX, true);
	}
	if (thread->called_exec) {
		cst_program_reset(thread->follower, thread->program);
		cst_batch_add(batch, CST_NOTICE_EXEC);
		batch->lost |= with_code && !hint.what;
		hint.what = CST_MAPPED_ANYTHING;
	}
	if (with_code && hint.what)
		batch_add_mapped(batch, hint);
	batch_pin_writable(batch);
}

/* Returns the session's flags, or 0 if it has ended. */
static u32 batch_name_process(struct cst_batch *batch,
			      struct cst_follower *follower)
{
	struct cst_session *session;
	u32 flags = 0;

	local_irq_disable();
	session = READ_ONCE(follower->session);
	if (session) {
		batch->pid = task_tgid_nr_ns(current, session->pid_ns);
		flags = session->config.flags;
	}
	local_irq_enable();
	return flags;
}

/* For a recalled thread: tells what its process has become, and waits for the reader. */
void cst_mapping_tell(struct cst_thread *thread)
{
	struct cst_follower *follower = thread->follower;
	struct cst_program *program = thread->program;
	struct cst_batch batch = { .news = LIST_HEAD_INIT(batch.news),
				   .program = program };
	bool mapped = thread->mapped.what;
	unsigned long ticket;
	u32 flags;

	if (!program || !(thread->born_ns || thread->called_exec || mapped))
		return;
	flags = batch_name_process(&batch, follower);
	if (flags)
		batch_add_changes(&batch, thread, flags & CST_SESSION_USER);
	thread->born_ns = 0;
	thread->mapped.what = CST_MAPPED_NOTHING;

	atomic_add(batch.awaited, &program->nr_waiting);
	ticket = cst_notices_post(&follower->notices, &batch, true);
	if (mapped || batch.awaited)
		cst_program_cut_slices(follower, program);
	if ((batch.awaited && !cst_notices_await(&follower->notices, ticket)) ||
	    batch.lost)
		cst_program_unfilter(follower, program);
	atomic_sub(batch.awaited, &program->nr_waiting);
}
