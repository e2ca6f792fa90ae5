// SPDX-License-Identifier: GPL-2.0-or-later
/* CP Tracer 2's filters as TI's driver places them, and messages from the seed. */
#include "cpt2.h"

#define TAG_BITS 3

const struct quantity cpt2_signals[SIGNALS] = {
	[ADDRESS] = { "address", 48 },
	[ROUTEID] = { "routeid", 12 },
	[AMODE] = { "amode", 2 },
	[DIR] = { "dir", 1 },
	[EXCL] = { "excl", 1 },
	[ORDERID] = { "orderid", 4 },
	[CSIDEBAND] = { "csideband", 8 },
	[CHANID] = { "chanid", 12 },
	[CMSIDEBAND] = { "cmsideband", 6 },
	[PABLE] = { "pable", 1 },
	[BYTECOUNT] = { "bytecount", 10 },
	[PRIORITY] = { "priority", 3 },
	[EPRIORITY] = { "epriority", 3 },
	[CLSIZE] = { "clsize", 3 },
	[PRIV] = { "priv", 2 },
	[DTYPE] = { "dtype", 2 },
	[RSEL] = { "rsel", 4 },
	[INTEREST] = { "interest", 1 },
	[EMUDBG] = { "emudbg", 1 },
	[INNER] = { "inner", 2 },
	[OUTER] = { "outer", 2 },
	[SDOMAIN] = { "sdomain", 2 },
	[QOS] = { "qos", 3 },
	[SECURE] = { "secure", 1 },
	[MEMTYPE] = { "memtype", 2 },
	[OPCODE] = { "opcode", 6 },
	[VIRTID] = { "virtid", 12 },
	[PRIVID] = { "privid", 8 },
	[ATYPE] = { "atype", 2 },
	[ASEL] = { "asel", 4 },
	[FWPASS] = { "fwpass", 2 },
	[FLUSH] = { "flush", 1 },
	[WAIT] = { "wait", 32 },
	[CREDIT] = { "credit", 32 },
};

/* The widths are those that the ranges in TI's viewer need. */
const struct quantity cpt2_counters[CPT2_COUNTERS] = {
	[THRU_BYTES] = { "bytes", 32 },
	[THRU_XCOUNT] = { "matched", 24 },
	[LATEN_XCOUNT] = { "matched", 24 },
	[LATEN_TCOUNT] = { "tracked", 24 },
	[LATEN_MAXWAIT] = { "max_wait", 16 },
	[LATEN_TOTWAIT] = { "total_wait", 32 },
	[LATEN_CREDWAIT] = { "credit_wait", 24 },
};

#define AT(word, msb, lsb)                     \
	{                                      \
		1,                             \
		{                              \
			{                      \
				word, msb, lsb \
			}                      \
		}                              \
	}

struct cpt2_layout cpt2_layout = {
	.formats = {
		[CPT2_LATENCY] = { "latency", cpt2_counters + LATEN_XCOUNT, 5 },
		[CPT2_THROUGHPUT] = { "throughput", cpt2_counters, 2 },
		[CPT2_TRANSACTION] = { "transaction", cpt2_signals, WAIT },
		[CPT2_OVERFLOW] = { "overflow" },
	},
	.filters = {
		[ROUTEID] = AT(0, 11, 0),
		[AMODE] = AT(0, 13, 12),
		[DIR] = AT(0, 14, 14),
		[EXCL] = AT(0, 15, 15),
		[ORDERID] = AT(0, 19, 16),
		[CSIDEBAND] = { 2, { { 2, 25, 20 }, { 0, 21, 20 } } },
		[CHANID] = { 4, { { 0, 23, 22 }, { 0, 27, 25 }, { 0, 31, 29 },
				  { 1, 24, 21 } } },
		[PABLE] = AT(0, 28, 28),
		[BYTECOUNT] = AT(1, 9, 0),
		[PRIORITY] = AT(1, 12, 10),
		[EPRIORITY] = AT(1, 15, 13),
		[CLSIZE] = AT(1, 18, 16),
		[PRIV] = AT(1, 20, 19),
		[DTYPE] = AT(1, 27, 26),
		[RSEL] = AT(1, 31, 28),
		[INTEREST] = AT(2, 0, 0),
		[EMUDBG] = AT(2, 1, 1),
		[INNER] = AT(2, 3, 2),
		[OUTER] = AT(2, 5, 4),
		[SDOMAIN] = AT(2, 7, 6),
		[QOS] = AT(2, 10, 8),
		[SECURE] = AT(2, 11, 11),
		[MEMTYPE] = AT(2, 13, 12),
		[OPCODE] = AT(2, 19, 14),
		[VIRTID] = AT(3, 11, 0),
		[PRIVID] = AT(3, 19, 12),
		[ATYPE] = AT(3, 21, 20),
		[ASEL] = AT(3, 25, 22),
		[FWPASS] = AT(3, 27, 26),
		[FLUSH] = AT(3, 28, 28),
	},
};

