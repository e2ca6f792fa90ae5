// SPDX-License-Identifier: MIT
#include <fnmatch.h>
#include <stdio.h>
#include <unistd.h>

#include "print.h"
#include "vec.h"

static void say(const char *text, bool is_failure, void *context)
{
	fflush(stdout);
	fprintf(stderr, "cst: %s\n", text);
}

/* A listing on the same terminal is progress enough. */
static void show_progress(int percent, bool lists)
{
	if (!isatty(STDERR_FILENO) || (lists && isatty(STDOUT_FILENO)))
		return;
	if (percent < 0)
		fputs("\r\033[K", stderr);
	else
		fprintf(stderr, "\rcst: decoding, %d%% ", percent);
}

const struct listener terminal = { say, show_progress };

void print_json(json_object *root, bool one_line)
{
	int flags = JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
	char *text;

	if (!one_line)
		flags |= JSON_C_TO_STRING_PRETTY;
	text = json_text(root, flags);
	puts(text);
	release(text);
	release_json(root);
}

static void print_loss(const char *cause, const char *text)
{
	printf("Loss (%s): %s\n", cause, text);
}

void losses_print(const struct losses *losses)
{
	losses_tell(losses, print_loss);
}

char *shell_word(const char *text)
{
	struct bytes word = {};

	if (*text && !fnmatch("+([[:alnum:]_./:@%+=,-])", text, FNM_EXTMATCH))
		return format("%s%s", *text == '-' ? "./" : "", text);
	text_add(&word, "'");
	for (; *text; text++)
		text_add(&word, "%s%c", *text == '\'' ? "'\\'" : "", *text);
	text_add(&word, "'");
	return (char *)word.items;
}
