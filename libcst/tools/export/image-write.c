// SPDX-License-Identifier: MIT
/* An image as an ELF file: the headers, its segments, and then its symbols. */
#include <elf.h>

#include "image.h"
#include "output.h"
#include "image-write.h"

#define PAGE_BYTES 0x1000

/* One section for each segment follows these. */
enum {
	SECTION_NAMES = 1,
	SECTION_SYMBOLS,
	FIRST_CODE_SECTION,
};

static const char fixed_names[] = "\0.strtab\0.symtab\0.text";

static uint64_t header_bytes(const struct image *image)
{
	return sizeof(Elf64_Ehdr) + image->segments.count * sizeof(Elf64_Phdr) +
	       (FIRST_CODE_SECTION + image->segments.count) * sizeof(Elf64_Shdr);
}

/* Where a segment lies in the file; for the one past the last, where the symbols do. */
static uint64_t offset_of(const struct image *image, size_t index)
{
	uint64_t offset = header_bytes(image);
	size_t i;

	for (i = 0; i <= index; i++) {
		offset = roundup(offset, PAGE_BYTES);
		if (i < image->segments.count)
			offset += image->segments.items[i].address % PAGE_BYTES +
				  (i < index ?
					   image->segments.items[i].code.count :
					   0);
	}
	return offset;
}

uint64_t image_elf_offset(const struct image *image, uint64_t address)
{
	const struct segment *segment = image_segment_at(image, address);

	return offset_of(image, segment - image->segments.items) + address -
	       segment->address;
}

static void pack_symbols(const struct image *image, struct bytes *symbols,
			 struct bytes *names)
{
	const struct segment *segment;
	Elf64_Sym entry = {};

	bytes_append(names, fixed_names, sizeof(fixed_names));
	bytes_append(symbols, &entry, sizeof(entry));
	vec_for_each(symbol, &image->symbols) {
		segment = image_segment_at(image, symbol->address);
		if (!segment)
			continue;
		entry = (Elf64_Sym){ names->count,
				     ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
				     0,
				     FIRST_CODE_SECTION +
					     (segment - image->segments.items),
				     symbol->address,
				     symbol->bytes };
		bytes_append(symbols, &entry, sizeof(entry));
		bytes_append(names, symbol->name, strlen(symbol->name) + 1);
	}
}

static void pack_headers(const struct image *image, struct bytes *file,
			 size_t symbol_bytes, size_t name_bytes)
{
	size_t i, count = image->segments.count;
	uint64_t tables = offset_of(image, count);
	Elf64_Ehdr header = {
		{ ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
		  EV_CURRENT },
		.e_type = ET_DYN,
		.e_machine = EM_AARCH64,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof(header),
		.e_shoff = sizeof(header) + count * sizeof(Elf64_Phdr),
		.e_ehsize = sizeof(header),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = count,
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = FIRST_CODE_SECTION + count,
		.e_shstrndx = SECTION_NAMES,
	};
	Elf64_Shdr sections[FIRST_CODE_SECTION] = {
		[SECTION_NAMES] = { 1, SHT_STRTAB,
				    .sh_offset = tables + symbol_bytes,
				    .sh_size = name_bytes },
		[SECTION_SYMBOLS] = { sizeof("\0.strtab"), SHT_SYMTAB,
				      .sh_offset = tables,
				      .sh_size = symbol_bytes,
				      .sh_link = SECTION_NAMES, .sh_info = 1,
				      .sh_entsize = sizeof(Elf64_Sym) },
	};
	const struct segment *segments = image->segments.items;

	bytes_append(file, &header, sizeof(header));
	for (i = 0; i < count; i++) {
		Elf64_Phdr load = { PT_LOAD,
				    PF_R | PF_X,
				    offset_of(image, i),
				    segments[i].address,
				    segments[i].address,
				    segments[i].code.count,
				    segments[i].code.count,
				    PAGE_BYTES };

		bytes_append(file, &load, sizeof(load));
	}
	bytes_append(file, sections, sizeof(sections));
	for (i = 0; i < count; i++) {
		Elf64_Shdr text = {
			sizeof("\0.strtab\0.symtab"), SHT_PROGBITS,
			SHF_ALLOC | SHF_EXECINSTR,    segments[i].address,
			offset_of(image, i),	      segments[i].code.count
		};

		bytes_append(file, &text, sizeof(text));
	}
}

struct bytes image_to_elf(const struct image *image)
{
	struct bytes file = {}, symbols = {}, names = {};
	size_t i;

	pack_symbols(image, &symbols, &names);
	pack_headers(image, &file, symbols.count, names.count);
	for (i = 0; i <= image->segments.count; i++) {
		vec_extend(&file, offset_of(image, i) - file.count);
		if (i < image->segments.count)
			bytes_append(&file, image->segments.items[i].code.items,
				     image->segments.items[i].code.count);
	}
	bytes_append(&file, symbols.items, symbols.count);
	bytes_append(&file, names.items, names.count);
	free(symbols.items);
	free(names.items);
	return file;
}

int image_write_elf(const struct image *image, const char *path)
{
	struct output output;
	struct bytes file;

	if (output_open(&output, path))
		return -1;
	file = image_to_elf(image);
	fwrite(file.items, 1, file.count, output.file);
	free(file.items);
	return output_close(&output);
}
