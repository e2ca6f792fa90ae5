// SPDX-License-Identifier: MIT
/* Experiments on transaction messages, with the probe's filters as the truth. */
#include <unistd.h>

#include "attributes.h"
#include "learn.h"

/* With this many, two bits of an address are alike by chance once in 2^23 times. */
#define ADDRESS_EXPERIMENTS 24
/* Where DDR is interleaved, an address may go past a probe that is not among these. */
#define MAX_TRIES 8
#define TOUCHES	  6
/* For other initiators to show themselves. */
#define LISTEN_US    4000
#define MAX_BLOCKS   4
#define ADDRESS_MASK ((UINT64_C(1) << ADDRESS_BITS) - 1)

struct inquiry {
	struct lab *lab;
	struct transaction_study *study;
	struct solver *solver;
	struct messages messages;
	/* Aligned stretches of DDR, within which every bit of an address varies. */
	uint64_t block_mask;
	DECLARE_VEC(uint64_t) blocks;
	/* In the second round: the bits that never varied, held at their values. */
	struct truth pinned;
};

static int begin(struct inquiry *inquiry, const struct truth *truth,
		 uint64_t low, uint64_t high)
{
	struct cst_probe_desc desc = { .measure = CST_MEASURE_TRANSACTIONS,
				       .flags = CST_PROBE_RANGE,
				       .address_low = low,
				       .address_high = high };
	unsigned int i;

	for (i = 0; i < CST_VALUE_ADDRESS; i++) {
		desc.masks[i] = truth->known[i];
		desc.values[i] = truth->values[i];
	}
	return lab_begin(inquiry->lab, &desc);
}

/* Returns whether there was a message, or -1. */
static int end(struct inquiry *inquiry, const struct truth *truth)
{
	if (lab_end(inquiry->lab))
		return -1;
	inquiry->messages.count = 0;
	vec_for_each(yield, &inquiry->lab->yields)
		shape_split(&inquiry->solver->shape, yield, &inquiry->messages,
			    &inquiry->study->strays);
	solver_observe(inquiry->solver, truth, inquiry->messages.items,
		       inquiry->messages.count);
	return !!inquiry->messages.count;
}

/* TI does not say whether a range has its ends, so neither is an address that is touched. */
static int touch_line(struct inquiry *inquiry, struct truth *truth)
{
	const struct memory *memory = &inquiry->lab->memory;
	uint8_t *line = memory_pick_page(memory) +
			(size_t)arc4random_uniform(memory->page_bytes /
						   CACHE_LINE_BYTES) *
				CACHE_LINE_BYTES;
	uint64_t address = memory_address(memory, line);
	unsigned int i, offset = arc4random_uniform(CACHE_LINE_BYTES - 1);

	truth->known[CST_VALUE_ADDRESS] = ADDRESS_MASK;
	truth->values[CST_VALUE_ADDRESS] = address + offset;
	if (begin(inquiry, truth, address - 1, address + CACHE_LINE_BYTES - 1))
		return -1;
	for (i = 0; i < TOUCHES; i++)
		memory_touch(line + offset);
	return 0;
}

/* Also finds at which of its two addresses the probes see the DDR. */
static int find_shapes(struct inquiry *inquiry, struct shapes *shapes)
{
	struct lab *lab = inquiry->lab;
	struct memory *memory = &lab->memory;
	uint8_t *lowest = memory->pages.items[0].data;
	struct truth none = {};
	unsigned int view, i;
	uint64_t address;

	for (view = 0; view < 2 && !lab_saw_words(lab); view++) {
		memory->aliased = !view;
		address = memory_address(memory, lowest);
		if (begin(inquiry, &none, address - 1,
			  address + memory->page_bytes - 1))
			return -1;
		for (i = 0; i < TOUCHES; i++)
			memory_sweep(lowest);
		if (lab_end(lab))
			return -1;
	}
	inquiry->study->saw_own_traffic = lab_saw_words(lab);
	shapes_find(shapes, lab);
	return 0;
}

static int study_addresses(struct inquiry *inquiry)
{
	const struct unknown *address =
		&inquiry->solver->fields[CST_VALUE_ADDRESS];
	const struct memory *memory = &inquiry->lab->memory;
	struct spread possible = {}, seen = {};
	struct truth truth = {};
	unsigned int tries;
	int ret;

	vec_for_each(page, &memory->pages)
		spread_add(&possible, memory_address(memory, page->data));
	for (tries = 0;
	     tries < ADDRESS_EXPERIMENTS * MAX_TRIES && solver_fits(address);
	     tries++) {
		if (seen.count >= ADDRESS_EXPERIMENTS &&
		    spread_covers(&seen, &possible))
			break;
		ret = touch_line(inquiry, &truth) ?: end(inquiry, &truth);
		if (ret < 0)
			return -1;
		if (ret)
			spread_add(&seen, truth.values[CST_VALUE_ADDRESS]);
	}
	return 0;
}

static void find_blocks(struct inquiry *inquiry)
{
	const struct memory *memory = &inquiry->lab->memory;
	uint64_t block,
		varied =
			solver_varied(&inquiry->solver->fields[CST_VALUE_ADDRESS],
				      0) |
			(CACHE_LINE_BYTES - 1);
	bool known;

	inquiry->block_mask = varied & ~(varied + 1);
	inquiry->blocks.count = 0;
	vec_for_each(page, &memory->pages) {
		block = memory_address(memory, page->data) &
			~inquiry->block_mask;
		known = false;
		vec_for_each(other, &inquiry->blocks)
			known |= *other == block;
		if (!known && inquiry->blocks.count < MAX_BLOCKS)
			*vec_push(&inquiry->blocks) = block;
	}
}

