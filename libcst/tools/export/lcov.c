// SPDX-License-Identifier: MIT
/*
 * Coverage from the line tables. A line ran as often as the most frequent of its statements in
 * each function or inlined copy, and those add up. Each conditional branch of the machine code
 * has two outcomes.
 *
 * lcov 2 refuses a file whose records contradict each other, which optimised code invites: a
 * function can have run only where it was inlined, and a branch can lie on a line that has no
 * statement. So each function and branch also counts for its line, and a function with a line
 * that ran has itself run.
 */
#include "debug.h"
#include "export.h"
#include "images.h"
#include "insn.h"
#include "output.h"
#include "symbol-match.h"

/* How far ahead of its branch a condition's mark is looked for. */
#define MAX_HOIST_BYTES 256

/* In the order in which those of one line are taken. */
enum fact_type {
	FACT_FUNCTION,
	FACT_BRANCH,
	FACT_LINE,
};

struct fact {
	struct position at;
	enum fact_type type;
	uint64_t times;
	uint64_t taken;
	const char *name;
	/* Numbers the function that it is in, and points to the copy within that. */
	size_t host;
	const struct inlined *copy;
	size_t order;
};

struct facts {
	struct fact *items;
	size_t count;
	size_t room;
};

struct coverage {
	const struct export_job *export;
	struct facts facts;
	/* What is in hand. */
	struct image_tally *tally;
	size_t nr_hosts;
	/* Whether what has no count in that function is known not to have run. */
	bool is_whole;
	/* The last statement that has a conditional branch next after its mark. */
	struct line guard;
	/* Marks that may have been hoisted above a guard. One that is replaced loses is_statement. */
	struct {
		struct line *items;
		size_t count;
		size_t room;
	} doubtful;
	const struct symbol *function;
};

static bool is_of_all_calls(const struct flow *flow,
			    const struct symbol *function)
{
	bool named = !flow->selection->functions.count;

	vec_for_each(name, &flow->selection->functions)
		named |= symbol_matches(function->name, *name);
	return named && (!flow->capture->function || function->is_root);
}

/* Code that may have run untraced is left out, as the format cannot call it unknown. */
static void add_fact(struct coverage *coverage, enum fact_type type,
		     struct position at, uint64_t address, const char *name)
{
	const struct capture *capture = coverage->tally->capture;
	const struct image *image = coverage->tally->image;
	struct level level = tally_at(coverage->tally, address);
	bool is_whole = coverage->is_whole &&
			!capture_hides(capture, image, address, 1);

	if (!at.file ||
	    (!is_whole &&
	     (!level.times || (type == FACT_BRANCH &&
			       (!level.taken || level.taken == level.times)))))
		return;
	*vec_push(&coverage->facts) =
		(struct fact){ at,
			       type,
			       level.times,
			       level.taken,
			       name,
			       coverage->nr_hosts,
			       debug_inlined(capture, image, address) };
	vec_last(&coverage->facts)->order = coverage->facts.count;
}

static bool is_same_line(struct position a, struct position b)
{
	return a.line == b.line && a.file && b.file && !strcmp(a.file, b.file);
}

static bool is_call(struct insn insn, const struct symbol *caller)
{
	return (insn_branches(&insn) && insn.links) ||
	       (insn.type == INSN_DIRECT &&
		insn.value - caller->address >= caller->bytes);
}

/* Whether the first branch after a statement's mark is that statement's own condition. */
static bool is_guard(const struct coverage *coverage, const struct line *line)
{
	const struct symbol *function = coverage->function;
	struct walk walk = { function->image, line->address, function->thumb };
	uint64_t address;
	struct insn insn;

	do {
		address = walk.address;
		insn = walk_next(&walk);
	} while (!insn_branches(&insn) &&
		 address - line->address < MAX_HOIST_BYTES);
	return insn.conditional &&
	       is_same_line(line->at, debug_line(coverage->tally->capture,
						 walk.image, address, NULL));
}

/*
 * A compiler that computes several conditions at once marks all their statements at one address,
 * ahead of the first condition's branch. The later ones would then count even when that branch
 * skips them. Their own branches and calls cannot run ahead, so those count instead.
 */
static void add_line(const struct line *line, void *context)
{
	struct coverage *coverage = context;
	const struct line *guard = &coverage->guard;

	if (!line->is_statement)
		return;
	if (guard->at.file && line->address == guard->address &&
	    line->at.file == guard->at.file && line->at.line > guard->at.line) {
		*vec_push(&coverage->doubtful) = *line;
		return;
	}
	if (is_guard(coverage, line))
		coverage->guard = *line;
	add_fact(coverage, FACT_LINE, line->at, line->address, NULL);
}

