// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The trace link that all cores share. Its rate is in bytes for 1,000 instructions,
 * so in millibytes for one.
 *
 * The emulated CPUs take turns, but stand for cores that run at once. So each unit
 * earns time on the link by its own CPU's instructions, at the rate that a fair funnel
 * would leave it: an equal share, or all that the others do not use.
 */
#include "trace-unit.h"

#define BEAT_MILLIBYTES	      4000
#define MAX_CREDIT_MILLIBYTES 16000
/* A unit's use of the link is measured over this many of its cycles. */
#define WINDOW_CYCLES 256

static struct share {
	bool active;
	u64 credit_millibytes;
	u32 cycles, sent_millibytes;
	u32 rate, usage;
} shares[VBOARD_MAX_CPUS];

static void share_out(struct share *own)
{
	u32 total = board.settings.link_rate, others = 0, users = 1;

	for (struct share *s = shares; s < shares + VBOARD_MAX_CPUS; s++) {
		if (s == own || !s->active || !s->usage)
			continue;
		others += s->usage;
		users++;
	}
	own->rate = MAX(total - MIN(others, total), (total + users - 1) / users);
}

/* For a unit that is switched off, or whose CPU sleeps. */
void link_leave(const struct component *unit)
{
	shares[unit->cpu].active = false;
}

void link_pass_time(const struct component *unit, u64 cycles)
{
	struct share *share = &shares[unit->cpu];

	if (!share->active) {
		*share = (struct share){ .active = true };
		share_out(share);
	}
	share->credit_millibytes =
		MIN(share->credit_millibytes, MAX_CREDIT_MILLIBYTES) +
		cycles * share->rate;
	share->cycles += cycles;
	if (share->cycles < WINDOW_CYCLES)
		return;
	share->usage = share->sent_millibytes / share->cycles;
	share->cycles = 0;
	share->sent_millibytes = 0;
	share_out(share);
}

/* Returns whether the unit may send one transfer now, and counts it if so. */
bool link_take_turn(const struct component *unit)
{
	struct share *share = &shares[unit->cpu];

	if (!board.settings.link_rate)
		return true;
	if (share->credit_millibytes < BEAT_MILLIBYTES)
		return false;
	share->credit_millibytes -= BEAT_MILLIBYTES;
	share->sent_millibytes += BEAT_MILLIBYTES;
	return true;
}

/* Lets time pass until the unit may send again, and returns how many cycles. */
u32 link_await_turn(const struct component *unit)
{
	u32 rate = MAX(shares[unit->cpu].rate, 1);
	u32 cycles = (BEAT_MILLIBYTES + rate - 1) / rate;

	link_pass_time(unit, cycles);
	return cycles;
}
