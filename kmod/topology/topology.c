// SPDX-License-Identifier: GPL-2.0-only
/* The topology in force: replaced whole, or not at all. */
#include <linux/bitmap.h>
#include <linux/capability.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "field.h"
#include "ioctl.h"
#include "topology.h"

static struct cst_topology *in_force;
static void (*topology_announce)(unsigned int nr_components);

/* NULL, with -ENOENT explained, if there is none. */
struct cst_topology *cst_topology_require(struct cst_error *err)
{
	lockdep_assert_held(&cst_lock);
	if (!in_force)
		cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
			 "no topology has been applied");
	return in_force;
}

static void topology_free(struct cst_topology *topo)
{
	if (!topo)
		return;
	while (topo->nr_components--) {
		cst_component_unbind(&topo->components[topo->nr_components]);
		kfree(topo->components[topo->nr_components].priv);
	}
	kvfree(topo->components);
	kvfree(topo->links);
	kvfree(topo->properties);
	kvfree(topo->fields);
	kfree(topo);
}

static int topology_read_details(struct cst_topology *topo,
				 const struct cst_topology_args *args,
				 struct cst_error *err)
{
	struct cst_field_desc *fields;
	unsigned int i;
	int ret = 0;

	topo->properties = kvcalloc(args->properties.count,
				    sizeof(*topo->properties), GFP_KERNEL);
	if (!topo->properties)
		return -ENOMEM;
	topo->nr_properties = args->properties.count;
	for (i = 0; !ret && i < topo->nr_properties; i++)
		ret = cst_array_read(&args->properties, i,
				     &topo->properties[i].desc,
				     sizeof(struct cst_property_desc), err);
	if (ret)
		return ret;

	fields = cst_array_import(&args->fields, sizeof(*fields), err);
	if (IS_ERR(fields))
		return PTR_ERR(fields);
	topo->fields = fields;
	topo->nr_fields = args->fields.count;
	for (i = 0; !ret && i < topo->nr_fields; i++)
		ret = cst_field_check(&fields[i], err);
	if (ret)
		return ret;
	return cst_properties_check(topo, err);
}

static int topology_read(struct cst_topology *topo,
			 const struct cst_topology_args *args,
			 struct cst_error *err)
{
	struct cst_component_desc *desc;
	unsigned int i;
	int ret = 0;

	topo->components = kvcalloc(args->components.count,
				    sizeof(*topo->components), GFP_KERNEL);
	topo->links =
		kvcalloc(args->links.count, sizeof(*topo->links), GFP_KERNEL);
	if (!topo->components || !topo->links)
		return -ENOMEM;
	topo->nr_components = args->components.count;
	topo->nr_links = args->links.count;

	for (i = 0; !ret && i < topo->nr_components; i++) {
		desc = &topo->components[i].desc;
		ret = cst_array_read(&args->components, i, desc, sizeof(*desc),
				     err);
		topo->components[i].driver = cst_driver_find(desc->kind);
		desc->status = 0;
		desc->features = 0;
		desc->buffer_bytes = 0;
		desc->nr_comparators = 0;
	}
	for (i = 0; !ret && i < topo->nr_links; i++)
		ret = cst_array_read(&args->links, i, &topo->links[i],
				     sizeof(*topo->links), err);
	return ret;
}

static int topology_component_bind(struct cst_component *comp, bool take_over,
				   struct cst_error *err)
{
	if (!comp->driver->probe)
		return 0;
	comp->priv = kzalloc(comp->driver->priv_bytes, GFP_KERNEL);
	if (!comp->priv)
		return -ENOMEM;
	return cst_component_bind(comp, take_over, err);
}

static bool topology_tolerates(const struct cst_component *comp, u32 flags,
			       const struct cst_error *fault)
{
	/* These two call for the user, and will have struck the others too. */
	if (!fault->cause || fault->cause == CST_CAUSE_LINUX_DRIVER ||
	    fault->cause == CST_CAUSE_IN_USE)
		return false;
	return (flags & CST_TOPOLOGY_PARTIAL) ||
	       (comp->driver->source && fault->cause == CST_CAUSE_ABSENT);
}

