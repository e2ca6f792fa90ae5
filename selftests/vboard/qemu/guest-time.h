/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Part of QEMU's instruction counter. With these limits a guest's timer is
 * on time, whatever the other CPUs and the host are doing.
 */
#ifndef VBOARD_GUEST_TIME_H
#define VBOARD_GUEST_TIME_H

#include "qemu/timer.h"

/* These are in clock.c. */

/* How many instructions the present CPU may still run before the next has its turn. */
int64_t vboard_turn_left(void);
/* Given why the CPU has stopped. */
bool vboard_turn_goes_on(int exception);
/* The first takes a reading of the counter, the second a duration. */
int64_t vboard_icount_to_ns(int64_t icount);
int64_t vboard_ns_to_icount(int64_t ns);

/* A host that wakes the emulator late must not carry the guest past a timer. */
static inline int64_t vboard_longest_sleep_ns(void)
{
	int64_t deadline = qemu_clock_deadline_ns_all(QEMU_CLOCK_VIRTUAL,
						      ~QEMU_TIMER_ATTR_EXTERNAL);

	return deadline < 0 ? INT64_MAX : deadline;
}

#endif
