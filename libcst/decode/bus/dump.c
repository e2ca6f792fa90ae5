// SPDX-License-Identifier: MIT
/* A raw dump of a TBR, an ETB or a trace port, and whatever describes it. */
#include <unistd.h>

#include "input.h"
#include "dcm.h"
#include "topology.h"

DEFINE_DROP(cst_bus_decoder_free)

#define TRIAL_BYTES (256 << 10)
/* Roughly; to weigh messages against bytes that are invalid. */
#define MESSAGE_BYTES 16

static void score_record(const struct cst_bus_record *record, void *context)
{
	int64_t *score = context;

	if (record->type < CST_BUS_OVERFLOW)
		*score += MESSAGE_BYTES;
	else if (record->type == CST_BUS_INVALID)
		*score -= (int64_t)record->values[0];
}

/* A dump that was cut may begin inside a frame; only one offset makes sense. */
static size_t first_frame(const struct bus_input *input)
{
	struct cst_bus_decoder *decoder;
	int64_t score, best_score = 0;
	size_t offset, best = 0;

	if (input->decoder_flags & (CST_BUS_STP1 | CST_FRAMES_FROM_PORT))
		return 0;
	for (offset = 0; offset < MIN(FRAME_BYTES, input->file.bytes); offset++) {
		score = 0;
		decoder = owned_by(cst_bus_decoder_free,
				   cst_bus_decoder_new(input->layout.fields, 0,
						       score_record, &score));
		cst_bus_decoder_feed(decoder, input->file.data + offset,
				     MIN(input->file.bytes - offset,
					 TRIAL_BYTES));
		cst_bus_decoder_finish(decoder);
		release_by(cst_bus_decoder_free, decoder);
		if (score > best_score) {
			best = offset;
			best_score = score;
		}
	}
	return best;
}

static int read_board(struct bus_input *input)
{
	struct board *board = board_load(input->hints.board);
	const struct bus_hints *hints = &input->hints;

	if (!board)
		return -1;
	input->kind = topology_probe_kind(board->topo);
	if (topology_has(board->topo, CST_KIND_TI_ETB))
		input->decoder_flags |= CST_BUS_STP1;
	bus_input_add_board(input, board);
	board_free(board);
	vec_for_each(probe, &input->probes)
		(*probe)->info.measure = hints->has_measure ? hints->measure :
							      NO_MEASURE;
	return input->kind ? 0 :
			     fail("the board %s has no bus probes",
				  input->hints.board);
}

static int read_side_files(struct bus_input *input)
{
	char *beside = dcm_path(input->path, 0);
	const char *dcm = input->hints.dcm	       ?:
				  access(beside, F_OK) ? NULL :
							 beside;
	int ret = input->hints.board ? read_board(input) : 0;

	if (!ret && dcm)
		ret = dcm_read(input, dcm);
	release(beside);
	if (!ret && !input->kind)
		return fail("%s is neither a .cst capture nor TI's CSV in UTF-8; if it is a raw dump, say of what, with --board, --dcm or --like",
			    input->path);
	if (ret ||
	    layout_load(&input->layout, input->kind, NULL, input->hints.layout))
		return -1;
	return input->hints.board ? bus_input_add_learnt(input) : 0;
}

int bus_dump_open(struct bus_input *input)
{
	size_t offset;

	if (input->hints.like ? bus_capture_open(input, input->hints.like) :
				read_side_files(input))
		return -1;
	if (input->polled)
		return fail("%s was polled, so no dump is like it",
			    input->hints.like);
	if (input->capture)
		input->capture->losses.count = 0;
	if (input->hints.from_port)
		input->decoder_flags |= CST_FRAMES_FROM_PORT;

	offset = first_frame(input);
	input->dump.name = (char *)"the dump";
	*vec_push(&input->dump.pieces) =
		(struct piece){ input->file.data + offset,
				input->file.bytes - offset };
	input->buffer = &input->dump;
	input->read = bus_input_decode_buffer;
	return 0;
}
