// SPDX-License-Identifier: MIT
/* Reading the lines and the inlined functions of one compilation unit. */
#include <dwarf.h>
#include <search.h>

#include "search.h"
#include "unit.h"

/* Of blocks, namespaces and copies within each other. */
#define MAX_NESTING 256

struct inlined_range {
	uint64_t address;
	uint64_t end;
	const struct inlined *inlined;
};

struct reader {
	struct debug *debug;
	const struct debug_file *file;
	struct unit *unit;
	const char *directory;
	DECLARE_VEC(struct inlined_range) ranges;
};

static int compare_paths(const void *a, const void *b)
{
	return strcmp(a, b);
}

static const char *intern_path(struct reader *reader, const char *name)
{
	char *raw, *path, **found;

	if (!name)
		return NULL;
	raw = *name == '/' || !reader->directory ?
		      format("%s", name) :
		      format("%s/%s", reader->directory, name);
	path = copy_text(raw);
	release(raw);
	track_tree(&reader->debug->paths);
	found = must(tsearch(path, &reader->debug->paths, compare_paths));
	if (*found != path)
		release(path);
	return *found;
}

/* libdw has put them in order, with the end of one sequence before the start of the next. */
static void read_lines(struct reader *reader)
{
	const char *name, *last_name = NULL, *file = NULL;
	Dwarf_Lines *table;
	Dwarf_Addr address;
	size_t i, count;
	int number;

	if (dwarf_getsrclines(&reader->unit->die, &table, &count))
		return;
	for (i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(table, i);
		bool ends = false, is_statement = false;

		name = dwarf_linesrc(row, NULL, NULL);
		if (!name || dwarf_lineaddr(row, &address) ||
		    dwarf_lineno(row, &number))
			continue;
		if (name != last_name)
			file = intern_path(reader, name);
		last_name = name;
		dwarf_lineendsequence(row, &ends);
		dwarf_linebeginstatement(row, &is_statement);
		*vec_push(&reader->unit->lines) =
			(struct line){ address,
				       { ends || !number ? NULL : file, number },
				       is_statement };
	}
}

/* The file's number is one of the unit that has the attribute, which need not be the DIE's. */
static struct position position_of(struct reader *reader, Dwarf_Die *die,
				   unsigned int file_key, unsigned int line_key)
{
	Dwarf_Word index, line = 0;
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Die unit;
	size_t count;

	dwarf_formudata(dwarf_attr_integrate(die, line_key, &attribute), &line);
	if (!line ||
	    dwarf_formudata(dwarf_attr_integrate(die, file_key, &attribute),
			    &index) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL,
			  NULL) ||
	    dwarf_getsrcfiles(&unit, &files, &count) || index >= count)
		return (struct position){};
	return (struct position){
		intern_path(reader, dwarf_filesrc(files, index, NULL, NULL)), line
	};
}

static const char *text_of(Dwarf_Die *die, unsigned int key)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, key, &attribute));
}

/* A mangled name has the scopes and the parameters. In C, a linkage name is only an alias. */
static const char *name_of(Dwarf_Die *die)
{
	const char *linked = text_of(die, DW_AT_linkage_name) ?:
				     text_of(die, DW_AT_MIPS_linkage_name);

	if (linked && !strncmp(linked, "_Z", 2))
		return linked;
	return text_of(die, DW_AT_name) ?: "[inlined]";
}

static int compare_functions(const void *a, const void *b)
{
	const struct inlined_function *left = a, *right = b;

	return COMPARE(left->at.line, right->at.line)		     ?:
		       strcmp(left->symbol.name, right->symbol.name) ?:
		       strcmp(last_name(left->at.file ?: ""),
			      last_name(right->at.file ?: ""));
}

/* Each unit that includes a header describes its functions anew, and may spell its path anew. */
static const struct symbol *intern_function(struct reader *reader,
					    Dwarf_Die *die)
{
	struct inlined_function **found,
		*function = allocate(struct inlined_function);
	struct debug *debug = reader->debug;

	function->symbol = (struct symbol){ .name = copy_text(name_of(die)),
					    .image = debug->image,
					    .inlined = true };
	function->at =
		position_of(reader, die, DW_AT_decl_file, DW_AT_decl_line);
	track_tree(&debug->functions);
	found = must(tsearch(function, &debug->functions, compare_functions));
	if (*found != function) {
		release(function->symbol.name);
		release(function);
	} else {
		function->symbol.index = debug->capture->nr_symbols++;
		*vec_push(&debug->capture->inlined) = &function->symbol;
	}
	return &(*found)->symbol;
}

/* A linker puts the code that it has dropped at address 0. */
static bool is_real(const struct debug_file *file, Dwarf_Addr address,
		    Dwarf_Addr end)
{
	return address < end && (address || file->is_relocatable);
}

/* Returns @parent if the copy has no code. */
static const struct inlined *read_copy(struct reader *reader, Dwarf_Die *die,
				       const struct inlined *parent)
{
	Dwarf_Addr base, address, end, entry = 0;
	struct inlined *copy = NULL;
	ptrdiff_t at = 0;

	if (parent && parent->level == MAX_INLINED_LEVEL)
		return parent;
	dwarf_entrypc(die, &entry);
	while ((at = dwarf_ranges(die, at, &base, &address, &end)) > 0) {
		if (!is_real(reader->file, address, end))
			continue;
		if (!copy) {
			copy = allocate(struct inlined);
			*vec_push(&reader->unit->copies) = copy;
			*copy = (struct inlined){
				intern_function(reader, die), parent,
				parent ? parent->level + 1 : 1,
				position_of(reader, die, DW_AT_call_file,
					    DW_AT_call_line),
				address
			};
		}
		/* GCC often names an entry at which the copy has no instruction. */
		if (entry >= address && entry < end)
			copy->entry = entry;
		*vec_push(&reader->ranges) =
			(struct inlined_range){ address, end, copy };
	}
	return copy ?: parent;
}

