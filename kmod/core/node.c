// SPDX-License-Identifier: GPL-2.0-only
/*
 * A device-tree node gets its clocks, power domain and IOMMU when a driver binds, so
 * cst binds to the node at a component's address if there is one. Its two drivers match
 * nothing by themselves. A kernel without the AMBA bus makes a platform device of every
 * node, so there one driver does.
 */
#include <linux/amba/bus.h>
#include <linux/clk.h>
#include <linux/iopoll.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/pm_runtime.h>

#include "compat.h"
#include "node.h"
#include "graph.h"

#define DRIVER_NAME	"cst"
#define LOCK_TIMEOUT_US (10 * USEC_PER_SEC)

/* The device that cst itself is letting go of. Written under cst_lock. */
static struct device *releasing;

static void node_release_driver(struct device *dev)
{
	WRITE_ONCE(releasing, dev);
	device_release_driver(dev);
	WRITE_ONCE(releasing, NULL);
}

/*
 * An overlay can take a device away in the middle of a session, which must end while
 * the device still has its power. The caller holds the device's lock, for which the
 * holder of cst_lock may be waiting, so cst_lock is only tried.
 */
static int node_see_unbinding(struct notifier_block *block,
			      unsigned long action, void *data)
{
	struct device *dev = data;
	int locked;

	if (action != BUS_NOTIFY_UNBIND_DRIVER ||
	    strcmp(dev->driver->name, DRIVER_NAME))
		return NOTIFY_DONE;
	if (read_poll_timeout(mutex_trylock, locked,
			      locked || READ_ONCE(releasing) == dev,
			      USEC_PER_MSEC, LOCK_TIMEOUT_US, false, &cst_lock))
		dev_warn(dev, "cst: removed while a session may be using it\n");
	if (locked) {
		cst_bindings_lose(dev);
		mutex_unlock(&cst_lock);
	}
	return NOTIFY_OK;
}

static void platform_node_disable_pm(void *dev)
{
	pm_runtime_disable(dev);
}

static int platform_node_probe(struct platform_device *pdev)
{
	pm_runtime_enable(&pdev->dev);
	return devm_add_action_or_reset(&pdev->dev, platform_node_disable_pm,
					&pdev->dev);
}

static const struct platform_device_id no_platform_ids[] = { {} };

static struct platform_driver platform_node_driver = {
	.driver.name = DRIVER_NAME,
	.driver.suppress_bind_attrs = true,
	.probe = platform_node_probe,
	.id_table = no_platform_ids,
};

static struct notifier_block platform_notifier = { .notifier_call =
							   node_see_unbinding };

static int platform_node_at(struct device *dev, const void *address)
{
	const struct resource *res =
		platform_get_resource(to_platform_device(dev), IORESOURCE_MEM,
				      0);

	return res && res->start == *(const phys_addr_t *)address;
}

/* The AMBA bus brackets probe and remove with a runtime-PM reference. */
static int amba_node_probe(struct amba_device *adev, const struct amba_id *id)
{
	pm_runtime_put(&adev->dev);
	return 0;
}

static void amba_node_remove(struct amba_device *adev)
{
	pm_runtime_get_noresume(&adev->dev);
}

/* The callback returned an int until some release of Linux 5.10.y. */
static int amba_node_remove_int(struct amba_device *adev)
{
	amba_node_remove(adev);
	return 0;
}

static const struct amba_id no_amba_ids[] = { {} };

static struct amba_driver amba_node_driver = {
	.drv.name = DRIVER_NAME,
	.drv.suppress_bind_attrs = true,
	.probe = amba_node_probe,
	.remove = __builtin_choose_expr(__same_type(amba_node_driver.remove,
						    &amba_node_remove),
					amba_node_remove, amba_node_remove_int),
	.id_table = no_amba_ids,
};

static struct notifier_block amba_notifier = { .notifier_call =
						       node_see_unbinding };

static int amba_node_at(struct device *dev, const void *address)
{
	return to_amba_device(dev)->res.start == *(const phys_addr_t *)address;
}

/* Returns a reference, or NULL. */
static struct device *node_find(phys_addr_t address)
{
	struct device *dev = NULL;

	if (IS_ENABLED(CONFIG_ARM_AMBA))
		dev = bus_find_device(&amba_bustype, NULL, &address,
				      amba_node_at);
	return dev   ?:
		       bus_find_device(&platform_bus_type, NULL, &address,
				       platform_node_at);
}

/* A mistyped address must not cost the board its console or its disk. */
static bool node_is_coresight(struct device *dev)
{
	const char *compatible;
	int i = 0;

	while (!of_property_read_string_index(dev->of_node, "compatible", i++,
					      &compatible))
		if (strstr(compatible, ",coresight-"))
			return true;
	return false;
}

static bool node_has_driver(struct device *dev, char *name, size_t size)
{
	bool bound;

	device_lock(dev);
	bound = dev->driver;
	if (bound)
		strscpy(name, dev->driver->name, size);
	device_unlock(dev);
	return bound;
}

static bool node_is_in_use(struct device *dev)
{
	if (pm_runtime_get_if_in_use(dev) <= 0)
		return false;
	pm_runtime_put(dev);
	return true;
}

