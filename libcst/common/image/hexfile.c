// SPDX-License-Identifier: MIT
/* Firmware as it is flashed: Intel HEX and Motorola's S-records. */
#include <ctype.h>

#include "image.h"

#define MAX_RECORD_BYTES (255 + 5)
/* The hexadecimal digits of the shortest record. */
#define MIN_DIGITS 8

enum {
	IHEX_DATA,
	IHEX_END,
	IHEX_SEGMENT,
	IHEX_LINEAR = 4
};

struct hex_reader {
	const uint8_t *at;
	const uint8_t *end;
	size_t line;
	struct image *image;
	/* What Intel's records add to their addresses. */
	uint64_t base;
};

static void skip_space(struct hex_reader *reader)
{
	for (; reader->at < reader->end && isspace(*reader->at); reader->at++)
		reader->line += *reader->at == '\n' ||
				(*reader->at == '\r' &&
				 (reader->at + 1 == reader->end ||
				  reader->at[1] != '\n'));
}

static struct hex_reader hex_begin(const struct mapped *file)
{
	struct hex_reader reader = { file->data, file->data + file->bytes, 1 };

	reader.at += mark_bytes(file->data, file->bytes);
	skip_space(&reader);
	return reader;
}

bool is_hex_image(const struct mapped *file)
{
	struct hex_reader reader;
	size_t i;

	if (!file->bytes)
		return false;
	reader = hex_begin(file);
	if (reader.end - reader.at <= MIN_DIGITS ||
	    (*reader.at != ':' && toupper(*reader.at) != 'S'))
		return false;
	for (i = 1; i <= MIN_DIGITS; i++)
		if (!isxdigit(reader.at[i]))
			return false;
	return true;
}

/* Returns their number. *@sum gets their sum. */
static size_t read_bytes(struct hex_reader *reader, uint8_t *bytes, uint8_t *sum)
{
	size_t count = 0;

	for (*sum = 0;
	     count < MAX_RECORD_BYTES && reader->end - reader->at >= 2 &&
	     isxdigit(reader->at[0]) && isxdigit(reader->at[1]);
	     reader->at += 2) {
		bytes[count] = strtoul((char[]){ (char)reader->at[0],
						 (char)reader->at[1], '\0' },
				       NULL, 16);
		*sum += bytes[count++];
	}
	return count;
}

static uint64_t big_endian(const uint8_t *bytes, size_t count)
{
	uint64_t value = 0;

	while (count--)
		value = value << 8 | *bytes++;
	return value;
}

static void add_data(struct image *image, uint64_t address, const uint8_t *data,
		     size_t bytes)
{
	struct segment *last =
		image->segments.count ? vec_last(&image->segments) : NULL;

	if (last && last->address + last->code.count == address)
		bytes_append(&last->code, data, bytes);
	else if (bytes)
		image_add_code(image, address, address, data, bytes);
}

/* After the colon: a count, 16 bits of address, a type, data, and what makes the sum 0. */
static bool read_intel(struct hex_reader *reader)
{
	uint8_t bytes[MAX_RECORD_BYTES], sum;
	size_t count = read_bytes(reader, bytes, &sum);

	if (count < 5 || count != bytes[0] + 5U || sum)
		return false;
	if (bytes[3] == IHEX_DATA)
		add_data(reader->image, reader->base + big_endian(bytes + 1, 2),
			 bytes + 4, bytes[0]);
	if ((bytes[3] == IHEX_SEGMENT || bytes[3] == IHEX_LINEAR) &&
	    bytes[0] == 2)
		reader->base = big_endian(bytes + 4, 2)
			       << (bytes[3] == IHEX_LINEAR ? 16 : 4);
	if (bytes[3] == IHEX_END)
		reader->at = reader->end;
	return true;
}

/* After the S: a type, a count, an address, data, and what makes the sum 0xff. S1 to S3 have data. */
static bool read_motorola(struct hex_reader *reader)
{
	size_t count,
		width = reader->at < reader->end ? *reader->at++ - '0' + 1U : 0;
	uint8_t bytes[MAX_RECORD_BYTES], sum;

	count = read_bytes(reader, bytes, &sum);
	if (count < 4 || count != bytes[0] + 1U || sum != 0xff)
		return false;
	if (width >= 2 && width <= 4 && count >= width + 2)
		add_data(reader->image, big_endian(bytes + 1, width),
			 bytes + 1 + width, count - width - 2);
	return true;
}

static int compare_segments(const void *a, const void *b)
{
	return COMPARE(((const struct segment *)a)->address,
		       ((const struct segment *)b)->address);
}

struct image *image_from_hex(const char *path, const struct mapped *file)
{
	struct hex_reader reader = hex_begin(file);
	bool intel = *reader.at == ':';

	reader.image = image_new(path, "");
	for (; reader.at < reader.end; skip_space(&reader)) {
		if (toupper(*reader.at++) == (intel ? ':' : 'S') &&
		    (intel ? read_intel : read_motorola)(&reader))
			continue;
		note("%s:%zu: this is no %s, or its checksum is wrong", path,
		     reader.line, intel ? "record of Intel HEX" : "S-record");
		image_free(reader.image);
		return NULL;
	}
	vec_sort(&reader.image->segments, compare_segments);
	vec_for_each(segment, &reader.image->segments)
		segment->offset -= reader.image->segments.items->address;
	return reader.image;
}