static void add_branch(struct coverage *coverage, struct insn insn,
		       uint64_t address)
{
	struct position at = debug_line(coverage->tally->capture,
					coverage->function->image, address,
					NULL);

	if (insn.conditional)
		add_fact(coverage, FACT_BRANCH, at, address, NULL);
	vec_for_each(mark, &coverage->doubtful) {
		if (!is_same_line(mark->at, at))
			continue;
		mark->is_statement = false;
		add_fact(coverage, FACT_LINE, at, address, NULL);
	}
}

static void add_copy(const struct inlined *inlined, uint64_t entry,
		     void *context)
{
	struct coverage *coverage = context;

	add_fact(coverage, FACT_FUNCTION,
		 debug_definition(coverage->tally->capture, inlined->function),
		 entry, inlined->function->name);
}

static void add_function(struct coverage *coverage,
			 const struct symbol *function)
{
	struct walk walk = { function->image, function->address,
			     function->thumb };
	const struct capture *capture = coverage->tally->capture;
	const struct export_job *export = coverage->export;
	uint64_t address;
	struct insn insn;

	if (!origin_of(capture, function)->unit)
		return;
	coverage->nr_hosts++;
	coverage->function = function;
	coverage->guard = (struct line){};
	coverage->doubtful.count = 0;
	coverage->is_whole = export_is_whole(&export->flow) &&
			     !export->others_are_partial &&
			     is_of_all_calls(&export->flow, function);
	debug_visit(capture, function,
		    &(struct debug_visitor){ add_line, add_copy, coverage });
	/* These parts are entered from the function's own code, or its inlined beginning. */
	if (!function->nameless && !symbol_is_cold_part(function->name) &&
	    !strstr(function->name, ".part."))
		add_fact(coverage, FACT_FUNCTION,
			 debug_definition(capture, function), function->address,
			 function->name);
	while (walk.address - function->address < function->bytes &&
	       image_segment_at(walk.image, walk.address)) {
		address = walk.address;
		insn = walk_next(&walk);
		if (insn.conditional || is_call(insn, function))
			add_branch(coverage, insn, address);
	}
	vec_for_each(mark, &coverage->doubtful)
		if (mark->is_statement)
			add_fact(coverage, FACT_LINE, mark->at, mark->address,
				 NULL);
}

/* A compiler's clone counts as the function that it was made of. */
static int name_length(const char *name)
{
	return (int)strcspn(name, ".");
}

static int compare_names(const struct fact *left, const struct fact *right)
{
	if (left->type != FACT_FUNCTION)
		return 0;
	return COMPARE(name_length(left->name), name_length(right->name)) ?:
		       strncmp(left->name, right->name, name_length(left->name));
}

static int compare_facts(const void *a, const void *b)
{
	const struct fact *left = a, *right = b;

	if (left->at.file != right->at.file &&
	    strcmp(left->at.file, right->at.file) != 0)
		return strcmp(left->at.file, right->at.file);
	if (left->at.line != right->at.line || left->type != right->type)
		return COMPARE(left->at.line, right->at.line) ?:
			       COMPARE(left->type, right->type);
	if (left->type == FACT_LINE && left->host == right->host &&
	    left->copy != right->copy)
		return COMPARE((uintptr_t)left->copy, (uintptr_t)right->copy);
	return compare_names(left, right) ?: COMPARE(left->order, right->order);
}

/* The records of one file. */
struct sheet {
	struct facts functions;
	struct facts branches;
	struct facts lines;
};

/* Takes the facts of one line, and returns the first of the next. */
static const struct fact *
take_line(struct sheet *sheet, const struct fact *first, const struct fact *end)
{
	uint64_t sums[FACT_LINE + 1] = {}, most = 0;
	const struct fact *fact;
	bool follows;

	for (fact = first; fact < end && fact->at.line == first->at.line;
	     fact++) {
		follows = fact > first && fact[-1].type == fact->type;
		if (fact->type == FACT_FUNCTION && follows &&
		    !compare_names(fact, fact - 1))
			vec_last(&sheet->functions)->times += fact->times;
		else if (fact->type != FACT_LINE)
			*vec_push(fact->type == FACT_BRANCH ?
					  &sheet->branches :
					  &sheet->functions) = *fact;
		if (fact->type == FACT_FUNCTION || !follows ||
		    fact[-1].host != fact->host || fact[-1].copy != fact->copy)
			most = 0;
		sums[fact->type] += MAX(fact->times, most) - most;
		most = MAX(fact->times, most);
	}
	*vec_push(&sheet->lines) =
		(struct fact){ first->at,
			       .times = sums[FACT_FUNCTION]	?:
						sums[FACT_LINE] ?:
						sums[FACT_BRANCH],
			       .taken = sums[FACT_BRANCH] };
	return fact;
}

