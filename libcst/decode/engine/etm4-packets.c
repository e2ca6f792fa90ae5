// SPDX-License-Identifier: MIT
/* The packets of ETMv4 and ETE (Arm IHI 0064 and DDI 0608), as OpenCSD reads them. */
#include "etm4-fields.h"

/* The most that one packet makes: 24 atoms, each perhaps with two steps. */
#define PACKET_STEPS 64
/* The longest without a context. */
#define ADDRESS_PACKET_BYTES 9

#define ETE_RESET	       0x00
#define ETE_TRANSACTION_FAILED 0x18

/* Each of the functions that read a packet takes what follows its header, and returns its end. */

static void take_atoms(struct etm4_decoder *decoder, uint32_t bits)
{
	struct block *next, *block = decoder->block;
	bool taken;

	for (; bits > 1; bits >>= 1) {
		block = block ?: etm4_enter(decoder);
		if (!block)
			break;
		taken = bits & 1;
		etm4_put(decoder, block->kinds[taken], block->address,
			 block->count);
		decoder->out[-1].function = block->function;
		decoder->out[-1].at_entry = block->at_entry;
		next = block->next[taken];
		block = likely(next->stamp == decoder->stamp) ?
				next :
				etm4_leave(decoder, block, taken);
	}
	decoder->block = block;
}

/* Seven bits a byte, of which the first @most bytes count. */
static const uint8_t *read_field(const uint8_t *at, unsigned int most,
				 uint32_t *value)
{
	unsigned int i = 0;

	*value = 0;
	do {
		if (i < most)
			*value |= (uint32_t)(*at & 0x7f) << 7 * i++;
	} while (*at++ & 0x80);
	return at;
}

static bool is_decoding(const struct etm4_decoder *decoder)
{
	return decoder->state.phase == PHASE_DECODING;
}

static const uint8_t *took_address(struct etm4_decoder *decoder,
				   const uint8_t *end)
{
	if (is_decoding(decoder))
		etm4_take_address(decoder, -1, 0);
	return end;
}

static const uint8_t *take_context(struct etm4_decoder *decoder,
				   const uint8_t *at, bool with_address)
{
	const struct etm4_config *config = &decoder->config;
	int context = *at++;
	unsigned int bytes = context & 0x80 ? config->context_id_bytes : 0;
	unsigned int vmid_bytes = context & 0x40 ? config->vmid_bytes : 0;
	uint32_t id;

	if (config->thread_in_vmid) {
		id = read_bytes(at, vmid_bytes);
		context |= vmid_bytes ? CONTEXT_HAS_ID : 0;
	} else {
		id = read_bytes(at + vmid_bytes, bytes);
		context |= bytes ? CONTEXT_HAS_ID : 0;
	}
	at += vmid_bytes;
	decoder->state.wide_packets = context & CONTEXT_WIDE;
	if (with_address && is_decoding(decoder))
		etm4_take_address(decoder, context, id);
	else if (etm4_admit(decoder))
		etm4_take_context(decoder, context, id);
	return at + bytes;
}

static void flush_returns(struct etm4_state *state)
{
	memset(state->returns, 0, sizeof(state->returns));
	state->nr_returns = 0;
	state->returning = false;
}

static const uint8_t *take_bad(struct etm4_decoder *decoder, const uint8_t *end)
{
	if (is_decoding(decoder)) {
		etm4_reject(decoder, false);
		decoder->state.after_bad_packet = true;
	}
	return end;
}

static const uint8_t *take_mark(struct etm4_decoder *decoder, const uint8_t *at,
				bool valid, enum step_kind kind)
{
	if (!valid)
		return take_bad(decoder, at);
	if (etm4_admit(decoder) && kind)
		etm4_put(decoder, kind, 0, 0);
	if (kind == STEP_TRACE_ON)
		flush_returns(&decoder->state);
	return at;
}

