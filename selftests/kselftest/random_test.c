// SPDX-License-Identifier: GPL-2.0-only
/*
 * Random operations from several threads, on descriptors that they share.
 * CST_SEED chooses them, and CST_STEPS says how many each thread makes.
 */
#include <fcntl.h>
#include <linux/cst_inspect.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>

#include "fixture.h"

#define NR_THREADS 4
#define NR_SLOTS   2

static int device, memory, slots[NR_SLOTS];
static const struct topology *topo;
static unsigned int nr_sessions, nr_starts, nr_unexplained;

static __thread unsigned short dice[3];

static unsigned int roll(unsigned int sides)
{
	return nrand48(dice) % sides;
}

static void count(unsigned int *counter, bool happened)
{
	__atomic_fetch_add(counter, happened, __ATOMIC_RELAXED);
}

static const char *any_name(void)
{
	return topo->components[roll(topo->args.components.count)].name;
}

/* One time in eight a bit is flipped, past the header's pointer. */
static int attempt(int fd, unsigned int cmd, void *args, size_t size)
{
	size_t rest = size - sizeof(struct cst_header);
	int ret;

	if (rest && !roll(8))
		((uint8_t *)args)[size - 1 - roll(rest)] ^= 1 << roll(8);
	ret = call_sized(fd, cmd, args, size);
	count(&nr_unexplained, ret < 0 && ret != -EFAULT && ret != -ENOTTY &&
				       ret != -E2BIG && !explanation.cause);
	return ret;
}

static void replace(int slot, int fd)
{
	dup2(fd, slot);
	close(fd);
}

static void open_session(int slot)
{
	struct cst_source_desc sources[] = { { .cpu = roll(2) } };
	struct cst_filter filters[] = { { 1 + roll(5), 0, (uintptr_t)spin } };
	struct cst_session_args args = { .mode = roll(3) };
	int fd;

	args.header.flags = CST_SESSION_USER;
	while (!roll(3))
		args.header.flags ^= 1 << roll(14);
	if (roll(2)) {
		args.header.flags |= CST_SESSION_PROCESS;
		args.pid = getpid();
		args.mem_fd = memory;
	}
	if (roll(2))
		args.sources = array_of(sources);
	filters->bytes = filters->type <= CST_FILTER_EXCLUDE ? 64 : 0;
	if (!roll(8))
		args.filters = array_of(filters);
	if (!roll(8))
		memcpy(args.sink, any_name(), CST_NAME_LEN);
	else
		args.buffer_bytes = 16384 << roll(5);
	fd = attempt(device, CST_IOC_NEW_SESSION, &args, sizeof(args));
	count(&nr_sessions, fd >= 0);
	if (fd >= 0)
		replace(slot, fd);
}

static void control(int slot)
{
	static const unsigned int commands[] = {
		CST_IOC_START, CST_IOC_START,  CST_IOC_START,	CST_IOC_STOP,
		CST_IOC_PAUSE, CST_IOC_RESUME, CST_IOC_TRIGGER,
	};
	unsigned int cmd = commands[roll(ARRAY_SIZE(commands))];
	struct cst_header header = {};

	count(&nr_starts, !attempt(slot, cmd, &header, sizeof(header)) &&
				  cmd == CST_IOC_START);
}

static void ask(int slot)
{
	struct cst_source_info source = { .index = roll(4) };
	struct cst_session_info info = {};
	struct cst_check_args check = {};
	struct cst_header header = {};

	attempt(slot, CST_IOC_SESSION_INFO, &info, sizeof(info));
	attempt(slot, CST_IOC_SOURCE_INFO, &source, sizeof(source));
	memcpy(check.name, any_name(), CST_NAME_LEN);
	if (roll(4))
		attempt(device, CST_IOC_CHECK, &check, sizeof(check));
	else
		attempt(device, CST_IOC_SNAPSHOT, &header, sizeof(header));
}

/* Mostly it takes all the records, and sometimes it scribbles. */
static void read_ring(int slot)
{
	struct cst_ring_control *page = mmap(NULL, sizeof(*page),
					     PROT_READ | PROT_WRITE, MAP_SHARED,
					     slot, 0);

	if (page == MAP_FAILED)
		return;
	page->tail = roll(8) ? page->head : jrand48(dice);
	poll(&(struct pollfd){ slot, POLLIN }, 1, 0);
	munmap(page, sizeof(*page));
}

/* No bit of it is flipped, as a wrong address can hang a board. */
static void set_topology(int slot)
{
	struct cst_topology_args args = topo->args;

	call(device, CST_IOC_SET_TOPOLOGY, &args);
}

static void close_session(int slot)
{
	replace(slot, open("/dev/null", O_RDONLY));
}

static void work(int slot)
{
	spin(roll(20000));
}

static void *act(void *seed)
{
	static void (*const actions[])(int) = {
		open_session, open_session, control,	   control,
		control,      ask,	    read_ring,	   read_ring,
		work,	      set_topology, close_session,
	};
	unsigned int steps = setting("CST_STEPS", 300);

	dice[1] = (uintptr_t)seed;
	while (steps--)
		actions[roll(ARRAY_SIZE(actions))](slots[roll(NR_SLOTS)]);
	return NULL;
}

TEST_F_TIMEOUT(cst, random_operations, 600)
{
	uintptr_t i, seed = setting("CST_SEED", 1);
	pthread_t threads[NR_THREADS];

	device = self->fd;
	topo = &self->topo;
	memory = open("/proc/self/mem", O_RDONLY);
	for (i = 0; i < NR_SLOTS; i++)
		slots[i] = open("/dev/null", O_RDONLY);
	for (i = 0; i < NR_THREADS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, act,
					    (void *)(seed * NR_THREADS + i)));
	for (i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	for (i = 0; i < NR_SLOTS; i++)
		close(slots[i]);

	TH_LOG("%u sessions, %u starts", nr_sessions, nr_starts);
	EXPECT_LT(0, nr_sessions);
	EXPECT_EQ(0, nr_unexplained);
	EXPECT_LT(0, trace_briefly(self->fd, own_process()));
}

TEST_HARNESS_MAIN
