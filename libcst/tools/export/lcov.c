// SPDX-License-Identifier: MIT
/*
 * Coverage from the line tables. A line ran as often as the most frequent of its
 * statements. Each conditional branch of the machine code has two outcomes.
 */
#include "export.h"
#include "images.h"
#include "insn.h"
#include "lines.h"
#include "output.h"
#include "tally.h"
#include "lines-dwarf.h"

/* In the order of a record. */
enum fact_type {
	FACT_FUNCTION,
	FACT_BRANCH,
	FACT_LINE,
};

struct fact {
	const struct line *line;
	enum fact_type type;
	uint64_t times;
	uint64_t taken;
	const char *name;
	size_t order;
};

/* From @address on, instructions ran @times; a branch just there was @taken. */
struct step {
	uint64_t address;
	uint64_t times;
	uint64_t taken;
};

struct coverage {
	struct tally tally;
	const struct flow *flow;
	const struct image *image;
	DECLARE_VEC(struct fact) facts;
	/* Of the image in hand, by address. */
	DECLARE_VEC(struct step) steps;
};

static int compare_steps(const void *a, const void *b)
{
	return COMPARE(((const struct step *)a)->address,
		       ((const struct step *)b)->address);
}

static void find_steps(struct coverage *coverage, const struct image *image)
{
	struct step *last = NULL;
	uint64_t times = 0;

	coverage->steps.count = 0;
	vec_for_each(count, &coverage->tally.counts) {
		if (count->image != image || count->type == COUNT_BRANCH)
			continue;
		*vec_push(&coverage->steps) =
			(struct step){ count->from, count->times };
		*vec_push(&coverage->steps) =
			(struct step){ count->to + 1, -count->times };
		if (count->type == COUNT_RUN_TAKEN)
			*vec_push(&coverage->steps) =
				(struct step){ count->to, 0, count->times };
	}
	vec_sort(&coverage->steps, compare_steps);
	vec_for_each(step, &coverage->steps) {
		times += step->times;
		step->times = times;
		if (last && last->address == step->address)
			step->taken += last->taken;
		last = step;
	}
}

static bool is_of_all_calls(const struct flow *flow,
			    const struct symbol *function)
{
	return (!flow->capture->function || function->is_root) &&
	       (!flow->selection->functions.count ||
		flow_is_named((struct flow *)flow, function));
}

/* Whether the recording would have it, if any code had run. */
static bool is_whole(const struct flow *flow)
{
	const struct capture *capture = flow->capture;
	const struct selection *selection = flow->selection;

	if (capture->partial && (capture->version < 2 || capture->strobed ||
				 capture->has_start_stop))
		return false;
	return !capture->losses.count && !flow->totals.absences.count &&
	       !selection->from && !selection->to && !selection->cpus.count &&
	       !selection->id && !get_bool(capture->session, "incomplete");
}

/* Code that may have run untraced is left out, as the format cannot call it unknown. */
static bool never_ran(const struct coverage *coverage, uint64_t address)
{
	const struct flow *flow = coverage->flow;

	return is_whole(flow) &&
	       is_of_all_calls(flow, image_symbol_at(coverage->image, address)) &&
	       !capture_hides(flow->capture, coverage->image, address, 1);
}

static void add_fact(struct coverage *coverage, enum fact_type type,
		     const struct line *line, uint64_t address, const char *name)
{
	size_t i = vec_search(step, &coverage->steps, step->address <= address);
	struct step step = i ? coverage->steps.items[i - 1] : (struct step){};
	struct fact *fact;

	if (!step.times && !never_ran(coverage, address))
		return;
	if (type == FACT_BRANCH && !never_ran(coverage, address) &&
	    (step.address != address || !step.taken || step.taken == step.times))
		return;
	fact = vec_push(&coverage->facts);
	*fact = (struct fact){
		.line = line,
		.type = type,
		.times = step.times,
		.taken = step.address == address ? step.taken : 0,
		.name = name,
		.order = coverage->facts.count,
	};
}

static void add_function(struct coverage *coverage, const struct lines *lines,
			 const struct symbol *function)
{
	struct walk walk = { function->image, function->address,
			     function->thumb };
	const struct line *line = lines_at(lines, function->address);
	uint64_t address;

	if (!line || function->nameless)
		return;
	add_fact(coverage, FACT_FUNCTION, line, function->address,
		 function->name);
	while (walk.address - function->address < function->bytes &&
	       image_segment_at(walk.image, walk.address)) {
		address = walk.address;
		line = lines_at(lines, address);
		if (walk_next(&walk).conditional && line)
			add_fact(coverage, FACT_BRANCH, line, address, NULL);
	}
}

