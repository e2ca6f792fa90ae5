/* SPDX-License-Identifier: MIT */
/*
 * cst's own engine, for ETMv4 and ETE of A64 code without speculation.
 *
 *  bytes --etm4-packets.c--> etm4-follow.c --steps--> etm4-replay.c --> elements
 *              etm4-runs.c    etm4-blocks.c
 *
 * Up to the steps it can run on any thread, from any sync point. So what outlasts
 * a sync point, such as the high bits of the time, is left to the replay.
 *
 * It knows bad packets. At 32-bit code, and at packets that are valid but make no
 * sense where they are, it gives the rest of the trace to OpenCSD.
 */
#ifndef CST_ETM4_H
#define CST_ETM4_H

#include "engine.h"
#include "insn.h"

#define NR_RETURNS 16
#define NR_HISTORY 3
/* A packet may be read this far past the end of the bytes, where zeros must lie. */
#define PADDING_BYTES 32
#define TABLE_SLOTS   (1 << 16)
/* The most that etm4_decode() is given at once, and the longest block that is joined: 16 and 32 bits then hold a run's sums. */
#define PORTION_BYTES	 512
#define MAX_JOINED_BLOCK 0xffff

/* What the source's registers say. */
struct etm4_config {
	/* As 0x43 for 4.3; ETE's begin at 0x50. */
	uint8_t version;
	uint8_t vmid_bytes;
	uint8_t context_id_bytes;
	uint8_t cycle_bits;
	bool ete;
	/* Whether the VMID stands for the context ID. */
	bool thread_in_vmid;
	bool cycles;
	bool return_stack;
	bool commits_in_counts;
	bool has_q;
	/* Whether WFI and WFE have atoms. */
	bool waits_branch;
	/* Whether the start of a transaction is a P0 element. */
	bool transactions_commit;
};

/* Those below the first are ranges, and are their enum branch. */
enum step_kind {
	STEP_NO_CODE = BRANCH_EXCEPTION_RETURN + 1,
	STEP_EXCEPTION,
	/* The ERET that ETE has no packet for. */
	STEP_RETURNED,
	STEP_NO_PATH,
	/* A P0 element that shows nothing. All of the above are P0 elements too. */
	STEP_COMMIT,

	/* These wait for the next P0 element. A time has its count of bits. */
	STEP_TRACE_ON,
	STEP_CONTEXT,
	STEP_EXCEPTION_RETURN,
	STEP_TIME,
	STEP_CYCLES,
	/* Only moves the time on. */
	STEP_UNSYNCED_TIME,

	/* What waits is dropped, but for times and cycles. The number says if by an overflow. */
	STEP_DISCARD,
	/* All that waits is dropped or, if the number says so, what follows its last context. */
	STEP_FORGET,
	STEP_BAD_PACKET,
	/* The rest of the trace is for OpenCSD. */
	STEP_GIVE_UP,
};

/* A context's number has its packet's information byte, and this if the value is an ID. */
#define CONTEXT_HAS_ID 0x100
#define CONTEXT_WIDE   0x10

/* A step that is no range is kept in a &struct run too, with its value as the @address. */
struct steps {
	struct run *items;
	size_t count;
	size_t room;
};

enum phase {
	/* Packets cannot be told apart. */
	PHASE_UNSYNCED,
	PHASE_AWAIT_SYNC,
	PHASE_AWAIT_INFO,
	PHASE_DECODING,
	PHASE_GIVEN_UP,
};

/* All that decoding carries from one packet to the next. It has no padding. */
struct etm4_state {
	/* The offset of the next packet. */
	uint64_t position;
	uint64_t address;
	uint64_t history[NR_HISTORY];
	uint64_t returns[NR_RETURNS];
	uint64_t space;
	/* An exception or a Q element that waits for its address. */
	uint64_t open_position;
	uint32_t open_number;
	uint32_t cycle_threshold;
	uint8_t open_kind;
	bool open_at_target;
	uint8_t phase;
	/* That is told at the next packet. */
	bool after_bad_packet;
	uint8_t nr_returns;
	bool returning;
	bool need_address;
	bool need_context;
	/* The width that addresses have in packets, and that the code has. */
	bool wide_packets;
	bool wide_code;
	bool time_is_whole;
	bool unused[5];
};

enum block_end {
	/* With the code, or with the count that was asked for. */
	END_NONE,
	/* An ISB, or another instruction that has an atom and goes on. */
	END_PLAIN,
	END_DIRECT,
	END_INDIRECT,
};

/* The instructions from @address up to the first that has an atom. */
struct block {
	uint64_t address;
	/* By atom: where it leads, once that is known. */
	struct block *next[2];
	/* As in a &struct run. */
	const struct symbol *function;
	const uint8_t *code;
	/* It may be used while this is the decoder's. */
	uint32_t stamp;
	uint32_t count;
	/* In instructions, from the last. */
	int32_t jump;
	/* The next block with this hash, as an index; 0 is none. */
	uint32_t same_hash;
	/* By atom: an enum branch, and whether the run goes on in the @next. */
	uint8_t kinds[2];
	bool joins[2];
	/* An enum block_end. */
	uint8_t end;
	bool at_entry;
} __attribute__((aligned(64)));

/* Each thread has one. */
struct etm4_decoder {
	struct etm4_config config;
	struct etm4_state state;
	const struct capture *capture;
	struct view view;

	/* NULL, or what names the blocks' functions; and whether this is the caller's thread. */
	const struct joiner *joiner;
	bool on_caller;
	/* The judge has had no answer, so these steps are of no use. */
	bool unjudged;
	/* Whether this trace is to come in runs. */
	bool in_runs;

