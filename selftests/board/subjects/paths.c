// SPDX-License-Identifier: GPL-2.0-only
/* More call paths than a report keeps: first through recursion, then without. */
#include <stdlib.h>

#include "subject.h"

typedef void (*step_t)(int depth);

static unsigned int seed = 1;

static inline __attribute__((always_inline)) unsigned int choose(void)
{
	seed = seed * 1103515245 + 12345;
	return seed >> 16 & 3;
}

/* clang-format off */
#define STEP(name, next) \
	static SEPARATE void name(int depth) \
	{ \
		if (depth) \
			(next)[choose()](depth - 1); \
		keep(depth); \
	}
#define LEVEL(name, next) \
	static void name##0(int depth), name##1(int depth), name##2(int depth), name##3(int depth); \
	static const step_t name[4] = { name##0, name##1, name##2, name##3 }; \
	STEP(name##0, next) STEP(name##1, next) STEP(name##2, next) STEP(name##3, next) \
	extern int after_##name
/* clang-format on */

static const step_t nest[4];

LEVEL(nest, nest);
LEVEL(k, nest);
LEVEL(j, k);
LEVEL(i, j);
LEVEL(h, i);
LEVEL(g, h);
LEVEL(f, g);
LEVEL(e, f);
LEVEL(d, e);
LEVEL(c, d);
LEVEL(b, c);
LEVEL(a, b);

int main(int argc, char **argv)
{
	int round;

	for (round = 0; round < 10000; round++)
		nest[choose()](16);
	for (round = 0; round < 50000; round++)
		a[choose()](10);
	return 0;
}
