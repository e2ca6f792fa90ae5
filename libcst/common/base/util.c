// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "util.h"

/* Two paths, and words around them. */
#define MAX_SENTENCE_BYTES (2 * PATH_MAX + 1024)

static void say(bool is_failure, const char *fmt, va_list args)
{
	const struct listener *listener = guard_surroundings().listener;
	char text[MAX_SENTENCE_BYTES];

	if (!listener || !listener->say)
		return;
	vsnprintf(text, sizeof(text), fmt, args);
	listener->say(text, is_failure, listener->context);
}

void note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	say(false, fmt, args);
	va_end(args);
}

void note_failure(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	say(true, fmt, args);
	va_end(args);
}

char *format(const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	if (vasprintf(&text, fmt, args) < 0)
		text = NULL;
	va_end(args);
	return owned(text);
}

char *copy_text(const char *text)
{
	char *c, *copy = owned(strdup(text));

	for (c = copy; *c; c++)
		if (iscntrl((unsigned char)*c))
			*c = '?';
	return copy;
}

char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, " \t");
}

bool pin_to_cpu(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	return !sched_setaffinity(0, sizeof(cpus), &cpus);
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}
