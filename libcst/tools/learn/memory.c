// SPDX-License-Identifier: MIT
/* Traffic that is known: to pages of this process, from all over the DDR. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "learn.h"

#define PAGEMAP		 "/proc/self/pagemap"
#define PAGEMAP_PFN_MASK ((UINT64_C(1) << 55) - 1)

/* One page is kept of each chunk. */
#define CHUNK_BYTES (2 << 20)
#define MIN_CHUNKS  32

/* K3's first 2 GiB of DDR are at both of these addresses. */
#define LOW_DDR	      UINT64_C(0x80000000)
#define LOW_DDR_BYTES UINT64_C(0x80000000)
#define HIGH_DDR      UINT64_C(0x800000000)

#define MAX_ACCESS_BYTES 16
/* Long enough for a message to leave the probe. */
#define PAUSE_LOOPS 256

typedef uint64_t __attribute__((vector_size(MAX_ACCESS_BYTES))) widest;

static uint64_t physical_of(const struct memory *memory, const void *data)
{
	uintptr_t address = (uintptr_t)data;
	uint64_t entry = 0;

	if (pread(memory->pagemap, &entry, sizeof(entry),
		  (off_t)(address / memory->page_bytes * sizeof(entry))) < 0)
		return 0;
	entry &= PAGEMAP_PFN_MASK;
	return entry ? entry * memory->page_bytes +
			       address % memory->page_bytes :
		       0;
}

uint64_t memory_address(const struct memory *memory, const void *data)
{
	uint64_t physical = physical_of(memory, data);

	if (memory->aliased && physical - LOW_DDR < LOW_DDR_BYTES)
		return physical - LOW_DDR + HIGH_DDR;
	return physical;
}

void spread_add(struct spread *spread, uint64_t address)
{
	uint64_t changed;
	unsigned int bit;

	spread->first = spread->count++ ? spread->first : address;
	changed = address ^ spread->first;
	spread->varied |= changed;
	for (bit = 0; bit < ADDRESS_BITS; bit++)
		spread->apart[bit] |= changed >> bit & 1 ? ~changed : changed;
}

bool spread_covers(const struct spread *spread, const struct spread *other)
{
	unsigned int bit;

	for (bit = 0; bit < ADDRESS_BITS; bit++)
		if (other->apart[bit] & ~spread->apart[bit])
			return false;
	return true;
}

/* Whether every address bit that can vary has done so by itself, as far as one can tell. */
static bool is_enough(const struct memory *memory, const struct spread *spread,
		      uint64_t total_bytes)
{
	uint64_t varied = spread->varied | (memory->page_bytes - 1);
	unsigned int bit;

	for (bit = 0; bit < ADDRESS_BITS; bit++)
		if ((spread->varied >> bit & 1) &&
		    (spread->varied & ~spread->apart[bit]) != UINT64_C(1) << bit)
			return false;
	return spread->count >= MIN_CHUNKS && varied >= total_bytes - 1 &&
	       !(varied & (varied + 1));
}

static int take_chunk(struct memory *memory, uint8_t *chunk)
{
	struct own_page *page = vec_push(&memory->pages);
	size_t at;

	for (at = 0; at < CHUNK_BYTES; at += memory->page_bytes)
		chunk[at] = 1;
	page->data =
		chunk + arc4random_uniform(CHUNK_BYTES / memory->page_bytes) *
				memory->page_bytes;
	page->physical = physical_of(memory, page->data);
	return page->physical ?
		       0 :
		       fail("Linux tells physical addresses only to root, and learning needs them");
}

static void return_the_rest(const struct memory *memory)
{
	uint8_t *from = memory->base;

	vec_for_each(page, &memory->pages) {
		madvise(from, page->data - from, MADV_DONTNEED);
		from = page->data + memory->page_bytes;
	}
	madvise(from, memory->base + memory->bytes - from, MADV_DONTNEED);
}

static int compare_pages(const void *a, const void *b)
{
	const struct own_page *left = a, *right = b;

	return COMPARE(left->physical, right->physical);
}

