/* SPDX-License-Identifier: MIT */
/* Subcommands, and what they share in talking to the user. */
#ifndef CST_CLI_H
#define CST_CLI_H

#include <cst.h>
#include <getopt.h>

#include "embed.h"
#include "vec.h"

#define EXIT_USAGE 2

/* @run gets the arguments from its name's last word on, and returns the exit status. */
struct command {
	const char *name;
	const char *help;
	int (*run)(int argc, char **argv);
};

/* Declares help[] from the file in help/, whose first line is "cst NAME - PURPOSE". */
#define EMBED_HELP(name) EMBED(help, HELP_DIR "/" name ".txt")

extern const struct command bus_learn_command;
extern const struct command bus_list_command;
extern const struct command bus_record_command;
extern const struct command bus_report_command;
extern const struct command bus_top_command;
extern const struct command decode_command;
extern const struct command doctor_command;
extern const struct command export_command;
extern const struct command extract_command;
extern const struct command monitor_command;
extern const struct command record_command;
extern const struct command recover_command;
extern const struct command report_command;
extern const struct command topology_command;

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

/* Prints the driver's explanation with what to try, and returns -1. */
#define fail_driver(err) fail_driver_at(NULL, err)
/* The same after @origin, the place that describes the component; or NULL. */
int fail_driver_at(const char *origin, const struct cst_error *err);
/* What to try, or NULL. */
const char *remedy_for(enum cst_cause cause);
const char *remedy_for_error(const struct cst_error *err);

#endif /* CST_CLI_H */
