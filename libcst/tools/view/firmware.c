// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

#include "firmware.h"
#include "print.h"

#define NR_PORTS 256

struct console {
	unsigned int port;
	bool is_terminal;
	/* The ports that were written, as far as they are an ITM's. */
	bool written[NR_PORTS];
	bool has_text;
};

/* A write of 2 or 4 bytes has its first character lowest, and may be padded with zeros. */
static void print_characters(struct flow *flow, const struct element *write,
			     const struct symbol *function)
{
	struct console *console = flow->context;
	unsigned char c;
	size_t i;

	if (write->type != ELEMENT_STM_DATA)
		return;
	if (write->channel < NR_PORTS)
		console->written[write->channel] = true;
	if (write->channel != console->port)
		return;
	console->has_text = true;
	for (i = 0; i < write->end; i++) {
		c = write->number >> 8 * i;
		if (c)
			putchar(console->is_terminal && iscntrl(c) &&
						!isspace(c) ?
					'?' :
					c);
	}
}

int firmware_print_text(struct flow *flow, unsigned int port)
{
	static const struct observer observer = { .element = print_characters };
	struct console console = { port, isatty(STDOUT_FILENO) };
	unsigned int other;

	flow->observer = &observer;
	flow->context = &console;
	flow->lists = true;
	if (flow_run(flow))
		return -1;
	losses_note(&flow->capture->losses);
	if (console.has_text)
		return 0;
	for (other = 0; other < NR_PORTS; other++)
		if (console.written[other])
			return fail("%s: nothing was written to port %u; try --port %u",
				    flow->capture->path, port, other);
	return fail("%s: nothing was written to port %u", flow->capture->path,
		    port);
}

struct place_count {
	const char *name;
	uint64_t samples;
};

/* The first two are for what has no symbol. Then come the symbols, by their index. */
enum {
	SAMPLES_ASLEEP,
	SAMPLES_UNKNOWN,
	SAMPLES_OF_SYMBOLS
};

struct sample_counts {
	DECLARE_VEC(struct place_count) rows;
	uint64_t total;
};

static void count_sample(struct flow *flow, const struct element *sample,
			 const struct symbol *function)
{
	struct sample_counts *counts = flow->context;
	struct place_count *row;
	uint64_t offset;

	if (sample->type != ELEMENT_HARDWARE || sample->master != DWT_PC_SAMPLE)
		return;
	function = view_symbol(&flow->view, sample->number, &offset);
	if (sample->end == 1) {
		row = vec_reach(&counts->rows, SAMPLES_ASLEEP);
		row->name = "[asleep]";
	} else if (function) {
		row = vec_reach(&counts->rows,
				SAMPLES_OF_SYMBOLS + function->index);
		row->name = symbol_label(function);
	} else {
		row = vec_reach(&counts->rows, SAMPLES_UNKNOWN);
		row->name = "[unknown]";
	}
	row->samples++;
	counts->total++;
}

static int compare_counts(const void *a, const void *b)
{
	const struct place_count *left = a, *right = b;

	return COMPARE(right->samples, left->samples) ?:
		       strcmp(left->name ?: "", right->name ?: "");
}

static void put_samples(const struct sample_counts *counts,
			const struct losses *losses)
{
	json_object *object, *root = must(json_object_new_object());
	json_object *rows = put_array(root, "functions");

	put_number(root, "samples", counts->total);
	vec_for_each(row, &counts->rows) {
		object = append_object(rows);
		put_text(object, "name", row->name);
		put_number(object, "samples", row->samples);
	}
	losses_to_json(root, losses);
	print_json(root, false);
}

static void print_samples(const struct sample_counts *counts,
			  const struct losses *losses)
{
	printf("%" PRIu64
	       " samples of the PC. They show where time went, and count no calls.\n",
	       counts->total);
	losses_print(losses);
	printf("\n%10s %7s  function\n", "samples", "share");
	vec_for_each(row, &counts->rows)
		printf("%10" PRIu64 " %6.1f%%  %s\n", row->samples,
		       100.0 * (double)row->samples / (double)counts->total,
		       row->name);
}

int firmware_print_samples(struct flow *flow, size_t most_rows, bool json)
{
	static const struct observer observer = { .element = count_sample };
	struct sample_counts counts = {};
	int ret;

	flow->observer = &observer;
	flow->context = &counts;
	ret = flow_run(flow);
	if (!ret && !counts.total)
		ret = fail("%s has no samples of the PC, which PCSAMPLENA in DWT_CTRL turns on; \"cst decode\" lists what it has",
			   flow->capture->path);
	if (!ret) {
		if (vec_reach(&counts.rows, SAMPLES_UNKNOWN)->samples)
			note("some samples are in no known code; give the firmware with --image FILE");
		vec_sort(&counts.rows, compare_counts);
		counts.rows.count = MIN(most_rows, vec_search(row, &counts.rows,
							      row->samples));
		(json ? put_samples : print_samples)(&counts,
						     &flow->capture->losses);
	}
	free(counts.rows.items);
	return ret;
}

bool firmware_has_only_itm(const struct capture *capture)
{
	vec_for_each(source, &capture->sources)
		if ((*source)->protocol != PROTOCOL_ITM)
			return false;
	return capture->sources.count;
}
