// SPDX-License-Identifier: MIT
/* Finding and opening the file that has an image's DWARF. */
#include <elfutils/libdwelf.h>
#include <errno.h>

#include "cstfile.h"
#include "search.h"
#include "unit.h"

DEFINE_DROP(dwfl_end)

/* Directories of modules lie no deeper under lib/modules/RELEASE. */
#define MODULE_DEPTH 8

static int find_no_other_file(Dwfl_Module *module, void **data, const char *name,
			      Dwarf_Addr base, const char *file,
			      const char *link, GElf_Word crc, char **found)
{
	return -1;
}

/* libdwfl, unlike libdw alone, applies the relocations of a module's DWARF. */
static bool take(const char *path, const struct mapped *contents, void *context)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_no_other_file,
		.section_address = dwfl_offline_section_address,
	};
	Dwfl *session = owned_by(dwfl_end, dwfl_begin(&callbacks));
	struct debug_file *file = context;
	GElf_Ehdr header;

	errno = 0;
	file->module = dwfl_report_offline(session, "", path, -1);
	if (file->module && !dwfl_report_end(session, NULL, NULL))
		file->dwarf = dwfl_module_getdwarf(file->module, &file->bias);
	if (errno == ENOMEM)
		out_of_memory();
	if (!file->dwarf) {
		release_by(dwfl_end, session);
		return false;
	}
	/* libdw's own handler ends the process. */
	dwarf_new_oom_handler(file->dwarf, out_of_memory);
	file->is_relocatable =
		gelf_getehdr(dwarf_getelf(file->dwarf), &header) &&
		header.e_type == ET_REL;
	file->session = session;
	file->path = owned(strdup(path));
	return true;
}

static struct debug_file *open_file(const struct capture *capture,
				    const struct image *image,
				    const char *const *patterns)
{
	struct debug_file *file = allocate(struct debug_file);
	struct search search = { capture, image, take, file, patterns };

	file->build_id = copy_text(image->build_id);
	if (!search_run(&search) && search.rebuilt)
		note("%s is not the file that ran: its %s, so its source lines are not used",
		     search.rebuilt,
		     *image->build_id ? "build ID differs" : "contents differ");
	release(search.rebuilt);
	return file;
}

/* libdw would look for it only in this machine's root. */
static void open_shared(const struct capture *capture, struct debug_file *file)
{
	const uint8_t *id;
	const char *name;
	ssize_t bytes = dwelf_dwarf_gnu_debugaltlink(file->dwarf, &name,
						     (const void **)&id);
	struct bytes hex = {};
	struct image *wanted;

	if (bytes <= 0)
		return;
	text_add_hex(&hex, id, bytes);
	wanted = image_new(name, (char *)hex.items);
	file->shared = open_file(capture, wanted, NULL);
	if (file->shared->dwarf)
		dwarf_setalt(file->dwarf, file->shared->dwarf);
	image_free(wanted);
	release(hex.items);
}

/* As a pattern. Linux takes a module's "-" and "_" for the same. */
static char *pattern_of(const char *name)
{
	struct bytes pattern = {};

	text_add(&pattern, "%s", "");
	for (; *name; name++)
		if (strchr("-_*?[\\/", *name))
			text_add(&pattern, "[-_]");
		else
			text_add(&pattern, "%c", *name);
	return (char *)pattern.items;
}

