// SPDX-License-Identifier: MIT
/* The runs and branches of one binary, as text for AutoFDO and for BOLT. */
#include "export.h"
#include "images.h"
#include "output.h"
#include "tally.h"

typedef void profile_fn(FILE *out, const struct tally *tally,
			const struct image *image);

/* The counts of one image, which lie together. */
struct counts {
	const struct count *items;
	size_t count;
};

static struct counts counts_of(const struct tally *tally,
			       const struct image *image)
{
	struct counts counts = {};

	vec_for_each(count, &tally->counts)
		if (count->image == image && !counts.count++)
			counts.items = count;
	return counts;
}

static bool is_program(const struct image *image)
{
	return *image->path != '[' && !strstr(basename(image->path), ".so");
}

/* By default the program that ran the most, and failing that any image. */
static const struct image *choose_image(const struct export_job *export,
					const struct tally *tally)
{
	const struct image *best = NULL;
	uint64_t runs, most = 0;
	struct counts counts;

	vec_for_each(image, &export->flow.capture->images) {
		if (export->binary && !image_is_named(*image, export->binary))
			continue;
		runs = 0;
		counts = counts_of(tally, *image);
		vec_for_each(count, &counts)
			runs += count->times;
		if (runs &&
		    (!best || (COMPARE(is_program(*image), is_program(best)) ?:
				       COMPARE(runs, most)) > 0)) {
			best = *image;
			most = runs;
		}
	}
	if (!best)
		note("no code of %s ran; \"cst report\" names the files that did",
		     export->binary ?: "any file");
	else if (!export->binary)
		note("the profile is of %s; --binary chooses another file",
		     best->path);
	return best;
}

static int export_profile(struct export_job *export, profile_fn *write)
{
	const struct image *image = NULL;
	struct tally tally = {};
	struct output output;
	int ret = -1;

	if (!export_decode(export, &tally_observer, &tally)) {
		tally_finish(&tally);
		image = choose_image(export, &tally);
	}
	if (image && !output_open(&output, export->path)) {
		write(output.file, &tally, image);
		ret = output_close(&output);
	}
	tally_release(&tally);
	return ret;
}

static bool is_same_run(const struct count *count, const struct count *other)
{
	return count->image == other->image && count->from == other->from &&
	       count->to == other->to && other->type != COUNT_BRANCH;
}

/* AutoFDO keeps only the last count of a range, so a taken run takes in the other. */
static uint64_t autofdo_times(const struct tally *tally,
			      const struct count *count, bool branches)
{
	if (branches || count->type == COUNT_BRANCH)
		return branches && count->type == COUNT_BRANCH && count->from &&
				       count->to ?
			       count->times :
			       0;
	if (count < vec_last(&tally->counts) && is_same_run(count, count + 1))
		return 0;
	return count->times +
	       (count > tally->counts.items && is_same_run(count, count - 1) ?
			count[-1].times :
			0);
}

/* It counts from the first segment that is loaded, which holds the file's header. */
static void write_autofdo_list(FILE *out, const struct tally *tally,
			       const struct image *image, bool branches)
{
	uint64_t times, base = image->segments.items->address -
			       image->segments.items->offset;
	struct counts counts = counts_of(tally, image);
	size_t length = 0;

	vec_for_each(count, &counts)
		length += !!autofdo_times(tally, count, branches);
	fprintf(out, "%zu\n", length);
	vec_for_each(count, &counts) {
		times = autofdo_times(tally, count, branches);
		if (times)
			fprintf(out, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n",
				count->from - base, branches ? "->" : "-",
				count->to - base, times);
	}
}

static void write_autofdo(FILE *out, const struct tally *tally,
			  const struct image *image)
{
	write_autofdo_list(out, tally, image, false);
	/* Single addresses are for profiles without ranges. */
	fputs("0\n", out);
	write_autofdo_list(out, tally, image, true);
}

/* A trace does not tell what was mispredicted. */
static void write_bolt(FILE *out, const struct tally *tally,
		       const struct image *image)
{
	struct counts counts = counts_of(tally, image);

	vec_for_each(count, &counts)
		fprintf(out, "%c %" PRIx64 " %" PRIx64 " %" PRIu64 "%s\n",
			count->type == COUNT_BRANCH ? 'B' : 'F', count->from,
			count->to, count->times,
			count->type == COUNT_BRANCH ? " 0" : "");
}

int export_autofdo(struct export_job *export)
{
	return export_profile(export, write_autofdo);
}

int export_bolt(struct export_job *export)
{
	return export_profile(export, write_bolt);
}
