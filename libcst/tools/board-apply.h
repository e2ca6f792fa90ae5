/* SPDX-License-Identifier: MIT */
/* Putting a board in force. All say why if they fail. */
#ifndef CST_BOARD_APPLY_H
#define CST_BOARD_APPLY_H

#include "board.h"

/* Returns the driver's refusal in @err, without a word. */
int board_try(struct board *board, const struct board_choice *choice,
	      struct cst_error *err);
int board_apply(const struct board_choice *choice);
/* Reads the topology in force, after applying a board if none is, or one is named. */
struct cst_topology *board_in_force(const struct board_choice *choice,
				    bool *applied);
/* What was @applied with --take-over is cleared, so that Linux's drivers return. */
int board_give_back(const struct board_choice *choice, bool applied);

/* Reads the ID registers first. If an ID is wrong, fills @err and says nothing. @flags: CST_TOPOLOGY_*. */
int board_survey(struct board *board, unsigned int flags, struct cst_error *err);

#endif /* CST_BOARD_APPLY_H */
