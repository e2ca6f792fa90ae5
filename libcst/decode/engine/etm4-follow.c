// SPDX-License-Identifier: MIT
/* Following the code: what each P0 element says was executed. */
#include "etm4.h"

bool etm4_admit(struct etm4_decoder *decoder)
{
	if (decoder->state.open_kind)
		decoder->state.phase = PHASE_GIVEN_UP;
	return decoder->state.phase == PHASE_DECODING;
}

/* This packet does not count, nor anything up to the next sync point. */
void etm4_reject(struct etm4_decoder *decoder, bool is_p0)
{
	decoder->out = decoder->packet_out;
	etm4_put(decoder, STEP_FORGET, 0, is_p0);
	decoder->state.phase = PHASE_AWAIT_SYNC;
	decoder->state.wide_code = false;
	etm4_open(&decoder->state, 0, 0, 0);
}

static void push_return(struct etm4_state *state, uint64_t address)
{
	if (state->nr_returns == NR_RETURNS)
		memmove(state->returns, state->returns + 1,
			--state->nr_returns * sizeof(*state->returns));
	state->returns[state->nr_returns++] = address;
}

/* An indirect branch that no address follows went where the return stack says. */
static bool pop_return(struct etm4_decoder *decoder)
{
	struct etm4_state *state = &decoder->state;

	if (!state->returning)
		return true;
	if (!state->nr_returns) {
		etm4_reject(decoder, true);
		etm4_put(decoder, STEP_BAD_PACKET, 0, 0);
		return false;
	}
	state->address = state->returns[--state->nr_returns];
	state->returns[state->nr_returns] = 0;
	state->returning = false;
	state->need_address = false;
	return true;
}

/* Code that is not there is not there in any width. */
static bool is_a64(struct etm4_decoder *decoder, uint64_t address)
{
	if (likely(decoder->state.wide_code && !(address % A64_BYTES)) ||
	    !etm4_walk(decoder, address, 1)->count)
		return true;
	decoder->state.phase = PHASE_GIVEN_UP;
	return false;
}

static void run_out_of_code(struct etm4_decoder *decoder, uint64_t end)
{
	struct etm4_state *state = &decoder->state;

	if (end != state->address)
		etm4_put(decoder, BRANCH_NONE, state->address,
			 (end - state->address) / A64_BYTES);
	etm4_put(decoder, STEP_NO_CODE, end, 0);
	state->address = end;
	state->need_address = true;
}

struct block *etm4_enter(struct etm4_decoder *decoder)
{
	struct etm4_state *state = &decoder->state;
	struct block *block;

	if (!etm4_admit(decoder) || !pop_return(decoder))
		return NULL;
	if (state->need_address || state->need_context) {
		etm4_put(decoder, STEP_COMMIT, 0, 0);
		return NULL;
	}
	if (!is_a64(decoder, state->address))
		return NULL;
	block = etm4_block_at(decoder, state->address);
	if (likely(block->end))
		return block;
	run_out_of_code(decoder, block_end_address(block));
	return NULL;
}

/* Moves the state past the block's last instruction. Returns whether its address is known. */
static bool branch(struct etm4_decoder *decoder, const struct block *block,
		   bool taken)
{
	struct etm4_state *state = &decoder->state;

	state->address = block_end_address(block);
	if (!taken)
		return true;
	if (decoder->config.return_stack && block_branch(block) == BRANCH_CALL)
		push_return(state, state->address);
	if (block->end == END_DIRECT)
		state->address += ((int64_t)block->jump - 1) * A64_BYTES;
	if (block->end != END_INDIRECT)
		return true;
	state->need_address = true;
	state->returning = decoder->config.return_stack;
	return false;
}

struct block *etm4_leave(struct etm4_decoder *decoder, struct block *block,
			 bool taken)
{
	bool pushes = taken && decoder->config.return_stack &&
		      block_branch(block) == BRANCH_CALL;
	bool cached = block != decoder->blocks;
	struct block *next;

	if (taken && decoder->config.ete &&
	    block_branch(block) == BRANCH_EXCEPTION_RETURN)
		etm4_put(decoder, STEP_RETURNED, 0, 0);
	if (!branch(decoder, block, taken))
		return NULL;
	next = etm4_block_at(decoder, decoder->state.address);
	if (next == decoder->blocks)
		return NULL;
	if (cached && !pushes) {
		block->next[taken] = next;
		block->joins[taken] =
			block->end != END_PLAIN &&
			etm4_joins(decoder, block, block->kinds[taken], next);
	}
	return next;
}

void etm4_take_context(struct etm4_decoder *decoder, int context, uint32_t id)
{
	struct etm4_state *state = &decoder->state;

	etm4_put(decoder, STEP_CONTEXT, id, context);
	state->wide_code = context & CONTEXT_WIDE;
	state->need_context = false;
	if (!(context & CONTEXT_HAS_ID) || !decoder->capture)
		return;
	capture_enter_thread(decoder->capture, id, &decoder->view);
	if (state->space != (uintptr_t)decoder->view.scope.space)
		etm4_blocks_outdate(decoder);
	state->space = (uintptr_t)decoder->view.scope.space;
}

