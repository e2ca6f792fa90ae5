// SPDX-License-Identifier: GPL-2.0-only
/* Reading what a session of an earlier boot left in an on-chip sink. */
#include <linux/bitmap.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "ioctl.h"
#include "topology.h"

/* A link that is still enabled passes a flush on only if it has its clock. */
static void recover_power_links(struct cst_topology *topo,
				const struct cpumask *cpus,
				unsigned long *powered)
{
	struct cst_component *comp;

	cst_for_each_component(comp, topo)
		if (comp->driver->link && !cst_graph_asleep(topo, comp, cpus) &&
		    !cst_component_get(comp, &(struct cst_error){}))
			__set_bit(comp - topo->components, powered);
}

/* Whatever the result, the caller frees *@trace with kvfree(). */
static int recover_read_sink(struct cst_component *sink,
			     struct cst_recover_args *args, void **trace,
			     struct cst_error *err)
{
	struct cst_buffer buffer = { .bytes = sink->desc.buffer_bytes };
	struct cst_contents contents = {};
	int ret;

	if (!sink->driver->sink->recover)
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, sink,
				"only an on-chip buffer's trace outlasts a reset");
	if (args->bytes < buffer.bytes)
		return cst_fail(err, CST_CAUSE_REQUEST, sink,
				"it holds %zu bytes", buffer.bytes);
	buffer.memory = kvmalloc(buffer.bytes, GFP_KERNEL);
	if (!buffer.memory)
		return -ENOMEM;
	*trace = buffer.memory;
	ret = sink->driver->sink->recover(sink, &buffer, &contents, err);
	args->bytes = contents.bytes;
	args->found = (contents.wrapped ? CST_RECOVERED_WRAPPED : 0) |
		      (contents.unordered ? CST_RECOVERED_UNORDERED : 0);
	return ret;
}

static int recover_sink(struct cst_recover_args *args,
			const struct cpumask *cpus, void **trace,
			struct cst_error *err)
{
	struct cst_topology *topo = cst_topology_require(err);
	DECLARE_BITMAP(powered, CST_MAX_COMPONENTS) = {};
	struct cst_component *sink;
	unsigned int i;
	int ret;

	if (!topo)
		return -ENOENT;
	sink = cst_graph_find(topo, args->name);
	if (!sink || !sink->driver->sink)
		return cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
				"the topology has no sink named %s", args->name);
	if (sink->acquired)
		return cst_fail(err, CST_CAUSE_IN_USE, sink,
				"a session is using it, so its old trace is gone");
	if (cst_graph_asleep(topo, sink, cpus))
		return cst_fail(err, CST_CAUSE_POWER, sink,
				"the CPUs that keep it powered are offline");
	ret = cst_component_get(sink, err);
	if (ret)
		return ret;
	recover_power_links(topo, cpus, powered);
	ret = recover_read_sink(sink, args, trace, err);
	for_each_set_bit(i, powered, CST_MAX_COMPONENTS)
		cst_component_put(&topo->components[i]);
	cst_component_put(sink);
	return ret;
}

int cst_recover(struct cst_recover_args *args, struct cst_error *err)
{
	int ret = cst_check_raw_access(err);
	const struct cpumask *cpus;
	void *trace = NULL;

	if (ret)
		return ret;
	if (!cst_name_valid(args->name) || args->reserved)
		return cst_fail(
			err, CST_CAUSE_REQUEST, NULL,
			"the sink's name is not a valid name, or a reserved field is not zero");
	mutex_lock(&cst_lock);
	ret = cst_cpus_hold_all(&cpus);
	if (!ret)
		ret = recover_sink(args, cpus, &trace, err);
	cst_cpus_release(cpus);
	mutex_unlock(&cst_lock);
	if (!ret &&
	    copy_to_user(u64_to_user_ptr(args->buffer), trace, args->bytes))
		ret = -EFAULT;
	kvfree(trace);
	return ret;
}
