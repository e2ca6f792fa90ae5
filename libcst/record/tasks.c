// SPDX-License-Identifier: MIT
/*
 * perf tells of mappings, forks and execs after they have happened. By then a file may be
 * another, so it is used only if it is the mapped inode and has not changed since.
 */
#include <dirent.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "hotplug.h"
#include "numbers.h"
#include "tasks.h"

DEFINE_DROP(closedir)

struct map_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, bytes, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent_pid;
};

struct name_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	char name[];
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, count;
};

/* Data mappings too, since code is patched while it is not executable. Each record wakes. */
int tasks_open_event(int cpu, bool with_code)
{
	return perf_open((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						   .config = PERF_COUNT_SW_DUMMY,
						   .exclude_kernel = 1,
						   .mmap = with_code,
						   .mmap2 = with_code,
						   .mmap_data = with_code,
						   .comm = 1,
						   .comm_exec = 1,
						   .task = 1,
						   .watermark = 1,
						   .wakeup_watermark = 1 },
			 cpu);
}

static int watch_cpu(struct tasks *tasks, int cpu)
{
	int fd = tasks_open_event(cpu, tasks->with_code);

	if (fd < 0 && errno == ENODEV) {
		*vec_push(&tasks->offline) = cpu;
		return 0;
	}
	if (fd < 0)
		return fail("cannot watch the mappings on CPU %d: %s", cpu,
			    strerror(errno));
	if (perf_rings_add(&tasks->rings, fd, cpu))
		return fail("cannot map a perf ring; raise kernel.perf_event_mlock_kb: %s",
			    strerror(errno));
	return 0;
}

int tasks_open(struct tasks *tasks, struct code_store *store, bool with_code)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	int cpu;

	*tasks = (struct tasks){ store, hotplug_open(), .with_code = with_code };
	if (tasks->hotplug < 0)
		return -1;
	for (cpu = 0; cpu < nr_cpus; cpu++)
		if (watch_cpu(tasks, cpu))
			return -1;
	return 0;
}

void tasks_close(struct tasks *tasks)
{
	perf_rings_close(&tasks->rings);
	if (tasks->hotplug > 0)
		release_fd(tasks->hotplug);
	release(tasks->offline.items);
	release(tasks->taints.items);
}

static uint32_t store_region(struct code_store *store, pid_t pid,
			     uint64_t time_ns, const struct region *region)
{
	const struct stored_code *stored = NULL;
	int fd;

	if (region->writable)
		return NO_IMAGE;
	fd = region_open(pid, region);
	if (fd < 0)
		return code_store_special(store, pid, region);
	if (!time_ns || code_store_unchanged_since(store, fd, time_ns) ||
	    region_is_mapped(pid, region))
		stored = code_store_file(store, fd, region->path);
	release_fd(fd);
	return stored ? stored->image : NO_IMAGE;
}

void tasks_write_mapping(struct code_store *store, pid_t pid, uint64_t time_ns,
			 const struct region *region)
{
	code_store_map(store, pid, time_ns, region,
		       store_region(store, pid, time_ns, region));
}

static void write_name(struct tasks *tasks, uint32_t pid, uint64_t time_ns,
		       const char *name)
{
	struct task_event event = { TASK_NAME, pid, time_ns };

	memcpy((char *)&event + offsetof(struct task_event, start), name,
	       MIN(strcspn(name, "\n"), TASK_NAME_BYTES));
	writer_task(tasks->store->writer, &event);
}

static void write_present_name(struct tasks *tasks, pid_t pid, uint64_t time_ns)
{
	char name[TASK_NAME_BYTES + 1], *path = format("/proc/%d/comm", pid);
	FILE *file = open_stream(path);

	if (file && fgets(name, sizeof(name), file))
		write_name(tasks, pid, time_ns, name);
	if (file)
		close_stream(file);
	release(path);
}

static void write_process(struct tasks *tasks, pid_t pid, uint64_t time_ns)
{
	struct regions regions = tasks->with_code ? regions_read(pid) :
						    (struct regions){};

	if (!regions.count)
		write_present_name(tasks, pid, time_ns);
	if (time_ns && regions.count)
		writer_task(tasks->store->writer,
			    &(struct task_event){ TASK_EXEC, pid, time_ns });
	vec_for_each(region, &regions)
		code_store_map(tasks->store, pid, time_ns, region,
			       store_region(tasks->store, pid, 0, region));
	regions_release(&regions);
}

static bool is_wanted(const struct tasks *tasks, uint64_t pid)
{
	return !tasks->only || pid == (uint64_t)tasks->only;
}

void tasks_write_present(struct tasks *tasks, uint64_t time_ns)
{
	DIR *proc = track(opendir("/proc"), drop_closedir);
	const struct dirent *entry;
	uint64_t pid;

	while (proc && (entry = readdir(proc)))
		if (parse_number(entry->d_name, &pid) && is_wanted(tasks, pid))
			write_process(tasks, (pid_t)pid, time_ns);
	if (proc)
		release_by(closedir, proc);
}

