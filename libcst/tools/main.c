// SPDX-License-Identifier: MIT
/* The cst command: choosing a subcommand, and the conventions of usage. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "cli.h"

static const struct command *const commands[] = {
	&record_command,   &recover_command,	&bus_record_command,
	&bus_top_command,  &bus_list_command,	&bus_learn_command,
	&topology_command, &monitor_command,
#ifndef RECORD_ONLY
	&doctor_command,   &report_command,	&decode_command,
	&extract_command,  &bus_report_command, &export_command,
#endif
};

static const struct command *running;

static void print_commands(FILE *out)
{
	size_t i;

	fputs("usage: cst COMMAND [ARGUMENT]...\n       cst --version\n\n", out);
	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		const char *purpose = strstr(commands[i]->help, " - ") + 3;

		fprintf(out, "  %-12s%.*s\n", commands[i]->name,
			(int)strcspn(purpose, "\n"), purpose);
	}
#ifdef RECORD_ONLY
	fputs("\nThis build only records. Read its captures with a whole one, on any machine.",
	      out);
#endif
	fputs("\n\"cst COMMAND --help\" describes each.\n\n", out);
	fputs("Example: cst record -o run.cst --function main -- ./program\n",
	      out);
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

/* How many of the @words spell @name, which has one or two; or 0. */
static int words_matched(const char *name, char **words)
{
	size_t length = strcspn(name, " ");

	if (!words[0] || strlen(words[0]) != length ||
	    strncmp(words[0], name, length) != 0)
		return 0;
	if (!name[length])
		return 1;
	return words[1] && !strcmp(words[1], name + length + 1) ? 2 : 0;
}

/* Sets the running command, and returns how many of the @words name it; or 0. */
static int choose_command(char **words)
{
	int count = 0;
	size_t i;

	for (i = 0; !count && i < ARRAY_SIZE(commands); i++) {
		running = commands[i];
		count = words_matched(running->name, words);
	}
	return count;
}

static int run_command(int argc, char **argv)
{
	static char name[32];

	/* getopt begins its messages with this. */
	snprintf(name, sizeof(name), "cst %s", running->name);
	argv[0] = name;
	return running->run(argc, argv);
}

static int run(int argc, char **argv)
{
	bool in_group = argc > 1 && !strcmp(argv[1], "bus");
	const char *word = argc > 1 + in_group ? argv[1 + in_group] : NULL;
	int words = argc > 1 ? choose_command(argv + 1) : 0;

	if (words)
		return run_command(argc - words, argv + words);
	if (word && (!strcmp(word, "--help") || !strcmp(word, "-h") ||
		     !strcmp(word, "help"))) {
		if (choose_command(argv + 2))
			fputs(running->help, stdout);
		else
			print_commands(stdout);
		return EXIT_SUCCESS;
	}
	if (word && !strcmp(word, "--version")) {
		puts("cst " CST_VERSION);
		return EXIT_SUCCESS;
	}
	if (word)
		note("there is no command \"%s%s\"", in_group ? "bus " : "",
		     word);
	print_commands(stderr);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	int status = run(argc, argv);

	if (fflush(stdout) || ferror(stdout)) {
		note("cannot write the output: %s", strerror(errno));
		return EXIT_FAILURE;
	}
	return status;
}
