// SPDX-License-Identifier: MIT
/*
 * Nearly all of a trace is atoms, and the addresses that follow indirect branches. This takes
 * just those, through blocks that are linked already, and makes one step of each run. Anything
 * else is left to etm4-packets.c, which links the blocks as it goes.
 */
#include "etm4-fields.h"

#define ONE_BRANCH (1U << 16)

/* The block at which atoms can be followed at once, or NULL. */
static struct block *runs_first_block(const struct etm4_decoder *decoder)
{
	const struct etm4_state *state = &decoder->state;

	if (decoder->config.return_stack || state->phase != PHASE_DECODING ||
	    state->after_bad_packet)
		return NULL;
	if (decoder->block || state->open_kind || state->need_address ||
	    state->need_context || !state->wide_code)
		return decoder->block;
	return etm4_cached_block(decoder, state->address);
}

/* Returns its end, or NULL if it is no plain address packet. */
static inline const uint8_t *runs_read_address(struct etm4_state *state,
					       const uint8_t *at)
{
	uint8_t header = *at++;

	if (likely(header == 0x95))
		return read_short(state, at, 2);
	if (header == 0x9a)
		return read_long(state, at, 2, 4);
	if (header == 0x9d)
		return read_long(state, at, 2, 8);
	if (header < 0x90 || header > 0x92)
		return NULL;
	push_address(state, state->history[header & 3]);
	return at;
}

/*
 * The core that took a job's last steps still has their memory in its cache, and each store would
 * wait to get it back. For x86, compilers make a prefetch for writing only for a named processor.
 */
static inline void runs_claim_ahead(const struct run *out)
{
	const char *ahead = (const char *)out + RUNS_PREFETCH_BYTES;

#ifdef __x86_64__
	asm("prefetchw (%0)" : : "r"(ahead));
#else
	__builtin_prefetch(ahead, 1);
#endif
}

static inline void runs_put(struct run *out, const struct block *head,
			    const struct block *last, bool taken,
			    uint32_t number, size_t offset)
{
	runs_claim_ahead(out);
	*out = (struct run){
		.address = head->address,
		.end = block_end_address(last),
		.function = head->function,
		.number = number,
		.offset = (int32_t)offset,
		.kind = last->kinds[taken],
		.at_entry = head->at_entry,
	};
}

/* One function, so that all of its state stays in registers. */
size_t etm4_take_runs(struct etm4_decoder *decoder, const uint8_t *data,
		      size_t from, size_t until, const struct run *limit,
		      uint32_t *atoms)
{
	struct block *block = runs_first_block(decoder), *head = block;
	const uint8_t *after, *at = data + from, *began = at, *packet = at;
	struct etm4_state *state = &decoder->state;
	const uint32_t stamp = decoder->stamp;
	uint32_t bits = 1, number = 0, tally = 0;
	struct run *out = decoder->out;
	struct block *last = NULL;
	bool joins, taken = false, stuck = false;

	if (!block || from >= until)
		return from;
	for (;;) {
		if (bits == 1) {
			if (*at < FIRST_ATOM_HEADER || at >= data + until ||
			    out >= limit)
				break;
			packet = at++;
			began = number ? began : packet;
			bits = atoms_of_header[*packet - FIRST_ATOM_HEADER];
		}
		taken = bits & 1;
		bits >>= 1;
		last = block;
		number += last->count;
		tally += 1 + taken * ONE_BRANCH;
		block = last->next[taken];
		joins = last->joins[taken];
		if (block->stamp != stamp) {
			after = taken && bits == 1 && at < data + until &&
						last->end == END_INDIRECT &&
						block_branch(last) !=
							BRANCH_EXCEPTION_RETURN ?
					runs_read_address(state, at) :
					NULL;
			stuck = !after;
			if (stuck)
				break;
			at = after;
			block = etm4_cached_block(decoder, state->history[0]);
			if (!block) {
				state->address = state->history[0];
				break;
			}
			joins = etm4_joins(decoder, last, block_branch(last),
					   block);
		}
		if (joins)
			continue;
		/* An ISB's atom is no branch. */
		tally -= (taken && !block_branch(last)) * ONE_BRANCH;
		runs_put(out++, head, last, taken, number, began - data);
		head = block;
		began = packet;
		number = 0;
	}
	if (number) {
		tally -= (taken && !block_branch(last)) * ONE_BRANCH;
		runs_put(out++, head, last, taken, number, began - data);
	}
	decoder->offset = (int32_t)(packet - data);
	if (out > decoder->out) {
		out[-1].nr_ranges = tally % ONE_BRANCH;
		out[-1].nr_branches = tally / ONE_BRANCH;
		out[-1].last_offset = (int16_t)decoder->offset;
	}
	decoder->out = out;
	decoder->block = stuck ? etm4_leave(decoder, last, taken) : block;
	*atoms = bits;
	return at - data;
}
