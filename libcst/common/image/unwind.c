// SPDX-License-Identifier: MIT
/*
 * .eh_frame_hdr, .eh_frame and .gcc_except_table, as the Linux Standard Base and the
 * Itanium C++ ABI have them; and the index of Arm's 32-bit exception-handling ABI. A
 * capture holds their bytes and no ELF file, so libdw cannot read them.
 */
#include <dwarf.h>

#include "unwind.h"

#define ENCODING_FORM 0x0f
#define ENCODING_BASE 0x70
/* What every linker writes: version 1, and a table of 32-bit offsets from the header. */
#define INDEX_VERSION  1
#define INDEX_ENCODING (DW_EH_PE_datarel | DW_EH_PE_sdata4)
#define ENTRY_BYTES    8

struct cursor {
	const struct image *image;
	uint64_t address;
	/* It has left the tables, or met what it does not know. */
	bool failed;
};

struct index {
	uint64_t table;
	uint64_t count;
};

/* A frame description entry. @lsda is 0 for a function that catches nothing. */
struct fde {
	uint64_t address;
	uint64_t bytes;
	uint64_t lsda;
};

static uint64_t take(struct cursor *cursor, size_t bytes)
{
	const struct segment *tables = &cursor->image->unwind.tables;
	uint64_t offset, value = 0;

	if (!tables->code.count)
		tables = image_segment_at(cursor->image, cursor->address);
	offset = tables ? cursor->address - tables->address : 0;
	cursor->address += bytes;
	if (tables && offset < tables->code.count &&
	    bytes <= tables->code.count - offset)
		memcpy(&value, tables->code.items + offset, bytes);
	else
		cursor->failed = true;
	return value;
}

static uint64_t take_leb(struct cursor *cursor)
{
	unsigned int shift = 0;
	uint64_t byte, value = 0;

	do {
		byte = take(cursor, 1);
		value |= (byte & 0x7f) << shift;
		shift += 7;
	} while ((byte & 0x80) && shift < 64);
	return value;
}

static uint64_t take_encoded(struct cursor *cursor, unsigned int encoding)
{
	uint64_t value, place = cursor->address;

	switch (encoding & ENCODING_FORM) {
	case DW_EH_PE_uleb128:
		value = take_leb(cursor);
		break;
	case DW_EH_PE_udata4:
		value = take(cursor, 4);
		break;
	case DW_EH_PE_sdata4:
		value = (int32_t)take(cursor, 4);
		break;
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		value = take(cursor, 8);
		break;
	default:
		cursor->failed = true;
		return 0;
	}
	return value && (encoding & ENCODING_BASE) == DW_EH_PE_pcrel ?
		       value + place :
		       value;
}

static struct index read_index(const struct image *image)
{
	struct cursor cursor = { image, image->unwind.index };
	unsigned int version = take(&cursor, 1), pointer = take(&cursor, 1);
	unsigned int count = take(&cursor, 1), table = take(&cursor, 1);
	struct index index;

	take_encoded(&cursor, pointer);
	index.count = take_encoded(&cursor, count);
	index.table = cursor.address;
	index.count = MIN(index.count, image->unwind.index_bytes / ENTRY_BYTES);
	if (cursor.failed || version != INDEX_VERSION || table != INDEX_ENCODING)
		index.count = 0;
	return index;
}

/* @field is 0 for the function's address, and 1 for its description's. */
static uint64_t index_entry(const struct image *image, const struct index *index,
			    uint64_t number, unsigned int field)
{
	struct cursor cursor = { image, index->table + number * ENTRY_BYTES +
						field * sizeof(int32_t) };

	return image->unwind.index + take_encoded(&cursor, DW_EH_PE_sdata4);
}