static struct debug_file *open_kernel_part(const struct capture *capture,
					   json_object *kernel,
					   json_object *part)
{
	static const char stars[] = "/*/*/*/*/*/*/*/*";
	char *name = pattern_of(get_text(part, "name")),
	     *version = pattern_of(get_text(kernel, "release"));
	struct image *wanted = image_new("", get_text(part, "build_id"));
	DECLARE_VEC(char *) patterns = {};
	struct debug_file *file;
	int depth;

	for (depth = 0; *name && depth <= MODULE_DEPTH; depth++) {
		*vec_push(&patterns) =
			format("/usr/lib/debug/lib/modules/%s%.*s/%s.ko*",
			       version, 2 * depth, stars, name);
		*vec_push(&patterns) =
			format("/lib/modules/%s/[ekuo]*%.*s/%s.ko", version,
			       2 * depth, stars, name);
	}
	if (!*name) {
		*vec_push(&patterns) =
			format("/usr/lib/debug/boot/vmlinux-%s", version);
		*vec_push(&patterns) =
			format("/usr/lib/debug/lib/modules/%s/vmlinux", version);
		*vec_push(&patterns) = format("/boot/vmlinux-%s", version);
		*vec_push(&patterns) =
			format("/lib/modules/%s/build/vmlinux", version);
	}
	vec_push(&patterns);
	file = *wanted->build_id ?
		       open_file(capture, wanted,
				 (const char *const *)patterns.items) :
		       allocate(struct debug_file);
	vec_for_each(pattern, &patterns)
		release(*pattern);
	release(patterns.items);
	image_free(wanted);
	release(version);
	release(name);
	return file;
}

/* The first part is the kernel's own, and has all the addresses that no module has. */
static size_t kernel_part_at(json_object *kernel, uint64_t address)
{
	json_object *part;
	size_t i;

	for (i = 1; (part = get_element(kernel, "parts", i)); i++)
		if (address >= get_number(part, "start") &&
		    address < get_number(part, "end"))
			return i;
	return 0;
}

/* Fails unless exactly one symbol has the name. */
static bool find_bias(const struct debug_file *file,
		      const struct symbol *symbol, uint64_t *bias)
{
	int i, found = 0, count = dwfl_module_getsymtab(file->module);
	const char *name;
	GElf_Addr address;
	GElf_Sym entry;

	for (i = 1; i < count; i++) {
		name = dwfl_module_getsym_info(file->module, i, &entry,
					       &address, NULL, NULL, NULL);
		if (!name || entry.st_shndx == SHN_UNDEF ||
		    strcmp(name, symbol->name) != 0)
			continue;
		*bias = (symbol->address & ~1ULL) -
			((address & ~1ULL) - file->bias);
		found++;
	}
	return found == 1;
}

static bool find_kernel_bias(struct debug *debug, const struct debug_file *file,
			     json_object *part, uint64_t *bias)
{
	struct symbol anchor = { get_number(part, "start"),
				 .name = (char *)KERNEL_ANCHOR };

	if (!debug->has_kernel_bias)
		debug->has_kernel_bias =
			find_bias(file, &anchor, &debug->kernel_bias);
	*bias = debug->kernel_bias;
	return debug->has_kernel_bias;
}

struct debug_file *debug_file_of(struct debug *debug,
				 const struct symbol *function, uint64_t *bias)
{
	json_object *kernel = strcmp(debug->image->path, "[kernel]") ?
				      NULL :
				      get_member(debug->capture->session,
						 "kernel", json_type_object);
	size_t part = kernel_part_at(kernel, function->address);
	struct debug_file *file = *vec_reach(&debug->files, part);

	if (!file) {
		file = kernel ? open_kernel_part(debug->capture, kernel,
						 get_element(kernel, "parts",
							     part)) :
				open_file(debug->capture, debug->image, NULL);
		debug->files.items[part] = file;
		if (file->dwarf) {
			open_shared(debug->capture, file);
			units_find(file);
		}
	}
	*bias = 0;
	if (!file->dwarf)
		return NULL;
	if (!kernel && !file->is_relocatable)
		return file;
	/* Each section of a module is placed by itself. */
	return (part || !kernel ?
			find_bias(file, function, bias) :
			find_kernel_bias(debug, file,
					 get_element(kernel, "parts", 0), bias)) ?
		       file :
		       NULL;
}

void debug_file_free(struct debug_file *file)
{
	struct debug_file *shared;

	for (; file; file = shared) {
		shared = file->shared;
		vec_for_each(unit, &file->units)
			unit_free(*unit);
		release(file->units.items);
		release(file->ranges.items);
		release_by(dwfl_end, file->session);
		release(file->build_id);
		release(file->path);
		release(file);
	}
}
