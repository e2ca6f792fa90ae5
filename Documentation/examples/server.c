// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

static void handle(unsigned int id)
{
	usleep(id % 20 ? 100 : 10000);
}

int main(void)
{
	unsigned int id;

	for (id = 1; id <= 10000; id++) {
		handle(id);
		usleep(5000);
	}
	return 0;
}
