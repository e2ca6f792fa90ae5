// SPDX-License-Identifier: MIT
/* The code and the functions of an ELF file. */
#include <fnmatch.h>
#include <gelf.h>
#include <stdio.h>

#include "insn.h"
#include "image.h"

DEFINE_DROP(elf_end)

#define MAX_BUILD_ID_BYTES 64

/* A slot of the GOT, and the function that the loader puts there. */
struct import {
	uint64_t slot;
	const char *name;
};

struct reader {
	Elf *elf;
	struct image *image;
	DECLARE_VEC(struct import) imports;
	/* The sections of the unwind tables, from the first to the last. */
	GElf_Shdr tables;
};

static void read_notes(struct reader *reader, Elf_Data *data)
{
	char hex[2 * MAX_BUILD_ID_BYTES + 1] = "";
	size_t i, name, desc, next = 0;
	const uint8_t *bytes;
	GElf_Nhdr entry;

	while (data && (next = gelf_getnote(data, next, &entry, &name, &desc))) {
		bytes = data->d_buf;
		if (entry.n_type != NT_GNU_BUILD_ID || entry.n_namesz != 4 ||
		    memcmp(bytes + name, "GNU", 4) != 0)
			continue;
		for (i = 0; i < entry.n_descsz && i < MAX_BUILD_ID_BYTES; i++)
			snprintf(hex + 2 * i, 3, "%02x", bytes[desc + i]);
		release(reader->image->build_id);
		reader->image->build_id = copy_text(hex);
	}
}

static void read_build_id(struct reader *reader, const GElf_Phdr *header)
{
	read_notes(reader,
		   elf_getdata_rawchunk(reader->elf, (int64_t)header->p_offset,
					header->p_filesz,
					header->p_align == 8 ? ELF_T_NHDR8 :
							       ELF_T_NHDR));
}

/* A kernel module has no segments. */
static void read_note_sections(struct reader *reader)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while (!*reader->image->build_id &&
	       (section = elf_nextscn(reader->elf, section)) &&
	       gelf_getshdr(section, &header))
		if (header.sh_type == SHT_NOTE)
			read_notes(reader, elf_getdata(section, NULL));
}

static void read_segments(struct reader *reader, const struct mapped *file)
{
	GElf_Phdr header;
	int i;

	for (i = 0; gelf_getphdr(reader->elf, i, &header); i++) {
		if (header.p_offset > file->bytes ||
		    header.p_filesz > file->bytes - header.p_offset)
			continue;
		if (header.p_type == PT_NOTE)
			read_build_id(reader, &header);
		if (header.p_type ==
		    (reader->image->aarch32 ? PT_ARM_EXIDX : PT_GNU_EH_FRAME))
			reader->image->unwind =
				(struct unwind_tables){ header.p_vaddr,
							header.p_filesz };
		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			image_add_code(reader->image, header.p_vaddr,
				       header.p_offset,
				       file->data + header.p_offset,
				       header.p_filesz);
	}
}

/*
 * The most that a function can span, or 0 if the symbol is none. Assembly often
 * leaves its entry points without a size or a type.
 */
static uint64_t function_bytes(Elf *elf, const GElf_Sym *symbol)
{
	bool global = GELF_ST_BIND(symbol->st_info) != STB_LOCAL;
	int type = GELF_ST_TYPE(symbol->st_info);
	GElf_Shdr header;

	if ((type != STT_FUNC && type != STT_GNU_IFUNC &&
	     (type != STT_NOTYPE || !global)) ||
	    !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) ||
	    !(header.sh_flags & SHF_EXECINSTR) ||
	    symbol->st_value - header.sh_addr >= header.sh_size)
		return 0;
	return symbol->st_size ?:
		       header.sh_addr + header.sh_size - symbol->st_value;
}

