// SPDX-License-Identifier: GPL-2.0-only
/* Removes a device from the AMBA bus, as taking a device-tree overlay away does. */
#include <linux/amba/bus.h>
#include <linux/module.h>

static char *device;
module_param(device, charp, 0);

static int __init unplug_init(void)
{
	struct device *dev =
		bus_find_device_by_name(&amba_bustype, NULL, device);

	if (!dev)
		return -ENODEV;
	device_del(dev);
	put_device(dev);
	return 0;
}
module_init(unplug_init);

MODULE_DESCRIPTION("Removes an AMBA device, for cst's tests");
MODULE_LICENSE("GPL");
