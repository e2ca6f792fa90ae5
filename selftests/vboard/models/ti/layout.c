// SPDX-License-Identifier: GPL-2.0-or-later
/* Draw the positions that TI has not published, and print them as a layout file. */
#include "layout.h"

#define REGISTER_BYTES 4

static u64 low_bits(unsigned int bits)
{
	return bits < 64 ? (1ULL << bits) - 1 : ~0ULL;
}

static unsigned int piece_bits(const struct piece *piece)
{
	return piece->msb - piece->lsb + 1;
}

u128 position_get(const struct position *position, const u64 *words)
{
	u64 flip = position->inverted ? ~0ULL : 0;
	u128 value = 0;

	for (unsigned int i = position->count; i--;) {
		const struct piece *piece = &position->pieces[i];

		value <<= piece_bits(piece);
		value |= (words[piece->word] ^ flip) >> piece->lsb &
			 low_bits(piece_bits(piece));
	}
	return value;
}

void position_put(const struct position *position, u64 *words, u128 value)
{
	if (position->inverted)
		value = ~value;
	for (unsigned int i = 0; i < position->count; i++) {
		const struct piece *piece = &position->pieces[i];
		u64 mask = low_bits(piece_bits(piece)) << piece->lsb;

		words[piece->word] &= ~mask;
		words[piece->word] |= (u64)value << piece->lsb & mask;
		value >>= piece_bits(piece);
	}
}

/* The run of free bits that holds one picked at random. */
static bool pick_run(u64 *stream, const u64 *free, unsigned int words,
		     struct piece *run)
{
	unsigned int total = 0, skip;
	u64 bits;

	for (unsigned int i = 0; i < words; i++)
		total += __builtin_popcountll(free[i]);
	if (!total)
		return false;
	skip = seed_below(stream, total);
	for (run->word = 0;; run->word++) {
		bits = free[run->word];
		for (; bits && skip; skip--)
			bits &= bits - 1;
		if (bits)
			break;
	}
	run->lsb = __builtin_ctzll(bits);
	run->msb = run->lsb;
	bits = free[run->word];
	while (run->lsb && bits >> (run->lsb - 1) & 1)
		run->lsb--;
	while (run->msb < 63 && bits >> (run->msb + 1) & 1)
		run->msb++;
	return true;
}

bool position_draw(u64 *stream, struct position *position, unsigned int bits,
		   u64 *free, unsigned int words)
{
	*position = (struct position){};
	while (bits) {
		struct piece *piece = &position->pieces[position->count];
		unsigned int take;

		if (position->count++ == MAX_PIECES ||
		    !pick_run(stream, free, words, piece))
			return false;
		take = MIN(bits, piece_bits(piece));
		/* Now and then a field is split though it would fit. */
		if (position->count == 1 && !seed_below(stream, 5))
			take = (take + 1) / 2;
		if (seed_below(stream, 2))
			piece->msb = piece->lsb + take - 1;
		else
			piece->lsb = piece->msb - take + 1;
		free[piece->word] &= ~(low_bits(take) << piece->lsb);
		bits -= take;
	}
	return true;
}

bool format_draw(u64 *stream, struct format *format)
{
	u64 free[MAX_WORDS];

	for (unsigned int i = 0; i < format->words; i++)
		free[i] = low_bits(format->word_bits[i]);
	position_put(&format->tag, free, 0);
	for (unsigned int i = 0; i < format->field_count; i++) {
		struct position *position = &format->positions[i];

		if (!position_draw(stream, position, format->fields[i].bits,
				   free, format->words))
			return false;
		position->inverted = !seed_below(stream, 8);
	}
	return true;
}

void message_start(struct message *message, const struct format *format)
{
	static u64 noise;

	message->format = format;
	for (unsigned int i = 0; i < format->words; i++)
		message->words[i] = seed_next(&noise) &
				    low_bits(format->word_bits[i]);
	position_put(&format->tag, message->words, format->tag_value);
}

void message_set(struct message *message, unsigned int index, u128 value)
{
	static u128 previous[MAX_FIELDS];
	u128 plain = value;

	if (board.settings.odd_messages == ODD_GRAY)
		value ^= value >> 1;
	else if (board.settings.odd_messages == ODD_DIFFERENCES)
		value -= previous[index];
	previous[index] = plain;
	position_put(&message->format->positions[index], message->words, value);
}

static void print_position(FILE *out, const char *name,
			   const struct position *position, bool in_registers)
{
	fprintf(out, "%s = %s", name, position->inverted ? "!" : "");
	for (unsigned int i = 0; i < position->count; i++) {
		const struct piece *piece = &position->pieces[i];

		if (in_registers)
			fprintf(out, "0x%02x", piece->word * REGISTER_BYTES);
		else
			fprintf(out, "%u", piece->word);
		fprintf(out, ":%u:%u%c", piece->msb, piece->lsb,
			i + 1 < position->count ? ',' : '\n');
	}
}

void layout_print_header(FILE *out, const char *device)
{
	fprintf(out,
		"; The virtual board with layout-seed=%u, and no real chip.\n",
		board.settings.layout_seed);
	fprintf(out, "[layout]\nversion = 1\ndevice = %s\n\n[registers]\n",
		device);
}

void layout_print_register(FILE *out, const char *name,
			   const struct position *position)
{
	print_position(out, name, position, true);
}

void layout_print_format(FILE *out, const struct format *format)
{
	fprintf(out, "\n[%s]\nwords = ", format->name);
	for (unsigned int i = 0; i < format->words; i++)
		fprintf(out, "%s%u", i ? "," : "", format->word_bits[i]);
	fprintf(out, "\ntimestamp = %u\n", format->timestamp_word);
	if (format->channel != NONE)
		fprintf(out, "channel = %d\n", format->channel);
	if (format->tag.count) {
		print_position(out, "tag", &format->tag, false);
		fprintf(out, "tag_value = %u\n", format->tag_value);
	}
	for (unsigned int i = 0; i < format->field_count; i++)
		print_position(out, format->fields[i].name,
			       &format->positions[i], false);
}
