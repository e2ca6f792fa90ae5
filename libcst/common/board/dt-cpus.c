// SPDX-License-Identifier: MIT
/*
 * CPUs' nodes and their logical numbers. Linux makes the CPU that it boots on
 * the first, wherever its node stands, so only a running kernel can tell.
 */
#include <unistd.h>

#include "dt.h"

#define CPU_NODE      "/sys/devices/system/cpu/cpu%d/of_node"
#define TREE_IN_SYSFS "/sys/firmware/devicetree/base"
#define AFFINITY_BITS 0xff00ffffffULL

static int nr_running_cpus(void)
{
	return (int)sysconf(_SC_NPROCESSORS_CONF);
}

char *running_cpu_node(int cpu)
{
	char *link = format(CPU_NODE, cpu),
	     *path = track(realpath(link, NULL), free);
	size_t prefix = strlen(TREE_IN_SYSFS);
	char *node = path && strlen(path) > prefix ? copy_text(path + prefix) :
						     NULL;

	release(link);
	release(path);
	return node;
}

bool running_cpus_have_nodes(void)
{
	char *node = running_cpu_node(0);
	bool found = node;

	release(node);
	return found;
}

static bool has_affinity(int cpu, uint64_t mpidr)
{
	char *path = format(CPU_NODE "/reg", cpu);
	struct bytes reg = {};
	bool known = !read_file(path, sizeof(mpidr), &reg);
	uint64_t own = 0;

	vec_for_each(byte, &reg)
		own = own << 8 | *byte;
	release(reg.items);
	release(path);
	return known && own == (mpidr & AFFINITY_BITS);
}

int running_cpu_of_affinity(uint64_t mpidr)
{
	int cpu = nr_running_cpus();

	while (cpu-- && !has_affinity(cpu, mpidr))
		continue;
	return cpu;
}

static bool is_cpu(const struct dt *dt, const struct dt_node *node)
{
	const char *type, *status;

	if (!dt_is_named(node->parent, "cpus"))
		return false;
	type = dt_string(dt, node, "device_type", 0);
	status = dt_string(dt, node, "status", 0);
	return (dt_is_named(node, "cpu") || (type && !strcmp(type, "cpu"))) &&
	       !(status && !strncmp(status, "fail", strlen("fail")));
}

static int running_cpu_of_node(const struct dt_node *node)
{
	char *other, *path = dt_path(node);
	int cpu = nr_running_cpus();
	bool found = false;

	while (!found && cpu--) {
		other = running_cpu_node(cpu);
		found = other && !strcmp(other, path);
		release(other);
	}
	release(path);
	return cpu;
}

int dt_logical_cpu(const struct dt *dt, const struct dt_node *node)
{
	int cpu, rank = 0;
	const struct dt_node *other;

	if (!is_cpu(dt, node))
		return -1;
	cpu = dt->running ? running_cpu_of_node(node) : -1;
	if (cpu >= 0)
		return cpu;
	/* One that the kernel has left out comes after those that it has. */
	for (other = dt->nodes.items; other < node; other++)
		rank += is_cpu(dt, other) &&
			!(dt->running && running_cpu_of_node(other) >= 0);
	return rank + (dt->running ? nr_running_cpus() : 0);
}

const struct dt_node *dt_only_cpu(const struct dt *dt)
{
	const struct dt_node *only = NULL;

	vec_for_each(node, &dt->nodes) {
		if (!is_cpu(dt, node))
			continue;
		if (only)
			return NULL;
		only = node;
	}
	return only;
}