static const uint8_t *take_extension(struct etm4_decoder *decoder,
				     const uint8_t *at)
{
	const uint8_t *last = at;

	if ((*at == 3 || *at == 5) && is_decoding(decoder)) {
		etm4_put(decoder, STEP_DISCARD, 0, *at == 5);
		decoder->state.phase = PHASE_AWAIT_SYNC;
		etm4_open(&decoder->state, 0, 0, 0);
	}
	if (*at == 3 || *at == 5)
		return at + 1;
	while (!*last && last < at + SYNC_BYTES - 2)
		last++;
	if (last < at + SYNC_BYTES - 2 || *last != 0x80)
		return take_bad(decoder, last + 1);
	if (decoder->state.phase == PHASE_AWAIT_SYNC)
		decoder->state.phase = PHASE_AWAIT_INFO;
	return last + 1;
}

/* Its sections: information, a key, the depth of speculation, the cycle threshold, a window. */
static const uint8_t *take_info(struct etm4_decoder *decoder, const uint8_t *at)
{
	struct etm4_state *state = &decoder->state;
	uint32_t present, i, sections[5] = {};

	at = read_field(at, 1, &present);
	for (i = 0; i < ARRAY_SIZE(sections); i++)
		if (present & 1 << i)
			at = read_field(at, 5, &sections[i]);
	state->cycle_threshold = sections[3];
	state->time_is_whole = true;
	memset(state->history, 0, sizeof(state->history));
	etm4_admit(decoder);
	if (state->phase == PHASE_AWAIT_INFO) {
		state->phase = sections[2] ? PHASE_GIVEN_UP : PHASE_DECODING;
		state->need_address = true;
		state->need_context = true;
	}
	flush_returns(state);
	return at;
}

static const uint8_t *take_time(struct etm4_decoder *decoder, const uint8_t *at,
				bool has_cycles)
{
	struct etm4_state *state = &decoder->state;
	uint32_t cycles = 0, bits = 0;
	uint64_t time = 0;

	do {
		time |= (uint64_t)(bits == 56 ? *at : *at & 0x7f) << bits;
		bits += bits == 56 ? 8 : 7;
	} while ((*at++ & 0x80) && bits < 64);
	if (has_cycles)
		at = read_field(at, 3, &cycles);
	etm4_put(decoder, etm4_admit(decoder) ? STEP_TIME : STEP_UNSYNCED_TIME,
		 time, state->time_is_whole ? 64 : bits);
	state->time_is_whole = false;
	if (cycles && decoder->config.cycles && is_decoding(decoder))
		etm4_put(decoder, STEP_CYCLES, 0,
			 cycles & ((1U << decoder->config.cycle_bits) - 1));
	return at;
}

static const uint8_t *take_cycles(struct etm4_decoder *decoder,
				  const uint8_t *at, uint8_t header)
{
	uint32_t cycles = header & 3;

	if (header < 0x0e) {
		cycles = *at++ & 0xf;
	} else if (header < 0x10) {
		if (decoder->config.commits_in_counts)
			at = read_field(at, 5, &cycles);
		if (header == 0x0e)
			at = read_field(at, 3, &cycles);
	}
	if (etm4_admit(decoder) && header != 0x0f)
		etm4_put(decoder, STEP_CYCLES, 0,
			 cycles + decoder->state.cycle_threshold);
	return at;
}

/* It takes effect at the address that follows. */
static void open_element(struct etm4_decoder *decoder, enum step_kind kind,
			 uint32_t number)
{
	if (etm4_admit(decoder))
		etm4_open(&decoder->state, kind, number,
			  decoder->origin + decoder->offset);
}

static const uint8_t *take_exception(struct etm4_decoder *decoder,
				     const uint8_t *at)
{
	uint32_t number = at[0] >> 1 & 0x1f;
	bool bare = decoder->config.ete &&
		    (number == ETE_RESET || number == ETE_TRANSACTION_FAILED);
	const uint8_t *end = at + ((at[0] & 0x80) || bare ? 2 : 1);

	number |= at[0] & 0x80 ? (at[1] & 0x1f) << 5 : 0;
	if (!bare || number > ETE_TRANSACTION_FAILED) {
		open_element(decoder, STEP_EXCEPTION, number);
		decoder->state.open_at_target = decoder->state.open_kind &&
						(at[0] & 0x41) == 0x40;
		return end;
	}
	push_address(&decoder->state, 0);
	/* Nothing that was known outlasts a reset. */
	return take_mark(decoder, end, number != ETE_RESET, 0);
}

