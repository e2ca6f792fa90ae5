// SPDX-License-Identifier: GPL-2.0-only
/* Looking at a component, or at an address, outside any session. */
#include <linux/bitmap.h>
#include <linux/capability.h>
#include <linux/pgtable.h>
#include <linux/slab.h>

#include "coresight.h"
#include "compat.h"
#include "ioctl.h"
#include "topology.h"

static int inspect_dump(struct cst_component *comp, void *arg,
			struct cst_error *err)
{
	struct cst_check_args *args = arg;
	const u16 *offset = comp->driver->dump;

	if (comp->driver->coresight)
		args->nr_regs = cst_cs_dump(comp, args->regs);
	for (; comp->acquired && offset && *offset != CST_DUMP_END; offset++)
		args->regs[args->nr_regs++] =
			(struct cst_reg){ *offset, cst_cs_read(comp, *offset) };
	return 0;
}

static void inspect_check_powered(struct cst_component *comp,
				  struct cst_check_args *args)
{
	struct cst_error *finding = &args->finding;

	if (!cst_component_acquire(comp, NULL, finding)) {
		args->recovered = comp->recovered;
		cst_component_call(comp, inspect_dump, args, NULL);
		cst_component_release(comp);
	} else if (!comp->acquired && comp->binding &&
		   !cst_component_power_on(comp, NULL)) {
		cst_component_call(comp, inspect_dump, args, NULL);
		cst_component_power_off(comp);
	}
}

static int inspect_check(struct cst_check_args *args,
			 const struct cpumask *cpus, struct cst_error *err)
{
	struct cst_topology *topo = cst_topology_require(err);
	struct cst_component *comp;

	if (!topo)
		return -ENOENT;
	comp = cst_graph_find(topo, args->name);
	if (!comp)
		return cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
				"the topology has no component named %s",
				args->name);
	if (comp->driver->unsupported)
		cst_fail_unsupported(&args->finding, comp);
	else if (cst_graph_asleep(topo, comp, cpus))
		cst_fail(&args->finding, CST_CAUSE_POWER, comp,
			 "the CPUs that keep it powered are offline");
	else
		inspect_check_powered(comp, args);
	return 0;
}

int cst_inspect_check(struct cst_check_args *args, struct cst_error *err)
{
	const struct cpumask *cpus;
	int ret;

	if (!perfmon_capable())
		return cst_fail(err, CST_CAUSE_PRIVILEGE, NULL,
				"checking a component needs CAP_PERFMON");
	if (!cst_name_valid(args->name))
		return cst_fail(err, CST_CAUSE_REQUEST, NULL,
				"the component's name is not a valid name");
	cst_zero_after(args, name);

	mutex_lock(&cst_lock);
	ret = cst_cpus_hold_all(&cpus);
	if (!ret)
		ret = inspect_check(args, cpus, err);
	cst_cpus_release(cpus);
	mutex_unlock(&cst_lock);
	return ret;
}

/* What is read at an address, and is too large for the stack. */
struct sighting {
	struct cst_component comp;
	/* It has only that component, and what powers it. */
	struct cst_topology topo;
	struct cst_property supplies[CST_MAX_SUPPLIES];
	unsigned int nr_entries;
	u32 entries[CST_MAX_ROM_ENTRIES];
};

static void inspect_read_rom_table(struct sighting *seen)
{
	u32 entry;

	while (seen->nr_entries < CST_MAX_ROM_ENTRIES) {
		entry = cst_cs_read(&seen->comp,
				    seen->nr_entries * sizeof(entry));
		if (!entry)
			break;
		seen->entries[seen->nr_entries++] = entry;
	}
}

static int inspect_identify(struct sighting *seen,
			    struct cst_identify_args *args,
			    struct cst_error *err)
{
	bool take_over = args->header.flags & CST_TOPOLOGY_TAKE_OVER;
	struct cst_component *comp = &seen->comp;
	int ret = cst_component_bind(comp, take_over, err);

	if (!ret)
		ret = cst_component_power_on(comp, err);
	if (!ret) {
		if (cst_cs_describe(comp, args))
			inspect_read_rom_table(seen);
		cst_component_power_off(comp);
	}
	cst_component_unbind(comp);
	return ret;
}

static int inspect_sighting_init(struct sighting *seen,
				 const struct cst_identify_args *args,
				 struct cst_error *err)
{
	static const struct cst_driver driver;
	struct cst_property_desc *desc;
	unsigned int i;
	int ret;

	seen->comp.desc.address = args->address;
	seen->comp.desc.cpu = -1;
	seen->comp.driver = &driver;
	seen->comp.topo = &seen->topo;
	seen->topo.nr_components = 1;
	seen->topo.components = &seen->comp;
	seen->topo.nr_properties = args->supplies.count;
	seen->topo.properties = seen->supplies;
	if (args->supplies.count > CST_MAX_SUPPLIES)
		return cst_fail(err, CST_CAUSE_REQUEST, NULL,
				"more than %d supplies", CST_MAX_SUPPLIES);
	for (i = 0; i < args->supplies.count; i++) {
		desc = &seen->supplies[i].desc;
		ret = cst_array_read(&args->supplies, i, desc, sizeof(*desc),
				     err);
		if (ret)
			return ret;
		if (desc->key != CST_PROPERTY_POWER_TISCI &&
		    desc->key != CST_PROPERTY_POWER_CLOCK)
			return cst_fail(err, CST_CAUSE_REQUEST, NULL,
					"property %u is no supply", desc->key);
	}
	return cst_properties_check(&seen->topo, err);
}

int cst_inspect_identify(struct cst_identify_args *args, struct cst_error *err)
{
	int ret = cst_check_raw_access(err);
	const struct cpumask *cpus;
	struct sighting *seen;

	if (ret)
		return ret;
	if (args->reserved || !args->address || args->address > PHYS_MASK ||
	    !IS_ALIGNED(args->address, SZ_4K))
		return cst_fail(
			err, CST_CAUSE_REQUEST, NULL,
			"%#llx is not a physical address on a 4 KiB boundary, or a reserved field is not zero",
			args->address);
	*args = (struct cst_identify_args){ .header = args->header,
					    .address = args->address,
					    .entries = args->entries,
					    .supplies = args->supplies };
	seen = kzalloc(sizeof(*seen), GFP_KERNEL);
	if (!seen)
		return -ENOMEM;
	ret = inspect_sighting_init(seen, args, err);
	if (!ret) {
		mutex_lock(&cst_lock);
		ret = cst_cpus_hold_all(&cpus);
		if (!ret)
			ret = inspect_identify(seen, args, err);
		cst_cpus_release(cpus);
		mutex_unlock(&cst_lock);
	}
	if (!ret)
		ret = cst_array_export(&args->entries, seen->entries,
				       seen->nr_entries, sizeof(*seen->entries),
				       err);
	kfree(seen);
	return ret;
}
