// SPDX-License-Identifier: MIT
/*
 * Every tool prints rows of the same shape: perhaps a label, then numbers of one width, then
 * perhaps the same bytes as characters. A first pass finds the commonest shape. The second takes
 * the rows of that shape, and passes over prompts and titles. A row that is missing or garbled
 * would shift every frame after it, so it is an error.
 */
#include <ctype.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "text-dump.h"

#define SAMPLE_BYTES   4096
#define MAX_LINE_BYTES 8192
/* Of a number. A longer run of digits is a string of bytes. */
#define MAX_DIGITS 16
/* How much a "*" may stand for, in all. */
#define MAX_REPEATED_BYTES (256 << 20)
#define SEPARATORS	   " \t,"

struct row {
	/* A label that is a number, which may be an address. */
	bool has_address;
	uint64_t address;
	bool has_label;
	const char *numbers;
	unsigned int count;
	/* The most digits in a number, and whether the others have as many. */
	unsigned int digits;
	bool even;
	bool has_leading_zero;
	/* What follows the numbers, and whether that is something other than a column of characters. */
	const char *rest;
	bool has_junk;
};

struct reader {
	const char *path;
	const struct mapped *text;
	size_t at;
	size_t number;
	char line[MAX_LINE_BYTES];
	/* The shape of the dump's rows. */
	unsigned int width;
	bool has_label;
	bool padded;
	/* Positive if a number's first digits are the first byte, as xxd has it. */
	int64_t byte_order;
	bool addresses_count;
	/* Where the next row should be, and how long the last one was. */
	uint64_t next_address;
	size_t row_bytes;
	size_t repeated_bytes;
	struct bytes bytes;
};

bool is_text(const struct mapped *file)
{
	size_t i;

	/* A terminal's log has bells and backspaces. */
	for (i = 0; i < MIN(file->bytes, SAMPLE_BYTES); i++)
		if (file->data[i] < '\a')
			return false;
	return true;
}

static void rewind_text(struct reader *reader)
{
	reader->number = 0;
	reader->at = mark_bytes(reader->text->data, reader->text->bytes);
}

/* A line that is too long is cut between two numbers, and goes on as another. */
static bool next_line(struct reader *reader)
{
	const char *start = (const char *)reader->text->data + reader->at;
	size_t length = 0, left = reader->text->bytes - reader->at;

	if (!left)
		return false;
	reader->number += !reader->number || start[-1] == '\n' ||
			  (start[-1] == '\r' && *start != '\n');
	while (length < MIN(left, MAX_LINE_BYTES - 2) &&
	       start[length] != '\n' && start[length] != '\r' &&
	       (length < MAX_LINE_BYTES / 2 ||
		!strchr(SEPARATORS, start[length])))
		length++;
	memcpy(reader->line, start, length);
	reader->line[length] = '\0';
	trim(reader->line);
	reader->at += length + (length < left && length < MAX_LINE_BYTES - 2);
	return true;
}

/* The digits of the number at *@text, which is moved past any "0x"; or 0. */
static unsigned int digits_at(const char **text)
{
	const char *digits = *text + (strncasecmp(*text, "0x", 2) ? 0 : 2);
	size_t count = strspn(digits, "0123456789abcdefABCDEF");

	if (!count || !strchr(SEPARATORS, digits[count]))
		return 0;
	*text = digits;
	return count;
}

/* Two spaces end the numbers, except between the halves of a row of bytes. */
static bool ends_numbers(const struct row *row, const char *gap)
{
	return row->has_label && !strncmp(gap, "  ", 2) &&
	       (row->digits != 2 || row->count != 8 ||
		!isxdigit((unsigned char)gap[2]) ||
		!isxdigit((unsigned char)gap[3]) || !strchr(" ", gap[4]));
}

static void read_numbers(struct row *row, const char *text)
{
	const char *gap = text;
	unsigned int digits;

	text += strspn(text, SEPARATORS);
	row->numbers = text;
	row->even = true;
	while ((!row->count || !ends_numbers(row, gap)) &&
	       (digits = digits_at(&text))) {
		row->even &= !row->count++ || digits == row->digits;
		row->digits = MAX(row->digits, digits);
		row->has_leading_zero |= *text == '0' && digits > 1;
		gap = text + digits;
		text = gap + strspn(gap, SEPARATORS);
	}
	row->rest = gap;
	row->has_junk = *text && !ends_numbers(row, gap);
}

static void read_address(struct row *row, const char *label)
{
	char *end;

	row->address = strtoull(label, &end, 16);
	row->has_address = end > label && strchr(" \t:=", *end);
}