static void read_symbols(struct reader *reader, Elf_Scn *section,
			 const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	const char *name;
	struct symbol *added;
	GElf_Sym symbol;
	uint64_t bytes;
	bool thumb;
	int i;

	for (i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		name = elf_strptr(reader->elf, header->sh_link, symbol.st_name);
		thumb = reader->image->aarch32 && (symbol.st_value & 1);
		symbol.st_value -= thumb;
		bytes = function_bytes(reader->elf, &symbol);
		if (!name || !*name || !bytes)
			continue;
		image_add_symbol(reader->image, name, symbol.st_value, bytes,
				 GELF_ST_BIND(symbol.st_info) != STB_GLOBAL);
		added = vec_last(&reader->image->symbols);
		added->thumb = thumb;
		added->indirect = GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC;
	}
}

/* Only the members that the two forms share are filled in. */
static bool read_relocation(Elf_Data *data, int index, GElf_Rela *rela)
{
	GElf_Rel rel;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, rela);
	if (!gelf_getrel(data, index, &rel))
		return false;
	*rela = (GElf_Rela){ rel.r_offset, rel.r_info };
	return true;
}

static void read_imports(struct reader *reader, Elf_Scn *section,
			 const GElf_Shdr *header)
{
	Elf_Scn *table = elf_getscn(reader->elf, header->sh_link);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Shdr table_header;
	const char *name;
	GElf_Sym symbol;
	GElf_Rela rela;
	int i;

	if (!gelf_getshdr(table, &table_header))
		return;
	for (i = 0; data && read_relocation(data, i, &rela); i++) {
		if (GELF_R_TYPE(rela.r_info) != (reader->image->aarch32 ?
							 R_ARM_JUMP_SLOT :
							 R_AARCH64_JUMP_SLOT) ||
		    !gelf_getsym(elf_getdata(table, NULL),
				 (int)GELF_R_SYM(rela.r_info), &symbol))
			continue;
		name = elf_strptr(reader->elf, table_header.sh_link,
				  symbol.st_name);
		if (name)
			*vec_push(&reader->imports) =
				(struct import){ rela.r_offset, name };
	}
}

static int compare_imports(const void *a, const void *b)
{
	const struct import *left = a, *right = b;

	return COMPARE(left->slot, right->slot);
}

static void name_stub(struct reader *reader, uint64_t start, uint64_t end,
		      uint64_t slot)
{
	struct import key = { .slot = slot };
	const struct import *import = NULL;
	char *name;

	if (reader->imports.count)
		import = bsearch(&key, reader->imports.items,
				 reader->imports.count, sizeof(key),
				 compare_imports);
	/* The first of a PLT, and those of indirect functions, have no name. */
	name = format("%s@plt", import ? import->name : "");
	image_add_symbol(reader->image, name, start, end - start, 0);
	release(name);
}

/* The size of a stub varies, but each loads its slot and ends in a branch. */
static void name_stubs(struct reader *reader, const GElf_Shdr *plt)
{
	uint64_t address, start = plt->sh_addr, slot = 0;
	bool is_first = true;
	struct insn insn, before = {};

	for (address = plt->sh_addr; address - plt->sh_addr < plt->sh_size &&
				     image_segment_at(reader->image, address);
	     address += A64_BYTES, before = insn) {
		insn = a64_at(reader->image, address);
		if (insn.type == INSN_ADRP && !is_first)
			start = address -
				(before.type == INSN_BTI ? A64_BYTES : 0);
		if (insn.type == INSN_LOAD && before.type == INSN_ADRP)
			slot = before.value + insn.value;
		if (insn.type == INSN_INDIRECT)
			name_stub(reader, start, address + A64_BYTES, slot);
		is_first &= insn.type != INSN_INDIRECT;
	}
}

