// SPDX-License-Identifier: MIT
/* Where a field lies: "[!]INDEX:MSB:LSB[,...]", the lowest bits first. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "layout.h"

#define MAX_FIELD_BITS	    128
#define MAX_REGISTER_OFFSET 0xffc

bool cst_text_skip(const char **text, char wanted)
{
	*text += strspn(*text, " \t");
	if (**text != wanted)
		return false;
	(*text)++;
	return true;
}

/* Decimal, or hexadecimal after "0x". Moves past it, and the spaces around. */
bool cst_number_parse(const char **text, uint64_t limit, uint64_t *value)
{
	char *end;

	*text += strspn(*text, " \t");
	if (!isdigit((unsigned char)**text))
		return false;
	errno = 0;
	*value = strtoull(*text, &end, strncasecmp(*text, "0x", 2) ? 10 : 16);
	*text = end + strspn(end, " \t");
	return !errno && *value <= limit;
}

static const char *parse_piece(struct cst_piece *piece, const char **text,
			       bool in_register)
{
	uint64_t index, msb, lsb;

	if (!cst_number_parse(text, UINT64_MAX, &index) ||
	    !cst_text_skip(text, ':') ||
	    !cst_number_parse(text, UINT64_MAX, &msb) ||
	    !cst_text_skip(text, ':') ||
	    !cst_number_parse(text, UINT64_MAX, &lsb))
		return in_register ? "expected OFFSET:MSB:LSB" :
				     "expected WORD:MSB:LSB";
	if (lsb > msb)
		return "the higher bit comes first";
	if (in_register &&
	    (index % 4 || index > MAX_REGISTER_OFFSET || msb > 31))
		return "a register is at a multiple of 4 up to 0xffc, and has bits 0 to 31";
	if (!in_register && (index >= MAX_WORDS || msb > 63))
		return "a message has words 0 to 5, and they have bits 0 to 63";
	*piece = (struct cst_piece){ index, msb, lsb };
	return NULL;
}

unsigned int cst_position_width(const struct cst_field_desc *field)
{
	unsigned int i, width = 0;

	for (i = 0; i < field->nr_pieces; i++)
		width += field->pieces[i].msb - field->pieces[i].lsb + 1;
	return width;
}

const char *cst_position_parse(struct cst_field_desc *field, const char *text,
			       bool in_register)
{
	struct cst_field_desc parsed = { .flags = cst_text_skip(&text, '!') ?
							  CST_FIELD_INVERTED :
							  0 };
	const char *fault;

	do {
		if (parsed.nr_pieces == CST_MAX_PIECES)
			return "a field has at most 8 pieces";
		fault = parse_piece(&parsed.pieces[parsed.nr_pieces++], &text,
				    in_register);
		if (fault)
			return fault;
	} while (cst_text_skip(&text, ','));
	if (*text)
		return "expected a comma between pieces";
	if (cst_position_width(&parsed) > MAX_FIELD_BITS)
		return "a field has at most 128 bits";
	*field = parsed;
	return NULL;
}

uint64_t cst_position_get(const struct cst_field_desc *field,
			  const uint64_t *words, unsigned int from)
{
	uint64_t invert = field->flags & CST_FIELD_INVERTED ? UINT64_MAX : 0;
	const struct cst_piece *piece = field->pieces;
	uint64_t bits, value = 0;
	int at = -(int)from;

	for (; piece < field->pieces + field->nr_pieces && at < 64; piece++) {
		bits = (words[piece->index] ^ invert) << (63 - piece->msb) >>
		       (63 - piece->msb + piece->lsb);
		if (at > -64)
			value |= at < 0 ? bits >> -at : bits << at;
		at += piece->msb - piece->lsb + 1;
	}
	return value;
}