	/* Where the next step goes, and its packet's offset. */
	struct run *out;
	struct run *packet_out;
	int32_t offset;
	/* The offset that steps count from. */
	size_t origin;

	/* The block at the state's address, if atoms can be followed at once. */
	struct block *block;
	uint32_t stamp;
	uint32_t *table;
	/* The first is the uncached one. */
	struct block *blocks;
	size_t nr_blocks;
};

/* etm4-config.c */
/* Returns what prevents decoding the source, or NULL. */
const char *etm4_configure(const struct source *source,
			   struct etm4_config *config);

/* etm4-packets.c */
/*
 * Decodes from the state's position on, up to the last packet that begins before
 * byte @until of @data, and appends to @steps. @data has @end bytes of the trace,
 * from the decoder's origin on; with @ends, they are its last.
 */
void etm4_decode(struct etm4_decoder *decoder, const uint8_t *data,
		 size_t until, size_t end, bool ends, struct steps *steps);

/*
 * etm4-runs.c. Takes packets from @at on, for as long as they are the usual ones, and returns
 * where it has stopped. *@atoms gets those that are left of the last packet.
 */
size_t etm4_take_runs(struct etm4_decoder *decoder, const uint8_t *data,
		      size_t at, size_t until, const struct run *limit,
		      uint32_t *atoms);

/* etm4-follow.c */
static inline void etm4_put(struct etm4_decoder *decoder, unsigned int kind,
			    uint64_t value, uint32_t number)
{
	*decoder->out++ = (struct run){
		.address = value,
		.end = value + (uint64_t)number * A64_BYTES,
		.number = number,
		.offset = decoder->offset,
		.nr_ranges = 1,
		.nr_branches = kind != BRANCH_NONE,
		.last_offset = (int16_t)decoder->offset,
		.kind = kind,
	};
}

static inline void etm4_open(struct etm4_state *state, uint8_t kind,
			     uint32_t number, uint64_t position)
{
	state->open_kind = kind;
	state->open_number = number;
	state->open_position = position;
	state->open_at_target = false;
}

/* These return the block at which to go on, or NULL if there is none yet. */
struct block *etm4_enter(struct etm4_decoder *decoder);
struct block *etm4_leave(struct etm4_decoder *decoder, struct block *block,
			 bool taken);
/* @context is a context's number, or -1. */
void etm4_take_address(struct etm4_decoder *decoder, int context, uint32_t id);
void etm4_take_context(struct etm4_decoder *decoder, int context, uint32_t id);
void etm4_take_source(struct etm4_decoder *decoder);
/* Whether an element counts. None may come between an open one and its address. */
bool etm4_admit(struct etm4_decoder *decoder);
void etm4_reject(struct etm4_decoder *decoder, bool is_p0);

/* etm4-blocks.c */
void etm4_blocks_init(struct etm4_decoder *decoder);
void etm4_blocks_release(struct etm4_decoder *decoder);
/* Must follow any change of the view. */
void etm4_blocks_outdate(struct etm4_decoder *decoder);
void etm4_blocks_drop(struct etm4_decoder *decoder);
/* Drops them if there is no room for more. */
void etm4_blocks_make_room(struct etm4_decoder *decoder);
/* Returns the decoder's uncached block if it cannot be kept, which lasts until the next call. */
struct block *etm4_block_at(struct etm4_decoder *decoder, uint64_t address);
/* The same, always uncached, and of @most instructions at most. */
struct block *etm4_walk(struct etm4_decoder *decoder, uint64_t address,
			uint32_t most);

static inline enum branch block_branch(const struct block *block)
{
	return block->kinds[true];
}

static inline uint64_t block_end_address(const struct block *block)
{
	return block->address + (uint64_t)block->count * A64_BYTES;
}

/* The high bits keep apart the same code in many mappings, which are aligned alike. */
static inline size_t etm4_slot(uint64_t address)
{
	return (address / A64_BYTES ^ address / A64_BYTES / TABLE_SLOTS) %
	       TABLE_SLOTS;
}

/* NULL unless it is ready for use. */
static inline struct block *etm4_cached_block(const struct etm4_decoder *decoder,
					      uint64_t address)
{
	uint32_t i = decoder->table[etm4_slot(address)];

	for (; i; i = decoder->blocks[i].same_hash)
		if (decoder->blocks[i].address == address &&
		    decoder->blocks[i].stamp == decoder->stamp)
			return &decoder->blocks[i];
	return NULL;
}

/* Whether a run goes on from @block, which ends in a @kind of branch, into @next. */
static inline bool etm4_joins(const struct etm4_decoder *decoder,
			      const struct block *block, enum branch kind,
			      const struct block *next)
{
	return block->function == next->function && block->function &&
	       !next->at_entry &&
	       (kind <= BRANCH_INDIRECT_JUMP || !decoder->joiner->judge);
}

/* etm4-replay.c */
struct etm4_replay {
	const struct trace *trace;
	element_fn *fn;
	/* NULL if each range is to be an element. */
	const struct joiner *joiner;
	void *context;
	DECLARE_VEC(struct element) waiting;
	uint64_t time;
	bool has_id;
	uint32_t context_id;
	bool overflowed;
	bool overflow_told;
	/* One more than the offset of the last element. */
	size_t told;
	bool given_up;
};

void etm4_replay(struct etm4_replay *replay, const struct steps *steps,
		 size_t first, size_t origin);
/* At the end of the trace. */
void etm4_replay_finish(struct etm4_replay *replay);

#endif /* CST_ETM4_H */
