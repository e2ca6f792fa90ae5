/* SPDX-License-Identifier: MIT */
/* The views of "cst decode": what happened, a line at a time. */
#ifndef CST_LISTING_H
#define CST_LISTING_H

#include "disasm.h"
#include "flow.h"
#include "source-lines.h"

enum listing_view {
	VIEW_RANGES,
	VIEW_PACKETS,
	VIEW_BRANCHES,
	VIEW_INSTRUCTIONS,
	VIEW_CALLS,
	VIEW_LINES,
};

enum entry_type {
	ENTRY_ELEMENT,
	ENTRY_PACKET,
	ENTRY_BRANCH,
	ENTRY_ENTER,
	ENTRY_LEAVE,
	ENTRY_GAP,
	/* The thread has come to another source line. */
	ENTRY_LINE,
	/* The next instructions are of another set. */
	ENTRY_ISA,
};

/* Of a call, or of an exception whose handler is not traced. */
struct took {
	bool is_known;
	/* Otherwise the @cost is only of the part that was seen. */
	bool finished;
	uint64_t resolution;
	struct cost cost;
};

/* All that it takes to print something, perhaps much later. */
struct entry {
	enum entry_type type;
	/* A branch goes from its @last to its @address; a call returns to that. */
	struct element element;
	const struct source *source;
	unsigned int trace_id;
	uint32_t pid;
	uint32_t tid;
	struct scope scope;

	const struct symbol *function;
	size_t depth;
	size_t coroutine;
	bool called;
	bool by_jump;
	/* It still waits for what it @took. */
	bool is_open;
	struct took took;
	enum gap gap;
	/* A packet's; the entry owns it. */
	char *text;
};

/* For the entry with this number, which ends after it has left the window. */
struct late {
	uint64_t serial;
	struct took took;
};

struct lates {
	struct late *items;
	size_t count;
	size_t room;
};

struct listing {
	/* Set by the caller. @last and @depth are 0 for everything. */
	enum listing_view view;
	bool json;
	uint64_t last;
	size_t depth;
	struct flow flow;

	/* The entries from @first on have yet to be printed, and have so many lines. */
	DECLARE_VEC(struct entry) held;
	size_t first;
	uint64_t held_lines;
	uint64_t nr_entries;
	/* By thread: see open_exception(). */
	DECLARE_VEC(uint64_t) exceptions;
	/* By thread. */
	DECLARE_VEC(struct source_place) last_lines;
	/* A scout prints nothing, and only gathers these. */
	bool is_scout;
	bool has_scouted;
	struct lates lates;
	/* The last of each that was shown, and a context that may be next. */
	struct entry context;
	enum isa isa;
	bool has_isa;
	struct entry next_context;
	bool has_next_context;

	/* For listing-print.c. */
	struct entry heading;
	struct view seen;
	struct disasm *disasm;
	struct texts texts;
};

/* As flow_run(); flow_release() must follow. */
int listing_run(struct listing *listing);

/* Leaves out the first @skipped instructions of a range. */
void listing_print(struct listing *listing, const struct entry *entry,
		   uint64_t skipped);

#endif /* CST_LISTING_H */
