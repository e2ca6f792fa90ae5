// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bindings: the right to a block of registers, and the power behind it.
 *
 * Bindings are counted, so that a new topology can be tried out while the old one is
 * still in force.
 */
#include <linux/dma-mapping.h>
#include <linux/io.h>
#include <linux/ioport.h>
#include <linux/mm.h>
#include <linux/platform_device.h>
#include <linux/slab.h>

#include "node.h"
#include "graph.h"

struct cst_binding {
	struct list_head entry;
	unsigned int users;
	phys_addr_t address;
	size_t bytes;
	void __iomem *regs;
	struct cst_node node;
	/* Stands in for a missing node in the DMA API. */
	struct platform_device *stand_in;
};

static LIST_HEAD(bindings);

static int binding_setup(struct cst_binding *binding, struct cst_component *comp,
			 bool take_over, struct cst_error *err)
{
	phys_addr_t address = binding->address;
	int ret;

	/* Not pfn_valid(), which is also true of registers that lie close to RAM. */
	if (region_intersects(address, binding->bytes, IORESOURCE_SYSTEM_RAM,
			      IORES_DESC_NONE) != REGION_DISJOINT)
		return cst_fail(err, CST_CAUSE_ADDRESS, comp, "%pa is RAM",
				&address);
	binding->regs = ioremap(address, binding->bytes);
	if (!binding->regs)
		return -ENOMEM;

	ret = cst_node_bind(&binding->node, address, comp, take_over, err);
	if (ret)
		goto unmap;
	if (request_mem_region(address, binding->bytes, "cst"))
		return 0;

	ret = cst_fail(err, CST_CAUSE_ADDRESS, comp,
		       "another driver holds %pa; /proc/iomem names it",
		       &address);
	cst_node_unbind(&binding->node);
unmap:
	iounmap(binding->regs);
	return ret;
}

static struct cst_binding *binding_get(struct cst_component *comp,
				       phys_addr_t address, size_t bytes,
				       bool take_over, struct cst_error *err)
{
	struct cst_binding *binding;
	int ret;

	lockdep_assert_held(&cst_lock);
	list_for_each_entry(binding, &bindings, entry) {
		if (binding->address == address && binding->bytes == bytes) {
			binding->users++;
			return binding;
		}
	}

	binding = kzalloc(sizeof(*binding), GFP_KERNEL);
	if (!binding)
		return ERR_PTR(-ENOMEM);
	binding->users = 1;
	binding->address = address;
	binding->bytes = bytes;
	ret = binding_setup(binding, comp, take_over, err);
	if (ret) {
		kfree(binding);
		return ERR_PTR(ret);
	}
	list_add(&binding->entry, &bindings);
	return binding;
}

static void binding_put(struct cst_binding *binding)
{
	if (!binding)
		return;
	lockdep_assert_held(&cst_lock);
	if (--binding->users)
		return;
	list_del(&binding->entry);
	platform_device_unregister(binding->stand_in);
	release_mem_region(binding->address, binding->bytes);
	cst_node_unbind(&binding->node);
	iounmap(binding->regs);
	kfree(binding);
}

/* Whatever the result, cst_component_unbind() must follow. */
int cst_component_bind(struct cst_component *comp, bool take_over,
		       struct cst_error *err)
{
	u64 stimulus =
		comp->parent ? 0 : cst_property(comp, CST_PROPERTY_STIMULUS, 0);
	struct cst_binding *binding;

	binding = binding_get(comp, comp->desc.address, cst_regs_bytes(comp),
			      take_over, err);
	if (IS_ERR(binding))
		return PTR_ERR(binding);
	comp->binding = binding;
	comp->regs = binding->regs;
	if (binding->node.dev)
		comp->desc.status |= CST_STATUS_BOUND;
	if (binding->node.taken_over)
		comp->desc.status |= CST_STATUS_TAKEN_OVER;
	if (!stimulus)
		return 0;

	binding = binding_get(comp, stimulus, CST_STIMULUS_BYTES, false, err);
	if (IS_ERR(binding))
		return PTR_ERR(binding);
	comp->stimulus_binding = binding;
	comp->stimulus = binding->regs;
	return 0;
}

void cst_component_unbind(struct cst_component *comp)
{
	binding_put(comp->stimulus_binding);
	binding_put(comp->binding);
	comp->stimulus_binding = NULL;
	comp->binding = NULL;
}

int cst_binding_power_on(struct cst_binding *binding)
{
	return cst_node_power_on(&binding->node);
}

void cst_binding_power_off(struct cst_binding *binding)
{
	cst_node_power_off(&binding->node);
}

static void (*binding_revoke)(const struct cst_binding *binding);

void cst_bindings_init(void (*revoke)(const struct cst_binding *binding))
{
	binding_revoke = revoke;
}

/* The device is being taken away, and its power with it. Under cst_lock. */
void cst_bindings_lose(struct device *dev)
{
	struct cst_binding *binding;

	list_for_each_entry(binding, &bindings, entry) {
		if (binding->node.dev != dev)
			continue;
		binding_revoke(binding);
		binding->node.gone = true;
	}
}

/* A stand-in is not coherent. With writes that are not cached, that is always safe. */
struct device *cst_binding_dma_device(struct cst_binding *binding,
				      unsigned int address_bits)
{
	struct device *dev = binding->node.dev;
	struct platform_device *pdev;

	if (!dev && !binding->stand_in) {
		pdev = platform_device_register_simple("cst-dma",
						       PLATFORM_DEVID_AUTO,
						       NULL, 0);
		if (IS_ERR(pdev))
			return ERR_CAST(pdev);
		binding->stand_in = pdev;
	}
	if (!dev)
		dev = &binding->stand_in->dev;
	if (dma_coerce_mask_and_coherent(dev, DMA_BIT_MASK(address_bits)))
		return ERR_PTR(-EIO);
	return dev;
}
