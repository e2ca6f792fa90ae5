// SPDX-License-Identifier: MIT
/*
 * The CoreSight trace formatter's frames, undone.
 *
 * A frame is 15 bytes and a byte of flags, one for each even byte. An odd byte
 * is data. An even byte with bit 0 clear is data, whose own bit 0 is its flag.
 * With bit 0 set it names a new ID, and a set flag means that the next byte
 * still belongs to the old one.
 *
 * Whole frames are taken two words at a time. Syncs, and frames that are split
 * between calls, are taken a byte at a time.
 */
#include <endian.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <cst.h>

#define FRAME_BYTES   16
#define LAST_TRACE_ID 0x6f

/* Both begin by naming ID 0x7f, which no frame does. The latest byte is low. */
#define FRAME_SYNC 0xffffff7f
#define HALF_SYNC  0xff7f

/* Bit 0 of each even byte of a word. */
#define EVEN_BITS 0x0001000100010001ULL
#define RUN_BYTES 4096

struct cst_deformatter {
	cst_stream_fn *fn;
	void *context;
	bool from_port;
	bool aligned;
	unsigned int trace_id;
	uint32_t recent;
	unsigned int filled;
	uint8_t frame[FRAME_BYTES];
};

struct cst_deformatter *cst_deformatter_new(unsigned int flags,
					    cst_stream_fn *fn, void *context)
{
	struct cst_deformatter *deformatter = calloc(1, sizeof(*deformatter));

	if (!deformatter)
		return NULL;
	deformatter->fn = fn;
	deformatter->context = context;
	deformatter->from_port = flags & CST_FRAMES_FROM_PORT;
	cst_deformatter_reset(deformatter);
	return deformatter;
}

struct cst_deformatter *cst_deformatter_copy(const struct cst_deformatter *from,
					     cst_stream_fn *fn, void *context)
{
	struct cst_deformatter *deformatter = malloc(sizeof(*deformatter));

	if (!deformatter)
		return NULL;
	*deformatter = *from;
	deformatter->fn = fn;
	deformatter->context = context;
	return deformatter;
}

int cst_deformatter_equal(const struct cst_deformatter *one,
			  const struct cst_deformatter *other)
{
	return one->from_port == other->from_port &&
	       one->aligned == other->aligned &&
	       one->trace_id == other->trace_id &&
	       one->recent == other->recent && one->filled == other->filled &&
	       !memcmp(one->frame, other->frame, one->filled);
}

void cst_deformatter_free(struct cst_deformatter *deformatter)
{
	free(deformatter);
}

void cst_deformatter_reset(struct cst_deformatter *deformatter)
{
	deformatter->aligned = !deformatter->from_port;
	deformatter->trace_id = 0;
	deformatter->recent = 0;
	deformatter->filled = 0;
}

/* ID 0 is padding; those after the last are triggers or reserved. */
static void emit(struct cst_deformatter *deformatter, const uint8_t *data,
		 size_t bytes)
{
	unsigned int id = deformatter->trace_id;

	if (bytes && id && id <= LAST_TRACE_ID)
		deformatter->fn(id, data, bytes, deformatter->context);
}

static void unpack(struct cst_deformatter *deformatter)
{
	const uint8_t *frame = deformatter->frame;
	unsigned int flags = frame[FRAME_BYTES - 1];
	uint8_t run[FRAME_BYTES];
	size_t i, bytes = 0;

	for (i = 0; i < FRAME_BYTES; i += 2, flags >>= 1) {
		bool odd_is_data = i + 2 < FRAME_BYTES;

		if (frame[i] & 1) {
			if ((flags & 1) && odd_is_data) {
				run[bytes++] = frame[i + 1];
				odd_is_data = false;
			}
			emit(deformatter, run, bytes);
			deformatter->trace_id = frame[i] >> 1;
			bytes = 0;
		} else {
			run[bytes++] = frame[i] | (flags & 1);
		}
		if (odd_is_data)
			run[bytes++] = frame[i + 1];
	}
	emit(deformatter, run, bytes);
}

/* In memory, frames never slip, so a sync can only stand between two. */
static bool at_frame_sync(const struct cst_deformatter *deformatter)
{
	return deformatter->recent == FRAME_SYNC &&
	       (deformatter->from_port || deformatter->filled == 4);
}

static bool at_half_sync(const struct cst_deformatter *deformatter)
{
	return deformatter->from_port && deformatter->filled % 2 == 0 &&
	       (deformatter->recent & 0xffff) == HALF_SYNC;
}