static void name_a32_stubs(struct reader *reader, const GElf_Shdr *plt)
{
	/* For callers in T32 that cannot switch by themselves: BX PC; NOP. */
	const uint32_t thumb_entry = 0x4778;
	uint64_t address, slot;
	unsigned int bytes;
	bool prefixed;

	/* The first leads to the loader, and ends at the next. */
	if (plt->sh_size && !a32_stub(reader->image, plt->sh_addr, &slot))
		name_stub(reader, plt->sh_addr, plt->sh_addr + plt->sh_size, 0);
	for (address = plt->sh_addr; address - plt->sh_addr < plt->sh_size &&
				     image_segment_at(reader->image, address);
	     address += bytes ?: 4) {
		bytes = a32_stub(reader->image, address, &slot);
		prefixed = (uint16_t)image_word(reader->image, address - 4) ==
			   thumb_entry;
		if (bytes && prefixed)
			name_stub(reader, address - 4, address, slot);
		if (bytes)
			name_stub(reader, address, address + bytes, slot);
	}
}

static void add_text(struct image *image, const GElf_Shdr *section)
{
	if (!image->text_end || section->sh_addr < image->text_start)
		image->text_start = section->sh_addr;
	if (section->sh_addr + section->sh_size > image->text_end)
		image->text_end = section->sh_addr + section->sh_size;
}

static void add_table(struct reader *reader, const GElf_Shdr *section)
{
	GElf_Shdr *all = &reader->tables;
	uint64_t end = MAX(all->sh_addr + all->sh_size,
			   section->sh_addr + section->sh_size);

	if (!all->sh_size || section->sh_addr < all->sh_addr)
		*all = *section;
	all->sh_size = end - all->sh_addr;
}

/* Some linkers put the unwind tables into a segment of their own, not beside the code. */
static void read_tables(struct reader *reader, const struct mapped *file)
{
	struct unwind_tables *unwind = &reader->image->unwind;
	const GElf_Shdr *all = &reader->tables;

	if (!unwind->index_bytes ||
	    image_segment_at(reader->image, unwind->index) ||
	    all->sh_offset > file->bytes ||
	    all->sh_size > file->bytes - all->sh_offset)
		return;
	unwind->tables.address = all->sh_addr;
	bytes_append(&unwind->tables.code, file->data + all->sh_offset,
		     all->sh_size);
}

static void read_sections(struct reader *reader, bool arm)
{
	GElf_Shdr header, plt = {};
	Elf_Scn *section = NULL;
	const char *name;
	size_t names = 0;

	elf_getshdrstrndx(reader->elf, &names);
	while ((section = elf_nextscn(reader->elf, section)) &&
	       gelf_getshdr(section, &header)) {
		name = elf_strptr(reader->elf, names, header.sh_name);
		if (header.sh_flags & SHF_EXECINSTR)
			add_text(reader->image, &header);
		if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
			read_symbols(reader, section, &header);
		else if (arm && (header.sh_type == SHT_RELA ||
				 header.sh_type == SHT_REL))
			read_imports(reader, section, &header);
		else if (name && !strcmp(name, ".plt"))
			plt = header;
		else if (name &&
			 !fnmatch(".@(eh_frame*|gcc_except_table|ARM.exidx)",
				  name, FNM_EXTMATCH))
			add_table(reader, &header);
		reader->image->has_lines |= name && strstr(name, "debug_line");
	}
	vec_sort(&reader->imports, compare_imports);
	if (reader->image->aarch32)
		name_a32_stubs(reader, &plt);
	else if (arm)
		name_stubs(reader, &plt);
}

static Elf *open_elf(const struct mapped *file)
{
	elf_version(EV_CURRENT);
	return track(elf_memory((char *)file->data, file->bytes), drop_elf_end);
}

struct image *image_from_elf(const char *path, const struct mapped *file)
{
	struct reader reader = {};
	GElf_Ehdr header;

	reader.elf = open_elf(file);
	if (gelf_getehdr(reader.elf, &header)) {
		reader.image = image_new(path, "");
		reader.image->aarch32 = header.e_machine == EM_ARM;
		read_segments(&reader, file);
		read_note_sections(&reader);
		read_sections(&reader, header.e_machine == EM_AARCH64 ||
					       reader.image->aarch32);
		read_tables(&reader, file);
	}
	release(reader.imports.items);
	release_by(elf_end, reader.elf);
	return reader.image;
}

