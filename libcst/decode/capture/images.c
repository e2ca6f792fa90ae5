// SPDX-License-Identifier: MIT
#include <elf.h>
#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>

#include "images.h"
#include "numbers.h"

struct paths {
	char **items;
	size_t count;
	size_t room;
};

/* FILE@ADDRESS, unless a file has that whole name. Returns the file's, to be freed. */
static char *parse_supplied(const char *text, bool *placed, uint64_t *address)
{
	const char *at = strrchr(text, '@');

	*placed = at && !is_regular_file(text) && parse_number(at + 1, address);
	return owned(
		strndup(text, *placed ? (size_t)(at - text) : strlen(text)));
}

static const char *last_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static void add_by_build_id(struct paths *paths, const char *id,
			    const char *directory, const char *inside,
			    const char *suffix)
{
	if (directory && strlen(id) >= 4 && !id[strspn(id, "0123456789abcdef")])
		*vec_push(paths) = format("%s%s/.build-id/%.2s/%s%s", directory,
					  inside, id, id + 2, suffix);
}

static void add_under_root(struct paths *paths, const char *root,
			   const struct image *image)
{
	if (*image->path == '/')
		*vec_push(paths) = format("%s%s", root, image->path);
	add_by_build_id(paths, image->build_id, root, "/usr/lib/debug",
			".debug");
	add_by_build_id(paths, image->build_id, root, "", ".debug");
}

static struct paths candidates(const struct capture *capture,
			       const struct image *image)
{
	char *path, *input = owned(strdup(capture->path));
	struct paths paths = {};
	uint64_t address;
	bool placed;

	vec_for_each(supplied, &capture->options->images) {
		path = parse_supplied(*supplied, &placed, &address);
		if (*image->build_id ||
		    !strcmp(last_name(path), last_name(image->path)))
			*vec_push(&paths) = path;
		else
			release(path);
	}
	vec_for_each(root, &capture->options->sysroots)
		add_under_root(&paths, *root, image);
	if (!capture->options->sysroots.count)
		add_under_root(&paths, "", image);
	if (*image->path == '/')
		*vec_push(&paths) =
			format("%s/%s", dirname(input), last_name(image->path));
	/* Where perf keeps the files of its recordings. */
	add_by_build_id(&paths, image->build_id, getenv("HOME"), "/.debug",
			"/elf");
	add_by_build_id(&paths, image->build_id, getenv("HOME"), "/.debug",
			"/vdso");
	release(input);
	return paths;
}

/* perf pads a short ID with zeros. */
static bool same_build(const char *recorded, const char *found)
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

/* *@rebuilt gets the path of a file that has the image's name and is another. */
static bool search(const struct capture *capture, const struct image *image,
		   image_file_fn *fn, void *context, char **rebuilt)
{
	struct paths paths = candidates(capture, image);
	struct mapped file;
	bool taken = false;
	char *id;

	vec_for_each(path, &paths) {
		if (!taken && !map_file(*path, &file)) {
			id = elf_build_id(&file);
			if (id && (*image->build_id ?
					   same_build(image->build_id, id) :
					   same_file(image, &file)))
				taken = fn(&file, context);
			else if (id && !*rebuilt &&
				 !strcmp(last_name(*path),
					 last_name(image->path)))
				*rebuilt = copy_text(*path);
			release(id);
			unmap_file(&file);
		}
		release(*path);
	}
	release(paths.items);
	return taken;
}

bool image_find_files(const struct capture *capture, const struct image *image,
		      image_file_fn *fn, void *context)
{
	char *rebuilt = NULL;
	bool taken = search(capture, image, fn, context, &rebuilt);

	if (!taken && rebuilt)
		note("%s is not the file that ran: its %s, so its source lines are not used",
		     rebuilt,
		     *image->build_id ? "build ID differs" : "contents differ");
	release(rebuilt);
	return taken;
}

