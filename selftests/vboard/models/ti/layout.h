/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where fields sit in registers and messages, and how the seed places them. */
#ifndef VBOARD_TI_LAYOUT_H
#define VBOARD_TI_LAYOUT_H

#include "board.h"

#define MAX_PIECES 8
#define MAX_WORDS  6
#define MAX_FIELDS 32

/* Messages that no layout file can describe. */
enum odd_messages {
	ODD_NONE,
	ODD_GRAY,
	ODD_DIFFERENCES,
	/* A word without a timestamp is left out if its parity is odd. */
	ODD_LENGTHS,
};

struct quantity {
	const char *name;
	unsigned int bits;
};

/* The least significant piece comes first. A word is a packet or a register. */
struct position {
	unsigned int count;
	struct piece {
		u8 word, msb, lsb;
	} pieces[MAX_PIECES];
	bool inverted;
};

struct format {
	const char *name;
	const struct quantity *fields;
	unsigned int field_count;

	unsigned int words, word_bits[MAX_WORDS], timestamp_word;
	int channel; /* or NONE */
	struct position tag; /* may have no pieces */
	unsigned int tag_value;
	struct position positions[MAX_FIELDS];
};

struct message {
	const struct format *format;
	u64 words[MAX_WORDS];
};

struct layout_ops {
	void (*draw)(void);
	void (*print)(FILE *out);
};

u128 position_get(const struct position *position, const u64 *words);
void position_put(const struct position *position, u64 *words, u128 value);
/* Take bits from the free ones. It fails if they are too few or scattered. */
bool position_draw(u64 *stream, struct position *position, unsigned int bits,
		   u64 *free, unsigned int words);
/* Place the fields around the tag, in the words that the format has. */
bool format_draw(u64 *stream, struct format *format);

/* It starts with its tag, and noise where no field is. */
void message_start(struct message *message, const struct format *format);
void message_set(struct message *message, unsigned int index, u128 value);

void layout_print_header(FILE *out, const char *device);
void layout_print_register(FILE *out, const char *name,
			   const struct position *position);
void layout_print_format(FILE *out, const struct format *format);

#endif
