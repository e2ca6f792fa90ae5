// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "inifile.h"
#include "numbers.h"
#include "files.h"

#define MAX_LINE_BYTES 8192
#define MAX_LINES      20000

struct parser {
	struct ini *ini;
	FILE *file;
	int line;
	/* A section exists from its first entry on, so an empty one is missing. */
	char *heading;
	int heading_line;
	int first_bad_line;
	bool not_text;
	bool too_long;
};

static bool read_line(struct parser *parser, char line[MAX_LINE_BYTES])
{
	char *tab = line;
	size_t length;

	if (!fgets(line, MAX_LINE_BYTES, parser->file))
		return false;
	parser->line++;
	length = strlen(line);
	parser->ini->bytes += length;
	if (parser->line > MAX_LINES || parser->ini->bytes > MAX_INI_BYTES) {
		parser->too_long = true;
		return false;
	}
	if ((!feof(parser->file) && (!length || line[length - 1] != '\n')) ||
	    strcspn(line, "\r") + 2 < length) {
		parser->not_text = true;
		return false;
	}
	while ((tab = strchr(tab, '\t')))
		*tab = ' ';
	return true;
}

/* Unlike trim(), this also passes a form feed at the beginning. */
static char *strip(char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return trim(text);
}

/* Within a word, as in a file's name, ";" and "#" begin no comment. */
static void cut_comment(char *line)
{
	char *mark;

	for (mark = line; (mark = strpbrk(mark, ";#")); mark++) {
		if (mark == line || isspace((unsigned char)mark[-1])) {
			*mark = '\0';
			return;
		}
	}
}

static char *copy_unquoted(const char *text)
{
	size_t length = strlen(text);
	bool quoted = length > 1 && strchr("\"'", *text) &&
		      text[length - 1] == *text;
	char *copy = copy_text(text + quoted);

	if (quoted)
		copy[length - 2] = '\0';
	return copy;
}

/* Whatever follows the closing bracket is ignored. */
static bool parse_heading(struct parser *parser, char *name)
{
	char *end = strchr(name, ']');

	if (!end)
		return false;
	*end = '\0';
	release(parser->heading);
	parser->heading = copy_text(trim(name));
	parser->heading_line = parser->line;
	return true;
}

static bool parse_entry(struct parser *parser, char *key)
{
	char *separator = strpbrk(key, "=:");
	struct ini *ini = parser->ini;

	if (!separator)
		return false;
	*separator = '\0';
	if (parser->heading || !ini->sections.count) {
		*vec_push(&ini->sections) = (struct ini_section){
			.name = parser->heading ?: copy_text(""),
			.line = parser->heading_line ?: parser->line,
		};
		parser->heading = NULL;
	}
	*vec_push(&vec_last(&ini->sections)->entries) = (struct ini_entry){
		.key = copy_text(strip(key)),
		.value = copy_unquoted(strip(separator + 1)),
		.line = parser->line,
	};
	return true;
}

static bool parse_line(struct parser *parser, char *line)
{
	if (parser->line == 1)
		line += mark_bytes(line, strlen(line));
	cut_comment(line);
	line = strip(line);
	if (*line == '[')
		return parse_heading(parser, line + 1);
	return !*line || parse_entry(parser, line);
}

int ini_load(struct ini *ini, const char *path)
{
	struct parser parser = { .ini = ini, .file = open_stream(path) };
	char line[MAX_LINE_BYTES];
	int error;

	*ini = (struct ini){ .path = copy_text(path) };
	if (!parser.file)
		return fail("%s: %s", ini->path, strerror(errno));
	/* Read on past a bad line: that a file is not text at all says more. */
	while (read_line(&parser, line))
		if (!parse_line(&parser, line) && !parser.first_bad_line)
			parser.first_bad_line = parser.line;
	error = ferror(parser.file) ? errno : 0;
	close_stream(parser.file);
	release(parser.heading);

	if (error)
		return fail("%s: %s", ini->path, strerror(error));
	if (parser.too_long)
		return ini_fail(ini, parser.line,
				"the limit is %d lines and %d MiB", MAX_LINES,
				MAX_INI_BYTES >> 20);
	if (parser.not_text)
		return ini_fail(
			ini, parser.line,
			"not a line of UTF-8 text of under %d bytes, ended by LF or CRLF",
			MAX_LINE_BYTES);
	if (parser.first_bad_line)
		return ini_fail(
			ini, parser.first_bad_line,
			"expected \"[section]\", \"key = value\" or a comment after \";\"");
	return 0;
}

void ini_release(struct ini *ini)
{
	vec_for_each(section, &ini->sections) {
		vec_for_each(entry, &section->entries) {
			release(entry->key);
			release(entry->value);
		}
		release(section->entries.items);
		release(section->name);
	}
	release(ini->sections.items);
	release(ini->path);
}

const struct ini_section *ini_section(const struct ini *ini, const char *name)
{
	vec_for_each(section, &ini->sections)
		if (!strcasecmp(section->name, name))
			return section;
	return NULL;
}

const struct ini_entry *ini_entry(const struct ini_section *section,
				  const char *key)
{
	if (!section)
		return NULL;
	vec_for_each(entry, &section->entries)
		if (!strcasecmp(entry->key, key))
			return entry;
	return NULL;
}

const struct ini_entry *ini_require(const struct ini *ini, const char *section,
				    const char *key)
{
	const struct ini_section *found = ini_section(ini, section);
	const struct ini_entry *entry = ini_entry(found, key);

	if (!found)
		note("%s: [%s] is missing or empty", ini->path, section);
	else if (!entry)
		note("%s:%d: [%s] has no \"%s\"", ini->path, found->line,
		     section, key);
	return entry;
}

int ini_number(const struct ini *ini, const struct ini_entry *entry,
	       uint64_t limit, uint64_t *value)
{
	if (!parse_number(entry->value, value))
		return ini_fail(
			ini, entry->line,
			"%s: \"%s\" is not a decimal number, or a hexadecimal one after 0x",
			entry->key, entry->value);
	if (*value > limit)
		return ini_fail(ini, entry->line, "%s: %s is above %" PRIu64,
				entry->key, entry->value, limit);
	return 0;
}

int ini_check_unique(const struct ini *ini)
{
	vec_for_each(section, &ini->sections) {
		const struct ini_section *first =
			ini_section(ini, section->name);

		if (!*section->name)
			return ini_fail(
				ini, section->line,
				"an entry stands before the first [section]");
		if (first != section)
			return ini_fail(ini, section->line,
					"[%s] is described on line %d already",
					section->name, first->line);
		vec_for_each(entry, &section->entries)
			if (ini_entry(section, entry->key) != entry)
				return ini_fail(ini, entry->line,
						"[%s] has \"%s\" twice",
						section->name, entry->key);
	}
	return 0;
}

int ini_check_version(const struct ini *ini, const char *section,
		      uint64_t newest)
{
	const struct ini_entry *entry =
		ini_entry(ini_section(ini, section), "version");
	uint64_t version;

	if (!entry)
		return 0;
	if (ini_number(ini, entry, UINT64_MAX, &version))
		return -1;
	if (version > newest)
		return ini_fail(ini, entry->line,
				"format version %s needs a newer cst",
				entry->value);
	return 0;
}
