// SPDX-License-Identifier: GPL-2.0-only
/* limits calls|depth|threads COUNT: so many of one thing that a page has a limit on. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "subject.h"

static SEPARATE void alike(void)
{
	keep(1);
}

static SEPARATE void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	keep(depth);
}

static SEPARATE void *labour(void *unused)
{
	int i;

	for (i = 0; i < 100; i++)
		keep(i);
	return NULL;
}

int main(int argc, char **argv)
{
	int count = argc > 2 ? atoi(argv[2]) : 0;
	pthread_t thread;

	if (count && !strcmp(argv[1], "depth"))
		descend(count);
	for (; count && !strcmp(argv[1], "threads"); count--)
		if (pthread_create(&thread, NULL, labour, NULL) ||
		    pthread_join(thread, NULL))
			return 1;
	if (count && !strcmp(argv[1], "calls"))
		while (count--)
			alike();
	return 0;
}
