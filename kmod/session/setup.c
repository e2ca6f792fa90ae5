// SPDX-License-Identifier: GPL-2.0-only
/* What building any session takes, and taking it apart. */
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "session.h"
#include "trigger.h"

LIST_HEAD(cst_sessions);

static int session_acquire_hop(struct cst_session *session, struct cst_hop *hop,
			       struct cst_error *err)
{
	int ret = cst_component_acquire(hop->comp, session, err);

	/* Whoever owns a side branch keeps it flowing; a dead one is not there. */
	if ((ret == -EBUSY || err->cause == CST_CAUSE_ABSENT) && !hop->inputs &&
	    session->sink) {
		memset(err, 0, sizeof(*err));
		return 0;
	}
	return ret;
}

static int session_acquire_components(struct cst_session *session,
				      struct cst_error *err)
{
	unsigned int i;
	int ret = 0;

	/* A source left running from before the boot must stop first. */
	for (i = 0; !ret && i < session->nr_sources; i++)
		ret = cst_component_acquire(session->sources[i].comp, session,
					    err);
	for (i = 0; !ret && i < session->nr_probes; i++)
		ret = cst_component_acquire(session->probes[i].comp, session,
					    err);
	if (!ret && session->markers.comp)
		ret = cst_component_acquire(session->markers.comp, session, err);
	/* Likewise a side branch, which could stall the flush of a FIFO. */
	for (i = session->nr_hops; !ret && i--;)
		ret = session_acquire_hop(session, &session->hops[i], err);
	return ret;
}

/* Takes the sources and the route that the session has found, and a ring. */
int cst_session_acquire(struct cst_session *session, struct cst_topology *topo,
			u64 buffer_bytes, struct cst_error *err)
{
	int ret = session_acquire_components(session, err);
	struct cst_ring *ring;

	if (ret)
		return ret;
	ring = cst_ring_create(topo, session->sink, buffer_bytes, session->mode,
			       err);
	if (IS_ERR(ring))
		return PTR_ERR(ring);
	session->ring = ring;
	return 0;
}

/*
 * The counter only ever gets read, so sessions share it. A chip may list several, of
 * which some cannot be started. If none can, @err says why the last one failed.
 */
int cst_session_take_counter(struct cst_session *session,
			     struct cst_topology *topo, struct cst_error *err)
{
	struct cst_component *comp;
	struct cst_error fault;
	int ret = 0;

	cst_for_each_component(comp, topo) {
		if (!comp->driver->count)
			continue;
		memset(&fault, 0, sizeof(fault));
		ret = cst_component_get(comp, &fault);
		if (!ret) {
			session->counter = comp;
			return 0;
		}
	}
	if (ret)
		*err = fault;
	return ret;
}

/* Gives back the hardware of a stopped session, under cst_lock. It can be called again. */
static void session_release_hardware(struct cst_session *session)
{
	struct cst_source *source;
	struct cst_probe *probe;
	unsigned int i;

	cst_for_each_source(source, session)
		if (source->comp->owner == session)
			cst_component_release(source->comp);
	cst_for_each_probe(probe, session)
		if (probe->comp->owner == session)
			cst_component_release(probe->comp);
	if (session->markers.comp && session->markers.comp->owner == session)
		cst_component_release(session->markers.comp);
	cst_trigger_free(session);
	if (session->counter)
		cst_component_put(session->counter);
	session->counter = NULL;
	for (i = 0; i < session->nr_hops; i++)
		if (session->hops[i].comp->owner == session)
			cst_component_release(session->hops[i].comp);
	cst_cpus_release(session->cpus);
	cpumask_clear(session->cpus);
	bitmap_zero(session->awaited, CST_MAX_COMPONENTS);
}

static bool session_component_has(const struct cst_component *comp,
				  const struct cst_binding *binding)
{
	return comp && comp->binding == binding;
}

static bool session_uses(const struct cst_session *session,
			 const struct cst_binding *binding)
{
	const struct cst_component *comp;

	cst_for_each_component(comp, session->ring->topo)
		if (comp->owner == session &&
		    session_component_has(comp, binding))
			return true;
	return session_component_has(session->counter, binding);
}

/* Stops for good the sessions that use @binding or, given NULL, all. Under cst_lock. */
void cst_sessions_revoke(const struct cst_binding *binding)
{
	struct cst_session *session;

	list_for_each_entry(session, &cst_sessions, entry) {
		if (binding && !session_uses(session, binding))
			continue;
		mutex_lock(&session->lock);
		session->revoked = true;
		cst_session_abort(session);
		mutex_unlock(&session->lock);
		session_release_hardware(session);
	}
}

/* Copes with a session at any stage of being built. */
static void session_free(struct cst_session *session)
{
	lockdep_assert_held(&cst_lock);
	list_del(&session->entry);
	cst_switches_end(session);
	session_release_hardware(session);
	cst_buffer_free(&session->clock_buffer);
	if (session->ring)
		cst_ring_put(session->ring);
	cst_follower_put(session->follower);
	put_pid_ns(session->pid_ns);
	free_cpumask_var(session->cpus);
	kfree(session->source_of_cpu);
	kvfree(session->sources);
	kvfree(session->probes);
	kfree(session->hops);
	kfree(session);
}

static struct cst_session *session_alloc(void)
{
	struct cst_session *session = kzalloc(sizeof(*session), GFP_KERNEL);

	if (!session || !zalloc_cpumask_var(&session->cpus, GFP_KERNEL)) {
		kfree(session);
		return NULL;
	}
	INIT_LIST_HEAD(&session->entry);
	session->pid_ns = get_pid_ns(task_active_pid_ns(current));
	cst_session_init(session);
	return session;
}

struct cst_session *cst_session_create(cst_build_fn *build, const void *request,
				       struct cst_error *err)
{
	struct cst_session *session = session_alloc();
	static u32 last_id;
	int ret;

	if (!session)
		return ERR_PTR(-ENOMEM);
	mutex_lock(&cst_lock);
	session->id = ++last_id;
	ret = cst_check_system_up(err);
	if (!ret)
		ret = build(session, request, err);
	if (ret) {
		cst_session_quiesce(session);
		session_free(session);
	} else {
		list_add_tail(&session->entry, &cst_sessions);
	}
	mutex_unlock(&cst_lock);
	return ret ? ERR_PTR(ret) : session;
}

void cst_session_destroy(struct cst_session *session)
{
	cst_session_stop(session, NULL);
	cst_follow_end(session);
	cst_session_quiesce(session);
	mutex_lock(&cst_lock);
	session_free(session);
	mutex_unlock(&cst_lock);
}
