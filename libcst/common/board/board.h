/* SPDX-License-Identifier: MIT */
/* A board: a topology from a board file, a device tree or both. All say why if they fail. */
#ifndef CST_BOARD_H
#define CST_BOARD_H

#include <cst_bus.h>

#include "files.h"
#include "inifile.h"
#include "initiators.h"
#include "kinds.h"

/* What the description says of a component, beyond the topology. */
struct part {
	/* Its file and line, or its node. */
	char *origin;
	/* From a device tree, or NULL. */
	char *compatible;
	char *cpu_node;
	bool in_file;
	/* Its "mpidr" is that of no CPU of this machine. */
	bool absent;
};

struct board {
	/* The files that it was read from. */
	char *title;
	struct ini ini;
	bool has_tree;
	/* Whether the tree's disabled nodes count, and how many were left out otherwise. */
	bool uses_disabled;
	unsigned int nr_disabled;
	/* Each "mpidr" became the next CPU, as this machine does not tell its own. */
	bool cpus_guessed;
	unsigned int nr_mpidrs;
	/* While a tree is imported: its nodes get the names that this has at their addresses. */
	const struct cst_topology *namer;
	struct cst_topology *topo;
	/* By component. */
	DECLARE_VEC(struct part) parts;
	struct initiators initiators;
};

/* Which board a command is to use. */
struct board_choice {
	/* A path, the name of a shipped file, or NULL for what fits this machine. */
	const char *name;
	/* A device tree in place of the running one, or NULL. */
	const char *dtb;
	/* Whether to take the tree's CoreSight nodes whatever their status. */
	bool use_disabled;
	/* With the shipped layout of bus probes, this file, or NULL. */
	const char *layout;
	/* CST_TOPOLOGY_* */
	unsigned int flags;
};

/* These return a board for the caller to free, or NULL. */
struct board *board_choose(const struct board_choice *choice);
#define board_load(board_name) \
	board_choose(&(struct board_choice){ .name = (board_name) })
/* The shipped one that fits this machine; says nothing if there is none. */
struct board *board_of_machine(void);
void board_free(struct board *board);

/* An entry of a section, or NULL. @board may be NULL. */
const char *board_text(const struct board *board, const char *section,
		       const char *key);

/* The name for the probes that a board file lists under "probes". */
#define DDR_PROBES "ddr"
/* @board may be NULL. */
bool board_has_ddr_probe(const struct board *board, const char *name);

/* The path of a shipped file, less its ".ini", for the caller to free. */
char *shipped_path(const char *name);

/* For the readers. */
struct board *board_new(void);
/* Returns the index. @origin becomes the board's. */
int board_add(struct board *board, char *origin, const char *name,
	      enum cst_kind kind, uint64_t address, int cpu);
#define part_note(board, index, fmt, ...) \
	note("%s: " fmt, (board)->parts.items[index].origin, ##__VA_ARGS__)
#define part_fail(board, index, fmt, ...) \
	(part_note(board, index, fmt, ##__VA_ARGS__), -1)

/* file.c: reads board->ini, which may add to a tree that is there already. */
int board_read_file(struct board *board);
/* Returns 1 if the file asks for that, else 0 or -1. */
int board_file_has_base(const struct ini *ini);

/* select.c */
bool board_has_trace_unit(const struct board *board);
/* @left_out is by component, and gains what serves only those. */
int board_leave_out(struct board *board, bool *left_out);
/* For the shipped file of this machine: makes it give way to the tree, or add to it. */
int board_meet_tree(struct board *board);

/* check.c: all that can be checked without the hardware. */
int board_check(const struct board *board);

/* property.c */
bool property_is_wire(const struct cst_property_desc *property);
bool is_property(const char *key);
int read_property(const struct ini *ini, const char *component,
		  const struct ini_entry *entry, struct cst_topology *topo);
/* As a board file has it: the key, and a word for the caller to free. */
const char *property_key(const struct cst_property_desc *property);
char *property_word(const struct cst_property_desc *property);

/* dt-import.c: @path is NULL for the running tree. */
int board_import_tree(struct board *board, const char *path);

#endif /* CST_BOARD_H */
