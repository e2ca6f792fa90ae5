// SPDX-License-Identifier: GPL-2.0-or-later
/* The guest's clock: how long an instruction takes, and making a CPU wait. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "sysemu/cpu-timers.h"

#include "guest-time.h"
#include "vboard.h"

/* QEMU's main thread reads the clock too, so a change replaces the whole of it. */
static const struct pace {
	int64_t since_icount, since_ns, instruction_ns;
} *pace = &(const struct pace){ .instruction_ns = 1 };

/* What QEMU has counted as instructions, though the CPUs only waited. */
static uint64_t waited;

/*
 * A busy CPU would otherwise run until the next timer, and starve the rest. Turns vary
 * around this length, or a loop could lose its turn at the same instruction every time.
 */
#define TURN_INSTRUCTIONS 10000

static int64_t turn_ends;

int64_t vboard_turn_left(void)
{
	return MAX(turn_ends - icount_get_raw(), 1);
}

/*
 * QEMU also stops a CPU whenever a timer is set or expires. If that ended its turn, each
 * write to a timer would cost it the other CPUs' turns, which no real core pays.
 */
bool vboard_turn_goes_on(int exception)
{
	static unsigned int seed;

	if (!icount_enabled())
		return false;
	if (exception == EXCP_INTERRUPT && vboard_turn_left() > 1)
		return true;
	turn_ends = icount_get_raw() + TURN_INSTRUCTIONS / 2 +
		    rand_r(&seed) % TURN_INSTRUCTIONS;
	return false;
}

int64_t vboard_icount_to_ns(int64_t icount)
{
	const struct pace *now = qatomic_load_acquire(&pace);

	return now->since_ns +
	       (icount - now->since_icount) * now->instruction_ns;
}

int64_t vboard_ns_to_icount(int64_t ns)
{
	return DIV_ROUND_UP(ns, pace->instruction_ns);
}

bool vboard_host_pace(unsigned int instruction_ns)
{
	struct pace *next;
	int64_t icount;

	if (!icount_enabled())
		return false;
	icount = icount_get_raw();
	next = g_new(struct pace, 1);
	*next = (struct pace){ icount, vboard_icount_to_ns(icount),
			       instruction_ns };
	qatomic_store_release(&pace, next);
	return true;
}

/* Uses up the CPU's turn, so that a timer which falls due meanwhile is on time. */
void vboard_host_delay(uint64_t ns)
{
	static uint64_t owed_ns;
	uint64_t count, taken;
	uint16_t *left;

	if (!icount_enabled() || !current_cpu || !current_cpu->running)
		return;
	owed_ns += ns;
	count = owed_ns / pace->instruction_ns;
	owed_ns %= pace->instruction_ns;
	waited += count;

	left = &cpu_neg(current_cpu)->icount_decr.u16.low;
	taken = MIN(count, *left);
	*left -= taken;
	current_cpu->icount_budget += count - taken;
}

/* Under -icount QEMU gives the time only at the end of a block; that one will do. */
uint64_t vboard_host_time_ns(void)
{
	uint32_t could_do_io;
	uint64_t ns;

	if (!current_cpu)
		return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	could_do_io = current_cpu->can_do_io;
	current_cpu->can_do_io = true;
	ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	current_cpu->can_do_io = could_do_io;
	return ns;
}

bool vboard_host_instructions(uint64_t *count)
{
	if (!icount_enabled())
		return false;
	*count = icount_get_raw() - waited;
	return true;
}
