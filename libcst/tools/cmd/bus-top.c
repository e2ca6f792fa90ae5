// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "bus-rotation.h"
#include "commands.h"
#include "board-apply.h"
#include "print.h"

enum {
	OPTION_BY_INITIATOR = FIRST_OWN_OPTION,
	OPTION_COUNT,
	OPTION_INTERVAL,
	OPTION_JSON,
};

struct top {
	struct bus_setup setup;
	uint64_t interval_ns;
	uint64_t count;
	bool by_initiator;
	bool json;
};

struct line {
	const char *name;
	size_t probe;
	/* NULL for all of a probe's traffic. */
	char *initiator;
	double bytes_per_s[NR_DIRECTIONS];
	/* The part of the time for which its busier direction was watched. */
	double watched;
};

struct lines {
	struct line *items;
	size_t count;
	size_t room;
};

static double total(const struct line *line)
{
	return fmax(line->bytes_per_s[0], 0) + fmax(line->bytes_per_s[1], 0);
}

static int compare_lines(const void *a, const void *b)
{
	const struct line *left = a, *right = b;

	return COMPARE(total(right), total(left)) ?:
		       COMPARE(left->probe, right->probe);
}

static char *share_name(const struct rotation *rotation,
			const struct share *share)
{
	unsigned int last = share->first + share->size - 1;
	const char *name = initiator_name(bus_setup_initiators(rotation->setup),
					  share->first, last);

	if (name)
		return copy_text(name);
	return share->size == 1 ? format("0x%x", share->first) :
				  format("0x%x-0x%x", share->first, last);
}

/* An initiator can have several shares, which add up. */
static void add_line(struct lines *lines, struct line *line)
{
	vec_for_each(other, lines) {
		if (other->probe != line->probe ||
		    strcmp(other->initiator, line->initiator) != 0)
			continue;
		other->bytes_per_s[0] += line->bytes_per_s[0];
		other->bytes_per_s[1] += line->bytes_per_s[1];
		free(line->initiator);
		return;
	}
	*vec_push(lines) = *line;
}

static void gather(struct lines *lines, const struct rotation *rotation,
		   size_t probe, uint64_t elapsed_ns)
{
	const struct cst_probe_info *info = &rotation->infos[probe];

	vec_for_each(share, &rotation->shares) {
		const uint64_t *windows = share->tallies[probe].windows;
		struct line line = { info->name, probe };

		line.bytes_per_s[0] =
			share_bytes_per_s(rotation, share, probe, 0);
		line.bytes_per_s[1] =
			share_bytes_per_s(rotation, share, probe, 1);
		line.watched = 1e9 * (double)MAX(windows[0], windows[1]) *
			       info->window_cycles /
			       ((double)info->clock_hz * (double)elapsed_ns);
		if (!rotation->by_initiator) {
			*vec_push(lines) = line;
		} else if (total(&line) > 0) {
			line.initiator = share_name(rotation, share);
			add_line(lines, &line);
		}
	}
}

/* It comes last, so that the lines above it add up to it. */
static void add_ddr_sum(struct lines *lines, const struct bus_setup *setup)
{
	struct line sum = { DDR_PROBES };
	size_t count = 0;

	vec_for_each(line, lines) {
		if (line->initiator ||
		    !board_has_ddr_probe(setup->board, line->name))
			continue;
		sum.bytes_per_s[0] += line->bytes_per_s[0];
		sum.bytes_per_s[1] += line->bytes_per_s[1];
		sum.watched = line->watched;
		count++;
	}
	if (count > 1)
		*vec_push(lines) = sum;
}

static void print_real(double value)
{
	if (isfinite(value))
		printf(" %11.1f", value);
	else
		printf(" %11s", "-");
}

