// SPDX-License-Identifier: MIT
/* The places that the options of "cst record" name: before the program runs, and after. */
#include <sys/stat.h>

#include "capture.h"
#include "procmaps.h"
#include "record.h"
#include "open.h"
#include "wishes-mark.h"

static const char *const filter_names[] = {
	[CST_FILTER_INCLUDE] = "range",	  [CST_FILTER_EXCLUDE] = "exclude",
	[CST_FILTER_START] = "start",	  [CST_FILTER_STOP] = "stop",
	[CST_FILTER_TRIGGER] = "trigger",
};

static bool is_point(enum mark_type type)
{
	return type == MARK_START || type == MARK_STOP || type == MARK_TRIGGER;
}

/* A session by CPU has one set of filters, so those are at the addresses of the program. */
static void place_points(struct record_places *places,
			 const struct image *image, pid_t pid)
{
	struct regions regions = regions_read(pid);
	const struct segment *segment;
	uint64_t offset;

	vec_for_each(mark, &image->marks) {
		segment = image_segment_at(image, mark->address);
		offset = segment ? mark->address - segment->address +
					   segment->offset :
				   0;
		vec_for_each(region, &regions)
			if (segment && is_point(mark->type) &&
			    !strcmp(region->path, image->path) &&
			    offset - region->offset < region->bytes)
				*vec_push(&places->planner.first.marks) =
					(struct mark){ region->start + offset -
							       region->offset,
						       0, mark->type };
	}
	regions_release(&regions);
}

/* A mistake in a place is best found before the program runs. *@image may stay NULL. */
static int look_in_program(struct record_places *places, pid_t pid,
			   struct image **image)
{
	char *link = format("/proc/%d/exe", pid);
	char *path = realpath(link, NULL);
	struct mapped file = {};
	struct stat status;
	int ret = 0;

	if (!stat(link, &status) && !map_file(link, &file)) {
		places->wishes.device = status.st_dev;
		places->wishes.inode = status.st_ino;
		*image = image_from_elf(path ?: link, &file);
	}
	if (*image)
		ret = wishes_mark(&places->wishes, *image, &file, true);
	if (*image && !(places->planner.flags & CST_SESSION_PROCESS))
		place_points(places, *image, pid);
	unmap_file(&file);
	free(path);
	free(link);
	return ret;
}

/* A name may yet come with a library or a module; but by CPU, filters cannot change. */
static int check_found(const struct record_places *places, struct image *program)
{
	unsigned int flags = places->planner.flags;
	bool may_change = (flags & CST_SESSION_PROCESS) &&
			  (flags & CST_SESSION_USER);
	struct image *images[2];
	size_t count = 0;

	if (program)
		images[count++] = program;
	if (places->kernel)
		images[count++] = places->kernel;
	vec_for_each(wish, &places->wishes.all)
		if (!wish->found && (!wish->first.name ||
				     (is_point(wish->type) && !may_change)))
			return wish_fail_absent(wish, images, count);
	return 0;
}

int record_places_find(struct record_places *places, unsigned int flags,
		       pid_t pid)
{
	struct image *program = NULL;
	int ret = 0;

	places->planner.wishes = &places->wishes;
	places->planner.flags = flags;
	if (places->wishes.all.count && pid && (flags & CST_SESSION_USER))
		ret = look_in_program(places, pid, &program);
	if (!ret && (flags & CST_SESSION_KERNEL)) {
		places->kernel = image_from_kernel();
		ret = places->kernel ? wishes_mark(&places->wishes,
						   places->kernel, NULL, true) :
				       -1;
	}
	if (!ret && places->kernel)
		vec_for_each(mark, &places->kernel->marks)
			*vec_push(&places->planner.first.marks) =
				(struct mark){ mark->address, mark->bytes,
					       mark->type, UINT32_MAX };
	ret = ret ?: check_found(places, program);
	image_free(program);
	return ret;
}

/* The program may have a function of that name too. */
static void stop_at_panic(struct record_places *places)
{
	if (!places->kernel)
		return;
	vec_for_each(symbol, &places->kernel->symbols)
		if (!strcmp(symbol->name, "panic"))
			*vec_push(&places->planner.first.marks) =
				(struct mark){ symbol->address, 0,
					       MARK_TRIGGER };
}

int record_add_filters(struct record_builder *builder, json_object *description)
{
	struct record_places *places = builder->places;
	json_object *object, *list = put_array(description, "filters");
	const struct cst_filter *filter;
	struct filters filters;

	wishes_describe(&places->wishes, description);
	if (places->kernel)
		kernel_describe(places->kernel, description);
	if (builder->stop_at_panic)
		stop_at_panic(places);
	if (planner_compose(&places->planner, &places->planner.first, &filters))
		return -1;
	for (filter = filters.items; filter < filters.items + filters.count;
	     filter++) {
		object = append_object(list);
		put_text(object, "type", filter_names[filter->type]);
		put_address(object, "address", filter->address);
		put_number(object, "bytes", filter->bytes);
		if (cst_request_add_filter(builder->request, filter->type,
					   filter->address, filter->bytes))
			return fail("more than %d filters", CST_MAX_FILTERS);
	}
	return 0;
}

int record_places_conclude(const struct record_places *places, const char *path)
{
	struct capture *capture = NULL;
	int ret = 0;

	vec_for_each(wish, &places->wishes.all) {
		if (wish->found)
			continue;
		/* The capture has the names of all the code that was there. */
		if (!ret && is_regular_file(path))
			capture = capture_open_any(path, NULL);
		ret = wish_fail_absent(wish,
				       capture ? capture->images.items : NULL,
				       capture ? capture->images.count : 0);
	}
	if (capture)
		capture_free(capture);
	return ret;
}

void record_places_release(struct record_places *places)
{
	image_free(places->kernel);
	planner_release(&places->planner);
	wishes_release(&places->wishes);
}