/* Returns @ret, or 0 if the topology can do without the component. */
static int topology_judge_faults(struct cst_component *comp, u32 flags, int ret,
				 const struct cst_error *fault,
				 struct cst_error *err)
{
	if (!ret)
		return 0;
	comp->desc.status |= CST_STATUS_FAILED;
	if (topology_tolerates(comp, flags, fault))
		return 0;
	*err = *fault;
	return ret;
}

/* Every address is checked before the first of them is read. */
static int topology_bring_up(struct cst_topology *topo, u32 flags,
			     const struct cpumask *cpus, struct cst_error *err)
{
	DECLARE_BITMAP(powered, CST_MAX_COMPONENTS) = {};
	struct cst_component *comp;
	unsigned int i;
	int ret = 0;

	cst_graph_mark_fed(topo, cpus, powered);
	for (i = 0; !ret && i < topo->nr_components; i++) {
		comp = &topo->components[i];
		ret = topology_component_bind(comp,
					      flags & CST_TOPOLOGY_TAKE_OVER,
					      &comp->unbound);
		if (ret)
			cst_component_unbind(comp);
		ret = topology_judge_faults(comp, flags, ret, &comp->unbound,
					    err);
	}
	for (i = 0; !ret && i < topo->nr_components; i++) {
		struct cst_error fault = {};

		comp = &topo->components[i];
		if (test_bit(i, powered) && !comp->driver->unsupported)
			ret = topology_judge_faults(comp, flags,
						    cst_component_verify(comp,
									 &fault),
						    &fault, err);
	}
	return ret;
}

/* Consumes @topo, which is NULL to clear. */
static int topology_replace(struct cst_topology *topo, u32 flags,
			    struct cst_error *err)
{
	const struct cpumask *cpus;
	int ret;

	lockdep_assert_held(&cst_lock);
	/* Linux's drivers, too, touch the hardware as they go and come back. */
	ret = cst_cpus_hold_all(&cpus);
	if (!topo)
		ret = 0;
	else if (!ret)
		ret = topology_bring_up(topo, flags, cpus, err);
	if (!ret)
		swap(in_force, topo);
	topology_free(topo);
	cst_cpus_release(cpus);
	if (!ret)
		topology_announce(in_force ? in_force->nr_components : 0);
	return ret;
}

/* Returns the checked topology that @args describe, or NULL for an empty one. */
static struct cst_topology *topology_import(const struct cst_topology_args *args,
					    struct cst_error *err)
{
	struct cst_topology *topo;
	int ret;

	if (!args->components.count && !args->links.count &&
	    !args->properties.count && !args->fields.count)
		return NULL;
	topo = kzalloc(sizeof(*topo), GFP_KERNEL);
	if (!topo)
		return ERR_PTR(-ENOMEM);
	ret = topology_read(topo, args, err);
	if (!ret)
		ret = cst_graph_check(topo, err);
	if (!ret)
		ret = topology_read_details(topo, args, err);
	if (!ret)
		return topo;
	topology_free(topo);
	return ERR_PTR(ret);
}

/* Consumes @topo. */
static int topology_apply(struct cst_topology *topo, u32 flags,
			  struct cst_error *err)
{
	if (!in_force || !atomic_read(&in_force->users))
		return topology_replace(topo, flags, err);
	topology_free(topo);
	return cst_fail(
		err, CST_CAUSE_IN_USE, NULL,
		"a session, a mapping of one or a writer of markers uses the current topology");
}

int cst_check_raw_access(struct cst_error *err)
{
	if (!capable(CAP_SYS_RAWIO))
		return cst_fail(
			err, CST_CAUSE_PRIVILEGE, NULL,
			"describing or scanning the hardware needs CAP_SYS_RAWIO");
	if (security_locked_down(LOCKDOWN_DEV_MEM))
		return cst_fail(err, CST_CAUSE_PRIVILEGE, NULL,
				"kernel lockdown forbids raw access to hardware");
	return 0;
}

