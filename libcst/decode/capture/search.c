// SPDX-License-Identifier: MIT
#include <elf.h>
#include <glob.h>
#include <libdeflate.h>

#include "numbers.h"
#include "search.h"

struct candidate {
	char *path;
	/* A file of the image has named it as its debug file, with this CRC. */
	bool linked;
	uint32_t crc;
};

struct candidates {
	struct candidate *items;
	size_t count;
	size_t room;
};

static void drop_matches(void *found)
{
	globfree(found);
	free(found);
}

char *parse_supplied(const char *text, bool *placed, uint64_t *address)
{
	const char *at = strrchr(text, '@');

	*placed = at && !is_regular_file(text) && parse_number(at + 1, address);
	return owned(
		strndup(text, *placed ? (size_t)(at - text) : strlen(text)));
}

const char *last_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool is_kernel_namesake(const struct image *image, const char *path)
{
	const char *own = last_name(image->path), *name = last_name(path);
	size_t i, length;

	if (!strcmp(own, PERF_KERNEL))
		return !strncmp(name, "vmlinux", strlen("vmlinux"));
	own += *own == '[';
	length = strcspn(own, ".]");
	for (i = 0; i < length; i++)
		if (own[i] != name[i] && !(own[i] == '_' && name[i] == '-'))
			return false;
	return !strcmp(name + length, ".ko");
}

static void add(struct candidates *all, char *path)
{
	*vec_push(all) = (struct candidate){ path };
}

static void add_by_build_id(struct candidates *all, const char *id,
			    const char *directory, const char *inside,
			    const char *suffix)
{
	if (directory && strlen(id) >= 4 && !id[strspn(id, "0123456789abcdef")])
		add(all, format("%s%s/.build-id/%.2s/%s%s", directory, inside,
				id, id + 2, suffix));
}

static void add_matches(struct candidates *all, const char *root,
			const char *pattern)
{
	glob_t *found = allocate(glob_t);
	struct bytes whole = {};
	size_t i;

	for (; *root; root++)
		text_add(&whole, "%s%c", strchr("*?[\\", *root) ? "\\" : "",
			 *root);
	text_add(&whole, "%s", pattern);
	if (glob((char *)whole.items, 0, NULL, found) == GLOB_NOSPACE)
		out_of_memory();
	untrack(found);
	track(found, drop_matches);
	for (i = 0; i < found->gl_pathc; i++)
		add(all, owned(strdup(found->gl_pathv[i])));
	untrack(found);
	drop_matches(found);
	release(whole.items);
}

static void add_under_root(struct candidates *all, const char *root,
			   const struct search *search)
{
	const struct image *image = search->image;
	const char *const *pattern;

	if (*image->path == '/')
		add(all, format("%s%s", root, image->path));
	add_by_build_id(all, image->build_id, root, "/usr/lib/debug", ".debug");
	add_by_build_id(all, image->build_id, root, "", ".debug");
	if (*image->path == '/' && *image->build_id) {
		add(all, format("%s/usr/lib/debug%s.debug", root, image->path));
		add(all, format("%s/usr/lib/debug%s", root, image->path));
	}
	for (pattern = search->patterns; pattern && *pattern; pattern++)
		add_matches(all, root, *pattern);
}

static int directory_length(const char *path)
{
	return (int)(last_name(path) - path);
}

static struct candidates candidates_of(const struct search *search)
{
	const struct input_options *options = search->capture->options;
	const char *input = search->capture->path;
	const struct image *image = search->image;
	struct candidates all = {};
	uint64_t address;
	bool placed;
	char *path;

	vec_for_each(supplied, &options->images) {
		path = parse_supplied(*supplied, &placed, &address);
		if (*image->build_id ||
		    !strcmp(last_name(path), last_name(image->path)) ||
		    (image->is_placed && is_kernel_namesake(image, path)))
			add(&all, path);
		else
			release(path);
	}
	vec_for_each(root, &options->sysroots)
		add_under_root(&all, *root, search);
	if (!options->sysroots.count)
		add_under_root(&all, "", search);
	if (*image->path == '/')
		add(&all, format("%s%.*s%s", strchr(input, '/') ? "" : "./",
				 directory_length(input), input,
				 last_name(image->path)));
	/* Where perf keeps the files of its recordings. */
	add_by_build_id(&all, image->build_id, getenv("HOME"), "/.debug",
			"/elf");
	add_by_build_id(&all, image->build_id, getenv("HOME"), "/.debug",
			"/debug");
	add_by_build_id(&all, image->build_id, getenv("HOME"), "/.debug",
			"/vdso");
	return all;
}

