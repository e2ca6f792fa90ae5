/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The models take one caller at a time. QEMU holds its big lock around register
 * accesses, exceptions and PSCI calls, and the models need that lock to raise an
 * interrupt, so it serves as theirs too. Only calls from translated code come
 * without it, and they need none while the CPUs take turns in one thread.
 */
#ifndef VBOARD_LOCK_H
#define VBOARD_LOCK_H

#include "qemu/main-loop.h"

static inline void vboard_lock(void)
{
	if (unlikely(qemu_tcg_mttcg_enabled()))
		qemu_mutex_lock_iothread();
}

static inline void vboard_unlock(void)
{
	if (unlikely(qemu_tcg_mttcg_enabled()))
		qemu_mutex_unlock_iothread();
}

#endif
