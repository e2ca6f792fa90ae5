// SPDX-License-Identifier: GPL-2.0-only
/* A store, on one thread and on several, against one deformatter that is fed all in order. */
#include "test.h"

#include "store.h"

/* More than threads scan in one batch. */
#define BUFFER_BYTES (FORGET_BYTES + (3 << 19))
#define FRAME_BYTES  16
#define NR_IDS	     4

/* How a buffer is made. The last three are odds: one in so many, or never. */
struct recipe {
	enum framing framing;
	size_t piece_bytes;
	unsigned int frames_per_id;
	unsigned int frames_per_sync;
	unsigned int pieces_per_seam;
};

/* Bytes in a row of one piece and one stream. */
struct part {
	size_t piece;
	size_t trace_id;
	size_t bytes;
};

struct findings {
	DECLARE_VEC(struct part) parts;
	struct bytes streams[NR_TRACE_IDS];
	size_t piece;
};

static bool one_in(unsigned int count)
{
	return count && lrand48() % count == 0;
}

/* A sync moves all later frames by four bytes, which a thread that starts there cannot know. */
static struct bytes make_frames(const struct recipe *recipe)
{
	struct bytes frames = {};
	uint64_t words[2];
	uint8_t *frame = (uint8_t *)words;

	while (frames.count < BUFFER_BYTES) {
		if (!frames.count || one_in(recipe->frames_per_sync))
			bytes_append(&frames, "\xff\xff\xff\x7f", 4);
		words[0] = lrand48() * 0x9e3779b97f4a7c15 & ~0x0001000100010001;
		words[1] = lrand48() * 0x9e3779b97f4a7c15 & ~0x0001000100010001;
		if (frames.count < FRAME_BYTES || one_in(recipe->frames_per_id))
			frame[lrand48() % 8 * 2] =
				2 * (1 + lrand48() % NR_IDS) + 1;
		bytes_append(&frames, frame, FRAME_BYTES);
	}
	return frames;
}

static void note_part(size_t piece, unsigned int trace_id, size_t bytes,
		      void *context)
{
	struct findings *findings = context;
	struct part *last = findings->parts.count ? vec_last(&findings->parts) :
						    NULL;

	if (last && last->piece == piece && last->trace_id == trace_id)
		last->bytes += bytes;
	else
		*vec_push(&findings->parts) =
			(struct part){ piece, trace_id, bytes };
}

static void keep_bytes(unsigned int trace_id, const uint8_t *data, size_t bytes,
		       void *context)
{
	struct findings *findings = context;

	note_part(findings->piece, trace_id, bytes, findings);
	bytes_append(&findings->streams[trace_id], data, bytes);
}

/* A piece's @cut stands for a seam before it. */
static void feed_in_order(const struct buffer *buffer, struct findings *findings)
{
	struct cst_deformatter *frames =
		cst_deformatter_new(buffer->framing == FRAMING_PORT ?
					    CST_FRAMES_FROM_PORT :
					    0,
				    keep_bytes, findings);

	vec_for_each(piece, &buffer->pieces) {
		findings->piece = piece - buffer->pieces.items;
		if (piece->cut)
			cst_deformatter_reset(frames);
		cst_deformatter_feed(frames, piece->data, piece->bytes);
	}
	cst_deformatter_free(frames);
}

/* Each stream goes over the same portions again, so the cache has to grow. */
static void expect_streams(struct store *store, const struct findings *wanted)
{
	const struct bytes *stream;
	uint8_t got[50000];
	size_t at, bytes;
	unsigned int id;

	for (at = 0; at < BUFFER_BYTES; at += sizeof(got)) {
		for (id = 0; id < NR_TRACE_IDS; id++) {
			stream = &wanted->streams[id];
			if (at >= stream->count)
				continue;
			bytes = MIN(sizeof(got), stream->count - at);
			store_read(store, NULL, id, at, bytes, got);
			assert_int_equal(memcmp(got, stream->items + at, bytes),
					 0);
		}
	}
}

static void expect_store(const struct buffer *buffer, unsigned int threads,
			 const struct findings *wanted)
{
	struct input_options options = { .engine.threads = threads };
	struct capture capture = { .options = &options };
	struct store *store = store_new(&capture, buffer);
	struct findings got = {};

	vec_for_each(piece, &buffer->pieces)
		store_add(store, piece, piece->cut);
	store_scan(store, note_part, &got);
	assert_int_equal(got.parts.count, wanted->parts.count);
	assert_memory_equal(got.parts.items, wanted->parts.items,
			    got.parts.count * sizeof(struct part));
	expect_streams(store, wanted);
	store_free(store);
	free(got.parts.items);
}

static void expect(struct recipe recipe)
{
	struct buffer buffer = { .framing = recipe.framing };
	struct bytes frames = make_frames(&recipe);
	struct findings wanted = {};
	size_t at;

	for (at = 0; at < frames.count; at += recipe.piece_bytes)
		*vec_push(&buffer.pieces) = (struct piece){
			frames.items + at,
			MIN(recipe.piece_bytes, frames.count - at),
			.cut = one_in(recipe.pieces_per_seam)
		};
	feed_in_order(&buffer, &wanted);
	assert_true(wanted.parts.count > NR_IDS);
	expect_store(&buffer, 1, &wanted);
	expect_store(&buffer, 3, &wanted);
	for (at = 0; at < NR_TRACE_IDS; at++)
		free(wanted.streams[at].items);
	free(wanted.parts.items);
	free(buffer.pieces.items);
	free(frames.items);
}

static void ids_are_too_rare_for_a_guess(void **state)
{
	expect((struct recipe){ FRAMING_MEMORY, 256 << 10, 20000 });
}

static void syncs_move_the_frames(void **state)
{
	expect((struct recipe){ FRAMING_MEMORY, BUFFER_BYTES, 50, 30000 });
}

static void a_port_in_small_pieces_with_seams(void **state)
{
	expect((struct recipe){ FRAMING_PORT, 1001, 50, 1000, 100 });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ids_are_too_rare_for_a_guess),
		cmocka_unit_test(syncs_move_the_frames),
		cmocka_unit_test(a_port_in_small_pieces_with_seams),
	};

	srand48(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