/* Of a common information entry: how its functions give their addresses and their LSDA. */
static bool read_encodings(struct cursor cursor, unsigned int *addresses,
			   unsigned int *lsda)
{
	char letters[8] = "";
	size_t i = 0;

	cursor.address += 2 * sizeof(uint32_t) + 1;
	while (i + 1 < sizeof(letters) && (letters[i] = (char)take(&cursor, 1)))
		i++;
	/* The alignments of code and data, the return register, and the length of the rest. */
	for (i = 0; i < 4; i++)
		take_leb(&cursor);
	*addresses = DW_EH_PE_absptr;
	*lsda = DW_EH_PE_omit;
	for (i = 1; i < sizeof(letters); i++) {
		if (letters[i] == 'P')
			take_encoded(&cursor, take(&cursor, 1));
		else if (letters[i] == 'L')
			*lsda = take(&cursor, 1);
		else if (letters[i] == 'R')
			*addresses = take(&cursor, 1);
	}
	return *letters == 'z' && !cursor.failed;
}

static bool read_fde(const struct image *image, uint64_t address,
		     struct fde *fde)
{
	struct cursor cursor = { image, address + sizeof(uint32_t) };
	uint64_t cie = cursor.address;
	unsigned int addresses, lsda;

	cie -= take(&cursor, sizeof(uint32_t));
	if (!read_encodings((struct cursor){ image, cie }, &addresses, &lsda))
		return false;
	fde->address = take_encoded(&cursor, addresses);
	fde->bytes = take_encoded(&cursor, addresses & ENCODING_FORM);
	take_leb(&cursor);
	fde->lsda = lsda == DW_EH_PE_omit ? 0 : take_encoded(&cursor, lsda);
	return !cursor.failed;
}

/* Each entry begins with the offset of its function, in 31 bits. */
static void visit_exidx(const struct image *image, unwind_fn *fn, void *context)
{
	struct cursor cursor = { image, image->unwind.index };
	uint64_t place, left = image->unwind.index_bytes / ENTRY_BYTES;
	uint32_t offset;

	for (; left; left--) {
		place = cursor.address;
		offset = take(&cursor, ENTRY_BYTES);
		if (cursor.failed)
			return;
		offset |= offset << 1 & 1U << 31;
		fn((uint32_t)(place + offset) & ~1U, 0, context);
	}
}

void unwind_visit_functions(const struct image *image, unwind_fn *fn,
			    void *context)
{
	struct index index;
	struct fde fde;
	uint64_t i;

	if (image->aarch32) {
		visit_exidx(image, fn, context);
		return;
	}
	index = read_index(image);
	for (i = 0; i < index.count &&
		    read_fde(image, index_entry(image, &index, i, 1), &fde);
	     i++)
		if (fde.bytes)
			fn(fde.address, fde.bytes, context);
}

static uint64_t search_call_sites(const struct image *image,
				  const struct fde *fde, uint64_t address)
{
	struct cursor cursor = { image, fde->lsda };
	uint64_t end, start, bytes, pad, base = fde->address;
	unsigned int encoding = take(&cursor, 1);

	if (encoding != DW_EH_PE_omit)
		base = take_encoded(&cursor, encoding);
	/* Where the types are. */
	if (take(&cursor, 1) != DW_EH_PE_omit)
		take_leb(&cursor);
	encoding = take(&cursor, 1);
	end = take_leb(&cursor);
	for (end += cursor.address; cursor.address < end && !cursor.failed;) {
		start = fde->address + take_encoded(&cursor, encoding);
		bytes = take_encoded(&cursor, encoding);
		pad = take_encoded(&cursor, encoding);
		take_leb(&cursor);
		if (address - start < bytes)
			return pad ? base + pad : 0;
	}
	return 0;
}

uint64_t unwind_landing_pad(const struct image *image, uint64_t address)
{
	struct index index = image->aarch32 ? (struct index){} :
					      read_index(image);
	uint64_t middle, low = 0, high = index.count;
	struct fde fde;

	while (low < high) {
		middle = low + (high - low) / 2;
		if (index_entry(image, &index, middle, 0) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low ||
	    !read_fde(image, index_entry(image, &index, low - 1, 1), &fde) ||
	    !fde.lsda)
		return 0;
	return search_call_sites(image, &fde, address);
}
