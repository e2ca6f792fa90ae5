// SPDX-License-Identifier: GPL-2.0-only
/* Built as NAME one and two, which branch differently: as libraries, and as programs. */
#include "subject.h"

static SEPARATE void step(void)
{
	keep(1);
}

SEPARATE void NAME(void)
{
	int i;

	for (i = 0; i < 100; i++) {
		if (DETOUR && i % 3)
			keep(i);
		step();
	}
}

int main(void)
{
	NAME();
	return 0;
}
