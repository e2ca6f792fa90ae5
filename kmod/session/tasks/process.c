// SPDX-License-Identifier: GPL-2.0-only
/*
 * The process that a request names, and the caller's right to trace it.
 *
 * The kernel does not export its ptrace check, but makes it for whoever opens
 * /proc/PID/mem. So the caller passes that file, and the driver opens it again, with
 * the credentials that it was opened with. That repeats the check against what the
 * process is now.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/proc_fs.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "session.h"
#include "request.h"

/* Returns a reference. */
struct task_struct *cst_process_find(const struct cst_session_args *args,
				     struct cst_error *err)
{
	struct pid *pid = find_get_pid(args->pid);
	struct task_struct *task = get_pid_task(pid, PIDTYPE_PID);

	put_pid(pid);
	if (!task)
		return ERR_PTR(cst_fail(err, CST_CAUSE_PROCESS, NULL,
					"there is no process %d", args->pid));
	if (!(args->header.flags & (CST_SESSION_LOSSLESS | CST_SESSION_NOTICES)) ||
	    !same_thread_group(task, current))
		return task;
	put_task_struct(task);
	return ERR_PTR(cst_fail(
		err, CST_CAUSE_REQUEST, NULL,
		"a process that traces itself losslessly, or takes its own notices, would wait for itself"));
}

/* Nothing in procfs can be renamed, and a bind mount does not change these names. */
static bool file_is_memory_of(struct file *file, struct task_struct *task)
{
	struct dentry *dentry = file->f_path.dentry;
	struct task_struct *owner;
	bool same;
	int nr;

	if (dentry->d_sb->s_magic != PROC_SUPER_MAGIC ||
	    strcmp(dentry->d_name.name, "mem") ||
	    kstrtoint(dentry->d_parent->d_name.name, 10, &nr))
		return false;
	rcu_read_lock();
	owner = pid_task(find_pid_ns(nr, proc_pid_ns(dentry->d_sb)),
			 PIDTYPE_PID);
	same = owner && same_thread_group(owner, task);
	/* The file of a task without memory can open with no check at all. */
	same = same && READ_ONCE(owner->mm) && !(owner->flags & PF_KTHREAD);
	rcu_read_unlock();
	return same;
}

static bool file_opens_again(struct file *file)
{
	const struct cred *own = override_creds(file->f_cred);
	struct file *again = dentry_open(&file->f_path, O_RDONLY, file->f_cred);

	revert_creds(own);
	if (IS_ERR(again))
		return false;
	fput(again);
	return true;
}

int cst_process_prove(const struct cst_session_args *args,
		      struct task_struct *task, struct cst_error *err)
{
	struct file *file;
	bool proven;

	/* A program with file capabilities is not dumpable, so cannot open its own. */
	if (args->mem_fd == -1 && same_thread_group(task, current))
		return 0;
	file = fget(args->mem_fd);
	/* The second look finds a task that lost its memory, or its number, meanwhile. */
	proven = file && file_is_memory_of(file, task) &&
		 file_opens_again(file) && file_is_memory_of(file, task);
	if (file)
		fput(file);
	if (proven)
		return 0;
	return cst_fail(
		err, CST_CAUSE_PROCESS, NULL,
		"descriptor %d is not /proc/%d/mem, or that process has since ended or run a set-ID program",
		args->mem_fd, args->pid);
}
