// SPDX-License-Identifier: MIT
#include "image.h"

/* From the C++ ABI, whose library OpenCSD brings in. */
char *cxa_demangle(const char *name, char *buffer, size_t *length,
		   int *status) __asm__("__cxa_demangle");

char *demangle(const char *name)
{
	return track(cxa_demangle(name, NULL, NULL, NULL), free);
}

struct image *image_new(const char *path, const char *build_id)
{
	struct image *image = allocate(struct image);

	image->path = copy_text(path);
	image->build_id = copy_text(build_id);
	image->unnamed.image = image;
	image->unnamed.name =
		format(*path == '[' ? "%s" : "[%s]", basename(image->path));
	return image;
}

static void segment_release(struct segment *segment)
{
	if (segment->code.room)
		release(segment->code.items);
}

void image_free(struct image *image)
{
	if (!image)
		return;
	vec_for_each(segment, &image->segments)
		segment_release(segment);
	vec_for_each(symbol, &image->symbols) {
		release(symbol->name);
		release(symbol->label);
	}
	vec_for_each(module, &image->modules)
		release(module->name);
	release(image->modules.items);
	release(image->marks.items);
	segment_release(&image->unwind.tables);
	release(image->storage);
	if (image->debug)
		image->free_debug(image->debug);
	release(image->fault);
	release(image->segments.items);
	release(image->symbols.items);
	release(image->unnamed.name);
	release(image->build_id);
	release(image->path);
	release(image);
}

void image_add_code(struct image *image, uint64_t address, uint64_t offset,
		    const void *code, size_t bytes)
{
	struct segment *segment = vec_push(&image->segments);

	segment->address = address;
	segment->offset = offset;
	bytes_append(&segment->code, code, bytes);
}

void image_borrow_code(struct image *image, uint64_t address, uint64_t offset,
		       const void *code, size_t bytes)
{
	*vec_push(&image->segments) =
		(struct segment){ address, offset, { (uint8_t *)code, bytes } };
}

void image_add_symbol(struct image *image, const char *name, uint64_t address,
		      uint64_t bytes, int rank)
{
	*vec_push(&image->symbols) = (struct symbol){
		.address = address,
		.bytes = bytes,
		.name = copy_text(name),
		.image = image,
		.rank = rank,
	};
}

void image_add_mark(struct image *image, enum mark_type type, uint64_t address,
		    uint64_t bytes)
{
	*vec_push(&image->marks) = (struct mark){ address, bytes, type };
}

/* Of aliases, the name that a programmer would write: write, not __write. */
static int compare_symbols(const void *a, const void *b)
{
	const struct symbol *left = a, *right = b;

	if (left->address != right->address)
		return COMPARE(left->address, right->address);
	return COMPARE(right->asked, left->asked) ?:
		       COMPARE(strspn(left->name, "_"), strspn(right->name, "_")) ?:
		       COMPARE(left->rank, right->rank)			?:
		       COMPARE(strlen(left->name), strlen(right->name)) ?:
		       strcmp(left->name, right->name);
}

void image_finish(struct image *image)
{
	struct symbol *last = NULL;
	size_t count = 0;

	vec_sort(&image->symbols, compare_symbols);
	vec_for_each(symbol, &image->symbols) {
		if (last && last->address == symbol->address) {
			if (last->bytes > symbol->bytes)
				last->bytes = symbol->bytes;
			release(symbol->name);
			continue;
		}
		if (last && last->bytes > symbol->address - last->address)
			last->bytes = symbol->address - last->address;
		last = &image->symbols.items[count++];
		*last = *symbol;
	}
	image->symbols.count = count;
}

const struct segment *image_segment_at(const struct image *image,
				       uint64_t address)
{
	vec_for_each(segment, &image->segments)
		if (address - segment->address < segment->code.count)
			return segment;
	return NULL;
}

const struct segment *image_segment_at_offset(const struct image *image,
					      uint64_t offset)
{
	vec_for_each(segment, &image->segments)
		if (offset - segment->offset < segment->code.count)
			return segment;
	return NULL;
}

const char *symbol_label(const struct symbol *symbol)
{
	const char *suffix = strchrnul(symbol->name, '@');
	char *mangled, *plain;

	if (symbol->label || strncmp(symbol->name, "_Z", 2) != 0)
		return symbol->label ?: symbol->name;
	mangled = owned(strndup(symbol->name, suffix - symbol->name));
	plain = demangle(mangled);
	((struct symbol *)symbol)->label =
		format("%s%s", plain ?: mangled, suffix);
	release(mangled);
	release(plain);
	return symbol->label;
}

uint32_t image_word(const struct image *image, uint64_t address)
{
	const struct segment *segment = image_segment_at(image, address);
	uint64_t offset = segment ? address - segment->address : 0;
	uint32_t word = 0;

	if (segment)
		memcpy(&word, segment->code.items + offset,
		       MIN(segment->code.count - offset, sizeof(word)));
	return word;
}

const struct symbol *image_symbol_at(const struct image *image, uint64_t address)
{
	const struct symbol *symbols = image->symbols.items;
	size_t i =
		vec_search(symbol, &image->symbols, symbol->address <= address);

	if (i && address - symbols[i - 1].address < symbols[i - 1].bytes)
		return &symbols[i - 1];
	return &image->unnamed;
}