/* A data segment can begin in the code's last page, but lies elsewhere and goes further. */
static bool is_of_code(const struct tasks *tasks, const struct region *region)
{
	const struct stored_code *stored =
		code_store_recall(tasks->store, region->device, region->inode);
	uint64_t page = sysconf(_SC_PAGESIZE);

	return stored && region->offset + page > stored->first_offset &&
	       region->offset + region->bytes < stored->end_offset + page;
}

static void take_mapping(struct tasks *tasks, struct map_record *record,
			 uint64_t time_ns)
{
	struct region region = {
		record->start,
		record->bytes,
		record->offset,
		makedev(record->major, record->minor),
		record->inode,
		record->path,
		.writable = record->protection & PROT_WRITE,
	};

	if (region.writable && is_of_code(tasks, &region))
		*vec_push(&tasks->taints) =
			(struct taint){ record->pid, region.start, region.bytes,
					region.inode };
	if (!(record->protection & PROT_EXEC))
		return;
	tasks_write_mapping(tasks->store, (pid_t)record->pid, time_ns, &region);
	vec_for_each(taint, &tasks->taints)
		if (taint->pid == record->pid && taint->inode == region.inode &&
		    taint->start < region.start + region.bytes &&
		    region.start < taint->start + taint->bytes)
			code_store_patch(tasks->store, record->pid, time_ns,
					 taint->start, taint->bytes, NO_IMAGE);
}

static void forget_taints(struct tasks *tasks, uint32_t pid)
{
	size_t kept = 0;

	vec_for_each(taint, &tasks->taints)
		if (taint->pid != pid)
			tasks->taints.items[kept++] = *taint;
	tasks->taints.count = kept;
}

static void write_lost(struct tasks *tasks, uint64_t count)
{
	/* A name that is missing costs no trace. */
	if (!tasks->with_code)
		return;
	writer_task(tasks->store->writer,
		    &(struct task_event){ TASK_LOST, .bytes = count });
	tasks->lost = true;
}

/* Each record ends in its time. */
static void take_record(struct perf_event_header *header, void *context)
{
	const struct task_record *task = (const struct task_record *)header;
	const struct name_record *named = (const struct name_record *)header;
	uint64_t time_ns =
		((const uint64_t *)header)[header->size / sizeof(uint64_t) - 1];
	struct task_event event = { .pid = task->pid, .time_ns = time_ns };
	struct tasks *tasks = context;

	if (header->type != PERF_RECORD_LOST && !is_wanted(tasks, task->pid))
		return;
	if (header->type == PERF_RECORD_COMM && named->pid == named->tid)
		write_name(tasks, named->pid, time_ns, named->name);
	if (header->type == PERF_RECORD_MMAP2) {
		take_mapping(tasks, (struct map_record *)header, time_ns);
	} else if (header->type == PERF_RECORD_FORK &&
		   task->pid != task->parent_pid) {
		event.type = TASK_FORK;
		event.parent_pid = task->parent_pid;
	} else if (header->type == PERF_RECORD_COMM &&
		   (header->misc & PERF_RECORD_MISC_COMM_EXEC)) {
		event.type = TASK_EXEC;
	} else if (header->type == PERF_RECORD_LOST) {
		write_lost(tasks, ((const struct lost_record *)header)->count);
	}
	if (!event.type)
		return;
	forget_taints(tasks, event.pid);
	writer_task(tasks->store->writer, &event);
}

/* An event ends for good when its CPU goes offline. */
static void drop_rings(struct tasks *tasks, int cpu)
{
	size_t kept = 0;

	vec_for_each(ring, &tasks->rings) {
		if (cpu != ANY_CPU && ring->cpu != cpu) {
			tasks->rings.items[kept++] = *ring;
			continue;
		}
		perf_ring_drain(ring, take_record, tasks);
		perf_ring_close(ring);
		*vec_push(&tasks->offline) = ring->cpu;
	}
	tasks->rings.count = kept;
}

/* What processes did on a CPU before it was watched is lost, so they are read anew. */
static void watch_newcomers(struct tasks *tasks)
{
	struct cpus offline = tasks->offline;

	tasks->offline = (struct cpus){};
	vec_for_each(cpu, &offline)
		watch_cpu(tasks, *cpu);
	if (tasks->offline.count < offline.count) {
		write_lost(tasks, CST_AMOUNT_UNKNOWN);
		tasks_write_present(tasks, now_ns());
	}
	release(offline.items);
}

void tasks_drain(struct tasks *tasks)
{
	int cpu;

	vec_for_each(ring, &tasks->rings)
		perf_ring_drain(ring, take_record, tasks);
	while (hotplug_next(tasks->hotplug, &cpu))
		drop_rings(tasks, cpu);
	watch_newcomers(tasks);
}
