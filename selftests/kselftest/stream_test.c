// SPDX-License-Identifier: GPL-2.0-only
/* Streams, snapshots and recovery. */
#include <linux/capability.h>
#include <linux/cst_inspect.h>
#include <poll.h>
#include <sched.h>

#include "fixture.h"

#define RING_BYTES (256 << 10)
/* Some times the ring's worth of trace. */
#define LONG_SPIN 2000000

static void spin_long(void)
{
	spin(LONG_SPIN);
}

/* A child that calls @work once it has been sent a byte through *@go. */
static pid_t spawn(void (*work)(void), struct cst_session_args *args, int *go)
{
	int ends[2];
	pid_t child;
	char byte;

	if (pipe(ends))
		abort();
	child = fork();
	if (!child) {
		close(ends[1]);
		if (read(ends[0], &byte, 1) == 1)
			work();
		_exit(0);
	}
	*go = ends[1];
	*args = other_process(child);
	args->mode = CST_MODE_STREAM;
	args->buffer_bytes = RING_BYTES;
	return child;
}

static bool await_records(const struct session *session)
{
	struct pollfd polled = { session->fd, POLLIN };

	return poll(&polled, 1, 20) == 1;
}

static bool has_ended(pid_t child)
{
	return waitpid(child, NULL, WNOHANG) == child;
}

/* Starts a lossless stream of a child that calls @work. */
static pid_t stream_losslessly(int fd, struct session *session,
			       void (*work)(void))
{
	struct cst_session_args args;
	int go;
	pid_t child = spawn(work, &args, &go);

	args.header.flags |= CST_SESSION_LOSSLESS;
	if (explained(session_open(fd, &args, session)) ||
	    explained(command(session, CST_IOC_START)) || write(go, "", 1) != 1)
		abort();
	return child;
}

/* Reads until @child has ended. Returns the bytes, or 0 if anything was lost. */
static uint64_t read_whole(const struct session *session, pid_t child)
{
	const struct drained *drained;
	uint64_t bytes = 0;
	unsigned int i;

	do {
		await_records(session);
		drained = session_drain(session);
		bytes += drained->bytes;
		/* A real core can outrun the swapping of a small sink. */
		for (i = CST_LOSS_FULL; i <= CST_LOSS_OVERFLOW; i++)
			if (drained->losses[i])
				return 0;
	} while (!has_ended(child));
	return bytes;
}

TEST_F(cst, lossless_waits_for_the_reader)
{
	pid_t child = stream_losslessly(self->fd, &self->session, spin_long);

	usleep(200000);
	ASSERT_FALSE(has_ended(child));
	EXPECT_LT(RING_BYTES, read_whole(&self->session, child));
}

static void ignore(int signal)
{
}

static void spin_with_signals(void)
{
	const int bursts = 50;
	int i;

	signal(SIGALRM, ignore);
	for (i = 0; i < bursts; i++) {
		ualarm(100 + 7 * i, 0);
		spin(LONG_SPIN / bursts);
	}
}

TEST_F(cst, a_signal_during_a_swap_loses_nothing)
{
	pid_t child =
		stream_losslessly(self->fd, &self->session, spin_with_signals);

	EXPECT_LT(RING_BYTES, read_whole(&self->session, child));
}

static void spin_in_real_time(void)
{
	if (!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 40 }))
		spin(LONG_SPIN);
}

TEST_F(cst, a_real_time_thread_waits_too)
{
	pid_t child =
		stream_losslessly(self->fd, &self->session, spin_in_real_time);

	EXPECT_LT(RING_BYTES, read_whole(&self->session, child));
}

static void spin_until_told(void)
{
	signal(SIGTERM, _exit);
	for (;;)
		spin(LONG_SPIN);
}

/* How long that takes depends on the board. */
static void await_full_ring(const struct session *session)
{
	const __u32 *head = &session->control->head;
	uint32_t before;

	do {
		before = __atomic_load_n(head, __ATOMIC_ACQUIRE);
		usleep(200000);
	} while (__atomic_load_n(head, __ATOMIC_ACQUIRE) != before);
}