/* Linux hands out neighbouring pages first, so far ones come only while those are held. */
int memory_gather(struct memory *memory)
{
	struct spread spread = {};
	struct sysinfo system;
	uint64_t wanted;
	size_t at;

	*memory = (struct memory){ .page_bytes = getpagesize(),
				   .pagemap = open(PAGEMAP,
						   O_RDONLY | O_CLOEXEC) };
	if (memory->pagemap < 0 || sysinfo(&system))
		return fail("%s: %s", PAGEMAP, strerror(errno));
	wanted = (uint64_t)system.freeram * system.mem_unit / 4 * 3;
	memory->bytes =
		MAX(MIN(wanted, SIZE_MAX / 4) / CHUNK_BYTES, 2) * CHUNK_BYTES;
	memory->base = mmap(NULL, memory->bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (memory->base == MAP_FAILED) {
		memory->base = NULL;
		return fail("cannot map memory to learn with: %s",
			    strerror(errno));
	}
	for (at = 0; at < memory->bytes &&
		     !is_enough(memory, &spread,
				(uint64_t)system.totalram * system.mem_unit);
	     at += CHUNK_BYTES) {
		if (take_chunk(memory, memory->base + at))
			return -1;
		spread_add(&spread, vec_last(&memory->pages)->physical);
	}
	/* Otherwise the kernel would move each page that is kept into a huge one. */
	madvise(memory->base, memory->bytes, MADV_NOHUGEPAGE);
	return_the_rest(memory);
	vec_sort(&memory->pages, compare_pages);
	return 0;
}

void memory_release(struct memory *memory)
{
	if (memory->base)
		munmap(memory->base, memory->bytes);
	if (memory->pagemap >= 0)
		close(memory->pagemap);
	free(memory->pages.items);
}

/* Each step halves the addresses, so the few pages that alone tell a high bit are not outnumbered. */
uint8_t *memory_pick_page(const struct memory *memory)
{
	const struct own_page *first = memory->pages.items,
			      *last = vec_last(&memory->pages), *upper;
	int bit;

	while (first->physical != last->physical) {
		bit = 63 - __builtin_clzll(first->physical ^ last->physical);
		for (upper = first; !(upper->physical >> bit & 1); upper++)
			continue;
		if (arc4random_uniform(2))
			first = upper;
		else
			last = upper - 1;
	}
	return first->data;
}

#define EXCHANGE(type, data)                         \
	do {                                         \
		type value_ = *(type *)(data);       \
		__asm__ volatile("" : : : "memory"); \
		*(type *)(data) = ~value_;           \
		__asm__ volatile("" : : : "memory"); \
	} while (0)

static void exchange(uint8_t *data, unsigned int bytes)
{
	if (bytes == sizeof(uint8_t))
		EXCHANGE(uint8_t, data);
	else if (bytes == sizeof(uint16_t))
		EXCHANGE(uint16_t, data);
	else if (bytes == sizeof(uint32_t))
		EXCHANGE(uint32_t, data);
	else if (bytes == sizeof(uint64_t))
		EXCHANGE(uint64_t, data);
	else
		EXCHANGE(widest, data);
	evict_line(data);
}

static void pause_briefly(void)
{
	unsigned int i;

	for (i = 0; i < PAUSE_LOOPS; i++)
		__asm__ volatile("");
}

void memory_touch(uint8_t *data)
{
	evict_line(data);
	exchange(data, 1);
	pause_briefly();
}

void memory_sweep(uint8_t *page)
{
	unsigned int bytes;
	cpu_set_t allowed;
	int cpu;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return;
	for (cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &allowed) || !pin_to_cpu(cpu))
			continue;
		for (bytes = 1; bytes <= MAX_ACCESS_BYTES; bytes *= 2) {
			exchange(page + (size_t)bytes * CACHE_LINE_BYTES, bytes);
			pause_briefly();
		}
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

/* Sizes are mixed, so that bytes are not simply a multiple of transactions. */
void memory_churn(uint8_t *page, uint64_t until_ns)
{
	unsigned int i, lines = 1 + arc4random_uniform(CACHE_LINE_BYTES - 1);

	do {
		for (i = 0; i < lines; i++)
			exchange(page + (size_t)i * CACHE_LINE_BYTES,
				 i ? MAX_ACCESS_BYTES : 1);
		lines = CACHE_LINE_BYTES - 1;
	} while (now_ns() < until_ns);
}