/* hexdump and od put only spaces after an address, but its length is not that of their numbers. */
static bool read_bare_label(struct row *row, const char *line)
{
	unsigned int digits = digits_at(&line);

	*row = (struct row){ .has_label = true };
	read_address(row, line);
	read_numbers(row, line + digits);
	return digits >= 6 && row->count && row->even &&
	       row->digits != digits && row->digits % 2 == 0 && *line == '0' &&
	       (row->count > 1 || digits > 6);
}

/* A label ends in ':', '=' or ']', and can have those inside. */
static struct row read_row(const char *line)
{
	struct row row, garbled;
	const char *end, *label = line;

	line += strspn(line, SEPARATORS);
	if (read_bare_label(&row, line) && !row.has_junk)
		return row;
	garbled = (struct row){};
	read_numbers(&garbled, line);
	if (garbled.count && !garbled.has_junk)
		return garbled;
	for (end = strpbrk(line, ":=]"); end; end = strpbrk(end + 1, ":=]")) {
		row = (struct row){ .has_label = true };
		read_address(&row, label);
		read_numbers(&row, end + 1);
		if (row.count && !row.has_junk)
			return row;
		if (row.count)
			garbled = row;
		/* gdb puts a symbol after the address, and the kernel a time before it. */
		if (!row.has_address)
			label = end + 1;
	}
	return garbled;
}

/* In bytes: 1, 2, 4 or 8; or 0 for strings of bytes. */
static unsigned int width_of(const struct row *row)
{
	unsigned int width = 1;

	while (2 * width < row->digits)
		width *= 2;
	return row->digits > MAX_DIGITS ? 0 : width;
}

static uint8_t byte_at(const char *digits)
{
	return strtoul((char[]){ digits[0], digits[1], '\0' }, NULL, 16);
}

static void append_row(struct bytes *bytes, const struct row *row,
		       unsigned int width, bool as_written)
{
	const char *text = row->numbers;
	unsigned int i, at, digits;
	uint64_t value;

	for (i = 0; i < row->count;
	     i++, text += digits + strspn(text + digits, SEPARATORS)) {
		digits = digits_at(&text);
		if (width && !as_written) {
			value = strtoull(text, NULL, 16);
			bytes_append(bytes, &value, width);
			continue;
		}
		for (at = 0; at + 1 < digits; at += 2)
			*vec_push(bytes) = byte_at(text + at);
	}
}

/* How many of the row's bytes, read in that order, its column of characters shows. */
static int count_shown(struct reader *reader, const struct row *row,
		       bool as_written)
{
	struct bytes *bytes = &reader->bytes;
	size_t length = strlen(row->rest), i;
	int shown = 0;

	bytes->count = 0;
	append_row(bytes, row, width_of(row), as_written);
	for (i = 0; length >= bytes->count && i < bytes->count; i++)
		shown +=
			isgraph(bytes->items[i]) && bytes->items[i] != '.' &&
			tolower(bytes->items[i]) ==
				tolower((unsigned char)row
						->rest[length - bytes->count + i]);
	bytes->count = 0;
	return shown;
}

/* By whether it has a label, and by its width. */
struct shape {
	size_t bytes;
	size_t nr_rows;
	bool padded;
	int64_t byte_order;
	/* The rows whose address follows from the row before. */
	size_t nr_following;
	uint64_t next_address;
};

static void survey_row(struct reader *reader, struct shape *shape,
		       const struct row *row)
{
	size_t bytes = (size_t)row->count * (width_of(row) ?: row->digits / 2);

	/* Without a character to go by: xxd counts from 0, and memory is seldom dumped from there. */
	if (!shape->nr_rows++ && row->has_address && !row->address &&
	    row->rest[strspn(row->rest, " ")])
		shape->byte_order++;
	shape->byte_order += 2L * (count_shown(reader, row, true) -
				   count_shown(reader, row, false));
	shape->bytes += bytes;
	shape->padded |= row->has_leading_zero;
	shape->nr_following += row->has_address && shape->nr_rows > 1 &&
			       row->address == shape->next_address;
	shape->next_address = row->address + bytes;
}

static bool find_shape(struct reader *reader)
{
	struct shape shapes[2][sizeof(uint64_t) + 1] = {}, *best = shapes[0];
	unsigned int label, width;
	struct row row;

	for (rewind_text(reader); next_line(reader);) {
		row = read_row(reader->line);
		if (row.count && !row.has_junk)
			survey_row(reader,
				   &shapes[row.has_label][width_of(&row)], &row);
	}
	for (label = 0; label < 2; label++) {
		for (width = 0; width <= sizeof(uint64_t); width++) {
			if (shapes[label][width].bytes <= best->bytes)
				continue;
			best = &shapes[label][width];
			reader->has_label = label;
			reader->width = width;
		}
	}
	reader->padded = best->padded || !reader->width;
	reader->byte_order = best->byte_order;
	reader->addresses_count = 2 * best->nr_following >= best->nr_rows;
	/* A text about something else has a number here and there. */
	return best->bytes >= 16 && best->bytes * 64 >= reader->text->bytes;
}

