/* SPDX-License-Identifier: MIT */
/* The views of "cst decode": what happened, a line at a time. */
#ifndef CST_LISTING_H
#define CST_LISTING_H

#include "disasm.h"
#include "flow.h"

enum listing_view {
	VIEW_RANGES,
	VIEW_PACKETS,
	VIEW_BRANCHES,
	VIEW_INSTRUCTIONS,
	VIEW_CALLS,
};

enum entry_type {
	ENTRY_ELEMENT,
	ENTRY_PACKET,
	ENTRY_BRANCH,
	ENTRY_ENTER,
	ENTRY_LEAVE,
	ENTRY_GAP,
	/* The next instructions are of another set. */
	ENTRY_ISA,
};

/* All that it takes to print something, perhaps much later. */
struct entry {
	enum entry_type type;
	/* A branch goes from its @last to its @address. */
	struct element element;
	const struct source *source;
	unsigned int trace_id;
	uint32_t pid;
	uint32_t tid;
	struct scope scope;

	const struct symbol *function;
	size_t depth;
	bool called;
	enum gap gap;
	/* A packet's; the entry owns it. */
	char *text;
};

struct listing {
	/* Set by the caller. @last is 0 for everything. */
	enum listing_view view;
	bool json;
	uint64_t last;
	struct flow flow;

	/* With @last: the entries from @first on, and their lines. */
	DECLARE_VEC(struct entry) held;
	size_t first;
	uint64_t held_lines;
	/* The last of each that was seen. */
	struct entry context;
	enum isa isa;
	bool has_isa;

	/* For listing-print.c. */
	struct entry heading;
	struct view seen;
	struct disasm *disasm;
};

/* As flow_run(); flow_release() must follow. */
int listing_run(struct listing *listing);

/* Leaves out the first @skipped instructions of a range. */
void listing_print(struct listing *listing, const struct entry *entry,
		   uint64_t skipped);

#endif /* CST_LISTING_H */
