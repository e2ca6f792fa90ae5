// SPDX-License-Identifier: GPL-2.0-only
/* A recursive function whose outermost call catches, and never returns between throws. */
#include "subject.h"

extern "C" {
SEPARATE void caught(void)
{
	keep(1);
}

SEPARATE void cleaned(void)
{
	keep(2);
}

struct guard {
	~guard()
	{
		cleaned();
	}
};

SEPARATE void parse(int level)
{
	if (level == 3)
		throw level;
	if (level) {
		guard held;

		parse(level + 1);
	}
	for (int i = 0; i < 5 && !level; i++) {
		try {
			parse(1);
		} catch (int) {
			caught();
		}
	}
}
}

int main(int argc, char **argv)
{
	parse(argc - 1);
	return 0;
}
