// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each stage of decoding beside OpenCSD's C API, on the same bytes in memory. The
 * callbacks only count. Takes a capture whose largest stream is A64 code. With a second
 * argument, it prints only the instructions that OpenCSD counts in all of it, and its seconds.
 */
#include <cst_bus.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine.h"
#include "opencsd.h"
#include "stream.h"
#include "open.h"

#define ROUNDS	     7
#define MIN_ROUND_NS 200000000
#define LONG_BYTES   (24 << 20)
#define STP_PACKETS  2000000

static struct trace trace;
static struct bytes frames, stp;
static struct view view;
static uint64_t counted;

/* Of what @stage counts, how much a second: the best of some rounds. */
static double rate(void (*stage)(void), uint64_t *count)
{
	uint64_t began, elapsed;
	double best = 0;
	int round;

	for (round = 0; round < ROUNDS; round++) {
		began = now_ns();
		counted = 0;
		stage();
		*count = counted;
		while ((elapsed = now_ns() - began) < MIN_ROUND_NS)
			stage();
		best = MAX(best, 1e9 * (double)counted / (double)elapsed);
	}
	return best;
}

static void count_instructions(const struct element *element, void *unused)
{
	if (element->type == ELEMENT_RANGE)
		counted += element->number;
}

static bool give(struct trace *next, void *given)
{
	*next = trace;
	return !(*(int *)given)++;
}

static void flow_on(unsigned int threads)
{
	int given = 0;
	struct engine *engine =
		engine_open(&(struct engine_options){ ENGINE_OWN, threads },
			    give, &given);

	engine_decode(engine, count_instructions, NULL);
	engine_close(engine);
}

static void our_flow(void)
{
	flow_on(1);
}

static void our_flow_on_two(void)
{
	flow_on(2);
}

static void feed(dcd_tree_handle_t tree, const uint8_t *data, size_t bytes)
{
	uint32_t used = 0;

	ocsd_dt_process_data(tree, OCSD_OP_DATA, 0, bytes, data, &used);
	ocsd_dt_process_data(tree, OCSD_OP_EOT, 0, 0, NULL, NULL);
	ocsd_destroy_dcd_tree(tree);
	if (used != bytes)
		abort();
}

static ocsd_datapath_resp_t count_range(const void *unused,
					const ocsd_trc_index_t index,
					const uint8_t id,
					const ocsd_generic_trace_elem *element)
{
	if (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE)
		counted += element->num_instr_range;
	return OCSD_RESP_CONT;
}

static uint32_t read_code(const void *unused, const ocsd_vaddr_t address,
			  const ocsd_mem_space_acc_t space,
			  const uint32_t wanted, uint8_t *to)
{
	struct place place;

	if (!view_locate(&view, address, &place))
		return 0;
	memcpy(to, place.code, MIN(place.bytes, wanted));
	return MIN(place.bytes, wanted);
}

static void their_flow(void)
{
	dcd_tree_handle_t tree = must(
		opencsd_new_decoder(trace.source, true, &(struct opencsd){}));

	ocsd_dt_set_gen_elem_outfn(tree, count_range, NULL);
	ocsd_dt_add_callback_mem_acc(tree, 0, UINT64_MAX, OCSD_MEM_SPACE_ANY,
				     read_code, NULL);
	feed(tree, trace.data, trace.bytes);
}

static void count_bytes(unsigned int id, const uint8_t *data, size_t bytes,
			void *unused)
{
	counted += bytes;
}

static void our_frames(void)
{
	struct cst_deformatter *deformatter =
		must(cst_deformatter_new(0, count_bytes, NULL));

	cst_deformatter_feed(deformatter, frames.items, frames.count);
	cst_deformatter_free(deformatter);
}

static ocsd_datapath_resp_t
count_their_bytes(const void *unused, const ocsd_datapath_op_t op,
		  const ocsd_trc_index_t index, const uint32_t bytes,
		  const uint8_t *data, uint32_t *used)
{
	if (op == OCSD_OP_DATA) {
		counted += bytes;
		*used = bytes;
	}
	return OCSD_RESP_CONT;
}

