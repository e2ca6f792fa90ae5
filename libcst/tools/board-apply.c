// SPDX-License-Identifier: MIT
/* Putting a board in force. */
#include "board.h"
#include "cli.h"
#include "layout-file.h"
#include "rights.h"
#include "topology.h"
#include "board-apply.h"

static int add_layout(struct cst_topology *topo, const char *path)
{
	enum cst_kind kind = topology_probe_kind(topo);
	struct layout layout;
	int ret;

	if (!kind)
		return path ? fail("a layout is for bus probes, and this board has none") :
			      0;
	ret = layout_load(&layout, kind, NULL, path);
	cst_topology_set_layout(topo, layout.fields);
	layout_release(&layout);
	return ret;
}

int board_try(struct board *board, const struct board_choice *choice,
	      struct cst_error *err)
{
	/* The user cannot mend a device tree, so what works of it is used. */
	unsigned int flags = choice->flags |
			     (board->has_tree ? CST_TOPOLOGY_PARTIAL : 0);

	*err = (struct cst_error){};
	if (board->cpus_guessed)
		return fail("%s names CPUs by MPIDR, and without a device tree this machine does not tell which is which; use \"cpu\" instead",
			    board->ini.path);
	if (board_survey(board, flags, err) ||
	    add_layout(board->topo, choice->layout))
		return -1;
	return cst_topology_apply(board->topo, flags, err) ? -1 : 0;
}

static void note_failed(void)
{
	const struct cst_component_desc *comp;
	struct cst_topology *topo = NULL;
	struct cst_check_args check;
	unsigned int i;

	if (cst_topology_read(&topo, NULL))
		return;
	topology_for_each(comp, i, topo)
		if ((comp->status & CST_STATUS_FAILED) &&
		    !cst_component_check(comp->name, &check, sizeof(check),
					 NULL) &&
		    check.finding.cause)
			note("%s is left out: %s", comp->name,
			     check.finding.message);
	cst_topology_free(topo);
}

static void explain(const struct board *board, const struct cst_error *err)
{
	int index = cst_topology_find(board->topo, err->component);
	bool described_wrongly = err->cause == CST_CAUSE_REQUEST ||
				 err->cause == CST_CAUSE_IDENTITY ||
				 err->cause == CST_CAUSE_ABSENT ||
				 err->cause == CST_CAUSE_ADDRESS;

	fail_driver_at(index >= 0 && described_wrongly ?
			       board->parts.items[index].origin :
			       NULL,
		       err);
}

int board_apply(const struct board_choice *choice)
{
	struct cst_error err;
	struct board *board;
	int ret;

	if (!rights_may_apply_topology(&err))
		return fail_driver(&err);
	board = board_choose(choice);
	if (!board)
		return -1;
	ret = board_try(board, choice, &err);
	if (!ret)
		note_failed();
	else if (*err.message)
		explain(board, &err);
	board_free(board);
	return ret;
}

struct cst_topology *board_in_force(const struct board_choice *choice,
				    bool *applied)
{
	struct cst_topology *topo = NULL;
	struct cst_error err;
	int ret = cst_topology_read(&topo, &err);

	if (!ret && (choice->name || !cst_topology_component(topo, 0))) {
		cst_topology_free(topo);
		topo = NULL;
		if (board_apply(choice))
			return NULL;
		*applied = true;
		ret = cst_topology_read(&topo, &err);
	}
	if (ret)
		fail_driver(&err);
	return topo;
}

int board_give_back(const struct board_choice *choice, bool applied)
{
	struct cst_error err;

	if (applied && (choice->flags & CST_TOPOLOGY_TAKE_OVER) &&
	    cst_topology_apply(NULL, 0, &err))
		return fail_driver(&err);
	return 0;
}