static const uint8_t *take_q(struct etm4_decoder *decoder, const uint8_t *at,
			     unsigned int type)
{
	struct etm4_state *state = &decoder->state;
	uint32_t count = 0;

	if (type < NR_HISTORY)
		push_address(state, state->history[type]);
	else if (type == 0x5 || type == 0x6)
		at = read_short(state, at, 0x7 - type);
	else if (type == 0xa || type == 0xb)
		at = read_long(state, at, 0xc - type, 4);
	else if (type != 0xc && type != 0xf)
		return take_bad(decoder, at);
	if (type != 0xf)
		at = read_field(at, 5, &count);
	open_element(decoder, STEP_NO_PATH, count);
	return type < 0xc ? took_address(decoder, at) : at;
}

static const uint8_t *take_source(struct etm4_decoder *decoder,
				  const uint8_t *at, unsigned int type)
{
	struct etm4_state *state = &decoder->state;

	if (type < NR_HISTORY)
		push_address(state, state->history[type]);
	else if (type == 4 || type == 5)
		at = read_short(state, at, 2 - type % 2);
	else if (type >= 6 && type <= 9)
		at = read_long(state, at, 2 - type % 2, type < 8 ? 4 : 8);
	else
		return take_bad(decoder, at);
	if (is_decoding(decoder))
		etm4_take_source(decoder);
	return at;
}

static const uint8_t *take_ete(struct etm4_decoder *decoder, const uint8_t *at,
			       uint8_t header)
{
	if (!decoder->config.ete ||
	    (header == 0x09 && decoder->config.version < 0x53))
		return take_bad(decoder, at);
	if (header >= 0xb0)
		return take_source(decoder, at, header & 0xf);
	if (etm4_admit(decoder) && header == 0x0a &&
	    decoder->config.transactions_commit)
		etm4_put(decoder, STEP_COMMIT, 0, 0);
	/* An instrumentation packet has a level and a value. */
	return header == 0x09 ? at + 9 : at;
}

static const uint8_t *take_packet(struct etm4_decoder *decoder,
				  const uint8_t *at, uint8_t header)
{
	const struct etm4_config *config = &decoder->config;
	struct etm4_state *state = &decoder->state;

	switch (header) {
	case 0x00:
		return take_extension(decoder, at);
	case 0x01:
		return take_info(decoder, at);
	case 0x02 ... 0x03:
		return take_time(decoder, at, header & 1);
	case 0x04:
		return take_mark(decoder, at, true, STEP_TRACE_ON);
	case 0x06:
		return take_exception(decoder, at);
	case 0x07:
		return take_mark(decoder, at, !config->ete,
				 STEP_EXCEPTION_RETURN);
	case 0x09 ... 0x0b:
	case 0xb0 ... 0xbf:
		return take_ete(decoder, at, header);
	case 0x0c ... 0x1f:
		return take_cycles(decoder, at, header);
	case 0x2d ... 0x2f: /* A commit or a cancel, with its count. */
		return take_bad(decoder, read_field(at, 0, &(uint32_t){ 0 }));
	case 0x70: /* To be ignored. */
		return take_mark(decoder, at, config->version >= 0x43, 0);
	case 0x71 ... 0x7f: /* An event. */
	case 0x80: /* The same context. */
		return take_mark(decoder, at, true, 0);
	case 0x81:
		return take_context(decoder, at, false);
	case 0x82 ... 0x83:
		return take_context(decoder,
				    read_long(state, at, 0x84 - header, 4),
				    true);
	case 0x85 ... 0x86:
		return take_context(decoder,
				    read_long(state, at, 0x87 - header, 8),
				    true);
	case 0x88: /* A timestamp marker. */
		return take_mark(decoder, at, config->version >= 0x46, 0);
	case 0x90 ... 0x92:
		push_address(state, state->history[header & 3]);
		return took_address(decoder, at);
	case 0x95 ... 0x96:
		return took_address(decoder,
				    read_short(state, at, 0x97 - header));
	case 0x9a ... 0x9b:
		return took_address(decoder,
				    read_long(state, at, 0x9c - header, 4));
	case 0x9d ... 0x9e:
		return took_address(decoder,
				    read_long(state, at, 0x9f - header, 8));
	case 0xa0 ... 0xaf:
		return config->has_q ? take_q(decoder, at, header & 0xf) :
				       take_bad(decoder, at);
	default:
		return take_bad(decoder, at);
	}
}

