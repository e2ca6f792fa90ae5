/* SPDX-License-Identifier: GPL-2.0-only */
/* What the programs in this directory share. */
#ifndef SUBJECT_H
#define SUBJECT_H

#define SEPARATE __attribute__((noinline))

/* The compiler cannot drop work that goes through this. */
#define keep(value)                                             \
	({                                                      \
		long kept_ = (value);                           \
		__asm__ volatile("" : : "r"(kept_) : "memory"); \
	})

/* library.c */
void enrol(int times);
extern long nr_allocations;

/* calls.c. The last two are shapes::Box<int>::area(int) const, and the same of long. */
void blend(int count, int how);
#define area_of_int  _ZNK6shapes3BoxIiE4areaEi
#define area_of_long _ZNK6shapes3BoxIlE4areaEl

#endif /* SUBJECT_H */
