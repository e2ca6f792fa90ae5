// SPDX-License-Identifier: MIT
/*
 * Learning of mappings, forks and execs as they happen, from a perf event that
 * counts nothing. Its clock is the one in the driver's records.
 */
#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "hotplug.h"
#include "numbers.h"
#include "tasks.h"

#define RING_PAGES	32
#define ORPHAN_POLL_MS	500
#define OFFLINE_POLL_MS 50

struct tids {
	pid_t *items;
	size_t count;
	size_t room;
};

/* Each record ends in its time. */
union perf_record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t start, bytes, offset;
		uint32_t major, minor;
		uint64_t inode, generation;
		uint32_t protection, flags;
		char path[];
	} map;
	struct {
		struct perf_event_header header;
		uint32_t pid, parent_pid;
	} task;
	struct {
		struct perf_event_header header;
		uint64_t id, count;
	} lost;
	uint8_t bytes[UINT16_MAX];
};

static size_t ring_bytes(void)
{
	return (1 + RING_PAGES) * sysconf(_SC_PAGESIZE);
}

int tasks_open_event(pid_t tid, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.inherit = 1,
		.exclude_kernel = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		/* A file must be read before it is deleted or replaced. */
		.watermark = 1,
		.wakeup_watermark = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, tid, cpu, -1,
			    PERF_FLAG_FD_CLOEXEC);
}

/* Takes the descriptor. */
static int map_ring(struct tasks *tasks, int fd, int cpu)
{
	struct task_ring ring = { fd, cpu };

	ring.page = mmap(NULL, ring_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED,
			 ring.fd, 0);
	if (ring.page == MAP_FAILED) {
		note("cannot map a perf ring; raise kernel.perf_event_mlock_kb: %s",
		     strerror(errno));
		close(fd);
		return -1;
	}
	*vec_push(&tasks->rings) = ring;
	return 0;
}

static void close_ring(const struct task_ring *ring)
{
	munmap(ring->page, ring_bytes());
	close(ring->fd);
}

/* The events of a CPU share the ring of the first. */
static int watch_cpu(struct tasks *tasks, const struct tids *threads, int cpu)
{
	int fd, first = -1;

	vec_for_each(tid, threads) {
		fd = tasks_open_event(*tid, cpu);
		if (fd < 0 && errno == ENODEV)
			*vec_push(&tasks->offline) = cpu;
		if (fd < 0 && (errno == ENODEV || errno == ESRCH))
			continue;
		if (fd < 0)
			return fail("cannot watch mappings, which needs a descriptor for each thread and CPU: %s",
				    strerror(errno));
		if (first >= 0)
			*vec_push(&tasks->events) = fd;
		else if (map_ring(tasks, fd, cpu))
			return -1;
		if (first >= 0 && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, first))
			return fail("cannot share a perf ring: %s",
				    strerror(errno));
		first = first < 0 ? fd : first;
	}
	return 0;
}

/* Later threads inherit the events of those that there are now. */
static void list_threads(pid_t pid, struct tids *threads)
{
	char *path = format("/proc/%d/task", pid);
	DIR *directory = opendir(path);
	const struct dirent *entry;
	uint64_t tid;

	while (directory && (entry = readdir(directory)))
		if (parse_number(entry->d_name, &tid))
			*vec_push(threads) = (int)tid;
	if (directory)
		closedir(directory);
	else
		*vec_push(threads) = pid;
	free(path);
}

int tasks_open(struct tasks *tasks, pid_t pid, struct writer *writer)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	struct tids threads = {};
	int cpu, ret = 0;

	*tasks = (struct tasks){ .writer = writer, .pid = pid };
	tasks->hotplug = pid < 0 ? hotplug_open() : 0;
	if (tasks->hotplug < 0)
		return -1;
	list_threads(pid, &threads);
	for (cpu = 0; !ret && cpu < nr_cpus; cpu++)
		ret = watch_cpu(tasks, &threads, cpu);
	free(threads.items);
	return ret;
}

void tasks_close(struct tasks *tasks)
{
	vec_for_each(ring, &tasks->rings)
		close_ring(ring);
	vec_for_each(fd, &tasks->events)
		close(*fd);
	if (tasks->hotplug > 0)
		close(tasks->hotplug);
	free(tasks->offline.items);
	free(tasks->events.items);
	free(tasks->rings.items);
	free(tasks->files.items);
}

