// SPDX-License-Identifier: MIT
/*
 * A kernel module is an object file: its sections have no addresses, and its calls no targets.
 * This does as much of the loader's work as following branches needs.
 */
#include <gelf.h>

#include "insn.h"
#include "image.h"

DEFINE_DROP(elf_end)

#define NOT_PLACED    UINT64_MAX
#define MAX_ALIGNMENT 65536
#define BRANCH_REACH  (1LL << 27)

struct linker {
	Elf *elf;
	struct image *image;
	struct bytes text;
	/* By section: where in the text it lies. */
	DECLARE_VEC(uint64_t) places;
	uint64_t start;
	/* The kernel's symbols, in order of their names, and how far they have moved. */
	DECLARE_VEC(const struct symbol *) exports;
	uint64_t bias;
};

/*
 * Linux puts the sections of code one after the other, but for those of initialisation. It
 * chooses the size of the .plt as it loads, so what follows that has no known place.
 */
static void lay_out(struct linker *linker, size_t file_bytes)
{
	Elf_Scn *section = NULL;
	const char *name;
	GElf_Shdr header;
	size_t names = 0;
	Elf_Data *data;

	elf_getshdrstrndx(linker->elf, &names);
	*vec_push(&linker->places) = NOT_PLACED;
	while ((section = elf_nextscn(linker->elf, section)) &&
	       gelf_getshdr(section, &header)) {
		name = elf_strptr(linker->elf, names, header.sh_name) ?: "";
		data = elf_getdata(section, NULL);
		*vec_push(&linker->places) = NOT_PLACED;
		linker->image->has_lines |= !!strstr(name, "debug_line");
		if (!(header.sh_flags & SHF_EXECINSTR) ||
		    !strncmp(name, ".init", strlen(".init")))
			continue;
		if (!strcmp(name, ".plt") || !data ||
		    (data->d_size && !data->d_buf) ||
		    header.sh_addralign > MAX_ALIGNMENT ||
		    linker->text.count > file_bytes)
			break;
		vec_extend(&linker->text,
			   -linker->text.count % (header.sh_addralign ?: 1));
		*vec_last(&linker->places) = linker->text.count;
		bytes_append(&linker->text, data->d_buf, data->d_size);
	}
}

static uint64_t place_of(const struct linker *linker, size_t section)
{
	return section < linker->places.count ? linker->places.items[section] :
						NOT_PLACED;
}

static void add_symbols(struct linker *linker, Elf_Scn *section,
			const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	const char *name;
	GElf_Sym symbol;
	int i;

	for (i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		name = elf_strptr(linker->elf, header->sh_link, symbol.st_name);
		if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
		    symbol.st_size &&
		    place_of(linker, symbol.st_shndx) != NOT_PLACED)
			image_add_symbol(linker->image, name,
					 place_of(linker, symbol.st_shndx) +
						 symbol.st_value,
					 symbol.st_size,
					 GELF_ST_BIND(symbol.st_info) !=
						 STB_GLOBAL);
	}
}

static int compare_names(const void *a, const void *b)
{
	return strcmp((*(const struct symbol *const *)a)->name,
		      (*(const struct symbol *const *)b)->name);
}

/* From the start of the text, or NOT_PLACED. */
static uint64_t find_target(const struct linker *linker, const GElf_Sym *symbol,
			    const char *name)
{
	size_t i;

	if (symbol->st_shndx != SHN_UNDEF)
		return place_of(linker, symbol->st_shndx) == NOT_PLACED ?
			       NOT_PLACED :
			       place_of(linker, symbol->st_shndx) +
				       symbol->st_value;
	i = vec_search(export, &linker->exports,
		       strcmp((*export)->name, name) < 0);
	if (i == linker->exports.count ||
	    strcmp(linker->exports.items[i]->name, name) != 0)
		return NOT_PLACED;
	return linker->exports.items[i]->address + linker->bias - linker->start;
}

