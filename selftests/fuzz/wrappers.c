// SPDX-License-Identifier: GPL-2.0-only
/* What the linker puts in place of some functions, for the fuzzer's sake. */
#include "cstfile.h"
#include "engine.h"
#include "fuzz.h"

/* AddressSanitizer does not see a read past the end of a mapping. */
static int move_to_heap(int ret, struct mapped *mapped)
{
	struct mapped file = *mapped;

	if (file.bytes)
		mapped->data =
			memcpy(must(malloc(file.bytes)), file.data, file.bytes);
	__real_unmap_file(&file);
	return ret;
}

int __wrap_map_file(const char *path, struct mapped *mapped)
{
	return move_to_heap(__real_map_file(path, mapped), mapped);
}

int __wrap_map_descriptor(int fd, struct mapped *mapped)
{
	*mapped = (struct mapped){};
	return move_to_heap(__real_map_descriptor(fd, mapped), mapped);
}

void __wrap_unmap_file(struct mapped *mapped)
{
	if (mapped->bytes)
		free((void *)mapped->data);
}

void __wrap_forget_pages(const struct mapped *mapped)
{
}

/* Whoever crafts a file gets its checksums right. */
uint32_t __wrap_chunk_crc(const struct chunk_header *header, const void *payload)
{
	return header->crc;
}

/* OpenCSD's own crashes would hide those of cst's parsers. */
void __wrap_opencsd_decode(const struct trace *trace, size_t first,
			   element_fn *fn, void *context)
{
	if (trace->source->protocol == PROTOCOL_ITM)
		itm_run(trace, fn, NULL, context);
}
