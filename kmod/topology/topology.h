/* SPDX-License-Identifier: GPL-2.0-only */
/* The topology in force, and what is done with its components outside a session. */
#ifndef CST_TOPOLOGY_H
#define CST_TOPOLOGY_H

#include <linux/cst_inspect.h>

#include "graph.h"

/* topology.c */
struct cst_topology *cst_topology_require(struct cst_error *err);
int cst_check_raw_access(struct cst_error *err);
int cst_topology_set(struct cst_topology_args *args, struct cst_error *err);
int cst_topology_get(struct cst_topology_args *args, struct cst_error *err);
/* @announce is told of each change, under cst_lock. */
void cst_topology_init(void (*announce)(unsigned int nr_components));
void cst_topology_exit(void);

/* inspect.c */
int cst_inspect_check(struct cst_check_args *args, struct cst_error *err);
int cst_inspect_identify(struct cst_identify_args *args, struct cst_error *err);

/* recover.c */
int cst_recover(struct cst_recover_args *args, struct cst_error *err);

/* markers.c */
struct cst_component *cst_markers_find_stm(struct cst_topology *topo,
					   struct cst_error *err);
struct file *cst_markers_open(struct cst_markers_args *args,
			      struct cst_error *err);

/* drivers.c */
const struct cst_driver *cst_driver_find(u32 kind);

#endif /* CST_TOPOLOGY_H */