/* Takes what the file has and the image lacks. The search goes on, for a debug file. */
static bool absorb(const struct mapped *file, void *context)
{
	struct image *image = context,
		     *found = image_from_elf(image->path, file);

	if (!found)
		return false;
	if (image->fault && found->segments.count &&
	    found->segments.items->code.count) {
		vec_for_each(segment, &found->segments)
			image_add_code(image, segment->address, segment->offset,
				       segment->code.items, segment->code.count);
		image->aarch32 = found->aarch32;
		image->text_start = found->text_start;
		image->text_end = found->text_end;
		image->unwind = found->unwind;
		found->unwind = (struct unwind_tables){};
		release(image->fault);
		image->fault = NULL;
	}
	vec_for_each(symbol, &found->symbols) {
		image_add_symbol(image, symbol->name, symbol->address,
				 symbol->bytes, symbol->rank);
		vec_last(&image->symbols)->thumb = symbol->thumb;
	}
	image_free(found);
	return false;
}

static void complete(const struct capture *capture, struct image *image)
{
	const struct input_options *options = capture->options;
	char *rebuilt = NULL;

	/* A capture that has its code reads the same anywhere, unless the user adds to it. */
	if (!image->fault && !(*image->build_id && (options->sysroots.count ||
						    options->images.count)))
		return;
	search(capture, image, absorb, image, &rebuilt);
	image_finish(image);
	if (image->fault && rebuilt) {
		release(image->fault);
		image->fault =
			format("%s has another build ID, so it has been rebuilt",
			       rebuilt);
	}
	release(rebuilt);
}

/* Says so if the input's file of that name is another build. */
static bool is_in_capture(const struct capture *capture,
			  const struct image *supplied)
{
	const struct image *namesake = NULL;

	vec_for_each(item, &capture->images) {
		const struct image *image = *item;
		bool named = !strcmp(last_name(image->path),
				     last_name(supplied->path));

		if (!capture->spaces.count || *image->path != '/')
			continue;
		if (*image->build_id ?
			    same_build(image->build_id, supplied->build_id) :
			    named)
			return true;
		namesake = named ? image : namesake;
	}
	if (namesake)
		note("--image %s matches nothing: %s had another build ID when it ran",
		     supplied->path, namesake->path);
	return namesake;
}

/* An ELF file lies where it was linked, or has its first byte at the address. */
static int map_supplied(struct capture *capture, const char *path, bool placed,
			uint64_t address)
{
	struct image *image;
	struct mapped file;
	int ret = map_file(path, &file);

	if (ret)
		return fail("%s: %s", path, map_error(ret));
	image = image_from_elf(path, &file);
	if (!image && placed) {
		image = image_new(path, "");
		image_add_code(image, 0, 0, file.data, file.bytes);
	}
	unmap_file(&file);
	if (!image)
		return fail("%s is not ELF, so say where it lies: --image %s@ADDRESS",
			    path, path);
	if (!placed && is_in_capture(capture, image)) {
		image_free(image);
		return 0;
	}
	image->awaits_use = true;
	vec_for_each(other, &capture->images)
		if (*image->build_id &&
		    !strcmp((*other)->build_id, image->build_id))
			image->awaits_use = false;
	capture_add_image(capture, image);
	vec_for_each(segment, &image->segments)
		*vec_push(&capture->kernel.mappings) = (struct mapping){
			0,
			placed ? address + segment->address -
					 (image->segments.items->address -
					  image->segments.items->offset) :
				 segment->address,
			segment->code.count, segment->offset, image
		};
	return 0;
}

static int check_root(const char *root)
{
	struct stat status;

	if (stat(root, &status))
		return fail("--sysroot %s: %s", root, strerror(errno));
	if (!S_ISDIR(status.st_mode))
		return fail("--sysroot %s is not a directory; a single file goes with --image",
			    root);
	return 0;
}

int images_complete(struct capture *capture)
{
	uint64_t address = 0;
	bool placed;
	char *path;
	int ret = 0;

	vec_for_each(root, &capture->options->sysroots)
		if (check_root(*root))
			return -1;
	vec_for_each(image, &capture->images)
		complete(capture, *image);
	vec_for_each(supplied, &capture->options->images) {
		path = parse_supplied(*supplied, &placed, &address);
		ret = ret ?: map_supplied(capture, path, placed, address);
		release(path);
	}
	return ret;
}

bool image_is_named(const struct image *image, const char *name)
{
	struct mapped file;
	char *id = NULL;
	bool named;

	if (*image->build_id && !map_file(name, &file)) {
		id = elf_build_id(&file);
		unmap_file(&file);
	}
	named = id ? !strcmp(id, image->build_id) :
		     !strcmp(name, image->path) ||
				!strcmp(name, last_name(image->path));
	release(id);
	return named;
}
