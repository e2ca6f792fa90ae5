// SPDX-License-Identifier: MIT
/* The runs and branches of one binary, as text for AutoFDO, llvm-profgen and BOLT. */
#include "export.h"
#include "images.h"
#include "output.h"

/* llvm-profgen counts from the start of the page of this size in which the code begins. */
#define PROFGEN_PAGE_BYTES 4096

typedef void profile_fn(FILE *out, const struct image_tally *tally);

static bool is_program(const struct image *image)
{
	return *image->path != '[' && !strstr(basename(image->path), ".so");
}

static bool is_better(const struct image *image, uint64_t runs,
		      const struct image_tally *best, uint64_t most)
{
	if (best && is_program(image) != is_program(best->image))
		return is_program(image);
	return runs > most;
}

/* By default the program that ran the most, and failing that any image. */
static const struct image_tally *choose_image(const struct export_job *export,
					      const struct tally *tally)
{
	const struct image_tally *best = NULL;
	uint64_t runs, most = 0;

	vec_for_each(image, &tally->images) {
		if (export->binary &&
		    !image_is_named(image->image, export->binary))
			continue;
		runs = 0;
		vec_for_each(count, &image->counts)
			runs += count->times;
		if (is_better(image->image, runs, best, most)) {
			best = image;
			most = runs;
		}
	}
	if (!best)
		note("no code of %s ran; \"cst report\" names the files that did",
		     export->binary ?: "any file");
	else if (!export->binary)
		note("the profile is of %s; --binary chooses another file",
		     best->image->path);
	vec_for_each(image, &tally->images)
		if (best && image != best &&
		    !strcmp(image->image->path, best->image->path))
			note("another build of %s ran too, and is left out",
			     best->image->path);
	return best;
}

static int export_profile(struct export_job *export, profile_fn *write)
{
	const struct image_tally *image = NULL;
	struct tally tally = {};
	struct output output;
	int ret = -1;

	if (!export_tally(export, &tally))
		image = choose_image(export, &tally);
	if (image && !output_open(&output, export->path)) {
		write(output.file, image);
		ret = output_close(&output);
	}
	tally_release(&tally);
	return ret;
}

static bool is_same_run(const struct count *count, const struct count *other)
{
	return count->from == other->from && count->to == other->to &&
	       other->type != COUNT_BRANCH;
}

/* AutoFDO keeps only the last count of a range, so a taken run takes in the other. */
static uint64_t listed_times(const struct image_tally *tally,
			     const struct count *count, bool branches)
{
	if (count->type == COUNT_BRANCH)
		return branches && count->from && count->to ? count->times : 0;
	if (branches ||
	    (count < vec_last(&tally->counts) && is_same_run(count, count + 1)))
		return 0;
	if (count > tally->counts.items && is_same_run(count, count - 1))
		return count->times + count[-1].times;
	return count->times;
}

static void write_list(FILE *out, const struct image_tally *tally,
		       uint64_t base, bool branches)
{
	size_t length = 0;
	uint64_t times;

	vec_for_each(count, &tally->counts)
		length += !!listed_times(tally, count, branches);
	fprintf(out, "%zu\n", length);
	vec_for_each(count, &tally->counts) {
		times = listed_times(tally, count, branches);
		if (times)
			fprintf(out, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n",
				count->from - base, branches ? "->" : "-",
				count->to - base, times);
	}
}

/* It counts from the first segment that is loaded, which holds the file's header. */
static void write_autofdo(FILE *out, const struct image_tally *tally)
{
	const struct segment *code = tally->image->segments.items;

	write_list(out, tally, code->address - code->offset, false);
	/* Single addresses are for profiles without ranges. */
	fputs("0\n", out);
	write_list(out, tally, code->address - code->offset, true);
}

static void write_profgen(FILE *out, const struct image_tally *tally)
{
	uint64_t address = tally->image->segments.items->address;

	write_list(out, tally, address - address % PROFGEN_PAGE_BYTES, false);
	write_list(out, tally, address - address % PROFGEN_PAGE_BYTES, true);
}

/* A trace does not tell what was mispredicted. */
static void write_bolt(FILE *out, const struct image_tally *tally)
{
	vec_for_each(count, &tally->counts)
		fprintf(out, "%c %" PRIx64 " %" PRIx64 " %" PRIu64 "%s\n",
			count->type == COUNT_BRANCH ? 'B' : 'F', count->from,
			count->to, count->times,
			count->type == COUNT_BRANCH ? " 0" : "");
}

int export_autofdo(struct export_job *export)
{
	return export_profile(export, write_autofdo);
}

int export_profgen(struct export_job *export)
{
	return export_profile(export, write_profgen);
}

int export_bolt(struct export_job *export)
{
	return export_profile(export, write_bolt);
}
