/* SPDX-License-Identifier: MIT */
/* What a stretch of a program's life took. Each unit of time is in one of three parts. */
#ifndef CST_COST_H
#define CST_COST_H

#include "util.h"

struct cost {
	uint64_t instructions;
	/* In those instructions. */
	uint64_t time;
	/* Each piece of the @time, multiplied by how far apart the timestamps were there. */
	double blur;
	/* On the CPU, in code that was not traced. */
	uint64_t untraced;
	/* Off the CPU, or in another coroutine; and the part of that which was cst's doing. */
	uint64_t off;
	uint64_t held;
};

static inline uint64_t cost_elapsed(const struct cost *cost)
{
	return cost->time + cost->untraced + cost->off;
}

/* How far apart the timestamps were, on average. */
static inline uint64_t cost_resolution(const struct cost *cost)
{
	return MAX(to_integer(cost->blur / (double)(cost->time ?: 1)), 0);
}

static inline void cost_add(struct cost *sum, const struct cost *cost)
{
	sum->instructions += cost->instructions;
	sum->time += cost->time;
	sum->untraced += cost->untraced;
	sum->off += cost->off;
	sum->held += cost->held;
	sum->blur += cost->blur;
}

static inline struct cost cost_less(const struct cost *cost,
				    const struct cost *part)
{
	return (struct cost){
		cost->instructions - part->instructions,
		cost->time - part->time,
		cost->blur - part->blur,
		cost->untraced - part->untraced,
		cost->off - part->off,
		cost->held - part->held,
	};
}

#endif /* CST_COST_H */
