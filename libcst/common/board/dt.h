/* SPDX-License-Identifier: MIT */
/* A flattened device tree, indexed: libfdt's own searches each read all of it. */
#ifndef CST_DT_H
#define CST_DT_H

#include "board.h"

/* Kinds of signal, in the binding of the CTI. */
#define TYPE_ETM_EXTOUT	 10
#define TYPE_SNK_FLUSHIN 15

struct dt_node {
	int offset;
	const char *name;
	/* NULL for the root. */
	struct dt_node *parent;
	uint32_t phandle;
	/* Whether it and all above it are. */
	bool enabled;
	/* Its index in the topology, or -1. */
	int component;
};

struct dt {
	const char *path;
	bool running;
	struct bytes blob;
	DECLARE_VEC(struct dt_node) nodes;
};

/* @path is NULL for the running tree. Says why if it fails; release it either way. */
int dt_load(struct dt *dt, const char *path);
void dt_release(struct dt *dt);

/* For the caller to free. */
char *dt_path(const struct dt_node *node);
/* Whether its name is @name, with or without a unit address. */
bool dt_is_named(const struct dt_node *node, const char *name);

bool dt_has(const struct dt *dt, const struct dt_node *node, const char *name);
/* Cell @index of a property, or @otherwise. */
uint32_t dt_cell(const struct dt *dt, const struct dt_node *node,
		 const char *name, unsigned int index, uint32_t otherwise);
/* String @index of a property, or NULL. */
const char *dt_string(const struct dt *dt, const struct dt_node *node,
		      const char *name, int index);
/* The node that a property's phandle names, or NULL. */
struct dt_node *dt_target(const struct dt *dt, const struct dt_node *node,
			  const char *name);
/* The physical address of region @index, through every "ranges"; or 0. */
uint64_t dt_address(const struct dt *dt, const struct dt_node *node,
		    unsigned int index);

/* dt-cpus.c */
/* The logical CPU of a CPU's node, or -1. */
int dt_logical_cpu(const struct dt *dt, const struct dt_node *node);
/* The CPU's node if the tree has just one, else NULL. */
const struct dt_node *dt_only_cpu(const struct dt *dt);
/* The path of a running CPU's node, for the caller to free, or NULL. */
char *running_cpu_node(int cpu);
bool running_cpus_have_nodes(void);
/* The running CPU with that MPIDR, or -1. */
int running_cpu_of_affinity(uint64_t mpidr);

/* dt-links.c: once every component is there. */
int dt_import_links(const struct dt *dt, struct board *board);
/* Whether the node has an output, other than to an address translator. */
bool dt_has_output(const struct dt *dt, const struct dt_node *node);
bool dt_has_input(const struct dt *dt, const struct dt_node *node);
void dt_import_triggers(const struct dt *dt, struct board *board);

#endif /* CST_DT_H */
