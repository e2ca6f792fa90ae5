// SPDX-License-Identifier: MIT
/* An image as the payload of a chunk: one zstd frame. */
#include <zstd.h>

#include "cstfile.h"

/* The recorder runs on the board, beside the program that it traces. */
#define COMPRESSION_LEVEL 1

static void pack_text(struct bytes *out, const char *text)
{
	bytes_append(out, text, strlen(text) + 1);
}

static void serialise(const struct image *image, uint32_t id, struct bytes *out)
{
	struct image_header header = { id, image->segments.count,
				       image->symbols.count,
				       image->aarch32 ? IMAGE_AARCH32 : 0 };

	bytes_append(out, &header, sizeof(header));
	pack_text(out, image->path);
	pack_text(out, image->build_id);
	vec_for_each(segment, &image->segments) {
		struct segment_header item = { segment->address, segment->offset,
					       segment->code.count };

		bytes_append(out, &item, sizeof(item));
		bytes_append(out, segment->code.items, segment->code.count);
	}
	vec_for_each(symbol, &image->symbols) {
		struct symbol_header item = { symbol->address | symbol->thumb,
					      symbol->bytes };

		bytes_append(out, &item, sizeof(item));
		pack_text(out, symbol->name);
	}
	bytes_append(out, &image->digest, sizeof(image->digest));
	vec_for_each(mark, &image->marks)
		bytes_append(out, mark, sizeof(*mark));
}

int image_pack(const struct image *image, uint32_t id, struct bytes *packed)
{
	struct bytes plain = {};
	size_t room, size;

	serialise(image, id, &plain);
	if (plain.count > MAX_IMAGE_BYTES) {
		free(plain.items);
		return fail("%s has over 1 GiB of code, and is left out",
			    image->path);
	}
	room = ZSTD_compressBound(plain.count);
	size = ZSTD_compress(vec_extend(packed, room), room, plain.items,
			     plain.count, COMPRESSION_LEVEL);
	free(plain.items);
	if (ZSTD_isError(size))
		return fail("%s: %s", image->path, ZSTD_getErrorName(size));
	packed->count = size;
	return 0;
}

struct cursor {
	const uint8_t *at;
	size_t left;
};

static const void *take(struct cursor *cursor, uint64_t bytes)
{
	if (bytes > cursor->left)
		return NULL;
	cursor->left -= bytes;
	cursor->at += bytes;
	return cursor->at - bytes;
}

static bool take_into(struct cursor *cursor, void *to, size_t bytes)
{
	const void *from = take(cursor, bytes);

	return from && memcpy(to, from, bytes);
}

static const char *take_text(struct cursor *cursor)
{
	return take(cursor, strnlen((const char *)cursor->at, cursor->left) + 1);
}

static bool read_contents(struct cursor *cursor, struct image_header *header,
			  struct image *image)
{
	struct segment_header segment;
	struct symbol_header symbol;
	const void *data;
	struct mark mark;

	while (header->nr_segments--) {
		if (!take_into(cursor, &segment, sizeof(segment)))
			return false;
		data = take(cursor, segment.bytes);
		if (!data)
			return false;
		image_add_code(image, segment.address, segment.offset, data,
			       segment.bytes);
	}
	while (header->nr_symbols--) {
		if (!take_into(cursor, &symbol, sizeof(symbol)))
			return false;
		data = take_text(cursor);
		if (!data)
			return false;
		image_add_symbol(image, data, symbol.address & ~1ULL,
				 symbol.bytes, 0);
		vec_last(&image->symbols)->thumb = symbol.address & 1;
	}
	if (take_into(cursor, &image->digest, sizeof(image->digest)))
		while (take_into(cursor, &mark, sizeof(mark)))
			*vec_push(&image->marks) = mark;
	return true;
}

static struct image *deserialise(struct cursor *cursor, uint32_t *id)
{
	const char *path, *build_id;
	struct image_header header;
	struct image *image;

	if (!take_into(cursor, &header, sizeof(header)))
		return NULL;
	path = take_text(cursor);
	build_id = take_text(cursor);
	if (!path || !build_id)
		return NULL;
	*id = header.id;
	image = image_new(path, build_id);
	image->aarch32 = header.flags & IMAGE_AARCH32;
	if (read_contents(cursor, &header, image))
		return image;
	image_free(image);
	return NULL;
}

size_t image_unpacked_bytes(const uint8_t *packed, size_t bytes)
{
	unsigned long long size = ZSTD_getFrameContentSize(packed, bytes);

	return size > MAX_IMAGE_BYTES ? 0 : size;
}

struct image *image_unpack(const uint8_t *packed, size_t bytes, uint32_t *id)
{
	size_t size = image_unpacked_bytes(packed, bytes);
	struct image *image = NULL;
	uint8_t *plain;

	if (!size)
		return NULL;
	plain = must(malloc(size));
	if (ZSTD_decompress(plain, size, packed, bytes) == size)
		image = deserialise(&(struct cursor){ plain, size }, id);
	free(plain);
	return image;
}
