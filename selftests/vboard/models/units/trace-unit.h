/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the CPUs' trace units share, whichever protocol they speak. */
#ifndef VBOARD_TRACE_UNIT_H
#define VBOARD_TRACE_UNIT_H

#include "board.h"

#define FIFO_BYTES	   128
#define RETURN_STACK_DEPTH 15
#define CONTINUED	   0x80

/* The options that a setting can take out of a unit. */
#define OPTION_TIMESTAMPS   BIT(0)
#define OPTION_CYCLE_COUNTS BIT(1)
#define OPTION_RETURN_STACK BIT(2)
#define OPTION_BROADCAST    BIT(3)
#define OPTION_CONTEXT_ID   BIT(4)

struct trace_unit_ops {
	bool (*running)(struct component *c);
	bool (*os_locked)(struct component *c);
	bool (*requests_power)(struct component *c);
	void (*event)(struct component *c, const struct vboard_event *event);
	void (*cpu_stops)(struct component *c);
};

struct packet {
	u8 data[24];
	unsigned int bytes;
};

struct fifo {
	struct component *owner;
	u8 id;
	/* The CPU waits while the FIFO holds more than this. 0 is never. */
	unsigned int stall_bytes;

	u8 data[FIFO_BYTES];
	unsigned int bytes;
	bool overflowed;
	unsigned int blocks_to_lose;
	bool trigger_waiting;
};

struct return_stack {
	u64 entries[RETURN_STACK_DEPTH];
	unsigned int count;
};

void packet_add(struct packet *packet, u64 value, unsigned int bytes);
void packet_add_continued(struct packet *packet, u64 value, u64 needed);

/* Only a flush sends less than a word. Returns true if nothing is left. */
bool fifo_drain(struct fifo *fifo, bool flush);
/* Returns the bytes that it took. */
unsigned int fifo_put(struct fifo *fifo, const struct packet *packet);
/* Returns the cycles for which the CPU had to wait. */
u32 fifo_stall(struct fifo *fifo);
/* Returns true if an injected overflow is to start at this traced block. */
bool fifo_count_block(struct fifo *fifo);
void fifo_inject_overflow(struct fifo *fifo);
/* Returns true once, when an overflow has ended. */
bool fifo_recovers(struct fifo *fifo);

/* link.c */
void link_pass_time(const struct component *unit, u64 cycles);
bool link_take_turn(const struct component *unit);
u32 link_await_turn(const struct component *unit);
void link_leave(const struct component *unit);

/* Returns true if the branch needs no address. */
bool return_stack_follow(struct return_stack *stack,
			 const struct vboard_event *event);

unsigned int instruction_bytes(enum vboard_isa isa, u64 pc);

/* An address with bit 0 set for T32. */
static inline u64 with_isa(u64 address, enum vboard_isa isa)
{
	return (address & ~1ULL) | (isa == VBOARD_T32);
}

#endif
