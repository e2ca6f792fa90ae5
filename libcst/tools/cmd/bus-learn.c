// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/stat.h>

#include "learn.h"
#include "output.h"
#include "topology.h"
#include "commands.h"
#include "board-apply.h"

#define EVIDENCE "learn-evidence.txt"
/* Fewer could share a bit by chance. */
#define MIN_OVERFLOWS 32
#define NR_STATISTICS 2
#define LINE_WIDTH    79

struct lesson {
	struct bus_setup setup;
	const char *output;
	struct transaction_study transactions;
	/* By &enum cst_measure. */
	struct solver statistics[NR_STATISTICS];
};

/* Whether the first word of an overflow can never be taken for that of @other. */
static bool differs(const struct strays *strays, const struct solver *other)
{
	const struct shape *own = &strays->shape, *shape = &other->shape;

	return !other->text || own->bits[0] != shape->bits[0] ||
	       (own->channel != UNFIXED && shape->channel != UNFIXED &&
		own->channel != shape->channel) ||
	       ((strays->ones & other->zeros) | (strays->zeros & other->ones));
}

static uint64_t tag_of(const struct strays *strays)
{
	return (strays->ones | strays->zeros) &
	       UINT64_MAX >> (64 - strays->shape.bits[0]);
}

/* A message that only floods bring, always in one shape. An STP error packet needs no entry. */
static bool knows_overflows(const struct lesson *lesson)
{
	const struct strays *strays = &lesson->transactions.strays;

	return strays->count >= MIN_OVERFLOWS && !strays->unlike &&
	       __builtin_popcountll(tag_of(strays) & ~(tag_of(strays) << 1)) <=
		       CST_MAX_PIECES &&
	       differs(strays, &lesson->transactions.solver) &&
	       differs(strays, &lesson->statistics[0]) &&
	       differs(strays, &lesson->statistics[1]);
}

static void print_overflow(const struct strays *strays, FILE *out)
{
	uint64_t tag = tag_of(strays), value = 0;
	unsigned int bit, low = 0, width = 0;

	fputs("\n[overflow]\n", out);
	shape_print(&strays->shape, out);
	for (bit = 0; bit < 64; bit++) {
		if (!(tag >> bit & 1)) {
			low = bit + 1;
			continue;
		}
		value |= (strays->ones >> bit & 1) << width++;
		if (!(tag >> bit & 2))
			fprintf(out, "%s0:%u:%u",
				width > bit - low + 1 ? "," : "tag = ", bit,
				low);
	}
	if (tag)
		fprintf(out, "\ntag_value = %#" PRIx64 "\n", value);
}

static int write_layout(const struct lesson *lesson, const char *path)
{
	const char *chip =
		board_text(lesson->setup.board, "board", "compatible");
	struct output output;
	size_t i;

	if (output_open(&output, path))
		return -1;
	fputs("; Measured by \"cst bus learn\". Documentation/layout-files.rst has the format.\n\n[layout]\nversion = 1\ndevice = cptracer2\n",
	      output.file);
	if (chip)
		fprintf(output.file, "compatible = %s\n", chip);
	fputs(lesson->transactions.solver.text, output.file);
	for (i = 0; i < NR_STATISTICS; i++)
		fputs(lesson->statistics[i].text ?: "", output.file);
	if (knows_overflows(lesson))
		print_overflow(&lesson->transactions.strays, output.file);
	return output_close(&output);
}

static void list_fields(const struct solver *solver, enum finding finding,
			const char *label)
{
	const struct unknown *field;
	int column = 0;

	for (field = solver->fields; field < solver->fields + CST_NR_VALUES;
	     field++) {
		if (!field->name || field->finding != finding)
			continue;
		if (!column)
			column = printf("  %-20s", label);
		if (column + 1 + strlen(field->name) > LINE_WIDTH)
			column = printf("\n  %-20s", "") - 1;
		column += printf(" %s", field->name);
	}
	if (column)
		putchar('\n');
}

/* Returns whether all that varied has fitted. */
static bool summarize(const struct solver *solver)
{
	const struct unknown *field;
	bool fitted = true;

	if (!solver->nr_messages) {
		printf("%s: left out; its messages fit no layout\n",
		       solver->section);
		return false;
	}
	printf("%s, from %zu messages:\n", solver->section, solver->nr_messages);
	list_fields(solver, FINDING_WHOLE, "measured");
	list_fields(solver, FINDING_PART, "measured in part");
	list_fields(solver, FINDING_CONSTANT, "did not vary");
	list_fields(solver, FINDING_MISFIT, "fit no layout");
	list_fields(solver, FINDING_UNTRIED, "not tried");
	for (field = solver->fields; field < solver->fields + CST_NR_VALUES;
	     field++)
		fitted &= field->finding != FINDING_MISFIT;
	return fitted && solver->text;
}

