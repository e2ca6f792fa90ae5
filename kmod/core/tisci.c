// SPDX-License-Identifier: GPL-2.0-only
/*
 * Linux's power domains and clocks for these SoCs exist only for the devices
 * that the device tree mentions, so this speaks the protocol itself.
 */
#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_platform.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/soc/ti/ti_sci_protocol.h>

#include "tisci.h"

/* Firmware keeps one request for all of Linux, and does not count. */
struct request {
	struct list_head entry;
	const struct ti_sci_handle *sci;
	u32 id;
	unsigned int users;
	bool was_on;
};

static LIST_HEAD(requests);

#if IS_ENABLED(CONFIG_TI_SCI_PROTOCOL)
/* A handle is given to a child of the firmware's node. */
static const struct ti_sci_handle *
tisci_handle_through(const struct ti_sci_handle *(*get)(struct device *))
{
	struct device_node *node =
		of_find_compatible_node(NULL, NULL, "ti,sci-pm-domain");
	struct platform_device *pdev = node ? of_find_device_by_node(node) :
					      NULL;
	const struct ti_sci_handle *sci = pdev ? get(&pdev->dev) : NULL;

	of_node_put(node);
	platform_device_put(pdev);
	return IS_ERR(sci) ? NULL : sci;
}

/* Looked up at run time, so that other boards need not load TI's module. */
static const struct ti_sci_handle *tisci_handle_get(void)
{
	typeof(&ti_sci_get_handle) get = symbol_get(ti_sci_get_handle);
	const struct ti_sci_handle *sci = get ? tisci_handle_through(get) : NULL;

	if (get && !sci)
		symbol_put(ti_sci_get_handle);
	return sci;
}

static void tisci_handle_put(const struct ti_sci_handle *sci)
{
	typeof(&ti_sci_put_handle) put = symbol_get(ti_sci_put_handle);

	if (put) {
		put(sci);
		symbol_put(ti_sci_put_handle);
	}
	symbol_put(ti_sci_get_handle);
}
#else
static const struct ti_sci_handle *tisci_handle_get(void)
{
	return NULL;
}

static void tisci_handle_put(const struct ti_sci_handle *sci)
{
}
#endif

static struct request *tisci_request_find(u32 id)
{
	struct request *request;

	list_for_each_entry(request, &requests, entry)
		if (request->id == id)
			return request;
	return NULL;
}

static int tisci_request_send(struct request *request,
			      struct cst_component *comp, struct cst_error *err)
{
	const struct ti_sci_handle *sci = tisci_handle_get();
	bool is_on;
	int ret;

	if (!sci)
		return cst_fail(
			err, CST_CAUSE_POWER, comp,
			"its power is switched through TISCI, and Linux's ti_sci driver is not running");
	ret = sci->ops.dev_ops.is_on(sci, request->id, &request->was_on, &is_on);
	if (!ret && !request->was_on)
		ret = sci->ops.dev_ops.get_device(sci, request->id);
	/* One that was on for others may go off with Linux's request, so that stays. */
	request->was_on |= !ret && is_on;
	if (ret) {
		tisci_handle_put(sci);
		return cst_fail(err, CST_CAUSE_FIRMWARE, comp,
				"firmware refuses to turn on TISCI device %u (%pe)",
				request->id, ERR_PTR(ret));
	}
	request->sci = sci;
	return 0;
}

int cst_tisci_get(struct cst_component *comp, u32 id, struct cst_error *err)
{
	struct request *request = tisci_request_find(id);
	int ret;

	if (!request) {
		request = kzalloc(sizeof(*request), GFP_KERNEL);
		if (!request)
			return -ENOMEM;
		request->id = id;
		ret = tisci_request_send(request, comp, err);
		if (ret) {
			kfree(request);
			return ret;
		}
		list_add(&request->entry, &requests);
	}
	request->users++;
	return 0;
}

void cst_tisci_put(u32 id, bool leave_on)
{
	struct request *request = tisci_request_find(id);

	request->was_on |= leave_on;
	if (--request->users)
		return;
	if (!request->was_on)
		request->sci->ops.dev_ops.put_device(request->sci, id);
	tisci_handle_put(request->sci);
	list_del(&request->entry);
	kfree(request);
}

u64 cst_tisci_clock_hz(u32 id, u32 clock)
{
	const struct ti_sci_handle *sci = tisci_handle_get();
	u64 hz;

	if (!sci)
		return 0;
	if (sci->ops.clk_ops.get_freq(sci, id, clock, &hz))
		hz = 0;
	tisci_handle_put(sci);
	return hz;
}
