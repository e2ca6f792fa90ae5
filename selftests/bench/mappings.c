// SPDX-License-Identifier: GPL-2.0-only
/* mappings COUNT: maps its own code so many times, and calls each copy. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

extern const char program_start[] __asm__("__executable_start");

static __attribute__((noinline)) int visit(int number)
{
	return number + 1;
}

int main(int argc, char **argv)
{
	uintptr_t offset = (uintptr_t)visit - (uintptr_t)program_start;
	int done = 0, fd = open(argv[0], O_RDONLY);
	char *copy;

	while (argc > 1 && done < atoi(argv[1])) {
		copy = mmap(NULL, offset + 1, PROT_READ | PROT_EXEC,
			    MAP_PRIVATE, fd, 0);
		if (copy == MAP_FAILED)
			return 1;
		done = ((int (*)(int))(copy + offset))(done);
	}
	return close(fd);
}
