// SPDX-License-Identifier: GPL-2.0-only
/* The module and /dev/cst. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "ioctl.h"
#include "node.h"
#include "session.h"
#include "topology.h"
#include "bus.h"
#include "trigger.h"
#include "events.h"

static int device_set_topology(void *unused, union cst_args *args,
			       struct cst_error *err)
{
	return cst_topology_set(&args->topology, err);
}

static int device_get_topology(void *unused, union cst_args *args,
			       struct cst_error *err)
{
	return cst_topology_get(&args->topology, err);
}

static struct file *device_new_session(void *unused, union cst_args *args,
				       struct cst_error *err)
{
	return cst_session_open(cst_cpu_session_create(&args->session, err));
}

static struct file *device_new_bus_session(void *unused, union cst_args *args,
					   struct cst_error *err)
{
	return cst_session_open(cst_bus_session_create(&args->bus, err));
}

static struct file *device_open_markers(void *unused, union cst_args *args,
					struct cst_error *err)
{
	return cst_markers_open(&args->markers, err);
}

static int device_snapshot(void *unused, union cst_args *args,
			   struct cst_error *err)
{
	return cst_trigger_followers(err);
}

static int device_check(void *unused, union cst_args *args,
			struct cst_error *err)
{
	return cst_inspect_check(&args->check, err);
}

static int device_identify(void *unused, union cst_args *args,
			   struct cst_error *err)
{
	return cst_inspect_identify(&args->identify, err);
}

static int device_recover(void *unused, union cst_args *args,
			  struct cst_error *err)
{
	return cst_recover(&args->recover, err);
}

static const struct cst_ioctl device_ioctls[] = {
	{
		.cmd = CST_IOC_SET_TOPOLOGY,
		CST_ARGS(cst_topology_args, fields),
		.flags = CST_TOPOLOGY_TAKE_OVER | CST_TOPOLOGY_PARTIAL,
		.run = device_set_topology,
	},
	{
		.cmd = CST_IOC_GET_TOPOLOGY,
		CST_ARGS(cst_topology_args, fields),
		.reply = true,
		.run = device_get_topology,
	},
	{
		.cmd = CST_IOC_NEW_SESSION,
		CST_ARGS(cst_session_args, strobe_windows),
		.flags = CST_SESSION_USER | CST_SESSION_KERNEL |
			 CST_SESSION_PROCESS | CST_SESSION_CHILDREN |
			 CST_SESSION_PAUSED | CST_SESSION_TIMESTAMPS |
			 CST_SESSION_CONTEXT_ID | CST_SESSION_CYCLES |
			 CST_SESSION_RETURN_STACK |
			 CST_SESSION_BRANCH_BROADCAST | CST_SESSION_HYPERVISOR |
			 CST_SESSION_MARKERS | CST_SESSION_CROSS_TRIGGER |
			 CST_SESSION_LOSSLESS | CST_SESSION_NO_STALL |
			 CST_SESSION_NOTICES | CST_SESSION_THREADS,
		.open = device_new_session,
	},
	{
		.cmd = CST_IOC_NEW_BUS_SESSION,
		CST_ARGS(cst_bus_args, reserved),
		.flags = CST_BUS_TRACED | CST_BUS_PAUSED | CST_BUS_ALSO_POLLED,
		.open = device_new_bus_session,
	},
	{
		.cmd = CST_IOC_OPEN_MARKERS,
		CST_ARGS(cst_markers_args, data_offset),
		.reply = true,
		.open = device_open_markers,
	},
	{ .cmd = CST_IOC_SNAPSHOT,
	  CST_ARGS(cst_header, error),
	  .run = device_snapshot },
	{
		.cmd = CST_IOC_CHECK,
		CST_ARGS(cst_check_args, regs),
		.reply = true,
		.run = device_check,
	},
	{
		.cmd = CST_IOC_IDENTIFY,
		CST_ARGS(cst_identify_args, reserved),
		.flags = CST_TOPOLOGY_TAKE_OVER,
		.reply = true,
		.run = device_identify,
	},
	{
		.cmd = CST_IOC_RECOVER,
		CST_ARGS(cst_recover_args, reserved),
		.reply = true,
		.run = device_recover,
	},
	{}
};

static long device_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	return cst_ioctl_dispatch(device_ioctls, NULL, cmd, arg);
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = nonseekable_open,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice cst_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "cst",
	.fops = &device_fops,
	.mode = 0600,
};

static int __init cst_init(void)
{
	int ret;

	cst_bindings_init(cst_sessions_revoke);
	cst_topology_init(cst_event_topology);
	ret = cst_hotplug_init();
	if (ret)
		return ret;
	ret = cst_nodes_init();
	if (ret)
		goto exit_hotplug;
	ret = cst_events_init();
	if (ret)
		goto exit_nodes;
	ret = cst_pmu_init();
	if (ret)
		goto exit_events;
	ret = misc_register(&cst_device);
	if (ret)
		goto exit_pmu;
	cst_shutdown_init();
	return 0;

exit_pmu:
	cst_pmu_exit();
exit_events:
	cst_events_exit();
exit_nodes:
	cst_nodes_exit();
exit_hotplug:
	cst_hotplug_exit();
	return ret;
}
module_init(cst_init);

static void __exit cst_exit(void)
{
	cst_shutdown_exit();
	misc_deregister(&cst_device);
	cst_topology_exit();
	cst_pmu_exit();
	cst_events_exit();
	cst_nodes_exit();
	cst_hotplug_exit();
}
module_exit(cst_exit);

MODULE_DESCRIPTION(
	"Self-hosted CoreSight and CP Tracer trace with a run-time topology");
MODULE_VERSION(CST_VERSION);
MODULE_LICENSE("GPL");
