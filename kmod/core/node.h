/* SPDX-License-Identifier: GPL-2.0-only */
/* The device of a component's device-tree node, which has its clocks and power. */
#ifndef CST_NODE_H
#define CST_NODE_H

#include "component.h"

struct clk_bulk_data;

struct cst_node {
	/* NULL if there is no node. The description then vouches that the power is on. */
	struct device *dev;
	bool taken_over;
	/* Someone else has removed the device, or unbound it. */
	bool gone;
	int nr_clocks;
	struct clk_bulk_data *clocks;
};

/* These four are called under cst_lock. @comp is for messages. */
int cst_node_bind(struct cst_node *node, phys_addr_t address,
		  struct cst_component *comp, bool take_over,
		  struct cst_error *err);
void cst_node_unbind(struct cst_node *node);
int cst_node_power_on(struct cst_node *node);
void cst_node_power_off(struct cst_node *node);

int cst_nodes_init(void);
void cst_nodes_exit(void);

#endif /* CST_NODE_H */
