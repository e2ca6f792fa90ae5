// SPDX-License-Identifier: MIT
#include <ctype.h>

#include "image.h"
#include "symbol-match.h"

/* What GCC and Clang append, each after a dot. Go has dots in its own names. */
static const char *const clone_words[] = {
	"clone",    "cold", "constprop", "isra",	"llvm",	  "localalias",
	"lto_priv", "part", "__uniq",	 "specialized", "__part", NULL
};

/* What the demangler writes, and people do not. */
static const char *const spellings[][2] = {
	{ "(anonymous namespace)::", "" },
	{ "[abi:cxx11]", "" },
	{ "__cxx11::", "" },
	{ "std::__1::", "std::" },
	{ "basic_string<char, std::char_traits<char>, std::allocator<char> >",
	  "string" },
	{ "(void)", "()" },
};

static bool is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static bool begins_with_word(const char *text, const char *word)
{
	return !strncmp(text, word, strlen(word)) &&
	       !is_word(text[strlen(word)]);
}

/* Its length without a clone's suffixes or a symbol version. A PLT stub is not the function. */
static size_t base_length(const char *symbol)
{
	const char *const *word;
	const char *at;

	for (at = symbol; *at; at++) {
		if (*at == '@' && strcmp(at, "@plt") != 0)
			break;
		for (word = clone_words; *at == '.' && *word; word++)
			if (begins_with_word(at + 1, *word))
				return at - symbol;
	}
	return at - symbol;
}

bool symbol_is_cold_part(const char *symbol)
{
	return strstr(symbol, ".cold");
}

/* Drops "const", which people put on either side of a type, and spaces that part no words. */
static void normalise(char *text)
{
	char *from, *to = text;
	size_t i, old, new;

	for (i = 0; i < ARRAY_SIZE(spellings); i++) {
		old = strlen(spellings[i][0]);
		new = strlen(spellings[i][1]);
		while ((from = strstr(text, spellings[i][0]))) {
			memcpy(from, spellings[i][1], new);
			memmove(from + new, from + old, strlen(from + old) + 1);
		}
	}
	for (from = text; *from; from++) {
		if (begins_with_word(from, "const") &&
		    (to == text || !is_word(to[-1])))
			from += strlen("const") - 1;
		else if (*from != ' ' ||
			 (to > text && is_word(to[-1]) && is_word(from[1])))
			*to++ = *from;
		if (to > text && to[-1] == ' ' && !is_word(from[1]))
			to--;
	}
	*to = '\0';
}

/* Where the group begins whose closing bracket lies just before @end; or @end. */
static size_t group_start(const char *text, size_t end, char opening)
{
	size_t depth = 0, at = end;

	while (at--) {
		depth += text[at] == text[end - 1];
		if (text[at] == opening && !--depth)
			return at;
	}
	return end;
}

/* Where the parameters begin, or else the end. */
static size_t parameters_start(const char *text)
{
	const char *closing = strrchr(text, ')');
	size_t start = closing ? group_start(text, closing - text + 1, '(') : 0;
	size_t word = strlen("operator");

	if (!closing || strchr(closing, ':') || strchr(closing, '>') ||
	    (start >= word && !strncmp(text + start - word, "operator", word)))
		return strlen(text);
	return start;
}

/* From the end, so that @name may leave out scopes, a return type and template arguments. */
static bool ends_in(const char *full, size_t left, const char *name,
		    size_t count)
{
	bool global = !strncmp(name, "::", 2);
	size_t start, first = global ? 2 : 0;

	while (count > first) {
		if (left && full[left - 1] == name[count - 1]) {
			left--;
			count--;
			continue;
		}
		start = left && full[left - 1] == '>' ?
				group_start(full, left, '<') :
				left;
		if (start == left)
			return false;
		left = start;
	}
	return !left || !(is_word(full[left - 1]) || full[left - 1] == '~' ||
			  (global && full[left - 1] == ':'));
}

static bool signature_matches(char *full, char *name)
{
	size_t full_end, name_end;

	normalise(full);
	normalise(name);
	full_end = parameters_start(full);
	name_end = parameters_start(name);
	return name_end && ends_in(full, full_end, name, name_end) &&
	       !strncmp(full + full_end, name + name_end,
			strlen(name + name_end));
}

/* Demangling is slow, and a mangled name spells out all but operators. */
static bool may_match(const char *symbol, const char *name)
{
	size_t end = strcspn(name, "<("), start;
	char *word;
	bool found;

	if (strstr(name, "operator") || strstr(name, "std::"))
		return true;
	while (end && !is_word(name[end - 1]))
		end--;
	for (start = end; start && is_word(name[start - 1]);)
		start--;
	word = owned(strndup(name + start, end - start));
	found = strstr(symbol, word);
	release(word);
	return found;
}

static bool demangled_matches(const char *symbol, size_t length,
			      const char *name)
{
	char *mangled = owned(strndup(symbol, length));
	char *full = demangle(mangled), *wanted = owned(strdup(name));
	bool matches = full && signature_matches(full, wanted);

	release(wanted);
	release(full);
	release(mangled);
	return matches;
}

bool symbol_matches(const char *symbol, const char *name)
{
	const char *bare = strncmp(name, "::", 2) ? name : name + 2;
	size_t length;

	/* _ZT and _ZG begin thunks and other helpers, which lead to the function. */
	if (!strncmp(symbol, "_Z", 2) && strncmp(name, "_Z", 2) != 0)
		return !strchr("TG", symbol[2]) && may_match(symbol, name) &&
		       demangled_matches(symbol, base_length(symbol), name);
	if (*symbol != *bare)
		return false;
	length = base_length(symbol);
	return !strcmp(symbol, name) ||
	       (!strncmp(symbol, bare, length) &&
		(!bare[length] || !strcmp(bare + length, "()")));
}

const char *name_find_separator(const char *text, const char *separator)
{
	size_t depth = 0;

	for (; *text; text++) {
		if (begins_with_word(text, "operator"))
			text += strlen("operator") +
				strspn(text + strlen("operator"), " <>-=");
		if (!*text ||
		    (!depth && !strncmp(text, separator, strlen(separator))))
			break;
		if (*text == '(' || *text == '<')
			depth++;
		else if (depth && (*text == ')' || *text == '>'))
			depth--;
	}
	return *text ? text : NULL;
}

void names_split(struct names *names, char *list)
{
	char *comma;

	while ((comma = (char *)name_find_separator(list, ","))) {
		*comma = '\0';
		names_add(names, trim(list));
		list = comma + 1;
	}
	names_add(names, trim(list));
}
