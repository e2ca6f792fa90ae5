// SPDX-License-Identifier: MIT
/*
 * Which way a dump is framed. Each reading is tried on the dump's beginning, and costs about as many
 * bytes as it takes to write the dump down in that way: its streams compressed, and a price for all
 * that a formatter or a source would not have sent. Trace repeats itself, and a wrong reading
 * spoils that. Where the dump is too short to repeat, the prices decide.
 */
#include <zlib.h>

#include "raw-framing.h"
#include "open.h"

#define HEAD_BYTES     (64 << 10)
#define MIN_HEAD_BYTES 128

/* The prices. Data that is read as frames names one ID after another. */
#define COST_PER_ID	   4
#define COST_OF_STRANGE_ID 12
#define COST_PER_FLAW	   3
#define COST_OF_NO_TRACE   24
/* A wrong reading seldom leaves one whole. */
#define WORTH_OF_SYNC 6
/* Most dumps begin or end with a whole frame. */
#define COST_OF_ODD_START 6
/* Two readings that differ by no more are about as good. */
#define MARGIN 2

#define LAST_TRACE_ID 0x6f
/* The formatter's own: the end of a flush, and a trigger. */
#define ID_FLUSH   0x7b
#define ID_TRIGGER 0x7d

static const uint8_t port_sync[] = { 0xff, 0xff, 0xff, 0x7f };

struct reading {
	struct raw_layout layout;
	int64_t cost;
	/* The bytes in streams that look like trace, and in all streams. */
	size_t plausible_bytes;
	size_t bytes;
	/* Readings that give the same streams are one. */
	uLong checksum;
};

/* Less the bytes that zlib needs for nothing at all. */
static int64_t compressed_bytes(const struct bytes *stream)
{
	uLong bytes = compressBound(stream->count);
	Bytef *scratch = owned(malloc(bytes));

	if (compress(scratch, &bytes, stream->items, stream->count) != Z_OK)
		out_of_memory();
	release(scratch);
	return (int64_t)bytes - 8;
}

static bool is_plausible(const struct bytes *stream, enum protocol protocol)
{
	if (protocol == PROTOCOL_ITM && !raw_itm_faults(stream))
		return true;
	return raw_has_sync(PROTOCOL_ETM3, stream) ||
	       raw_has_sync(PROTOCOL_STM, stream) || raw_is_itm(stream);
}

static void add_stream(struct reading *reading, const struct bytes *stream,
		       enum protocol protocol)
{
	bool plausible = is_plausible(stream, protocol);

	reading->cost += compressed_bytes(stream) +
			 (plausible ? COST_PER_ID : COST_OF_STRANGE_ID);
	if (raw_has_sync(PROTOCOL_ETM3, stream))
		reading->cost -= WORTH_OF_SYNC;
	if (protocol == PROTOCOL_ITM && !raw_has_isync(stream))
		reading->cost += (int64_t)raw_itm_faults(stream) * COST_PER_FLAW;
	reading->plausible_bytes += plausible ? stream->count : 0;
	reading->bytes += stream->count;
	reading->checksum =
		crc32(reading->checksum, stream->items, stream->count);
}

/* The bytes that the deformatter drops. They are free only where a formatter would send them. */
struct dropped {
	/* -1 until a frame has named one. */
	int id;
	struct bytes leading;
	size_t flaws;
};

static void drop_byte(struct dropped *dropped, uint8_t byte)
{
	if (dropped->id < 0)
		*vec_push(&dropped->leading) = byte;
	else if (!dropped->id ||
		 (dropped->id > LAST_TRACE_ID && dropped->id != ID_TRIGGER))
		dropped->flaws += byte != 0;
}

static void inspect_frame(struct dropped *dropped, const uint8_t *frame)
{
	unsigned int at, flags = frame[FRAME_BYTES - 1];
	bool late;
	int id;

	for (at = 0; at < FRAME_BYTES; at += 2, flags >>= 1) {
		id = frame[at] >> 1;
		late = (frame[at] & 1) && (flags & 1);
		if (late && at + 2 < FRAME_BYTES)
			drop_byte(dropped, frame[at + 1]);
		if (frame[at] & 1) {
			/* A frame may begin by repeating the ID. */
			dropped->flaws += (at && id && id == dropped->id) ||
					  (id > LAST_TRACE_ID &&
					   id != ID_FLUSH && id != ID_TRIGGER);
			dropped->id = id;
		} else {
			drop_byte(dropped, frame[at] | (flags & 1));
		}
		if (!late && at + 2 < FRAME_BYTES)
			drop_byte(dropped, frame[at + 1]);
	}
}

static int64_t cost_of_dropped(const struct mapped *head, size_t offset)
{
	struct dropped dropped = { -1 };
	int64_t cost;
	size_t at;

	bytes_append(&dropped.leading, head->data, MIN(offset, head->bytes));
	for (at = offset; at + FRAME_BYTES <= head->bytes; at += FRAME_BYTES)
		if (memcmp(head->data + at, WRAP_MARK, FRAME_BYTES) != 0)
			inspect_frame(&dropped, head->data + at);
	if (at < head->bytes)
		bytes_append(&dropped.leading, head->data + at,
			     head->bytes - at);
	cost = (int64_t)dropped.flaws * COST_PER_FLAW +
	       (dropped.leading.count ? compressed_bytes(&dropped.leading) : 0);
	release(dropped.leading.items);
	return cost;
}

