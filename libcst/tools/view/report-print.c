// SPDX-License-Identifier: MIT
/* The report for people: what the capture is and lacks, and then its busiest rows. */
#include <stdio.h>

#include "report.h"
#include "print.h"

/* Of the instructions, below which functions without names are not worth a remark. */
#define NAMELESS_PERCENT 5

static const char *const row_names[][2] = {
	[BY_FUNCTION] = { "function", "functions" },
	[BY_LIBRARY] = { "library", "libraries" },
	[BY_THREAD] = { "thread", "threads" },
	[BY_PROCESS] = { "process", "processes" },
};

uint64_t report_figure(const struct report *report, const struct row *row,
		       enum figure figure)
{
	const struct cost *total = &row->total;
	const uint64_t figures[] = {
		[FIGURE_CALLS] = row->calls,
		[FIGURE_INSTRUCTIONS] = row->own.instructions,
		[FIGURE_TOTAL_INSTRUCTIONS] = total->instructions,
		[FIGURE_TIME] = row->own.time,
		[FIGURE_TOTAL_TIME] = total->time,
		[FIGURE_UNTRACED] = total->untraced +
				    (report->flow.knows_off ? 0 : total->off),
		[FIGURE_OFF] = total->off,
		[FIGURE_HELD] = total->held,
		[FIGURE_ELAPSED] = cost_elapsed(total),
		[FIGURE_OWN_BUS_BYTES] = to_integer(row->bus.own),
		[FIGURE_BUS_BYTES] = to_integer(row->bus.total),
		[FIGURE_NAME] = 0,
	};

	return figures[figure];
}

struct path path_to(const struct node *node)
{
	const struct node *at;
	struct path path = {};
	size_t count = 0;

	for (at = node; at->function; at = at->parent)
		count++;
	vec_extend(&path, count);
	for (at = node; at->function; at = at->parent)
		path.items[--count] = at->function;
	return path;
}

static double percent(const struct report *report, uint64_t instructions)
{
	return 100.0 * (double)instructions /
	       (double)report->flow.totals.instructions;
}

/* NULL if the column is not shown. Nanoseconds have their unit in each cell. */
static const char *title_of(const struct report *report, enum figure figure)
{
	static const char *const titles[][2] = {
		[FIGURE_CALLS] = { "calls", "calls" },
		[FIGURE_INSTRUCTIONS] = { "own-instr", "own-instr" },
		[FIGURE_TOTAL_INSTRUCTIONS] = { "total-instr", "total-instr" },
		[FIGURE_TIME] = { "own-time", "own-ticks" },
		[FIGURE_TOTAL_TIME] = { "total-time", "total-ticks" },
		[FIGURE_UNTRACED] = { "untraced", "unseen-ticks" },
		[FIGURE_OFF] = { "off-cpu" },
		[FIGURE_HELD] = { "held" },
		[FIGURE_ELAPSED] = { "elapsed", "elapsed-ticks" },
		[FIGURE_OWN_BUS_BYTES] = { "own-bus" },
		[FIGURE_BUS_BYTES] = { "bus-bytes" },
	};
	const struct flow *flow = &report->flow;

	if (figure >= FIGURE_OWN_BUS_BYTES &&
	    (!report->profile.traffic || report->by >= BY_THREAD))
		return NULL;
	if ((figure >= FIGURE_TIME && flow->clock.unit == UNIT_INSTRUCTIONS) ||
	    ((figure == FIGURE_OFF || figure == FIGURE_HELD) &&
	     !flow->knows_off) ||
	    (figure == FIGURE_HELD && !report->profile.paths.root.total.held) ||
	    ((figure == FIGURE_TOTAL_INSTRUCTIONS ||
	      figure == FIGURE_TOTAL_TIME) &&
	     report->by >= BY_THREAD))
		return NULL;
	if (figure == FIGURE_UNTRACED && flow->clock.unit == UNIT_NS &&
	    !flow->knows_off)
		return "unseen";
	return titles[figure][flow->clock.unit == UNIT_TICKS];
}

