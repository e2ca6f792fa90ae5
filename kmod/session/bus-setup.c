// SPDX-License-Identifier: GPL-2.0-only
/* Building a session of bus probes from its request. */
#include <linux/bitmap.h>
#include <linux/capability.h>
#include <linux/slab.h>

#include "ioctl.h"
#include "session.h"
#include "topology.h"
#include "route.h"
#include "bus.h"

#define PROBE_FLAGS GENMASK(5, 0)
#define ACCESSES    (CST_ACCESS_READ | CST_ACCESS_WRITE)
#define ORIGINS	    GENMASK(2, 0)
#define EVENTS	    GENMASK(3, 0)

static bool bus_selection_valid(const struct cst_selection *selection)
{
	return !(selection->access & ~ACCESSES) &&
	       !(selection->origins & ~ORIGINS);
}

static const char *bus_probe_fault(const struct cst_probe_desc *desc,
				   bool traced)
{
	if (!cst_name_valid(desc->name))
		return "its name is not a valid name";
	if (desc->measure > CST_MEASURE_TRANSACTIONS ||
	    (desc->flags & ~PROBE_FLAGS) ||
	    !bus_selection_valid(&desc->chosen) ||
	    !bus_selection_valid(&desc->tracer.versus) ||
	    (desc->tracer.events & ~EVENTS))
		return "unknown measure, flags, access, origins or events";
	if (desc->measure == CST_MEASURE_TRANSACTIONS && !traced)
		return "transactions cannot be polled, only traced";
	if (desc->window_cycles && desc->window_us)
		return "its window is given twice";
	if (desc->address_low > desc->address_high)
		return "its range ends before it begins";
	if (!(desc->flags & CST_PROBE_RANGE) &&
	    (desc->address_high || (desc->flags & CST_PROBE_EXCLUDE)))
		return "it has addresses, but no range";
	return NULL;
}

/* Returns the checked elements, for the caller to free with kvfree(). */
static struct cst_probe_desc *bus_read_probes(const struct cst_array *array,
					      bool traced, struct cst_error *err)
{
	struct cst_probe_desc *descs;
	const char *fault;
	unsigned int i;

	if (!array->count || array->count > CST_MAX_COMPONENTS)
		return ERR_PTR(cst_fail(err, CST_CAUSE_REQUEST, NULL,
					"a session has 1 to %d probes",
					CST_MAX_COMPONENTS));
	descs = cst_array_import(array, sizeof(*descs), err);
	for (i = 0; !IS_ERR(descs) && i < array->count; i++) {
		fault = bus_probe_fault(&descs[i], traced);
		if (fault) {
			kvfree(descs);
			return ERR_PTR(cst_fail(err, CST_CAUSE_REQUEST, NULL,
						"probe %u: %s", i, fault));
		}
	}
	return descs;
}

static int bus_add_probe(struct cst_session *session, struct cst_topology *topo,
			 const char *name, unsigned long *marks,
			 struct cst_error *err)
{
	struct cst_probe *probe = &session->probes[session->nr_probes];
	struct cst_component *comp = cst_graph_find(topo, name);

	if (!comp || !comp->driver->bus)
		return cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
				"the topology has no bus probe named %s", name);
	if (__test_and_set_bit(comp - topo->components, marks))
		return cst_fail(err, CST_CAUSE_REQUEST, comp,
				"it is asked for twice");
	probe->session = session;
	probe->comp = comp;
	probe->info.index = session->nr_probes++;
	cst_poller_init(probe);
	return 0;
}

static int bus_program_probe(struct cst_probe *probe,
			     const struct cst_probe_desc *desc,
			     struct cst_error *err)
{
	struct cst_probe_info *info = &probe->info;
	struct cst_component *comp = probe->comp;
	bool traced = probe->session->sink;

	*info = (struct cst_probe_info){
		.index = info->index,
		.kind = comp->desc.kind,
		.measure = desc->measure,
		.clock_hz = cst_component_clock_hz(comp),
	};
	strscpy(info->name, comp->desc.name, sizeof(info->name));
	if (traced) {
		info->trace_id = comp->parent->trace_id;
		info->stp_version =
			comp->parent->desc.features & CST_FEATURE_STP1 ? 1 : 2;
	}
	return comp->driver->bus->program(comp, desc, traced,
					  comp->owner->polled, info, err);
}

static int bus_program_probes(struct cst_session *session,
			      const struct cst_probe_desc *descs,
			      struct cst_error *err)
{
	unsigned int i;
	int ret = 0;

	for (i = 0; !ret && i < session->nr_probes; i++)
		ret = bus_program_probe(&session->probes[i], &descs[i], err);
	session->programmed = !ret;
	return ret;
}

static int bus_find_route(struct cst_session *session, struct cst_topology *topo,
			  const struct cst_bus_args *args, unsigned long *marks,
			  struct cst_error *err)
{
	struct cst_probe *probe;
	int ret;

