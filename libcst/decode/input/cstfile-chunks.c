// SPDX-License-Identifier: MIT
#include "crew.h"
#include "cstfile-chunks.h"

/* Bounds the memory for a file of tiny chunks, of which the first is damaged. */
#define BATCH_CHUNKS 4096

static bool afford(struct chunks *chunks, uint64_t bytes, const char *excess)
{
	if (bytes > chunks->allowance)
		chunks->excess = excess;
	else
		chunks->allowance -= bytes;
	return !chunks->excess;
}

void chunks_lose(struct chunks *chunks, enum loss_kind kind, const uint8_t *at,
		 uint64_t amount)
{
	*vec_push(&chunks->capture->losses) = (struct loss){
		.kind = kind,
		.amount = amount,
		.trace_id = -1,
		.position = at - chunks->file->data,
	};
}

/* Whether a header is there, with room for its payload. */
static bool chunk_at(const struct mapped *file, const uint8_t *at,
		     struct chunk *chunk)
{
	size_t left = file->data + file->bytes - at;
	struct chunk_header header;

	if (left < sizeof(header))
		return false;
	memcpy(&header, at, sizeof(header));
	*chunk = (struct chunk){ header.type, false, at + sizeof(header),
				 header.bytes };
	return !memcmp(header.magic, CHUNK_MAGIC, sizeof(header.magic)) &&
	       header.bytes <= left - sizeof(header);
}

static void chunk_verify(size_t job, void *first)
{
	struct chunk *chunk = (struct chunk *)first + job;
	struct chunk_header header;

	memcpy(&header, chunk->payload - sizeof(header), sizeof(header));
	chunk->intact = header.crc == chunk_crc(&header, chunk->payload);
	memcpy(&chunk->position, chunk->payload,
	       MIN(chunk->bytes, sizeof(chunk->position)));
}

/*
 * Adds the chunks that follow each other from @at on, up to the first that is not intact, and
 * returns their end. It looks at @most of them, which threads verify at once.
 */
static const uint8_t *add_batch(struct chunks *chunks, const uint8_t *at,
				size_t most)
{
	size_t i, first = chunks->count;
	const uint8_t *next = at;
	struct chunk chunk = {};

	while (chunks->count - first < most && next - at < FORGET_BYTES &&
	       chunk.type != CHUNK_END && chunk_at(chunks->file, next, &chunk)) {
		*vec_push(chunks) = chunk;
		next = chunk.payload + chunk.bytes;
	}
	if (chunks->count == first)
		return at;
	crew_run(chunks->capture, chunks->count - first, next - at,
		 chunk_verify, chunks->items + first);
	for (i = first; i < chunks->count && chunks->items[i].intact; i++)
		at = chunks->items[i].payload + chunks->items[i].bytes;
	if (i < chunks->count)
		afford(chunks, chunks->items[i].bytes, "false chunks");
	chunks->count = i;
	return at;
}

/*
 * What a batch has after a damaged chunk was summed in vain. So once there is damage, chunks are
 * taken one by one.
 */
void chunks_find(struct chunks *chunks)
{
	const struct mapped *file = chunks->file;
	const uint8_t *good = file->data + sizeof(struct file_header);
	const uint8_t *at = good, *after, *end = file->data + file->bytes;
	size_t most = BATCH_CHUNKS;

	chunks->allowance = FREE_BYTES + (uint64_t)MAX_EXPANSION * file->bytes;
	while (at && at < end && !chunks->excess) {
		after = add_batch(chunks, at, most);
		if (after == at) {
			at = memmem(at + 1, end - at - 1, CHUNK_MAGIC, 4);
			most = 1;
			continue;
		}
		if (at > good)
			chunks_lose(chunks, LOSS_DAMAGED_FILE, good, at - good);
		if (vec_last(chunks)->type == CHUNK_END)
			return;
		if ((after - file->data) / FORGET_BYTES !=
		    (at - file->data) / FORGET_BYTES)
			forget_pages(file);
		at = after;
		good = after;
	}
	chunks_lose(chunks, LOSS_TRUNCATED, good, CST_AMOUNT_UNKNOWN);
}

static void chunk_unpack(size_t job, void *first)
{
	struct chunk *chunk = (struct chunk *)first + job;

	if (chunk->type == CHUNK_IMAGE)
		chunk->image = image_unpack(chunk->payload, chunk->bytes,
					    &chunk->image_id);
}

void chunks_unpack_images(struct chunks *chunks)
{
	uint64_t bytes = 0;

	vec_for_each(chunk, chunks)
		if (chunk->type == CHUNK_IMAGE)
			bytes += image_unpacked_bytes(chunk->payload,
						      chunk->bytes);
	if (afford(chunks, bytes, "code that unpacks to a size"))
		crew_run(chunks->capture, chunks->count, bytes, chunk_unpack,
			 chunks->items);
}
