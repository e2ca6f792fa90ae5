/* SPDX-License-Identifier: MIT */
/*
 * libcst: self-hosted trace on Arm, through /dev/cst.
 *
 * Functions that can fail return a negative errno. Those that take a
 * &struct cst_error fill it in on failure; it may be NULL. A function that
 * frees or closes takes NULL too. The library neither prints nor exits, and
 * has no global state. <cst_bus.h> adds bus profiling.
 */
#ifndef LIBCST_H
#define LIBCST_H

#include <linux/cst.h>
#include <linux/cst_code.h>
#include <linux/cst_inspect.h>
#include <linux/cst_netlink.h>
#include <linux/cst_ring.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Topologies: built or read in user space, then applied whole. */

struct cst_topology;

/* Returns an empty topology for the caller to free, or NULL. */
struct cst_topology *cst_topology_new(void);
void cst_topology_free(struct cst_topology *topo);

/*
 * Adds a component and returns its index. @address is 0 for the static kinds,
 * and @cpu -1 for all but trace units.
 * Errors: -ENAMETOOLONG, -EEXIST, -E2BIG (too many).
 */
int cst_topology_add(struct cst_topology *topo, const char *name,
		     enum cst_kind kind, uint64_t address, int cpu);

/*
 * Links an output port to an input port.
 * Errors: -ENOENT (no such name), -ERANGE (port), -E2BIG (too many).
 */
int cst_topology_connect(struct cst_topology *topo, const char *from,
			 unsigned int from_port, const char *to,
			 unsigned int to_port);

/*
 * Gives a component a property. @node is NULL unless @key takes one.
 * Errors: -ENOENT (no such name), -ENAMETOOLONG, -E2BIG (too many).
 */
int cst_topology_add_property(struct cst_topology *topo, const char *name,
			      enum cst_property_key key, uint64_t value,
			      const char *node);

/* These return NULL past the end; the result lasts until @topo changes. */
const struct cst_component_desc *
cst_topology_component(const struct cst_topology *topo, unsigned int index);
const struct cst_link_desc *cst_topology_link(const struct cst_topology *topo,
					      unsigned int index);
const struct cst_property_desc *
cst_topology_property(const struct cst_topology *topo, unsigned int index);
const struct cst_field_desc *cst_topology_field(const struct cst_topology *topo,
						unsigned int index);

/* Returns the index of a component, whatever the case of @name, or -ENOENT. */
int cst_topology_find(const struct cst_topology *topo, const char *name);

/* Puts @topo in force, or none if it is NULL. @flags: CST_TOPOLOGY_*. */
int cst_topology_apply(const struct cst_topology *topo, unsigned int flags,
		       struct cst_error *err);

/* Copies the topology in force, which may be empty. The caller frees it. */
int cst_topology_read(struct cst_topology **topo, struct cst_error *err);

/*
 * Tries a component of the topology in force, and fills in *@check, of which
 * the caller knows @size bytes. A fault of the component is no error.
 */
int cst_component_check(const char *name, struct cst_check_args *check,
			size_t size, struct cst_error *err);

/*
 * Reads the ID registers at any address, which can hang the board. The caller
 * sets the flags, address and entries of *@args; see <linux/cst_inspect.h>.
 */
int cst_component_identify(struct cst_identify_args *args, size_t size,
			   struct cst_error *err);

/*
 * Copies what an on-chip sink holds from before a reset, and returns how many
 * bytes that is. *@found gets &enum cst_recovered bits.
 */
ssize_t cst_sink_recover(const char *name, void *buffer, size_t bytes,
			 unsigned int *found, struct cst_error *err);

/* Requests: what a session is to trace. The driver checks them as a whole. */

struct cst_request;

/*
 * Returns a request for the caller to free, or NULL. @flags are from
 * &enum cst_session_flags. It starts out circular, on every CPU, with the
 * default sink and, given CST_SESSION_PROCESS, for the calling process.
 */
struct cst_request *cst_request_new(unsigned int flags);
void cst_request_free(struct cst_request *request);

void cst_request_set_process(struct cst_request *request, pid_t pid);
void cst_request_set_mode(struct cst_request *request, enum cst_mode mode);
void cst_request_set_buffer(struct cst_request *request, uint64_t bytes);
/* Turns timestamps on or off; unless @cycles is 0, there is one that often. */
void cst_request_set_timestamps(struct cst_request *request, bool on,
				unsigned int cycles);
/* Sets or clears CST_SESSION_LOSSLESS. */
void cst_request_set_lossless(struct cst_request *request, bool on);
/* Traces one window of @cycles in every @windows; or, given zeros, all. */
void cst_request_set_strobe(struct cst_request *request, unsigned int cycles,
			    unsigned int windows);

/* Errors: -ENAMETOOLONG, -E2BIG (too many), -ENOMEM. */
int cst_request_set_sink(struct cst_request *request, const char *name);
int cst_request_add_source(struct cst_request *request, const char *name);
int cst_request_add_cpu(struct cst_request *request, int cpu);
int cst_request_add_filter(struct cst_request *request,
			   enum cst_filter_type type, uint64_t address,
			   uint64_t bytes);

/* Sessions. <linux/cst.h> describes each operation and its errors. */

struct cst_session;

/* Takes the hardware and maps the ring. @request is not needed afterwards. */
int cst_session_open(struct cst_session **session,
		     const struct cst_request *request, struct cst_error *err);
void cst_session_close(struct cst_session *session);

/* For poll(). The session owns it. */
int cst_session_fd(const struct cst_session *session);