static void print_table(const struct rotation *rotation,
			const struct lines *lines)
{
	const char *initiator = rotation->by_initiator ? "initiator" : "";
	int width = rotation->by_initiator ? 18 : 0;

	fputs(isatty(STDOUT_FILENO) ? "\033[H\033[J" : "", stdout);
	printf("%-24s%-*s %11s %11s %11s\n", "probe", width, initiator,
	       "read MB/s", "write MB/s", "watched %");
	vec_for_each(line, lines) {
		printf("%-24s%-*s", line->name, width, line->initiator ?: "");
		print_real(line->bytes_per_s[0] / 1e6);
		print_real(line->bytes_per_s[1] / 1e6);
		print_real(100 * line->watched);
		putchar('\n');
	}
	puts(lines->count ? "" : "no traffic\n");
}

static void print_lines_json(const struct lines *lines)
{
	json_object *object, *root = must(json_object_new_object());
	json_object *array = put_array(root, "probes");

	vec_for_each(line, lines) {
		object = strcmp(line->name, DDR_PROBES) ?
				 append_object(array) :
				 put_object(root, DDR_PROBES);
		put_text(object, "name", line->name);
		if (line->initiator)
			put_text(object, "initiator", line->initiator);
		put_real(object, "read_mb_per_s", line->bytes_per_s[0] / 1e6);
		put_real(object, "write_mb_per_s", line->bytes_per_s[1] / 1e6);
		put_real(object, "share_watched", line->watched);
	}
	print_json(root, true);
}

static int refresh(const struct top *top, struct rotation *rotation)
{
	uint64_t began_ns = now_ns();
	struct lines lines = {};
	size_t probe;

	if (rotation_measure(rotation, top->interval_ns))
		return -1;
	if (rotation->interrupted)
		return 0;
	for (probe = 0; probe < top->setup.probes.count; probe++)
		gather(&lines, rotation, probe, now_ns() - began_ns);
	vec_sort(&lines, compare_lines);
	add_ddr_sum(&lines, &top->setup);
	if (top->json)
		print_lines_json(&lines);
	else
		print_table(rotation, &lines);
	vec_for_each(line, &lines)
		free(line->initiator);
	free(lines.items);
	return fflush(stdout);
}

static int watch(struct top *top)
{
	const struct cst_probe_desc *desc = &top->setup.desc;
	struct rotation rotation;
	uint64_t shown = 0;
	int ret;

	if (bus_setup_finish(&top->setup))
		return -1;
	if (top->by_initiator &&
	    (top->setup.initiator_list || desc->masks[CST_ATTRIBUTE_ROUTEID]))
		return fail(
			"--by-initiator needs the probe's one filter on initiators for itself");
	ret = rotation_open(&rotation, &top->setup, top->by_initiator);
	while (!ret && !rotation.interrupted &&
	       (!top->count || shown++ < top->count))
		ret = refresh(top, &rotation);
	rotation_close(&rotation);
	return ret;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "by-initiator", no_argument, NULL, OPTION_BY_INITIATOR },
		{ "count", required_argument, NULL, OPTION_COUNT },
		{ "interval", required_argument, NULL, OPTION_INTERVAL },
		{ "json", no_argument, NULL, OPTION_JSON },
		OPTION_HELP,
		{},
	};
	struct top top = { .interval_ns = 1000000000 };
	int option, ret;

	while ((option = next_option_of(argc, argv, "h", options,
					bus_setup_options)) != -1) {
		if (option == OPTION_BY_INITIATOR)
			top.by_initiator = true;
		else if (option == OPTION_COUNT)
			top.count =
				option_number("--count", optarg, 1, UINT32_MAX);
		else if (option == OPTION_INTERVAL)
			top.interval_ns = option_duration("--interval", optarg);
		else if (option == OPTION_JSON)
			top.json = true;
		else
			bus_setup_option(&top.setup, option, optarg);
	}
	no_operands(argc, argv);
	ret = watch(&top);
	ret = board_give_back(&top.setup.choice, top.setup.applied) ?: ret;
	bus_setup_release(&top.setup);
	return !!ret;
}

EMBED_HELP("bus-top");

const struct command bus_top_command = {
	.name = "bus top",
	.help = help,
	.run = run,
};
