// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "abi.h"

__thread struct cst_error explanation;

int call_sized(int fd, unsigned int cmd, void *args, size_t size)
{
	struct cst_header *header = args;
	int ret;

	memset(&explanation, 0, sizeof(explanation));
	header->size = size;
	header->error = (uintptr_t)&explanation;
	ret = ioctl(fd, cmd, args);
	return ret < 0 ? -errno : ret;
}

int command(const struct session *session, unsigned int cmd)
{
	struct cst_header header = {};

	return call(session->fd, cmd, &header);
}

int topology_get(int fd, struct topology *topo)
{
	memset(topo, 0, sizeof(*topo));
	topo->args.components = array_of(topo->components);
	topo->args.links = array_of(topo->links);
	topo->args.properties = array_of(topo->properties);
	topo->args.fields = array_of(topo->fields);
	return call(fd, CST_IOC_GET_TOPOLOGY, &topo->args);
}

const char *open_device(int *fd, struct topology *topo)
{
	*fd = open("/dev/cst", O_RDWR);
	if (*fd < 0)
		return "needs cst.ko and root";
	if (topology_get(*fd, topo) ||
	    !(topology_find(topo, CST_KIND_ETM4) ?:
		      topology_find(topo, CST_KIND_ETM3)))
		return "needs a topology with a trace unit: run \"cst topology apply\"";
	return NULL;
}

struct cst_component_desc *topology_find(struct topology *topo, uint32_t kind)
{
	unsigned int i;

	for (i = 0; i < topo->args.components.count; i++)
		if (topo->components[i].kind == kind &&
		    (topo->components[i].status & CST_STATUS_VERIFIED))
			return &topo->components[i];
	return NULL;
}

struct cst_session_args other_process(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/mem", pid);
	return (struct cst_session_args){
		.header.flags = CST_SESSION_USER | CST_SESSION_PROCESS,
		.pid = pid,
		.mem_fd = open(path, O_RDONLY),
	};
}

struct cst_session_args own_process(void)
{
	return other_process(getpid());
}

int session_map(int fd, struct session *session)
{
	struct cst_ring_control *control;

	session->fd = fd;
	if (session->fd < 0)
		return session->fd;
	control = mmap(NULL, sizeof(*control), PROT_READ | PROT_WRITE,
		       MAP_SHARED, session->fd, 0);
	if (control == MAP_FAILED) {
		close(fd);
		return -ENOMEM;
	}
	session->control = control;
	session->records = mmap(NULL,
				control->nr_records * sizeof(struct cst_record),
				PROT_READ, MAP_SHARED, session->fd,
				control->records_offset);
	session->data = NULL;
	if (control->data_bytes)
		session->data = mmap(NULL, control->data_bytes, PROT_READ,
				     MAP_SHARED, session->fd,
				     control->data_offset);
	if (session->records != MAP_FAILED && session->data != MAP_FAILED)
		return 0;
	session_close(session);
	return -ENOMEM;
}

int session_open(int fd, struct cst_session_args *args, struct session *session)
{
	return session_map(call(fd, CST_IOC_NEW_SESSION, args), session);
}

void session_close(struct session *session)
{
	munmap((void *)session->data, session->control->data_bytes);
	munmap((void *)session->records,
	       session->control->nr_records * sizeof(struct cst_record));
	munmap(session->control, sizeof(*session->control));
	close(session->fd);
}

uint32_t session_state(const struct session *session)
{
	struct cst_session_info info = {};

	return call(session->fd, CST_IOC_SESSION_INFO, &info) ? UINT32_MAX :
								info.state;
}

static void tally(const struct session *session,
		  const struct cst_record *record, struct drained *drained)
{
	const uint8_t *frames = session->data + record->data.offset;
	uint64_t i;

	if (record->type == CST_RECORD_DATA) {
		drained->bytes += record->data.bytes;
		for (i = 0; i < record->data.bytes; i += 2)
			if (frames[i] & 1)
				drained->named[frames[i] >> 1]++;
	} else if (record->type == CST_RECORD_LOSS) {
		drained->losses[record->loss.cause]++;
		if (record->loss.cause == CST_LOSS_READER)
			drained->records_dropped += record->loss.amount;
	} else if (record->type != CST_RECORD_SLICE) {
		drained->nr_clocks += record->type == CST_RECORD_CLOCK;
	} else if (record->slice.flags & CST_SLICE_END) {
		drained->slices_claimed += record->slice.number;
	} else {
		drained->slices[drained->nr_slices++] = record->slice;
	}
}

const struct drained *session_drain(const struct session *session)
{
	struct cst_ring_control *control = session->control;
	uint32_t head = __atomic_load_n(&control->head, __ATOMIC_ACQUIRE);
	static struct drained drained;
	uint32_t tail;

	memset(&drained, 0, sizeof(drained));
	for (tail = control->tail; tail != head; tail++)
		tally(session, &session->records[tail % control->nr_records],
		      &drained);
	__atomic_store_n(&control->tail, tail, __ATOMIC_RELEASE);
	return &drained;
}

unsigned int slices_of(const struct drained *drained, pid_t tid)
{
	unsigned int i, count = 0;

	for (i = 0; i < drained->nr_slices; i++)
		count += drained->slices[i].tid == tid;
	return count;
}

bool pin_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	return !sched_setaffinity(0, sizeof(cpus), &cpus);
}

/* The branch follows a pseudo-random bit, so that its atoms do not pack. */
void spin(unsigned long branches)
{
	uint32_t state = 1;

	while (branches--) {
		state = state * 1103515245 + 12345;
		if (state & 0x10000)
			__asm__ __volatile__("nop");
	}
}

unsigned int setting(const char *name, unsigned int usual)
{
	return getenv(name) ? strtoul(getenv(name), NULL, 0) : usual;
}

int write_file(const char *path, const char *text)
{
	int ret, fd = open(path, O_WRONLY);

	if (fd < 0)
		return -errno;
	ret = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return ret;
}

long trace_briefly(int fd, struct cst_session_args args)
{
	struct session session;
	long ret = session_open(fd, &args, &session);

	close(args.mem_fd);
	if (ret)
		return ret;
	ret = command(&session, CST_IOC_START);
	spin(2000);
	ret = ret ?: command(&session, CST_IOC_STOP);
	ret = ret ?: (long)session_drain(&session)->bytes;
	session_close(&session);
	return ret;
}

bool drop_capability(int capability)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2];

	if (syscall(SYS_capget, &header, data))
		return false;
	data[capability / 32].effective &= ~(1U << capability % 32);
	return !syscall(SYS_capset, &header, data);
}

bool become_tracer(uid_t uid)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2] = {};

	data[CAP_PERFMON / 32].effective = 1U << CAP_PERFMON % 32;
	data[CAP_PERFMON / 32].permitted = 1U << CAP_PERFMON % 32;
	return !prctl(PR_SET_KEEPCAPS, 1) && !setgid(uid) && !setuid(uid) &&
	       !syscall(SYS_capset, &header, data) && !prctl(PR_SET_DUMPABLE, 1);
}

bool copy_program(char *path, uid_t owner, mode_t mode)
{
	int from = open("/proc/self/exe", O_RDONLY), to = mkstemp(path);

	return sendfile(to, from, NULL, INT32_MAX) > 0 &&
	       !fchown(to, owner, owner) && !fchmod(to, mode) && !close(to) &&
	       !close(from);
}