TEST_F(cst, a_waiting_thread_handles_a_signal)
{
	pid_t child =
		stream_losslessly(self->fd, &self->session, spin_until_told);
	int status;

	await_full_ring(&self->session);
	kill(child, SIGTERM);
	/* Well before the wait's own deadline. */
	alarm(6);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_TRUE(WIFEXITED(status));
	ASSERT_DONE(RUN(CST_IOC_STOP));
	EXPECT_EQ(1, session_drain(&self->session)->losses[CST_LOSS_READER]);
}

TEST_F(cst, closing_lets_a_waiting_thread_go)
{
	pid_t child = stream_losslessly(self->fd, &self->session, spin_long);

	usleep(100000);
	session_close(&self->session);
	alarm(6);
	EXPECT_EQ(child, waitpid(child, NULL, 0));
}

TEST_F(cst, a_stream_that_is_not_read_says_so)
{
	const struct drained *drained;
	struct cst_session_args args;
	pid_t child;
	int go;

	child = spawn(spin_long, &args, &go);
	args.buffer_bytes = RING_BYTES / 4;
	ASSERT_DONE(OPEN(&args));
	ASSERT_DONE(RUN(CST_IOC_START));
	ASSERT_EQ(1, write(go, "", 1));
	ASSERT_EQ(child, waitpid(child, NULL, 0));
	ASSERT_DONE(RUN(CST_IOC_STOP));
	drained = session_drain(&self->session);
	EXPECT_GE(args.buffer_bytes, drained->bytes);
	EXPECT_EQ(1, drained->losses[CST_LOSS_READER]);
}

TEST_F(cst, lossless_and_strobe_are_checked)
{
	struct cst_session_args args = own_process();

	args.header.flags |= CST_SESSION_LOSSLESS;
	EXPECT_REFUSED(OPEN(&args), EINVAL, CST_CAUSE_REQUEST);
	args.mode = CST_MODE_STREAM;
	EXPECT_REFUSED(OPEN(&args), EINVAL, CST_CAUSE_REQUEST);

	args = own_process();
	args.strobe_cycles = 1000;
	EXPECT_REFUSED(OPEN(&args), EINVAL, CST_CAUSE_REQUEST);
	args.strobe_windows = 65537;
	EXPECT_REFUSED(OPEN(&args), EINVAL, CST_CAUSE_REQUEST);
	args.strobe_windows = 65536;
	EXPECT_EQ(self->etm->features & CST_FEATURE_STROBE ? 0 : -EOPNOTSUPP,
		  OPEN(&args));
}

TEST_F(cst, a_thread_can_snapshot_only_itself)
{
	struct cst_session_args args;
	struct cst_header header = {};
	int go;

	spawn(spin_long, &args, &go);
	args.mode = CST_MODE_CIRCULAR;
	args.buffer_bytes = 0;
	ASSERT_DONE(OPEN(&args));
	ASSERT_DONE(RUN(CST_IOC_START));
	EXPECT_REFUSED(call(self->fd, CST_IOC_SNAPSHOT, &header), ENOENT,
		       CST_CAUSE_NOT_FOUND);
	EXPECT_EQ(CST_STATE_RUNNING, session_state(&self->session));
	session_close(&self->session);

	args = own_process();
	ASSERT_DONE(OPEN(&args));
	ASSERT_DONE(RUN(CST_IOC_START));
	ASSERT_DONE(call(self->fd, CST_IOC_SNAPSHOT, &header));
	EXPECT_EQ(CST_STATE_STOPPED, session_state(&self->session));
	session_drain(&self->session);
	ASSERT_DONE(RUN(CST_IOC_START));
	EXPECT_EQ(1, session_drain(&self->session)->losses[CST_LOSS_BLIND]);
}

TEST_F(cst, recovery_needs_raw_access)
{
	struct cst_recover_args args = { .name = "no-such-sink" };

	EXPECT_REFUSED(call(self->fd, CST_IOC_RECOVER, &args), ENOENT,
		       CST_CAUSE_NOT_FOUND);
	ASSERT_TRUE(drop_capability(CAP_SYS_RAWIO));
	EXPECT_REFUSED(call(self->fd, CST_IOC_RECOVER, &args), EPERM,
		       CST_CAUSE_PRIVILEGE);
}

TEST_HARNESS_MAIN
