// SPDX-License-Identifier: GPL-2.0-only
/* A .cst that is written, and then cut or damaged at every place. */
#include "test.h"

#include <unistd.h>

#include "capture.h"
#include "cstfile.h"
#include "open.h"

#define NR_PIECES   4
#define PIECE_BYTES 32

static char *path;
static struct bytes whole;
/* Where the first session chunk ends, and then each chunk of trace. */
static size_t ends[1 + NR_PIECES];

static int write_whole(void **state)
{
	json_object *session = json_tokener_parse("{\"sources\": []}");
	struct cst_record record = { CST_RECORD_DATA };
	uint8_t data[PIECE_BYTES];
	struct writer writer;
	int i;

	path = format("/tmp/cstfile-XXXXXX");
	close(mkstemp(path));
	assert_int_equal(writer_open(&writer, path), 0);
	writer_session(&writer, session);
	ends[0] = lseek(fileno(writer.file), 0, SEEK_CUR);
	for (i = 0; i < NR_PIECES; i++) {
		memset(data, i, sizeof(data));
		record.data.position = (uint64_t)i * PIECE_BYTES;
		record.data.bytes = PIECE_BYTES;
		writer_put(&writer, &record, data);
		ends[1 + i] = lseek(fileno(writer.file), 0, SEEK_CUR);
	}
	writer_session(&writer, session);
	json_object_put(session);
	return writer_close(&writer) ?: read_file(path, SIZE_MAX, &whole);
}

static int remove_whole(void **state)
{
	unlink(path);
	free(path);
	free(whole.items);
	return 0;
}

/* Returns a bit for each piece that reads as it was written, and checks the one loss. */
static unsigned int read_pieces(size_t bytes, bool lossy)
{
	FILE *file = fopen(path, "we");
	struct capture *capture;
	unsigned int found = 0;

	fwrite(whole.items, 1, bytes, file);
	fclose(file);
	capture = capture_open(path, NULL);
	assert_non_null(capture);
	vec_for_each(piece, &capture->buffers.items[0]->pieces) {
		assert_int_equal(piece->bytes, PIECE_BYTES);
		assert_int_equal(piece->position,
				 piece->data[PIECE_BYTES - 1] * PIECE_BYTES);
		found |= 1 << piece->data[0];
	}
	assert_int_equal(capture->losses.count, lossy);
	capture_free(capture);
	return found;
}

static void a_cut_file_has_its_whole_chunks(void **state)
{
	unsigned int count = 0;
	size_t bytes;

	for (bytes = ends[0]; bytes <= whole.count; bytes++) {
		count += count < NR_PIECES && bytes == ends[count + 1];
		assert_int_equal(read_pieces(bytes, bytes < whole.count),
				 (1 << count) - 1);
	}
}

static void a_flipped_bit_costs_one_chunk(void **state)
{
	const size_t chunk_bytes = sizeof(struct chunk_header) + 8 + PIECE_BYTES;
	unsigned int wanted, i;
	size_t bit;

	for (bit = 0; bit < 8 * whole.count; bit++) {
		wanted = (1 << NR_PIECES) - 1;
		for (i = 0; i < NR_PIECES; i++)
			if (bit / 8 < ends[i + 1] &&
			    bit / 8 >= ends[i + 1] - chunk_bytes)
				wanted &= ~(1 << i);
		whole.items[bit / 8] ^= 1 << bit % 8;
		assert_int_equal(read_pieces(whole.count, true), wanted);
		whole.items[bit / 8] ^= 1 << bit % 8;
	}
}

/* Threads verify many chunks at once, beyond the first that is damaged. */
static void damage_in_a_large_file_costs_only_its_chunks(void **state)
{
	const size_t piece_bytes = 200000, nr_pieces = 60;
	const uint64_t damaged = 1ULL << 5 | 1ULL << 6 | 1ULL << 50;
	json_object *session = json_tokener_parse("{\"sources\": []}");
	struct input_options options = { .engine.threads = 3 };
	struct cst_record record = { CST_RECORD_DATA };
	uint8_t *data = calloc(1, piece_bytes);
	struct capture *capture;
	struct writer writer;
	uint64_t i, found = 0;

	unlink(path);
	assert_int_equal(writer_open(&writer, path), 0);
	writer_session(&writer, session);
	for (i = 0; i < nr_pieces; i++) {
		record.data.position = i * piece_bytes;
		record.data.bytes = piece_bytes;
		writer_put(&writer, &record, data);
		if (damaged >> i & 1)
			assert_int_equal(pwrite(fileno(writer.file), "x", 1,
						lseek(fileno(writer.file), 0,
						      SEEK_CUR) -
							1),
					 1);
	}
	assert_int_equal(writer_close(&writer), 0);
	capture = capture_open(path, &options);
	assert_non_null(capture);
	vec_for_each(piece, &capture->buffers.items[0]->pieces)
		found |= 1ULL << piece->position / piece_bytes;
	assert_int_equal(found, ((1ULL << nr_pieces) - 1) & ~damaged);
	assert_int_equal(capture->losses.count, __builtin_popcountll(damaged));
	capture_free(capture);
	json_object_put(session);
	free(data);
}

/* Each of these is more than a reader would take of a file that was made up. */
static void whatever_is_written_opens(void **state)
{
	json_object *session = json_tokener_parse("{\"sources\": []}");
	struct task_event event = { TASK_MAP, 1, .bytes = 4096 };
	struct image *zeros = image_new("zeros", "");
	struct capture *capture;
	struct writer writer;

	unlink(path);
	assert_int_equal(writer_open(&writer, path), 0);
	writer_session(&writer, session);
	vec_extend(&vec_push(&zeros->segments)->code, FREE_BYTES / 2);
	while (writer.nr_images < 3)
		writer_image(&writer, zeros);
	for (; event.time_ns < 1100000; event.time_ns++)
		writer_task(&writer, &event);
	assert_int_equal(writer_close(&writer), 0);
	capture = capture_open(path, NULL);
	assert_non_null(capture);
	assert_int_equal(capture->images.count, 3);
	assert_int_equal(capture->spaces.items[0]->mappings.count,
			 event.time_ns);
	capture_free(capture);
	image_free(zeros);
	json_object_put(session);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cut_file_has_its_whole_chunks),
		cmocka_unit_test(a_flipped_bit_costs_one_chunk),
		cmocka_unit_test(damage_in_a_large_file_costs_only_its_chunks),
		cmocka_unit_test(whatever_is_written_opens),
	};

	return cmocka_run_group_tests(tests, write_whole, remove_whole);
}
