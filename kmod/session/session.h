/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session: trace units or bus probes, the route from them to one sink, and a
 * ring. Polled probes need no sink.
 */
#ifndef CST_SESSION_H
#define CST_SESSION_H

#include <linux/cst_netlink.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "follow.h"
#include "poll.h"
#include "ring.h"
#include "switches.h"

#define CST_NR_LOSS_CAUSES (CST_LOSS_OVERFLOW + 1)

/* Without any of these, slices have no thread: every task shares the kernel's code. */
#define CST_SESSION_BY_THREAD \
	(CST_SESSION_USER | CST_SESSION_PROCESS | CST_SESSION_THREADS)

/* A component that a session needs, other than a source. */
struct cst_hop {
	struct cst_component *comp;
	/* The ports in use. A hop with no input is only kept idle. */
	u32 inputs;
	unsigned int output;
};

/* A CTI that a session needs, and its triggers in use. */
struct cst_cti {
	struct cst_component *comp;
	u32 inputs;
	u32 outputs;
};

struct cst_source {
	struct cst_component *comp;
	struct cst_source_info info;
	/* The rest belongs to the source's CPU, with interrupts off. */
	u64 next_slice;
	/* When its last slice began, and for how long it was on. */
	u64 began_ns;
	u32 lasted_ns;
	/* Which filters it has; unless they are the session's own, they are in @config. */
	u32 version;
	struct cst_config config;
	/* While the source is on, where its start/stop state goes. */
	bool *state;
	/* That state, when no process is followed. For the STM, whether it is on. */
	bool started;
	/* Its next slice comes after a time in which any thread may have run. */
	bool missed;
	/* The record of its present slice, if that has a type: it still lacks its task. */
	struct cst_record unnamed;
	/* Why the source is out of action until the next start. */
	struct cst_error fault;
};

/*
 *            START             PAUSE
 *  STOPPED --------> RUNNING --------> PAUSED
 *     ^              |     ^---------- |
 *     |              |        RESUME   |
 *     +--------------+-----------------+
 *        STOP, a trigger, a full buffer or close
 *
 * @sink_on and @paused are independent, so a start can also lead to PAUSED.
 */
struct cst_session {
	/* Constant once the session is set up, but for hotplug, which takes both locks. */
	u32 id;
	struct list_head entry;
	struct cst_config config;
	enum cst_mode mode;
	pid_t pid;
	struct pid_namespace *pid_ns;
	cpumask_var_t cpus;
	/* With those whose CPUs have gone offline, which are not in @source_of_cpu. */
	unsigned int nr_sources;
	struct cst_source *sources;
	struct cst_source **source_of_cpu;
	/* The trace units of offline CPUs, for which @sources has room. */
	DECLARE_BITMAP(awaited, CST_MAX_COMPONENTS);
	/* The STM, if its component is set. */
	struct cst_source markers;
	unsigned int nr_probes;
	struct cst_probe *probes;
	/* Whether their registers are read, with or without their messages. */
	bool polled;
	struct cst_component *counter;
	/* Without one, where a trace unit tells the time, if this has memory. */
	struct cst_buffer clock_buffer;
	struct cst_component *sink;
	/* The sink first, then each link after the one that it feeds. */
	unsigned int nr_hops;
	struct cst_hop *hops;
	bool has_trigger;
	unsigned int nr_ctis;
	struct cst_cti *ctis;
	struct cst_ring *ring;
	/* With a process, its threads. Otherwise, with user mode, an element for each CPU. */
	struct cst_follower *follower;
	struct cst_switches *switches;
	/* NULL unless it is a stream, and a lossless one. */
	struct cst_stream *stream;
	struct cst_gate *gate;

	/* Guards what follows, and the registers of the hops. */
	struct mutex lock;
	bool sink_on;
	/* Whether the sink really runs, which a stream's does not during a swap. */
	bool capturing;
	bool paused;
	bool programmed;
	/* Its hardware has been taken away, so it can never start again. */
	bool revoked;
	/* The scheduler reads these two without the lock. */
	bool tracing;
	u32 epoch;
	struct delayed_work watch;
	/* When the sink was last seen to run, and the last trigger came; or 0. */
	u64 watched_ns;
	u64 triggered_ns;

	/* See stream.c: whether it is held, and whether that hid anything. */
	bool held;
	int unseen;

	atomic_t losses[CST_NR_LOSS_CAUSES];
	unsigned long unannounced;
	struct irq_work announce_kick;
	struct work_struct announce;
};

#define cst_for_each_source(source, session) \
	for ((source) = (session)->sources;  \
	     (source) < (session)->sources + (session)->nr_sources; (source)++)

#define cst_for_each_probe(probe, session) \
	for ((probe) = (session)->probes;  \
	     (probe) < (session)->probes + (session)->nr_probes; (probe)++)

static inline const char *cst_session_sink_name(const struct cst_session *session)
{
	return session->sink ? session->sink->desc.name : "";
}

/* Takes the hardware for a request, under cst_lock. */
typedef int cst_build_fn(struct cst_session *session, const void *request,
			 struct cst_error *err);

/* Under cst_lock. */
extern struct list_head cst_sessions;

/* cpu-setup.c */
struct cst_session *cst_cpu_session_create(const struct cst_session_args *args,
					   struct cst_error *err);
void cst_source_init(struct cst_session *session, struct cst_source *source,
		     struct cst_component *comp, unsigned int nr_ids);
int cst_source_program(struct cst_source *source, struct cst_error *err);

/* setup.c */
int cst_session_take_counter(struct cst_session *session,
			     struct cst_topology *topo, struct cst_error *err);
int cst_session_acquire(struct cst_session *session, struct cst_topology *topo,
			u64 buffer_bytes, struct cst_error *err);
struct cst_session *cst_session_create(cst_build_fn *build, const void *request,
				       struct cst_error *err);
void cst_sessions_revoke(const struct cst_binding *binding);
void cst_session_destroy(struct cst_session *session);

/* session.c */
void cst_session_init(struct cst_session *session);
void cst_session_quiesce(struct cst_session *session);
int cst_session_check_revoked(struct cst_session *session,
			      struct cst_error *err);
int cst_session_start(struct cst_session *session, struct cst_error *err);
int cst_session_stop(struct cst_session *session, struct cst_error *err);
int cst_session_trigger(struct cst_session *session, struct cst_error *err);
void cst_session_abort(struct cst_session *session);
int cst_session_update_sources(struct cst_session *session,
			       struct cst_error *err);
int cst_session_pause(struct cst_session *session, bool paused,
		      struct cst_error *err);
enum cst_state cst_session_state(const struct cst_session *session);
void cst_session_push(struct cst_session *session, struct cst_record *record,
		      bool essential);
void cst_session_push_loss(struct cst_session *session,
			   struct cst_record *record, bool essential);
void cst_session_lose(struct cst_session *session, enum cst_loss_cause cause,
		      u32 tid, bool essential);
void cst_session_lose_since(struct cst_session *session,
			    enum cst_loss_cause cause, u64 began_ns);

/* file.c */
struct file *cst_session_open(struct cst_session *session);

/* hotplug.c */
int cst_hotplug_init(void);
void cst_hotplug_exit(void);

/* shutdown.c */
int cst_check_system_up(struct cst_error *err);
void cst_shutdown_init(void);
void cst_shutdown_exit(void);

/* text.c */
int cst_text_read(struct cst_text_args *args);

#endif /* CST_SESSION_H */