static void write_record(struct tasks *tasks, union perf_record *record)
{
	const struct perf_event_header *header = &record->header;
	struct task_event event = { .pid = record->task.pid };

	memcpy(&event.time_ns,
	       record->bytes + header->size - sizeof(event.time_ns),
	       sizeof(event.time_ns));
	if (header->type == PERF_RECORD_MMAP2) {
		struct region region = { record->map.start, record->map.bytes,
					 record->map.offset, record->map.inode,
					 record->map.path };

		tasks_write_mapping(tasks, (pid_t)event.pid, event.time_ns,
				    &region);
	} else if (header->type == PERF_RECORD_FORK &&
		   record->task.pid != record->task.parent_pid) {
		event.type = TASK_FORK;
		event.parent_pid = record->task.parent_pid;
	} else if (header->type == PERF_RECORD_COMM &&
		   (header->misc & PERF_RECORD_MISC_COMM_EXEC)) {
		event.type = TASK_EXEC;
	} else if (header->type == PERF_RECORD_LOST) {
		event.type = TASK_LOST;
		event.pid = 0;
		event.bytes = record->lost.count;
	}
	if (event.type)
		writer_task(tasks->writer, &event);
}

static void copy_out(const struct perf_event_mmap_page *page, void *to,
		     size_t bytes)
{
	const uint8_t *data = (const uint8_t *)page + page->data_offset;
	size_t at = page->data_tail % page->data_size;
	size_t first = MIN(page->data_size - at, bytes);

	memcpy(to, data + at, first);
	memcpy((uint8_t *)to + first, data, bytes - first);
}

static void drain(struct tasks *tasks, struct perf_event_mmap_page *page)
{
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	static union perf_record record;

	while (page->data_tail != head) {
		copy_out(page, &record, sizeof(record.header));
		copy_out(page, &record, record.header.size);
		__atomic_store_n(&page->data_tail,
				 page->data_tail + record.header.size,
				 __ATOMIC_RELEASE);
		write_record(tasks, &record);
	}
}

/* An event of all processes ends for good when its CPU goes offline. */
static void drop_rings(struct tasks *tasks, int cpu)
{
	size_t kept = 0;

	vec_for_each(ring, &tasks->rings) {
		if (cpu != ANY_CPU && ring->cpu != cpu) {
			tasks->rings.items[kept++] = *ring;
			continue;
		}
		drain(tasks, ring->page);
		close_ring(ring);
		*vec_push(&tasks->offline) = ring->cpu;
	}
	tasks->rings.count = kept;
}

/* What processes did on a CPU before it was watched is lost, so they are read anew. */
static void watch_newcomers(struct tasks *tasks)
{
	struct task_event lost = { TASK_LOST, .bytes = CST_AMOUNT_UNKNOWN };
	struct tids everyone = { &tasks->pid, 1 };
	__auto_type offline = tasks->offline;

	memset(&tasks->offline, 0, sizeof(tasks->offline));
	vec_for_each(cpu, &offline)
		watch_cpu(tasks, &everyone, *cpu);
	if (tasks->offline.count < offline.count) {
		writer_task(tasks->writer, &lost);
		tasks_write_present(tasks, now_ns());
	}
	free(offline.items);
}

/* Returns whether @stop is readable. */
static bool await_news(struct tasks *tasks, int stop)
{
	size_t i, count = tasks->rings.count;
	DECLARE_VEC(struct pollfd) polled = {};
	bool stopped;

	vec_for_each(ring, &tasks->rings)
		*vec_push(&polled) =
			(struct pollfd){ ring->orphan ? -1 : ring->fd, POLLIN };
	*vec_push(&polled) = (struct pollfd){ stop, POLLIN };
	*vec_push(&polled) = (struct pollfd){ tasks->hotplug ?: -1, POLLIN };
	poll(polled.items, polled.count,
	     tasks->offline.count ? OFFLINE_POLL_MS : ORPHAN_POLL_MS);
	for (i = 0; i < count; i++)
		if (polled.items[i].revents & POLLHUP)
			tasks->rings.items[i].orphan = true;
	stopped = polled.items[count].revents;
	free(polled.items);
	return stopped;
}

void tasks_follow(struct tasks *tasks, int stop)
{
	bool stopped;
	int cpu;

	do {
		stopped = await_news(tasks, stop);
		vec_for_each(ring, &tasks->rings)
			drain(tasks, ring->page);
		while (tasks->hotplug && hotplug_next(tasks->hotplug, &cpu))
			drop_rings(tasks, cpu);
		watch_newcomers(tasks);
		writer_flush_tasks(tasks->writer);
	} while (!stopped);
}