/* The ends lie inside the block, whether or not a range has them. */
static int listen_to_all(struct inquiry *inquiry, struct truth *truth)
{
	int ret, seen = 0;

	truth->known[CST_VALUE_ADDRESS] = ADDRESS_MASK & ~inquiry->block_mask;
	vec_for_each(block, &inquiry->blocks) {
		truth->values[CST_VALUE_ADDRESS] = *block;
		if (begin(inquiry, truth, *block, *block + inquiry->block_mask))
			return -1;
		memory_sweep(memory_pick_page(&inquiry->lab->memory));
		usleep(LISTEN_US);
		ret = end(inquiry, truth);
		if (ret < 0)
			return -1;
		seen |= ret;
	}
	return seen;
}

/* The kernel's traffic can fill the buffer before any of this program's comes. */
static int listen_to_own(struct inquiry *inquiry, struct truth *truth)
{
	const struct memory *memory = &inquiry->lab->memory;
	uint8_t *page = memory_pick_page(memory);
	uint64_t address = memory_address(memory, page);

	truth->known[CST_VALUE_ADDRESS] = ADDRESS_MASK &
					  ~(uint64_t)(memory->page_bytes - 1);
	truth->values[CST_VALUE_ADDRESS] = address;
	if (begin(inquiry, truth, address, address + memory->page_bytes - 1))
		return -1;
	memory_sweep(page);
	return end(inquiry, truth);
}

/* Returns whether any transaction has @value in that bit, or -1. */
static int ask(struct inquiry *inquiry, enum cst_attribute attribute,
	       uint64_t bit, bool value)
{
	struct truth truth = inquiry->pinned;
	int seen;

	truth.known[attribute] |= bit;
	truth.values[attribute] |= value ? bit : 0;
	seen = listen_to_all(inquiry, &truth);
	return seen > 0 && listen_to_own(inquiry, &truth) < 0 ? -1 : seen;
}

static int study_attribute(struct inquiry *inquiry,
			   enum cst_attribute attribute, struct truth *constant)
{
	uint64_t bit = 1;
	int ones, zeros;

	for (; !(bit >> inquiry->solver->fields[attribute].width); bit <<= 1) {
		if (inquiry->pinned.known[attribute] & bit)
			continue;
		ones = ask(inquiry, attribute, bit, true);
		zeros = ones > 0 ? ask(inquiry, attribute, bit, false) : 1;
		if (ones < 0 || zeros < 0)
			return -1;
		constant->known[attribute] |= ones && zeros ? 0 : bit;
		constant->values[attribute] |= zeros ? 0 : bit;
	}
	return 0;
}

static int study_attributes(struct inquiry *inquiry)
{
	struct truth constant = {};
	unsigned int i;

	for (i = 0; i < CST_VALUE_ADDRESS; i++)
		if (study_attribute(inquiry, i, &constant))
			return -1;
	inquiry->pinned = constant;
	return 0;
}

/* A bus has DIR or an opcode, and the filter on CMSIDEBAND is not published. */
static void name_fields(struct solver *solver, const struct lab *lab)
{
	bool has_opcode = lab->yields.items[0].info.bus_type == CST_BUS_VBUSMC;
	unsigned int i;

	solver->section = "transaction";
	for (i = 0; i < CST_VALUE_ADDRESS; i++) {
		if (i == (has_opcode ? CST_ATTRIBUTE_DIR : CST_ATTRIBUTE_OPCODE))
			continue;
		solver->fields[i].name = cst_attribute_name(i);
		solver->fields[i].width = i == CST_ATTRIBUTE_CMSIDEBAND ?
						  0 :
						  attribute_of(i)->bits;
	}
	/* A cache asks for whole lines. */
	solver->fields[CST_VALUE_ADDRESS] =
		(struct unknown){ "address", ADDRESS_BITS,
				  CACHE_LINE_BYTES - 1 };
}

static int study(struct inquiry *inquiry)
{
	struct solver *solver = inquiry->solver;
	const struct unknown *address = &solver->fields[CST_VALUE_ADDRESS];
	struct truth truth;
	struct shapes shapes;
	size_t i;

	if (find_shapes(inquiry, &shapes))
		return -1;
	for (i = 0; i < shapes.count && (!i || !solver_fits(address)); i++) {
		solver_reset(solver, &shapes.items[i]);
		if (study_addresses(inquiry))
			return -1;
	}
	if (shapes.count && solver_fits(address)) {
		find_blocks(inquiry);
		if (study_attributes(inquiry))
			return -1;
		solver->round++;
		truth = inquiry->pinned;
		if (study_addresses(inquiry) ||
		    listen_to_all(inquiry, &truth) < 0 ||
		    study_attributes(inquiry))
			return -1;
	}
	if (shapes.count)
		solver_conclude(solver);
	return 0;
}

int learn_transactions(struct lab *lab, struct transaction_study *result)
{
	struct inquiry inquiry = { lab, result, &result->solver };
	int ret;

	name_fields(&result->solver, lab);
	ret = study(&inquiry);
	free(inquiry.messages.items);
	free(inquiry.blocks.items);
	return ret;
}
