// SPDX-License-Identifier: GPL-2.0-only
/* A user with CAP_PERFMON may trace, but is not trusted with others or with the board. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>

#include "fixture.h"

#define TRACER_UID 60123
/* What every user may pin, and a part of it. */
#define FREE_BYTES (32 << 20)
#define RING_BYTES (6 << 20)

/* A copy of this program that is run with this variable stops, and then spins. */
static char *const as_target[] = { "CST_TARGET=1", NULL };

static __attribute__((constructor)) void act_as_target(void)
{
	if (!getenv("CST_TARGET"))
		return;
	raise(SIGSTOP);
	spin(1000);
	_exit(0);
}

/* A child that runs the copy at @path after @delay_us. */
static pid_t spawn_target(const char *path, long delay_us)
{
	pid_t child = fork();

	if (child)
		return child;
	usleep(delay_us);
	_exit(execle(path, path, NULL, as_target));
}

static void await_target(pid_t child)
{
	waitpid(child, NULL, WUNTRACED);
}

static void finish_target(pid_t child)
{
	kill(child, SIGCONT);
	waitpid(child, NULL, 0);
}

/* Has one user run another's copy of this program. Returns its execs seen. */
static unsigned int trace_copy(const struct session *session, mode_t mode)
{
	char path[] = "/tmp/cst-XXXXXX";
	const struct drained *drained;
	unsigned int i, execs = 0;

	if (!copy_program(path, 1, mode) || command(session, CST_IOC_START))
		abort();
	if (!fork()) {
		close(STDERR_FILENO);
		_exit(setuid(2) || execl(path, path, "-h", NULL));
	}
	wait(NULL);
	unlink(path);
	command(session, CST_IOC_STOP);
	drained = session_drain(session);
	for (i = 0; i < drained->nr_slices; i++)
		execs += !!(drained->slices[i].flags & CST_SLICE_EXEC);
	return execs;
}

TEST_F(cst, following_ends_at_a_set_id_or_unreadable_program)
{
	struct cst_session_args args = own_process();

	args.header.flags |= CST_SESSION_CHILDREN;
	ASSERT_DONE(OPEN(&args));
	EXPECT_EQ(1, trace_copy(&self->session, 0755));
	EXPECT_EQ(0, trace_copy(&self->session, 04755));
	EXPECT_EQ(0, trace_copy(&self->session, 02755));
	EXPECT_EQ(0, trace_copy(&self->session, 0711));
}

static long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec % 1000 * 1000000 + now.tv_nsec / 1000;
}

/*
 * Opens a session @lead_us before a child runs @path; a negative lead is after.
 * Returns how many slices the new program has, or a negative errno.
 */
static int race_exec(int fd, const char *path, long lead_us)
{
	pid_t child = spawn_target(path, lead_us > 0 ? lead_us : 0);
	struct cst_session_args args = other_process(child);
	struct session session;
	int ret;

	if (lead_us < 0)
		usleep(-lead_us);
	ret = session_open(fd, &args, &session);
	close(args.mem_fd);
	await_target(child);
	if (!ret && command(&session, CST_IOC_START))
		abort();
	finish_target(child);
	if (ret)
		return ret;
	command(&session, CST_IOC_STOP);
	ret = slices_of(session_drain(&session), child);
	session_close(&session);
	return ret;
}

/* Tries leads from as long as an exec takes, to as long as opening takes. */
static bool races_are_lost(int fd, const char *plain, const char *set_id)
{
	struct cst_session_args args = own_process();
	long exec_us, open_us, began = now_us();
	int i, ret, steps = 4 * setting("CST_ROUNDS", 6);
	pid_t child = spawn_target(set_id, 0);
	struct session session;

	await_target(child);
	exec_us = now_us() - began;
	finish_target(child);
	began = now_us();
	if (explained(session_open(fd, &args, &session)))
		return false;
	open_us = now_us() - began;
	session_close(&session);

	for (i = 0; i <= steps; i++) {
		ret = race_exec(fd, set_id,
				i * (exec_us + open_us) / steps - exec_us);
		if (ret > 0 || (ret && explanation.cause != CST_CAUSE_PROCESS))
			return false;
	}
	return race_exec(fd, plain, 4 * open_us) > 0;
}

TEST_F_TIMEOUT(cst, a_set_id_exec_during_the_set_up_is_not_followed, 600)
{
	char plain[] = "/tmp/cst-XXXXXX", set_id[] = "/tmp/cst-XXXXXX";
	int status;

	ASSERT_TRUE(copy_program(plain, 1, 0755));
	ASSERT_TRUE(copy_program(set_id, 1, 04755));
	if (!fork())
		_exit(!become_tracer(TRACER_UID) ||
		      !races_are_lost(self->fd, plain, set_id));
	wait(&status);
	unlink(plain);
	unlink(set_id);
	EXPECT_EQ(0, status);
}

/* Opens a session, and closes all of it but the mappings. */
static int keep_ring(int fd, struct session *session)
{
	struct cst_session_args args = own_process();
	int ret;

	args.mode = CST_MODE_STREAM;
	args.buffer_bytes = RING_BYTES;
	ret = session_open(fd, &args, session);
	if (!ret)
		close(session->fd);
	session->fd = -1;
	return ret;
}

