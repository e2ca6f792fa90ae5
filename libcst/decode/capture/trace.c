// SPDX-License-Identifier: MIT
#include "trace.h"

/* Most traces begin with a sync point, so the first look is a short one. */
#define FIRST_SEARCH_BYTES 64
#define SEARCH_BYTES	   4096

void trace_read(const struct trace *trace, size_t offset, size_t bytes,
		uint8_t *to)
{
	if (bytes && trace->data)
		memcpy(to, trace->data + offset, bytes);
	else if (bytes)
		store_read(trace->store, trace->cache, trace->trace_id,
			   trace->offset + offset, bytes, to);
}

/* The STM's sync is 21 one-nibbles, of which ten bytes are whole. */
size_t find_sync(enum protocol protocol, const uint8_t *data, size_t bytes)
{
	static const uint8_t etm[12] = { [11] = 0x80 };
	static const uint8_t stm[10] = { [0 ... 9] = 0xff };
	const uint8_t *found;

	/* Its packets give their own lengths, and many streams have no sync. */
	if (protocol == PROTOCOL_ITM)
		return 0;
	if (protocol == PROTOCOL_STM)
		found = memmem(data, bytes, stm, sizeof(stm));
	else if (protocol == PROTOCOL_ETM3 || protocol == PROTOCOL_PTM)
		found = memmem(data, bytes, etm + 6, sizeof(etm) - 6);
	else
		found = memmem(data, bytes, etm, sizeof(etm));
	if (found && protocol == PROTOCOL_STM && found > data &&
	    found[-1] >= 0xf0)
		found--;
	return found ? (size_t)(found - data) : bytes;
}

size_t trace_find_sync(const struct trace *trace, size_t offset)
{
	size_t found, bytes = FIRST_SEARCH_BYTES;
	uint8_t window[SEARCH_BYTES];

	for (;; offset += bytes - SYNC_BYTES, bytes = SEARCH_BYTES) {
		bytes = MIN(bytes, trace->bytes - offset);
		trace_read(trace, offset, bytes, window);
		found = find_sync(trace->source->protocol, window, bytes);
		if (found < bytes || offset + bytes == trace->bytes)
			return offset + found;
	}
}
