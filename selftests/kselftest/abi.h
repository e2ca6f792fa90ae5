/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Shorthand for the ABI, with no libcst, so that these tests run on any board.
 * They need a topology in force, and leave it so.
 */
#ifndef ABI_H
#define ABI_H

#include <errno.h>
#include <linux/cst.h>
#include <linux/cst_ring.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct topology {
	struct cst_topology_args args;
	struct cst_component_desc components[CST_MAX_COMPONENTS];
	struct cst_link_desc links[CST_MAX_LINKS];
	struct cst_property_desc properties[CST_MAX_PROPERTIES];
	struct cst_field_desc fields[CST_MAX_FIELDS];
};

struct session {
	int fd;
	struct cst_ring_control *control;
	const struct cst_record *records;
	const uint8_t *data;
};

/* What a ring held. */
struct drained {
	uint64_t bytes;
	unsigned int losses[CST_LOSS_OVERFLOW + 1];
	/* Per trace ID, the frames' ID bytes that name it. */
	unsigned int named[128];
	unsigned int nr_slices;
	struct cst_record_slice slices[8192];
	uint64_t slices_claimed;
	uint64_t records_dropped;
	uint64_t nr_clocks;
};

/* The explanation of this thread's last call(). */
extern __thread struct cst_error explanation;

/* These return a negative errno. */
int call_sized(int fd, unsigned int cmd, void *args, size_t size);
#define call(fd, cmd, args) call_sized(fd, cmd, args, sizeof(*(args)))
int command(const struct session *session, unsigned int cmd);

/* Returns why the tests cannot run, or NULL. */
const char *open_device(int *fd, struct topology *topo);
int topology_get(int fd, struct topology *topo);
/* The first verified component of a kind, or NULL. */
struct cst_component_desc *topology_find(struct topology *topo, uint32_t kind);

/* A request to trace user mode of this process. */
struct cst_session_args own_process(void);
/* The same for another. */
struct cst_session_args other_process(pid_t pid);
#define array_of(items)                                          \
	((struct cst_array){ (uintptr_t)(items),                 \
			     sizeof(items) / sizeof((items)[0]), \
			     sizeof((items)[0]) })

/* @fd is what an ioctl returned, so may be its error. */
int session_map(int fd, struct session *session);
int session_open(int fd, struct cst_session_args *args, struct session *session);
void session_close(struct session *session);
uint32_t session_state(const struct session *session);
const struct drained *session_drain(const struct session *session);

unsigned int slices_of(const struct drained *drained, pid_t tid);

bool pin_to(int cpu);
/* Makes about a bit of trace for each of @branches. */
void spin(unsigned long branches);
/* The number in the environment under @name, or else @usual. */
unsigned int setting(const char *name, unsigned int usual);
/* Returns 0 or a negative errno. */
int write_file(const char *path, const char *text);
/* Traces this process for a moment. Returns the bytes, or a negative errno. */
long trace_briefly(int fd, struct cst_session_args args);
/* Drops a capability from the effective set. */
bool drop_capability(int capability);
/* Becomes a user who has no capability but CAP_PERFMON. */
bool become_tracer(uid_t uid);
/* Copies this program to @path, a template for mkstemp(). */
bool copy_program(char *path, uid_t owner, mode_t mode);

#endif /* ABI_H */
