// SPDX-License-Identifier: GPL-2.0-only
/* GCC computes all three tests at once, and marks the later statements before the first branch. */
#include <stdio.h>
#include <stdlib.h>

static inline int say(int n)
{
	if (n % 15 == 0)
		return puts("fifteen");
	if (n % 5 == 0)
		return puts("five");
	if (n % 3 == 0)
		return puts("three");
	return printf("%d\n", n);
}

int main(int argc, char **argv)
{
	int i, last = (int)strtol(argv[argc - 1], NULL, 10);

	for (i = 1; i <= last; i++)
		say(i);
	return 0;
}
