/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What differs among the kernels that the module builds against. Vendors backport
 * freely, so where it can, this goes by what a kernel has and not by its version.
 */
#ifndef CST_COMPAT_H
#define CST_COMPAT_H

#include <linux/device.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/unistd.h>
#include <linux/version.h>
#include <linux/workqueue.h>
#include <uapi/linux/sched/types.h>

/*
 * Before Linux 6.2 a task's perf context points for good to the PMU of its first event,
 * and is used at each switch. That must be a PMU which cannot be unloaded.
 */
#define CST_PERF_CONTEXT_KEEPS_PMU \
	(LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0))

/* No address of user space is this high. */
#ifdef CONFIG_ARM64
#define CST_KERNEL_START PAGE_OFFSET
#else
#define CST_KERNEL_START TASK_SIZE
#endif

/* The general registers, the program counter and the flags, with which pt_regs begins. */
#ifdef CONFIG_ARM64
#define CST_USER_REGS_BYTES sizeof(struct user_pt_regs)
#else
#define CST_USER_REGS_BYTES offsetof(struct pt_regs, ARM_ORIG_r0)
#endif

/* Where the copy of the exception vectors runs that page-table isolation uses, or 0. */
#if defined(CONFIG_ARM64) && defined(CONFIG_UNMAP_KERNEL_AT_EL0)
#include <asm/fixmap.h>
#define CST_TRAMPOLINE_ADDRESS TRAMP_VALIAS
#else
#define CST_TRAMPOLINE_ADDRESS 0
#endif

#define cst_zero_after(object, member)                                     \
	memset((u8 *)(object) + offsetofend(typeof(*(object)), member), 0, \
	       sizeof(*(object)) - offsetofend(typeof(*(object)), member))

/* The work runs in the interrupt, even with PREEMPT_RT. */
static inline void cst_irq_work_init_hard(struct irq_work *work,
					  void (*fn)(struct irq_work *work))
{
#ifdef IRQ_WORK_INIT_HARD
	*work = IRQ_WORK_INIT_HARD(fn);
#else
	init_irq_work(work, fn);
	atomic_set(&work->flags, IRQ_WORK_HARD_IRQ);
#endif
}

/* Linux 5.10 lets a module have no more than the middle of the real-time priorities. */
static inline void cst_sched_set_highest(struct task_struct *task)
{
	typeof(&sched_setattr_nocheck) set = symbol_get(sched_setattr_nocheck);
	struct sched_attr attr = { .sched_policy = SCHED_FIFO,
				   .sched_priority = MAX_RT_PRIO - 1 };

	if (!set || set(task, &attr))
		sched_set_fifo(task);
	if (set)
		symbol_put(sched_setattr_nocheck);
}

static inline bool cst_current_is_runnable(void)
{
#ifdef task_is_running
	return task_is_running(current);
#else
	return current->state == TASK_RUNNING;
#endif
}

/* Whether the device's power/control says "on". The flag is only read. */
static inline bool cst_pm_runtime_forbidden(struct device *dev)
{
#ifdef CONFIG_PM
	return !dev->power.runtime_auto;
#else
	return false;
#endif
}

static inline unsigned long cst_user_link_register(struct pt_regs *regs)
{
#ifdef CONFIG_ARM64
	return compat_user_mode(regs) ? regs->compat_lr : regs->regs[30];
#else
	return regs->ARM_lr;
#endif
}

/* The system call that the current task is in. On arm64, a negative number is none. */
struct cst_syscall {
	int number;
	bool narrow;
	unsigned long first;
	unsigned long second;
};

#ifdef CONFIG_ARM64
#define CST_NR_MMAP __NR_mmap

static inline struct cst_syscall cst_current_syscall(void)
{
	struct pt_regs *regs = current_pt_regs();
	bool narrow = compat_user_mode(regs);
	unsigned long mask = narrow ? U32_MAX : ULONG_MAX;

	return (struct cst_syscall){ regs->syscallno, narrow,
				     regs->orig_x0 & mask,
				     regs->regs[1] & mask };
}

static inline unsigned long cst_syscall_result(void)
{
	struct pt_regs *regs = current_pt_regs();

	return compat_user_mode(regs) ? (u32)regs->regs[0] : regs->regs[0];
}
#else
#define CST_NR_MMAP __NR_mmap2

static inline struct cst_syscall cst_current_syscall(void)
{
	struct pt_regs *regs = current_pt_regs();

	return (struct cst_syscall){ regs->ARM_r7 & INT_MAX, true,
				     regs->ARM_ORIG_r0, regs->ARM_r1 };
}

static inline unsigned long cst_syscall_result(void)
{
	return current_pt_regs()->ARM_r0;
}
#endif

static inline bool cst_path_is_readable(const struct path *path)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 12, 0)
	return !inode_permission(d_inode(path->dentry), MAY_READ);
#else
	return !path_permission(path, MAY_READ);
#endif
}

/* The path that the process opened, and not that of a layer under an overlay. */
static inline const struct path *cst_mapped_path(struct file *file)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
	return &file->f_path;
#else
	return file_user_path(file);
#endif
}

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
/* device_driver_attach() may not be exported, so the device is told its driver's name. */
static inline int cst_attach_by_name(struct device_driver *driver,
				     struct device *dev, const char **override)
{
	const char *before;
	int ret;

	device_lock(dev);
	before = *override;
	*override = kstrdup(driver->name, GFP_KERNEL);
	ret = *override ? 0 : -ENOMEM;
	device_unlock(dev);
	if (!ret && device_attach(dev) <= 0)
		ret = -ENODEV;
	device_lock(dev);
	kfree(*override);
	*override = before;
	device_unlock(dev);
	return ret;
}

#define cst_driver_attach(driver, device)          \
	cst_attach_by_name(driver, &(device)->dev, \
			   (const char **)&(device)->driver_override)

static inline void cst_vma_set_file(struct vm_area_struct *vma,
				    struct file *file)
{
	fput(vma->vm_file);
	vma->vm_file = get_file(file);
}
#else
#define cst_driver_attach(driver, device) \
	device_driver_attach(driver, &(device)->dev)
#define cst_vma_set_file vma_set_file
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
#define cst_vm_flags_clear(vma, flags) ((vma)->vm_flags &= ~(flags))
#else
#define cst_vm_flags_clear vm_flags_clear
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
static inline void
hrtimer_setup(struct hrtimer *timer,
	      enum hrtimer_restart (*fn)(struct hrtimer *timer),
	      clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = fn;
}
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 14, 0)
#define kthread_run_worker kthread_create_worker
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 17, 0)
#define system_dfl_wq system_unbound_wq
#endif

#endif /* CST_COMPAT_H */
