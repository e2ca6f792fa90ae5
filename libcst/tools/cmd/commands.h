/* SPDX-License-Identifier: MIT */
/* The subcommands. */
#ifndef CST_COMMANDS_H
#define CST_COMMANDS_H

#include "cli.h"
#include "embed.h"

/* Declares help[] from the file in help/, whose first line is "cst NAME - PURPOSE". */
#define EMBED_HELP(name) EMBED(help, HELP_DIR "/" name ".txt")

extern const struct command annotate_command;
extern const struct command bus_learn_command;
extern const struct command bus_list_command;
extern const struct command bus_record_command;
extern const struct command bus_report_command;
extern const struct command bus_top_command;
extern const struct command calls_command;
extern const struct command crash_command;
extern const struct command decode_command;
extern const struct command diff_command;
extern const struct command doctor_command;
extern const struct command export_command;
extern const struct command extract_command;
extern const struct command monitor_command;
extern const struct command record_command;
extern const struct command recover_command;
extern const struct command replay_command;
extern const struct command report_command;
extern const struct command topology_command;

#endif /* CST_COMMANDS_H */
