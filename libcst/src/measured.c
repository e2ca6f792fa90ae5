// SPDX-License-Identifier: MIT
/*
 * The entries of a layout that was measured. A bit that never changed cannot be found, so
 * such a layout says what all its messages had in common. A message that differs there may
 * have other values in the bits that were not found, and its fields are not given.
 */
#include <string.h>

#include "layout.h"

#define GIVES "gives"
#define ELSE  "else"
/* Eight pieces with spaces between fit several times. */
#define MAX_POSITION_TEXT 256

static const char *parse_part(struct part_of_field *part, const char *text)
{
	const char *fault = "expected POSITION gives BITS else REST";

	text += strlen(GIVES);
	if (!cst_number_parse(&text, UINT64_MAX, &part->bits) ||
	    strncasecmp(text, ELSE, strlen(ELSE)) != 0)
		return fault;
	text += strlen(ELSE);
	if (!cst_number_parse(&text, UINT64_MAX, &part->rest) || *text)
		return fault;
	return part->bits & part->rest ?
		       "what follows \"else\" has a bit that the position gives" :
		       NULL;
}

/* "POSITION", or "POSITION gives BITS else REST". */
const char *cst_measured_parse_field(struct message *message,
				     unsigned int index, const char *text)
{
	const char *fault, *tail = strcasestr(text, GIVES);
	char position[MAX_POSITION_TEXT] = "";
	struct part_of_field part = {};
	struct cst_field_desc field;

	if (tail && tail - text >= MAX_POSITION_TEXT)
		return "the position is too long";
	if (tail)
		memcpy(position, text, tail - text);
	fault = cst_position_parse(&field, tail ? position : text, false);
	if (!fault && tail)
		fault = parse_part(&part, tail);
	if (fault)
		return fault;
	if (tail && cst_position_width(&field) !=
			    (unsigned int)__builtin_popcountll(part.bits))
		return "the position must have one bit for each that is set after \"gives\"";
	message->fields[index] = field;
	message->parts[index] = part;
	return NULL;
}

/* "VALUE/MASK" for each word, with commas between. */
const char *cst_measured_parse_fixed(struct familiar *familiar, const char *text)
{
	uint64_t masks[MAX_WORDS] = {}, values[MAX_WORDS] = {};
	unsigned int i = 0;

	do {
		if (i == MAX_WORDS ||
		    !cst_number_parse(&text, UINT64_MAX, &values[i]) ||
		    !cst_text_skip(&text, '/') ||
		    !cst_number_parse(&text, UINT64_MAX, &masks[i]))
			return "expected VALUE/MASK for each word, with commas between";
		i++;
	} while (cst_text_skip(&text, ','));
	if (*text)
		return "expected a comma between words";
	memcpy(familiar->fixed_mask, masks, sizeof(masks));
	memcpy(familiar->fixed_value, values, sizeof(values));
	return NULL;
}

static bool parse_bit(const char **text, struct alike *alike, unsigned int side)
{
	uint64_t word, bit;

	if (!cst_number_parse(text, MAX_WORDS - 1, &word) ||
	    !cst_text_skip(text, ':') || !cst_number_parse(text, 63, &bit))
		return false;
	alike->words[side] = word;
	alike->bits[side] = bit;
	return true;
}

/* "WORD:BIT=WORD:BIT", or with "=!" for opposites; several with commas between. */
const char *cst_measured_parse_alike(struct familiar *familiar, const char *text)
{
	const char *fault =
		"expected up to 128 of WORD:BIT=WORD:BIT, with commas between";
	struct familiar parsed = *familiar;
	struct alike *alike;

	parsed.nr_alike = 0;
	do {
		if (parsed.nr_alike == MAX_ALIKE)
			return fault;
		alike = &parsed.alike[parsed.nr_alike++];
		if (!parse_bit(&text, alike, 0) || !cst_text_skip(&text, '='))
			return fault;
		alike->inverted = cst_text_skip(&text, '!');
		if (!parse_bit(&text, alike, 1))
			return fault;
	} while (cst_text_skip(&text, ','));
	if (*text)
		return fault;
	*familiar = parsed;
	return NULL;
}

bool cst_measured_is_familiar(const struct familiar *familiar,
			      const uint64_t *words)
{
	const struct alike *alike = familiar->alike;
	unsigned int i;

	for (i = 0; i < MAX_WORDS; i++)
		if ((words[i] ^ familiar->fixed_value[i]) &
		    familiar->fixed_mask[i])
			return false;
	for (; alike < familiar->alike + familiar->nr_alike; alike++)
		if (((words[alike->words[0]] >> alike->bits[0] ^
		      words[alike->words[1]] >> alike->bits[1]) &
		     1) != alike->inverted)
			return false;
	return true;
}

uint64_t cst_measured_value(const struct part_of_field *part, uint64_t given)
{
	uint64_t bits = part->bits, value = part->rest;

	for (; bits; bits &= bits - 1, given >>= 1)
		if (given & 1)
			value |= bits & -bits;
	return value;
}