static void ignore_flags(const void *handle, const int flags)
{
}

/* OpenCSD gives a stream's bytes only to a decoder, so this is one that does nothing. */
static ocsd_err_t make_counter(const int flags, const void *config,
			       const struct _ocsd_extern_dcd_cb_fns *callbacks,
			       ocsd_extern_dcd_inst_t *made)
{
	*made = (ocsd_extern_dcd_inst_t){ .fn_data_in = count_their_bytes,
					  .fn_update_pkt_mon = ignore_flags,
					  .decoder_handle = &counted,
					  .p_decoder_name = "counter",
					  .cs_id = *(const uint8_t *)config };
	return OCSD_OK;
}

static ocsd_err_t unmake_counter(const void *handle)
{
	return OCSD_OK;
}

static ocsd_err_t id_of_counter(const void *config, unsigned char *id)
{
	*id = *(const uint8_t *)config;
	return OCSD_OK;
}

static void their_frames(void)
{
	dcd_tree_handle_t tree =
		must(ocsd_create_dcd_tree(OCSD_TRC_SRC_FRAME_FORMATTED,
					  OCSD_DFRMTR_FRAME_MEM_ALIGN));
	unsigned char id, made;

	for (id = 1; id < 0x70; id++)
		if (ocsd_dt_create_decoder(tree, "counter",
					   OCSD_CREATE_FLG_PACKET_PROC, &id,
					   &made))
			abort();
	feed(tree, frames.items, frames.count);
}

static void count_packet(const struct cst_stp_packet *packet, void *unused)
{
	counted += packet->type == CST_STP_DATA;
}

static void our_stp(void)
{
	struct cst_stp *decoder = must(cst_stp_new(count_packet, NULL));

	cst_stp_feed(decoder, stp.items, stp.count);
	cst_stp_finish(decoder);
	cst_stp_free(decoder);
}

static ocsd_datapath_resp_t count_their_packet(const void *unused,
					       const ocsd_datapath_op_t op,
					       const ocsd_trc_index_t index,
					       const void *packet)
{
	const ocsd_stm_pkt *in = packet;

	counted += op == OCSD_OP_DATA && in->type >= STM_PKT_D4 &&
		   in->type <= STM_PKT_D64;
	return OCSD_RESP_CONT;
}

static void their_stp(void)
{
	struct source source = { "stm", PROTOCOL_STM, "" };
	struct opencsd decoder;
	dcd_tree_handle_t tree =
		must(opencsd_new_decoder(&source, false, &decoder));

	ocsd_dt_attach_packet_callback(tree, decoder.id, OCSD_C_API_CB_PKT_SINK,
				       count_their_packet, NULL);
	feed(tree, stp.items, stp.count);
}

static void put_nibbles(uint64_t value, unsigned int count)
{
	static bool odd;

	for (; count--; odd = !odd) {
		if (odd)
			*vec_last(&stp) |= (value >> 4 * count & 0xf) << 4;
		else
			*vec_push(&stp) = value >> 4 * count & 0xf;
	}
}

/* As a CP Tracer sends them: a master, a channel, and some words, the last with a time. */
static void make_stp(void)
{
	unsigned short dice[3] = { 1, 2, 3 };
	unsigned int i, length;

	put_nibbles(UINT64_MAX, 16);
	put_nibbles(0xfffff0f003, 10);
	for (i = 0; i < STP_PACKETS; i++) {
		if (nrand48(dice) % 4) {
			put_nibbles(0x600000000 | (uint32_t)jrand48(dice), 9);
			continue;
		}
		length = 1 + nrand48(dice) % 4;
		put_nibbles(0xa00000000 | (uint32_t)jrand48(dice), 9);
		put_nibbles(length, 1);
		put_nibbles(nrand48(dice), length);
		put_nibbles(0x100300 | (nrand48(dice) & 0x1f007), 6);
	}
	put_nibbles(0, 4);
}