/*
 * Linux's drivers do not survive being unbound while a capture holds a path through
 * them. Each path keeps them powered, and perf lets go of one from a work item, some
 * time after its session has ended.
 */
static bool node_is_tracing(struct device *dev)
{
	bool in_use, kept_on = cst_pm_runtime_forbidden(dev);

	/* "on" in power/control counts as a user too. */
	if (kept_on)
		pm_runtime_allow(dev);
	read_poll_timeout(node_is_in_use, in_use, !in_use, 10 * USEC_PER_MSEC,
			  2 * USEC_PER_SEC, false, dev);
	if (kept_on)
		pm_runtime_forbid(dev);
	return in_use;
}

static int node_vacate(struct cst_node *node, phys_addr_t address,
		       struct cst_component *comp, bool take_over,
		       struct cst_error *err)
{
	char driver[CST_NAME_LEN];

	if (!node_is_coresight(node->dev))
		return cst_fail(err, CST_CAUSE_ADDRESS, comp,
				"%pa belongs to %s, which is not a CoreSight device",
				&address, dev_name(node->dev));
	if (!node_has_driver(node->dev, driver, sizeof(driver)))
		return 0;
	if (!take_over)
		return cst_fail(err, CST_CAUSE_LINUX_DRIVER, comp,
				"Linux's driver %s is bound to %s", driver,
				dev_name(node->dev));
	if (node_is_tracing(node->dev))
		return cst_fail(
			err, CST_CAUSE_IN_USE, comp,
			"Linux's driver %s is tracing with it; end that perf or sysfs session first",
			driver);
	node_release_driver(node->dev);
	node->taken_over = true;
	return 0;
}

static void node_give_back(struct cst_node *node)
{
	if (node->taken_over && device_attach(node->dev) <= 0)
		dev_notice(node->dev, "cst: no driver took it back\n");
}

static int node_attach(struct cst_node *node)
{
	struct device *dev = node->dev;
	int ret;

	if (IS_ENABLED(CONFIG_ARM_AMBA) && !dev_is_platform(dev))
		ret = cst_driver_attach(&amba_node_driver.drv,
					to_amba_device(dev));
	else
		ret = cst_driver_attach(&platform_node_driver.driver,
					to_platform_device(dev));
	if (ret)
		return ret;
	/* Not managed, since a session can hold them for longer than the device lasts. */
	node->nr_clocks = clk_bulk_get_all(dev, &node->clocks);
	if (node->nr_clocks >= 0)
		return 0;
	node_release_driver(dev);
	return node->nr_clocks;
}

int cst_node_bind(struct cst_node *node, phys_addr_t address,
		  struct cst_component *comp, bool take_over,
		  struct cst_error *err)
{
	int ret;

	node->dev = node_find(address);
	if (!node->dev)
		return 0;
	ret = node_vacate(node, address, comp, take_over, err);
	if (ret)
		goto put_device;
	ret = node_attach(node);
	if (!ret)
		return 0;

	ret = cst_fail(err, CST_CAUSE_POWER, comp,
		       "cannot get the clocks and power domain of %s (%pe)",
		       dev_name(node->dev), ERR_PTR(ret));
	node_give_back(node);
put_device:
	put_device(node->dev);
	return ret;
}

void cst_node_unbind(struct cst_node *node)
{
	if (!node->dev)
		return;
	clk_bulk_put_all(node->nr_clocks, node->clocks);
	if (!node->gone) {
		node_release_driver(node->dev);
		node_give_back(node);
	}
	put_device(node->dev);
}

int cst_node_power_on(struct cst_node *node)
{
	int ret;

	if (!node->dev)
		return 0;
	if (node->gone)
		return -ENODEV;
	ret = pm_runtime_resume_and_get(node->dev);
	if (ret)
		return ret;
	ret = clk_bulk_prepare_enable(node->nr_clocks, node->clocks);
	if (ret)
		pm_runtime_put_sync(node->dev);
	return ret;
}

void cst_node_power_off(struct cst_node *node)
{
	if (!node->dev)
		return;
	clk_bulk_disable_unprepare(node->nr_clocks, node->clocks);
	pm_runtime_put_sync(node->dev);
}

/* A notifier that is not registered yet cannot fail to be. */
int __init cst_nodes_init(void)
{
	int ret = platform_driver_register(&platform_node_driver);

	if (ret)
		return ret;
	if (IS_ENABLED(CONFIG_ARM_AMBA)) {
		ret = amba_driver_register(&amba_node_driver);
		if (ret) {
			platform_driver_unregister(&platform_node_driver);
			return ret;
		}
		bus_register_notifier(&amba_bustype, &amba_notifier);
	}
	bus_register_notifier(&platform_bus_type, &platform_notifier);
	return 0;
}

void cst_nodes_exit(void)
{
	bus_unregister_notifier(&platform_bus_type, &platform_notifier);
	if (IS_ENABLED(CONFIG_ARM_AMBA)) {
		bus_unregister_notifier(&amba_bustype, &amba_notifier);
		amba_driver_unregister(&amba_node_driver);
	}
	platform_driver_unregister(&platform_node_driver);
}
