// SPDX-License-Identifier: MIT
/* Finding the description to use, and reading it. */
#include <errno.h>
#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#include "board.h"

DEFINE_DROP(cst_topology_free)

#define MACHINE_COMPATIBLE "/sys/firmware/devicetree/base/compatible"

/* The command's file or, in a library, the library's. */
static const char *own_file(void)
{
	struct link_map *map;
	Dl_info info;

	if (dladdr1((void *)own_file, &info, (void **)&map, RTLD_DL_LINKMAP) &&
	    *map->l_name)
		return map->l_name;
	return "/proc/self/exe";
}

/* The prefix is the directory above bin or lib, or two above lib/TRIPLET. */
char *shipped_path(const char *name)
{
	char *path, *self = track(realpath(own_file(), NULL), free);
	char *prefix = self ? dirname(dirname(self)) : NULL;

	if (prefix && !strcmp(strrchr(prefix, '/') ?: "", "/lib"))
		prefix = dirname(prefix);
	path = format("%s/share/cst/boards/%s.ini", prefix ?: "/usr", name);
	release(self);
	return path;
}

static bool is_compatible(const char *path, const char *machine)
{
	const struct ini_entry *entry = NULL;
	bool found = false;
	char *word, *rest;
	struct ini ini;

	if (!ini_load(&ini, path))
		entry = ini_entry(ini_section(&ini, "board"), "compatible");
	for (rest = entry ? entry->value : NULL; (word = strsep(&rest, " "));)
		found = found || !strcasecmp(word, machine);
	ini_release(&ini);
	return found;
}

static void free_glob(glob_t *files)
{
	globfree(files);
	free(files);
}

DEFINE_DROP(free_glob)

static char *shipped_for(const char *machine)
{
	char *pattern = shipped_path("*"), *path = NULL;
	glob_t *files = owned_by(free_glob, calloc(1, sizeof(*files)));
	size_t i;

	glob(pattern, 0, NULL, files);
	for (i = 0; !path && i < files->gl_pathc; i++)
		if (is_compatible(files->gl_pathv[i], machine))
			path = owned(strdup(files->gl_pathv[i]));
	release_by(free_glob, files);
	release(pattern);
	return path;
}

/* The machine lists its compatible strings from the most exact on. */
static char *path_for_machine(void)
{
	FILE *file = open_stream(MACHINE_COMPATIBLE);
	char *machine = NULL, *path = NULL;
	size_t size = 0;

	while (file && !path && read_until('\0', file, &machine, &size))
		path = shipped_for(machine);
	if (file)
		close_stream(file);
	release(machine);
	return path;
}

static char *path_for(const char *board)
{
	char *path;

	if (!board)
		return path_for_machine();
	path = shipped_path(board);
	if (!strchr(board, '/') && !access(path, F_OK))
		return path;
	release(path);
	return owned(strdup(board));
}

int board_add(struct board *board, char *origin, const char *name,
	      enum cst_kind kind, uint64_t address, int cpu)
{
	int index = cst_topology_add(board->topo, name, kind, address, cpu);

	if (index >= 0) {
		vec_push(&board->parts)->origin = origin;
		return index;
	}
	if (index == -ENAMETOOLONG)
		note("%s: a name has at most %d characters", origin,
		     CST_NAME_LEN - 1);
	else
		note("%s: more than %d components", origin, CST_MAX_COMPONENTS);
	release(origin);
	return -1;
}

static int leave_out_absent_cpus(struct board *board)
{
	bool left_out[CST_MAX_COMPONENTS] = {};
	size_t i;

	for (i = 0; i < board->parts.count; i++)
		left_out[i] = board->parts.items[i].absent;
	return memchr(left_out, true, sizeof(left_out)) ?
		       board_leave_out(board, left_out) :
		       0;
}

/* A file that was @found for the machine, and not named, has to meet its tree. */
static int read_board(struct board *board, const char *path, const char *dtb,
		      bool found)
{
	int has_base = 1;

	if (path)
		has_base = ini_load(&board->ini, path) ?:
				   board_file_has_base(&board->ini);
	if (has_base < 0 ||
	    ((has_base || dtb) && board_import_tree(board, dtb)) ||
	    (path && board_read_file(board)) || leave_out_absent_cpus(board) ||
	    (found && !has_base && board_meet_tree(board)))
		return -1;
	board->title =
		format("%s%s%s", board->has_tree ? dtb ?: "the device tree" : "",
		       board->has_tree && path ? " and " : "", path ?: "");
	if (board->nr_disabled && !path && !board_has_trace_unit(board)) {
		note("%u of the device tree's CoreSight nodes are disabled, which leaves no trace unit; \"cst topology\" takes them anyway with --use-disabled, but the board can hang if they have no power or clock",
		     board->nr_disabled);
		if (!board->parts.count && !dtb)
			return fail(
				"the device tree has no enabled CoreSight node");
	}
	if (board->parts.count || (dtb && !path))
		return board_check(board);
	if (path)
		return fail("%s describes no component", board->ini.path);
	return fail(
		"no shipped board file fits this machine, and its device tree has no CoreSight nodes; write a board file, which \"cst topology scan\" can draft");
}

struct board *board_new(void)
{
	struct board *board = allocate(struct board);

	board->topo = owned_by(cst_topology_free, cst_topology_new());
	return board;
}

static struct board *board_read(char *path, const struct board_choice *choice,
				bool found)
{
	struct board *board = board_new();
	int ret;

	board->uses_disabled = choice->use_disabled;
	ret = read_board(board, path, choice->dtb, found);
	release(path);
	if (!ret)
		return board;
	board_free(board);
	return NULL;
}

struct board *board_choose(const struct board_choice *choice)
{
	return board_read(choice->dtb && !choice->name ? NULL :
							 path_for(choice->name),
			  choice, !choice->name);
}

struct board *board_of_machine(void)
{
	char *path = path_for_machine();

	return path ? board_read(path, &(struct board_choice){}, false) : NULL;
}

void board_free(struct board *board)
{
	if (!board)
		return;
	vec_for_each(part, &board->parts) {
		release(part->origin);
		release(part->compatible);
		release(part->cpu_node);
	}
	release(board->parts.items);
	release(board->title);
	ini_release(&board->ini);
	release_by(cst_topology_free, board->topo);
	initiators_release(&board->initiators);
	release(board);
}

const char *board_text(const struct board *board, const char *section,
		       const char *key)
{
	const struct ini_entry *entry =
		board ? ini_entry(ini_section(&board->ini, section), key) : NULL;

	return entry ? entry->value : NULL;
}

bool board_has_ddr_probe(const struct board *board, const char *name)
{
	char *list = copy_text(board_text(board, "board", "probes") ?: "");
	char *word, *rest = list;
	bool found = false;

	while (!found && (word = strsep(&rest, " ,")))
		found = !strcasecmp(word, name);
	release(list);
	return found;
}