/* Any thread may call these at any time. */
int cst_session_start(struct cst_session *session, struct cst_error *err);
int cst_session_stop(struct cst_session *session, struct cst_error *err);
int cst_session_pause(struct cst_session *session, struct cst_error *err);
int cst_session_resume(struct cst_session *session, struct cst_error *err);
int cst_session_trigger(struct cst_session *session, struct cst_error *err);

/*
 * For a program under a flight recorder, which needs no session of its own: has
 * the trace up to here saved. -ENOENT: nothing is recording the calling thread.
 */
int cst_snapshot(struct cst_error *err);

/* @size is that of *@info as the caller knows it. -ENOENT: no such source. */
int cst_session_get_info(struct cst_session *session,
			 struct cst_session_info *info, size_t size);
int cst_session_get_source(struct cst_session *session, unsigned int index,
			   struct cst_source_info *info, size_t size);

/* Returns how many bytes of kernel code at @address it copied. */
ssize_t cst_session_read_text(struct cst_session *session, uint64_t address,
			      void *buffer, size_t bytes);

/*
 * Notices, from a session with CST_SESSION_NOTICES; <linux/cst_code.h> has the rules. One
 * thread at a time may use these three. The first gives the previous notice back, and
 * returns -EAGAIN if there is no next. @size is that of *@notice as the caller knows it.
 */
int cst_session_next_notice(struct cst_session *session,
			    struct cst_notice *notice, size_t size);
/* @flags is 0 for the file, or CST_CODE_PINNED. The caller closes the descriptor. */
int cst_session_open_code(struct cst_session *session, unsigned int flags);
int cst_session_set_filters(struct cst_session *session,
			    const struct cst_filter *filters, unsigned int count,
			    uint64_t cookie, struct cst_error *err);

/*
 * Gives the previous record and its data back to the driver, and returns the
 * next, or NULL if none is waiting. One thread at a time may read the ring.
 */
const struct cst_record *cst_session_next(struct cst_session *session);

/* The mapped bytes of the data record that cst_session_next() just gave. */
const void *cst_session_data(const struct cst_session *session,
			     const struct cst_record *record);

/*
 * Markers: values that a program puts into the trace, with the time. They reach
 * whichever session has the STM on, and are otherwise dropped.
 */

struct cst_markers;

/* Maps some of the STM's channels, which no other caller has meanwhile. */
int cst_markers_open(struct cst_markers **markers, struct cst_error *err);
void cst_markers_close(struct cst_markers *markers);

/*
 * The port of the caller's channel @index, or NULL if it has fewer. *@channel
 * gets the number that the trace shows; it may be NULL.
 */
uint32_t *cst_markers_port(const struct cst_markers *markers,
			   unsigned int index, unsigned int *channel);

/* A marker is one store, from any thread, and never waits. */
#define cst_mark(port, value) __atomic_store_n(port, value, __ATOMIC_RELAXED)

/* Events, from netlink. They need neither a session nor a capability. */

struct cst_events;

#define CST_EVENT_LOSS_CAUSES 16

/*
 * Grows at the end. Fields that the command lacks are zero.
 * <linux/cst_netlink.h> explains them; @losses is indexed by cause.
 */
struct cst_event {
	enum cst_genl_command command;
	uint32_t components;
	uint32_t session;
	enum cst_state state;
	enum cst_loss_cause cause;
	uint32_t losses[CST_EVENT_LOSS_CAUSES];
	char sink[CST_NAME_LEN];
	uint64_t bytes;
};

/* @event lasts for the call. */
typedef void cst_event_fn(const struct cst_event *event, void *context);

/* Subscribes to the events. -ENOENT: the module is not loaded. */
int cst_events_open(struct cst_events **events);
void cst_events_close(struct cst_events *events);

/* For poll(). The subscription owns it. */
int cst_events_fd(const struct cst_events *events);

/* Waits for events and passes them on. -ENOBUFS: some were dropped. */
int cst_events_read(struct cst_events *events, cst_event_fn *fn, void *context);

/* Passes on a CST_CMD_COUNTERS event for each session. */
int cst_counters_read(cst_event_fn *fn, void *context);

/* The deformatter: 16-byte frames in, the bytes of each trace ID out. */

struct cst_deformatter;

/*
 * The frames came out of a trace port: they begin after the first frame sync,
 * and half syncs may pad them. Otherwise they begin with the first byte.
 */
#define CST_FRAMES_FROM_PORT (1 << 0)

/* Gets the bytes of IDs 0x01 to 0x6f in order. @data lasts for the call. */
typedef void cst_stream_fn(unsigned int trace_id, const uint8_t *data,
			   size_t bytes, void *context);

/* Returns a deformatter for the caller to free, or NULL. */
struct cst_deformatter *cst_deformatter_new(unsigned int flags,
					    cst_stream_fn *fn, void *context);
/* The same, for one that goes on from where @from stands. */
struct cst_deformatter *cst_deformatter_copy(const struct cst_deformatter *from,
					     cst_stream_fn *fn, void *context);
/* Nonzero if both stand alike, so that they would make the same streams of any further input. */
int cst_deformatter_equal(const struct cst_deformatter *one,
			  const struct cst_deformatter *other);
void cst_deformatter_free(struct cst_deformatter *deformatter);

/* The streams are the same however the input is split among calls. */
void cst_deformatter_feed(struct cst_deformatter *deformatter, const void *data,
			  size_t bytes);

/* For a gap in the input: bytes are dropped until a frame names an ID. */
void cst_deformatter_reset(struct cst_deformatter *deformatter);

#ifdef __cplusplus
}
#endif

#endif /* LIBCST_H */
