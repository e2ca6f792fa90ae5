// SPDX-License-Identifier: MIT
/* Reading source lines, through libdw. */
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "images.h"
#include "lines.h"
#include "lines-dwarf.h"

static const char *intern(struct lines *lines, const char *directory,
			  const char *name)
{
	char *raw = *name == '/' || !directory ?
			    format("%s", name) :
			    format("%s/%s", directory, name);
	char *path = copy_text(raw);

	release(raw);
	vec_for_each(known, &lines->files) {
		if (!strcmp(*known, path)) {
			release(path);
			return *known;
		}
	}
	*vec_push(&lines->files) = path;
	return path;
}

static void read_unit(struct image *image, Dwarf_Die *unit)
{
	const char *directory, *name, *last_name = NULL, *file = NULL;
	struct lines *lines = image->lines;
	Dwarf_Attribute attribute;
	Dwarf_Lines *table;
	Dwarf_Addr address;
	size_t i, count;
	int number;

	if (dwarf_getsrclines(unit, &table, &count))
		return;
	directory =
		dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	for (i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(table, i);
		bool ends = false, is_statement = false;

		name = dwarf_linesrc(row, NULL, NULL);
		if (!name || dwarf_lineaddr(row, &address) ||
		    dwarf_lineno(row, &number))
			continue;
		if (name != last_name)
			file = intern(lines, directory, name);
		last_name = name;
		dwarf_lineendsequence(row, &ends);
		dwarf_linebeginstatement(row, &is_statement);
		*vec_push(&lines->rows) =
			(struct line){ address, ends || !number ? NULL : file,
				       number, is_statement,
				       ends ? 0 : lines->rows.count + 1 };
	}
}

static void close_dwarf(Dwarf *dwarf)
{
	Elf *elf = dwarf_getelf(dwarf);

	dwarf_end(dwarf);
	elf_end(elf);
}

DEFINE_DROP(close_dwarf)

/* NULL if the file has no DWARF. */
static Dwarf *open_dwarf(char *data, size_t bytes)
{
	Elf *elf = elf_memory(data, bytes);
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);

	/* libdw's own handler ends the process. */
	if (dwarf)
		dwarf_new_oom_handler(dwarf, out_of_memory);
	else
		elf_end(elf);
	return track(dwarf, drop_close_dwarf);
}

static bool read_file_lines(const struct mapped *file, void *context)
{
	/* libdw unpacks compressed sections in place. */
	char *copy = memcpy(owned(malloc(file->bytes)), file->data, file->bytes);
	Dwarf *dwarf = open_dwarf(copy, file->bytes);
	struct image *image = context;
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf &&
	       !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		read_unit(image, &die);
	release_by(close_dwarf, dwarf);
	release(copy);
	return image->lines->rows.count;
}

/* Where one sequence ends and another begins, the end comes first. */
static int compare_rows(const void *a, const void *b)
{
	const struct line *left = a, *right = b;

	return COMPARE(left->address, right->address) ?:
		       COMPARE(left->order, right->order);
}

const struct lines *image_lines(const struct capture *capture,
				const struct image *image)
{
	struct image *cache = (struct image *)image;

	if (!image->lines) {
		cache->lines = allocate(struct lines);
		image_find_files(capture, image, read_file_lines, cache);
		vec_sort(&image->lines->rows, compare_rows);
	}
	return image->lines;
}
