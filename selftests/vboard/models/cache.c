// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The data cache, as far as DMA can tell. The emulator's RAM stands for a cache that
 * holds every line for ever, and a second copy for the memory behind it. So what an
 * ETR writes stays unseen until the CPU invalidates the line, and a line that the CPU
 * has written and not cleaned overwrites the trace. A new buffer counts as written.
 *
 * The board does not watch stores. A line is dirty if its checksum has changed since
 * the CPU last cleaned or invalidated it.
 */
#include <errno.h>
#include <stdlib.h>

#include "board.h"

#define LINE_BYTES 64

enum line_state {
	/* No checksum is known. */
	LINE_UNTOUCHED,
	LINE_TRACKED,
	/* DMA has written to memory, behind the cache's back. */
	LINE_STALE,
	/* DMA has written into the cache, and memory has what was there before. */
	LINE_SNOOPED,
};

struct line {
	u32 checksum;
	enum line_state state;
};

static struct line *lines;
static const u8 *cached;
static u8 *memory;
static u64 ram_bytes;

/* At power-on too. The host gives the tables only the pages that get used. */
void cache_reset(void)
{
	cached = vboard_host_ram(&ram_bytes);
	free(lines);
	free(memory);
	lines = calloc(ram_bytes / LINE_BYTES, sizeof(*lines));
	memory = malloc(ram_bytes);
	if (!lines || !memory)
		board_refuse("cache", strerror(ENOMEM));
}

static u32 checksum(u64 base)
{
	const u64 *words = (const u64 *)(cached + base);
	u64 sum = 0;

	for (unsigned int i = 0; i < LINE_BYTES / sizeof(*words); i++)
		sum = (sum ^ sum >> 29 ^ words[i]) * 0x9e3779b97f4a7c15ULL;
	return sum >> 32;
}

/* As on a Cortex-A53, even an invalidation writes back what the CPU has changed. */
void vboard_cache_maintain(u64 offset, bool clean, bool invalidate)
{
	struct line *line = &lines[offset / LINE_BYTES];
	u64 base = offset - offset % LINE_BYTES;

	if (line->state == LINE_STALE && line->checksum == checksum(base)) {
		if (!invalidate)
			return;
		vboard_host_write_ram(base, memory + base, LINE_BYTES);
	} else if (line->state == LINE_SNOOPED && !clean) {
		vboard_host_write_ram(base, memory + base, LINE_BYTES);
	}
	*line = (struct line){ checksum(base), LINE_TRACKED };
}

bool cache_is_ram(u64 address, size_t bytes)
{
	return address - board.machine.ram_address <= ram_bytes - bytes;
}

/* Tests read this range through /dev/mem, which maps it uncached. */
static bool is_uncached(u64 offset)
{
	return offset - RESERVED_RAM_OFFSET < RESERVED_RAM_BYTES;
}

static void write_line(u64 offset, const void *data, size_t bytes,
		       const struct dma *dma)
{
	enum line_state state = dma->snoops ? LINE_SNOOPED : LINE_STALE;
	struct line *line = &lines[offset / LINE_BYTES];
	u64 base = offset - offset % LINE_BYTES;

	/* A real cache has long since written back all but what the CPU touched last. */
	if (line->state == LINE_UNTOUCHED)
		line->checksum = checksum(base) ^ dma->near_end;
	else if (line->state == LINE_TRACKED && !dma->near_end)
		line->checksum = checksum(base);
	if (line->state != state)
		memcpy(memory + base, cached + base, LINE_BYTES);
	line->state = state;
	if (dma->snoops)
		vboard_host_write_ram(offset, data, bytes);
	else
		memcpy(memory + offset, data, bytes);
}

/* The bytes are RAM, and lie in one line. */
void cache_dma_write(u64 address, const void *data, size_t bytes,
		     const struct dma *dma)
{
	u64 offset = address - board.machine.ram_address;

	if (is_uncached(offset))
		vboard_host_write_ram(offset, data, bytes);
	else
		write_line(offset, data, bytes, dma);
}

void cache_dma_read(u64 address, void *data, size_t bytes)
{
	u64 offset = address - board.machine.ram_address;
	bool stale = lines[offset / LINE_BYTES].state == LINE_STALE;

	memcpy(data, (stale ? memory : cached) + offset, bytes);
}
