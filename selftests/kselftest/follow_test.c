// SPDX-License-Identifier: GPL-2.0-only
/* What is traced: which threads, where, and between which addresses. */
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include "fixture.h"

/* Far more trace than the system calls around it make, but less than any sink holds. */
#define LONG_SPIN  200000
#define SPIN_BYTES 2000

static pid_t run_child(void)
{
	pid_t child = fork();

	if (!child)
		_exit(0);
	waitpid(child, NULL, 0);
	return child;
}

static void *note_tid(void *tid)
{
	*(pid_t *)tid = gettid();
	return NULL;
}

static pid_t run_thread(void)
{
	pthread_t thread;
	pid_t tid = 0;

	if (!pthread_create(&thread, NULL, note_tid, &tid))
		pthread_join(thread, NULL);
	return tid;
}

TEST_F(cst, threads_always_and_children_on_request)
{
	const struct drained *drained;
	pid_t thread, child;
	int children;

	for (children = 0; children < 2; children++) {
		struct cst_session_args args = own_process();

		args.header.flags |= children ? CST_SESSION_CHILDREN : 0;
		ASSERT_DONE(OPEN(&args));
		ASSERT_DONE(RUN(CST_IOC_START));
		thread = run_thread();
		child = run_child();
		ASSERT_DONE(RUN(CST_IOC_STOP));

		drained = session_drain(&self->session);
		EXPECT_LT(0, slices_of(drained, thread));
		EXPECT_EQ(children, slices_of(drained, child) > 0);
		EXPECT_EQ(drained->nr_slices,
			  slices_of(drained, gettid()) +
				  slices_of(drained, thread) +
				  slices_of(drained, child));
		session_close(&self->session);
	}
}

#define GENERATIONS 4
#define TURNS	    20

/* Each process creates the next, and all take turns. Writes their IDs to @pids. */
static void run_lineage(pid_t *pids)
{
	int generation = 0, turn;

	pids[0] = getpid();
	while (generation < GENERATIONS - 1 && !fork())
		pids[++generation] = getpid();
	for (turn = 0; turn < TURNS; turn++) {
		usleep(100);
		sched_yield();
	}
	wait(NULL);
	if (generation)
		_exit(0);
}

/* perf would switch between such relatives without a word, if it were let. */
TEST_F(cst, relatives_on_one_cpu_are_told_apart)
{
	pid_t *pids = mmap(NULL, GENERATIONS * sizeof(*pids),
			   PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			   -1, 0);
	struct cst_session_args args = own_process();
	const struct drained *drained;
	int i;

	args.header.flags |= CST_SESSION_CHILDREN;
	ASSERT_TRUE(pin_to(self->etm->cpu));
	ASSERT_DONE(OPEN(&args));
	ASSERT_DONE(RUN(CST_IOC_START));
	run_lineage(pids);
	ASSERT_DONE(RUN(CST_IOC_STOP));

	drained = session_drain(&self->session);
	EXPECT_EQ(0, drained->losses[CST_LOSS_UNTRACED]);
	for (i = 0; i < GENERATIONS; i++)
		EXPECT_LT(TURNS / 2, slices_of(drained, pids[i]));
}

#define BROOD 48

struct brood {
	pthread_barrier_t met;
	pid_t tids[BROOD];
	unsigned int count;
};

/* Each thread creates the next, so that there is always one in the making. */
static void *breed(void *data)
{
	struct brood *brood = data;
	unsigned int own =
		__atomic_fetch_add(&brood->count, 1, __ATOMIC_RELAXED);
	pthread_t next;

	brood->tids[own] = gettid();
	if (own + 1 < BROOD && pthread_create(&next, NULL, breed, brood))
		abort();
	pthread_barrier_wait(&brood->met);
	if (own + 1 < BROOD)
		pthread_join(next, NULL);
	return NULL;
}

