// SPDX-License-Identifier: MIT
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "perf-ring.h"

#define RING_PAGES 64

static size_t ring_bytes(void)
{
	return (1 + RING_PAGES) * sysconf(_SC_PAGESIZE);
}

int perf_open(struct perf_event_attr attr, int cpu)
{
	attr.size = sizeof(attr);
	attr.sample_type |= PERF_SAMPLE_TIME;
	attr.sample_id_all = 1;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	return track_fd((int)syscall(SYS_perf_event_open, &attr,
				     cpu < 0 ? 0 : -1, cpu, -1,
				     PERF_FLAG_FD_CLOEXEC));
}

int perf_rings_add(struct perf_rings *rings, int fd, int cpu)
{
	struct perf_ring ring = { fd, cpu };

	ring.page = mmap(NULL, ring_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED,
			 fd, 0);
	if (ring.page == MAP_FAILED) {
		release_fd(fd);
		return -1;
	}
	track_mapping(ring.page, ring_bytes());
	*vec_push(rings) = ring;
	return 0;
}

void perf_ring_close(const struct perf_ring *ring)
{
	release_mapping(ring->page, ring_bytes());
	release_fd(ring->fd);
}

void perf_rings_close(struct perf_rings *rings)
{
	vec_for_each(ring, rings)
		perf_ring_close(ring);
	release(rings->items);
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

void perf_ring_drain(const struct perf_ring *ring, perf_record_fn *fn,
		     void *context)
{
	struct perf_event_mmap_page *page = ring->page;
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	struct perf_event_header header, *record;

	while (page->data_tail != head) {
		copy_out(page, &header, sizeof(header));
		record = owned(malloc(header.size));
		copy_out(page, record, header.size);
		__atomic_store_n(&page->data_tail, page->data_tail + header.size,
				 __ATOMIC_RELEASE);
		fn(record, context);
		release(record);
	}
}