/* Where printf() leaves out leading zeros, any shorter number is one of the dump's. */
static bool is_of_dump(const struct reader *reader, const struct row *row)
{
	if (!row->count || row->has_label != reader->has_label)
		return false;
	if (!reader->width)
		return row->digits > MAX_DIGITS ||
		       (reader->bytes.count && !row->has_junk);
	if (row->has_junk)
		return row->digits == 2 * reader->width &&
		       (row->count > 1 ||
			(row->has_address && reader->addresses_count));
	/* The last row can end in part of a number. */
	if (row->has_address && reader->addresses_count &&
	    reader->bytes.count && row->address == reader->next_address)
		return true;
	return reader->padded ? width_of(row) == reader->width :
				width_of(row) && width_of(row) <= reader->width;
}

/* hexdump prints a "*" for rows that equal the one before. */
static bool repeat_up_to(struct reader *reader, uint64_t address)
{
	uint64_t missing = address - reader->next_address;
	struct bytes *bytes = &reader->bytes;
	uint8_t *copy;

	if (!reader->row_bytes || missing % reader->row_bytes ||
	    missing > MAX_REPEATED_BYTES - reader->repeated_bytes)
		return false;
	reader->repeated_bytes += missing;
	for (; missing; missing -= reader->row_bytes) {
		copy = vec_extend(bytes, reader->row_bytes);
		memcpy(copy, copy - reader->row_bytes, reader->row_bytes);
	}
	reader->next_address = address;
	return true;
}

static bool is_garbled(const struct reader *reader, const struct row *row)
{
	if (row->has_junk || (!reader->width && row->digits % 2))
		return true;
	/* xxd prints what is left of the last number, and no more. */
	return reader->width && reader->padded && reader->byte_order <= 0 &&
	       (!row->even || row->digits != 2 * reader->width);
}

static int take_row(struct reader *reader, const struct row *row)
{
	size_t before = reader->bytes.count;

	if (is_garbled(reader, row))
		return fail("%s:%zu: this row of the dump is garbled",
			    reader->path, reader->number);
	if (reader->addresses_count && before &&
	    row->address != reader->next_address)
		return fail("%s:%zu: the row at %#" PRIx64
			    " should come here, so the dump has a gap or a garbled row",
			    reader->path, reader->number, reader->next_address);
	append_row(&reader->bytes, row, reader->width, reader->byte_order > 0);
	reader->row_bytes = reader->bytes.count - before;
	reader->next_address = row->address + reader->row_bytes;
	return 0;
}

static int read_rows(struct reader *reader)
{
	bool starred = false;
	size_t odd_line = 0;
	struct row row;

	for (rewind_text(reader); next_line(reader);) {
		row = read_row(reader->line);
		/* After the last row comes the address of the end, alone. */
		if (starred && row.count) {
			read_address(&row, reader->line);
			if (!repeat_up_to(reader, row.address))
				return fail("%s:%zu: the \"*\" before this stands for no whole number of rows, or for over %d MiB",
					    reader->path, reader->number,
					    MAX_REPEATED_BYTES >> 20);
			starred = false;
		}
		if (!is_of_dump(reader, &row)) {
			if (reader->bytes.count && row.count > 1 &&
			    !row.has_junk)
				odd_line = odd_line ?: reader->number;
		} else if (odd_line) {
			return fail("%s:%zu: this row is unlike the others of the dump",
				    reader->path, odd_line);
		} else if (take_row(reader, &row)) {
			return -1;
		}
		starred |= reader->bytes.count && reader->has_label &&
			   !strcmp(trim(reader->line), "*");
	}
	return 0;
}

/* As a file, since the readers let go of a mapping's pages as they pass them. */
static int map_bytes(const struct bytes *bytes, struct mapped *dump)
{
	int ret, fd = track_fd(memfd_create("dump", MFD_CLOEXEC));

	if (fd < 0)
		return -errno;
	*dump = (struct mapped){};
	ret = write(fd, bytes->items, bytes->count) == (ssize_t)bytes->count ?
		      map_descriptor(fd, dump) :
		      -ENOMEM;
	release_fd(fd);
	return ret;
}

int text_dump_map(const char *path, const struct mapped *text,
		  struct mapped *dump)
{
	struct reader *reader;
	int ret = 0;

	if (!is_text(text))
		return 0;
	reader = allocate(struct reader);
	reader->path = path;
	reader->text = text;
	if (find_shape(reader))
		ret = read_rows(reader) ?: 1;
	if (ret > 0 && map_bytes(&reader->bytes, dump))
		ret = fail("%s: there is no room in memory for its bytes", path);
	release(reader->bytes.items);
	release(reader);
	return ret;
}
