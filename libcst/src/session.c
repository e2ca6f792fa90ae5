// SPDX-License-Identifier: MIT
/* Sessions and their rings. <linux/cst_ring.h> has the ordering rules. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "internal.h"

struct cst_session {
	int fd;
	struct cst_ring_control *control;
	struct cst_record *records;
	uint8_t *data;
	/* The record after the one that the caller is looking at. */
	uint32_t next;
};

/* Returns the descriptor that proves the right to trace another process. */
static int open_memory(pid_t pid, struct cst_error *err)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/mem", pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 && (errno == EACCES || errno == EPERM))
		return cst_fail_text(
			err, errno,
			"%s: %s; another user's process needs CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH, and kernel.yama.ptrace_scope can forbid one's own",
			path, strerror(errno));
	return fd < 0 ? cst_fail_errno(err, errno, path) : fd;
}

static int open_descriptor(const struct cst_request *request,
			   struct cst_error *err)
{
	struct cst_session_args args = request->args;
	int ret, memory = -1;

	if (args.header.flags & CST_SESSION_PROCESS) {
		args.pid = args.pid ?: getpid();
		memory = open_memory(args.pid, err);
		/* A process with file capabilities cannot open its own, and need not. */
		if (memory < 0 && args.pid != getpid())
			return memory;
		args.mem_fd = memory < 0 ? -1 : memory;
	}
	ret = cst_device_ioctl(CST_IOC_NEW_SESSION, &args.header, sizeof(args),
			       err);
	if (memory >= 0)
		close(memory);
	return ret;
}

static int open_bus_descriptor(const struct cst_request *request,
			       struct cst_error *err)
{
	struct cst_bus_args args = {
		.header.flags = request->args.header.flags,
		.probes = cst_request_probes(request),
		.mode = request->args.mode,
	};

	memcpy(args.sink, request->args.sink, sizeof(args.sink));
	return cst_device_ioctl(CST_IOC_NEW_BUS_SESSION, &args.header,
				sizeof(args), err);
}

static void *map(int fd, uint64_t offset, size_t bytes, int protection)
{
	void *at = mmap(NULL, bytes, protection, MAP_SHARED, fd, (off_t)offset);

	return at == MAP_FAILED ? NULL : at;
}

static size_t records_bytes(const struct cst_session *session)
{
	return session->control->nr_records * sizeof(struct cst_record);
}

static int map_ring(struct cst_session *session, struct cst_error *err)
{
	struct cst_ring_control *control;

	control = map(session->fd, 0, sizeof(*control), PROT_READ | PROT_WRITE);
	session->control = control;
	if (control)
		session->records = map(session->fd, control->records_offset,
				       records_bytes(session), PROT_READ);
	if (session->records && !control->data_bytes)
		return 0;
	if (session->records)
		session->data = map(session->fd, control->data_offset,
				    control->data_bytes, PROT_READ);
	return session->data ? 0 :
			       cst_fail_errno(err, errno, "mapping the ring");
}

int cst_session_open(struct cst_session **session,
		     const struct cst_request *request, struct cst_error *err)
{
	struct cst_session *opened = calloc(1, sizeof(*opened));
	int ret;

	if (!opened)
		return cst_fail_errno(err, ENOMEM, "opening a session");
	opened->fd = request->is_bus ? open_bus_descriptor(request, err) :
				       open_descriptor(request, err);
	ret = opened->fd < 0 ? opened->fd : map_ring(opened, err);
	if (ret)
		cst_session_close(opened);
	else
		*session = opened;
	return ret;
}

void cst_session_close(struct cst_session *session)
{
	if (!session)
		return;
	if (session->data)
		munmap(session->data, session->control->data_bytes);
	if (session->records)
		munmap(session->records, records_bytes(session));
	if (session->control)
		munmap(session->control, sizeof(*session->control));
	if (session->fd >= 0)
		close(session->fd);
	free(session);
}

int cst_session_fd(const struct cst_session *session)
{
	return session->fd;
}

static int command(struct cst_session *session, unsigned int cmd,
		   struct cst_error *err)
{
	struct cst_header header = {};