/* Returns whether the function has code. */
static bool read_definition(struct reader *reader, Dwarf_Die *die)
{
	Dwarf_Addr base, address, end;
	bool has_code = false;
	ptrdiff_t at = 0;

	while ((at = dwarf_ranges(die, at, &base, &address, &end)) > 0) {
		if (!is_real(reader->file, address, end))
			continue;
		*vec_push(&reader->unit->definitions) = (struct definition){
			address, position_of(reader, die, DW_AT_decl_file,
					     DW_AT_decl_line)
		};
		has_code = true;
	}
	return has_code;
}

/* A function without code can still have a lambda's, or a local class's, inside it. */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it. */
static void read_children(struct reader *reader, Dwarf_Die *die,
			  const struct inlined *parent, bool has_code,
			  unsigned int nesting)
{
	Dwarf_Die child;

	if (nesting == MAX_NESTING || dwarf_child(die, &child))
		return;
	do {
		if (dwarf_tag(&child) == DW_TAG_subprogram)
			read_children(reader, &child, NULL,
				      read_definition(reader, &child),
				      nesting + 1);
		else if (dwarf_tag(&child) == DW_TAG_inlined_subroutine &&
			 has_code)
			read_children(reader, &child,
				      read_copy(reader, &child, parent), true,
				      nesting + 1);
		else
			read_children(reader, &child, parent, has_code,
				      nesting + 1);
	} while (!dwarf_siblingof(&child, &child));
}

/* Each of these structures begins with its address. */
static int compare_addresses(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int compare_entries(const void *a, const void *b)
{
	const struct inlined *left = *(struct inlined *const *)a,
			     *right = *(struct inlined *const *)b;

	return COMPARE(left->entry, right->entry) ?:
		       COMPARE(left->level, right->level);
}

/* The one that is to win comes last. */
static int compare_ranges(const void *a, const void *b)
{
	const struct inlined_range *left = a, *right = b;

	return COMPARE(left->inlined->level, right->inlined->level) ?:
		       COMPARE(right->end - right->address, left->end - left->address) ?:
		       COMPARE(left->inlined->entry, right->inlined->entry);
}

/* Cuts the addresses wherever a range begins or ends, and gives each piece its innermost copy. */
static void flatten(struct reader *reader)
{
	__auto_type spans = &reader->unit->spans;
	size_t i, count = 0;

	vec_for_each(range, &reader->ranges) {
		vec_push(spans)->address = range->address;
		vec_push(spans)->address = range->end;
	}
	vec_sort(spans, compare_addresses);
	vec_for_each(span, spans)
		if (!count || span->address != spans->items[count - 1].address)
			spans->items[count++] = *span;
	spans->count = count;
	vec_sort(&reader->ranges, compare_ranges);
	vec_for_each(range, &reader->ranges)
		for (i = vec_search(span, spans, span->address < range->address);
		     spans->items[i].address < range->end; i++)
			spans->items[i].inlined = range->inlined;
}

static void unit_read(struct debug *debug, const struct debug_file *file,
		      struct unit *unit)
{
	struct reader reader = { debug, file, unit,
				 text_of(&unit->die, DW_AT_comp_dir) };

	unit->is_read = true;
	read_lines(&reader);
	read_children(&reader, &unit->functions, NULL, false, 0);
	flatten(&reader);
	vec_sort(&unit->copies, compare_entries);
	vec_sort(&unit->definitions, compare_addresses);
	release(reader.ranges.items);
}

struct unit *unit_at(struct debug *debug, const struct debug_file *file,
		     uint64_t address)
{
	size_t i = vec_search(range, &file->ranges, range->address <= address);
	struct unit *unit = i && address < file->ranges.items[i - 1].end ?
				    file->ranges.items[i - 1].unit :
				    NULL;

	if (unit && !unit->is_read)
		unit_read(debug, file, unit);
	return unit;
}

/* Not from .debug_aranges, which Clang leaves out. */
void units_find(struct debug_file *file)
{
	Dwarf_Addr base, address, end;
	Dwarf_Die die, split;
	Dwarf_CU *next = NULL;
	struct unit *unit;
	ptrdiff_t at;
	uint8_t type;

	while (!dwarf_get_units(file->dwarf, next, &next, NULL, &type, &die,
				&split)) {
		unit = allocate(struct unit);
		*vec_push(&file->units) = unit;
		unit->die = die;
		unit->functions = type == DW_UT_skeleton && split.addr ? split :
									 die;
		for (at = 0;
		     (at = dwarf_ranges(&die, at, &base, &address, &end)) > 0;)
			if (is_real(file, address, end))
				*vec_push(&file->ranges) =
					(struct unit_range){ address, end,
							     unit };
	}
	vec_sort(&file->ranges, compare_addresses);
}

void unit_free(struct unit *unit)
{
	vec_for_each(copy, &unit->copies)
		release(*copy);
	release(unit->copies.items);
	release(unit->lines.items);
	release(unit->spans.items);
	release(unit->definitions.items);
	release(unit);
}
