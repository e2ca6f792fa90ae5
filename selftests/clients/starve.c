// SPDX-License-Identifier: GPL-2.0-only
/*
 * starve MOST decode INPUT, or starve MOST record
 *
 * Makes each allocation of a library fail in turn, also those of the libraries that it uses.
 * Of the allocations that have one call stack, only the first MOST fail; with 0, all do.
 * After each run, every block and every descriptor must be back, and no child left.
 */
#include <cst_decode.h>
#include <cst_record.h>
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_DEPTH 8
#define NR_SLOTS    65521
#define MAX_VICTIMS 100000
#define MAX_FD	    64

void *real_malloc(size_t bytes) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t bytes) __asm__("__libc_calloc");
void *real_realloc(void *old, size_t bytes) __asm__("__libc_realloc");
void real_free(void *memory) __asm__("__libc_free");

static atomic_long live, asked, victim = -1, nr_victims;
static long most, victims[MAX_VICTIMS];
static unsigned int seen[NR_SLOTS];
static bool armed, choosing;
static pid_t own_pid;

static void choose(long index)
{
	void *stack[STACK_DEPTH];
	int depth = most ? backtrace(stack, STACK_DEPTH) : 0;
	uintptr_t hash = 0;

	while (depth--)
		hash = hash * 31 + (uintptr_t)stack[depth];
	if ((!most || (long)seen[hash % NR_SLOTS]++ < most) &&
	    nr_victims < MAX_VICTIMS)
		victims[nr_victims++] = index;
}

static bool fails(void)
{
	long index;

	if (!armed)
		return false;
	index = asked++;
	if (choosing)
		choose(index);
	/* The helper's failure is a crash like any other of its. */
	if (index != victim || getpid() != own_pid)
		return false;
	errno = ENOMEM;
	return true;
}

static void *counted(void *memory)
{
	live += !!memory;
	return memory;
}

void *malloc(size_t bytes)
{
	return fails() ? NULL : counted(real_malloc(bytes));
}

void *calloc(size_t count, size_t bytes)
{
	return fails() ? NULL : counted(real_calloc(count, bytes));
}

void *realloc(void *old, size_t bytes)
{
	return !old    ? malloc(bytes) :
	       fails() ? NULL :
			 real_realloc(old, bytes ?: 1);
}

void free(void *memory)
{
	live -= !!memory;
	real_free(memory);
}

/* json-c 0.16 does not check its allocations while it parses, and crashes. */
void *json_tokener_parse(const char *text);

void *json_tokener_parse(const char *text)
{
	bool was_armed = armed;
	void *(*parse)(const char *text), *root;

	armed = false;
	parse = dlsym(RTLD_NEXT, "json_tokener_parse");
	root = parse(text);
	armed = was_armed;
	return root;
}

static int look_up(const struct cst_batch *batch, void *capture)
{
	const struct cst_range *range = batch->rows;
	struct cst_function function;
	unsigned int line;
	const char *file;

	cst_capture_function(capture, range->first.function, &function,
			     sizeof(function));
	cst_capture_line(capture, range->first.function, range->first.linked,
			 &file, &line);
	return 0;
}

static int ignore(const struct cst_batch *batch, void *context)
{
	return 0;
}

/* Not every input has both instructions and a bus. Returns -ENOMEM if any call did. */
static int decode(const char *path)
{
	struct cst_capture *capture;
	struct cst_error error;
	int ret;

	armed = true;
	ret = cst_capture_open(&capture, path, NULL, &error);
	if (!ret) {
		cst_capture_calls(capture, NULL, NULL, ignore, NULL, &error);
		cst_capture_totals(capture, NULL, ignore, NULL, &error);
		cst_capture_ranges(capture, NULL, look_up, capture, &error);
		cst_capture_bus(capture, NULL, ignore, NULL, &error);
		ret = cst_capture_losses(capture, ignore, NULL, &error);
	}
	cst_capture_close(capture);
	armed = false;
	return ret;
}

static int record(const char *unused)
{
	struct cst_request *request = cst_request_new(
		CST_SESSION_USER | CST_SESSION_PROCESS | CST_SESSION_PAUSED);
	struct cst_recorder *recorder;
	struct cst_session *session;
	struct cst_error error;
	int ret;

	cst_request_set_buffer(request, 64 << 10);
	if (cst_session_open(&session, request, &error))
		errx(1, "%s", error.message);
	armed = true;
	ret = cst_recorder_open(&recorder, session, "/tmp/starved.cst", NULL,
				&error);
	if (!ret) {
		cst_session_start(session, &error);
		cst_session_resume(session, &error);
		cst_session_pause(session, &error);
		cst_recorder_drain(recorder, &error);
		ret = cst_recorder_close(recorder, &error);
	}
	armed = false;
	cst_session_close(session);
	cst_request_free(request);
	return ret;
}

static int nr_descriptors(void)
{
	int fd, count = 0;

	for (fd = 0; fd < MAX_FD; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

int main(int argc, char **argv)
{
	int (*run)(const char *path) = strcmp(argv[2], "record") ? decode :
								   record;
	long i, blocks, refused = 0, leaks = 0;
	void *stack[STACK_DEPTH];
	int descriptors;

	own_pid = getpid();
	most = strtol(argv[1], NULL, 10);
	/* So that a use after free shows. */
	mallopt(M_PERTURB, 0xa5);
	/* What is set up only once is no leak. */
	backtrace(stack, STACK_DEPTH);
	if (run(argv[3]))
		errx(1, "it fails with all the memory that it wants");
	asked = 0;
	choosing = true;
	run(argv[3]);
	choosing = false;
	descriptors = nr_descriptors();
	for (i = 0; i < nr_victims; i++) {
		blocks = live;
		asked = 0;
		victim = victims[i];
		refused += run(argv[3]) == -ENOMEM;
		if (live <= blocks && nr_descriptors() == descriptors &&
		    waitpid(-1, NULL, WNOHANG) < 0)
			continue;
		warnx("the failure of allocation %ld leaves %ld blocks and %d descriptors, or a child",
		      victims[i], live - blocks, nr_descriptors() - descriptors);
		leaks++;
	}
	printf("%ld allocations failed, and %ld of those gave -ENOMEM\n",
	       (long)nr_victims, refused);
	return leaks || !refused;
}
