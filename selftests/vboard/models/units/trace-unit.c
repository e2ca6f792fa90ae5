// SPDX-License-Identifier: GPL-2.0-or-later
/* A trace unit's FIFO and return stack, and the pieces of its packets. */
#include "trace-unit.h"

#define INJECTED_LOSS_BLOCKS 50
#define T32_FIRST_WIDE	     0xe800

void packet_add(struct packet *packet, u64 value, unsigned int bytes)
{
	for (unsigned int i = 0; i < bytes; i++)
		packet->data[packet->bytes++] = value >> i * 8;
}

/* Seven bits a byte, until no bit of needed is left. A ninth byte has eight. */
void packet_add_continued(struct packet *packet, u64 value, u64 needed)
{
	for (unsigned int i = 0; i < 8 && needed >> 7; i++) {
		packet_add(packet, value | CONTINUED, 1);
		value >>= 7;
		needed >>= 7;
		if (i == 7) {
			packet_add(packet, value, 1);
			return;
		}
	}
	packet_add(packet, field(value, 0, 7), 1);
}

static bool send(struct fifo *fifo, const struct beat *beat)
{
	if (!atb_ready(fifo->owner->outputs, beat->id))
		return false;
	atb_send(fifo->owner->outputs, beat);
	return true;
}

bool fifo_drain(struct fifo *fifo, bool flush)
{
	struct beat beat = { .id = fifo->id };
	const struct beat trigger = { ATB_TRIGGER_ID, 1, { beat.id } };

	if (fifo->trigger_waiting && send(fifo, &trigger))
		fifo->trigger_waiting = false;

	while (flush ? fifo->bytes :
		       fifo->bytes >= sizeof(beat.data) &&
			       link_take_turn(fifo->owner)) {
		beat.bytes = MIN(fifo->bytes, sizeof(beat.data));
		memcpy(beat.data, fifo->data, sizeof(beat.data));
		if (!send(fifo, &beat))
			break;
		fifo->bytes -= beat.bytes;
		memmove(fifo->data, fifo->data + beat.bytes, fifo->bytes);
	}
	return !fifo->bytes;
}

unsigned int fifo_put(struct fifo *fifo, const struct packet *packet)
{
	if (fifo->bytes + packet->bytes > FIFO_BYTES)
		fifo->overflowed = true;
	if (fifo->overflowed)
		return 0;
	memcpy(fifo->data + fifo->bytes, packet->data, packet->bytes);
	fifo->bytes += packet->bytes;
	fifo_drain(fifo, false);
	return packet->bytes;
}

u32 fifo_stall(struct fifo *fifo)
{
	u32 cycles = 0;

	while (fifo->stall_bytes && fifo->bytes > fifo->stall_bytes) {
		if (!atb_ready(fifo->owner->outputs, fifo->id)) {
			violate(&fifo->owner->region, "stall",
				"its core waits for a trace bus that does not move");
			break;
		}
		cycles += link_await_turn(fifo->owner);
		fifo_drain(fifo, false);
	}
	if (cycles)
		vboard_host_delay((u64)cycles * board.settings.instruction_ns);
	return cycles;
}

/* The setting counts down the traced blocks until the overflow. */
bool fifo_count_block(struct fifo *fifo)
{
	if (fifo->blocks_to_lose)
		fifo->blocks_to_lose--;
	return fifo->owner->overflow && !--fifo->owner->overflow;
}

void fifo_inject_overflow(struct fifo *fifo)
{
	fifo->overflowed = true;
	fifo->blocks_to_lose = INJECTED_LOSS_BLOCKS - 1;
}

/* An overflow ends when the FIFO has emptied. */
bool fifo_recovers(struct fifo *fifo)
{
	if (!fifo->overflowed || fifo->blocks_to_lose ||
	    fifo->bytes >= sizeof(u32))
		return false;
	fifo->overflowed = false;
	return true;
}

/* A call through a register never matches: decoders differ on push and pop then. */
bool return_stack_follow(struct return_stack *stack,
			 const struct vboard_event *event)
{
	if (event->type != VBOARD_EVENT_DIRECT &&
	    event->type != VBOARD_EVENT_INDIRECT)
		return false;
	if (event->links) {
		if (stack->count == RETURN_STACK_DEPTH)
			memmove(stack->entries, stack->entries + 1,
				--stack->count * sizeof(*stack->entries));
		stack->entries[stack->count++] =
			with_isa(event->from + event->bytes, event->from_isa);
		return false;
	}
	if (event->type == VBOARD_EVENT_DIRECT || !stack->count ||
	    stack->entries[stack->count - 1] !=
		    with_isa(event->to, event->to_isa))
		return false;
	stack->count--;
	return true;
}

unsigned int instruction_bytes(enum vboard_isa isa, u64 pc)
{
	u8 half[2];

	if (isa != VBOARD_T32)
		return 4;
	vboard_host_read_code(pc, half, sizeof(half));
	return half[1] << 8 >= T32_FIRST_WIDE ? 4 : 2;
}
