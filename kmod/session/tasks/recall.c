// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recalling a thread: making it enter the driver, where it may sleep, before it runs
 * another instruction in user mode. It sees no signal and no restarted system call.
 *
 * The kernel exports one way to do that. When a task drops the last reference to a
 * file, in whatever atomic section, the file is released in that task on its way to
 * user mode. So each thread keeps a file for the purpose. A pending release also keeps
 * the module loaded.
 *
 * In an interrupt handler the release would go to a kernel thread instead. So there the
 * driver wakes the CPU's usher, a real-time thread that does nothing. The traced thread
 * is switched out for it, and is recalled when perf sees it switched in again.
 */
#include <linux/anon_inodes.h>
#include <linux/cpu.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/smpboot.h>

#include "compat.h"
#include "follow.h"

/* In place of the file of a thread whose session has let go of it. */
#define DISARMED ERR_PTR(-ESRCH)

static DEFINE_PER_CPU(struct task_struct *, ushers);
static DEFINE_PER_CPU(struct irq_work, usher_wakers);

static int recall_release(struct inode *inode, struct file *file)
{
	struct cst_thread *thread = file->private_data;

	if (READ_ONCE(thread->pending) == file) {
		if (current == thread->task && !(current->flags & PF_EXITING))
			cst_pmu_recalled(thread);
		else
			WRITE_ONCE(thread->pending, NULL);
	}
	cst_thread_put(thread);
	return 0;
}

static const struct file_operations recall_fops = {
	.owner = THIS_MODULE,
	.release = recall_release,
};

/* Prepares the thread's next recall. */
int cst_recall_arm(struct cst_thread *thread)
{
	struct file *file;

	if (READ_ONCE(thread->recall))
		return 0;
	file = anon_inode_getfile("[cst-recall]", &recall_fops, thread,
				  O_RDONLY);
	if (IS_ERR(file))
		return PTR_ERR(file);
	kref_get(&thread->users);
	if (cmpxchg(&thread->recall, NULL, file))
		fput(file);
	return 0;
}

/* For good. Any task may call this. */
void cst_recall_disarm(struct cst_thread *thread)
{
	struct file *file = xchg(&thread->recall, DISARMED);

	if (!IS_ERR_OR_NULL(file))
		fput(file);
}

static void usher_wake(struct irq_work *unused)
{
	wake_up_process(this_cpu_read(ushers));
}

/* Returns whether the current task will be switched out before it reaches user mode. */
static bool recall_wake_usher(struct cst_thread *thread)
{
	bool outranked = this_cpu_read(ushers)->prio < current->prio;

	thread->absence.ushered = outranked;
	/*
	 * perf's lock nests inside the scheduler's, so the waking is left to another
	 * interrupt, which the CPU takes as soon as it returns from this one. A 32-bit
	 * machine with a single CPU may have no such interrupt, and modules cannot ask.
	 */
	if (thread->in_perf) {
		irq_work_queue(this_cpu_ptr(&usher_wakers));
		return outranked &&
		       (IS_ENABLED(CONFIG_ARM64) || num_possible_cpus() > 1);
	}
	usher_wake(NULL);
	return outranked && need_resched();
}

/*
 * For the current thread, with interrupts off. Returns false if it may reach user mode
 * first: when this is an interrupt, and the thread's priority is not below the usher's.
 */
bool cst_recall(struct cst_thread *thread)
{
	struct file *file = READ_ONCE(thread->recall);

	if (thread->pending || (current->flags & PF_EXITING) ||
	    fatal_signal_pending(current))
		return true;
	if (in_interrupt())
		return recall_wake_usher(thread);
	if (IS_ERR_OR_NULL(file) || cmpxchg(&thread->recall, file, NULL) != file)
		return false;
	WRITE_ONCE(thread->pending, file);
	fput(file);
	return true;
}

static int usher_should_run(unsigned int cpu)
{
	return false;
}

static void usher_run(unsigned int cpu)
{
}

static void usher_create(unsigned int cpu)
{
	cst_irq_work_init_hard(per_cpu_ptr(&usher_wakers, cpu), usher_wake);
	cst_sched_set_highest(per_cpu(ushers, cpu));
}

static struct smp_hotplug_thread usher_threads = {
	.store = &ushers,
	.thread_should_run = usher_should_run,
	.thread_fn = usher_run,
	.create = usher_create,
	.thread_comm = "cst-usher/%u",
};

int __init cst_recall_init(void)
{
	return smpboot_register_percpu_thread(&usher_threads);
}

void cst_recall_exit(void)
{
	unsigned int cpu;

	/* Kernels before 6.12 warn if they stop such a thread while it is not parked. */
	cpu_hotplug_disable();
	for_each_online_cpu(cpu) {
		irq_work_sync(per_cpu_ptr(&usher_wakers, cpu));
		kthread_park(per_cpu(ushers, cpu));
	}
	smpboot_unregister_percpu_thread(&usher_threads);
	cpu_hotplug_enable();
}