static const char *bytes_text(double bytes, bool rough,
			      char text[TIME_TEXT_BYTES])
{
	static const char *const units[] = { "B", "kB", "MB", "GB", "TB" };
	size_t unit = 0;

	for (; bytes >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		bytes /= 1000;
	snprintf(text, TIME_TEXT_BYTES, "%s%.*f %s",
		 rough && bytes >= 0.5 ? "~" : "",
		 unit && bytes < (rough ? 9.95 : 99.95), bytes, units[unit]);
	return text;
}

/* Then it shares every window with other functions. */
static bool is_shorter_than_window(const struct report *report,
				   const struct row *row)
{
	return (row->total.time + row->total.untraced) / (row->calls ?: 1) <
	       report->traffic.window_ns;
}

static void print_cell(const struct report *report, const struct row *row,
		       enum figure figure, const char *title)
{
	int width = MAX((int)strlen(title), figure == FIGURE_CALLS ? 8 :
					    figure < FIGURE_TIME   ? 11 :
								     8);
	char text[TIME_TEXT_BYTES];

	if (row && figure < FIGURE_TIME)
		snprintf(text, sizeof(text), "%" PRIu64,
			 report_figure(report, row, figure));
	else if (row && figure >= FIGURE_OWN_BUS_BYTES)
		bytes_text((double)report_figure(report, row, figure),
			   is_shorter_than_window(report, row), text);
	else if (row)
		time_text(report->flow.clock.unit,
			  report_figure(report, row, figure),
			  cost_resolution(figure == FIGURE_TIME ? &row->own :
								  &row->total),
			  text);
	printf("%*s ", width, row ? text : title);
	if (figure == FIGURE_INSTRUCTIONS && row)
		printf("%5.1f%% ", percent(report, row->own.instructions));
	else if (figure == FIGURE_INSTRUCTIONS)
		printf("%6s ", "share");
}

static void print_name(const struct report *report, const struct row *row)
{
	const struct flow_thread *self = row->thread;

	fputs(row->name, stdout);
	if (row->function && row->function->inlined)
		printf(" (inlined)  %s", row->image->unnamed.name);
	else if (row->function && row->function->bytes &&
		 !row->function->nameless)
		printf("  %s", row->image->unnamed.name);
	else if (self && self->thread.tid)
		printf("  (%s %u)", row_names[report->by][0],
		       report->by == BY_THREAD ? self->thread.tid :
						 self->thread.pid);
	else if (self && self->source && report->by == BY_THREAD)
		printf("  (%s)", self->source->name);
}

/* Without @row, the titles. */
static void print_row(const struct report *report, const struct row *row)
{
	enum figure figure;

	for (figure = 0; figure < FIGURE_NAME; figure++)
		if (title_of(report, figure))
			print_cell(report, row, figure,
				   title_of(report, figure));
	putchar(' ');
	if (row)
		print_name(report, row);
	else
		fputs(row_names[report->by][0], stdout);
	putchar('\n');
}

static void print_rows(const struct report *report)
{
	size_t i, left_out = report->rows.count - report->nr_rows;

	putchar('\n');
	print_row(report, NULL);
	for (i = 0; i < report->nr_rows; i++)
		print_row(report, &report->rows.items[i]);
	if (left_out)
		printf("and %zu more %s; --top all shows them\n", left_out,
		       row_names[report->by][left_out > 1]);
}

static void print_neighbours(const struct report *report,
			     const struct rows *rows, const char *title)
{
	const enum figure figures[] = { FIGURE_CALLS, FIGURE_TOTAL_INSTRUCTIONS,
					FIGURE_ELAPSED };
	size_t i, j, count = MIN(rows->count, report->most_rows);
	const struct row *row;

	for (i = 0; count && i <= count; i++) {
		row = i ? &rows->items[i - 1] : NULL;
		if (!row)
			putchar('\n');
		for (j = 0; j < ARRAY_SIZE(figures); j++)
			if (title_of(report, figures[j]))
				print_cell(report, row, figures[j],
					   title_of(report, figures[j]));
		printf(" %s%s\n", row ? row->name : title,
		       row && row->function && row->function->inlined ?
			       " (inlined)" :
			       "");
	}
	if (count < rows->count)
		printf("and %zu more; --top all shows them\n",
		       rows->count - count);
}

static void print_path(const struct report *report, const struct node *node)
{
	struct path path = path_to(node);
	size_t i, repeats;

	printf("%5.1f%%  ", percent(report, node->own.instructions));
	for (i = 0; i < path.count; i += repeats) {
		for (repeats = 1; i + repeats < path.count &&
				  path.items[i + repeats] == path.items[i];)
			repeats++;
		fputs(symbol_label(path.items[i]), stdout);
		if (repeats > 1)
			printf(" (%zu deep)", repeats);
		fputs(i + repeats < path.count ? " > " : "\n", stdout);
	}
	free(path.items);
}

static void print_totals(const struct report *report)
{
	const struct flow *flow = &report->flow;
	struct rows threads = profile_by_thread(flow, false);
	char text[TIME_TEXT_BYTES];
	struct cost sum = {};

	vec_for_each(row, &threads)
		cost_add(&sum, &row->own);
	printf("%" PRIu64 " instructions of %zu %s", flow->totals.instructions,
	       report->profile.rows.count,
	       row_names[BY_FUNCTION][report->profile.rows.count != 1]);
	if (threads.count && threads.items->thread->thread.tid)
		printf(" in %zu %s", threads.count,
		       row_names[BY_THREAD][threads.count != 1]);
	if (flow->clock.unit != UNIT_INSTRUCTIONS)
		printf(" took %s%s",
		       time_text(flow->clock.unit, sum.time,
				 cost_resolution(&sum), text),
		       flow->clock.unit == UNIT_TICKS ? " ticks" : "");
	puts(".");
	if (sum.held)
		printf("cst itself held the program for %s. That is the column \"held\", and is part of \"off-cpu\".\n",
		       time_text(UNIT_NS, sum.held, 0, text));
	free(threads.items);
}

static void print_time_remarks(const struct flow *flow)
{
	if (flow->clock.unit == UNIT_INSTRUCTIONS) {
		puts("The trace has no timestamps that advance, so there are no times.");
		return;
	}
	if (flow->clock.unit == UNIT_TICKS)
		puts("Times are in ticks, since nothing tells the rate of the timestamps; --timestamp-clock gives it.");
	if (capture_stalls(flow->capture))
		puts("Timing is affected: a core waited whenever its trace came too fast. \"cst record --no-stall\" avoids that.");
}

/* Of the file with the most instructions in such functions. */
static void print_nameless(const struct report *report)
{
	DECLARE_VEC(uint64_t) sums = {};
	const struct image *worst = NULL;
	uint64_t *sum, most = 0;

	vec_for_each(row, &report->profile.rows) {
		if ((row->function->bytes && !row->function->nameless) ||
		    row->function->inlined)
			continue;
		sum = vec_reach(&sums, row->image->unnamed.index);
		*sum += row->own.instructions;
		if (*sum > most) {
			most = *sum;
			worst = row->image;
		}
	}
	free(sums.items);
	if (worst && percent(report, most) >= NAMELESS_PERCENT)
		printf("%.0f%% of the instructions are in code of %s that has no names. For those, give its debug file with --image, or a root that has its debug package with --sysroot.\n",
		       percent(report, most), basename(worst->path));
}

static bool has_coarse_time(const struct report *report)
{
	const struct row *row;

	for (row = report->rows.items;
	     row < report->rows.items + report->nr_rows; row++)
		if (row->own.time &&
		    row->own.time / 10 < cost_resolution(&row->own))
			return report->flow.clock.unit != UNIT_INSTRUCTIONS;
	return false;
}

static void print_traffic(const struct report *report)
{
	const struct traffic *traffic = &report->traffic;
	char texts[4][TIME_TEXT_BYTES];

	printf("The bus had %s of %s: %s for these functions, %s of cst's own, and %s that was steady or at other times.\n",
	       bytes_text(traffic->bytes, false, texts[0]), traffic->subject,
	       bytes_text(traffic->program_bytes, false, texts[1]),
	       bytes_text(traffic->recorder_bytes, false, texts[2]),
	       bytes_text(traffic->other_bytes, false, texts[3]));
	printf("It is counted in windows of %s, for all initiators together. A window that functions share is divided by an estimate, and ~ marks those whose calls are shorter than one.\n",
	       time_text(UNIT_NS, traffic->window_ns, 0, texts[0]));
	if (traffic->has_others)
		puts("The recording has other probes too, which --probe chooses.");
}

static void print_summary(const struct report *report)
{
	const struct flow *flow = &report->flow;
	struct share share = flow_share(flow);
	char *text = share_describe(&share);

	print_totals(report);
	puts(text);
	free(text);
	if (flow->capture->partial)
		puts(flow->capture->partial);
	losses_print(&flow->capture->losses);
	print_time_remarks(flow);
	if (flow->totals.nr_unsure)
		printf("At %" PRIu64
		       " switches the trace does not tell which coroutine went on, so its outer callers are unknown.\n",
		       flow->totals.nr_unsure);
	print_nameless(report);
	if (report->profile.traffic)
		print_traffic(report);
}

void report_print(const struct report *report)
{
	size_t i;

	if (!report->flow.totals.instructions) {
		losses_print(&report->flow.capture->losses);
		return;
	}
	print_summary(report);
	print_rows(report);
	if (has_coarse_time(report))
		puts("Where a time has ~ or <, the timestamps are too far apart to tell it better.");
	if (report->profile.inlined.count && report->by == BY_FUNCTION)
		puts("An inlined function is also part of the own figures of those that it lies in. Its calls are the runs of its first instruction.");
	print_neighbours(report, &report->callers, "caller");
	print_neighbours(report, &report->callees, "callee");
	if (report->nr_paths)
		puts("\nHot paths, by the instructions of their last function:");
	for (i = 0; i < report->nr_paths; i++)
		print_path(report, report->paths->nodes.items[i]);
	if (report->nr_paths && report->profile.paths.merges_recursion)
		printf("There were over %zu paths, so recursive calls are merged with the outermost, and rare paths with their callers. A path's share can be up to %.2g%% too low; the figures of functions are exact.\n",
		       report->profile.most_paths,
		       percent(report, report->profile.merged_instructions));
}