static void leave_block(struct etm4_decoder *decoder)
{
	if (decoder->block)
		decoder->state.address = decoder->block->address;
	decoder->block = NULL;
}

/* Returns where to go on. A sync point may be only half there yet. */
static size_t find_packets(struct etm4_decoder *decoder, const uint8_t *data,
			   size_t at, size_t until, size_t end)
{
	at += find_sync(PROTOCOL_ETM4, data + at,
			MIN(end, until + SYNC_BYTES) - at);
	if (at >= until)
		return until;
	decoder->state.phase = PHASE_AWAIT_SYNC;
	return at;
}

/* Takes back a packet that is cut short by the trace's end, or that is for OpenCSD. */
static void take_back(struct etm4_decoder *decoder, bool cut_short)
{
	struct etm4_state *state = &decoder->state;

	decoder->out = decoder->packet_out;
	if (!cut_short)
		etm4_put(decoder, STEP_GIVE_UP, 0, 0);
	state->phase = PHASE_GIVEN_UP;
}

static struct run *make_room(struct etm4_decoder *decoder, struct steps *steps)
{
	steps->count = decoder->out - steps->items;
	steps->items = vec_grow(steps->items, &steps->room,
				steps->count + 2 * (size_t)PACKET_STEPS,
				sizeof(struct run));
	decoder->out = steps->items + steps->count;
	return steps->items + steps->room - PACKET_STEPS;
}

/* Returns whether any packet was taken. */
static bool take_runs(struct etm4_decoder *decoder, const uint8_t *data,
		      size_t *at, size_t until, const struct run *limit)
{
	size_t from = *at;
	uint32_t atoms = 0;

	*at = etm4_take_runs(decoder, data, from, until, limit, &atoms);
	take_atoms(decoder, atoms);
	return *at > from;
}

void etm4_decode(struct etm4_decoder *decoder, const uint8_t *data,
		 size_t until, size_t end, bool ends, struct steps *steps)
{
	struct etm4_state *state = &decoder->state;
	size_t at = state->position - decoder->origin;
	size_t whole_until = end - MIN(end, ADDRESS_PACKET_BYTES);
	struct run *limit = NULL;
	uint8_t header;

	etm4_blocks_make_room(decoder);
	steps->items =
		vec_grow(steps->items, &steps->room, 1, sizeof(struct run));
	decoder->out = steps->items + steps->count;
	while (at < until && state->phase != PHASE_GIVEN_UP) {
		if (unlikely(!limit || decoder->out >= limit))
			limit = make_room(decoder, steps);
		if (unlikely(state->phase == PHASE_UNSYNCED)) {
			at = find_packets(decoder, data, at, until, end);
			continue;
		}
		if (decoder->in_runs && data[at] >= FIRST_ATOM_HEADER &&
		    take_runs(decoder, data, &at, MIN(until, whole_until), limit))
			continue;
		decoder->offset = (int32_t)at;
		if (unlikely(state->after_bad_packet)) {
			etm4_put(decoder, STEP_BAD_PACKET, 0, 0);
			state->after_bad_packet = false;
		}
		decoder->packet_out = decoder->out;
		header = data[at++];
		if (header >= FIRST_ATOM_HEADER) {
			take_atoms(decoder,
				   atoms_of_header[header - FIRST_ATOM_HEADER]);
		} else {
			leave_block(decoder);
			at = take_packet(decoder, data + at, header) - data;
		}
		if (unlikely(at > end || state->phase == PHASE_GIVEN_UP))
			take_back(decoder, at > end && ends);
	}
	leave_block(decoder);
	state->position = decoder->origin + at;
	steps->count = decoder->out - steps->items;
}
