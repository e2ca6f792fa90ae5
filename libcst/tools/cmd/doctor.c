// SPDX-License-Identifier: MIT
#include <errno.h>

#include "doctor.h"
#include "rights.h"
#include "topology.h"
#include "commands.h"
#include "board-apply.h"
#include "print.h"

static bool read_topology(struct doctor *doctor)
{
	struct cst_error err;
	int ret = cst_topology_read(&doctor->topo, &err);

	doctor->steps_passed = !ret ? 2 : ret == -EPERM || ret == -EACCES;
	if (ret && doctor->steps_passed)
		doctor_find(doctor, true, "privilege", NULL,
			    remedy_for_error(&err), "%s", err.message);
	else if (ret)
		doctor_find(doctor, true, "module", NULL,
			    "build it with \"make modules\", and load it with \"insmod cst.ko\"",
			    "%s", err.message);
	return !ret;
}

/* Every component that fails is to be told of, not just the first. */
static bool apply(struct doctor *doctor, struct board_choice *choice)
{
	struct cst_error err = {};
	struct board *board = NULL;
	int ret = -1;

	if (rights_may_apply_topology(&err))
		board = board_choose(choice);
	choice->flags |= CST_TOPOLOGY_PARTIAL;
	if (board)
		ret = board_try(board, choice, &err);
	if (!ret)
		doctor->title = copy_text(board->title);
	else if (*err.message)
		doctor_find_error(doctor, &err);
	else
		doctor_find(
			doctor, true, "description", NULL,
			"see the message above",
			"there is no usable device tree or board file, so cst does not know where the hardware is");
	board_free(board);
	return !ret;
}

/* The trials need less than a recording does, so they could pass where it fails. */
static bool may_record(struct doctor *doctor)
{
	struct obstacle obstacle;

	if ((!topology_has(doctor->topo, CST_KIND_ETM4) &&
	     !topology_has(doctor->topo, CST_KIND_ETM3)) ||
	    !rights_find_obstacle(CST_SESSION_USER | CST_SESSION_PROCESS, true,
				  &obstacle))
		return true;
	doctor->steps_passed = 1;
	doctor_find(doctor, true, "privilege", NULL, obstacle.advice, "%s",
		    obstacle.message);
	return false;
}

/* A topology that is applied for the examination goes again afterwards. */
static void examine(struct doctor *doctor, struct board_choice *choice)
{
	struct cst_topology *before = NULL;
	struct cst_error err;

	if (!read_topology(doctor))
		return;
	if (choice->name || !cst_topology_component(doctor->topo, 0)) {
		before = doctor->topo;
		doctor->topo = NULL;
	}
	if ((!before || (apply(doctor, choice) && read_topology(doctor))) &&
	    may_record(doctor)) {
		doctor->steps_passed++;
		doctor_examine(doctor);
	}
	if (doctor->title && cst_topology_apply(before, choice->flags, &err))
		fail_driver(&err);
	cst_topology_free(before);
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "board", required_argument, NULL, 'b' },
		{ "bundle", required_argument, NULL, 'B' },
		{ "json", no_argument, NULL, 'j' },
		{ "take-over", no_argument, NULL, 't' },
		OPTION_HELP,
		{},
	};
	struct board_choice choice = {};
	struct doctor doctor = {};
	const char *bundle = NULL;
	bool json = false, failed;
	int option;

	while ((option = next_option(argc, argv, "h", options)) != -1) {
		json |= option == 'j';
		if (option == 'b')
			choice.name = optarg;
		if (option == 'B')
			bundle = optarg;
		if (option == 't')
			choice.flags |= CST_TOPOLOGY_TAKE_OVER;
	}
	no_operands(argc, argv);

	examine(&doctor, &choice);
	if (json)
		print_json(doctor_to_json(&doctor), false);
	else
		doctor_print(&doctor);
	failed = bundle && doctor_write_bundle(&doctor, bundle);
	failed |= doctor_found_fault(&doctor);
	doctor_release(&doctor);
	return failed;
}

EMBED_HELP("doctor");

const struct command doctor_command = {
	.name = "doctor",
	.help = help,
	.run = run,
};
