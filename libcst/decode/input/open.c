// SPDX-License-Identifier: MIT
#include <errno.h>

#include "crew.h"
#include "images.h"
#include "readers.h"

/* perf calls the file "data" in a directory that it made, and looks for "perf.data" in any other. */
static int map_inside(const char *directory, struct mapped *file)
{
	static const char *const names[] = { "snapshot.ini", "perf.data",
					     "data" };
	int ret = -EISDIR;
	bool found = false;
	char *path;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names) && !found; i++) {
		path = format("%s/%s", directory, names[i]);
		found = is_regular_file(path);
		if (found && i)
			ret = map_file(path, file);
		release(path);
	}
	return ret;
}

static int read_input(struct capture *capture)
{
	struct mapped file;
	int ret = map_file(capture->path, &file);

	if (ret == -EISDIR)
		ret = map_inside(capture->path, &file);
	if (ret == -EISDIR)
		return snapshot_read(capture, capture->path);
	if (ret)
		return fail("%s: %s", capture->path, map_error(ret));
	*vec_push(&capture->files) = file;
	if (is_cstfile(&file))
		return cstfile_read(capture, &file);
	return is_perf_data(&file) ? perf_data_read(capture, &file) :
				     raw_read(capture, &file);
}

static void split_image(size_t job, void *context)
{
	struct capture *capture = context;

	image_split(capture->images.items[job]);
}

static void split_images(struct capture *capture)
{
	uint64_t bytes = 0;

	vec_for_each(image, &capture->images)
		bytes += (*image)->text_end - (*image)->text_start;
	crew_run(capture, capture->images.count, bytes, split_image, capture);
}

static void number_symbols(struct capture *capture)
{
	vec_for_each(image, &capture->images) {
		(*image)->unnamed.index = capture->nr_symbols++;
		vec_for_each(symbol, &(*image)->symbols)
			symbol->index = capture->nr_symbols++;
		vec_for_each(mark, &(*image)->marks)
			if (mark->type == MARK_ENTRY)
				((struct symbol *)image_symbol_at(*image,
								  mark->address))
					->is_root = true;
	}
}

bool input_may_have_trace(const char *path, const struct input_options *options)
{
	struct mapped file;
	bool described;

	if (options->protocol || options->images.count || map_file(path, &file))
		return true;
	described = is_cstfile(&file) || is_perf_data(&file);
	unmap_file(&file);
	return described;
}

struct capture *capture_open_any(const char *path,
				 const struct input_options *options)
{
	static const struct input_options none;
	struct capture *capture = allocate(struct capture);

	capture->path = path;
	capture->options = options ?: &none;
	if (read_input(capture) ||
	    (capture->options->trace &&
	     raw_attach(capture, capture->options->trace)) ||
	    images_complete(capture)) {
		capture_free(capture);
		return NULL;
	}
	if (capture->options->snapshot && !capture->session)
		note("only a .cst has snapshots, so --snapshot is ignored");
	split_images(capture);
	number_symbols(capture);
	vec_for_each(space, &capture->spaces)
		space_finish(*space);
	space_finish(&capture->kernel);
	space_finish(&capture->anyone);
	if (capture->is_bare)
		raw_settle_regs(capture);
	return capture;
}

int capture_require_trace(const struct capture *capture)
{
	if (!capture->sources.count && capture_has_bus(capture))
		return fail("%s is a recording of a bus; \"cst bus report\" reads it",
			    capture->path);
	if (get_bool(capture->session, "port") && !capture->options->trace)
		return fail("%s went to a trace port; give the receiver's dump with --trace",
			    capture->path);
	return 0;
}

struct capture *capture_open(const char *path,
			     const struct input_options *options)
{
	struct capture *capture = capture_open_any(path, options);

	if (!capture || !capture_require_trace(capture))
		return capture;
	capture_free(capture);
	return NULL;
}
