// SPDX-License-Identifier: MIT
/*
 * The kernel of a perf.data. Its mappings say where things lay, and not which offset of a file, so
 * each kind of file is placed by a rule of its own.
 */
#include <fnmatch.h>
#include <libgen.h>

#include "images.h"
#include "perf-data.h"
#include "search.h"

struct placement {
	struct image *image;
	const char *anchor;
	/* Where the anchor, or the module, lay. */
	uint64_t start;
	/* How far above its linked addresses the image lay. */
	uint64_t bias;
	/* For a module: NULL, or the kernel that it calls. */
	const struct placement *kernel;
};

static bool take_kernel(const char *path, const struct mapped *file,
			void *context)
{
	struct placement *placement = context;
	struct image *found = image_from_elf(PERF_KERNEL, file);

	if (!found)
		return false;
	vec_for_each(symbol, &found->symbols) {
		if (strcmp(symbol->name, placement->anchor) != 0)
			continue;
		placement->bias = placement->start - symbol->address;
		return image_absorb(placement->image, found);
	}
	note("%s has no symbol %s, so where it lay is unknown", path,
	     placement->anchor);
	image_free(found);
	return false;
}

static bool take_module(const char *path, const struct mapped *file,
			void *context)
{
	const struct placement *placement = context, *kernel = placement->kernel;

	image_absorb(placement->image,
		     image_from_module(path, file, placement->start,
				       kernel ? kernel->image : NULL,
				       kernel ? kernel->bias : 0));
	return !placement->image->fault;
}

static void place(struct capture *capture, struct placement *placement,
		  bool is_module)
{
	static const char *const kernels[] = { "/usr/lib/debug/boot/vmlinux-*",
					       "/boot/vmlinux-*",
					       "/lib/modules/*/build/vmlinux",
					       NULL };
	struct image *image = placement->image;
	struct search search = {
		capture, image, is_module ? take_module : take_kernel,
		placement, !is_module && *image->build_id ? kernels : NULL
	};

	image->is_placed = true;
	search_run(&search);
	image_finish(image);
	if (image->fault) {
		release(image->fault);
		image->fault = format(
			"%s%s (\"perf record --kcore\" saves the kernel's code)",
			search.rebuilt ?: "it was not found",
			search.rebuilt ? " has another build ID" : "");
	}
	release(search.rebuilt);
}

static void map_segments(struct capture *capture, const struct image *image,
			 uint64_t bias)
{
	vec_for_each(segment, &image->segments)
		*vec_push(&capture->kernel.mappings) =
			(struct mapping){ 0, segment->address + bias,
					  segment->code.count, segment->offset,
					  image };
}

/* The directory that perf made, whether that or its file "data" was given. */
static char *kcore_path(const struct capture *capture, const char *name)
{
	char *copy = owned(strdup(capture->path));
	char *path = format("%s/kcore_dir/%s",
			    is_regular_file(copy) ? dirname(copy) : copy, name);

	release(copy);
	return path;
}

/* This is the code as it ran, with all that Linux had patched, so nothing else is needed. */
static bool read_kcore(struct capture *capture)
{
	char *core = kcore_path(capture, "kcore"),
	     *names = kcore_path(capture, "kallsyms");
	struct image *image = NULL;
	struct mapped file;
	FILE *symbols;

	if (!map_file(core, &file)) {
		image = image_from_elf("[kcore]", &file);
		unmap_file(&file);
	}
	symbols = image && is_regular_file(names) ? open_stream(names) : NULL;
	if (symbols) {
		image_read_kallsyms(image, symbols);
		close_stream(symbols);
	}
	if (image) {
		image->is_placed = true;
		capture_add_image(capture, image);
		capture->kernel.mappings.count = 0;
		map_segments(capture, image, 0);
	}
	release(core);
	release(names);
	return image;
}

static bool is_module(const struct image *image)
{
	return strcmp(image->path, PERF_KERNEL) != 0 &&
	       !fnmatch("@(\\[*]|*.ko?(.*))", image->path, FNM_EXTMATCH);
}

void perf_place_kernel(struct capture *capture, const char *anchor)
{
	struct placement module,
		kernel = { .anchor = anchor && *anchor ? anchor : "_text" };

	if (read_kcore(capture))
		return;
	vec_for_each(mapping, &capture->kernel.mappings) {
		if (kernel.image || !mapping->image ||
		    strcmp(mapping->image->path, PERF_KERNEL) != 0)
			continue;
		kernel.image = (struct image *)mapping->image;
		kernel.start = mapping->offset ?: mapping->start;
		place(capture, &kernel, false);
		if (!kernel.image->fault)
			mapping->image = NULL;
	}
	vec_for_each(mapping, &capture->kernel.mappings) {
		if (!mapping->image || !is_module(mapping->image) ||
		    mapping->image->is_placed)
			continue;
		module = (struct placement){ (struct image *)mapping->image,
					     .start = mapping->start,
					     .kernel = kernel.image ? &kernel :
								      NULL };
		mapping->offset = 0;
		place(capture, &module, true);
	}
	if (kernel.image)
		map_segments(capture, kernel.image, kernel.bias);
}
