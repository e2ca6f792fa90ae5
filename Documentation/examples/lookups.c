// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

static unsigned int table[40000];

static void rehash(void)
{
	int i;

	for (i = 0; i < 40000; i++)
		table[i] = table[i] * 31 + i;
}

static unsigned int handle(unsigned int id)
{
	if (id == 731)
		rehash();
	return table[id % 64] += id;
}

int main(void)
{
	unsigned int id, sum = 0;

	for (id = 1; id <= 1000; id++)
		sum += handle(id);
	printf("%u\n", sum);
	return 0;
}