/* Where "objcopy --add-gnu-debuglink" says that the debug file of @file is. */
static void add_linked(struct candidates *all, const struct search *search,
		       const char *path, const struct mapped *file)
{
	const char *own = search->image->path;
	size_t first = all->count;
	uint32_t crc;
	char *name = elf_debug_link(file, &crc);

	if (!name)
		return;
	add(all, format("%.*s%s", directory_length(path), path, name));
	add(all, format("%.*s.debug/%s", directory_length(path), path, name));
	add(all,
	    format("/usr/lib/debug%.*s%s", directory_length(own), own, name));
	vec_for_each(root, &search->capture->options->sysroots)
		add(all, format("%s/usr/lib/debug%.*s%s", *root,
				directory_length(own), own, name));
	for (; first < all->count; first++)
		all->items[first] =
			(struct candidate){ all->items[first].path, true, crc };
	release(name);
}

/* perf pads a short ID with zeros. */
bool same_build(const char *recorded, const char *found)
{
	size_t length = strlen(found);

	return !*recorded ||
	       (length && !strncmp(recorded, found, length) &&
		!recorded[length + strspn(recorded + length, "0")]);
}

/* The first segment has the ELF header, which says where the sections are, and so changes with strip. */
static bool same_but_for_header(const struct segment *own,
				const struct segment *other)
{
	size_t skipped = own->offset ? 0 :
				       MIN(own->code.count, sizeof(Elf64_Ehdr));

	return own->code.count == skipped ||
	       !memcmp(own->code.items + skipped, other->code.items + skipped,
		       own->code.count - skipped);
}

static bool same_code(const struct image *image, const struct mapped *file)
{
	struct image *found = image_from_elf("", file);
	bool same = found && found->segments.count == image->segments.count;
	const struct segment *own, *other;
	size_t i;

	for (i = 0; same && i < image->segments.count; i++) {
		own = &image->segments.items[i];
		other = &found->segments.items[i];
		same = own->address == other->address &&
		       own->code.count == other->code.count &&
		       same_but_for_header(own, other);
	}
	image_free(found);
	return same;
}

/* Without a build ID. The same code can come of other lines, so a digest is preferred. */
static bool same_file(const struct image *image, const struct mapped *file)
{
	if (image->digest)
		return image->digest == digest_of(file);
	return image->fault || same_code(image, file);
}

static bool is_wanted(const struct image *image,
		      const struct candidate *candidate,
		      const struct mapped *file, const char *id)
{
	if (*image->build_id)
		return same_build(image->build_id, id);
	if (candidate->linked)
		return candidate->crc ==
		       libdeflate_crc32(0, file->data, file->bytes);
	return same_file(image, file);
}

/* Frees the candidate's path. */
static bool try(struct search *search, struct candidates *all,
		struct candidate candidate)
{
	const char *path = candidate.path;
	struct mapped file;
	bool taken = false;
	char *id;

	if (path && !map_file(path, &file)) {
		id = elf_build_id(&file);
		if (id && is_wanted(search->image, &candidate, &file, id)) {
			taken = search->take(path, &file, search->context);
			if (!taken && !candidate.linked)
				add_linked(all, search, path, &file);
		} else if (id && !search->rebuilt &&
			   !strcmp(last_name(path),
				   last_name(search->image->path))) {
			search->rebuilt = copy_text(path);
		}
		release(id);
		unmap_file(&file);
	}
	release(candidate.path);
	return taken;
}

static bool try_servers(struct search *search, struct candidates *all,
			const char *what)
{
	return try(search, all,
		   (struct candidate){
			   debuginfod_fetch(what, search->image->build_id, NULL),
			   .linked = true });
}

bool search_run(struct search *search)
{
	struct candidates all = candidates_of(search);
	bool taken = false;
	size_t i;

	/* Each may add more. */
	for (i = 0; i < all.count; i++)
		if (taken)
			release(all.items[i].path);
		else
			taken = try(search, &all, all.items[i]);
	if (!taken && search->image->fault)
		taken = try_servers(search, &all, "executable");
	if (!taken)
		taken = try_servers(search, &all, "debuginfo");
	release(all.items);
	return taken;
}
