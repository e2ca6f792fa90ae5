// SPDX-License-Identifier: MIT
#include <sys/stat.h>

#include "search.h"
#include "text.h"

/* Generated code can have a whole file on one line. */
#define MAX_LINE_BYTES 200

struct text {
	const char *name;
	struct mapped file;
	/* Where each line begins. */
	DECLARE_VEC(size_t) lines;
};

/* Nothing but their times tells whether a source is the one that was compiled. */
static void check_age(const char *source, const char *binary)
{
	struct stat own, built;

	if (binary && !stat(source, &own) && !stat(binary, &built) &&
	    own.st_mtime > built.st_mtime)
		note("%s is newer than %s, so its lines may have moved", source,
		     binary);
}

/* Frees @path. */
static bool try(struct text *text, char *path, const char *binary)
{
	bool found = path && is_regular_file(path) &&
		     !map_file(path, &text->file);

	if (found)
		check_age(path, binary);
	release(path);
	return found;
}

/* Under a directory that the user gives, the most of the file's path that fits. */
static bool find(struct text *text, const struct capture *capture,
		 const struct symbol *function)
{
	uint64_t bias;
	const char *rest, *binary = debug_path(capture, function, &bias);

	vec_for_each(directory, &capture->options->sources)
		for (rest = text->name; rest; rest = strchr(rest + 1, '/'))
			if (try(text, format("%s/%s", *directory, rest), binary))
				return true;
	vec_for_each(root, &capture->options->sysroots)
		if (try(text, format("%s/%s", *root, text->name), binary))
			return true;
	return try(text, format("%s", text->name), binary) ||
	       try(text,
		   debuginfod_fetch("source", debug_build_id(capture, function),
				    text->name),
		   NULL);
}

static struct text *text_of(struct texts *texts, const struct capture *capture,
			    const struct symbol *function, const char *name)
{
	struct text *text;
	size_t at;

	vec_for_each(known, &texts->files)
		if ((*known)->name == name)
			return *known;
	text = allocate(struct text);
	text->name = name;
	*vec_push(&texts->files) = text;
	if (!find(text, capture, function))
		return text;
	for (at = 0; at < text->file.bytes; at++)
		if (!at || text->file.data[at - 1] == '\n')
			*vec_push(&text->lines) = at;
	*vec_push(&text->lines) = at;
	return text;
}

char *texts_line(struct texts *texts, const struct capture *capture,
		 const struct symbol *function, struct position at)
{
	const struct text *text =
		at.file ? text_of(texts, capture, function, at.file) : NULL;
	char *c, *raw, *line;
	size_t begin;

	if (!text || !at.line || at.line >= text->lines.count)
		return NULL;
	begin = text->lines.items[at.line - 1];
	raw = owned(strndup((const char *)text->file.data + begin,
			    MIN(text->lines.items[at.line] - begin,
				MAX_LINE_BYTES)));
	for (c = raw; (c = strchr(c, '\t'));)
		*c = ' ';
	line = copy_text(trim(raw));
	release(raw);
	return line;
}

void texts_release(struct texts *texts)
{
	vec_for_each(text, &texts->files) {
		unmap_file(&(*text)->file);
		release((*text)->lines.items);
		release(*text);
	}
	release(texts->files.items);
}