TEST_F_TIMEOUT(cst, threads_born_during_the_attach_are_followed, 600)
{
	const struct drained *drained;
	unsigned int round, i;
	pthread_t first;

	for (round = 0; round < setting("CST_ROUNDS", 6); round++) {
		struct cst_session_args args = own_process();
		struct brood brood = {};

		pthread_barrier_init(&brood.met, NULL, BROOD + 1);
		ASSERT_EQ(0, pthread_create(&first, NULL, breed, &brood));
		ASSERT_DONE(OPEN(&args));
		ASSERT_DONE(RUN(CST_IOC_START));
		pthread_barrier_wait(&brood.met);
		pthread_join(first, NULL);
		ASSERT_DONE(RUN(CST_IOC_STOP));

		drained = session_drain(&self->session);
		for (i = 0; i < BROOD; i++)
			EXPECT_LT(0, slices_of(drained, brood.tids[i]));
		session_close(&self->session);
	}
}

static long open_files(void)
{
	FILE *file = fopen("/proc/sys/fs/file-nr", "re");
	long count;

	if (!file || fscanf(file, "%ld", &count) != 1 || fclose(file))
		abort();
	return count;
}

/* The driver keeps a file for each thread. */
TEST_F_TIMEOUT(cst, ended_threads_do_not_pile_up, 600)
{
	struct cst_session_args args = own_process();
	const int nr_threads = 200;
	long before;
	int i;

	ASSERT_DONE(OPEN(&args));
	before = open_files();
	for (i = 0; i < nr_threads; i++)
		run_thread();
	EXPECT_GT(before + nr_threads / 2, open_files());
}

TEST_F(cst, by_cpu_sees_every_process)
{
	struct cst_source_desc sources[] = { { .cpu = self->etm->cpu } };
	struct cst_session_args args = { .header.flags = CST_SESSION_USER,
					 .sources = array_of(sources) };
	pid_t child;

	ASSERT_TRUE(pin_to(self->etm->cpu));
	ASSERT_DONE(OPEN(&args));
	ASSERT_DONE(RUN(CST_IOC_START));
	child = run_child();
	ASSERT_DONE(RUN(CST_IOC_STOP));
	EXPECT_LT(0, slices_of(session_drain(&self->session), child));
}

/* Returns how many slices a child has that exits without ever being switched out. */
static int slices_of_brief_child(int fd, int cpu)
{
	struct cst_source_desc sources[] = { { .cpu = cpu } };
	struct cst_session_args args = { .header.flags = CST_SESSION_USER,
					 .sources = array_of(sources) };
	struct session session;
	pid_t child;

	if (session_open(fd, &args, &session) ||
	    command(&session, CST_IOC_START))
		return 0;
	/* Nobody waits for it, so it gives up its IDs at once. */
	signal(SIGCHLD, SIG_IGN);
	child = run_child();
	command(&session, CST_IOC_STOP);
	return slices_of(session_drain(&session), child);
}

TEST_F(cst, by_cpu_names_a_process_in_a_namespace)
{
	int status;

	ASSERT_TRUE(pin_to(self->etm->cpu));
	if (unshare(CLONE_NEWPID))
		SKIP(return, "needs PID namespaces");
	if (!fork())
		_exit(!slices_of_brief_child(self->fd, self->etm->cpu));
	wait(&status);
	EXPECT_EQ(0, status);
}

TEST_F(cst, running_elsewhere_is_a_loss)
{
	struct cst_source_desc sources[] = { { .cpu = self->etm->cpu } };
	struct cst_session_args args = own_process();
	const struct drained *drained;
	unsigned int i, flagged = 0;

	if (!pin_to(self->etm->cpu + 1))
		SKIP(return, "needs a second CPU");
	ASSERT_TRUE(pin_to(self->etm->cpu));
	args.sources = array_of(sources);
	ASSERT_DONE(OPEN(&args));
	ASSERT_DONE(RUN(CST_IOC_START));
	pin_to(self->etm->cpu + 1);
	pin_to(self->etm->cpu);
	ASSERT_DONE(RUN(CST_IOC_STOP));

	drained = session_drain(&self->session);
	EXPECT_EQ(1, drained->losses[CST_LOSS_UNTRACED]);
	for (i = 0; i < drained->nr_slices; i++)
		flagged += !!(drained->slices[i].flags & CST_SLICE_AFTER_LOSS);
	EXPECT_EQ(1, flagged);
}