static void add_image(struct coverage *coverage, const struct capture *capture,
		      const struct image *image)
{
	const struct lines *lines;

	coverage->image = image;
	find_steps(coverage, image);
	if (!coverage->steps.count)
		return;
	lines = image_lines(capture, image);
	/* The lines of what the linker has dropped are in no function. */
	vec_for_each(line, &lines->rows)
		if (line->file && line->is_statement &&
		    image_symbol_at(image, line->address)->bytes)
			add_fact(coverage, FACT_LINE, line, line->address, NULL);
	vec_for_each(symbol, &image->symbols)
		add_function(coverage, lines, symbol);
}

static int compare_facts(const void *a, const void *b)
{
	const struct fact *left = a, *right = b;

	return strcmp(left->line->file, right->line->file)		?:
		       COMPARE(left->type, right->type)			?:
		       COMPARE(left->line->number, right->line->number) ?:
		       COMPARE(left->order, right->order);
}

static bool are_alike(const struct fact *fact, const struct fact *other)
{
	return fact->type == other->type &&
	       fact->line->number == other->line->number;
}

static void write_branch(FILE *out, const struct fact *fact, unsigned int index,
			 uint64_t times)
{
	fprintf(out, "BRDA:%u,0,%u,", fact->line->number, index);
	if (fact->times)
		fprintf(out, "%" PRIu64 "\n", times);
	else
		fputs("-\n", out);
}

/* The facts of one file. */
static void write_record(FILE *out, const struct capture *capture,
			 const struct fact *first, const struct fact *end)
{
	size_t found[FACT_LINE + 1] = {}, hit[FACT_LINE + 1] = {};
	const struct fact *fact;
	unsigned int index = 0;
	uint64_t times = 0;

	fprintf(out, "TN:%s\nSF:%s\n",
		capture->strobed ? "sampled" :
		capture->partial ? "filtered" :
				   "",
		first->line->file);
	for (fact = first; fact < end; fact++) {
		if (fact == first || !are_alike(fact, fact - 1)) {
			index = 0;
			times = 0;
		}
		times = fact->type == FACT_LINE ? MAX(times, fact->times) :
						  fact->times;
		if (fact->type == FACT_LINE && fact + 1 < end &&
		    are_alike(fact, fact + 1))
			continue;
		if (fact->type == FACT_FUNCTION) {
			fprintf(out, "FN:%u,%s\nFNDA:%" PRIu64 ",%s\n",
				fact->line->number, fact->name, times,
				fact->name);
		} else if (fact->type == FACT_LINE) {
			fprintf(out, "DA:%u,%" PRIu64 "\n", fact->line->number,
				times);
		} else {
			times -= fact->taken;
			write_branch(out, fact, index++, times);
			write_branch(out, fact, index++, fact->taken);
			found[FACT_BRANCH]++;
			hit[FACT_BRANCH] += !!fact->taken;
		}
		found[fact->type]++;
		hit[fact->type] += !!times;
	}
	fprintf(out,
		"FNF:%zu\nFNH:%zu\nBRF:%zu\nBRH:%zu\nLF:%zu\nLH:%zu\nend_of_record\n",
		found[FACT_FUNCTION], hit[FACT_FUNCTION], found[FACT_BRANCH],
		hit[FACT_BRANCH], found[FACT_LINE], hit[FACT_LINE]);
}

static int write_coverage(const struct export_job *export,
			  struct coverage *coverage)
{
	const struct capture *capture = export->flow.capture;
	const struct fact *first;
	struct output output;

	tally_finish(&coverage->tally);
	vec_for_each(image, &capture->images)
		if (!export->binary || image_is_named(*image, export->binary))
			add_image(coverage, capture, *image);
	if (!coverage->facts.count)
		return fail("%s has source lines; build with -g, and give the file with --image, or its root with --sysroot",
			    export->binary ? "no such file that ran" :
					     "no file that ran");
	if (capture->partial || selection_is_partial(export->flow.selection) ||
	    !is_whole(&export->flow))
		note("not all that ran is in this export, so lines may have run more often than is written, and those that may have run unseen are left out");
	if (output_open(&output, export->path))
		return -1;
	vec_sort(&coverage->facts, compare_facts);
	first = coverage->facts.items;
	vec_for_each(fact, &coverage->facts) {
		if (fact < vec_last(&coverage->facts) &&
		    !strcmp(fact->line->file, fact[1].line->file))
			continue;
		write_record(output.file, capture, first, fact + 1);
		first = fact + 1;
	}
	return output_close(&output);
}

int export_lcov(struct export_job *export)
{
	struct coverage coverage = { .flow = &export->flow };
	int ret = export_decode(export, &tally_observer, &coverage.tally);

	if (!ret)
		ret = write_coverage(export, &coverage);
	tally_release(&coverage.tally);
	free(coverage.facts.items);
	free(coverage.steps.items);
	return ret;
}