static struct reading try_reading(const struct mapped *head,
				  struct raw_layout layout,
				  enum protocol protocol)
{
	struct reading reading = { layout };
	struct raw_streams streams;
	unsigned int id;

	raw_split(&streams, head, layout);
	for (id = 0; id < NR_TRACE_IDS; id++)
		if (streams.by_id[id].count)
			add_stream(&reading, &streams.by_id[id], protocol);
	raw_streams_release(&streams);
	if (layout.framing == FRAMING_MEMORY)
		reading.cost += cost_of_dropped(head, layout.offset);
	if (!reading.plausible_bytes)
		reading.cost += COST_OF_NO_TRACE;
	return reading;
}

/* Linux's mark of a wrapped buffer is made of a port's syncs, but always of four. */
static bool has_port_sync(const struct mapped *head)
{
	const uint8_t *at = head->data, *end = at + head->bytes;

	while ((at = memmem(at, end - at, port_sync, sizeof(port_sync)))) {
		if (end - at < FRAME_BYTES ||
		    memcmp(at, WRAP_MARK, FRAME_BYTES) != 0 ||
		    (end - at >= FRAME_BYTES + 2 && at[FRAME_BYTES] == 0xff))
			return true;
		at += FRAME_BYTES;
	}
	return false;
}

/* Frames cannot hold a port's sync, but a bare stream can by chance. */
static bool find_port(const struct mapped *head, enum protocol protocol,
		      struct raw_layout *layout)
{
	struct reading plain, stripped, *best = &plain;

	if (!has_port_sync(head))
		return false;
	plain = try_reading(head, (struct raw_layout){ FRAMING_PORT }, protocol);
	stripped = try_reading(head, (struct raw_layout){ DSTREAM }, protocol);
	if (stripped.cost < plain.cost &&
	    stripped.plausible_bytes * 2 > plain.plausible_bytes)
		best = &stripped;
	*layout = best->layout;
	return best->plausible_bytes * 4 > best->bytes * 3 &&
	       best->cost <
		       try_reading(head, (struct raw_layout){}, protocol).cost +
			       COST_OF_NO_TRACE;
}

static int compare_costs(const void *a, const void *b)
{
	const struct reading *left = a, *right = b;

	return COMPARE(left->cost, right->cost)				    ?:
		       COMPARE(left->layout.framing, right->layout.framing) ?:
		       COMPARE(left->layout.offset, right->layout.offset);
}

/* Fills @readings, the best first, and returns their number. */
static size_t rank_readings(const struct mapped *head, size_t tail,
			    const struct input_options *options,
			    struct reading readings[FRAME_BYTES + 1])
{
	size_t offset, count = 0;

	for (offset = 0; offset < FRAME_BYTES; offset++, count++) {
		readings[count] = try_reading(head,
					      (struct raw_layout){
						      FRAMING_MEMORY, offset },
					      options->protocol);
		readings[count].cost +=
			offset && offset != tail ? COST_OF_ODD_START : 0;
	}
	if (!options->framing)
		readings[count++] = try_reading(head, (struct raw_layout){},
						options->protocol);
	sort(readings, count, sizeof(*readings), compare_costs);
	return count;
}

/* Stale RAM may follow the frames, so less and less of the beginning is tried. */
static bool find_before_stale(struct mapped head, size_t tail,
			      const struct input_options *options,
			      struct raw_layout *layout)
{
	struct reading readings[FRAME_BYTES + 1];

	for (head.bytes /= 2; head.bytes >= MIN_HEAD_BYTES; head.bytes /= 2) {
		rank_readings(&head, tail, options, readings);
		if (readings->layout.framing &&
		    readings->plausible_bytes * 4 > readings->bytes * 3) {
			*layout = readings->layout;
			return true;
		}
	}
	return false;
}

static int check_rivals(const char *path, const struct reading *best,
			size_t count)
{
	const struct reading *rival;

	for (rival = best + 1;
	     rival < best + count && rival->cost <= best->cost + MARGIN;
	     rival++) {
		if (rival->checksum == best->checksum || !rival->plausible_bytes)
			continue;
		if (rival->layout.framing != best->layout.framing)
			return fail("%s reads about as well with frames as without; say which with --framing frames or --framing none",
				    path);
		return fail("%s reads about as well with frames from byte %zu as from byte %zu; say which with --skip %zu or --skip %zu",
			    path, best->layout.offset, rival->layout.offset,
			    best->layout.offset, rival->layout.offset);
	}
	return 0;
}

int raw_find_layout(const char *path, const struct mapped *file,
		    const struct input_options *options,
		    struct raw_layout *layout)
{
	struct mapped head = { file->data, MIN(file->bytes, HEAD_BYTES) };
	struct reading readings[FRAME_BYTES + 1];
	size_t count, tail = file->bytes % FRAME_BYTES;

	*layout = (struct raw_layout){ options->framing ? options->framing - 1 :
							  FRAMING_MEMORY,
				       options->skip ? options->skip - 1 : 0 };
	if (options->skip || layout->framing != FRAMING_MEMORY || !file->bytes ||
	    (!options->framing && find_port(&head, options->protocol, layout)))
		return 0;
	count = rank_readings(&head, tail, options, readings);
	*layout = readings->layout;
	if (!layout->framing && find_before_stale(head, tail, options, layout))
		return 0;
	return check_rivals(path, readings, count);
}
