// SPDX-License-Identifier: GPL-2.0-only
/* Calling a component's driver: powered, and on the right CPU. */
#include <linux/err.h>
#include <linux/smp.h>

#include "graph.h"

DEFINE_MUTEX(cst_lock);

struct call {
	struct cst_component *comp;
	int (*fn)(struct cst_component *comp, void *arg, struct cst_error *err);
	void *arg;
	struct cst_error *err;
	int ret;
};

static void component_call_here(void *data)
{
	struct call *call = data;

	call->ret = call->fn(call->comp, call->arg, call->err);
}

/* Runs @fn on the component's CPU if it has one, which the caller holds. */
int cst_component_call(struct cst_component *comp,
		       int (*fn)(struct cst_component *comp, void *arg,
				 struct cst_error *err),
		       void *arg, struct cst_error *err)
{
	struct call call = { .comp = comp, .fn = fn, .arg = arg, .err = err };
	int ret;

	if (comp->desc.cpu < 0)
		return fn(comp, arg, err);
	ret = smp_call_function_single(comp->desc.cpu, component_call_here,
				       &call, true);
	return ret ? ret : call.ret;
}

int cst_component_power_on(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_supplies_on(comp, err);

	if (ret)
		return ret;
	ret = cst_binding_power_on(comp->binding);
	if (!ret)
		return 0;
	cst_supplies_off(comp);
	if (ret == -ENODEV)
		return cst_fail(
			err, CST_CAUSE_POWER, comp,
			"its device has been removed; apply the topology again");
	return cst_fail(err, CST_CAUSE_POWER, comp,
			"its clocks or power domain do not turn on (%pe)",
			ERR_PTR(ret));
}

void cst_component_power_off(struct cst_component *comp)
{
	cst_binding_power_off(comp->binding);
	cst_supplies_off(comp);
}

static int component_probe_here(struct cst_component *comp, void *unused,
				struct cst_error *err)
{
	return comp->driver->probe(comp, err);
}

/* Each time, as a component can die, and a warm reset can take its clock. */
static int component_bring_up(struct cst_component *comp, struct cst_error *err)
{
	int ret;

	if (!comp->binding)
		return cst_fail(err, comp->unbound.cause, comp, "%s",
				comp->unbound.message);
	ret = cst_component_power_on(comp, err);
	if (ret)
		return ret;
	ret = cst_component_call(comp, component_probe_here, NULL, err);
	if (!ret && comp->driver->start)
		ret = comp->driver->start(comp, err);
	if (ret)
		cst_component_power_off(comp);
	return ret;
}

static int component_get_one(struct cst_component *comp, struct cst_error *err)
{
	int ret = 0;

	if (comp->driver->probe && !comp->power_users)
		ret = component_bring_up(comp, err);
	comp->desc.status &= ~(CST_STATUS_VERIFIED | CST_STATUS_FAILED);
	comp->desc.status |= ret ? CST_STATUS_FAILED : CST_STATUS_VERIFIED;
	if (!ret)
		comp->power_users++;
	return ret;
}

static void component_put_one(struct cst_component *comp)
{
	if (!comp || --comp->power_users || !comp->driver->probe)
		return;
	if (comp->driver->stop)
		comp->driver->stop(comp);
	cst_component_power_off(comp);
}

/*
 * Powers the component, after its parent, and checks that each is what it is
 * said to be. If a CPU feeds it, the caller holds one that does.
 */
int cst_component_get(struct cst_component *comp, struct cst_error *err)
{
	int ret = comp->parent ? component_get_one(comp->parent, err) : 0;

	lockdep_assert_held(&cst_lock);
	if (ret)
		return ret;
	ret = component_get_one(comp, err);
	if (ret)
		component_put_one(comp->parent);
	return ret;
}

void cst_component_put(struct cst_component *comp)
{
	lockdep_assert_held(&cst_lock);
	component_put_one(comp);
	component_put_one(comp->parent);
}

/* For a look at the ID registers alone. */
int cst_component_verify(struct cst_component *comp, struct cst_error *err)
{
	int ret = cst_component_get(comp, err);

	if (!ret)
		cst_component_put(comp);
	return ret;
}

static int component_claim_here(struct cst_component *comp, void *unused,
				struct cst_error *err)
{
	return comp->driver->claim ? comp->driver->claim(comp, err) : 0;
}

/* Leaves the component powered, claimed and idle until it is released. */
int cst_component_acquire(struct cst_component *comp, struct cst_session *owner,
			  struct cst_error *err)
{
	int ret;

	if (comp->acquired)
		return cst_fail(err, CST_CAUSE_IN_USE, comp,
				"another cst session is using it");
	ret = cst_component_get(comp, err);
	if (ret)
		return ret;
	ret = cst_component_call(comp, component_claim_here, NULL, err);
	if (ret) {
		cst_component_put(comp);
		return ret;
	}
	comp->acquired = true;
	comp->owner = owner;
	comp->desc.status |= CST_STATUS_IN_USE;
	return 0;
}

static int component_release_here(struct cst_component *comp, void *unused,
				  struct cst_error *err)
{
	comp->driver->release(comp);
	return 0;
}

void cst_component_release(struct cst_component *comp)
{
	if (comp->driver->release)
		cst_component_call(comp, component_release_here, NULL, NULL);
	cst_component_put(comp);
	comp->acquired = false;
	comp->owner = NULL;
	comp->awaits_trigger = false;
	comp->desc.status &= ~CST_STATUS_IN_USE;
}
