// SPDX-License-Identifier: MIT
/* An image from the payload of a chunk. */
#include <zstd.h>

#include "cstfile.h"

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

static bool read_unwind(struct cursor *cursor, struct image *image)
{
	struct unwind_header header;
	const void *data;

	if (!take_into(cursor, &header, sizeof(header)))
		return false;
	data = take(cursor, header.tables.bytes);
	if (!data)
		return false;
	image->text_start = header.text_start;
	image->text_end = header.text_end;
	image->unwind = (struct unwind_tables){ header.index,
						header.index_bytes,
						{ header.tables.address } };
	image->unwind.tables.code =
		(struct bytes){ (uint8_t *)data, header.tables.bytes };
	return true;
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
		image_borrow_code(image, segment.address, segment.offset, data,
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
	if (!take_into(cursor, &image->digest, sizeof(image->digest)))
		return true;
	if ((header->flags & IMAGE_UNWINDS) && !read_unwind(cursor, image))
		return false;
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
	plain = owned(malloc(size));
	if (ZSTD_decompress(plain, size, packed, bytes) == size)
		image = deserialise(&(struct cursor){ plain, size }, id);
	if (image)
		image->storage = plain;
	else
		release(plain);
	return image;
}
