// SPDX-License-Identifier: GPL-2.0-only
/* Sessions and the system's sleep or end. */
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "session.h"

/* Both under cst_lock. */
static bool sleeping, ending;

int cst_check_system_up(struct cst_error *err)
{
	if (!sleeping && !ending)
		return 0;
	return cst_fail(err, CST_CAUSE_STATE, NULL,
			"the system is going to sleep or shutting down");
}

/* Sleep would cut the power under a session's timer and its sink. */
static int shutdown_around_sleep(struct notifier_block *block,
				 unsigned long event, void *unused)
{
	bool before = event == PM_SUSPEND_PREPARE ||
		      event == PM_HIBERNATION_PREPARE ||
		      event == PM_RESTORE_PREPARE;
	bool busy;

	mutex_lock(&cst_lock);
	busy = before && !list_empty(&cst_sessions);
	sleeping = before && !busy;
	mutex_unlock(&cst_lock);
	return notifier_from_errno(busy ? -EBUSY : 0);
}

/*
 * After a kexec, an ETR would go on writing into the next kernel's memory. Before
 * it, a CPU that refuses to go offline is a BUG().
 */
static int shutdown_before_reboot(struct notifier_block *block,
				  unsigned long event, void *unused)
{
	mutex_lock(&cst_lock);
	ending = true;
	cst_sessions_revoke(NULL);
	mutex_unlock(&cst_lock);
	return NOTIFY_DONE;
}

static struct notifier_block sleep_notifier = { .notifier_call =
							shutdown_around_sleep };
static struct notifier_block reboot_notifier = {
	.notifier_call = shutdown_before_reboot
};

/* Neither registration can fail for a block that is not registered yet. */
void __init cst_shutdown_init(void)
{
	register_pm_notifier(&sleep_notifier);
	register_reboot_notifier(&reboot_notifier);
}

void cst_shutdown_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&sleep_notifier);
}