TEST_F(cst, pause_brackets_a_region)
{
	struct cst_session_args args = own_process();
	const struct drained *drained;

	args.header.flags |= CST_SESSION_PAUSED;
	ASSERT_DONE(OPEN(&args));
	ASSERT_DONE(RUN(CST_IOC_START));
	spin(LONG_SPIN);
	ASSERT_DONE(RUN(CST_IOC_RESUME));
	ASSERT_DONE(RUN(CST_IOC_PAUSE));
	spin(LONG_SPIN);
	ASSERT_DONE(RUN(CST_IOC_RESUME));
	ASSERT_DONE(RUN(CST_IOC_STOP));

	drained = session_drain(&self->session);
	EXPECT_LT(0, drained->bytes);
	EXPECT_GT(SPIN_BYTES, drained->bytes);
	EXPECT_EQ(drained->slices[0].epoch + 1,
		  drained->slices[drained->nr_slices - 1].epoch);
}

static __attribute__((noipa)) void start_here(void)
{
}

static __attribute__((noipa)) void stop_here(void)
{
}

/* The state must go with the thread, so each step is on another CPU. */
static uint64_t bytes_of_spin(int fd, struct cst_array filters, bool start,
			      bool stop)
{
	struct cst_session_args args = own_process();
	long nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	struct session session;
	uint64_t bytes;

	args.filters = filters;
	if (session_open(fd, &args, &session) ||
	    command(&session, CST_IOC_START))
		abort();
	pin_to(0);
	if (start)
		start_here();
	pin_to(1 % nr_cpus);
	if (stop)
		stop_here();
	pin_to(2 % nr_cpus);
	spin(LONG_SPIN);
	command(&session, CST_IOC_STOP);
	bytes = session_drain(&session)->bytes;
	session_close(&session);
	return bytes;
}

TEST_F(cst, start_and_stop_follow_the_thread)
{
	struct cst_filter filters[] = {
		{ CST_FILTER_STOP, 0, (uintptr_t)stop_here },
		{ CST_FILTER_START, 0, (uintptr_t)start_here },
	};
	struct cst_array array = array_of(filters);

	if (self->etm->nr_comparators < 2)
		SKIP(return, "needs address comparators");
	EXPECT_GT(SPIN_BYTES, bytes_of_spin(self->fd, array, false, false));
	EXPECT_LT(SPIN_BYTES, bytes_of_spin(self->fd, array, true, false));
	EXPECT_GT(SPIN_BYTES, bytes_of_spin(self->fd, array, true, true));
}

TEST_F(cst, ranges_include_and_exclude)
{
	struct cst_filter filter[] = {
		{ CST_FILTER_INCLUDE, 0, (uintptr_t)spin, 256 },
	};
	struct cst_array array = array_of(filter);

	if (self->etm->nr_comparators < 2)
		SKIP(return, "needs address comparators");
	EXPECT_LT(SPIN_BYTES, bytes_of_spin(self->fd, array, false, false));
	filter->type = CST_FILTER_EXCLUDE;
	EXPECT_GT(SPIN_BYTES, bytes_of_spin(self->fd, array, false, false));
	filter[0] = (struct cst_filter){ CST_FILTER_INCLUDE, 0,
					 (uintptr_t)start_here, 4 };
	EXPECT_GT(SPIN_BYTES, bytes_of_spin(self->fd, array, false, false));
}

TEST_HARNESS_MAIN
