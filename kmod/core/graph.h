/* SPDX-License-Identifier: GPL-2.0-only */
/* The graph of components, and the means to reach their registers. */
#ifndef CST_GRAPH_H
#define CST_GRAPH_H

#include <linux/atomic.h>
#include <linux/cpumask.h>
#include <linux/mutex.h>

#include "component.h"

struct cst_property {
	struct cst_property_desc desc;
	/* While a clock that it names is on. */
	struct clk *clk;
};

struct cst_topology {
	/* Rings, which outlive their sessions while mapped, and markers. */
	atomic_t users;
	unsigned int nr_components;
	unsigned int nr_links;
	unsigned int nr_properties;
	unsigned int nr_fields;
	struct cst_component *components;
	struct cst_link_desc *links;
	struct cst_property *properties;
	struct cst_field_desc *fields;
};

#define cst_for_each_component(comp, topo) \
	for ((comp) = (topo)->components;  \
	     (comp) < (topo)->components + (topo)->nr_components; (comp)++)

/*
 * Guards the topology in force, the bindings, the owners of components and
 * the list of sessions. Nests outside the hotplug lock, and that outside a
 * session's lock.
 */
extern struct mutex cst_lock;

/* graph.c */
int cst_graph_check(struct cst_topology *topo, struct cst_error *err);
bool cst_name_valid(const char *name);
struct cst_component *cst_graph_find(struct cst_topology *topo,
				     const char *name);
void cst_graph_mark_fed(const struct cst_topology *topo,
			const struct cpumask *cpus, unsigned long *marks);
bool cst_graph_asleep(struct cst_topology *topo,
		      const struct cst_component *comp,
		      const struct cpumask *cpus);

/* component.c */
int cst_component_call(struct cst_component *comp,
		       int (*fn)(struct cst_component *comp, void *arg,
				 struct cst_error *err),
		       void *arg, struct cst_error *err);
int cst_component_power_on(struct cst_component *comp, struct cst_error *err);
void cst_component_power_off(struct cst_component *comp);
int cst_component_verify(struct cst_component *comp, struct cst_error *err);
int cst_component_get(struct cst_component *comp, struct cst_error *err);
void cst_component_put(struct cst_component *comp);
int cst_component_acquire(struct cst_component *comp, struct cst_session *owner,
			  struct cst_error *err);
void cst_component_release(struct cst_component *comp);

/* property.c */
int cst_properties_check(struct cst_topology *topo, struct cst_error *err);
const struct cst_property_desc *
cst_property_naming(const struct cst_component *comp, enum cst_property_key key);
u64 cst_component_clock_hz(const struct cst_component *comp);
int cst_supplies_on(struct cst_component *comp, struct cst_error *err);
void cst_supplies_off(struct cst_component *comp);

/* bind.c */
int cst_component_bind(struct cst_component *comp, bool take_over,
		       struct cst_error *err);
void cst_component_unbind(struct cst_component *comp);
int cst_binding_power_on(struct cst_binding *binding);
void cst_binding_power_off(struct cst_binding *binding);
/* @revoke ends whatever uses a binding whose device is being taken away. */
void cst_bindings_init(void (*revoke)(const struct cst_binding *binding));
void cst_bindings_lose(struct device *dev);

/* power.c */
static inline bool cst_cpu_in(int cpu, const struct cpumask *cpus)
{
	return cpu >= 0 && cpu < nr_cpu_ids && cpumask_test_cpu(cpu, cpus);
}

int cst_cpu_hold(unsigned int cpu);
void cst_cpu_release(unsigned int cpu);
bool cst_cpu_held(unsigned int cpu);
int cst_cpus_hold(struct cpumask *cpus);
int cst_cpus_hold_all(const struct cpumask **held);
void cst_cpus_release(const struct cpumask *cpus);

#endif /* CST_GRAPH_H */
