// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping CPUs powered.
 *
 * A trace unit loses its state with its core. A cluster's funnel and FIFO lose
 * theirs with the cluster, usually with no power domain to say so. Holding a
 * CPU keeps it out of the idle states that remove power, and online unless
 * hotplug.c can take it out of its session.
 */
#include <linux/cpu.h>
#include <linux/percpu.h>
#include <linux/pm_qos.h>
#include <linux/smp.h>

#include "graph.h"

struct cpu_hold {
	/* Written under cst_lock; rises only under the hotplug lock too. */
	unsigned int count;
	struct dev_pm_qos_request qos;
};

static DEFINE_PER_CPU(struct cpu_hold, cpu_holds);

static void power_wake(void *unused)
{
}

/* For an online CPU, under cst_lock and the hotplug lock. */
int cst_cpu_hold(unsigned int cpu)
{
	struct cpu_hold *hold = per_cpu_ptr(&cpu_holds, cpu);
	int ret;

	if (!hold->count) {
		ret = dev_pm_qos_add_request(get_cpu_device(cpu), &hold->qos,
					     DEV_PM_QOS_RESUME_LATENCY, 0);
		if (ret < 0)
			return ret;
		/* The limit counts from the CPU's next choice of idle state. */
		smp_call_function_single(cpu, power_wake, NULL, true);
	}
	WRITE_ONCE(hold->count, hold->count + 1);
	return 0;
}

void cst_cpu_release(unsigned int cpu)
{
	struct cpu_hold *hold = per_cpu_ptr(&cpu_holds, cpu);

	WRITE_ONCE(hold->count, hold->count - 1);
	if (!hold->count)
		dev_pm_qos_remove_request(&hold->qos);
}

/*
 * Holds those of @cpus that are online. Whatever the result, @cpus is left as
 * the set that is held, to be given to cst_cpus_release().
 */
int cst_cpus_hold(struct cpumask *cpus)
{
	unsigned int cpu;
	int ret = 0;

	lockdep_assert_held(&cst_lock);
	cpus_read_lock();
	cpumask_and(cpus, cpus, cpu_online_mask);
	for_each_cpu(cpu, cpus) {
		if (!ret)
			ret = cst_cpu_hold(cpu);
		if (ret)
			cpumask_clear_cpu(cpu, cpus);
	}
	cpus_read_unlock();
	return ret;
}

/*
 * Under cst_lock, so one is enough. It is not allocated, since clearing the topology needs
 * it, and that must not fail when the module is unloaded.
 */
static struct cpumask all_held;

/* The same for every CPU. The caller releases *@held before it drops cst_lock. */
int cst_cpus_hold_all(const struct cpumask **held)
{
	lockdep_assert_held(&cst_lock);
	cpumask_copy(&all_held, cpu_possible_mask);
	*held = &all_held;
	return cst_cpus_hold(&all_held);
}

void cst_cpus_release(const struct cpumask *cpus)
{
	unsigned int cpu;

	lockdep_assert_held(&cst_lock);
	for_each_cpu(cpu, cpus)
		cst_cpu_release(cpu);
}

bool cst_cpu_held(unsigned int cpu)
{
	return READ_ONCE(per_cpu(cpu_holds, cpu).count);
}
