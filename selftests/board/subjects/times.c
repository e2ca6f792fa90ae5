// SPDX-License-Identifier: GPL-2.0-only
/* Calls whose time lies in the kernel, in sleep, or beside those. usage: times CASE */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "subject.h"

#define PAGE_BYTES 4096

static char noise[1 << 16];

static inline void count_to(long limit)
{
	long i;

	for (i = 0; i < limit; i++)
		keep(i);
}

static void pause_for(long ns)
{
	nanosleep(&(struct timespec){ 0, ns }, NULL);
}

#define WORKER(name, limit)      \
	SEPARATE void name(void) \
	{                        \
		count_to(limit); \
		keep(__LINE__);  \
	}

WORKER(prepare, 3000000)
WORKER(crunch, 300000)
WORKER(ahead, 80)
WORKER(behind, 80)
WORKER(brief, 250)
WORKER(open_window, 1)
WORKER(close_window, 1)
WORKER(elsewhere, 300000)
WORKER(long_first, 1500000)
WORKER(long_last, 1500000)

SEPARATE void serve(void)
{
	crunch();
	pause_for(1000000);
	crunch();
	keep(0);
}

SEPARATE void fetch_noise(int fd)
{
	keep(read(fd, noise, sizeof(noise)));
}

SEPARATE void request(int number)
{
	ahead();
	if (number == 377)
		pause_for(5000000);
	behind();
	keep(0);
}

SEPARATE void touch_pages(void)
{
	char *pages = mmap(NULL, 512 * PAGE_BYTES, PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int i;

	for (i = 0; i < 512; i++)
		pages[i * PAGE_BYTES] = 1;
	keep((long)pages);
}

static void mix(int fd)
{
	long_first();
	pause_for(20000000);
	fetch_noise(fd);
	touch_pages();
	long_last();
}

static void windows(void)
{
	open_window();
	brief();
	close_window();
	elsewhere();
}

int main(int argc, char **argv)
{
	int i, fd = open("/dev/urandom", O_RDONLY);
	const char *name = argc > 1 ? argv[1] : "";

	memset(noise, 1, sizeof(noise));
	if (!strcmp(name, "serve")) {
		prepare();
		serve();
	}
	for (i = 0; i < 20 && !strcmp(name, "read"); i++) {
		ahead();
		fetch_noise(fd);
		behind();
	}
	for (i = 0; i < 1000 && !strcmp(name, "requests"); i++)
		request(i);
	if (!strcmp(name, "mix"))
		mix(fd);
	for (i = 0; i < 20 && !strcmp(name, "windows"); i++)
		windows();
	return 0;
}
