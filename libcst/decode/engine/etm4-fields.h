/* SPDX-License-Identifier: MIT */
/* The atoms and addresses of ETMv4's packets (Arm IHI 0064). */
#ifndef CST_ETM4_FIELDS_H
#define CST_ETM4_FIELDS_H

#include "etm4.h"

#define FIRST_ATOM_HEADER 0xc0

/* A packet's atoms, the first in bit 0, with a 1 above the last. */
#define ATOMS(count, bits) (1U << (count) | (bits))
#define RUN(count, last) \
	ATOMS((count) + 4, ((8U << (count)) - 1) | (last) << ((count) + 3))

/* By header, from the first. */
/* clang-format off */
static const uint32_t atoms_of_header[] = {
	RUN(0, 1), RUN(1, 1), RUN(2, 1), RUN(3, 1), RUN(4, 1), RUN(5, 1), RUN(6, 1),
	RUN(7, 1), RUN(8, 1), RUN(9, 1), RUN(10, 1), RUN(11, 1), RUN(12, 1), RUN(13, 1),
	RUN(14, 1), RUN(15, 1), RUN(16, 1), RUN(17, 1), RUN(18, 1), RUN(19, 1), RUN(20, 1),
	ATOMS(5, 0x00), ATOMS(5, 0x0a), ATOMS(5, 0x15),
	ATOMS(2, 0), ATOMS(2, 1), ATOMS(2, 2), ATOMS(2, 3),
	ATOMS(4, 0xe), ATOMS(4, 0x0), ATOMS(4, 0xa), ATOMS(4, 0x5),
	RUN(0, 0), RUN(1, 0), RUN(2, 0), RUN(3, 0), RUN(4, 0), RUN(5, 0), RUN(6, 0),
	RUN(7, 0), RUN(8, 0), RUN(9, 0), RUN(10, 0), RUN(11, 0), RUN(12, 0), RUN(13, 0),
	RUN(14, 0), RUN(15, 0), RUN(16, 0), RUN(17, 0), RUN(18, 0), RUN(19, 0), RUN(20, 0),
	ATOMS(5, 0x1e), ATOMS(1, 0), ATOMS(1, 1),
	ATOMS(3, 0), ATOMS(3, 1), ATOMS(3, 2), ATOMS(3, 3),
	ATOMS(3, 4), ATOMS(3, 5), ATOMS(3, 6), ATOMS(3, 7),
};
/* clang-format on */

static inline uint64_t read_bytes(const uint8_t *at, unsigned int bytes)
{
	uint64_t value = 0;

	memcpy(&value, at, bytes);
	return value;
}

static inline void push_address(struct etm4_state *state, uint64_t address)
{
	state->history[2] = state->history[1];
	state->history[1] = state->history[0];
	state->history[0] = address;
}

/* Addresses count units of 1 << @shift bytes: 2 in instruction set 0, and 1 in the other. */
static inline const uint8_t *read_short(struct etm4_state *state,
					const uint8_t *at, unsigned int shift)
{
	unsigned int more = at[0] >> 7;
	uint64_t mask = (1U << (7 + 8 * more + shift)) - 1;

	push_address(state,
		     (state->history[0] & ~mask) |
			     (((at[0] & 0x7f) | at[1] << 7) << shift & mask));
	return at + 1 + more;
}

static inline const uint8_t *read_long(struct etm4_state *state,
				       const uint8_t *at, unsigned int shift,
				       unsigned int bytes)
{
	uint64_t address = read_bytes(at, 8) &
			   (bytes == 8 ? ~0xffffULL : 0xffff0000);

	address |= (at[0] & 0x7f) << shift |
		   (shift == 2 ? (at[1] & 0x7f) << 9 : at[1] << 8);
	if (bytes < 8 && state->wide_packets)
		address |= state->history[0] & ~0xffffffffULL;
	push_address(state, address);
	return at + bytes;
}

#endif /* CST_ETM4_FIELDS_H */
