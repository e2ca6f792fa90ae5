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

static void pack_unwind(const struct image *image, struct bytes *out)
{
	const struct segment *tables = &image->unwind.tables;
	struct unwind_header header = {
		image->text_start,
		image->text_end,
		image->unwind.index,
		image->unwind.index_bytes,
		{ tables->address, 0, tables->code.count },
	};

	bytes_append(out, &header, sizeof(header));
	bytes_append(out, tables->code.items, tables->code.count);
}

static void serialise(const struct image *image, uint32_t id, struct bytes *out)
{
	struct image_header header = { id, image->segments.count,
				       image->symbols.count,
				       image->aarch32 ? IMAGE_AARCH32 : 0 };

	/* The kernel names all its functions. */
	if (*image->path == '/')
		header.flags |= IMAGE_UNWINDS;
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
	if (header.flags & IMAGE_UNWINDS)
		pack_unwind(image, out);
	vec_for_each(mark, &image->marks)
		bytes_append(out, mark, sizeof(*mark));
}

int image_pack(const struct image *image, uint32_t id, struct bytes *packed)
{
	struct bytes plain = {};
	size_t room, size;

	serialise(image, id, &plain);
	if (plain.count > MAX_IMAGE_BYTES) {
		release(plain.items);
		return fail("%s has over 1 GiB of code, and is left out",
			    image->path);
	}
	room = ZSTD_compressBound(plain.count);
	size = ZSTD_compress(vec_extend(packed, room), room, plain.items,
			     plain.count, COMPRESSION_LEVEL);
	release(plain.items);
	if (ZSTD_isError(size))
		return fail("%s: %s", image->path, ZSTD_getErrorName(size));
	packed->count = size;
	return 0;
}
