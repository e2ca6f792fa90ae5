// SPDX-License-Identifier: GPL-2.0-only
/*
 * Accounting for the memory that a ring pins.
 *
 * A mapping keeps a ring after its session has ended, so a user could otherwise collect
 * them until the system has no memory left. The limit is for a user, not a process, or
 * a fork would get round it. perf's own count for the user is left alone, since the
 * recorder needs that for its perf rings.
 */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "component.h"
#include "quota.h"

/* Enough for the default buffers, which are larger than the usual RLIMIT_MEMLOCK. */
#define FREE_PAGES (SZ_32M / PAGE_SIZE)

static DEFINE_MUTEX(quotas_lock);
static LIST_HEAD(quotas);

static unsigned long quota_pages_used(kuid_t uid)
{
	struct cst_quota *quota;
	unsigned long used = 0;

	list_for_each_entry(quota, &quotas, entry)
		if (uid_eq(quota->uid, uid))
			used += quota->pages;
	return used;
}

static void quota_add(struct cst_quota *quota, unsigned long pages,
		      unsigned long used)
{
	/*
	 * As with perf, VmPin has only what counts against the limit. With the rest in it
	 * too, the kernel would refuse the process its perf rings.
	 */
	unsigned long pinned =
		max(used + pages, FREE_PAGES) - max(used, FREE_PAGES);

	if (!quota->mm) {
		quota->uid = current_uid();
		quota->mm = current->mm;
		mmgrab(quota->mm);
		list_add(&quota->entry, &quotas);
	}
	quota->pages += pages;
	quota->pinned_pages += pinned;
	atomic64_add(pinned, &quota->mm->pinned_vm);
}

int cst_quota_charge(struct cst_quota *quota, size_t bytes,
		     struct cst_error *err)
{
	unsigned long most = FREE_PAGES + (rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT);
	unsigned long used, pages = DIV_ROUND_UP(bytes, PAGE_SIZE);
	int ret = 0;

	mutex_lock(&quotas_lock);
	used = quota_pages_used(current_uid());
	if (used + pages <= most || capable(CAP_IPC_LOCK))
		quota_add(quota, pages, used);
	else
		ret = cst_fail(
			err, CST_CAUSE_PRIVILEGE, NULL,
			"the buffer would pin %zu KiB, and this user may pin %lu KiB more; ask for less, raise \"ulimit -l\", or give CAP_IPC_LOCK",
			bytes / SZ_1K,
			(most - min(most, used)) * (PAGE_SIZE / SZ_1K));
	mutex_unlock(&quotas_lock);
	return ret;
}

void cst_quota_release(struct cst_quota *quota)
{
	if (!quota->mm)
		return;
	mutex_lock(&quotas_lock);
	list_del(&quota->entry);
	mutex_unlock(&quotas_lock);
	atomic64_sub(quota->pinned_pages, &quota->mm->pinned_vm);
	mmdrop(quota->mm);
}