char *elf_build_id(const struct mapped *file)
{
	struct reader reader = { open_elf(file), image_new("", "") };
	char *build_id = NULL;
	GElf_Phdr header;
	int i;

	for (i = 0; gelf_getphdr(reader.elf, i, &header); i++)
		if (header.p_type == PT_NOTE)
			read_build_id(&reader, &header);
	read_note_sections(&reader);
	if (elf_kind(reader.elf) == ELF_K_ELF)
		build_id = copy_text(reader.image->build_id);
	image_free(reader.image);
	release_by(elf_end, reader.elf);
	return build_id;
}

/* Relocations and exported symbols hold addresses too, and are included. */
void elf_visit_pointers(const struct mapped *file,
			void (*fn)(uint64_t word, void *context), void *context)
{
	Elf *elf = open_elf(file);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	Elf_Data *data;
	uint64_t word;
	size_t at;

	while ((section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &header)) {
		if ((header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != SHF_ALLOC)
			continue;
		data = elf_rawdata(section, NULL);
		for (at = 0; data && data->d_buf && at + 8 <= data->d_size;
		     at += 8) {
			memcpy(&word, (uint8_t *)data->d_buf + at, 8);
			fn(word, context);
		}
	}
	release_by(elf_end, elf);
}

/* A relocation without an addend leaves that in the word. */
static uint64_t relocated(Elf *elf, Elf_Scn *section, const GElf_Shdr *header,
			  uint64_t address)
{
	Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol = {};
	GElf_Rela rela;
	int i;

	for (i = 0; data && read_relocation(data, i, &rela); i++) {
		if (rela.r_offset != address)
			continue;
		gelf_getsym(symbols, (int)GELF_R_SYM(rela.r_info), &symbol);
		return symbol.st_value + rela.r_addend;
	}
	return 0;
}

uint64_t elf_pointer_at(const struct mapped *file, uint64_t address)
{
	Elf *elf = open_elf(file);
	size_t bytes = gelf_getclass(elf) == ELFCLASS32 ? 4 : 8;
	uint64_t word = 0, target = 0;
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	Elf_Data *data;

	while (!target && (section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &header)) {
		if (header.sh_type == SHT_RELA || header.sh_type == SHT_REL)
			target = relocated(elf, section, &header, address);
		if (!(header.sh_flags & SHF_ALLOC) ||
		    address - header.sh_addr >= header.sh_size)
			continue;
		data = elf_rawdata(section, NULL);
		if (data && data->d_buf &&
		    address - header.sh_addr + bytes <= data->d_size)
			memcpy(&word,
			       (uint8_t *)data->d_buf +
				       (address - header.sh_addr),
			       bytes);
	}
	release_by(elf_end, elf);
	return target ?: word;
}

/* The section has the name, padding to four bytes, and the CRC. */
char *elf_debug_link(const struct mapped *file, uint32_t *crc)
{
	Elf *elf = open_elf(file);
	Elf_Scn *section = NULL;
	char *link = NULL;
	const char *name;
	GElf_Shdr header;
	size_t names = 0;
	Elf_Data *data;

	elf_getshdrstrndx(elf, &names);
	while (!link && (section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &header)) {
		name = elf_strptr(elf, names, header.sh_name);
		if (!name || strcmp(name, ".gnu_debuglink") != 0)
			continue;
		data = elf_getdata(section, NULL);
		if (!data || !data->d_buf || data->d_size <= sizeof(*crc))
			break;
		link = owned(strndup(data->d_buf, data->d_size - sizeof(*crc)));
		memcpy(crc, (char *)data->d_buf + data->d_size - sizeof(*crc),
		       sizeof(*crc));
	}
	release_by(elf_end, elf);
	return link;
}
