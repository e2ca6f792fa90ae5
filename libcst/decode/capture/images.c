// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/stat.h>

#include "images.h"
#include "jit.h"
#include "jit-files.h"
#include "search.h"

bool image_absorb(struct image *image, struct image *found)
{
	bool enough;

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
	enough = found->has_lines && !image->fault;
	image_free(found);
	return enough;
}

static bool absorb(const char *path, const struct mapped *file, void *context)
{
	struct image *image = context;

	return image_absorb(image, image_from_elf(image->path, file));
}

static void complete(const struct capture *capture, struct image *image)
{
	struct search search = { capture, image, absorb, image };

	if (image->is_placed ||
	    (!image->fault && *image->path != '/' && !*image->build_id))
		return;
	/* Of several names for one function, the user's stays. */
	vec_for_each(mark, &image->marks)
		if (mark->type == MARK_ENTRY)
			((struct symbol *)image_symbol_at(image, mark->address))
				->asked = true;
	search_run(&search);
	image_finish(image);
	if (image->fault && search.rebuilt) {
		release(image->fault);
		image->fault =
			format("%s has another build ID, so it has been rebuilt",
			       search.rebuilt);
	}
	release(search.rebuilt);
}

static bool is_of_kernel(const struct capture *capture,
			 const struct image *supplied)
{
	json_object *part, *kernel = get_member(capture->session, "kernel",
						json_type_object);
	size_t i;

	for (i = 0;
	     *supplied->build_id && (part = get_element(kernel, "parts", i));
	     i++)
		if (!strcmp(get_text(part, "build_id"), supplied->build_id))
			return true;
	return false;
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

		if (image->is_placed && !*image->build_id && !image->fault &&
		    is_kernel_namesake(image, supplied->path))
			return true;
		if (!image->is_placed &&
		    (!capture->spaces.count || *image->path != '/'))
			continue;
		named |= image->is_placed &&
			 is_kernel_namesake(image, supplied->path);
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

/* An ELF or HEX file lies where it was linked, or has its first byte at the address. */
static int map_supplied(struct capture *capture, const char *path, bool placed,
			uint64_t address)
{
	struct image *image;
	struct mapped file;
	int ret = map_file(path, &file);
	bool hex;

	if (ret)
		return fail("%s: %s", path, map_error(ret));
	if (!placed && jit_pid_of(path)) {
		ret = jit_read(capture, jit_pid_of(path), path, &file);
		unmap_file(&file);
		return ret;
	}
	hex = is_hex_image(&file);
	image = hex ? image_from_hex(path, &file) : image_from_elf(path, &file);
	if (!image && !hex && placed) {
		image = image_new(path, "");
		image_add_code(image, 0, 0, file.data, file.bytes);
	}
	unmap_file(&file);
	if (!image && hex)
		return -1;
	if (!image)
		return fail("%s is not ELF, so say where it lies: --image %s@ADDRESS",
			    path, path);
	if (!placed &&
	    (is_of_kernel(capture, image) || is_in_capture(capture, image))) {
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
