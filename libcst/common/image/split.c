// SPDX-License-Identifier: MIT
/* Finding the functions of code that has no symbols, by its unwind tables and its calls. */
#include "insn.h"
#include "space.h"
#include "unwind.h"

#define A64_BL_MASK   0xfc000000
#define A64_BL_BITS   0x94000000
#define T32_BL_MASK   0xc000f800
#define T32_BL_BITS   0xc000f000
#define T32_PUSH      0xb400
#define T32_PUSH_WIDE 0xe92d
#define NR_RECENT     1021

static void add_nameless(struct image *image, uint64_t address, uint64_t bytes)
{
	/* Inside the brackets of the image's own stand-in. */
	char *name = format("%.*s+0x%" PRIx64 "]",
			    (int)strlen(image->unnamed.name) - 1,
			    image->unnamed.name, address);

	image_add_symbol(image, name, address, bytes, 0);
	vec_last(&image->symbols)->nameless = true;
	release(name);
}

struct splitter {
	const struct image *image;
	DECLARE_VEC(struct span) found;
	/* Most calls go to a few functions. These targets have been looked at. */
	uint64_t recent[NR_RECENT];
};

static void take_function(uint64_t address, uint64_t bytes, void *context)
{
	struct splitter *splitter = context;
	const struct image *image = splitter->image;
	const struct segment *segment = image_segment_at(image, address);
	uint64_t most;

	if (!segment || address < image->text_start ||
	    address >= image->text_end || image_symbol_at(image, address)->bytes)
		return;
	most = image->text_end - address;
	*vec_push(&splitter->found) =
		(struct span){ address, address + MIN(bytes ?: most, most) - 1 };
}

static void take_target(struct splitter *splitter, uint64_t address)
{
	uint64_t *recent = &splitter->recent[address % NR_RECENT];

	if (*recent != address || !address)
		take_function(address, 0, splitter);
	*recent = address;
}

static int compare_spans(const void *a, const void *b)
{
	return COMPARE(((const struct span *)a)->first,
		       ((const struct span *)b)->first);
}

static void add_found(struct image *image, struct splitter *splitter)
{
	vec_sort(&splitter->found, compare_spans);
	vec_for_each(span, &splitter->found)
		if (span == splitter->found.items ||
		    span->first != span[-1].first)
			add_nameless(image, span->first,
				     span->last - span->first + 1);
	splitter->found.count = 0;
	image_finish(image);
}

/* T32 code has data in it, so a BL is believed only if it leads to a PUSH. */
static bool t32_call_at(const struct image *image, uint64_t address,
			uint64_t *target)
{
	uint16_t first;

	if ((image_word(image, address) & T32_BL_MASK) != T32_BL_BITS)
		return false;
	*target = walk_next(&(struct walk){ image, address, true }).value;
	first = image_word(image, *target);
	return (first & 0xfe00) == T32_PUSH || first == T32_PUSH_WIDE;
}

static void take_t32_calls(struct splitter *splitter, uint64_t address,
			   uint64_t end)
{
	uint64_t target;

	for (; end - address >= 2; address += 2)
		if (t32_call_at(splitter->image, address, &target))
			take_target(splitter, target);
}

static void take_a64_calls(struct splitter *splitter, const uint8_t *code,
			   uint64_t address, uint64_t end)
{
	uint32_t word;

	for (; end - address >= A64_BYTES;
	     address += A64_BYTES, code += A64_BYTES) {
		memcpy(&word, code, sizeof(word));
		if ((word & A64_BL_MASK) == A64_BL_BITS)
			take_target(splitter, a64_decode(word, address).value);
	}
}

static void take_call_targets(struct splitter *splitter)
{
	const struct image *image = splitter->image;
	uint64_t address, end;

	vec_for_each(segment, &image->segments) {
		address = MAX(segment->address, image->text_start);
		end = MIN(segment->address + segment->code.count,
			  image->text_end);
		if (address >= end)
			continue;
		if (image->aarch32)
			take_t32_calls(splitter, address, end);
		else
			take_a64_calls(splitter,
				       segment->code.items +
					       (address - segment->address),
				       address, end);
	}
}

/* Whether there is more between its functions than what aligns them. */
static bool has_unclaimed_code(const struct image *image)
{
	const uint64_t most_padding = 64;
	uint64_t end = image->text_start;

	vec_for_each(symbol, &image->symbols) {
		if (symbol->address > end + most_padding)
			return true;
		end = symbol->address + symbol->bytes;
	}
	return image->text_end > end + most_padding;
}

/*
 * A table with sizes comes first, so that a call into the middle of a function does not
 * split it. Arm's 32-bit index has one entry for neighbours that unwind alike.
 */
void image_split(struct image *image)
{
	struct splitter splitter = { image };

	if (!image->text_end)
		return;
	unwind_visit_functions(image, take_function, &splitter);
	if (!image->aarch32)
		add_found(image, &splitter);
	if (has_unclaimed_code(image))
		take_call_targets(&splitter);
	add_found(image, &splitter);
	release(splitter.found.items);
}
