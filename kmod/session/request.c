// SPDX-License-Identifier: GPL-2.0-only
/* Checking a session request, and the caller's right to make it. */
#include <linux/bitmap.h>
#include <linux/capability.h>
#include <linux/security.h>

#include "ioctl.h"
#include "session.h"
#include "request.h"

#define MIN_BUFFER_BYTES SZ_2K
#define MAX_BUFFER_BYTES SZ_2G

static int request_check_privilege(u32 flags, struct cst_error *err)
{
	if (!perfmon_capable())
		return cst_fail(err, CST_CAUSE_PRIVILEGE, NULL,
				"tracing needs CAP_PERFMON");
	if ((flags & CST_SESSION_KERNEL) && security_locked_down(LOCKDOWN_PERF))
		return cst_fail(err, CST_CAUSE_PRIVILEGE, NULL,
				"kernel lockdown forbids tracing the kernel");
	return 0;
}

static bool request_is_strobe_count(u32 count)
{
	return count >= 2 && count <= SZ_64K;
}

static const char *request_strobe_fault(const struct cst_session_args *args)
{
	if (!args->strobe_cycles && !args->strobe_windows)
		return NULL;
	if (!request_is_strobe_count(args->strobe_cycles) ||
	    !request_is_strobe_count(args->strobe_windows))
		return "a strobe has from 2 to 65536 windows, of 2 to 65536 cycles";
	if (args->timestamp_cycles || args->mode == CST_MODE_STOP_WHEN_FULL)
		return "a strobe takes the counters that periodic timestamps and stop-when-full need";
	return NULL;
}

static const char *request_lossless_fault(const struct cst_session_args *args)
{
	u32 flags = args->header.flags;

	if (!(flags & CST_SESSION_LOSSLESS))
		return NULL;
	if (args->mode != CST_MODE_STREAM || !(flags & CST_SESSION_PROCESS) ||
	    (flags & CST_SESSION_KERNEL))
		return "only a stream of a process's user mode can be lossless";
	return NULL;
}

static const char *request_args_fault(const struct cst_session_args *args)
{
	u32 flags = args->header.flags;
	u64 bytes = args->buffer_bytes;

	if (args->timestamp_cycles > U16_MAX ||
	    (args->timestamp_cycles && !(flags & CST_SESSION_TIMESTAMPS)))
		return "a period is for timestamps, and at most 65535 cycles";
	if ((flags & CST_SESSION_RETURN_STACK) &&
	    (flags & CST_SESSION_BRANCH_BROADCAST))
		return "a return stack leaves out addresses that branch broadcast asks for";
	if ((flags & CST_SESSION_HYPERVISOR) && !(flags & CST_SESSION_KERNEL))
		return "the hypervisor is traced only with the kernel";
	if (!(flags & (CST_SESSION_USER | CST_SESSION_KERNEL)))
		return "neither user nor kernel mode is to be traced";
	if (!(flags & CST_SESSION_PROCESS) &&
	    ((flags & CST_SESSION_CHILDREN) || args->pid || args->mem_fd))
		return "children, a PID or its proof are given, but no process is followed";
	if ((flags & CST_SESSION_NOTICES) && !(flags & CST_SESSION_PROCESS))
		return "notices are of a process that is followed";
	if (args->mode > CST_MODE_STREAM)
		return "unknown mode";
	if (bytes && (bytes < MIN_BUFFER_BYTES || bytes > MAX_BUFFER_BYTES ||
		      !IS_ALIGNED(bytes, SZ_1K)))
		return "a buffer is a multiple of 1 KiB, from 2 KiB to 2 GiB";
	if (args->sink[0] && !cst_name_valid(args->sink))
		return "the sink's name is not a valid name";
	if (args->sources.count > CST_MAX_COMPONENTS)
		return "too many sources";
	return request_strobe_fault(args) ?: request_lossless_fault(args);
}

/*
 * Fills in the request from its @args. Reading user memory can block for as long as a
 * file system likes, so it is done before any lock is taken. On success the caller
 * frees @sources with kvfree().
 */
int cst_request_read(struct cst_request *request, struct cst_error *err)
{
	const struct cst_session_args *args = request->args;
	struct cst_config *config = &request->config;
	const char *fault = request_args_fault(args);
	int ret = request_check_privilege(args->header.flags, err);

	if (ret)
		return ret;
	if (fault)
		return cst_fail(err, CST_CAUSE_REQUEST, NULL, "%s", fault);
	if (!IS_ENABLED(CONFIG_PERF_EVENTS) &&
	    (args->header.flags & CST_SESSION_BY_THREAD))
		return cst_fail(
			err, CST_CAUSE_UNSUPPORTED, NULL,
			"this kernel lacks CONFIG_PERF_EVENTS, so only kernel mode can be traced, by CPU");
	config->flags = args->header.flags;
	config->timestamp_cycles = args->timestamp_cycles;
	config->strobe_cycles = args->strobe_cycles;
	config->strobe_windows = args->strobe_windows;
	ret = cst_filters_read(&config->filters, &args->filters, err);
	if (ret)
		return ret;
	request->sources = cst_array_import(&args->sources,
					    sizeof(*request->sources), err);
	return PTR_ERR_OR_ZERO(request->sources);
}

static int request_usable_index(struct cst_component *comp,
				struct cst_error *err)
{
	if (comp->driver->unsupported)
		return cst_fail_unsupported(err, comp);
	return comp - comp->topo->components;
}

static int request_source_index(struct cst_topology *topo,
				const struct cst_source_desc *desc,
				struct cst_error *err)
{
	struct cst_component *comp;

	if (desc->reserved || (desc->name[0] && !cst_name_valid(desc->name)))
		return cst_fail(
			err, CST_CAUSE_REQUEST, NULL,
			"a source has an invalid name or a non-zero reserved field");
	if (desc->name[0]) {
		comp = cst_graph_find(topo, desc->name);
		if (comp && (comp->driver->source || comp->driver->unsupported))
			return request_usable_index(comp, err);
		return cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
				"the topology has no source named %s",
				desc->name);
	}
	cst_for_each_component(comp, topo)
		if (desc->cpu >= 0 && comp->desc.cpu == desc->cpu)
			return request_usable_index(comp, err);
	return cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
			"the topology has no trace unit for CPU %d", desc->cpu);
}

/* Marks in @sources the components that are named, or else the candidates. */
int cst_request_sources(struct cst_topology *topo,
			const struct cst_request *request,
			const struct cpumask *online, unsigned long *sources,
			struct cst_error *err)
{
	const struct cst_session_args *args = request->args;
	struct cst_component *comp;
	unsigned int i;
	int ret;

	for (i = 0; i < args->sources.count; i++) {
		ret = request_source_index(topo, &request->sources[i], err);
		if (ret < 0)
			return ret;
		__set_bit(ret, sources);
	}
	if (args->sources.count)
		return 0;

	cst_for_each_component(comp, topo)
		if (comp->driver->source && cst_cpu_in(comp->desc.cpu, online))
			__set_bit(comp - topo->components, sources);
	if (!bitmap_empty(sources, topo->nr_components))
		return 0;
	cst_for_each_component(comp, topo)
		if (cst_cpu_in(comp->desc.cpu, online))
			return cst_fail_unsupported(err, comp);
	return cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
			"the topology has no trace unit for any online CPU");
}
