/* SPDX-License-Identifier: MIT */
/*
 * "cst bus learn": finding the fields of CP Tracer 2's messages by experiment.
 *
 * In each experiment some bits of some fields are known: a filter lets only one value
 * through, or the polled counters give it. A field's bit can then only lie where all those
 * messages have that value, or all have the opposite. Documentation/layout-files.rst has more.
 */
#ifndef CST_LEARN_H
#define CST_LEARN_H

#include <stdio.h>

#include "bus-setup.h"

#define MESSAGE_WORDS 6
#define ADDRESS_BITS  48
/* The first round finds the bits. The second must show them again, on fresh traffic. */
#define NR_ROUNDS 2

/* memory.c: pages whose addresses on the bus are known, and traffic to them. */

struct memory {
	uint8_t *base;
	size_t bytes;
	size_t page_bytes;
	int pagemap;
	/* Whether the probes see the first 2 GiB of DDR at their other address. */
	bool aliased;
	/* In the order of their physical addresses. */
	DECLARE_VEC(struct own_page {
		uint8_t *data;
		uint64_t physical;
	})
	pages;
};

/* How far some addresses tell their bits apart. */
struct spread {
	size_t count;
	uint64_t first;
	uint64_t varied;
	/* By bit: the others that were neither always the same as it, nor always opposite. */
	uint64_t apart[ADDRESS_BITS];
};

void spread_add(struct spread *spread, uint64_t address);
bool spread_covers(const struct spread *spread, const struct spread *other);

/* Says why if it fails; memory_release() must follow either way. */
int memory_gather(struct memory *memory);
void memory_release(struct memory *memory);
/* Where the probes see @data now. */
uint64_t memory_address(const struct memory *memory, const void *data);
/* At random, with every part of the DDR equally likely. */
uint8_t *memory_pick_page(const struct memory *memory);
/* A read and a write of one byte, that reach the bus. */
void memory_touch(uint8_t *data);
/* Each size and direction, from each CPU. */
void memory_sweep(uint8_t *page);
/* Reads and writes for that long. */
void memory_churn(uint8_t *page, uint64_t until_ns);

/* lab.c: one experiment at a time. */

/* A data packet; or without @bits, a place where some were lost. */
struct word {
	uint64_t value;
	uint16_t channel;
	uint8_t bits;
	bool timestamped;
};

/* What one probe gave. */
struct yield {
	struct cst_probe_info info;
	DECLARE_VEC(struct word) words;
	DECLARE_VEC(struct cst_record_sample) samples;
};

struct lab {
	const struct bus_setup *setup;
	struct memory memory;
	struct cst_session *session;
	int signals;
	/* Of the last experiment. */
	DECLARE_VEC(struct yield) yields;
	/* Of them all, as text. */
	FILE *evidence;
	char *evidence_text;
	size_t evidence_bytes;
};

/* These say why if they fail. lab_close() must follow the first either way. */
int lab_open(struct lab *lab, const struct bus_setup *setup);
int lab_begin(struct lab *lab, const struct cst_probe_desc *desc);
int lab_end(struct lab *lab);
void lab_close(struct lab *lab);
bool lab_saw_words(const struct lab *lab);

/* shape.c: where messages begin and end. */

struct bitset {
	uint64_t words[MESSAGE_WORDS];
};

struct messages {
	struct bitset *items;
	size_t count;
	size_t room;
};

#define UNFIXED (-1)

struct shape {
	unsigned int nr_words;
	uint8_t bits[MESSAGE_WORDS];
	/* A bit for each word that has a timestamp. These two can be UNFIXED. */
	int timestamped;
	int channel;
};

struct shapes {
	struct shape items[MESSAGE_WORDS];
	size_t count;
};

/* What came between messages of a known shape, in floods. */
struct strays {
	struct shape shape;
	size_t count;
	bool unlike;
	/* The bits of the first word that were always 1, and always 0. */
	uint64_t ones;
	uint64_t zeros;
};

/* Those that fit all of the last experiment, which lost nothing; the shortest first. */
void shapes_find(struct shapes *shapes, const struct lab *lab);
/* Adds the whole messages in @yield. Returns how many words are left over; @strays may be NULL. */
size_t shape_split(const struct shape *shape, const struct yield *yield,
		   struct messages *messages, struct strays *strays);
void shape_print(const struct shape *shape, FILE *out);

/* solve.c: from sightings to the entries of a layout. */

/* What is known of some messages: for each field, which bits, and their values. */
struct truth {
	uint64_t known[CST_NR_VALUES];
	uint64_t values[CST_NR_VALUES];
};

/* Where one bit of a field can still lie, as it is or inverted. */
struct clue {
	struct bitset same;
	struct bitset opposite;
	/* By round: 1 if it was seen as 0, and 2 if as 1. */
	uint8_t seen[NR_ROUNDS];
};

enum finding {
	/* No experiment was about it. */
	FINDING_UNTRIED,
	FINDING_CONSTANT,
	FINDING_MISFIT,
	FINDING_PART,
	FINDING_WHOLE,
};

struct unknown {
	const char *name;
	unsigned int width;
	/* Bits that may not be on the bus as they were asked for, and then count as 0. */
	uint64_t optional;
	struct clue clues[ADDRESS_BITS];

	/* From solver_conclude(). */
	enum finding finding;
	uint64_t found;
};

struct solver {
	const char *section;
	struct shape shape;
	unsigned int round;
	size_t nr_messages;
	/* The bits of the first word that were always 1, and always 0. */
	uint64_t ones;
	uint64_t zeros;
	struct unknown fields[CST_NR_VALUES];
	/* From solver_conclude(): the section, if any field was found. */
	char *text;
};

/* Forgets all but the section and the fields' names, widths and optional bits. */
void solver_reset(struct solver *solver, const struct shape *shape);
void solver_observe(struct solver *solver, const struct truth *truth,
		    const struct bitset *messages, size_t count);
/* Those of a field's bits that had both values in @round. */
uint64_t solver_varied(const struct unknown *field, unsigned int round);
/* Whether each bit of a field that has varied can still lie somewhere. */
bool solver_fits(const struct unknown *field);
void solver_conclude(struct solver *solver);

/* These two make the experiments. They return -1, having said why, only if one could not be made. */

struct transaction_study {
	struct solver solver;
	struct strays strays;
	bool saw_own_traffic;
};

int learn_transactions(struct lab *lab, struct transaction_study *study);
int learn_statistics(struct lab *lab, struct solver *solver,
		     enum cst_measure measure);

#endif /* CST_LEARN_H */