	return cst_ioctl(session->fd, cmd, &header, sizeof(header), err);
}

int cst_session_start(struct cst_session *session, struct cst_error *err)
{
	return command(session, CST_IOC_START, err);
}

int cst_session_stop(struct cst_session *session, struct cst_error *err)
{
	return command(session, CST_IOC_STOP, err);
}

int cst_session_pause(struct cst_session *session, struct cst_error *err)
{
	return command(session, CST_IOC_PAUSE, err);
}

int cst_session_resume(struct cst_session *session, struct cst_error *err)
{
	return command(session, CST_IOC_RESUME, err);
}

int cst_session_trigger(struct cst_session *session, struct cst_error *err)
{
	return command(session, CST_IOC_TRIGGER, err);
}

int cst_snapshot(struct cst_error *err)
{
	struct cst_header header = {};

	return cst_device_ioctl(CST_IOC_SNAPSHOT, &header, sizeof(header), err);
}

int cst_session_get_info(struct cst_session *session,
			 struct cst_session_info *info, size_t size)
{
	memset(info, 0, size);
	return cst_ioctl(session->fd, CST_IOC_SESSION_INFO, &info->header, size,
			 NULL);
}

int cst_session_get_source(struct cst_session *session, unsigned int index,
			   struct cst_source_info *info, size_t size)
{
	memset(info, 0, size);
	info->index = index;
	return cst_ioctl(session->fd, CST_IOC_SOURCE_INFO, &info->header, size,
			 NULL);
}

int cst_session_get_probe(struct cst_session *session, unsigned int index,
			  struct cst_probe_info *info, size_t size)
{
	memset(info, 0, size);
	info->index = index;
	return cst_ioctl(session->fd, CST_IOC_PROBE_INFO, &info->header, size,
			 NULL);
}

int cst_session_set_probes(struct cst_session *session,
			   const struct cst_request *request,
			   struct cst_error *err)
{
	struct cst_bus_args args = { .probes = cst_request_probes(request) };

	return cst_ioctl(session->fd, CST_IOC_SET_PROBES, &args.header,
			 sizeof(args), err);
}

ssize_t cst_session_read_text(struct cst_session *session, uint64_t address,
			      void *buffer, size_t bytes)
{
	struct cst_text_args args = {
		.address = address,
		.buffer = (uintptr_t)buffer,
		.bytes = bytes,
	};
	int ret = cst_ioctl(session->fd, CST_IOC_READ_TEXT, &args.header,
			    sizeof(args), NULL);

	return ret ? ret : (ssize_t)args.bytes;
}

int cst_session_next_notice(struct cst_session *session,
			    struct cst_notice *notice, size_t size)
{
	memset(notice, 0, size);
	return cst_ioctl(session->fd, CST_IOC_NEXT_NOTICE, &notice->header,
			 size, NULL);
}

int cst_session_open_code(struct cst_session *session, unsigned int flags)
{
	struct cst_header header = { .flags = flags };

	return cst_ioctl(session->fd, CST_IOC_OPEN_CODE, &header,
			 sizeof(header), NULL);
}

int cst_session_set_filters(struct cst_session *session,
			    const struct cst_filter *filters, unsigned int count,
			    uint64_t cookie, struct cst_error *err)
{
	struct cst_filters_args args = {
		.filters = { (uintptr_t)filters, count, sizeof(*filters) },
		.cookie = cookie,
	};

	return cst_ioctl(session->fd, CST_IOC_SET_FILTERS, &args.header,
			 sizeof(args), err);
}

const struct cst_record *cst_session_next(struct cst_session *session)
{
	struct cst_ring_control *control = session->control;

	__atomic_store_n(&control->tail, session->next, __ATOMIC_RELEASE);
	if (session->next == __atomic_load_n(&control->head, __ATOMIC_ACQUIRE))
		return NULL;
	return &session->records[session->next++ & (control->nr_records - 1)];
}

const void *cst_session_data(const struct cst_session *session,
			     const struct cst_record *record)
{
	return session->data + record->data.offset;
}
