/* SPDX-License-Identifier: MIT */
/* A topology on standard output, in each of its forms. */
#ifndef CST_TOPOLOGY_PRINT_H
#define CST_TOPOLOGY_PRINT_H

#include "board.h"

/* @board is the description that @topo is of, or NULL if that is in force. */
typedef void topology_printer(const struct cst_topology *topo,
			      const struct board *board);

topology_printer print_as_tree;
topology_printer print_as_json;
topology_printer print_as_dot;
topology_printer print_as_board;
topology_printer print_as_dts;

#endif /* CST_TOPOLOGY_PRINT_H */
