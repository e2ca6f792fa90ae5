/* SPDX-License-Identifier: MIT */
/* What "cst bus record" and "cst bus top" share: from options to probes. */
#ifndef CST_BUS_SETUP_H
#define CST_BUS_SETUP_H

#include "board.h"
#include "cli.h"
#include "layout-file.h"

enum {
	OPTION_ACCESS = 0x100,
	OPTION_BOARD,
	OPTION_EXCLUDE,
	OPTION_FILTER,
	OPTION_INITIATOR,
	OPTION_LAYOUT,
	OPTION_ORIGIN,
	OPTION_PROBE,
	OPTION_RANGE,
	OPTION_TAKE_OVER,
	OPTION_WINDOW,
	FIRST_OWN_OPTION,
};

extern const struct option bus_setup_options[];

struct bus_setup {
	/* From the options. Every probe is set up like @desc. */
	struct cst_probe_desc desc;
	struct board_choice choice;
	const char *layout_path;
	/* Not to read what was learnt before, which may be damaged. */
	bool unlearnt;
	const char *initiator_list;
	const char *versus_list;
	DECLARE_VEC(const char *) probe_lists;
	DECLARE_VEC(const char *) filters;

	/* @board is NULL if the topology in force is not a known board's. */
	struct board *board;
	struct cst_topology *topo;
	bool applied;
	struct layout layout;
	DECLARE_VEC(const char *) probes;
};

/* For one of bus_setup_options. Exits on wrong usage. */
void bus_setup_option(struct bus_setup *setup, int option, const char *text);

/*
 * Puts a topology, unless one is, and the layout in force, and resolves the names.
 * Says why not. Either way, board_give_back() must follow the session.
 */
int bus_setup_finish(struct bus_setup *setup);
/* The same once the chosen board is in force. */
int bus_setup_resolve(struct bus_setup *setup);
/* Whether the layout in force has that register field. */
bool bus_setup_has_field(const struct bus_setup *setup, const char *name);
void bus_setup_release(struct bus_setup *setup);

const struct initiators *bus_setup_initiators(const struct bus_setup *setup);

/* Returns a request for the caller to free, with each probe set up like @desc. */
struct cst_request *bus_setup_request(const struct bus_setup *setup,
				      const struct cst_probe_desc *desc,
				      unsigned int flags);

/* fail_driver(), with what to try on a bus. */
int bus_fail_driver(const struct bus_setup *setup, const struct cst_error *err);

#endif /* CST_BUS_SETUP_H */
