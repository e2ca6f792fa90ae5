// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

static unsigned char block[65536];

static unsigned int checksum(int bytes)
{
	unsigned int sum = 0;

	while (bytes > 0)
		sum = sum * 31 + block[--bytes];
	return sum;
}

static unsigned int job(int fd)
{
	int bytes = read(fd, block, sizeof(block));

	usleep(2000);
	return checksum(bytes);
}

int main(void)
{
	int i, fd = open("/dev/urandom", O_RDONLY);

	for (i = 0; i < 3; i++)
		job(fd);
	return 0;
}
