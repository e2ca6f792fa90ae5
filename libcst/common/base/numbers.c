// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <errno.h>
#include <regex.h>

#include "numbers.h"

struct unit {
	const char *suffix;
	double scale;
};

/* Returns what follows the number, or NULL. A leading zero is not octal. */
static const char *scan_number(const char *text, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return errno ? NULL : end;
}

bool parse_number(const char *text, uint64_t *value)
{
	const char *end = scan_number(text, value);

	return end && !*end;
}

bool parse_size(const char *text, uint64_t *bytes)
{
	static const char units[] = "KMG";
	const char *unit, *end = scan_number(text, bytes);
	long shift;

	if (!end || !*end)
		return end;
	unit = strchr(units, toupper((unsigned char)*end++));
	if (!unit ||
	    (*end && strcasecmp(end, "B") != 0 && strcasecmp(end, "iB") != 0))
		return false;
	shift = 10 * (unit - units + 1);
	return !__builtin_mul_overflow(*bytes, 1ULL << shift, bytes);
}

static bool matches(const char *pattern, const char *text)
{
	regex_t regex;
	bool found;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
		out_of_memory();
	found = !regexec(&regex, text, 0, NULL, 0);
	regfree(&regex);
	return found;
}

/* The first @count digits of @text, if all the later ones are 0. */
static bool take_digits(const char *text, long count, uint64_t *value)
{
	for (*value = 0; *text && toupper((unsigned char)*text) != 'E'; text++) {
		if (!isdigit((unsigned char)*text))
			continue;
		if (count-- > 0 ?
			    __builtin_mul_overflow(*value, 10, value) ||
				    __builtin_add_overflow(*value, *text - '0',
							   value) :
			    *text != '0')
			return false;
	}
	return count <= 0;
}

bool parse_formatted(const char *text, uint64_t *value)
{
	const char *exponent = strpbrk(text, "eE");
	long i, digits = 0;

	if (parse_number(text, value))
		return true;
	/* One, or a thousand? */
	if (matches("^[1-9][0-9]{0,2}[.,]000$", text))
		return false;
	if (matches("^[1-9][0-9]{0,2}(([., ']|\xc2\xa0|\xe2\x80\xaf)[0-9]{3})+$",
		    text)) {
		for (i = 0; text[i]; i++)
			digits += !!isdigit((unsigned char)text[i]);
		return take_digits(text, digits, value);
	}
	return matches("^[0-9]+([.,][0-9]+)?([eE][+]?[0-9]{1,2})?$", text) &&
	       take_digits(text,
			   (long)strspn(text, "0123456789") +
				   (exponent ? strtol(exponent + 1, NULL, 10) :
					       0),
			   value);
}

bool parse_range(const char *text, const char *separator, uint64_t *first,
		 uint64_t *last)
{
	char *copy = owned(strdup(text)), *second = strstr(copy, separator);
	bool valid;

	if (second)
		*second = '\0';
	valid = parse_number(trim(copy), first) &&
		parse_number(trim(second ? second + strlen(separator) : copy),
			     last);
	release(copy);
	return valid && *first <= *last;
}

static bool parse_scaled(const char *text, const struct unit *unit,
			 uint64_t *value)
{
	char *end;
	double number = strtod(text, &end);

	if (!isdigit((unsigned char)*text) && (*text != '.' || end == text))
		return false;
	while (unit->suffix &&
	       strcasecmp(end + strspn(end, " "), unit->suffix) != 0)
		unit++;
	if (!unit->suffix || number * unit->scale >= (double)INT64_MAX)
		return false;
	*value = (uint64_t)(number * unit->scale + 0.5);
	return true;
}

bool parse_duration(const char *text, uint64_t *ns)
{
	static const struct unit units[] = {
		{ "", 1e9 },	 { "ns", 1 },	  { "us", 1e3 },
		{ "ms", 1e6 },	 { "s", 1e9 },	  { "m", 60e9 },
		{ "min", 60e9 }, { "h", 3600e9 }, {},
	};

	return parse_scaled(text, units, ns);
}

bool parse_bandwidth(const char *text, uint64_t *bytes_per_second)
{
	static const struct unit units[] = {
		{ "", 1 },	 { "B/s", 1 },	  { "k", 1e3 },
		{ "kB/s", 1e3 }, { "M", 1e6 },	  { "MB/s", 1e6 },
		{ "G", 1e9 },	 { "GB/s", 1e9 }, {},
	};

	return parse_scaled(text, units, bytes_per_second);
}

bool parse_rate(const char *text, uint64_t *hz)
{
	static const struct unit units[] = {
		{ "", 1 },	{ "Hz", 1 },	{ "k", 1e3 },
		{ "kHz", 1e3 }, { "M", 1e6 },	{ "MHz", 1e6 },
		{ "G", 1e9 },	{ "GHz", 1e9 }, {},
	};

	return parse_scaled(text, units, hz);
}
