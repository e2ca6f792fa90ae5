// SPDX-License-Identifier: MIT
/* The cst command: choosing a subcommand. */
#include <errno.h>
#include <stdio.h>

#include "commands.h"
#include "print.h"

static const struct command *const commands[] = {
	&record_command,     &recover_command,	&bus_record_command,
	&bus_top_command,    &bus_list_command, &bus_learn_command,
	&topology_command,   &monitor_command,
#ifndef RECORD_ONLY
	&doctor_command,     &report_command,	&calls_command,
	&diff_command,	     &crash_command,	&replay_command,
	&annotate_command,   &decode_command,	&extract_command,
	&bus_report_command, &export_command,
#endif
};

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

/* The command that the first @count of the @words name, or NULL. */
static const struct command *find_command(char **words, int *count)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		*count = words_matched(commands[i]->name, words);
		if (*count)
			return commands[i];
	}
	return NULL;
}

static int run(int argc, char **argv)
{
	bool in_group = argc > 1 && !strcmp(argv[1], "bus");
	const char *word = argc > 1 + in_group ? argv[1 + in_group] : NULL;
	const struct command *command;
	int words;

	command = argc > 1 ? find_command(argv + 1, &words) : NULL;
	if (command)
		return command_run(command, argc - words, argv + words);
	if (word && (!strcmp(word, "--help") || !strcmp(word, "-h") ||
		     !strcmp(word, "help"))) {
		command = find_command(argv + 2, &words);
		if (command)
			fputs(command->help, stdout);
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

struct invocation {
	int argc;
	char **argv;
	int status;
};

static void invoke(void *argument)
{
	struct invocation *invocation = argument;

	invocation->status = run(invocation->argc, invocation->argv);
}

int main(int argc, char **argv)
{
	struct invocation invocation = { argc, argv };
	struct surroundings surroundings = { .listener = &terminal };

	if (!guard_call(surroundings, invoke, &invocation)) {
		fputs("cst: out of memory\n", stderr);
		return EXIT_FAILURE;
	}
	if (fflush(stdout) || ferror(stdout)) {
		fprintf(stderr, "cst: cannot write the output: %s\n",
			strerror(errno));
		return EXIT_FAILURE;
	}
	return invocation.status;
}