/*
 * A branch whose target is unknown, or so far that it goes through the .plt, is pointed at the
 * end of the text. Decoding then meets code with no image, and goes on at the next address.
 */
static void point_branch(struct linker *linker, uint64_t at, unsigned int type,
			 uint64_t target)
{
	unsigned int shift =
		type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26 ? 0 : 5;
	unsigned int bits = !shift ? 26 : type == R_AARCH64_CONDBR19 ? 19 : 14;
	uint32_t word, mask = ((1U << bits) - 1) << shift;
	uint64_t distance = target - at;

	if (target == NOT_PLACED || distance + BRANCH_REACH >= 2 * BRANCH_REACH)
		distance = roundup(linker->text.count, A64_BYTES) - at;
	memcpy(&word, linker->text.items + at, sizeof(word));
	word = (word & ~mask) |
	       ((uint32_t)(distance / A64_BYTES) << shift & mask);
	memcpy(linker->text.items + at, &word, sizeof(word));
}

static void relocate(struct linker *linker, Elf_Scn *section,
		     const GElf_Shdr *header)
{
	Elf_Scn *table = elf_getscn(linker->elf, header->sh_link);
	Elf_Data *data = elf_getdata(section, NULL);
	uint64_t at, target, type;
	GElf_Shdr symbols;
	GElf_Sym symbol;
	GElf_Rela rela;
	int i;

	if (place_of(linker, header->sh_info) == NOT_PLACED ||
	    !gelf_getshdr(table, &symbols))
		return;
	for (i = 0; data && gelf_getrela(data, i, &rela); i++) {
		type = GELF_R_TYPE(rela.r_info);
		at = place_of(linker, header->sh_info) + rela.r_offset;
		if ((type != R_AARCH64_CALL26 && type != R_AARCH64_JUMP26 &&
		     type != R_AARCH64_CONDBR19 && type != R_AARCH64_TSTBR14) ||
		    at >= linker->text.count ||
		    linker->text.count - at < A64_BYTES ||
		    !gelf_getsym(elf_getdata(table, NULL),
				 (int)GELF_R_SYM(rela.r_info), &symbol))
			continue;
		target = find_target(
			linker, &symbol,
			elf_strptr(linker->elf, symbols.sh_link, symbol.st_name) ?:
				"");
		point_branch(linker, at, type,
			     target == NOT_PLACED ? target :
						    target + rela.r_addend);
	}
}

static void link_module(struct linker *linker, const struct image *kernel)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	/* Only a global symbol can be exported. */
	if (kernel)
		vec_for_each(symbol, &kernel->symbols)
			if (!symbol->rank)
				*vec_push(&linker->exports) = symbol;
	vec_sort(&linker->exports, compare_names);
	while ((section = elf_nextscn(linker->elf, section)) &&
	       gelf_getshdr(section, &header)) {
		if (header.sh_type == SHT_SYMTAB)
			add_symbols(linker, section, &header);
		if (header.sh_type == SHT_RELA)
			relocate(linker, section, &header);
	}
	image_add_code(linker->image, 0, 0, linker->text.items,
		       linker->text.count);
}

struct image *image_from_module(const char *path, const struct mapped *file,
				uint64_t start, const struct image *kernel,
				uint64_t bias)
{
	struct linker linker = { .start = start, .bias = bias };
	GElf_Ehdr header;

	elf_version(EV_CURRENT);
	linker.elf = track(elf_memory((char *)file->data, file->bytes),
			   drop_elf_end);
	if (gelf_getehdr(linker.elf, &header) && header.e_type == ET_REL &&
	    header.e_machine == EM_AARCH64) {
		linker.image = image_new(path, "");
		lay_out(&linker, file->bytes);
		link_module(&linker, kernel);
	}
	release(linker.text.items);
	release(linker.places.items);
	release(linker.exports.items);
	release_by(elf_end, linker.elf);
	return linker.image;
}