/* TI's header and code disagree on it, so it goes wherever no other filter is. */
static void draw_cmsideband(u64 *stream)
{
	u64 free[FILT_WORDS] = { UINT32_MAX, UINT32_MAX, UINT32_MAX,
				 UINT32_MAX };

	cpt2_layout.filters[CMSIDEBAND].count = 0;
	for (unsigned int i = 0; i < WAIT; i++)
		position_put(&cpt2_layout.filters[i], free, 0);
	position_draw(stream, &cpt2_layout.filters[CMSIDEBAND],
		      cpt2_signals[CMSIDEBAND].bits, free, FILT_WORDS);
}

static void draw_words(u64 *stream, struct format *format, bool timestamp_last)
{
	unsigned int most = format->field_count ? MAX_WORDS : 2;

	do {
		format->words = 1 + seed_below(stream, most);
		for (unsigned int i = 0; i < format->words; i++)
			format->word_bits[i] = 8 << seed_below(stream, 4);
	} while (!format_draw(stream, format));
	format->timestamp_word = timestamp_last ? format->words - 1 : 0;
}

/* Channels tell the kinds apart, or tags, or both, or only the probe's mode. */
static void draw(void)
{
	u64 stream = seed_stream("cptracer2");
	bool by_channel = seed_below(&stream, 2),
	     by_tag = seed_below(&stream, 2);
	bool timestamp_last = seed_below(&stream, 2);
	bool merr = !seed_below(&stream, 3) || (!by_channel && !by_tag);
	u8 tag_lsb = seed_below(&stream, 8 - TAG_BITS + 1);
	u8 channels[32], tags[BIT(TAG_BITS)];

	cpt2_layout.stp_version = STP_2_BINARY + seed_below(&stream, 2);
	if (board.settings.stp_version >= STP_2_BINARY)
		cpt2_layout.stp_version = board.settings.stp_version;
	else if (board.settings.stp_version)
		board_refuse("stp-version", "GTC timestamps need 3 or 4");
	cpt2_layout.marks_timestamps = seed_below(&stream, 2);
	draw_cmsideband(&stream);
	cpt2_layout.formats[CPT2_OVERFLOW].words = 0;
	seed_shuffle(&stream, channels, sizeof(channels));
	seed_shuffle(&stream, tags, sizeof(tags));
	for (unsigned int i = 0; i < (merr ? CPT2_OVERFLOW : CPT2_MESSAGES);
	     i++) {
		struct format *format = &cpt2_layout.formats[i];

		format->channel = by_channel ? channels[i] : NONE;
		format->tag = (struct position){
			.count = by_tag,
			.pieces = { { 0, tag_lsb + TAG_BITS - 1, tag_lsb } },
		};
		format->tag_value = tags[i];
		draw_words(&stream, format, timestamp_last);
	}
}

static void print(FILE *out)
{
	struct position cmsideband = cpt2_layout.filters[CMSIDEBAND];

	for (unsigned int i = 0; i < cmsideband.count; i++)
		cmsideband.pieces[i].word += FILT_QUAL0 / 4;
	layout_print_header(out, "cptracer2");
	layout_print_register(out, "cmsideband", &cmsideband);
	for (unsigned int i = 0; i < CPT2_MESSAGES; i++) {
		if (cpt2_layout.formats[i].words)
			layout_print_format(out, &cpt2_layout.formats[i]);
		else
			fputs("\n[overflow]\npacket = merr\n", out);
	}
}

const struct layout_ops cpt2_layout_ops = { draw, print };