int cst_topology_set(struct cst_topology_args *args, struct cst_error *err)
{
	int ret = cst_check_raw_access(err);
	struct cst_topology *topo;

	if (ret)
		return ret;
	if (args->components.count > CST_MAX_COMPONENTS ||
	    args->links.count > CST_MAX_LINKS ||
	    args->properties.count > CST_MAX_PROPERTIES ||
	    args->fields.count > CST_MAX_FIELDS)
		return cst_fail(
			err, CST_CAUSE_REQUEST, NULL,
			"more than %d components, %d links, %d properties or %d fields",
			CST_MAX_COMPONENTS, CST_MAX_LINKS, CST_MAX_PROPERTIES,
			CST_MAX_FIELDS);

	topo = topology_import(args, err);
	if (IS_ERR(topo))
		return PTR_ERR(topo);
	mutex_lock(&cst_lock);
	ret = topology_apply(topo, args->header.flags, err);
	mutex_unlock(&cst_lock);
	return ret;
}

/* A topology as user space sees it, to be written out once cst_lock is dropped. */
struct topology_copy {
	unsigned int nr_components, nr_links, nr_properties, nr_fields;
	struct cst_component_desc components[CST_MAX_COMPONENTS];
	struct cst_link_desc links[CST_MAX_LINKS];
	struct cst_property_desc properties[CST_MAX_PROPERTIES];
	struct cst_field_desc fields[CST_MAX_FIELDS];
};

static void topology_copy(struct topology_copy *copy,
			  const struct cst_topology *topo)
{
	unsigned int i;

	copy->nr_components = topo->nr_components;
	copy->nr_links = topo->nr_links;
	copy->nr_properties = topo->nr_properties;
	copy->nr_fields = topo->nr_fields;
	for (i = 0; i < topo->nr_components; i++)
		copy->components[i] = topo->components[i].desc;
	for (i = 0; i < topo->nr_links; i++)
		copy->links[i] = topo->links[i];
	for (i = 0; i < topo->nr_properties; i++)
		copy->properties[i] = topo->properties[i].desc;
	for (i = 0; i < topo->nr_fields; i++)
		copy->fields[i] = topo->fields[i];
}

static int topology_export(const struct topology_copy *copy,
			   struct cst_topology_args *args, struct cst_error *err)
{
	int ret = cst_array_export(&args->components, copy->components,
				   copy->nr_components,
				   sizeof(*copy->components), err);

	if (!ret)
		ret = cst_array_export(&args->links, copy->links, copy->nr_links,
				       sizeof(*copy->links), err);
	if (!ret)
		ret = cst_array_export(&args->properties, copy->properties,
				       copy->nr_properties,
				       sizeof(*copy->properties), err);
	if (!ret)
		ret = cst_array_export(&args->fields, copy->fields,
				       copy->nr_fields, sizeof(*copy->fields),
				       err);
	return ret;
}

int cst_topology_get(struct cst_topology_args *args, struct cst_error *err)
{
	static const struct cst_topology empty;
	struct topology_copy *copy;
	int ret;

	if (!perfmon_capable() && !capable(CAP_SYS_RAWIO))
		return cst_fail(err, CST_CAUSE_PRIVILEGE, NULL,
				"reading the topology needs CAP_PERFMON");
	copy = kvmalloc(sizeof(*copy), GFP_KERNEL_ACCOUNT);
	if (!copy)
		return -ENOMEM;
	mutex_lock(&cst_lock);
	topology_copy(copy, in_force ?: &empty);
	mutex_unlock(&cst_lock);
	ret = topology_export(copy, args, err);
	kvfree(copy);
	return ret;
}

void cst_topology_init(void (*announce)(unsigned int nr_components))
{
	topology_announce = announce;
}

void cst_topology_exit(void)
{
	mutex_lock(&cst_lock);
	if (in_force)
		topology_replace(NULL, 0, NULL);
	mutex_unlock(&cst_lock);
}