static void take(struct cst_deformatter *deformatter, uint8_t byte)
{
	deformatter->recent = deformatter->recent << 8 | byte;
	deformatter->frame[deformatter->filled++] = byte;

	if (at_frame_sync(deformatter)) {
		deformatter->aligned = true;
		deformatter->filled = 0;
	} else if (!deformatter->aligned) {
		deformatter->filled = 0;
	} else if (at_half_sync(deformatter)) {
		deformatter->filled -= 2;
	} else if (deformatter->filled == FRAME_BYTES) {
		unpack(deformatter);
		deformatter->filled = 0;
	}
}

static uint64_t load_word(const uint8_t *at)
{
	uint64_t word;

	memcpy(&word, at, sizeof(word));
	return le64toh(word);
}

/* Moves each of four flags to bit 0 of its even byte. */
static uint64_t spread(uint64_t flags)
{
	return flags * (1 | 1ULL << 15 | 1ULL << 30 | 1ULL << 45) & EVEN_BITS;
}

/* The inverse. */
static unsigned int gather(uint64_t word)
{
	return (word & EVEN_BITS) * (1ULL << 48 | 1ULL << 33 | 1ULL << 18 |
				     1ULL << 3) >>
		       48 &
	       0xf;
}

/* Every sync has 0xff in an even place, which carries into the odd one. */
static bool has_sync(uint64_t word)
{
	return ((word & EVEN_BITS * 0xff) + EVEN_BITS) & EVEN_BITS << 8;
}

static void store_data(uint8_t *to, uint64_t low, uint64_t high)
{
	low = htole64(low | spread(high >> 56 & 0xf));
	high = htole64(high | spread(high >> 60));
	memcpy(to, &low, sizeof(low));
	memcpy(to + sizeof(low), &high, sizeof(high));
}

/* For a frame that names IDs, in the slots @named. Returns the new end of the run. */
static uint8_t *change_ids(struct cst_deformatter *deformatter,
			   const uint8_t *frame, unsigned int named,
			   uint8_t *run, uint8_t *end)
{
	uint8_t data[2 * FRAME_BYTES] = {};
	size_t at, done = 0;

	store_data(data, load_word(frame), load_word(frame + 8));
	for (; named; named &= named - 1) {
		at = 2 * (size_t)__builtin_ctz(named);
		memcpy(end, data + done, FRAME_BYTES);
		end += at - done;
		done = at + 1;
		if (frame[at] >> 1 == deformatter->trace_id)
			continue;
		if ((frame[FRAME_BYTES - 1] >> at / 2 & 1) &&
		    done < FRAME_BYTES - 1)
			*end++ = frame[done++];
		emit(deformatter, run, end - run);
		deformatter->trace_id = frame[at] >> 1;
		end = run;
	}
	memcpy(end, data + done, FRAME_BYTES);
	return end + FRAME_BYTES - 1 - done;
}

/* Returns how many bytes it has taken. */
static size_t take_frames(struct cst_deformatter *deformatter,
			  const uint8_t *data, size_t bytes)
{
	uint8_t run[RUN_BYTES + 2 * FRAME_BYTES], *end = run;
	uint64_t low, high;
	size_t at;

	for (at = 0; bytes - at >= FRAME_BYTES; at += FRAME_BYTES) {
		low = load_word(data + at);
		high = load_word(data + at + 8);
		if (!((low | high) & EVEN_BITS)) {
			store_data(end, low, high);
			end += FRAME_BYTES - 1;
		} else {
			if (has_sync(low) || has_sync(high))
				break;
			end = change_ids(deformatter, data + at,
					 gather(low) | gather(high) << 4, run,
					 end);
		}
		if (end - run >= RUN_BYTES) {
			emit(deformatter, run, end - run);
			end = run;
		}
	}
	if (!at)
		return 0;
	if (end > run)
		emit(deformatter, run, end - run);
	deformatter->recent = __builtin_bswap32(load_word(data + at - 8) >> 32);
	return at;
}

static bool between_frames(const struct cst_deformatter *deformatter)
{
	/* The next byte could end a sync that began in the last frame. */
	return deformatter->aligned && !deformatter->filled &&
	       (deformatter->recent & 0xffffff) != FRAME_SYNC >> 8;
}

void cst_deformatter_feed(struct cst_deformatter *deformatter, const void *data,
			  size_t bytes)
{
	const uint8_t *at = data;
	size_t done = 0;

	while (done < bytes) {
		if (between_frames(deformatter))
			done += take_frames(deformatter, at + done,
					    bytes - done);
		if (done < bytes)
			take(deformatter, at[done++]);
	}
}