/* Where the code from @address on ends, or @limit if that comes first. */
static uint64_t end_of_code(struct etm4_decoder *decoder, uint64_t address,
			    uint64_t limit)
{
	struct place place;
	uint64_t bytes;

	while (address != limit &&
	       view_locate(&decoder->view, address, &place) &&
	       place.bytes >= A64_BYTES) {
		bytes = place.bytes - place.bytes % A64_BYTES;
		address += limit - address <= bytes &&
					   !((limit - address) % A64_BYTES) ?
				   limit - address :
				   bytes;
	}
	return address;
}

/* A range that an element other than an atom ends. */
static void put_range(struct etm4_decoder *decoder, uint64_t address,
		      uint64_t end)
{
	etm4_put(decoder, block_branch(etm4_walk(decoder, end - A64_BYTES, 1)),
		 address, (end - address) / A64_BYTES);
}

/* What ran between the last P0 element and an exception that returns to @resume. */
static void run_up_to(struct etm4_decoder *decoder, uint64_t resume)
{
	struct etm4_state *state = &decoder->state;
	uint64_t end;

	if (state->address == resume || !is_a64(decoder, state->address))
		return;
	end = end_of_code(decoder, state->address, resume);
	if (state->address < resume && end != state->address)
		put_range(decoder, state->address, end);
	if (state->address < resume && end != resume)
		etm4_put(decoder, STEP_NO_CODE, end, 0);
	state->need_address |= end != resume;
	state->address = end;
}

static void close_exception(struct etm4_decoder *decoder, int context,
			    uint32_t id)
{
	struct etm4_state *state = &decoder->state;

	/* Its address then is also the branch's target, so the return stack had no match. */
	if (state->open_at_target) {
		state->address = state->history[0];
		state->need_address = false;
		state->returning = false;
	}
	if (!pop_return(decoder))
		return;
	if (context >= 0)
		etm4_take_context(decoder, context, id);
	run_up_to(decoder, state->history[0]);
	if (state->phase == PHASE_DECODING)
		etm4_put(decoder, STEP_EXCEPTION, state->history[0],
			 state->open_number);
}

/* A count of instructions tells their path only if no branch is among them. */
static void close_q(struct etm4_decoder *decoder)
{
	struct etm4_state *state = &decoder->state;
	uint64_t end = state->address;
	uint32_t left = state->open_number;
	struct block *block = NULL;

	if (left && !is_a64(decoder, end))
		return;
	while (left && (!block || block->end == END_PLAIN)) {
		block = etm4_walk(decoder, end, left);
		left -= block->count;
		end = block_end_address(block);
	}
	if (block && !left &&
	    (end == state->history[0] || block->end > END_PLAIN))
		put_range(decoder, state->address, end);
	else
		etm4_put(decoder, STEP_NO_PATH, 0, 0);
	state->address = state->history[0];
	state->need_address = false;
}

static void close_element(struct etm4_decoder *decoder, int context, uint32_t id)
{
	struct etm4_state *state = &decoder->state;
	int32_t offset = decoder->offset;

	decoder->offset = (int32_t)(state->open_position - decoder->origin);
	if (state->open_kind == STEP_EXCEPTION)
		close_exception(decoder, context, id);
	else
		close_q(decoder);
	if (state->phase != PHASE_DECODING)
		return;
	decoder->offset = offset;
	if (state->open_kind != STEP_EXCEPTION && context >= 0)
		state->phase = PHASE_GIVEN_UP;
	etm4_open(state, 0, 0, 0);
}

void etm4_take_address(struct etm4_decoder *decoder, int context, uint32_t id)
{
	struct etm4_state *state = &decoder->state;

	if (unlikely(state->open_kind)) {
		close_element(decoder, context, id);
		return;
	}
	if (context >= 0)
		etm4_take_context(decoder, context, id);
	state->address = state->history[0];
	state->need_address = false;
	state->returning = false;
}

/* The address is that of a taken branch, and none before it was taken. */
void etm4_take_source(struct etm4_decoder *decoder)
{
	struct etm4_state *state = &decoder->state;
	uint64_t source = state->history[0];
	struct block *block;

	if (!etm4_admit(decoder) || !is_a64(decoder, source) ||
	    !is_a64(decoder, state->address))
		return;
	block = etm4_walk(decoder, source, 1);
	if (!block->count) {
		etm4_put(decoder, STEP_NO_CODE, source, 0);
		return;
	}
	if (state->need_address || state->address > source)
		state->address = source;
	state->need_address = false;
	etm4_put(decoder, block_branch(block), state->address,
		 (block_end_address(block) - state->address) / A64_BYTES);
	branch(decoder, block, true);
}