/* It has the addresses that other programs used. */
static int save_evidence(const struct lab *lab)
{
	mode_t mask = umask(0077);
	struct output output;
	int ret = output_open(&output, EVIDENCE);

	umask(mask);
	if (ret)
		return -1;
	fflush(lab->evidence);
	fprintf(output.file, "cst %s bus learn, on %s\n\n", CST_VERSION,
		board_text(lab->setup->board, "board", "compatible") ?:
			"an unknown board");
	fwrite(lab->evidence_text, 1, lab->evidence_bytes, output.file);
	if (output_close(&output) || outputs_commit())
		return -1;
	note("what the probes sent is in %s; please attach that to a bug report",
	     EVIDENCE);
	return 0;
}

static int save(const struct lesson *lesson)
{
	const struct unknown *address =
		&lesson->transactions.solver.fields[CST_VALUE_ADDRESS];
	uint64_t unit = address->found & -address->found;

	if (unit > 1)
		printf("Addresses are rounded down to %" PRIu64 " bytes.\n",
		       unit);
	puts("A field that is measured in part is given only for traffic like that of this run.");
	fflush(stdout);
	if (lesson->output &&
	    (write_layout(lesson, lesson->output) || outputs_commit()))
		return -1;
	if (mkdir(LEARNT_DIRECTORY, 0755) && errno != EEXIST)
		return fail("%s: %s", LEARNT_DIRECTORY, strerror(errno));
	if (write_layout(lesson, LEARNT_LAYOUT) || outputs_commit())
		return -1;
	if (board_text(lesson->setup.board, "board", "compatible"))
		note("the layout is in %s, where cst finds it from now on",
		     LEARNT_LAYOUT);
	else
		note("the layout is in %s; the board file names no chip, so give it with --layout",
		     LEARNT_LAYOUT);
	return 0;
}

static int refuse(const struct lesson *lesson, const struct lab *lab)
{
	const struct transaction_study *study = &lesson->transactions;

	if (!study->saw_own_traffic)
		note("%s sent nothing for this program's own reads and writes; name a probe between the CPUs and the DDR with --probe",
		     lesson->setup.probes.items[0]);
	else if (!study->solver.nr_messages)
		note("transaction messages do not repeat in one shape of up to %d packets, so no layout describes them",
		     MESSAGE_WORDS);
	else
		note("no bits of the transaction messages follow the address, so no layout describes them");
	save_evidence(lab);
	return -1;
}

static int experiment(struct lesson *lesson, struct lab *lab)
{
	const struct solver *transactions = &lesson->transactions.solver;
	bool fitted;
	size_t i;

	if (learn_transactions(lab, &lesson->transactions))
		return -1;
	if (transactions->fields[CST_VALUE_ADDRESS].finding < FINDING_PART)
		return refuse(lesson, lab);
	for (i = 0; i < NR_STATISTICS; i++)
		if (learn_statistics(lab, &lesson->statistics[i], i))
			return -1;
	fitted = summarize(transactions);
	for (i = 0; i < NR_STATISTICS; i++)
		fitted &= summarize(&lesson->statistics[i]);
	return save(lesson) ?: fitted ? 0 : save_evidence(lab);
}

static int learn(struct lesson *lesson)
{
	struct bus_setup *setup = &lesson->setup;
	struct lab lab;
	int ret;

	setup->desc.measure = CST_MEASURE_TRANSACTIONS;
	setup->unlearnt = true;
	if (bus_setup_finish(setup))
		return -1;
	if (!topology_has(setup->topo, CST_KIND_CPT2_PROBE))
		return fail(
			"only CP Tracer 2 can be learnt, and this board's file has none of its probes");
	ret = lab_open(&lab, setup) ?: experiment(lesson, &lab);
	lab_close(&lab);
	return ret;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "board", required_argument, NULL, OPTION_BOARD },
		{ "output", required_argument, NULL, 'o' },
		{ "probe", required_argument, NULL, OPTION_PROBE },
		{ "take-over", no_argument, NULL, OPTION_TAKE_OVER },
		OPTION_HELP,
		{},
	};
	struct lesson *lesson = allocate(struct lesson);
	int option, ret;
	size_t i;

	while ((option = next_option(argc, argv, "ho:", options)) != -1) {
		if (option == 'o')
			lesson->output = optarg;
		else
			bus_setup_option(&lesson->setup, option, optarg);
	}
	no_operands(argc, argv);
	ret = learn(lesson);
	ret = board_give_back(&lesson->setup.choice, lesson->setup.applied) ?:
									      ret;
	bus_setup_release(&lesson->setup);
	free(lesson->transactions.solver.text);
	for (i = 0; i < NR_STATISTICS; i++)
		free(lesson->statistics[i].text);
	free(lesson);
	return !!ret;
}

EMBED_HELP("bus-learn");

const struct command bus_learn_command = {
	.name = "bus learn",
	.help = help,
	.run = run,
};
