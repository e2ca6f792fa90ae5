/* SPDX-License-Identifier: MIT */
/* Subcommands, and what they share in talking to the user. */
#ifndef CST_CLI_H
#define CST_CLI_H

#include <cst.h>
#include <getopt.h>

#include "vec.h"
#include "remedies.h"

#define EXIT_USAGE 2

/* @run gets the arguments from its name's last word on, and returns the exit status. */
struct command {
	const char *name;
	const char *help;
	int (*run)(int argc, char **argv);
};

/* The functions below speak in the name of the command that this has started. */
int command_run(const struct command *command, int argc, char **argv);

/* getopt_long() that also sees to --help and to wrong options, by exiting. */
int next_option(int argc, char **argv, const char *letters,
		const struct option *options);
/* The same, with several tables of options, which commands can share. */
int next_option_among(int argc, char **argv, const char *letters,
		      const struct option *const *tables);
#define next_option_of(argc, argv, letters, ...) \
	next_option_among(argc, argv, letters,   \
			  (const struct option *const[]){ __VA_ARGS__, NULL })
#define OPTION_HELP                            \
	{                                      \
		"help", no_argument, NULL, 'h' \
	}

PRINTF(1) __attribute__((noreturn)) void usage_error(const char *fmt, ...);
/* No argument may be left after the options. */
void no_operands(int argc, char **argv);
/* The one argument that must be left after the options. */
const char *only_operand(int argc, char **argv, const char *what);
/* The same for a capture, which has a default. */
const char *capture_operand(int argc, char **argv);

/* These read an option's argument, or exit saying what it can be. */
uint64_t option_number(const char *option, const char *text, uint64_t min,
		       uint64_t max);
/* From 1 on; SIZE_MAX for "all". */
size_t option_count(const char *option, const char *text);
uint64_t option_duration(const char *option, const char *text);
/* In cycles; or 0, with the time in @us. */
uint64_t option_window(const char *text, uint64_t *us);
uint64_t option_rate(const char *option, const char *text);
/* As the kernel writes lists: "0,2-3". "all" adds none. */
void option_cpus(const char *list, struct cpus *cpus);
/* The index in @words, which ends in NULL; or for a list, a bit for each. */
unsigned int option_word(const char *option, const char *text,
			 const char *const *words);
unsigned int option_words(const char *option, const char *list,
			  const char *const *words);

#endif /* CST_CLI_H */