static void compare(const char *stage, void (*ours)(void), void (*theirs)(void),
		    size_t bytes)
{
	uint64_t our_count, their_count;
	double our_rate = rate(ours, &our_count),
	       their_rate = rate(theirs, &their_count);

	if (our_count != their_count) {
		note("%s: cst counts %" PRIu64 " and OpenCSD %" PRIu64, stage,
		     our_count, their_count);
		exit(EXIT_FAILURE);
	}
	printf("%s: %.0f MB/s, OpenCSD %.1f MB/s: %.1fx\n", stage,
	       our_rate / (double)our_count * (double)bytes / 1e6,
	       their_rate / (double)our_count * (double)bytes / 1e6,
	       our_rate / their_rate);
}

/* On a long stream, made of copies of the short one. */
static void compare_threads(void)
{
	struct bytes copies = {};
	double apart, other = 0, threads;
	uint64_t count;
	int ends[2];

	while (copies.count < LONG_BYTES)
		bytes_append(&copies, trace.data, trace.bytes);
	trace.data = copies.items;
	trace.bytes = copies.count;
	fflush(stdout);
	if (pipe(ends))
		abort();
	if (!fork()) {
		apart = rate(our_flow, &count);
		_exit(write(ends[1], &apart, sizeof(apart)) < 0);
	}
	apart = rate(our_flow, &count);
	if (read(ends[0], &other, sizeof(other)) < 0 || wait(NULL) < 0)
		abort();
	threads = rate(our_flow_on_two, &count);
	printf("two threads on one stream: %.0f MB/s, %.0f%% of two processes\n",
	       threads / (double)count * (double)trace.bytes / 1e6,
	       100 * threads / (apart + other));
}

/* Gives the trace its data in one piece, which the caller frees. */
static uint8_t *load_trace(void)
{
	struct bytes bytes = {};

	trace_read(&trace, 0, trace.bytes, vec_extend(&bytes, trace.bytes));
	trace.data = bytes.items;
	return bytes.items;
}

static void time_opencsd(const struct capture *capture,
			 const struct streams *streams)
{
	uint64_t began, elapsed = 0;
	uint8_t *data;

	vec_for_each(stretch, &streams->stretches) {
		if (!stretch_synced_bytes(stretch))
			continue;
		trace = stretch_trace(stretch, capture);
		data = load_trace();
		view = (struct view){ trace.scope };
		began = now_ns();
		their_flow();
		elapsed += now_ns() - began;
		free(data);
	}
	printf("%" PRIu64 " %.3f\n", counted, (double)elapsed / 1e9);
}

int main(int argc, char **argv)
{
	static ocsd_extern_dcd_fact_t counter = { make_counter, unmake_counter,
						  id_of_counter };
	struct capture *capture = argc >= 2 ? capture_open(argv[1], NULL) : NULL;
	const struct stretch *largest;
	struct streams streams;

	if (!capture || ocsd_register_custom_decoder("counter", &counter))
		return EXIT_FAILURE;
	streams_build(&streams, capture);
	if (argc > 2) {
		time_opencsd(capture, &streams);
		return 0;
	}
	largest = streams.stretches.items;
	vec_for_each(stretch, &streams.stretches)
		if (stretch->bytes > largest->bytes)
			largest = stretch;
	trace = stretch_trace(largest, capture);
	load_trace();
	view.scope = trace.scope;
	vec_for_each(piece, &largest->stream->buffer->pieces)
		bytes_append(&frames, piece->data, piece->bytes);
	make_stp();

	compare("A64 instruction flow", our_flow, their_flow, trace.bytes);
	compare_threads();
	compare("frames to streams", our_frames, their_frames, frames.count);
	compare("STP packets", our_stp, their_stp, stp.count);
	return 0;
}
