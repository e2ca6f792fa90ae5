// SPDX-License-Identifier: GPL-2.0-only
/* Patches its own code, so that original() jumps to replacement(). */
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "subject.h"

#define A64_BRANCH 0x14000000

static SEPARATE void helper(void)
{
	keep(1);
}

static SEPARATE void original(void)
{
	helper();
	keep(2);
}

static SEPARATE void replacement(void)
{
	keep(3);
}

/* On a page of its own, which can be taken away while the rest runs. */
static SEPARATE __attribute__((aligned(4096), section(".text.apart"))) void
distant(void)
{
	helper();
	keep(4);
	__asm__ volatile("b 1f\n\t.space 4096\n1:");
}

static void protect(void (*function)(void), int protection)
{
	mprotect((void *)((uintptr_t)function & -4096UL), 4096, protection);
}

static uint32_t poke(void (*function)(void), uint32_t word)
{
	uint32_t *entry = (uint32_t *)function, old = *entry;

	*entry = word;
	__builtin___clear_cache((char *)entry, (char *)(entry + 1));
	return old;
}

static uint32_t divert(void (*function)(void))
{
	return poke(function, A64_BRANCH | (((uint32_t *)replacement -
					     (uint32_t *)function) &
					    0x3ffffff));
}

static void repeat(void (*function)(void), int times)
{
	while (times--)
		function();
}

int main(int argc, char **argv)
{
	void (*function)(void) = strcmp(argv[1], "toggle") ? original : distant;
	uint32_t old;

	repeat(function, 10);
	protect(function,
		PROT_READ | PROT_WRITE | (function == distant ? 0 : PROT_EXEC));
	if (!strcmp(argv[1], "fork") && fork())
		return wait(NULL) < 0;
	if (!strcmp(argv[1], "late"))
		repeat(function, 5);
	old = divert(function);
	if (function == distant)
		protect(function, PROT_READ | PROT_EXEC);
	repeat(function, 1000);
	if (!strcmp(argv[1], "undo")) {
		poke(function, old);
		repeat(function, 7);
	}
	return 0;
}