/* lcov takes a function to reach from its line to that of the next. */
static void reconcile(struct sheet *sheet)
{
	struct fact *function = sheet->functions.items,
		    *end = function + sheet->functions.count, *owner = NULL;

	vec_for_each(line, &sheet->lines) {
		for (; function < end && function->at.line <= line->at.line;
		     function++)
			if (!owner || owner->at.line != function->at.line ||
			    function->times)
				owner = function;
		if (owner && line->times && !owner->times)
			owner->times = 1;
	}
}

static void write_branches(FILE *out, const struct sheet *sheet)
{
	const struct fact *line = sheet->lines.items;
	unsigned int index = 0, found = 0, hit = 0;

	vec_for_each(branch, &sheet->branches) {
		for (; line->at.line < branch->at.line; line++)
			index = 0;
		/* Another copy of the line ran, which has no branch. lcov has no way to say that. */
		if (line->times && !line->taken)
			continue;
		if (branch->times)
			fprintf(out,
				"BRDA:%u,0,%u,%" PRIu64
				"\nBRDA:%u,0,%u,%" PRIu64 "\n",
				line->at.line, index,
				branch->times - branch->taken, line->at.line,
				index + 1, branch->taken);
		else
			fprintf(out, "BRDA:%u,0,%u,-\nBRDA:%u,0,%u,-\n",
				line->at.line, index, line->at.line, index + 1);
		index += 2;
		found += 2;
		hit += (branch->times > branch->taken) + (branch->taken > 0);
	}
	fprintf(out, "BRF:%u\nBRH:%u\n", found, hit);
}

static void write_record(FILE *out, const struct capture *capture,
			 const struct fact *first, const struct fact *end)
{
	struct sheet sheet = {};
	size_t hit = 0;

	fprintf(out, "TN:%s\nSF:%s\n",
		capture->strobed ? "sampled" :
		capture->partial ? "filtered" :
				   "",
		first->at.file);
	while (first < end)
		first = take_line(&sheet, first, end);
	reconcile(&sheet);
	vec_for_each(function, &sheet.functions) {
		fprintf(out, "FN:%u,%.*s\nFNDA:%" PRIu64 ",%.*s\n",
			function->at.line, name_length(function->name),
			function->name, function->times,
			name_length(function->name), function->name);
		hit += !!function->times;
	}
	fprintf(out, "FNF:%zu\nFNH:%zu\n", sheet.functions.count, hit);
	write_branches(out, &sheet);
	hit = 0;
	vec_for_each(line, &sheet.lines) {
		fprintf(out, "DA:%u,%" PRIu64 "\n", line->at.line, line->times);
		hit += !!line->times;
	}
	fprintf(out, "LF:%zu\nLH:%zu\nend_of_record\n", sheet.lines.count, hit);
	free(sheet.functions.items);
	free(sheet.branches.items);
	free(sheet.lines.items);
}

static int write_coverage(const struct export_job *export,
			  struct coverage *coverage)
{
	const struct capture *capture = export->flow.capture;
	const struct fact *first;
	struct output output;

	if (!coverage->facts.count)
		return fail("%s has source lines; build with -g, and give the file with --image, or its root with --sysroot",
			    export->binary ? "no such file that ran" :
					     "no file that ran");
	if (capture->partial || selection_is_partial(export->flow.selection) ||
	    !export_is_whole(&export->flow) || export->others_are_partial)
		note("not all that ran is in this export, so lines may have run more often than is written, and those that may have run unseen are left out");
	if (output_open(&output, export->path))
		return -1;
	vec_sort(&coverage->facts, compare_facts);
	first = coverage->facts.items;
	vec_for_each(fact, &coverage->facts) {
		if (fact < vec_last(&coverage->facts) &&
		    !strcmp(fact->at.file, fact[1].at.file))
			continue;
		write_record(output.file, capture, first, fact + 1);
		first = fact + 1;
	}
	return output_close(&output);
}

int export_lcov(struct export_job *export)
{
	struct coverage coverage = { export };
	struct tally tally = {};
	int ret = export_tally(export, &tally);

	vec_for_each(image, &tally.images) {
		if (ret || (export->binary &&
			    !image_is_named(image->image, export->binary)))
			continue;
		coverage.tally = image;
		vec_for_each(symbol, &image->image->symbols)
			add_function(&coverage, symbol);
	}
	if (!ret)
		ret = write_coverage(export, &coverage);
	tally_release(&tally);
	free(coverage.facts.items);
	free(coverage.doubtful.items);
	return ret;
}