	if (!(args->header.flags & CST_BUS_TRACED))
		return cst_route_parents(session, topo);
	cst_for_each_probe(probe, session)
		if (!probe->comp->parent)
			return cst_fail(
				err, CST_CAUSE_UNSUPPORTED, probe->comp,
				"it sends no messages, so it can only be polled");
	ret = cst_route_find(session, topo, args->sink, true, marks, err);
	if (ret)
		return ret;
	if (session->mode == CST_MODE_STOP_WHEN_FULL &&
	    session->sink->driver->sink->stops_by_count)
		return cst_fail(
			err, CST_CAUSE_UNSUPPORTED, session->sink,
			"it stops only on a trigger, which a probe cannot send; use circular mode");
	return cst_session_take_counter(session, topo, err);
}

struct bus_request {
	const struct cst_bus_args *args;
	struct cst_probe_desc *descs;
};

static int bus_session_build(struct cst_session *session, const void *data,
			     struct cst_error *err)
{
	const struct bus_request *request = data;
	const struct cst_bus_args *args = request->args;
	DECLARE_BITMAP(marks, CST_MAX_COMPONENTS) = {};
	struct cst_topology *topo = cst_topology_require(err);
	unsigned int i;
	int ret = 0;

	if (!topo)
		return -ENOENT;
	session->mode = args->mode;
	session->paused = args->header.flags & CST_BUS_PAUSED;
	session->polled = !(args->header.flags & CST_BUS_TRACED) ||
			  (args->header.flags & CST_BUS_ALSO_POLLED);
	session->probes = kvcalloc(args->probes.count, sizeof(*session->probes),
				   GFP_KERNEL);
	if (!session->probes)
		return -ENOMEM;
	for (i = 0; !ret && i < args->probes.count; i++)
		ret = bus_add_probe(session, topo, request->descs[i].name,
				    marks, err);
	if (!ret)
		ret = bus_find_route(session, topo, args, marks, err);
	if (!ret)
		ret = cst_session_acquire(session, topo, 0, err);
	if (ret)
		return ret;
	return bus_program_probes(session, request->descs, err);
}

static int bus_args_check(const struct cst_bus_args *args, struct cst_error *err)
{
	bool traced = args->header.flags & CST_BUS_TRACED;

	if (!perfmon_capable())
		return cst_fail(err, CST_CAUSE_PRIVILEGE, NULL,
				"measuring a bus needs CAP_PERFMON");
	if (args->reserved || args->mode > CST_MODE_STOP_WHEN_FULL ||
	    (args->sink[0] && !cst_name_valid(args->sink)))
		return cst_fail(
			err, CST_CAUSE_REQUEST, NULL,
			"the mode, the sink's name or a reserved field is invalid");
	if (!traced && (args->mode || args->sink[0]))
		return cst_fail(err, CST_CAUSE_REQUEST, NULL,
				"polling takes neither a sink nor a mode");
	return 0;
}

struct cst_session *cst_bus_session_create(const struct cst_bus_args *args,
					   struct cst_error *err)
{
	struct bus_request request = { .args = args };
	struct cst_session *session;
	int ret = bus_args_check(args, err);

	if (ret)
		return ERR_PTR(ret);
	request.descs = bus_read_probes(&args->probes,
					args->header.flags & CST_BUS_TRACED,
					err);
	if (IS_ERR(request.descs))
		return ERR_CAST(request.descs);
	session = cst_session_create(bus_session_build, &request, err);
	kvfree(request.descs);
	return session;
}

static int bus_reprogram(struct cst_session *session,
			 const struct cst_probe_desc *descs,
			 struct cst_error *err)
{
	unsigned int i;

	if (session->tracing)
		return cst_fail(
			err, CST_CAUSE_STATE, NULL,
			"probes can be changed only while the session is paused or stopped");
	for (i = 0; i < session->nr_probes; i++)
		if (strcmp(descs[i].name, session->probes[i].comp->desc.name))
			return cst_fail(
				err, CST_CAUSE_REQUEST, session->probes[i].comp,
				"it is probe %u of the session, and %s is not",
				i, descs[i].name);
	return bus_program_probes(session, descs, err);
}

int cst_bus_set_probes(struct cst_session *session,
		       const struct cst_bus_args *args, struct cst_error *err)
{
	struct cst_probe_desc *descs;
	int ret;

	if (args->reserved || args->mode || args->sink[0] ||
	    args->probes.count != session->nr_probes)
		return cst_fail(
			err, CST_CAUSE_REQUEST, NULL,
			"only the set-up of the session's %u probes can change",
			session->nr_probes);
	descs = bus_read_probes(&args->probes, session->sink, err);
	if (IS_ERR(descs))
		return PTR_ERR(descs);
	mutex_lock(&session->lock);
	ret = cst_session_check_revoked(session, err);
	if (!ret)
		ret = bus_reprogram(session, descs, err);
	mutex_unlock(&session->lock);
	kvfree(descs);
	return ret;
}
