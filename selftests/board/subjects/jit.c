// SPDX-License-Identifier: GPL-2.0-only
/* Runs two functions that it makes, one after the other at one address. usage: jit map|dump */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define PAGE_BYTES 4096
#define A64_NOP	   0xd503201f
#define A64_RET	   0xd65f03c0

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* As in perf's jitdump-specification.txt. */
static FILE *open_dump(void)
{
	uint32_t words[] = { 0x4a695444, 1, 40, 183, 0, getpid() };
	uint64_t rest[] = { now_ns(), 0 };
	char name[32];
	FILE *file;

	snprintf(name, sizeof(name), "/tmp/jit-%d.dump", getpid());
	file = fopen(name, "w+");
	fwrite(words, sizeof(words), 1, file);
	fwrite(rest, sizeof(rest), 1, file);
	fflush(file);
	return mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE,
		    fileno(file), 0) == MAP_FAILED ?
		       NULL :
		       file;
}

static void tell(FILE *dump, const char *name, const uint32_t *code,
		 size_t bytes)
{
	uint32_t head[] = { 0, 56 + strlen(name) + 1 + bytes },
		 ids[] = { getpid(), getpid() };
	uint64_t time_ns = now_ns(),
		 place[] = { (uintptr_t)code, (uintptr_t)code, bytes, time_ns };

	fwrite(head, sizeof(head), 1, dump);
	fwrite(&time_ns, sizeof(time_ns), 1, dump);
	fwrite(ids, sizeof(ids), 1, dump);
	fwrite(place, sizeof(place), 1, dump);
	fwrite(name, strlen(name) + 1, 1, dump);
	fwrite(code, bytes, 1, dump);
}

static void run(FILE *dump, uint32_t *code, const char *name, int length,
		int times)
{
	int i;

	mprotect(code, PAGE_BYTES, PROT_READ | PROT_WRITE);
	for (i = 0; i < length; i++)
		code[i] = i < length - 1 ? A64_NOP : A64_RET;
	__builtin___clear_cache((char *)code, (char *)(code + length));
	if (dump)
		tell(dump, name, code, length * sizeof(*code));
	mprotect(code, PAGE_BYTES, PROT_READ | PROT_EXEC);
	while (times--)
		((void (*)(void))code)();
}

int main(int argc, char **argv)
{
	uint32_t *code = mmap(NULL, PAGE_BYTES, PROT_READ,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	FILE *dump = strcmp(argv[1], "dump") ? NULL : open_dump();
	char name[32];

	run(dump, code, "script:first", 5, 3);
	if (dump) {
		/* Of code that is replaced while a thread stays on its CPU, neither is known. */
		usleep(1000);
		run(dump, code, "script:second", 9, 7);
		return fclose(dump);
	}
	snprintf(name, sizeof(name), "/tmp/perf-%d.map", getpid());
	return dprintf(open(name, O_WRONLY | O_CREAT, 0600),
		       "%lx 14 script:first\n", (long)code) < 0;
}
