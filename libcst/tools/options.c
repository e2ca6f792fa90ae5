// SPDX-License-Identifier: MIT
/* The arguments of options, and what follows them. */
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "cli.h"
#include "cstfile.h"
#include "numbers.h"

static const struct command *running;

int command_run(const struct command *command, int argc, char **argv)
{
	static char name[32];

	running = command;
	/* getopt begins its messages with this. */
	snprintf(name, sizeof(name), "cst %s", command->name);
	argv[0] = name;
	return command->run(argc, argv);
}

static __attribute__((noreturn)) void exit_usage(void)
{
	fprintf(stderr, "Try \"cst %s --help\".\n", running->name);
	exit(EXIT_USAGE);
}

void usage_error(const char *fmt, ...)
{
	va_list args;

	fprintf(stderr, "cst %s: ", running->name);
	va_start(args, fmt);
	vfprintf(stderr, fmt, args);
	va_end(args);
	fputc('\n', stderr);
	exit_usage();
}

int next_option(int argc, char **argv, const char *letters,
		const struct option *options)
{
	int option = getopt_long(argc, argv, letters, options, NULL);

	/* getopt has said what is wrong. */
	if (option == '?')
		exit_usage();
	if (option == 'h') {
		fputs(running->help, stdout);
		exit(EXIT_SUCCESS);
	}
	return option;
}

int next_option_among(int argc, char **argv, const char *letters,
		      const struct option *const *tables)
{
	DECLARE_VEC(struct option) all = {};
	const struct option *known;
	int option;

	for (; *tables; tables++)
		for (known = *tables; known->name; known++)
			*vec_push(&all) = *known;
	vec_push(&all);
	option = next_option(argc, argv, letters, all.items);
	free(all.items);
	return option;
}

void no_operands(int argc, char **argv)
{
	if (optind < argc)
		usage_error("unexpected argument \"%s\"", argv[optind]);
}

const char *only_operand(int argc, char **argv, const char *what)
{
	const char *operand = argv[optind];

	if (optind++ == argc)
		usage_error("%s is missing", what);
	no_operands(argc, argv);
	return operand;
}

const char *capture_operand(int argc, char **argv)
{
	if (optind < argc)
		return only_operand(argc, argv, "INPUT");
	if (access(DEFAULT_CAPTURE, F_OK))
		usage_error("INPUT is missing, and there is no " DEFAULT_CAPTURE
			    " here");
	return DEFAULT_CAPTURE;
}

uint64_t option_number(const char *option, const char *text, uint64_t min,
		       uint64_t max)
{
	uint64_t value;

	if (!parse_number(text, &value) || value < min || value > max)
		usage_error("%s goes from %" PRIu64 " to %" PRIu64
			    ", and cannot be \"%s\"",
			    option, min, max, text);
	return value;
}

size_t option_count(const char *option, const char *text)
{
	return strcasecmp(text, "all") ?
		       option_number(option, text, 1, INT32_MAX) :
		       SIZE_MAX;
}

uint64_t option_window(const char *text, uint64_t *us)
{
	uint64_t number;
	bool in_cycles = parse_number(text, &number);

	if (!in_cycles)
		number = parse_duration(text, &number) ? number / 1000 : 0;
	if (!number || number > UINT32_MAX)
		usage_error("--window takes 1 to %u cycles, or a time like 5ms; not \"%s\"",
			    UINT32_MAX, text);
	*us = in_cycles ? 0 : number;
	return in_cycles ? number : 0;
}

uint64_t option_rate(const char *option, const char *text)
{
	uint64_t hz;

	if (!parse_rate(text, &hz) || !hz)
		usage_error("%s takes a rate like 1GHz or 333.3MHz; not \"%s\"",
			    option, text);
	return hz;
}

uint64_t option_duration(const char *option, const char *text)
{
	uint64_t ns;

	if (!parse_duration(text, &ns) || !ns)
		usage_error("%s takes a time like 10s or 500ms; not \"%s\"",
			    option, text);
	return ns;
}

void option_cpus(const char *list, struct cpus *cpus)
{
	char *item, *copy = copy_text(list),
		    *rest = strcasecmp(list, "all") ? copy : NULL;
	uint64_t first, last;

	while ((item = strsep(&rest, ","))) {
		if (!parse_range(item, "-", &first, &last) ||
		    last >= CST_MAX_COMPONENTS)
			usage_error("--cpu takes \"all\" or a list like 0,2-3");
		while (first <= last)
			*vec_push(cpus) = (int)first++;
	}
	free(copy);
}

static unsigned int find_word(const char *option, const char *text,
			      size_t length, const char *const *words)
{
	char known[256] = "";
	unsigned int i;
	int used = 0;

	for (i = 0; words[i]; i++) {
		if (strlen(words[i]) == length &&
		    !strncasecmp(words[i], text, length))
			return i;
		used += snprintf(known + used, sizeof(known) - used, "%s%s",
				 !i	      ? "" :
				 words[i + 1] ? ", " :
						" or ",
				 words[i]);
	}
	usage_error("%s takes %s; not \"%.*s\"", option, known, (int)length,
		    text);
}

unsigned int option_word(const char *option, const char *text,
			 const char *const *words)
{
	return find_word(option, text, strlen(text), words);
}

unsigned int option_words(const char *option, const char *list,
			  const char *const *words)
{
	unsigned int bits = 0;
	size_t length;

	do {
		length = strcspn(list, ",");
		bits |= 1U << find_word(option, list, length, words);
		list += length;
	} while (*list++);
	return bits;
}