TEST_F_TIMEOUT(cst, pinned_memory_is_limited_for_each_user, 600)
{
	struct rlimit limit = { 64 << 10, 64 << 10 };
	struct session rings[100];
	int count, ret, status;
	uint64_t bytes = 0;

	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &limit));
	ASSERT_TRUE(become_tracer(TRACER_UID));
	for (count = 0; count < ARRAY_SIZE(rings) - 1; count++) {
		ret = keep_ring(self->fd, &rings[count]);
		if (ret)
			break;
		bytes += rings[count].control->nr_records *
				 sizeof(struct cst_record) +
			 rings[count].control->data_bytes;
		ASSERT_GE(FREE_BYTES + limit.rlim_cur, bytes);
	}
	EXPECT_REFUSED(ret, EPERM, CST_CAUSE_PRIVILEGE);
	ASSERT_LT(FREE_BYTES / 2, bytes);

	if (!fork())
		_exit(keep_ring(self->fd, &rings[count]) != -EPERM);
	wait(&status);
	EXPECT_EQ(0, status);
	session_close(&rings[0]);
	EXPECT_EQ(0, keep_ring(self->fd, &rings[0]));
}

TEST_F(cst, a_port_needs_a_receiver)
{
	struct cst_component_desc *port =
		topology_find(&self->topo, CST_KIND_TPIU);
	struct cst_session_args args = own_process();
	unsigned int i;

	for (i = 0; i < self->topo.args.properties.count; i++)
		if (self->topo.properties[i].key == CST_PROPERTY_RECEIVER)
			port = NULL;
	if (!port)
		SKIP(return, "needs a trace port with no receiver");
	memcpy(args.sink, port->name, sizeof(args.sink));
	EXPECT_REFUSED(OPEN(&args), EOPNOTSUPP, CST_CAUSE_UNSUPPORTED);
}

TEST_F(cst, the_pmu_is_not_for_users)
{
	FILE *type = fopen("/sys/bus/event_source/devices/cst/type", "re");
	struct perf_event_attr attr = { .size = sizeof(attr), .inherit = 1 };

	ASSERT_NE(NULL, type);
	ASSERT_EQ(1, fscanf(type, "%u", &attr.type));
	EXPECT_EQ(-1, syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0));
	EXPECT_EQ(EPERM, errno);
}

struct request {
	int fd;
	unsigned int cmd;
	void *args;
	size_t size;
};

static void *make_request(void *data)
{
	struct request *request = data;
	int session = call_sized(request->fd, request->cmd, request->args,
				 request->size);

	if (session > 0)
		close(session);
	return NULL;
}

static void *trace_meanwhile(void *fd)
{
	return (void *)trace_briefly(*(int *)fd, own_process());
}

/* Whether a session can be had, while @request waits for the page of its @array. */
static bool others_go_on(struct request request, struct cst_array *array)
{
	long bytes = sysconf(_SC_PAGESIZE);
	void *page = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct uffdio_register range = { { (uintptr_t)page, bytes },
					 UFFDIO_REGISTER_MODE_MISSING };
	int faults = syscall(SYS_userfaultfd, 0);
	struct timespec deadline;
	pthread_t stuck, other;
	struct uffd_msg fault;
	void *traced = NULL;
	int late;

	array->pointer = (uintptr_t)page;
	if (ioctl(faults, UFFDIO_API, &(struct uffdio_api){ UFFD_API }) ||
	    ioctl(faults, UFFDIO_REGISTER, &range) ||
	    pthread_create(&stuck, NULL, make_request, &request) ||
	    read(faults, &fault, sizeof(fault)) != sizeof(fault) ||
	    pthread_create(&other, NULL, trace_meanwhile, &request.fd))
		abort();
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += 10;
	late = pthread_timedjoin_np(other, &traced, &deadline);
	close(faults);
	if (late)
		pthread_join(other, NULL);
	pthread_join(stuck, NULL);
	return (long)traced > 0;
}

#define OTHERS_GO_ON(cmd, args, array)                                         \
	others_go_on((struct request){ self->fd, cmd, &(args), sizeof(args) }, \
		     &(args).array)

/* A file system can keep a page away for as long as it likes. So can userfaultfd. */
TEST_F_TIMEOUT(cst, a_slow_page_holds_up_nobody_else, 600)
{
	struct cst_topology_args get = self->topo.args, set = self->topo.args;
	struct cst_session_args sources = own_process(), filters = own_process();

	if (close(syscall(SYS_userfaultfd, 0)))
		SKIP(return, "needs userfaultfd");
	sources.sources =
		(struct cst_array){ 0, 2, sizeof(struct cst_source_desc) };
	filters.filters = (struct cst_array){ 0, 1, sizeof(struct cst_filter) };
	/* A component of zeros is invalid, so the topology stays as it is. */
	set.components.count = 1;
	get.components.count = 1;
	EXPECT_TRUE(OTHERS_GO_ON(CST_IOC_NEW_SESSION, sources, sources));
	EXPECT_TRUE(OTHERS_GO_ON(CST_IOC_NEW_SESSION, filters, filters));
	EXPECT_TRUE(OTHERS_GO_ON(CST_IOC_SET_TOPOLOGY, set, components));
	EXPECT_TRUE(OTHERS_GO_ON(CST_IOC_GET_TOPOLOGY, get, components));
}

TEST_HARNESS_MAIN
